/* Checking that a body is well formed: the shape of its blocks, and the number,
   kinds and types of its operands, by the rules of the PTX manual.  */

#include "ptx/ir.h"

/* Return how many scalars the COUNT OPERANDS come to.  */

static size_t
scalars (const struct wf_ir_operand *operands, size_t count)
{
  size_t total = 0;

  for (size_t i = 0; i < count; i++)
    total += operands[i].kind == WF_IR_REGISTER && !operands[i].component
                 ? operands[i].reg->vector
                 : 1;
  return total;
}

wf_ir_type
wf_ir_operand_type (const struct wf_ir_insn *insn, size_t index)
{
  const struct wf_ir_opcode *opcode = insn->opcode;
  const struct wf_ir_operand *operand = &insn->operands[index];
  bool is_result = index < insn->results;
  size_t input = index - insn->results, pieces;

  if (index == insn->count)
    return WF_IR_PRED;
  if (operand->address || operand->kind == WF_IR_LABEL)
    return 0;
  switch (opcode->op)
    {
    case WF_IR_MOV:
      /* One side may be a vector, which the other is packed from.  */
      pieces = is_result ? scalars (insn->operands, insn->results)
                         : scalars (insn->operands + insn->results,
                                    insn->count - insn->results);
      return opcode->vector == 1 && pieces > 1 ? (
                 wf_ir_type) (WF_IR_BITS | wf_ir_bytes (opcode->type) / pieces)
                                               : opcode->type;
    case WF_IR_MUL:
    case WF_IR_MAD:
      return is_result || input == 2 ? wf_ir_result_type (opcode)
                                     : opcode->type;
    case WF_IR_SHL:
    case WF_IR_SHR:
      return !is_result && input == 1 ? WF_IR_U32 : opcode->type;
    case WF_IR_SETP:
    case WF_IR_SET:
    case WF_IR_SELP:
    case WF_IR_MERGE:
    case WF_IR_CVT:
      return is_result    ? wf_ir_result_type (opcode)
             : input == 2 ? WF_IR_PRED
                          : opcode->from;
    case WF_IR_SHFL:
      return is_result && index ? WF_IR_PRED : opcode->type;
    case WF_IR_CALL:
      return operand->type;
    case WF_IR_ARITHMETIC:
      return 0;
    default:
      return opcode->op <= WF_IR_RED ? opcode->type : 0;
    }
}

/* Return whether an instruction that takes WANTED can have a register of TYPE.
   If WIDER, the register may have bits to spare.  */

static bool
fits (wf_ir_type wanted, wf_ir_type type, bool wider)
{
  bool is_float = wf_ir_kind (type) == WF_IR_FLOAT;

  if (wanted == WF_IR_PRED || type == WF_IR_PRED)
    return wanted == type;
  if (wf_ir_bytes (type) != wf_ir_bytes (wanted)
      && (!wider || is_float || wf_ir_bytes (type) < wf_ir_bytes (wanted)))
    return false;
  return wf_ir_kind (wanted) == WF_IR_BITS || wf_ir_kind (type) == WF_IR_BITS
         || is_float == (wf_ir_kind (wanted) == WF_IR_FLOAT);
}

static const char *
check_symbol (const struct wf_ir_body *body, const struct wf_ir_insn *insn,
              const struct wf_ir_operand *operand)
{
  const struct wf_ir_symbol *symbol = operand->symbol;
  enum wf_ir_op op = wf_ir_op (insn);

  if (symbol->object ? symbol->object != body->function->object
                     : symbol->id >= body->symbol_count
                           || body->symbols[symbol->id] != symbol)
    return "a name is undefined";
  if (op == WF_IR_CVTA || operand->address)
    return symbol->kind == WF_IR_VARIABLE
                   && (insn->opcode->space == symbol->variable.space
                       || (insn->opcode->space == WF_PTX_GENERIC
                           && symbol->variable.space != WF_PTX_PARAM))
               ? NULL
               : "a variable is used in the wrong state space";
  return op == WF_IR_MOV || op > WF_IR_RED ? NULL
                                           : "a name is used as a number";
}

static const char *
check_operand (const struct wf_ir_body *body, const struct wf_ir_insn *insn,
               size_t index)
{
  const struct wf_ir_operand *operand = &insn->operands[index];
  wf_ir_type wanted = wf_ir_operand_type (insn, index);
  enum wf_ir_op op = wf_ir_op (insn);

  if (index < insn->results && op != WF_IR_CALL
      && (operand->address || operand->bits
          || (operand->kind != WF_IR_REGISTER
              && operand->kind != WF_IR_UNDEFINED)))
    return "a result is not a register";
  if (index == insn->count && operand->kind > WF_IR_REGISTER
      && operand->kind != WF_IR_UNDEFINED)
    return "a guard is not a register";
  switch (operand->kind)
    {
    case WF_IR_REGISTER:
      if (operand->address)
        return fits (WF_IR_U32, operand->reg->type, true)
                   ? NULL
                   : "an address is not an integer";
      if (operand->bits)
        return "a register has an offset";
      if (!operand->component && op != WF_IR_DECLARE && op != WF_IR_MOV
          && operand->reg->vector != 1
          && operand->reg->vector != insn->opcode->vector)
        return "a vector has the wrong length";
      return !wanted
                     || fits (wanted, operand->reg->type,
                              op == WF_IR_LD || op == WF_IR_ST
                                  || op == WF_IR_CVT)
                 ? NULL
                 : "a register has the wrong type";
    case WF_IR_F32_BITS:
    case WF_IR_F64_BITS:
      return !wanted || wf_ir_kind (wanted) == WF_IR_FLOAT
                     || wanted
                            == (operand->kind == WF_IR_F32_BITS ? WF_IR_B32
                                                                : WF_IR_B64)
                 ? NULL
                 : "a constant has the wrong type";
    case WF_IR_SPECIAL:
      return op == WF_IR_MOV || op == WF_IR_CVT
                 ? NULL
                 : "a special register is used as a number";
    case WF_IR_SYMBOL:
      return check_symbol (body, insn, operand);
    default:
      return NULL;
    }
}

/* Return how many operands a scalar INSN reads, or -1 if that varies.  */

static int
input_count (const struct wf_ir_insn *insn)
{
  const struct wf_ir_opcode *opcode = insn->opcode;

  switch (opcode->op)
    {
    case WF_IR_CVT:
    case WF_IR_CVTA:
    case WF_IR_NEG:
    case WF_IR_NOT:
    case WF_IR_CNOT:
    case WF_IR_ABS:
    case WF_IR_LD:
    case WF_IR_DECLARE:
      return 1;
    case WF_IR_MAD:
    case WF_IR_SELP:
    case WF_IR_MERGE:
      return 3;
    case WF_IR_SETP:
    case WF_IR_SET:
    case WF_IR_VADD:
    case WF_IR_VSUB:
      return opcode->operation == WF_IR_MOV ? 2 : 3;
    case WF_IR_ATOM:
      return opcode->modifiers & WF_IR_CAS ? 3 : 2;
    case WF_IR_ST:
    case WF_IR_RED:
      return opcode->vector == 1 ? 2 : -1;
    case WF_IR_BRA:
      return wf_ir_is_guarded (insn) ? 2 : 1;
    default:
      return opcode->op >= WF_IR_ADD && opcode->op <= WF_IR_SHR ? 2 : -1;
    }
}

static bool
has_right_count (const struct wf_ir_insn *insn)
{
  const struct wf_ir_opcode *opcode = insn->opcode;
  size_t inputs = insn->count - insn->results;
  size_t written = scalars (insn->operands, insn->results);
  size_t read = scalars (insn->operands + insn->results, inputs);

  if (input_count (insn) >= 0 && inputs != (size_t) input_count (insn))
    return false;
  switch (opcode->op)
    {
    case WF_IR_MOV:
      return opcode->vector > 1
                 ? written == opcode->vector && read == written
                 : written && read && (written == 1 || read == 1)
                       && wf_ir_bytes (opcode->type) % (written * read) == 0;
    case WF_IR_LD:
      return written == opcode->vector;
    case WF_IR_ST:
      return read == opcode->vector + 1u;
    case WF_IR_SETP:
    case WF_IR_SHFL:
      return (written == 1 || written == 2) && inputs >= 2;
    case WF_IR_CALL:
      return inputs >= 1;
    default:
      return written == opcode->has_result
             && (opcode->op > WF_IR_RED || (inputs && opcode->vector == 1));
    }
}

static const char *
check_insn (const struct wf_ir_body *body, const struct wf_ir_insn *insn)
{
  enum wf_ir_op op = wf_ir_op (insn);
  bool ends
      = op == WF_IR_BRA
        || (op >= WF_IR_RET && op <= WF_IR_TRAP && !wf_ir_is_guarded (insn));
  bool accesses = op >= WF_IR_LD && op <= WF_IR_RED;

  if (ends != !insn->next)
    return "a block does not end at its branch";
  if (!body->ssa && (op == WF_IR_PHI || op == WF_IR_MERGE))
    return "an instruction needs SSA form";
  if (op <= WF_IR_RED && op != WF_IR_ARITHMETIC && !insn->opcode->type)
    return "an instruction has no type";
  if (!has_right_count (insn))
    return "an instruction has the wrong number of operands";
  if (insn->opcode->space == WF_PTX_LOCAL
      && (op == WF_IR_ATOM || op == WF_IR_RED))
    return "an atomic operation is on local memory";
  for (size_t i = 0; i <= insn->count; i++)
    {
      const char *error = check_operand (body, insn, i);

      if (op != WF_IR_UNKNOWN
          && insn->operands[i].address != (accesses && i == insn->results))
        return "an address is out of place";
      if (error)
        return error;
    }
  return NULL;
}

const char *
wf_ir_verify (const struct wf_ir_body *body, const struct wf_ir_insn **culprit)
{
  *culprit = NULL;
  WF_EACH_BLOCK (block, body)
    {
      if (!block->first)
        return "a block is empty";
      WF_EACH_INSN (insn, block)
        {
          const char *error = check_insn (body, insn);

          if (error)
            {
              *culprit = insn;
              return error;
            }
        }
    }
  return NULL;
}
