/* The sizes that GCC's own plugin would launch, to compare ours with and for
   WARPFIT_POLICY=gcc.  They are the same in GCC 12 and 14.  */

#ifndef WF_GCC_CHOICE_H
#define WF_GCC_CHOICE_H

#include "launch/launch.h"

struct wf_gcc_choice
{
  uint32_t gangs, workers;
  bool aborts; /* It would end the program rather than launch these.  */
};

/* LAUNCH has GCC's rules for OpenACC or OpenMP, and a vector length.  */

struct wf_gcc_choice wf_gcc_choice (const struct wf_launch *launch);

/* Return the OpenACC sizes that it takes for an open grid of gangs with
   WORKERS workers, or an open count if that is zero, of VECTOR threads each,
   if the driver has the occupancy API.  They are not checked.  */

struct wf_gcc_choice wf_gcc_openacc_sizes (const struct wf_launch *launch,
                                           uint32_t workers, uint32_t vector);

/* Return the most OpenMP blocks of THREADS threads that it launches.  */

uint32_t wf_gcc_openmp_blocks (const struct wf_launch *launch,
                               uint32_t threads);

/* Return whether no loop of an OpenACC kernel that is right at GCC's sizes can
   overflow at PLAN's: either its range is known to allow them, or no more
   threads share it.  With no shape, the caller answers for that.  */

bool wf_safe_as_gcc (const struct wf_launch *launch,
                     const struct warpfit_plan *plan);

#endif
