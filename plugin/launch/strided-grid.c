/* The heuristic for kernels that step through their loop by the grid's size. */

#include "launch/strided-grid.h"

#include "launch/gang-loop.h"
#include "launch/heuristic.h"
#include "support/arithmetic.h"

enum
{
  /* Where a block takes one iteration at a time, those are long and may be
     uneven, which further waves even out.  */
  FEW_WAVES = 4
};

const struct warpfit_rules *
wf_strided_rules (bool one_wave)
{
  static const struct warpfit_rules rules[]
      = { { .size = sizeof *rules,
            .flags = WARPFIT_RULE_STRIDED_GRID,
            .worker_name = "warp" },
          { .size = sizeof *rules,
            .waves = 1,
            .flags = WARPFIT_RULE_STRIDED_GRID,
            .worker_name = "warp" } };

  return &rules[one_wave];
}

static bool
has_epilogue (const struct wf_launch *launch)
{
  return wf_launch_shape (launch)->flags
         & (WARPFIT_SHAPE_SERIAL_FINISH | WARPFIT_SHAPE_ATOMIC_FINISH);
}

/* Of two blocks that keep as many threads resident, the smaller spreads a short
   loop over more SMs, and the larger makes fewer epilogues.  */

uint32_t
wf_strided_block (const struct wf_launch *launch, uint32_t unit, uint32_t most,
                  uint32_t *reason)
{
  uint32_t counts[2];
  uint64_t resident[2];

  for (int i = 0; i < 2; i++)
    {
      uint32_t warps = i ? WF_LARGE_BLOCK_WARPS : WF_SMALL_BLOCK_WARPS;

      counts[i] = wf_min (most, wf_max (warps * WF_WARP_SIZE / unit, 1));
      resident[i] = (uint64_t) counts[i] * wf_wave (launch, counts[i] * unit);
    }
  *reason = WARPFIT_REASON_BEST_OCCUPANCY;
  return counts[resident[1] + has_epilogue (launch) > resident[0]];
}

uint32_t
wf_strided_gangs (const struct wf_launch *launch,
                  const struct warpfit_plan *plan, uint32_t *reason)
{
  const struct warpfit_request *request = launch->request;
  uint64_t slice
      = wf_gang_loop_slice (launch, plan->workers, plan->vector_length);
  uint64_t needed = wf_divide_up (wf_launch_iterations (launch), slice);
  uint64_t waves = launch->rules->waves, gangs = request->gangs;

  *reason = gangs ? WARPFIT_REASON_REQUESTED : WARPFIT_REASON_WHOLE_WAVES;
  if (gangs && !(request->flags & WARPFIT_MAY_LOWER_GANGS))
    return request->gangs;
  if (!waves && (!needed || has_epilogue (launch)))
    waves = slice == 1 ? FEW_WAVES : 1;
  if (!gangs)
    gangs = waves * wf_wave (launch, plan->workers * plan->vector_length);
  if (needed && (!gangs || needed <= gangs))
    {
      gangs = needed;
      *reason = WARPFIT_REASON_TRIP_COUNT;
    }
  return wf_min (UINT32_MAX, gangs);
}
