/* The simulated GPUs' memory, which is the host's.  */

#ifndef WF_SIM_BLOCKS_H
#define WF_SIM_BLOCKS_H

#include "simulator/driver/queue.h"
#include "simulator/executor/executor.h"

enum wf_sim_space
{
  WF_SIM_DEVICE, /* From cuMemAlloc.  */
  WF_SIM_PINNED, /* From cuMemAllocHost.  */
  WF_SIM_GLOBAL, /* A module's variable.  */
  WF_SIM_HEAP,   /* From a kernel's malloc.  */
  WF_SIM_SPACES
};

struct wf_sim_block
{
  struct wf_sim_object object; /* Of a global, only the context is set.  */
  enum wf_sim_space space;
  CUdeviceptr base;
  size_t size;
  bool freed;

  /* What kernels see, which is less if a cache has handed out only a part.  */
  struct wf_region region;

  /* A cache has freed it, but the work before FREED_AFTER may still use it.  */
  bool lingers;
  struct wf_sim_mark freed_after;
  struct wf_sim_block *next_lingering;

  /* The last kernel that took its arguments, or its stacks, from here.  */
  struct wf_sim_mark reader, stack_user;
  bool has_many_readers; /* In more than one stream at once.  */

  /* The host's memory, which has a guard on each side of the block.  */
  void *storage;
  size_t storage_size;
};

/* Return a new block, or null.  A variable or pinned memory holds zeros, and
   any other is unwritten.  */

struct wf_sim_block *wf_sim_new_block (CUcontext context,
                                       enum wf_sim_space space, size_t size,
                                       size_t alignment);

/* Let kernels see BLOCK as SIZE bytes that have just been allocated, or as
   freed if SIZE is zero.  */

void wf_sim_renew_block (struct wf_sim_block *block, size_t size);

/* Free the lingering blocks of CONTEXT that no work may use any more.  */

void wf_sim_settle_frees (CUcontext context);

/* Free a global.  Other blocks go through wf_sim_release.  */

void wf_sim_free_block (void *block);

/* Return the live block that holds all SIZE bytes at ADDRESS, or null.  */

struct wf_sim_block *wf_sim_block_at (CUdeviceptr address, size_t size);

/* Return the block that holds ADDRESS, even if it was lately freed, or null. */

const struct wf_sim_block *wf_sim_any_block_at (CUdeviceptr address);

/* Return the live block of CONTEXT that is nearest to ADDRESS, or null.  Stacks
   count only if ADDRESS is beside them, and so does the memory of libraries. */

const struct wf_sim_block *wf_sim_nearest_block (CUcontext context,
                                                 CUdeviceptr address);

uint64_t wf_sim_used_bytes (CUdevice device);

static inline void *
wf_sim_pointer (CUdeviceptr address)
{
  return (void *) (uintptr_t) address;
}

#endif
