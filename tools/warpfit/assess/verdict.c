/* Judging one kernel on one GPU: the request that its file and the options
   make, and the library's answer to it.  */

#include "warpfit/assess/verdict.h"

#include <stdlib.h>
#include <string.h>

#include "internal.h"
#include "warpfit/assess/gcc-launch.h"
#include "warpfit/assess/target.h"
#include "warpfit/command.h"
#include "warpfit/render/build-error.h"
#include "warpfit/render/names.h"
#include "warpfit/render/text.h"

/* Return the error in CHOICE's log that is about its kernel, or else the first,
   or null.  */

static const struct wf_build_error *
find_build_error (const struct wf_image_choice *choice)
{
  const struct wf_reading *reading
      = choice->input ? &choice->input->reading : NULL;

  if (!reading || !reading->build_error_count)
    return NULL;
  for (size_t i = 0; i < reading->build_error_count; i++)
    if (reading->build_errors[i].kernel
        && !strcmp (reading->build_errors[i].kernel, choice->images[0]->name))
      return &reading->build_errors[i];
  return reading->build_errors;
}

/* Return a FIGURE that a file states, and otherwise GIVEN.  */

static uint32_t
stated_or (uint32_t figure, uint32_t given)
{
  return figure == WF_UNSTATED ? given : figure;
}

/* A relocatable cubin lacks the shared memory that only the linker places, such
   as a template's or a callee's.  The PTX beside it in CHOICE shows that.  */

static void
add_unplaced_shared (struct wf_record *cubin,
                     const struct wf_image_choice *choice)
{
  for (size_t i = 0; i < choice->image_count; i++)
    if (choice->images[i]->kind == WF_IMAGE_PTX
        && choice->images[i]->arch == cubin->arch)
      cubin->static_shared
          = wf_max (cubin->static_shared,
                    stated_or (choice->images[i]->static_shared, 0));
}

struct wf_verdict
wf_verdict_new (struct wf_image_choice choice)
{
  struct wf_verdict verdict
      = { .choice = choice, .build_error = find_build_error (&choice) };
  struct wf_record *record = &verdict.record;

  if (choice.image)
    {
      const struct wf_kernel_code *code
          = choice.input->codes[choice.image - choice.input->reading.records];

      *record = *choice.image;
      verdict.code = code ? code->code : NULL;
      verdict.shape = code ? &code->shape : NULL;
      if (record->registers != WF_UNSTATED)
        verdict.registers_from = WF_FROM_FILE;
      if (record->kind == WF_IMAGE_CUBIN && record->unlinked)
        add_unplaced_shared (record, &choice);
      return verdict;
    }

  *record = wf_unstated_record;
  if (choice.image_count)
    {
      record->name = choice.images[0]->name;
      record->model = choice.images[0]->model;
      record->source_file = choice.images[0]->source_file;
      record->source_line = choice.images[0]->source_line;
    }
  return verdict;
}

/* Dynamic shared memory is given at each launch, so --dynamic-shared overrides
   what a file states.  */

static void
describe_dynamic_shared (struct wf_verdict *verdict,
                         const struct wf_launch_options *given,
                         const struct warpfit_device *device)
{
  struct wf_record *record = &verdict->record;
  struct warpfit_kernel *kernel = &verdict->kernel;
  uint32_t asked = kernel->dynamic_shared;

  /* Only the images of a GCC that has the pool refer to such memory.  */
  if (wf_is_remapped (verdict))
    record->dynamic_shared = 0;
  else if (record->model == WF_OFFLOAD_OPENMP && record->uses_dynamic_shared)
    record->dynamic_shared = wf_gcc_shared_pool (
        WF_GCC_WITH_POOL, getenv ("GOMP_NVPTX_LOWLAT_POOL"));
  kernel->dynamic_shared = stated_or (record->dynamic_shared, 0);

  /* A kernel that was profiled has launched, so it opted in if it had to.  */
  bool opt_in = given->figures.opt_in
                || (record->stated_by == WF_BY_NSIGHT
                    && wf_needs_opt_in (device, kernel));

  if (given->figures.has_dynamic_shared)
    record->dynamic_shared = kernel->dynamic_shared = asked;
  if (opt_in)
    kernel->max_dynamic_shared = kernel->dynamic_shared;
  verdict->unknown_dynamic_shared
      = record->uses_dynamic_shared && record->dynamic_shared == WF_UNSTATED;
}

/* Give VERDICT's kernel the split between L1 cache and shared memory that a
   profiler saw, unless an option gives one.  The driver sets aside only as much
   shared memory as a launch needs, and would give more to another size of
   block.  So the size counts as the program's own carve-out only if the cache
   preference alone would give another occupancy.  */

static void
describe_cache (struct wf_verdict *verdict,
                const struct wf_launch_options *given,
                const struct warpfit_device *device)
{
  const struct wf_record *record = &verdict->record;
  struct warpfit_kernel *kernel = &verdict->kernel;
  uint32_t threads = wf_extent_of (record->launch_block).total;

  if (given->figures.has_cache || kernel->flags & WARPFIT_KERNEL_CARVEOUT)
    return;
  kernel->cache_preference
      = stated_or (record->cache_preference, WARPFIT_CACHE_NO_PREFERENCE);
  if (!threads || record->shared_config > device->arch.smem_per_sm
      || (record->arch != WF_UNSTATED
          && record->arch != wf_arch_number (&device->arch)))
    return;

  struct warpfit_kernel seen = *kernel;
  seen.dynamic_shared = seen.max_dynamic_shared
      = stated_or (record->dynamic_shared, 0);

  uint32_t preferred = wf_occupancy (device, &seen, threads).blocks_per_sm;
  seen.flags |= WARPFIT_KERNEL_CARVEOUT;
  seen.carveout = (uint32_t) ((uint64_t) 100 * record->shared_config
                              / device->arch.smem_per_sm);
  if (wf_occupancy (device, &seen, threads).blocks_per_sm != preferred)
    {
      kernel->flags = seen.flags;
      kernel->carveout = seen.carveout;
    }
}

uint32_t
wf_spilled_bytes (const struct wf_record *record)
{
  if (record->spill_stores == WF_UNSTATED
      && record->callee_spill_stores == WF_UNSTATED)
    return WF_UNSTATED;
  return wf_min (INT32_MAX, (uint64_t) stated_or (record->spill_stores, 0)
                                + stated_or (record->callee_spill_stores, 0));
}

static void
describe_kernel (struct wf_verdict *verdict,
                 const struct wf_launch_options *given)
{
  struct wf_record *record = &verdict->record;
  struct warpfit_kernel *kernel = &verdict->kernel;

  *kernel = given->figures.kernel;
  if (!verdict->registers_from && given->figures.has_registers)
    {
      record->registers = kernel->registers;
      verdict->registers_from = WF_FROM_OPTION;
    }
  if (kernel->static_shared || !verdict->choice.image)
    record->static_shared
        = stated_or (record->static_shared, kernel->static_shared);
  if (record->model == WF_OFFLOAD_NONE)
    record->model = given->model;

  kernel->name = record->name ? wf_readable_name (record->name) : NULL;
  kernel->registers = stated_or (record->registers, 0);
  kernel->static_shared = stated_or (record->static_shared, 0);
  kernel->barriers = stated_or (record->barriers, kernel->barriers);
  kernel->max_threads = stated_or (record->max_threads, kernel->max_threads);
  kernel->required_threads = stated_or (record->required_threads, 0);
  kernel->required_y = record->required_block[1];
  kernel->required_z = record->required_block[2];
  kernel->max_cluster_blocks = stated_or (record->max_cluster_blocks, 0);
  if (record->cluster[0])
    {
      kernel->cluster_x = record->cluster[0];
      kernel->cluster_y = record->cluster[1];
      kernel->cluster_z = record->cluster[2];
    }
  kernel->local_bytes
      = (uint64_t) stated_or (record->stack, stated_or (record->min_stack, 0))
        + stated_or (record->local, 0);
  if (verdict->passes)
    wf_remapped_attributes (verdict->passes, kernel);
}

/* Return the blocks in a GRID of clusters that have the sides in CLUSTER.  */

static struct wf_extent
blocks_in_clusters (struct wf_extent grid, const uint32_t cluster[3])
{
  uint32_t blocks = wf_extent_of (cluster).total;

  if (!blocks)
    return grid;
  return (struct wf_extent){
    wf_min (INT32_MAX, (uint64_t) grid.total * blocks),
    wf_min (INT32_MAX, (uint64_t) wf_max (grid.y, 1) * cluster[1]),
    wf_min (INT32_MAX, (uint64_t) wf_max (grid.z, 1) * cluster[2])
  };
}

/* Return the request for a kernel that is not GCC's.  The sizes that no option
   gives are those of the launch that a profiler saw, if it did.  */

static struct warpfit_request
request_as_cuda (const struct wf_record *record,
                 const struct wf_launch_options *given)
{
  struct wf_extent block = given->figures.block, grid = given->grid;

  if (!block.total && !given->workers && !given->vector_length)
    block = wf_extent_of (record->launch_block);
  if (grid.total && record->blocks_are_clusters)
    grid = blocks_in_clusters (grid, record->cluster);
  else if (!grid.total && !given->iterations)
    grid = wf_extent_of (record->launch_grid);
  return (struct warpfit_request){
    .size = sizeof (struct warpfit_request),
    .iterations = given->iterations,
    .gangs = grid.total,
    .workers = block.total ? 1 : given->workers,
    .vector_length = block.total ? block.total : given->vector_length,
    .block_y = block.y,
    .block_z = block.z,
    .grid_y = grid.y,
    .grid_z = grid.z,
  };
}

static struct warpfit_request
make_request (struct wf_verdict *verdict, const struct warpfit_device *device,
              const struct wf_launch_options *given)
{
  struct warpfit_request request
      = verdict->record.model == WF_OFFLOAD_NONE
            ? request_as_cuda (&verdict->record, given)
            : wf_request_as_gcc (verdict, device, given);

  if (given->cooperative)
    request.flags |= WARPFIT_COOPERATIVE;
  return request;
}

static void
judge_unbuilt (struct wf_verdict *verdict)
{
  const struct wf_build_error *error = verdict->build_error;

  verdict->outcome = WF_CANNOT_LAUNCH;
  verdict->reason = wf_format ("kernel '%s' cannot launch, since %s",
                               wf_readable_name (verdict->record.name),
                               wf_build_error_text (error));
  if (error->kernel && !strcmp (error->kernel, verdict->record.name))
    verdict->reason = wf_build_error_text (error);
  if (error->kind == WF_BUILD_SHARED_MEMORY)
    verdict->plan.exceeded = WARPFIT_LIMIT_SHARED_MEMORY;
}

/* Return whether the frames of VERDICT's kernel overflow the stack that GCC
   gives each OpenMP warp or each simd lane, and if so say that.  Nothing stops
   such a launch: it writes over other memory.  */

static bool
overflows_soft_stack (struct wf_verdict *verdict)
{
  uint64_t room = warpfit_rules_gcc_openmp ()->stack_per_warp;
  uint32_t frames = stated_or (verdict->record.soft_stack, 0);
  uint32_t lane = stated_or (verdict->record.lane_overflow, 0);

  if (frames > room)
    verdict->reason = wf_format (
        "kernel '%s' overflows its stack: its frames take %u bytes, and an "
        "OpenMP thread has %u; move its large private arrays to mapped memory",
        verdict->kernel.name, frames, (uint32_t) room);
  else if (lane)
    verdict->reason = wf_format (
        "kernel '%s' overflows a lane's stack: a simd loop has %u bytes of "
        "private variables; link with "
        "-foffload-options=nvptx-none=-msoft-stack-reserve-local=%u, or leave "
        "simd out",
        verdict->kernel.name, lane, lane);
  else
    return false;
  verdict->outcome = WF_CANNOT_LAUNCH;
  verdict->plan.exceeded = WARPFIT_LIMIT_STACKS;
  return true;
}

static void
judge_without_image (struct wf_verdict *verdict, const struct wf_arch *arch)
{
  const struct wf_image_choice *choice = &verdict->choice;
  const char *names = NULL;
  bool may_have_ptx = false;

  for (size_t i = 0; i < choice->image_count; i++)
    {
      const struct wf_record *image = choice->images[i];
      struct wf_record as_ptx = *image;

      as_ptx.kind = WF_IMAGE_PTX;
      may_have_ptx
          |= image->kind == WF_IMAGE_LOG
             && wf_image_compatibility (&as_ptx, arch) != WF_COMPAT_NEVER;
      names = wf_join (names, ", ", wf_image_name (image));
    }

  verdict->outcome = WF_CANNOT_LAUNCH;
  verdict->reason = wf_format (
      "kernel '%s' cannot launch: no image of it runs on sm_%u, since it is "
      "built for %s%s; %s",
      wf_readable_name (verdict->record.name), wf_arch_number (arch), names,
      may_have_ptx ? " (unless the build also keeps PTX, which a log does not "
                     "show)"
                   : "",
      wf_build_advice (choice->images[0], arch));
}

/* The kernel passed the guard.  Return why it still might not launch, or null
   if it surely does.  */

static const char *
why_unknown (const struct wf_verdict *verdict,
             const struct warpfit_device *device,
             const struct wf_launch_options *given)
{
  const struct wf_record *image = verdict->choice.image;
  const struct warpfit_request *request = &verdict->request;

  if ((request->flags & WARPFIT_COOPERATIVE) && !device->sm_count
      && request->gangs > verdict->at.blocks_per_sm)
    return wf_format ("a cooperative launch may have %s for each SM, and the "
                      "count of SMs is unknown; give --device or --sms",
                      wf_counted (verdict->at.blocks_per_sm, "block"));

  /* With no file, options that give only shared memory are enough; a note says
     up to how many registers the answer holds.  */
  if (!image)
    return wf_describes_kernel (&given->figures) ? NULL
                                                 : "its registers are unknown";
  if (wf_image_compatibility (image, &device->arch) == WF_COMPAT_UNPROMISED)
    return wf_format ("NVIDIA does not promise that %s code runs on sm_%u, "
                      "since one of them is a Tegra part; %s",
                      wf_image_name (image), wf_arch_number (&device->arch),
                      wf_build_advice (image, &device->arch));
  if (verdict->ptx_refused && verdict->registers_from <= WF_FROM_OPTION)
    return "its PTX does not compile; if the fault is that of the tools, give "
           "--no-link and --registers";
  if (verdict->registers_from)
    return NULL;

  const char *condition = "";
  uint32_t most = wf_registers_for_threads (device, verdict->threads);
  if (request->workers && request->vector_length
      && !(request->flags & WARPFIT_MAY_LOWER_WORKERS)
      && most < device->arch.regs_per_thread)
    condition = wf_format (", and %u threads need at most %u", verdict->threads,
                           most);
  return wf_format ("its registers are unknown%s; give --registers%s",
                    condition,
                    image->ptx ? ", or put a ptxas and nvlink that can compile "
                                 "it on PATH"
                               : "");
}

static void
compare_with_gcc (struct wf_verdict *verdict,
                  const struct warpfit_device *device)
{
  struct wf_launch_spare spare;
  struct wf_launch launch;

  if (verdict->request.rules
      && wf_launch_read (device, &verdict->kernel, &verdict->request, &spare,
                         &launch))
    verdict->gcc = wf_gcc_choice (&launch);
}

static void
find_steps (struct wf_verdict *verdict, const struct warpfit_device *device)
{
  const struct warpfit_request *request = &verdict->request;
  struct warpfit_request open
      = { .size = sizeof open,
          .rules = request->rules,
          .shape = request->shape,
          .gangs = request->gangs,
          .vector_length = request->rules ? request->vector_length : 0 };
  uint32_t threads = verdict->threads;

  /* No change of occupancy cures these.  */
  if (verdict->plan.exceeded
      & (WARPFIT_LIMIT_BLOCK_Z | WARPFIT_LIMIT_CLUSTER
         | WARPFIT_LIMIT_WHOLE_CLUSTERS | WARPFIT_LIMIT_LOCAL_MEMORY))
    return;

  /* An open block that cannot launch has no size yet.  */
  if (verdict->outcome == WF_CANNOT_LAUNCH && !request->workers)
    threads
        = wf_max (threads, wf_size_once_cured (device, verdict->kernel, &open));

  /* GCC gives a loop workers only where it can use them, so another size of
     block is no advice for one that it has fixed.  */
  verdict->steps = wf_find_steps (
      device, &verdict->kernel, threads,
      wf_is_compiled_in (verdict->record.workers) ? NULL : &open);
}

/* VERDICT's kernel launches.  Say what its sizes leave unknown, and find GCC's
   if they do not depend on that.  */

static void
qualify (struct wf_verdict *verdict, const struct warpfit_device *device)
{
  uint32_t clauses = verdict->run.needed & ~(1u << WF_RUN_TRIP_COUNT);

  verdict->reason
      = wf_join (wf_run_inputs_text (verdict), ": ", verdict->reason);
  if (!device->sm_count && !wf_knows_gangs (verdict, device))
    verdict->reason = wf_join (verdict->reason, " ",
                               "(--device or --sms gives the whole grid)");
  else if (!clauses)
    compare_with_gcc (verdict, device);
}

void
wf_judge (struct wf_verdict *verdict, const struct warpfit_device *device,
          const struct wf_launch_options *given)
{
  struct warpfit_kernel *kernel = &verdict->kernel;
  struct warpfit_plan *plan = &verdict->plan;

  if (verdict->choice.image_count && !verdict->choice.image)
    {
      judge_without_image (verdict, &device->arch);
      return;
    }

  /* Unknown registers count as zero, so a kernel that fails here fails with
     any count.  */
  describe_kernel (verdict, given);
  describe_cache (verdict, given, device);
  describe_dynamic_shared (verdict, given, device);
  if (verdict->build_error)
    {
      judge_unbuilt (verdict);
      return;
    }
  if (!wf_is_remapped (verdict) && overflows_soft_stack (verdict))
    return;
  verdict->request = make_request (verdict, device, given);
  plan->size = sizeof *plan;
  enum warpfit_status status
      = warpfit_plan_launch (device, kernel, &verdict->request, plan);
  if (status != WARPFIT_OK && status != WARPFIT_NO_FIT)
    wf_fatal ("cannot plan a launch: %s", warpfit_status_text (status));

  verdict->threads
      = wf_min (INT32_MAX, (uint64_t) plan->gangs_per_block * plan->workers
                               * plan->vector_length);
  verdict->at = wf_occupancy (device, kernel, verdict->threads);
  if (status == WARPFIT_OK
      && (verdict->reason = why_unknown (verdict, device, given)))
    {
      verdict->outcome = WF_CANNOT_TELL;
      return;
    }

  verdict->outcome = status == WARPFIT_OK ? WF_LAUNCHES : WF_CANNOT_LAUNCH;
  verdict->reason = wf_explanation (device, kernel, &verdict->request, plan);
  if (verdict->registers_from || !verdict->choice.image)
    find_steps (verdict, device);
  if (status == WARPFIT_OK)
    qualify (verdict, device);
  else if (plan->exceeded == WARPFIT_LIMIT_REGISTERS
           && wf_is_compiled_in (verdict->record.workers))
    verdict->reason
        = wf_join (verdict->reason, ", ", "as 'warpfit run' tries to");
}

bool
wf_is_unlinked (const struct wf_verdict *verdict)
{
  return verdict->record.unlinked && verdict->record.kind != WF_IMAGE_PTX;
}

bool
wf_knows_gangs (const struct wf_verdict *verdict,
                const struct warpfit_device *device)
{
  const struct warpfit_plan *plan = &verdict->plan;
  uint64_t iterations = verdict->request.iterations;

  if (verdict->run.decides_gangs)
    return false;

  /* A grid with a thread for each iteration is the same on any GPU.  */
  return device->sm_count || plan->gangs_reason == WARPFIT_REASON_REQUESTED
         || (plan->gangs_reason == WARPFIT_REASON_TRIP_COUNT && iterations
             && (uint64_t) plan->gangs * verdict->threads >= iterations);
}

uint32_t
wf_max_cooperative (const struct wf_verdict *verdict,
                    const struct warpfit_device *device)
{
  uint32_t blocks;

  if (!device->arch.cooperative_launch)
    return 0;
  if (!device->sm_count
      || (verdict->outcome != WF_LAUNCHES
          && verdict->plan.exceeded != WARPFIT_LIMIT_COOPERATIVE)
      || warpfit_resident_blocks (device, &verdict->kernel, verdict->threads,
                                  &blocks)
             != WARPFIT_OK)
    return WF_UNSTATED;
  return blocks;
}

enum wf_register_source
wf_register_source (const struct wf_verdict *verdict)
{
  const struct wf_record *image = verdict->choice.image;

  return image && image->registers == WF_UNSTATED ? verdict->registers_from
                                                  : WF_FROM_NOWHERE;
}

const char *
wf_register_source_name (enum wf_register_source source)
{
  static const char *const names[]
      = { [WF_FROM_FILE] = "file",     [WF_FROM_OPTION] = "--registers",
          [WF_FROM_DRIVER] = "driver", [WF_FROM_SIMULATOR] = "simulator",
          [WF_FROM_PTXAS] = "ptxas",   [WF_FROM_NVLINK] = "ptxas and nvlink" };

  return names[source];
}
