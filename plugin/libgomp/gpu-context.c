/* Making a GPU's CUDA context current for one of libgomp's calls.  */

#include "libgomp/gpu-context.h"

#include "libgomp/gcc-plugin.h"

bool
wf_gpu_is_current (const struct wf_gpu *gpu)
{
  CUcontext current;

  return gpu->driver->cuCtxGetCurrent (&current) == CUDA_SUCCESS
         && current == gpu->context;
}

/* Return whether this thread's context, which is not that of GPU, is a live one
   on the same device.  */

static bool
has_context_beside (const struct wf_gpu *gpu)
{
  CUdevice device;

  return gpu->driver->cuCtxGetDevice (&device) == CUDA_SUCCESS
         && device == gpu->handle;
}

static __thread const struct wf_gpu *entered_last;

bool
wf_gpu_was_entered_last (const struct wf_gpu *gpu)
{
  return gpu == entered_last;
}

enum wf_entered
wf_gpu_enter (const struct wf_gpu *gpu)
{
  if (!gpu)
    return WF_ENTER_BOUND;

  const struct wf_driver *driver = gpu->driver;
  CUcontext current;
  CUresult result = driver->cuCtxGetCurrent (&current);

  entered_last = gpu;

  /* In a stream callback there is no context to be had.  */
  if (result == CUDA_ERROR_NOT_PERMITTED
      || (result == CUDA_SUCCESS && current == gpu->context))
    return WF_ENTER_BOUND;

  if (result == CUDA_SUCCESS && (!current || !has_context_beside (gpu)))
    {
      result = driver->cuCtxSetCurrent (gpu->context);
      return wf_gpu_check (gpu, "cuCtxSetCurrent", result) ? WF_ENTER_BOUND
                                                           : WF_ENTER_FAILED;
    }

  /* GCC's plugin would copy on the null stream of the program's context, and
     so after the work that is queued there.  An error in that work is for the
     program to find.  */
  driver->cuStreamSynchronize (NULL);
  result = driver->cuCtxPushCurrent (gpu->context);
  return wf_gpu_check (gpu, "cuCtxPushCurrent", result) ? WF_ENTER_PUSHED
                                                        : WF_ENTER_FAILED;
}

enum wf_entered
wf_gpu_must_enter (const struct wf_gpu *gpu)
{
  enum wf_entered entered = wf_gpu_enter (gpu);

  if (entered == WF_ENTER_FAILED)
    wf_libgomp.fatal ("cannot make the CUDA context of GPU %d current",
                      gpu->ordinal);
  return entered;
}

void
wf_gpu_leave (const struct wf_gpu *gpu, enum wf_entered entered)
{
  CUcontext popped;

  if (entered == WF_ENTER_PUSHED)
    wf_gpu_check (gpu, "cuCtxPopCurrent",
                  gpu->driver->cuCtxPopCurrent (&popped));
}

bool
wf_gpu_leave_after_write (const struct wf_gpu *gpu, enum wf_entered entered)
{
  if (entered != WF_ENTER_PUSHED
      && (entered == WF_ENTER_FAILED || !gpu || !gpu->has_program_stream))
    return true;

  CUresult result = gpu->driver->cuStreamSynchronize (NULL);
  wf_gpu_leave (gpu, entered);
  return wf_gpu_check (gpu, "cuStreamSynchronize", result);
}
