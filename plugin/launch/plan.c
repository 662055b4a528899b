/* Planning a launch: the heuristic fills the open sizes, and the guard has
   the last word.  */

#include "support/arithmetic.h"
#include "launch/dimensions.h"
#include "launch/guard.h"
#include "launch/heuristic.h"
#include "launch/packing.h"
#include "occupancy/calculator.h"
#include "support/sized.h"

/* Return REQUEST with a shape in this library's layout, using *SPARE if need
   be, or null if its shape is not valid.  */

static const struct warpfit_request *
read_shape (const struct warpfit_request *request,
            struct wf_launch_spare *spare)
{
  const uint32_t levels
      = WARPFIT_LEVEL_GANG | WARPFIT_LEVEL_WORKER | WARPFIT_LEVEL_VECTOR;
  const uint32_t workers
      = WARPFIT_SHAPE_ONE_WORKER | WARPFIT_SHAPE_MANY_WORKERS;
  const uint32_t flags
      = WARPFIT_SHAPE_SERIAL_FINISH | WARPFIT_SHAPE_ATOMIC_FINISH
        | WARPFIT_SHAPE_SHORT_STEPS | WARPFIT_SHAPE_WIDE_LOOP
        | WARPFIT_SHAPE_ALWAYS_RUNS | WARPFIT_SHAPE_PACKABLE | workers;
  const struct warpfit_shape *shape
      = wf_sized_read (request->shape, &spare->shape, sizeof spare->shape);

  if (!shape || (shape->gang_loop_levels & ~levels) || (shape->flags & ~flags)
      || (shape->flags & workers) == workers
      || (shape->gang_loop_levels
          && !(shape->gang_loop_levels & WARPFIT_LEVEL_GANG)))
    return NULL;
  spare->request = *request;
  spare->request.shape = shape;
  return &spare->request;
}

bool
wf_launch_read (const struct warpfit_device *device,
                const struct warpfit_kernel *kernel,
                const struct warpfit_request *request,
                struct wf_launch_spare *spare, struct wf_launch *launch)
{
  static const struct warpfit_rules plain = { .size = sizeof plain };
  const uint32_t request_flags = WARPFIT_MAY_LOWER_GANGS
                                 | WARPFIT_MAY_LOWER_WORKERS
                                 | WARPFIT_GUARD_ONLY | WARPFIT_COOPERATIVE;
  const uint32_t rule_flags = WARPFIT_RULE_RESIDENT_GRID
                              | WARPFIT_RULE_GCC_LOOPS | WARPFIT_RULE_GCC_TEAMS
                              | WARPFIT_RULE_STRIDED_GRID;

  kernel = wf_kernel_read (kernel, &spare->kernel);
  request = wf_sized_read (request, &spare->request, sizeof spare->request);
  if (request && request->shape)
    request = read_shape (request, spare);
  if (!device || !kernel || !request || (request->flags & ~request_flags)
      || !wf_dimensions_valid (request))
    return false;

  const struct warpfit_rules *rules
      = wf_sized_read (request->rules ? request->rules : &plain, &spare->rules,
                       sizeof spare->rules);
  if (!rules || (rules->flags & ~rule_flags))
    return false;

  spare->cache = (struct wf_plan_cache){ 0 };
  *launch = (struct wf_launch){ .device = device,
                                .kernel = kernel,
                                .rules = rules,
                                .request = request,
                                .cache = &spare->cache };
  return true;
}

/* Return the most warps in each of WORKERS workers that can launch.  */

static uint32_t
most_vector_warps (const struct wf_launch *launch, uint32_t workers)
{
  uint32_t warps = WF_MAX_BLOCK_WARPS, limit;

  while (warps
         && wf_guard_max_workers (launch, warps * WF_WARP_SIZE, &limit)
                < workers)
    warps--;
  return warps;
}

/* Return the count of UNIT threads, at most MOST, that fills an open side of
   the block.  Where none can launch it is 1, for the guard to refuse.  */

static uint32_t
fill_side (const struct wf_launch *launch, uint64_t unit, uint32_t most,
           uint32_t *reason)
{
  if (most == 0 || (launch->request->flags & WARPFIT_GUARD_ONLY))
    return 1;
  return wf_propose_block (launch, (uint32_t) unit, most, reason);
}

static void
fill_block (const struct wf_launch *launch, struct warpfit_plan *plan)
{
  uint32_t required = launch->kernel->required_threads;
  uint32_t limit;

  if (required)
    {
      /* There is nothing to choose: the sides must make this product.  */
      if (!plan->workers && !plan->vector_length)
        plan->vector_length = required % WF_WARP_SIZE ? required : WF_WARP_SIZE;
      if (!plan->workers)
        plan->workers = wf_max (required / plan->vector_length, 1);
      if (!plan->vector_length)
        plan->vector_length = wf_max (required / plan->workers, 1);
    }
  else if (!plan->workers)
    {
      if (!plan->vector_length)
        plan->vector_length = wf_max (
            wf_min (WF_WARP_SIZE, wf_guard_max_threads (launch, &limit)), 1);
      plan->workers = fill_side (
          launch, plan->vector_length,
          wf_guard_max_workers (launch, plan->vector_length, &limit),
          &plan->workers_reason);
    }
  else if (!plan->vector_length)
    plan->vector_length
        = WF_WARP_SIZE
          * fill_side (launch, (uint64_t) plan->workers * WF_WARP_SIZE,
                       most_vector_warps (launch, plan->workers),
                       &plan->workers_reason);
}

bool
wf_plan_finish (const struct wf_launch *launch, struct warpfit_plan *plan)
{
  if (!wf_guard_grid (launch, plan))
    return false;

  plan->gangs_per_block = wf_gangs_per_block (launch, plan);
  plan->blocks = (uint32_t) wf_divide_up (plan->gangs, plan->gangs_per_block);

  uint32_t threads
      = plan->gangs_per_block * plan->workers * plan->vector_length;
  plan->blocks_per_sm
      = wf_curve_blocks (&launch->cache->curve, launch->device, launch->kernel,
                         threads, &plan->source);
  plan->occupancy = (double) (plan->blocks_per_sm * wf_warps (threads))
                    / launch->device->arch.warps_per_sm;
  return true;
}

bool
wf_plan (const struct wf_launch *launch, struct warpfit_plan *plan)
{
  const struct warpfit_request *request = launch->request;

  *plan = (struct warpfit_plan){ .size = sizeof *plan,
                                 .gangs = wf_max (request->gangs, 1),
                                 .workers = request->workers,
                                 .vector_length = request->vector_length,
                                 .gangs_per_block = 1 };
  fill_block (launch, plan);
  if (!wf_guard_block (launch, plan))
    return false;

  if (!(request->flags & WARPFIT_GUARD_ONLY))
    plan->gangs = wf_propose_gangs (launch, plan, &plan->gangs_reason);
  return wf_plan_finish (launch, plan);
}

enum warpfit_status
warpfit_plan_launch (const struct warpfit_device *device,
                     const struct warpfit_kernel *kernel,
                     const struct warpfit_request *request,
                     struct warpfit_plan *plan)
{
  struct wf_launch_spare spare;
  struct wf_launch launch;
  struct warpfit_plan ours;

  if (!wf_launch_read (device, kernel, request, &spare, &launch)
      || !wf_sized_valid (plan))
    return WARPFIT_INVALID_ARGUMENT;

  bool fits = wf_plan (&launch, &ours);
  wf_sized_write (plan, &ours, sizeof ours);
  return fits ? WARPFIT_OK : WARPFIT_NO_FIT;
}
