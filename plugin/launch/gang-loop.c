/* The heuristic for loops that are split as GCC splits OpenACC's.

   In one step, a gang runs one iteration on each of the workers and lanes that
   share the gang loop.  Call those iterations a slice.  With G gangs, each
   takes a contiguous run of ceil (slices / G) steps, so the last gangs may get
   nothing.  Those that get a run pass through the GPU in rounds of one wave
   each, and the longest path is the rounds times the steps.  */

#include "launch/gang-loop.h"

#include <math.h>

#include "launch/gcc-choice.h"
#include "launch/guard.h"
#include "launch/heuristic.h"
#include "launch/loop-range.h"
#include "launch/packing.h"
#include "support/arithmetic.h"

enum
{
  /* A grid of W waves makes the longest path less than 1 / W longer than the
     shortest that is possible, whatever the trip count.  This many keep that
     under 7%.  */
  ENOUGH_WAVES = 16,

  /* For a known count, the longest path may be longer than the shortest by one
     part in this many.  Some counts divide exactly only into a single wave,
     which is slow when some iterations take longer than others.  */
  TOLERANCE = 32,

  /* A step with no inner loop is taken to last as long as this many gangs take
     to finish, at about 280 cycles each in GPGPU-Sim's model of a V100.  That
     is twice the latency of memory, so any error is on the side of more
     gangs.  */
  FINISHES_PER_STEP = 4
};

bool
wf_gang_loop_applies (const struct wf_launch *launch)
{
  const struct warpfit_rules *rules = launch->rules;

  return (rules->flags & WARPFIT_RULE_GCC_LOOPS)
         && !(rules->flags & WARPFIT_RULE_RESIDENT_GRID) && !rules->waves;
}

/* Return the levels that divide the gang loop, or zero if they are unknown.
   A request's own trip count is for one iteration to a thread.  */

static uint32_t
loop_levels (const struct wf_launch *launch)
{
  uint32_t levels = wf_launch_shape (launch)->gang_loop_levels;

  if (!levels && launch->request->iterations)
    return WARPFIT_LEVEL_GANG | WARPFIT_LEVEL_WORKER | WARPFIT_LEVEL_VECTOR;
  return levels;
}

uint64_t
wf_gang_loop_slice (const struct wf_launch *launch, uint32_t workers,
                    uint32_t vector)
{
  uint32_t levels = loop_levels (launch);

  return (uint64_t) (levels & WARPFIT_LEVEL_WORKER ? workers : 1)
         * (levels & WARPFIT_LEVEL_VECTOR ? vector : 1);
}

static bool
has_flag (const struct wf_launch *launch, enum warpfit_shape_flag flag)
{
  return wf_launch_shape (launch)->flags & flag;
}

/* Return the fewest workers that keep as many threads resident as those of
   GCC do, and whose ENOUGH_WAVES waves are no more gangs than GCC's.  Smaller
   blocks spread a short loop over more SMs.  */

static uint32_t
smaller_block (const struct wf_launch *launch, uint32_t vector,
               struct wf_gcc_choice gcc)
{
  uint64_t resident
      = (uint64_t) gcc.workers * wf_wave (launch, gcc.workers * vector);

  for (uint32_t workers = 1; workers < gcc.workers; workers++)
    {
      uint64_t wave = wf_wave (launch, workers * vector);

      if (workers * wave >= resident && ENOUGH_WAVES * wave <= gcc.gangs)
        return workers;
    }
  return gcc.workers;
}

uint32_t
wf_gang_loop_workers (const struct wf_launch *launch, uint32_t vector,
                      uint32_t most, uint32_t *reason)
{
  struct wf_gcc_choice gcc = wf_gcc_openacc_sizes (launch, 0, vector);
  uint32_t levels = loop_levels (launch);
  uint32_t workers = gcc.workers = wf_min (gcc.workers, most);

  /* In a fixed grid, more workers could overflow the loop's range.  */
  *reason = WARPFIT_REASON_AS_GCC;
  if (!levels || launch->request->gangs)
    return workers;

  /* If the workers have a loop of their own, the busy warps are the gang loop's
     iterations times the workers, so fewer would idle the GPU.  */
  if (!(levels & WARPFIT_LEVEL_WORKER))
    *reason = WARPFIT_REASON_WORKER_LOOP;
  else if (!has_flag (launch, WARPFIT_SHAPE_SERIAL_FINISH))
    {
      workers = smaller_block (launch, vector, gcc);
      *reason = WARPFIT_REASON_BEST_OCCUPANCY;
    }
  return workers;
}

uint64_t
wf_gang_loop_busy_workers (const struct wf_launch *launch, uint32_t vector)
{
  if (!(loop_levels (launch) & WARPFIT_LEVEL_WORKER))
    return 0;
  return wf_divide_up (launch->request->iterations,
                       wf_gang_loop_slice (launch, 1, vector));
}

/* Return how many of GANGS gangs get some of SLICES slices.  Launching only
   those gives each the same run.  */

static uint32_t
busy_gangs (uint64_t slices, uint32_t gangs)
{
  return (uint32_t) wf_divide_up (slices, wf_divide_up (slices, gangs));
}

static uint64_t
longest_path (uint64_t slices, uint32_t gangs, uint32_t wave)
{
  return wf_divide_up (busy_gangs (slices, gangs), wave)
         * wf_divide_up (slices, gangs);
}

/* Return the grid for a known count of SLICES, in waves of WAVE gangs.  It is
   the one nearest to ENOUGH_WAVES that has no more threads than GCC's and a
   path that is within TOLERANCE and no longer than GCC's.  Larger grids are
   tried first.  One wave always has the shortest path.  */

static uint32_t
even_grid (const struct wf_launch *launch, const struct warpfit_plan *plan,
           uint64_t slices, uint32_t wave, struct wf_gcc_choice gcc)
{
  uint32_t vector = plan->vector_length;
  uint32_t most
      = wf_min (UINT32_MAX, (uint64_t) gcc.gangs * gcc.workers / plan->workers);
  uint32_t most_waves = (uint32_t) wf_divide_up (most, wave);
  uint32_t first = wf_min (most_waves, ENOUGH_WAVES);
  uint64_t shortest = wf_divide_up (slices, wave);
  uint64_t gcc_path = longest_path (
      wf_divide_up (wf_launch_iterations (launch),
                    wf_gang_loop_slice (launch, gcc.workers, vector)),
      gcc.gangs, wf_wave (launch, gcc.workers * vector));

  for (uint32_t i = first; i < first + most_waves; i++)
    {
      uint64_t waves = i <= most_waves ? i : first + most_waves - i;
      uint32_t gangs = wf_min (most, waves * wave);
      uint64_t path = longest_path (slices, gangs, wave);

      if (path - shortest <= shortest / TOLERANCE && path <= gcc_path)
        return busy_gangs (slices, gangs);
    }
  return busy_gangs (slices, wave);
}

/* Return the grid for a kernel whose gangs finish one after another.  With G
   gangs it takes FINISHES_PER_STEP * SLICES / G + G times as long as one
   finish, which is least at a square root.  If a step could take any time,
   only the gangs that do not shorten the path are dropped.  */

static uint32_t
serial_grid (const struct wf_launch *launch, uint64_t slices, uint32_t wave)
{
  if (has_flag (launch, WARPFIT_SHAPE_SHORT_STEPS))
    wave = wf_min (wave, (uint64_t) sqrt (FINISHES_PER_STEP * (double) slices));
  return busy_gangs (slices, wave);
}

/* Return the grid for a known count of SLICES if its gangs are to be packed,
   and otherwise zero.  Each gang gets one step, unless it ends a reduction.
   Then one wave makes the fewest updates that fill the GPU.  A short step that
   uses only one lane would be less work than starting its gang.  */

static uint32_t
packed_grid (const struct wf_launch *launch, struct warpfit_plan plan,
             uint64_t slices)
{
  uint32_t wave = wf_packed_wave (launch, &plan);

  if (!wave)
    return 0;
  if (has_flag (launch, WARPFIT_SHAPE_ATOMIC_FINISH))
    plan.gangs = busy_gangs (slices, wave);
  else if (slices <= WF_MAX_GRID_THREADS / WF_WARP_SIZE
           && (loop_levels (launch) & WARPFIT_LEVEL_VECTOR
               || !has_flag (launch, WARPFIT_SHAPE_SHORT_STEPS)))
    plan.gangs = (uint32_t) slices;
  else
    return 0;
  return plan.gangs <= launch->device->arch.grid_x
                 && !wf_range_overflows (launch, &plan)
                 && wf_gangs_per_block (launch, &plan) > 1
             ? plan.gangs
             : 0;
}

static uint32_t
best_grid (const struct wf_launch *launch, const struct warpfit_plan *plan,
           uint32_t *reason)
{
  uint32_t vector = plan->vector_length;
  uint32_t wave = wf_wave (launch, plan->workers * vector);
  uint64_t slices
      = wf_divide_up (wf_launch_iterations (launch),
                      wf_gang_loop_slice (launch, plan->workers, vector));

  if (has_flag (launch, WARPFIT_SHAPE_SERIAL_FINISH))
    {
      *reason = WARPFIT_REASON_SERIAL_FINISH;
      return slices ? serial_grid (launch, slices, wave) : wave;
    }

  struct wf_gcc_choice gcc = wf_gcc_openacc_sizes (
      launch, launch->request->workers ? plan->workers : 0, vector);
  if (slices)
    {
      uint32_t packed = packed_grid (launch, *plan, slices);

      *reason = WARPFIT_REASON_TRIP_COUNT;
      if (packed)
        return packed;

      /* Each gang of a reduction costs more than a short step does, and such
         steps are too much alike for further waves to even anything out.  */
      if (has_flag (launch, WARPFIT_SHAPE_ATOMIC_FINISH)
          && has_flag (launch, WARPFIT_SHAPE_SHORT_STEPS))
        return busy_gangs (slices, wave);
      return even_grid (launch, plan, slices, wave, gcc);
    }
  if (loop_levels (launch) && gcc.gangs >= (uint64_t) ENOUGH_WAVES * wave)
    {
      *reason = WARPFIT_REASON_WHOLE_WAVES;
      return ENOUGH_WAVES * wave;
    }
  *reason = WARPFIT_REASON_AS_GCC;
  return gcc.gangs;
}

uint32_t
wf_gang_loop_gangs (const struct wf_launch *launch,
                    const struct warpfit_plan *plan, uint32_t *reason)
{
  const struct wf_driver *driver = launch->device->driver;
  struct warpfit_plan best = *plan;

  best.gangs = best_grid (launch, plan, reason);

  /* Unless it is packed, that grid is larger than GCC's only if an old driver
     makes GCC's small.  The guard looks after a range that is known.  */
  if (!driver || driver->cuOccupancyMaxPotentialBlockSize
      || wf_range_is_known (launch) || wf_safe_as_gcc (launch, &best))
    return best.gangs;
  *reason = WARPFIT_REASON_AS_GCC;
  return wf_gcc_choice (launch).gangs;
}
