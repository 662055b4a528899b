/* The flat mapping: as many teams as the loop has iterations, each with one
   thread, which is a lane.  */

#include "passes/spmd/spmd.h"

#include "warpfit.h"

static struct wf_ir_insn *
find_only_parallel (const struct wf_ir_body *body, unsigned *count)
{
  struct wf_ir_insn *found = NULL;

  *count = 0;
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_spmd_is_parallel (insn))
        {
          found = insn;
          ++*count;
        }
  return found;
}

bool
wf_spmd_is_combined (const struct wf_spmd_kernel *kernel)
{
  unsigned count;
  const struct wf_ir_insn *call
      = find_only_parallel (kernel->teams.body, &count);

  wf_cfg_analyze (kernel->teams.body);
  return count == 1 && !call->block->loop && kernel->teams.schedule.passes_chunk
         && kernel->teams.schedule.block_loops == 1
         && kernel->parallels->schedule.block_loops
                    + kernel->parallels->schedule.has_cyclic_loop
                == 1;
}

/* Return whether the threads of REGION may store to a scalar of their team's.
   Those are in its record, or one pointer away.  */

static bool
writes_team_variable (const struct wf_spmd_region *region)
{
  uint64_t offset;

  WF_EACH_BLOCK (block, region->body)
    WF_EACH_INSN (insn, block)
      if (wf_ir_op (insn) == WF_IR_ST)
        {
          const struct wf_ir_insn *load
              = wf_def_by (wf_base (insn->operands, &offset), WF_IR_LD);

          if (load
              && (load->opcode->space == WF_PTX_PARAM
                  || wf_spmd_is_argument (wf_ir_address (load), &offset)))
            return true;
        }
  return false;
}

bool
wf_spmd_can_be_flat (const struct wf_spmd *spmd,
                     const struct wf_spmd_kernel *kernel)
{
  const struct wf_spmd_region *teams = &kernel->teams;
  const struct wf_spmd_region *threads = kernel->parallels;

  if (teams->schedule.block_loops != 1 || teams->has_simd || teams->idle_copies)
    return false;
  return !threads
         || (wf_spmd_is_combined (kernel) && !threads->has_simd
             && !threads->idle_copies
             && !(spmd->run->checks_races && writes_team_variable (threads)));
}

/* Run the parallel region in the team's one thread.  */

static void
inline_parallel (struct wf_spmd *spmd, struct wf_ir_body *body,
                 const struct wf_spmd_region *region)
{
  unsigned count;
  struct wf_ir_insn *call = find_only_parallel (body, &count);
  struct wf_ir_body *thread = wf_spmd_copy (region).body;
  struct wf_ir_cursor at = wf_ir_before (body, call);

  wf_spmd_assume_numbers (region, thread, wf_ir_integer (0), wf_ir_integer (1));
  WF_EACH_BLOCK (block, thread)
    WF_EACH_INSN (insn, block)
      if (wf_ir_op (insn) == WF_IR_BAR)
        wf_ir_remove (insn);
  wf_spmd_inline (spmd, &at, thread, call->operands[1]);
  wf_ir_remove (call);
  wf_ssa_repair (body);
}

/* The thread's reductions end in variables of its team, which are now its own.
 */

static bool
lower_private_updates (struct wf_ir_body *body)
{
  bool changed = false;
  uint64_t offset;

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      {
        const struct wf_ir_symbol *variable
            = wf_is_update (insn) ? wf_base_variable (insn->operands, &offset)
                                  : NULL;

        if (variable && variable->variable.space == WF_PTX_LOCAL)
          {
            wf_lower_private_update (body, insn);
            changed = true;
          }
      }
  return changed;
}

/* GCC copies some variables into the record of a parallel region, and back out.
   Remove the copies back of those that the region did not change.  A team of a
   combined construct has no other code that could be taken for one.  */

static void
remove_copies_back (struct wf_ir_body *body)
{
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      {
        const struct wf_ir_insn *load
            = wf_ir_op (insn) == WF_IR_ST && insn->count == 2
                      && insn->flags & WF_SPMD_IN_TEAM
                  ? wf_def_by (&insn->operands[1], WF_IR_LD)
                  : NULL;

        if (load && load->flags & WF_SPMD_IN_TEAM && load->results == 1
            && wf_same_place (load, insn))
          wf_ir_remove (insn);
      }
}

struct wf_ir_body *
wf_spmd_map_flat (struct wf_spmd *spmd, const struct wf_spmd_kernel *kernel)
{
  struct wf_ir_body *body = wf_spmd_copy (&kernel->teams).body;
  struct wf_spmd_callee summary;

  wf_spmd_assume_one (&kernel->teams, body);
  if (kernel->parallels)
    inline_parallel (spmd, body, kernel->parallels);

  /* The record is filled just before it is read, once the blocks are joined. */
  wf_tidy_cfg (body);
  wf_simplify (body);
  if (lower_private_updates (body))
    wf_simplify (body);
  if (kernel->parallels)
    remove_copies_back (body);
  wf_spmd_stride (spmd, &kernel->teams, body);
  wf_spmd_check_memory (spmd, body, true, &summary);

  spmd->kernel->mapping = WF_MAPPING_FLAT;
  spmd->kernel->max_warps = 32;
  spmd->kernel->loop_levels
      = WARPFIT_LEVEL_GANG | WARPFIT_LEVEL_WORKER | WARPFIT_LEVEL_VECTOR;
  return body;
}
