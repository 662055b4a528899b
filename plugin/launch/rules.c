/* What code compiled by GCC requires of a launch.  */

#include "warpfit.h"

const struct warpfit_rules *
warpfit_rules_gcc_openacc (void)
{
  /* A block has 16 barriers.  One serves the whole gang, and each worker that
     is wider than a warp needs one of the others.  */
  static const struct warpfit_rules rules = {
    .size = sizeof rules,
    .max_wide_workers = 15,
    .flags = WARPFIT_RULE_GCC_LOOPS,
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
  /* An OpenMP thread is a warp, and the device runtime has room for 32 in a
     team.  A num_threads clause does not reach the plugin, and the device cuts
     it down to the warps launched.  One region can ask how many threads
     there are for the next, and each thread takes its part of the heap.  So a
     team gets the 8 threads that GCC's plugin gives it.  */
  static const struct warpfit_rules rules = {
    .size = sizeof rules,
    .stack_per_warp = 128 * 1024,
    .max_workers = 32,
    .flags = WARPFIT_RULE_GCC_TEAMS,
    .worker_name = "thread",
    .workers_clause = "thread_limit",
    .least_workers = 8,
  };

  return &rules;
}
