/* A driver of the future, whose answers no table of ours could give.  The test
   adds the calls that do not matter here, and removes some that do.  */

#include <stdio.h>
#include <stdlib.h>

static int
setting (const char *name, int otherwise)
{
  const char *value = getenv (name);

  return value ? (int) strtol (value, NULL, 10) : otherwise;
}

int
cuInit (unsigned flags)
{
  return setting ("FAKE_INIT", (int) flags);
}

int
cuDeviceGetCount (int *count)
{
  *count = setting ("FAKE_COUNT", 1);
  return 0;
}

int
cuDeviceGet (int *device, int ordinal)
{
  *device = ordinal;
  return 0;
}

int
cuDeviceGetName (char *name, int size, int device)
{
  snprintf (name, (size_t) size, "Future %d", device);
  return 0;
}

/* Ten SMs, each with 40 warp slots and 20 block slots.  */

int
cuDeviceGetAttribute (int *value, int which, int device)
{
  const int values[112] = {
    [1] = 1024,    [16] = 10,    [39] = 1280, [75] = setting ("FAKE_MAJOR", 15),
    [81] = 102400, [82] = 65536, [106] = 20
  };

  *value = values[which];
  return device || (!*value && which != 76);
}

int
cuFuncGetAttribute (int *value, int which, void *function)
{
  *value = which == 0 ? 1024 : which == 4 ? 32 : 0;
  return !function || which > 4;
}

int
cuOccupancyMaxActiveBlocksPerMultiprocessor (int *blocks, void *function,
                                             int threads, size_t shared)
{
  *blocks = function && threads && !shared ? 3 : 0;
  return setting ("FAKE_OCCUPANCY", 0);
}

int
cuOccupancyMaxPotentialBlockSize (int *grid, int *block, void *function,
                                  void *size, size_t shared, int limit)
{
  *grid = 70;
  *block = function && !size && !shared && limit > 96 ? 96 : 0;
  return setting ("FAKE_OCCUPANCY", 0);
}
