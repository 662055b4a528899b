/* The memory that libgomp allocates on a GPU.  */

#ifndef WF_MEMORY_H
#define WF_MEMORY_H

#include "libgomp/gpu-context.h"

/* Allocate SIZE bytes on GPU, whose context is current, giving up all that we
   keep if need be.  Return null after reporting the error.  */

void *wf_memory_allocate (struct wf_gpu *gpu, size_t size);

/* Return whether the SIZE bytes at ADDRESS are in a block that this thread has
   just taken from the pool of GPU, which may be null.  */

bool wf_memory_is_recycled (const struct wf_gpu *gpu, const void *address,
                            size_t size);

/* Note that SIZE bytes at FROM were uploaded to ADDRESS, and that the upload
   got its context as ENTERED says.  libgomp 12 uploads each scalar of a launch
   on its own, and one look at the context serves them all and the launch.  */

void wf_memory_note_upload (const struct wf_gpu *gpu, const void *address,
                            const void *from, size_t size,
                            enum wf_entered entered);

/* Return whether an upload to the same block as ADDRESS has just left the
   context of GPU current.  */

bool wf_memory_is_bound (const struct wf_gpu *gpu, const void *address);

/* Get ready to launch on GPU: enter its context or end the program, and if
   BLOCK, which holds the launch's data, is in the memory that libgomp has just
   allocated on this thread, keep that for later launches.  SHAREABLE is as for
   wf_pool_adopt.  After this, wf_uploads_read gives only what was uploaded for
   this launch.  */

enum wf_entered wf_memory_begin_launch (struct wf_gpu *gpu, const void *block,
                                        bool shareable);

/* Note that an OpenMP launch on GPU has just ended and left the context
   current.  libgomp may now read back its internal control variables from the
   range ICVS.  */

void wf_memory_end_launch (const struct wf_gpu *gpu, struct wf_gomp_range icvs);

/* Return whether a copy of SIZE bytes from ADDRESS is that read.  */

bool wf_memory_is_icv_readback (const struct wf_gpu *gpu, const void *address,
                                size_t size);

/* Free memory on GPU, whose context is current.  Each frees more than the
   last: what is only waiting to be freed, then the blocks of earlier launches,
   then the OpenMP stacks, whose lock only the third takes.  */

void wf_memory_free_deferred (struct wf_gpu *gpu);
void wf_memory_release_blocks (struct wf_gpu *gpu);
void wf_memory_reclaim (struct wf_gpu *gpu);

#endif
