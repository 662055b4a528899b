/* The entry points that launch an OpenACC kernel.  */

#include "libgomp/gcc-plugin.h"
#include "libgomp/image/kernel.h"
#include "libgomp/memory/memory.h"
#include "libgomp/launching/sizes.h"
#include "libgomp/memory/uploads.h"

/* libgomp's arguments, less the kernel.  From GCC 13 on, ARGUMENTS.device is
   no array but the argument block itself, on the GPU.  */

struct call
{
  struct wf_arguments arguments;
  unsigned *dims;
  struct wf_gomp_mappings *mappings;
  struct wf_gomp_queue *queue; /* Null for a launch that is waited for.  */
};

static void
forward (void *handle, const struct call *call)
{
  size_t count = call->arguments.count;
  void **host = (void **) call->arguments.host;
  void **device = (void **) call->arguments.device;

  if (call->queue)
    wf_gcc.openacc_async_exec (handle, count, host, device, call->dims,
                               call->mappings, call->queue);
  else
    wf_gcc.openacc_exec (handle, count, host, device, call->dims,
                         call->mappings);
}

/* Return what the image, the call's DIMS and GOMP_OPENACC_DIM say of AXIS.  */

static struct wf_gcc_size
read_size (const struct wf_kernel *kernel, const unsigned *dims, unsigned axis)
{
  struct wf_gcc_size size
      = { kernel->handle->kernel->dim[axis], dims[axis], 0 };

  if (!size.compiled && !size.clause)
    size.fallback = (uint32_t) wf_libgomp.acc_default_dim (axis);
  return size;
}

static struct wf_gcc_call
read_call (const struct wf_kernel *kernel, const unsigned *dims)
{
  return (struct wf_gcc_call){
    .gangs = read_size (kernel, dims, WF_GANG),
    .workers = read_size (kernel, dims, WF_WORKER),
    .vector_length = kernel->handle->kernel->dim[WF_VECTOR],
  };
}

/* Return where CALL's arguments are on the GPU.  Under libgomp 12 they are not
   there yet, and the result is zero.  */

static CUdeviceptr
argument_block (const struct call *call)
{
  return wf_libgomp.major >= 13 ? (CUdeviceptr) call->arguments.device : 0;
}

/* Read for a struct wf_launch_memory whose DATA is a struct wf_arguments.  */

static bool
load_uploaded (void *data, uint64_t address, size_t size, uint64_t *value)
{
  const struct wf_arguments *arguments = data;
  uint64_t index = address / sizeof (void *);

  if (wf_libgomp.major >= 13 || index >= arguments->count)
    return wf_uploads_read (address, size, value);
  if (address % sizeof (void *) || size != sizeof (void *))
    return false;
  *value = (uintptr_t) (arguments->device[index] ? arguments->device[index]
                                                 : arguments->host[index]);
  return true;
}

/* Queue the kernel, and store the driver's answer in *RESULT.  Return false if
   its arguments could not be put on the GPU.  */

static bool
enqueue (struct wf_sizing *sizes, const struct call *call, CUresult *result)
{
  struct wf_gpu *gpu = sizes->kernel->image->gpu;
  const struct warpfit_plan *plan = &sizes->plan;
  CUstream stream
      = call->queue ? wf_gcc.openacc_cuda_get_stream (call->queue) : NULL;
  CUdeviceptr block = argument_block (call);
  void *parameters[] = { &block };
  pthread_mutex_t *lock = NULL;

  if (wf_libgomp.major < 13 && call->arguments.count
      && !(lock = wf_rings_place (&gpu->rings, call->queue, &call->arguments,
                                  &block)))
    return false;

  wf_libgomp.debug (0,
                    "  nvptx_exec: kernel %s: launch gangs=%u, workers=%u, "
                    "vectors=%u\n",
                    sizes->kernel->attributes.name, plan->gangs, plan->workers,
                    plan->vector_length);
  *result = wf_sizes_launch (sizes, stream, parameters);
  if (lock)
    pthread_mutex_unlock (lock);
  return true;
}

/* Return false if the launch is yet to be made, by GCC's plugin.  */

static bool
launch (struct wf_sizing *sizes, const struct call *call)
{
  struct wf_gpu *gpu = sizes->kernel->image->gpu;
  CUresult result;

  /* The driver finds room for a kernel's local variables only now.  */
  for (bool again = false;; again = true)
    {
      bool placed = enqueue (sizes, call, &result);

      if (placed && (result != CUDA_ERROR_OUT_OF_MEMORY || again))
        break;
      if (again)
        return false;
      wf_memory_reclaim (gpu);
    }
  if (result != CUDA_SUCCESS)
    wf_gpu_fatal (gpu, "cuLaunchKernel", result);
  wf_libgomp.debug (0, "  nvptx_exec: kernel %s: finished\n",
                    sizes->kernel->attributes.name);

  if (!call->queue && (result = gpu->driver->cuStreamSynchronize (NULL)))
    wf_gpu_fatal (gpu, "cuStreamSynchronize", result);
  return true;
}

/* The context of KERNEL's GPU is current.  */

static void
execute_in_context (struct wf_kernel *kernel, const struct call *call)
{
  struct wf_gpu *gpu = kernel->image->gpu;

  if (call->queue)
    wf_pool_note_async (&gpu->pool);

  struct wf_sizing sizes = { .kernel = kernel };
  wf_kernel_prepare (kernel, call->dims[WF_GANG] != 0);
  struct wf_gcc_call asked = read_call (kernel, call->dims);
  if (!asked.vector_length)
    {
      forward (kernel->handle, call);
      return;
    }

  struct wf_launch_memory memory
      = { argument_block (call), load_uploaded, (void *) &call->arguments };
  wf_sizes_choose (&sizes, asked, &memory);
  if (wf_libgomp_profiling () || !launch (&sizes, call))
    {
      call->dims[WF_GANG] = sizes.plan.gangs;
      call->dims[WF_WORKER] = sizes.plan.workers;
      wf_sizes_forwarded (&sizes);
      forward (kernel->handle, call);
    }
}

/* Return the block that libgomp has allocated for CALL, or null.  Under
   libgomp 12 that is the region's own, which has its private scalars.  */

static const void *
own_block (const struct call *call)
{
  if (wf_libgomp.major >= 13)
    return call->arguments.device;
  return call->mappings ? call->mappings->allocation : NULL;
}

static void
execute (void *handle, const struct call *call)
{
  struct wf_kernel *kernel = wf_kernel_from (handle);
  struct wf_gpu *gpu = kernel ? kernel->image->gpu : wf_gpu_for_openacc ();
  bool shareable = !call->mappings || call->mappings->references != 1;
  enum wf_entered entered
      = kernel ? wf_memory_begin_launch (gpu, own_block (call), shareable)
               : wf_gpu_must_enter (gpu);

  if (kernel)
    execute_in_context (kernel, call);
  else
    forward (handle, call);
  wf_gpu_leave (gpu, entered);
}

void
wf_offload_openacc_async_exec (void *handle, size_t count, void **host,
                               void **device, unsigned *dims, void *mappings,
                               struct wf_gomp_queue *queue)
{
  execute (handle,
           &(struct call){ { count, host, device }, dims, mappings, queue });
}

void
wf_offload_openacc_exec (void *handle, size_t count, void **host, void **device,
                         unsigned *dims, void *mappings)
{
  wf_offload_openacc_async_exec (handle, count, host, device, dims, mappings,
                                 NULL);
}
