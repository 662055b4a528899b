/* The heuristic: what is likely to be fast?  This file chooses for plain CUDA
   and for OpenMP, and leaves OpenACC to gang-loop.c.  Its constants follow
   other runtimes' practice.  */

#include "launch/heuristic.h"

#include "launch/gang-loop.h"
#include "launch/gcc-choice.h"
#include "launch/strided-grid.h"
#include "support/arithmetic.h"

enum
{
  /* Smaller blocks run out of block slots, and larger ones leave an SM idle
     for longer while their last warps finish.  */
  PREFERRED_LEAST_THREADS = 128,
  PREFERRED_MOST_THREADS = 256,

  /* A second wave evens out gangs that finish at different times.  */
  DEFAULT_WAVES = 2
};

static uint32_t
blocks_per_sm (const struct wf_launch *launch, uint32_t threads)
{
  return wf_curve_blocks (&launch->cache->curve, launch->device, launch->kernel,
                          threads, NULL);
}

uint32_t
wf_wave (const struct wf_launch *launch, uint32_t threads)
{
  return wf_max (blocks_per_sm (launch, threads), 1)
         * wf_max (launch->device->sm_count, 1);
}

static uint32_t
distance_from_preferred (uint32_t threads)
{
  if (threads < PREFERRED_LEAST_THREADS)
    return PREFERRED_LEAST_THREADS - threads;
  return threads - wf_min (threads, PREFERRED_MOST_THREADS);
}

/* Return the count that keeps the most threads resident.  */

static uint32_t
best_occupancy (const struct wf_launch *launch, uint32_t unit, uint32_t most)
{
  uint32_t best = 1, best_resident = 0;

  for (uint32_t count = 1; count <= most; count++)
    {
      uint32_t threads = count * unit;
      uint32_t resident = threads * blocks_per_sm (launch, threads);

      if (resident > best_resident
          || (resident == best_resident
              && distance_from_preferred (threads)
                     <= distance_from_preferred (best * unit)))
        {
          best = count;
          best_resident = resident;
        }
    }
  return best;
}

/* Return the most units of UNIT threads, from LEAST to MOST, that a block can
   have while GANGS blocks are resident, or LEAST if they cannot be.  */

static uint32_t
largest_resident (const struct wf_launch *launch, uint32_t unit, uint32_t least,
                  uint32_t most, uint32_t gangs)
{
  while (least < most && wf_wave (launch, (least + 1) * unit) >= gangs)
    least++;
  return least;
}

/* Choose for a runtime whose workers wait until the code asks for them.  A
   program can count them, so their number is always the same, unless nothing
   in the code could tell.  */

static uint32_t
waiting_workers (const struct wf_launch *launch, uint32_t most,
                 uint32_t *reason)
{
  if ((wf_launch_shape (launch)->flags & WARPFIT_SHAPE_ONE_WORKER)
      && launch->request->gangs == 1)
    {
      *reason = WARPFIT_REASON_ONE_WORKER;
      return 1;
    }
  *reason = WARPFIT_REASON_LEAST_WORKERS;
  return wf_min (most, launch->rules->least_workers);
}

/* Choose by occupancy alone.  */

static uint32_t
fullest_block (const struct wf_launch *launch, uint32_t unit, uint32_t most,
               uint32_t *reason)
{
  uint32_t gangs = launch->request->gangs;
  uint32_t count = best_occupancy (launch, unit, most);
  uint32_t largest = count;

  /* If there are too few gangs to fill the GPU, only larger ones add threads.
     A grid that is cut to one wave must not lose any gangs by that.  */
  if (gangs && gangs < wf_wave (launch, count * unit))
    largest = launch->rules->flags & WARPFIT_RULE_RESIDENT_GRID
                  ? largest_resident (launch, unit, count, most, gangs)
                  : most;

  *reason = largest > count ? WARPFIT_REASON_FEW_GANGS
                            : WARPFIT_REASON_BEST_OCCUPANCY;
  return largest;
}

/* Choose a block without regard to the trip count, unless the last launch of
   this kernel has already done so.  */

static struct wf_proposal
search_block (const struct wf_launch *launch, uint32_t unit, uint32_t most)
{
  const struct warpfit_request *request = launch->request;
  struct wf_proposal last
      = atomic_load_explicit (&launch->cache->proposal, memory_order_relaxed);
  uint32_t count, reason;

  if (last.count && last.gangs == request->gangs)
    return last;

  if (!request->workers && wf_gang_loop_applies (launch))
    count = wf_gang_loop_workers (launch, unit, most, &reason);
  else
    count = fullest_block (launch, unit, most, &reason);

  struct wf_proposal proposal
      = { request->gangs, (uint16_t) count, (uint16_t) reason };
  atomic_store_explicit (&launch->cache->proposal, proposal,
                         memory_order_relaxed);
  return proposal;
}

uint32_t
wf_propose_block (const struct wf_launch *launch, uint32_t unit, uint32_t most,
                  uint32_t *reason)
{
  const struct warpfit_request *request = launch->request;

  if (wf_is_strided (launch))
    return wf_strided_block (launch, unit, most, reason);
  if (!request->workers && launch->rules->least_workers)
    return waiting_workers (launch, most, reason);

  struct wf_proposal proposal = search_block (launch, unit, most);
  uint64_t busy
      = !request->workers && wf_gang_loop_applies (launch)
            ? wf_gang_loop_busy_workers (launch, unit)
            : wf_divide_up (request->iterations,
                            (uint64_t) unit * wf_max (request->gangs, 1));

  /* A short loop has no iterations for the rest of the block.  */
  if (busy && busy < proposal.count)
    {
      *reason = WARPFIT_REASON_TRIP_COUNT;
      return (uint32_t) busy;
    }
  *reason = proposal.reason;
  return proposal.count;
}

/* A program can count its teams, and more of them than are resident even out
   work that is uneven.  So GCC's grid is kept.  */

static uint32_t
gcc_teams (const struct wf_launch *launch, uint32_t threads, uint32_t *reason)
{
  const struct warpfit_request *request = launch->request;
  uint32_t most = launch->kernel->registers
                      ? wf_max (wf_gcc_openmp_blocks (launch, threads), 1)
                      : wf_wave (launch, threads);

  *reason = WARPFIT_REASON_REQUESTED;
  if (request->gangs
      && (request->gangs <= most
          || !(request->flags & WARPFIT_MAY_LOWER_GANGS)))
    return request->gangs;
  *reason = WARPFIT_REASON_AS_GCC;
  return most;
}

uint32_t
wf_propose_gangs (const struct wf_launch *launch,
                  const struct warpfit_plan *plan, uint32_t *reason)
{
  const struct warpfit_request *request = launch->request;

  if (wf_is_strided (launch))
    return wf_strided_gangs (launch, plan, reason);
  if (!request->gangs && wf_gang_loop_applies (launch))
    return wf_gang_loop_gangs (launch, plan, reason);

  uint32_t threads = plan->workers * plan->vector_length;
  if (launch->rules->flags & WARPFIT_RULE_GCC_TEAMS)
    return gcc_teams (launch, threads, reason);

  bool resident = launch->rules->flags & WARPFIT_RULE_RESIDENT_GRID;
  uint32_t wave = wf_wave (launch, threads);
  uint32_t gangs = request->gangs;

  *reason = WARPFIT_REASON_REQUESTED;
  if (!gangs)
    {
      uint64_t waves
          = launch->rules->waves ? launch->rules->waves : DEFAULT_WAVES;

      gangs = resident ? wave : wf_min (UINT32_MAX, waves * wave);
      *reason = WARPFIT_REASON_WHOLE_WAVES;
    }
  else if (!(request->flags & WARPFIT_MAY_LOWER_GANGS))
    return gangs;
  else if (resident && gangs > wave)
    {
      gangs = wave;
      *reason = WARPFIT_REASON_RESIDENT;
    }

  uint64_t useful = wf_divide_up (request->iterations, threads);
  if (useful && useful < gangs)
    {
      gangs = (uint32_t) useful;
      *reason = WARPFIT_REASON_TRIP_COUNT;
    }
  return gangs;
}
