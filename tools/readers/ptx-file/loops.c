/* Telling whether an OpenACC function has a loop that one thread runs alone.
   Baselines of release 0.1.0 record this fact, so they are compared by it.

   A branch backwards proves no loop, since GCC moves cold blocks to the end, so
   this looks for a cycle among the basic blocks.  GCC adds a cycle of its own
   round each compare-and-swap, so blocks that hold one are left out.  That errs
   on the side of "no loop".  */

#include <stdlib.h>

#include "readers/ptx-file/program.h"

struct block
{
  struct wf_ptx_span target; /* The label that it may branch to, if any.  */
  bool falls_through;
  bool left_out;
  uint32_t successors[2], successor_count;
  uint32_t predecessors; /* That have not been peeled off yet.  */
  uint32_t next_peeled;
};

struct graph
{
  struct wf_reader *reader;
  struct block *blocks;
  size_t count, room;
  struct wf_map labels;
  struct wf_map idle; /* Predicates that are false in the first thread.  */
};

static bool
start_block (struct graph *graph)
{
  if (!wf_reserve (graph->reader, &graph->blocks, &graph->room,
                   graph->count + 1, sizeof *graph->blocks))
    return false;
  graph->blocks[graph->count++] = (struct block){ .falls_through = true };
  return true;
}

static bool
map_name (struct graph *graph, struct wf_map *map, struct wf_ptx_span name,
          uint32_t value)
{
  return wf_map_set (map, name.text, name.length, value)
         || wf_out_of_memory (graph->reader);
}

/* OpenACC code has every thread but the first jump over single-threaded parts,
   after "setp.ne.u32 %r9,%x,0".  Note the predicate if OPERANDS are those.  */

static bool
note_comparison (struct graph *graph, struct wf_ptx_span operands)
{
  struct wf_ptx_span predicate;

  return !wf_ptx_next_name (&operands, &predicate)
         || !(wf_ptx_span_is (operands, ",%x,0")
              || wf_ptx_span_is (operands, ",%y,0"))
         || map_name (graph, &graph->idle, predicate, 0);
}

static bool
take_instruction (struct graph *graph,
                  const struct wf_ptx_instruction *instruction)
{
  struct block *block = &graph->blocks[graph->count - 1];
  struct wf_ptx_span opcode = instruction->opcode, guard = instruction->guard;
  struct wf_ptx_span operands = instruction->operands;
  bool branches = wf_ptx_opcode_is (opcode, "bra");

  if (guard.length && !instruction->guard_negated
      && wf_map_find (&graph->idle, guard.text, guard.length))
    return true;
  if (branches || wf_ptx_opcode_is (opcode, "ret")
      || wf_ptx_opcode_is (opcode, "exit") || wf_ptx_opcode_is (opcode, "trap"))
    {
      block->falls_through = guard.length > 0;
      if (branches)
        wf_ptx_next_name (&operands, &block->target);
      return start_block (graph);
    }
  if (wf_ptx_span_is (opcode, "setp.ne.u32"))
    return note_comparison (graph, operands);
  if (wf_ptx_opcode_is (opcode, "atom")
      && memmem (opcode.text, opcode.length, ".cas", 4))
    block->left_out = true;
  return true;
}

/* Cut FUNCTION into basic blocks, as its first thread runs it.  */

static bool
find_blocks (struct graph *graph, const struct wf_symbol *function)
{
  struct wf_ptx_parser parser;
  struct wf_ptx_statement statement;
  bool ok = start_block (graph);

  wf_ptx_start_body (&parser, function->body, function->body_size);
  while (ok && wf_ptx_next (&parser, &statement) != WF_PTX_END)
    if (statement.kind == WF_PTX_INSTRUCTION)
      ok = take_instruction (graph, &statement.instruction);
    else if (statement.kind == WF_PTX_LABEL)
      ok = start_block (graph)
           && map_name (graph, &graph->labels, statement.label,
                        (uint32_t) graph->count - 1);
  return ok;
}

static void
add_edge (struct graph *graph, struct block *from, uint32_t to)
{
  from->successors[from->successor_count++] = to;
  graph->blocks[to].predecessors++;
}

/* Peel off blocks that nothing leads to.  Any that remain make a cycle.  */

static bool
has_cycle (struct graph *graph)
{
  uint32_t pile = WF_NO_SYMBOL;
  size_t peeled = 0;

  for (uint32_t i = 0; i < graph->count; i++)
    {
      struct block *block = &graph->blocks[i];
      const struct wf_slot *label
          = block->target.length ? wf_map_find (
                &graph->labels, block->target.text, block->target.length)
                                 : NULL;

      if (label && !block->left_out)
        add_edge (graph, block, label->value);
      if (block->falls_through && !block->left_out && i + 1 < graph->count)
        add_edge (graph, block, i + 1);
    }

  for (uint32_t i = 0; i < graph->count; i++)
    if (graph->blocks[i].predecessors == 0)
      {
        graph->blocks[i].next_peeled = pile;
        pile = i;
      }
  for (; pile != WF_NO_SYMBOL; peeled++)
    {
      const struct block *block = &graph->blocks[pile];

      pile = block->next_peeled;
      for (uint32_t i = 0; i < block->successor_count; i++)
        if (--graph->blocks[block->successors[i]].predecessors == 0)
          {
            graph->blocks[block->successors[i]].next_peeled = pile;
            pile = block->successors[i];
          }
    }
  return peeled < graph->count;
}

static bool
mentions (const struct wf_symbol *function, const char *words)
{
  return memmem (function->body, function->body_size, words, strlen (words));
}

bool
wf_ptx_traits (struct wf_reader *reader, struct wf_symbol *function)
{
  struct graph graph = { .reader = reader };
  bool ok = find_blocks (&graph, function);

  function->traits = WF_TRAITS_KNOWN;
  if (ok && has_cycle (&graph))
    function->traits |= WF_TRAIT_LOOP;

  /* GCC marks where workers or lanes part ways; gangs ask for their number.  */
  if (mentions (function, "// fork") || mentions (function, "%ctaid"))
    function->traits |= WF_TRAIT_PARTITIONED;

  free (graph.blocks);
  wf_map_clear (&graph.labels);
  wf_map_clear (&graph.idle);
  return ok;
}
