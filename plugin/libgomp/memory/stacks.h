/* The memory for OpenMP stacks, which is kept between launches.  The GPU's
   context must be current.  */

#ifndef WF_STACKS_H
#define WF_STACKS_H

#include "libgomp/gpu.h"

/* With the stacks' lock held, try to make them WANTED bytes or more.  If the
   GPU is short of memory, settle for a multiple of BLOCK bytes, or at worst
   of STACK bytes, and do not try again for a while.  Fail only if there
   are none.  */

CUresult wf_stacks_grow (struct wf_gpu *gpu, uint64_t wanted, uint64_t block,
                         uint64_t stack);

/* With the lock held, put off the next try for more.  */

void wf_stacks_delay_retry (struct wf_gpu *gpu);

/* With the lock held, free them.  */

void wf_stacks_drop (struct wf_gpu *gpu);

/* Take the lock, which waits for any OpenMP launch, and free them.  */

void wf_stacks_release (struct wf_gpu *gpu);

#endif
