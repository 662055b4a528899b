/* A kernel's shape: its gang loop, or its OpenMP clauses.

   GCC gives each gang one run of an OpenACC loop.  With P for the product of
   the loop's step and the sizes of its levels, and D for 1 or, if the step is
   negative, -1:

       share = (range - D + P) / P;
       start = %ctaid.x * share * ...;
       end = min (start + share * ..., range);

   The loop's levels are those that are forked where %ctaid.x is read.  Each
   thread then adds its place at those levels to the start.  Under 'tile' it
   does not, since the inner levels share out a tile's elements instead.  */

#include "code/partition.h"

#include <stdlib.h>
#include <string.h>

/* What a register's value is made from.  */

enum
{
  FROM_GANG = 1,  /* %ctaid.x.  */
  FROM_GANGS = 2, /* %nctaid.x.  */
  FROM_SHARE = 4,
  FROM_WORKER = 8, /* %tid.y.  */
  FROM_LANE = 16   /* %tid.x.  */
};

/* What has been seen of a kernel's gang loops.  */

struct gang_loops
{
  struct wf_flow *flow;
  uint8_t *sources; /* For each name.  */
  uint32_t levels;
  uint32_t depth;    /* Of the loops around the last reading of %ctaid.x.  */
  uint32_t unadded;  /* The levels that have not yet been added to it.  */
  bool open;         /* The code reads how many gangs there are.  */
  bool unfolded;     /* And each other size, as it does without -O.  */
  bool awaiting_end; /* Of the run whose start was last worked out.  */
  bool strange;      /* They differ, or are not shared out as above.  */
  bool tests_zero;   /* It compares a thread's place with 0.  */
  bool tests_other;  /* And with anything else.  */
  uint32_t divisions[8];
  size_t division_count;
  struct wf_partitions partitions;
};

static unsigned
sources_of (const struct gang_loops *loops,
            const struct wf_insn_operand *operand)
{
  return operand->name == WF_NO_INDEX ? 0 : loops->sources[operand->name];
}

/* The instruction AT bounds something that depends on the gang's number.  */

static void
note_end (struct gang_loops *loops, uint32_t at)
{
  struct wf_partitions *all = &loops->partitions;
  const struct wf_insn *insn = &loops->flow->body.insns[at];

  if (all->count < WF_MAX_RUN_ENDS)
    all->ends[all->count] = (struct wf_run_end){
      .at = at,
      .side = sources_of (loops, &insn->operands[1]) & FROM_GANG ? 1 : 2,
      .first = loops->awaiting_end
    };
  all->count++;
}

/* Follow the instruction AT, at which the levels FORKED are forked.  */

static void
follow (struct gang_loops *loops, uint32_t at, uint32_t forked)
{
  const struct wf_insn *insn = &loops->flow->body.insns[at];
  uint32_t result = wf_insn_result (insn);
  uint32_t depth = loops->flow->blocks[insn->block].depth;
  unsigned sources = 0;

  if (insn->op >= WF_INSN_LOAD || result == WF_NO_INDEX)
    return;
  for (size_t i = 1; i < WF_INSN_OPERANDS; i++)
    sources |= sources_of (loops, &insn->operands[i]);

  if (insn->operands[1].name == WF_NAME_NCTAID)
    loops->open = true;
  else if (insn->operands[1].name == WF_NAME_NTID_X)
    loops->unfolded = true;
  else if (insn->operands[1].name == WF_NAME_CTAID)
    {
      uint32_t levels = WARPFIT_LEVEL_GANG | (forked & 7);

      loops->strange
          |= (loops->levels && loops->levels != levels) || loops->unadded;
      loops->levels = levels;
      loops->unadded = levels & ~(uint32_t) WARPFIT_LEVEL_GANG;
      loops->depth = depth;
      loops->awaiting_end = true;
    }
  else if (insn->op == WF_INSN_DIV
           && sources_of (loops, &insn->operands[2]) == FROM_GANGS)
    {
      if (loops->division_count < sizeof loops->divisions / sizeof (uint32_t))
        loops->divisions[loops->division_count] = at;
      loops->division_count++;
      sources = FROM_SHARE;
    }
  else if ((insn->op == WF_INSN_MIN || insn->op == WF_INSN_MAX)
           && sources & FROM_GANG)
    {
      note_end (loops, at);

      /* With gang(static:N) the runs are of a fixed length.  */
      loops->strange
          |= loops->awaiting_end && loops->open && !(sources & FROM_SHARE);
      loops->awaiting_end = false;
    }

  bool compares = insn->op >= WF_INSN_EQ && insn->op <= WF_INSN_GE;
  if (sources & FROM_GANG && compares)
    {
      bool zero = insn->operands[2].constant && !insn->operands[2].value;

      loops->tests_zero |= zero;
      loops->tests_other |= !zero;
    }
  if (sources & FROM_GANG && depth == loops->depth && !compares)
    {
      if (sources & FROM_WORKER)
        loops->unadded &= ~(uint32_t) WARPFIT_LEVEL_WORKER;
      if (sources & FROM_LANE)
        loops->unadded &= ~(uint32_t) WARPFIT_LEVEL_VECTOR;
    }
  loops->sources[result] = (uint8_t) sources;
}

static void
find_gang_loops (struct gang_loops *loops)
{
  const struct wf_flow *flow = loops->flow;

  loops->sources[WF_NAME_CTAID] = FROM_GANG;
  loops->sources[WF_NAME_NCTAID] = FROM_GANGS;
  loops->sources[WF_NAME_TID_Y] = FROM_WORKER;
  loops->sources[WF_NAME_TID_X] = FROM_LANE;
  for (uint32_t i = 0; i < flow->order_count; i++)
    {
      const struct wf_basic_block *block = &flow->blocks[flow->order[i]];
      uint32_t forked = block->levels;

      for (uint32_t at = block->start; at < block->end; at++)
        {
          forked = wf_insn_forked (&flow->body.insns[at], forked);
          follow (loops, at, forked);
        }
    }
  loops->strange |= (loops->open && loops->awaiting_end) || loops->unadded;
}

/* Add to *EXPRESSION the signed operation OP on the terms A and B.  Return its
   term, or -1 if there is no room or either of those is -1.  */

static int
combine (struct wf_expression *expression, enum wf_insn_op op, unsigned type,
         int a, int b)
{
  struct wf_term term = { .op = (uint8_t) op,
                          .type = (uint8_t) (type | WF_INSN_SIGNED),
                          .from = (uint8_t) (type | WF_INSN_SIGNED),
                          .in = { (uint8_t) a, (uint8_t) b } };

  return a < 0 || b < 0 ? -1 : wf_expression_add (expression, term);
}

/* Store in *LAST one less than the iterations of the loop whose share is the
   division at AT.  FIXED is the product of its sizes that are compiled in.  */

static bool
count_iterations (struct wf_flow *flow, uint32_t at, uint64_t fixed,
                  struct wf_expression *last)
{
  const struct wf_insn *insn = &flow->body.insns[at];

  last->count = 0;

  int dividend = wf_expression_trace (last, flow, &insn->operands[1], at);
  int divisor = wf_expression_trace (last, flow, &insn->operands[2], at);
  int sizes = wf_expression_add (
      last, (struct wf_term){ .op = WF_INSN_CONSTANT, .constant = fixed });
  int step = combine (last, WF_INSN_DIV, insn->type, divisor, sizes);
  int range = combine (last, WF_INSN_SUB, insn->type, dividend, divisor);
  int quotient = combine (last, WF_INSN_DIV, insn->type, range, step);

  return quotient >= 0 && (uint32_t) quotient + 1 == last->count;
}

/* Give SHAPE the trip count and the range of LOOPS, if they all have the same.
 */

static void
find_trip_count (const struct gang_loops *loops, struct wf_compiled_sizes sizes,
                 struct wf_shape *shape)
{
  struct wf_expression other;
  uint64_t fixed = 1;

  if (loops->levels & WARPFIT_LEVEL_VECTOR && !loops->unfolded)
    fixed *= sizes.vector_length;
  if (loops->levels & WARPFIT_LEVEL_WORKER && sizes.workers && !loops->unfolded)
    fixed *= sizes.workers;

  bool known = sizes.vector_length && loops->division_count
               && loops->division_count
                      <= sizeof loops->divisions / sizeof *loops->divisions
               && count_iterations (loops->flow, loops->divisions[0], fixed,
                                    &shape->last_iteration);
  for (size_t i = 1; known && i < loops->division_count; i++)
    known = count_iterations (loops->flow, loops->divisions[i], fixed, &other)
            && wf_expression_same (&shape->last_iteration, &other);
  if (!known)
    shape->last_iteration.count = 0;

  if (sizes.vector_length && (loops->open || sizes.gangs)
      && !loops->awaiting_end)
    wf_partitions_find_range (&loops->partitions, loops->open ? 1 : sizes.gangs,
                              fixed, &shape->range);
}

/* Return whether no loop of FLOW has another loop or a call in it.  */

static bool
has_short_steps (const struct wf_flow *flow)
{
  for (uint32_t i = 0; i < flow->body.count; i++)
    {
      const struct wf_insn *insn = &flow->body.insns[i];
      const struct wf_basic_block *block = &flow->blocks[insn->block];

      if (block->depth
          && (insn->op == WF_INSN_CALL
              || flow->blocks[block->loop].parent != WF_NO_INDEX))
        return false;
    }
  return true;
}

static void
read_openacc (struct wf_flow *flow, const struct wf_code_function *kernel,
              struct wf_compiled_sizes sizes, struct wf_shape *shape)
{
  struct gang_loops loops = { .flow = flow,
                              .sources = calloc (flow->body.name_count, 1),
                              .partitions = { .flow = flow } };

  if (!loops.sources)
    return;
  find_gang_loops (&loops);
  free (loops.sources);

  /* Code that reads the real count of gangs shares out all of the work.  */
  bool one_gang = false;
  if (loops.levels && !loops.open && sizes.vector_length)
    one_gang = wf_partitions_check_gangs (&loops.partitions, sizes, shape)
               || (!loops.partitions.count && loops.tests_zero
                   && !loops.tests_other);
  if (shape->true_gangs)
    sizes.gangs = shape->true_gangs;

  /* A 'routine gang' has a gang loop of its own.  */
  for (const struct wf_code_function *f = kernel->next; f; f = f->next)
    loops.strange |= f->facts.levels & WARPFIT_LEVEL_GANG;
  if (loops.strange || !loops.levels)
    return;

  shape->gang_loop_levels = loops.levels;
  if (has_short_steps (flow))
    shape->flags |= WARPFIT_SHAPE_SHORT_STEPS;
  find_trip_count (&loops, sizes, shape);

  /* A loop of one iteration needs no number of gangs, fixed or read.  */
  if (one_gang && !sizes.gangs)
    wf_expression_add (&shape->last_iteration,
                       (struct wf_term){ .op = WF_INSN_CONSTANT });
}

/* Return the clause that the call at AT passes in the parameter NAME.  */

static struct wf_clause
read_clause (struct wf_flow *flow, uint32_t at, enum wf_known_name name)
{
  struct wf_expression expression = { .count = 0 };
  uint64_t value;

  if (wf_expression_trace (&expression, flow,
                           &(struct wf_insn_operand){ .name = name }, at)
          < 0
      || !wf_expression_evaluate (&expression, NULL, &value))
    return (struct wf_clause){ .variable = true };
  return (struct wf_clause){ .value = (uint32_t) value };
}

static void
read_openmp (struct wf_flow *flow, const struct wf_code_facts *facts,
             struct wf_shape *shape)
{
  if (!(facts->traits & WF_TRAIT_SEES_THREADS))
    shape->flags |= WARPFIT_SHAPE_ONE_WORKER;

  for (uint32_t i = 0; i < flow->body.count; i++)
    if (wf_insn_calls (&flow->body, &flow->body.insns[i], "GOMP_teams4"))
      {
        shape->num_teams = read_clause (flow, i, WF_NAME_SECOND_ARGUMENT);
        shape->thread_limit = read_clause (flow, i, WF_NAME_THIRD_ARGUMENT);
        return;
      }
}

/* FLOW is the code of REGION.  */

static void
read_region (struct wf_code *code, struct wf_code_function *region,
             struct wf_flow *flow, struct wf_compiled_sizes sizes,
             struct wf_shape *shape)
{
  wf_code_summarize (code, region, flow);

  struct wf_code_facts facts = wf_code_reach (code, region);
  shape->source = wf_code_directive (region);
  if (facts.traits & WF_TRAIT_UNREAD)
    return;

  shape->known = true;
  shape->levels = facts.levels;
  memcpy (shape->finish, facts.finish, sizeof shape->finish);
  memcpy (shape->rewritten, facts.rewritten, sizeof shape->rewritten);
  if (shape->openmp)
    read_openmp (flow, &facts, shape);
  else
    read_openacc (flow, region, sizes, shape);
}

void
wf_code_shape (struct wf_code *code, const char *name,
               struct wf_compiled_sizes sizes, struct wf_shape *shape)
{
  struct wf_code_function *kernel = wf_code_kernel (code, name);
  struct wf_code_function *region
      = kernel ? wf_code_region (code, kernel) : NULL;
  struct wf_flow flow;

  *shape = (struct wf_shape){ .openmp = region && region != kernel };
  if (!region)
    return;
  if (wf_flow_read (region->text, &flow))
    read_region (code, region, &flow, sizes, shape);
  wf_flow_free (&flow);
}

struct warpfit_shape
wf_shape_at_launch (const struct wf_shape *shape, enum wf_rewrite rewrite,
                    const struct wf_launch_memory *memory)
{
  struct warpfit_shape result = { .size = sizeof result,
                                  .gang_loop_levels = shape->gang_loop_levels,
                                  .flags = shape->flags };
  uint64_t last;

  if (shape->finish[rewrite] >= WF_FINISH_SWAP_LOOP)
    result.flags |= WARPFIT_SHAPE_SERIAL_FINISH;
  else if (shape->finish[rewrite] == WF_FINISH_ATOMIC)
    result.flags |= WARPFIT_SHAPE_ATOMIC_FINISH;
  if (wf_expression_evaluate (&shape->last_iteration, memory, &last))
    result.gang_iterations = (int64_t) last < 0 ? 1 : last + 1;
  wf_loop_range_at_launch (&shape->range, memory, &result);
  return result;
}
