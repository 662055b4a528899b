/* The launches of an OpenMP kernel that a pass has re-mapped.  */

#include "shape/remapped.h"

#include "launch/strided-grid.h"
#include "support/arithmetic.h"

void
wf_remapped_attributes (const struct wf_pass_kernel *kernel,
                        struct warpfit_kernel *attributes)
{
  uint32_t most = kernel->max_warps * WF_WARP_SIZE;

  if (kernel->mapping == WF_MAPPING_GCC)
    return;
  attributes->dynamic_shared = 0;
  if (most && (!attributes->max_threads || most < attributes->max_threads))
    attributes->max_threads = most;
}

void
wf_remapped_call (const struct wf_pass_kernel *kernel,
                  const struct wf_launch_memory *memory,
                  struct wf_gcc_call *call, struct warpfit_shape *shape)
{
  bool flat = kernel->mapping == WF_MAPPING_FLAT;
  uint32_t levels = flat ? WARPFIT_LEVEL_WORKER | WARPFIT_LEVEL_VECTOR
                         : kernel->loop_levels;
  uint32_t *limit = &call->workers.clause;
  uint64_t count;

  *shape = (struct warpfit_shape){
    .size = sizeof *shape,
    .gang_loop_levels = levels | WARPFIT_LEVEL_GANG,
    .flags = wf_epilogue_flags (kernel->epilogue),
  };
  if (wf_expression_value (&kernel->iterations, memory, &count))
    shape->gang_iterations = (int64_t) count > 0 ? count : 1;
  call->shape = shape;
  call->remapped = wf_strided_rules (
      !flat && shape->gang_loop_levels != WARPFIT_LEVEL_GANG);

  /* A flat kernel's teams are not blocks, and each has one thread.  */
  if (flat)
    call->gangs.clause = 0;
  *limit = flat || *limit >= kernel->max_warps
               ? 0
               : wf_min (*limit, WF_LARGE_BLOCK_WARPS);
}
