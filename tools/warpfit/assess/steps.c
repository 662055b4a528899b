/* The changes to a kernel's figures that would raise its occupancy.  They are
   found by asking the calculator, so no rule of allocation is repeated.  */

#include "warpfit/assess/steps.h"

#include "internal.h"
#include "warpfit/assess/figures.h"
#include "warpfit/render/json.h"
#include "warpfit/render/text.h"

/* No kernel that does useful work is compiled to fewer.  */

enum
{
  FEWEST_REGISTERS = 8
};

/* Set KERNEL's shared memory to BYTES in all.  Whether it has opted in does
   not change.  */

static void
set_shared (struct warpfit_kernel *kernel, uint32_t bytes)
{
  kernel->static_shared = wf_min (kernel->static_shared, bytes);
  kernel->dynamic_shared = bytes - kernel->static_shared;
}

/* Lower KERNEL's registers until they allow BLOCKS blocks, or return false. */

static bool
fit_registers (const struct warpfit_device *device,
               struct warpfit_kernel *kernel, uint32_t threads, uint32_t blocks)
{
  kernel->registers = wf_min (kernel->registers, device->arch.regs_per_thread);
  for (; kernel->registers >= FEWEST_REGISTERS; kernel->registers--)
    if (wf_occupancy (device, kernel, threads).by_registers >= blocks)
      return true;
  return false;
}

/* Likewise its shared memory.  A carve-out makes the pool depend on the size
   of a block, so bisection could miss the answer.  */

static bool
fit_shared (const struct warpfit_device *device, struct warpfit_kernel *kernel,
            uint32_t threads, uint32_t blocks)
{
  const struct wf_arch *arch = &device->arch;
  uint32_t unit = arch->smem_alloc_unit;
  uint32_t bytes
      = wf_min (arch->smem_per_sm / blocks,
                (uint64_t) kernel->static_shared + kernel->dynamic_shared);

  for (bytes -= bytes % unit;; bytes -= unit)
    {
      struct warpfit_kernel trial = *kernel;

      set_shared (&trial, bytes);
      if (wf_occupancy (device, &trial, threads).by_shared_memory >= blocks)
        {
          *kernel = trial;
          return true;
        }
      if (bytes == 0)
        return false;
    }
}

/* Add STEP, which makes RESULT.  TEXT says both, but for the occupancy.  */

static void
add_step (struct wf_steps *steps, struct wf_occupancy_step step,
          const char *text, const struct warpfit_occupancy *result)
{
  step.blocks_per_sm = result->blocks_per_sm;
  step.occupancy = result->occupancy;
  step.text = wf_format ("%s (%s)", text, wf_percent (result->occupancy));
  steps->each[steps->count++] = step;
}

/* Add the least change that lets an SM hold BLOCKS blocks, and return how many
   it then holds; or return zero if there is none.  */

static uint32_t
step_to (struct wf_steps *steps, const struct warpfit_device *device,
         struct warpfit_kernel kernel, uint32_t threads, uint32_t blocks)
{
  struct warpfit_occupancy now = wf_occupancy (device, &kernel, threads);
  struct wf_occupancy_step step
      = { WF_UNCHANGED, WF_UNCHANGED, .threads = threads };
  const char *change = NULL;

  if (now.by_registers < blocks)
    {
      if (!fit_registers (device, &kernel, threads, blocks))
        return 0;
      step.registers = kernel.registers;
      change = wf_counted (step.registers, "register");
    }
  if (now.by_shared_memory < blocks)
    {
      if (!fit_shared (device, &kernel, threads, blocks))
        return 0;
      step.shared = kernel.static_shared + kernel.dynamic_shared;
      change = wf_join (change, " and ", wf_counted (step.shared, "byte"));
    }

  struct warpfit_occupancy then = wf_occupancy (device, &kernel, threads);
  if (!change || then.blocks_per_sm < blocks)
    return 0;
  add_step (steps, step,
            wf_format ("at most %s gives %s", change,
                       wf_counted (then.blocks_per_sm, "block")),
            &then);
  return then.blocks_per_sm;
}

/* Return the threads of the block that suits KERNEL best, or zero if none can
   launch.  OPEN is a request that leaves the size to be chosen.  */

static uint32_t
best_size (const struct warpfit_device *device,
           const struct warpfit_kernel *kernel,
           const struct warpfit_request *open)
{
  struct warpfit_plan plan = { .size = sizeof plan };

  if (warpfit_plan_launch (device, kernel, open, &plan) != WARPFIT_OK)
    return 0;
  return plan.workers * plan.vector_length;
}

/* Add the best size of block if it beats THREADS.  Failing that, add the fewest
   registers to give up for another size to beat it, unless the present size
   would gain from them too.  */

static void
step_to_other_size (struct wf_steps *steps, const struct warpfit_device *device,
                    const struct warpfit_kernel *kernel, uint32_t threads,
                    const struct warpfit_request *open)
{
  double now = wf_occupancy (device, kernel, threads).occupancy;
  struct warpfit_kernel trial = *kernel;
  uint32_t best;

  for (; (best = best_size (device, &trial, open)); trial.registers--)
    {
      struct warpfit_occupancy then = wf_occupancy (device, &trial, best);
      bool fewer = trial.registers < kernel->registers;
      struct wf_occupancy_step step = { fewer ? trial.registers : WF_UNCHANGED,
                                        WF_UNCHANGED, .threads = best };

      if (wf_occupancy (device, &trial, threads).occupancy > now)
        return;
      if (then.occupancy > now)
        {
          const char *blocks = wf_counted (then.blocks_per_sm, "block");

          add_step (
              steps, step,
              fewer
                  ? wf_format ("at most %u registers gives %s of %u threads",
                               trial.registers, blocks, best)
                  : wf_format ("a block of %u threads gives %s", best, blocks),
              &then);
          return;
        }
      if (trial.registers <= FEWEST_REGISTERS
          || !(then.limited_by & WARPFIT_LIMIT_REGISTERS))
        return;
    }
}

/* If registers keep KERNEL from the largest block, add what would allow it.  */

static void
step_to_largest_size (struct wf_steps *steps,
                      const struct warpfit_device *device,
                      struct warpfit_kernel kernel, struct warpfit_request open)
{
  uint32_t allowed = wf_threads_for_registers (device, kernel.registers);

  /* The heuristic gives a grid of one gang the largest possible block, so ask
     for that.  */
  kernel.registers = 0;
  open.gangs = 1;
  uint32_t threads = best_size (device, &kernel, &open);
  if (threads <= allowed)
    return;

  kernel.registers = wf_registers_for_threads (device, threads);
  struct warpfit_occupancy then = wf_occupancy (device, &kernel, threads);
  if (kernel.registers >= FEWEST_REGISTERS)
    add_step (steps,
              (struct wf_occupancy_step){ kernel.registers, WF_UNCHANGED,
                                          .threads = threads },
              wf_format ("at most %u registers allows %u threads",
                         kernel.registers, threads),
              &then);
}

struct wf_steps
wf_find_steps (const struct warpfit_device *device,
               const struct warpfit_kernel *kernel, uint32_t threads,
               const struct warpfit_request *open)
{
  struct warpfit_occupancy now = wf_occupancy (device, kernel, threads);
  uint32_t top = wf_min (wf_min (now.by_warps, now.by_blocks), now.by_barriers);
  struct wf_steps steps = { .count = 0 };

  if (open)
    step_to_other_size (&steps, device, kernel, threads, open);

  /* For a block that cannot launch, give only the step that lets it.  */
  uint32_t nearest
      = now.blocks_per_sm < top
            ? step_to (&steps, device, *kernel, threads, now.blocks_per_sm + 1)
            : 0;
  if (nearest && nearest < top && now.blocks_per_sm)
    step_to (&steps, device, *kernel, threads, top);

  if (open && now.blocks_per_sm)
    step_to_largest_size (&steps, device, *kernel, *open);
  return steps;
}

uint32_t
wf_size_once_cured (const struct warpfit_device *device,
                    struct warpfit_kernel kernel,
                    const struct warpfit_request *open)
{
  kernel.registers = wf_min (kernel.registers, device->arch.regs_per_thread);
  if (!wf_occupancy (device, &kernel, WF_WARP_SIZE).by_shared_memory)
    fit_shared (device, &kernel, WF_WARP_SIZE, 1);
  return best_size (device, &kernel, open);
}

const char *
wf_step_reaching (const struct warpfit_device *device,
                  const struct warpfit_kernel *kernel, uint32_t threads,
                  double occupancy)
{
  struct wf_steps steps = { .count = 0 };
  uint32_t blocks = 1;

  while (blocks * wf_warps (threads) < occupancy * device->arch.warps_per_sm)
    blocks++;
  step_to (&steps, device, *kernel, threads, blocks);
  return steps.count ? steps.each[0].text : NULL;
}

uint32_t
wf_most_registers (const struct warpfit_device *device,
                   struct warpfit_kernel kernel, uint32_t threads,
                   uint32_t blocks)
{
  kernel.registers = device->arch.regs_per_thread;
  return fit_registers (device, &kernel, threads, blocks) ? kernel.registers
                                                          : 0;
}

uint32_t
wf_most_dynamic_shared (const struct warpfit_device *device,
                        struct warpfit_kernel kernel, uint32_t threads,
                        uint32_t blocks, bool opt_in)
{
  kernel.max_dynamic_shared = opt_in ? device->arch.smem_per_sm : 0;

  uint32_t allowed = (uint32_t) wf_shared_allowed (device, &kernel);
  if (allowed <= kernel.static_shared)
    return 0;
  kernel.dynamic_shared = allowed - kernel.static_shared;
  return fit_shared (device, &kernel, threads, blocks) ? kernel.dynamic_shared
                                                       : 0;
}

void
wf_print_steps (int indent, const struct wf_steps *steps)
{
  for (size_t i = 0; i < steps->count; i++)
    wf_field (indent, i ? "" : "step up", WF_PLAIN, "%s", steps->each[i].text);
}

json_t *
wf_steps_json (const struct wf_steps *steps)
{
  json_t *list = json_array ();

  for (size_t i = 0; i < steps->count; i++)
    {
      const struct wf_occupancy_step *step = &steps->each[i];
      json_t *object = wf_append (list, json_object ());

      wf_set_figure (object, "max_registers", step->registers);
      wf_set_figure (object, "max_shared", step->shared);
      wf_set_figure (object, "threads", step->threads);
      wf_set_figure (object, "blocks_per_sm", step->blocks_per_sm);
      wf_set_real (object, "occupancy", step->occupancy);
      wf_set_text (object, "text", step->text);
    }
  return list;
}
