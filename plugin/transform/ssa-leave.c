/* Taking a body out of SSA form.  Phis and merges become moves.  Then the two
   registers of each move are made one, unless they hold different values at
   some point, after Chaitin.  */

#include "transform/transform.h"

enum
{
  /* With more registers in moves than this, the matrix of their conflicts would
     take over 8 MiB.  The moves are then left to the driver's compiler.  */
  MAX_COALESCED = 8192,
  MAX_MOVES = 64, /* That are searched for one of the same value.  */
  WORD_BITS = 64
};

/* A register of its own for each phi keeps the moves of one edge from
   disturbing each other, or those of another edge from the same block.  */

static void
replace_phi (struct wf_ir_body *body, struct wf_ir_insn *phi)
{
  struct wf_ir_reg *carrier = wf_ir_new_reg (body, phi->opcode->type);

  for (size_t i = 1; i < phi->count; i += 2)
    {
      struct wf_ir_cursor at
          = wf_ir_before (body, phi->operands[i].block->last);

      wf_ir_emit_move (&at, carrier, phi->operands[i + 1])->mark = true;
    }
  wf_ir_replace (body, phi, wf_ir_use (carrier));
}

/* If MERGE alone reads the result of a guarded instruction that comes just
   before it, let that write the merged register.  */

static void
replace_merge (struct wf_ir_body *body, struct wf_ir_insn *merge,
               const struct wf_users *uses)
{
  struct wf_ir_operand *operands = merge->operands;
  struct wf_ir_insn *def = wf_def (&operands[1]);
  const struct wf_ir_insn *old = wf_def (&operands[2]), *before = merge;
  struct wf_ir_cursor at = wf_ir_before (body, merge);

  while ((before = before->previous) && before != def && before != old)
    ;
  if (def && before == def && def != old
      && wf_use_count (uses, operands[1].reg) == 1
      && wf_same_value (wf_ir_guard (def), &operands[3]))
    {
      at = wf_ir_before (body, def);
      wf_ir_emit_move (&at, operands[0].reg, operands[2]);
      WF_EACH_RESULT (result, def)
        if (result->reg == operands[1].reg)
          {
            result->reg = operands[0].reg;
            result->reg->def = NULL;
          }
    }
  else
    {
      wf_ir_emit_move (&at, operands[0].reg, operands[2]);
      *wf_ir_guard (wf_ir_emit_move (&at, operands[0].reg, operands[1]))
          = operands[3];
      operands[0].reg->def = NULL;
    }
  wf_ir_remove (merge);
}

/* Only the registers that moves connect have numbers, from 1.  A set has a bit
   for each.  */

struct coalescing
{
  struct wf_ir_body *body;
  uint32_t *numbers; /* By id.  */
  uint32_t count, words;
  struct wf_ir_reg **regs; /* By number: the register that stands for it.  */
  uint64_t *live_in;       /* A set for each block, by id.  */
  uint64_t *conflicts;     /* A set for each number.  */
};

static bool
is_copy (const struct wf_ir_insn *insn)
{
  return wf_is_move (insn) && insn->operands[0].kind == WF_IR_REGISTER
         && insn->operands[1].kind == WF_IR_REGISTER;
}

static uint32_t
number_of (const struct coalescing *state, const struct wf_ir_operand *operand)
{
  return operand->kind == WF_IR_REGISTER ? state->numbers[operand->reg->id] : 0;
}

static uint64_t
bit_of (uint32_t number)
{
  return (uint64_t) 1 << number % WORD_BITS;
}

static uint64_t *
set_at (const struct coalescing *state, uint64_t *sets, uint32_t index)
{
  return sets + (size_t) index * state->words;
}

static void
unite (const struct coalescing *state, uint64_t *set, const uint64_t *more)
{
  for (uint32_t i = 0; i < state->words; i++)
    set[i] |= more[i];
}

/* Take out of SET what holds the value that COPY copies: its source, and what
   the moves just before it have copied that to for phis.  Those are marked, and
   each is the only one in its block to write its register.  */

static void
drop_equals (const struct coalescing *state, const struct wf_ir_insn *copy,
             uint64_t *set)
{
  const struct wf_ir_reg *source = copy->operands[1].reg;
  uint32_t number = number_of (state, &copy->operands[1]);

  set[number / WORD_BITS] &= ~bit_of (number);
  for (int i = 0; i < MAX_MOVES && (copy = copy->previous) && wf_is_move (copy)
                  && copy->operands[0].reg != source;
       i++)
    {
      number = number_of (state, copy->operands);
      if (is_copy (copy) && copy->operands[1].reg == source && copy->mark)
        set[number / WORD_BITS] &= ~bit_of (number);
    }
}

/* The results of INSN conflict with each other and with all that is live AFTER
   it, unless that has the same value.  */

static void
note_conflicts (struct coalescing *state, const struct wf_ir_insn *insn,
                const uint64_t *after)
{
  uint64_t *live = state->conflicts; /* The row of number 0 is spare.  */

  if (!insn->results
      || (wf_is_move (insn) && insn->operands[1].kind == WF_IR_UNDEFINED))
    return;
  memcpy (live, after, state->words * sizeof *live);
  if (is_copy (insn))
    drop_equals (state, insn, live);
  WF_EACH_RESULT (result, insn)
    live[number_of (state, result) / WORD_BITS]
        |= bit_of (number_of (state, result));
  WF_EACH_RESULT (result, insn)
    if (number_of (state, result))
      unite (state, set_at (state, state->conflicts, number_of (state, result)),
             live);
}

/* Store in LIVE what is live as BLOCK starts.  */

static void
scan_block (struct coalescing *state, const struct wf_ir_block *block,
            uint64_t *live)
{
  memset (live, 0, state->words * sizeof *live);
  for (unsigned i = 0; i < wf_ir_successor_count (block); i++)
    unite (state, live,
           set_at (state, state->live_in, wf_ir_successor (block, i)->id));
  for (const struct wf_ir_insn *insn = block->last; insn; insn = insn->previous)
    {
      if (state->conflicts)
        note_conflicts (state, insn, live);

      /* A result keeps its value under a false guard only if it was merged.  */
      WF_EACH_RESULT (result, insn)
        if (number_of (state, result)
            && (!wf_ir_is_guarded (insn) || result->reg->def))
          live[number_of (state, result) / WORD_BITS]
              &= ~bit_of (number_of (state, result));
      WF_EACH_INPUT (input, insn)
        live[number_of (state, input) / WORD_BITS]
            |= bit_of (number_of (state, input));
    }
}

static void
find_conflicts (struct coalescing *state)
{
  struct wf_ir_body *body = state->body;
  size_t bytes = state->words * sizeof (uint64_t);
  uint64_t *live = wf_arena_allocate (body->arena, bytes);

  state->live_in = wf_arena_array (body->arena, body->block_ids, bytes);
  for (bool changed = true; changed;)
    {
      changed = false;
      for (uint32_t i = body->order_count; i-- > 0;)
        {
          uint64_t *known = set_at (state, state->live_in, body->order[i]->id);

          scan_block (state, body->order[i], live);
          changed |= memcmp (known, live, bytes) != 0;
          memcpy (known, live, bytes);
        }
    }
  state->conflicts = wf_arena_array (body->arena, state->count + 1, bytes);
  WF_EACH_IN_ORDER (block, body)
    scan_block (state, block, live);
}

/* Registers that have been made one form a ring in NEXT, and share a row of
   conflicts: that of their member of REGS.  */

static bool
conflicts_with (const struct coalescing *state, const uint32_t *next,
                uint32_t a, uint32_t b)
{
  const uint64_t *row = set_at (state, state->conflicts, a);
  uint32_t member = b;

  do
    if (row[member / WORD_BITS] & bit_of (member))
      return true;
  while ((member = next[member]) != b);
  return false;
}

static void
join (struct coalescing *state, uint32_t *next, const struct wf_ir_insn *copy)
{
  uint32_t a
      = state->numbers[state->regs[number_of (state, &copy->operands[0])]->id];
  uint32_t b
      = state->numbers[state->regs[number_of (state, &copy->operands[1])]->id];

  if (a == b || conflicts_with (state, next, a, b)
      || conflicts_with (state, next, b, a))
    return;
  unite (state, set_at (state, state->conflicts, a),
         set_at (state, state->conflicts, b));

  uint32_t member = b;
  do
    state->regs[member] = state->regs[a];
  while ((member = next[member]) != b);
  member = next[a];
  next[a] = next[b];
  next[b] = member;
}

static void
coalesce (struct wf_ir_body *body)
{
  struct coalescing state = {
    .body = body,
    .numbers = WF_NEW (body->arena, uint32_t, body->reg_ids),
    .regs = WF_NEW (body->arena, struct wf_ir_reg *, body->reg_ids + 1),
  };
  uint32_t deepest = 0;

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      for (size_t i = 0; i < 2 && is_copy (insn); i++)
        if (!number_of (&state, &insn->operands[i]))
          {
            state.numbers[insn->operands[i].reg->id] = ++state.count;
            state.regs[state.count] = insn->operands[i].reg;
            deepest = block->depth > deepest ? block->depth : deepest;
          }
  if (!state.count || state.count > MAX_COALESCED)
    return;
  state.words = state.count / WORD_BITS + 1;
  find_conflicts (&state);

  uint32_t *next = WF_NEW (body->arena, uint32_t, state.count + 1);
  for (uint32_t i = 0; i <= state.count; i++)
    next[i] = i;
  for (uint32_t depth = deepest + 1; depth-- > 0;)
    WF_EACH_BLOCK (block, body)
      if (block->depth == depth)
        WF_EACH_INSN (insn, block)
          if (is_copy (insn))
            join (&state, next, insn);

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      for (size_t i = 0; i <= insn->count; i++)
        if (number_of (&state, &insn->operands[i]))
          insn->operands[i].reg
              = state.regs[number_of (&state, &insn->operands[i])];
}

void
wf_ssa_leave (struct wf_ir_body *body)
{
  struct wf_users uses = wf_find_uses (body);

  wf_drop_unreachable (body);
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_ir_op (insn) == WF_IR_MERGE)
        replace_merge (body, insn, &uses);
      else
        insn->mark = false;
  WF_EACH_BLOCK (block, body)
    WF_EACH_PHI (phi, block)
      replace_phi (body, phi);
  body->ssa = false;
  coalesce (body);

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_ir_op (insn) == WF_IR_MOV && insn->count == 2
          && (insn->operands[1].kind == WF_IR_UNDEFINED
              || (is_copy (insn)
                  && insn->operands[0].reg == insn->operands[1].reg)))
        wf_ir_remove (insn);
}
