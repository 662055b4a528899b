/* Loops that are converted, each with the bug that the argument names.  */

#include <string.h>

enum
{
  COUNT = 1000
};

int
main (int argc, char **argv)
{
  static long cells[COUNT];
  long sum = 0, scratch = 0, *part = cells;

  if (argc != 2)
    return 2;
  if (strcmp (argv[1], "reduction") == 0)
#pragma omp target teams distribute parallel for map(sum)
    for (int i = 0; i < COUNT; i++)
      sum += cells[i] + i; /* reduction */
  else if (strcmp (argv[1], "private") == 0)
#pragma omp target teams distribute parallel for
    for (int i = 0; i < COUNT; i++)
      /* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores) */
      cells[i] = 2 * (scratch = cells[i] + i); /* private */
  else
#pragma omp target teams distribute parallel for map(part[:COUNT / 2])
    for (int i = 0; i < COUNT; i++)
      part[i] = i; /* overrun */
  return 0;
}
