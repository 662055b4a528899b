/* One interface to occupancy, over its two sources.  */

#ifndef WF_OCCUPANCY_H
#define WF_OCCUPANCY_H

#include <stdatomic.h>

#include "occupancy/device.h"

/* The answers already given for one kernel on one device, for each count of
   warps in a block, so that no question is asked twice.  It starts as zeros,
   and threads may share it with no lock.  */

struct wf_curve
{
  _Atomic uint16_t answers[WF_MAX_BLOCK_WARPS];
};

/* Return the blocks of THREADS threads that an SM holds, and store who said
   so in *SOURCE unless that is null.  THREADS is a size that can launch.  */

uint32_t wf_curve_blocks (struct wf_curve *curve,
                          const struct warpfit_device *device,
                          const struct warpfit_kernel *kernel, uint32_t threads,
                          uint32_t *source);

/* Return a caller's KERNEL in this library's layout, using *SPARE if need
   be, or null if it is not valid.  */

const struct warpfit_kernel *
wf_kernel_read (const struct warpfit_kernel *kernel,
                struct warpfit_kernel *spare);

#endif
