/* Putting a body into SSA form.  It is lowered first: every register becomes a
   scalar with no type, and so does every parameter that is declared for a
   call.  */

#include "transform/transform.h"

struct lowering
{
  struct wf_ir_body *body;
  struct wf_ir_reg ***components; /* By the id of a vector register.  */
  struct wf_ir_reg **parameters;  /* By the id of a symbol.  */
};

static bool
is_call_parameter (const struct wf_ir_body *body,
                   const struct wf_ir_operand *operand)
{
  return operand->kind == WF_IR_SYMBOL && !operand->symbol->object
         && operand->symbol->kind == WF_IR_VARIABLE
         && operand->symbol->variable.space == WF_PTX_PARAM
         && operand->symbol->id >= body->result_count + body->parameter_count
         && operand->symbol != body->added_parameter;
}

static bool
lower_declaration (struct lowering *lowering, const struct wf_ir_operand *name)
{
  struct wf_ir_body *body = lowering->body;

  if (name->kind == WF_IR_REGISTER)
    {
      struct wf_ir_reg *reg = name->reg;

      reg->name.length = 0;
      reg->type = wf_ir_as (WF_IR_BITS, reg->type);
      if (reg->vector > 1)
        lowering->components[reg->id]
            = WF_NEW (body->arena, struct wf_ir_reg *, reg->vector);
      for (unsigned i = 0; reg->vector > 1 && i < reg->vector; i++)
        lowering->components[reg->id][i] = wf_ir_new_reg (body, reg->type);
      return wf_ir_bytes (reg->type) != 1 && wf_ir_bytes (reg->type) <= 8;
    }

  const struct wf_ptx_variable *variable = &name->symbol->variable;
  if (is_call_parameter (body, name))
    {
      wf_ir_type type = wf_ir_type_named (variable->type);

      lowering->parameters[name->symbol->id] = wf_ir_new_reg (body, type);
      return wf_ir_bytes (type) == variable->bytes && variable->bytes > 1
             && variable->bytes <= 8;
    }

  /* Without scopes, two might have one name.  */
  name->symbol->name = NULL;
  return true;
}

/* Give INSN a scalar register for each component that it names.  */

static void
lower_vectors (struct lowering *lowering, struct wf_ir_insn *insn)
{
  struct wf_ir_operand *old = insn->operands, *next;
  size_t count = insn->count, results = insn->results, more = 0;

  for (size_t i = 0; i < count; i++)
    if (old[i].component)
      {
        old[i].reg = lowering->components[old[i].reg->id][old[i].component - 1];
        old[i].component = 0;
      }
    else if (old[i].kind == WF_IR_REGISTER)
      more += old[i].reg->vector - 1u;
  if (!more)
    return;

  next = WF_NEW (lowering->body->arena, struct wf_ir_operand, count + more + 1);
  insn->operands = next;
  insn->count = (uint32_t) (count + more);
  for (size_t i = 0; i <= count; i++)
    {
      if (i == results)
        insn->results = (uint8_t) (next - insn->operands);
      if (i == count || old[i].kind != WF_IR_REGISTER
          || old[i].reg->vector == 1)
        {
          *next++ = old[i];
          continue;
        }
      for (unsigned k = 0; k < old[i].reg->vector; k++)
        next[k] = wf_ir_use (lowering->components[old[i].reg->id][k]);
      next->opens = '{';
      next += old[i].reg->vector;
      next[-1].closes = '}';
    }
}

/* Replace a move of a vector with moves of its components.  They go through new
   registers, since the two sides may overlap.  */

static void
split_move (struct wf_ir_body *body, struct wf_ir_insn *insn)
{
  struct wf_ir_cursor before = wf_ir_before (body, insn);
  struct wf_ir_cursor after = wf_ir_after (body, insn);

  for (size_t i = 0; i < insn->results; i++)
    if (insn->operands[i].kind == WF_IR_REGISTER)
      *wf_ir_guard (wf_ir_emit_move (
          &after, insn->operands[i].reg,
          WF_VALUE (&before, "mov", insn->opcode->type,
                    wf_ir_plain (insn->operands[insn->results + i]))))
          = *wf_ir_guard (insn);
  wf_ir_remove (insn);
}

static bool
lower_parameters (struct lowering *lowering, struct wf_ir_insn *insn)
{
  struct wf_ir_body *body = lowering->body;

  for (size_t i = 0; i < insn->count; i++)
    {
      struct wf_ir_operand *operand = &insn->operands[i];

      if (!is_call_parameter (body, operand))
        {
          if (wf_ir_op (insn) == WF_IR_CALL && i != insn->results
              && (operand->kind != WF_IR_SYMBOL
                  || operand->symbol->kind != WF_IR_PROTOTYPE))
            return false;
          continue;
        }

      wf_ir_type type = wf_ir_type_named (operand->symbol->variable.type);
      struct wf_ir_reg *reg = lowering->parameters[operand->symbol->id];
      if (operand->bits)
        return false;
      *operand = wf_ir_use (reg);
      if (wf_ir_op (insn) == WF_IR_CALL)
        {
          operand->type = type;
          continue;
        }

      const struct wf_ir_operand *other = &insn->operands[i == 0];
      if ((wf_ir_op (insn) != WF_IR_LD && wf_ir_op (insn) != WF_IR_ST)
          || insn->count != 2
          || wf_ir_bytes (insn->opcode->type) != wf_ir_bytes (type)
          || (other->kind == WF_IR_REGISTER
              && wf_ir_bytes (other->reg->type) != wf_ir_bytes (type)))
        return false;
      insn->opcode = wf_ir_spell (body->ir, "mov", insn->opcode->type);
      insn->results = 1;
    }
  return wf_ir_op (insn) != WF_IR_CALL || insn->results <= 1;
}

/* Make each constant the bits that INSN takes it for.  */

static bool
lower_constants (struct wf_ir_insn *insn)
{
  WF_EACH_INPUT (input, insn)
    {
      if (!wf_ir_is_constant (input))
        continue;

      wf_ir_type type
          = wf_ir_operand_type (insn, (size_t) (input - insn->operands));
      if (!type)
        continue;
      if (input->kind == WF_IR_INTEGER
              ? wf_ir_kind (type) == WF_IR_FLOAT && input->bits
              : wf_ir_bytes (type) != (input->kind == WF_IR_F32_BITS ? 4 : 8))
        return false;
      input->kind = WF_IR_INTEGER;
      if (type == WF_IR_PRED)
        input->bits = input->bits != 0;
    }
  return true;
}

/* An instruction with a guard writes new registers, and merges follow it.  */

static void
lower_guard (struct wf_ir_body *body, struct wf_ir_insn *insn)
{
  struct wf_ir_operand *guard = wf_ir_guard (insn);

  if (!insn->results || guard->kind == WF_IR_NONE)
    return;

  struct wf_ir_cursor before = wf_ir_before (body, insn);
  struct wf_ir_cursor after = wf_ir_after (body, insn);
  guard->reg = WF_VALUE (&before, "mov", WF_IR_PRED, wf_ir_plain (*guard)).reg;
  WF_EACH_RESULT (result, insn)
    if (result->kind == WF_IR_REGISTER)
      {
        struct wf_ir_operand old = wf_ir_use (result->reg);

        result->reg = wf_ir_new_reg (body, old.reg->type);
        wf_ir_emit (&after, wf_ir_spell (body->ir, "<merge>", old.reg->type), 1,
                    WF_OPERANDS (old, wf_ir_use (result->reg), old, *guard));
      }
}

static bool
lower_insn (struct lowering *lowering, struct wf_ir_insn *insn)
{
  enum wf_ir_op op = wf_ir_op (insn);

  if (op == WF_IR_UNKNOWN)
    return insn->count == 0;
  if (op == WF_IR_OPEN || op == WF_IR_CLOSE || op == WF_IR_DECLARE)
    {
      wf_ir_remove (insn);
      return op != WF_IR_DECLARE
             || lower_declaration (lowering, insn->operands);
    }
  lower_vectors (lowering, insn);
  if (!lower_parameters (lowering, insn) || !lower_constants (insn))
    return false;
  if (op == WF_IR_MOV && insn->opcode->vector > 1)
    split_move (lowering->body, insn);
  return true;
}

bool
wf_ssa_convert (struct wf_ir_body *body)
{
  struct lowering lowering
      = { body, WF_NEW (body->arena, struct wf_ir_reg **, body->reg_ids),
          WF_NEW (body->arena, struct wf_ir_reg *, body->symbol_count) };

  if (!body->lowered)
    WF_EACH_BLOCK (block, body)
      WF_EACH_INSN (insn, block)
        if (!lower_insn (&lowering, insn))
          return false;
  if (!body->ssa)
    WF_EACH_BLOCK (block, body)
      WF_EACH_INSN (insn, block)
        lower_guard (body, insn);
  body->lowered = body->ssa = true;
  wf_ssa_repair (body);
  wf_remove_dead_code (body);
  return true;
}

struct wf_ir_body *
wf_ssa_enter (struct wf_ir_symbol *function, struct wf_arena *arena)
{
  const struct wf_ir_body *source
      = function->edited ? function->edited : wf_ir_body (function);
  struct wf_ir_body *body = source ? wf_ir_copy (source, arena) : NULL;

  return body && wf_ssa_convert (body) ? body : NULL;
}
