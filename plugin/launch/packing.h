/* The heuristic for kernels whose one-warp gangs can share a block.  */

#ifndef WF_PACKING_H
#define WF_PACKING_H

#include "launch/launch.h"

/* Packed blocks have 128 threads.  They fill an SM of every GPU since Kepler,
   and larger ones leave it idle for longer while their last warps finish.  */

enum
{
  WF_PACKED_GANGS = 4
};

/* Return how many of PLAN's gangs the GPU holds if they are packed.  That is
   zero if they cannot be, or would then be no more.  */

uint32_t wf_packed_wave (const struct wf_launch *launch,
                         const struct warpfit_plan *plan);

/* Return the gangs in each block of PLAN, whose sizes have passed the guard.
   It depends only on those, whoever proposed them.  */

uint32_t wf_gangs_per_block (const struct wf_launch *launch,
                             const struct warpfit_plan *plan);

#endif
