/* Copying code: inlining a call, and peeling a loop.  */

#include "transform/transform.h"

/* Return the index of the result or parameter of CALLEE that OPERAND names, or
   -1.  */

static int
parameter_index (const struct wf_ir_body *callee,
                 const struct wf_ir_operand *operand)
{
  return operand->kind == WF_IR_SYMBOL && !operand->symbol->object
                 && operand->symbol->id
                        < callee->result_count + callee->parameter_count
             ? (int) operand->symbol->id
             : -1;
}

/* Return the operand of CALL for the result or parameter INDEX.  */

static struct wf_ir_operand *
passed (const struct wf_ir_insn *call, int index)
{
  return &call->operands[index + (index >= call->results)];
}

/* Return whether INSN of CALLEE uses a parameter only as CALL allows.  */

static bool
agrees (const struct wf_ir_insn *call, const struct wf_ir_body *callee,
        const struct wf_ir_insn *insn)
{
  WF_EACH_INPUT (input, insn)
    {
      int index = parameter_index (callee, input);

      if (index < 0)
        continue;

      unsigned size = wf_ir_bytes (passed (call, index)->type);
      const struct wf_ir_operand *value
          = &insn->operands[wf_ir_op (insn) == WF_IR_ST];
      if (wf_ir_op (insn) != (index < call->results ? WF_IR_ST : WF_IR_LD)
          || input->bits || insn->count != 2 || wf_ir_is_guarded (insn)
          || wf_ir_bytes (insn->opcode->type) != size
          || (value->kind == WF_IR_REGISTER
              && wf_ir_bytes (value->reg->type) != size))
        return false;
    }
  return true;
}

bool
wf_inline (struct wf_ir_body *body, struct wf_ir_insn *call,
           const struct wf_ir_body *callee)
{
  if (wf_ir_is_guarded (call) || call->results != callee->result_count
      || call->count != call->results + 1 + callee->parameter_count)
    return false;
  WF_EACH_BLOCK (block, callee)
    WF_EACH_INSN (insn, block)
      if (!agrees (call, callee, insn))
        return false;

  /* The copy keeps the callee's own parameters, until they are replaced.  */
  struct wf_ir_symbol **symbols
      = WF_NEW (body->arena, struct wf_ir_symbol *, callee->symbol_count);
  for (size_t i = 0; i < callee->symbol_count; i++)
    symbols[i] = i < callee->result_count + callee->parameter_count
                     ? callee->symbols[i]
                     : wf_ir_new_symbol (body, callee->symbols[i]);

  struct wf_ir_cursor at = { body, call->block, NULL, call->location };
  struct wf_ir_block *rest = wf_ir_split (body, call);
  struct wf_ir_block *start = wf_ir_copy_blocks (body, callee, symbols);
  wf_ir_emit_jump (&at, start);
  wf_ir_remove (call);
  for (struct wf_ir_block *block = start; block; block = block->next)
    WF_EACH_INSN (insn, block)
      {
        const struct wf_ir_operand *address = wf_ir_address (insn);
        int index = address ? parameter_index (callee, address) : -1;

        if (wf_ir_op (insn) == WF_IR_RET)
          wf_ir_end_with_jump (body, block, rest);
        if (index < 0 || address->symbol != callee->symbols[index])
          continue;
        at = wf_ir_before (body, insn);
        if (index < call->results && call->operands[0].kind == WF_IR_REGISTER)
          wf_ir_emit_move (&at, call->operands[0].reg, insn->operands[1]);
        wf_ir_replace (body, insn, *passed (call, index));
      }
  return true;
}

/* Copy the instructions of BLOCK to COPY.  They keep their registers, and name
   the COPIES of the blocks that have one, but for a branch back to HEADER.  */

static void
copy_block (struct wf_ir_body *body, const struct wf_ir_block *block,
            struct wf_ir_block *const *copies, const struct wf_ir_block *header)
{
  WF_EACH_INSN (insn, block)
    {
      struct wf_ir_cursor at
          = { body, copies[block->id], NULL, insn->location };
      struct wf_ir_insn *copy = wf_ir_emit (&at, insn->opcode, insn->results,
                                            insn->count, insn->operands);

      copy->flags = insn->flags;
      copy->tag = insn->tag;
      *wf_ir_guard (copy) = *wf_ir_guard (insn);
      WF_EACH_INPUT (input, copy)
        if (input->kind == WF_IR_LABEL && copies[input->block->id]
            && (input->block != header || wf_ir_op (insn) == WF_IR_PHI))
          input->block = copies[input->block->id];
    }
}

struct wf_ir_block *
wf_peel (struct wf_ir_body *body, struct wf_ir_block *header)
{
  struct wf_ir_block **copies
      = WF_NEW (body->arena, struct wf_ir_block *, body->block_ids);

  WF_EACH_IN_ORDER (block, body)
    if (wf_in_loop (block, header))
      copies[block->id] = wf_ir_new_block (body, NULL);
  WF_EACH_IN_ORDER (block, body)
    if (copies[block->id])
      copy_block (body, block, copies, header);

  WF_EACH_IN_ORDER (block, body)
    for (unsigned i = 0; i < wf_ir_successor_count (block); i++)
      {
        struct wf_ir_block *to = wf_ir_successor (block, i);

        if (!copies[block->id] && to == header)
          block->last->operands[i].block = copies[header->id];
        else if (copies[block->id] && (to == header || !copies[to->id]))
          WF_EACH_PHI (phi, to)
            if (!wf_ir_phi_input (phi, copies[block->id]))
              wf_ir_add_phi_input (body, phi, copies[block->id],
                                   *wf_ir_phi_input (phi, block));
      }
  wf_ssa_repair (body);
  return copies[header->id];
}
