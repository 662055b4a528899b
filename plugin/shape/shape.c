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

#include "shape/partition.h"
#include "shape/summary.h"
#include "transform/transform.h"

/* What a register's value is made from.  */

enum
{
  FROM_GANG = 1,  /* %ctaid.x.  */
  FROM_GANGS = 2, /* %nctaid.x.  */
  FROM_SHARE = 4,
  FROM_WORKER = 8, /* %tid.y.  */
  FROM_LANE = 16   /* %tid.x.  */
};

enum
{
  MAX_LOOPS = 8 /* Whose trip counts are compared.  */
};

/* What has been seen of a kernel's gang loops.  */

struct gang_loops
{
  const struct wf_view *view; /* Its body is in SSA form.  */
  uint8_t *sources;           /* By the id of a register.  */
  uint32_t levels;
  uint32_t depth;    /* Of the loops around the last reading of %ctaid.x.  */
  uint32_t unadded;  /* The levels that have not yet been added to it.  */
  bool open;         /* The code reads how many gangs there are.  */
  bool unfolded;     /* And each other size, as it does without -O.  */
  bool awaiting_end; /* Of the run whose start was last worked out.  */
  bool strange;      /* They differ, or are not shared out as above.  */
  bool tests_zero;   /* It compares a thread's place with 0.  */
  bool tests_other;  /* And with anything else.  */
  const struct wf_ir_insn *divisions[MAX_LOOPS];
  size_t division_count;
  struct wf_partitions partitions;
};

/* INSN bounds something that depends on the gang's number.  */

static void
note_end (struct gang_loops *loops, const struct wf_ir_insn *insn)
{
  struct wf_partitions *all = &loops->partitions;

  if (all->count < WF_MAX_RUN_ENDS)
    all->ends[all->count] = (struct wf_run_end){
      .insn = insn,
      .side = wf_marks (loops->sources, &insn->operands[1]) & FROM_GANG ? 1 : 2,
      .first = loops->awaiting_end
    };
  all->count++;
}

/* Return the sources of the special register that INSN reads, while the levels
   FORKED are forked.  */

static unsigned
read_special (struct gang_loops *loops, const struct wf_ir_insn *insn,
              uint32_t forked)
{
  size_t special = insn->operands[1].special;
  uint32_t levels = WARPFIT_LEVEL_GANG | (forked & 7);

  loops->open |= special == WF_IR_NCTAID_X;
  loops->unfolded |= special == WF_IR_NTID_X;
  if (special != WF_IR_CTAID_X)
    return special == WF_IR_NCTAID_X ? FROM_GANGS
           : special == WF_IR_TID_Y  ? FROM_WORKER
           : special == WF_IR_TID_X  ? FROM_LANE
                                     : 0;

  loops->strange
      |= (loops->levels && loops->levels != levels) || loops->unadded;
  loops->levels = levels;
  loops->unadded = levels & ~(uint32_t) WARPFIT_LEVEL_GANG;
  loops->depth = wf_view_depth (loops->view, insn);
  loops->awaiting_end = true;
  return FROM_GANG;
}

/* Follow INSN, at which the levels FORKED are forked.  */

static void
follow (struct gang_loops *loops, const struct wf_ir_insn *insn,
        uint32_t forked)
{
  unsigned sources = wf_input_marks (loops->sources, insn);
  enum wf_ir_op op = wf_ir_op (insn);
  uint64_t constant;

  if (op >= WF_IR_LD || !wf_result (insn))
    return;
  if (insn->operands[1].kind == WF_IR_SPECIAL)
    sources = read_special (loops, insn, forked);
  else if (op == WF_IR_DIV
           && wf_marks (loops->sources, &insn->operands[2]) == FROM_GANGS)
    {
      if (loops->division_count < MAX_LOOPS)
        loops->divisions[loops->division_count] = insn;
      loops->division_count++;
      sources = FROM_SHARE;
    }
  else if ((op == WF_IR_MIN || op == WF_IR_MAX) && sources & FROM_GANG)
    {
      note_end (loops, insn);

      /* With gang(static:N) the runs are of a fixed length.  */
      loops->strange
          |= loops->awaiting_end && loops->open && !(sources & FROM_SHARE);
      loops->awaiting_end = false;
    }

  if (sources & FROM_GANG && op == WF_IR_SETP)
    {
      bool zero = wf_constant (&insn->operands[2], &constant) && !constant;

      loops->tests_zero |= zero;
      loops->tests_other |= !zero;
    }
  else if (sources & FROM_GANG && op != WF_IR_PHI
           && wf_view_depth (loops->view, insn) == loops->depth)
    {
      if (sources & FROM_WORKER)
        loops->unadded &= ~(uint32_t) WARPFIT_LEVEL_WORKER;
      if (sources & FROM_LANE)
        loops->unadded &= ~(uint32_t) WARPFIT_LEVEL_VECTOR;
    }
  loops->sources[wf_result (insn)->id] = (uint8_t) sources;
}

static void
find_gang_loops (struct gang_loops *loops)
{
  WF_EACH_IN_ORDER (block, loops->view->body)
    {
      uint32_t forked = loops->view->forked[block->id];

      WF_EACH_INSN (insn, block)
        {
          forked = wf_forked_after (insn, forked);
          follow (loops, insn, forked);
        }
    }
  loops->strange |= (loops->open && loops->awaiting_end) || loops->unadded;
}

/* Let each size that BODY reads at run time be 1, so that what is left of a
   loop's arithmetic depends only on the arguments.  */

static void
make_sizes_one (struct wf_ir_body *body)
{
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_is_move (insn)
          && (wf_is_special (&insn->operands[1], WF_IR_NCTAID_X)
              || wf_is_special (&insn->operands[1], WF_IR_NTID_X)
              || wf_is_special (&insn->operands[1], WF_IR_NTID_Y)))
        insn->operands[1] = wf_ir_integer (1);
}

/* Add OPCODE of the steps A and B to *EXPRESSION.  Return its step, or -1 if
   there is no room or either of those is -1.  */

static int
combine (struct wf_expression *expression, const struct wf_ir_opcode *opcode,
         int a, int b)
{
  struct wf_expression_step step
      = { .opcode = opcode, .in = { (uint8_t) a, (uint8_t) b } };

  return a < 0 || b < 0 ? -1 : wf_expression_append (expression, step);
}

/* Store in *LAST one less than the iterations of the loop whose share is
   DIVISION.  FIXED is the product of its sizes that are compiled in.  */

static bool
count_iterations (struct wf_ir_body *body, const struct wf_ir_insn *division,
                  uint64_t fixed, struct wf_expression *last)
{
  wf_ir_type type = wf_ir_as (WF_IR_SIGNED, division->opcode->type);
  const struct wf_ir_opcode *divide = wf_ir_spell (body->ir, "div", type);

  last->count = 0;

  int dividend = wf_expression_of (last, body, &division->operands[1]);
  int divisor = wf_expression_of (last, body, &division->operands[2]);
  int sizes = wf_expression_append (
      last, (struct wf_expression_step){ .constant = fixed });
  int step = combine (last, divide, divisor, sizes);
  int range
      = combine (last, wf_ir_spell (body->ir, "sub", type), dividend, divisor);
  int quotient = combine (last, divide, range, step);

  return quotient >= 0 && (uint32_t) quotient + 1 == last->count;
}

/* Give SHAPE the trip count and the range of LOOPS, if they all have the same.
 */

static void
find_trip_count (const struct gang_loops *loops, struct wf_compiled_sizes sizes,
                 struct wf_shape *shape)
{
  struct wf_ir_body *body = loops->view->body;
  struct wf_expression other;
  uint64_t fixed = 1;

  if (loops->levels & WARPFIT_LEVEL_VECTOR && !loops->unfolded)
    fixed *= sizes.vector_length;
  if (loops->levels & WARPFIT_LEVEL_WORKER && sizes.workers && !loops->unfolded)
    fixed *= sizes.workers;
  make_sizes_one (body);

  bool known = sizes.vector_length && loops->division_count
               && loops->division_count <= MAX_LOOPS
               && count_iterations (body, loops->divisions[0], fixed,
                                    &shape->last_iteration);
  for (size_t i = 1; known && i < loops->division_count; i++)
    known = count_iterations (body, loops->divisions[i], fixed, &other)
            && wf_expression_same (&shape->last_iteration, &other);
  if (!known)
    shape->last_iteration.count = 0;

  if (sizes.vector_length && (loops->open || sizes.gangs)
      && !loops->awaiting_end)
    wf_partitions_find_range (&loops->partitions, loops->open ? 1 : sizes.gangs,
                              fixed, &shape->range);
}

/* Return whether no loop of VIEW has another loop or a call in it.  A cycle
   that has several entries may hold any block.  */

static bool
has_short_steps (const struct wf_view *view)
{
  bool anywhere = view->body->irreducible;

  WF_EACH_IN_ORDER (block, view->body)
    if (view->depths[block->id] || anywhere)
      WF_EACH_INSN (insn, block)
        if (wf_ir_op (insn) == WF_IR_CALL
            || (view->depths[block->id] && block->depth + anywhere > 1))
          return false;
  return true;
}

/* A 'routine gang' has a gang loop of its own, and CALLS_GANG says if the
   kernel leads to one.  */

static void
read_openacc (const struct wf_view *view, struct wf_compiled_sizes sizes,
              bool calls_gang, struct wf_shape *shape)
{
  struct wf_ir_body *body = view->body;
  struct gang_loops loops
      = { .view = view,
          .sources = WF_NEW (body->arena, uint8_t, body->reg_ids),
          .partitions = { .body = body } };

  find_gang_loops (&loops);

  /* Code that reads the real count of gangs shares out all of the work.  */
  bool one_gang = false;
  if (loops.levels && !loops.open && sizes.vector_length)
    one_gang = wf_partitions_check_gangs (&loops.partitions, sizes, shape)
               || (!loops.partitions.count && loops.tests_zero
                   && !loops.tests_other);
  if (shape->true_gangs)
    sizes.gangs = shape->true_gangs;
  if (loops.strange || calls_gang || !loops.levels)
    return;

  shape->gang_loop_levels = loops.levels;
  if (has_short_steps (view))
    shape->flags |= WARPFIT_SHAPE_SHORT_STEPS;
  find_trip_count (&loops, sizes, shape);

  /* A loop of one iteration needs no number of gangs, fixed or read.  */
  if (one_gang && !sizes.gangs)
    shape->last_iteration = (struct wf_expression){ .count = 1 };
}

/* Return the clause that CALL passes as its argument INDEX.  */

static struct wf_clause
read_clause (struct wf_ir_body *body, const struct wf_ir_insn *call,
             size_t index)
{
  struct wf_expression expression = { .count = 0 };
  uint64_t value;

  index += call->results + 1u;
  if (index >= call->count
      || wf_expression_of (&expression, body, &call->operands[index]) < 0
      || !wf_expression_value (&expression, NULL, &value))
    return (struct wf_clause){ .variable = true };
  return (struct wf_clause){ .value = (uint32_t) value };
}

static void
read_openmp (struct wf_ir_body *body, struct wf_shape *shape)
{
  if (!(shape->traits & WF_TRAIT_SEES_THREADS))
    shape->flags |= WARPFIT_SHAPE_ONE_WORKER;
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_ir_calls (insn, "GOMP_teams4"))
        {
          shape->num_teams = read_clause (body, insn, 1);
          shape->thread_limit = read_clause (body, insn, 2);
          return;
        }
}

struct shape_query
{
  struct wf_code *code;
  struct wf_ir_symbol *kernel;
  struct wf_compiled_sizes sizes;
  struct wf_shape *shape;
};

static void
read_kernel (void *data)
{
  const struct shape_query *query = data;
  struct wf_shape *shape = query->shape;
  struct wf_ir_symbol *region = wf_region_of (query->kernel);
  struct wf_reach functions = wf_region_functions (region);
  bool calls_gang = false;
  struct wf_view view;

  /* The region comes last, so that one view of it will do.  */
  shape->openmp = region != query->kernel;
  for (size_t i = 1; i < functions.count; i++)
    calls_gang |= wf_summarize (query->code, functions.found[i], NULL)->levels
                  & WARPFIT_LEVEL_GANG;
  if (!wf_view_open (query->code, region, &view))
    return;
  wf_summarize (query->code, region, &view);

  struct wf_summary all = wf_summarize_region (query->code, &functions);
  shape->source = all.source;
  if (all.traits & WF_TRAIT_UNREAD)
    return;
  shape->known = true;
  shape->levels = all.levels;
  shape->traits = all.traits;
  if (!wf_ssa_convert (view.body))
    shape->num_teams.variable = shape->thread_limit.variable = shape->openmp;
  else if (shape->openmp)
    read_openmp (view.body, shape);
  else
    read_openacc (&view, query->sizes, calls_gang, shape);
}

void
wf_code_shape (struct wf_code *code, const char *name,
               struct wf_compiled_sizes sizes, struct wf_shape *shape)
{
  struct shape_query query
      = { code, code && name ? wf_ir_kernel (code->ir, name) : NULL, sizes,
          shape };

  *shape = (struct wf_shape){ 0 };
  if (query.kernel && query.kernel->object->is_program
      && !wf_code_try (code, read_kernel, &query))
    *shape = (struct wf_shape){ .openmp = shape->openmp };
}

enum wf_epilogue
wf_epilogue_of (const struct wf_shape *shape,
                const struct wf_pass_kernel *passes)
{
  uint32_t traits = shape->traits & WF_TRAITS_OF_EPILOGUE;

  if (passes && passes->mapping != WF_MAPPING_GCC)
    return passes->epilogue;
  if (passes && passes->sums && !(traits & WF_TRAIT_LOCK))
    return passes->epilogue || !traits ? passes->epilogue : WF_EPILOGUE_ATOMIC;
  return traits >= WF_TRAIT_OPENACC_LOCK ? WF_EPILOGUE_LOCK
         : traits >= WF_TRAIT_CAS_LOOP   ? WF_EPILOGUE_CAS_LOOP
         : traits                        ? WF_EPILOGUE_ATOMIC
                                         : WF_EPILOGUE_NONE;
}

struct warpfit_shape
wf_shape_at_launch (const struct wf_shape *shape,
                    const struct wf_pass_kernel *passes,
                    const struct wf_launch_memory *memory)
{
  struct warpfit_shape result = {
    .size = sizeof result,
    .gang_loop_levels = shape->gang_loop_levels,
    .flags = shape->flags | wf_epilogue_flags (wf_epilogue_of (shape, passes)),
  };
  uint64_t last;

  if (wf_expression_value (&shape->last_iteration, memory, &last))
    result.gang_iterations = (int64_t) last < 0 ? 1 : last + 1;
  wf_loop_range_at_launch (&shape->range, memory, &result);

  /* A gang for each step may be more than GCC's plugin launches, which is safe
     only if the guard can tell that the loop's arithmetic holds.  */
  if (passes && passes->remarks[WF_PASS_PACK].applied
      && (result.gang_loop_range || !result.gang_iterations))
    result.flags |= WARPFIT_SHAPE_PACKABLE;
  return result;
}
