/* OpenMP regions, and allocations between them.  Each argument is a step:
   "open", "single", "teams=N", "threads=N", "alloc=MiB" or "free".  */

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum
{
  COUNT = 4096
};

static int a[COUNT];

/* Return whether STEP is a region.  */

static int
run_region (const char *step, int n)
{
  if (strcmp (step, "open") == 0)
    {
#pragma omp target teams distribute parallel for
      for (int i = 0; i < COUNT; i++)
        a[i]++;
      return 1;
    }
  if (strcmp (step, "single") == 0)
    {
#pragma omp target parallel for
      for (int i = 0; i < COUNT; i++)
        a[i]++;
      return 1;
    }
  if (strncmp (step, "teams=", 6) == 0)
    {
#pragma omp target teams distribute parallel for num_teams(n)
      for (int i = 0; i < COUNT; i++)
        a[i]++;
      return n > 0;
    }
  if (strncmp (step, "threads=", 8) != 0)
    return 0;
#pragma omp target teams distribute parallel for thread_limit(n)
  for (int i = 0; i < COUNT; i++)
    a[i]++;
  return n > 0;
}

int
main (int argc, char **argv)
{
  void *data = NULL;
  int regions = 0;

  for (int i = 1; i < argc; i++)
    {
      const char *value = strchr (argv[i], '=');
      int n = value ? (int) strtol (value + 1, NULL, 10) : 0;

      if (run_region (argv[i], n))
        regions++;
      else if (!value)
        omp_target_free (data, 0);
      else if (!(data = omp_target_alloc ((size_t) n << 20, 0)))
        return 4;
    }
  for (int i = 0; i < COUNT; i++)
    if (a[i] != regions)
      return 3;
  puts ("right");
}
