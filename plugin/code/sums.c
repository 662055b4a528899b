/* Matching the compare-and-swap loop of a sum, and replacing its swap.

   GCC ends a reduction, and updates a floating-point variable atomically, so:

       again:  new = guess + addend;
               found = swap (address, guess, new);
               if (found != guess) { guess = found; goto again; }

   Only the swap is replaced:

               found = atomic_add (address, addend);
               guess = found;
               new = guess + addend;

   Each register then holds what it would if the first guess had been right.  So
   the loop ends at once, and code that captures the old or the new value needs
   no change.  That is sound if a wrong guess has no effect but to correct it,
   which the match proves by following the loop once round.  */

#include "code/sums.h"

enum
{
  MAX_LOOP = 96 /* Instructions.  */
};

/* What a register holds, on the way round.  */

enum role
{
  UNSEEN,
  FIXED,   /* The loop depends on it, so it must not change.  */
  SCRATCH, /* The loop has set it, and not from the guess.  */
  GUESS,
  NEW,
  FOUND,
  ZERO, /* These two come from the comparison, after a wrong guess.  */
  ONE
};

struct matcher
{
  const struct wf_body *body;
  struct
  {
    uint32_t name;
    enum role role;
  } registers[(WF_INSN_OPERANDS + 1) * MAX_LOOP + 1];
  size_t count;

  /* The last store to the broadcast buffer.  */
  const struct wf_insn_operand *sent_to;
  enum role sent;
};

static enum role *
role_slot (struct matcher *matcher, uint32_t name)
{
  for (size_t i = 0; i < matcher->count; i++)
    if (matcher->registers[i].name == name)
      return &matcher->registers[i].role;
  matcher->registers[matcher->count].name = name;
  matcher->registers[matcher->count].role = UNSEEN;
  return &matcher->registers[matcher->count++].role;
}

/* Return the role of NAME, which the loop reads.  */

static enum role
use (struct matcher *matcher, uint32_t name)
{
  if (name == WF_NO_INDEX)
    return FIXED;

  enum role *role = role_slot (matcher, name);
  if (*role == UNSEEN || *role == SCRATCH)
    *role = FIXED;
  return *role;
}

/* Give ROLE to the first operand of INSN, if that may change.  */

static bool
set (struct matcher *matcher, const struct wf_insn *insn, enum role role)
{
  if (insn->operands[0].name == WF_NO_INDEX)
    return false;

  enum role *slot = role_slot (matcher, insn->operands[0].name);
  if (*slot == FIXED)
    return false;
  *slot = role;
  return true;
}

/* Return whether INSN copies all the bits that SWAP works on.  */

static bool
is_copy (const struct wf_insn *insn, const struct wf_insn *swap)
{
  return wf_span_starts (insn->opcode, "mov.") && insn->op == WF_INSN_MOV
         && insn->guard == WF_NO_INDEX && !insn->operands[1].value
         && (insn->type & WF_INSN_SIZE) == swap->type;
}

/* Return whether INSN adds to the guess, or takes from it, with the rounding of
   a native atomic.  If so, note it in SUM.  */

static bool
match_addition (struct matcher *matcher, const struct wf_insn *insn,
                struct wf_cas_loop *sum)
{
  enum role left = use (matcher, insn->operands[1].name);
  enum role right = use (matcher, insn->operands[2].name);

  if (sum->add || (insn->type & WF_INSN_SIZE) != sum->swap->type
      || wf_span_size (insn->opcode) != sizeof "add.f32" - 1)
    return false;
  if (left == GUESS && right == FIXED
      && (insn->op == WF_INSN_ADD || insn->op == WF_INSN_SUB))
    sum->addend = &insn->operands[2];
  else if (left == FIXED && right == GUESS && insn->op == WF_INSN_ADD)
    sum->addend = &insn->operands[1];
  else
    return false;
  sum->add = insn;
  return sum->addend->constant || sum->addend->name != WF_NO_INDEX;
}

/* Match INSN, which comes before the swap.  */

static bool
match_step (struct matcher *matcher, const struct wf_insn *insn,
            struct wf_cas_loop *sum)
{
  bool from_guess = false;

  if (insn->op == WF_INSN_BARRIER)
    return wf_span_starts (insn->opcode, "membar.");
  if (insn->op > WF_INSN_LOAD || insn->guard != WF_NO_INDEX)
    return false;
  for (unsigned i = 1; i <= wf_insn_inputs (insn->op); i++)
    {
      if (insn->operands[i].name == WF_NO_INDEX && !insn->operands[i].constant)
        return false;
      from_guess |= use (matcher, insn->operands[i].name) != FIXED;
    }
  if (!from_guess)
    return insn->operands[0].name != WF_NO_INDEX
           && *role_slot (matcher, insn->operands[0].name) == UNSEEN
           && set (matcher, insn, SCRATCH);

  if (sum->step_count == WF_MAX_SUM_STEPS)
    return false;
  sum->steps[sum->step_count++] = insn;
  if (is_copy (insn, sum->swap))
    return set (matcher, insn, use (matcher, insn->operands[1].name));
  return match_addition (matcher, insn, sum) && set (matcher, insn, NEW);
}

static bool
match_swap (struct matcher *matcher, const struct wf_cas_loop *sum)
{
  const struct wf_insn *swap = sum->swap;

  return use (matcher, swap->guard) == FIXED && swap->operands[1].address
         && use (matcher, swap->operands[1].name) == FIXED
         && use (matcher, swap->operands[2].name) == GUESS
         && use (matcher, swap->operands[3].name) == NEW
         && set (matcher, swap, FOUND);
}

/* Store in *VALUE the 0 or 1 that OPERAND holds, if it is known.  */

static bool
truth (struct matcher *matcher, const struct wf_insn_operand *operand,
       uint64_t *value)
{
  enum role role = use (matcher, operand->name);

  *value = operand->constant ? operand->value : role == ONE;
  return operand->constant || role == ZERO || role == ONE;
}

/* Match INSN, which tests the swap's result or passes that test on.  */

static bool
match_test (struct matcher *matcher, const struct wf_insn *insn,
            const struct wf_insn *swap)
{
  enum role left = use (matcher, insn->operands[1].name);
  enum role right = use (matcher, insn->operands[2].name);
  uint64_t in[3] = { 0 }, value;

  if ((insn->op == WF_INSN_EQ || insn->op == WF_INSN_NE)
      && ((left == GUESS && right == FOUND)
          || (left == FOUND && right == GUESS)))
    return (insn->from & ~WF_INSN_SIGNED) == swap->type
           && set (matcher, insn, insn->op == WF_INSN_NE ? ONE : ZERO);

  for (unsigned i = 0; i < wf_insn_inputs (insn->op); i++)
    if (!truth (matcher, &insn->operands[i + 1], &in[i]))
      return false;
  return wf_insn_compute (insn->op, insn->type, insn->from, in, &value)
         && value <= 1 && set (matcher, insn, value ? ONE : ZERO);
}

/* Match INSN, which is no branch and runs after a wrong guess.  */

static bool
match_retry (struct matcher *matcher, const struct wf_insn *insn,
             const struct wf_insn *swap)
{
  const struct wf_insn_operand *from = &insn->operands[1];

  switch (insn->op)
    {
    case WF_INSN_SHUFFLE:
    case WF_INSN_BARRIER:
    case WF_INSN_SKIP:
    case WF_INSN_LABEL:
      return true;
    case WF_INSN_SEND:
      matcher->sent_to = &insn->operands[0];
      matcher->sent = use (matcher, from->name);
      return matcher->sent >= ZERO;
    case WF_INSN_RECEIVE:
      return matcher->sent_to && matcher->sent_to->name == from->name
             && matcher->sent_to->value == from->value
             && set (matcher, insn, matcher->sent);
    default:
      if (insn->op >= WF_INSN_LOAD || insn->guard != WF_NO_INDEX)
        return false;
      if (is_copy (insn, swap) && use (matcher, from->name) != FIXED)
        return set (matcher, insn, use (matcher, from->name));
      return match_test (matcher, insn, swap);
    }
}

/* Follow a wrong guess from the instruction AT for at most STEPS.  Return
   whether it comes back to START, and only because it was wrong.  */

static bool
comes_back (struct matcher *matcher, uint32_t at, uint32_t start,
            const struct wf_insn *swap, unsigned steps)
{
  const struct wf_body *body = matcher->body;
  bool tested = false;

  for (; at != start; at++)
    {
      if (at == body->count || !steps--)
        return false;

      const struct wf_insn *insn = &body->insns[at];
      if (insn->op != WF_INSN_BRANCH)
        {
          if (!match_retry (matcher, insn, swap))
            return false;
          continue;
        }

      enum role guard = ONE;
      if (insn->guard != WF_NO_INDEX)
        {
          if ((guard = use (matcher, insn->guard)) < ZERO)
            return false;
          tested = true;
        }
      if ((guard == ONE) != insn->negated)
        at = body->names[insn->operands[0].name].definition;
    }
  return tested;
}

/* Return the name that holds, as the instruction START begins, what the swap at
   AT expects.  */

static uint32_t
find_guess (const struct wf_body *body, uint32_t start, uint32_t at)
{
  uint32_t name = body->insns[at].operands[2].name;

  while (at-- > start)
    if (wf_insn_result (&body->insns[at]) == name)
      name = body->insns[at].operands[1].name;
  return name;
}

bool
wf_sum_match (struct wf_flow *flow, uint32_t at, struct wf_cas_loop *sum)
{
  const struct wf_body *body = &flow->body;
  const struct wf_insn *swap = &body->insns[at];
  uint32_t start = at;

  if (swap->op != WF_INSN_SWAP || (swap->type != 4 && swap->type != 8))
    return false;

  /* All that leads to the swap must be run by the same threads.  */
  while (start && body->insns[start - 1].op < WF_INSN_SKIP)
    if (at - --start > MAX_LOOP / 4)
      return false;

  uint32_t guess = find_guess (body, start, at);
  if (guess == WF_NO_INDEX)
    return false;

  struct matcher matcher = { .body = body };
  *sum = (struct wf_cas_loop){ .swap = swap,
                               .last = swap,
                               .guess = body->names[guess].text };
  *role_slot (&matcher, guess) = GUESS;
  for (uint32_t i = start; i < at; i++)
    if (!match_step (&matcher, &body->insns[i], sum))
      return false;

  /* Outside 'simd', one lane of an OpenMP thread swaps and tells the rest.  */
  while (++at < body->count && body->insns[at].op == WF_INSN_SHUFFLE)
    sum->last = &body->insns[at];

  return match_swap (&matcher, sum)
         && comes_back (&matcher, at, start, swap, MAX_LOOP / 2)
         && use (&matcher, guess) == FOUND;
}
