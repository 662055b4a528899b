/* OpenMP regions beside a CUDA library.  Each argument is a step: "teams=N" is
   a region, "library=N" has the library allocate N MiB, and "data=N" has
   libgomp allocate as much and free it.  */

#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int
main (int argc, char **argv)
{
  int (*allocate) (void **, size_t)
      = dlsym (dlopen ("libcuda.so.1", RTLD_LAZY), "cuMemAlloc_v2");

  for (int i = 1; i < argc; i++)
    {
      long number = strtol (strchr (argv[i], '=') + 1, NULL, 10), seen = 0;
      void *block = NULL;

      if (*argv[i] == 't')
        {
#pragma omp target teams distribute parallel for num_teams(number) map(seen)
          for (int j = 0; j < 1; j++)
            seen = 1;
        }
      else if (*argv[i] == 'l')
        allocate (&block, (size_t) number << 20);
      else
        omp_target_free (block = omp_target_alloc ((size_t) number << 20, 0),
                         0);
      if (!seen && !block)
        return 3;
    }
  puts ("right");
}
