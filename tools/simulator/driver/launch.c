/* Judging a launch.  What a driver would refuse is refused.  What it would
   accept, and GCC's code would then get wrong, is a fault: the launch seems to
   succeed, and the context gives an error from then on.  */

#include "internal.h"
#include "simulator/checks/defects.h"
#include "simulator/constructs.h"
#include "simulator/data-regions.h"
#include "simulator/driver/contexts.h"
#include "simulator/driver/device.h"
#include "simulator/libgomp.h"
#include "simulator/output.h"
#include "simulator/region.h"
#include "simulator/settings.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum
{
  /* The keys of cuLaunchKernel's last argument.  */
  EXTRA_BUFFER = 1,
  EXTRA_SIZE = 2,

  MAX_PARAMETER_BYTES = 32764,

  /* What GCC's code for the device takes for granted.  */
  MAX_WIDE_WORKERS = 15,
  MAX_OPENMP_WARPS = 32,
  STACK_BYTES = 128 * 1024,
  SHARED_HEAP_HEADER = 16
};

/* Those of GCC's kernels.  One of OpenACC has only the first.  */

struct parameters
{
  CUdeviceptr arguments, stacks;
  uint64_t stack_bytes;
};

struct launch
{
  CUfunction function;
  CUstream stream;
  uint32_t grid[3], block[3], shared;
  struct parameters parameters;
  struct wf_sim_kernel_run *run;
  struct wf_sim_block *arguments, *stacks;
  const char *verdict; /* The word for what is being looked for.  */
};

/* Say why LAUNCH is wrong, and return ERROR.  */

WF_SIM_PRINTF (3)
static CUresult
reject (const struct launch *launch, CUresult error, const char *format, ...)
{
  char reason[256];
  va_list ap;

  va_start (ap, format);
  vsnprintf (reason, sizeof reason, format, ap);
  va_end (ap);
  wf_sim_complain ("%s: kernel '%s' %s", launch->verdict,
                   launch->function->symbol->name, reason);
  return error;
}

static CUresult
check_hardware (const struct launch *launch)
{
  const struct wf_definition *symbol = launch->function->symbol;
  const uint32_t *required = symbol->routine->head.required_threads;
  const struct wf_sim_resources *uses = &launch->function->resources;
  const uint32_t *block = launch->block;

  for (int axis = 0; axis < 3; axis++)
    if (launch->grid[axis] - 1 >= wf_sim_grid_limit (axis))
      return reject (launch, CUDA_ERROR_INVALID_VALUE,
                     "has a grid of %u along %c; the GPU takes 1 to %u",
                     launch->grid[axis], "xyz"[axis], wf_sim_grid_limit (axis));
    else if (block[axis] - 1 >= wf_sim_block_limit (axis))
      return reject (launch, CUDA_ERROR_INVALID_VALUE,
                     "has a block of %u along %c; the GPU takes 1 to %u",
                     block[axis], "xyz"[axis], wf_sim_block_limit (axis));

  uint32_t threads = block[0] * block[1] * block[2];
  if (threads > wf_sim_settings.gpu.arch.threads_per_block)
    return reject (launch, CUDA_ERROR_INVALID_VALUE,
                   "has %u threads a block; the GPU takes %u", threads,
                   wf_sim_settings.gpu.arch.threads_per_block);
  if (required[0] && memcmp (required, block, sizeof launch->block) != 0)
    return reject (launch, CUDA_ERROR_INVALID_VALUE,
                   "has a block unlike its .reqntid");
  if (wf_sim_declared_threads (symbol)
      && threads > wf_sim_declared_threads (symbol))
    return reject (launch, CUDA_ERROR_INVALID_VALUE,
                   "has %u threads a block; its .maxntid allows %u", threads,
                   wf_sim_declared_threads (symbol));
  if (threads > uses->max_threads)
    return reject (launch, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
                   "has %u threads a block; its %u registers allow %u", threads,
                   uses->registers, uses->max_threads);
  if (launch->shared > launch->function->max_dynamic_shared)
    return reject (launch, CUDA_ERROR_INVALID_VALUE,
                   "asks for %u bytes of dynamic shared memory; it may have %u",
                   launch->shared, launch->function->max_dynamic_shared);
  return CUDA_SUCCESS;
}

/* Copy the parameters of KERNEL into its SLOTS: from POINTERS, or else from
   BUFFER, unless both are null.  Return how many bytes they take in a buffer.
 */

static size_t
gather_parameters (const struct wf_routine *kernel, void *const *pointers,
                   const char *buffer, uint64_t *slots)
{
  struct wf_ptx_span rest = kernel->head.parameters;
  struct wf_ptx_variable parameter;
  size_t end = 0;

  while (rest.length && wf_ptx_next_parameter (&rest, &parameter) > 0
         && end <= MAX_PARAMETER_BYTES)
    {
      size_t start = wf_round_up (end, parameter.align);

      if (pointers || buffer)
        memcpy (slots, pointers ? *pointers++ : buffer + start,
                parameter.bytes);
      slots += wf_max (
          1, (uint32_t) wf_divide_up (parameter.bytes, sizeof *slots));
      end = start + parameter.bytes;
    }
  return end;
}

/* Read the kernel's parameters from POINTERS or from EXTRA.  */

static CUresult
read_parameters (struct launch *launch, void **pointers, void **extra)
{
  const struct wf_routine *kernel = launch->function->symbol->routine;
  uint64_t *slots = launch->run->parameters;
  size_t wanted = gather_parameters (kernel, NULL, NULL, slots);
  const void *buffer = NULL;
  const size_t *size = NULL;

  if (wanted == 0)
    return CUDA_SUCCESS;
  for (; extra && *extra; extra += 2)
    if ((uintptr_t) extra[0] == EXTRA_BUFFER)
      buffer = extra[1];
    else if ((uintptr_t) extra[0] == EXTRA_SIZE)
      size = extra[1];
  if (pointers ? buffer != NULL : !buffer || !size)
    return reject (launch, CUDA_ERROR_INVALID_VALUE,
                   "must be given its parameters in exactly one way");
  if (wanted > MAX_PARAMETER_BYTES)
    return reject (launch, CUDA_ERROR_INVALID_VALUE,
                   "has more than %d bytes of parameters", MAX_PARAMETER_BYTES);
  if (!pointers && *size != wanted)
    return reject (launch, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
                   "takes %zu bytes of parameters, not %zu", wanted, *size);

  gather_parameters (kernel, pointers, buffer, slots);
  if (launch->function->language != WF_SIM_NOT_GCC)
    memcpy (&launch->parameters, slots,
            wf_min (sizeof launch->parameters,
                    kernel->parameter_slots * sizeof *slots));
  return CUDA_SUCCESS;
}

static CUresult
check_openacc (const struct launch *launch)
{
  const struct CUfunc_st *function = launch->function;

  /* The image has only the low 16 bits of a count of gangs.  */
  const struct
  {
    const char *name;
    uint32_t compiled, launched;
  } axes[] = { { "num_gangs", function->gangs, launch->grid[0] },
               { "num_workers", function->workers, launch->block[1] },
               { "vector_length", function->vector, launch->block[0] } };

  /* Where several gangs share a block, they are along the workers' axis.  */
  bool packed
      = function->workers == 1 && function->symbol->routine->reads_worker;

  for (size_t i = packed ? 2 : 0; i < 3; i++)
    if (axes[i].compiled && axes[i].compiled != (uint16_t) axes[i].launched)
      return reject (launch, CUDA_ERROR_LAUNCH_FAILED,
                     "was compiled for %s(%u) and launched with %u",
                     axes[i].name, axes[i].compiled, axes[i].launched);
  if (launch->block[0] > WF_WARP_SIZE && launch->block[1] > MAX_WIDE_WORKERS)
    return reject (launch, CUDA_ERROR_LAUNCH_FAILED,
                   "needs a barrier for each of %u workers, and has %d",
                   launch->block[1], MAX_WIDE_WORKERS);
  return CUDA_SUCCESS;
}

/* Return the block of SIZE bytes at ADDRESS if the kernel can reach it.  */

static struct wf_sim_block *
reachable (const struct launch *launch, CUdeviceptr address, size_t size)
{
  struct wf_sim_block *block = wf_sim_block_at (address, size);

  return block
                 && (block->space == WF_SIM_PINNED
                     || block->object.context
                            == launch->function->object.context)
             ? block
             : NULL;
}

static CUresult
check_openmp (struct launch *launch)
{
  const struct CUmod_st *module = launch->function->module;
  uint64_t warps = (uint64_t) launch->grid[0] * launch->block[1];
  uint64_t each = launch->parameters.stack_bytes, bytes;

  if (launch->block[0] != WF_WARP_SIZE || launch->block[1] > MAX_OPENMP_WARPS)
    return reject (launch, CUDA_ERROR_LAUNCH_FAILED,
                   "needs a block of 32 by at most 32, not %u by %u",
                   launch->block[0], launch->block[1]);
  if (!wf_sim_settings.on_host && launch->grid[0] > 1
      && !launch->function->symbol->routine->reaches.teams)
    return reject (
        launch, CUDA_ERROR_LAUNCH_FAILED,
        "has no teams construct, so each of its %u blocks would run the region",
        launch->grid[0]);
  if (module->has_shared_heap && launch->shared < SHARED_HEAP_HEADER)
    return reject (launch, CUDA_ERROR_ILLEGAL_ADDRESS,
                   "writes %d bytes of dynamic shared memory, and has %u",
                   SHARED_HEAP_HEADER, launch->shared);
  if (each < STACK_BYTES)
    return reject (launch, CUDA_ERROR_ILLEGAL_ADDRESS,
                   "needs stacks of %d bytes, not %" PRIu64, STACK_BYTES, each);
  if (!__builtin_mul_overflow (warps, each, &bytes))
    launch->stacks = reachable (launch, launch->parameters.stacks, bytes);
  if (!launch->stacks)
    return reject (launch, CUDA_ERROR_ILLEGAL_ADDRESS,
                   "has short or freed stacks for its %" PRIu64 " warps",
                   warps);
  if (wf_sim_may_overtake (launch->stream, module->last_openmp))
    return reject (launch, CUDA_ERROR_LAUNCH_FAILED,
                   "may overlap another OpenMP kernel of its module");
  if (wf_sim_may_overtake (launch->stream, launch->stacks->stack_user))
    return reject (launch, CUDA_ERROR_LAUNCH_FAILED,
                   "may overlap another kernel that has the same stacks");
  return CUDA_SUCCESS;
}

static CUresult
check_region (struct launch *launch)
{
  if (launch->grid[1] != 1 || launch->grid[2] != 1 || launch->block[2] != 1)
    return reject (launch, CUDA_ERROR_LAUNCH_FAILED,
                   "is launched along an axis that GCC's code does not read");

  if (launch->parameters.arguments)
    {
      launch->arguments = reachable (launch, launch->parameters.arguments, 1);
      if (!launch->arguments)
        return reject (launch, CUDA_ERROR_ILLEGAL_ADDRESS,
                       "has an argument block that is freed or not on its"
                       " GPU");
    }
  if (launch->function->language == WF_SIM_OPENACC)
    return check_openacc (launch);

  /* A kernel that has been rid of the device's libgomp has none of its needs.
   */
  return launch->function->symbol->routine->reaches.openmp
             ? check_openmp (launch)
             : CUDA_SUCCESS;
}

/* Judge a kernel that has no host version to run.  To skip one of GCC's in
   silence would give wrong results.  */

static CUresult
check_stranger (const struct launch *launch)
{
  static bool told;
  const char *name = launch->function->symbol->name;

  if (launch->function->module->is_image)
    return CUDA_SUCCESS;
  if (launch->function->language != WF_SIM_NOT_GCC
      && wf_sim_libgomp (WF_SIM_GOMP_REGISTER))
    return reject (launch, CUDA_ERROR_LAUNCH_FAILED,
                   "has no host version to run; is the simulator in"
                   " LD_PRELOAD?");
  if (!told)
    wf_sim_remark ("kernels that are not GCC's, such as '%s', are checked but"
                   " not run under --execute host",
                   name);
  told = true;
  return CUDA_SUCCESS;
}

/* Note what the kernel that ends at END will be using until then.  */

static void
reserve (const struct launch *launch, struct wf_sim_mark end)
{
  struct wf_sim_block *arguments = launch->arguments;

  if (arguments)
    {
      arguments->has_many_readers |= arguments->reader.stream != end.stream
                                     && !wf_sim_is_past (arguments->reader);
      arguments->reader = end;
    }
  if (launch->stacks)
    launch->stacks->stack_user = launch->function->module->last_openmp = end;
}

/* Make room for the kernel's parameters, and note what the program has mapped
   for it.  */

static struct wf_sim_kernel_run *
new_run (const struct launch *launch)
{
  CUfunction function = launch->function;
  size_t slots = function->symbol->routine->parameter_slots;
  const struct wf_sim_construct *construct = wf_sim_construct ();
  size_t count = construct->region == function->region ? construct->count : 0;
  struct wf_sim_kernel_run *run
      = calloc (1, sizeof *run + slots * sizeof *run->parameters
                       + count * sizeof *run->mappings);

  if (!run)
    return NULL;
  run->function = function;
  memcpy (run->grid, launch->grid, sizeof run->grid);
  memcpy (run->block, launch->block, sizeof run->block);
  run->dynamic_shared = launch->shared;
  run->origin = construct->origin;
  run->mappings = (struct wf_mapping *) (run->parameters + slots);
  run->mapping_count = count;
  for (size_t i = 0; i < count; i++)
    {
      run->mappings[i] = wf_sim_mapping (construct, i);
      run->mappings[i].within = wf_sim_named_array (run->mappings[i].host);
    }
  return run;
}

static void
enqueue (const struct launch *launch, struct wf_sim_duration *time)
{
  CUfunction function = launch->function;

  *time
      = wf_sim_next_time (&function->script, launch->grid[0], launch->block[1]);
  launch->run->work = (struct wf_sim_work){
    .run = !wf_sim_settings.on_host ? wf_sim_run_code
           : function->region       ? wf_sim_run_region
                                    : NULL,
    .needs_thread = launch->stacks && wf_sim_has_mailbox (function->module),
    .watches_clock = !wf_sim_settings.on_host
                     && function->symbol->routine->reaches.reads_clock,
    .duration_ns = time->ns,
    .arguments = launch->parameters.arguments
  };
  launch->run->stacks = launch->stacks ? launch->parameters.stacks : 0;
  launch->run->stack_bytes = launch->parameters.stack_bytes;
  function->object.context->last_launched = function;
  reserve (launch, wf_sim_enqueue (launch->stream, &launch->run->work));
  wf_sim_count (WF_SIM_LAUNCHES, 1);
  wf_sim_note_launch ();
  wf_sim_make_room (launch->stream);
}

static CUresult
judge (struct launch *launch, void **pointers, void **extra,
       struct wf_sim_duration *time)
{
  CUfunction function = launch->function;
  bool runs = !wf_sim_settings.on_host || function->region;
  CUresult fault = CUDA_SUCCESS;

  launch->verdict = "refused";
  CUresult result = check_hardware (launch);
  if (result == CUDA_SUCCESS && !(launch->run = new_run (launch)))
    result = CUDA_ERROR_OUT_OF_MEMORY;
  if (result == CUDA_SUCCESS && runs)
    result = read_parameters (launch, pointers, extra);

  launch->verdict = "fault";
  if (result == CUDA_SUCCESS && !runs)
    fault = check_stranger (launch);
  else if (result == CUDA_SUCCESS && function->language != WF_SIM_NOT_GCC)
    fault = check_region (launch);

  if (fault != CUDA_SUCCESS)
    function->object.context->fault = fault;
  if (result == CUDA_SUCCESS && fault == CUDA_SUCCESS)
    enqueue (launch, time);
  else
    free (launch->run);
  return result;
}

CUresult
wf_sim_cuLaunchKernel (CUfunction function, unsigned grid_x, unsigned grid_y,
                       unsigned grid_z, unsigned block_x, unsigned block_y,
                       unsigned block_z, unsigned shared, CUstream stream,
                       void **parameters, void **extra)
{
  CUresult result = wf_sim_find_stream (&stream);

  if (result != CUDA_SUCCESS)
    return result;
  if (!wf_sim_is (function, WF_SIM_FUNCTIONS)
      || !wf_is_kernel (function->symbol)
      || function->object.context != wf_sim_current ()
      || stream->object.context != wf_sim_current ())
    return CUDA_ERROR_INVALID_HANDLE;

  struct launch launch = { .function = function,
                           .stream = stream,
                           .grid = { grid_x, grid_y, grid_z },
                           .block = { block_x, block_y, block_z },
                           .shared = shared };
  struct wf_sim_duration time = { 0 };
  uint64_t number = stream->number;

  result = judge (&launch, parameters, extra, &time);
  if (wf_sim_settings.trace >= 0 && wf_sim_is (function, WF_SIM_FUNCTIONS))
    wf_sim_detail (" name=%s grid=%u,%u,%u block=%u,%u,%u shared=%u"
                   " stream=%" PRIu64 " registers=%u arguments=%#llx"
                   " ns=%" PRIu64 " ideal_ns=%" PRIu64,
                   function->symbol->name, grid_x, grid_y, grid_z, block_x,
                   block_y, block_z, shared, number,
                   function->resources.registers, launch.parameters.arguments,
                   time.ns, time.ideal_ns);
  return result;
}
