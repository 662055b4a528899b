/* Tracing a value back to a kernel's arguments, and evaluating it.  */

#include "analysis/expression.h"

#include "analysis/cfg.h"
#include "analysis/def-use.h"

struct tracer
{
  struct wf_expression *expression;
  struct wf_ir_body *body;
  bool *stored;   /* By block: the program's data may have changed before it. */
  unsigned spent; /* A value that is used twice is traced twice.  */
};

int
wf_expression_append (struct wf_expression *expression,
                      struct wf_expression_step step)
{
  for (uint32_t i = 0; i < expression->count; i++)
    if (expression->steps[i].opcode == step.opcode
        && expression->steps[i].constant == step.constant
        && memcmp (expression->steps[i].in, step.in, sizeof step.in) == 0)
      return (int) i;
  if (expression->count == WF_MAX_STEPS)
    return -1;
  expression->steps[expression->count] = step;
  return (int) expression->count++;
}

bool
wf_expression_same (const struct wf_expression *a,
                    const struct wf_expression *b)
{
  struct wf_expression both = *a;

  for (uint32_t i = 0; i < b->count; i++)
    if (wf_expression_append (&both, b->steps[i]) != (int) i)
      return false;
  return a->count == b->count;
}

static bool
may_store (const struct wf_ir_insn *insn)
{
  enum wf_ir_op op = wf_ir_op (insn);
  uint64_t offset;

  if (op < WF_IR_ST || op > WF_IR_RED)
    return op == WF_IR_CALL;

  const struct wf_ir_symbol *variable
      = wf_base_variable (wf_ir_address (insn), &offset);
  enum wf_ptx_space space
      = variable ? variable->variable.space : insn->opcode->space;
  return space == WF_PTX_GENERIC || space == WF_PTX_GLOBAL;
}

static bool *
find_stored (struct wf_ir_body *body)
{
  bool *stored = WF_NEW (body->arena, bool, body->block_ids);

  for (bool changed = true; changed;)
    {
      changed = false;
      WF_EACH_IN_ORDER (block, body)
        {
          bool after = stored[block->id];

          WF_EACH_INSN (insn, block)
            after = after || may_store (insn);
          for (unsigned i = 0; after && i < wf_ir_successor_count (block); i++)
            {
              const struct wf_ir_block *next = wf_ir_successor (block, i);

              changed |= !stored[next->id] && next->rank <= block->rank;
              stored[next->id] = true;
            }
        }
    }
  return stored;
}

static bool
reads_launch_value (struct tracer *tracer, const struct wf_ir_insn *load)
{
  enum wf_ptx_space space = load->opcode->space;

  if (!tracer->stored)
    tracer->stored = find_stored (tracer->body);
  for (const struct wf_ir_insn *insn = load; insn; insn = insn->previous)
    if (may_store (insn))
      return false;
  return !tracer->stored[load->block->id]
         && (space == WF_PTX_GENERIC || space == WF_PTX_GLOBAL);
}

static int
trace (struct tracer *tracer, // NOLINT(misc-no-recursion)
       const struct wf_ir_operand *operand)
{
  const struct wf_ir_body *body = tracer->body;
  struct wf_expression_step step = { 0 };

  if (wf_constant (operand, &step.constant))
    return wf_expression_append (tracer->expression, step);

  const struct wf_ir_insn *def = wf_def (wf_copied_from (operand));
  if (!def || operand->negated || wf_ir_is_guarded (def)
      || wf_ir_op (def) > WF_IR_LD || def->opcode->op == WF_IR_PHI
      || tracer->spent++ > 8 * WF_MAX_STEPS)
    return -1;

  const struct wf_ir_operand *in = def->operands + def->results;
  size_t count = def->count - def->results;
  step = (struct wf_expression_step){ .opcode = def->opcode };
  if (wf_ir_op (def) == WF_IR_CVTA)
    return def->opcode->space == WF_PTX_GLOBAL ? trace (tracer, in) : -1;
  if (wf_ir_op (def) == WF_IR_LD)
    {
      if (in->kind == WF_IR_SYMBOL)
        return body->parameter_count && !in->bits
                       && in->symbol == body->symbols[body->result_count]
                   ? wf_expression_append (tracer->expression, step)
                   : -1;
      if (in->kind != WF_IR_REGISTER || !reads_launch_value (tracer, def))
        return -1;
      step.constant = in->bits;
      for (size_t i = 0; def->operands[i].reg != wf_copied_from (operand)->reg;
           i++)
        step.constant += wf_ir_bytes (def->opcode->type);
    }
  else if (def->results != 1 || count > 3
           || (wf_ir_op (def) == WF_IR_MOV && count != 1))
    return -1;

  /* Constants are folded now, so that a launch need not.  */
  struct wf_expression *expression = tracer->expression;
  uint32_t before = expression->count;
  uint64_t bits[3] = { 0 }, value;
  bool constant = true;
  for (size_t i = 0; i < count; i++)
    {
      int input = trace (tracer, &in[i]);

      if (input < 0)
        return -1;
      step.in[i] = (uint8_t) input;
      bits[i] = expression->steps[input].constant;
      constant &= !expression->steps[input].opcode;
    }
  if (constant && wf_ir_compute (def->opcode, bits, &value))
    {
      expression->count = before;
      step = (struct wf_expression_step){ .constant = value };
    }
  return wf_expression_append (tracer->expression, step);
}

int
wf_expression_of (struct wf_expression *expression, struct wf_ir_body *body,
                  const struct wf_ir_operand *operand)
{
  return trace (&(struct tracer){ .expression = expression, .body = body },
                operand);
}

/* Most steps are such, and every launch takes them.  */

static bool
is_plain_sum (const struct wf_ir_opcode *opcode)
{
  return (opcode->op == WF_IR_ADD || opcode->op == WF_IR_SUB)
         && !opcode->modifiers && wf_ir_kind (opcode->type) != WF_IR_FLOAT;
}

bool
wf_expression_value (const struct wf_expression *expression,
                     const struct wf_launch_memory *memory, uint64_t *value)
{
  uint64_t values[WF_MAX_STEPS];

  values[0] = 0;
  for (uint32_t i = 0; i < expression->count; i++)
    {
      const struct wf_expression_step *step = &expression->steps[i];
      const struct wf_ir_opcode *opcode = step->opcode;
      uint64_t in[]
          = { values[step->in[0]], values[step->in[1]], values[step->in[2]] };

      if (!opcode)
        *value = step->constant;
      else if (is_plain_sum (opcode))
        *value = wf_ir_extend (opcode->type, opcode->op == WF_IR_ADD
                                                 ? in[0] + in[1]
                                                 : in[0] - in[1]);
      else if (opcode->op != WF_IR_LD)
        {
          if (!wf_ir_compute (opcode, in, value))
            return false;
        }
      else if (memory && opcode->space == WF_PTX_PARAM)
        *value = memory->block;
      else if (memory
               && memory->load (memory->data, in[0] + step->constant,
                                wf_ir_bytes (opcode->type), value))
        *value = wf_ir_extend (opcode->type, *value);
      else
        return false;
      values[i] = *value;
    }
  return expression->count != 0;
}
