/* The value that each kind of instruction gives.  */

#include "transform/terms.h"

/* Return the predicate that comparing A and B, of TYPE, for WANTED gives.  */

static struct wf_value
compare (struct wf_terms *terms, wf_ir_type type, unsigned wanted,
         struct wf_value a, struct wf_value b)
{
  unsigned all = WF_IR_LESS | WF_IR_EQUAL | WF_IR_GREATER, possible;

  if (wf_ir_kind (type) == WF_IR_FLOAT)
    possible = all |= WF_IR_UNORDERED;
  else
    possible = wf_value_outcomes (terms, type, a, b);
  if (!(possible & wanted) || !(possible & ~wanted))
    return constant ((possible & wanted) != 0, WF_IR_PRED);

  /* GCC keeps a truth as one of two numbers, and then tests that.  */
  const struct wf_value_term *select = made_by (a.term, WF_IR_SELP);
  if (select && !a.offset && !b.term && !select->parts[0].term
      && !select->parts[1].term && wf_ir_kind (type) != WF_IR_FLOAT)
    {
      struct wf_value yes = compare (terms, type, wanted, select->parts[0], b);
      struct wf_value no = compare (terms, type, wanted, select->parts[1], b);

      return yes.offset == no.offset ? yes
             : yes.offset            ? select->parts[2]
                                     : wf_value_not (select->parts[2]);
    }

  bool negated = wanted & WF_IR_EQUAL;
  struct wf_value_term term = { .limit = 1,
                                .kind = TERM_COMPARE,
                                .index = negated ? all & ~wanted : wanted,
                                .from = type,
                                .count = 2,
                                .parts = { a, b } };
  return (struct wf_value){ wf_term_intern (terms, &term, WF_IR_PRED).term,
                            negated };
}

/* Return a term for OPCODE itself.  */

static struct wf_value
operation (struct wf_terms *terms, const struct wf_ir_opcode *opcode,
           size_t index, wf_ir_type type, const struct wf_value *in,
           size_t count, uint64_t limit)
{
  struct wf_value_term term = { .limit = limit,
                                .key = opcode,
                                .index = index,
                                .kind = TERM_OPERATION,
                                .from = opcode->from,
                                .count = (uint16_t) count };

  memcpy (term.parts, in, count * sizeof *in);
  return wf_term_intern (terms, &term, type);
}

/* Return VALUE, of the integer type FROM, extended or cut to TYPE.  */

static struct wf_value
convert (struct wf_terms *terms, wf_ir_type type, wf_ir_type from,
         struct wf_value value)
{
  static const struct wf_ir_opcode cvt = { .op = WF_IR_CVT };
  const struct wf_value_term *wide = made_by (value.term, WF_IR_CVT);
  struct wf_value_term term = { .limit = UINT64_MAX,
                                .key = &cvt,
                                .kind = TERM_OPERATION,
                                .from = wf_ir_as (WF_IR_UNSIGNED, from),
                                .count = 1 };
  uint64_t offset = value.offset, room = wf_ir_mask (from);

  if (!value.term)
    return constant (wf_ir_extend (from, offset), type);
  if (wf_ir_bytes (type) == wf_ir_bytes (from))
    return value;
  if (wf_ir_bytes (type) < wf_ir_bytes (from))
    {
      if (wide && wide->key == &cvt
          && wf_ir_bytes ((wf_ir_type) wide->from) == wf_ir_bytes (type))
        return (struct wf_value){ wide->parts[0].term,
                                  (wide->parts[0].offset + offset)
                                      & wf_ir_mask (type) };
      term.limit = value.term->limit;
    }
  else if (wf_ir_kind (from) == WF_IR_SIGNED
           && (offset > (room /= 2) || value.term->limit > room - offset))
    {
      term.from = from;
      offset = 0;
    }
  else if (value.term->limit > room - offset)
    {
      term.limit = room;
      offset = 0;
    }
  else
    term.limit = value.term->limit;
  term.parts[0] = (struct wf_value){ value.term, value.offset - offset };
  return (struct wf_value){ wf_term_intern (terms, &term, type).term,
                            offset & wf_ir_mask (type) };
}

/* Store in *RESULT what the linear OPCODE makes of IN.  */

static bool
apply_linear (struct wf_terms *terms, const struct wf_ir_opcode *opcode,
              const struct wf_value *in, struct wf_value *result)
{
  wf_ir_type type = wf_ir_result_type (opcode);
  struct wf_value zero = { NULL, 0 };

  switch (opcode->op)
    {
    case WF_IR_ADD:
    case WF_IR_SUB:
      return wf_value_add_scaled (terms, type, in[0],
                                  opcode->op == WF_IR_ADD ? 1 : UINT64_MAX,
                                  in[1], result);
    case WF_IR_VADD:
    case WF_IR_VSUB:
      return opcode->operation == WF_IR_ADD
             && wf_value_add_scaled (terms, type, in[0],
                                     opcode->op == WF_IR_VADD ? 1 : UINT64_MAX,
                                     in[1], result)
             && wf_value_add_scaled (terms, type, *result, 1, in[2], result);
    case WF_IR_NEG:
    case WF_IR_NOT:
      return wf_value_add_scaled (
          terms, type,
          constant (opcode->op == WF_IR_NEG ? 0 : UINT64_MAX, type), UINT64_MAX,
          in[0], result);
    case WF_IR_SHL:
      return !in[1].term && in[1].offset < 64
             && wf_value_add_scaled (terms, type, zero,
                                     (uint64_t) 1 << in[1].offset, in[0],
                                     result);
    case WF_IR_MUL:
    case WF_IR_MAD:
      return wf_value_multiply_add (
          terms, type, convert (terms, type, opcode->type, in[0]),
          convert (terms, type, opcode->type, in[1]),
          opcode->op == WF_IR_MAD ? in[2] : zero, result);
    default:
      return false;
    }
}

/* Return the result of an integer OPCODE that is not linear, and has two
   inputs, A and B.  */

static struct wf_value
apply_binary (struct wf_terms *terms, const struct wf_ir_opcode *opcode,
              struct wf_value a, struct wf_value b)
{
  enum wf_ir_op op = opcode->op;
  wf_ir_type type = opcode->type;
  uint64_t mask = wf_ir_mask (type), limit = mask;
  struct wf_value zero = { NULL, 0 }, swapped = a;
  struct wf_range x;

  if (op >= WF_IR_MIN && op <= WF_IR_XOR && !a.term)
    {
      a = b;
      b = swapped;
    }

  bool holds = wf_value_ordered_range (terms, a, type, &x);
  bool by_constant = !b.term && b.offset && b.offset <= mask / 2;
  switch (op)
    {
    case WF_IR_DIV:
    case WF_IR_REM:
      if (wf_values_equal (a, b) || (by_constant && b.offset == 1))
        return op == WF_IR_REM ? zero : b.term ? constant (1, type) : a;
      if (wf_values_equal (a, zero)
          || (holds && by_constant && x.high < b.offset))
        return op == WF_IR_REM ? a : zero;
      if (holds && by_constant)
        limit = op == WF_IR_REM ? b.offset - 1 : x.high / b.offset;
      else if (wf_ir_kind (type) == WF_IR_UNSIGNED)
        limit = x.high;
      break;
    case WF_IR_MIN:
    case WF_IR_MAX:
      if (!(wf_value_outcomes (terms, type, a, b) & WF_IR_GREATER))
        return op == WF_IR_MIN ? a : b;
      if (!(wf_value_outcomes (terms, type, a, b) & WF_IR_LESS))
        return op == WF_IR_MIN ? b : a;
      break;
    case WF_IR_AND:
      if (wf_values_equal (a, b)
          || (!b.term && !(b.offset & (b.offset + 1)) && x.high <= b.offset))
        return a;
      limit = wf_value_range (terms, b, type).high;
      limit = x.high < limit ? x.high : limit;
      break;
    case WF_IR_OR:
    case WF_IR_XOR:
      if (wf_values_equal (a, b))
        return op == WF_IR_OR ? a : zero;
      if (!b.term && (!b.offset || (op == WF_IR_OR && b.offset == mask)))
        return b.offset ? b : a;
      if (!b.term && type == WF_IR_PRED)
        return wf_value_not (a);
      break;
    case WF_IR_SHR:
      if (wf_values_equal (b, zero))
        return a;
      if (holds && !b.term)
        limit = b.offset < 64 ? x.high >> b.offset : 0;
      break;
    default:
      break;
    }
  return operation (terms, opcode, 0, type, (struct wf_value[]){ a, b }, 2,
                    limit);
}

/* Floating-point arithmetic is folded only where no mode can matter.  */

static bool
apply_float (const struct wf_ir_opcode *opcode, const struct wf_value *in,
             struct wf_value *result)
{
  uint64_t negative_zero = wf_ir_mask (opcode->type) / 2 + 1;
  uint64_t one = opcode->type == WF_IR_F64 ? 0x3ff0000000000000 : 0x3f800000;

  if ((opcode->op != WF_IR_ADD && opcode->op != WF_IR_MUL)
      || wf_ir_bytes (opcode->type) < 4)
    return false;
  for (size_t i = 0; i < 2; i++)
    if (!in[i].term
        && (opcode->op == WF_IR_MUL
                ? in[i].offset == one
                : in[i].offset == negative_zero
                      || (!in[i].offset && wf_values_equal (in[0], in[1]))))
      {
        *result = in[!i];
        return true;
      }
  return false;
}

/* INSN packs a list of values into one, or unpacks one into a list.  */

static bool
apply_list (const struct wf_ir_insn *insn, size_t index,
            const struct wf_value *in, size_t count, struct wf_value *result)
{
  size_t pieces = insn->count - 1;
  size_t bits = 8 * wf_ir_bytes (insn->opcode->type) / pieces;
  const struct wf_value_term *packed = made_by (in[0].term, WF_IR_MOV);

  *result = (struct wf_value){ NULL, 0 };
  if (count == 1 && !in[0].term)
    result->offset = in[0].offset >> bits * index & ~(UINT64_MAX << bits);
  else if (count == 1)
    {
      if (!packed || in[0].offset || packed->count != pieces)
        return false;
      *result = packed->parts[index];
    }
  else
    for (size_t i = 0; i < count; i++)
      if (in[i].term)
        return false;
      else
        result->offset |= in[i].offset << bits * i;
  return true;
}

static struct wf_value
apply_select (struct wf_terms *terms, wf_ir_type type, struct wf_value yes,
              struct wf_value no, struct wf_value condition)
{
  static const struct wf_ir_opcode selp = { .op = WF_IR_SELP };
  uint64_t a = wf_value_range (terms, yes, type).high;
  uint64_t b = wf_value_range (terms, no, type).high;

  if (!condition.term || wf_values_equal (yes, no))
    return condition.offset ? yes : no;
  return operation (terms, &selp, 0, type,
                    (struct wf_value[]){ condition.offset ? no : yes,
                                         condition.offset ? yes : no,
                                         { condition.term, 0 } },
                    3, a > b ? a : b);
}

/* Return the type of the register that OPERAND is, or else OTHERWISE.  */

static wf_ir_type
held_in (const struct wf_ir_operand *operand, wf_ir_type otherwise)
{
  return operand->kind == WF_IR_REGISTER ? operand->reg->type : otherwise;
}

struct wf_value
wf_value_apply (struct wf_terms *terms, const struct wf_ir_insn *insn,
                size_t index, const struct wf_value *in, size_t count)
{
  const struct wf_ir_opcode *opcode = insn->opcode;
  enum wf_ir_op op = opcode->op;
  wf_ir_type type = insn->operands[index].reg->type;
  bool plain = !(opcode->modifiers & ~(uint32_t) (WF_IR_WIDE | WF_IR_ROUNDED));
  bool integers = wf_ir_kind (opcode->type) != WF_IR_FLOAT
                  && wf_ir_kind (opcode->from) != WF_IR_FLOAT;
  uint64_t bits[4] = { 0 }, computed;
  bool known = insn->results == 1 && (op != WF_IR_MOV || count == 1);
  struct wf_value result;

  for (size_t i = 0; i < count; i++)
    {
      known &= !in[i].term;
      bits[i] = in[i].offset;
    }
  if (known && wf_ir_compute (opcode, bits, &computed))
    return constant (computed, type);
  if (op == WF_IR_MOV && insn->count == 2)
    return in[0];
  if (op == WF_IR_MOV && apply_list (insn, index, in, count, &result))
    return result;
  if (op == WF_IR_SELP || op == WF_IR_MERGE)
    return apply_select (terms, type, in[0], in[1], in[2]);
  if (plain && count == 2 && insn->results == 1
      && (op == WF_IR_SETP
          || (op == WF_IR_SET && wf_ir_kind (opcode->type) != WF_IR_FLOAT)))
    {
      result = compare (terms, opcode->from, opcode->compare, in[0], in[1]);
      return op == WF_IR_SETP
                 ? result
                 : apply_select (terms, type, constant (UINT64_MAX, type),
                                 constant (0, type), result);
    }
  if (plain && !integers && apply_float (opcode, in, &result))
    return result;
  if (plain && integers && op == WF_IR_CVT)
    {
      wf_ir_type source = held_in (&insn->operands[1], opcode->from);

      result = convert (terms, opcode->from, source, in[0]);
      result = convert (terms, opcode->type, opcode->from, result);
      return convert (terms, type, opcode->type, result);
    }
  if (plain && integers && apply_linear (terms, opcode, in, &result))
    return result;
  if (plain && integers && op >= WF_IR_DIV && op <= WF_IR_SHR)
    return apply_binary (terms, opcode, in[0], in[1]);
  return operation (terms, opcode, index, type, in, count, UINT64_MAX);
}
