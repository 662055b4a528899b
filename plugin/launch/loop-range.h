/* Whether GCC's arithmetic for sharing out a gang loop holds at given sizes.

   It adds the loop's step, times the threads that share the loop, to the loop's
   range, in the signed type of the loop's index.  If that overflows, iterations
   are skipped in silence.  */

#ifndef WF_LOOP_RANGE_H
#define WF_LOOP_RANGE_H

#include "launch/launch.h"

/* Return whether LAUNCH has GCC's loops, and its shape gives their range.  */

bool wf_range_is_known (const struct wf_launch *launch);

/* Return the threads of one of PLAN's gangs that share the gang loop.  */

uint32_t wf_range_gang_threads (const struct wf_launch *launch,
                                const struct warpfit_plan *plan);

/* Return whether the range is known, and overflows at PLAN's sizes.  */

bool wf_range_overflows (const struct wf_launch *launch,
                         const struct warpfit_plan *plan);

/* Return the most of PLAN's gangs that are sure to fit a known range, or 1.  */

uint64_t wf_range_most_gangs (const struct wf_launch *launch,
                              const struct warpfit_plan *plan);

#endif
