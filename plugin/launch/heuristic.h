/* The heuristic: what is likely to be fast?  It only proposes sizes, which the
   guard then checks.  */

#ifndef WF_HEURISTIC_H
#define WF_HEURISTIC_H

#include "launch/launch.h"

/* Return the blocks of THREADS threads that the whole GPU holds at once: one
   wave.  It is never zero.  */

uint32_t wf_wave (const struct wf_launch *launch, uint32_t threads);

/* Return how many units of UNIT threads a block should have, from 1 to MOST,
   all of which can launch.  A unit is a worker if the request leaves those
   open, and otherwise one warp of each worker.  Store an enum warpfit_reason
   in *REASON.  */

uint32_t wf_propose_block (const struct wf_launch *launch, uint32_t unit,
                           uint32_t most, uint32_t *reason);

/* Return the gangs for PLAN's block, and likewise the reason.  */

uint32_t wf_propose_gangs (const struct wf_launch *launch,
                           const struct warpfit_plan *plan, uint32_t *reason);

#endif
