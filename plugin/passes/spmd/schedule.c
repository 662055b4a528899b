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
  LENGTH, /* Or the end.  The last two are a chunk's, and may have any use.  */
  START
};

bool
wf_spmd_asks (const struct wf_spmd_region *region,
              const struct wf_ir_insn *insn, enum wf_spmd_query query)
{
  static const char *const names[2][2]
      = { { "omp_get_thread_num", "omp_get_num_threads" },
          { "omp_get_team_num", "omp_get_num_teams" } };

  return wf_ir_op (insn) == WF_IR_CALL && insn->results == 1
         && wf_ir_calls (insn, names[region->of_teams][query]);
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
    found |= wf_is_number (&insn->operands[i], 0)
                 ? 0
                 : 1u << wf_marks (roles, &insn->operands[i]);
  if (found == 1u << REMAINDER)
    return REMAINDER;
  if (!(found & ~(1u << NO_ROLE | 1u << QUOTIENT | 1u << LENGTH | 1u << START)))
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
    return opcode->op == WF_IR_CVT ? a : NO_ROLE;
  if (wf_ir_kind (opcode->type) == WF_IR_FLOAT
      || opcode->modifiers & ~(uint32_t) WF_IR_UNI)
    return -1;
  switch (opcode->op)
    {
    case WF_IR_CVT:
      /* The threads of a block could not be counted in one byte.  */
      return wf_ir_bytes (opcode->type) > 1 && wf_ir_bytes (opcode->from) > 1
                 ? a
                 : -1;
    case WF_IR_DIV:
    case WF_IR_REM:
      return a != NO_ROLE || b != COUNT ? -1
             : opcode->op == WF_IR_DIV  ? QUOTIENT
                                        : REMAINDER;
    case WF_IR_ADD:
      if (a == QUOTIENT && wf_is_number (&in[1], 1))
        return QUOTIENT;
      return are (a, b, START, REMAINDER)  ? START
             : are (a, b, START, QUOTIENT) ? LENGTH
                                           : -1;
    case WF_IR_SUB:
      return a == NO_ROLE && b == MULTIPLE ? REMAINDER : -1;
    case WF_IR_MUL:
    case WF_IR_MAD:
      if (opcode->op == WF_IR_MUL && are (a, b, QUOTIENT, COUNT))
        return MULTIPLE;
      return (are (a, b, QUOTIENT, NUMBER) || are (a, b, LENGTH, NUMBER))
                     && (c == NO_ROLE || c == REMAINDER)
                 ? START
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
  bool narrow;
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
        int role = wf_spmd_asks (region, insn, WF_SPMD_NUMBER) ? NUMBER
                   : wf_spmd_asks (region, insn, WF_SPMD_COUNT)
                       ? COUNT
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
            found.narrow |= wf_ir_bytes (insn->opcode->type) < 4;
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
      region->schedule.is_narrow = blocks.narrow;
      follow_length (region,
                     wf_spread_marks (body, length_marks, blocks.roles));
      return;
    }
  if (blocks.divisions)
    wf_spmd_refuse (spmd, body, blocks.stray ? blocks.stray : blocks.division,
                    WF_REASON_SEES_NUMBERS);

  follow_length (region, wf_spmd_find_cyclic_loop (spmd, region));
}

void
wf_spmd_assume_numbers (const struct wf_spmd_region *region,
                        struct wf_ir_body *body, struct wf_ir_operand number,
                        struct wf_ir_operand count)
{
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_spmd_asks (region, insn, WF_SPMD_NUMBER))
        wf_ir_replace (body, insn, number);
      else if (wf_spmd_asks (region, insn, WF_SPMD_COUNT))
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
        else if (role == START && (op == WF_IR_MUL || op == WF_IR_MAD))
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
    wf_spmd_skip_cyclic_loop (region, body);
  else
    assume_length (region, body, find_roles (region, body).roles, 0,
                   wf_ir_integer (0));
}

void
wf_spmd_assume_one (const struct wf_spmd_region *region,
                    struct wf_ir_body *body)
{
  struct block_schedules blocks = find_roles (region, body);
  WF_ASSUME (blocks.division);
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
                          struct wf_expression *expression)
{
  struct wf_ir_body *body = region->body;
  const struct wf_ir_insn *division = find_roles (region, body).division;
  WF_ASSUME (division);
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
