/* Making and changing the instructions and blocks of a body.  */

#ifndef WF_EDIT_H
#define WF_EDIT_H

#include "ptx/ir.h"

static inline struct wf_ir_operand
wf_ir_use (struct wf_ir_reg *reg)
{
  return (struct wf_ir_operand){ .kind = WF_IR_REGISTER, .reg = reg };
}

static inline struct wf_ir_operand
wf_ir_integer (uint64_t bits)
{
  return (struct wf_ir_operand){ .kind = WF_IR_INTEGER, .bits = bits };
}

static inline struct wf_ir_operand
wf_ir_label (struct wf_ir_block *block)
{
  return (struct wf_ir_operand){ .kind = WF_IR_LABEL, .block = block };
}

static inline struct wf_ir_operand
wf_ir_name (struct wf_ir_symbol *symbol)
{
  return (struct wf_ir_operand){ .kind = WF_IR_SYMBOL, .symbol = symbol };
}

/* Return "[BASE+OFFSET]".  */

static inline struct wf_ir_operand
wf_ir_at (struct wf_ir_operand base, uint64_t offset)
{
  base.address = true;
  base.bits += offset;
  return base;
}

/* Return OPERAND alone: with no brackets, offset, negation or list.  */

static inline struct wf_ir_operand
wf_ir_plain (struct wf_ir_operand operand)
{
  if (operand.address && !wf_ir_is_constant (&operand))
    operand.bits = 0;
  operand.address = operand.negated = false;
  operand.opens = operand.closes = 0;
  return operand;
}

/* Make *OPERAND read VALUE, and keep its punctuation and offset.  */

static inline void
wf_ir_substitute (struct wf_ir_operand *operand, struct wf_ir_operand value)
{
  operand->kind = value.kind;
  operand->reg = value.reg;
  operand->bits = value.bits + (operand->address ? operand->bits : 0);
}

/* Return the opcode that is spelt STEM, and then TYPE unless that is zero.  */

const struct wf_ir_opcode *wf_ir_spell (struct wf_ir *ir, const char *stem,
                                        wf_ir_type type);

/* Return an empty body for FUNCTION in ARENA, with its parameters, or null if
   those are malformed.  */

struct wf_ir_body *wf_ir_new_body (struct wf_ir_symbol *function,
                                   struct wf_arena *arena);

struct wf_ir_reg *wf_ir_new_reg (struct wf_ir_body *body, wf_ir_type type);

/* Add to BODY's symbols a copy of MODEL.  */

struct wf_ir_symbol *wf_ir_new_symbol (struct wf_ir_body *body,
                                       const struct wf_ir_symbol *model);

/* Add to BODY an array of BYTES bytes in SPACE.  */

struct wf_ir_symbol *wf_ir_new_array (struct wf_ir_body *body,
                                      enum wf_ptx_space space, uint64_t bytes,
                                      uint64_t align);

/* Return an empty block, which is printed after AFTER, or last if that is
   null.  */

struct wf_ir_block *wf_ir_new_block (struct wf_ir_body *body,
                                     struct wf_ir_block *after);

void wf_ir_place_block (struct wf_ir_body *body, struct wf_ir_block *block,
                        struct wf_ir_block *after);
void wf_ir_remove_block (struct wf_ir_body *body, struct wf_ir_block *block);

/* Where new instructions go: before the instruction BEFORE, or if that is null
   at the end of BLOCK.  */

struct wf_ir_cursor
{
  struct wf_ir_body *body;
  struct wf_ir_block *block;
  struct wf_ir_insn *before;
  struct wf_ir_location location;
};

static inline struct wf_ir_cursor
wf_ir_before (struct wf_ir_body *body, struct wf_ir_insn *insn)
{
  return (struct wf_ir_cursor){ body, insn->block, insn, insn->location };
}

static inline struct wf_ir_cursor
wf_ir_after (struct wf_ir_body *body, struct wf_ir_insn *insn)
{
  return (struct wf_ir_cursor){ body, insn->block, insn->next, insn->location };
}

/* Return the place in BLOCK that follows its phis.  */

struct wf_ir_cursor wf_ir_start (struct wf_ir_body *body,
                                 struct wf_ir_block *block);

void wf_ir_insert (const struct wf_ir_cursor *at, struct wf_ir_insn *insn);
void wf_ir_remove (struct wf_ir_insn *insn);

/* Add an instruction with COUNT OPERANDS, of which RESULTS are written.  If
   OPERANDS is null, the caller fills them in.  */

struct wf_ir_insn *wf_ir_emit (const struct wf_ir_cursor *at,
                               const struct wf_ir_opcode *opcode,
                               size_t results, size_t count,
                               const struct wf_ir_operand *operands);

/* Add an instruction that writes a new register from the COUNT INPUTS, and
   return the register.  */

struct wf_ir_operand wf_ir_emit_value (const struct wf_ir_cursor *at,
                                       const struct wf_ir_opcode *opcode,
                                       size_t count,
                                       const struct wf_ir_operand *inputs);

#define WF_OPERANDS(...)                                                       \
  sizeof ((struct wf_ir_operand[]){ __VA_ARGS__ })                             \
      / sizeof (struct wf_ir_operand),                                         \
      ((struct wf_ir_operand[]){ __VA_ARGS__ })

/* WF_VALUE (at, "add", WF_IR_U32, a, b) gives the sum of A and B.  WF_EFFECT is
   for an instruction with no result, and gives the instruction.  */

#define WF_VALUE(at, stem, type, ...)                                          \
  wf_ir_emit_value (at, wf_ir_spell ((at)->body->ir, stem, type),              \
                    WF_OPERANDS (__VA_ARGS__))
#define WF_EFFECT(at, stem, type, ...)                                         \
  wf_ir_emit (at, wf_ir_spell ((at)->body->ir, stem, type), 0,                 \
              WF_OPERANDS (__VA_ARGS__))

/* Add an instruction that has no operands, such as "ret".  */

struct wf_ir_insn *wf_ir_emit_bare (const struct wf_ir_cursor *at,
                                    const char *opcode);

struct wf_ir_insn *wf_ir_emit_move (const struct wf_ir_cursor *at,
                                    struct wf_ir_reg *to,
                                    struct wf_ir_operand value);

/* Return VALUE, which has the integer type FROM, as one of the type TO.  A
   value of one byte is kept in a register of two.  */

struct wf_ir_operand wf_ir_emit_convert (const struct wf_ir_cursor *at,
                                         wf_ir_type to, wf_ir_type from,
                                         struct wf_ir_operand value);

/* Return a register of 32 bits that holds SPECIAL.  */

struct wf_ir_operand wf_ir_emit_special (const struct wf_ir_cursor *at,
                                         enum wf_ir_special special);

/* Return a register that holds the generic address of VARIABLE.  */

struct wf_ir_operand wf_ir_emit_address (const struct wf_ir_cursor *at,
                                         struct wf_ir_symbol *variable);

/* These end a block.  */

void wf_ir_emit_jump (const struct wf_ir_cursor *at, struct wf_ir_block *to);
void wf_ir_emit_branch (const struct wf_ir_cursor *at,
                        struct wf_ir_operand condition,
                        struct wf_ir_block *taken,
                        struct wf_ir_block *otherwise);

/* Replace INSN with a copy of VALUE into its first result, if it has one.  The
   copy keeps the guard.  */

void wf_ir_replace (struct wf_ir_body *body, struct wf_ir_insn *insn,
                    struct wf_ir_operand value);

/* Replace the last instruction of BLOCK with a jump to TO.  */

void wf_ir_end_with_jump (struct wf_ir_body *body, struct wf_ir_block *block,
                          struct wf_ir_block *to);

/* Move INSN and what follows it in its block to a new one, and return that.
   The old block is left for the caller to end.  */

struct wf_ir_block *wf_ir_split (struct wf_ir_body *body,
                                 struct wf_ir_insn *insn);

/* Return the value that PHI takes from the block FROM, or null.  */

struct wf_ir_operand *wf_ir_phi_input (const struct wf_ir_insn *phi,
                                       const struct wf_ir_block *from);

void wf_ir_add_phi_input (struct wf_ir_body *body, struct wf_ir_insn *phi,
                          struct wf_ir_block *from, struct wf_ir_operand value);

/* Tell the phis of the successors of BLOCK that it takes the place of OLD.  */

void wf_ir_take_edges (struct wf_ir_block *block,
                       const struct wf_ir_block *old);

/* Append to TO a copy of each block of FROM, and return the copy of the first.
   SYMBOLS has, for each symbol of FROM, the one of TO that stands for it.  */

struct wf_ir_block *wf_ir_copy_blocks (struct wf_ir_body *to,
                                       const struct wf_ir_body *from,
                                       struct wf_ir_symbol *const *symbols);

/* Return a copy of BODY in ARENA, whose escape must be set.  */

struct wf_ir_body *wf_ir_copy (const struct wf_ir_body *body,
                               struct wf_arena *arena);

#endif
