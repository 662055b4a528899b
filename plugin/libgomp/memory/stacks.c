/* The memory for OpenMP stacks.  Every launch that uses them has ended before
   their lock is given up, so they can be freed with no wait.  */

#include "libgomp/memory/stacks.h"

#include "libgomp/memory/memory.h"

enum
{
  /* GCC's plugin frees stacks that are larger than this before it allocates. */
  LARGE = 128 << 20,

  /* The driver needs memory too, at a launch: for local variables, the heap
     and printf.  When memory is short, leave it a quarter, up to this much.  */
  MOST_LEFT_FREE = 32 << 20
};

/* Return the free memory that the driver reports.  Under WSL and on integrated
   GPUs that is too little, so it never decides against an allocation.  */

static uint64_t
free_memory (const struct wf_gpu *gpu)
{
  size_t available, total;

  return gpu->driver->cuMemGetInfo (&available, &total) ? 0 : available;
}

void
wf_stacks_drop (struct wf_gpu *gpu)
{
  struct wf_stacks *stacks = &gpu->stacks;

  if (stacks->bytes)
    gpu->driver->cuMemFree (stacks->base);
  stacks->base = stacks->bytes = 0;
}

void
wf_stacks_release (struct wf_gpu *gpu)
{
  pthread_mutex_lock (&gpu->stacks.lock);
  wf_stacks_drop (gpu);
  pthread_mutex_unlock (&gpu->stacks.lock);
}

void
wf_stacks_yield (struct wf_gpu *gpu)
{
  if (pthread_mutex_trylock (&gpu->stacks.lock) != 0)
    return;
  if (gpu->stacks.bytes > LARGE)
    wf_stacks_drop (gpu);
  pthread_mutex_unlock (&gpu->stacks.lock);
}

/* Return what to try after BYTES could not be had.  */

static uint64_t
fewer_bytes (const struct wf_gpu *gpu, uint64_t bytes, uint64_t block,
             uint64_t stack)
{
  if (bytes <= block)
    return bytes - stack;

  uint64_t room = free_memory (gpu);
  room -= room / 4 < MOST_LEFT_FREE ? room / 4 : MOST_LEFT_FREE;

  uint64_t next = room > bytes / 2 && room < bytes ? room : bytes / 2;
  return next > block ? next / block * block : block;
}

CUresult
wf_stacks_provide (struct wf_gpu *gpu, uint64_t wanted, uint64_t block,
                   uint64_t stack)
{
  struct wf_stacks *stacks = &gpu->stacks;
  const struct wf_driver *driver = gpu->driver;

  if (wanted == stacks->bytes
      || (wanted < stacks->bytes && stacks->bytes <= LARGE))
    return CUDA_SUCCESS;
  wf_stacks_drop (gpu);
  if (!wanted)
    return CUDA_SUCCESS;

  uint64_t bytes = wanted;
  CUresult result = driver->cuMemAlloc (&stacks->base, bytes);
  if (result == CUDA_ERROR_OUT_OF_MEMORY)
    {
      wf_memory_release_blocks (gpu);
      result = driver->cuMemAlloc (&stacks->base, bytes);
    }
  while (result == CUDA_ERROR_OUT_OF_MEMORY && bytes > stack)
    {
      bytes = fewer_bytes (gpu, bytes, block, stack);
      result = driver->cuMemAlloc (&stacks->base, bytes);
    }
  if (result != CUDA_SUCCESS)
    return result;

  stacks->bytes = bytes;
  stacks->crowding = bytes < wanted || free_memory (gpu) < bytes;
  return CUDA_SUCCESS;
}
