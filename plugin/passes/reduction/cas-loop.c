/* Compare-and-swap loops.  The general form is

       again:  guess = phi (anything, found);
               found = compare_and_swap (address, guess, f (guess));
               if (found != guess) goto again;

   Where one thread acts for its warp or its block, the others branch round the
   swap, and GCC broadcasts what was found or the result of the test.  So the
   loop is matched by following a wrong guess once round it.  If that changes
   nothing but the guess, the loop only replaces the variable x with f (x), at
   one instant, and the first guess may be taken to have been right.  */

#include "passes/reduction/reduction.h"

enum
{
  MAX_SKIPS = 4 /* Branches that keep idle threads from the swap.  */
};

/* What a register holds, on the way round.  */

enum role
{
  INVARIANT,
  STALE, /* Something made of the wrong guess.  */
  FOUND,
  FOUND_LOW, /* A 64-bit register is shuffled in halves.  */
  FOUND_HIGH,
  ZERO,
  ONE
};

static enum role
role_of (const struct wf_cas_loop *loop, const struct wf_ir_operand *operand)
{
  return wf_marks (loop->roles, operand);
}

static bool
set_role (struct wf_cas_loop *loop, const struct wf_ir_operand *result,
          enum role role)
{
  if (result->kind == WF_IR_REGISTER)
    loop->roles[result->reg->id] = role;
  return true;
}

static const struct wf_ir_operand *
unconverted (const struct wf_cas_loop *loop,
             const struct wf_ir_operand *operand)
{
  /* A boolean is masked as it is read.  */
  return wf_unconverted (operand, wf_ir_bytes (loop->type), true);
}

/* Return whether INSN is the comparison of the guess with what was found.  */

static bool
follow_test (struct wf_cas_loop *loop, struct wf_ir_insn *insn)
{
  const struct wf_ir_opcode *opcode = insn->opcode;

  if (opcode->op != WF_IR_SETP || insn->count != 3 || loop->test
      || insn->block != loop->swap->block
      || wf_ir_kind (opcode->type) == WF_IR_FLOAT
      || wf_ir_bytes (opcode->type) < wf_ir_bytes (loop->type)
      || (opcode->compare != WF_IR_EQUAL
          && opcode->compare != (WF_IR_LESS | WF_IR_GREATER)))
    return false;

  size_t side = role_of (loop, &insn->operands[1]) == FOUND ? 1 : 2;
  if (role_of (loop, &insn->operands[side]) != FOUND
      || wf_def (unconverted (loop, &insn->operands[3 - side])) != loop->guess)
    return false;
  loop->test = insn;
  loop->found = insn->operands[side];
  return set_role (loop, insn->operands,
                   opcode->compare == WF_IR_EQUAL ? ZERO : ONE);
}

/* Return whether INSN only passes on the result of that comparison.  */

static bool
follow_outcome (struct wf_cas_loop *loop, const struct wf_ir_insn *insn)
{
  uint64_t in[3] = { 0 }, value;

  if (insn->results != 1 || insn->count > 4)
    return false;
  for (size_t i = 1; i < insn->count; i++)
    {
      const struct wf_ir_operand *input = &insn->operands[i];

      if (role_of (loop, input) >= ZERO && !input->negated)
        in[i - 1] = role_of (loop, input) == ONE;
      else if (!wf_constant (input, &in[i - 1]))
        return false;
    }
  return wf_ir_compute (insn->opcode, in, &value) && value <= 1
         && set_role (loop, insn->operands, value ? ONE : ZERO);
}

/* Return whether INSN is a step in handing one lane's value to the others.
   Outside 'simd', OpenMP does that with what was found, under a guard.  */

static bool
follow_broadcast (struct wf_cas_loop *loop, const struct wf_ir_insn *insn)
{
  const struct wf_ir_operand *results = insn->operands;
  const struct wf_ir_operand *in = results + insn->results;
  enum role role = role_of (loop, in);

  if (wf_is_broadcast (insn) || wf_ir_op (insn) == WF_IR_MERGE)
    return role >= FOUND && set_role (loop, results, role);
  if (wf_ir_op (insn) != WF_IR_MOV || insn->count != 3)
    return false;
  if (insn->results == 2)
    return role == FOUND && set_role (loop, results, FOUND_LOW)
           && set_role (loop, results + 1, FOUND_HIGH);
  return role == FOUND_LOW && role_of (loop, in + 1) == FOUND_HIGH
         && set_role (loop, results, FOUND);
}

/* A block broadcasts the result of the test through shared memory.  */

static bool
follow_access (struct wf_cas_loop *loop, struct wf_ir_insn *insn)
{
  if (insn->count != 2 || role_of (loop, wf_ir_address (insn)))
    return false;
  if (wf_ir_op (insn) == WF_IR_ST)
    {
      loop->sent = insn;
      return role_of (loop, &insn->operands[1]) >= ZERO && !loop->exit;
    }
  if (loop->sent && wf_same_place (loop->sent, insn))
    return set_role (loop, insn->operands,
                     role_of (loop, &loop->sent->operands[1]));
  return !wf_has_effect (insn);
}

/* Return whether the loop may have INSN, which is no phi and no branch.  */

static bool
follow (struct wf_cas_loop *loop, struct wf_ir_insn *insn)
{
  enum wf_ir_op op = wf_ir_op (insn);

  if (insn == loop->swap || insn == loop->get)
    return set_role (loop, insn->operands, FOUND);
  if (insn == loop->put || op >= WF_IR_OPEN || op == WF_IR_MEMBAR
      || (op == WF_IR_BAR && !insn->results) || follow_broadcast (loop, insn))
    return true;
  if (wf_ir_is_guarded (insn))
    return false;
  if (!wf_is_pure (insn))
    return (op == WF_IR_LD || op == WF_IR_ST) && follow_access (loop, insn);
  if (!wf_input_marks (loop->roles, insn) || follow_test (loop, insn)
      || follow_outcome (loop, insn))
    return true;
  if (role_of (loop, unconverted (loop, insn->operands)) == FOUND)
    return set_role (loop, insn->operands, FOUND);
  WF_EACH_RESULT (result, insn)
    set_role (loop, result, STALE);
  return insn->block == loop->swap->block;
}

/* Return whether the loop may have PHI, which it comes to from FROM.  */

static bool
follow_phi (struct wf_cas_loop *loop, const struct wf_ir_insn *phi,
            const struct wf_ir_block *from)
{
  const struct wf_ir_operand *input = wf_ir_phi_input (phi, from);
  const struct wf_ir_insn *def = wf_def_by (input, WF_IR_PHI);

  if (def && def->block == phi->block)
    return def == phi;
  return set_role (loop, phi->operands,
                   role_of (loop, input) ? role_of (loop, input) : STALE);
}

/* Return where the branch that ends BLOCK leads after a wrong guess, or null.
   One that idle threads take round the swap, this thread does not.  */

static struct wf_ir_block *
follow_branch (struct wf_cas_loop *loop, struct wf_ir_block *block)
{
  const struct wf_ir_operand *guard = wf_ir_guard (block->last);
  const struct wf_ir_block *after = loop->swap->block;

  if (wf_ir_successor_count (block) != 2)
    return wf_ir_successor_count (block) ? wf_ir_successor (block, 0) : NULL;
  if (role_of (loop, guard) >= ZERO && !loop->exit)
    {
      bool taken = (role_of (loop, guard) == ONE) != guard->negated;

      loop->exiting = block;
      loop->exit = wf_ir_successor (block, taken);
      return wf_ir_successor (block, !taken);
    }
  for (int i = 0; i < MAX_SKIPS && after->predecessor_count == 1; i++)
    {
      const struct wf_ir_block *before = after->predecessors[0];

      if (wf_ir_successor_count (before) == 2 && !role_of (loop, guard)
          && wf_ir_successor (before, 0) != wf_ir_successor (before, 1)
          && wf_same_value (wf_ir_guard (before->last), guard))
        return wf_ir_successor (block, wf_ir_successor (before, 0) != after);
      after = before;
    }
  return NULL;
}

/* Return whether a wrong guess comes back to the swap's block, only because it
   was wrong, and has then been corrected.  */

static bool
comes_back (struct wf_cas_loop *loop)
{
  struct wf_ir_block *block = loop->swap->block, *next;

  set_role (loop, loop->guess->operands, STALE);
  do
    {
      WF_EACH_INSN (insn, block)
        {
          if (loop->length == WF_MAX_CAS_LOOP
              || (insn->next && wf_ir_op (insn) != WF_IR_PHI
                  && !follow (loop, insn)))
            return false;
          loop->path[loop->length++] = insn;
        }
      if (!(next = follow_branch (loop, block)))
        return false;
      WF_EACH_PHI (phi, next)
        if (!follow_phi (loop, phi, block))
          return false;
    }
  while ((block = next) != loop->swap->block);
  return loop->exit && role_of (loop, loop->guess->operands) == FOUND;
}

static bool
is_guess (const struct wf_ir_insn *def, const void *data)
{
  return def == ((const struct wf_cas_loop *) data)->guess;
}

/* Return whether anything but the loop's own steps reads what depends on the
   variable.  */

static bool
is_captured (struct wf_ir_body *body, const struct wf_cas_loop *loop)
{
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      {
        bool own = !wf_input_marks (loop->roles, insn);

        for (size_t i = 0; !own && i < loop->length; i++)
          own = loop->path[i] == insn
                && (!insn->results || role_of (loop, insn->operands));
        if (!own)
          return true;
      }
  return false;
}

bool
wf_match_cas_loop (struct wf_ir_body *body, struct wf_cas_loop *loop)
{
  struct wf_ir_insn *swap = loop->swap;

  loop->guess = wf_def_by (
      wf_unconverted (loop->expected, wf_ir_bytes (loop->type), false),
      WF_IR_PHI);
  if (!loop->guess)
    return false;
  loop->roles = WF_NEW (body->arena, uint8_t, body->reg_ids);
  if (!comes_back (loop))
    return false;

  /* The next trip may also read other phis, which the first has changed.  */
  for (struct wf_ir_insn *insn = swap->block->first; insn != swap;
       insn = insn->next)
    if (wf_ir_op (insn) != WF_IR_PHI && wf_input_marks (loop->roles, insn))
      WF_EACH_RESULT (result, insn)
        set_role (loop, result, STALE);
  if (role_of (loop, &loop->address) || role_of (loop, wf_ir_guard (swap)))
    return false;

  struct wf_update_form form
      = { loop->type, is_guess, loop, loop->roles, false };
  loop->update = wf_classify_update (body->ir, &form, loop->desired);
  loop->captured = is_captured (body, loop);
  return loop->update;
}

/* Give the registers of LOOP what they would hold at its test if the guess had
   been right.  VALUE is that of its update.  A captured sum must be the one
   that was stored, so it is never fused with a product.  */

static void
correct_guess (struct wf_ir_body *body, const struct wf_cas_loop *loop,
               struct wf_ir_operand value)
{
  struct wf_ir_cursor at = wf_ir_before (body, loop->test);
  wf_ir_type type = loop->update->type;

  value = wf_ir_kind (type) == WF_IR_FLOAT
              ? WF_VALUE (&at, "add.rn", type, loop->found, value)
              : wf_emit_combine (&at, loop->update, loop->found, value);
  wf_ir_emit_move (&at, loop->guess->operands[0].reg, loop->found);
  for (size_t i = 0; loop->path[i] != loop->test; i++)
    {
      const struct wf_ir_insn *insn = loop->path[i];

      if (!wf_is_pure (insn) || role_of (loop, insn->operands) != STALE)
        continue;
      if (wf_same_value (insn->operands, loop->desired))
        wf_ir_emit_move (&at, insn->operands[0].reg, value);
      else
        wf_ir_emit (&at, insn->opcode, insn->results, insn->count,
                    insn->operands);
    }
}

void
wf_replace_cas_loop (struct wf_ir_body *body, const struct wf_cas_loop *loop)
{
  static const struct wf_ir_operand undefined = { .kind = WF_IR_UNDEFINED };
  struct wf_ir_insn *swap = loop->swap;
  struct wf_ir_cursor at = wf_ir_start (body, swap->block);

  wf_ir_emit_move (&at, loop->guess->operands[0].reg,
                   wf_ir_integer (wf_update_identity (loop->update)));

  struct wf_ir_insn *update
      = wf_emit_update (body, swap, loop->update, loop->address, *loop->desired,
                        loop->captured ? swap->operands[0].reg : NULL);
  if (loop->captured)
    {
      correct_guess (body, loop, update->operands[2]);
      wf_ir_remove (swap);
    }
  else
    {
      /* After a guard, the shuffles are what brings the lanes together.  */
      for (size_t i = 0; i < loop->length && !wf_ir_is_guarded (swap); i++)
        if (wf_is_broadcast (loop->path[i]))
          wf_ir_replace (body, loop->path[i], undefined);
      wf_ir_replace (body, swap, undefined);
    }
  if (loop->put)
    wf_ir_remove (loop->put);
  wf_ir_replace (body, loop->test,
                 wf_ir_integer (loop->test->opcode->compare == WF_IR_EQUAL));
  wf_ir_end_with_jump (body, loop->exiting, loop->exit);
  wf_ssa_repair (body);
}
