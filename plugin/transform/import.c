/* Inlining a function of another object, usually libm's.  The driver's compiler
   inlines nothing across objects, and a call makes it save registers in local
   memory.  The names that the callee uses must be made known in the caller's
   object.  */

#include "transform/transform.h"

/* Return whether SYMBOL is a table that another object may have a copy of.  */

static bool
is_constant_table (const struct wf_ir_symbol *symbol)
{
  return symbol->kind == WF_IR_VARIABLE
         && symbol->variable.space == WF_PTX_CONST
         && symbol->variable.initializer.length && !symbol->variable.has_names;
}

struct wf_ir_symbol *
wf_import (struct wf_map *imports, struct wf_ir_object *object,
           struct wf_ir_symbol *symbol)
{
  struct wf_ir *ir = object->ir;
  struct wf_ir_symbol *definition = wf_ir_resolve (symbol);

  if (symbol->object == object)
    return symbol;
  if (!definition
      || (definition->linkage == WF_PTX_PRIVATE
          && !is_constant_table (definition)))
    return NULL;

  struct wf_ir_symbol *own
      = definition->linkage == WF_PTX_PRIVATE
            ? NULL
            : wf_ir_lookup (object,
                            (struct wf_ptx_span){ definition->name,
                                                  strlen (definition->name) });
  if (definition->object == object)
    return definition;
  if (own)
    return wf_ir_resolve (own) == definition ? own : NULL;
  if (definition->kind == WF_IR_ALIAS)
    return NULL;

  const void *key[] = { object, definition };
  const struct wf_slot *slot = wf_map_find (imports, (char *) key, sizeof key);
  if (slot)
    return ir->symbols[slot->value];

  own = wf_ir_add_symbol (object, definition, definition->name);
  if (definition->linkage == WF_PTX_PRIVATE)
    own->name = wf_arena_print (&ir->work, "%s$copy%td", definition->name,
                                definition->object - ir->objects);
  else
    {
      own->defined = false;
      own->stands_for = definition;
    }
  wf_map_set (imports, wf_arena_text (&ir->work, (char *) key, sizeof key),
              sizeof key, own->id);
  return own;
}

size_t
wf_count_insns (const struct wf_ir_body *body)
{
  size_t count = 0;

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      count++;
  return count;
}

/* Return a copy of CALLEE for the object of BODY, or null if it needs a name
   that cannot be known there.  Lines of another object have other files, so
   they give way to that of CALL.  */

static struct wf_ir_body *
adapt (struct wf_map *imports, struct wf_ir_body *body,
       const struct wf_ir_insn *call, struct wf_ir_body *callee)
{
  struct wf_ir_object *object = body->function->object;

  if (callee->function->object == object)
    return callee;
  callee = wf_ir_copy (callee, body->arena);
  WF_EACH_BLOCK (block, callee)
    WF_EACH_INSN (insn, block)
      {
        insn->location = call->location;
        WF_EACH_INPUT (input, insn)
          if (input->kind == WF_IR_SYMBOL && input->symbol->object
              && !(input->symbol = wf_import (imports, object, input->symbol)))
            return NULL;
      }
  return callee;
}

bool
wf_inline_across (struct wf_map *imports, struct wf_ir_body *body,
                  struct wf_ir_insn *call, struct wf_ir_body *callee)
{
  const struct wf_ir_body *adapted = adapt (imports, body, call, callee);

  return adapted && wf_inline (body, call, adapted);
}
