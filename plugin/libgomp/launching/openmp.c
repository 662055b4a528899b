/* The entry point that launches an OpenMP kernel.  A team is a block, and a
   thread is a warp.  */

#include <limits.h>

#include "libgomp/exit.h"
#include "libgomp/gcc-plugin.h"
#include "libgomp/image/kernel.h"
#include "libgomp/memory/memory.h"
#include "libgomp/launching/reverse.h"
#include "libgomp/launching/sizes.h"
#include "libgomp/memory/stacks.h"
#include "libgomp/memory/uploads.h"

/* The words that libgomp passes, in a list that a null ends.  */

enum
{
  WORD_DEVICE = 0x7f, /* Zero if the word is for every kind of device.  */
  WORD_VALUE_FOLLOWS = 0x80,
  WORD_ID = 0xff00,
  WORD_TEAMS = 0x100,
  WORD_THREADS = 0x200,
  WORD_VALUE_SHIFT = 16
};

/* Each count is an upper bound.  Zero means that there is none, and -1 that
   only the device can work it out, which we treat alike.  */

static struct wf_gcc_call
read_call (void **words, struct wf_trial *trial)
{
  struct wf_gcc_call call = { .openmp = true };

  while (*words)
    {
      intptr_t word = (intptr_t) *words++;
      intptr_t value = word & WORD_VALUE_FOLLOWS ? (intptr_t) *words++
                                                 : word >> WORD_VALUE_SHIFT;
      uint32_t bound = value < 0         ? 0
                       : value > INT_MAX ? INT_MAX
                                         : (uint32_t) value;

      if (word & WORD_DEVICE)
        continue;
      if ((word & WORD_ID) == WORD_TEAMS)
        {
          call.gangs.clause = bound;
          trial->gangs_hidden = value < 0;
        }
      else if ((word & WORD_ID) == WORD_THREADS)
        {
          call.workers.clause = bound;
          trial->workers_hidden = value < 0;
        }
    }
  return call;
}

/* With the stacks' lock held, launch and wait.  If that fails, store the name
   of the call to blame in *CALL.  */

static CUresult
launch (struct wf_sizing *sizes, void *variables, const char **call)
{
  struct wf_gpu *gpu = sizes->kernel->image->gpu;
  const struct warpfit_plan *plan = &sizes->plan;
  uint64_t stack = sizes->launch.rules->stack_per_warp;
  void *parameters[] = { &variables, &gpu->stacks.base, &stack };
  uint64_t wanted = plan->stack_bytes;
  CUresult result;

  for (bool again = false;; again = true)
    {
      *call = "cuMemAlloc";
      result = wf_stacks_provide (gpu, wanted, stack * plan->workers, stack);
      if (result != CUDA_SUCCESS)
        return result;
      gpu->stacks.crowding |= again;
      wf_sizes_fit_stacks (sizes, gpu->stacks.bytes);

      wf_libgomp.debug (
          0,
          "  GOMP_OFFLOAD_run: kernel %s: launch [(teams: %u), 1, "
          "1] [(lanes: 32), (threads: %u), 1]\n",
          sizes->kernel->attributes.name, plan->gangs, plan->workers);
      *call = "cuLaunchKernel";
      result = wf_sizes_launch (sizes, NULL, parameters);
      if (result != CUDA_ERROR_OUT_OF_MEMORY
          || (again && (plan->gangs == 1 || !wanted)))
        break;

      /* We have taken memory that the driver needs.  */
      wanted
          = again ? plan->gangs / 2 * stack * plan->workers : plan->stack_bytes;
      wf_stacks_drop (gpu);
      wf_memory_release_blocks (gpu);
    }
  if (result != CUDA_SUCCESS)
    return result;

  if (sizes->kernel->image->mailbox)
    {
      *call = "cuStreamQuery";
      return wf_reverse_serve (sizes->kernel->image);
    }
  *call = "cuCtxSynchronize";
  return wf_memory_drain (gpu);
}

static bool
load_uploaded (void *data, uint64_t address, size_t size, uint64_t *value)
{
  (void) data;
  return wf_uploads_read (address, size, value);
}

/* The context of KERNEL's GPU is current.  */

static void
run_in_context (struct wf_kernel *kernel, void *variables, void **words)
{
  struct wf_gpu *gpu = kernel->image->gpu;
  struct wf_sizing sizes = { .kernel = kernel };
  struct wf_launch_memory memory
      = { (uintptr_t) variables, load_uploaded, NULL };

  wf_kernel_prepare (kernel);
  wf_sizes_choose (&sizes, read_call (words, &sizes.trial), &memory);

  const char *call;
  pthread_mutex_lock (&gpu->stacks.lock);
  CUresult result = launch (&sizes, variables, &call);
  if (gpu->stacks.crowding && result == CUDA_SUCCESS)
    wf_stacks_drop (gpu);
  pthread_mutex_unlock (&gpu->stacks.lock);
  if (result != CUDA_SUCCESS)
    wf_gpu_fatal (gpu, call, result);
}

void
wf_offload_run (int ordinal, void *handle, void *variables, void **words)
{
  struct wf_kernel *kernel = wf_kernel_from (handle);

  if (!kernel)
    {
      wf_gcc.run (ordinal, handle, variables, words);
      return;
    }
  if (!words)
    wf_libgomp.fatal ("No target arguments provided");

  struct wf_gpu *gpu = kernel->image->gpu;
  enum wf_entered entered = wf_memory_begin_launch (gpu, variables);

  run_in_context (kernel, variables, words);
  wf_gpu_leave (gpu, entered);
  wf_exit_hold_back ();
}
