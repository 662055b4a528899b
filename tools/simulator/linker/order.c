/* The order in which divergent lanes run.

   Of the groups of lanes in a warp, the one at the lowest rank runs first, so
   that it catches the others up where their paths join.  The order of the text
   would not do, since GCC puts loop bodies after the code that follows them.
   Here an instruction ranks after all that lead to it, other than round a loop,
   and a whole loop ranks before its exits.  */

#include "simulator/linker/linker.h"

#include <string.h>

#define NONE WF_NO_INSTRUCTION

/* Each array has an element for each instruction, unless it says otherwise.  */

struct flow
{
  const struct wf_instruction *code;
  uint32_t count, reached;
  uint32_t *order;    /* Those that are reached, in reverse postorder.  */
  uint32_t *position; /* In ORDER.  */
  uint32_t *header; /* Of the innermost loop that holds it, but not as that. */
  uint32_t *outermost; /* A short cut along HEADER.  */
  uint32_t *size;      /* Its own, or that of the loop that it heads.  */
  uint32_t *first_edge;
  uint32_t *next_edge; /* Two each: edge 2 * I + K leaves instruction I.  */
  uint32_t *stack;     /* Two each.  */
};

enum
{
  WORDS_EACH = 10
};

uint32_t
wf_successor (const struct wf_instruction *code, uint32_t at, uint32_t way)
{
  const struct wf_instruction *instruction = &code[at];
  enum wf_opcode opcode = instruction->opcode;

  if (way == 0)
    return opcode == WF_OP_BRANCH ? instruction->target : NONE;
  if (!instruction->guard
      && (opcode == WF_OP_BRANCH || opcode == WF_OP_RETURN
          || opcode == WF_OP_EXIT || opcode == WF_OP_TRAP))
    return NONE;
  return at + 1;
}

/* Search depth first.  The stack holds the edge that each level tries next.  */

static void
find_order (struct flow *flow)
{
  uint32_t depth = 0, end = flow->count;

  flow->stack[depth++] = 0;
  flow->position[0] = 0;
  while (depth)
    {
      uint32_t at = flow->stack[depth - 1] / 3;
      uint32_t way = flow->stack[depth - 1]++ % 3;

      if (way == 2)
        {
          flow->order[--end] = at;
          depth--;
          continue;
        }

      uint32_t next = wf_successor (flow->code, at, way);
      if (next == NONE)
        continue;
      flow->next_edge[2 * at + way] = flow->first_edge[next];
      flow->first_edge[next] = 2 * at + way;
      if (flow->position[next] == NONE)
        {
          flow->position[next] = 0;
          flow->stack[depth++] = 3 * next;
        }
    }
  flow->order += end;
  flow->reached = flow->count - end;
  for (uint32_t i = 0; i < flow->reached; i++)
    flow->position[flow->order[i]] = i;
}

/* Return the header of the outermost loop so far that holds AT, or AT.  */

static uint32_t
outermost (const struct flow *flow, uint32_t at)
{
  uint32_t top = at;

  while (flow->outermost[top] != NONE)
    top = flow->outermost[top];
  while (at != top)
    {
      uint32_t next = flow->outermost[at];

      flow->outermost[at] = top;
      at = next;
    }
  return top;
}

/* Gather into the loop of HEADER all later instructions that lead back to it.
 */

static void
find_loop (struct flow *flow, uint32_t header)
{
  uint32_t depth = 0;

  flow->size[header] = 1;
  flow->stack[depth++] = header;
  while (depth)
    for (uint32_t edge = flow->first_edge[flow->stack[--depth]]; edge != NONE;
         edge = flow->next_edge[edge])
      {
        uint32_t member = outermost (flow, edge / 2);

        if (flow->position[member] > flow->position[header])
          {
            flow->header[member] = flow->outermost[member] = header;
            flow->size[header] += flow->size[member];
            flow->stack[depth++] = member;
          }
      }
}

void
wf_rank_instructions (struct wf_linker *linker)
{
  struct wf_instruction *code = linker->routine->code.items;
  size_t count = linker->routine->code.count;

  wf_arena_reserve (&linker->program->arena, &linker->scratch.items,
                    &linker->scratch.room, count * WORDS_EACH,
                    sizeof (uint32_t));

  uint32_t *words = memset (linker->scratch.items, 0xff,
                            count * WORDS_EACH * sizeof *words);
  struct flow flow = { .code = code,
                       .count = (uint32_t) count,
                       .order = words,
                       .position = words + count,
                       .header = words + 2 * count,
                       .outermost = words + 3 * count,
                       .size = words + 4 * count,
                       .first_edge = words + 5 * count,
                       .next_edge = words + 6 * count,
                       .stack = words + 8 * count };

  find_order (&flow);
  for (uint32_t i = flow.reached; i--;)
    find_loop (&flow, flow.order[i]);

  /* Each loop takes a run of ranks, which it hands out in order.  */
  uint32_t *next_in_loop = flow.stack, next_outside = 0;
  for (uint32_t i = 0; i < flow.reached; i++)
    {
      uint32_t at = flow.order[i], header = flow.header[at];
      uint32_t *next = header == NONE ? &next_outside : &next_in_loop[header];

      linker->routine->sources.items[at].loop = flow.size[at] > 1 ? at : header;
      code[at].rank = *next;
      next_in_loop[at] = *next + 1;
      *next += flow.size[at];
    }
}
