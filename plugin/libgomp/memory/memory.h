/* The memory that libgomp allocates on a GPU.  */

#ifndef WF_MEMORY_H
#define WF_MEMORY_H

#include "libgomp/gpu-context.h"

/* Return whether the SIZE bytes at ADDRESS are in the block that this thread
   has allocated last on GPU, if it has not launched since.  */

bool wf_memory_is_latest (const struct wf_gpu *gpu, const void *address,
                          size_t size);

/* Note that SIZE bytes at FROM were uploaded to ADDRESS in that block, and that
   the upload got its context as ENTERED says.  */

void wf_memory_note_upload (const struct wf_gpu *gpu, const void *address,
                            const void *from, size_t size,
                            enum wf_entered entered);

/* Return whether such an upload, to the same block as ADDRESS, has just left
   the context of GPU current.  */

bool wf_memory_is_bound (const struct wf_gpu *gpu, const void *address);

/* Get ready to launch on GPU: enter its context, or end the program.  BLOCK is
   in what libgomp has allocated for the launch, or null.  After this,
   wf_uploads_read gives only what was uploaded to that.  */

enum wf_entered wf_memory_begin_launch (const struct wf_gpu *gpu,
                                        const void *block);

/* The rest need the context of GPU to be current.  This waits for all its work,
   which makes the cache's blocks ready.  */

CUresult wf_memory_drain (struct wf_gpu *gpu);

/* Free the cache and the rings, and for the second the OpenMP stacks too, whose
   lock it takes.  */

void wf_memory_release_blocks (struct wf_gpu *gpu);
void wf_memory_reclaim (struct wf_gpu *gpu);

#endif
