/* Uniformity across a warp.  Divergence spreads from a value to its users, and
   from a branch to every block before the lanes meet again.  */

#include "analysis/uniformity.h"

#include "analysis/cfg.h"
#include "analysis/def-use.h"

struct divergence
{
  struct wf_ir_block **meetings, **stack;
  bool *met;   /* By block: lanes arrive there by different paths.  */
  bool *split; /* By block: its branch is known to diverge.  */
  uint32_t *visits;
  bool has_frame;
};

static bool
diverges (const struct divergence *state, const struct wf_ir_insn *insn)
{
  const struct wf_ir_opcode *opcode = insn->opcode;

  if (insn->block->divergent)
    return true;
  if (opcode->op == WF_IR_VOTE)
    return wf_is_divergent (wf_ir_guard (insn));
  if (opcode->op == WF_IR_SHFL && opcode->modifiers & WF_IR_INDEXED)
    return wf_is_divergent (&insn->operands[insn->results + 1])
           || wf_is_divergent (wf_ir_guard (insn));

  /* One address in local memory is a different place for each lane.  */
  if (opcode->op > WF_IR_LD
      || (opcode->op == WF_IR_PHI && state->met[insn->block->id])
      || (opcode->op == WF_IR_LD
          && (opcode->space == WF_PTX_LOCAL
              || (opcode->space == WF_PTX_GENERIC && state->has_frame))))
    return true;
  WF_EACH_INPUT (input, insn)
    if (wf_is_divergent (input))
      return true;
  return false;
}

/* The lanes part at the end of FROM.  */

static void
split_at (struct divergence *state, struct wf_ir_block *from)
{
  struct wf_ir_block *meeting = state->meetings[from->id];
  size_t depth = 0;

  state->split[from->id] = true;
  if (meeting)
    state->met[meeting->id] = true;
  for (state->stack[depth++] = from; depth;)
    {
      const struct wf_ir_block *block = state->stack[--depth];

      for (unsigned i = 0; i < wf_ir_successor_count (block); i++)
        {
          struct wf_ir_block *next = wf_ir_successor (block, i);

          if (next == meeting || state->visits[next->id] == from->rank)
            continue;
          state->visits[next->id] = from->rank;
          next->divergent = true;
          state->stack[depth++] = next;
        }
    }
}

void
wf_find_divergence (struct wf_ir_body *body)
{
  struct divergence state = {
    .meetings = wf_cfg_post_dominators (body),
    .stack = WF_NEW (body->arena, struct wf_ir_block *, body->block_ids + 1),
    .met = WF_NEW (body->arena, bool, body->block_ids),
    .split = WF_NEW (body->arena, bool, body->block_ids),
    .visits = WF_NEW (body->arena, uint32_t, body->block_ids),
  };

  for (size_t i = 0; i < body->symbol_count; i++)
    state.has_frame |= body->symbols[i]->kind == WF_IR_VARIABLE
                       && body->symbols[i]->variable.space == WF_PTX_LOCAL
                       && !body->symbols[i]->dropped;
  WF_EACH_IN_ORDER (block, body)
    {
      block->divergent = false;
      WF_EACH_INSN (insn, block)
        WF_EACH_RESULT (result, insn)
          if (result->kind == WF_IR_REGISTER)
            result->reg->divergent = false;
    }

  for (bool changed = true; changed;)
    {
      changed = false;
      WF_EACH_IN_ORDER (block, body)
        {
          WF_EACH_INSN (insn, block)
            WF_EACH_RESULT (result, insn)
              if (result->kind == WF_IR_REGISTER && !result->reg->divergent
                  && diverges (&state, insn))
                changed = result->reg->divergent = true;
          if (!state.split[block->id] && wf_ir_successor_count (block) == 2
              && wf_is_divergent (wf_ir_guard (block->last)))
            {
              split_at (&state, block);
              changed = true;
            }
        }
    }
}
