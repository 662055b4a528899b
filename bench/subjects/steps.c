/* Time steps whose scalars change at every launch, in OpenACC or OpenMP as the
   flags say.  The mode is "resident" for a region on data that is on the
   device, "reduction" to add a sum to it, or "afresh" to map an array whose
   size varies a little.  */

#include <omp.h>
#include <string.h>

#include "subject.h"

enum
{
  WIDTH = 32,
  LONGEST = 8400
};

static const char *kind;
static volatile int width = WIDTH; /* So that the bound is a scalar too.  */
static long cells[WIDTH], scratch[LONGEST], steps;

static void
resident (long before, long after)
{
  int count = width;

#pragma acc parallel loop present(cells)
#pragma omp target teams distribute parallel for num_teams(1)
  for (int i = 0; i < count; i++)
    cells[i] += after - before;
}

/* A region that names its device and asks for an ICV has libgomp 14 read
   them all back.  */

static long
reduction (long before, long after)
{
  long sum = 0;

#pragma acc parallel loop present(cells) reduction(+ : sum)
#pragma omp target teams distribute parallel for num_teams(1) device(0) reduction(+ : sum)
  for (int i = 0; i < WIDTH; i++)
    {
#ifdef _OPENMP
      sum += omp_get_max_teams () < 0;
#endif
      sum += cells[i] += after - before;
    }
  return sum / WIDTH;
}

static long
afresh (long length, long after)
{
#pragma acc parallel loop present(cells) copy(scratch [0:length])
#pragma omp target teams distribute parallel for num_teams(1)                  \
    map(scratch [0:length])
  for (int i = 0; i < WIDTH; i++)
    scratch[length - 1 - i] = after + (++cells[i] < 0);
  return scratch[length - 1];
}

long
subject_prepare (const char *mode)
{
  kind = mode;
#pragma acc enter data copyin(cells)
#pragma omp target enter data map(to : cells)
  return 1;
}

void
subject_launch (int thread, long count)
{
  (void) thread;
  while (count--)
    if (strcmp (kind, "reduction") == 0)
      steps = reduction (steps, steps + 1);
    else if (strcmp (kind, "afresh") == 0)
      steps = afresh (LONGEST - steps * 37 % 400, steps + 1);
    else
      {
        resident (steps, steps + 1);
        steps++;
      }
}

long
subject_count (int thread)
{
  (void) thread;

  /* A kernel that ran on the host would have changed this copy.  */
  if (cells[0] != 0)
    return 0;
#pragma acc update self(cells)
#pragma omp target update from(cells)
  return cells[0] == steps ? steps : 0;
}
