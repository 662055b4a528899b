/* Choosing the sizes of one launch.  For a kernel that was launched before,
   this calls no driver, allocates nothing and takes no lock, unless a report
   or tuning is under way.  */

#ifndef WF_SIZES_H
#define WF_SIZES_H

#include "launch/gcc-request.h"
#include "launch/launch.h"
#include "libgomp/image/image.h"
#include "libgomp/tuning/tuning.h"

struct wf_sizing
{
  struct wf_kernel *kernel; /* The caller sets this, and zeros the rest.  */

  struct warpfit_shape shape;
  struct warpfit_request request;
  struct wf_launch launch;
  struct warpfit_plan plan;
  struct wf_trial trial;
  bool timed;
};

/* Fill SIZES->plan for CALL, or end the program if nothing can launch.  The
   kernel has been prepared.  MEMORY is as for wf_shape_at_launch.  */

void wf_sizes_choose (struct wf_sizing *sizes, struct wf_gcc_call call,
                      const struct wf_launch_memory *memory);

/* Lower the plan until its stacks take at most BYTES, which hold one.  */

void wf_sizes_fit_stacks (struct wf_sizing *sizes, uint64_t bytes);

/* Queue the kernel on STREAM with PARAMETERS, and unless that fails, count it.
   A failed launch may be tried again.  */

CUresult wf_sizes_launch (struct wf_sizing *sizes, CUstream stream,
                          void **parameters);

#endif
