/* Writing the body of a function as PTX.  */

#include "ptx/printer.h"

static void
put_signed (struct wf_printer *out, uint64_t number)
{
  bool negative = (int64_t) number < 0 && number != (uint64_t) INT64_MIN;

  put_number (out, negative ? "-" : "", negative ? -number : number);
}

static void
put_type (struct wf_printer *out, const char *prefix, wf_ir_type type)
{
  put (out, prefix);
  put (out, wf_ir_type_name (type));
}

/* The registers without names are numbered within their size.  The one with the
   number 0 is never written, and stands for any undefined value.  */

static void
put_numbered (struct wf_printer *out, wf_ir_type type)
{
  put_number (out, "%wf", 8 * wf_ir_bytes (type));
  put (out, "_");
}

static void
put_symbol (struct wf_printer *out, const struct wf_ir_symbol *symbol)
{
  if (symbol->name)
    put (out, symbol->name);
  else
    put_number (out, "$wf_variable", symbol->id);
}

/* TYPE is what the instruction takes OPERAND for.  */

static void
put_value (struct wf_printer *out, const struct wf_ir_operand *operand,
           wf_ir_type type)
{
  switch (operand->kind)
    {
    case WF_IR_REGISTER:
      if (operand->reg->name.length)
        put_span (out, operand->reg->name);
      else
        {
          put_numbered (out, operand->reg->type);
          put_number (out, "", out->numbers[operand->reg->id]);
        }
      if (operand->component)
        put_span (out, (struct wf_ptx_span){
                           &".x.y.z.w"[2 * operand->component - 2], 2 });
      break;
    case WF_IR_UNDEFINED:
      put_numbered (out, wf_ir_bytes (type) == 1 ? WF_IR_BITS | 2 : type);
      put (out, "0");
      break;
    case WF_IR_SYMBOL:
      put_symbol (out, operand->symbol);
      break;
    case WF_IR_SPECIAL:
      put (out, wf_ir_specials[operand->special].name);
      break;
    case WF_IR_LABEL:
      put_number (out, "$L", operand->block->id);
      break;
    default:
      if (operand->kind == WF_IR_F32_BITS
          || (operand->kind == WF_IR_INTEGER && type == WF_IR_F32))
        put_digits (out, "0f", (uint32_t) operand->bits, 16, 8);
      else if (operand->kind == WF_IR_F64_BITS || type == WF_IR_F64)
        put_digits (out, "0d", operand->bits, 16, 16);
      else
        put_signed (out, operand->bits);
      return;
    }
  if (operand->bits)
    {
      put (out, "+");
      put_signed (out, operand->bits);
    }
}

static void
put_operand (struct wf_printer *out, const struct wf_ir_insn *insn,
             size_t index)
{
  const struct wf_ir_operand *operand = &insn->operands[index];
  wf_ir_type type = wf_ir_operand_type (insn, index);

  put_span (out, (struct wf_ptx_span){ &operand->opens, operand->opens != 0 });
  if (operand->negated)
    put (out, type == WF_IR_PRED || wf_ir_op (insn) > WF_IR_RED ? "!" : "-");
  if (operand->address)
    put (out, "[");
  if (operand->kind == WF_IR_UNDEFINED && index < insn->results)
    put (out, "_");
  else
    put_value (out, operand, operand->address ? WF_IR_U64 : type);
  if (operand->address)
    put (out, "]");
  put_span (out,
            (struct wf_ptx_span){ &operand->closes, operand->closes != 0 });
}

/* Write the guard of INSN, if it has one, and then TEXT.  */

static void
put_guarded (struct wf_printer *out, const struct wf_ir_insn *insn,
             const char *text)
{
  if (wf_ir_is_guarded (insn))
    {
      put (out, "@");
      put_operand (out, insn, insn->count);
      put (out, " ");
    }
  put (out, text);
}

void
wf_put_declaration (struct wf_printer *out, const struct wf_ir_symbol *symbol)
{
  static const char *const spaces[]
      = { [WF_PTX_GENERIC] = "",       [WF_PTX_REG] = ".reg",
          [WF_PTX_PARAM] = ".param",   [WF_PTX_LOCAL] = ".local",
          [WF_PTX_SHARED] = ".shared", [WF_PTX_GLOBAL] = ".global",
          [WF_PTX_CONST] = ".const" };
  const struct wf_ptx_variable *variable = &symbol->variable;

  if (symbol->kind == WF_IR_PROTOTYPE)
    {
      put_symbol (out, symbol);
      put (out, ": .callprototype ");
      put_span (out, symbol->text);
      put (out, ";\n");
      return;
    }

  uint64_t element = (uint64_t) variable->type_bytes * variable->vector;
  put (out, spaces[variable->space]);
  if (variable->align != element)
    put_number (out, " .align ", variable->align);
  if (variable->vector > 1)
    put_number (out, " .v", variable->vector);
  put (out, " .");
  put_span (out, variable->type);
  put (out, " ");
  put_symbol (out, symbol);
  bool initialized = symbol->defined && variable->initializer.length;
  if (element
      && (variable->bytes != element || element == 1
          || (initialized && *variable->initializer.text == '{')))
    {
      put_number (out, "[", variable->bytes / element);
      put (out, "]");
    }
  if (initialized)
    {
      put (out, " = ");
      put_span (out, variable->initializer);
    }
  put (out, ";\n");
}

static void
put_register (struct wf_printer *out, const struct wf_ir_reg *reg)
{
  put (out, ".reg");
  if (reg->vector > 1)
    put_number (out, " .v", reg->vector);
  put_type (out, " .", reg->type);
  put (out, " ");
  put_span (out, reg->name);
  put (out, ";\n");
}

/* Return whether INSN is a call that has been through SSA form, and so has
   values where the text has parameters.  */

static bool
passes_values (const struct wf_ir_insn *insn)
{
  for (size_t i = 0; wf_ir_op (insn) == WF_IR_CALL && i < insn->count; i++)
    if (insn->operands[i].type)
      return true;
  return false;
}

static void
put_call (struct wf_printer *out, const struct wf_ir_insn *insn)
{
  size_t callee = insn->results, end = callee + 1;

  while (end < insn->count && insn->operands[end].type)
    end++;
  put (out, "{\n");
  for (size_t i = 0; i < end; i++)
    if (i != callee)
      {
        put_type (out, ".param .", insn->operands[i].type);
        put_number (out, " %wf_passed", i);
        put (out, ";\n");
        if (i < callee)
          continue;
        put_type (out, "st.param.", insn->operands[i].type);
        put_number (out, " [%wf_passed", i);
        put (out, "],");
        put_operand (out, insn, i);
        put (out, ";\n");
      }
  put_guarded (out, insn, insn->opcode->text);
  put (out, callee ? " (%wf_passed0)," : " ");
  put_value (out, &insn->operands[callee], WF_IR_U64);
  for (size_t i = callee + 1; i < end; i++)
    put_number (out, i == callee + 1 ? ",(%wf_passed" : ",%wf_passed", i);
  put (out, end > callee + 1 ? ")" : "");
  if (end < insn->count)
    {
      put (out, ",");
      put_operand (out, insn, end);
    }
  put (out, ";\n");
  if (callee && insn->operands[0].kind == WF_IR_REGISTER)
    {
      /* ptxas refuses a guard on this load, and GCC writes none.  */
      put_type (out, "ld.param.", insn->operands[0].type);
      put (out, " ");
      put_operand (out, insn, 0);
      put (out, ",[%wf_passed0];\n");
    }
  put (out, "}\n");
}

static void
put_location (struct wf_printer *out, struct wf_ir_location location)
{
  if (!location.line
      || memcmp (&location, &out->location, sizeof location) == 0)
    return;
  out->location = location;
  put_number (out, ".loc ", location.file);
  put_number (out, " ", location.line);
  put_number (out, " ", location.column);
  put (out, "\n");
}

/* Return the target of the "bra" with no guard that BLOCK ends in, or null if
   it needs none.  */

static const struct wf_ir_block *
final_jump (const struct wf_ir_block *block)
{
  unsigned count = wf_ir_successor_count (block);

  return count && wf_ir_successor (block, count - 1) != block->next
             ? wf_ir_successor (block, count - 1)
             : NULL;
}

static void
put_branch (struct wf_printer *out, const struct wf_ir_insn *insn)
{
  const struct wf_ir_block *jump = final_jump (insn->block);

  if (insn->count == 2 || jump)
    put_location (out, insn->location);
  if (insn->count == 2)
    {
      put_guarded (out, insn, insn->opcode->text);
      put_number (out, " $L", insn->operands[0].block->id);
      put (out, ";\n");
    }
  if (jump)
    {
      put (out, insn->count == 2 ? "bra" : insn->opcode->text);
      put_number (out, " $L", jump->id);
      put (out, ";\n");
    }
}

static void
put_insn (struct wf_printer *out, const struct wf_ir_insn *insn)
{
  enum wf_ir_op op = wf_ir_op (insn);
  const char *text = insn->opcode->text;

  if (op < WF_IR_OPEN && op != WF_IR_BRA)
    put_location (out, insn->location);
  if (op == WF_IR_BRA)
    put_branch (out, insn);
  else if (passes_values (insn))
    put_call (out, insn);
  else if (op == WF_IR_DECLARE && insn->operands[0].kind == WF_IR_SYMBOL)
    wf_put_declaration (out, insn->operands[0].symbol);
  else if (op == WF_IR_DECLARE)
    put_register (out, insn->operands[0].reg);
  else if (op == WF_IR_OPEN || op == WF_IR_CLOSE)
    put (out, op == WF_IR_OPEN ? "{\n" : "}\n");
  else if (op >= WF_IR_FORK)
    {
      put (out, "// ");
      put_span (out, (struct wf_ptx_span){ text + 1, strlen (text) - 2 });
      put_number (out, " ", insn->operands[0].bits);
      put (out, ";\n");
    }
  else
    {
      put_guarded (out, insn, text);
      for (size_t i = 0; i < insn->count; i++)
        {
          put (out, !i ? " " : insn->operands[i - 1].closes == '|' ? "" : ",");
          put_operand (out, insn, i);
        }
      put (out, ";\n");
    }
}

/* Declare the registers and variables that the body uses, and that no statement
   of it declares.  */

static void
put_undeclared (struct wf_printer *out)
{
  const struct wf_ir_body *body = out->body;
  bool *used = WF_NEW (out->arena, bool, body->symbol_count);
  bool *declared = WF_NEW (out->arena, bool, body->symbol_count);
  uint32_t counts[WF_IR_BYTES + 1] = { 0 };
  bool numbered = false;

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      for (const struct wf_ir_operand *operand = insn->operands;
           operand <= wf_ir_guard (insn); operand++)
        if (operand->kind == WF_IR_SYMBOL && !operand->symbol->object)
          (wf_ir_op (insn) == WF_IR_DECLARE ? declared
                                            : used)[operand->symbol->id]
              = true;
        else if (operand->kind == WF_IR_UNDEFINED)
          numbered = true;
        else if (operand->kind == WF_IR_REGISTER && !operand->reg->name.length
                 && !out->numbers[operand->reg->id])
          {
            out->numbers[operand->reg->id]
                = ++counts[wf_ir_bytes (operand->reg->type)];
            numbered = true;
          }

  for (unsigned bytes = 0; numbered && bytes <= 16;
       bytes = bytes ? 2 * bytes : 2)
    if (bytes < 16 || counts[bytes])
      {
        wf_ir_type type
            = bytes ? (wf_ir_type) (WF_IR_BITS | bytes) : WF_IR_PRED;

        put_type (out, ".reg .", type);
        put (out, " ");
        put_numbered (out, type);
        put_number (out, "<", counts[bytes] + 1);
        put (out, ">;\n");
      }
  for (size_t i = body->result_count + body->parameter_count;
       i < body->symbol_count; i++)
    if (used[i] && !declared[i] && body->symbols[i] != body->added_parameter)
      wf_put_declaration (out, body->symbols[i]);
}

void
wf_put_body (struct wf_printer *out, const struct wf_ir_body *body)
{
  out->body = body;
  out->location = (struct wf_ir_location){ 0 };
  out->numbers = WF_NEW (out->arena, uint32_t, body->reg_ids);
  out->labelled = WF_NEW (out->arena, bool, body->block_ids);
  WF_EACH_BLOCK (block, body)
    {
      if (wf_ir_successor_count (block) == 2)
        out->labelled[wf_ir_successor (block, 0)->id] = true;
      if (final_jump (block))
        out->labelled[final_jump (block)->id] = true;
    }

  put (out, "{\n");
  put_undeclared (out);
  WF_EACH_BLOCK (block, body)
    {
      if (out->labelled[block->id] || body->ssa)
        {
          put_number (out, "$L", block->id);
          put (out, ":\n");
        }
      WF_EACH_INSN (insn, block)
        put_insn (out, insn);
    }
  put (out, "}");
}
