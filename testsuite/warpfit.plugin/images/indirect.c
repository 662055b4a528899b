/* Calls through the host's function pointers, which needs GCC 14.  */

#include <stdio.h>

int
twice (int i)
{
  return 2 * i;
}

int
square (int i)
{
  return i * i;
}
#pragma omp declare target enter(twice, square) indirect

int
main (void)
{
  int (*volatile pointers[]) (int) = { twice, square };
  int (*first) (int) = pointers[0], (*second) (int) = pointers[1], result;

#pragma omp target firstprivate(first, second) map(from : result)
  result = second (first (3));
  puts (result == 36 ? "right" : "wrong");
}
