/* The guard: can it launch?  It knows only hard limits, never asks the
   heuristic, and has the last word on every geometry.  */

#ifndef WF_GUARD_H
#define WF_GUARD_H

#include "launch/launch.h"

enum
{
  /* Where a loop's range is unknown, a step of 1 is assumed.  The range and the
     threads that are added to it may then each have half of 31 bits.  */
  WF_MAX_GRID_THREADS = 1 << 30
};

/* Return the most threads in a block that the hardware, the registers and the
   launch bounds allow, and store the one that binds in *LIMIT.  */

uint32_t wf_guard_max_threads (const struct wf_launch *launch, uint32_t *limit);

/* Likewise the most workers of VECTOR threads each, by every limit on a block.
   It is zero if not even one can launch.  */

uint32_t wf_guard_max_workers (const struct wf_launch *launch, uint32_t vector,
                               uint32_t *limit);

/* Return whether GANGS of the gangs of PLAN can be launched as one block.  */

bool wf_guard_can_pack (const struct wf_launch *launch,
                        const struct warpfit_plan *plan, uint32_t gangs);

/* Return the most blocks of THREADS threads in a cooperative launch.  If the
   count of SMs is unknown, a grid that is given cannot be judged and has no
   limit.  */

uint32_t wf_guard_max_cooperative (const struct wf_launch *launch,
                                   uint32_t threads);

/* These check the sizes in *PLAN, none of which is zero.  They lower, by as
   little as will do, those that the request leaves open or lets them lower.
   If that is not enough they set PLAN->exceeded and return false.  The grid
   is checked after the block, and may lower the workers again.  */

bool wf_guard_block (const struct wf_launch *launch, struct warpfit_plan *plan);
bool wf_guard_grid (const struct wf_launch *launch, struct warpfit_plan *plan);

#endif
