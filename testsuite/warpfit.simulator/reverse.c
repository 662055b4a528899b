/* A region on the device that has one of its own run on the host.  */

#include <stdio.h>

#pragma omp requires reverse_offload

int
main (void)
{
  int x = 1;

#pragma omp target map(x)
  {
    x++;
#pragma omp target device(ancestor : 1) map(always, tofrom : x)
    x *= 10;
    x++;
  }
  printf ("%d\n", x);
  return 0;
}
