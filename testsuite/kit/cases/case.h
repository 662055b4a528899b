/* What the GPU kit's failure cases share.  A case is given a mode and the
   seconds that a long loop may take.  It prints a line that says what it saw,
   and exits with a verdict.  */

#ifndef KIT_CASE_H
#define KIT_CASE_H

#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

#include "verdict.h"

#define MIB ((size_t) 1 << 20)

static inline size_t
free_on_card (void)
{
  return acc_get_property (0, acc_device_nvidia, acc_property_free_memory);
}

/* Return the verdict on a loop of which WRONG out of COUNT results are.  */

static inline int
judge_results (int wrong, int count)
{
  printf ("%d of %d results are wrong\n", wrong, count);
  return wrong ? CASE_FAULT : CASE_SOUND;
}

#endif
