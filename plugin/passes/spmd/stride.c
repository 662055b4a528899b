/* Making a loop of the code that runs one iteration.

   Each trip stands for another team or thread.  Those are not synchronized, so
   all of them may be taken to have run the code before the schedule already; in
   SSA form a trip then starts from the very values that it left.  Reductions
   stay in registers until the last trip.  */

#include "passes/spmd/spmd.h"

enum
{
  MAX_ROW_DEPTH = 4, /* Of the loops round a cut.  Each doubles the code.  */
  MAX_ADDRESS_DEPTH = 8
};

struct stride
{
  struct wf_spmd *spmd;
  struct wf_ir_body *body;
  struct wf_ir_block *header;
  const bool *in_trip; /* By the id of a block, below BLOCK_IDS.  */
  uint32_t block_ids;
};

static struct wf_ir_insn *
find_cut (struct wf_ir_body *body)
{
  WF_EACH_IN_ORDER (block, body)
    WF_EACH_INSN (insn, block)
      if (insn->flags & WF_SPMD_CUTS_ROW && block->loop)
        return insn;
  return NULL;
}

/* For 'simd collapse', GCC cuts a chunk into rows, and walks every later row
   even when nothing is left of the chunk.  With the first row peeled off, the
   walk folds to nothing.  */

static void
remove_row_walk (struct wf_spmd *spmd, struct wf_ir_body *body)
{
  struct wf_ir_insn *cut = find_cut (body);

  if (!cut)
    return;

  bool *walks = WF_NEW (body->arena, bool, body->block_ids);
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (insn->flags & WF_SPMD_CUTS_ROW)
        for (const struct wf_ir_block *loop = block->loop;
             loop && loop->depth <= MAX_ROW_DEPTH; loop = loop->outer_loop)
          walks[loop->id] = true;

  /* Inner loops come later in the order that there was before any peeling.  */
  struct wf_ir_block **order = body->order;
  for (uint32_t i = body->order_count; i-- > 0;)
    if (walks[order[i]->id])
      wf_peel (body, order[i]);
  wf_simplify (body);
  if ((cut = find_cut (body)))
    wf_spmd_refuse (spmd, body, cut, WF_REASON_NOT_UNDERSTOOD);
}

static struct wf_ir_insn *
find_iteration (struct wf_spmd *spmd, struct wf_ir_body *body)
{
  WF_EACH_IN_ORDER (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_ir_op (insn) == WF_IR_UNKNOWN && insn->results && !block->loop)
        return insn;
  wf_spmd_refuse (spmd, body, NULL, WF_REASON_NOT_UNDERSTOOD);
}

/* A trip could not start from the private memory that the first one found.  */

static void
check_preamble (const struct stride *stride)
{
  const uint8_t *sources = NULL;

  WF_EACH_BLOCK (block, stride->body)
    WF_EACH_INSN (insn, block)
      {
        if (stride->in_trip[block->id])
          break;
        if (wf_ir_op (insn) < WF_IR_ST || wf_ir_op (insn) >= WF_IR_UNKNOWN
            || !(insn->flags & (WF_SPMD_IN_TEAM | WF_SPMD_IN_THREAD)))
          continue;
        sources = sources ? sources : wf_spmd_mark_sources (stride->body, true);
        if (wf_ir_op (insn) != WF_IR_ST
            || wf_marks (sources, insn->operands)
                   & (WF_SPMD_PRIVATE | WF_SPMD_POINTER))
          wf_spmd_refuse (stride->spmd, stride->body, insn,
                          WF_REASON_NOT_UNDERSTOOD);
      }
}

struct wf_ir_operand
wf_spmd_emit_place (const struct wf_ir_cursor *at, bool in_grid,
                    struct wf_ir_operand *count)
{
  struct wf_ir_operand warp = wf_ir_emit_special (at, WF_IR_TID_Y);
  struct wf_ir_operand warps = wf_ir_emit_special (at, WF_IR_NTID_Y);
  struct wf_ir_operand lanes = wf_ir_integer (32);

  if (in_grid)
    {
      warp = WF_VALUE (at, "mad.lo", WF_IR_U32,
                       wf_ir_emit_special (at, WF_IR_CTAID_X), warps, warp);
      warps = WF_VALUE (at, "mul.lo", WF_IR_U32,
                        wf_ir_emit_special (at, WF_IR_NCTAID_X), warps);
    }
  *count = WF_VALUE (at, "mul.lo", WF_IR_U32, warps, lanes);
  return WF_VALUE (at, "mad.lo", WF_IR_U32, warp, lanes,
                   wf_ir_emit_special (at, WF_IR_TID_X));
}

static bool
is_in_trip (const struct stride *stride, const struct wf_ir_operand *operand)
{
  return wf_def (operand) && wf_def (operand)->block->id < stride->block_ids
         && stride->in_trip[wf_def (operand)->block->id];
}

/* Return whether OPERAND is the same in every trip, and can be worked out again
   after them.  A pointer to a reduction variable may be loaded for it.
   NOLINTBEGIN(misc-no-recursion) */

static bool
can_repeat (const struct stride *stride, const struct wf_ir_operand *operand,
            int depth)
{
  const struct wf_ir_insn *def = wf_def (operand);

  if (!is_in_trip (stride, operand))
    return true;
  if (depth == MAX_ADDRESS_DEPTH || def->results != 1 || wf_has_effect (def)
      || wf_ir_op (def) == WF_IR_PHI || wf_ir_is_guarded (def))
    return false;
  WF_EACH_INPUT (input, def)
    if (!can_repeat (stride, input, depth + 1))
      return false;
  return true;
}

static struct wf_ir_operand
repeat (const struct stride *stride, const struct wf_ir_cursor *at,
        struct wf_ir_operand operand)
{
  const struct wf_ir_insn *def = wf_def (&operand);

  if (!is_in_trip (stride, &operand))
    return operand;

  struct wf_ir_operand *operands
      = WF_NEW (at->body->arena, struct wf_ir_operand, def->count);
  for (size_t i = 1; i < def->count; i++)
    operands[i] = repeat (stride, at, def->operands[i]);
  operand.reg = wf_ir_new_reg (at->body, operand.reg->type);
  operands[0] = wf_ir_use (operand.reg);
  wf_ir_emit (at, def->opcode, 1, def->count, operands);
  return operand;
}

/* NOLINTEND(misc-no-recursion) */

static bool
is_neutral (const struct wf_ir_opcode *update,
            const struct wf_ir_operand *value)
{
  uint64_t bits;

  return wf_constant (value, &bits) && wf_update_ignores (update, bits);
}

/* Return TOTAL combined with the value of the update INSN.  Each private copy
   of the variable started from the identity, which need not be combined again.
 */

static struct wf_ir_operand
accumulate (const struct wf_ir_cursor *at, const struct wf_ir_insn *insn,
            struct wf_ir_operand total)
{
  const struct wf_ir_opcode *update = insn->opcode;
  const struct wf_ir_operand *value = &insn->operands[1];
  const struct wf_ir_insn *def;

  while ((def = wf_def_by (value, update->operation))
         && def->opcode->type == update->type
         && !(def->opcode->modifiers & ~(uint32_t) WF_IR_ROUNDED)
         && (is_neutral (update, &def->operands[1])
             || is_neutral (update, &def->operands[2])))
    value = &def->operands[is_neutral (update, &def->operands[1]) ? 2 : 1];
  if (update->operation == WF_IR_ADD && (def = wf_def_by (value, WF_IR_MAD))
      && def->opcode->type == update->type
      && is_neutral (update, &def->operands[3]))
    return wf_ir_emit_value (
        at, def->opcode,
        WF_OPERANDS (def->operands[1], def->operands[2], total));
  return wf_emit_combine (at, update, total, *value);
}

/* Keep the value of the update INSN in a register, from START on.  At *END the
   warp combines those, and one lane makes the update.  */

static void
defer (const struct stride *stride, struct wf_ir_insn *insn,
       const struct wf_ir_cursor *start, struct wf_ir_cursor *end)
{
  struct wf_ir_body *body = stride->body;
  const struct wf_ir_opcode *update = insn->opcode;
  wf_ir_type type = wf_ir_as (WF_IR_BITS, wf_update_type (update));
  struct wf_ir_reg *kept = wf_ir_new_reg (body, type);
  struct wf_ir_operand identity = wf_ir_integer (wf_update_identity (update));
  struct wf_ir_cursor at = wf_ir_before (body, insn);

  wf_ir_emit_move (start, kept, identity);
  wf_ir_emit_move (&at, kept, accumulate (&at, insn, wf_ir_use (kept)));
  wf_ir_remove (insn);

  end->location = insn->location;
  struct wf_ir_operand total
      = wf_emit_warp_total (end, update, wf_ir_use (kept));
  struct wf_ir_operand needed
      = WF_VALUE (end, "setp.eq", WF_IR_U32,
                  wf_ir_emit_special (end, WF_IR_TID_X), wf_ir_integer (0));

  /* A logical operator makes 1 of any value that is true.  */
  if (!wf_update_is_logical (update))
    needed = WF_VALUE (end, "and", WF_IR_PRED, needed,
                       WF_VALUE (end, "setp.ne", type, total, identity));

  struct wf_ir_block *lane = wf_ir_new_block (body, NULL);
  struct wf_ir_block *next = wf_ir_new_block (body, NULL);
  wf_ir_emit_branch (end, needed, lane, next);
  end->block = lane;
  wf_ir_emit (end, update, 0,
              WF_OPERANDS (repeat (stride, end, insn->operands[0]), total))
      ->flags
      = WF_SPMD_MERGES;
  wf_ir_emit_jump (end, next);
  end->block = next;
}

/* Move to AT what the header works out alike in every trip.  A load that comes
   before any store is among that: every team may have made it at the start.  */

static void
hoist_invariants (const struct stride *stride, const struct wf_ir_cursor *at)
{
  bool stored = false;

  WF_EACH_INSN (insn, stride->header)
    {
      bool invariant = wf_is_pure (insn)
                       || (wf_ir_op (insn) == WF_IR_LD && !stored
                           && !wf_has_effect (insn));

      stored |= wf_has_effect (insn) && wf_ir_op (insn) != WF_IR_UNKNOWN;
      WF_EACH_INPUT (input, insn)
        invariant &= !is_in_trip (stride, input);
      if (!invariant)
        continue;
      wf_ir_remove (insn);
      wf_ir_insert (at, insn);
    }
}

/* Return a block for when the loop has no iterations.  If what an idle team
   does matters, the first lane then does it.  */

static struct wf_ir_block *
emit_idle (const struct stride *stride, const struct wf_spmd_region *region)
{
  struct wf_ir_body *body = stride->body;
  struct wf_ir_block *start = wf_ir_new_block (body, NULL);
  struct wf_ir_cursor at = { .body = body, .block = start };
  struct wf_ir_operand count;

  if (!region->idle_matters)
    {
      wf_ir_emit_bare (&at, "ret");
      return start;
    }

  struct wf_ir_block *first = wf_ir_new_block (body, NULL);
  struct wf_ir_block *end = wf_ir_new_block (body, NULL);
  wf_ir_emit_branch (
      &at,
      WF_VALUE (&at, "setp.eq", WF_IR_U32,
                wf_spmd_emit_place (&at, region->of_teams, &count),
                wf_ir_integer (0)),
      first, end);
  at.block = end;
  wf_ir_emit_bare (&at, "ret");
  at.block = first;
  wf_ir_emit_jump (&at, end);
  at.before = first->last;
  wf_spmd_inline (stride->spmd, &at, region->idle,
                  WF_VALUE (&at, "ld.param", WF_IR_U64,
                            wf_ir_at (wf_ir_name (body->symbols[0]), 0)));
  return start;
}

/* Send to IDLE each way round the loop, and to LATCH each end of a trip.  LAST
   is the last block that is not new.  */

static void
redirect (const struct stride *stride, const struct wf_ir_block *last,
          struct wf_ir_block *idle, struct wf_ir_block *latch)
{
  for (struct wf_ir_block *block = stride->body->first; block != last->next;
       block = block->next)
    {
      bool inside = stride->in_trip[block->id];

      if (wf_ir_op (block->last) == WF_IR_RET)
        wf_ir_end_with_jump (stride->body, block, inside ? latch : idle);
      else
        for (unsigned i = 0; !inside && i < wf_ir_successor_count (block); i++)
          if (stride->in_trip[wf_ir_successor (block, i)->id]
              && wf_ir_successor (block, i) != stride->header)
            block->last->operands[i].block = idle;
    }
}

void
wf_spmd_stride (struct wf_spmd *spmd, const struct wf_spmd_region *region,
                struct wf_ir_body *body)
{
  remove_row_walk (spmd, body);

  struct wf_ir_insn *iteration = find_iteration (spmd, body);
  wf_ir_type counted = iteration->opcode->type;
  wf_ir_type type = wf_ir_bytes (counted) == 8 ? WF_IR_U64 : WF_IR_U32;
  struct wf_ir_operand count, step;
  struct wf_ir_cursor at
      = { body, iteration->block, NULL, iteration->location };
  struct stride stride = { spmd, body, wf_ir_split (body, iteration), NULL, 0 };
  struct wf_ir_block *last = body->last, *start = at.block;
  struct wf_ir_block *test = wf_ir_new_block (body, NULL);
  struct wf_ir_block *preheader = wf_ir_new_block (body, NULL);
  struct wf_ir_block *latch = wf_ir_new_block (body, NULL);
  struct wf_ir_cursor end
      = { body, wf_ir_new_block (body, NULL), NULL, at.location };
  struct wf_ir_reg *index = wf_ir_new_reg (body, type);

  wf_ir_emit_jump (&at, stride.header);
  stride.in_trip = wf_cfg_reach (body, stride.header);
  stride.block_ids = body->block_ids;
  check_preamble (&stride);

  at.block = test;
  count = wf_ir_emit_convert (&at, type, wf_ir_as (WF_IR_UNSIGNED, counted),
                              iteration->operands[1]);
  wf_ir_emit_move (
      &at, index,
      wf_ir_emit_convert (&at, type, WF_IR_U32,
                          wf_spmd_emit_place (&at, region->of_teams, &step)));
  step = wf_ir_emit_convert (&at, type, WF_IR_U32, step);
  wf_ir_emit_branch (&at,
                     WF_VALUE (&at, "setp.ge", type, wf_ir_use (index), count),
                     end.block, preheader);

  /* Testing the index before it is stepped keeps it from overflowing.  */
  at.block = preheader;
  struct wf_ir_operand bound = WF_VALUE (
      &at, "sub", type, WF_VALUE (&at, "max", type, count, step), step);
  wf_ir_emit_jump (&at, stride.header);

  at.block = latch;
  struct wf_ir_operand more
      = WF_VALUE (&at, "setp.lt", type, wf_ir_use (index), bound);
  wf_ir_emit_move (&at, index,
                   WF_VALUE (&at, "add", type, wf_ir_use (index), step));
  wf_ir_emit_branch (&at, more, stride.header, end.block);

  at = wf_ir_before (body, test->last);
  for (struct wf_ir_block *block = body->first; block != last->next;
       block = block->next)
    WF_EACH_INSN (insn, block)
      if (stride.in_trip[block->id] && insn->flags & WF_SPMD_MERGES
          && wf_is_update (insn) && can_repeat (&stride, insn->operands, 0))
        defer (&stride, insn, &at, &end);
  wf_ir_emit_bare (&end, "ret");
  at = wf_ir_before (body, preheader->last);
  hoist_invariants (&stride, &at);
  at = wf_ir_before (body, iteration);
  wf_ir_replace (body, iteration,
                 wf_ir_emit_convert (&at, wf_ir_as (WF_IR_UNSIGNED, counted),
                                     type, wf_ir_use (index)));

  struct wf_ir_block *idle = emit_idle (&stride, region);
  redirect (&stride, last, idle, latch);
  at = wf_ir_after (body, start->last);
  wf_ir_remove (start->last);
  wf_ir_emit_branch (&at,
                     WF_VALUE (&at, "setp.gt", counted, iteration->operands[1],
                               wf_ir_integer (0)),
                     test, idle);
  wf_ssa_repair (body);
}
