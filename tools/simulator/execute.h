/* Running a kernel's own code on a simulated GPU.  */

#ifndef WF_SIM_EXECUTE_H
#define WF_SIM_EXECUTE_H

#include "simulator/constructs.h"
#include "simulator/driver/module.h"

/* A launch that waits in a stream.  */

struct wf_sim_kernel_run
{
  struct wf_sim_work work;
  CUfunction function;
  uint32_t grid[3], block[3], dynamic_shared;
  uint64_t stacks, stack_bytes; /* For OpenMP.  */

  /* From the construct that launched it, if that was seen.  */
  struct wf_sim_origin origin;
  struct wf_mapping *mappings;
  size_t mapping_count;

  uint64_t parameters[];
};

/* Do WORK, which is a wf_sim_kernel_run.  */

void wf_sim_run_code (struct wf_sim_work *work);

/* Say that a copy of SIZE bytes FROM the device cannot write TO the host.  */

void wf_sim_report_read_only (CUcontext context, CUdeviceptr to,
                              CUdeviceptr from, size_t size);

#endif
