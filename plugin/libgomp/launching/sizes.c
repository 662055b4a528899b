/* Choosing the sizes of one launch, and launching with them.  */

#include "libgomp/launching/sizes.h"

#include <string.h>

#include "launch/gcc-choice.h"
#include "launch/loop-range.h"
#include "libgomp/gcc-plugin.h"
#include "libgomp/layer.h"
#include "libgomp/reporting/launch-log.h"
#include "shape/remapped.h"

/* Plan with GCC's sizes in place of the heuristic's.  */

static bool
plan_as_gcc (struct wf_sizing *sizes)
{
  struct wf_gcc_choice choice = wf_gcc_choice (&sizes->launch);
  struct warpfit_request request = sizes->request;
  struct wf_launch launch = sizes->launch;

  request.flags |= WARPFIT_GUARD_ONLY;
  if (!request.gangs)
    request.flags |= WARPFIT_MAY_LOWER_GANGS;
  request.gangs = choice.gangs;
  request.workers = choice.workers;
  launch.request = &request;
  return wf_plan (&launch, &sizes->plan);
}

__attribute__ ((noreturn)) static void
refuse (const struct wf_sizing *sizes)
{
  const struct wf_kernel *kernel = sizes->kernel;
  const char *declined
      = kernel->unfitted_registers ? kernel->image->refit_declined : NULL;
  char text[2048];

  wf_explain (&sizes->launch, &sizes->plan, text, sizeof text);
  if (declined)
    wf_libgomp.fatal ("warpfit: %s.  Its registers could not be lowered as it "
                      "was loaded, because %s.",
                      text, declined);
  wf_libgomp.fatal ("warpfit: %s.", text);
}

static void
plan (struct wf_sizing *sizes, const struct wf_gcc_call *call)
{
  struct wf_first_plan *first = &sizes->kernel->first;
  struct wf_plan_inputs inputs = { call->gangs, call->workers, sizes->shape };

  if (first->known && memcmp (&first->inputs, &inputs, sizeof inputs) == 0)
    {
      sizes->plan = first->plan;
      return;
    }
  if (!(wf_layer.settings.policy == WF_POLICY_GCC
            ? plan_as_gcc (sizes)
            : wf_plan (&sizes->launch, &sizes->plan)))
    refuse (sizes);
  if (!first->known && !atomic_flag_test_and_set (&first->claimed))
    {
      first->inputs = inputs;
      first->plan = sizes->plan;
      first->known = true;
    }
}

static void
skip_timing (struct wf_sizing *sizes)
{
  if (sizes->timed)
    wf_trial_skip (sizes->kernel->tuning, &sizes->trial);
  sizes->timed = false;
}

/* Let pins, the tuner and profiles change the plan.  */

static void
tune (struct wf_sizing *sizes)
{
  struct warpfit_plan first = sizes->plan;

  wf_tuning_choose (sizes->kernel->tuning, &sizes->launch, &sizes->plan,
                    &sizes->trial);
  sizes->timed = true;

  /* Tuned sizes were checked for a launch that may have had another step.  */
  if (sizes->trial.reason && wf_range_overflows (&sizes->launch, &sizes->plan))
    {
      skip_timing (sizes);
      sizes->trial.reason = NULL;
      sizes->plan = first;
    }
}

void
wf_sizes_choose (struct wf_sizing *sizes, struct wf_gcc_call call,
                 const struct wf_launch_memory *memory)
{
  struct wf_kernel *kernel = sizes->kernel;

  if (kernel->shape.cut == WF_CUT_LOSES)
    wf_libgomp.fatal ("warpfit: kernel '%s' would skip iterations: its "
                      "constant num_gangs is above 65535, and GCC has cut that "
                      "to %u; use 65535 or fewer, a value that is not "
                      "constant, or no clause.",
                      kernel->attributes.name, call.gangs.compiled);
  if (kernel->shape.true_gangs)
    call.gangs.compiled = kernel->shape.true_gangs;

  if (kernel->passes.mapping != WF_MAPPING_GCC)
    wf_remapped_call (&kernel->passes, memory, &call, &sizes->shape);
  else
    sizes->shape = wf_shape_at_launch (&kernel->shape, &kernel->passes, memory);
  call.shape = &sizes->shape;
  sizes->request = wf_gcc_request (&call);
  sizes->launch = (struct wf_launch){
    .device = kernel->image->gpu->device,
    .kernel = &kernel->attributes,
    .rules = sizes->request.rules,
    .request = &sizes->request,
    .cache = &kernel->cache,
    .workers_by_default = call.workers.fallback != 0,
  };
  plan (sizes, &call);
  if (kernel->tuning)
    tune (sizes);
}

void
wf_sizes_fit_stacks (struct wf_sizing *sizes, uint64_t bytes)
{
  if (sizes->plan.stack_bytes <= bytes)
    return;
  skip_timing (sizes);
  sizes->trial.reason = NULL;
  sizes->request.stack_memory = bytes;
  wf_plan_finish (&sizes->launch, &sizes->plan);
}

static void
count (const struct wf_sizing *sizes)
{
  if (sizes->kernel->log)
    wf_launch_log_add (sizes->kernel->log, &sizes->launch, &sizes->plan,
                       sizes->trial.reason);
}

CUresult
wf_sizes_launch (struct wf_sizing *sizes, CUstream stream, void **parameters)
{
  const struct wf_kernel *kernel = sizes->kernel;
  const struct warpfit_plan *plan = &sizes->plan;
  struct wf_timers *timers = &kernel->image->gpu->timers;
  struct wf_timer *timer
      = kernel->log ? wf_launch_log_start_timer (kernel, stream) : NULL;

  if (sizes->timed)
    wf_trial_start (kernel->tuning, &sizes->trial, stream);

  CUresult result = kernel->image->gpu->driver->cuLaunchKernel (
      kernel->attributes.function, plan->blocks, 1, 1, plan->vector_length,
      plan->workers * plan->gangs_per_block, 1,
      kernel->attributes.dynamic_shared, stream, parameters, NULL);

  if (result != CUDA_SUCCESS)
    {
      skip_timing (sizes);
      if (timer)
        wf_timer_cancel (timers, timer);
      return result;
    }
  if (sizes->timed)
    wf_trial_stop (kernel->tuning, &sizes->trial, stream);
  if (timer)
    wf_timer_stop (timers, timer, stream);
  count (sizes);
  return CUDA_SUCCESS;
}
