/* A function as the first thread of a block sees it.  */

#include "shape/view.h"

/* Beside the flags of a view, for what a register holds.  */

enum
{
  IDLE = 32 /* A predicate that is true in idle threads.  */
};

struct stripping
{
  struct wf_ir_body *body;
  uint8_t *holds;                /* By the id of a register.  */
  const struct wf_ir_insn *sent; /* The last store to the broadcast buffer.  */
};

static uint8_t
holds_of (const struct stripping *state, const struct wf_ir_operand *operand)
{
  if (operand->kind == WF_IR_REGISTER)
    return state->holds[operand->reg->id];
  if (wf_is_named (operand, "__worker_red")
      || wf_is_named (operand, "__vector_red"))
    return WF_VIEW_SHARED;
  return wf_is_named (operand, "__oacc_bcast")    ? WF_VIEW_BROADCAST
         : wf_is_named (operand, "%simtstack_ar") ? WF_VIEW_FRAME
                                                  : 0;
}

/* Note what the result of INSN holds.  GCC copies %tid.x and %tid.y to %x and
   %y to find the idle threads.  */

static void
note_result (struct stripping *state, const struct wf_ir_insn *insn)
{
  uint8_t *holds = &state->holds[insn->operands[0].reg->id];
  enum wf_ir_op op = wf_ir_op (insn);

  if (op == WF_IR_SETP)
    *holds |= wf_is_named (&insn->operands[1], "%x")
                      || wf_is_named (&insn->operands[1], "%y")
                  ? IDLE
                  : 0;
  else if (op == WF_IR_MOV || op == WF_IR_CVTA || op == WF_IR_ADD
           || op == WF_IR_MAD)
    WF_EACH_INPUT (input, insn)
      *holds |= holds_of (state, input) & (IDLE - 1);
}

/* Return whether the operands A and B are one register.  */

static bool
same_register (const struct wf_ir_operand *a, const struct wf_ir_operand *b)
{
  return a->kind == WF_IR_REGISTER && b->kind == WF_IR_REGISTER
         && a->reg == b->reg;
}

/* Return whether INSN puts together the halves that the instruction before it
   took apart, now that their shuffles are gone.  */

static bool
repacks (const struct wf_ir_insn *insn)
{
  const struct wf_ir_insn *split = insn->previous;

  return wf_ir_op (insn) == WF_IR_MOV && insn->count == 3 && split
         && wf_ir_op (split) == WF_IR_MOV && split->count == 3
         && split->results == 2
         && same_register (&insn->operands[0], &split->operands[2])
         && same_register (&insn->operands[1], &split->operands[0]);
}

/* INSN is a load or a store in the broadcast buffer.  A variable comes back to
   its own register, and a condition to another.  */

static void
strip_broadcast (struct stripping *state, struct wf_ir_insn *insn)
{
  const struct wf_ir_insn *sent = state->sent;

  if (wf_ir_op (insn) == WF_IR_ST)
    state->sent = insn;
  else if (sent && insn->opcode->type == WF_IR_U32
           && sent->opcode->type == WF_IR_U32
           && sent->operands[0].bits == insn->operands[1].bits
           && !same_register (&sent->operands[1], &insn->operands[0]))
    {
      wf_ir_replace (state->body, insn, sent->operands[1]);
      return;
    }
  wf_ir_remove (insn);
}

static void
strip_insn (struct stripping *state, struct wf_ir_insn *insn)
{
  const struct wf_ir_operand *address = wf_ir_address (insn);
  const struct wf_ir_operand *guard = wf_ir_guard (insn);
  enum wf_ir_op op = wf_ir_op (insn);

  if (address)
    insn->flags |= holds_of (state, address) & (IDLE - 1);
  if (op == WF_IR_DECLARE && wf_is_named (insn->operands, "%frame")
      && insn->operands[0].kind == WF_IR_REGISTER)
    state->holds[insn->operands[0].reg->id] = WF_VIEW_FRAME;
  else if (insn->flags & WF_VIEW_BROADCAST && insn->count == 2
           && (op == WF_IR_LD || op == WF_IR_ST))
    strip_broadcast (state, insn);
  else if (op == WF_IR_SHFL && insn->opcode->modifiers & WF_IR_INDEXED
           && same_register (&insn->operands[0], &insn->operands[1]))
    wf_ir_remove (insn);
  else if (repacks (insn))
    {
      wf_ir_remove (insn->previous);
      wf_ir_remove (insn);
    }
  else if (op == WF_IR_BRA && holds_of (state, guard) & IDLE && !guard->negated)
    wf_ir_end_with_jump (state->body, insn->block,
                         wf_ir_successor (insn->block, 1));
  else if (wf_result (insn))
    note_result (state, insn);
}

/* Count the writes of each register, and mark in GCC_LOOPS the headers of the
   loops that GCC made.  */

static void
survey_insns (struct wf_view *view, bool *gcc_loops)
{
  WF_EACH_BLOCK (block, view->body)
    WF_EACH_INSN (insn, block)
      {
        if (block->loop
            && (wf_is_cas (insn) || wf_ir_calls (insn, "GOMP_teams4")))
          gcc_loops[block->loop->id] = true;
        WF_EACH_RESULT (result, insn)
          if (result->kind == WF_IR_REGISTER)
            {
              result->reg->def = insn;
              view->writes[result->reg->id]++;
            }
      }
}

bool
wf_view_open (struct wf_code *code, struct wf_ir_symbol *function,
              struct wf_view *view)
{
  struct wf_arena *arena = &code->scratch;

  if (!wf_ir_body (function))
    return false;
  wf_arena_clear (arena);
  arena->escape = code->ir->work.escape;

  struct wf_ir_body *body = wf_ir_copy (function->body, arena);
  struct stripping state
      = { body, WF_NEW (arena, uint8_t, body->reg_ids), NULL };
  bool *gcc_loops = WF_NEW (arena, bool, body->block_ids);

  *view = (struct wf_view){ body, WF_NEW (arena, uint32_t, body->reg_ids),
                            WF_NEW (arena, uint32_t, body->block_ids),
                            WF_NEW (arena, uint32_t, body->block_ids) };
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      strip_insn (&state, insn);
  wf_cfg_analyze (body);
  survey_insns (view, gcc_loops);
  WF_EACH_IN_ORDER (block, body)
    {
      const struct wf_ir_block *outer
          = block->loop == block ? block->outer_loop : block->loop;
      uint32_t levels = view->forked[block->id];

      view->depths[block->id]
          = (outer ? view->depths[outer->id] : 0)
            + (block->loop == block && !gcc_loops[block->id]);
      WF_EACH_INSN (insn, block)
        levels = wf_forked_after (insn, levels);
      for (unsigned i = 0; i < wf_ir_successor_count (block); i++)
        view->forked[wf_ir_successor (block, i)->id] |= levels;
    }
  return true;
}
