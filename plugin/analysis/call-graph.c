/* The call graph.  */

#include "analysis/call-graph.h"

struct reference_list
{
  struct wf_arena *arena;
  struct wf_ir_symbol **symbols;
  size_t count, room;
  uint64_t stamp;
};

static void
add_reference (struct reference_list *list, struct wf_ir_symbol *symbol)
{
  if (!symbol || !symbol->object || symbol->listed_in == list->stamp)
    return;
  wf_arena_reserve (list->arena, &list->symbols, &list->room, list->count + 1,
                    sizeof (void *));
  symbol->listed_in = list->stamp;
  list->symbols[list->count++] = symbol;
}

/* A label or a local variable may hide a name of the object.  Counting that as
   a reference does no harm.  */

static void
scan_text (struct reference_list *list, const struct wf_ir_symbol *symbol)
{
  struct wf_ptx_span rest = symbol->text, name;

  while (wf_ptx_next_name (&rest, &name))
    if (*name.text != '%' && !memchr (name.text, '.', name.length))
      add_reference (list, wf_ir_lookup (symbol->object, name));
}

static void
scan_body (struct reference_list *list, const struct wf_ir_body *body)
{
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      WF_EACH_INPUT (input, insn)
        if (input->kind == WF_IR_SYMBOL)
          add_reference (list, input->symbol);
}

struct wf_ir_symbol **
wf_references (struct wf_ir_symbol *symbol, size_t *count)
{
  struct wf_ir *ir = symbol->object->ir;
  struct reference_list list = { .arena = &ir->work, .stamp = ++ir->stamp };

  if (symbol->edited || symbol->added)
    {
      if (symbol->edited)
        scan_body (&list, symbol->edited);
      *count = list.count;
      return list.symbols;
    }
  if (!symbol->has_references)
    {
      list.arena = &ir->arena;
      scan_text (&list, symbol);
      symbol->references = list.symbols;
      symbol->reference_count = list.count;
      symbol->has_references = true;
    }
  *count = symbol->reference_count;
  return symbol->references;
}

struct wf_reach
wf_reach_start (struct wf_ir *ir)
{
  return (struct wf_reach){
    .ir = ir,
    .reached = WF_NEW (&ir->work, bool, ir->symbol_count),
    .found = WF_NEW (&ir->work, struct wf_ir_symbol *, ir->symbol_count),
  };
}

/* A weak definition that loses to another is still linked, and so is an alias;
   both need what they refer to.  */

static void
visit (struct wf_reach *reach, struct wf_ir_symbol *symbol)
{
  for (; symbol && !reach->reached[symbol->id]; symbol = wf_ir_resolve (symbol))
    {
      reach->reached[symbol->id] = true;
      if (symbol->defined
          && (!reach->program_functions
              || (symbol->object->is_program
                  && symbol->kind == WF_IR_FUNCTION)))
        reach->found[reach->count++] = symbol;
    }
}

void
wf_reach_add (struct wf_reach *reach, struct wf_ir_symbol *root)
{
  size_t next = reach->count;

  for (visit (reach, root); next < reach->count; next++)
    {
      size_t count;
      struct wf_ir_symbol **references
          = wf_references (reach->found[next], &count);

      for (size_t i = 0; i < count; i++)
        visit (reach, references[i]);
    }
}
