/* Putting a plan's reasons into words.  */

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "support/arithmetic.h"
#include "launch/dimensions.h"
#include "launch/guard.h"
#include "launch/loop-range.h"
#include "occupancy/calculator.h"
#include "support/sized.h"

/* Text that is cut to its buffer but counted in full.  */

struct words
{
  char *text;
  size_t size, length;
};

__attribute__ ((format (printf, 2, 3))) static void
say (struct words *words, const char *format, ...)
{
  bool room = words->length < words->size;
  va_list ap;

  va_start (ap, format);
  int length = vsnprintf (room ? words->text + words->length : NULL,
                          room ? words->size - words->length : 0, format, ap);
  va_end (ap);
  if (length > 0)
    words->length += (size_t) length;
}

static const char *
plural (uint64_t count)
{
  return count == 1 ? "" : "s";
}

static uint64_t
threads_of (const struct warpfit_plan *plan)
{
  return (uint64_t) plan->workers * plan->vector_length;
}

static const char *
gang_name (const struct wf_launch *launch)
{
  return launch->rules->gang_name ? launch->rules->gang_name : "block";
}

static void
say_count (struct words *words, uint64_t count, const char *noun)
{
  say (words, "%" PRIu64 " %s%s", count, noun, plural (count));
}

static bool
kernel_has_too_many_barriers (const struct wf_launch *launch)
{
  return launch->kernel->barriers > launch->device->arch.barriers_per_block;
}

/* Say TOTAL as such as "16x16x1" if it has a Y or a Z.  */

static void
say_dimensions (struct words *words, uint64_t total, uint32_t y, uint32_t z)
{
  struct wf_dimensions sides = wf_lay_out (total, y, z);

  if (y > 1 || z > 1)
    say (words, "%ux%ux%u", sides.x, sides.y, sides.z);
  else
    say (words, "%" PRIu64, total);
}

static void
say_cluster_limit (struct words *words, const struct wf_launch *launch)
{
  const struct warpfit_kernel *kernel = launch->kernel;
  uint32_t allowed = wf_cluster_allowed (launch->device, kernel);

  say (words, "its clusters have ");
  say_count (words, wf_cluster_blocks (kernel), "block");
  if (!allowed)
    say (words, " and this GPU has no clusters");
  else if (allowed == kernel->max_cluster_blocks)
    say (words, " and its launch bound allows %u", allowed);
  else
    say (words, " and a cluster may have %u", allowed);
}

static void
say_local_limit (struct words *words, const struct wf_launch *launch)
{
  const struct warpfit_device *device = launch->device;
  uint64_t bytes = launch->kernel->local_bytes;

  say (words, "a thread needs %" PRIu64 " bytes of stack and local memory",
       bytes);
  if (bytes > device->arch.local_per_thread)
    say (words, " and may have %u", device->arch.local_per_thread);
  else
    say (words,
         ", which is reserved for each of the %" PRIu64
         " threads that the GPU can hold: that is %" PRIu64
         " MiB, and it has %" PRIu64 " MiB",
         wf_device_threads (device),
         wf_divide_up (bytes * wf_device_threads (device), 1 << 20),
         device->memory_bytes >> 20);
}

static void
say_range_limit (struct words *words, const struct wf_launch *launch,
                 const struct warpfit_plan *plan)
{
  const struct warpfit_shape *shape = wf_launch_shape (launch);

  if (!wf_range_is_known (launch))
    {
      say (words, "a larger grid could overflow its 32-bit loop arithmetic");
      return;
    }
  say (words,
       "GCC adds its loop's step of %" PRIu64 ", for each thread that shares "
       "the loop, to its range of %" PRIu64 ", and ",
       shape->gang_loop_step, shape->gang_loop_range);
  if (plan->exceeded)
    say (words, "with %" PRIu64 " threads that overflows",
         (uint64_t) plan->gangs * wf_range_gang_threads (launch, plan));
  else
    say (words, "more could overflow");
  say (words, " %d bits", shape->flags & WARPFIT_SHAPE_WIDE_LOOP ? 64 : 32);
  if (plan->exceeded)
    say (words, ", so that iterations would be skipped");
}

/* State LIMIT, with its figures for the sizes in PLAN.  */

static void
say_limit (struct words *words, const struct wf_launch *launch,
           const struct warpfit_plan *plan, uint32_t limit)
{
  const struct warpfit_kernel *kernel = launch->kernel;
  const struct wf_arch *arch = &launch->device->arch;
  uint32_t binding;
  uint32_t threads = wf_guard_max_threads (launch, &binding);

  switch (limit)
    {
    case WARPFIT_LIMIT_REGISTERS:
      if (kernel->registers > arch->regs_per_thread)
        say (words, "it has %u registers a thread and the GPU allows %u",
             kernel->registers, arch->regs_per_thread);
      else
        say (words,
             "at %u registers a thread, a block's %u registers allow %u "
             "threads",
             kernel->registers, arch->regs_per_block, threads);
      break;
    case WARPFIT_LIMIT_LAUNCH_BOUND:
      if (kernel->required_threads)
        {
          say (words, "its launch bound requires exactly ");
          say_dimensions (words, kernel->required_threads, kernel->required_y,
                          kernel->required_z);
          say (words, " threads");
        }
      else
        say (words, "its launch bound is %u threads", kernel->max_threads);
      break;
    case WARPFIT_LIMIT_SHARED_MEMORY:
      say (words,
           "it needs %u + %u bytes of shared memory and a block may have "
           "%" PRIu64,
           kernel->static_shared, kernel->dynamic_shared,
           wf_shared_allowed (launch->device, kernel));
      break;
    case WARPFIT_LIMIT_BARRIERS:
      if (kernel_has_too_many_barriers (launch))
        say (words, "it needs %u barriers and a block has %u", kernel->barriers,
             arch->barriers_per_block);
      else
        say (words,
             "each worker wider than a warp needs a barrier, and there are "
             "barriers for %u",
             launch->rules->max_wide_workers);
      break;
    case WARPFIT_LIMIT_WORKERS:
      say (words, "the runtime allows %u workers", launch->rules->max_workers);
      break;
    case WARPFIT_LIMIT_GRID:
      say (words, "a grid has at most %u blocks", arch->grid_x);
      if (launch->request->grid_y > 1 || launch->request->grid_z > 1)
        say (words, " in x, %u in y and %u in z", WF_MAX_GRID_YZ,
             arch->flat_grid ? 1 : WF_MAX_GRID_YZ);
      break;
    case WARPFIT_LIMIT_BLOCK_Z:
      say (words, "a block's z is at most %u", WF_MAX_BLOCK_Z);
      break;
    case WARPFIT_LIMIT_CLUSTER:
      say_cluster_limit (words, launch);
      break;
    case WARPFIT_LIMIT_WHOLE_CLUSTERS:
      say (words, "its grid must be made of whole clusters of ");
      say_dimensions (words, wf_cluster_blocks (kernel), kernel->cluster_y,
                      kernel->cluster_z);
      say (words, " blocks");
      break;
    case WARPFIT_LIMIT_COOPERATIVE:
      if (arch->cooperative_launch)
        say (words,
             "all blocks of a cooperative launch must be resident, and %u can "
             "be",
             wf_guard_max_cooperative (
                 launch, wf_min (WF_MAX_BLOCK_WARPS * WF_WARP_SIZE,
                                 threads_of (plan))));
      else
        say (words, "this GPU has no cooperative launches");
      break;
    case WARPFIT_LIMIT_LOCAL_MEMORY:
      say_local_limit (words, launch);
      break;
    case WARPFIT_LIMIT_LOOP_RANGE:
      say_range_limit (words, launch, plan);
      break;
    case WARPFIT_LIMIT_STACKS:
      say (words,
           "each warp needs a stack of %" PRIu64 " KiB and there is memory "
           "for %" PRIu64 " KiB",
           launch->rules->stack_per_warp / 1024,
           launch->request->stack_memory / 1024);
      break;
    default:
      say (words, "a block has at most %u threads", arch->threads_per_block);
    }
}

/* Speak of the runtime's clauses, if it has names for them.  */

static void
say_smaller_block (struct words *words, const struct wf_launch *launch,
                   const struct warpfit_plan *plan)
{
  const struct warpfit_rules *rules = launch->rules;
  uint32_t limit;
  uint32_t workers = wf_guard_max_workers (launch, plan->vector_length, &limit);
  uint32_t threads = wf_guard_max_threads (launch, &limit);

  if (workers && rules->workers_clause)
    say (words, "use %s(%u)%s", rules->workers_clause, workers,
         workers > 1 ? " or less" : "");
  else if (!workers && rules->vector_clause && threads >= WF_WARP_SIZE)
    say (words, "use %s(%u) or less, with one worker", rules->vector_clause,
         threads / WF_WARP_SIZE * WF_WARP_SIZE);
  else
    say (words, "use blocks of %u threads or fewer",
         workers ? workers * plan->vector_length : threads);
}

static void
say_smaller_cluster (struct words *words, const struct wf_launch *launch)
{
  struct warpfit_kernel opted_in = *launch->kernel;
  uint32_t allowed = wf_cluster_allowed (launch->device, launch->kernel);

  opted_in.flags |= WARPFIT_KERNEL_LARGE_CLUSTERS;
  if (!allowed)
    say (words, "use sm_90 or later");
  else
    say (words, "use clusters of %u blocks or fewer", allowed);
  if (wf_cluster_fits (launch->device, &opted_in))
    say (words, ", or opt in to non-portable cluster sizes");
}

static void
say_cure (struct words *words, const struct wf_launch *launch,
          const struct warpfit_plan *plan)
{
  const struct warpfit_kernel *kernel = launch->kernel;
  const struct wf_arch *arch = &launch->device->arch;
  uint64_t shared = (uint64_t) kernel->static_shared + kernel->dynamic_shared;
  uint32_t limit = plan->exceeded;
  uint32_t registers = wf_registers_for_threads (
      launch->device, wf_min (UINT32_MAX, threads_of (plan)));

  if (limit == WARPFIT_LIMIT_SHARED_MEMORY)
    say (words, shared <= arch->smem_per_block_optin
                        && kernel->static_shared <= arch->smem_per_block
                    ? "opt in to more dynamic shared memory, or use less"
                    : "use less shared memory");
  else if (limit == WARPFIT_LIMIT_BLOCK_Z)
    say (words, "move threads from z to x or y");
  else if (limit == WARPFIT_LIMIT_CLUSTER)
    say_smaller_cluster (words, launch);
  else if (limit == WARPFIT_LIMIT_WHOLE_CLUSTERS)
    say (words,
         "round each dimension of the grid up to a multiple of the cluster's");
  else if (limit == WARPFIT_LIMIT_COOPERATIVE)
    say (words, arch->cooperative_launch
                    ? "launch no more, and let each block loop over its work"
                    : "use sm_60 or later");
  else if (limit == WARPFIT_LIMIT_LOCAL_MEMORY)
    say (words,
         "keep a thread to %" PRIu64
         " bytes, by moving its large arrays to global memory",
         wf_local_allowed (launch->device));
  else if (limit == WARPFIT_LIMIT_GRID
           && (launch->request->grid_y > 1 || launch->request->grid_z > 1))
    say (words, "use a grid within those");
  else if (limit == WARPFIT_LIMIT_GRID)
    say (words, "use %u %ss or fewer", arch->grid_x, gang_name (launch));
  else if (limit == WARPFIT_LIMIT_LOOP_RANGE)
    say (words, "give the loop a 64-bit index, or count its iterations from 0 "
                "by steps of 1");
  else if (limit == WARPFIT_LIMIT_STACKS)
    say (words, "free some of the GPU's memory");
  else if (limit == WARPFIT_LIMIT_BARRIERS
           && kernel_has_too_many_barriers (launch))
    say (words, "use fewer barriers");
  else if (limit == WARPFIT_LIMIT_LAUNCH_BOUND && kernel->required_threads)
    say (words, "use blocks of that size");
  else if (limit == WARPFIT_LIMIT_REGISTERS
           && (kernel->registers > arch->regs_per_thread
               || kernel->required_threads))
    say (words, "compile it for at most %u registers", registers);
  else
    {
      say_smaller_block (words, launch, plan);
      if (limit == WARPFIT_LIMIT_REGISTERS
          && threads_of (plan) <= arch->threads_per_block)
        say (words, ", or compile it for at most %u registers", registers);
    }
}

/* Say the sizes that cannot launch, with the grid if that is at fault.  */

static void
say_sizes (struct words *words, const struct wf_launch *launch,
           const struct warpfit_plan *plan)
{
  const struct warpfit_request *request = launch->request;

  if (plan->exceeded
      & (WARPFIT_LIMIT_GRID | WARPFIT_LIMIT_STACKS | WARPFIT_LIMIT_LOOP_RANGE
         | WARPFIT_LIMIT_WHOLE_CLUSTERS | WARPFIT_LIMIT_COOPERATIVE))
    {
      say_dimensions (words, plan->gangs, request->grid_y, request->grid_z);
      say (words, " %s%s of ", gang_name (launch), plural (plan->gangs));
    }
  if (plan->workers > 1 || launch->rules->workers_clause)
    {
      say_count (words, plan->workers, "worker");
      say (words, " x %u lanes = ", plan->vector_length);
    }
  say_dimensions (words, threads_of (plan), request->block_y, request->block_z);
  say (words, " thread%s ", plural (threads_of (plan)));
}

static void
say_no_fit (struct words *words, const struct wf_launch *launch,
            const struct warpfit_plan *plan)
{
  if (launch->kernel->name)
    say (words, "kernel '%s'", launch->kernel->name);
  else
    say (words, "the kernel");
  say (words, " cannot launch ");

  /* No size of block cures these two, so none is named.  */
  if (!(plan->exceeded & (WARPFIT_LIMIT_CLUSTER | WARPFIT_LIMIT_LOCAL_MEMORY)))
    say_sizes (words, launch, plan);
  say (words, "on %s: ", launch->device->name);
  say_limit (words, launch, plan, plan->exceeded);
  say (words, "; ");
  say_cure (words, launch, plan);
}

/* Give REASON for a size, which was ASKED if that is not zero, and which LIMIT
   lowered if any did.  */

static void
say_reason (struct words *words, const struct wf_launch *launch,
            const struct warpfit_plan *plan, uint32_t reason, uint64_t asked,
            uint32_t limit)
{
  uint32_t sms = wf_max (launch->device->sm_count, 1);
  uint32_t blocks = wf_max (plan->blocks_per_sm, 1);
  uint64_t waves = wf_divide_up (plan->gangs, (uint64_t) blocks * sms);
  uint64_t iterations = wf_launch_iterations (launch);

  switch (reason)
    {
    case WARPFIT_REASON_LOWERED:
      if (asked)
        say (words, ", lowered from %" PRIu64 " because ", asked);
      else
        say (words, ", lowered because ");
      say_limit (words, launch, plan, limit);
      break;
    case WARPFIT_REASON_BEST_OCCUPANCY:
      say (words, ", for the best occupancy");
      break;
    case WARPFIT_REASON_FEW_GANGS:
      say (words, ", the most that fit, since the %ss cannot fill the GPU",
           gang_name (launch));
      break;
    case WARPFIT_REASON_WHOLE_WAVES:
      say (words, ", %" PRIu64 " wave%s of %u block%s", waves, plural (waves),
           blocks, plural (blocks));
      if (launch->device->sm_count)
        say (words, " on each of %u SM%s", sms, plural (sms));
      else
        say (words, ", for each SM");
      break;
    case WARPFIT_REASON_RESIDENT:
      say (words, ", cut from %" PRIu64 " to the blocks that can be resident",
           asked);
      break;
    case WARPFIT_REASON_TRIP_COUNT:
      say (words, ", enough for ");
      say_count (words, iterations, "iteration");
      break;
    case WARPFIT_REASON_AS_GCC:
      if (asked)
        say (words, ", cut from %" PRIu64, asked);
      say (words, ", as GCC's plugin chooses");
      break;
    case WARPFIT_REASON_WORKER_LOOP:
      say (words,
           ", as GCC's plugin chooses, since they have a loop of their own");
      break;
    case WARPFIT_REASON_SERIAL_FINISH:
      say (words, ", %s", iterations ? "enough for " : "1 wave");
      if (iterations)
        say_count (words, iterations, "iteration");
      say (words, ", since they finish one after another");
      break;
    case WARPFIT_REASON_LEAST_WORKERS:
      say (words, ", which programs may count on");
      break;
    case WARPFIT_REASON_ONE_WORKER:
      say (words, ", since the code starts no others");
      break;
    default:
      say (words, ", as given");
    }
}

static void
say_gangs (struct words *words, const struct wf_launch *launch,
           const struct warpfit_plan *plan)
{
  say_count (words, plan->gangs, gang_name (launch));
  say_reason (words, launch, plan, plan->gangs_reason, launch->request->gangs,
              plan->gangs_limit);
  if (plan->gangs_per_block > 1)
    say (words, ", packed %u to a block", plan->gangs_per_block);
}

static void
say_workers (struct words *words, const struct wf_launch *launch,
             const struct warpfit_plan *plan)
{
  /* With no name for a worker, count threads.  */
  const char *worker = launch->rules->worker_name;
  uint64_t unit = worker ? 1 : plan->vector_length;

  say_count (words, plan->workers * unit, worker ? worker : "thread");
  say_reason (words, launch, plan, plan->workers_reason,
              launch->request->workers * unit, plan->workers_limit);
}

size_t
wf_explain_gangs (const struct wf_launch *launch,
                  const struct warpfit_plan *plan, char *text, size_t size)
{
  struct words words = { text, size, 0 };

  say_gangs (&words, launch, plan);
  return words.length;
}

size_t
wf_explain_workers (const struct wf_launch *launch,
                    const struct warpfit_plan *plan, char *text, size_t size)
{
  struct words words = { text, size, 0 };

  say_workers (&words, launch, plan);
  return words.length;
}

size_t
wf_explain (const struct wf_launch *launch, const struct warpfit_plan *plan,
            char *text, size_t size)
{
  struct words words = { text, size, 0 };

  if (plan->exceeded)
    say_no_fit (&words, launch, plan);
  else
    {
      say_gangs (&words, launch, plan);
      say (&words, "; ");
      say_workers (&words, launch, plan);
    }
  return words.length;
}

size_t
warpfit_plan_explain (const struct warpfit_device *device,
                      const struct warpfit_kernel *kernel,
                      const struct warpfit_request *request,
                      const struct warpfit_plan *plan, char *text, size_t size)
{
  struct wf_launch_spare spare;
  struct wf_launch launch;
  struct warpfit_plan spare_plan;

  if (!text && size)
    return 0;
  if (size)
    *text = '\0';
  plan = wf_sized_read (plan, &spare_plan, sizeof spare_plan);
  if (!plan || !plan->workers || !plan->vector_length
      || !wf_launch_read (device, kernel, request, &spare, &launch))
    return 0;
  return wf_explain (&launch, plan, text, size);
}
