/* Following values through a body in SSA form.  */

#include "analysis/def-use.h"

/* No chain of copies or constant steps that GCC writes is longer.  The limit
   keeps a search short whatever the text.  */

enum
{
  MAX_CHAIN = 64
};

const struct wf_ir_operand *
wf_copied_from (const struct wf_ir_operand *operand)
{
  for (int i = 0; i < MAX_CHAIN; i++)
    {
      const struct wf_ir_insn *def = wf_def (operand);

      if (!def || !wf_is_move (def))
        break;
      operand = &def->operands[1];
    }
  return operand;
}

bool
wf_constant (const struct wf_ir_operand *operand, uint64_t *bits)
{
  const struct wf_ir_operand *origin = wf_copied_from (operand);

  *bits = origin->bits;
  return wf_ir_is_constant (origin) && !operand->negated;
}

bool
wf_is_special (const struct wf_ir_operand *operand, enum wf_ir_special special)
{
  operand = wf_copied_from (operand);
  return operand->kind == WF_IR_SPECIAL && operand->special == special;
}

bool
wf_same_value (const struct wf_ir_operand *a, const struct wf_ir_operand *b)
{
  if (a->negated != b->negated)
    return false;
  if (a->kind == WF_IR_REGISTER && b->kind == WF_IR_REGISTER
      && a->reg == b->reg)
    return true;
  a = wf_copied_from (a);
  b = wf_copied_from (b);
  return a->kind == WF_IR_REGISTER
             ? b->kind == WF_IR_REGISTER && a->reg == b->reg
             : wf_ir_is_constant (a) && wf_ir_is_constant (b)
                   && a->bits == b->bits;
}

const struct wf_ir_operand *
wf_base (const struct wf_ir_operand *operand, uint64_t *offset)
{
  *offset = operand->bits;
  for (int i = 0; i < MAX_CHAIN; i++)
    {
      const struct wf_ir_insn *def = wf_def (operand);
      uint64_t step = 0;

      if (!def || wf_ir_is_guarded (def))
        break;

      enum wf_ir_op op = wf_ir_op (def);
      bool exact = (op == WF_IR_ADD || op == WF_IR_SUB)
                   && wf_ir_kind (def->opcode->type) != WF_IR_FLOAT
                   && !def->opcode->modifiers;
      if (wf_is_move (def) || (exact && wf_constant (&def->operands[2], &step)))
        operand = &def->operands[1];
      else if (exact && op == WF_IR_ADD
               && wf_constant (&def->operands[1], &step))
        operand = &def->operands[2];
      else
        break;
      *offset += operand->bits + (op == WF_IR_SUB ? -step : step);
    }
  return operand;
}

struct wf_ir_symbol *
wf_base_variable (const struct wf_ir_operand *operand, uint64_t *offset)
{
  const struct wf_ir_operand *base = wf_base (operand, offset);
  const struct wf_ir_insn *cvta = wf_def_by (base, WF_IR_CVTA);
  uint64_t more;

  if (cvta)
    {
      base = wf_base (&cvta->operands[1], &more);
      *offset += more;
    }
  return base->kind == WF_IR_SYMBOL && base->symbol->kind == WF_IR_VARIABLE
             ? base->symbol
             : NULL;
}

bool
wf_is_pure (const struct wf_ir_insn *insn)
{
  const struct wf_ir_operand *first = &insn->operands[insn->results];

  if (wf_ir_op (insn) == WF_IR_LD)
    return insn->opcode->space == WF_PTX_CONST
           || (insn->opcode->space == WF_PTX_PARAM
               && first->kind == WF_IR_SYMBOL);
  return wf_ir_op (insn) <= WF_IR_MERGE
         && (first->kind != WF_IR_SPECIAL
             || !wf_ir_specials[first->special].changes);
}

bool
wf_has_effect (const struct wf_ir_insn *insn)
{
  return wf_ir_op (insn) > WF_IR_LD || insn->opcode->modifiers & WF_IR_VOLATILE;
}

struct wf_users
wf_find_uses (struct wf_ir_body *body)
{
  uint32_t *starts = WF_NEW (body->arena, uint32_t, body->reg_ids + 2);

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      WF_EACH_INPUT (input, insn)
        if (input->kind == WF_IR_REGISTER)
          starts[input->reg->id + 2]++;
  for (uint32_t id = 0; id < body->reg_ids; id++)
    starts[id + 2] += starts[id + 1];

  struct wf_ir_insn **users
      = WF_NEW (body->arena, struct wf_ir_insn *, starts[body->reg_ids + 1]);
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      WF_EACH_INPUT (input, insn)
        if (input->kind == WF_IR_REGISTER)
          users[starts[input->reg->id + 1]++] = insn;
  return (struct wf_users){ starts, users };
}

uint8_t
wf_input_marks (const uint8_t *marks, const struct wf_ir_insn *insn)
{
  uint8_t all = 0;

  WF_EACH_INPUT (input, insn)
    all |= wf_marks (marks, input);
  return all;
}

/* Give the results of INSN the bits MORE.  Push those that gain any at TOP,
   unless they are PENDING already, and return the new top.  */

static struct wf_ir_reg **
add_marks (const struct wf_ir_insn *insn, uint8_t more, uint8_t *marks,
           struct wf_ir_reg **top, bool *pending)
{
  WF_EACH_RESULT (result, insn)
    if (result->kind == WF_IR_REGISTER && more & ~marks[result->reg->id])
      {
        marks[result->reg->id] |= more;
        if (!pending[result->reg->id])
          *top++ = result->reg;
        pending[result->reg->id] = true;
      }
  return top;
}

uint8_t *
wf_spread_marks (struct wf_ir_body *body, wf_mark_rule *rule, void *data)
{
  uint8_t *marks = WF_NEW (body->arena, uint8_t, body->reg_ids);
  bool *pending = WF_NEW (body->arena, bool, body->reg_ids);
  struct wf_ir_reg **stack
      = WF_NEW (body->arena, struct wf_ir_reg *, body->reg_ids);
  struct wf_ir_reg **top = stack;

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (insn->results)
        top = add_marks (insn, rule (insn, marks, data), marks, top, pending);
  if (top == stack)
    return marks;

  struct wf_users uses = wf_find_uses (body);
  while (top > stack)
    {
      const struct wf_ir_reg *reg = *--top;

      pending[reg->id] = false;
      for (uint32_t i = 0; i < wf_use_count (&uses, reg); i++)
        {
          const struct wf_ir_insn *user = wf_user (&uses, reg, i);

          if (user->results)
            top = add_marks (user, rule (user, marks, data), marks, top,
                             pending);
        }
    }
  return marks;
}

bool
wf_same_place (const struct wf_ir_insn *a, const struct wf_ir_insn *b)
{
  uint64_t x, y;
  const struct wf_ir_operand *first = wf_base (wf_ir_address (a), &x);
  const struct wf_ir_operand *second = wf_base (wf_ir_address (b), &y);

  return x == y
         && wf_ir_bytes (a->opcode->type) == wf_ir_bytes (b->opcode->type)
         && (first->kind == WF_IR_SYMBOL
                 ? second->kind == WF_IR_SYMBOL
                       && first->symbol == second->symbol
                 : wf_same_value (first, second));
}
