/* Matching the updates that GCC makes with atomics.  The general form is

       again:  guess = phi (anything, found);
               found = compare_and_swap (address, guess, f (guess));
               if (found != guess) goto again;

   If the loop does nothing else, and nothing after it reads its values, then it
   only replaces the variable x with f (x), at one instant.  */

#include "passes/reduction/reduction.h"

#include "support/text.h"

void
wf_emit_update (struct wf_ir_body *body, struct wf_ir_insn *model,
                const struct wf_ir_opcode *update, struct wf_ir_operand address,
                struct wf_ir_operand value)
{
  struct wf_ir_cursor at = wf_ir_before (body, model);

  if (address.kind == WF_IR_SYMBOL)
    address = wf_ir_at (wf_ir_emit_address (&at, address.symbol), address.bits);
  value = wf_ir_plain (value);
  if (wf_ir_kind (update->type) != WF_IR_FLOAT)
    value = wf_ir_emit_convert (&at, wf_update_type (update), update->type,
                                value);
  wf_ir_emit (&at, update, 0, WF_OPERANDS (address, value))->flags
      = model->flags;
}

static bool
is_unused (const struct wf_users *users, const struct wf_ir_insn *insn)
{
  return !insn->results || insn->operands[0].kind != WF_IR_REGISTER
         || !wf_use_count (users, insn->operands[0].reg);
}

static bool
is_plain_atomic (const struct wf_ir_insn *insn)
{
  const struct wf_ir_operand *address = wf_ir_address (insn);

  return wf_ir_op (insn) == WF_IR_ATOM && !wf_ir_is_guarded (insn)
         && !(insn->opcode->modifiers & ~(uint32_t) WF_IR_CAS)
         && (address->kind == WF_IR_REGISTER
                 ? insn->opcode->space == WF_PTX_GENERIC
                 : address->kind == WF_IR_SYMBOL
                       && insn->opcode->space == WF_PTX_GLOBAL);
}

/* Return whether the arguments of CALL from FIRST on are zero, which as orders
   of memory are relaxed.  It must have COUNT.  */

static bool
is_relaxed (const struct wf_ir_insn *call, size_t first, size_t count)
{
  uint64_t order;

  if (call->results != 1 || call->count != count + 2 || wf_ir_is_guarded (call)
      || call->operands[2].kind != WF_IR_REGISTER)
    return false;
  for (size_t i = first; i < count; i++)
    if (!wf_constant (&call->operands[i + 2], &order) || order)
      return false;
  return true;
}

/* GCC calls libatomic for a variable of one or two bytes.  Return that size if
   CALL is of its function NAME, and otherwise 0.  */

static unsigned
libatomic_size (const struct wf_ir_insn *call, const char *name)
{
  const struct wf_ir_symbol *callee = wf_ir_callee (call);

  if (!callee || !wf_starts_with (callee->name, name))
    return 0;

  const char *size = callee->name + strlen (name);
  return strcmp (size, "_1") == 0 ? 1 : strcmp (size, "_2") == 0 ? 2 : 0;
}

static bool
match_fetch (struct wf_ir_body *body, struct wf_ir_insn *call)
{
  static const struct
  {
    const char *name;
    enum wf_ir_op operation;
  } fetches[] = { { "__atomic_fetch_add", WF_IR_ADD },
                  { "__atomic_fetch_and", WF_IR_AND },
                  { "__atomic_fetch_or", WF_IR_OR },
                  { "__atomic_fetch_xor", WF_IR_XOR } };

  for (size_t i = 0; i < sizeof fetches / sizeof *fetches; i++)
    {
      unsigned size = libatomic_size (call, fetches[i].name);

      if (!size || !is_relaxed (call, 2, 3))
        continue;
      wf_emit_update (body, call,
                      wf_update_opcode (body->ir, fetches[i].operation, false,
                                        (wf_ir_type) (WF_IR_UNSIGNED | size)),
                      wf_ir_at (call->operands[2], 0), call->operands[3]);
      return true;
    }
  return false;
}

/* The swap of a loop, whether an instruction or a call of libatomic.  The call
   takes the guess from a slot in the frame, and leaves there what it found.  */

struct cas_loop
{
  struct wf_ir_insn *swap, *put, *get;
  struct wf_ir_operand address;
  const struct wf_ir_operand *expected, *desired, *found;
  wf_ir_type type;
  struct wf_ir_insn *guess;
};

static bool
accesses_slot (const struct wf_ir_insn *insn, enum wf_ir_op op,
               const struct cas_loop *loop)
{
  uint64_t slot, offset;
  const struct wf_ir_symbol *frame
      = wf_base_variable (&loop->swap->operands[3], &slot);

  return frame && !frame->object && wf_ir_op (insn) == op && insn->count == 2
         && wf_ir_bytes (insn->opcode->type) == wf_ir_bytes (loop->type)
         && wf_base_variable (wf_ir_address (insn), &offset) == frame
         && offset == slot;
}

static bool
read_swap (struct wf_ir_insn *swap, const struct wf_users *users,
           struct cas_loop *loop)
{
  const struct wf_ir_operand *operands = swap->operands;
  unsigned size = libatomic_size (swap, "__atomic_compare_exchange");

  *loop = (struct cas_loop){ .swap = swap };
  if (is_plain_atomic (swap) && swap->opcode->modifiers & WF_IR_CAS)
    {
      loop->address = operands[1];
      loop->expected = &operands[2];
      loop->desired = &operands[3];
      loop->found = &operands[0];
      loop->type = swap->opcode->type;
      return true;
    }
  if (!size || !is_relaxed (swap, 3, 5) || !is_unused (users, swap))
    return false;

  loop->type = (wf_ir_type) (WF_IR_BITS | size);
  for (loop->put = swap->previous; loop->put && wf_is_pure (loop->put);)
    loop->put = loop->put->previous;
  for (loop->get = swap->next; wf_is_pure (loop->get);)
    loop->get = loop->get->next;
  if (!loop->put || !accesses_slot (loop->put, WF_IR_ST, loop)
      || !accesses_slot (loop->get, WF_IR_LD, loop))
    return false;
  loop->address = wf_ir_at (operands[2], 0);
  loop->expected = &loop->put->operands[1];
  loop->desired = &operands[4];
  loop->found = &loop->get->operands[0];
  return true;
}

/* Return the block that LOOP leaves for when its swap has succeeded, or null if
   its one branch does not say so.  A boolean is masked as it is read.  */

static struct wf_ir_block *
success (const struct cas_loop *loop)
{
  const struct wf_ir_block *block = loop->swap->block;
  const struct wf_ir_operand *guard = wf_ir_guard (block->last);
  const struct wf_ir_insn *test = wf_def_by (guard, WF_IR_SETP);
  unsigned bytes = wf_ir_bytes (loop->type);

  if (!test || test->count != 3 || wf_ir_successor_count (block) != 2
      || wf_ir_kind (test->opcode->type) == WF_IR_FLOAT
      || wf_ir_bytes (test->opcode->type) < bytes)
    return NULL;

  bool equal = test->opcode->compare == WF_IR_EQUAL;
  const struct wf_ir_operand *a
      = wf_unconverted (&test->operands[1], bytes, true);
  const struct wf_ir_operand *b
      = wf_unconverted (&test->operands[2], bytes, true);
  if ((!equal && test->opcode->compare != (WF_IR_LESS | WF_IR_GREATER))
      || !(wf_def (a) == loop->guess
               ? wf_same_value (b, loop->found)
               : wf_def (b) == loop->guess && wf_same_value (a, loop->found)))
    return NULL;

  struct wf_ir_block *exit = wf_ir_successor (block, equal == guard->negated);
  return wf_in_loop (exit, block)
                 || !wf_in_loop (
                     wf_ir_successor (block, equal != guard->negated), block)
             ? NULL
             : exit;
}

/* Return whether the loop of HEADER does nothing but LOOP's swap, with the last
   value found, and keeps its values to itself.  */

static bool
only_retries (struct wf_ir_body *body, const struct wf_ir_block *header,
              const struct cas_loop *loop, const struct wf_users *users,
              const uint8_t *dependent)
{
  for (uint32_t i = 0; i < header->predecessor_count; i++)
    if (wf_in_loop (header->predecessors[i], header)
        && !wf_same_value (
            wf_unconverted (
                wf_ir_phi_input (loop->guess, header->predecessors[i]),
                wf_ir_bytes (loop->type), true),
            loop->found))
      return false;
  for (uint32_t place = header->rank - 1; place < body->order_count; place++)
    {
      const struct wf_ir_block *block = body->order[place];

      if (!wf_in_loop (block, header))
        continue;
      if (block != header && wf_ir_successor_count (block) != 1)
        return false;
      WF_EACH_INSN (insn, block)
        {
          if (!wf_is_pure (insn) && wf_ir_op (insn) != WF_IR_BRA
              && insn != loop->swap && insn != loop->guess && insn != loop->put
              && insn != loop->get)
            return false;
          WF_EACH_RESULT (result, insn)
            for (uint32_t i = 0; wf_marks (dependent, result)
                                 && i < wf_use_count (users, result->reg);
                 i++)
              if (!wf_in_loop (wf_user (users, result->reg, i)->block, header))
                return false;
        }
    }
  return true;
}

static bool
is_guess (const struct wf_ir_insn *def, const void *data)
{
  return def == ((const struct cas_loop *) data)->guess;
}

static bool
match_loop (struct wf_ir_body *body, struct wf_ir_insn *swap,
            const struct wf_users *users, uint8_t *dependent)
{
  struct wf_ir_block *block = swap->block, *exit;
  struct cas_loop loop;

  if (block->loop != block || !read_swap (swap, users, &loop))
    return false;
  loop.guess = wf_def_by (
      wf_unconverted (loop.expected, wf_ir_bytes (loop.type), false),
      WF_IR_PHI);
  if (!loop.guess || loop.guess->block != block || !(exit = success (&loop)))
    return false;

  WF_EACH_INSN (insn, block)
    WF_EACH_RESULT (result, insn)
      if (result->kind == WF_IR_REGISTER)
        dependent[result->reg->id]
            = !wf_is_pure (insn) || wf_input_marks (dependent, insn);

  struct wf_update_form form = { loop.type, is_guess, &loop, dependent, false };
  const struct wf_ir_opcode *update
      = !wf_marks (dependent, &loop.address)
                && only_retries (body, block, &loop, users, dependent)
            ? wf_classify_update (body->ir, &form, loop.desired)
            : NULL;
  WF_EACH_INSN (insn, block)
    WF_EACH_RESULT (result, insn)
      if (result->kind == WF_IR_REGISTER)
        dependent[result->reg->id] = false;
  if (!update)
    return false;

  wf_emit_update (body, swap, update, loop.address, *loop.desired);
  wf_ir_replace (body, loop.guess, wf_ir_integer (wf_update_identity (update)));
  wf_ir_end_with_jump (body, block, exit);
  if (loop.put)
    wf_ir_remove (loop.put);
  return true;
}

/* Put an update before INSN, if one can take its place.  */

static bool
match (struct wf_ir_body *body, struct wf_ir_insn *insn,
       const struct wf_users *users, uint8_t *dependent)
{
  const struct wf_ir_opcode *opcode = insn->opcode;

  if (opcode->op == WF_IR_CALL && is_unused (users, insn)
      && match_fetch (body, insn))
    return true;
  if (!is_plain_atomic (insn) || opcode->operation == WF_IR_MOV)
    return match_loop (body, insn, users, dependent);
  if (!is_unused (users, insn) || wf_ir_kind (opcode->type) == WF_IR_FLOAT)
    return false;
  wf_emit_update (
      body, insn,
      wf_update_opcode (body->ir, opcode->operation, false,
                        opcode->operation == WF_IR_MIN
                                || opcode->operation == WF_IR_MAX
                            ? opcode->type
                            : wf_ir_as (WF_IR_UNSIGNED, opcode->type)),
      insn->operands[1], insn->operands[2]);
  return true;
}

bool
wf_match_updates (struct wf_ir_body *body)
{
  struct wf_users users = { 0 };
  uint8_t *dependent = NULL;
  bool changed = false, locks = false;

  WF_EACH_BLOCK (block, body)
    for (struct wf_ir_insn *insn = block->first; insn; insn = insn->next)
      {
        const struct wf_ir_symbol *callee = wf_ir_callee (insn);

        locks |= wf_ir_calls (insn, "GOMP_atomic_start");
        if (wf_ir_op (insn) != WF_IR_ATOM
            && !(callee && wf_starts_with (callee->name, "__atomic_")))
          continue;
        if (!dependent)
          {
            users = wf_find_uses (body);
            dependent = WF_NEW (body->arena, uint8_t, body->reg_ids);
          }
        if (!match (body, insn, &users, dependent))
          continue;
        wf_ir_replace (body, insn,
                       (struct wf_ir_operand){ .kind = WF_IR_UNDEFINED });

        /* The registers that were added are in neither table.  */
        dependent = NULL;
        changed = true;
      }
  if (changed)
    wf_simplify (body);
  if (!locks || !wf_match_locked_updates (body))
    return changed;
  wf_simplify (body);
  return true;
}
