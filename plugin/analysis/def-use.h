/* Where the values of a body in SSA form come from, and where they go.  */

#ifndef WF_DEF_USE_H
#define WF_DEF_USE_H

#include "ptx/edit.h"

#define WF_EACH_PHI(phi, block)                                                \
  for (struct wf_ir_insn * (phi) = (block)->first, *phi##_next;                \
       (phi) && wf_ir_op (phi) == WF_IR_PHI                                    \
       && (phi##_next = (phi)->next, true);                                    \
       (phi) = phi##_next)

/* Return the instruction that gives OPERAND its value, or null if it is no
   register.  */

static inline struct wf_ir_insn *
wf_def (const struct wf_ir_operand *operand)
{
  return operand->kind == WF_IR_REGISTER ? operand->reg->def : NULL;
}

/* Likewise, but only if that is an OP with no guard.  */

static inline struct wf_ir_insn *
wf_def_by (const struct wf_ir_operand *operand, enum wf_ir_op op)
{
  struct wf_ir_insn *def = wf_def (operand);

  return def && wf_ir_op (def) == op && !wf_ir_is_guarded (def) ? def : NULL;
}

/* Return whether INSN only copies its second operand to its first.  */

static inline bool
wf_is_move (const struct wf_ir_insn *insn)
{
  return wf_ir_op (insn) == WF_IR_MOV && insn->count == 2
         && insn->opcode->vector == 1 && !wf_ir_is_guarded (insn)
         && !insn->operands[1].negated;
}

/* Return what OPERAND is a copy of: a constant, a symbol, a special register,
   or at worst itself.  */

const struct wf_ir_operand *
wf_copied_from (const struct wf_ir_operand *operand);

/* Return whether OPERAND is a constant or a copy of one, and store that in
 *BITS.  */

bool wf_constant (const struct wf_ir_operand *operand, uint64_t *bits);

static inline bool
wf_is_number (const struct wf_ir_operand *operand, uint64_t value)
{
  uint64_t bits;

  return wf_constant (operand, &bits) && bits == value;
}

/* Return whether OPERAND is that register, or a copy of it.  */

bool wf_is_special (const struct wf_ir_operand *operand,
                    enum wf_ir_special special);

/* Return whether A and B are one register, or equal constants.  */

bool wf_same_value (const struct wf_ir_operand *a,
                    const struct wf_ir_operand *b);

/* Return the operand that OPERAND is a constant away from, and store that
   constant in *OFFSET.  An address's own offset counts.  */

const struct wf_ir_operand *wf_base (const struct wf_ir_operand *operand,
                                     uint64_t *offset);

/* Return the variable whose address, generic or not, is *OFFSET before OPERAND,
   or null.  */

struct wf_ir_symbol *wf_base_variable (const struct wf_ir_operand *operand,
                                       uint64_t *offset);

/* Return whether the accesses A and B are sure to be of the same bytes.  */

bool wf_same_place (const struct wf_ir_insn *a, const struct wf_ir_insn *b);

/* Return whether INSN gives the same result whenever its operands are the same,
   and does nothing else.  */

bool wf_is_pure (const struct wf_ir_insn *insn);

/* Return whether INSN must stay even if its results are not used.  */

bool wf_has_effect (const struct wf_ir_insn *insn);

/* The instructions that read each register, once for each reading.  */

struct wf_users
{
  uint32_t *starts; /* By id, and one more.  */
  struct wf_ir_insn **users;
};

/* The result holds until an operand changes.  */

struct wf_users wf_find_uses (struct wf_ir_body *body);

static inline uint32_t
wf_use_count (const struct wf_users *uses, const struct wf_ir_reg *reg)
{
  return uses->starts[reg->id + 1] - uses->starts[reg->id];
}

static inline struct wf_ir_insn *
wf_user (const struct wf_users *uses, const struct wf_ir_reg *reg,
         uint32_t index)
{
  return uses->users[uses->starts[reg->id] + index];
}

/* Spread marks forwards from definitions to uses.  MARKS has a set of bits for
   each register, by its id.  RULE returns the bits for the results of INSN, and
   may read those of its operands with wf_marks.  Bits are only ever added, and
   RULE is asked again until none is.  */

typedef uint8_t wf_mark_rule (const struct wf_ir_insn *insn,
                              const uint8_t *marks, void *data);

uint8_t *wf_spread_marks (struct wf_ir_body *body, wf_mark_rule *rule,
                          void *data);

static inline uint8_t
wf_marks (const uint8_t *marks, const struct wf_ir_operand *operand)
{
  return operand->kind == WF_IR_REGISTER ? marks[operand->reg->id] : 0;
}

/* Return the marks of all that INSN reads.  */

uint8_t wf_input_marks (const uint8_t *marks, const struct wf_ir_insn *insn);

#endif
