/* A region that calls back to the host, which needs GCC 13.  */

#include <stdio.h>

#pragma omp requires reverse_offload

int
main (void)
{
  int value = 1;

#pragma omp target map(value)
  {
    value *= 2;
#pragma omp target device(ancestor : 1) map(always, tofrom : value)
    value += 3;
  }
  if (value != 5)
    return 3;
  puts ("right");
}
