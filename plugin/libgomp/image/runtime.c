/* Starting and stopping the device runtime that is linked into an image.  */

#include "libgomp/image/runtime.h"

#include <stdio.h>
#include <stdlib.h>

#include "libgomp/gcc-plugin.h"
#include "libgomp/image/module.h"

enum
{
  CONSTRUCTOR_STACK = 128 * 1024
};

bool
wf_runtime_read_table (const struct wf_image *image, const char *name,
                       size_t count, uint64_t **table)
{
  const struct wf_gpu *gpu = image->gpu;
  struct wf_gomp_range range;
  CUresult result = wf_module_find (image, name, &range);

  *table = NULL;
  if (!range.start || !count)
    return wf_gpu_check (gpu, "cuModuleGetGlobal", result);

  *table = wf_libgomp.malloc_cleared (count * sizeof **table);
  result
      = gpu->driver->cuMemcpyDtoH (*table, range.start, count * sizeof **table);
  return wf_gpu_check (gpu, "cuMemcpyDtoH", result);
}

bool
wf_runtime_set (const struct wf_image *image, const char *name,
                const void *value)
{
  const struct wf_gpu *gpu = image->gpu;
  struct wf_gomp_range range;
  CUresult result = wf_module_find (image, name, &range);

  if (!range.start)
    return wf_gpu_check (gpu, "cuModuleGetGlobal", result);
  result = gpu->driver->cuMemcpyHtoD (range.start, value, sizeof (uint64_t));
  return wf_gpu_check (gpu, "cuMemcpyHtoD", result);
}

/* The map is pairs of a host address and a device address, and then a zero.  */

static bool
upload_indirect_map (struct wf_image *image, const uint64_t *host,
                     const uint64_t *device)
{
  const struct wf_gpu *gpu = image->gpu;
  size_t count = image->data->indirect_count;
  size_t size = (2 * count + 1) * sizeof (uint64_t);
  CUresult result = gpu->driver->cuMemAlloc (&image->indirect_map, size);

  if (!wf_gpu_check (gpu, "cuMemAlloc", result))
    return false;

  uint64_t *pairs = wf_libgomp.malloc_cleared (size);
  for (size_t i = 0; i < count; i++)
    {
      pairs[2 * i] = host[i];
      pairs[2 * i + 1] = device[i];
    }
  result = gpu->driver->cuMemcpyHtoD (image->indirect_map, pairs, size);
  free (pairs);
  return wf_gpu_check (gpu, "cuMemcpyHtoD", result)
         && wf_runtime_set (image, "__gomp_indirect_addr_map",
                            &image->indirect_map);
}

static bool
map_indirect_functions (struct wf_image *image, const uint64_t *host)
{
  uint64_t *device;
  bool mapped = wf_runtime_read_table (image, "$offload_ind_func_table",
                                       image->data->indirect_count, &device)
                && (!device || upload_indirect_map (image, host, device));

  free (device);
  return mapped;
}

/* Run FUNCTION in one thread, and wait.  If it was compiled for OpenMP, its one
   parameter is the top of a SOFT_STACK.  */

static bool
run_alone (const struct wf_gpu *gpu, CUfunction function, bool soft_stack)
{
  const struct wf_driver *driver = gpu->driver;
  CUdeviceptr stack = 0;

  if (soft_stack
      && !wf_gpu_check (gpu, "cuMemAlloc",
                        driver->cuMemAlloc (&stack, CONSTRUCTOR_STACK)))
    return false;

  CUdeviceptr top = stack + CONSTRUCTOR_STACK;
  void *parameters[] = { &top };
  CUresult result = driver->cuLaunchKernel (function, 1, 1, 1, 1, 1, 1, 0, NULL,
                                            stack ? parameters : NULL, NULL);
  bool ran = wf_gpu_check (gpu, "cuLaunchKernel", result)
             && wf_gpu_check (gpu, "cuStreamSynchronize",
                              driver->cuStreamSynchronize (NULL));
  if (stack)
    driver->cuMemFree (stack);
  return ran;
}

/* Run the "ctors" or the "dtors", as WHICH says, if IMAGE has any.  */

static bool
run_list (const struct wf_image *image, const char *which)
{
  for (int openmp = 0; openmp < 2; openmp++)
    {
      char name[64];
      CUfunction function;

      snprintf (name, sizeof name, "__do_global_%s__entry%s", which,
                openmp ? "__mgomp" : "");

      CUresult result = image->gpu->driver->cuModuleGetFunction (
          &function, image->module, name);
      if (result != CUDA_ERROR_NOT_FOUND)
        return wf_gpu_check (image->gpu, "cuModuleGetFunction", result)
               && run_alone (image->gpu, function, openmp);
    }
  return true;
}

bool
wf_runtime_start (struct wf_image *image, const uint64_t *host_indirect)
{
  /* omp_get_wtime multiplies the GPU's clock by this.  */
  uint32_t khz = image->gpu->device->clock_khz;
  double tick = khz ? 1e-3 / khz : 0;

  image->started
      = wf_runtime_set (image, "__nvptx_clocktick", &tick)
        && (!host_indirect || map_indirect_functions (image, host_indirect))
        && run_list (image, "ctors");
  return image->started;
}

bool
wf_runtime_stop (struct wf_image *image)
{
  bool started = image->started;

  image->started = false;
  return !started || run_list (image, "dtors");
}
