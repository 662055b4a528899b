/* The memory for OpenMP stacks.  Between launches we keep no more of it than
   GCC's plugin does.  The GPU's context must be current.  */

#ifndef WF_STACKS_H
#define WF_STACKS_H

#include "libgomp/gpu.h"

/* With the stacks' lock held, make them WANTED bytes or more.  If the GPU is
   short of memory, settle for a multiple of BLOCK bytes, or at worst of STACK
   bytes.  Fail only if there are none.  */

CUresult wf_stacks_provide (struct wf_gpu *gpu, uint64_t wanted, uint64_t block,
                            uint64_t stack);

/* With the lock held, free them.  */

void wf_stacks_drop (struct wf_gpu *gpu);

/* Take the lock, which waits for any OpenMP launch, and free them.  */

void wf_stacks_release (struct wf_gpu *gpu);

/* Free them if they are large and idle, since libgomp wants new memory.  */

void wf_stacks_yield (struct wf_gpu *gpu);

#endif
