/* The changes to a kernel's figures that would raise its occupancy.  They are
   found by asking the calculator, so no rule of allocation is repeated.  */

#include "steps.h"

#include "arithmetic.h"
#include "figures.h"
#include "occupancy/calculator.h"
#include "render-json.h"
#include "render-text.h"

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

static void
add_step (struct wf_steps *steps, struct wf_step step, const char *change,
          const struct warpfit_occupancy *result)
{
  step.blocks_per_sm = result->blocks_per_sm;
  step.occupancy = result->occupancy;
  step.text = wf_format ("%s %s (%s)", change,
                         wf_counted (result->blocks_per_sm, "block"),
                         wf_percent (result->occupancy));
  steps->each[steps->count++] = step;
}

/* Add the least change that lets an SM hold BLOCKS blocks, and return how many
   it then holds; or return zero if there is none.  */

static uint32_t
step_to (struct wf_steps *steps, const struct warpfit_device *device,
         struct warpfit_kernel kernel, uint32_t threads, uint32_t blocks)
{
  struct warpfit_occupancy now = wf_occupancy (device, &kernel, threads);
  struct wf_step step = { WF_UNCHANGED, WF_UNCHANGED, .threads = threads };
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
  add_step (steps, step, wf_format ("at most %s gives", change), &then);
  return then.blocks_per_sm;
}

static void
step_to_best_size (struct wf_steps *steps, const struct warpfit_device *device,
                   const struct warpfit_kernel *kernel, double occupancy)
{
  struct warpfit_request request = { .size = sizeof request };
  struct warpfit_plan plan = { .size = sizeof plan };

  if (warpfit_plan_launch (device, kernel, &request, &plan) != WARPFIT_OK
      || plan.occupancy <= occupancy)
    return;

  uint32_t threads = plan.workers * plan.vector_length;
  struct warpfit_occupancy then = wf_occupancy (device, kernel, threads);
  add_step (steps,
            (struct wf_step){ WF_UNCHANGED, WF_UNCHANGED, .threads = threads },
            wf_format ("a block of %u threads gives", threads), &then);
}

/* If registers keep KERNEL from the largest block, add what would allow it. */

static void
step_to_largest_size (struct wf_steps *steps,
                      const struct warpfit_device *device,
                      struct warpfit_kernel kernel)
{
  uint32_t threads = device->arch.threads_per_block;

  if (kernel.max_threads)
    threads = wf_min (threads, kernel.max_threads);
  if (kernel.required_threads
      || wf_threads_for_registers (device, kernel.registers) >= threads)
    return;

  kernel.registers = wf_registers_for_threads (device, threads);
  struct warpfit_occupancy then = wf_occupancy (device, &kernel, threads);
  if (kernel.registers && then.blocks_per_sm)
    add_step (
        steps,
        (struct wf_step){ kernel.registers, WF_UNCHANGED, .threads = threads },
        wf_format ("at most %u registers allows %u threads, in",
                   kernel.registers, threads),
        &then);
}

struct wf_steps
wf_find_steps (const struct warpfit_device *device,
               const struct warpfit_kernel *kernel, uint32_t threads,
               bool resizable)
{
  struct warpfit_occupancy now = wf_occupancy (device, kernel, threads);
  uint32_t top = wf_min (wf_min (now.by_warps, now.by_blocks), now.by_barriers);
  struct wf_steps steps = { .count = 0 };

  if (resizable)
    step_to_best_size (&steps, device, kernel, now.occupancy);

  /* A block that cannot launch has one step to take first.  */
  uint32_t nearest
      = now.blocks_per_sm < top
            ? step_to (&steps, device, *kernel, threads, now.blocks_per_sm + 1)
            : 0;
  if (nearest && nearest < top && now.blocks_per_sm)
    step_to (&steps, device, *kernel, threads, top);

  if (resizable && now.blocks_per_sm)
    step_to_largest_size (&steps, device, *kernel);
  return steps;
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
      const struct wf_step *step = &steps->each[i];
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
