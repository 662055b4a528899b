/* The entry points that copy to, from and within a GPU's memory.  */

#include "libgomp/gcc-plugin.h"
#include "libgomp/layer.h"
#include "libgomp/memory/icvs.h"
#include "libgomp/memory/memory.h"
#include "libgomp/memory/uploads.h"
#include "libgomp/reporting/transfers.h"

/* Tell the report, if there is to be one, of a copy on QUEUE, which may be
   null.  Return the timer for end_copy.  */

static inline struct wf_timer *
begin_copy (struct wf_gpu *gpu, struct wf_gomp_queue *queue,
            struct wf_copy copy)
{
  if (!wf_layer.settings.collect || !gpu)
    return NULL;
  return wf_transfers_begin (
      gpu, queue ? wf_gcc.openacc_cuda_get_stream (queue) : NULL, &copy);
}

static inline void
end_copy (struct wf_gpu *gpu, struct wf_gomp_queue *queue,
          struct wf_timer *timer)
{
  if (timer)
    wf_timer_stop (&gpu->timers, timer,
                   queue ? wf_gcc.openacc_cuda_get_stream (queue) : NULL);
}

/* GCC's plugin asks the driver for the bounds of DEVICE before each copy.  We
   know those of our blocks, and leave it the rest, which include mistakes.  If
   our copy fails, it tries again and reports the error.  */

static bool
can_copy (struct wf_gpu *gpu, const void *device, const void *host, size_t size)
{
  return gpu && host && host != device && size
         && (wf_memory_is_latest (gpu, device, size)
             || wf_cache_is_live (&gpu->cache, device, size));
}

static bool
upload (int ordinal, void *to, const void *from, size_t size,
        struct wf_gomp_queue *queue)
{
  struct wf_gpu *gpu = wf_gpu_find (ordinal);

  /* In a queue, libgomp uploads each scalar of a launch on its own.  */
  enum wf_entered entered = queue && wf_memory_is_bound (gpu, to)
                                ? WF_ENTER_BOUND
                                : wf_gpu_enter (gpu);

  if (entered == WF_ENTER_FAILED)
    return false;

  struct wf_timer *timer = begin_copy (
      gpu, queue, (struct wf_copy){ WF_TO_DEVICE, from, to, size });
  bool copied = false;
  if (can_copy (gpu, to, from, size))
    copied
        = !(queue ? gpu->driver->cuMemcpyHtoDAsync (
                (CUdeviceptr) to, from, size,
                wf_gcc.openacc_cuda_get_stream (queue))
                  : gpu->driver->cuMemcpyHtoD ((CUdeviceptr) to, from, size));
  if (!copied)
    copied
        = queue ? wf_gcc.openacc_async_host2dev (ordinal, to, from, size, queue)
                : wf_gcc.host2dev (ordinal, to, from, size);
  end_copy (gpu, queue, timer);

  if (copied && wf_memory_is_latest (gpu, to, 0))
    wf_memory_note_upload (gpu, to, from, size, entered);
  if (!queue)
    return wf_gpu_leave_after_write (gpu, entered) && copied;
  wf_gpu_leave (gpu, entered);
  return copied;
}

static bool
download (int ordinal, void *to, const void *from, size_t size,
          struct wf_gomp_queue *queue)
{
  struct wf_gpu *gpu = wf_gpu_find (ordinal);
  enum wf_entered entered = wf_gpu_enter (gpu);

  if (entered == WF_ENTER_FAILED)
    return false;

  struct wf_timer *timer = begin_copy (
      gpu, queue, (struct wf_copy){ WF_FROM_DEVICE, to, from, size });
  bool copied = false;
  if (can_copy (gpu, from, to, size))
    copied
        = !(queue ? gpu->driver->cuMemcpyDtoHAsync (
                to, (CUdeviceptr) from, size,
                wf_gcc.openacc_cuda_get_stream (queue))
                  : gpu->driver->cuMemcpyDtoH (to, (CUdeviceptr) from, size));
  if (!copied)
    copied
        = queue ? wf_gcc.openacc_async_dev2host (ordinal, to, from, size, queue)
                : wf_gcc.dev2host (ordinal, to, from, size);
  end_copy (gpu, queue, timer);
  wf_gpu_leave (gpu, entered);
  return copied;
}

bool
wf_offload_host2dev (int ordinal, void *to, const void *from, size_t size)
{
  wf_icvs_note_upload (ordinal, to, from, size);
  return upload (ordinal, to, from, size, NULL);
}

bool
wf_offload_openacc_async_host2dev (int ordinal, void *to, const void *from,
                                   size_t size, struct wf_gomp_queue *queue)
{
  return upload (ordinal, to, from, size, queue);
}

bool
wf_offload_dev2host (int ordinal, void *to, const void *from, size_t size)
{
  return wf_icvs_read (ordinal, to, from, size)
         || download (ordinal, to, from, size, NULL);
}

bool
wf_offload_openacc_async_dev2host (int ordinal, void *to, const void *from,
                                   size_t size, struct wf_gomp_queue *queue)
{
  return download (ordinal, to, from, size, queue);
}

bool
wf_offload_dev2dev (int ordinal, void *to, const void *from, size_t size)
{
  struct wf_gpu *gpu = wf_gpu_find (ordinal);
  enum wf_entered entered = wf_gpu_enter (gpu);
  bool copied
      = entered != WF_ENTER_FAILED && wf_gcc.dev2dev (ordinal, to, from, size);

  wf_uploads_clear ();
  return wf_gpu_leave_after_write (gpu, entered) && copied;
}

/* As begin_copy, for a box of SIZE bytes.  An ordinal of -1 is the host.  */

static struct wf_timer *
begin_box (struct wf_gpu *gpu, int to_ordinal, int from_ordinal, size_t size)
{
  struct wf_copy copy
      = { .direction = from_ordinal < 0 ? WF_TO_DEVICE : WF_FROM_DEVICE,
          .size = size };

  return to_ordinal < 0 || from_ordinal < 0 ? begin_copy (gpu, NULL, copy)
                                            : NULL;
}

/* In these two, an ordinal of -1 is the host.  They return 1 for success, 0
   for an error, and -1 to have libgomp copy row by row.  */

int
wf_offload_memcpy2d (int to_ordinal, int from_ordinal, size_t width,
                     size_t rows, void *to, size_t to_x, size_t to_y,
                     size_t to_pitch, const void *from, size_t from_x,
                     size_t from_y, size_t from_pitch)
{
  struct wf_gpu *gpu
      = wf_gpu_find (from_ordinal < 0 ? to_ordinal : from_ordinal);
  enum wf_entered entered = wf_gpu_enter (gpu);

  if (entered == WF_ENTER_FAILED)
    return 0;

  struct wf_timer *timer
      = begin_box (gpu, to_ordinal, from_ordinal, width * rows);
  int status
      = wf_gcc.memcpy2d (to_ordinal, from_ordinal, width, rows, to, to_x, to_y,
                         to_pitch, from, from_x, from_y, from_pitch);
  end_copy (gpu, NULL, timer);
  return wf_gpu_leave_after_write (gpu, entered) ? status : 0;
}

int
wf_offload_memcpy3d (int to_ordinal, int from_ordinal, size_t width,
                     size_t rows, size_t depth, void *to, size_t to_x,
                     size_t to_y, size_t to_z, size_t to_pitch,
                     size_t to_height, const void *from, size_t from_x,
                     size_t from_y, size_t from_z, size_t from_pitch,
                     size_t from_height)
{
  struct wf_gpu *gpu
      = wf_gpu_find (from_ordinal < 0 ? to_ordinal : from_ordinal);
  enum wf_entered entered = wf_gpu_enter (gpu);

  if (entered == WF_ENTER_FAILED)
    return 0;

  struct wf_timer *timer
      = begin_box (gpu, to_ordinal, from_ordinal, width * rows * depth);
  int status
      = wf_gcc.memcpy3d (to_ordinal, from_ordinal, width, rows, depth, to, to_x,
                         to_y, to_z, to_pitch, to_height, from, from_x, from_y,
                         from_z, from_pitch, from_height);
  end_copy (gpu, NULL, timer);
  return wf_gpu_leave_after_write (gpu, entered) ? status : 0;
}
