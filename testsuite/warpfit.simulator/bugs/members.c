/* Some members of a structure are mapped.  The argument says which one the
   region reads besides: one before them, between them or after them.  */

#include <stdio.h>

static struct
{
  volatile float before, tap[64], between, bias, after;
} filter = { 2, { 0 }, 2, 2, 2 };

int
main (int argc, char **argv)
{
  int which = argc > 1 ? *argv[1] : 0;

#pragma omp target teams distribute parallel for map(filter.tap, filter.bias)
  for (int i = 0; i < 64; i++)
    if (which == '1')
      filter.tap[i] += filter.before;
    else if (which == '2')
      filter.tap[i] -= filter.between;
    else if (which == '3')
      filter.tap[i] *= filter.after;
    else
      filter.tap[i] = filter.bias;
  printf ("%g\n", filter.tap[63]);
  return 0;
}
