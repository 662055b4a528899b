/* The built-in occupancy calculator.  It is arithmetic: no I/O, no allocation
   and no driver.  */

#ifndef WF_CALCULATOR_H
#define WF_CALCULATOR_H

#include "occupancy/device.h"

static inline uint32_t
wf_warps (uint32_t threads)
{
  return threads / WF_WARP_SIZE + (threads % WF_WARP_SIZE != 0);
}

/* Fill DEVICE's tables from its limits.  */

void wf_calculator_prepare (struct warpfit_device *device);

/* Fill all of *RESULT but its size.  THREADS is not zero.  */

void wf_calculate (const struct warpfit_device *device,
                   const struct warpfit_kernel *kernel, uint32_t threads,
                   struct warpfit_occupancy *result);

/* As warpfit_best_block, but return the threads.  */

uint32_t wf_calculate_best (const struct warpfit_device *device,
                            const struct warpfit_kernel *kernel, uint32_t limit,
                            uint32_t *blocks_per_sm);

/* Return the largest block for which there are REGISTERS for each thread.
   It may be more than the hardware's largest.  */

uint32_t wf_threads_for_registers (const struct warpfit_device *device,
                                   uint32_t registers);

/* Return the most registers a thread with which THREADS make a block.  */

uint32_t wf_registers_for_threads (const struct warpfit_device *device,
                                   uint32_t threads);

/* Return the most shared memory, static and dynamic together, that a block
   of KERNEL may use.  */

uint64_t wf_shared_allowed (const struct warpfit_device *device,
                            const struct warpfit_kernel *kernel);

#endif
