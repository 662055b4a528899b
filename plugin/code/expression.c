/* Integer arithmetic as a GPU does it, and expressions made of it.  */

#include "code/flow.h"

/* Return VALUE cut to the size of TYPE, with its sign extended if it has one.
 */

static uint64_t
extend (uint64_t value, unsigned type)
{
  unsigned bits = 8 * (type & WF_INSN_SIZE);

  if (bits == 0)
    return value & 1;
  if (bits >= 64)
    return value;

  uint64_t sign = type & WF_INSN_SIGNED ? UINT64_C (1) << (bits - 1) : 0;
  return ((value & ((UINT64_C (1) << bits) - 1)) ^ sign) - sign;
}

static uint64_t
divide (uint64_t a, uint64_t b, bool is_signed)
{
  if (!is_signed)
    return a / b;
  return b == UINT64_MAX ? -a : (uint64_t) ((int64_t) a / (int64_t) b);
}

bool
wf_insn_compute (unsigned op, unsigned type, unsigned from,
                 const uint64_t in[3], uint64_t *result)
{
  bool is_signed = from & WF_INSN_SIGNED;
  uint64_t a = extend (in[0], from), b = extend (in[1], from), value;
  bool less = is_signed ? (int64_t) a < (int64_t) b : a < b;
  bool negative = is_signed && (int64_t) a < 0;
  unsigned shift = (uint32_t) in[1] < 63 ? (uint32_t) in[1] : 63;

  if ((type | from) & WF_INSN_FLOAT)
    return false;
  switch (op)
    {
      /* clang-format off */
    case WF_INSN_MOV:
    case WF_INSN_CVT: value = a; break;
    case WF_INSN_NEG: value = -a; break;
    case WF_INSN_NOT: value = ~a; break;
    case WF_INSN_ABS: value = negative ? -a : a; break;
    case WF_INSN_ADD: value = a + b; break;
    case WF_INSN_SUB: value = a - b; break;
    case WF_INSN_MUL: value = a * b; break;
    case WF_INSN_MIN: value = less ? a : b; break;
    case WF_INSN_MAX: value = less ? b : a; break;
    case WF_INSN_AND: value = a & b; break;
    case WF_INSN_OR: value = a | b; break;
    case WF_INSN_XOR: value = a ^ b; break;
    case WF_INSN_SHL: value = (uint32_t) in[1] < 64 ? a << shift : 0; break;
    case WF_INSN_EQ: value = a == b; break;
    case WF_INSN_NE: value = a != b; break;
    case WF_INSN_LT: value = less; break;
    case WF_INSN_LE: value = less || a == b; break;
    case WF_INSN_GT: value = !less && a != b; break;
    case WF_INSN_GE: value = !less; break;
    case WF_INSN_MAD: value = a * b + in[2]; break;
    case WF_INSN_ADD3: value = a + b + in[2]; break;
    case WF_INSN_SUB_ADD: value = a - b + in[2]; break;
    case WF_INSN_SELECT: value = in[2] & 1 ? a : b; break;
      /* clang-format on */
    case WF_INSN_SHR:
      value = (uint32_t) in[1] < 64 ? (negative ? ~a : a) >> shift : 0;
      value = negative ? ~value : value;
      break;
    case WF_INSN_MUL_HIGH:
      if ((from & WF_INSN_SIZE) != 4)
        return false;
      value = a * b >> 32;
      break;
    case WF_INSN_DIV:
    case WF_INSN_REM:
      if (!b)
        return false;
      value = divide (a, b, is_signed);
      value = op == WF_INSN_REM ? a - value * b : value;
      break;
    default:
      return false;
    }
  *result = extend (value, type);
  return true;
}

bool
wf_expression_evaluate (const struct wf_expression *expression,
                        const struct wf_launch_memory *memory, uint64_t *value)
{
  uint64_t values[WF_MAX_TERMS];

  values[0] = 0;
  for (uint32_t i = 0; i < expression->count; i++)
    {
      const struct wf_term *term = &expression->terms[i];
      uint64_t in[3]
          = { values[term->in[0]], values[term->in[1]], values[term->in[2]] };

      if (term->op == WF_INSN_CONSTANT)
        *value = term->constant;
      else if (term->op < WF_INSN_LOAD)
        {
          if (!wf_insn_compute (term->op, term->type, term->from, in, value))
            return false;
        }
      else if (memory && term->op == WF_INSN_ARGUMENTS)
        *value = memory->block;
      else if (memory
               && memory->load (memory->data, in[0] + term->constant,
                                term->type & WF_INSN_SIZE, value))
        *value = extend (*value, term->type);
      else
        return false;
      values[i] = *value;
    }
  return expression->count != 0;
}

int
wf_expression_add (struct wf_expression *expression, struct wf_term term)
{
  for (uint32_t i = 0; i < expression->count; i++)
    {
      const struct wf_term *old = &expression->terms[i];

      if (old->op == term.op && old->type == term.type && old->from == term.from
          && old->in[0] == term.in[0] && old->in[1] == term.in[1]
          && old->in[2] == term.in[2] && old->constant == term.constant)
        return (int) i;
    }
  if (expression->count == WF_MAX_TERMS)
    return -1;
  expression->terms[expression->count] = term;
  return (int) expression->count++;
}

bool
wf_expression_same (const struct wf_expression *a,
                    const struct wf_expression *b)
{
  struct wf_expression both = *a;

  for (uint32_t i = 0; i < b->count; i++)
    if (wf_expression_add (&both, b->terms[i]) != (int) i)
      return false;
  return a->count == b->count;
}

/* Return whether the load at AT reads what was there when the kernel began.  */

static bool
reads_arguments (struct wf_flow *flow, uint32_t at)
{
  const struct wf_insn *load = &flow->body.insns[at];
  const struct wf_basic_block *block = &flow->blocks[load->block];

  if (load->shared || block->stored || !(load->type & WF_INSN_SIZE)
      || !wf_flow_spend (flow, at - block->start))
    return false;
  for (uint32_t i = block->start; i < at; i++)
    if (wf_insn_stores (&flow->body, &flow->body.insns[i]))
      return false;
  return true;
}

static int
trace (struct wf_expression *expression, struct wf_flow *flow,
       const struct wf_insn_operand *operand, uint32_t at, unsigned depth)
{
  struct wf_term term = { .op = WF_INSN_CONSTANT, .constant = operand->value };

  if (operand->constant)
    return wf_expression_add (expression, term);
  if (operand->name == WF_NO_INDEX || (operand->value && !operand->address)
      || depth > WF_MAX_TERMS || !wf_flow_spend (flow, WF_MAX_TERMS))
    return -1;

  term.constant = 1;
  if (operand->name == WF_NAME_NCTAID || operand->name == WF_NAME_NTID_X
      || operand->name == WF_NAME_NTID_Y)
    return wf_expression_add (expression, term);
  if (operand->name == WF_NAME_PARAMETER)
    return wf_expression_add (expression,
                              (struct wf_term){ .op = WF_INSN_ARGUMENTS });

  at = wf_flow_definition (flow, operand->name, at);
  if (at == WF_NO_INDEX)
    return -1;

  const struct wf_insn *insn = &flow->body.insns[at];
  if (insn->op > WF_INSN_LOAD || insn->guard != WF_NO_INDEX
      || (insn->type | insn->from) & WF_INSN_FLOAT
      || (insn->op == WF_INSN_LOAD && !reads_arguments (flow, at)))
    return -1;

  term = (struct wf_term){ .op = insn->op,
                           .type = insn->type,
                           .from = insn->from };
  if (insn->op == WF_INSN_LOAD)
    term.constant = insn->operands[1].constant ? 0 : insn->operands[1].value;
  for (unsigned i = 0; i < wf_insn_inputs (insn->op); i++)
    {
      int in = trace (expression, flow, &insn->operands[i + 1], at, depth + 1);

      if (in < 0 || insn->op == WF_INSN_MOV)
        return in;
      term.in[i] = (uint8_t) in;
    }
  return wf_expression_add (expression, term);
}

int
wf_expression_trace (struct wf_expression *expression, struct wf_flow *flow,
                     const struct wf_insn_operand *operand, uint32_t at)
{
  return trace (expression, flow, operand, at, 0);
}
