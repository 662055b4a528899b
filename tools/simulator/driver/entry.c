/* What every entry point of the simulated driver does: take the lock, fail if
   it was told to or is called too soon, do the work, and trace the call.  */

#include "simulator/driver/api.h"

#include "simulator/checks/defects.h"
#include "simulator/driver/contexts.h"
#include "simulator/output.h"
#include "simulator/settings.h"

#include <stdlib.h>
#include <string.h>

/* The compiler holds our definitions to the prototypes that warpfit calls.  */
#define WF_CUDA_CALL(name, suffix, need, parameters)                           \
  WF_SIM_EXPORT CUresult name##suffix parameters;
#include "cuda-calls.def"
#undef WF_CUDA_CALL

enum need
{
  NEEDS_NOTHING,
  NEEDS_INIT,
  NEEDS_CONTEXT
};

static bool initialized;

CUresult
wf_sim_cuInit (unsigned flags)
{
  static bool announced;

  if (flags)
    return CUDA_ERROR_INVALID_VALUE;
  if (!announced && wf_sim_settings.gpu_count)
    wf_sim_remark ("simulating %u x %s; nothing runs on a GPU",
                   wf_sim_settings.gpu_count, wf_sim_settings.gpu.name);
  else if (!announced)
    wf_sim_remark ("simulating a driver with no GPU");
  if (!announced)
    wf_sim_watch_exit_status ();
  announced = true;
  initialized = wf_sim_settings.gpu_count != 0;
  return initialized ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

/* Count the call NAME, and return what WARPFIT_SIM_FAIL makes of it.  */

static CUresult
planted_failure (const char *name)
{
  CUresult result = CUDA_SUCCESS;

  for (size_t i = 0; i < wf_sim_settings.failure_count; i++)
    {
      struct wf_sim_failure *failure = &wf_sim_settings.failures[i];

      if ((!failure->call || strcmp (failure->call, name) == 0)
          && (++failure->seen == failure->nth || failure->nth == 0))
        {
          wf_sim_detail (" planted=1");
          result = failure->code            ? failure->code
                   : strstr (name, "Alloc") ? CUDA_ERROR_OUT_OF_MEMORY
                                            : CUDA_ERROR_UNKNOWN;
        }
    }
  return result;
}

static CUresult
enter (const char *name, enum need need)
{
  wf_sim_read_settings ();
  pthread_mutex_lock (&wf_sim_lock);
  wf_sim_count (WF_SIM_CALLS, 1);

  CUresult result = planted_failure (name);
  if (result != CUDA_SUCCESS || need == NEEDS_NOTHING)
    return result;
  if (!initialized)
    return CUDA_ERROR_NOT_INITIALIZED;
  if (wf_sim_in_callback)
    return CUDA_ERROR_NOT_PERMITTED;
  return need == NEEDS_CONTEXT ? wf_sim_usable (wf_sim_current ())
                               : CUDA_SUCCESS;
}

static CUresult
leave (const char *name, CUresult result)
{
  wf_sim_trace (name, wf_sim_current () ? wf_sim_current ()->device : -1,
                result);
  pthread_mutex_unlock (&wf_sim_lock);
  return result;
}

#define LINKAGE WF_SIM_EXPORT
#define LINKAGE_v2 WF_SIM_EXPORT
#define LINKAGE_behind static

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WF_SIM_CALL(name, suffix, need, parameters, arguments)                 \
  LINKAGE##suffix CUresult name##suffix parameters;                            \
  CUresult name##suffix parameters                                             \
  {                                                                            \
    CUresult result = enter (#name, NEEDS_##need);                             \
    if (result == CUDA_SUCCESS)                                                \
      result = wf_sim_##name arguments;                                        \
    return leave (#name, result);                                              \
  }
#include "simulator/driver/calls.def"
#undef WF_SIM_CALL

/* GCC's plugins insist on these older names, whose parameters are the same. */

#define OLD_NAME(name)                                                         \
  WF_SIM_EXPORT __typeof__ (name##_v2) name                                    \
      __attribute__ ((alias (#name "_v2")))

OLD_NAME (cuDeviceGetUuid);
OLD_NAME (cuLinkAddData);
OLD_NAME (cuLinkCreate);

/* NVIDIA's header for CUDA 13 uses this name.  */

WF_SIM_EXPORT __typeof__ (cuEventElapsedTime) cuEventElapsedTime_v2
    __attribute__ ((alias ("cuEventElapsedTime")));

/* dlsym gives what the resolver of an indirect function returns, so that a
   null makes the symbol absent, as it is from a driver before CUDA 6.5.  */

#define OCCUPANCY_CALL(name)                                                   \
  __attribute__ ((used)) static __typeof__ (name) *resolve_##name (void)       \
  {                                                                            \
    return wf_sim_has_occupancy_api () ? name##_behind : NULL;                 \
  }                                                                            \
  __typeof__ (name) name __attribute__ ((ifunc ("resolve_" #name)))
/* NOLINTEND(bugprone-macro-parentheses) */

OCCUPANCY_CALL (cuOccupancyMaxActiveBlocksPerMultiprocessor);
OCCUPANCY_CALL (cuOccupancyMaxPotentialBlockSize);

/* This one is neither counted nor traced, and works everywhere.  */

CUresult
cuGetErrorString (CUresult error, const char **text)
{
  static const struct
  {
    CUresult code;
    const char *text;
  } texts[] = {
    { CUDA_SUCCESS, "no error" },
    { CUDA_ERROR_INVALID_VALUE, "invalid argument" },
    { CUDA_ERROR_OUT_OF_MEMORY, "out of memory" },
    { CUDA_ERROR_NOT_INITIALIZED, "initialization error" },
    { CUDA_ERROR_DEINITIALIZED, "driver shutting down" },
    { CUDA_ERROR_NO_DEVICE, "no CUDA-capable device is detected" },
    { CUDA_ERROR_INVALID_DEVICE, "invalid device ordinal" },
    { WF_SIM_INVALID_IMAGE, "device kernel image is invalid" },
    { CUDA_ERROR_INVALID_CONTEXT, "invalid device context" },
    { CUDA_ERROR_INVALID_PTX, "a PTX JIT compilation failed" },
    { WF_SIM_FILE_NOT_FOUND, "file not found" },
    { CUDA_ERROR_INVALID_HANDLE, "invalid resource handle" },
    { CUDA_ERROR_NOT_FOUND, "named symbol not found" },
    { CUDA_ERROR_NOT_READY, "device not ready" },
    { CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access was encountered" },
    { CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
      "too many resources requested for launch" },
    { WF_SIM_CONTEXT_IS_DESTROYED, "context is destroyed" },
    { CUDA_ERROR_LAUNCH_FAILED, "unspecified launch failure" },
    { CUDA_ERROR_NOT_PERMITTED, "operation not permitted" },
    { CUDA_ERROR_UNKNOWN, "unknown error" },
  };

  if (!text)
    return CUDA_ERROR_INVALID_VALUE;
  *text = NULL;
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
    if (texts[i].code == error)
      *text = texts[i].text;
  return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
