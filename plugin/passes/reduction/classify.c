/* Finding the operator of an update, from how its new value is computed.  */

#include "passes/reduction/reduction.h"

/* No combiner is deeper.  The limit also ends a search round a loop.  */

enum
{
  MAX_DEPTH = 10,
  MAX_MET = 4 * MAX_DEPTH
};

const struct wf_ir_operand *
wf_unconverted (const struct wf_ir_operand *operand, unsigned bytes, bool masks)
{
  for (int i = 0; i < MAX_DEPTH; i++)
    {
      const struct wf_ir_insn *cvt = wf_def_by (operand, WF_IR_CVT);
      const struct wf_ir_insn *mask = wf_def_by (operand, WF_IR_AND);
      uint64_t bits;

      if (cvt && !cvt->opcode->modifiers
          && wf_ir_kind (cvt->opcode->type) != WF_IR_FLOAT
          && wf_ir_kind (cvt->opcode->from) != WF_IR_FLOAT
          && wf_ir_bytes (cvt->opcode->type) >= bytes
          && wf_ir_bytes (cvt->opcode->from) >= bytes)
        operand = &cvt->operands[1];
      else if (masks && mask && wf_constant (&mask->operands[2], &bits)
               && bits == 1)
        operand = &mask->operands[1];
      else
        break;
    }
  return operand;
}

static bool
is_old (const struct wf_update_form *form, const struct wf_ir_operand *operand,
        bool masks)
{
  const struct wf_ir_insn *def = wf_def (wf_unconverted (
      operand, wf_ir_bytes (form->stored), masks && form->may_mask));

  return def && form->is_old (def, form->data);
}

/* The definitions that a search has met.  */

struct met_definitions
{
  const struct wf_ir_insn *list[MAX_MET];
  size_t count;
};

/* Return whether OPERAND, in a wider register, is an extended value of TYPE.
   NOLINTBEGIN(misc-no-recursion) */

static bool
is_extended (const struct wf_ir_operand *operand, wf_ir_type type,
             struct met_definitions *met)
{
  const struct wf_ir_insn *def = wf_def (operand);
  uint64_t bits;

  if (wf_constant (operand, &bits))
    return (uint32_t) wf_ir_extend (type, bits) == (uint32_t) bits;
  if (!def || met->count == MAX_MET)
    return false;
  for (size_t i = 0; i < met->count; i++)
    if (met->list[i] == def)
      return true;
  met->list[met->count++] = def;

  enum wf_ir_op op = wf_ir_op (def);
  if (op == WF_IR_LD || op == WF_IR_CVT)
    return def->opcode->from == type;
  if (op != WF_IR_PHI && op != WF_IR_MIN && op != WF_IR_MAX && op != WF_IR_SELP)
    return false;
  for (size_t i = 1; i < (op == WF_IR_SELP ? 3 : def->count); i++)
    if (def->operands[i].kind != WF_IR_LABEL
        && !is_extended (&def->operands[i], type, met))
      return false;
  return true;
}

/* Return the type at which the minimum or maximum DEF compares, or 0.  */

static wf_ir_type
compared_type (const struct wf_update_form *form, const struct wf_ir_insn *def)
{
  wf_ir_type type = wf_ir_as (wf_ir_kind (def->opcode->type), form->stored);
  struct met_definitions met = { 0 };

  return type == def->opcode->type
                 || (is_extended (&def->operands[1], type, &met)
                     && is_extended (&def->operands[2], type, &met))
             ? type
             : 0;
}

/* Fortran's .eqv. and .neqv. compare the old value, a boolean, with another.
   Either is an exclusive or with what it would give for false.  */

static bool
is_equivalence (const struct wf_update_form *form, const struct wf_ir_insn *def)
{
  const struct wf_ir_insn *test = wf_def_by (&def->operands[3], WF_IR_SETP);
  uint64_t yes, no;

  return test && test->count == 3 && wf_constant (&def->operands[1], &yes)
         && wf_constant (&def->operands[2], &no) && yes == 1 && no == 0
         && (test->opcode->compare == WF_IR_EQUAL
             || test->opcode->compare == (WF_IR_LESS | WF_IR_GREATER))
         && wf_ir_kind (test->opcode->type) != WF_IR_FLOAT
         && !wf_constant (&test->operands[2], &no)
         && is_old (
             form,
             &test->operands[1
                             + !wf_marks (form->dependent, &test->operands[1])],
             true)
         && wf_marks (form->dependent, &test->operands[1])
                != wf_marks (form->dependent, &test->operands[2]);
}

/* An operator and the type that it works on.  WF_IR_MOV leaves the old value as
   it is, and so goes with any other.  */

struct combiner
{
  enum wf_ir_op operation;
  wf_ir_type type;
};

static const struct combiner no_combiner = { WF_IR_UNKNOWN, 0 };

static struct combiner
arithmetic (const struct wf_update_form *form,
            const struct wf_ir_operand *value, int depth)
{
  const struct wf_ir_insn *def
      = wf_def (wf_unconverted (value, wf_ir_bytes (form->stored), false));
  struct combiner found
      = { WF_IR_MOV, wf_ir_as (WF_IR_UNSIGNED, form->stored) };

  if (!def || depth == MAX_DEPTH || wf_ir_is_guarded (def)
      || def->opcode->modifiers & ~(uint32_t) WF_IR_ROUNDED)
    return no_combiner;
  if (form->is_old (def, form->data))
    return found;

  enum wf_ir_op op = wf_ir_op (def);
  if (op == WF_IR_PHI)
    {
      for (size_t i = 2; i < def->count; i += 2)
        {
          struct combiner input
              = arithmetic (form, &def->operands[i], depth + MAX_DEPTH / 2);

          if (found.operation == WF_IR_MOV)
            found = input;
          else if (input.operation != WF_IR_MOV
                   && (input.operation != found.operation
                       || input.type != found.type))
            return no_combiner;
        }
      return found;
    }
  if (op == WF_IR_SELP)
    return is_equivalence (form, def)
               ? (struct combiner){ WF_IR_XOR, found.type }
               : no_combiner;
  if (op < WF_IR_ADD || op > WF_IR_XOR || op == WF_IR_DIV || op == WF_IR_REM)
    return no_combiner;

  size_t old = 0, dependents = 0;
  for (size_t i = 1; i < def->count; i++)
    if (wf_marks (form->dependent, &def->operands[i]))
      {
        old = i;
        dependents++;
      }
  if (dependents != 1 || (op == WF_IR_SUB && old != 1)
      || (op == WF_IR_MAD && old != 3))
    return no_combiner;

  found.operation = op == WF_IR_SUB || op == WF_IR_MAD ? WF_IR_ADD : op;
  if (op == WF_IR_MIN || op == WF_IR_MAX)
    found.type = compared_type (form, def);
  else if (wf_ir_kind (def->opcode->type) == WF_IR_FLOAT)
    found.type = def->opcode->type;

  /* GCC may have moved the last step of a warp's own total in here.  */
  if (!is_old (form, &def->operands[old], op >= WF_IR_AND))
    {
      struct combiner inner = arithmetic (form, &def->operands[old], depth + 1);

      if (inner.operation != found.operation || inner.type != found.type)
        return no_combiner;
    }
  return wf_ir_bytes (found.type) == wf_ir_bytes (form->stored) ? found
                                                                : no_combiner;
}

/* What a value is known to be, when the old one is taken for zero or for
   something else.  */

enum truth
{
  IS_ZERO,
  IS_NONZERO,
  IS_EITHER,
  IS_NO_TRUTH /* More than that of the old value matters.  */
};

static enum truth
negation (enum truth truth)
{
  return truth <= IS_NONZERO ? !truth : truth;
}

static enum truth
either (enum truth a, enum truth b)
{
  return a == b ? a : a > IS_EITHER || b > IS_EITHER ? IS_NO_TRUTH : IS_EITHER;
}

struct truth_search
{
  const struct wf_update_form *form;
  enum truth old;
  wf_ir_type type; /* Of the variable, as far as is known.  */
  unsigned steps;
};

/* GCC takes "and" for && only where both sides are 0 or 1.  */

static enum truth
truth_of (struct truth_search *search, const struct wf_ir_operand *operand)
{
  const struct wf_update_form *form = search->form;
  const struct wf_ir_insn *def = wf_def (operand);
  enum truth a, b, result = IS_NO_TRUTH;
  uint64_t bits;

  if (wf_constant (operand, &bits))
    return bits != 0;
  if (!wf_marks (form->dependent, operand))
    return IS_EITHER;
  if (form->is_old (def, form->data))
    return search->old;
  if (search->steps++ > MAX_DEPTH * MAX_DEPTH || wf_ir_is_guarded (def))
    return IS_NO_TRUTH;
  if (wf_ir_kind (def->opcode->type) == WF_IR_FLOAT)
    search->type = wf_ir_as (WF_IR_FLOAT, form->stored);

  a = truth_of (search, &def->operands[wf_ir_op (def) == WF_IR_PHI ? 2 : 1]);
  switch (wf_ir_op (def))
    {
    case WF_IR_CVT:
      result = a;
      break;
    case WF_IR_NOT:
      result = def->opcode->type == WF_IR_PRED ? negation (a) : IS_NO_TRUTH;
      break;
    case WF_IR_SETP:
      if (def->count == 3 && wf_constant (&def->operands[2], &bits) && !bits)
        result
            = def->opcode->compare == WF_IR_EQUAL ? negation (a)
              : (def->opcode->compare | WF_IR_UNORDERED) == (15 ^ WF_IR_EQUAL)
                  ? a
                  : IS_NO_TRUTH;
      break;
    case WF_IR_AND:
    case WF_IR_OR:
      b = truth_of (search, &def->operands[2]);
      result = either (a, b);
      bits = wf_ir_op (def) == WF_IR_OR;
      if (result == IS_EITHER && (a == bits || b == bits))
        result = (enum truth) bits;
      break;
    case WF_IR_SELP:
      b = truth_of (search, &def->operands[2]);
      result = truth_of (search, &def->operands[3]);
      if (result != IS_NO_TRUTH)
        result = result == IS_EITHER ? either (a, b) : result ? a : b;
      break;
    case WF_IR_PHI:
      result = a;
      for (size_t i = 4; i < def->count; i += 2)
        result = either (result, truth_of (search, &def->operands[i]));
      break;
    default:
      break;
    }
  return operand->negated ? negation (result) : result;
}

/* NOLINTEND(misc-no-recursion) */

const struct wf_ir_opcode *
wf_classify_update (struct wf_ir *ir, const struct wf_update_form *form,
                    const struct wf_ir_operand *value)
{
  struct combiner found = arithmetic (form, value, 0);

  if (found.type)
    return wf_update_opcode (
        ir, found.operation == WF_IR_MOV ? WF_IR_OR : found.operation, false,
        found.type);
  if (!wf_marks (form->dependent, value))
    return NULL;

  struct truth_search search
      = { form, IS_ZERO, wf_ir_as (WF_IR_UNSIGNED, form->stored), 0 };
  enum truth from_zero = truth_of (&search, value);
  search.old = IS_NONZERO;
  search.steps = 0;

  enum truth from_nonzero = truth_of (&search, value);
  if (from_zero == IS_NO_TRUTH || from_nonzero == IS_NO_TRUTH
      || (from_zero != IS_ZERO && from_nonzero != IS_NONZERO))
    return NULL;
  return wf_update_opcode (
      ir, from_nonzero == IS_NONZERO ? WF_IR_OR : WF_IR_AND, true, search.type);
}
