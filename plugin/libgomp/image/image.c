/* The entry points that load and unload an image.  */

#include "libgomp/image/image.h"

#include <stdlib.h>

#include "libgomp/gcc-plugin.h"
#include "libgomp/image/ladder.h"
#include "libgomp/image/module.h"
#include "libgomp/image/runtime.h"
#include "libgomp/launching/reverse.h"
#include "libgomp/layer.h"
#include "libgomp/exit.h"
#include "libgomp/memory/icvs.h"
#include "libgomp/memory/memory.h"
#include "libgomp/reporting/launch-log.h"
#include "libgomp/reporting/report.h"
#include "libgomp/reporting/transfers.h"
#include "libgomp/tuning/tuning.h"

static struct wf_image *
new_image (struct wf_gpu *gpu, const struct wf_gomp_image *data)
{
  struct wf_image *image = wf_libgomp.malloc_cleared (
      sizeof *image + data->kernel_count * sizeof *image->kernels);

  image->gpu = gpu;
  image->data = data;
  image->code = wf_code_open (data->objects, data->object_count);
  for (unsigned i = 0; i < data->kernel_count; i++)
    {
      image->kernels[i].image = image;
      image->kernels[i].entry = &data->kernels[i];
    }
  return image;
}

static bool
free_image (struct wf_image *image)
{
  const struct wf_gpu *gpu = image->gpu;
  bool stopped = wf_runtime_stop (image);

  wf_icvs_forget_image (image);
  wf_reverse_close (image);
  if (image->indirect_map)
    gpu->driver->cuMemFree (image->indirect_map);

  CUresult result = wf_module_unload (image);
  wf_code_close (image->code);
  free (image);
  return wf_gpu_check (gpu, "cuModuleUnload", result) && stopped;
}

/* Load DATA on GPU, and fill TABLE.  The last two are null unless the image has
   what they are for.  */

static bool
load_image (struct wf_gpu *gpu, const struct wf_gomp_image *data,
            struct wf_gomp_range *table, uint64_t **reverse_table,
            const uint64_t *host_indirect)
{
  struct wf_image *image = new_image (gpu, data);
  struct wf_gomp_range *variables = table + data->kernel_count;

  /* The module's variables may need the room.  */
  wf_memory_reclaim (gpu);

  image->variables = variables;
  if (!wf_ladder_load (image)
      || (reverse_table && !wf_reverse_open (image, reverse_table))
      || !wf_runtime_start (image, host_indirect))
    {
      free_image (image);
      return false;
    }

  for (unsigned i = 0; i < data->kernel_count; i++)
    {
      uintptr_t start = (uintptr_t) &image->kernels[i] + 1;

      table[i] = (struct wf_gomp_range){ start, start + 1 };
    }
  variables[data->variable_count] = image->icvs;
  wf_icvs_note_image (image);

  /* The report counts the variables among the data on the device.  */
  for (unsigned i = 0; wf_layer.settings.collect && i < data->variable_count;
       i++)
    wf_transfers_note_allocation (variables[i].start,
                                  variables[i].end - variables[i].start);

  pthread_mutex_lock (&gpu->lock);
  image->next = gpu->images;
  gpu->images = image;
  pthread_mutex_unlock (&gpu->lock);
  return true;
}

int
wf_offload_load_image (int ordinal, unsigned version, const void *opaque,
                       struct wf_gomp_range **table, uint64_t **reverse_table,
                       uint64_t *host_indirect)
{
  struct wf_gpu *gpu = wf_gpu_find (ordinal);
  const struct wf_gomp_image *data = opaque;

  /* GCC's plugin also refuses a newer layout, in its own words.  */
  if (!gpu || (version & 0xffff) > WF_IMAGE_LAYOUT)
    return wf_gcc.load_image (ordinal, version, data, table, reverse_table,
                              host_indirect);

  enum wf_entered entered = wf_gpu_enter (gpu);
  if (entered == WF_ENTER_FAILED)
    return -1;

  /* libgomp 12 passes garbage for the last two.  */
  bool reverse = wf_libgomp.major >= 13;
  bool indirect = wf_libgomp.major >= 14
                  && version >> 16 >= WF_INDIRECT_INTERFACE
                  && data->indirect_count;
  unsigned count = data->kernel_count + data->variable_count + 1;
  double start = wf_report_clock ();

  wf_locked_call = true;
  *table = wf_libgomp.malloc_cleared (count * sizeof **table);
  bool loaded = load_image (gpu, data, *table, reverse ? reverse_table : NULL,
                            indirect ? host_indirect : NULL);
  wf_locked_call = false;
  wf_report_add_overhead (WF_OVERHEAD_LINKING, start);
  wf_gpu_leave (gpu, entered);
  return loaded ? (int) count : -1;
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

  bool unloaded = free_image (image);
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
    {
      collect_results (image);
      wf_runtime_stop (image);
    }
  pthread_mutex_unlock (&gpu->lock);
}
