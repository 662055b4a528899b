/* Copies to, from and within the simulated GPUs.  */

#include "simulator/checks/arrays.h"
#include "simulator/driver/contexts.h"
#include "simulator/execute.h"
#include "simulator/output.h"
#include "simulator/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

/* How a copy goes.  */

enum
{
  TO_DEVICE = 1,
  FROM_DEVICE = 2,
  WAIT = 4
};

enum
{
  SIDE_HOST = 1,

  /* How much of an upload may still be on its way when the call returns.  */
  STAGING_BYTES = 1 << 20
};

struct copy
{
  struct wf_sim_work work;
  void *to;
  const void *from;
  size_t size;
  bool mirrors;
  char staged[];
};

/* Copy SIZE bytes, with the lock held.  MIRRORS is as wf_sim_mirrors gave.  */

static void
copy_now (void *to, const void *from, size_t size, bool mirrors)
{
  memmove (to, from, size);
  wf_sim_note_copy ((uintptr_t) to, (uintptr_t) from, size, mirrors);
}

static void
run_copy (struct wf_sim_work *work)
{
  const struct copy *copy = (const struct copy *) work;

  memmove (copy->to, copy->from, copy->size);
  if (!wf_sim_settings.check_data)
    return;
  pthread_mutex_lock (&wf_sim_lock);
  wf_sim_note_copy ((uintptr_t) copy->to, (uintptr_t) copy->from, copy->size,
                    copy->mirrors);
  pthread_mutex_unlock (&wf_sim_lock);
}

/* Return whether a write put in STREAM, of SIZE bytes at TO in BLOCK, might
   land on the arguments of a kernel before that has read them.  Only their
   first word is known, since a launch does not say how many there are.  */

static bool
endangers_arguments (CUstream stream, const struct wf_sim_block *block,
                     CUdeviceptr to, size_t size)
{
  CUcontext context = block->reader.context;

  if (!block->has_many_readers && !wf_sim_may_overtake (stream, block->reader))
    return false;
  for (CUstream other = context->queues.busy; other; other = other->next_busy)
    for (const struct wf_sim_work *work = other == stream ? NULL : other->first;
         work; work = work->next)
      if (work->arguments - to < size
          && wf_sim_may_overtake (
              stream,
              (struct wf_sim_mark){ context, other->number, work->turn }))
        return true;
  return false;
}

/* Return whether the host's SIZE bytes at TO cannot be written.  The kernel
   copies the first and the last onto themselves, and gives an error where the
   program would have had a signal.  */

static bool
is_read_only (CUdeviceptr to, size_t size)
{
  const struct iovec ends[]
      = { { wf_sim_pointer (to), 1 }, { wf_sim_pointer (to + size - 1), 1 } };
  ssize_t copied = process_vm_writev (getpid (), ends, 2, ends, 2, 0);

  return copied == 1 || (copied < 0 && errno == EFAULT);
}

static bool
is_device (CUcontext context, CUdeviceptr address, size_t size)
{
  return wf_sim_block_at (address, size) || context->reverse_calls;
}

static CUresult
transfer (CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream,
          int how)
{
  CUresult result = wf_sim_find_stream (&stream);

  if (result != CUDA_SUCCESS || size == 0)
    return result;

  CUcontext context = stream->object.context;
  struct wf_sim_block *target = wf_sim_block_at (to, size);
  if (!to || !from || (how & TO_DEVICE && !is_device (context, to, size))
      || (how & FROM_DEVICE && !is_device (context, from, size)))
    return CUDA_ERROR_INVALID_VALUE;
  if (target && endangers_arguments (stream, target, to, size))
    {
      wf_sim_complain ("fault: a copy overwrites the argument block of a"
                       " kernel that may not have run yet");
      context->fault = CUDA_ERROR_ILLEGAL_ADDRESS;
      return CUDA_SUCCESS;
    }

  if (!target && is_read_only (to, size))
    {
      wf_sim_report_read_only (context, to, from, size);
      return CUDA_ERROR_INVALID_VALUE;
    }
  if (target && target->region.uploaded < to + size - target->base)
    target->region.uploaded = to + size - target->base;

  /* The driver is done with pageable memory when it returns: it stages what
     comes from there, and waits for what goes there.  An upload that is not
     called asynchronous waits for the stream, and may yet end late.  */
  bool stages = target && !wf_sim_block_at (from, size);
  bool waits = !target || (how & WAIT && !stages);
  bool mirrors = target ? wf_sim_mirrors (to, from) : wf_sim_mirrors (from, to);
  size_t done = 0;
  if (stages && how & WAIT)
    {
      wf_sim_finish (wf_sim_end_of (stream));
      if (context->fault || !wf_sim_block_at (to, size))
        return context->fault ? context->fault : CUDA_ERROR_INVALID_VALUE;
      done = size > STAGING_BYTES ? size - STAGING_BYTES : 0;
      copy_now (wf_sim_pointer (to), wf_sim_pointer (from), done, mirrors);
    }

  struct copy *copy = malloc (sizeof *copy + (stages ? size - done : 0));
  if (!copy)
    return CUDA_ERROR_OUT_OF_MEMORY;
  *copy = (struct copy){ { .run = run_copy },
                         wf_sim_pointer (to + done),
                         wf_sim_pointer (from + done),
                         size - done,
                         mirrors };
  if (stages)
    copy->from = memcpy (copy->staged, copy->from, copy->size);

  struct wf_sim_mark end = wf_sim_enqueue (stream, &copy->work);
  if (waits)
    wf_sim_finish (end);
  else
    wf_sim_make_room (stream);
  wf_sim_detail (" bytes=%zu stream=%" PRIu64, size, end.stream);
  return waits ? context->fault : CUDA_SUCCESS;
}

CUresult
wf_sim_cuMemcpy (CUdeviceptr to, CUdeviceptr from, size_t size)
{
  return transfer (to, from, size, NULL, WAIT);
}

CUresult
wf_sim_cuMemcpyHtoD (CUdeviceptr to, const void *from, size_t size)
{
  return transfer (to, (uintptr_t) from, size, NULL, TO_DEVICE | WAIT);
}

CUresult
wf_sim_cuMemcpyDtoH (void *to, CUdeviceptr from, size_t size)
{
  return transfer ((uintptr_t) to, from, size, NULL, FROM_DEVICE | WAIT);
}

CUresult
wf_sim_cuMemcpyDtoD (CUdeviceptr to, CUdeviceptr from, size_t size)
{
  return transfer (to, from, size, NULL, TO_DEVICE | FROM_DEVICE);
}

CUresult
wf_sim_cuMemcpyHtoDAsync (CUdeviceptr to, const void *from, size_t size,
                          CUstream stream)
{
  return transfer (to, (uintptr_t) from, size, stream, TO_DEVICE);
}

CUresult
wf_sim_cuMemcpyDtoHAsync (void *to, CUdeviceptr from, size_t size,
                          CUstream stream)
{
  return transfer ((uintptr_t) to, from, size, stream, FROM_DEVICE);
}

CUresult
wf_sim_cuMemcpyDtoDAsync (CUdeviceptr to, CUdeviceptr from, size_t size,
                          CUstream stream)
{
  return transfer (to, from, size, stream, TO_DEVICE | FROM_DEVICE);
}

static void
finish_null_stream (void)
{
  wf_sim_finish (wf_sim_end_of (&wf_sim_current ()->queues.null_stream));
}

CUresult
wf_sim_cuMemsetD8 (CUdeviceptr to, unsigned char byte, size_t size)
{
  finish_null_stream ();
  if (size == 0)
    return CUDA_SUCCESS;
  if (!wf_sim_block_at (to, size))
    return CUDA_ERROR_INVALID_VALUE;
  memset (wf_sim_pointer (to), byte, size);
  wf_sim_note_copy (to, 0, size, false);
  return CUDA_SUCCESS;
}

/* Return row Y of plane Z of SIDE, or null if its WIDTH bytes are not there. */

static void *
find_row (const struct wf_sim_side_3d *side, size_t y, size_t z, size_t width)
{
  size_t offset
      = ((side->z + z) * side->height + side->y + y) * side->pitch + side->x;

  if (side->type == SIDE_HOST)
    return side->host ? side->host + offset : NULL;
  return wf_sim_block_at (side->device + offset, width)
             ? wf_sim_pointer (side->device + offset)
             : NULL;
}

CUresult
wf_sim_cuMemcpy3D (const struct wf_sim_copy_3d *copy)
{
  if (!copy)
    return CUDA_ERROR_INVALID_VALUE;
  finish_null_stream ();
  for (size_t z = 0; z < copy->depth && copy->width; z++)
    for (size_t y = 0; y < copy->height; y++)
      {
        void *to = find_row (&copy->to, y, z, copy->width);
        const void *from = find_row (&copy->from, y, z, copy->width);

        if (!to || !from)
          return CUDA_ERROR_INVALID_VALUE;
        copy_now (to, from, copy->width, false);
      }
  return CUDA_SUCCESS;
}

static struct wf_sim_side_3d
one_plane (const struct wf_sim_side_2d *side)
{
  return (struct wf_sim_side_3d){ .x = side->x,
                                  .y = side->y,
                                  .type = side->type,
                                  .host = side->host,
                                  .device = side->device,
                                  .pitch = side->pitch };
}

CUresult
wf_sim_cuMemcpy2D (const struct wf_sim_copy_2d *copy)
{
  if (!copy)
    return CUDA_ERROR_INVALID_VALUE;

  struct wf_sim_copy_3d solid
      = { one_plane (&copy->from), one_plane (&copy->to), copy->width,
          copy->height, 1 };
  return wf_sim_cuMemcpy3D (&solid);
}

CUresult
wf_sim_cuMemcpy2DUnaligned (const struct wf_sim_copy_2d *copy)
{
  return wf_sim_cuMemcpy2D (copy);
}
