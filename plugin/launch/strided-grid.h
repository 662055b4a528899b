/* The heuristic for kernels that step through their loop by the grid's size, as
   re-mapped ones do.  It gives them the sizes of a CUDA program.  */

#ifndef WF_STRIDED_GRID_H
#define WF_STRIDED_GRID_H

#include "launch/launch.h"

enum
{
  WF_SMALL_BLOCK_WARPS = 4,
  WF_LARGE_BLOCK_WARPS = 8
};

/* Return the rules of a re-mapped OpenMP kernel.  ONE_WAVE says that a block
   has a set-up that is worth sharing among many iterations.  */

const struct warpfit_rules *wf_strided_rules (bool one_wave);

static inline bool
wf_is_strided (const struct wf_launch *launch)
{
  return launch->rules->flags & WARPFIT_RULE_STRIDED_GRID;
}

/* As wf_propose_block and wf_propose_gangs.  */

uint32_t wf_strided_block (const struct wf_launch *launch, uint32_t unit,
                           uint32_t most, uint32_t *reason);
uint32_t wf_strided_gangs (const struct wf_launch *launch,
                           const struct warpfit_plan *plan, uint32_t *reason);

#endif
