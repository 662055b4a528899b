/* What the arithmetic that shares out an OpenACC loop shows: the loop's range
   and step, and how many gangs the code was compiled for.

   The image keeps only 16 bits of a constant num_gangs, but optimized code has
   the whole of it in the divisor of a gang's share.  With a share of 1, the
   runs of two neighbouring gangs are that divisor over the gangs apart.  */

#include "code/partition.h"

#include "support/arithmetic.h"

enum
{
  DIM_RANGE = 65536,
  MAX_DIVISIONS = 8
};

/* One evaluation of a value, for the first thread of a gang.  Each size that is
   read at run time counts as 1, and so does each value that is no constant.  */

struct probe
{
  struct wf_flow *flow;
  uint32_t gang;
  uint32_t share; /* An instruction whose result counts as 1 too.  */

  bool variable;                     /* It met a value that is no constant.  */
  uint32_t divisions[MAX_DIVISIONS]; /* The first that it met.  */
  size_t division_count;
};

static bool
is_division (const struct wf_insn *insn)
{
  return insn->op == WF_INSN_DIV
         || (insn->op == WF_INSN_SHR && insn->operands[2].constant
             && insn->operands[2].value < 63);
}

static uint64_t
evaluate (struct probe *probe, const struct wf_insn_operand *operand,
          uint32_t at, unsigned depth)
{
  uint64_t in[3] = { 0 }, value;

  if (operand->constant)
    return operand->value;
  if (operand->name == WF_NAME_CTAID)
    return probe->gang;
  if (operand->name == WF_NAME_TID_X || operand->name == WF_NAME_TID_Y)
    return 0;

  at = operand->name == WF_NO_INDEX || depth > WF_MAX_TERMS
               || !wf_flow_spend (probe->flow, 1)
           ? WF_NO_INDEX
           : wf_flow_definition (probe->flow, operand->name, at);

  const struct wf_insn *insn
      = at == WF_NO_INDEX ? NULL : &probe->flow->body.insns[at];
  if (insn && at != probe->share && insn->op < WF_INSN_LOAD
      && insn->guard == WF_NO_INDEX)
    {
      if (is_division (insn) && probe->division_count < MAX_DIVISIONS)
        probe->divisions[probe->division_count++] = at;
      for (unsigned i = 0; i < wf_insn_inputs (insn->op); i++)
        in[i] = evaluate (probe, &insn->operands[i + 1], at, depth + 1);
      if (wf_insn_compute (insn->op, insn->type, insn->from, in, &value))
        return value;
    }
  probe->variable = true;
  return 1;
}

/* Return the size of VALUE, which is signed and has the size of TYPE.  */

static uint64_t
magnitude (uint64_t value, unsigned type)
{
  if ((type & WF_INSN_SIZE) == 4)
    value = (uint64_t) (int64_t) (int32_t) value;
  return (int64_t) value < 0 ? -value : value;
}

/* Return how far the run of PROBE's gang goes, if the range does not end it. */

static uint64_t
reach (struct probe *probe, const struct wf_run_end *end)
{
  const struct wf_insn *insn = &probe->flow->body.insns[end->at];

  return magnitude (evaluate (probe, &insn->operands[end->side], end->at, 0),
                    insn->type);
}

static const struct wf_insn_operand *
range_of (const struct wf_flow *flow, const struct wf_run_end *end)
{
  return &flow->body.insns[end->at].operands[3 - end->side];
}

static struct wf_insn_operand
divisor_of (const struct wf_insn *division)
{
  struct wf_insn_operand divisor = division->operands[2];

  if (division->op == WF_INSN_SHR)
    divisor.value = UINT64_C (1) << divisor.value;
  return divisor;
}

/* Return the division that gives the share of END's loop, or WF_NO_INDEX.  It
   divides by a count of gangs whose low bits are those of *GANGS, which gets
   the whole count.  */

static uint32_t
find_share (struct wf_flow *flow, const struct wf_run_end *end, uint32_t *gangs)
{
  struct probe all = { .flow = flow, .share = WF_NO_INDEX };

  reach (&all, end);
  for (size_t i = 0; i < all.division_count; i++)
    {
      uint32_t at = all.divisions[i];
      const struct wf_insn *insn = &flow->body.insns[at];
      struct wf_insn_operand operand = divisor_of (insn);
      struct probe first = { .flow = flow, .share = at };
      struct probe second = { .flow = flow, .share = at, .gang = 1 };
      uint64_t run = reach (&first, end);
      uint64_t divisor
          = magnitude (evaluate (&first, &operand, at, 0), insn->type);

      if (run && reach (&second, end) == 2 * run && divisor % run == 0
          && divisor && divisor / run <= INT32_MAX && flow->budget
          && (divisor / run - *gangs) % DIM_RANGE == 0)
        {
          *gangs = (uint32_t) (divisor / run);
          return at;
        }
    }
  return WF_NO_INDEX;
}

/* Return whether every path through FLOW passes the instruction AT.  */

static bool
always_runs (struct wf_flow *flow, uint32_t at)
{
  uint32_t height = 0;

  flow->blocks[flow->body.insns[at].block].visit = ++flow->visit;
  flow->stack[height++] = 0;
  while (height)
    {
      struct wf_basic_block *block = &flow->blocks[flow->stack[--height]];

      if (block->visit == flow->visit)
        continue;
      if (!block->successor_count)
        return false;
      block->visit = flow->visit;
      for (uint32_t i = 0; i < block->successor_count; i++)
        flow->stack[height++] = block->successors[i];
    }
  return true;
}

static size_t
recorded (const struct wf_partitions *partitions)
{
  return wf_min (WF_MAX_RUN_ENDS, partitions->count);
}

/* With a constant range, a gang's share is a constant too.  Return how many
   gangs it then takes to get to the end, or zero if that is unknown.  */

static uint64_t
gangs_needed (struct wf_flow *flow, const struct wf_run_end *end)
{
  const struct wf_insn_operand *range = range_of (flow, end);
  struct probe first = { .flow = flow, .share = WF_NO_INDEX };
  struct probe second = { .flow = flow, .share = WF_NO_INDEX, .gang = 1 };
  uint64_t run = reach (&first, end);

  if (!range->constant)
    return 0;

  uint64_t length = magnitude (range->value, flow->body.insns[end->at].type);
  if (length == 1)
    return 1;
  if (first.variable || !run || reach (&second, end) != 2 * run)
    return 0;
  return wf_divide_up (length, run);
}

/* Under gang(static:N) a gang has several runs, which GCC may have unrolled.
   Return whether something that could be a later run has END's range.  */

static bool
may_have_later_run (const struct wf_partitions *partitions,
                    const struct wf_run_end *end)
{
  const struct wf_insn_operand *range = range_of (partitions->flow, end);

  for (size_t i = 0; i < recorded (partitions); i++)
    {
      const struct wf_run_end *other = &partitions->ends[i];
      const struct wf_insn_operand *its = range_of (partitions->flow, other);

      if (its->constant && its->value == range->value
          && !gangs_needed (partitions->flow, other))
        return true;
    }
  return partitions->count > recorded (partitions);
}

/* Return whether FLOW divides or steps by what may be a count of gangs that was
   cut to those of SIZES, times any of its other sizes.  */

static bool
uses_cut_count (const struct wf_flow *flow, struct wf_compiled_sizes sizes)
{
  uint64_t workers = wf_max (sizes.workers, 1);
  const uint64_t factors[]
      = { 1, workers, sizes.vector_length, workers * sizes.vector_length };

  for (uint32_t at = 0; at < flow->body.count; at++)
    {
      const struct wf_insn *insn = &flow->body.insns[at];
      uint64_t value = insn->operands[2].value;

      if ((insn->op != WF_INSN_DIV && insn->op != WF_INSN_ADD)
          || insn->from & WF_INSN_FLOAT || !insn->operands[2].constant
          || value > INT32_MAX)
        continue;
      for (size_t i = 0; i < sizeof factors / sizeof *factors; i++)
        if (value % factors[i] == 0 && value / factors[i] >= DIM_RANGE
            && value / factors[i] % DIM_RANGE == sizes.gangs)
          return true;
    }
  return false;
}

bool
wf_partitions_check_gangs (const struct wf_partitions *partitions,
                           struct wf_compiled_sizes sizes,
                           struct wf_shape *shape)
{
  struct wf_flow *flow = partitions->flow;
  uint64_t most_needed = 0;
  bool all_known = partitions->count == recorded (partitions);
  enum wf_cut cut = WF_CUT_NO;

  for (size_t i = 0; i < recorded (partitions); i++)
    {
      const struct wf_run_end *end = &partitions->ends[i];
      uint32_t gangs = sizes.gangs;

      if (!end->first)
        continue;
      if (find_share (flow, end, &gangs) != WF_NO_INDEX)
        {
          shape->true_gangs = gangs == sizes.gangs ? 0 : gangs;
          return false;
        }

      uint64_t needed = gangs_needed (flow, end);
      all_known &= needed != 0;
      if (needed > most_needed)
        most_needed = needed;
      if (needed > (sizes.gangs ? sizes.gangs : DIM_RANGE)
          && cut != WF_CUT_LOSES)
        cut = always_runs (flow, end->at)
                      && !may_have_later_run (partitions, end)
                  ? WF_CUT_LOSES
                  : WF_CUT_MAY_LOSE;
    }

  if ((!all_known || !most_needed) && !cut && uses_cut_count (flow, sizes))
    cut = WF_CUT_MAY_LOSE;
  shape->cut = cut;

  /* A count that was cut to zero looks open, and is at least this.  */
  if (!sizes.gangs && most_needed > 1)
    shape->true_gangs = DIM_RANGE;
  return all_known && most_needed == 1;
}

/* Fill *RANGE for the loop of END, which is divided by GANGS.  */

static bool
trace_range (struct wf_flow *flow, const struct wf_run_end *end, uint32_t gangs,
             struct wf_loop_range *range)
{
  const struct wf_insn *insn = &flow->body.insns[end->at];
  uint32_t found = gangs;
  uint32_t share = find_share (flow, end, &found);

  if (share == WF_NO_INDEX || found != gangs)
    return false;

  struct wf_insn_operand divisor = divisor_of (&flow->body.insns[share]);
  range->distance.count = range->divisor.count = 0;
  range->down = insn->op == WF_INSN_MAX;
  range->wide = (insn->type & WF_INSN_SIZE) == 8;
  range->always_runs = always_runs (flow, end->at);
  return wf_expression_trace (&range->distance, flow, range_of (flow, end),
                              end->at)
             >= 0
         && wf_expression_trace (&range->divisor, flow, &divisor, share) >= 0;
}

void
wf_partitions_find_range (const struct wf_partitions *partitions,
                          uint32_t gangs, uint64_t inner,
                          struct wf_loop_range *range)
{
  struct wf_loop_range other;
  size_t loops = 0;

  if (partitions->count > recorded (partitions))
    return;
  for (size_t i = 0; i < partitions->count; i++)
    {
      if (!partitions->ends[i].first)
        continue;
      if (!trace_range (partitions->flow, &partitions->ends[i], gangs,
                        loops ? &other : range))
        return;
      if (loops++
          && (other.down != range->down || other.wide != range->wide
              || !wf_expression_same (&other.distance, &range->distance)
              || !wf_expression_same (&other.divisor, &range->divisor)))
        return;
    }
  if (loops)
    range->compiled_threads = gangs * inner;
}

void
wf_loop_range_at_launch (const struct wf_loop_range *range,
                         const struct wf_launch_memory *memory,
                         struct warpfit_shape *shape)
{
  uint64_t mask = range->wide ? UINT64_MAX : UINT32_MAX;
  uint64_t distance, divisor;

  if (!range->compiled_threads
      || !wf_expression_evaluate (&range->distance, memory, &distance)
      || !wf_expression_evaluate (&range->divisor, memory, &divisor))
    return;

  /* The divisor is taken as unsigned, since it may itself have overflowed.  */
  distance = (range->down ? -distance : distance) & mask;
  divisor = (range->down ? -divisor : divisor) & mask;
  if (!distance || distance > mask / 2)
    distance = divisor = 1;
  if (!divisor)
    return;

  /* There is one more negative number than there are positive ones.  */
  shape->gang_loop_range = distance - (range->down && distance > 1);
  shape->gang_loop_step = wf_divide_up (divisor, range->compiled_threads);
  if (range->wide)
    shape->flags |= WARPFIT_SHAPE_WIDE_LOOP;
  if (range->always_runs)
    shape->flags |= WARPFIT_SHAPE_ALWAYS_RUNS;
}
