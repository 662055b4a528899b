/* An offload image that is loaded on a GPU, and its kernels.  */

#ifndef WF_IMAGE_H
#define WF_IMAGE_H

#include "launch/gcc-request.h"
#include "launch/launch.h"
#include "libgomp/abi.h"
#include "libgomp/gpu.h"
#include "shape/shape.h"

/* The plan of a kernel's first launch, and all that it depends on.  Most
   kernels are launched the same way every time.  */

struct wf_first_plan
{
  atomic_flag claimed;
  atomic_bool known;
  struct wf_plan_inputs
  {
    struct wf_gcc_size gangs, workers;
    struct warpfit_shape shape;
  } inputs;
  struct warpfit_plan plan;
};

struct wf_kernel
{
  struct wf_image *image;
  const struct wf_gomp_kernel *entry;

  /* Loading gives it its name, function, registers and max_threads, and its
     first launch the rest.  */
  struct warpfit_kernel attributes;

  /* Its registers before it was refitted, or zero if it needed no refit.  */
  uint32_t unfitted_registers;

  /* What the passes did to the code that is loaded, and the set of those that
     changed it in an attempt that did not link.  */
  struct wf_pass_kernel passes;
  uint32_t unlinked_passes;

  /* The rest is filled at its first launch, under the GPU's lock.  */
  atomic_bool ready;
  struct wf_shape shape;
  struct wf_plan_cache cache;
  struct wf_first_plan first;
  struct wf_tuning *tuning;
  struct wf_launch_log *log;
};

struct wf_image
{
  struct wf_image *next;
  struct wf_gpu *gpu;
  const struct wf_gomp_image *data;

  CUmodule module;
  struct wf_gomp_range *variables; /* In libgomp's table, while loading.  */
  struct wf_gomp_range icvs;       /* libgomp's ICVs on the GPU.  */
  CUdeviceptr indirect_map;        /* Zero if it has no indirect function.  */
  bool started;                    /* Its destructors are yet to run.  */

  /* Null unless its kernels call back to the host.  */
  struct wf_gomp_mailbox *mailbox;
  struct wf_gomp_queue *reverse_queue;

  const char *refit_declined; /* Why a kernel is left too heavy.  */

  /* DATA's PTX, or null if memory ran out.  Once the image is loaded, it is
     used only under the GPU's lock.  */
  struct wf_code *code;
  uint64_t code_hash; /* Found when first needed.  */

  /* What was done to the code that is loaded.  */
  uint32_t disabled_passes;
  uint32_t max_registers; /* The user's cap, or zero.  */

  struct wf_kernel kernels[];
};

/* libgomp is given a kernel's address plus one, which distinguishes it from a
   handle on a GPU that is left to GCC's plugin.  Return the kernel, or null for
   such a handle.  */

static inline struct wf_kernel *
wf_kernel_from (void *handle)
{
  return (uintptr_t) handle & 1 ? (void *) ((char *) handle - 1) : NULL;
}

/* GPU is being closed with images still loaded, as at exit.  */

void wf_image_close_all (struct wf_gpu *gpu);

#endif
