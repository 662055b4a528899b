/* A GPU that GCC's plugin has opened, and its CUDA context.  */

#ifndef WF_GPU_H
#define WF_GPU_H

#include <pthread.h>

#include "libgomp/memory/arguments.h"
#include "libgomp/memory/cache.h"
#include "libgomp/timers.h"
#include "occupancy/device.h"
#include "simulator.h"

/* The private functions of warpfit's simulator.  A real driver has none.  */

struct wf_simulator
{
  const char *(*registers) (CUfunction);
  wf_kernel_counts_fn *kernel_counts;
  wf_kernel_profile_fn *kernel_profile;
  wf_reuse_block_fn *reuse_block;
};

/* The memory for OpenMP stacks.  Its lock is held across a whole launch, since
   the device runtime keeps a kernel's state in its module's variables.  */

struct wf_stacks
{
  pthread_mutex_t lock;
  CUdeviceptr base;
  uint64_t bytes;

  /* They take more than half of what was free, so they are not kept.  */
  bool crowding;
};

/* libgomp's ICVs in an image whose code never sets them.  */

struct wf_icvs
{
  _Atomic uintptr_t address; /* Zero if there is no such image.  */
  atomic_bool known;
  int32_t values[4];
};

/* This record is never freed: a late callback or a thread that outlives exit
   may still look at it.  acc_shutdown closes it, and it can be opened again. */

struct wf_gpu
{
  int ordinal;
  atomic_bool open;
  CUcontext context;
  CUdevice handle;

  /* A queue has a stream of the program's, which need not wait for the null
     stream.  */
  atomic_bool has_program_stream;

  /* A re-mapped kernel's trip count may be among the uploads.  */
  atomic_bool has_openmp_count;

  struct warpfit_device *device;
  const struct wf_driver *driver;

  struct wf_simulator simulator;

  pthread_mutex_t lock; /* For the images, and each kernel's first launch.  */
  struct wf_image *images;

  struct wf_cache cache;
  _Atomic int64_t bytes_until_reading; /* Of the free memory, for its bound.  */
  struct wf_rings rings;
  struct wf_stacks stacks;
  struct wf_icvs icvs;
  struct wf_timers timers; /* For the report.  */
  struct wf_overlap overlap;
};

static inline bool
wf_gpu_is_simulated (const struct wf_gpu *gpu)
{
  return gpu->simulator.registers != NULL;
}

/* Load the driver, and return null, or static text that says why there is no
   GPU. Call this once, as libgomp loads us.  Later calls come under a device's
   lock, which a thread inside dlopen may be waiting for, so they must not use
   the dynamic loader.  */

const char *wf_gpu_load_driver (void);

/* Return the open GPU numbered ORDINAL, or null if the layer leaves it to GCC's
   plugin.  */

struct wf_gpu *wf_gpu_find (int ordinal);

/* Open the GPU ORDINAL, whose context GCC's plugin has just made current.
   If that cannot be done, return the reason as static text.  */

const char *wf_gpu_open (int ordinal);

/* Return the open GPU that this thread's OpenACC constructs use, or null.  */

struct wf_gpu *wf_gpu_for_openacc (void);

/* Note that they now use the one numbered ORDINAL.  */

void wf_gpu_select_for_openacc (int ordinal);

/* If this thread's context was destroyed by another's acc_shutdown, drop it:
   GCC's plugin would take it for a fatal error.  */

void wf_gpu_drop_dead_context (void);

/* Start timing, for the report, what is queued next on STREAM.  Return the
   timer, which is one of GPU's and gives its time to DONE with DATA and TICKET.
   Return null if this is not to be timed.  The context is current.  */

struct wf_timer *wf_gpu_start_timer (struct wf_gpu *gpu, CUstream stream,
                                     wf_timer_fn *done, void *data,
                                     uint64_t ticket);

/* Call this before reporting an error on GPU.  If exit has closed it under this
   thread, give the process time to end with its own status and its files.  */

void wf_gpu_wait_for_exit (const struct wf_gpu *gpu);

/* Return whether RESULT is success.  If not, report it as that of CALL.  */

bool wf_gpu_check (const struct wf_gpu *gpu, const char *call, CUresult result);

/* End the program with libgomp's usual message for a CALL that gave RESULT.
   No lock may be held, since exit closes the GPUs.  */

__attribute__ ((noreturn)) void
wf_gpu_fatal (const struct wf_gpu *gpu, const char *call, CUresult result);

#endif
