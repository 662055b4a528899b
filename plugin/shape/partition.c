/* What the arithmetic that shares out an OpenACC loop shows: the loop's range
   and step, and how many gangs the code was compiled for.

   The image keeps only 16 bits of a constant num_gangs, but optimized code has
   the whole of it in the divisor of a gang's share.  With a share of 1, the
   runs of two neighbouring gangs are that divisor over the gangs apart.  */

#include "shape/partition.h"

#include "shape/view.h"
#include "support/arithmetic.h"
#include "support/array.h"

enum
{
  DIM_RANGE = 65536,
  MAX_DIVISIONS = 8,
  MAX_EVALUATIONS = 8 * WF_MAX_STEPS /* Of instructions, in one probe.  */
};

/* One evaluation of a value, for the first thread of a gang.  Each size that is
   read at run time counts as 1, and so does each value that is no constant.  */

struct probe
{
  uint32_t gang;
  const struct wf_ir_insn *share; /* Its result counts as 1 too.  */

  unsigned spent;
  bool variable; /* It met a value that is no constant.  */
  const struct wf_ir_insn
      *divisions[MAX_DIVISIONS]; /* The first that it met. */
  size_t division_count;
};

static bool
is_division (const struct wf_ir_insn *insn)
{
  return wf_ir_op (insn) == WF_IR_DIV
         || (wf_ir_op (insn) == WF_IR_SHR
             && wf_ir_is_constant (&insn->operands[2])
             && insn->operands[2].bits < 63);
}

static uint64_t
evaluate (struct probe *probe, // NOLINT(misc-no-recursion)
          const struct wf_ir_operand *operand)
{
  const struct wf_ir_insn *insn = wf_def (operand);
  uint64_t in[3] = { 0 }, value;

  if (wf_constant (operand, &value))
    return value;
  if (wf_is_special (operand, WF_IR_CTAID_X))
    return probe->gang;
  if (wf_is_special (operand, WF_IR_TID_X)
      || wf_is_special (operand, WF_IR_TID_Y))
    return 0;
  if (insn && insn != probe->share && wf_ir_op (insn) < WF_IR_MATH
      && !wf_ir_is_guarded (insn) && insn->results == 1
      && insn->count <= (wf_ir_op (insn) == WF_IR_MOV ? 2 : 4)
      && ++probe->spent < MAX_EVALUATIONS)
    {
      if (is_division (insn) && probe->division_count < MAX_DIVISIONS)
        probe->divisions[probe->division_count++] = insn;
      for (unsigned i = 1; i < insn->count; i++)
        in[i - 1] = evaluate (probe, &insn->operands[i]);
      if (wf_ir_compute (insn->opcode, in, &value))
        return value;
    }
  probe->variable = true;
  return 1;
}

/* Return the size of VALUE, which is signed and as wide as the type of INSN. */

static uint64_t
magnitude (uint64_t value, const struct wf_ir_insn *insn)
{
  value = wf_ir_extend (wf_ir_as (WF_IR_SIGNED, insn->opcode->type), value);
  return (int64_t) value < 0 ? -value : value;
}

/* Return how far the run of PROBE's gang goes, if the range does not end it. */

static uint64_t
reach (struct probe *probe, const struct wf_run_end *end)
{
  return magnitude (evaluate (probe, &end->insn->operands[end->side]),
                    end->insn);
}

static const struct wf_ir_operand *
range_of (const struct wf_run_end *end)
{
  return &end->insn->operands[3 - end->side];
}

static struct wf_ir_operand
divisor_of (const struct wf_ir_insn *division)
{
  return wf_ir_op (division) == WF_IR_SHR
             ? wf_ir_integer (UINT64_C (1) << division->operands[2].bits)
             : division->operands[2];
}

/* Return the division that gives the share of END's loop, or null.  It divides
   by a count of gangs whose low bits are those of *GANGS, which gets the whole
   count.  */

static const struct wf_ir_insn *
find_share (const struct wf_run_end *end, uint32_t *gangs)
{
  struct probe all = { 0 };

  reach (&all, end);
  for (size_t i = 0; i < all.division_count; i++)
    {
      const struct wf_ir_insn *share = all.divisions[i];
      struct wf_ir_operand operand = divisor_of (share);
      struct probe first = { .share = share };
      struct probe second = { .share = share, .gang = 1 };
      uint64_t run = reach (&first, end);
      uint64_t divisor = magnitude (evaluate (&first, &operand), share);

      if (run && reach (&second, end) == 2 * run && divisor % run == 0
          && divisor && divisor / run <= INT32_MAX
          && first.spent < MAX_EVALUATIONS
          && (divisor / run - *gangs) % DIM_RANGE == 0)
        {
          *gangs = (uint32_t) (divisor / run);
          return share;
        }
    }
  return NULL;
}

/* Return whether every path through BODY passes INSN.  */

static bool
always_runs (const struct wf_ir_body *body, const struct wf_ir_insn *insn)
{
  WF_EACH_IN_ORDER (block, body)
    if (!wf_ir_successor_count (block) && !wf_dominates (insn->block, block))
      return false;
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
gangs_needed (const struct wf_run_end *end)
{
  struct probe first = { 0 }, second = { .gang = 1 };
  uint64_t run = reach (&first, end), length;

  if (!wf_constant (range_of (end), &length))
    return 0;
  length = magnitude (length, end->insn);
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
  for (size_t i = 0; i < recorded (partitions); i++)
    if (wf_same_value (range_of (&partitions->ends[i]), range_of (end))
        && !gangs_needed (&partitions->ends[i]))
      return true;
  return partitions->count > recorded (partitions);
}

/* Return whether BODY divides or steps by what may be a count of gangs that was
   cut to those of SIZES, times any of its other sizes.  */

static bool
uses_cut_count (const struct wf_ir_body *body, struct wf_compiled_sizes sizes)
{
  uint64_t workers = wf_max (sizes.workers, 1);
  const uint64_t factors[]
      = { 1, workers, sizes.vector_length, workers * sizes.vector_length };

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      {
        if ((wf_ir_op (insn) != WF_IR_DIV && wf_ir_op (insn) != WF_IR_ADD)
            || wf_ir_kind (insn->opcode->type) == WF_IR_FLOAT
            || !wf_ir_is_constant (&insn->operands[2]))
          continue;

        uint64_t value = insn->operands[2].bits;
        for (size_t i = 0; value <= INT32_MAX && i < WF_COUNT (factors); i++)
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
  uint64_t most_needed = 0;
  bool all_known = partitions->count == recorded (partitions);
  enum wf_cut cut = WF_CUT_NO;

  for (size_t i = 0; i < recorded (partitions); i++)
    {
      const struct wf_run_end *end = &partitions->ends[i];
      uint32_t gangs = sizes.gangs;

      if (!end->first)
        continue;
      if (find_share (end, &gangs))
        {
          shape->true_gangs = gangs == sizes.gangs ? 0 : gangs;
          return false;
        }

      uint64_t needed = gangs_needed (end);
      all_known &= needed != 0;
      if (needed > most_needed)
        most_needed = needed;
      if (needed > (sizes.gangs ? sizes.gangs : DIM_RANGE)
          && cut != WF_CUT_LOSES)
        cut = always_runs (partitions->body, end->insn)
                      && !may_have_later_run (partitions, end)
                  ? WF_CUT_LOSES
                  : WF_CUT_MAY_LOSE;
    }

  if ((!all_known || !most_needed) && !cut
      && uses_cut_count (partitions->body, sizes))
    cut = WF_CUT_MAY_LOSE;
  shape->cut = cut;

  /* A count that was cut to zero looks open, and is at least this.  */
  if (!sizes.gangs && most_needed > 1)
    shape->true_gangs = DIM_RANGE;
  return all_known && most_needed == 1;
}

/* Fill *RANGE for the loop of END, which is divided by GANGS.  */

static bool
trace_range (struct wf_ir_body *body, const struct wf_run_end *end,
             uint32_t gangs, struct wf_loop_range *range)
{
  uint32_t found = gangs;
  const struct wf_ir_insn *share = find_share (end, &found);

  if (!share || found != gangs)
    return false;

  struct wf_ir_operand divisor = divisor_of (share);
  range->distance.count = range->divisor.count = 0;
  range->down = wf_ir_op (end->insn) == WF_IR_MAX;
  range->wide = wf_ir_bytes (end->insn->opcode->type) == 8;
  range->always_runs = always_runs (body, end->insn);
  return wf_expression_of (&range->distance, body, range_of (end)) >= 0
         && wf_expression_of (&range->divisor, body, &divisor) >= 0;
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
      if (!trace_range (partitions->body, &partitions->ends[i], gangs,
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
      || !wf_expression_value (&range->distance, memory, &distance)
      || !wf_expression_value (&range->divisor, memory, &divisor))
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
