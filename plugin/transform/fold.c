/* Constant folding and value numbering.

   The search is optimistic: it takes no edge until a branch can, and gives a
   loop's phi the value that it enters with until a way round the loop brings
   another.  So it sees that a loop has only one trip even when its bounds are
   not constants.  */

#include "transform/transform.h"
#include "transform/values.h"

enum
{
  MAX_INPUTS = 4,

  /* After this many visits to each block, phis are no longer hoped for.  */
  PATIENCE = 12
};

struct folding
{
  struct wf_ir_body *body;
  struct wf_terms terms;
  struct wf_value *values; /* By the id of a register.  */
  bool *varies;            /* Likewise: a phi that is known to.  */
  uint8_t *taken;          /* By block: a bit for each edge that can be.  */
  bool *reached;
  bool hopeful;
};

static struct wf_value
opaque (struct folding *state, const struct wf_ir_reg *reg)
{
  const struct wf_ir_insn *def = reg->def;
  uint64_t limit = reg->limit ? reg->limit : UINT64_MAX;

  if (def && wf_ir_op (def) == WF_IR_LD
      && wf_ir_kind (def->opcode->type) != WF_IR_SIGNED && !reg->limit)
    limit = wf_ir_mask (def->opcode->type);
  return wf_value_leaf (&state->terms, reg, 0, reg->type, limit);
}

/* Return the value of OPERAND, which is read as TYPE.  */

static struct wf_value
value_of (struct folding *state, const struct wf_ir_operand *operand,
          wf_ir_type type)
{
  struct wf_value value = { NULL, 0 };

  if (operand->kind == WF_IR_REGISTER)
    value = state->values[operand->reg->id];
  else if (operand->kind == WF_IR_SYMBOL)
    value = wf_value_leaf (&state->terms, operand->symbol, 0, type, UINT64_MAX);
  else if (operand->kind == WF_IR_SPECIAL)
    value
        = wf_value_leaf (&state->terms, wf_ir_specials, operand->special, type,
                         operand->special == WF_IR_LANEID ? 31 : UINT64_MAX);
  else if (operand->kind == WF_IR_UNDEFINED)
    value = wf_value_leaf (&state->terms, operand, 0, type, UINT64_MAX);
  if (operand->kind != WF_IR_REGISTER || operand->address)
    value.offset = (value.offset + operand->bits) & wf_ir_mask (type);
  return operand->negated ? wf_value_not (value) : value;
}

static struct wf_value
guard_value (struct folding *state, const struct wf_ir_insn *insn)
{
  return wf_ir_is_guarded (insn)
             ? value_of (state, wf_ir_guard (insn), WF_IR_PRED)
             : (struct wf_value){ NULL, 1 };
}

static bool
is_taken (const struct folding *state, const struct wf_ir_block *from,
          const struct wf_ir_block *to)
{
  for (unsigned i = 0; i < wf_ir_successor_count (from); i++)
    if (state->taken[from->id] >> i & 1 && wf_ir_successor (from, i) == to)
      return true;
  return false;
}

static void
evaluate_phi (struct folding *state, const struct wf_ir_insn *phi)
{
  const struct wf_ir_reg *reg = phi->operands[0].reg;
  struct wf_value *value = &state->values[reg->id];
  bool agreed = !state->varies[reg->id], any = false;

  for (size_t i = 1; agreed && i < phi->count; i += 2)
    {
      const struct wf_ir_block *from = phi->operands[i].block;

      if (from->rank >= phi->block->rank)
        agreed = state->hopeful;
      else if (is_taken (state, from, phi->block))
        {
          struct wf_value input
              = value_of (state, &phi->operands[i + 1], reg->type);

          agreed = !any || wf_values_equal (*value, input);
          *value = input;
          any = true;
        }
    }
  if (!agreed || !any)
    {
      *value = opaque (state, reg);
      state->varies[reg->id] |= !any || !state->hopeful;
    }
}

static void
evaluate (struct folding *state, const struct wf_ir_insn *insn)
{
  struct wf_value in[MAX_INPUTS] = { 0 };
  size_t count = insn->count - insn->results;
  bool pure = wf_is_pure (insn) && count <= MAX_INPUTS
              && wf_values_equal (guard_value (state, insn),
                                  (struct wf_value){ NULL, 1 });

  for (size_t i = 0; pure && i < count; i++)
    {
      const struct wf_ir_operand *input = &insn->operands[insn->results + i];
      wf_ir_type type = wf_ir_operand_type (insn, insn->results + i);

      pure = !input->negated || type == WF_IR_PRED;
      in[i] = value_of (state, input, type ? type : WF_IR_U64);
    }
  for (size_t i = 0; i < insn->results; i++)
    if (insn->operands[i].kind == WF_IR_REGISTER)
      state->values[insn->operands[i].reg->id]
          = pure ? wf_value_apply (&state->terms, insn, i, in, count)
                 : opaque (state, insn->operands[i].reg);
}

/* The edge from FROM goes back to TO.  Return whether TO must be evaluated
   again.  */

static bool
refutes (struct folding *state, const struct wf_ir_block *from,
         const struct wf_ir_block *to)
{
  bool again = !state->reached[to->id];

  WF_EACH_PHI (phi, to)
    {
      const struct wf_ir_reg *reg = phi->operands[0].reg;

      if (!state->varies[reg->id]
          && (!state->reached[to->id]
              || !wf_values_equal (
                  state->values[reg->id],
                  value_of (state, wf_ir_phi_input (phi, from), reg->type))))
        again = state->varies[reg->id] = true;
    }
  return again;
}

/* Evaluate BLOCK.  Return the rank of the block to go on with.  */

static uint32_t
evaluate_block (struct folding *state, const struct wf_ir_block *block)
{
  uint32_t next = block->rank + 1;

  WF_EACH_INSN (insn, block)
    if (wf_ir_op (insn) == WF_IR_PHI)
      evaluate_phi (state, insn);
    else if (insn->results)
      evaluate (state, insn);

  struct wf_value guard = guard_value (state, block->last);
  state->taken[block->id] |= guard.term ? 3 : guard.offset ? 1 : 2;
  for (unsigned i = 0; i < wf_ir_successor_count (block); i++)
    {
      const struct wf_ir_block *to = wf_ir_successor (block, i);

      if (!(state->taken[block->id] >> i & 1))
        continue;
      if (to->rank <= block->rank && refutes (state, block, to)
          && to->rank < next)
        next = to->rank;
      state->reached[to->id] = true;
    }
  return next;
}

static void
evaluate_all (struct folding *state)
{
  const struct wf_ir_body *body = state->body;
  uint64_t patience = (uint64_t) PATIENCE * body->order_count + 100;

  state->reached[body->first->id] = state->hopeful = true;
  for (uint32_t rank = 1; rank <= body->order_count;)
    {
      const struct wf_ir_block *block = body->order[rank - 1];

      rank = state->reached[block->id] ? evaluate_block (state, block)
                                       : rank + 1;
      if (state->hopeful && !--patience)
        {
          state->hopeful = false;
          rank = 1;
          WF_EACH_IN_ORDER (each, body)
            {
              state->reached[each->id] = true;
              state->taken[each->id] = 3;
            }
        }
    }
}

/* The latest register to have been given a value.  */

struct holder
{
  struct wf_value value;
  struct wf_ir_reg *reg;
};

struct holders
{
  struct wf_map indices;
  struct holder *list; /* With room for every register.  */
  uint32_t count;
  struct wf_ir_reg **replacements; /* By id.  */
};

/* The blocks come in the preorder of their dominators, so only the latest
   holder of a value can dominate REG.  */

static void
find_replacement (struct holders *holders, struct wf_ir_reg *reg,
                  struct wf_value value)
{
  struct holder *holder = &holders->list[holders->count];

  holder->value = value;

  const struct wf_slot *slot
      = wf_map_find (&holders->indices, (char *) &holder->value, sizeof value);
  struct holder *last = slot ? &holders->list[slot->value] : NULL;
  if (last && last->reg->type == reg->type
      && wf_dominates (last->reg->def->block, reg->def->block))
    holders->replacements[reg->id] = last->reg;
  else if (last)
    last->reg = reg;
  else
    {
      holder->reg = reg;
      wf_map_set (&holders->indices, (char *) &holder->value, sizeof value,
                  holders->count++);
    }
}

static bool
takes_constant (const struct wf_ir_insn *insn, size_t index)
{
  wf_ir_type type = wf_ir_operand_type (insn, index);
  enum wf_ir_op op = wf_ir_op (insn);

  if (op == WF_IR_PHI || wf_is_move (insn))
    return true;
  return type && type != WF_IR_PRED && type != (WF_IR_FLOAT | 2)
         && op != WF_IR_MOV && op != WF_IR_CVT && op != WF_IR_CVTA
         && op != WF_IR_VADD && op != WF_IR_VSUB
         && (op != WF_IR_SHFL || index > insn->results);
}

/* Small negative numbers are easier to read as such.  */

static struct wf_ir_operand
constant_operand (uint64_t bits, wf_ir_type type)
{
  return wf_ir_integer (wf_ir_extend (wf_ir_as (WF_IR_SIGNED, type), bits));
}

static void
rewrite_inputs (struct folding *state, const struct holders *holders,
                struct wf_ir_insn *insn)
{
  WF_EACH_INPUT (input, insn)
    {
      if (input->kind != WF_IR_REGISTER)
        continue;

      size_t index = (size_t) (input - insn->operands);
      struct wf_value value = state->values[input->reg->id];
      if (!value.term && takes_constant (insn, index))
        wf_ir_substitute (
            input,
            constant_operand (value.offset, wf_ir_operand_type (insn, index)));
      else if (holders->replacements[input->reg->id])
        input->reg = holders->replacements[input->reg->id];
    }
}

/* Drop the guard of INSN if it is true.  If it is false, drop INSN and return
   false.  */

static bool
fold_guard (struct folding *state, struct wf_ir_insn *insn)
{
  struct wf_value guard = guard_value (state, insn);
  struct wf_ir_cursor at = wf_ir_before (state->body, insn);

  if (guard.term)
    return true;
  *wf_ir_guard (insn) = (struct wf_ir_operand){ 0 };
  if (guard.offset)
    return true;
  WF_EACH_RESULT (result, insn)
    if (result->kind == WF_IR_REGISTER)
      wf_ir_emit_move (&at, result->reg,
                       (struct wf_ir_operand){ .kind = WF_IR_UNDEFINED });
  wf_ir_remove (insn);
  return false;
}

static void
rewrite_insn (struct folding *state, struct holders *holders,
              struct wf_ir_insn *insn)
{
  /* A trap that has lost its guard would have to end its block.  */
  if (wf_ir_is_guarded (insn) && wf_ir_op (insn) != WF_IR_BRA
      && (wf_ir_op (insn) < WF_IR_BRA || !guard_value (state, insn).offset)
      && !fold_guard (state, insn))
    return;
  WF_EACH_RESULT (result, insn)
    {
      if (result->kind != WF_IR_REGISTER)
        continue;

      struct wf_value value = state->values[result->reg->id];
      if (value.term)
        find_replacement (holders, result->reg, value);
      else if (insn->results == 1
               && !(wf_is_move (insn) && wf_ir_is_constant (result + 1)))
        wf_ir_replace (state->body, insn,
                       constant_operand (value.offset, result->reg->type));
    }
}

static void
rewrite_all (struct folding *state)
{
  struct wf_ir_body *body = state->body;
  struct holders holders = {
    .indices.arena = body->arena,
    .list = WF_NEW (body->arena, struct holder, body->reg_ids + 1),
    .replacements = WF_NEW (body->arena, struct wf_ir_reg *, body->reg_ids),
  };
  bool pruned = false;

  WF_EACH_IN_ORDER (block, body)
    if (state->reached[block->id] && wf_ir_successor_count (block) == 2
        && state->taken[block->id] != 3)
      {
        wf_ir_end_with_jump (
            body, block, wf_ir_successor (block, state->taken[block->id] == 2));
        pruned = true;
      }
  if (pruned)
    wf_drop_unreachable (body);

  struct wf_ir_block **preorder = wf_cfg_preorder (body);
  for (uint32_t i = 0; i < body->order_count; i++)
    WF_EACH_INSN (insn, preorder[i])
      rewrite_insn (state, &holders, insn);
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      rewrite_inputs (state, &holders, insn);
}

void
wf_fold (struct wf_ir_body *body)
{
  struct folding state = {
    .body = body,
    .terms.arena = body->arena,
    .values = WF_NEW (body->arena, struct wf_value, body->reg_ids),
    .varies = WF_NEW (body->arena, bool, body->reg_ids),
    .taken = WF_NEW (body->arena, uint8_t, body->block_ids),
    .reached = WF_NEW (body->arena, bool, body->block_ids),
  };

  wf_drop_unreachable (body);
  evaluate_all (&state);
  rewrite_all (&state);
  do
    wf_remove_dead_code (body);
  while (wf_tidy_cfg (body));
}

void
wf_simplify (struct wf_ir_body *body)
{
  wf_promote (body);
  do
    wf_fold (body);
  while (wf_promote (body));
}
