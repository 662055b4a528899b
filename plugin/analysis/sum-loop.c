/* Matching the loop of a sum, by following a wrong guess once round it.  */

#include "analysis/sum-loop.h"

#include "analysis/def-use.h"

enum
{
  MAX_STEPS = 96, /* Instructions in the loop.  */
  MAX_REGISTERS = 6 * MAX_STEPS,
  MAX_SKIPS = 4 /* Branches that keep idle threads from the addition.  */
};

/* What a register holds, on the way round.  */

enum role
{
  UNSEEN,
  OTHER, /* Something that the guess has no part in.  */
  GUESS,
  NEW,
  FOUND,
  FOUND_LOW, /* A 64-bit register is shuffled in halves.  */
  FOUND_HIGH,
  ZERO,
  ONE
};

struct holding
{
  const struct wf_ir_reg *reg;
  enum role role;
  bool fixed; /* The loop depends on it, so it must not change.  */
};

struct sum_matcher
{
  struct wf_sum_loop *sum;
  unsigned bytes, steps;
  struct holding holdings[MAX_REGISTERS + 1];
  size_t count;
  bool tested; /* A branch has been decided by the comparison.  */

  /* The last store to the buffer through which GCC broadcasts a condition.  */
  const struct wf_ir_operand *sent_to;
  enum role sent;
};

/* When there is no room, the last holding stands for any register, and the
   match fails in the end.  */

static struct holding *
holding_of (struct sum_matcher *matcher, const struct wf_ir_reg *reg)
{
  for (size_t i = 0; i < matcher->count; i++)
    if (matcher->holdings[i].reg == reg)
      return &matcher->holdings[i];

  struct holding *holding = &matcher->holdings[matcher->count];
  *holding = (struct holding){ .reg = reg };
  matcher->count += matcher->count < MAX_REGISTERS;
  return holding;
}

/* Return the role of OPERAND, which the loop reads.  */

static enum role
use (struct sum_matcher *matcher, const struct wf_ir_operand *operand)
{
  if (operand->kind != WF_IR_REGISTER)
    return OTHER;

  struct holding *holding = holding_of (matcher, operand->reg);
  if (holding->role <= OTHER)
    *holding = (struct holding){ operand->reg, OTHER, true };
  return holding->role;
}

/* Give ROLE to the result INDEX of INSN, if that may change.  */

static bool
set (struct sum_matcher *matcher, const struct wf_ir_insn *insn, size_t index,
     enum role role)
{
  const struct wf_ir_operand *result = &insn->operands[index];

  if (result->kind != WF_IR_REGISTER || result->reg->vector > 1)
    return false;

  struct holding *holding = holding_of (matcher, result->reg);
  holding->role = role;
  return !holding->fixed;
}

/* Return whether INSN copies all the bits of the variable.  */

static bool
is_copy (const struct sum_matcher *matcher, const struct wf_ir_insn *insn)
{
  return wf_is_move (insn)
         && wf_ir_bytes (insn->opcode->type) == matcher->bytes;
}

/* Return whether INSN adds to the guess, or takes from it, with the rounding of
   a native atomic.  */

static bool
match_addition (struct sum_matcher *matcher, const struct wf_ir_insn *insn)
{
  struct wf_sum_loop *sum = matcher->sum;
  enum wf_ir_op op = wf_ir_op (insn);

  if ((op != WF_IR_ADD && op != WF_IR_SUB) || sum->add
      || insn->opcode->modifiers
      || wf_ir_bytes (insn->opcode->type) != matcher->bytes)
    return false;

  size_t side = op == WF_IR_ADD && use (matcher, &insn->operands[2]) == GUESS;
  sum->add = insn;
  sum->addend = insn->operands[2 - side];
  return use (matcher, &insn->operands[1 + side]) == GUESS
         && use (matcher, &sum->addend) == OTHER;
}

/* Match INSN, which comes before the compare-and-swap in its block.  */

static bool
match_preparation (struct sum_matcher *matcher, const struct wf_ir_insn *insn)
{
  bool from_guess = false;

  if (wf_ir_op (insn) >= WF_IR_OPEN || wf_ir_op (insn) == WF_IR_MEMBAR)
    return true;
  if (wf_has_effect (insn) || wf_ir_is_guarded (insn) || insn->results != 1)
    return false;
  WF_EACH_INPUT (input, insn)
    from_guess |= use (matcher, input) > OTHER;
  if (!from_guess)
    return insn->operands[0].kind == WF_IR_REGISTER
           && holding_of (matcher, insn->operands[0].reg)->role == UNSEEN
           && set (matcher, insn, 0, OTHER);
  if (is_copy (matcher, insn))
    return set (matcher, insn, 0, use (matcher, &insn->operands[1]));
  return match_addition (matcher, insn) && set (matcher, insn, 0, NEW);
}

/* INSN is the first to compare the guess, its operand SIDE, with what was
   found.  */

static bool
note_test (struct sum_matcher *matcher, struct wf_ir_insn *insn, size_t side)
{
  struct wf_sum_loop *sum = matcher->sum;

  sum->test = insn;
  sum->guess = insn->operands[side];
  sum->found = insn->operands[3 - side];
  for (size_t i = 0; i < matcher->count; i++)
    {
      const struct holding *holding = &matcher->holdings[i];

      if (holding->role != GUESS && holding->role != NEW)
        continue;
      if (sum->copy_count == WF_MAX_SUM_COPIES)
        return false;
      sum->copies[sum->copy_count].reg = (struct wf_ir_reg *) holding->reg;
      sum->copies[sum->copy_count++].is_new = holding->role == NEW;
    }
  return insn->block == sum->cas->block;
}

/* Match INSN, which tests what was found or passes that test on.  */

static bool
match_test (struct sum_matcher *matcher, struct wf_ir_insn *insn)
{
  const struct wf_ir_opcode *opcode = insn->opcode;
  enum role roles[3] = { UNSEEN };
  uint64_t in[3] = { 0 }, value;
  bool known = true;

  if (insn->results != 1 || insn->count > 4)
    return false;
  for (size_t i = 0; i + 1 < insn->count; i++)
    {
      const struct wf_ir_operand *input = &insn->operands[i + 1];

      roles[i] = use (matcher, input);
      in[i] = wf_ir_is_constant (input) ? input->bits : roles[i] == ONE;
      known
          &= !input->negated && (wf_ir_is_constant (input) || roles[i] >= ZERO);
    }
  if (known)
    return wf_ir_compute (opcode, in, &value) && value <= 1
           && set (matcher, insn, 0, value ? ONE : ZERO);

  size_t side = roles[1] == GUESS;
  return opcode->op == WF_IR_SETP && insn->count == 3 && roles[side] == GUESS
         && roles[!side] == FOUND && wf_ir_kind (opcode->from) != WF_IR_FLOAT
         && wf_ir_bytes (opcode->from) == matcher->bytes
         && (opcode->compare == WF_IR_EQUAL
             || opcode->compare == (WF_IR_LESS | WF_IR_GREATER))
         && (matcher->sum->test || note_test (matcher, insn, side + 1))
         && set (matcher, insn, 0, opcode->compare == WF_IR_EQUAL ? ZERO : ONE);
}

/* Return whether INSN is a step in handing one lane's value to the others.
   Outside 'simd', OpenMP does that with what was found, under a guard.  */

static bool
is_broadcast (const struct wf_ir_insn *insn)
{
  return (wf_ir_op (insn) == WF_IR_SHFL && insn->results == 1
          && insn->opcode->modifiers & WF_IR_INDEXED)
         || (wf_ir_op (insn) == WF_IR_MOV && insn->count == 3
             && insn->opcode->vector == 1);
}

static bool
match_broadcast (struct sum_matcher *matcher, const struct wf_ir_insn *insn)
{
  enum role role = use (matcher, &insn->operands[insn->results]);

  if (use (matcher, wf_ir_guard (insn)) != OTHER)
    return false;
  if (wf_ir_op (insn) != WF_IR_MOV)
    return role >= FOUND && set (matcher, insn, 0, role);
  if (insn->results == 2)
    return role == FOUND && set (matcher, insn, 0, FOUND_LOW)
           && set (matcher, insn, 1, FOUND_HIGH);
  return role == FOUND_LOW && use (matcher, &insn->operands[2]) == FOUND_HIGH
         && set (matcher, insn, 0, FOUND);
}

/* Match INSN, which is no branch and runs after a wrong guess.  */

static bool
match_retry (struct sum_matcher *matcher, struct wf_ir_insn *insn)
{
  const struct wf_ir_operand *address = wf_ir_address (insn);
  enum wf_ir_op op = wf_ir_op (insn);

  if (op >= WF_IR_OPEN || op == WF_IR_BAR || op == WF_IR_MEMBAR)
    return true;
  if (is_broadcast (insn))
    return match_broadcast (matcher, insn);
  if (wf_ir_is_guarded (insn)
      || (address && (insn->count != 2 || use (matcher, address) != OTHER)))
    return false;
  if (op == WF_IR_ST)
    {
      matcher->sent_to = address;
      matcher->sent = use (matcher, &insn->operands[1]);
      return matcher->sent >= ZERO && !matcher->tested;
    }
  if (op == WF_IR_LD)
    return matcher->sent_to && matcher->sent_to->reg == address->reg
           && matcher->sent_to->bits == address->bits
           && set (matcher, insn, 0, matcher->sent);
  if (is_copy (matcher, insn) && use (matcher, &insn->operands[1]) != OTHER)
    return set (matcher, insn, 0, use (matcher, &insn->operands[1]));
  return op < WF_IR_MERGE && match_test (matcher, insn);
}

/* Return where BLOCK's branch leads after a wrong guess, or null.  */

static struct wf_ir_block *
follow_branch (struct sum_matcher *matcher, const struct wf_ir_block *block)
{
  const struct wf_ir_operand *guard = wf_ir_guard (block->last);

  if (wf_ir_successor_count (block) != 2)
    return wf_ir_successor_count (block) ? wf_ir_successor (block, 0) : NULL;

  enum role role = use (matcher, guard);
  if (role < ZERO)
    return NULL;
  matcher->tested |= !holding_of (matcher, guard->reg)->fixed;
  return wf_ir_successor (block, (role == ONE) == guard->negated);
}

/* Return whether a wrong guess comes back to the start of its block, and only
   because it was wrong.  */

static bool
comes_back (struct sum_matcher *matcher)
{
  struct wf_ir_insn *insn = matcher->sum->cas->next;

  for (; matcher->steps++ < MAX_STEPS; insn = insn->next)
    {
      while (!insn->next && matcher->steps++ < MAX_STEPS)
        {
          struct wf_ir_block *next = follow_branch (matcher, insn->block);

          if (!next)
            return false;
          if (next == matcher->sum->cas->block)
            return matcher->tested && matcher->sum->test;
          insn = next->first;
        }
      if (!insn->next || !match_retry (matcher, insn))
        return false;
    }
  return false;
}

/* OpenACC's idle threads branch round BLOCK.  Note which way the others go.  */

static void
note_skips (struct sum_matcher *matcher, const struct wf_ir_block *block)
{
  for (int i = 0; i < MAX_SKIPS && block->predecessor_count == 1; i++)
    {
      const struct wf_ir_block *before = block->predecessors[0];
      const struct wf_ir_operand *guard = wf_ir_guard (before->last);
      bool taken = wf_ir_successor (before, 0) == block;

      if (guard->kind == WF_IR_REGISTER
          && wf_ir_successor (before, 0) != wf_ir_successor (before, 1))
        *holding_of (matcher, guard->reg)
            = (struct holding){ guard->reg,
                                taken != guard->negated ? ONE : ZERO, true };
      block = before;
    }
}

/* Return what CAS expects, as its block starts.  */

static const struct wf_ir_operand *
find_guess (const struct wf_ir_insn *cas)
{
  const struct wf_ir_operand *guess = &cas->operands[2];
  const struct wf_ir_insn *insn = cas->previous;

  for (int i = 0; insn && i < MAX_STEPS; i++, insn = insn->previous)
    if (wf_is_move (insn) && insn->operands[0].reg == guess->reg)
      guess = &insn->operands[1];
  return guess;
}

bool
wf_match_sum_loop (struct wf_ir_insn *cas, struct wf_sum_loop *sum)
{
  struct sum_matcher matcher
      = { .sum = sum, .bytes = wf_ir_bytes (cas->opcode->type) };

  *sum = (struct wf_sum_loop){ .cas = cas };
  if (!wf_is_cas (cas) || cas->count != 4
      || (matcher.bytes != 4 && matcher.bytes != 8))
    return false;

  const struct wf_ir_operand *guess = find_guess (cas);
  if (guess->kind != WF_IR_REGISTER)
    return false;
  holding_of (&matcher, guess->reg)->role = GUESS;
  for (struct wf_ir_insn *insn = cas->block->first; insn != cas;
       insn = insn->next)
    if (matcher.steps++ > MAX_STEPS || !match_preparation (&matcher, insn))
      return false;
  if (use (&matcher, wf_ir_guard (cas)) != OTHER
      || use (&matcher, &cas->operands[1]) != OTHER
      || use (&matcher, &cas->operands[2]) != GUESS
      || use (&matcher, &cas->operands[3]) != NEW
      || !set (&matcher, cas, 0, FOUND))
    return false;
  note_skips (&matcher, cas->block);
  return comes_back (&matcher) && use (&matcher, guess) == FOUND
         && matcher.count < MAX_REGISTERS;
}
