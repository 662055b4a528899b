/* Loading modules, and finding their kernels and variables.  */

#include "simulator/driver/module.h"

#include "simulator/driver/contexts.h"
#include "simulator/output.h"
#include "simulator/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void
destroy_module (void *object)
{
  CUmodule module = object;

  for (size_t i = 0; i < module->code.program.symbols.count; i++)
    {
      const struct wf_definition *symbol
          = &module->code.program.symbols.items[i];

      if (symbol->loaded && symbol->is_function)
        {
          wf_sim_release (symbol->loaded);
          free (((CUfunction) symbol->loaded)->profile);
          free (symbol->loaded);
        }
      else if (symbol->loaded)
        wf_sim_free_block (symbol->loaded);
    }
  for (size_t i = 0; i < module->twin_count; i++)
    free (module->twins[i].device_before);
  free (module->twins);
  wf_sim_free_code (&module->code);
  free (module);
}

/* Find the function NAME, and make its handle if this is the first time.  It
   need not be a kernel: GCC's plugin asks for those of reverse offloads.  */

static CUresult
find_function (CUmodule module, const char *name, CUfunction *result)
{
  struct wf_definition *symbol
      = wf_find_definition (&module->code.program, name);

  if (!symbol || !symbol->routine)
    return CUDA_ERROR_NOT_FOUND;
  if (!symbol->loaded)
    {
      CUfunction function = calloc (1, sizeof *function);

      if (!function
          || !wf_sim_adopt (&function->object, WF_SIM_FUNCTIONS,
                            module->object.context, NULL))
        {
          free (function);
          return CUDA_ERROR_OUT_OF_MEMORY;
        }
      function->module = module;
      function->symbol = symbol;
      function->resources = wf_sim_resources (&module->code, symbol);
      function->max_dynamic_shared = wf_sim_settings.gpu.arch.smem_per_block
                                     - function->resources.static_shared;
      function->carveout = -1;
      function->language = symbol->routine->reaches.openmp ? WF_SIM_OPENMP
                           : strstr (name, "$_omp_fn$")    ? WF_SIM_OPENACC
                                                           : WF_SIM_NOT_GCC;
      wf_sim_start_script (&function->script,
                           wf_sim_rule_for (&wf_sim_settings.times, name),
                           name);
      symbol->loaded = function;
    }
  *result = symbol->loaded;
  return CUDA_SUCCESS;
}

static bool
find_variable (CUmodule module, const char *name, char **storage, size_t *size)
{
  const struct wf_definition *symbol
      = wf_find_definition (&module->code.program, name);

  if (!symbol || !wf_needs_storage (symbol))
    return false;
  *storage = wf_sim_pointer (symbol->address);
  *size = symbol->variable.bytes;
  return true;
}

/* Give each variable its memory and its initial value.  */

static CUresult
place_variables (CUmodule module)
{
  struct wf_linked_code *program = &module->code.program;

  for (size_t i = 0; i < program->symbols.count; i++)
    {
      struct wf_definition *symbol = &program->symbols.items[i];

      if (!wf_needs_storage (symbol))
        continue;

      struct wf_sim_block *block
          = symbol->variable.bytes > wf_sim_settings.gpu.memory_bytes
                ? NULL
                : wf_sim_new_block (
                    module->object.context, WF_SIM_GLOBAL,
                    symbol->variable.bytes ? symbol->variable.bytes : 1,
                    symbol->variable.align);
      if (!block)
        return CUDA_ERROR_OUT_OF_MEMORY;
      block->region.name = symbol->name;
      if (symbol->variable.space == WF_PTX_CONST)
        block->region.kind = WF_REGION_CONSTANT;
      else if (wf_in_runtime (program, symbol))
        block->region.kind = WF_REGION_RUNTIME;
      symbol->address = block->base;
      symbol->loaded = block;
    }
  wf_relocate (program);
  return CUDA_SUCCESS;
}

static CUresult
bind_kernels (CUmodule module, const struct wf_sim_image *image)
{
  for (size_t i = 0; i < image->code->kernel_count; i++)
    {
      const struct wf_sim_image_kernel *kernel = &image->code->kernels[i];
      CUfunction function;
      CUresult result = find_function (module, kernel->name, &function);

      if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return result;
      if (result != CUDA_SUCCESS)
        continue;
      function->language = kernel->vector ? WF_SIM_OPENACC : WF_SIM_OPENMP;
      function->region = image->regions[i];
      function->gangs = kernel->gangs;
      function->workers = kernel->workers;
      function->vector = kernel->vector;
    }
  return CUDA_SUCCESS;
}

static CUresult
bind_variables (CUmodule module, const struct wf_sim_image *image)
{
  module->twins
      = calloc (image->code->variable_count + 1, sizeof *module->twins);
  if (!module->twins)
    return CUDA_ERROR_OUT_OF_MEMORY;

  for (size_t i = 0; i < image->code->variable_count; i++)
    {
      const struct wf_sim_host_variable *host = &image->variables[i];
      char *storage;
      size_t size;

      /* libgomp will refuse an image with a mismatch.  */
      if (!find_variable (module, image->code->variable_names[i], &storage,
                          &size)
          || host->size == 0
          || size != (host->is_link ? sizeof (void *) : host->size))
        continue;

      /* The host's initial value has the addresses that regions will use.  */
      if (host->initial)
        memcpy (storage, host->initial, size);

      char *spare = calloc (2, host->size);
      if (!spare)
        return CUDA_ERROR_OUT_OF_MEMORY;
      module->twins[module->twin_count++]
          = (struct wf_sim_twin){ .host = host->address,
                                  .size = host->size,
                                  .is_link = host->is_link,
                                  .storage = storage,
                                  .device_before = spare,
                                  .host_before = spare + host->size };
    }
  return CUDA_SUCCESS;
}

/* Return the storage of the variable NAME if it has at least SIZE bytes.  */

static char *
runtime_variable (CUmodule module, const char *name, size_t size)
{
  char *storage;
  size_t found;

  return find_variable (module, name, &storage, &found) && found >= size
             ? storage
             : NULL;
}

/* Prepare for running the host's versions of the regions.  */

static void
bind_runtime (CUmodule module, const struct wf_sim_image *image)
{
  size_t count = image->code->kernel_count;
  uint64_t *table = (uint64_t *) runtime_variable (
      module, "$offload_func_table", count * sizeof *table);

  /* A reverse offload's address on the device is its address on the host.  */
  for (size_t i = 0; table && i < count; i++)
    if (table[i])
      table[i] = (uintptr_t) image->regions[i];

  module->device_number
      = runtime_variable (module, "__gomp_additional_icvs", sizeof (int));
  if (!module->device_number)
    module->device_number
        = runtime_variable (module, "__gomp_device_num", sizeof (int));
}

static CUresult
bind_image (CUmodule module)
{
  const struct wf_sim_image *image = wf_sim_image (module->code.binary->image);

  module->mailbox_pointer
      = runtime_variable (module, "__gomp_rev_offload_var", sizeof (void *));
  if (!image)
    return CUDA_SUCCESS;
  module->is_image = true;
  module->has_shared_heap = image->has_shared_heap;

  CUresult result = bind_kernels (module, image);
  if (result != CUDA_SUCCESS || !wf_sim_settings.on_host)
    return result;
  bind_runtime (module, image);
  return bind_variables (module, image);
}

bool
wf_sim_has_mailbox (const struct CUmod_st *module)
{
  return module->mailbox_pointer && *(void *const *) module->mailbox_pointer;
}

/* Return a binary of DATA, which is one already or else PTX, or null.  */

static struct wf_sim_binary *
own_binary (const char *data)
{
  size_t size;

  if (strcmp (data, WF_SIM_MAGIC) != 0)
    return wf_sim_pack (&data, &data, 1, 0);
  memcpy (&size, data + offsetof (struct wf_sim_binary, size), sizeof size);

  struct wf_sim_binary *binary = malloc (size);
  return binary ? memcpy (binary, data, size) : NULL;
}

static CUresult
compile (struct wf_sim_code *code, const char *data)
{
  char log[1024] = "";

  if (strcmp (data, WF_SIM_MAGIC) == 0 && wf_sim_take_linked_code (data, code))
    return CUDA_SUCCESS;
  code->binary = own_binary (data);
  if (!code->binary)
    return CUDA_ERROR_OUT_OF_MEMORY;

  /* This call has no log to put the reason in.  */
  CUresult result = wf_sim_compile (code, log, sizeof log);
  if (*log)
    wf_sim_complain ("refused: %s", log);
  return result;
}

CUresult
wf_sim_cuModuleLoadData (CUmodule *handle, const void *data)
{
  CUresult result = CUDA_ERROR_OUT_OF_MEMORY;

  if (!handle || !data)
    return CUDA_ERROR_INVALID_VALUE;

  CUmodule module = calloc (1, sizeof *module);
  if (!module)
    return result;
  module->object.context = wf_sim_current ();
  result = compile (&module->code, data);
  if (result == CUDA_SUCCESS)
    result = wf_sim_usable (wf_sim_current ());
  if (result == CUDA_SUCCESS)
    result = place_variables (module);
  if (result == CUDA_SUCCESS)
    result = bind_image (module);
  if (result == CUDA_SUCCESS
      && !wf_sim_adopt (&module->object, WF_SIM_MODULES, wf_sim_current (),
                        destroy_module))
    result = CUDA_ERROR_OUT_OF_MEMORY;

  if (result == CUDA_SUCCESS)
    *handle = module;
  else
    destroy_module (module);
  return result;
}

CUresult
wf_sim_cuModuleLoad (CUmodule *module, const char *file)
{
  FILE *in = file ? fopen (file, "re") : NULL;
  char *text = NULL;
  size_t room = 0;

  if (!in)
    return file ? WF_SIM_FILE_NOT_FOUND : CUDA_ERROR_INVALID_VALUE;

  CUresult result = getdelim (&text, &room, '\0', in) > 0
                            && strcmp (text, WF_SIM_MAGIC) != 0
                        ? wf_sim_cuModuleLoadData (module, text)
                        : WF_SIM_INVALID_IMAGE;
  free (text);
  fclose (in);
  return result;
}

CUresult
wf_sim_cuModuleUnload (CUmodule module)
{
  if (wf_sim_is (module, WF_SIM_MODULES))
    wf_sim_finish_context (module->object.context);
  if (!wf_sim_is (module, WF_SIM_MODULES))
    return CUDA_ERROR_INVALID_HANDLE;
  wf_sim_release (&module->object);
  return CUDA_SUCCESS;
}

CUresult
wf_sim_cuModuleGetFunction (CUfunction *function, CUmodule module,
                            const char *name)
{
  if (!function || !name)
    return CUDA_ERROR_INVALID_VALUE;
  if (!wf_sim_is (module, WF_SIM_MODULES))
    return CUDA_ERROR_INVALID_HANDLE;
  return find_function (module, name, function);
}

CUresult
wf_sim_cuModuleGetGlobal (CUdeviceptr *address, size_t *size, CUmodule module,
                          const char *name)
{
  char *storage;
  size_t bytes;

  if (!name)
    return CUDA_ERROR_INVALID_VALUE;
  if (!wf_sim_is (module, WF_SIM_MODULES))
    return CUDA_ERROR_INVALID_HANDLE;

  if (!find_variable (module, name, &storage, &bytes))
    return CUDA_ERROR_NOT_FOUND;
  if (address)
    *address = (uintptr_t) storage;
  if (size)
    *size = bytes;
  return CUDA_SUCCESS;
}
