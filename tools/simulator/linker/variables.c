/* Variables: their initial values, and putting their addresses in the code.  */

#include "internal.h"
#include "simulator/linker/linker.h"

#include <string.h>

enum
{
  /* Nothing lies between shared variables, so that an overrun is seen.  */
  SHARED_GAP = 1024
};

uint64_t
wf_literal_bits (const struct wf_ptx_operand *operand, struct wf_ptx_span type)
{
  union
  {
    uint64_t bits;
    float single;
    double number;
  } from = { operand->bits }, to = { 0 };
  bool single = wf_ptx_span_is (type, "f32");

  if ((!single && !wf_ptx_span_is (type, "f64"))
      || operand->kind != (single ? WF_PTX_F64 : WF_PTX_F32))
    return operand->bits;
  if (single)
    to.single = (float) from.number;
  else
    to.number = from.single;
  return to.bits;
}

static void
note_address (struct wf_linker *linker, uint32_t index,
              const struct wf_ptx_operand *value)
{
  struct wf_definition *symbols = linker->program->symbols.items;
  const struct wf_slot *known
      = wf_map_find (&linker->declared, value->name.text, value->name.length);

  if (!known)
    wf_refuse (linker, "unknown symbol '%.*s'", WF_SHOW_SPAN (value->name));
  symbols[known->value].address_taken = true;
  WF_APPEND (linker, symbols[index].references)
      = (struct wf_reference){ known->value, value->generic, 0 };
}

void
wf_read_initializer (struct wf_linker *linker, uint32_t index)
{
  struct wf_ptx_variable *variable
      = &linker->program->symbols.items[index].variable;
  struct wf_ptx_span rest = variable->initializer;
  struct wf_ptx_operand value;
  uint64_t bytes = 0;

  if (rest.length == 0)
    return;
  for (int found; (found = wf_ptx_next_value (&rest, &value));
       bytes += variable->type_bytes)
    if (found < 0 || value.mask
        || (value.kind != WF_PTX_NAME && !wf_is_literal (&value))
        || variable->type_bytes > sizeof value.bits
        || variable->space == WF_PTX_SHARED)
      wf_refuse (linker, "'%.*s' has a malformed initialiser",
                 WF_SHOW_SPAN (variable->name));
    else if (value.kind == WF_PTX_NAME)
      note_address (linker, index, &value);
  if (variable->unsized)
    variable->bytes = bytes;
  else if (bytes > variable->bytes)
    wf_refuse (linker, "'%.*s' has more initial values than elements",
               WF_SHOW_SPAN (variable->name));
}

static bool
is_shared (const struct wf_definition *symbol)
{
  return symbol->defined && !symbol->is_function && !wf_needs_storage (symbol);
}

/* Variables that no kernel uses together could overlap, as they do on a GPU.
   Here each has its own place, which costs nothing until it is touched.  */

void
wf_place_shared (struct wf_linker *linker)
{
  struct wf_linked_code *program = linker->program;
  struct wf_definition *symbols = program->symbols.items;
  uint64_t end = SHARED_GAP;

  for (uint32_t i = 0; i < program->symbols.count; i++)
    if (is_shared (&symbols[i]))
      {
        /* No kernel can use a larger one, or the link would have failed.  */
        symbols[i].variable.bytes
            = wf_min (linker->job->max_shared_bytes, symbols[i].variable.bytes);
        symbols[i].address = end;
        end = wf_round_up (end + symbols[i].variable.bytes + SHARED_GAP,
                           SHARED_GAP);
        WF_APPEND (linker, program->shared) = i;
      }
  program->shared_bytes = end;
  for (size_t i = 0; i < program->shared.count; i++)
    if (symbols[program->shared.items[i]].variable.unsized)
      symbols[program->shared.items[i]].address = end;
}

static uint64_t
address_of (const struct wf_linked_code *program,
            const struct wf_reference *reference)
{
  const struct wf_definition *symbol
      = &program->symbols.items[reference->symbol];

  if (symbol->is_function)
    return WF_CODE_WINDOW + (uint64_t) reference->symbol * WF_CODE_STRIDE;
  if (symbol->variable.space == WF_PTX_CONST && !reference->generic)
    return symbol->address + WF_CONSTANT_BIAS;
  return symbol->address
         + (is_shared (symbol) && reference->generic ? WF_SHARED_WINDOW : 0);
}

static void
initialize (const struct wf_linked_code *program,
            const struct wf_definition *symbol)
{
  const struct wf_ptx_variable *variable = &symbol->variable;
  const struct wf_reference *reference = symbol->references.items;
  struct wf_ptx_span rest = variable->initializer;
  struct wf_ptx_operand value;

  for (char *to = (char *) (uintptr_t) symbol->address;
       rest.length && wf_ptx_next_value (&rest, &value) > 0;
       to += variable->type_bytes)
    {
      uint64_t bits = value.kind == WF_PTX_NAME
                          ? value.bits + address_of (program, reference++)
                          : wf_literal_bits (&value, variable->type);

      memcpy (to, &bits, variable->type_bytes);
    }
}

void
wf_relocate (struct wf_linked_code *program)
{
  for (size_t i = 0; i < program->symbols.count; i++)
    {
      const struct wf_definition *symbol = &program->symbols.items[i];

      if (wf_needs_storage (symbol))
        initialize (program, symbol);
      for (size_t j = 0; symbol->routine && j < symbol->references.count; j++)
        {
          const struct wf_reference *reference = &symbol->references.items[j];

          symbol->routine->slots.items[reference->place].value
              += address_of (program, reference);
        }
    }
}
