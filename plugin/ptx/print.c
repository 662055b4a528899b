/* Writing an image as PTX.  What no pass has changed is copied from the text
   that was read.  */

#include "ptx/printer.h"

#include "support/arithmetic.h"

/* Write what comes before the body, or the semicolon, of a symbol that a pass
   has added.  */

static void
put_head (struct wf_printer *out, const struct wf_ir_symbol *symbol)
{
  const struct wf_ptx_function *function = &symbol->function;

  put (out, !symbol->defined                    ? "\n.extern "
            : symbol->linkage == WF_PTX_PRIVATE ? "\n"
                                                : "\n.visible ");
  if (symbol->kind != WF_IR_FUNCTION)
    return;
  put (out, function->is_kernel ? ".entry " : ".func ");
  if (function->results.length)
    {
      put (out, "(");
      put_span (out, function->results);
      put (out, ") ");
    }
  put (out, symbol->name);
  put (out, " (");
  put_span (out, function->parameters);
  put (out, ")");
}

/* Write the declarations of what passes have added to OBJECT or, if DEFINE, the
   definitions of those that are functions.  */

static void
put_added (struct wf_printer *out, const struct wf_ir_object *object,
           bool define)
{
  const struct wf_ir *ir = object->ir;

  for (size_t i = ir->written; i < ir->symbol_count; i++)
    {
      const struct wf_ir_symbol *symbol = ir->symbols[i];

      if (symbol->object != object || symbol->dropped
          || (define && !symbol->edited))
        continue;
      put_head (out, symbol);
      if (symbol->kind != WF_IR_FUNCTION)
        wf_put_declaration (out, symbol);
      else if (!define)
        put (out, ";\n");
      else
        {
          put (out, "\n");
          wf_put_body (out, symbol->edited);
          put (out, "\n");
        }
    }
}

/* Write the definition of a function that passes have changed.  They may have
   added parameters to it.  */

static void
put_function (struct wf_printer *out, const struct wf_ir_item *item)
{
  const struct wf_ir_symbol *symbol = item->symbol;
  const struct wf_ir_body *body = symbol->edited;
  const char *start = item->text.text, *brace = symbol->text.text - 1;

  if (body && body->added_parameter)
    {
      struct wf_ptx_span list = symbol->function.parameters;

      put_span (out, wf_ptx_between (start, list.text + list.length));
      put (out, ", ");
      wf_put_declaration (out, body->added_parameter);
      out->length -= strlen (";\n");
      start = list.text + list.length;
    }
  put_span (out, wf_ptx_between (start, brace));
  for (size_t i = 0; i < 3 && symbol->max_threads[0]; i++)
    put_number (out, i ? ", " : " .maxntid ", symbol->max_threads[i]);
  if (symbol->max_registers)
    put_number (out, " .maxnreg ", symbol->max_registers);
  if (symbol->max_threads[0] || symbol->max_registers)
    put (out, "\n");
  if (body)
    wf_put_body (out, body);
  else
    put_span (out, (struct wf_ptx_span){ brace, symbol->text.length + 1 });
}

static bool
is_changed (const struct wf_ir_symbol *symbol)
{
  return symbol->edited || symbol->max_threads[0] || symbol->max_registers
         || symbol->padded;
}

static void
put_padded (struct wf_printer *out, struct wf_ir_symbol symbol)
{
  symbol.variable.align = wf_round_up (symbol.variable.align, 4);
  symbol.variable.bytes = wf_round_up (symbol.variable.bytes, 4);
  put (out, "\n");
  wf_put_declaration (out, &symbol);
}

/* Only a kernel is given a parameter, and nothing needs its declaration.  */

static bool
has_new_head (const struct wf_ir_item *item)
{
  return item->symbol->edited && item->symbol->edited->added_parameter;
}

static struct wf_ptx_object
print_object (const struct wf_ir_object *object)
{
  struct wf_printer out = { .arena = &object->ir->work };
  const char *copied = object->source.text;

  wf_arena_reserve (out.arena, &out.text, &out.room, object->source.size, 1);
  if (object->least_target > object->target && object->target_name.length)
    {
      put_span (&out, wf_ptx_between (copied, object->target_name.text));
      put_number (&out, "sm_", object->least_target);
      copied = object->target_name.text + object->target_name.length;
    }
  for (size_t i = 0; i < object->item_count; i++)
    {
      const struct wf_ir_item *item = &object->items[i];

      put_span (&out, wf_ptx_between (copied, item->text.text));
      copied = item->text.text + item->text.length;
      if (i == 0)
        put_added (&out, object, false);
      if (item->symbol->dropped || (!item->defines && has_new_head (item)))
        continue;
      if (item->symbol->padded)
        put_padded (&out, *item->symbol);
      else if (item->defines && is_changed (item->symbol)
               && copied == item->symbol->text.text + item->symbol->text.length)
        put_function (&out, item);
      else
        put_span (&out, item->text);
    }
  put (&out, copied);
  put_added (&out, object, true);
  return (struct wf_ptx_object){ out.text, out.length + 1 };
}

struct wf_ptx_object *
wf_ir_print (struct wf_ir *ir, size_t *count)
{
  struct wf_ptx_object *texts
      = WF_NEW (&ir->work, struct wf_ptx_object, ir->object_count);
  bool *changed = WF_NEW (&ir->work, bool, ir->object_count);

  for (size_t i = 0; i < ir->symbol_count; i++)
    {
      const struct wf_ir_symbol *symbol = ir->symbols[i];

      changed[symbol->object - ir->objects]
          |= is_changed (symbol) || symbol->added != symbol->dropped;
    }
  *count = 0;
  for (size_t i = 0; i < ir->object_count; i++)
    if (!ir->objects[i].dropped)
      texts[(*count)++]
          = changed[i] ? print_object (&ir->objects[i]) : ir->objects[i].source;
  return texts;
}
