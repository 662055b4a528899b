/* Seeing through the branches and the broadcasts that are for idle threads.  */

#include "analysis/broadcast.h"

/* A value is not broadcast more often than this.  The limit also ends a search
   round a loop.  */

enum
{
  MAX_BROADCASTS = 64
};

struct wf_ir_block *
wf_first_lane_successor (const struct wf_ir_block *block)
{
  const struct wf_ir_operand *guard = wf_ir_guard (block->last);
  const struct wf_ir_insn *test = wf_def_by (guard, WF_IR_SETP);
  uint64_t lane;

  if (!test || wf_ir_successor_count (block) != 2 || test->count != 3
      || test->opcode->compare != (WF_IR_LESS | WF_IR_GREATER)
      || !wf_is_special (&test->operands[1], WF_IR_TID_X)
      || !wf_constant (&test->operands[2], &lane) || lane
      || wf_ir_successor (block, 0) == wf_ir_successor (block, 1))
    return NULL;
  return wf_ir_successor (block, !guard->negated);
}

bool
wf_is_for_first_lane (const struct wf_ir_block *block)
{
  for (; block->predecessor_count; block = block->dominator)
    if (block->predecessor_count == 1
        && wf_first_lane_successor (block->dominator) == block)
      return true;
  return false;
}

/* Return what OPERAND is, or was shuffled from.  */

static const struct wf_ir_operand *
unshuffled (const struct wf_ir_operand *operand)
{
  const struct wf_ir_insn *def = wf_def_by (operand, WF_IR_SHFL);

  return wf_copied_from (def && wf_is_broadcast (def) ? &def->operands[1]
                                                      : operand);
}

const struct wf_ir_operand *
wf_broadcast_from (const struct wf_ir_operand *operand)
{
  const struct wf_ir_insn *pack = wf_def_by (operand, WF_IR_MOV);

  if (wf_def_by (operand, WF_IR_SHFL) && wf_is_broadcast (wf_def (operand)))
    return unshuffled (operand);
  if (!pack || pack->results != 1 || pack->count != 3)
    return NULL;

  const struct wf_ir_operand *low = unshuffled (&pack->operands[1]);
  const struct wf_ir_operand *high = unshuffled (&pack->operands[2]);
  const struct wf_ir_insn *unpack = wf_def_by (low, WF_IR_MOV);
  return unpack && unpack->results == 2 && unpack->count == 3
                 && wf_same_value (low, &unpack->operands[0])
                 && wf_same_value (high, &unpack->operands[1])
             ? &unpack->operands[2]
             : NULL;
}

/* Return the one input of PHI that is defined, or null.  */

static const struct wf_ir_operand *
only_input (const struct wf_ir_insn *phi)
{
  const struct wf_ir_operand *only = NULL;

  for (size_t i = 2; i < phi->count; i += 2)
    if (phi->operands[i].kind == WF_IR_UNDEFINED)
      continue;
    else if (only && !wf_same_value (only, &phi->operands[i]))
      return NULL;
    else
      only = &phi->operands[i];
  return only;
}

const struct wf_ir_operand *
wf_base_in_any_lane (const struct wf_ir_operand *operand, uint64_t *offset)
{
  const struct wf_ir_operand *base = operand;
  uint64_t more;

  *offset = 0;
  for (int i = 0; operand && i < MAX_BROADCASTS; i++)
    {
      base = wf_base (operand, &more);
      *offset += more;
      operand = wf_def_by (base, WF_IR_PHI) ? only_input (wf_def (base))
                                            : wf_broadcast_from (base);
    }
  return base;
}

bool
wf_loads_argument (const struct wf_ir_body *body, const struct wf_ir_insn *load,
                   uint64_t *offset)
{
  if (wf_ir_op (load) != WF_IR_LD || !body->parameter_count)
    return false;

  const struct wf_ir_insn *def = wf_def_by (
      wf_base_in_any_lane (wf_ir_address (load), offset), WF_IR_LD);
  return def && def->count == 2 && def->operands[1].kind == WF_IR_SYMBOL
         && def->operands[1].symbol == body->symbols[body->result_count]
         && !def->operands[1].bits;
}
