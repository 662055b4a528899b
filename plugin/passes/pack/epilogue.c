/* One update for each block, in place of one for each of its gangs.

   An update is put off to the kernel's end if nothing that its gang does
   afterwards could tell, and no other gang may be waiting for it.  There the
   first thread makes each for all the gangs, in their old order, which is one
   of the orders that they could have had.  */

#include "passes/pack/pack.h"

enum
{
  SLOT_BYTES = 8
};

/* A variable that is the same for every gang: OFFSET bytes into VARIABLE or, if
   that is null, into what the argument at SLOT points to.  */

struct common_place
{
  struct wf_ir_symbol *variable;
  uint64_t slot, offset;
};

static bool
find_place (const struct wf_ir_body *body, const struct wf_ir_insn *update,
            struct common_place *place)
{
  const struct wf_ir_operand *base
      = wf_base_in_any_lane (update->operands, &place->offset);
  const struct wf_ir_insn *load = wf_def_by (base, WF_IR_LD);

  place->variable = NULL;
  if (load)
    return load->results == 1 && wf_ir_bytes (load->opcode->type) == 8
           && wf_loads_argument (body, load, &place->slot);
  place->variable = wf_base_variable (update->operands, &place->offset);
  return place->variable && place->variable->variable.space == WF_PTX_GLOBAL;
}

static struct wf_ir_operand
emit_place (const struct wf_ir_cursor *at, const struct common_place *place)
{
  struct wf_ir_operand block;

  if (place->variable)
    return wf_ir_at (wf_ir_emit_address (at, place->variable), place->offset);
  block = WF_VALUE (at, "ld.param", WF_IR_U64,
                    wf_ir_at (wf_ir_name (at->body->symbols[0]), 0));
  return wf_ir_at (
      WF_VALUE (at, "ld", WF_IR_U64, wf_ir_at (block, place->slot)),
      place->offset);
}

struct place_search
{
  const struct wf_ir_body *body;
  const struct common_place *place;
};

/* Return whether an input of INSN is made from the address of the place.  */

static bool
is_given_place (const struct wf_ir_insn *insn, const uint8_t *marks,
                const struct common_place *place)
{
  WF_EACH_INPUT (input, insn)
    if (input->kind == WF_IR_SYMBOL && input->symbol == place->variable)
      return true;
  return wf_input_marks (marks, insn);
}

static uint8_t
points_to_place (const struct wf_ir_insn *insn, const uint8_t *marks,
                 void *data)
{
  const struct place_search *search = data;
  uint64_t slot;

  if (wf_ir_op (insn) != WF_IR_LD)
    return is_given_place (insn, marks, search->place);
  return !search->place->variable
         && wf_loads_argument (search->body, insn, &slot)
         && slot == search->place->slot;
}

/* Return whether a gang may be waiting for PLACE to change.  It would then
   never come to the barrier at which the others of its block make that change.
 */

static bool
is_watched (struct wf_ir_body *body, const struct common_place *place)
{
  const uint8_t *marks = wf_spread_marks (
      body, points_to_place, &(struct place_search){ body, place });

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if ((wf_ir_op (insn) == WF_IR_CALL
           || (block->loop && insn->results && wf_ir_op (insn) >= WF_IR_LD
               && (wf_ir_op (insn) <= WF_IR_RED || wf_is_update (insn))))
          && is_given_place (insn, marks, place))
        return true;
  return false;
}

/* Return whether an update that comes before INSN can come after it, or after
   the kernel's end if INSN is put off too.  */

static bool
can_pass (struct wf_ir_body *body, const struct wf_ir_insn *insn)
{
  enum wf_ir_op op = wf_ir_op (insn);
  struct common_place place;

  if (wf_is_update (insn))
    return !insn->results && !wf_ir_is_guarded (insn)
           && wf_is_for_first_lane (insn->block)
           && find_place (body, insn, &place) && !is_watched (body, &place);
  return op <= WF_IR_PHI || wf_is_pure (insn) || op == WF_IR_SHFL
         || op == WF_IR_BAR || op == WF_IR_BRA || op >= WF_IR_OPEN
         || (op == WF_IR_RET && !insn->next)
         || wf_loads_argument (body, insn, &place.slot);
}

/* Set the mark of each update that can be put off, and return their number.
   None is in a loop.  */

static size_t
mark_last_updates (struct wf_ir_body *body)
{
  bool *quiet = WF_NEW (body->arena, bool, body->block_ids);
  size_t count = 0;

  for (uint32_t place = body->order_count; place-- > 0;)
    {
      struct wf_ir_block *block = body->order[place];
      bool passes = true;

      for (unsigned i = 0; i < wf_ir_successor_count (block); i++)
        passes &= quiet[wf_ir_successor (block, i)->id];
      for (struct wf_ir_insn *insn = block->last; insn; insn = insn->previous)
        {
          passes = passes && can_pass (body, insn);
          insn->mark = passes && wf_is_update (insn);
          count += insn->mark;
        }
      quiet[block->id] = passes;
    }
  return count;
}

/* The places in the epilogue, each of which is at the end of a block.  */

struct epilogue
{
  struct wf_ir_cursor start;   /* The kernel's, for every warp.  */
  struct wf_ir_cursor send;    /* The first lane of each warp of several.  */
  struct wf_ir_cursor combine; /* The first warp, once all have sent.  */
  struct wf_ir_cursor update;  /* The first thread, in any block.  */
  struct wf_ir_operand slots;  /* The warp's place in shared memory.  */
  struct wf_ir_symbol *buffer;
  uint64_t offset;
};

/* Return the value of a gang that does not make UPDATE.  A minimum or maximum
   ignores a NaN, whereas an infinity would replace one in the variable.  */

static uint64_t
no_value (const struct wf_ir_opcode *update)
{
  return wf_orders_floats (update) ? wf_ir_mask (update->type) / 2
                                   : wf_update_identity (update);
}

static void
put_off (struct epilogue *epilogue, struct wf_ir_insn *insn)
{
  struct wf_ir_body *body = epilogue->start.body;
  const struct wf_ir_opcode *update = insn->opcode;
  wf_ir_type type = wf_ir_as (WF_IR_BITS, wf_update_type (update));
  struct wf_ir_operand total = wf_ir_use (wf_ir_new_reg (body, type));
  struct wf_ir_operand identity = wf_ir_integer (no_value (update));
  struct wf_ir_cursor at = wf_ir_before (body, insn);
  struct common_place place;

  find_place (body, insn, &place);
  wf_ir_emit_move (&epilogue->start, total.reg, identity);
  wf_ir_emit_move (&at, total.reg, insn->operands[1]);
  wf_ir_remove (insn);

  WF_EFFECT (&epilogue->send, "st.shared", type,
             wf_ir_at (epilogue->slots, epilogue->offset), total);
  for (uint64_t warp = 1; warp < WF_PACKED_GANGS; warp++)
    wf_ir_emit_move (
        &epilogue->combine, total.reg,
        wf_emit_combine (
            &epilogue->combine, update, total,
            WF_VALUE (&epilogue->combine, "ld.shared", type,
                      wf_ir_at (wf_ir_name (epilogue->buffer),
                                epilogue->offset + warp * SLOT_BYTES))));
  epilogue->offset += (uint64_t) WF_PACKED_GANGS * SLOT_BYTES;

  /* A logical operator makes 1 of any value that is true.  */
  epilogue->update.location = insn->location;
  insn = wf_ir_emit (
      &epilogue->update, update, 0,
      WF_OPERANDS (emit_place (&epilogue->update, &place), total));
  if (!wf_update_is_logical (update))
    {
      at = wf_ir_before (body, insn);
      *wf_ir_guard (insn) = WF_VALUE (&at, "setp.ne", type, total, identity);
    }
}

static struct wf_ir_cursor
new_block (struct wf_ir_body *body)
{
  return (struct wf_ir_cursor){ .body = body,
                                .block = wf_ir_new_block (body, NULL) };
}

/* Branch to YES if SPECIAL is VALUE, and otherwise to NO.  */

static void
emit_test (const struct wf_ir_cursor *at, enum wf_ir_special special,
           uint32_t value, struct wf_ir_block *yes, struct wf_ir_block *no)
{
  wf_ir_emit_branch (at,
                     WF_VALUE (at, "setp.ne", WF_IR_U32,
                               wf_ir_emit_special (at, special),
                               wf_ir_integer (value)),
                     no, yes);
}

struct wf_ir_block *
wf_pack_share_epilogue (struct wf_ir_body *body)
{
  size_t count = mark_last_updates (body);

  if (!count)
    return NULL;

  struct wf_ir_cursor join = new_block (body), several = new_block (body);
  struct epilogue epilogue
      = { .start = wf_ir_start (body, body->first), .send = new_block (body) };
  struct wf_ir_cursor wait = new_block (body);
  epilogue.combine = new_block (body);
  struct wf_ir_cursor one_lane = new_block (body);
  epilogue.update = new_block (body);
  struct wf_ir_cursor end = new_block (body);

  epilogue.buffer = wf_ir_new_array (
      body, WF_PTX_SHARED, count * WF_PACKED_GANGS * SLOT_BYTES, SLOT_BYTES);
  epilogue.slots = WF_VALUE (&epilogue.send, "mad.wide", WF_IR_U32,
                             wf_ir_emit_special (&epilogue.send, WF_IR_TID_Y),
                             wf_ir_integer (SLOT_BYTES),
                             WF_VALUE (&epilogue.send, "mov", WF_IR_U64,
                                       wf_ir_name (epilogue.buffer)));
  WF_EACH_IN_ORDER (block, body)
    {
      WF_EACH_INSN (insn, block)
        if (insn->mark)
          put_off (&epilogue, insn);
      if (wf_ir_op (block->last) == WF_IR_RET)
        wf_ir_end_with_jump (body, block, join.block);
    }

  emit_test (&join, WF_IR_NTID_Y, 1, one_lane.block, several.block);
  emit_test (&several, WF_IR_TID_X, 0, epilogue.send.block, wait.block);
  wf_ir_emit_jump (&epilogue.send, wait.block);
  WF_EFFECT (&wait, "bar.warp.sync", 0, wf_ir_integer (UINT32_MAX));
  WF_EFFECT (&wait, "bar.sync", 0, wf_ir_integer (0));
  emit_test (&wait, WF_IR_TID_Y, 0, epilogue.combine.block, end.block);
  wf_ir_emit_jump (&epilogue.combine, one_lane.block);
  emit_test (&one_lane, WF_IR_TID_X, 0, epilogue.update.block, end.block);
  wf_ir_emit_jump (&epilogue.update, end.block);
  wf_ir_emit_bare (&end, "ret");
  return join.block;
}
