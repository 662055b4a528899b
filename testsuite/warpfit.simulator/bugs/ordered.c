/* Accesses that look like races and are none.  With an argument, two loops do
   race.  */

#include <stdio.h>

static int a[512], b[512];

static struct
{
  char all, neighbours[3];
} word = { 1, { 0 } };

static void
race (void)
{
  for (int round = 0; round < 3; round++)
    {
#pragma omp target teams distribute parallel for simd map(a)
      for (int i = 1; i < 512; i++)
        a[i] += a[i - 1]; /* first */
#pragma omp target teams distribute parallel for simd map(b)
      for (int i = 0; i < 512; i++)
        b[i / 2] += i; /* second */
    }
}

int
main (int argc, char **argv)
{
  (void) argv;
  for (int i = 0; i < 512; i++)
    a[i] = 1;
  if (argc > 1)
    {
      race ();
      puts ("went on");
      return 0;
    }

#pragma omp target simd safelen(100) map(a)
  for (int i = 100; i < 512; i++)
    a[i] += a[i - 100];

    /* The atomic is done on the whole word, whose other bytes are stored to. */
#pragma omp target teams distribute num_teams(4) map(word)
  for (int i = 0; i < 4; i++)
    if (i < 3)
      word.neighbours[i] = (char) i;
    else
      {
#pragma omp atomic
        word.all += 2;
      }
  printf ("%d %d %d\n", a[511], word.all, word.neighbours[2]);
  return 0;
}
