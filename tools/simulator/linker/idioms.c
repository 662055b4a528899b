/* Recognising two idioms of GCC's by what defines their registers, whose names
   a pass does not keep: OpenACC's branch round the work of one lane, and the
   moves of OpenMP's soft stack pointer.  */

#include "simulator/linker/linker.h"

#include "internal.h"

/* What a slot may hold.  */

enum
{
  THREAD_X = 1,
  IS_FIRST_LANE = 2, /* Or the opposite.  */
  STACK_TABLE = 4,   /* An address in __nvptx_stacks.  */
  STACK_POINTER = 8,
  SAVED_POINTER = 16, /* It is stored in that table.  */
  VARIES = 32         /* Some instruction sets it.  */
};

/* Return what the result of AT holds, if its sources have these HOLDS.  */

static uint32_t
result_holds (const struct wf_instruction *at, const uint32_t *holds)
{
  uint32_t first = holds[at->from[0]];

  if (at->opcode == WF_OP_LOAD)
    return holds[at->base] & STACK_TABLE ? STACK_POINTER : 0;
  if (at->opcode != WF_OP_COMPUTE)
    return 0;

  /* A simd loop has its stack in local memory.  */
  if (at->space == WF_PTX_LOCAL)
    return first & VARIES ? 0 : STACK_POINTER;
  if (wf_computes (at, "mov."))
    return first & ~(uint32_t) SAVED_POINTER;
  if (first & THREAD_X && at->from[1] == WF_SLOT_ZERO
      && (wf_computes (at, "setp.ne.") || wf_computes (at, "setp.eq.")))
    return IS_FIRST_LANE;
  if (first & STACK_POINTER && !(holds[at->from[1]] & VARIES)
      && wf_computes (at, "sub."))
    return STACK_POINTER;
  return (first | holds[at->from[1]] | holds[at->from[2]]) & STACK_TABLE;
}

void
wf_mark_idioms (struct wf_linker *linker)
{
  const struct wf_definition *symbols = linker->program->symbols.items;
  const struct wf_definition *function = &symbols[linker->symbol];
  struct wf_routine *routine = linker->routine;
  struct wf_instruction *code = routine->code.items;
  bool is_openacc = false;

  wf_arena_reserve (&linker->program->arena, &linker->scratch.items,
                    &linker->scratch.room, routine->slots.count,
                    sizeof (uint32_t));

  uint32_t *holds
      = memset (linker->scratch.items, 0, routine->slots.count * sizeof *holds);
  if (linker->specials[WF_THREAD_X])
    holds[linker->specials[WF_THREAD_X]] = THREAD_X;
  for (size_t i = 0; i < function->references.count; i++)
    if (strcmp (symbols[function->references.items[i].symbol].name,
                "__nvptx_stacks")
        == 0)
      holds[function->references.items[i].place] = STACK_TABLE;

  for (size_t i = 0; i < routine->code.count; i++)
    {
      is_openacc |= routine->sources.items[i].forked != 0;
      if (code[i].opcode == WF_OP_STORE && holds[code[i].base] & STACK_TABLE)
        holds[code[i].from[0]] |= SAVED_POINTER;
      for (size_t j = 0; j < WF_MAX_ELEMENTS && code[i].to[j]; j++)
        holds[code[i].to[j]] |= VARIES | result_holds (&code[i], holds);
    }

  for (struct wf_instruction *at = code; at < code + routine->code.count; at++)
    if (at->opcode == WF_OP_BRANCH && is_openacc
        && holds[at->guard] & IS_FIRST_LANE)
      at->modes |= WF_MODE_NEUTERS;
    else if (at->opcode == WF_OP_COMPUTE
             && ((holds[at->to[0]] & SAVED_POINTER
                  && holds[at->from[0]] & VARIES
                  && (wf_computes (at, "sub.") || wf_computes (at, "mov.")))
                 || (result_holds (at, holds) & STACK_POINTER
                     && !wf_computes (at, "mov."))))
      at->opcode = WF_OP_MOVE_STACK;
}
