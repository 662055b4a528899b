/* Whether GCC's arithmetic for sharing out a gang loop holds at given sizes. */

#include "launch/loop-range.h"

#include "support/arithmetic.h"

bool
wf_range_is_known (const struct wf_launch *launch)
{
  const struct warpfit_shape *shape = wf_launch_shape (launch);

  return (launch->rules->flags & WARPFIT_RULE_GCC_LOOPS)
         && shape->gang_loop_levels && shape->gang_loop_range
         && shape->gang_loop_step;
}

uint32_t
wf_range_gang_threads (const struct wf_launch *launch,
                       const struct warpfit_plan *plan)
{
  uint32_t levels = wf_launch_shape (launch)->gang_loop_levels;

  return (levels & WARPFIT_LEVEL_WORKER ? plan->workers : 1)
         * (levels & WARPFIT_LEVEL_VECTOR ? plan->vector_length : 1);
}

static uint64_t
largest_value (const struct warpfit_shape *shape)
{
  return shape->flags & WARPFIT_SHAPE_WIDE_LOOP ? INT64_MAX : INT32_MAX;
}

/* Return how many steps can be added to one less than the range.  */

static uint64_t
spare_steps (const struct warpfit_shape *shape)
{
  uint64_t largest = largest_value (shape), last = shape->gang_loop_range - 1;

  return last < largest ? (largest - last) / shape->gang_loop_step : 0;
}

bool
wf_range_overflows (const struct wf_launch *launch,
                    const struct warpfit_plan *plan)
{
  if (!wf_range_is_known (launch))
    return false;

  const struct warpfit_shape *shape = wf_launch_shape (launch);
  uint64_t range = shape->gang_loop_range, step = shape->gang_loop_step;
  uint32_t inner = wf_range_gang_threads (launch, plan);
  uint64_t threads = (uint64_t) plan->gangs * inner,
           spare = spare_steps (shape);

  if (threads > spare)
    return true;
  if (!threads || threads + inner - 1 <= spare)
    return false;

  /* Each thread ends a whole run after its own start, so the last gang's may
     still pass the largest value.  That matters if they have an iteration.  */
  uint64_t run = wf_divide_up (range, threads * step) * inner * step;
  uint64_t start = (plan->gangs - 1) * run;
  return start < range
         && start + run + wf_min (inner - 1, (range - 1 - start) / step) * step
                > largest_value (shape);
}

uint64_t
wf_range_most_gangs (const struct wf_launch *launch,
                     const struct warpfit_plan *plan)
{
  uint64_t gangs = (spare_steps (wf_launch_shape (launch)) + 1)
                   / wf_range_gang_threads (launch, plan);

  return gangs > 1 ? gangs - 1 : 1;
}
