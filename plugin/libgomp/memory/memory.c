/* The entry points for the memory that libgomp allocates on a GPU.

   For each launch libgomp allocates a block, uploads to it, launches and frees
   it.  An allocation does not say what it is for, and freeing the program's
   own data must wait for streams that we cannot see.  So only a block that was
   seen to be a launch's own is kept, and the rest go to the driver.  */

#include "libgomp/memory/memory.h"

#include "libgomp/launching/callback.h"
#include "libgomp/gcc-plugin.h"
#include "libgomp/layer.h"
#include "libgomp/memory/stacks.h"
#include "libgomp/memory/uploads.h"
#include "libgomp/profiling.h"
#include "libgomp/reporting/transfers.h"

/* This thread's latest allocation.  */

static __thread struct
{
  const struct wf_gpu *gpu;
  char *address;
  size_t size;
  bool recycled; /* It came from the pool.  */
  bool bound;    /* An upload to it found the context current.  */
} latest;

/* The ICVs that libgomp reads back, if this thread has just launched.  */

static __thread struct
{
  const struct wf_gpu *gpu;
  struct wf_gomp_range icvs;
} launched;

static bool
in_latest (const struct wf_gpu *gpu, const void *address, size_t size)
{
  uintptr_t offset = (uintptr_t) address - (uintptr_t) latest.address;

  return gpu && latest.gpu == gpu && offset < latest.size
         && size <= latest.size - offset;
}

void
wf_memory_free_deferred (struct wf_gpu *gpu)
{
  for (void *address; (address = wf_pool_next_deferred (&gpu->pool));)
    {
      if (wf_profiling ())
        wf_gcc.free (gpu->ordinal, address);
      else
        gpu->driver->cuMemFree ((CUdeviceptr) address);
      gpu->stacks.retry_delay = 0;
    }
}

void
wf_memory_release_blocks (struct wf_gpu *gpu)
{
  wf_rings_release (&gpu->rings);
  wf_pool_evict_all (&gpu->pool);
  wf_memory_free_deferred (gpu);
}

void
wf_memory_reclaim (struct wf_gpu *gpu)
{
  wf_stacks_release (gpu);
  wf_memory_release_blocks (gpu);
}

void *
wf_memory_allocate (struct wf_gpu *gpu, size_t size)
{
  CUdeviceptr address;
  CUresult result = gpu->driver->cuMemAlloc (&address, size);

  if (result == CUDA_ERROR_OUT_OF_MEMORY)
    {
      /* Queued regions free their data as they end.  */
      gpu->driver->cuCtxSynchronize ();
      wf_memory_reclaim (gpu);
      result = gpu->driver->cuMemAlloc (&address, size);
    }
  if (!wf_gpu_check (gpu, "cuMemAlloc", result))
    return NULL;
  wf_profile_data (WF_ACC_ALLOC, size, NULL, (void *) address);
  return (void *) address;
}

void *
wf_offload_alloc (int ordinal, size_t size)
{
  struct wf_gpu *gpu = wf_gpu_find (ordinal);

  if (!gpu)
    return wf_gcc.alloc (ordinal, size);

  bool profiling = wf_profiling ();
  void *address = NULL;

  if (!profiling)
    address = wf_pool_take (&gpu->pool, size);
  latest.recycled = address != NULL;
  if (address && gpu->simulator.reuse_block)
    gpu->simulator.reuse_block ((CUdeviceptr) address, size);
  if (!address || gpu->pool.has_deferred)
    {
      enum wf_entered entered = wf_gpu_enter (gpu);

      if (entered == WF_ENTER_FAILED)
        return NULL;
      wf_memory_free_deferred (gpu);
      if (!address)
        address = wf_memory_allocate (gpu, size);
      wf_gpu_leave (gpu, entered);
    }
  if (address && wf_layer.settings.collect)
    wf_transfers_note_allocation ((uintptr_t) address, size);
  latest.gpu = address && !profiling ? gpu : NULL;
  latest.address = address;
  latest.size = size;
  latest.bound = false;
  wf_uploads_clear ();
  return address;
}

bool
wf_offload_free (int ordinal, void *address)
{
  struct wf_gpu *gpu = wf_gpu_find (ordinal);

  if (!gpu)
    return wf_gcc.free (ordinal, address);

  if (address == latest.address)
    latest.gpu = NULL;

  if (wf_layer.settings.collect)
    wf_transfers_note_free ((uintptr_t) address);

  /* The simulator must hear of it before another thread can take the block.  */
  if (gpu->simulator.reuse_block && wf_pool_can_keep (&gpu->pool, address))
    gpu->simulator.reuse_block ((CUdeviceptr) address, 0);
  if (wf_pool_keep (&gpu->pool, address)
      || (wf_in_callback () && wf_pool_defer_free (&gpu->pool, address)))
    return true;
  gpu->stacks.retry_delay = 0;

  enum wf_entered entered = wf_gpu_enter (gpu);
  bool freed = entered != WF_ENTER_FAILED && wf_gcc.free (ordinal, address);
  wf_gpu_leave (gpu, entered);
  return freed;
}

bool
wf_memory_is_recycled (const struct wf_gpu *gpu, const void *address,
                       size_t size)
{
  return in_latest (gpu, address, size) && latest.recycled;
}

void
wf_memory_note_upload (const struct wf_gpu *gpu, const void *address,
                       const void *from, size_t size, enum wf_entered entered)
{
  /* Only OpenACC's sizes depend on what was uploaded.  */
  if (in_latest (gpu, address, 0) && wf_libgomp.goacc_thread ())
    wf_uploads_add (address, from, size);
  latest.bound
      = wf_memory_is_recycled (gpu, address, 0) && entered == WF_ENTER_BOUND;
}

bool
wf_memory_is_bound (const struct wf_gpu *gpu, const void *address)
{
  return in_latest (gpu, address, 0) && latest.bound;
}

enum wf_entered
wf_memory_begin_launch (struct wf_gpu *gpu, const void *block, bool shareable)
{
  bool own = in_latest (gpu, block, 0);

  latest.gpu = NULL;
  if (own)
    wf_pool_adopt (&gpu->pool, latest.address, latest.size, shareable);
  else
    wf_uploads_clear ();

  /* None of the program's code has run since its own block was allocated.  */
  return own && latest.bound ? WF_ENTER_BOUND : wf_gpu_must_enter (gpu);
}

void
wf_memory_end_launch (const struct wf_gpu *gpu, struct wf_gomp_range icvs)
{
  launched.gpu = gpu;
  launched.icvs = icvs;
}

bool
wf_memory_is_icv_readback (const struct wf_gpu *gpu, const void *address,
                           size_t size)
{
  bool after_launch = gpu && launched.gpu == gpu;

  launched.gpu = NULL;
  return after_launch && size && (uintptr_t) address == launched.icvs.start
         && size == launched.icvs.end - launched.icvs.start;
}
