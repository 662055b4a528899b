/* What a team or a thread does outside its loops.

   A program can count its teams by that alone, as with "n++" on a reduction
   variable.  So the region is folded for one that has no iterations, and what
   is left must come to the same however many run it: updates that change
   nothing or can be repeated, stores of values that no other can have changed,
   and work on private memory.  */

#include "passes/spmd/spmd.h"

enum repetition
{
  CHANGES_NOTHING,
  CAN_BE_REPEATED,
  COUNTS
};

static enum repetition
judge_update (const struct wf_ir_insn *insn)
{
  const struct wf_ir_opcode *update = insn->opcode;
  enum wf_ir_op operation = update->operation;
  uint64_t value;

  if (wf_constant (&insn->operands[1], &value)
      && wf_update_ignores (update, value))
    return CHANGES_NOTHING;
  return operation >= WF_IR_MIN && operation <= WF_IR_OR ? CAN_BE_REPEATED
                                                         : COUNTS;
}

static bool
fills_private_memory (const struct wf_ir_insn *insn, const uint8_t *sources)
{
  if (wf_ir_op (insn) == WF_IR_ST)
    return wf_marks (sources, insn->operands) & WF_SPMD_PRIVATE;
  return (wf_ir_calls (insn, "memcpy") || wf_ir_calls (insn, "memmove")
          || wf_ir_calls (insn, "memset"))
         && insn->count > insn->results + 1u
         && wf_marks (sources, &insn->operands[insn->results + 1])
                & WF_SPMD_PRIVATE;
}

/* Flag as ending a reduction each update of BODY that is like MERGE.  GCC may
   have given the teams that have iterations a copy of their own.  */

static void
flag_merges (struct wf_ir_body *body, const struct wf_ir_insn *merge)
{
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_is_update (insn) && wf_same_place (insn, merge))
        insn->flags |= WF_SPMD_MERGES;
}

/* Return a copy of BODY in which each update's tag is its index in *UPDATES,
   which gets the updates of BODY itself.  */

static struct wf_ir_body *
copy_with_indices (struct wf_ir_body *body, struct wf_ir_insn ***updates)
{
  size_t count = 0, room = 0;

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_is_update (insn))
        {
          wf_arena_reserve (body->arena, updates, &room, count + 1,
                            sizeof (void *));
          insn->tag = (uint32_t) count;
          (*updates)[count++] = insn;
          if (insn->flags & WF_UPDATE_LOCKED)
            insn->flags |= WF_SPMD_MERGES;
        }
  return wf_ir_copy (body, body->arena);
}

void
wf_spmd_prove_idle (struct wf_spmd *spmd, struct wf_spmd_region *region)
{
  struct wf_ir_insn **updates = NULL;
  struct wf_ir_body *idle = copy_with_indices (region->body, &updates);

  wf_spmd_assume_idle (region, idle);
  wf_simplify (idle);
  region->idle = idle;

  const uint8_t *sources = wf_spmd_mark_sources (idle, true);
  WF_EACH_BLOCK (block, idle)
    WF_EACH_INSN (insn, block)
      {
        enum wf_ir_op op = wf_ir_op (insn);
        enum repetition repetition = COUNTS;

        if (op <= WF_IR_LD || op == WF_IR_BRA || op == WF_IR_RET
            || op == WF_IR_BAR || op == WF_IR_SHFL || op == WF_IR_VOTE)
          continue;
        if (fills_private_memory (insn, sources))
          {
            /* What comes before the teams region is done once for a lane.  */
            region->idle_copies
                |= insn->flags & (WF_SPMD_IN_TEAM | WF_SPMD_IN_THREAD);
            continue;
          }
        if (wf_is_update (insn))
          {
            WF_ASSUME (updates);
            repetition = judge_update (insn);
            flag_merges (region->body, updates[insn->tag]);
          }
        else if (op == WF_IR_TRAP
                 || (op == WF_IR_ST
                     && !(wf_marks (sources, &insn->operands[insn->count - 1])
                          & WF_SPMD_LOADED)
                     && !(wf_marks (sources, &insn->operands[1])
                          & WF_SPMD_LOADED)))
          repetition = CAN_BE_REPEATED;
        if (repetition == COUNTS)
          wf_spmd_refuse (spmd, idle, insn, WF_REASON_OUTSIDE_LOOP);
        region->idle_matters |= repetition == CAN_BE_REPEATED;
      }
}
