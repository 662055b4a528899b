/* Extending an index and scaling it in one instruction.  GCC makes two of that,
   which the driver's compiler keeps, and adds each base with two more.  From
   "mul.wide" it makes one instruction for the whole of each address.  */

#include "transform/transform.h"

/* Return whether INSN multiplies by a small constant, and store that.  */

static bool
scales (const struct wf_ir_insn *insn, uint64_t *factor)
{
  enum wf_ir_op op = wf_ir_op (insn);

  if ((op != WF_IR_SHL && op != WF_IR_MUL) || insn->opcode->modifiers
      || wf_ir_kind (insn->opcode->type) == WF_IR_FLOAT
      || wf_ir_bytes (insn->opcode->type) != 8
      || !wf_constant (&insn->operands[2], factor))
    return false;
  if (op == WF_IR_SHL)
    *factor = *factor < 32 ? (uint64_t) 1 << *factor : UINT64_MAX;
  return *factor <= INT32_MAX;
}

void
wf_widen_multiplies (struct wf_ir_body *body)
{
  bool changed = false;
  uint64_t factor;

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      {
        const struct wf_ir_insn *cvt
            = scales (insn, &factor) ? wf_def_by (&insn->operands[1], WF_IR_CVT)
                                     : NULL;

        if (!cvt || cvt->opcode->modifiers
            || wf_ir_bytes (cvt->opcode->from) != 4
            || wf_ir_kind (cvt->opcode->from) == WF_IR_FLOAT
            || wf_ir_kind (cvt->opcode->type) == WF_IR_FLOAT
            || wf_ir_bytes (cvt->opcode->type) != 8
            || cvt->operands[1].kind != WF_IR_REGISTER
            || cvt->operands[1].reg->type != WF_IR_B32)
          continue;
        insn->opcode = wf_ir_spell (body->ir, "mul.wide", cvt->opcode->from);
        insn->operands[1] = cvt->operands[1];
        insn->operands[2] = wf_ir_integer (factor);
        changed = true;
      }
  if (changed)
    wf_remove_dead_code (body);
}
