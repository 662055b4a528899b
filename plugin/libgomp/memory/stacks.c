/* The memory for OpenMP stacks.  Every launch that uses them has ended before
   their lock is given up, so they can be freed with no wait.  */

#include "libgomp/memory/stacks.h"

/* The driver needs memory too, at a launch: for local variables, the heap
   and printf.  When memory is short, leave it a quarter, up to this much.  */

#define MOST_LEFT_FREE ((uint64_t) 32 * 1024 * 1024)

/* Stacks that were short of memory grow again as soon as libgomp frees some.
   We do not see what cudaFree and other processes free, so we also try again
   after this many launches.  */

enum
{
  LAUNCHES_BETWEEN_TRIES = 256
};

static uint64_t
less_the_drivers_share (uint64_t bytes)
{
  return bytes - (bytes / 4 < MOST_LEFT_FREE ? bytes / 4 : MOST_LEFT_FREE);
}

static uint64_t
free_memory (const struct wf_gpu *gpu)
{
  size_t available, total;

  if (gpu->driver->cuMemGetInfo (&available, &total) != CUDA_SUCCESS)
    return UINT64_MAX / 2;
  return available;
}

void
wf_stacks_delay_retry (struct wf_gpu *gpu)
{
  gpu->stacks.retry_delay = LAUNCHES_BETWEEN_TRIES;
}

void
wf_stacks_drop (struct wf_gpu *gpu)
{
  struct wf_stacks *stacks = &gpu->stacks;

  if (stacks->bytes)
    gpu->driver->cuMemFree (stacks->base);
  stacks->bytes = 0;
}

void
wf_stacks_release (struct wf_gpu *gpu)
{
  pthread_mutex_lock (&gpu->stacks.lock);
  wf_stacks_drop (gpu);
  pthread_mutex_unlock (&gpu->stacks.lock);
}

static CUresult
replace (struct wf_gpu *gpu, uint64_t bytes)
{
  wf_stacks_drop (gpu);

  CUresult result = gpu->driver->cuMemAlloc (&gpu->stacks.base, bytes);
  if (result == CUDA_SUCCESS)
    gpu->stacks.bytes = bytes;
  return result;
}

CUresult
wf_stacks_grow (struct wf_gpu *gpu, uint64_t wanted, uint64_t block,
                uint64_t stack)
{
  struct wf_stacks *stacks = &gpu->stacks;

  if (stacks->bytes >= wanted
      || (stacks->bytes >= block && stacks->retry_delay-- > 0))
    return CUDA_SUCCESS;

  uint64_t room = free_memory (gpu) + stacks->bytes;
  uint64_t bytes
      = room < wanted ? less_the_drivers_share (room) / block * block : wanted;
  CUresult result = CUDA_SUCCESS;

  if (bytes < block)
    bytes = block;

  /* Free memory may be in pieces, or be taken by another process.  */
  if (bytes > stacks->bytes)
    while ((result = replace (gpu, bytes)) == CUDA_ERROR_OUT_OF_MEMORY
           && bytes > stack)
      bytes = bytes > block ? bytes / block / 2 * block : bytes - stack;

  stacks->retry_delay = 0;
  if (stacks->bytes < wanted)
    wf_stacks_delay_retry (gpu);
  return result;
}
