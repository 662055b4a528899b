/* The code of an update: combining values, in a lane and across a warp, and
   changing the variable atomically.  */

#include "passes/reduction/reduction.h"

#define ALL_LANES 0xffffffffu

static const char *const operator_names[] = {
  [WF_IR_ADD] = "add", [WF_IR_MUL] = "mul", [WF_IR_MIN] = "min",
  [WF_IR_MAX] = "max", [WF_IR_AND] = "and", [WF_IR_OR] = "or",
  [WF_IR_XOR] = "xor",
};

const struct wf_ir_opcode *
wf_update_opcode (struct wf_ir *ir, enum wf_ir_op operation, bool truth,
                  wf_ir_type type)
{
  char stem[sizeof "<reduce>.and.truth"];

  stpcpy (stpcpy (stpcpy (stem, "<reduce>."), operator_names[operation]),
          truth ? ".truth" : "");
  return wf_ir_spell (ir, stem, type);
}

bool
wf_orders_floats (const struct wf_ir_opcode *update)
{
  return wf_ir_kind (update->type) == WF_IR_FLOAT
         && (update->operation == WF_IR_MIN || update->operation == WF_IR_MAX);
}

static uint64_t
one_of (wf_ir_type type)
{
  return type == WF_IR_F64   ? 0x3ff0000000000000
         : type == WF_IR_F32 ? 0x3f800000
                             : 1;
}

uint64_t
wf_update_identity (const struct wf_ir_opcode *update)
{
  wf_ir_type type = update->type;
  uint64_t all = wf_ir_mask (type), sign = all / 2 + 1;
  uint64_t infinity = type == WF_IR_F64 ? 0x7ff0000000000000 : 0x7f800000;
  bool is_float = wf_ir_kind (type) == WF_IR_FLOAT;
  bool is_signed = wf_ir_kind (type) == WF_IR_SIGNED;

  switch (update->operation)
    {
    case WF_IR_ADD:
      return is_float ? sign : 0;
    case WF_IR_MUL:
      return one_of (type);
    case WF_IR_MIN:
      return is_float ? infinity : is_signed ? sign - 1 : all;
    case WF_IR_MAX:
      return is_float ? sign | infinity : is_signed ? -sign : 0;
    case WF_IR_AND:
      return wf_update_is_logical (update) ? one_of (type) : all;
    default:
      return 0;
    }
}

bool
wf_update_ignores (const struct wf_ir_opcode *update, uint64_t bits)
{
  return !wf_update_is_logical (update)
         && (!((bits ^ wf_update_identity (update)) & wf_ir_mask (update->type))
             || (update->operation == WF_IR_ADD && !bits));
}

struct wf_ir_operand
wf_emit_combine (const struct wf_ir_cursor *at,
                 const struct wf_ir_opcode *update, struct wf_ir_operand a,
                 struct wf_ir_operand b)
{
  const char *name = operator_names[update->operation];
  wf_ir_type type = wf_update_type (update);
  bool is_float = wf_ir_kind (type) == WF_IR_FLOAT;
  struct wf_ir_operand zero = wf_ir_integer (0);

  if (wf_update_is_logical (update))
    {
      const char *test = is_float ? "setp.neu" : "setp.ne";

      a = WF_VALUE (at, test, type, a, zero);
      b = WF_VALUE (at, test, type, b, zero);
      return WF_VALUE (at, "selp", type, wf_ir_integer (one_of (type)), zero,
                       WF_VALUE (at, name, WF_IR_PRED, a, b));
    }
  if (update->operation >= WF_IR_AND)
    type = wf_ir_as (WF_IR_BITS, type);
  return WF_VALUE (
      at, update->operation == WF_IR_MUL && !is_float ? "mul.lo" : name, type,
      a, b);
}

struct wf_ir_operand
wf_emit_shuffle (const struct wf_ir_cursor *at, const char *mode,
                 wf_ir_type type, struct wf_ir_operand value, uint32_t lane)
{
  size_t count = wf_ir_bytes (type) / 4;
  struct wf_ir_operand halves[2] = { value, value };

  value = halves[0] = WF_VALUE (at, "mov", wf_ir_as (WF_IR_BITS, type), value);
  if (count == 2)
    {
      halves[0] = wf_ir_use (wf_ir_new_reg (at->body, WF_IR_B32));
      halves[1] = wf_ir_use (wf_ir_new_reg (at->body, WF_IR_B32));
      halves[0].opens = '{';
      halves[1].closes = '}';
      wf_ir_emit (at, wf_ir_spell (at->body->ir, "mov", WF_IR_B64), 2,
                  WF_OPERANDS (halves[0], halves[1], value));
    }
  for (size_t i = 0; i < count; i++)
    wf_ir_substitute (&halves[i],
                      WF_VALUE (at, mode, WF_IR_B32, wf_ir_plain (halves[i]),
                                wf_ir_integer (lane), wf_ir_integer (31),
                                wf_ir_integer (ALL_LANES)));
  return count == 2 ? WF_VALUE (at, "mov", WF_IR_B64, halves[0], halves[1])
                    : halves[0];
}

struct wf_ir_operand
wf_emit_warp_total (const struct wf_ir_cursor *at,
                    const struct wf_ir_opcode *update,
                    struct wf_ir_operand value)
{
  for (uint32_t distance = 16; distance; distance /= 2)
    value = wf_emit_combine (at, update, value,
                             wf_emit_shuffle (at, "shfl.sync.bfly",
                                              wf_update_type (update), value,
                                              distance));
  return value;
}

/* Return the least target with an atomic instruction for UPDATE.  */

static uint32_t
native_target (const struct wf_ir_opcode *update)
{
  unsigned bytes = wf_ir_bytes (update->type);

  if (bytes < 4 || update->operation == WF_IR_MUL
      || wf_update_is_logical (update))
    return UINT32_MAX;
  if (wf_ir_kind (update->type) == WF_IR_FLOAT)
    return update->operation != WF_IR_ADD ? UINT32_MAX : bytes == 8 ? 60 : 20;
  return bytes == 8 && update->operation != WF_IR_ADD ? 35 : 20;
}

/* PTX 5.0 brought sm_60.  */

bool
wf_update_is_native (const struct wf_pass_run *run,
                     const struct wf_ir_body *body,
                     const struct wf_ir_opcode *update)
{
  const struct wf_ir_object *object = body->function->object;
  uint32_t target = native_target (update);

  return target <= run->target && object->target
         && (target < 60 || object->version >= 50);
}

/* Our loop makes no swap unless it changes the variable.  Few of the gangs
   change a minimum, a maximum, an 'and' or an 'or'.  */

enum wf_epilogue
wf_update_epilogue (const struct wf_pass_run *run,
                    const struct wf_ir_body *body,
                    const struct wf_ir_opcode *update)
{
  return wf_update_is_native (run, body, update)
                 || (update->operation >= WF_IR_MIN
                     && update->operation <= WF_IR_OR)
             ? WF_EPILOGUE_ATOMIC
             : WF_EPILOGUE_CAS_LOOP;
}

void
wf_lower_private_update (struct wf_ir_body *body, struct wf_ir_insn *insn)
{
  struct wf_ir_cursor at = wf_ir_before (body, insn);
  const struct wf_ir_opcode *update = insn->opcode;
  struct wf_ir_reg *old = wf_ir_new_reg (body, wf_update_type (update));

  wf_ir_emit (&at, wf_ir_spell (body->ir, "ld", update->type), 1,
              WF_OPERANDS (wf_ir_use (old), insn->operands[0]));
  WF_EFFECT (&at, "st", update->type, insn->operands[0],
             wf_emit_combine (&at, update, wf_ir_use (old), insn->operands[1]))
      ->flags
      = insn->flags;
  wf_ir_remove (insn);
}

static void
emit_native (const struct wf_ir_cursor *at, const struct wf_ir_insn *insn)
{
  const struct wf_ir_opcode *update = insn->opcode;
  char stem[sizeof "atom.add"];

  stpcpy (stpcpy (stem, insn->results ? "atom." : "red."),
          operator_names[update->operation]);
  wf_ir_emit (at,
              wf_ir_spell (at->body->ir, stem,
                           update->operation >= WF_IR_AND
                               ? wf_ir_as (WF_IR_BITS, update->type)
                               : update->type),
              insn->results, insn->count, insn->operands);
}

static struct wf_ir_operand
value_of (const struct wf_ir_insn *update)
{
  return update->operands[update->count - 1];
}

/* Return what the update INSN makes of OLD, the word that holds its variable
   from the bit SHIFT on.  */

static struct wf_ir_operand
emit_new_word (const struct wf_ir_cursor *at, const struct wf_ir_insn *insn,
               struct wf_ir_operand old, struct wf_ir_operand shift)
{
  const struct wf_ir_opcode *update = insn->opcode;
  struct wf_ir_operand part
      = wf_ir_emit_convert (at, wf_update_type (update), update->type,
                            WF_VALUE (at, "shr", WF_IR_U32, old, shift));
  struct wf_ir_operand changes
      = WF_VALUE (at, "xor", WF_IR_B32, part,
                  wf_emit_combine (at, update, part, value_of (insn)));

  changes = WF_VALUE (at, "and", WF_IR_B32, changes,
                      wf_ir_integer (wf_ir_mask (update->type)));
  return WF_VALUE (at, "xor", WF_IR_B32, old,
                   WF_VALUE (at, "shl", WF_IR_B32, changes, shift));
}

/* Where values rise from gang to gang, the swaps of a maximum succeed one after
   another.  But a number with no sign is ordered among all others as its bits
   are as a signed integer, and one with a sign as they are if unsigned, in
   reverse.  So unless OLD is a NaN, make the update INSN with VALUE in that way
   and go on to DONE.  Move AT to where it is one.  */

static void
emit_integer_order (const struct wf_pass_run *run, struct wf_ir_cursor *at,
                    const struct wf_ir_insn *insn, struct wf_ir_operand old,
                    struct wf_ir_operand value, struct wf_ir_block *done)
{
  struct wf_ir_body *body = at->body;
  const struct wf_ir_opcode *update = insn->opcode;
  wf_ir_type type = wf_ir_as (WF_IR_SIGNED, update->type);
  const struct wf_ir_opcode *updates[] = {
    wf_update_opcode (body->ir, update->operation, false, type),
    wf_update_opcode (body->ir,
                      update->operation == WF_IR_MIN ? WF_IR_MAX : WF_IR_MIN,
                      false, wf_ir_as (WF_IR_UNSIGNED, type)),
  };

  if (!wf_update_is_native (run, body, updates[0]))
    return;

  struct wf_ir_cursor number = *at;
  number.block = wf_ir_new_block (body, at->block);
  struct wf_ir_block *nan = wf_ir_new_block (body, number.block);
  wf_ir_emit_branch (at, WF_VALUE (at, "setp.neu", update->type, old, old), nan,
                     number.block);
  at->block = nan;
  for (size_t i = 0; i < 2; i++)
    {
      struct wf_ir_operand applies = WF_VALUE (
          &number, i ? "setp.lt" : "setp.ge", type, value, wf_ir_integer (0));

      *wf_ir_guard (wf_ir_emit (&number, updates[i], 0,
                                WF_OPERANDS (insn->operands[0], value)))
          = applies;
    }
  wf_ir_emit_jump (&number, done);
}

/* End AT's block with a compare-and-swap loop for the update INSN, which goes
   on to DONE.  It stores nothing if nothing would change, as is usual for a
   minimum or a logical operator.  */

static void
emit_loop (const struct wf_pass_run *run, struct wf_ir_cursor at,
           const struct wf_ir_insn *insn, struct wf_ir_block *done)
{
  struct wf_ir_body *body = at.body;
  const struct wf_ir_opcode *update = insn->opcode;
  wf_ir_type word = wf_ir_as (WF_IR_BITS, wf_update_type (update));
  bool narrow = wf_ir_bytes (update->type) < 4;
  struct wf_ir_operand address = *wf_ir_address (insn),
                       shift = wf_ir_integer (0);
  struct wf_ir_reg *guess = wf_ir_new_reg (body, word);
  struct wf_ir_block *again = wf_ir_new_block (body, at.block);
  struct wf_ir_block *swap = wf_ir_new_block (body, again);

  if (narrow)
    {
      address = WF_VALUE (&at, "add", WF_IR_U64, wf_ir_plain (address),
                          wf_ir_integer (address.bits));
      shift = wf_ir_emit_convert (&at, WF_IR_U32, WF_IR_U64, address);
      shift = WF_VALUE (&at, "and", WF_IR_B32, shift, wf_ir_integer (3));
      shift = WF_VALUE (&at, "shl", WF_IR_B32, shift, wf_ir_integer (3));
      address = wf_ir_at (WF_VALUE (&at, "and", WF_IR_B64, address,
                                    wf_ir_integer (-(uint64_t) 4)),
                          0);
    }
  wf_ir_emit_move (&at, guess, WF_VALUE (&at, "ld.volatile", word, address));
  wf_ir_emit_jump (&at, again);

  at.block = again;
  struct wf_ir_operand old = WF_VALUE (&at, "mov", word, wf_ir_use (guess));
  struct wf_ir_operand new
      = narrow ? emit_new_word (&at, insn, old, shift)
               : wf_emit_combine (&at, update, old, value_of (insn));
  if (insn->results)
    wf_ir_emit_move (&at, insn->operands[0].reg, old);
  wf_ir_emit_branch (&at, WF_VALUE (&at, "setp.eq", word, new, old), done,
                     swap);

  at.block = swap;
  if (wf_orders_floats (update) && !insn->results)
    emit_integer_order (run, &at, insn, old, new, done);

  struct wf_ir_operand found
      = WF_VALUE (&at, "atom.cas", word, address, old, new);
  found.reg->def->flags = WF_UPDATE_LOWERED;
  wf_ir_emit_move (&at, guess, found);
  wf_ir_emit_branch (&at,
                     WF_VALUE (&at, "setp.ne", word, wf_ir_use (guess), old),
                     again, done);
}

/* In global memory, an atomic addition of floats flushes subnormal numbers to
   zero.  That cannot change the result if the addend is at least 2^-100 in
   magnitude: a subnormal number is less than half its last place, and a sum
   that cancels is a multiple of 2^-124.  Return whether VALUE is so, or is no
   number.  */

static struct wf_ir_operand
emit_is_large (const struct wf_ir_cursor *at, struct wf_ir_operand value)
{
  return WF_VALUE (at, "setp.geu", WF_IR_F32,
                   WF_VALUE (at, "abs", WF_IR_F32, value),
                   wf_ir_integer (0x0d800000));
}

static void
lower_update (const struct wf_pass_run *run, struct wf_ir_body *body,
              struct wf_ir_insn *insn)
{
  bool native = wf_update_is_native (run, body, insn->opcode);
  struct wf_ir_cursor at = { body, insn->block, NULL, insn->location };
  struct wf_ir_block *done = wf_ir_split (body, insn), *next;

  wf_ir_remove (insn);
  if (wf_ir_is_guarded (insn))
    {
      next = wf_ir_new_block (body, at.block);
      wf_ir_emit_branch (&at, *wf_ir_guard (insn), next, done);
      at.block = next;
    }
  if (native && insn->opcode->type == WF_IR_F32)
    {
      struct wf_ir_cursor small = at;

      next = wf_ir_new_block (body, at.block);
      small.block = wf_ir_new_block (body, next);
      wf_ir_emit_branch (&at, emit_is_large (&at, value_of (insn)), next,
                         small.block);
      emit_loop (run, small, insn, done);
      at.block = next;
    }
  if (!native)
    {
      emit_loop (run, at, insn, done);
      return;
    }
  emit_native (&at, insn);
  wf_ir_emit_jump (&at, done);

  struct wf_ir_object *object = body->function->object;
  if (object->least_target < native_target (insn->opcode))
    object->least_target = native_target (insn->opcode);
}

void
wf_lower_updates (const struct wf_pass_run *run, struct wf_ir_body *body)
{
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_is_update (insn))
        {
          /* The rest of the block is now one that comes later.  */
          lower_update (run, body, insn);
          break;
        }
  wf_ssa_repair (body);
  wf_fold (body);
}
