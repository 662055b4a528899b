/* Matching the updates that GCC makes with atomics and with libatomic.  */

#include "passes/reduction/reduction.h"

#include "support/text.h"

struct wf_ir_insn *
wf_emit_update (struct wf_ir_body *body, struct wf_ir_insn *model,
                const struct wf_ir_opcode *update, struct wf_ir_operand address,
                struct wf_ir_operand value, struct wf_ir_reg *old)
{
  struct wf_ir_cursor at = wf_ir_before (body, model);

  if (address.kind == WF_IR_SYMBOL)
    address = wf_ir_at (wf_ir_emit_address (&at, address.symbol), address.bits);
  else if (model->opcode->space == WF_PTX_SHARED)
    address = wf_ir_at (
        WF_VALUE (&at, "cvta.shared", WF_IR_U64, wf_ir_plain (address)),
        address.bits);
  value = wf_ir_plain (value);
  if (wf_ir_kind (update->type) != WF_IR_FLOAT)
    value = wf_ir_emit_convert (&at, wf_update_type (update), update->type,
                                value);

  struct wf_ir_operand operands[] = { wf_ir_use (old), address, value };
  struct wf_ir_insn *insn
      = wf_ir_emit (&at, update, !!old, 2 + !!old, operands + !old);
  insn->flags = model->flags;
  *wf_ir_guard (insn) = *wf_ir_guard (model);
  return insn;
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
  return wf_ir_op (insn) == WF_IR_ATOM
         && !(insn->opcode->modifiers & ~(uint32_t) WF_IR_CAS)
         && wf_is_common_address (insn);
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
                      wf_ir_at (call->operands[2], 0), call->operands[3], NULL);
      return true;
    }
  return false;
}

static bool
accesses_slot (const struct wf_ir_insn *insn, enum wf_ir_op op,
               const struct wf_cas_loop *loop)
{
  uint64_t slot, offset;
  const struct wf_ir_symbol *frame
      = wf_base_variable (&loop->swap->operands[3], &slot);

  return frame && !frame->object && wf_ir_op (insn) == op && insn->count == 2
         && wf_ir_bytes (insn->opcode->type) == wf_ir_bytes (loop->type)
         && wf_base_variable (wf_ir_address (insn), &offset) == frame
         && offset == slot;
}

bool
wf_read_swap (struct wf_ir_insn *swap, struct wf_cas_loop *loop)
{
  if (!is_plain_atomic (swap) || !wf_is_cas (swap))
    return false;
  *loop = (struct wf_cas_loop){ .swap = swap,
                                .address = swap->operands[1],
                                .expected = &swap->operands[2],
                                .desired = &swap->operands[3],
                                .type = swap->opcode->type };
  return true;
}

/* Likewise for a CALL of libatomic.  */

static bool
read_swap_call (struct wf_ir_insn *call, struct wf_cas_loop *loop)
{
  unsigned size = libatomic_size (call, "__atomic_compare_exchange");

  if (!size || !is_relaxed (call, 3, 5))
    return false;
  *loop = (struct wf_cas_loop){ .swap = call,
                                .address = wf_ir_at (call->operands[2], 0),
                                .desired = &call->operands[4],
                                .type = (wf_ir_type) (WF_IR_BITS | size) };
  for (loop->put = call->previous; loop->put && wf_is_pure (loop->put);)
    loop->put = loop->put->previous;
  for (loop->get = call->next; wf_is_pure (loop->get);)
    loop->get = loop->get->next;
  if (!loop->put || !accesses_slot (loop->put, WF_IR_ST, loop)
      || !accesses_slot (loop->get, WF_IR_LD, loop))
    return false;
  loop->expected = &loop->put->operands[1];
  return true;
}

static bool
match_native (struct wf_ir_body *body, struct wf_ir_insn *insn)
{
  const struct wf_ir_opcode *opcode = insn->opcode;

  if (!is_plain_atomic (insn) || opcode->operation == WF_IR_MOV
      || wf_ir_kind (opcode->type) == WF_IR_FLOAT)
    return false;
  wf_emit_update (
      body, insn,
      wf_update_opcode (body->ir, opcode->operation, false,
                        opcode->operation == WF_IR_MIN
                                || opcode->operation == WF_IR_MAX
                            ? opcode->type
                            : wf_ir_as (WF_IR_UNSIGNED, opcode->type)),
      insn->operands[1], insn->operands[2], NULL);
  return true;
}

/* Put an update in place of INSN, if it can be proved to make one.  */

static bool
match (struct wf_ir_body *body, struct wf_ir_insn *insn)
{
  struct wf_users users = wf_find_uses (body);
  bool unused = is_unused (&users, insn);
  struct wf_cas_loop loop;

  if (wf_ir_is_guarded (insn))
    return false;
  if (unused && (match_fetch (body, insn) || match_native (body, insn)))
    {
      wf_ir_remove (insn);
      return true;
    }
  if (!(wf_read_swap (insn, &loop) || (unused && read_swap_call (insn, &loop)))
      || !wf_match_cas_loop (body, &loop) || loop.captured)
    return false;
  wf_replace_cas_loop (body, &loop);
  return true;
}

struct wf_ir_insn **
wf_list_atomics (struct wf_ir_body *body)
{
  struct wf_ir_insn **list = WF_NEW (body->arena, struct wf_ir_insn *, 1);
  size_t count = 0, room = 1;

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      {
        const struct wf_ir_symbol *callee = wf_ir_callee (insn);

        if (wf_ir_op (insn) != WF_IR_ATOM
            && !(callee && wf_starts_with (callee->name, "__atomic_")))
          continue;
        wf_arena_reserve (body->arena, &list, &room, count + 2,
                          sizeof (void *));
        list[count++] = insn;
      }
  return list;
}

bool
wf_match_updates (struct wf_ir_body *body)
{
  bool changed = false;

  wf_cfg_analyze (body);
  for (struct wf_ir_insn **insn = wf_list_atomics (body); *insn; insn++)
    changed |= match (body, *insn);
  if (changed)
    wf_simplify (body);
  if (!wf_match_locked_updates (body, WF_LOCK_LIBGOMP))
    return changed;
  wf_simplify (body);
  return true;
}
