/* A constant num_gangs that GCC cuts to 16 bits, so that iterations are
   skipped.  */

#include "case.h"

enum
{
  GANGS = 70000,
  COUNT = 4 * GANGS
};

static char done[COUNT];

int
main (void)
{
  int wrong = 0;

#pragma acc parallel loop gang num_gangs(GANGS) copy(done)
  for (int i = 0; i < COUNT; i++)
    done[i] = 1;

  for (int i = 0; i < COUNT; i++)
    wrong += !done[i];
  return judge_results (wrong, COUNT);
}
