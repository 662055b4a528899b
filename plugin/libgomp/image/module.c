/* Linking PTX, and loading it as an image's module.  */

#include "libgomp/image/module.h"

#include <string.h>

#include "libgomp/gcc-plugin.h"
#include "libgomp/settings.h"

enum
{
  LOG_SIZE = 16384
};

/* The driver writes to these for as long as the link exists.  */

struct linker
{
  CUlinkState state;
  void *values[8];
  char info[LOG_SIZE], errors[LOG_SIZE];
};

static int optimization_level = -1;

/* GOMP_NVPTX_JIT is a list of -O0 to -O4, with spaces between.  */

static void
read_jit_setting (void)
{
  const char *text = wf_setting ("GOMP_NVPTX_JIT");

  wf_libgomp.debug (0, "GOMP_NVPTX_JIT: %s\n", text ? text : "<Not defined>");
  for (; text && *(text += strspn (text, " ")); text += 3)
    {
      if (strcspn (text, " ") != 3 || strncmp (text, "-O", 2) != 0
          || !strchr ("01234", text[2]))
        {
          wf_libgomp.error ("Error parsing GOMP_NVPTX_JIT");
          return;
        }
      optimization_level = text[2] - '0';
    }
}

static CUresult
create_link (const struct wf_driver *driver, struct linker *linker,
             uint32_t max_registers)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, read_jit_setting);

  const struct
  {
    CUjit_option option;
    bool wanted;
    uintptr_t value;
  } all[] = {
    { CU_JIT_WALL_TIME, true, 0 },
    { CU_JIT_INFO_LOG_BUFFER, true, (uintptr_t) linker->info },
    { CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, true, LOG_SIZE - 1 },
    { CU_JIT_ERROR_LOG_BUFFER, true, (uintptr_t) linker->errors },
    { CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, true, LOG_SIZE - 1 },
    { CU_JIT_LOG_VERBOSE, true, 1 },
    { CU_JIT_OPTIMIZATION_LEVEL, optimization_level >= 0,
      (uintptr_t) optimization_level },
    { CU_JIT_MAX_REGISTERS, max_registers != 0, max_registers },
  };
  CUjit_option options[sizeof all / sizeof *all];
  unsigned count = 0;

  for (size_t i = 0; i < sizeof all / sizeof *all; i++)
    if (all[i].wanted)
      {
        options[count] = all[i].option;
        linker->values[count++] = (void *) all[i].value;
      }
  return driver->cuLinkCreate (count, options, linker->values, &linker->state);
}

/* This and the next three store in *CALL the name of the call that failed.  The
   lines for GOMP_DEBUG are those of GCC's plugin.  */

static CUresult
link_objects (const struct wf_driver *driver, struct linker *linker,
              const struct wf_link_input *input, void **cubin,
              const char **call)
{
  CUresult result = CUDA_SUCCESS;
  float milliseconds;
  size_t size;

  *call = "cuLinkAddData";
  for (size_t i = 0; i < input->count && !result; i++)
    {
      const struct wf_ptx_object *object = &input->objects[i];

      wf_libgomp.debug (0, "Loading:\n---\n%.*s\n---\n", (int) object->size,
                        object->text);
      result = driver->cuLinkAddData (linker->state, CU_JIT_INPUT_PTX,
                                      (void *) object->text, object->size, NULL,
                                      0, NULL, NULL);
    }
  if (result)
    return result;

  *call = "cuLinkComplete";
  wf_libgomp.debug (0, "Linking\n");
  result = driver->cuLinkComplete (linker->state, cubin, &size);
  memcpy (&milliseconds, &linker->values[0], sizeof milliseconds);
  wf_libgomp.debug (0, "Link complete: %fms\nLink log %s\n", milliseconds,
                    linker->info);
  return result;
}

static CUresult
find_kernel (struct wf_kernel *kernel, const char **call)
{
  const struct wf_driver *driver = kernel->image->gpu->driver;
  CUfunction function;
  int registers, max_threads;

  *call = "cuModuleGetFunction";
  CUresult result = driver->cuModuleGetFunction (
      &function, kernel->image->module, kernel->entry->name);
  if (result)
    return result;

  *call = "cuFuncGetAttribute";
  result = driver->cuFuncGetAttribute (&registers, CU_FUNC_ATTRIBUTE_NUM_REGS,
                                       function);
  if (!result)
    result = driver->cuFuncGetAttribute (
        &max_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
  if (!result)
    kernel->attributes = (struct warpfit_kernel){
      .size = sizeof kernel->attributes,
      .name = kernel->entry->name,
      .function = function,
      .registers = (uint32_t) registers,
      .max_threads = (uint32_t) max_threads,
    };
  return result;
}

static CUresult
find_symbols (struct wf_image *image, const char **call)
{
  const struct wf_gomp_image *data = image->data;
  CUresult result = CUDA_SUCCESS;

  for (unsigned i = 0; i < data->kernel_count; i++)
    if ((result = find_kernel (&image->kernels[i], call)))
      return result;

  *call = "cuModuleGetGlobal";
  for (unsigned i = 0; i < data->variable_count; i++)
    {
      result = wf_module_find (image, data->variables[i], &image->variables[i]);
      if (!image->variables[i].start)
        return result ? result : CUDA_ERROR_NOT_FOUND;
    }
  return wf_module_find (image,
                         wf_libgomp.major >= 13 ? "__gomp_additional_icvs"
                                                : "__gomp_device_num",
                         &image->icvs);
}

/* The old module goes first, so that the variables never exist twice.  */

static CUresult
replace_module (struct wf_image *image, const void *cubin, const char **call)
{
  CUmodule module;

  wf_module_unload (image);
  *call = "cuModuleLoadData";
  CUresult result = image->gpu->driver->cuModuleLoadData (&module, cubin);
  if (result)
    return result;

  image->module = module;
  if ((result = find_symbols (image, call)))
    wf_module_unload (image);
  return result;
}

bool
wf_module_load (struct wf_image *image, const struct wf_link_input *input,
                bool last)
{
  const struct wf_driver *driver = image->gpu->driver;
  struct linker linker = { 0 };
  const char *call = "cuLinkCreate";
  CUresult result = create_link (driver, &linker, input->max_registers);
  void *cubin;

  if (!result)
    {
      result = link_objects (driver, &linker, input, &cubin, &call);
      if (!result)
        result = replace_module (image, cubin, &call);
      driver->cuLinkDestroy (linker.state);
    }
  if (!result)
    return true;

  if (!last)
    wf_libgomp.debug (0, "Link error log %s\n%s error: %s\n", linker.errors,
                      call, wf_driver_strerror (driver, result));
  else if (*linker.errors)
    wf_libgomp.error ("Link error log %s\n", linker.errors);
  return last && wf_gpu_check (image->gpu, call, result);
}

CUresult
wf_module_find (const struct wf_image *image, const char *name,
                struct wf_gomp_range *range)
{
  CUdeviceptr address;
  size_t size;
  CUresult result = image->gpu->driver->cuModuleGetGlobal (&address, &size,
                                                           image->module, name);

  *range = result ? (struct wf_gomp_range){ 0, 0 }
                  : (struct wf_gomp_range){ address, address + size };
  return result == CUDA_ERROR_NOT_FOUND ? CUDA_SUCCESS : result;
}

CUresult
wf_module_unload (struct wf_image *image)
{
  CUmodule module = image->module;

  image->module = NULL;
  return module ? image->gpu->driver->cuModuleUnload (module) : CUDA_SUCCESS;
}
