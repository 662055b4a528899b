/* The attempts to load an image.

   First changes are given up until it loads: the passes, one at a time, and
   then the user's cap on registers.  Then it is refitted, if a kernel has too
   many registers for a size that was compiled into it: by directives, and if
   those do not link, by a cap on the whole link as well (passes/refit.c).

   Nothing runs in a module, and libgomp sees none of it, until the last
   attempt has been made.  */

#include "libgomp/image/ladder.h"

#include <stdlib.h>

#include "libgomp/gcc-plugin.h"
#include "libgomp/image/module.h"
#include "libgomp/layer.h"
#include "occupancy/calculator.h"
#include "support/arithmetic.h"

/* What one attempt changes.  */

struct changes
{
  uint32_t disabled;  /* A set of passes.  */
  uint32_t user_cap;  /* WARPFIT_MAX_REGISTERS, or zero.  */
  bool refit;         /* Bound the kernels that have unfitted_registers.  */
  uint32_t refit_cap; /* A cap in place of the user's, or zero.  */
};

/* Return the least block that KERNEL can be launched with, or 0 for OpenMP.  */

static uint32_t
least_threads (const struct wf_kernel *kernel)
{
  const unsigned short *dim = kernel->entry->dim;

  return wf_max (dim[WF_WORKER], 1) * dim[WF_VECTOR];
}

/* Return what the passes are told of KERNEL in an attempt with CHANGES.  */

static struct wf_pass_kernel
pass_input (const struct wf_kernel *kernel, struct changes changes)
{
  const unsigned short *dim = kernel->entry->dim;
  uint32_t registers = kernel->attributes.registers;
  struct wf_pass_kernel input = { .name = kernel->entry->name,
                                  .gangs = dim[WF_GANG],
                                  .workers = dim[WF_WORKER],
                                  .vector_length = dim[WF_VECTOR] };

  if (changes.refit && kernel->unfitted_registers)
    {
      input.fit_block[0] = dim[WF_VECTOR];
      input.fit_block[1] = wf_max (dim[WF_WORKER], 1);
    }
  else if (changes.refit_cap && registers > changes.refit_cap)
    input.keep_registers = registers;
  return input;
}

static bool
checks_races (const struct wf_gpu *gpu)
{
  const char *checks = wf_setting ("WARPFIT_SIM_CHECK");

  return wf_gpu_is_simulated (gpu) && checks
         && (strstr (checks, "races") || strstr (checks, "all"));
}

/* Fill *RUN for IMAGE with CHANGES, and make it.  The caller frees its kernels.
   Return false if memory runs out.  */

static bool
make_ptx (const struct wf_image *image, struct changes changes,
          struct wf_pass_run *run)
{
  const struct wf_gomp_image *data = image->data;
  const struct wf_arch *arch = &image->gpu->device->arch;

  *run = (struct wf_pass_run){
    .ir = image->code ? image->code->ir : NULL,
    .target = 10u * arch->major + arch->minor,
    .disabled = changes.disabled,
    .checks_races = checks_races (image->gpu),
    .bounds_teams = wf_environment_bounds_teams (wf_libgomp.major),
    .kernels = calloc (data->kernel_count + 1, sizeof *run->kernels),
    .variables = data->variables,
    .variable_count = data->variable_count,
  };
  for (; run->kernels && run->kernel_count < data->kernel_count;
       run->kernel_count++)
    run->kernels[run->kernel_count]
        = pass_input (&image->kernels[run->kernel_count], changes);
  return run->kernels && run->ir && wf_run_passes (run);
}

/* Record in IMAGE's kernels what RUN did to them, which was LOADED or not.
   Return the set of passes that applied.  */

static uint32_t
record (struct wf_image *image, const struct wf_pass_run *run, bool loaded)
{
  uint32_t applied = 0;

  for (unsigned i = 0; i < image->data->kernel_count; i++)
    {
      struct wf_kernel *kernel = &image->kernels[i];
      struct wf_pass_kernel result = i < run->kernel_count
                                         ? run->kernels[i]
                                         : (struct wf_pass_kernel){ 0 };

      for (enum wf_pass pass = 0; pass < WF_PASSES; pass++)
        if (result.remarks[pass].applied)
          {
            applied |= 1u << pass;
            kernel->unlinked_passes |= (uint32_t) !loaded << pass;
          }
        else if (kernel->unlinked_passes >> pass & 1)
          result.remarks[pass].reason = WF_REASON_NOT_LINKED;
      if (loaded && result.name && image->code)
        wf_code_note_passes (image->code, &result);
      if (loaded && result.iterations.count)
        image->gpu->has_openmp_count = true;
      if (loaded)
        kernel->passes = result;
      else if (result.remarks[WF_PASS_REFIT].applied)
        kernel->passes.remarks[WF_PASS_REFIT].reason = WF_REASON_NOT_LINKED;
    }
  return applied;
}

/* Load IMAGE with CHANGES, as wf_module_load does, and record them.  Store in
 *APPLIED the set of passes that changed it.  */

static bool
attempt (struct wf_image *image, struct changes changes, uint32_t *applied)
{
  struct wf_pass_run run;
  bool made = make_ptx (image, changes, &run);
  bool plain = !(~changes.disabled & WF_REWRITES_ALL) && !changes.refit;
  struct wf_link_input input = {
    .objects = made ? run.objects : image->data->objects,
    .count = made ? run.object_count : image->data->object_count,
    .max_registers = changes.refit_cap ? changes.refit_cap : changes.user_cap,
  };
  bool loaded = (made || plain)
                && wf_module_load (image, &input, plain && !changes.user_cap);

  *applied = record (image, &run, loaded);
  free (run.kernels);
  if (run.ir)
    wf_ir_revert (run.ir);
  if (loaded)
    {
      image->disabled_passes = changes.disabled;
      image->max_registers = changes.user_cap;
    }
  return loaded;
}

/* Load IMAGE under CAP with the passes that the settings allow, or with fewer.
   Those that re-map kernels come before the sums, and are given up first.  */

static bool
load_under (struct wf_image *image, uint32_t cap)
{
  const struct wf_settings *settings = &wf_layer.settings;
  struct changes changes
      = { .disabled = settings->disabled_passes, .user_cap = cap };
  uint32_t applied;

  if (settings->policy != WF_POLICY_WARPFIT)
    changes.disabled |= WF_REWRITES_ALL;
  while (!attempt (image, changes, &applied))
    {
      uint32_t first = applied & -applied;

      if (!(~changes.disabled & WF_REWRITES_ALL))
        return false;
      changes.disabled
          |= first < 1u << WF_PASS_SUMS && first ? first : WF_REWRITES_ALL;
    }
  return true;
}

static bool
descend (struct wf_image *image)
{
  uint32_t cap = wf_layer.settings.max_registers;

  if (load_under (image, cap))
    return true;
  if (!cap)
    return false;
  wf_warn ("ignoring WARPFIT_MAX_REGISTERS=%u for an image: the driver "
           "would not link it so",
           cap);
  return load_under (image, 0);
}

/* Mark the kernels that are too heavy for their least block.  Return whether
   there are any, and store in *FRESH whether one was not marked before.  */

static bool
mark (struct wf_image *image, bool *fresh)
{
  bool any = false;

  *fresh = false;
  for (unsigned i = 0; i < image->data->kernel_count; i++)
    {
      struct wf_kernel *kernel = &image->kernels[i];
      uint32_t threads = least_threads (kernel);

      if (threads <= kernel->attributes.max_threads
          || threads > image->gpu->device->arch.threads_per_block)
        continue;
      any = true;
      if (!kernel->unfitted_registers)
        {
          kernel->unfitted_registers = wf_max (kernel->attributes.registers, 1);
          *fresh = true;
        }
    }
  return any;
}

static uint32_t
register_cap (const struct wf_image *image)
{
  uint32_t threads = 0;

  for (unsigned i = 0; i < image->data->kernel_count; i++)
    if (image->kernels[i].unfitted_registers)
      threads = wf_max (threads, least_threads (&image->kernels[i]));
  return wf_registers_for_threads (image->gpu->device, threads);
}

bool
wf_ladder_load (struct wf_image *image)
{
  if (!descend (image))
    return false;

  struct changes changes = { .disabled = image->disabled_passes,
                             .user_cap = image->max_registers,
                             .refit = true };
  bool allowed = !(changes.disabled >> WF_PASS_REFIT & 1), fresh;
  uint32_t applied;

  /* Under a cap, the driver may give a light kernel more than it had.  So a
     capped link is repeated for as long as that marks another.  */
  for (unsigned refits = 0; mark (image, &fresh); refits++)
    {
      if (!allowed || (refits >= 2 && !fresh))
        {
          image->refit_declined
              = !allowed      ? "the refit is turned off"
                : image->code ? "the driver would not compile it with fewer"
                              : "memory ran out";
          break;
        }
      changes.refit_cap = refits ? register_cap (image) : 0;
      attempt (image, changes, &applied);
      if (!image->module && !descend (image))
        return false;
    }
  return true;
}
