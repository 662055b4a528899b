/* A region that needs libatomic for the GPU, or with -DMATH libm.  */

int
main (int argc, char **argv)
{
  double angle = argc;
  __int128 wide = 0, expected = 0;

#pragma omp target map(angle, wide, expected)
#ifdef MATH
  angle = __builtin_tgamma (angle);
#else
  __atomic_compare_exchange_n (&wide, &expected, 1, 0, __ATOMIC_RELAXED,
                               __ATOMIC_RELAXED);
#endif
  return !argv || angle < (double) wide;
}
