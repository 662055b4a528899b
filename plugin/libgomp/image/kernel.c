/* What the layer learns of a kernel at its first launch.  Nothing is asked
   earlier, since a large program may launch few of its kernels.  */

#include "libgomp/image/kernel.h"

#include <stdlib.h>

#include "libgomp/gcc-plugin.h"
#include "libgomp/layer.h"
#include "launch/gcc-request.h"
#include "libgomp/reporting/launch-log.h"
#include "libgomp/tuning/tuning.h"
#include "shape/remapped.h"

static void
query (struct wf_kernel *kernel)
{
  struct warpfit_kernel *attributes = &kernel->attributes;

  /* If this fails, what loading found is enough for a launch.  */
  warpfit_kernel_query (kernel->image->gpu->device, attributes->function,
                        attributes->name, attributes);
  if (!kernel->entry->dim[WF_VECTOR])
    attributes->dynamic_shared = wf_gcc_shared_pool (
        wf_libgomp.major, secure_getenv ("GOMP_NVPTX_LOWLAT_POOL"));
  wf_remapped_attributes (&kernel->passes, attributes);
}

static void
read_code (struct wf_kernel *kernel)
{
  struct wf_code *code = kernel->image->code;
  const char *name = kernel->entry->name;
  const unsigned short *dim = kernel->entry->dim;
  struct wf_compiled_sizes sizes
      = { dim[WF_GANG], dim[WF_WORKER], dim[WF_VECTOR] };

  wf_code_shape (code, name, sizes, &kernel->shape);
  if (kernel->shape.cut == WF_CUT_MAY_LOSE)
    wf_warn ("kernel '%s' may skip iterations and give wrong results: its "
             "constant num_gangs is above 65535, and GCC has cut that to %u; "
             "use 65535 or fewer, a value that is not constant, or no clause",
             kernel->attributes.name, dim[WF_GANG]);
}

static void
open_tuning (struct wf_kernel *kernel)
{
  struct wf_image *image = kernel->image;
  const unsigned short *dim = kernel->entry->dim;

  if (!image->code_hash)
    image->code_hash
        = wf_code_hash (image->data->objects, image->data->object_count);

  struct wf_tuning_subject subject = {
    .driver = image->gpu->driver,
    .overlap = &image->gpu->overlap,
    .device = image->gpu->device,
    .kernel = &kernel->attributes,
    .code_hash = image->code_hash,
    .mapping = kernel->passes.mapping,
    .compiled = { dim[WF_GANG], dim[WF_WORKER], dim[WF_VECTOR] },
    .openmp = !dim[WF_VECTOR],
    .simulated = wf_gpu_is_simulated (image->gpu),
    .as_gcc = wf_layer.settings.policy == WF_POLICY_GCC,
  };
  kernel->tuning = wf_tuning_open (&subject);
}

void
wf_kernel_prepare (struct wf_kernel *kernel)
{
  struct wf_gpu *gpu = kernel->image->gpu;

  if (kernel->ready)
    return;

  pthread_mutex_lock (&gpu->lock);
  if (!kernel->ready)
    {
      query (kernel);
      read_code (kernel);
      if (wf_layer.tuning)
        open_tuning (kernel);
      if (wf_layer.settings.collect)
        kernel->log = wf_launch_log_open (kernel);
      kernel->ready = true;
    }
  pthread_mutex_unlock (&gpu->lock);
}
