/* The sizes that a tuner may try.  */

#include "tune/search/candidates.h"

#include "launch/gcc-choice.h"
#include "occupancy/device.h"
#include "support/arithmetic.h"

enum
{
  /* The columns run from a sixteenth of the heuristic's grid to eight times
     it.  This one is the heuristic's own.  */
  HOME_COLUMN = 4,

  /* No grid is tried that has more threads than the GPU holds in this many
     waves at full occupancy, which is the most that GCC's plugin launches.  */
  MOST_WAVES = 64
};

static uint64_t
grid_threads (struct wf_sizes sizes, uint32_t vector_length)
{
  uint64_t threads;

  if (__builtin_mul_overflow ((uint64_t) sizes.gangs * sizes.workers,
                              vector_length, &threads))
    return UINT64_MAX;
  return threads;
}

/* A first choice that is packed gives each gang one step, or fills the GPU with
   a reduction, so that more gangs could gain nothing.  */

static bool
is_allowed (const struct wf_problem *problem, struct wf_sizes sizes)
{
  struct wf_sizes first = wf_plan_sizes (problem->first);
  uint32_t vector_length = problem->first->vector_length;
  uint64_t threads = grid_threads (sizes, vector_length);
  uint64_t resident = (uint64_t) wf_max (problem->device->sm_count, 1)
                      * problem->device->arch.warps_per_sm * WF_WARP_SIZE;

  if ((problem->request->gangs && sizes.gangs != first.gangs)
      || (problem->request->workers && sizes.workers != first.workers))
    return false;
  if ((problem->no_larger || problem->first->gangs_per_block > 1)
      && (sizes.gangs > first.gangs || sizes.workers > first.workers))
    return false;
  return threads > 0
         && (threads <= MOST_WAVES * resident
             || threads <= grid_threads (first, vector_length));
}

static bool
is_safe (const struct wf_problem *problem, const struct warpfit_plan *plan)
{
  struct wf_launch_spare spare;
  struct wf_launch launch;

  return wf_same_sizes (wf_plan_sizes (plan), wf_plan_sizes (problem->first))
         || (wf_launch_read (problem->device, problem->kernel, problem->request,
                             &spare, &launch)
             && wf_safe_as_gcc (&launch, plan));
}

bool
wf_candidate_plan (const struct wf_problem *problem, struct wf_sizes sizes,
                   struct warpfit_plan *plan)
{
  struct warpfit_request exact = *problem->request;
  struct warpfit_plan checked = { .size = sizeof checked };

  exact.gangs = sizes.gangs;
  exact.workers = sizes.workers;
  exact.vector_length = problem->first->vector_length;
  exact.flags = WARPFIT_GUARD_ONLY | WARPFIT_MAY_LOWER_GANGS;
  if (!is_allowed (problem, sizes)
      || warpfit_plan_launch (problem->device, problem->kernel, &exact,
                              &checked)
             != WARPFIT_OK
      || checked.gangs != sizes.gangs || !is_safe (problem, &checked))
    return false;

  *plan = checked;
  return true;
}

/* Return the gangs that, with WORKERS workers, make as many waves as the
   heuristic's grid does, or 0 if that many workers cannot launch.  */

static uint32_t
home_gangs (const struct wf_problem *problem, uint32_t workers)
{
  const struct warpfit_plan *first = problem->first;
  struct warpfit_plan plan;

  if (problem->request->gangs || problem->no_larger || !first->blocks_per_sm)
    return first->gangs;
  if (!wf_candidate_plan (problem, (struct wf_sizes){ 1, workers }, &plan))
    return 0;
  return wf_min (UINT32_MAX >> (WF_COLUMNS - HOME_COLUMN),
                 wf_divide_up ((uint64_t) first->gangs * plan.blocks_per_sm,
                               first->blocks_per_sm));
}

static void
fill_row (const struct wf_problem *problem, int row, uint32_t workers,
          struct wf_candidates *candidates)
{
  uint64_t home = home_gangs (problem, workers);
  uint64_t useful
      = wf_divide_up (problem->request->iterations,
                      (uint64_t) workers * problem->first->vector_length);

  if (workers == problem->first->workers)
    {
      home = problem->first->gangs;
      candidates->points[0]
          = (struct wf_point){ *problem->first, row, HOME_COLUMN };
      candidates->at[row][HOME_COLUMN] = 0;
    }

  for (int column = 0; column < WF_COLUMNS; column++)
    {
      struct wf_point *point = &candidates->points[candidates->count];
      struct wf_sizes sizes
          = { wf_min (UINT32_MAX, home << column >> HOME_COLUMN), workers };

      /* Gangs beyond the trip count would have nothing to do.  */
      if (useful && !problem->request->gangs)
        sizes.gangs = wf_min (sizes.gangs, useful);
      if (candidates->at[row][column] != WF_NO_POINT
          || wf_candidates_find (candidates, sizes) != WF_NO_POINT
          || !wf_candidate_plan (problem, sizes, &point->plan))
        continue;
      point->row = row;
      point->column = column;
      candidates->at[row][column] = candidates->count++;
    }
}

void
wf_candidates_make (const struct wf_problem *problem,
                    struct wf_candidates *candidates)
{
  uint32_t own = problem->first->workers;
  int row = 0;

  for (int i = 0; i < WF_ROWS; i++)
    for (int j = 0; j < WF_COLUMNS; j++)
      candidates->at[i][j] = WF_NO_POINT;
  candidates->points[0].plan = *problem->first;
  candidates->count = 1;

  /* The rows are the powers of two, and the first choice's own count.  */
  for (uint32_t workers = 1; workers <= 32; workers *= 2)
    {
      fill_row (problem, row++, workers, candidates);
      if (own > workers && (own < 2 * workers || workers == 32))
        fill_row (problem, row++, own, candidates);
    }
}

int
wf_candidates_find (const struct wf_candidates *candidates,
                    struct wf_sizes sizes)
{
  for (int i = 0; i < candidates->count; i++)
    if (wf_same_sizes (wf_plan_sizes (&candidates->points[i].plan), sizes))
      return i;
  return WF_NO_POINT;
}

/* Return the point of ROW whose gangs are nearest to GANGS.  */

static int
nearest_gangs (const struct wf_candidates *candidates, int row, uint32_t gangs)
{
  int nearest = WF_NO_POINT;
  double least = 0;

  for (int column = 0; column < WF_COLUMNS; column++)
    {
      int point = candidates->at[row][column];

      if (point == WF_NO_POINT)
        continue;

      uint32_t theirs = candidates->points[point].plan.gangs;
      double ratio = (double) wf_max (gangs, theirs) / wf_min (gangs, theirs);
      if (nearest == WF_NO_POINT || ratio < least)
        {
          nearest = point;
          least = ratio;
        }
    }
  return nearest;
}

int
wf_candidates_step (const struct wf_candidates *candidates, int from,
                    enum wf_line line, int direction)
{
  const struct wf_point *point = &candidates->points[from];
  int row = point->row + (line == WF_VARY_GANGS ? 0 : direction);
  int column = point->column + (line == WF_VARY_GANGS ? direction : 0);

  if (row < 0 || row >= WF_ROWS || column < 0 || column >= WF_COLUMNS)
    return WF_NO_POINT;
  if (line == WF_VARY_WORKERS_SAME_GANGS)
    return nearest_gangs (candidates, row, point->plan.gangs);
  return candidates->at[row][column];
}
