/* OpenMP regions that go wrong with more threads than GCC's plugin gives.  The
   argument names one, and the program prints "right" if it is.  */

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One region asks for the thread count, and sums for so many are added up.  */

static int
counted (void)
{
  int threads = 0;
  long parts[64] = { 0 }, sum = 0;

#pragma omp target map(from : threads)
  threads = omp_get_max_threads ();
#pragma omp target parallel for map(parts)
  for (int i = 1; i <= 1000; i++)
    parts[omp_get_thread_num ()] += i;
  for (int i = 0; i < threads; i++)
    sum += parts[i];
  return sum == 500500;
}

/* The device's heap of 8 MiB holds 26 of these blocks.  */

static int
heap (void)
{
  int failures = 0;

#pragma omp target parallel map(failures) reduction(+ : failures)
  {
    void *volatile block = malloc (320000);

    failures += !block;
#pragma omp barrier
    free (block);
  }
  return !failures;
}

/* GCC 12's barrier deadlocks here with 32 threads.  */

static int
tasks (void)
{
  int x[24] = { 0 };

#pragma omp target map(x)
#pragma omp parallel
#pragma omp single
#pragma omp taskloop
  for (int i = 0; i < 24; i++)
    x[i] += 2;
  return x[23] == 2;
}

int
main (int argc, char **argv)
{
  const char *name = argv[argc - 1];

  if (strcmp (name, "counted") == 0 ? counted ()
      : strcmp (name, "heap") == 0  ? heap ()
                                    : tasks ())
    puts ("right");
}
