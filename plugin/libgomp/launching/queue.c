/* The entry points that create OpenACC queues, and make one wait for another.
   Calls that take only a stream need no context, since a stream has its
   own.  */

#include "libgomp/exit.h"
#include "libgomp/gcc-plugin.h"
#include "libgomp/gpu-context.h"

struct wf_gomp_queue *
wf_offload_openacc_async_construct (int ordinal)
{
  const struct wf_gpu *gpu = wf_gpu_find (ordinal);
  enum wf_entered entered = wf_gpu_enter (gpu);
  struct wf_gomp_queue *queue = entered == WF_ENTER_FAILED
                                    ? NULL
                                    : wf_gcc.openacc_async_construct (ordinal);

  wf_gpu_leave (gpu, entered);
  return queue;
}

/* An upload may finish after its call returns, and a non-blocking STREAM would
   overtake it.  So wait for those that were made, and for each from now on.  */

int
wf_offload_openacc_cuda_set_stream (struct wf_gomp_queue *queue, void *stream)
{
  struct wf_gpu *gpu = wf_gpu_for_openacc ();

  if (gpu && !atomic_exchange (&gpu->has_program_stream, true))
    wf_gpu_leave_after_write (gpu, wf_gpu_enter (gpu));
  return wf_gcc.openacc_cuda_set_stream (queue, stream);
}

/* libgomp takes an error here for "idle", and would then skip a wait.  So after
   an error, wait for the queue until it really is idle.  */

int
wf_offload_openacc_async_test (struct wf_gomp_queue *queue)
{
  int idle = wf_gcc.openacc_async_test (queue);

  return idle < 0 && wf_gcc.openacc_async_synchronize (queue) ? 1 : idle;
}

/* libgomp calls this whenever a thread starts to use a GPU.  */

void *
wf_offload_openacc_create_thread_data (int ordinal)
{
  wf_exit_hold_back ();
  wf_gpu_drop_dead_context ();
  wf_gpu_select_for_openacc (ordinal);
  return wf_gcc.openacc_create_thread_data (ordinal);
}

/* GCC's plugin never destroys the event.  That may be done at once: the driver
   keeps it until the wait is over.  */

static bool
order_by_event (const struct wf_driver *driver, CUstream first, CUstream second)
{
  CUevent event;

  if (driver->cuEventCreate (&event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
    return false;

  CUresult result = driver->cuEventRecord (event, first);
  if (result == CUDA_SUCCESS)
    result = driver->cuStreamWaitEvent (second, event, 0);
  driver->cuEventDestroy (event);
  return result == CUDA_SUCCESS;
}

bool
wf_offload_openacc_async_serialize (struct wf_gomp_queue *first,
                                    struct wf_gomp_queue *second)
{
  const struct wf_gpu *gpu = wf_gpu_for_openacc ();
  enum wf_entered entered = wf_gpu_enter (gpu);

  if (entered == WF_ENTER_FAILED)
    return false;

  bool ordered
      = (gpu
         && order_by_event (gpu->driver, wf_gcc.openacc_cuda_get_stream (first),
                            wf_gcc.openacc_cuda_get_stream (second)))
        || wf_gcc.openacc_async_serialize (first, second);
  wf_gpu_leave (gpu, entered);
  return ordered;
}
