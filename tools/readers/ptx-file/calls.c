/* Following the calls in PTX: which functions and shared variables a kernel
   reaches, and how deep its stack gets.  */

#include <stdlib.h>

#include "readers/ptx-file/program.h"

/* The ranks of shared variables, as ptxas 13.0 orders them in memory.  */

enum
{
  RANK_VISIBLE, /* Itself, or the function that declares it.  */
  RANK_PRIVATE,
  RANK_UNUSED_OWN,
  RANK_UNUSED_OTHER
};

/* Point each declaration at the definition in another module.  */

static bool
link_modules (struct wf_program *program)
{
  struct wf_map exported = { 0 };
  bool ok = true;

  for (uint32_t i = 0; ok && i < program->symbol_count; i++)
    {
      const struct wf_symbol *symbol = &program->symbols[i];

      if (symbol->visible && (symbol->defined || symbol->definition != i))
        ok = wf_map_set (&exported, symbol->name.text, symbol->name.length,
                         symbol->definition);
    }
  for (uint32_t i = 0; ok && i < program->symbol_count; i++)
    {
      struct wf_symbol *symbol = &program->symbols[i];
      const struct wf_slot *slot
          = symbol->defined || symbol->definition != i
                ? NULL
                : wf_map_find (&exported, symbol->name.text,
                               symbol->name.length);

      if (slot)
        symbol->definition = slot->value;
    }
  wf_map_clear (&exported);
  return ok || wf_out_of_memory (program->reader);
}

bool
wf_start_walk (struct wf_call_walk *walk, struct wf_program *program)
{
  size_t room = program->symbol_count + 1;

  *walk = (struct wf_call_walk){
    .program = program,
    .pointed_to = calloc (room, sizeof *walk->pointed_to),
    .functions = calloc (room, sizeof *walk->functions),
    .variables = calloc (room, sizeof *walk->variables),
  };
  if (!walk->pointed_to || !walk->functions || !walk->variables)
    return wf_out_of_memory (program->reader);
  for (uint32_t i = 0; i < program->symbol_count; i++)
    if (program->symbols[i].kind == WF_SYMBOL_FUNCTION
        && program->symbols[i].address_taken)
      walk->pointed_to[walk->pointed_to_count++] = i;
  return program->module_count == 1 || link_modules (program);
}

void
wf_end_walk (struct wf_call_walk *walk)
{
  free (walk->pointed_to);
  free (walk->functions);
  free (walk->variables);
}

/* The driver supplies four functions, so calling them needs no linker.  */

bool
wf_is_unresolved (const struct wf_symbol *symbol)
{
  return !symbol->defined && !wf_ptx_span_is (symbol->name, "vprintf")
         && !wf_ptx_span_is (symbol->name, "malloc")
         && !wf_ptx_span_is (symbol->name, "free")
         && !wf_ptx_span_is (symbol->name, "__assertfail");
}

static void
reach (struct wf_call_walk *walk, uint32_t index, bool used)
{
  const struct wf_program *program = walk->program;
  uint32_t kernel = walk->functions[0];

  index = program->symbols[index].definition;

  struct wf_symbol *symbol = &program->symbols[index];

  /* A kernel that another one launches has its own shared memory.  */
  if (symbol->reached_by == kernel || symbol->kind == WF_SYMBOL_KERNEL
      || (symbol->kind == WF_SYMBOL_FUNCTION && !used))
    return;
  symbol->reached_by = kernel;
  walk->unresolved |= wf_is_unresolved (symbol);

  if (symbol->kind == WF_SYMBOL_FUNCTION)
    {
      walk->functions[walk->function_count++] = index;
      return;
    }

  struct wf_placed_variable *placed = &walk->variables[walk->variable_count++];
  bool visible = symbol->owner == WF_NO_SYMBOL
                     ? symbol->visible
                     : program->symbols[symbol->owner].visible;

  walk->uses_dynamic_shared |= used && symbol->is_dynamic;
  placed->symbol = index;

  /* libgomp always links, and the linker puts the strictest alignment first. */
  if (program->modules[symbol->module].by_gcc)
    placed->rank = UINT32_MAX - (uint32_t) symbol->align;
  else if (used)
    placed->rank = visible ? RANK_VISIBLE : RANK_PRIVATE;
  else
    placed->rank
        = symbol->owner == kernel ? RANK_UNUSED_OWN : RANK_UNUSED_OTHER;
}

/* Reach all that the walk's functions from NEXT on name, and so on.  Return
   whether any of them calls through a pointer.  */

static bool
follow_names (struct wf_call_walk *walk, size_t next)
{
  struct wf_program *program = walk->program;
  bool calls_pointer = false;

  for (; next < walk->function_count; next++)
    {
      const struct wf_symbol *caller = &program->symbols[walk->functions[next]];

      for (size_t i = caller->first_use; i < caller->end_use; i++)
        reach (walk, program->uses[i], true);
      program->reader->call_steps += caller->end_use - caller->first_use;
      calls_pointer |= caller->calls_pointer;
    }
  return calls_pointer;
}

bool
wf_follow_calls (struct wf_call_walk *walk, uint32_t kernel)
{
  struct wf_program *program = walk->program;
  struct wf_reader *reader = program->reader;

  walk->functions[0] = kernel;
  walk->function_count = 1;
  walk->variable_count = 0;
  walk->unresolved = walk->uses_dynamic_shared = false;

  bool calls_pointer = follow_names (walk, 0);
  walk->named_count = walk->function_count;

  /* A pointer may lead to any function whose address is taken.  */
  if (calls_pointer)
    {
      for (size_t i = 0; i < walk->pointed_to_count; i++)
        reach (walk, walk->pointed_to[i], true);
      reader->call_steps += walk->pointed_to_count;
      follow_names (walk, walk->named_count);
    }

  for (size_t next = 0; next < walk->function_count; next++)
    {
      const struct wf_symbol *owner = &program->symbols[walk->functions[next]];

      for (uint32_t i = owner->first_local; i < owner->end_local; i++)
        reach (walk, i, false);
      reader->call_steps += owner->end_local - owner->first_local;
    }

  /* Sorting the variables costs more than finding them.  */
  reader->call_steps += 16 * walk->variable_count;
  return reader->call_steps <= WF_MAX_CALL_STEPS
         || wf_fail (reader,
                     "following the calls in the PTX passes the limit of %d "
                     "steps",
                     WF_MAX_CALL_STEPS);
}

/* The state of one function in a depth-first search.  A chain of calls may be
   too long for recursion.  */

struct frame_search
{
  bool entered, finished;
  uint32_t caller;
  size_t next_use;
  struct wf_frames deepest; /* Among the callees that are finished.  */
};

static void
sum_frames_from (struct wf_program *program, struct frame_search *states,
                 uint32_t current)
{
  states[current].caller = WF_NO_SYMBOL;
  while (current != WF_NO_SYMBOL)
    {
      struct frame_search *state = &states[current];
      struct wf_symbol *function = &program->symbols[current];

      if (!state->entered)
        state->next_use = function->first_use;
      state->entered = true;
      if (state->next_use == function->end_use)
        {
          function->frames.local += state->deepest.local;
          function->frames.soft += state->deepest.soft;
          state->finished = true;
          current = state->caller;
          continue;
        }

      uint32_t index
          = program->symbols[program->uses[state->next_use]].definition;
      const struct wf_symbol *callee = &program->symbols[index];
      bool is_call = callee->kind == WF_SYMBOL_FUNCTION;

      if (is_call && !states[index].entered)
        {
          states[index].caller = current;
          current = index;
          continue;
        }
      state->next_use++;
      if (!is_call || !states[index].finished)
        continue;
      if (callee->frames.local > state->deepest.local)
        state->deepest.local = callee->frames.local;
      if (callee->frames.soft > state->deepest.soft)
        state->deepest.soft = callee->frames.soft;
      if (callee->frames.lane_overflow > function->frames.lane_overflow)
        function->frames.lane_overflow = callee->frames.lane_overflow;
    }
}

bool
wf_sum_frames (struct wf_program *program)
{
  struct frame_search *states
      = calloc (program->symbol_count + 1, sizeof *states);

  if (!states)
    return wf_out_of_memory (program->reader);
  for (uint32_t i = 0; i < program->symbol_count; i++)
    if (program->symbols[i].kind == WF_SYMBOL_KERNEL)
      sum_frames_from (program, states, i);
  free (states);
  return true;
}
