/* What a kernel calls.  A gang must have nothing of its block to itself: no
   shared memory, no barrier, and no sight of its place but in the kernel's own
   code.  */

#include "passes/pack/pack.h"

static enum wf_pass_reason
check_input (const struct wf_ir_operand *input, bool in_kernel)
{
  if (input->kind == WF_IR_SYMBOL && input->symbol->kind == WF_IR_VARIABLE
      && input->symbol->variable.space == WF_PTX_SHARED)
    return WF_REASON_OWNS_BLOCK;
  if (input->kind != WF_IR_SPECIAL || input->special == WF_IR_TID_X
      || input->special == WF_IR_NTID_X || input->special == WF_IR_LANEID
      || wf_ir_specials[input->special].changes)
    return WF_REASON_NOTHING_TO_DO;
  return input->special >= WF_IR_OTHER_SPECIAL ? WF_REASON_NOT_UNDERSTOOD
         : in_kernel                           ? WF_REASON_NOTHING_TO_DO
                                               : WF_REASON_GANG_IN_CALLEE;
}

static enum wf_pass_reason
check_insn (const struct wf_ir_insn *insn, bool in_kernel)
{
  const struct wf_ir_opcode *opcode = insn->opcode;
  enum wf_pass_reason reason = WF_REASON_NOTHING_TO_DO;

  if (opcode->op == WF_IR_UNKNOWN)
    return WF_REASON_NOT_UNDERSTOOD;
  if (opcode->op == WF_IR_CALL && !wf_ir_callee (insn))
    return WF_REASON_INDIRECT_CALL;
  if (wf_ir_calls (insn, "malloc"))
    return WF_REASON_GANG_HEAP;
  if (opcode->space == WF_PTX_SHARED
      || (opcode->op == WF_IR_BAR && !(opcode->modifiers & WF_IR_WARP)))
    return WF_REASON_OWNS_BLOCK;
  WF_EACH_INPUT (input, insn)
    reason = reason ? reason : check_input (input, in_kernel);
  return reason;
}

static struct wf_pack_findings
examine (struct wf_ir_symbol *function)
{
  const struct wf_ir_body *body = wf_ir_body (function);
  struct wf_pack_findings found = { .known = true };

  if (!body)
    {
      found.refusal.reason = WF_REASON_NOT_UNDERSTOOD;
      return found;
    }
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      {
        found.exits |= wf_ir_op (insn) == WF_IR_EXIT;
        found.refusal.reason = check_insn (insn, function->function.is_kernel);
        if (!found.refusal.reason)
          continue;
        if (function->object->is_program)
          found.refusal.source = wf_ir_source (function, insn->location);
        if (!function->function.is_kernel)
          found.refusal.name = function->name;
        return found;
      }
  return found;
}

struct wf_pack_findings
wf_pack_examine (struct wf_ir_symbol *entry, struct wf_pack_findings *known,
                 struct wf_reach *reach)
{
  struct wf_pack_findings all = { .known = true };

  memset (reach->reached, 0, reach->ir->symbol_count);
  reach->count = 0;
  wf_reach_add (reach, entry);
  for (size_t i = 0; i < reach->count && !all.refusal.reason; i++)
    {
      struct wf_ir_symbol *symbol = reach->found[i];

      if (symbol->object->error)
        all.refusal.reason = WF_REASON_NOT_UNDERSTOOD;
      if (symbol->kind != WF_IR_FUNCTION)
        continue;
      if (!known[symbol->id].known)
        known[symbol->id] = examine (symbol);
      all.refusal = known[symbol->id].refusal;
      all.exits |= known[symbol->id].exits;
    }
  return all;
}

/* Return the body of what CALL names, in SSA form, if that is a mathematical
   function of a library and has no frame.  */

static struct wf_ir_body *
mathematical_callee (struct wf_ir_body *body, const struct wf_ir_insn *call)
{
  struct wf_ir_symbol *callee
      = wf_ir_callee (call) ? wf_ir_definition (wf_ir_callee (call)) : NULL;

  if (!callee || callee->object->is_program || !call->results
      || wf_ir_kind (call->operands[0].type) != WF_IR_FLOAT)
    return NULL;

  struct wf_ir_body *copy = wf_ssa_enter (callee, body->arena);
  if (!copy || wf_count_insns (copy) > 2 * WF_MAX_CALLEE)
    return NULL;
  wf_simplify (copy);
  for (size_t i = 0; i < copy->symbol_count; i++)
    if (copy->symbols[i]->kind == WF_IR_VARIABLE && !copy->symbols[i]->dropped
        && copy->symbols[i]->variable.space == WF_PTX_LOCAL)
      return NULL;
  return wf_count_insns (copy) <= WF_MAX_CALLEE ? copy : NULL;
}

/* An inlined body comes last, so the calls that it makes are met later.  */

bool
wf_pack_inline_mathematics (struct wf_map *imports, struct wf_ir_body *body)
{
  size_t inlined = 0;

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      {
        struct wf_ir_body *callee = wf_ir_op (insn) == WF_IR_CALL
                                        ? mathematical_callee (body, insn)
                                        : NULL;
        size_t size = callee ? wf_count_insns (callee) : 0;

        if (callee && inlined + size <= WF_MAX_INLINED
            && wf_inline_across (imports, body, insn, callee))
          {
            inlined += size;
            break;
          }
      }
  if (!inlined)
    return false;
  wf_ssa_repair (body);
  wf_fold (body);
  return true;
}
