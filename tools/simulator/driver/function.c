/* Questions about a kernel: its attributes, and the occupancy calls.  */

#include "internal.h"
#include "simulator/driver/module.h"
#include "simulator/hardware.h"
#include "simulator/settings.h"

enum wf_register_origin
warpfit_simulator_register_origin (CUfunction function)
{
  pthread_mutex_lock (&wf_sim_lock);
  enum wf_register_origin origin = wf_sim_is (function, WF_SIM_FUNCTIONS)
                                       ? function->resources.origin
                                       : WF_REGISTERS_ASSUMED;
  pthread_mutex_unlock (&wf_sim_lock);
  return origin;
}

const char *
warpfit_simulator_registers (void *function)
{
  static const char *const names[]
      = { [WF_REGISTERS_ASSUMED] = "assumed",
          [WF_REGISTERS_GIVEN] = "given",
          [WF_REGISTERS_LINKED] = "ptxas and nvlink" };

  return names[warpfit_simulator_register_origin (function)];
}

bool
warpfit_simulator_kernel_counts (CUfunction function, struct wf_counts *counts)
{
  pthread_mutex_lock (&wf_sim_lock);
  bool known
      = !wf_sim_settings.on_host && wf_sim_is (function, WF_SIM_FUNCTIONS);
  if (known)
    *counts = function->counts;
  pthread_mutex_unlock (&wf_sim_lock);
  return known;
}

const struct wf_launch_profile *
warpfit_simulator_kernel_profile (CUfunction function)
{
  pthread_mutex_lock (&wf_sim_lock);
  const struct wf_launch_profile *profile
      = wf_sim_is (function, WF_SIM_FUNCTIONS) ? function->profile : NULL;
  pthread_mutex_unlock (&wf_sim_lock);
  return profile;
}

CUresult
wf_sim_cuFuncGetAttribute (int *value, CUfunction_attribute attribute,
                           CUfunction function)
{
  const struct wf_arch *arch = &wf_sim_settings.gpu.arch;
  int capability = (int) (arch->major * 10 + arch->minor);

  if (!wf_sim_is (function, WF_SIM_FUNCTIONS))
    return CUDA_ERROR_INVALID_HANDLE;

  const struct wf_sim_resources *uses = &function->resources;
  const int answers[] = {
    [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = (int) uses->max_threads,
    [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = (int) uses->static_shared,
    [CU_FUNC_ATTRIBUTE_NUM_REGS] = (int) uses->registers,
    [CU_FUNC_ATTRIBUTE_PTX_VERSION] = capability,
    [CU_FUNC_ATTRIBUTE_BINARY_VERSION] = capability,
    [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES]
    = (int) function->max_dynamic_shared,
    [CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = function->carveout,
  };
  if (!value || attribute >= sizeof answers / sizeof *answers)
    return CUDA_ERROR_INVALID_VALUE;
  *value = answers[attribute];
  return CUDA_SUCCESS;
}

CUresult
wf_sim_cuFuncSetAttribute (CUfunction function, CUfunction_attribute attribute,
                           int value)
{
  if (!wf_sim_is (function, WF_SIM_FUNCTIONS))
    return CUDA_ERROR_INVALID_HANDLE;

  if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value >= 0
      && (uint32_t) value + function->resources.static_shared
             <= wf_sim_settings.gpu.arch.smem_per_block_optin)
    function->max_dynamic_shared = (uint32_t) value;
  else if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT
           && value >= -1 && value <= 100)
    function->carveout = value;
  else
    return CUDA_ERROR_INVALID_VALUE;
  return CUDA_SUCCESS;
}

uint32_t
wf_sim_blocks_per_sm (const struct CUfunc_st *function, uint32_t threads,
                      size_t dynamic_shared)
{
  const struct wf_sim_resources *uses = &function->resources;

  if (dynamic_shared > function->max_dynamic_shared)
    return 0;
  return wf_sim_resident_blocks (
      threads, uses->registers, uses->static_shared + (uint32_t) dynamic_shared,
      uses->barriers, function->carveout);
}

CUresult
wf_sim_cuOccupancyMaxActiveBlocksPerMultiprocessor (int *blocks,
                                                    CUfunction function,
                                                    int threads, size_t shared)
{
  if (!wf_sim_is (function, WF_SIM_FUNCTIONS))
    return CUDA_ERROR_INVALID_HANDLE;
  if (!blocks || threads <= 0)
    return CUDA_ERROR_INVALID_VALUE;
  *blocks = (int) wf_sim_blocks_per_sm (function, (uint32_t) threads, shared);
  return CUDA_SUCCESS;
}

CUresult
wf_sim_cuOccupancyMaxPotentialBlockSize (int *grid, int *threads,
                                         CUfunction function,
                                         CUoccupancyB2DSize shared_for,
                                         size_t shared, int limit)
{
  uint32_t best_size = 0, best_blocks = 0;

  if (!wf_sim_is (function, WF_SIM_FUNCTIONS))
    return CUDA_ERROR_INVALID_HANDLE;
  if (!grid || !threads || limit < 0)
    return CUDA_ERROR_INVALID_VALUE;

  /* Try the largest size and then each whole number of warps below it.  Ties
     go to the larger block.  */
  uint32_t size = function->resources.max_threads;
  for (size = limit ? wf_min (size, (uint32_t) limit) : size; size;
       size = (size - 1) / WF_WARP_SIZE * WF_WARP_SIZE)
    {
      uint32_t blocks = wf_sim_blocks_per_sm (
          function, size, shared_for ? shared_for ((int) size) : shared);

      if (blocks * size > best_blocks * best_size)
        {
          best_size = size;
          best_blocks = blocks;
        }
    }
  *grid = (int) (best_blocks * wf_sim_settings.gpu.sm_count);
  *threads = (int) best_size;
  return CUDA_SUCCESS;
}
