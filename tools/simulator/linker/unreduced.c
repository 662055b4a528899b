/* Finding a sum that an inner OpenACC loop leaves in pieces.

   A scalar of the enclosing loop is a register, so each thread of the inner
   loop adds to a copy of its own, and there is no race in memory to see.  After
   the loop only the first thread goes on.  So we look for a register that the
   loop updates from its own value, and that is read after the join though no
   shuffle has combined the copies.  A reduction by any other means leaves its
   result in memory, and its register is not read again.  */

#include "simulator/linker/linker.h"

#include "internal.h"

enum
{
  MAX_CHAIN = 7, /* Of instructions from a register back to itself.  */
  MAX_INPUTS = 6,

  /* Two of the levels in GCC's comments.  */
  WORKER = 2,
  VECTOR = 4
};

/* What is known of an instruction.  */

struct step
{
  uint32_t result, inputs[MAX_INPUTS]; /* Slots, or zero.  */
  uint32_t levels;                     /* Those that are forked.  */
  uint32_t
      joined;   /* Those that are not, somewhere in the loop that it heads. */
  bool retries; /* It heads a loop that tries an atomic operation again.  */
  uint32_t visits[2];
};

/* What is known of a slot.  */

struct value
{
  uint32_t definitions, definition;
  bool is_buffer; /* It points into GCC's buffer for broadcasts.  */

  /* The levels of which it may hold one thread's part, and the instruction that
     it then comes from.  */
  uint32_t levels, update;
  uint32_t excused; /* For an update's result: the levels that lose nothing.  */
};

struct sum_search
{
  const struct wf_routine *routine;
  const struct wf_instruction *code;
  const struct wf_source *sources;
  uint32_t count, visit;
  struct step *steps;
  struct value *values;
  uint32_t *ranked; /* The instructions, in the order of their ranks.  */
  uint32_t *stack;  /* Two for each.  */
};

/* Return how many instructions from AT copy a register of one thread to the
   others, which changes nothing for that thread.  */

static uint32_t
broadcast_length (const struct sum_search *search, uint32_t index)
{
  const struct wf_instruction *at = &search->code[index];

  if (at->opcode == WF_OP_UNPACK && index + 3 < search->count
      && broadcast_length (search, index + 1) == 1
      && at[2].opcode == WF_OP_SHUFFLE && at[3].opcode == WF_OP_PACK
      && at[3].to[0] == at->from[0])
    return 4;
  if (at->opcode == WF_OP_SHUFFLE)
    return at->to[0] == at->from[0];
  return (at->opcode == WF_OP_LOAD || at->opcode == WF_OP_STORE)
         && search->values[at->base].is_buffer;
}

static void
describe (struct sum_search *search, uint32_t index)
{
  const struct wf_instruction *at = &search->code[index];
  struct step *step = &search->steps[index];

  step->result = at->opcode == WF_OP_STORE_PARAMETER ? at->base : at->to[0];
  memcpy (step->inputs, at->from, sizeof at->from);
  step->inputs[WF_MAX_ELEMENTS] = at->guard;
  if (at->opcode != WF_OP_STORE && at->opcode != WF_OP_STORE_PARAMETER)
    step->inputs[WF_MAX_ELEMENTS + 1] = at->base;
  if (at->opcode == WF_OP_CALL)
    {
      const struct wf_call *call = &search->routine->calls.items[at->target];
      const uint32_t *slots = search->routine->call_slots.items;

      step->result = call->results ? slots[call->first] : 0;
      for (uint32_t i = 0; i < call->arguments && i < WF_MAX_ELEMENTS; i++)
        step->inputs[i] = slots[call->first + call->results + i];
    }
  if (at->opcode == WF_OP_ATOMIC && at->operation->sources == 3
      && search->sources[index].loop != WF_NO_INSTRUCTION)
    search->steps[search->sources[index].loop].retries = true;
  if (step->result < WF_FIRST_SLOT)
    step->result = 0;

  struct value *value = &search->values[step->result];
  value->definitions++;
  value->definition = index;
  for (size_t i = 0; at->opcode == WF_OP_COMPUTE && step->result && i < 3; i++)
    value->is_buffer |= search->values[at->from[i]].is_buffer;
}

/* Follow GCC's comments on forks and joins.  */

static void
find_levels (struct sum_search *search)
{
  for (uint32_t i = 0; i < search->count; i++)
    if (i == 0 || search->code[i].rank)
      search->ranked[search->code[i].rank] = i;
  for (uint32_t rank = 0; rank < search->count; rank++)
    {
      uint32_t at = search->ranked[rank], *levels = &search->steps[at].levels;

      *levels = (*levels & ~(uint32_t) search->sources[at].joining)
                | (search->sources[at].forked & (WORKER | VECTOR));
      if (search->sources[at].loop != WF_NO_INSTRUCTION)
        search->steps[search->sources[at].loop].joined |= ~*levels;
      for (uint32_t way = 0; way < 2 && (at || !rank); way++)
        {
          uint32_t next = wf_successor (search->code, at, way);

          if (next != WF_NO_INSTRUCTION && search->code[next].rank > rank)
            search->steps[next].levels |= *levels;
        }
    }
}

/* Return whether the instruction AT computes its result from SLOT, in at most
   LENGTH instructions of its own loop.  An input is followed if it has one
   definition, or one just before.  */

static bool
depends_on (const struct sum_search *search, uint32_t at, uint32_t slot,
            unsigned length)
{
  if (!length || search->code[at].opcode == WF_OP_LOAD
      || search->code[at].opcode == WF_OP_ATOMIC)
    return false;
  for (size_t i = 0; i < MAX_INPUTS; i++)
    {
      uint32_t input = search->steps[at].inputs[i];
      bool adjacent = at && search->steps[at - 1].result == input;
      uint32_t earlier = adjacent ? at - 1 : search->values[input].definition;

      if (!input || i == WF_MAX_ELEMENTS)
        continue;
      if (input == slot
          || ((adjacent || search->values[input].definitions == 1)
              && search->sources[earlier].loop == search->sources[at].loop
              && depends_on (search, earlier, slot, length - 1)))
        return true;
    }
  return false;
}

/* Return the levels that share out the loop around the instruction AT.  */

static uint32_t
loop_levels (const struct sum_search *search, uint32_t at)
{
  uint32_t loop = search->sources[at].loop;

  return loop == WF_NO_INSTRUCTION || search->steps[loop].retries
             ? 0
             : ~search->steps[loop].joined;
}

/* Find the registers that a loop updates from their own values.  One that such
   a loop also sets to a constant is scratch for a single iteration.  */

static void
find_updates (struct sum_search *search)
{
  for (uint32_t at = 0; at < search->count; at++)
    {
      uint32_t slot = search->steps[at].result;
      struct value *value = &search->values[slot];

      if (slot && loop_levels (search, at) > value->levels
          && depends_on (search, at, slot, MAX_CHAIN))
        {
          value->levels = loop_levels (search, at);
          value->update = at;
        }
    }
  for (uint32_t at = 0; at < search->count; at++)
    {
      struct value *value = &search->values[search->steps[at].result];

      if (wf_computes (&search->code[at], "mov.")
          && !search->values[search->code[at].from[0]].definitions
          && value->levels == loop_levels (search, at))
        value->excused = WORKER | VECTOR;
    }
}

static uint32_t *
excused (const struct sum_search *search, const struct value *value)
{
  return &search->values[search->steps[value->update].result].excused;
}

/* Pass the parts that the instruction INDEX reads on to its result.  A shuffle
   combines those of the lanes.  An integer that is added to and compared is a
   loop's counter, which GCC may use afterwards for the value that it has.  */

static void
spread (struct sum_search *search, uint32_t index)
{
  const struct wf_instruction *at = &search->code[index];
  const struct step *step = &search->steps[index];
  struct value *result = &search->values[step->result];

  for (size_t i = 0; i < MAX_INPUTS; i++)
    {
      const struct value *value = &search->values[step->inputs[i]];
      const struct wf_instruction *update = &search->code[value->update];

      if (!(value->levels & step->levels) || i == WF_MAX_ELEMENTS)
        continue;
      if (at->opcode == WF_OP_SHUFFLE || at->opcode == WF_OP_UNPACK)
        *excused (search, value) |= VECTOR;
      else if (wf_computes (at, "set") && update->to[0] == step->inputs[i]
               && wf_computes (update, "add.") && !update->operation->flops)
        *excused (search, value) = WORKER | VECTOR;
      if (step->result && !result->levels && at->opcode != WF_OP_LOAD)
        {
          result->levels = value->levels & step->levels;
          result->update = value->update;
        }
    }
}

/* Return an instruction that reads the result of DEFINITION after a join of
   LEVELS, or WF_NO_INSTRUCTION.  Later rounds of an outer loop are left out: a
   register that is set and used under one condition only seems to reach them.
 */

static uint32_t
find_use (struct sum_search *search, uint32_t definition, uint32_t levels)
{
  uint32_t slot = search->steps[definition].result, depth = 0;

  search->visit++;
  search->stack[depth++] = 2 * definition;
  while (depth)
    {
      uint32_t from = search->stack[--depth] / 2;
      bool had_joined = search->stack[depth] % 2;

      for (uint32_t way = 0; way < 2; way++)
        {
          uint32_t at = wf_successor (search->code, from, way);

          if (at == WF_NO_INSTRUCTION
              || (had_joined
                  && search->code[at].rank <= search->code[from].rank))
            continue;

          struct step *step = &search->steps[at];
          bool joined = had_joined || search->sources[at].joining & levels;
          if (step->visits[joined] == search->visit)
            continue;
          step->visits[joined] = search->visit;
          for (size_t i = 0; joined && i < MAX_INPUTS; i++)
            if (step->inputs[i] == slot)
              return at;
          if (step->result != slot)
            search->stack[depth++] = 2 * at + joined;
        }
    }
  return WF_NO_INSTRUCTION;
}

static bool
search_routine (struct sum_search *search, struct wf_partial_sum *found)
{
  for (uint32_t at = 0, length; at < search->count; at += length ? length : 1)
    if (!(length = broadcast_length (search, at)))
      describe (search, at);
  search->values[0] = (struct value){ 0 };
  find_levels (search);
  find_updates (search);

  /* A part may go round a loop before it is passed on.  */
  for (uint32_t rank = 0; rank < 2 * search->count; rank++)
    spread (search, search->ranked[rank % search->count]);

  for (uint32_t at = 0; at < search->count; at++)
    {
      const struct value *value = &search->values[search->steps[at].result];
      uint32_t levels = value->levels & search->steps[at].levels
                        & ~*excused (search, value);
      uint32_t use = levels ? find_use (search, at, levels) : WF_NO_INSTRUCTION;

      if (use != WF_NO_INSTRUCTION)
        {
          *found = (struct wf_partial_sum){ &search->sources[value->update],
                                            &search->sources[use],
                                            levels & VECTOR };
          return true;
        }
    }
  return false;
}

bool
wf_find_partial_sum (const struct wf_linked_code *program,
                     const struct wf_definition *function,
                     struct wf_partial_sum *found)
{
  const struct wf_routine *routine = function->routine;
  size_t count = routine->code.count;
  struct wf_arena arena = { 0 };
  struct sum_search search
      = { .routine = routine,
          .code = routine->code.items,
          .sources = routine->sources.items,
          .count = (uint32_t) count,
          .steps = WF_NEW (&arena, struct step, count),
          .values = WF_NEW (&arena, struct value, routine->slots.count),
          .ranked = WF_NEW (&arena, uint32_t, count),
          .stack = WF_NEW (&arena, uint32_t, 2 * count + 1) };
  bool any = search.steps && search.values && search.ranked && search.stack;

  for (size_t i = 0; any && i < function->references.count; i++)
    {
      const struct wf_reference *reference = &function->references.items[i];

      search.values[reference->place].is_buffer = wf_starts_with (
          program->symbols.items[reference->symbol].name, "__oacc_bcast");
    }
  any = any && search_routine (&search, found);
  wf_arena_clear (&arena);
  return any;
}
