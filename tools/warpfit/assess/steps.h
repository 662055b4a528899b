/* The changes to a kernel's figures that would raise its occupancy.  */

#ifndef WF_STEPS_H
#define WF_STEPS_H

#include <jansson.h>

#include "internal.h"

#define WF_UNCHANGED UINT32_MAX

struct wf_occupancy_step
{
  uint32_t registers, shared; /* The most that it may use, or WF_UNCHANGED. */
  uint32_t threads, blocks_per_sm; /* What it then has.  */
  double occupancy;
  const char *text;
};

struct wf_steps
{
  struct wf_occupancy_step each[4];
  size_t count;
};

/* Find the nearest step up and the highest, for blocks of THREADS threads.
   If the block can have another size, OPEN is a request that leaves it to be
   chosen, and a better size and a larger one are found too.  */

struct wf_steps wf_find_steps (const struct warpfit_device *device,
                               const struct warpfit_kernel *kernel,
                               uint32_t threads,
                               const struct warpfit_request *open);

/* Return the threads that OPEN would give a block of KERNEL if its registers
   and shared memory were cut just enough to launch, or zero.  */

uint32_t wf_size_once_cured (const struct warpfit_device *device,
                             struct warpfit_kernel kernel,
                             const struct warpfit_request *open);

/* Return the text of the least change that gives blocks of THREADS threads
   OCCUPANCY, or null if there is none.  */

const char *wf_step_reaching (const struct warpfit_device *device,
                              const struct warpfit_kernel *kernel,
                              uint32_t threads, double occupancy);

/* Return the most registers with which an SM still holds BLOCKS of KERNEL's
   blocks of THREADS threads, or zero.  */

uint32_t wf_most_registers (const struct warpfit_device *device,
                            struct warpfit_kernel kernel, uint32_t threads,
                            uint32_t blocks);

/* Likewise the most dynamic shared memory, with or without the OPT_IN.  */

uint32_t wf_most_dynamic_shared (const struct warpfit_device *device,
                                 struct warpfit_kernel kernel, uint32_t threads,
                                 uint32_t blocks, bool opt_in);

void wf_print_steps (int indent, const struct wf_steps *steps);
json_t *wf_steps_json (const struct wf_steps *steps);

#endif
