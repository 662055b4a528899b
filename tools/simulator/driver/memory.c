/* The calls that allocate memory, free it, and ask about it.  */

#include "simulator/driver/blocks.h"
#include "simulator/driver/contexts.h"
#include "simulator/output.h"
#include "simulator/settings.h"

enum
{
  ALIGNMENT = 256,

  MEMORY_TYPE_HOST = 1,
  MEMORY_TYPE_DEVICE = 2
};

static uint64_t
free_bytes (void)
{
  return wf_sim_settings.free_bytes
         - wf_sim_used_bytes (wf_sim_current ()->device);
}

static CUresult
allocate (CUdeviceptr *address, enum wf_sim_space space, size_t size)
{
  wf_sim_detail (" bytes=%zu", size);
  if (!address || size == 0)
    return CUDA_ERROR_INVALID_VALUE;
  if (space == WF_SIM_DEVICE && size > free_bytes ())
    return CUDA_ERROR_OUT_OF_MEMORY;

  struct wf_sim_block *block
      = wf_sim_new_block (wf_sim_current (), space, size, ALIGNMENT);
  if (!block)
    return CUDA_ERROR_OUT_OF_MEMORY;
  wf_sim_detail (" address=%#llx", block->base);
  *address = block->base;
  return CUDA_SUCCESS;
}

static struct wf_sim_block *
block_from (CUdeviceptr base, enum wf_sim_space space)
{
  struct wf_sim_block *block = wf_sim_block_at (base, 1);

  return block && block->base == base && block->space == space ? block : NULL;
}

/* Like the driver, wait for all the context's work first.  */

static CUresult
deallocate (CUdeviceptr base, enum wf_sim_space space)
{
  if (base == 0)
    return CUDA_SUCCESS;

  struct wf_sim_block *block = block_from (base, space);
  while (block && block->lingers)
    {
      wf_sim_finish (block->freed_after);
      block = block_from (base, space);
    }
  if (block && block->object.context->queues.busy)
    {
      wf_sim_finish_context (block->object.context);
      block = block_from (base, space);
    }
  if (!block)
    return CUDA_ERROR_INVALID_VALUE;
  wf_sim_detail (" bytes=%zu address=%#llx", block->size, base);
  wf_sim_release (&block->object);
  return CUDA_SUCCESS;
}

void
wf_sim_settle_frees (CUcontext context)
{
  struct wf_sim_queues *queues = &context->queues;

  for (struct wf_sim_block *block; (block = queues->first_lingering)
                                   && wf_sim_is_past (block->freed_after);)
    {
      queues->first_lingering = block->next_lingering;
      block->lingers = false;
      wf_sim_renew_block (block, 0);
    }
}

static void
free_after_queued_work (struct wf_sim_block *block)
{
  CUcontext context = block->object.context;
  struct wf_sim_queues *queues = &context->queues;

  block->lingers = true;
  block->freed_after = wf_sim_end_of_context (context);
  block->next_lingering = NULL;
  if (queues->first_lingering)
    queues->last_lingering->next_lingering = block;
  else
    queues->first_lingering = block;
  queues->last_lingering = block;
  wf_sim_settle_frees (context);
}

void
warpfit_simulator_reuse_block (CUdeviceptr base, size_t bytes)
{
  pthread_mutex_lock (&wf_sim_lock);
  struct wf_sim_block *block = block_from (base, WF_SIM_DEVICE);
  if (block && block->lingers)
    {
      wf_sim_complain ("fault: a block is used again before the work that was"
                       " queued ahead of its free has ended");
      block->object.context->fault = CUDA_ERROR_ILLEGAL_ADDRESS;
    }
  else if (block && bytes == 0)
    free_after_queued_work (block);
  else if (block && bytes <= block->size)
    wf_sim_renew_block (block, bytes);
  pthread_mutex_unlock (&wf_sim_lock);
}

CUresult
wf_sim_cuMemAlloc (CUdeviceptr *address, size_t size)
{
  return allocate (address, WF_SIM_DEVICE, size);
}

CUresult
wf_sim_cuMemAllocManaged (CUdeviceptr *address, size_t size, unsigned flags)
{
  (void) flags;
  return allocate (address, WF_SIM_DEVICE, size);
}

CUresult
wf_sim_cuMemFree (CUdeviceptr address)
{
  return deallocate (address, WF_SIM_DEVICE);
}

CUresult
wf_sim_cuMemAllocHost (void **pointer, size_t size)
{
  CUdeviceptr address;
  CUresult result = allocate (pointer ? &address : NULL, WF_SIM_PINNED, size);

  if (result == CUDA_SUCCESS)
    *pointer = wf_sim_pointer (address);
  return result;
}

CUresult
wf_sim_cuMemHostAlloc (void **pointer, size_t size, unsigned flags)
{
  (void) flags;
  return wf_sim_cuMemAllocHost (pointer, size);
}

CUresult
wf_sim_cuMemFreeHost (void *pointer)
{
  return deallocate ((uintptr_t) pointer, WF_SIM_PINNED);
}

CUresult
wf_sim_cuMemHostGetDevicePointer (CUdeviceptr *address, void *pointer,
                                  unsigned flags)
{
  const struct wf_sim_block *block = wf_sim_block_at ((uintptr_t) pointer, 1);

  if (!address || flags || !block || block->space != WF_SIM_PINNED)
    return CUDA_ERROR_INVALID_VALUE;
  *address = (uintptr_t) pointer;
  return CUDA_SUCCESS;
}

CUresult
wf_sim_cuMemGetAddressRange (CUdeviceptr *base, size_t *size,
                             CUdeviceptr address)
{
  const struct wf_sim_block *block = wf_sim_block_at (address, 1);

  /* During a reverse offload the host reads the kernel's own variables, which
     here are on a host stack.  */
  if (!block && !wf_sim_current ()->reverse_calls)
    return CUDA_ERROR_NOT_FOUND;
  if (base)
    *base = block ? block->base : address;
  if (size)
    *size = block ? block->size : PTRDIFF_MAX - address;
  return CUDA_SUCCESS;
}

CUresult
wf_sim_cuPointerGetAttribute (void *value, CUpointer_attribute attribute,
                              CUdeviceptr address)
{
  const struct wf_sim_block *block = wf_sim_block_at (address, 1);

  if (!value || !block || attribute != CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
    return CUDA_ERROR_INVALID_VALUE;
  *(unsigned *) value
      = block->space == WF_SIM_PINNED ? MEMORY_TYPE_HOST : MEMORY_TYPE_DEVICE;
  return CUDA_SUCCESS;
}

CUresult
wf_sim_cuMemGetInfo (size_t *available, size_t *total)
{
  if (available)
    *available = free_bytes ();
  if (total)
    *total = wf_sim_settings.gpu.memory_bytes;
  return CUDA_SUCCESS;
}
