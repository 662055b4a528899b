/* OpenACC regions whose compiled-in sizes and loops the tests know.  */

static float a[1000], b[1000];

/* The pointers may overlap, so GCC cannot share this loop out.  */

static void
left_serial (int n, float *p, const float *q)
{
#pragma acc kernels copy(p [0:n]) copyin(q [0:n])
  for (int i = 1; i < n; i++)
    p[i] += q[i - 1];
}

static void
all_fixed (int n)
{
#pragma acc parallel num_gangs(7) num_workers(4) vector_length(64)
#pragma acc loop gang worker vector
  for (int i = 0; i < n; i++)
    a[i] += b[i];
}

static void
all_open (int n)
{
#pragma acc parallel loop gang worker vector
  for (int i = 0; i < n; i++)
    a[i] -= b[i];
}

static void
one_warp (int n)
{
#pragma acc parallel num_gangs(1)
#pragma acc loop vector
  for (int i = 0; i < n; i++)
    a[i] *= b[i];
}

/* The only cycle here is GCC's own, round a compare-and-swap.  */

static float
no_loop (float step)
{
  float sum = 0;

#pragma acc parallel reduction(+ : sum)
  sum += step;
  return sum;
}

int
main (int argc, char **argv)
{
  (void) argv;
  left_serial (argc, argc > 1 ? a : b, b);
  all_fixed (argc);
  all_open (argc);
  one_warp (argc);
  return no_loop ((float) argc) < 0;
}
