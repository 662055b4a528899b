/* The code with which each gang starts.  Where a thread has one iteration, that
   is most of what it runs.  */

#include "passes/pack/pack.h"

#include "analysis/uniformity.h"

static bool
reads (const struct wf_ir_insn *insn, enum wf_ir_special special)
{
  return wf_is_move (insn) && wf_is_special (&insn->operands[1], special);
}

/* The start is what comes before the gang's number is read.  It is dear if it
   has a call, or a loop that does not go on to that.  */

const struct wf_ir_insn *
wf_pack_dear_start (struct wf_ir_body *body)
{
  bool *numbered = WF_NEW (body->arena, bool, body->block_ids);
  bool *holds_read = WF_NEW (body->arena, bool, body->block_ids);

  WF_EACH_IN_ORDER (block, body)
    {
      for (uint32_t i = 0; i < block->predecessor_count; i++)
        numbered[block->id] |= numbered[block->predecessors[i]->id];
      WF_EACH_INSN (insn, block)
        if (reads (insn, WF_IR_CTAID_X))
          {
            numbered[block->id] = true;
            for (const struct wf_ir_block *loop = block->loop; loop;
                 loop = loop->outer_loop)
              holds_read[loop->id] = true;
          }
        else if (!numbered[block->id] && wf_ir_op (insn) == WF_IR_CALL
                 && wf_ir_op (block->last) != WF_IR_TRAP)
          return insn;
    }
  WF_EACH_IN_ORDER (block, body)
    if (!numbered[block->id] && block->loop && !holds_read[block->loop->id])
      {
        /* GCC broadcasts a frame in a loop, which is short.  */
        bool broadcasts = false;

        WF_EACH_INSN (insn, block)
          broadcasts |= wf_is_broadcast (insn);
        if (!broadcasts)
          return block->last;
      }
  return NULL;
}

/* Return whether INSN gives the same in every lane, if all make it together,
   given the registers that are UNIFORM.  An address in a frame is another
   place for each.  */

static bool
is_uniform (const struct wf_ir_insn *insn, const bool *uniform)
{
  if (wf_ir_is_guarded (insn) || wf_has_effect (insn)
      || insn->opcode->space == WF_PTX_LOCAL)
    return false;
  WF_EACH_INPUT (input, insn)
    if (input->kind == WF_IR_REGISTER ? !uniform[input->reg->id]
                                      : wf_is_divergent (input))
      return false;
  return true;
}

/* Mark INSN's results in UNIFORM if they are, and return whether they are.  */

static bool
note_uniform (const struct wf_ir_insn *insn, bool *uniform)
{
  if (!is_uniform (insn, uniform))
    return false;
  WF_EACH_RESULT (result, insn)
    if (result->kind == WF_IR_REGISTER)
      uniform[result->reg->id] = true;
  return true;
}

/* The first lane alone loads the arguments.  If that is all that it does, the
   others can do so too, and the warp's loads cost no more.  */

static bool
let_all_lanes_start (struct wf_ir_body *body)
{
  struct wf_ir_block *first = wf_first_lane_successor (body->first);
  bool *uniform = WF_NEW (body->arena, bool, body->reg_ids);

  if (!first || first->predecessor_count != 1
      || wf_ir_successor_count (first) != 1
      || !wf_leads_to (body->first, wf_ir_successor (first, 0)))
    return false;
  WF_EACH_INSN (insn, body->first)
    note_uniform (insn, uniform);
  WF_EACH_INSN (insn, first)
    if (insn->next && wf_ir_op (insn) != WF_IR_FORK
        && !note_uniform (insn, uniform))
      return false;

  /* What the idle lanes would have had must not matter.  */
  WF_EACH_PHI (phi, wf_ir_successor (first, 0))
    if (wf_ir_phi_input (phi, body->first)->kind != WF_IR_UNDEFINED)
      return false;
  wf_ir_end_with_jump (body, body->first, first);
  return true;
}

void
wf_pack_load_in_all_lanes (struct wf_ir_body *body)
{
  if (!let_all_lanes_start (body))
    return;
  wf_fold (body);

  bool *uniform = WF_NEW (body->arena, bool, body->reg_ids);
  WF_EACH_INSN (insn, body->first)
    {
      const struct wf_ir_operand *from
          = insn->results == 1 ? wf_broadcast_from (insn->operands) : NULL;

      if (from
          && (wf_ir_is_constant (from)
              || (from->kind == WF_IR_REGISTER && uniform[from->reg->id])))
        {
          uniform[insn->operands[0].reg->id] = true;
          wf_ir_replace (body, insn, wf_ir_plain (*from));
        }
      else if (wf_ir_op (insn) >= WF_IR_ST && wf_ir_op (insn) < WF_IR_OPEN
               && !wf_is_broadcast (insn) && wf_ir_op (insn) != WF_IR_BAR)
        break;
      else
        note_uniform (insn, uniform);
    }
  wf_ssa_repair (body);
  wf_fold (body);
}

static uint8_t
counts_gangs (const struct wf_ir_insn *insn, const uint8_t *marks, void *data)
{
  (void) data;
  return reads (insn, WF_IR_NCTAID_X)
         || (wf_ir_op (insn) != WF_IR_DIV && wf_is_pure (insn)
             && wf_input_marks (marks, insn));
}

/* A GPU has no instruction for a division, and takes some 25 for one.  The
   quotient is 1 if the divisor is positive, and can be taken from the dividend
   once and no more.  */

static void
skip_division (struct wf_ir_body *body, struct wf_ir_insn *division)
{
  const struct wf_ir_operand *in = division->operands;
  wf_ir_type type = division->opcode->type;
  struct wf_ir_cursor at = { body, division->block, NULL, division->location };
  struct wf_ir_block *divide = wf_ir_split (body, division);
  struct wf_ir_block *rest = wf_ir_split (body, division->next);
  struct wf_ir_operand once = WF_VALUE (
      &at, "and", WF_IR_PRED, WF_VALUE (&at, "setp.ge", type, in[1], in[2]),
      WF_VALUE (&at, "setp.lt", type,
                WF_VALUE (&at, "shr", type, in[1], wf_ir_integer (1)), in[2]));

  wf_ir_emit_move (&at, in[0].reg, wf_ir_integer (1));
  wf_ir_emit_branch (&at, once, rest, divide);
  at.block = divide;
  wf_ir_emit_jump (&at, rest);
}

void
wf_pack_skip_divisions (struct wf_ir_body *body)
{
  const uint8_t *marks = wf_spread_marks (body, counts_gangs, NULL);

  WF_EACH_IN_ORDER (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_ir_op (insn) == WF_IR_DIV && !wf_ir_is_guarded (insn)
          && wf_ir_kind (insn->opcode->type) != WF_IR_FLOAT
          && wf_marks (marks, &insn->operands[2]))
        {
          skip_division (body, insn);
          break;
        }
}
