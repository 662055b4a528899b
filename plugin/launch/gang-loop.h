/* The heuristic for loops that are split as GCC splits OpenACC's.  It starts
   from the sizes of GCC's plugin, and departs from them only as far as the
   kernel's shape justifies.  */

#ifndef WF_GANG_LOOP_H
#define WF_GANG_LOOP_H

#include "launch/launch.h"

/* Return whether these functions choose LAUNCH's sizes.  */

bool wf_gang_loop_applies (const struct wf_launch *launch);

/* Return the iterations that a gang of WORKERS and VECTOR runs in one step.  */

uint64_t wf_gang_loop_slice (const struct wf_launch *launch, uint32_t workers,
                             uint32_t vector);

/* Return the workers of VECTOR threads for a gang, from 1 to MOST, all of
   which can launch.  The trip count plays no part.  Store an enum
   warpfit_reason in *REASON.  */

uint32_t wf_gang_loop_workers (const struct wf_launch *launch, uint32_t vector,
                               uint32_t most, uint32_t *reason);

/* Return how many workers of VECTOR threads the request's own trip count has
   iterations for, or zero if it has none or the workers have a loop of their
   own.  A shape's count is left out, so that a kernel has the same block in
   every launch.  */

uint64_t wf_gang_loop_busy_workers (const struct wf_launch *launch,
                                    uint32_t vector);

/* Return the gangs for an open grid of PLAN's blocks, and likewise the
   reason.  */

uint32_t wf_gang_loop_gangs (const struct wf_launch *launch,
                             const struct warpfit_plan *plan, uint32_t *reason);

#endif
