/* Keeping local variables in registers.  GCC gives a function one frame for all
   its variables, so a frame is promoted whole or not at all: an access at an
   unknown offset could reach any of it.  */

#include "transform/transform.h"

enum
{
  MAX_PROMOTED = 4096, /* Bytes of one variable.  */
  MAX_FORWARDED = 64   /* Stores that are remembered at once.  */
};

enum
{
  STARTS = 1, /* An access starts or ends before this byte.  */
  LOADED = 2,
  HOLDS_ADDRESS = 4 /* Of the variable that it is in.  */
};

struct promotion
{
  bool used, escapes;
  uint8_t *bytes;            /* The flags of each, and one more.  */
  struct wf_ir_reg **pieces; /* By the offset of their first byte.  */
};

/* Return the local variable of the body that OPERAND points into, or null.  */

static struct wf_ir_symbol *
local_base (const struct wf_ir_operand *operand, uint64_t *offset)
{
  struct wf_ir_symbol *symbol = operand->kind == WF_IR_SYMBOL
                                        || (operand->kind == WF_IR_REGISTER
                                            && operand->reg->type == WF_IR_B64)
                                    ? wf_base_variable (operand, offset)
                                    : NULL;

  return symbol && !symbol->object && !symbol->pinned
                 && symbol->variable.space == WF_PTX_LOCAL
             ? symbol
             : NULL;
}

/* Return the variable that INSN loads from or stores to in the plainest way, or
   null.  */

static struct wf_ir_symbol *
accessed (const struct wf_ir_insn *insn, uint64_t *offset)
{
  const struct wf_ir_opcode *opcode = insn->opcode;
  uint64_t size = wf_ir_bytes (opcode->type);
  struct wf_ir_symbol *symbol = opcode->op == WF_IR_LD || opcode->op == WF_IR_ST
                                    ? local_base (wf_ir_address (insn), offset)
                                    : NULL;

  return symbol && !wf_ir_is_guarded (insn) && size && size <= 8
                 && *offset % size == 0 && *offset < symbol->variable.bytes
                 && size * opcode->vector <= symbol->variable.bytes - *offset
             ? symbol
             : NULL;
}

/* Return the operand that the access INSN loads or stores as its element I.  */

static struct wf_ir_operand *
element (const struct wf_ir_insn *insn, unsigned i)
{
  return &insn->operands[wf_ir_op (insn) == WF_IR_ST ? i + 1 : i];
}

/* Give RESULT, which INSN would have loaded, the VALUE that was stored.  */

static void
give_loaded (struct wf_ir_body *body, struct wf_ir_insn *insn,
             const struct wf_ir_operand *result, struct wf_ir_operand value)
{
  struct wf_ir_cursor at = wf_ir_before (body, insn);
  unsigned kind = wf_ir_kind (insn->opcode->type) == WF_IR_SIGNED
                      ? WF_IR_SIGNED
                      : WF_IR_UNSIGNED;

  if (result->kind == WF_IR_REGISTER)
    wf_ir_emit_move (
        &at, result->reg,
        wf_ir_emit_convert (&at, wf_ir_as (kind, result->reg->type),
                            wf_ir_as (kind, insn->opcode->type), value));
}

struct known_store
{
  const struct wf_ir_symbol *symbol;
  uint64_t offset, size;
  struct wf_ir_operand value;
};

struct known_stores
{
  struct known_store list[MAX_FORWARDED];
  size_t count;
};

static void
remember (struct known_stores *known, struct known_store store)
{
  size_t kept = 0;

  for (size_t i = 0; i < known->count; i++)
    if (known->list[i].symbol != store.symbol
        || known->list[i].offset >= store.offset + store.size
        || store.offset >= known->list[i].offset + known->list[i].size)
      known->list[kept++] = known->list[i];
  if (kept < MAX_FORWARDED)
    known->list[kept++] = store;
  known->count = kept;
}

static const struct known_store *
recall (const struct known_stores *known, const struct wf_ir_symbol *symbol,
        uint64_t offset, uint64_t size)
{
  for (size_t i = 0; i < known->count; i++)
    if (known->list[i].symbol == symbol && known->list[i].offset == offset
        && known->list[i].size == size)
      return &known->list[i];
  return NULL;
}

/* Give the loads of BLOCK what it has just stored.  This needs no promotion,
   and often allows one.  */

static bool
forward_stores (struct wf_ir_body *body, struct wf_ir_block *block)
{
  struct known_stores known;
  bool changed = false;

  known.count = 0;
  WF_EACH_INSN (insn, block)
    {
      uint64_t offset, size = wf_ir_bytes (insn->opcode->type);
      const struct wf_ir_symbol *symbol = accessed (insn, &offset);
      unsigned count = insn->opcode->vector, found = 0;

      if (!symbol)
        known.count *= !wf_has_effect (insn);
      else if (wf_ir_op (insn) == WF_IR_ST)
        for (unsigned i = 0; i < count; i++)
          remember (&known,
                    (struct known_store){ symbol, offset + i * size, size,
                                          wf_ir_plain (*element (insn, i)) });
      else
        while (found < count
               && recall (&known, symbol, offset + found * size, size))
          found++;
      if (found < count)
        continue;
      for (unsigned i = 0; i < count; i++)
        give_loaded (body, insn, element (insn, i),
                     recall (&known, symbol, offset + i * size, size)->value);
      wf_ir_remove (insn);
      changed = true;
    }
  return changed;
}

static void
note_access (struct promotion *promotion, const struct wf_ir_insn *insn,
             uint64_t offset)
{
  uint64_t size = wf_ir_bytes (insn->opcode->type);

  for (uint64_t i = 0; i < size * insn->opcode->vector; i++)
    promotion->bytes[offset + i]
        |= (i % size ? 0 : STARTS) | (wf_ir_op (insn) == WF_IR_LD ? LOADED : 0);
  promotion->bytes[offset + size * insn->opcode->vector] |= STARTS;
}

static void
survey_insn (struct promotion *promotions, const struct wf_ir_insn *insn)
{
  uint64_t offset, unused;
  const struct wf_ir_symbol *target = accessed (insn, &offset);

  if (target && !promotions[target->id].bytes)
    target = NULL;
  if (target)
    note_access (&promotions[target->id], insn, offset);
  WF_EACH_INPUT (input, insn)
    {
      const struct wf_ir_symbol *symbol = local_base (input, &unused);

      if (!symbol)
        continue;

      struct promotion *promotion = &promotions[symbol->id];
      promotion->used = true;
      if (symbol == target && !input->address)
        for (uint64_t i = 0; i < 8 && wf_ir_bytes (insn->opcode->type) == 8;
             i++)
          promotion
              ->bytes[offset + 8 * (uint64_t) (input - element (insn, 0)) + i]
              |= HOLDS_ADDRESS;
      else if (symbol != target)
        promotion->escapes |= insn->results != 1
                              || local_base (insn->operands, &unused) != symbol;
    }
}

/* Return whether the SIZE bytes at OFFSET are always accessed together.  */

static bool
is_piece (const struct promotion *promotion, uint64_t offset, uint64_t size)
{
  for (uint64_t i = 1; i < size; i++)
    if (promotion->bytes[offset + i] & STARTS)
      return false;
  return true;
}

/* An access of several pieces is halved until it is of one.  All are aligned,
   so two that overlap agree on the pieces.  */

static struct wf_ir_reg *
piece (struct wf_ir_body *body, struct promotion *promotion, uint64_t offset,
       wf_ir_type type)
{
  if (!promotion->pieces[offset])
    promotion->pieces[offset] = wf_ir_new_reg (body, type);
  return promotion->pieces[offset];
}

/* NOLINTBEGIN(misc-no-recursion) */

static struct wf_ir_operand
read_pieces (const struct wf_ir_cursor *at, struct promotion *promotion,
             uint64_t offset, unsigned size)
{
  wf_ir_type type = (wf_ir_type) (WF_IR_UNSIGNED | size);

  if (is_piece (promotion, offset, size))
    return wf_ir_use (piece (at->body, promotion, offset, type));

  struct wf_ir_operand low = read_pieces (at, promotion, offset, size / 2);
  struct wf_ir_operand high
      = read_pieces (at, promotion, offset + size / 2, size / 2);
  if (size == 2)
    return WF_VALUE (
        at, "or", WF_IR_BITS | 2,
        WF_VALUE (at, "and", WF_IR_BITS | 2, low, wf_ir_integer (0xff)),
        WF_VALUE (at, "shl", WF_IR_BITS | 2, high, wf_ir_integer (8)));
  low.opens = '{';
  high.closes = '}';
  return WF_VALUE (at, "mov", wf_ir_as (WF_IR_BITS, type), low, high);
}

static void
write_pieces (const struct wf_ir_cursor *at, struct promotion *promotion,
              uint64_t offset, unsigned size, struct wf_ir_operand value)
{
  wf_ir_type type = (wf_ir_type) (WF_IR_BITS | size);
  struct wf_ir_operand low = value, high;

  if (is_piece (promotion, offset, size))
    {
      wf_ir_emit_move (at, piece (at->body, promotion, offset, type), value);
      return;
    }
  if (size == 2)
    high = WF_VALUE (at, "shr", type, value, wf_ir_integer (8));
  else
    {
      low = wf_ir_use (
          wf_ir_new_reg (at->body, (wf_ir_type) (type - size / 2)));
      high = wf_ir_use (wf_ir_new_reg (at->body, low.reg->type));

      struct wf_ir_insn *unpack = wf_ir_emit (
          at, wf_ir_spell (at->body->ir, "mov", type), 2,
          WF_OPERANDS (low, high, WF_VALUE (at, "mov", type, value)));
      unpack->operands[0].opens = '{';
      unpack->operands[1].closes = '}';
    }
  write_pieces (at, promotion, offset, size / 2, low);
  write_pieces (at, promotion, offset + size / 2, size / 2, high);
}

/* NOLINTEND(misc-no-recursion) */

static void
replace_access (struct wf_ir_body *body, struct promotion *promotion,
                struct wf_ir_insn *insn, uint64_t offset)
{
  struct wf_ir_cursor at = wf_ir_before (body, insn);
  unsigned size = wf_ir_bytes (insn->opcode->type);
  wf_ir_type type = (wf_ir_type) (WF_IR_UNSIGNED | (size == 1 ? 2 : size));

  for (unsigned i = 0; i < insn->opcode->vector; i++, offset += size)
    if (wf_ir_op (insn) == WF_IR_LD)
      give_loaded (body, insn, element (insn, i),
                   read_pieces (&at, promotion, offset, size));
    else
      write_pieces (&at, promotion, offset, size,
                    wf_ir_emit_convert (&at, type, type,
                                        wf_ir_plain (*element (insn, i))));
  wf_ir_remove (insn);
}

/* Return a record for each symbol of BODY, or null if none can be promoted.  */

static struct promotion *
start_promotions (struct wf_ir_body *body)
{
  struct promotion *promotions = NULL;

  for (size_t i = 0; i < body->symbol_count; i++)
    {
      const struct wf_ir_symbol *symbol = body->symbols[i];

      if (symbol->kind != WF_IR_VARIABLE || symbol->dropped || symbol->pinned
          || symbol->variable.space != WF_PTX_LOCAL)
        continue;
      if (!promotions)
        promotions = WF_NEW (body->arena, struct promotion, body->symbol_count);
      if (symbol->variable.bytes <= MAX_PROMOTED)
        promotions[i].bytes
            = WF_NEW (body->arena, uint8_t, symbol->variable.bytes + 1);
    }
  return promotions;
}

/* A variable may hold its own address, so long as that is never read.  */

static bool
can_promote (const struct promotion *promotion, uint64_t size)
{
  if (!promotion->bytes || promotion->escapes)
    return false;
  for (uint64_t i = 0; i < size; i++)
    if (promotion->bytes[i] & LOADED && promotion->bytes[i] & HOLDS_ADDRESS)
      return false;
  return true;
}

bool
wf_promote (struct wf_ir_body *body)
{
  struct promotion *promotions = start_promotions (body);
  bool changed = false;

  if (!promotions)
    return false;
  WF_EACH_BLOCK (block, body)
    changed |= forward_stores (body, block);
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      survey_insn (promotions, insn);
  for (size_t i = 0; i < body->symbol_count; i++)
    if (can_promote (&promotions[i], body->symbols[i]->variable.bytes))
      {
        promotions[i].pieces = WF_NEW (body->arena, struct wf_ir_reg *,
                                       body->symbols[i]->variable.bytes);
        body->symbols[i]->dropped = true;
      }
    else if (!promotions[i].used && !body->symbols[i]->pinned
             && body->symbols[i]->kind == WF_IR_VARIABLE
             && body->symbols[i]->variable.space == WF_PTX_LOCAL)
      body->symbols[i]->dropped = true;

  /* Find every access first, since replacing a load changes where its result
     seems to point.  */
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      {
        uint64_t offset;
        struct wf_ir_symbol *symbol = accessed (insn, &offset);

        insn->mark = symbol && promotions[symbol->id].pieces;
        if (insn->mark)
          *wf_ir_address (insn) = wf_ir_at (wf_ir_name (symbol), offset);
      }
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (insn->mark)
        {
          const struct wf_ir_operand *address = wf_ir_address (insn);

          replace_access (body, &promotions[address->symbol->id], insn,
                          address->bits);
          changed = true;
        }
  if (changed)
    wf_ssa_repair (body);
  return changed;
}
