/* The sizes that GCC's own plugin would launch.  */

#include "launch/gcc-choice.h"

#include "support/arithmetic.h"
#include "launch/guard.h"
#include "launch/heuristic.h"
#include "launch/loop-range.h"

enum
{
  OPENMP_DEFAULT_WARPS = 8
};

/* Return the block, of at most MOST threads, that the driver's
   cuOccupancyMaxPotentialBlockSize names.  It is worked out from the curve,
   which saves a call to the driver.  */

static uint32_t
potential_block (const struct wf_launch *launch, uint32_t most)
{
  uint32_t most_warps = wf_max (most / WF_WARP_SIZE, 1);
  _Atomic uint8_t *slot = &launch->cache->best_warps[most_warps - 1];
  uint32_t best = atomic_load_explicit (slot, memory_order_relaxed);
  uint64_t best_resident = 0;

  if (best)
    return best * WF_WARP_SIZE;

  for (uint32_t warps = 1; warps <= most_warps; warps++)
    {
      uint64_t resident
          = (uint64_t) warps * wf_wave (launch, warps * WF_WARP_SIZE);

      if (resident >= best_resident)
        {
          best = warps;
          best_resident = resident;
        }
    }
  atomic_store_explicit (slot, (uint8_t) best, memory_order_relaxed);
  return best * WF_WARP_SIZE;
}

struct wf_gcc_choice
wf_gcc_openacc_sizes (const struct wf_launch *launch, uint32_t workers,
                      uint32_t vector)
{
  uint32_t limit, most = wf_guard_max_threads (launch, &limit);
  uint32_t max_wide = launch->rules->max_wide_workers;

  if (workers && !launch->workers_by_default)
    most = wf_min (most, (uint64_t) workers * vector);

  uint32_t block = potential_block (launch, most);
  if (!workers)
    workers = wf_min (wf_max (block / vector, 1),
                      vector > WF_WARP_SIZE && max_wide ? max_wide : block);
  return (struct wf_gcc_choice){
    .gangs = wf_min (UINT32_MAX, UINT64_C (2) * wf_wave (launch, block)
                                     * (block / WF_WARP_SIZE)),
    .workers = workers
  };
}

static struct wf_gcc_choice
for_openacc (const struct wf_launch *launch, uint32_t max_threads)
{
  const struct warpfit_device *device = launch->device;
  uint32_t gangs = launch->request->gangs;
  uint32_t workers = launch->request->workers;
  uint32_t vector = launch->request->vector_length;

  if (device->driver && !device->driver->cuOccupancyMaxPotentialBlockSize)
    {
      if (!gangs)
        gangs = device->arch.warps_per_sm * WF_WARP_SIZE
                / device->arch.threads_per_block * device->sm_count;
      if (!workers || launch->workers_by_default)
        workers = wf_min (workers ? workers : UINT32_MAX, max_threads / vector);
    }
  else if (!gangs || !workers)
    {
      struct wf_gcc_choice open
          = wf_gcc_openacc_sizes (launch, workers, vector);

      if (!gangs)
        gangs = open.gangs;
      workers = open.workers;
    }

  bool aborts
      = workers == 0 || (uint64_t) workers * vector > max_threads
        || (vector > WF_WARP_SIZE && workers > launch->rules->max_wide_workers)
        || gangs > device->arch.grid_x;
  return (struct wf_gcc_choice){ gangs, wf_max (workers, 1), aborts };
}

/* GCC's plugin counts the blocks that fit by registers alone, and does not
   round those up to the unit in which they are allocated.  */

uint32_t
wf_gcc_openmp_blocks (const struct wf_launch *launch, uint32_t threads)
{
  uint64_t registers
      = (uint64_t) wf_max (launch->kernel->registers, 1) * threads;

  return (uint32_t) (launch->device->arch.regs_per_sm / registers)
         * wf_max (launch->device->sm_count, 1);
}

static struct wf_gcc_choice
for_openmp (const struct wf_launch *launch, uint32_t max_threads)
{
  const struct warpfit_request *request = launch->request;
  uint32_t warps
      = wf_min (request->workers ? request->workers : OPENMP_DEFAULT_WARPS,
                wf_max (max_threads / WF_WARP_SIZE, 1));
  uint32_t blocks
      = wf_min (request->gangs ? request->gangs : UINT32_MAX,
                wf_gcc_openmp_blocks (launch, warps * WF_WARP_SIZE));
  uint64_t stacks = (uint64_t) blocks * warps * launch->rules->stack_per_warp;
  bool aborts = blocks == 0
                || (request->stack_memory && stacks > request->stack_memory);

  return (struct wf_gcc_choice){ wf_max (blocks, 1), warps, aborts };
}

struct wf_gcc_choice
wf_gcc_choice (const struct wf_launch *launch)
{
  uint32_t limit;
  uint32_t max_threads = wf_guard_max_threads (launch, &limit);

  /* GCC's plugin would go by the registers of code that was not linked.  */
  if (launch->rules->flags & WARPFIT_RULE_STRIDED_GRID)
    return (struct wf_gcc_choice){ 0 };
  if (launch->rules->stack_per_warp)
    return for_openmp (launch, max_threads);
  return for_openacc (launch, max_threads);
}

bool
wf_safe_as_gcc (const struct wf_launch *launch, const struct warpfit_plan *plan)
{
  if (!launch->request->shape
      || !(launch->rules->flags & WARPFIT_RULE_GCC_LOOPS))
    return true;

  struct wf_gcc_choice gcc = wf_gcc_choice (launch);
  bool shared
      = wf_launch_shape (launch)->gang_loop_levels & WARPFIT_LEVEL_WORKER;

  /* Nothing is known of a loop that the workers have to themselves.  */
  if (wf_range_is_known (launch))
    return !wf_range_overflows (launch, plan)
           && (shared || plan->workers <= gcc.workers);
  return plan->workers <= gcc.workers
         && (uint64_t) plan->gangs * (shared ? plan->workers : gcc.workers)
                <= (uint64_t) gcc.gangs * gcc.workers;
}
