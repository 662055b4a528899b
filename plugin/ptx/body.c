/* Parsing the body of a function into blocks and instructions.  */

#include <stdlib.h>

#include "ptx/edit.h"
#include "ptx/lexer.h"

const struct wf_ir_special_register wf_ir_specials[] = {
  [WF_IR_TID_X] = { "%tid.x", 4, .divergent = true },

  /* The x size of each block that GCC's code runs in is a multiple of 32.  */
  [WF_IR_TID_Y] = { "%tid.y", 4, .divergent = false },
  [WF_IR_NTID_X] = { "%ntid.x", 4, .divergent = false },
  [WF_IR_NTID_Y] = { "%ntid.y", 4, .divergent = false },
  [WF_IR_CTAID_X] = { "%ctaid.x", 4, .divergent = false },
  [WF_IR_NCTAID_X] = { "%nctaid.x", 4, .divergent = false },
  [WF_IR_LANEID] = { "%laneid", 4, .divergent = true },
  { "%tid.z", 4, .divergent = false },
  { "%ntid.z", 4, .divergent = false },
  { "%ctaid.y", 4, .divergent = false },
  { "%ctaid.z", 4, .divergent = false },
  { "%nctaid.y", 4, .divergent = false },
  { "%nctaid.z", 4, .divergent = false },
  { "%dynamic_smem_size", 4, .divergent = false },
  { "%total_smem_size", 4, .divergent = false },
  { "%nsmid", 4, .divergent = false },
  { "%nwarpid", 4, .divergent = false },
  { "%lanemask_eq", 4, .divergent = true },
  { "%lanemask_lt", 4, .divergent = true },
  { "%lanemask_le", 4, .divergent = true },
  { "%lanemask_gt", 4, .divergent = true },
  { "%lanemask_ge", 4, .divergent = true },
  { "%smid", 4, .changes = true },
  { "%warpid", 4, .changes = true },
  { "%clock", 4, .divergent = true, .changes = true },
  { "%clock64", 8, .divergent = true, .changes = true },
  { "%globaltimer", 8, .divergent = true, .changes = true },
  { NULL, 0, .divergent = false }
};

enum
{
  MAX_OPERANDS = 256,
  MAX_RANGE = 1 << 16
};

/* What a name means, from its declaration to the end of that scope.  This also
   holds a branch's use of a label, which moves outwards as scopes end without
   defining that label.  */

struct binding
{
  struct wf_ptx_span name;
  struct wf_ir_operand meaning;
  uint32_t hidden; /* The binding that it hides, counted from 1.  */
  uint32_t depth;
  struct wf_ir_insn *use; /* Of a label that is not defined yet.  */
};

struct body_parser
{
  struct wf_ir_body *body;
  struct wf_arena *scratch;
  struct wf_ptx_parser parser;
  struct wf_ir_cursor at;
  const char *error;

  struct wf_map names; /* Each gives a binding, counted from 1.  */
  struct binding *bindings;
  size_t binding_count, binding_room;
  uint32_t depth;

  /* The uses of labels that are still to be found, in the order of the text. */
  struct binding *pending;
  size_t pending_count, pending_room;

  struct wf_ir_operand operands[MAX_OPERANDS];
  size_t count;
};

static bool
reject (struct body_parser *reader, const char *error)
{
  reader->error = error;
  return false;
}

static struct binding *
find_binding (const struct body_parser *reader, struct wf_ptx_span name)
{
  const struct wf_slot *slot
      = wf_map_find (&reader->names, name.text, name.length);

  return slot && slot->value ? &reader->bindings[slot->value - 1] : NULL;
}

static bool
bind_name (struct body_parser *reader, struct wf_ptx_span name,
           struct wf_ir_operand meaning)
{
  struct wf_slot *slot = wf_map_find (&reader->names, name.text, name.length);
  uint32_t hidden = slot ? slot->value : 0;

  if (hidden && reader->bindings[hidden - 1].depth == reader->depth)
    return reject (reader, "a name is declared twice");
  wf_arena_reserve (reader->scratch, &reader->bindings, &reader->binding_room,
                    reader->binding_count + 1, sizeof *reader->bindings);
  reader->bindings[reader->binding_count++]
      = (struct binding){ name, meaning, hidden, reader->depth, NULL };
  return wf_map_set (&reader->names, name.text, name.length,
                     (uint32_t) reader->binding_count);
}

/* Give the branches of the scope that ends the labels that it defined, and
   forget its names.  */

static void
close_scope (struct body_parser *reader)
{
  size_t kept = reader->pending_count, count = kept;

  while (kept && reader->pending[kept - 1].depth == reader->depth)
    kept--;
  for (size_t i = kept; i < count; i++)
    {
      struct binding *use = &reader->pending[i];
      const struct binding *label = find_binding (reader, use->name);

      if (label && label->depth == reader->depth
          && label->meaning.kind == WF_IR_LABEL)
        use->use->operands[0] = label->meaning;
      else
        {
          use->depth--;
          reader->pending[kept++] = *use;
        }
    }
  reader->pending_count = kept;

  while (reader->binding_count
         && reader->bindings[reader->binding_count - 1].depth == reader->depth)
    {
      const struct binding *last = &reader->bindings[--reader->binding_count];

      wf_map_set (&reader->names, last->name.text, last->name.length,
                  last->hidden);
    }
  reader->depth--;
}

static bool
declare_register (struct body_parser *reader,
                  const struct wf_ptx_variable *variable,
                  struct wf_ptx_span name)
{
  wf_ir_type type = wf_ir_type_named (variable->type);
  struct wf_ir_reg *reg = wf_ir_new_reg (reader->body, type);

  if (!type || variable->vector > 4
      || variable->bytes != (uint64_t) variable->type_bytes * variable->vector)
    return reject (reader, "a register has an unknown type");
  reg->name = name;
  reg->type = type;
  reg->vector = (uint8_t) variable->vector;
  WF_EFFECT (&reader->at, "<declare>", 0, wf_ir_use (reg));
  return bind_name (reader, name, wf_ir_use (reg));
}

static bool
declare_symbol (struct body_parser *reader, struct wf_ir_symbol model,
                struct wf_ptx_span name)
{
  model.name = wf_arena_text (reader->body->arena, name.text, name.length);

  struct wf_ir_operand symbol
      = wf_ir_name (wf_ir_new_symbol (reader->body, &model));
  WF_EFFECT (&reader->at, "<declare>", 0, symbol);
  return bind_name (reader, name, symbol);
}

static bool
read_variable (struct body_parser *reader,
               const struct wf_ptx_variable *variable)
{
  struct wf_ptx_span name = variable->name;

  if (variable->range > MAX_RANGE || variable->unsized
      || variable->initializer.length || variable->linkage != WF_PTX_PRIVATE)
    return reject (reader, "a declaration is of a kind that GCC never writes");
  for (uint32_t i = 0; i == 0 || i < variable->range; i++)
    {
      if (variable->range)
        {
          name.text = wf_arena_print (reader->body->arena, "%.*s%u",
                                      (int) variable->name.length,
                                      variable->name.text, i);
          name.length = strlen (name.text);
        }
      if (!(variable->space == WF_PTX_REG
                ? declare_register (reader, variable, name)
                : declare_symbol (
                    reader, (struct wf_ir_symbol){ .variable = *variable },
                    name)))
        return false;
    }
  return true;
}

/* Store in *OPERAND what NAME means.  */

static bool
resolve (struct body_parser *reader, struct wf_ptx_span name,
         struct wf_ir_operand *operand)
{
  const struct binding *binding = find_binding (reader, name);
  struct wf_ir_symbol *symbol;

  if (binding)
    {
      *operand = binding->meaning;
      return operand->kind != WF_IR_LABEL
             || reject (reader, "a label is used as a value");
    }
  if ((symbol = wf_ir_lookup (reader->body->function->object, name)))
    {
      *operand = wf_ir_name (symbol);
      return true;
    }
  if (name.length > 2 && name.text[name.length - 2] == '.')
    {
      static const char components[] = "xyzw";
      const char *component = strchr (components, name.text[name.length - 1]);

      binding = find_binding (
          reader, (struct wf_ptx_span){ name.text, name.length - 2 });
      if (component && binding && binding->meaning.kind == WF_IR_REGISTER
          && binding->meaning.reg->vector > 1
          && component - components < binding->meaning.reg->vector)
        {
          *operand = binding->meaning;
          operand->component = (uint8_t) (component - components + 1);
          return true;
        }
    }
  for (size_t i = 0; wf_ir_specials[i].name; i++)
    if (wf_ptx_span_is (name, wf_ir_specials[i].name))
      {
        *operand
            = (struct wf_ir_operand){ .kind = WF_IR_SPECIAL, .special = i };
        return true;
      }
  *operand = (struct wf_ir_operand){ .kind = WF_IR_UNDEFINED };
  return wf_ptx_span_is (name, "_") || reject (reader, "a name is undefined");
}

static bool
read_scalar (struct body_parser *reader, const struct wf_ptx_operand *written)
{
  struct wf_ir_operand *operand = &reader->operands[reader->count];

  if (reader->count++ == MAX_OPERANDS - 1 || written->kind > WF_PTX_ADDRESS
      || written->generic || written->mask)
    return reject (reader, "an operand is of a kind that GCC never writes");
  if (written->kind == WF_PTX_NAME
      || (written->kind == WF_PTX_ADDRESS && written->name.length))
    {
      if (!resolve (reader, written->name, operand))
        return false;
    }
  else
    *operand = (struct wf_ir_operand){ .kind = written->kind == WF_PTX_F32
                                                   ? WF_IR_F32_BITS
                                               : written->kind == WF_PTX_F64
                                                   ? WF_IR_F64_BITS
                                                   : WF_IR_INTEGER };
  operand->address = written->kind == WF_PTX_ADDRESS;
  operand->negated = written->negated;
  operand->bits = written->bits;
  return true;
}

static bool
read_list (struct body_parser *reader, const struct wf_ptx_operand *list)
{
  struct wf_ptx_span rest = list->name;
  struct wf_ptx_operand item;
  size_t first = reader->count;
  int found;

  while ((found = wf_ptx_next_operand (&rest, &item)) > 0)
    if (!read_scalar (reader, &item))
      return false;
  if (found < 0 || list->opener == '[')
    return reject (reader, "a list of operands is malformed");
  if (reader->count == first)
    return true;
  if (list->opener == '|')
    reader->operands[first].closes = '|';
  else
    {
      reader->operands[first].opens = list->opener;
      reader->operands[reader->count - 1].closes
          = list->opener == '(' ? ')' : '}';
    }
  return true;
}

/* The target of a branch is filled in when the label's scope ends.  */

static bool
read_branch (struct body_parser *reader, const struct wf_ir_opcode *opcode,
             struct wf_ptx_span operands, struct wf_ir_operand guard)
{
  struct wf_ir_block *next = wf_ir_new_block (reader->body, NULL);
  struct wf_ir_operand labels[] = { wf_ir_label (next), wf_ir_label (next) };
  struct wf_ir_insn *insn = wf_ir_emit (
      &reader->at, opcode, 0, guard.kind == WF_IR_NONE ? 1 : 2, labels);
  struct wf_ptx_operand label;

  *wf_ir_guard (insn) = guard;
  if (wf_ptx_next_operand (&operands, &label) != 1 || label.kind != WF_PTX_NAME)
    return reject (reader, "a branch has no label");
  wf_arena_reserve (reader->scratch, &reader->pending, &reader->pending_room,
                    reader->pending_count + 1, sizeof *reader->pending);
  reader->pending[reader->pending_count++] = (struct binding){
    .name = label.name, .depth = reader->depth, .use = insn
  };
  reader->at.block = next;
  return true;
}

static bool
read_instruction (struct body_parser *reader,
                  const struct wf_ptx_instruction *written)
{
  const struct wf_ir_opcode *opcode
      = wf_ir_opcode (reader->body->ir, written->opcode);
  struct wf_ir_operand guard = { 0 };
  struct wf_ptx_span rest = written->operands;
  struct wf_ptx_operand operand;
  size_t results = 0;
  int found;

  if (written->guard.length && !resolve (reader, written->guard, &guard))
    return false;
  guard.negated = written->guard_negated;
  if (opcode->op == WF_IR_BRA)
    return read_branch (reader, opcode, rest, guard);
  if (opcode->op == WF_IR_RET && written->guard.length)
    return reject (reader, "a return has a guard");

  reader->count = 0;
  for (bool first = true; (found = wf_ptx_next_operand (&rest, &operand)) > 0;
       first = false)
    {
      bool list = operand.kind == WF_PTX_LIST;

      if (!(list ? read_list : read_scalar) (reader, &operand))
        return false;
      if (first && (opcode->has_result || (opcode->op == WF_IR_CALL && list)))
        results = reader->count;
    }
  if (found < 0)
    return reject (reader, "an operand is malformed");

  *wf_ir_guard (wf_ir_emit (&reader->at, opcode, results, reader->count,
                            reader->operands))
      = guard;
  if (opcode->op >= WF_IR_RET && !written->guard.length)
    reader->at.block = wf_ir_new_block (reader->body, NULL);
  return true;
}

/* NAME labels a block, or the prototype that follows.  */

static bool
read_label (struct body_parser *reader, struct wf_ptx_span name)
{
  struct wf_ptx_parser ahead = reader->parser;
  struct wf_ptx_statement next;
  struct wf_ir_block *block = reader->at.block;

  if (wf_ptx_next (&ahead, &next) == WF_PTX_OTHER
      && wf_ptx_span_is (next.other.directive, "callprototype"))
    {
      reader->parser = ahead;
      return declare_symbol (reader,
                             (struct wf_ir_symbol){
                                 .kind = WF_IR_PROTOTYPE,
                                 .text = next.other.arguments,
                             },
                             name);
    }
  if (block->first || block == reader->body->first)
    {
      block = wf_ir_new_block (reader->body, NULL);
      wf_ir_emit_jump (&reader->at, block);
      reader->at.block = block;
    }
  return bind_name (reader, name, wf_ir_label (block));
}

/* Keep those of the comments from START to END that are GCC's markers.  */

static void
read_markers (struct body_parser *reader, const char *start, const char *end)
{
  static const char *const markers[][2] = { { "// fork ", "<fork>" },
                                            { "// forked ", "<forked>" },
                                            { "// joining ", "<joining>" },
                                            { "// join ", "<join>" } };

  for (;
       end - start > 8 && (start = memchr (start, '/', (size_t) (end - start)));
       start++)
    for (size_t i = 0; i < sizeof markers / sizeof *markers; i++)
      if (strncmp (start, markers[i][0], strlen (markers[i][0])) == 0)
        WF_EFFECT (
            &reader->at, markers[i][1], 0,
            wf_ir_integer (strtoul (start + strlen (markers[i][0]), NULL, 10)));
}

static bool
read_statement (struct body_parser *reader,
                const struct wf_ptx_statement *statement)
{
  switch (statement->kind)
    {
    case WF_PTX_INSTRUCTION:
      return read_instruction (reader, &statement->instruction);
    case WF_PTX_VARIABLE:
      return read_variable (reader, &statement->variable);
    case WF_PTX_LABEL:
      return read_label (reader, statement->label);
    case WF_PTX_LOCATION:
      reader->at.location
          = (struct wf_ir_location){ statement->location.file,
                                     statement->location.line,
                                     statement->location.column };
      return true;
    case WF_PTX_OPEN_SCOPE:
      reader->depth++;
      return wf_ir_emit_bare (&reader->at, "{");
    case WF_PTX_CLOSE_SCOPE:
      close_scope (reader);
      return wf_ir_emit_bare (&reader->at, "}");
    case WF_PTX_ERROR:
      return reject (reader, statement->error);
    case WF_PTX_OTHER:
      if (wf_ptx_span_is (statement->other.directive, "pragma"))
        return wf_ir_emit (
            &reader->at,
            wf_ir_opcode (reader->body->ir,
                          wf_ptx_between (statement->start,
                                          wf_ptx_place (&reader->parser) - 1)),
            0, 0, NULL);
      if (*statement->start == ';')
        return true;
      break;
    default:
      break;
    }
  return reject (reader, "a statement is of a kind that GCC never writes");
}

static bool
read_body (struct body_parser *reader)
{
  struct wf_ir_body *body = reader->body;
  struct wf_ptx_statement statement;

  for (size_t i = 0; i < body->symbol_count; i++)
    if (!bind_name (reader, body->symbols[i]->variable.name,
                    wf_ir_name (body->symbols[i])))
      return false;

  reader->depth++;
  reader->at.block = wf_ir_new_block (body, NULL);
  wf_ptx_start_body (&reader->parser, body->function->text.text,
                     body->function->text.length);
  for (;;)
    {
      const char *start = wf_ptx_place (&reader->parser);
      enum wf_ptx_kind kind = wf_ptx_next (&reader->parser, &statement);

      read_markers (reader, start, statement.start);
      if (kind == WF_PTX_END_FUNCTION)
        break;
      if (!read_statement (reader, &statement))
        return false;
    }

  /* Control that reaches the closing brace returns.  */
  wf_ir_emit_bare (&reader->at, "ret");
  close_scope (reader);
  return !reader->pending_count || reject (reader, "a label is undefined");
}

static void
parse_body (void *data)
{
  struct body_parser *reader = data;
  const struct wf_ir_insn *culprit;

  reader->scratch->escape = reader->body->arena->escape;
  if (read_body (reader))
    reader->error = wf_ir_verify (reader->body, &culprit);
}

struct wf_ir_body *
wf_ir_body (struct wf_ir_symbol *function)
{
  if (function->body || function->error || function->kind != WF_IR_FUNCTION
      || !function->defined || function->added)
    return function->body;

  struct wf_ir *ir = function->object->ir;
  struct wf_arena scratch = { 0 };
  struct wf_ir_body *body = wf_ir_new_body (function, &ir->arena);
  struct body_parser reader = {
    .body = body, .scratch = &scratch, .at.body = body, .names.arena = &scratch
  };

  if (!body)
    reader.error = "a parameter is of a kind that GCC never writes";

  bool finished = !body || wf_ir_try (ir, parse_body, &reader);
  wf_arena_clear (&scratch);
  if (!finished)
    wf_arena_fail (&ir->arena);
  function->error = reader.error;
  return function->body = reader.error ? NULL : body;
}
