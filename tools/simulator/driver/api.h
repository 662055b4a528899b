/* The driver interface that the simulator serves: what GCC's plugins need
   beyond cuda.h, and the function behind each entry point.  */

#ifndef WF_SIM_API_H
#define WF_SIM_API_H

#include "simulator.h"

#include <stdbool.h>
#include <stdint.h>

#define WF_SIM_EXPORT __attribute__ ((visibility ("default")))

#define WF_SIM_INVALID_IMAGE ((CUresult) 200)
#define WF_SIM_CONTEXT_IS_DESTROYED ((CUresult) 709)
#define WF_SIM_FILE_NOT_FOUND ((CUresult) 301)

/* One side of a strided copy in two dimensions, and in three.  */

struct wf_sim_side_2d
{
  size_t x, y;
  int type;
  char *host;
  CUdeviceptr device;
  void *array;
  size_t pitch;
};

struct wf_sim_side_3d
{
  size_t x, y, z, level;
  int type;
  char *host;
  CUdeviceptr device;
  void *array, *reserved;
  size_t pitch, height;
};

struct wf_sim_copy_2d
{
  struct wf_sim_side_2d from, to;
  size_t width, height;
};

struct wf_sim_copy_3d
{
  struct wf_sim_side_3d from, to;
  size_t width, height, depth;
};

/* Each is called with the lock held, once its NEED is known to be met.  */

#define WF_SIM_CALL(name, suffix, need, parameters, arguments)                 \
  CUresult wf_sim_##name parameters;
#include "simulator/driver/calls.def"
#undef WF_SIM_CALL

/* For those who know that they may be simulated; docs/simulator.md describes
   them.  */

WF_SIM_EXPORT const char *warpfit_simulator_registers (void *function);
WF_SIM_EXPORT long long warpfit_simulator_count (const char *name);
WF_SIM_EXPORT wf_register_origin_fn warpfit_simulator_register_origin;
WF_SIM_EXPORT wf_kernel_counts_fn warpfit_simulator_kernel_counts;
WF_SIM_EXPORT wf_kernel_profile_fn warpfit_simulator_kernel_profile;
WF_SIM_EXPORT wf_reuse_block_fn warpfit_simulator_reuse_block;

#endif
