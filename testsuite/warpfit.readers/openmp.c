/* OpenMP regions whose loops the tests know.  */

static float a[1000];

#pragma omp declare target
__attribute__ ((noinline)) static void
scale (float *p, int n)
{
  for (int i = 0; i < n; i++)
    p[i] *= 2;
}
#pragma omp end declare target

static void
without_simd (int n)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

static void
with_simd (int n)
{
#pragma omp target teams distribute parallel for simd
  for (int i = 0; i < n; i++)
    a[i] += 2;
}

static void
in_callee (int n)
{
#pragma omp target
  scale (a, n);
}

/* The only cycles here are GCC's own, over teams and for the reduction.  */

static float
no_loop (void)
{
  float sum = 0;

#pragma omp target teams num_teams(4) reduction(+ : sum)
  sum += 1;
  return sum;
}

int
main (int argc, char **argv)
{
  (void) argv;
  without_simd (argc);
  with_simd (argc);
  in_callee (argc);
  return no_loop () < 0;
}
