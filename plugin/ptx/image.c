/* The objects of an image, and their symbols.  */

#include "ptx/ir.h"

#include <stdlib.h>

#include "ptx/lexer.h"
#include "support/text.h"

/* Passes make several copies of each body that they work on.  This is far more
   than those of any real image take, and keeps a strange one from taking the
   program's memory.  */

#define MAX_WORK ((size_t) 1 << 30)

static struct wf_ptx_span
span_of (const char *text)
{
  return (struct wf_ptx_span){ text, strlen (text) };
}

static struct wf_ir_symbol *
find (const struct wf_ir *ir, const struct wf_map *map, struct wf_ptx_span name)
{
  const struct wf_slot *slot = wf_map_find (map, name.text, name.length);

  return slot ? ir->symbols[slot->value] : NULL;
}

struct wf_ir_symbol *
wf_ir_lookup (const struct wf_ir_object *object, struct wf_ptx_span name)
{
  return find (object->ir, &object->names, name);
}

struct wf_ir_symbol *
wf_ir_exported (const struct wf_ir *ir, const char *name)
{
  return find (ir, &ir->exported, span_of (name));
}

struct wf_ir_symbol *
wf_ir_kernel (const struct wf_ir *ir, const char *name)
{
  for (size_t i = 0; i < ir->object_count; i++)
    {
      struct wf_ir_symbol *symbol
          = wf_ir_lookup (&ir->objects[i], span_of (name));

      if (symbol && wf_ir_is_kernel (symbol))
        return symbol;
    }
  return NULL;
}

struct wf_ir_symbol *
wf_ir_resolve (struct wf_ir_symbol *symbol)
{
  if (symbol->stands_for)
    return symbol->stands_for;
  return symbol->object && !symbol->added && symbol->linkage != WF_PTX_PRIVATE
             ? wf_ir_exported (symbol->object->ir, symbol->name)
             : symbol;
}

struct wf_ir_symbol *
wf_ir_definition (struct wf_ir_symbol *symbol)
{
  symbol = wf_ir_resolve (symbol);
  if (symbol && symbol->kind == WF_IR_ALIAS)
    symbol = wf_ir_lookup (symbol->object, symbol->text);
  return symbol && symbol->defined && symbol->kind != WF_IR_ALIAS ? symbol
                                                                  : NULL;
}

static struct wf_ir_symbol *
new_symbol (struct wf_ir_object *object, struct wf_arena *arena)
{
  struct wf_ir *ir = object->ir;
  struct wf_ir_symbol *symbol = WF_NEW (arena, struct wf_ir_symbol, 1);

  wf_arena_reserve (&ir->arena, &ir->symbols, &ir->symbol_room,
                    ir->symbol_count + 1, sizeof (void *));
  symbol->object = object;
  symbol->id = (uint32_t) ir->symbol_count;
  return ir->symbols[ir->symbol_count++] = symbol;
}

struct wf_ir_symbol *
wf_ir_add_symbol (struct wf_ir_object *object, const struct wf_ir_symbol *model,
                  const char *name)
{
  struct wf_ir_symbol *symbol = new_symbol (object, &object->ir->work);

  symbol->name = name;
  symbol->kind = model->kind;
  symbol->linkage = model->linkage;
  symbol->defined = model->defined;
  symbol->added = true;
  if (model->kind == WF_IR_FUNCTION)
    symbol->function = model->function;
  else
    symbol->variable = model->variable;
  return symbol;
}

/* Return OBJECT's symbol NAME, which is made if it is new.  */

static struct wf_ir_symbol *
declare (struct wf_ir_object *object, struct wf_ptx_span name)
{
  struct wf_ir_symbol *symbol = wf_ir_lookup (object, name);

  if (!symbol)
    {
      symbol = new_symbol (object, &object->ir->arena);
      symbol->name = wf_arena_text (&object->ir->arena, name.text, name.length);
      wf_map_set (&object->names, name.text, name.length, symbol->id);
    }
  return symbol;
}

static struct wf_ir_item *
add_item (struct wf_ir_object *object, struct wf_ptx_span name,
          struct wf_ptx_span text, bool defines)
{
  wf_arena_reserve (&object->ir->arena, &object->items, &object->item_room,
                    object->item_count + 1, sizeof *object->items);

  struct wf_ir_item *item = &object->items[object->item_count++];
  *item = (struct wf_ir_item){ .symbol = declare (object, name),
                               .text = text,
                               .defines = defines };
  return item;
}

static void
add_file (struct wf_ir_object *object, const struct wf_ptx_statement *statement)
{
  struct wf_arena *arena = &object->ir->arena;
  char *name = wf_arena_text (arena, statement->file.name.text,
                              statement->file.name.length);

  wf_unescape_file_name (name, true);
  wf_arena_reserve (arena, &object->files, &object->file_room,
                    object->file_count + 1, sizeof *object->files);
  object->files[object->file_count++]
      = (struct wf_ir_file){ statement->file.number, name };
}

/* FUNCTION has just been parsed, from the text that starts at START.  */

static void
add_function (struct wf_ir_object *object, struct wf_ptx_parser *parser,
              const struct wf_ptx_function *function, const char *start)
{
  const char *body = wf_ptx_place (parser);

  if (function->has_body && !wf_ptx_skip_body (parser))
    object->error = "a function has no closing brace";

  const char *end = wf_ptx_place (parser);
  struct wf_ir_symbol *symbol
      = add_item (object, function->name, wf_ptx_between (start, end),
                  function->has_body)
            ->symbol;
  if (symbol->defined)
    return;
  object->is_program |= strstr (symbol->name, "$_omp_fn$") != NULL;
  symbol->kind = WF_IR_FUNCTION;
  symbol->function = *function;
  symbol->linkage = function->linkage;
  symbol->defined = function->has_body;
  symbol->text = wf_ptx_between (body, end);
}

static void
add_variable (struct wf_ir_object *object,
              const struct wf_ptx_variable *variable, struct wf_ptx_span text,
              bool listed)
{
  bool defines = variable->linkage != WF_PTX_EXTERN;
  struct wf_ir_item *item = add_item (object, variable->name, text, defines);
  struct wf_ir_symbol *symbol = item->symbol;

  item->listed = listed;
  if (symbol->defined)
    return;
  symbol->kind = WF_IR_VARIABLE;
  symbol->variable = *variable;
  symbol->linkage = variable->linkage;
  symbol->defined = defines;
  symbol->text
      = variable->has_names ? variable->initializer : (struct wf_ptx_span){ 0 };
}

static void
index_object (struct wf_ir_object *object)
{
  struct wf_ptx_parser parser;
  struct wf_ptx_statement statement;
  size_t size = object->source.size;
  struct wf_ir_symbol *alias;

  wf_ptx_start (&parser, object->source.text,
                size - (size && !object->source.text[size - 1]));
  while (!object->error)
    {
      const char *start = wf_ptx_place (&parser);
      bool listed = parser.in_list;
      enum wf_ptx_kind kind = wf_ptx_next (&parser, &statement);
      struct wf_ptx_span text = wf_ptx_between (start, wf_ptx_place (&parser));

      switch (kind)
        {
        case WF_PTX_END:
          return;
        case WF_PTX_ERROR:
          object->error = statement.error;
          break;
        case WF_PTX_VERSION:
          object->version = statement.version;
          break;
        case WF_PTX_TARGET:
          if (object->item_count)
            object->error = "it has several targets";
          object->target = statement.target.number;
          object->target_name = statement.target.name;
          break;
        case WF_PTX_FILE:
          add_file (object, &statement);
          break;
        case WF_PTX_FUNCTION:
          add_function (object, &parser, &statement.function, start);
          break;
        case WF_PTX_VARIABLE:
          add_variable (object, &statement.variable, text,
                        listed || parser.in_list);
          break;
        case WF_PTX_ALIAS:
          alias = add_item (object, statement.alias.name, text, false)->symbol;
          if (alias->defined)
            object->error = "an alias has a definition";
          alias->kind = WF_IR_ALIAS;
          alias->defined = true;
          alias->text = statement.alias.target;
          break;
        default:
          break;
        }
    }
}

/* A strong definition wins over a weak one, and otherwise the first.  */

static void
export_symbol (struct wf_ir *ir, const struct wf_ir_symbol *symbol)
{
  if (!symbol->defined || symbol->linkage == WF_PTX_PRIVATE)
    return;

  const struct wf_ir_symbol *rival = wf_ir_exported (ir, symbol->name);
  if (!rival
      || (rival->linkage == WF_PTX_WEAK && symbol->linkage != WF_PTX_WEAK))
    wf_map_set (&ir->exported, symbol->name, strlen (symbol->name), symbol->id);
}

struct image_text
{
  struct wf_ir *ir;
  const struct wf_ptx_object *objects;
};

static void
index_image (void *data)
{
  const struct image_text *text = data;
  struct wf_ir *ir = text->ir;

  ir->objects = WF_NEW (&ir->arena, struct wf_ir_object, ir->object_count);
  for (size_t i = 0; i < ir->object_count; i++)
    {
      struct wf_ir_object *object = &ir->objects[i];
      size_t first = ir->symbol_count;

      object->ir = ir;
      object->source = text->objects[i];
      object->names.arena = &ir->arena;
      index_object (object);
      if (object->error)
        {
          ir->symbol_count = first;
          object->item_count = 0;
          wf_map_clear (&object->names);
        }
      for (; first < ir->symbol_count; first++)
        export_symbol (ir, ir->symbols[first]);
    }
  ir->written = ir->symbol_count;
}

struct wf_ir *
wf_ir_open (const struct wf_ptx_object *objects, size_t count)
{
  struct wf_ir *ir = calloc (1, sizeof *ir);

  if (!ir)
    return NULL;
  ir->object_count = count;
  ir->work.limit = MAX_WORK;
  ir->exported.arena = ir->opcode_names.arena = &ir->arena;
  if (wf_ir_try (ir, index_image, &(struct image_text){ ir, objects }))
    return ir;
  wf_ir_close (ir);
  return NULL;
}

void
wf_ir_close (struct wf_ir *ir)
{
  if (!ir)
    return;
  wf_arena_clear (&ir->arena);
  wf_arena_clear (&ir->work);
  free (ir);
}

bool
wf_ir_try (struct wf_ir *ir, void (*action) (void *), void *data)
{
  jmp_buf escape, *outer = ir->arena.escape;
  volatile bool finished = false;

  ir->arena.escape = ir->work.escape = &escape;
  if (!setjmp (escape))
    {
      action (data);
      finished = true;
    }
  ir->arena.escape = ir->work.escape = outer;
  return finished;
}

void
wf_ir_revert (struct wf_ir *ir)
{
  ir->symbol_count = ir->written;
  for (size_t i = 0; i < ir->symbol_count; i++)
    {
      struct wf_ir_symbol *symbol = ir->symbols[i];

      symbol->edited = NULL;
      symbol->dropped = symbol->padded = false;
      symbol->max_threads[0] = symbol->max_registers = 0;
    }
  for (size_t i = 0; i < ir->object_count; i++)
    {
      ir->objects[i].least_target = 0;
      ir->objects[i].dropped = false;
    }
  wf_arena_clear (&ir->work);
}

struct wf_source_line
wf_ir_source (const struct wf_ir_symbol *function,
              struct wf_ir_location location)
{
  const struct wf_ir_object *object = function->object;

  for (size_t i = 0; location.line && i < object->file_count; i++)
    if (object->files[i].number == location.file)
      return (struct wf_source_line){ object->files[i].name, location.line };
  return (struct wf_source_line){ NULL, 0 };
}

const struct wf_ir_opcode *
wf_ir_opcode (struct wf_ir *ir, struct wf_ptx_span text)
{
  const struct wf_slot *slot
      = wf_map_find (&ir->opcode_names, text.text, text.length);

  if (slot)
    return ir->opcodes[slot->value];

  struct wf_ir_opcode *opcode = WF_NEW (&ir->arena, struct wf_ir_opcode, 1);
  wf_ir_decode (wf_arena_text (&ir->arena, text.text, text.length), opcode);
  wf_arena_reserve (&ir->arena, &ir->opcodes, &ir->opcode_room,
                    ir->opcode_count + 1, sizeof (void *));
  wf_map_set (&ir->opcode_names, opcode->text, text.length,
              (uint32_t) ir->opcode_count);
  return ir->opcodes[ir->opcode_count++] = opcode;
}
