/* Running a kernel's own code on a simulated GPU.  */

#include "simulator/execute.h"

#include "simulator/checks/arrays.h"
#include "simulator/checks/defects.h"
#include "simulator/driver/contexts.h"
#include "simulator/driver/device.h"
#include "simulator/output.h"
#include "simulator/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum
{
  HEAP_ALIGNMENT = 16
};

static const struct wf_reporter reporter
    = { wf_sim_show_defect, wf_sim_keep_place, wf_sim_note_source };

static bool
describe (const struct wf_sim_kernel_run *run, const struct wf_sim_block *block,
          struct wf_region *region)
{
  if (!block)
    return false;
  *region = block->region;
  region->fresh = run->origin.number && region->construct == run->origin.number;
  region->foreign = block->space != WF_SIM_PINNED
                    && block->object.context != run->function->object.context;
  return true;
}

static bool
find (void *run, uint64_t address, struct wf_region *region)
{
  pthread_mutex_lock (&wf_sim_lock);
  bool found = describe (run, wf_sim_any_block_at (address), region);
  pthread_mutex_unlock (&wf_sim_lock);
  return found;
}

static bool
nearest (void *data, uint64_t address, struct wf_region *region)
{
  const struct wf_sim_kernel_run *run = data;

  pthread_mutex_lock (&wf_sim_lock);
  bool found = describe (
      run, wf_sim_nearest_block (run->function->object.context, address),
      region);
  pthread_mutex_unlock (&wf_sim_lock);
  return found;
}

static uint64_t
allocate (void *data, uint64_t size)
{
  const struct wf_sim_kernel_run *run = data;
  CUcontext context = run->function->object.context;
  const struct wf_sim_block *block = NULL;

  pthread_mutex_lock (&wf_sim_lock);
  size_t limit = context->limits[WF_SIM_HEAP_LIMIT];
  if (size <= limit && context->heap_bytes <= limit - size)
    block = wf_sim_new_block (context, WF_SIM_HEAP, size ? size : 1,
                              HEAP_ALIGNMENT);
  uint64_t address = block ? block->base : 0;
  pthread_mutex_unlock (&wf_sim_lock);
  return address;
}

static bool
release (void *run, uint64_t address)
{
  (void) run;
  pthread_mutex_lock (&wf_sim_lock);
  struct wf_sim_block *block = wf_sim_block_at (address, 1);
  bool valid = block && block->space == WF_SIM_HEAP && block->base == address;
  if (valid)
    wf_sim_release (&block->object);
  pthread_mutex_unlock (&wf_sim_lock);
  return valid;
}

static void
fail (CUfunction function, enum wf_outcome outcome, const char *message)
{
  CUcontext context = function->object.context;

  if (message)
    wf_sim_complain_at_length ("fault", message);
  else
    wf_sim_complain ("the host has no memory to run kernel '%s'",
                     function->symbol->name);
  context->kernel_failed = true;
  if (context->fault == CUDA_SUCCESS)
    context->fault = outcome == WF_BAD_ADDRESS ? CUDA_ERROR_ILLEGAL_ADDRESS
                     : outcome == WF_ABORTED   ? CUDA_ERROR_LAUNCH_FAILED
                                               : CUDA_ERROR_OUT_OF_MEMORY;
  if (function->language != WF_SIM_NOT_GCC)
    wf_sim_note_fault ();
}

/* Without its reduction, a loop may have been removed by the compiler.  */

static bool
has_effect (const struct wf_routine *kernel)
{
  for (size_t i = 0; i < kernel->code.count; i++)
    switch (kernel->code.items[i].opcode)
      {
      case WF_OP_STORE:
      case WF_OP_ATOMIC:
      case WF_OP_CALL:
      case WF_OP_TRAP:
      case WF_OP_CLOCK:
        return true;
      default:
        break;
      }
  return false;
}

void
wf_sim_run_code (struct wf_sim_work *work)
{
  struct wf_sim_kernel_run *run = (struct wf_sim_kernel_run *) work;
  CUfunction function = run->function;
  struct wf_kernel_launch launch
      = { .program = &function->module->code.program,
          .kernel = function->symbol,
          .dynamic_shared = run->dynamic_shared,
          .parameters = run->parameters,
          .memory = { run, find, nearest, allocate, release },
          .stacks = run->stacks,
          .stack_bytes = run->stack_bytes,
          .mappings = run->mappings,
          .mapping_count = run->mapping_count,
          .packed = function->workers == 1,
          .check_races = wf_sim_settings.check_races,
          .check_data = wf_sim_settings.check_data,
          .rejoins_late = wf_sim_settings.rejoins_late,
          .all_cores = wf_sim_settings.all_cores,
          .waits_for_host = work->needs_thread,
          .reporter = &reporter };

  memcpy (launch.grid, run->grid, sizeof launch.grid);
  memcpy (launch.block, run->block, sizeof launch.block);
  pthread_mutex_lock (&wf_sim_lock);
  launch.stack_limit = function->object.context->limits[WF_SIM_STACK_LIMIT];
  launch.heap_limit = function->object.context->limits[WF_SIM_HEAP_LIMIT];
  launch.heap_used = function->object.context->heap_bytes;
  launch.profiles = !(function->runs & (function->runs + 1));
  function->runs++;
  if (run->mapping_count && function->symbol->routine->parameter_slots
      && run->parameters[0] % sizeof (uint64_t) == 0
      && wf_sim_block_at (run->parameters[0],
                          run->mapping_count * sizeof (uint64_t)))
    wf_sim_record_arrays (&run->origin, run->mappings,
                          wf_sim_pointer (run->parameters[0]),
                          run->mapping_count);
  launch.resident_blocks
      = wf_sim_settings.gpu.sm_count
        * wf_sim_blocks_per_sm (function,
                                run->block[0] * run->block[1] * run->block[2],
                                run->dynamic_shared);
  pthread_mutex_unlock (&wf_sim_lock);

  struct wf_execution execution = wf_execute (&launch);

  pthread_mutex_lock (&wf_sim_lock);
  if (launch.check_races && function->language == WF_SIM_OPENACC
      && !function->counts.warp_instructions
      && !has_effect (function->symbol->routine))
    wf_sim_warn_of_no_effect (function->symbol->name, run->origin.directive);
  wf_add_counts (&function->counts, &execution.counts);
  if (execution.profile
      && (!function->profile
          || function->profile->steps < execution.profile->steps))
    {
      free (function->profile);
      function->profile = execution.profile;
    }
  else
    free (execution.profile);
  work->real_ns = execution.watched_cycles * 1000 / (WF_SIM_CLOCK_KHZ / 1000);
  if (execution.outcome != WF_FINISHED)
    fail (function, execution.outcome, execution.message);
  pthread_mutex_unlock (&wf_sim_lock);
  free (execution.message);
}

/* Say which kernel FUNCTION is.  One of OpenMP has its lines in a callee.  */

static void
put_kernel (FILE *out, CUfunction function)
{
  const struct wf_linked_code *program = &function->module->code.program;
  const struct wf_definition *kernel = function->symbol;
  const struct wf_source *source = kernel->routine->first_line;

  for (size_t i = 0; !source->line && i < kernel->references.count; i++)
    {
      const struct wf_definition *callee
          = &program->symbols.items[kernel->references.items[i].symbol];

      if (callee->routine && callee->module == kernel->module)
        source = callee->routine->first_line;
    }

  fprintf (out, "\n  it follows kernel '%s'", kernel->name);
  if (!wf_put_source (out, program, kernel->module, source->file, source->line))
    fputs ("; compile and link with -g to see the source line", out);
}

void
wf_sim_report_read_only (CUcontext context, CUdeviceptr to, CUdeviceptr from,
                         size_t size)
{
  const struct wf_sim_block *block = wf_sim_block_at (from, size);
  char *text = NULL;
  size_t length;
  FILE *out = open_memstream (&text, &length);

  if (!out)
    return;
  fprintf (out,
           "a copy back of %zu bytes to %#llx is into read-only memory, or"
           " none that the host has",
           size, to);
  if (wf_sim_is (context->last_launched, WF_SIM_FUNCTIONS))
    put_kernel (out, context->last_launched);
  if (block)
    fprintf (out, "\n  it is from a block of %llu bytes at %#llx",
             (unsigned long long) block->region.size, block->base);
  fputs ("\n  a constant, such as a literal that Fortran passes as an argument,"
         " cannot be copied back: name it in copyin, firstprivate or map(to:)",
         out);
  if (fclose (out) == 0)
    wf_sim_complain_at_length ("fault", text);
  free (text);
}
