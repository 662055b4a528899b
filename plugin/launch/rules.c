/* What code compiled by GCC 12 to 16 requires of a launch.  */

#include "warpfit.h"

const struct warpfit_rules *
warpfit_rules_gcc_openacc (void)
{
  /* A block has 16 barriers, and one serves the whole gang.  */
  static const struct warpfit_rules rules = {
    .size = sizeof rules,
    .waves = 2,
    .max_wide_workers = 15,
    .gang_name = "gang",
    .worker_name = "worker",
    .workers_clause = "num_workers",
    .vector_clause = "vector_length",
  };

  return &rules;
}

const struct warpfit_rules *
warpfit_rules_gcc_openmp (void)
{
  /* A thread is a warp, and the device runtime's arrays have 32 slots.
     A num_threads clause does not reach the plugin and is cut down to the
     warps launched, so never give fewer than the 8 of GCC's plugin.  Nor
     trade teams for threads: with no inner parallel, only one thread works.  */
  static const struct warpfit_rules rules = {
    .size = sizeof rules,
    .stack_per_warp = 128 * 1024,
    .waves = 1,
    .max_workers = 32,
    .flags = WARPFIT_RULE_RESIDENT_GRID,
    .worker_name = "thread",
    .workers_clause = "thread_limit",
    .least_workers = 8,
  };

  return &rules;
}
