// A reduction in a template, for a program or for a library.

#include <cstdio>

template <typename T>
static T
sum_to (T n)
{
  T sum = 0;

#pragma omp target teams distribute parallel for reduction(+ : sum) map(sum)
  for (T i = 1; i <= n; i++)
    sum += i;
  return sum;
}

int
main ()
{
  std::printf ("%ld\n", sum_to (100L));
  return 0;
}
