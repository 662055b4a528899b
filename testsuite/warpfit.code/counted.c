/* Launch one loop for each argument, which is its trip count.  */

#include <stdlib.h>

static char marks[1 << 15];

int
main (int argc, char **argv)
{
  for (int launch = 1; launch < argc; launch++)
    {
      long count = strtol (argv[launch], NULL, 10);

#pragma omp target teams distribute parallel for map(marks)
      for (long i = 0; i < count; i++)
        marks[i] = (char) launch;
      if (count && marks[count - 1] != launch)
        return 1;
    }
  return 0;
}
