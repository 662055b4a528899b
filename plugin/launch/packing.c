/* When to pack gangs.  Each gang has a contiguous run of the loop, so more
   resident gangs with long runs read more places at once, which can cost what
   the occupancy gains.  Packing is therefore for a gang with one step, as in a
   CUDA program, and for a reduction, whose updates it makes fewer.  */

#include "launch/packing.h"

#include "launch/gang-loop.h"
#include "launch/guard.h"
#include "launch/heuristic.h"
#include "support/arithmetic.h"

uint32_t
wf_packed_wave (const struct wf_launch *launch, const struct warpfit_plan *plan)
{
  if (!wf_guard_can_pack (launch, plan, WF_PACKED_GANGS))
    return 0;

  uint32_t packed
      = WF_PACKED_GANGS * wf_wave (launch, WF_PACKED_GANGS * WF_WARP_SIZE);
  return packed > wf_wave (launch, WF_WARP_SIZE) ? packed : 0;
}

uint32_t
wf_gangs_per_block (const struct wf_launch *launch,
                    const struct warpfit_plan *plan)
{
  const struct warpfit_shape *shape = wf_launch_shape (launch);

  if (!wf_packed_wave (launch, plan)
      || plan->gangs <= wf_wave (launch, WF_WARP_SIZE))
    return 1;

  /* Code for a constant number of gangs shows only the loop's range.  */
  uint64_t iterations = wf_launch_iterations (launch);
  if (!iterations && shape->gang_loop_levels && shape->gang_loop_step)
    iterations = wf_divide_up (shape->gang_loop_range, shape->gang_loop_step);

  uint64_t slice = wf_gang_loop_slice (launch, 1, WF_WARP_SIZE);
  return iterations
                 && (iterations <= plan->gangs * slice
                     || shape->flags & WARPFIT_SHAPE_ATOMIC_FINISH)
             ? WF_PACKED_GANGS
             : 1;
}
