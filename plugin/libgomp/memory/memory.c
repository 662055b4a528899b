/* The entry points that allocate and free a GPU's memory.  */

#include "libgomp/memory/memory.h"

#include "libgomp/launching/callback.h"
#include "libgomp/layer.h"
#include "libgomp/memory/stacks.h"
#include "libgomp/memory/uploads.h"
#include "libgomp/profiling.h"
#include "libgomp/reporting/transfers.h"

enum
{
  /* The cache may hold this share of the GPU's free memory, which is read again
     whenever so much more has been allocated.  A driver may report far too
     little, so there is always room for a launch's scalars.  */
  BOUND_DIVISOR = 64,
  BYTES_BETWEEN_READINGS = 1 << 20,
  SMALLEST_BOUND = 64 << 10,

  /* A drain is preferred to a new block once this many are waiting for one.
     With kernels queued it stalls the host and then the GPU, so it is put off
     for longer.  */
  MOST_WAITING_IF_IDLE = 8,
  MOST_WAITING_IF_BUSY = 256
};

static __thread struct
{
  const struct wf_gpu *gpu;
  char *address;
  size_t size;
  bool bound; /* An upload to it found the context current.  */
} latest;

bool
wf_memory_is_latest (const struct wf_gpu *gpu, const void *address, size_t size)
{
  uintptr_t offset = (uintptr_t) address - (uintptr_t) latest.address;

  return gpu && latest.gpu == gpu && offset < latest.size
         && size <= latest.size - offset;
}

CUresult
wf_memory_drain (struct wf_gpu *gpu)
{
  uint64_t frees = gpu->cache.frees;
  CUresult result = gpu->driver->cuCtxSynchronize ();

  /* If another thread's later drain is overwritten, it is merely repeated.  */
  if (result == CUDA_SUCCESS && frees > gpu->cache.drained_frees)
    atomic_store_explicit (&gpu->cache.drained_frees, frees,
                           memory_order_release);
  return result;
}

/* Free the blocks that the cache has released.  With ANNOUNCE, tell a profiler
   of those that it knows, and no lock may be held.  */

static CUresult
free_released (struct wf_gpu *gpu, bool announce)
{
  CUresult failure = CUDA_SUCCESS;
  bool profiled;

  for (void *address;
       gpu->cache.has_released
       && (address = wf_cache_next_released (&gpu->cache, &profiled));)
    {
      CUresult result = gpu->driver->cuMemFree ((CUdeviceptr) address);

      failure = result ? result : failure;
      if (announce && profiled)
        wf_profile (
            &(struct wf_acc_event){ .data = { SIZE_MAX, NULL, address } },
            WF_ACC_FREE);
    }
  return failure;
}

void
wf_memory_release_blocks (struct wf_gpu *gpu)
{
  wf_rings_release (&gpu->rings);
  wf_cache_empty (&gpu->cache, false);
  free_released (gpu, false);
}

void
wf_memory_reclaim (struct wf_gpu *gpu)
{
  wf_stacks_release (gpu);
  wf_memory_release_blocks (gpu);
}

/* SIZE more bytes have been allocated.  */

static void
update_bound (struct wf_gpu *gpu, size_t size)
{
  size_t available, total;

  if (!wf_layer.settings.cache
      || atomic_fetch_sub (&gpu->bytes_until_reading, (int64_t) size)
             >= (int64_t) size)
    return;
  gpu->bytes_until_reading = BYTES_BETWEEN_READINGS;
  if (gpu->driver->cuMemGetInfo (&available, &total) != CUDA_SUCCESS)
    available = 0;

  size_t bound = available / BOUND_DIVISOR;
  bound = bound < SMALLEST_BOUND ? SMALLEST_BOUND : bound;
  wf_cache_set_bound (&gpu->cache, bound < WF_CACHE_LARGEST_BOUND
                                       ? bound
                                       : WF_CACHE_LARGEST_BOUND);
}

/* Return a new block for SIZE bytes, or null after reporting the error.  */

static void *
allocate (struct wf_gpu *gpu, size_t size, bool profiling)
{
  size_t capacity = profiling ? size : wf_cache_round_up (&gpu->cache, size);
  CUdeviceptr address;

  free_released (gpu, true);
  wf_stacks_yield (gpu);

  CUresult result = gpu->driver->cuMemAlloc (&address, capacity);
  if (result == CUDA_ERROR_OUT_OF_MEMORY)
    {
      /* Queued regions free their data as they end.  */
      wf_memory_drain (gpu);
      free_released (gpu, true);
      wf_memory_reclaim (gpu);
      result = gpu->driver->cuMemAlloc (&address, capacity = size);
    }
  if (!wf_gpu_check (gpu, "cuMemAlloc", result))
    return NULL;

  wf_cache_add (&gpu->cache, (void *) address, size, capacity, profiling);
  update_bound (gpu, capacity);
  if (profiling)
    wf_profile (
        &(struct wf_acc_event){ .data = { size, NULL, (void *) address } },
        WF_ACC_ALLOC);
  return (void *) address;
}

/* Do the part of an allocation that needs the driver.  ADDRESS is what the
   cache gave, and WAITING what it said.  */

static void *
finish_allocation (struct wf_gpu *gpu, size_t size, void *address,
                   size_t waiting, bool profiling)
{
  size_t most
      = gpu->overlap.queued ? MOST_WAITING_IF_BUSY : MOST_WAITING_IF_IDLE;

  if (!address && waiting
      && (waiting >= most || !wf_cache_has_room (&gpu->cache, size))
      && wf_memory_drain (gpu) == CUDA_SUCCESS)
    address = wf_cache_take (&gpu->cache, size, &waiting);
  if (!address)
    address = allocate (gpu, size, profiling);
  free_released (gpu, true);
  return address;
}

void *
wf_offload_alloc (int ordinal, size_t size)
{
  struct wf_gpu *gpu = wf_gpu_find (ordinal);

  if (!gpu)
    return wf_gcc.alloc (ordinal, size);

  bool profiling = wf_profiling ();
  size_t waiting = 0;
  void *address
      = profiling ? NULL : wf_cache_take (&gpu->cache, size, &waiting);

  if (!address || gpu->cache.has_released || !wf_gpu_was_entered_last (gpu))
    {
      enum wf_entered entered = wf_gpu_enter (gpu);

      if (entered == WF_ENTER_FAILED)
        return NULL;
      address = finish_allocation (gpu, size, address, waiting, profiling);
      wf_gpu_leave (gpu, entered);
    }
  if (address && gpu->simulator.reuse_block)
    gpu->simulator.reuse_block ((CUdeviceptr) address, size);
  if (address && wf_layer.settings.collect)
    wf_transfers_note_allocation ((uintptr_t) address, size);
  latest.gpu = address ? gpu : NULL;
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

  bool profiling = wf_profiling ();
  enum wf_freed freed = wf_cache_free (&gpu->cache, address, profiling,
                                       gpu->simulator.reuse_block);
  if (freed == WF_FREED_INVALID)
    {
      wf_libgomp.error ("invalid device address");
      return false;
    }

  /* What a callback releases is freed at the next allocation.  */
  if (freed == WF_FREED && (!gpu->cache.has_released || wf_in_callback ()))
    return true;

  enum wf_entered entered = wf_gpu_enter (gpu);
  bool done = entered != WF_ENTER_FAILED
              && (freed == WF_FREED ? wf_gpu_check (gpu, "cuMemFree",
                                                    free_released (gpu, true))
                                    : wf_gcc.free (ordinal, address));
  wf_gpu_leave (gpu, entered);
  return done;
}

void
wf_memory_note_upload (const struct wf_gpu *gpu, const void *address,
                       const void *from, size_t size, enum wf_entered entered)
{
  /* OpenMP's sizes under GCC's mapping do not depend on what was uploaded.  */
  if (gpu->has_openmp_count || wf_libgomp.goacc_thread ())
    wf_uploads_add (gpu->driver, address, from, size);
  latest.bound = entered == WF_ENTER_BOUND;
}

bool
wf_memory_is_bound (const struct wf_gpu *gpu, const void *address)
{
  return wf_memory_is_latest (gpu, address, 0) && latest.bound;
}

enum wf_entered
wf_memory_begin_launch (const struct wf_gpu *gpu, const void *block)
{
  bool own = wf_memory_is_latest (gpu, block, 0);

  if (!own)
    wf_uploads_clear ();
  latest.gpu = NULL;

  /* None of the program's code has run since its own block was allocated.  */
  return own && latest.bound ? WF_ENTER_BOUND : wf_gpu_must_enter (gpu);
}
