/* Reverse offload.  */

#include "libgomp/launching/reverse.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libgomp/gcc-plugin.h"
#include "libgomp/image/runtime.h"

static __thread const struct wf_gpu *serving;

/* The call's copies need a stream that does not wait for the kernel.  */

static bool
open_queue (struct wf_image *image)
{
  const struct wf_gpu *gpu = image->gpu;
  CUstream stream;

  image->reverse_queue = wf_gcc.openacc_async_construct (gpu->ordinal);
  if (!image->reverse_queue)
    return false;

  CUresult result
      = gpu->driver->cuStreamCreate (&stream, CU_STREAM_NON_BLOCKING);
  return wf_gpu_check (gpu, "cuStreamCreate", result)
         && wf_gcc.openacc_cuda_set_stream (image->reverse_queue, stream);
}

/* Reverse offload needs unified addresses, so the mailbox has the same one on
   the device.  */

static bool
open_mailbox (struct wf_image *image)
{
  void *mailbox;
  CUresult result = image->gpu->driver->cuMemHostAlloc (
      &mailbox, sizeof *image->mailbox, CU_MEMHOSTALLOC_DEVICEMAP);

  if (!wf_gpu_check (image->gpu, "cuMemHostAlloc", result))
    return false;
  image->mailbox = memset (mailbox, 0, sizeof *image->mailbox);
  return wf_runtime_set (image, "__gomp_rev_offload_var", &mailbox);
}

bool
wf_reverse_open (struct wf_image *image, uint64_t **table)
{
  size_t count = image->data->kernel_count;
  bool opened
      = wf_runtime_read_table (image, "$offload_func_table", count, table);

  for (size_t i = 0; opened && *table && i < count; i++)
    if ((*table)[i] && (opened = open_mailbox (image) && open_queue (image)))
      return true;
  free (*table);
  *table = NULL;
  return opened;
}

void
wf_reverse_close (struct wf_image *image)
{
  if (image->reverse_queue)
    wf_gcc.openacc_async_destruct (image->reverse_queue);
  if (image->mailbox)
    image->gpu->driver->cuMemFreeHost (image->mailbox);
}

CUresult
wf_reverse_serve (const struct wf_image *image)
{
  const struct wf_driver *driver = image->gpu->driver;
  struct wf_gomp_mailbox *box = image->mailbox;
  CUresult result;

  while ((result = driver->cuStreamQuery (NULL)) == CUDA_ERROR_NOT_READY)
    {
      uint64_t function
          = atomic_load_explicit (&box->function, memory_order_acquire);

      if (!function)
        {
          usleep (1);
          continue;
        }

      const struct wf_gpu *outer = serving;
      serving = image->gpu;
      wf_libgomp.target_rev (function, box->count, box->addresses, box->sizes,
                             box->kinds, box->device, image->reverse_queue);
      if (!wf_gcc.openacc_async_synchronize (image->reverse_queue))
        wf_libgomp.fatal ("the copies of a reverse offload failed");
      serving = outer;
      atomic_store_explicit (&box->function, 0, memory_order_release);
    }
  return result;
}

bool
wf_reverse_is_serving (const struct wf_gpu *gpu)
{
  return gpu && serving == gpu;
}
