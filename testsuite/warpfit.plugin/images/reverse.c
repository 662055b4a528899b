/* A region that calls back to the host, which needs GCC 13.  With an argument,
   that call ends the program.  */

#include <stdio.h>
#include <stdlib.h>

#pragma omp requires reverse_offload

int
main (int argc, char **argv)
{
  int value = 1, leave = argv[argc - 1][0] == 'e';

#pragma omp target map(value)
  {
    value *= 2;
#pragma omp target device(ancestor : 1) map(always, tofrom : value)
    {
      if (leave)
        exit (7);
      value += 3;
    }
  }
  if (value != 5)
    return 3;
  puts ("right");
}
