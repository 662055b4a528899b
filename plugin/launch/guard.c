/* The guard: can it launch?  It is arithmetic: no I/O, no allocation and no
   driver, except to learn how many blocks of a cooperative launch fit.  */

#include "launch/guard.h"

#include "launch/dimensions.h"
#include "launch/loop-range.h"
#include "support/arithmetic.h"
#include "occupancy/calculator.h"

/* If BOUND is below *MOST, make it the new *MOST and store WHICH in *LIMIT. */

static void
tighten (uint32_t *most, uint32_t *limit, uint32_t bound, uint32_t which)
{
  if (bound < *most)
    {
      *most = bound;
      *limit = which;
    }
}

uint32_t
wf_guard_max_threads (const struct wf_launch *launch, uint32_t *limit)
{
  const struct warpfit_kernel *kernel = launch->kernel;
  uint32_t most = launch->device->arch.threads_per_block;
  uint32_t by_registers
      = wf_threads_for_registers (launch->device, kernel->registers);

  /* The driver's bound for a function counts its registers, and is right
     even where our table is wrong.  */
  if (kernel->function)
    by_registers = wf_max (by_registers, kernel->max_threads);

  *limit = WARPFIT_LIMIT_THREADS;
  tighten (&most, limit, by_registers, WARPFIT_LIMIT_REGISTERS);
  if (kernel->max_threads)
    tighten (&most, limit, kernel->max_threads, WARPFIT_LIMIT_LAUNCH_BOUND);
  if (kernel->required_threads)
    tighten (&most, limit, kernel->required_threads,
             WARPFIT_LIMIT_LAUNCH_BOUND);
  return most;
}

uint32_t
wf_guard_max_workers (const struct wf_launch *launch, uint32_t vector,
                      uint32_t *limit)
{
  const struct warpfit_kernel *kernel = launch->kernel;
  const struct warpfit_rules *rules = launch->rules;
  uint32_t most = wf_guard_max_threads (launch, limit) / vector;

  if (rules->max_workers)
    tighten (&most, limit, rules->max_workers, WARPFIT_LIMIT_WORKERS);
  if (rules->max_wide_workers && vector > WF_WARP_SIZE)
    tighten (&most, limit, rules->max_wide_workers, WARPFIT_LIMIT_BARRIERS);
  if (kernel->barriers > launch->device->arch.barriers_per_block)
    tighten (&most, limit, 0, WARPFIT_LIMIT_BARRIERS);
  if ((uint64_t) kernel->static_shared + kernel->dynamic_shared
      > wf_shared_allowed (launch->device, kernel))
    tighten (&most, limit, 0, WARPFIT_LIMIT_SHARED_MEMORY);
  if (kernel->local_bytes
      && kernel->local_bytes > wf_local_allowed (launch->device))
    tighten (&most, limit, 0, WARPFIT_LIMIT_LOCAL_MEMORY);
  if (!wf_cluster_fits (launch->device, kernel))
    tighten (&most, limit, 0, WARPFIT_LIMIT_CLUSTER);
  return most;
}

bool
wf_guard_can_pack (const struct wf_launch *launch,
                   const struct warpfit_plan *plan, uint32_t gangs)
{
  const struct warpfit_request *request = launch->request;
  uint32_t limit;

  return wf_launch_shape (launch)->flags & WARPFIT_SHAPE_PACKABLE
         && plan->workers == 1 && plan->vector_length == WF_WARP_SIZE
         && !launch->kernel->required_threads
         && wf_cluster_blocks (launch->kernel) == 1
         && !(request->flags & WARPFIT_COOPERATIVE)
         && !(request->grid_y | request->grid_z | request->block_y
              | request->block_z)
         && wf_guard_max_workers (launch, WF_WARP_SIZE, &limit) >= gangs;
}

static bool
refuse (struct warpfit_plan *plan, uint32_t limit)
{
  plan->exceeded = limit;
  return false;
}

static bool
may_lower_gangs (const struct warpfit_request *request)
{
  return !request->gangs || (request->flags & WARPFIT_MAY_LOWER_GANGS);
}

/* Lower PLAN to the MOST workers that LIMIT allows.  Return false if the
   request or the kernel forbids that.  */

static bool
cap_workers (const struct wf_launch *launch, struct warpfit_plan *plan,
             uint64_t most, uint32_t limit)
{
  const struct warpfit_request *request = launch->request;

  if (plan->workers <= most)
    return true;
  if (most == 0
      || (request->workers && !(request->flags & WARPFIT_MAY_LOWER_WORKERS))
      || most * plan->vector_length < launch->kernel->required_threads)
    return refuse (plan, limit);

  plan->workers = (uint32_t) most;
  plan->workers_reason = WARPFIT_REASON_LOWERED;
  plan->workers_limit = limit;
  return true;
}

static void
cap_gangs (struct warpfit_plan *plan, uint64_t most, uint32_t limit)
{
  if (plan->gangs <= most)
    return;
  plan->gangs = (uint32_t) most;
  plan->gangs_reason = WARPFIT_REASON_LOWERED;
  plan->gangs_limit = limit;
}

bool
wf_guard_block (const struct wf_launch *launch, struct warpfit_plan *plan)
{
  uint32_t limit;
  uint32_t most = wf_guard_max_workers (launch, plan->vector_length, &limit);

  if (!cap_workers (launch, plan, most, limit))
    return false;
  if (plan->workers * plan->vector_length < launch->kernel->required_threads)
    return refuse (plan, WARPFIT_LIMIT_LAUNCH_BOUND);

  limit = wf_check_block_dimensions (launch);
  if (limit)
    return refuse (plan, limit);
  return true;
}

/* Each launched warp has a stack.  Gangs are lowered before workers, since
   fewer blocks can run the same teams in turn, while a program notices when
   a team has fewer threads.  */

static bool
guard_stacks (const struct wf_launch *launch, struct warpfit_plan *plan)
{
  uint64_t memory = launch->request->stack_memory;
  uint64_t stacks
      = (memory ? memory : UINT64_MAX) / launch->rules->stack_per_warp;
  uint64_t blocks = stacks / wf_warps (plan->workers * plan->vector_length);

  if (may_lower_gangs (launch->request))
    cap_gangs (plan, blocks ? blocks : 1, WARPFIT_LIMIT_STACKS);

  uint32_t warps = wf_min (WF_MAX_BLOCK_WARPS, stacks / plan->gangs);
  return cap_workers (launch, plan, warps * WF_WARP_SIZE / plan->vector_length,
                      WARPFIT_LIMIT_STACKS);
}

/* Lower PLAN to the MOST gangs that LIMIT allows.  Return false if the request
   forbids that.  */

static bool
fit_gangs (const struct wf_launch *launch, struct warpfit_plan *plan,
           uint32_t most, uint32_t limit)
{
  if (plan->gangs > most && (!most || !may_lower_gangs (launch->request)))
    return refuse (plan, limit);
  cap_gangs (plan, most, limit);
  return true;
}

/* Lower the gangs, and then the workers, until the gang loop does not overflow.
   If it still does, the launch is refused only if it is sure to go wrong.  */

static bool
guard_loop_range (const struct wf_launch *launch, struct warpfit_plan *plan)
{
  if (!wf_range_overflows (launch, plan))
    return true;
  if (may_lower_gangs (launch->request))
    cap_gangs (plan, wf_range_most_gangs (launch, plan),
               WARPFIT_LIMIT_LOOP_RANGE);

  struct warpfit_plan fewer = *plan;
  while (fewer.workers > 1 && wf_range_overflows (launch, &fewer))
    fewer.workers--;
  if (!wf_range_overflows (launch, &fewer)
      && cap_workers (launch, plan, fewer.workers, WARPFIT_LIMIT_LOOP_RANGE))
    return true;

  bool certain = wf_launch_shape (launch)->flags & WARPFIT_SHAPE_ALWAYS_RUNS;
  plan->exceeded = certain ? WARPFIT_LIMIT_LOOP_RANGE : 0;
  return !certain;
}

uint32_t
wf_guard_max_cooperative (const struct wf_launch *launch, uint32_t threads)
{
  const struct warpfit_device *device = launch->device;

  if (!device->arch.cooperative_launch)
    return 0;
  if (!device->sm_count && launch->request->gangs)
    return UINT32_MAX;

  uint32_t cluster = wf_cluster_blocks (launch->kernel);
  uint32_t blocks = wf_curve_blocks (&launch->cache->curve, device,
                                     launch->kernel, threads, NULL);

  /* A GPU has at least the SMs for one cluster.  */
  if (!device->sm_count)
    return blocks * cluster;
  return blocks * device->sm_count / cluster * cluster;
}

bool
wf_guard_grid (const struct wf_launch *launch, struct warpfit_plan *plan)
{
  const struct warpfit_request *request = launch->request;
  uint32_t threads = plan->workers * plan->vector_length;
  uint32_t cluster = wf_cluster_blocks (launch->kernel);

  /* An open grid is rounded up, so that it still covers its iterations.  */
  if (cluster > 1 && !request->gangs)
    plan->gangs
        = wf_min (UINT32_MAX, wf_divide_up (plan->gangs, cluster) * cluster);
  if (!fit_gangs (launch, plan, wf_max_grid_blocks (launch),
                  WARPFIT_LIMIT_GRID))
    return false;

  /* Gangs that the program itself asks for are launched, as GCC's plugin
     launches them: its loops may be short enough, or have 64 bits.  */
  if ((launch->rules->flags
       & (WARPFIT_RULE_GCC_LOOPS | WARPFIT_RULE_STRIDED_GRID))
      && may_lower_gangs (request))
    cap_gangs (plan, WF_MAX_GRID_THREADS / threads, WARPFIT_LIMIT_LOOP_RANGE);
  if (!guard_loop_range (launch, plan))
    return false;
  if (launch->rules->stack_per_warp && !guard_stacks (launch, plan))
    return false;

  threads = plan->workers * plan->vector_length;
  if ((request->flags & WARPFIT_COOPERATIVE)
      && !fit_gangs (launch, plan, wf_guard_max_cooperative (launch, threads),
                     WARPFIT_LIMIT_COOPERATIVE))
    return false;
  if (cluster > 1
      && !fit_gangs (launch, plan, wf_in_whole_clusters (launch, plan->gangs),
                     WARPFIT_LIMIT_WHOLE_CLUSTERS))
    return false;

  plan->stack_bytes
      = launch->rules->stack_per_warp * plan->gangs * wf_warps (threads);
  return true;
}
