/* Following the number and the count of teams or threads through a region.

   GCC merges a program's own calls for them with its own, so each use must be
   shown to be part of a schedule.  With no chunk size, that is

       q = n / count;  r = n % count;
       if (number < r) { q++; r = 0; }
       start = q * number + r;

   and the loop runs q iterations from start.  With a chunk size, the number
   only gives the first values of a loop's induction variables and the test
   before it, and the count only their steps.  */

#include "passes/spmd/spmd.h"

/* The part that a register plays in a schedule with no chunk size.  */

enum role
{
  NO_ROLE,
  NUMBER,
  COUNT,
  QUOTIENT,  /* Or that plus one.  */
  MULTIPLE,  /* The quotient times the count.  */
  REMAINDER, /* Or zero in its place.  */
  TEST,
  LENGTH, /* The last two are a chunk's, and may be used in any way.  */
  PRODUCT
};

static bool
asks (const struct wf_spmd_region *region, const struct wf_ir_insn *insn,
      enum role role)
{
  static const char *const names[2][2]
      = { { "omp_get_thread_num", "omp_get_num_threads" },
          { "omp_get_team_num", "omp_get_num_teams" } };

  return wf_ir_op (insn) == WF_IR_CALL && insn->results == 1
         && wf_ir_calls (insn, names[region->of_teams][role == COUNT]);
}

bool
wf_spmd_asks_number (const struct wf_spmd_region *region,
                     const struct wf_ir_insn *insn)
{
  return asks (region, insn, NUMBER) || asks (region, insn, COUNT);
}

static bool
is_constant (const struct wf_ir_operand *operand, uint64_t value)
{
  uint64_t bits;

  return wf_constant (operand, &bits) && bits == value;
}

static bool
are (uint8_t a, uint8_t b, enum role one, enum role other)
{
  return (a == one && b == other) || (a == other && b == one);
}

/* Return the role of a choice among the inputs of INSN, or -1.  */

static int
chosen_role (const uint8_t *roles, const struct wf_ir_insn *insn)
{
  size_t first = wf_ir_op (insn) == WF_IR_PHI ? 2 : 1;
  size_t end = wf_ir_op (insn) == WF_IR_PHI ? insn->count : 3;
  unsigned found = 0;

  for (size_t i = first; i < end; i += first)
    found |= is_constant (&insn->operands[i], 0)
                 ? 0
                 : 1u << wf_marks (roles, &insn->operands[i]);
  if (found == 1u << REMAINDER)
    return REMAINDER;
  if (!(found
        & ~(1u << NO_ROLE | 1u << QUOTIENT | 1u << LENGTH | 1u << PRODUCT)))
    return found & (1u << QUOTIENT | 1u << LENGTH) ? LENGTH : NO_ROLE;
  return -1;
}

static bool
is_free (uint8_t role)
{
  return role == NO_ROLE || role >= LENGTH;
}

/* Return the role of what INSN gives, or -1 if it is no part of a schedule and
   yet uses one.  */

static int
role_of (const uint8_t *roles, const struct wf_ir_insn *insn)
{
  const struct wf_ir_opcode *opcode = insn->opcode;
  const struct wf_ir_operand *in = insn->operands + insn->results;
  size_t count = insn->count - insn->results;
  uint8_t a = count > 0 ? wf_marks (roles, &in[0]) : NO_ROLE;
  uint8_t b = count > 1 ? wf_marks (roles, &in[1]) : NO_ROLE;
  uint8_t c = count > 2 ? wf_marks (roles, &in[2]) : NO_ROLE;
  bool uses_none = true;

  WF_EACH_INPUT (input, insn)
    uses_none &= is_free (wf_marks (roles, input));
  if (uses_none)
    return NO_ROLE;
  if (wf_ir_kind (opcode->type) == WF_IR_FLOAT
      || opcode->modifiers & ~(uint32_t) WF_IR_UNI)
    return -1;
  switch (opcode->op)
    {
    case WF_IR_CVT:
      return a <= COUNT && wf_ir_bytes (opcode->type) >= 4
                     && wf_ir_bytes (opcode->from) >= 4
                 ? a
                 : -1;
    case WF_IR_DIV:
    case WF_IR_REM:
      return a != NO_ROLE || b != COUNT ? -1
             : opcode->op == WF_IR_DIV  ? QUOTIENT
                                        : REMAINDER;
    case WF_IR_ADD:
      if (a == QUOTIENT && is_constant (&in[1], 1))
        return QUOTIENT;
      return are (a, b, PRODUCT, REMAINDER) ? NO_ROLE : -1;
    case WF_IR_SUB:
      return a == NO_ROLE && b == MULTIPLE ? REMAINDER : -1;
    case WF_IR_MUL:
    case WF_IR_MAD:
      if (opcode->op == WF_IR_MUL && are (a, b, QUOTIENT, COUNT))
        return MULTIPLE;
      return (are (a, b, QUOTIENT, NUMBER) || are (a, b, LENGTH, NUMBER))
                     && (c == NO_ROLE || c == REMAINDER)
                 ? PRODUCT
                 : -1;
    case WF_IR_SETP:
      return are (a, b, NUMBER, REMAINDER) && count == 2
                     && (opcode->compare
                         & (WF_IR_LESS | WF_IR_EQUAL | WF_IR_GREATER))
                            == (opcode->compare & WF_IR_EQUAL
                                    ? WF_IR_EQUAL
                                          | (a == NUMBER ? WF_IR_GREATER
                                                         : WF_IR_LESS)
                                : a == NUMBER ? WF_IR_LESS
                                              : WF_IR_GREATER)
                 ? TEST
                 : -1;
    case WF_IR_SELP:
      return c == TEST ? chosen_role (roles, insn) : -1;
    case WF_IR_PHI:
      return chosen_role (roles, insn);
    case WF_IR_BRA:
      return wf_marks (roles, wf_ir_guard (insn)) == TEST ? NO_ROLE : -1;
    default:
      return -1;
    }
}

/* The roles in one copy of a region.  */

struct block_schedules
{
  uint8_t *roles;
  unsigned divisions, tests;
  struct wf_ir_insn *division; /* The last.  */
  struct wf_ir_insn *stray;    /* The first use that has no role.  */
};

static struct block_schedules
find_roles (const struct wf_spmd_region *region, struct wf_ir_body *body)
{
  struct block_schedules found
      = { .roles = WF_NEW (body->arena, uint8_t, body->reg_ids) };

  wf_cfg_analyze (body);
  WF_EACH_IN_ORDER (block, body)
    WF_EACH_INSN (insn, block)
      {
        int role = asks (region, insn, NUMBER)  ? NUMBER
                   : asks (region, insn, COUNT) ? COUNT
                                                : role_of (found.roles, insn);

        if (role < 0 && !found.stray)
          found.stray = insn;
        if (role <= 0 || insn->operands[0].kind != WF_IR_REGISTER)
          continue;
        found.roles[insn->operands[0].reg->id] = (uint8_t) role;
        found.tests += role == TEST;
        if (wf_ir_op (insn) == WF_IR_DIV)
          {
            found.divisions++;
            found.division = insn;
          }
      }

  /* A loop's phi was met before the values that come round to it.  */
  WF_EACH_IN_ORDER (block, body)
    WF_EACH_PHI (phi, block)
      if (!found.stray && role_of (found.roles, phi) < 0)
        found.stray = phi;
  return found;
}

/* What a value depends on.  The first two are lost at a loop's phis.  */

enum
{
  ON_NUMBER = 1,
  ON_COUNT = 2,
  ON_STEP = 4, /* On the count, through anything.  */
  ON_LOOP = 8  /* On a phi that depends on the number or the count.  */
};

static uint8_t
cyclic_marks (const struct wf_ir_insn *insn, const uint8_t *marks, void *data)
{
  uint8_t inputs = wf_input_marks (marks, insn);

  if (asks (data, insn, NUMBER))
    return ON_NUMBER;
  if (asks (data, insn, COUNT))
    return ON_COUNT | ON_STEP;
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
          && asks (region, wf_def (&insn->operands[1]), COUNT)
          && is_constant (&insn->operands[2], 1)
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
    return block->loop == found->loop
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

static uint8_t
length_marks (const struct wf_ir_insn *insn, const uint8_t *marks, void *data)
{
  uint8_t role = wf_marks (data, insn->operands);

  if (role == LENGTH || role == QUOTIENT)
    return true;
  return role == NO_ROLE && wf_ir_op (insn) < WF_IR_LD
         && wf_input_marks (marks, insn);
}

/* MARKS has what depends on the length of a chunk.  */

static void
follow_length (struct wf_spmd_region *region, const uint8_t *marks)
{
  uint64_t offset;

  WF_EACH_BLOCK (block, region->body)
    WF_EACH_INSN (insn, block)
      {
        if (wf_ir_op (insn) == WF_IR_ST && wf_input_marks (marks, insn)
            && region->frame
            && wf_base_variable (insn->operands, &offset) == region->frame)
          region->schedule.passes_chunk = true;
        for (size_t i = 1; wf_ir_op (insn) == WF_IR_MIN && i < 3; i++)
          if (block->loop && wf_marks (marks, &insn->operands[i])
              && wf_def_by (&insn->operands[i], WF_IR_PHI))
            insn->flags |= WF_SPMD_CUTS_ROW;
      }
}

void
wf_spmd_find_schedule (struct wf_spmd *spmd, struct wf_spmd_region *region)
{
  struct wf_ir_body *body = region->body;
  struct block_schedules blocks = find_roles (region, body);

  if (!blocks.stray && blocks.tests >= blocks.divisions)
    {
      region->schedule.block_loops = blocks.divisions;
      follow_length (region,
                     wf_spread_marks (body, length_marks, blocks.roles));
      return;
    }
  if (blocks.divisions)
    wf_spmd_refuse (spmd, body, blocks.stray ? blocks.stray : blocks.division,
                    WF_REASON_SEES_NUMBERS);

  if (drop_single_case (region))
    wf_fold (body);

  struct cyclic_schedule cyclic = find_cyclic (region, body);
  if (cyclic.stray || !way_round (&cyclic))
    wf_spmd_refuse (spmd, body,
                    cyclic.stray  ? cyclic.stray
                    : cyclic.test ? cyclic.test->last
                                  : NULL,
                    WF_REASON_SEES_NUMBERS);
  region->schedule.has_cyclic_loop = true;
  follow_length (region, cyclic.marks);
}

void
wf_spmd_assume_numbers (const struct wf_spmd_region *region,
                        struct wf_ir_body *body, struct wf_ir_operand number,
                        struct wf_ir_operand count)
{
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (asks (region, insn, NUMBER))
        wf_ir_replace (body, insn, number);
      else if (asks (region, insn, COUNT))
        wf_ir_replace (body, insn, count);
}

/* Give each block loop of BODY the quotient LENGTH and no remainder, and give
   the team or thread the number that INDEX holds.  */

static void
assume_length (const struct wf_spmd_region *region, struct wf_ir_body *body,
               const uint8_t *roles, uint64_t length,
               struct wf_ir_operand index)
{
  uint64_t result;

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      {
        enum wf_ir_op op = wf_ir_op (insn);
        uint8_t role = insn->results && op != WF_IR_UNKNOWN
                           ? wf_marks (roles, insn->operands)
                           : NO_ROLE;

        if (role == QUOTIENT && op == WF_IR_DIV)
          wf_ir_replace (body, insn, wf_ir_integer (length));
        else if (role == REMAINDER)
          wf_ir_replace (body, insn, wf_ir_integer (0));
        else if (role == TEST
                 && wf_ir_compute (insn->opcode, (uint64_t[3]){ 0 }, &result))
          wf_ir_replace (body, insn, wf_ir_integer (result));
        else if (role == PRODUCT)
          insn->operands[wf_marks (roles, &insn->operands[1]) == NUMBER ? 1 : 2]
              = index;
      }
  wf_spmd_assume_numbers (region, body, wf_ir_integer (0), wf_ir_integer (1));
}

void
wf_spmd_assume_idle (const struct wf_spmd_region *region,
                     struct wf_ir_body *body)
{
  if (region->schedule.has_cyclic_loop)
    {
      struct cyclic_schedule cyclic = find_cyclic (region, body);

      wf_ir_end_with_jump (body, cyclic.test, way_round (&cyclic));
      wf_spmd_assume_numbers (region, body, wf_ir_integer (0),
                              wf_ir_integer (1));
    }
  else
    assume_length (region, body, find_roles (region, body).roles, 0,
                   wf_ir_integer (0));
}

void
wf_spmd_assume_one (const struct wf_spmd_region *region,
                    struct wf_ir_body *body)
{
  struct block_schedules blocks = find_roles (region, body);
  struct wf_ir_cursor at = wf_ir_before (body, blocks.division);
  wf_ir_type type = blocks.division->opcode->type;
  struct wf_ir_operand index
      = WF_VALUE (&at, "<iteration>", type, blocks.division->operands[1]);

  index.reg->limit
      = (wf_ir_mask (type) >> (wf_ir_kind (type) == WF_IR_SIGNED)) - 1;
  assume_length (region, body, blocks.roles, 1, index);
}

/* GCC passes the loop by if it has no iterations, and the count that it would
   have divided may then be anything.  */

void
wf_spmd_count_iterations (const struct wf_spmd_region *region,
                          struct wf_ir_expression *expression)
{
  struct wf_ir_body *body = region->body;
  const struct wf_ir_insn *division = find_roles (region, body).division;
  wf_ir_type type = division->opcode->type;
  int count = wf_expression_of (expression, body, &division->operands[1]);
  int zero
      = wf_expression_append (expression, (struct wf_expression_step){ 0 });

  for (const struct wf_ir_block *block = division->block;
       block->dominator && count >= 0 && zero >= 0; block = block->dominator)
    {
      const struct wf_ir_operand *guard = wf_ir_guard (block->dominator->last);
      struct wf_ir_operand plain = wf_ir_plain (*guard);
      int test = block->predecessor_count == 1 && guard->kind
                     ? wf_expression_of (expression, body, &plain)
                     : -1;
      bool if_true
          = (wf_ir_successor (block->dominator, 0) == block) != guard->negated;

      if (test >= 0)
        count = wf_expression_append (
            expression,
            (struct wf_expression_step){ wf_ir_spell (body->ir, "selp", type),
                                         { (uint8_t) (if_true ? count : zero),
                                           (uint8_t) (if_true ? zero : count),
                                           (uint8_t) test },
                                         0 });
    }
  if (count < 0 || zero < 0
      || wf_expression_append (expression,
                               (struct wf_expression_step){
                                   wf_ir_spell (body->ir, "cvt.s64", type),
                                   { (uint8_t) count },
                                   0 })
             != (int) expression->count - 1)
    expression->count = 0;
}
