/* Making a GPU's CUDA context current for the length of one of libgomp's
   calls.

   Modules, streams and the order of the null stream all belong to the context
   that GCC's plugin had when it opened the GPU.  A CUDA library in the same
   program may since have made another one current, as cudaSetDevice does.  If
   that is on the same GPU, we push ours for each call and pop it afterwards. If
   it is on another, ours replaces it, as under GCC's plugin, so that CUDA's
   current device follows libgomp's.  */

#ifndef WF_GPU_CONTEXT_H
#define WF_GPU_CONTEXT_H

#include "libgomp/gpu.h"

enum wf_entered
{
  WF_ENTER_FAILED, /* The error has been reported.  */
  WF_ENTER_BOUND,  /* The context stays current after the call.  */
  WF_ENTER_PUSHED  /* The program's own context lies beneath it.  */
};

/* Make the context of GPU current.  A null GPU is one that the layer leaves
   to GCC's plugin, and nothing is done for it.  */

enum wf_entered wf_gpu_enter (const struct wf_gpu *gpu);

/* Likewise for a call that cannot return an error: end the program.  */

enum wf_entered wf_gpu_must_enter (const struct wf_gpu *gpu);

/* Give the thread back the context that it had, if ENTERED says so.  */

void wf_gpu_leave (const struct wf_gpu *gpu, enum wf_entered entered);

/* Likewise after a write to device memory on the null stream, which the
   program's context or stream must not overtake.  Return false after reporting
   an error.  */

bool wf_gpu_leave_after_write (const struct wf_gpu *gpu,
                               enum wf_entered entered);

/* Return whether GPU is the one that this thread has entered last.  */

bool wf_gpu_was_entered_last (const struct wf_gpu *gpu);

/* Return whether the context of GPU is current.  */

bool wf_gpu_is_current (const struct wf_gpu *gpu);

#endif
