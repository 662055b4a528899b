/* The entry points that load and unload an image.  */

#include "libgomp/image/image.h"

#include <stdlib.h>

#include "libgomp/gcc-plugin.h"
#include "libgomp/image/changes.h"
#include "libgomp/image/loader.h"
#include "libgomp/layer.h"
#include "libgomp/locked-exit.h"
#include "libgomp/memory/memory.h"
#include "libgomp/image/refit.h"
#include "libgomp/reporting/report.h"
#include "libgomp/reporting/launch-log.h"
#include "libgomp/reporting/transfers.h"
#include "libgomp/memory/stacks.h"
#include "libgomp/tuning/tuning.h"

static void
forward_image (struct wf_gpu *gpu, const char *why)
{
  gpu->shared_with_gcc = true;
  wf_report_forwarded ("an image", why);
}

/* Return a record for DATA, or null if it is to be left to GCC's plugin.  */

static struct wf_image *
new_image (struct wf_gpu *gpu, unsigned version,
           const struct wf_gomp_image *data)
{
  if (version >> 16 > WF_NEWEST_INTERFACE
      || (version & 0xffff) != WF_IMAGE_LAYOUT)
    {
      forward_image (gpu, "its format is unknown");
      return NULL;
    }

  struct wf_image *image
      = calloc (1, sizeof *image + data->kernel_count * sizeof *image->kernels);
  if (!image)
    {
      forward_image (gpu, "out of memory");
      return NULL;
    }

  image->gpu = gpu;
  image->data = data;
  image->version = version;
  image->code = wf_code_open (data->objects, data->object_count);
  for (unsigned i = 0; i < data->kernel_count; i++)
    image->kernels[i].image = image;
  return image;
}

static void
free_image (struct wf_image *image)
{
  wf_code_close (image->code);
  free (image);
}

/* The report counts an image's variables among the data on the device.  */

static void
note_variables (const struct wf_gomp_image *data,
                const struct wf_gomp_range *table)
{
  const struct wf_gomp_range *variables = table + data->kernel_count;

  for (unsigned i = 0; i < data->variable_count; i++)
    wf_transfers_note_allocation (variables[i].start,
                                  variables[i].end - variables[i].start);
}

static int
load_image (int ordinal, unsigned version, const void *data,
            struct wf_gomp_range **table, uint64_t **reverse_table,
            uint64_t *host_indirect)
{
  struct wf_gpu *gpu = wf_gpu_find (ordinal);
  struct wf_image *image = gpu ? new_image (gpu, version, data) : NULL;

  if (!image)
    return wf_gcc.load_image (ordinal, version, data, table, reverse_table,
                              host_indirect);

  /* The module's variables may need the room.  */
  wf_stacks_release (gpu);

  struct wf_load_call load
      = { version, table, wf_libgomp.major >= 13 ? reverse_table : NULL,
          wf_libgomp.major >= 14 ? host_indirect : NULL };
  int count = wf_load_with_changes (image, &load);
  if (count >= 0 && !image->handles
      && !wf_load_take_handles (image, &load, count))
    {
      forward_image (gpu, "its kernels are of an unknown form");
      free_image (image);
      return count;
    }
  if (count < 0 || !wf_refit (image, &load))
    {
      free_image (image);
      return -1;
    }

  image->icvs = (*table)[count - 1];
  if (wf_layer.settings.collect)
    note_variables (image->data, *table);
  for (unsigned i = 0; i < image->data->kernel_count; i++)
    {
      uintptr_t start = (uintptr_t) &image->kernels[i] + 1;

      (*table)[i] = (struct wf_gomp_range){ start, start + 1 };
    }

  pthread_mutex_lock (&gpu->lock);
  image->next = gpu->images;
  gpu->images = image;
  pthread_mutex_unlock (&gpu->lock);
  return count;
}

int
wf_offload_load_image (int ordinal, unsigned version, const void *data,
                       struct wf_gomp_range **table, uint64_t **reverse_table,
                       uint64_t *host_indirect)
{
  const struct wf_gpu *gpu = wf_gpu_find (ordinal);
  enum wf_entered entered = wf_gpu_enter (gpu);

  if (entered == WF_ENTER_FAILED)
    return -1;

  double start = wf_report_clock ();
  wf_locked_call = true;
  int count = load_image (ordinal, version, data, table, reverse_table,
                          host_indirect);
  wf_locked_call = false;
  wf_report_add_overhead (WF_OVERHEAD_LINKING, start);
  wf_gpu_leave (gpu, entered);
  return count;
}

/* Gather what is known of IMAGE's kernels, while they are still loaded.  */

static void
collect_results (struct wf_image *image)
{
  for (unsigned i = 0; i < image->data->kernel_count; i++)
    {
      struct wf_kernel *kernel = &image->kernels[i];

      if (kernel->tuning)
        wf_tuning_collect (kernel->tuning);
      if (kernel->log)
        wf_launch_log_close (kernel);
    }
}

static bool
unload_image (struct wf_gpu *gpu, unsigned version, const void *data)
{
  pthread_mutex_lock (&gpu->lock);
  struct wf_image **link = &gpu->images;
  while (*link && (*link)->data != data)
    link = &(*link)->next;
  struct wf_image *image = *link;
  if (image)
    *link = image->next;
  bool last = !gpu->images;
  pthread_mutex_unlock (&gpu->lock);

  if (!image)
    return wf_gcc.unload_image (gpu->ordinal, version, data);

  /* The simulator counts only the launches that have ended.  */
  if (wf_layer.settings.collect && wf_gpu_is_simulated (gpu))
    gpu->driver->cuCtxSynchronize ();
  collect_results (image);
  for (unsigned i = 0; i < image->data->kernel_count; i++)
    if (image->kernels[i].tuning)
      wf_tuning_close (image->kernels[i].tuning);

  bool unloaded = wf_unload (image);
  free_image (image);
  if (last)
    wf_memory_reclaim (gpu);
  return unloaded;
}

bool
wf_offload_unload_image (int ordinal, unsigned version, const void *data)
{
  struct wf_gpu *gpu = wf_gpu_find (ordinal);

  if (!gpu)
    return wf_gcc.unload_image (ordinal, version, data);

  enum wf_entered entered = wf_gpu_enter (gpu);
  bool unloaded = unload_image (gpu, version, data);
  wf_gpu_leave (gpu, entered);
  return unloaded;
}

/* This happens only at exit, when other threads may be in the middle of a
   launch.  So nothing that a kernel points to is freed.  */

void
wf_image_close_all (struct wf_gpu *gpu)
{
  pthread_mutex_lock (&gpu->lock);
  for (struct wf_image *image = gpu->images; image; image = image->next)
    collect_results (image);
  pthread_mutex_unlock (&gpu->lock);
}
