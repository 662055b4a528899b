/* The entry points that launch an OpenACC kernel.  */

#include <stdlib.h>

#include "libgomp/exit.h"
#include "libgomp/image/kernel.h"
#include "libgomp/launching/callback.h"
#include "libgomp/memory/memory.h"
#include "libgomp/launching/sizes.h"
#include "libgomp/memory/uploads.h"
#include "libgomp/profiling.h"

/* libgomp's arguments, less the kernel.  From GCC 13 on, ARGUMENTS.device is
   no array but the argument block itself, on the GPU.  */

struct call
{
  struct wf_arguments arguments;
  unsigned *dims;
  struct wf_gomp_queue *queue; /* Null for a launch that is waited for.  */
};

/* Return what the image, the call's DIMS and GOMP_OPENACC_DIM say of AXIS.  */

static struct wf_gcc_size
read_size (const struct wf_kernel *kernel, const unsigned *dims, unsigned axis)
{
  struct wf_gcc_size size = { kernel->entry->dim[axis], dims[axis], 0 };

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
    .vector_length = kernel->entry->dim[WF_VECTOR],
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
  *value = (uintptr_t) wf_argument (arguments, index);
  return true;
}

/* Under libgomp 12, a launch whose arguments no ring can hold has a block of
   its own.  So does one that is profiled, since the events tell of it.  */

struct own_arguments
{
  int ordinal;
  void *block;
  void *words[];
};

static struct own_arguments *
upload_arguments (struct wf_gpu *gpu, const struct wf_arguments *arguments,
                  CUstream stream)
{
  size_t size = arguments->count * sizeof (void *);
  struct own_arguments *own = wf_libgomp.malloc_cleared (sizeof *own + size);

  own->ordinal = gpu->ordinal;
  own->block = wf_offload_alloc (gpu->ordinal, size);
  if (!own->block)
    wf_libgomp.fatal ("device memory allocation fail");
  for (size_t i = 0; i < arguments->count; i++)
    own->words[i] = wf_argument (arguments, i);

  struct wf_acc_event event = { .data = { size, own->words, own->block } };
  wf_profile (&event, WF_ACC_UPLOAD_START);
  CUresult result = gpu->driver->cuMemcpyHtoDAsync ((CUdeviceptr) own->block,
                                                    own->words, size, stream);
  if (result != CUDA_SUCCESS)
    wf_gpu_fatal (gpu, "cuMemcpyHtoDAsync", result);
  wf_profile (&event, WF_ACC_UPLOAD_END);
  return own;
}

static void
free_arguments (void *data)
{
  struct own_arguments *own = data;

  wf_offload_free (own->ordinal, own->block);
  free (own);
}

/* Queue the kernel on STREAM.  *OWN is null until the launch needs one.  Only a
   kernel whose gangs can be packed has the second parameter.  */

static CUresult
enqueue (struct wf_sizing *sizes, const struct call *call, CUstream stream,
         struct own_arguments **own)
{
  struct wf_gpu *gpu = sizes->kernel->image->gpu;
  const char *name = sizes->kernel->attributes.name;
  const struct warpfit_plan *plan = &sizes->plan;
  bool profiling = wf_profiling ();
  CUdeviceptr block = argument_block (call);
  void *parameters[] = { &block, &sizes->plan.gangs };
  pthread_mutex_t *lock = NULL;

  if (wf_libgomp.major < 13 && call->arguments.count && !*own)
    {
      if (!profiling)
        lock = wf_rings_place (&gpu->rings, call->queue, &call->arguments,
                               &block);
      if (!lock)
        *own = upload_arguments (gpu, &call->arguments, stream);
    }
  if (*own)
    block = (CUdeviceptr) (*own)->block;

  wf_libgomp.debug (0,
                    "  nvptx_exec: kernel %s: launch gangs=%u, workers=%u, "
                    "vectors=%u\n",
                    name, plan->gangs, plan->workers, plan->vector_length);

  struct wf_acc_event event
      = { .name = name,
          .launch = { plan->gangs, plan->workers, plan->vector_length } };
  if (profiling)
    wf_profile (&event, WF_ACC_LAUNCH_START);
  CUresult result = wf_sizes_launch (sizes, stream, parameters);
  if (profiling)
    wf_profile (&event, WF_ACC_LAUNCH_END);
  if (lock)
    pthread_mutex_unlock (lock);
  return result;
}

/* If blocks are waiting for the context to drain, this wait does that too.  It
   is no longer than that of the cuMemFree which GCC's plugin would call.  */

static void
wait_for_kernel (struct wf_gpu *gpu)
{
  bool drain = gpu->cache.frees != gpu->cache.drained_frees;
  CUresult result
      = drain ? wf_memory_drain (gpu) : gpu->driver->cuStreamSynchronize (NULL);

  if (result != CUDA_SUCCESS)
    wf_gpu_fatal (gpu, drain ? "cuCtxSynchronize" : "cuStreamSynchronize",
                  result);
}

/* The context of KERNEL's GPU is current.  */

static void
launch (struct wf_kernel *kernel, const struct call *call)
{
  struct wf_gpu *gpu = kernel->image->gpu;
  CUstream stream
      = call->queue ? wf_gcc.openacc_cuda_get_stream (call->queue) : NULL;
  struct wf_launch_memory memory
      = { argument_block (call), load_uploaded, (void *) &call->arguments };
  struct wf_sizing sizes = { .kernel = kernel };
  struct own_arguments *own = NULL;

  wf_kernel_prepare (kernel);
  wf_sizes_choose (&sizes, read_call (kernel, call->dims), &memory);

  if (call->queue)
    wf_overlap_note_launch (&gpu->overlap, stream);

  /* The driver finds room for a kernel's local variables only now.  */
  CUresult result = enqueue (&sizes, call, stream, &own);
  if (result == CUDA_ERROR_OUT_OF_MEMORY)
    {
      wf_memory_reclaim (gpu);
      result = enqueue (&sizes, call, stream, &own);
    }
  if (result != CUDA_SUCCESS)
    wf_gpu_fatal (gpu, "cuLaunchKernel", result);
  wf_libgomp.debug (0, "  nvptx_exec: kernel %s: finished\n",
                    kernel->attributes.name);

  if (!call->queue)
    wait_for_kernel (gpu);
  else if (call->arguments.count)
    wf_callback_ends_launch (&gpu->overlap);
  else
    gpu->overlap.queued--;
  if (own && call->queue)
    wf_offload_openacc_async_queue_callback (call->queue, free_arguments, own);
  else if (own)
    free_arguments (own);
}

/* Return an address in the block that libgomp has allocated for CALL, or null.
   The latest block may as well be from a data directive.  With nothing to map,
   libgomp 12 leaves MAPPINGS unset.  */

static const void *
own_block (const struct call *call, const struct wf_gomp_12_mappings *mappings)
{
  if (wf_libgomp.major >= 13)
    return call->arguments.device;
  return call->arguments.count ? mappings->to_free : NULL;
}

static void
execute (struct wf_kernel *kernel, const struct call *call, void *mappings)
{
  const struct wf_gpu *gpu = kernel->image->gpu;
  enum wf_entered entered
      = wf_memory_begin_launch (gpu, own_block (call, mappings));

  launch (kernel, call);
  wf_gpu_leave (gpu, entered);
  wf_exit_hold_back ();
}

void
wf_offload_openacc_async_exec (void *handle, size_t count, void **host,
                               void **device, unsigned *dims, void *mappings,
                               struct wf_gomp_queue *queue)
{
  struct wf_kernel *kernel = wf_kernel_from (handle);

  if (kernel)
    execute (kernel, &(struct call){ { count, host, device }, dims, queue },
             mappings);
  else if (queue)
    wf_gcc.openacc_async_exec (handle, count, host, device, dims, mappings,
                               queue);
  else
    wf_gcc.openacc_exec (handle, count, host, device, dims, mappings);
}

void
wf_offload_openacc_exec (void *handle, size_t count, void **host, void **device,
                         unsigned *dims, void *mappings)
{
  wf_offload_openacc_async_exec (handle, count, host, device, dims, mappings,
                                 NULL);
}
