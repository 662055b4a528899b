/* Saying that an access is of global memory, where GCC left it generic.

   A generic address is a global one, unchanged, unless it is in the window of
   local, shared or constant memory.  Only device code makes such addresses: the
   host's are all global.  So an address is global if nothing that it is made
   from can have come from one of those.

   The program may store such an address, and load it again.  One of local or
   shared memory is good only during its kernel, so if the kernel lets none
   escape, every pointer that it loads is global.  If it does, only its
   arguments are.  One of constant memory stays good, and may come back as an
   argument, so the pass does nothing to an image that lets one escape.  */

#include "analysis/broadcast.h"
#include "analysis/call-graph.h"
#include "passes/pass.h"
#include "support/text.h"

/* The marks of a register.  */

enum
{
  PRIVATE = 1,  /* It may be made from an address of local or shared memory.  */
  CONSTANT = 2, /* Likewise, of constant memory.  */
  RETURNED = 4, /* Likewise, from the result of a call.  */
  LOADED = 8,   /* Likewise, from a pointer that was loaded, but no argument. */
  PIECE = 16    /* Likewise, from a narrower load.  */
};

static uint8_t
marks_of_space (enum wf_ptx_space space)
{
  return space == WF_PTX_CONST                             ? CONSTANT
         : space == WF_PTX_LOCAL || space == WF_PTX_SHARED ? PRIVATE
                                                           : 0;
}

static uint8_t
operand_marks (const uint8_t *marks, const struct wf_ir_operand *operand)
{
  return operand->kind == WF_IR_SYMBOL
                 && operand->symbol->kind == WF_IR_VARIABLE
             ? marks_of_space (operand->symbol->variable.space)
             : wf_marks (marks, operand);
}

static uint8_t
mark_origins (const struct wf_ir_insn *insn, const uint8_t *marks, void *body)
{
  const struct wf_ir_opcode *opcode = insn->opcode;
  enum wf_ir_op op = opcode->op;
  uint8_t all = op == WF_IR_CVTA ? marks_of_space (opcode->space) : 0;
  uint64_t slot;

  if (op == WF_IR_LD || op == WF_IR_ATOM)
    return opcode->space == WF_PTX_PARAM
                   || wf_loads_argument (body, insn, &slot)
               ? 0
           : wf_ir_bytes (opcode->type) == 8 ? LOADED
                                             : PIECE;
  if (op == WF_IR_CALL)
    return insn->operands[0].type == WF_IR_U64 ? RETURNED : 0;
  if (op == WF_IR_SETP || op == WF_IR_SET
      || (op == WF_IR_CVT && wf_ir_kind (opcode->from) == WF_IR_FLOAT))
    return 0;
  WF_EACH_INPUT (input, insn)
    all |= operand_marks (marks, input);

  /* That is how GCC puts together a pointer that is not aligned.  */
  return all & PIECE && wf_ir_bytes (opcode->type) == 8
                 && (op == WF_IR_OR || (op == WF_IR_MOV && insn->count > 2))
             ? all | LOADED
             : all;
}

/* Return the marks of what INSN lets escape.  The device's libraries keep no
   pointer that they are given, though they may return one, or store one through
   another.  */

static uint8_t
escaping_marks (const struct wf_ir_insn *insn, const uint8_t *marks)
{
  enum wf_ir_op op = wf_ir_op (insn);
  uint8_t all = 0;

  if (op == WF_IR_CALL)
    {
      const struct wf_ir_symbol *callee = wf_ir_callee (insn);
      const struct wf_ir_symbol *definition
          = callee ? wf_ir_definition (wf_ir_callee (insn)) : NULL;

      if (callee && !(definition && definition->object->is_program)
          && strncmp (callee->name, "strto", strlen ("strto")) != 0
          && !(insn->results && insn->operands[0].type == WF_IR_U64
               && strncmp (callee->name, "mem", strlen ("mem")) != 0))
        return 0;
    }
  else if (op != WF_IR_ST && op != WF_IR_ATOM && op != WF_IR_RED)
    return 0;
  WF_EACH_INPUT (input, insn)
    if (!input->address)
      all |= operand_marks (marks, input);
  return all;
}

static uint8_t
find_escapes (const struct wf_ir_body *body, const uint8_t *marks)
{
  uint8_t all = 0;

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      all |= escaping_marks (insn, marks);
  return all;
}

static bool
names_space (struct wf_ir_symbol *symbol, enum wf_ptx_space space)
{
  size_t count;
  struct wf_ir_symbol **references = wf_references (symbol, &count);

  for (size_t i = 0; i < count; i++)
    if (references[i]->kind == WF_IR_VARIABLE
        && references[i]->variable.space == space)
      return true;
  return false;
}

/* The host may give a kernel the address of a constant that it maps.  */

static bool
is_mapped_constant (const struct wf_pass_run *run,
                    const struct wf_ir_symbol *symbol)
{
  if (symbol->kind != WF_IR_VARIABLE || symbol->variable.space != WF_PTX_CONST)
    return false;
  for (size_t i = 0; i < run->variable_count; i++)
    if (strcmp (run->variables[i], symbol->name) == 0)
      return true;
  return false;
}

/* Return the function or variable of the program that lets an address of
   constant memory escape, or null.  */

static const struct wf_ir_symbol *
find_constant_escape (struct wf_pass_run *run)
{
  for (size_t i = 0; i < run->ir->symbol_count; i++)
    {
      struct wf_ir_symbol *symbol = run->ir->symbols[i];

      if (is_mapped_constant (run, symbol))
        return symbol;
      if (!symbol->defined || !symbol->object->is_program
          || !names_space (symbol, WF_PTX_CONST))
        continue;

      struct wf_ir_body *body
          = symbol->kind == WF_IR_FUNCTION ? wf_pass_start (run, symbol) : NULL;
      if (!body
          || find_escapes (body, wf_spread_marks (body, mark_origins, body))
                 & CONSTANT)
        return symbol;
    }
  return NULL;
}

/* Return whether a function that ENTRY calls could store an address of shared
   memory, which outlasts the call.  */

static bool
callee_shares (struct wf_ir_symbol *entry, struct wf_reach *reach)
{
  memset (reach->reached, 0, reach->ir->symbol_count);
  reach->count = 0;
  wf_reach_add (reach, entry);
  for (size_t i = 1; i < reach->count; i++)
    if (reach->found[i]->kind == WF_IR_FUNCTION
        && reach->found[i]->object->is_program
        && names_space (reach->found[i], WF_PTX_SHARED))
      return true;
  return false;
}

static bool
is_generic_access (const struct wf_ir_insn *insn)
{
  return wf_ir_op (insn) >= WF_IR_LD && wf_ir_op (insn) <= WF_IR_RED
         && insn->opcode->space == WF_PTX_GENERIC
         && wf_ir_address (insn)->kind == WF_IR_REGISTER;
}

/* The space follows the order of memory, if there is one.  */

static const struct wf_ir_opcode *
global_opcode (struct wf_ir *ir, const struct wf_ir_opcode *opcode)
{
  const char *rest = strchr (opcode->text, '.');

  if (wf_starts_with (rest, ".volatile."))
    rest += strlen (".volatile");
  else if (opcode->modifiers & (WF_IR_VOLATILE | WF_IR_OTHER_MODIFIER))
    return opcode;
  return wf_ir_spell (ir,
                      wf_arena_print (&ir->work, "%.*s.global%s",
                                      (int) (rest - opcode->text), opcode->text,
                                      rest),
                      0);
}

/* Give each generic access of BODY a tag, from 1, and return them by that.  */

static struct wf_ir_insn **
tag_accesses (struct wf_ir_body *body)
{
  struct wf_ir_insn **accesses = NULL;
  size_t room = 0;
  uint32_t count = 0;

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      {
        insn->tag = is_generic_access (insn) ? ++count : 0;
        wf_arena_reserve (body->arena, &accesses, &room, count + 1,
                          sizeof (void *));
        if (insn->tag)
          accesses[count] = insn;
      }
  return accesses;
}

/* The proof is made in SSA form, and only opcodes change in the kernel.  */

static enum wf_pass_reason
rewrite (struct wf_pass_run *run, struct wf_ir_symbol *entry,
         struct wf_reach *reach)
{
  struct wf_ir_body *before = entry->edited;

  if (!before && wf_ir_body (entry))
    entry->edited = wf_ir_copy (wf_ir_body (entry), &run->ir->work);

  struct wf_ir_insn **accesses
      = entry->edited ? tag_accesses (entry->edited) : NULL;
  struct wf_ir_body *body = wf_pass_start (run, entry);
  if (!body)
    {
      entry->edited = before;
      return WF_REASON_NOT_UNDERSTOOD;
    }

  const uint8_t *marks = wf_spread_marks (body, mark_origins, body);
  uint8_t unproved = PRIVATE | CONSTANT | RETURNED;
  if (find_escapes (body, marks) & unproved || callee_shares (entry, reach))
    unproved |= LOADED;
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (insn->tag && !(wf_marks (marks, wf_ir_address (insn)) & unproved))
        accesses[insn->tag]->opcode = global_opcode (run->ir, insn->opcode);
  return WF_REASON_NOTHING_TO_DO;
}

void
wf_pass_global (struct wf_pass_run *run)
{
  const struct wf_ir_symbol *escape = NULL;
  struct wf_reach reach = wf_reach_start (run->ir);
  bool searched = false;

  for (size_t i = 0; i < run->kernel_count; i++)
    {
      struct wf_pass_kernel *kernel = &run->kernels[i];
      struct wf_remark *remark = &kernel->remarks[WF_PASS_GLOBAL];
      struct wf_ir_symbol *entry = wf_pass_entry (run, kernel);

      if (!entry || (!kernel->vector_length && !kernel->mapping))
        continue;
      escape = searched ? escape : find_constant_escape (run);
      searched = true;
      if (escape)
        *remark = (struct wf_remark){ .reason = WF_REASON_CONSTANT_ESCAPES,
                                      .name = escape->name };
      else
        remark->applied = !(remark->reason = rewrite (run, entry, &reach));
    }
}
