/* Following the number and the count of teams or threads through a loop that
   has a chunk size.  The number may only give the first values of that loop's
   induction variables and the test before it, and the count only their steps.
 */

#include "passes/spmd/spmd.h"

/* What a value depends on.  The first two are lost at a loop's phis.  */

enum
{
  ON_NUMBER = 1,
  ON_COUNT = 2,
  ON_STEP = 4, /* On the count, through anything.  */
  ON_LOOP = 8  /* On a phi that depends on the number or the count.  */
};

static bool
is_answer (const struct wf_spmd_region *region,
           const struct wf_ir_operand *operand, enum wf_spmd_query query)
{
  const struct wf_ir_insn *def = wf_def (wf_unconverted (operand, 2, false));

  return def && wf_spmd_asks (region, def, query);
}

/* Return whether INSN gives count * trips + number, which is the index of a
   chunk where GCC has not made an induction variable of it.  */

static bool
is_chunk_index (const struct wf_spmd_region *region,
                const struct wf_ir_insn *insn)
{
  uint64_t offset;

  if (wf_ir_op (insn) != WF_IR_MAD
      || !is_answer (region, &insn->operands[3], WF_SPMD_NUMBER))
    return false;
  for (size_t i = 1; i <= 2; i++)
    {
      const struct wf_ir_insn *trips
          = wf_def_by (wf_base (&insn->operands[3 - i], &offset), WF_IR_PHI);

      if (trips && trips->block == insn->block->loop
          && is_answer (region, &insn->operands[i], WF_SPMD_COUNT))
        return true;
    }
  return false;
}

static uint8_t
cyclic_marks (const struct wf_ir_insn *insn, const uint8_t *marks, void *data)
{
  uint8_t inputs = wf_input_marks (marks, insn);

  if (wf_spmd_asks (data, insn, WF_SPMD_NUMBER))
    return ON_NUMBER;
  if (wf_spmd_asks (data, insn, WF_SPMD_COUNT))
    return ON_COUNT | ON_STEP;
  if (is_chunk_index (data, insn))
    return ON_STEP | ON_LOOP;
  if (wf_ir_op (insn) == WF_IR_PHI && insn->block->loop == insn->block
      && inputs)
    return (inputs & ON_STEP) | ON_LOOP;
  return inputs;
}

/* At -O3, GCC copies a loop for the case that its step, the count, is 1.  The
   general copy serves that case too, and GCC's own launch never has it.  */

static bool
drop_single_case (struct wf_spmd_region *region)
{
  struct wf_ir_body *body = region->body;
  uint64_t result;

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_ir_op (insn) == WF_IR_SETP && insn->count == 3
          && wf_def (&insn->operands[1])
          && wf_spmd_asks (region, wf_def (&insn->operands[1]), WF_SPMD_COUNT)
          && wf_is_number (&insn->operands[2], 1)
          && (insn->opcode->compare == WF_IR_EQUAL
              || insn->opcode->compare == (WF_IR_LESS | WF_IR_GREATER))
          && wf_ir_compute (insn->opcode, (uint64_t[3]){ 2, 1 }, &result))
        {
          wf_ir_replace (body, insn, wf_ir_integer (result));
          region->schedule.assumes_several = true;
        }
  return region->schedule.assumes_several;
}

/* The one loop of a region that has a chunk size.  */

struct cyclic_schedule
{
  const uint8_t *marks;
  struct wf_ir_block *loop, *test;
  struct wf_ir_insn *stray;
};

static bool
fits_cyclic (struct cyclic_schedule *found, struct wf_ir_insn *insn)
{
  struct wf_ir_block *block = insn->block;
  uint8_t inputs = wf_input_marks (found->marks, insn);

  if (wf_ir_op (insn) == WF_IR_MAD && inputs & ON_COUNT && !found->loop
      && !(wf_marks (found->marks, insn->operands) & ON_COUNT))
    found->loop = block->loop;
  if (!(inputs & (ON_NUMBER | ON_COUNT)) || wf_is_pure (insn))
    return true;
  if (wf_ir_op (insn) == WF_IR_PHI)
    {
      if (block->loop != block)
        return true;
      found->loop = found->loop ? found->loop : block;
      return block == found->loop && inputs & ON_STEP;
    }
  if (wf_ir_op (insn) != WF_IR_BRA)
    return false;
  if (inputs & ON_LOOP)
    return found->loop && block->loop == found->loop
           && wf_in_loop (wf_ir_successor (block, 0), found->loop)
                  != wf_in_loop (wf_ir_successor (block, 1), found->loop);

  const struct wf_ir_insn *test = wf_def_by (wf_ir_guard (insn), WF_IR_SETP);
  if (found->test || found->loop || inputs != ON_NUMBER || !test
      || !(test->opcode->compare & WF_IR_LESS)
             == !(test->opcode->compare & WF_IR_GREATER))
    return false;
  found->test = block;
  return true;
}

static struct cyclic_schedule
find_cyclic (const struct wf_spmd_region *region, struct wf_ir_body *body)
{
  wf_cfg_analyze (body);

  struct cyclic_schedule found
      = { .marks = wf_spread_marks (body, cyclic_marks, (void *) region) };
  WF_EACH_IN_ORDER (block, body)
    WF_EACH_INSN (insn, block)
      if (!found.stray && !fits_cyclic (&found, insn))
        found.stray = insn;
  return found;
}

/* Return the successor of the test of FOUND that passes its loop by, or null.
 */

static struct wf_ir_block *
way_round (const struct cyclic_schedule *found)
{
  for (unsigned i = 0; found->test && found->loop && i < 2; i++)
    {
      const struct wf_ir_block *next = wf_ir_successor (found->test, i);

      if ((next == found->loop || next->predecessor_count == 1)
          && wf_dominates (next, found->loop))
        return wf_ir_successor (found->test, !i);
    }
  return NULL;
}

enum
{
  MAX_CHUNK = 1024,
  MAX_PRODUCT_DEPTH = 8
};

/* Store in *VALUE what OPERAND is for the team or thread whose number is 1.
   Return false unless that is a constant, worked out in 32 bits or more.
   NOLINTBEGIN(misc-no-recursion) */

static bool
value_for_second (const struct wf_spmd_region *region,
                  const struct wf_ir_operand *operand, int depth,
                  uint64_t *value)
{
  const struct wf_ir_insn *def = wf_def (operand);
  uint64_t in[3] = { 0 };

  if (wf_constant (operand, value))
    return true;
  *value = 1;
  if (def && wf_spmd_asks (region, def, WF_SPMD_NUMBER))
    return true;
  if (!def || depth == MAX_PRODUCT_DEPTH || !wf_is_pure (def)
      || def->results != 1 || def->count > 4
      || wf_ir_bytes (def->opcode->type) < 4)
    return false;
  for (size_t i = 1; i < def->count; i++)
    if (!value_for_second (region, &def->operands[i], depth + 1, &in[i - 1]))
      return false;
  return wf_ir_compute (def->opcode, in, value);
}

/* NOLINTEND(misc-no-recursion) */

/* GCC multiplies the index of a chunk by its size in the loop's own type, and
   only then compares that with the number of iterations.  Return whether the
   product has room for many more teams or threads than GCC launches.  */

static bool
has_room (const struct wf_spmd_region *region,
          const struct cyclic_schedule *found)
{
  const struct wf_ir_insn *test
      = wf_def_by (wf_ir_guard (found->test->last), WF_IR_SETP);
  const struct wf_ir_operand *start
      = &test->operands[wf_marks (found->marks, &test->operands[1]) ? 1 : 2];
  uint64_t chunk;

  return wf_ir_bytes (test->opcode->type) == 8
         || (wf_ir_bytes (test->opcode->type) == 4
             && value_for_second (region, start, 0, &chunk)
             && chunk <= MAX_CHUNK);
}

const uint8_t *
wf_spmd_find_cyclic_loop (struct wf_spmd *spmd, struct wf_spmd_region *region)
{
  if (drop_single_case (region))
    wf_fold (region->body);

  struct cyclic_schedule found = find_cyclic (region, region->body);
  if (found.stray || !way_round (&found))
    wf_spmd_refuse (spmd, region->body,
                    found.stray  ? found.stray
                    : found.test ? found.test->last
                                 : NULL,
                    WF_REASON_SEES_NUMBERS);
  region->schedule.has_cyclic_loop = true;
  region->schedule.may_overflow = !has_room (region, &found);
  return found.marks;
}

void
wf_spmd_skip_cyclic_loop (const struct wf_spmd_region *region,
                          struct wf_ir_body *body)
{
  struct cyclic_schedule found = find_cyclic (region, body);

  wf_ir_end_with_jump (body, found.test, way_round (&found));
  wf_spmd_assume_numbers (region, body, wf_ir_integer (0), wf_ir_integer (1));
}
