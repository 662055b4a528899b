/* Reductions, and other atomic updates whose old value is not needed.

   GCC writes one as a native atomic, a compare-and-swap loop, a call of
   libatomic or code under a lock.  Between matching and lowering, each is one
   instruction of our own:

       <reduce>.OPERATOR.TYPE [ADDRESS], VALUE;

   OPERATOR is add, mul, min, max, and, or or xor.  With ".truth" after it, the
   last two are C's && and ||.  The address is generic.  A value of fewer than
   32 bits is extended to that, as its type asks.  One that is
   lowered at once may have a result, which is the old value.  */

#ifndef WF_REDUCTION_H
#define WF_REDUCTION_H

#include "analysis/broadcast.h"
#include "passes/pass.h"

/* An update's other flags are those of the instruction that it replaces.  */

enum
{
  WF_UPDATE_LOCKED = 0x80, /* An update that GCC made under a lock.  */
  WF_UPDATE_LOWERED = 0x40 /* A compare-and-swap of our own.  */
};

/* Return whether the address of the access INSN is generic, or can be made so.
 */

static inline bool
wf_is_common_address (const struct wf_ir_insn *insn)
{
  const struct wf_ir_operand *address = wf_ir_address (insn);
  enum wf_ptx_space space = insn->opcode->space;
  bool named = space == WF_PTX_GLOBAL || space == WF_PTX_SHARED;

  return address->kind == WF_IR_REGISTER
             ? wf_ir_bytes (address->reg->type) == 8
                   && (named || space == WF_PTX_GENERIC)
             : address->kind == WF_IR_SYMBOL && named;
}

static inline bool
wf_is_update (const struct wf_ir_insn *insn)
{
  return wf_ir_op (insn) == WF_IR_RED && *insn->opcode->text == '<';
}

static inline bool
wf_update_is_logical (const struct wf_ir_opcode *update)
{
  return update->modifiers & WF_IR_OTHER_MODIFIER;
}

/* Return the type of the register that holds the value of UPDATE.  */

static inline wf_ir_type
wf_update_type (const struct wf_ir_opcode *update)
{
  return wf_ir_bytes (update->type) < 4
             ? wf_ir_as (wf_ir_kind (update->type), WF_IR_B32)
             : update->type;
}

/* classify.c  */

/* How a variable's new value depends on its old one.  */

struct wf_update_form
{
  wf_ir_type stored; /* Only its size counts.  */

  /* Return whether DEF gives the old value.  */
  bool (*is_old) (const struct wf_ir_insn *def, const void *data);
  const void *data;

  /* By the id of a register: whether it depends on the old value.  */
  const uint8_t *dependent;

  /* The code is sure to be the compiler's, which masks only a boolean.  */
  bool may_mask;
};

/* Return the opcode of the update that computes VALUE, or null if there is
   none. The update's own value is what VALUE would be if the old one were the
   identity.  */

const struct wf_ir_opcode *
wf_classify_update (struct wf_ir *ir, const struct wf_update_form *form,
                    const struct wf_ir_operand *value);

/* Return what OPERAND is a conversion of that keeps its low BYTES bytes.  If
   MASKS, also look through "and" with 1.  */

const struct wf_ir_operand *wf_unconverted (const struct wf_ir_operand *operand,
                                            unsigned bytes, bool masks);

/* cas-loop.c  */

enum
{
  WF_MAX_CAS_LOOP = 96 /* Instructions.  */
};

struct wf_cas_loop
{
  /* The swap is an instruction or a call of libatomic.  The call takes the
     guess from a slot in the frame, and leaves there what it found.  */
  struct wf_ir_insn *swap, *put, *get;
  struct wf_ir_operand address;
  const struct wf_ir_operand *expected, *desired;
  wf_ir_type type;

  /* Matching fills the rest.  */
  const struct wf_ir_opcode *update;
  bool captured; /* The old value or the new one is used afterwards.  */
  struct wf_ir_insn *guess, *test, *sent;
  struct wf_ir_operand found; /* As TEST reads it.  */
  struct wf_ir_block *exiting, *exit;
  struct wf_ir_insn *path[WF_MAX_CAS_LOOP];
  size_t length;
  uint8_t *roles;
};

/* Return whether the swap of *LOOP is in a loop that only makes an update.  The
   CFG has been analyzed.  */

bool wf_match_cas_loop (struct wf_ir_body *body, struct wf_cas_loop *loop);

/* Put its update in place of LOOP, and analyze the CFG.  If LOOP is captured,
   that must be native.  */

void wf_replace_cas_loop (struct wf_ir_body *body,
                          const struct wf_cas_loop *loop);

/* match.c  */

/* Start *LOOP for SWAP.  Return false unless that is a compare-and-swap
   instruction with no order of memory.  */

bool wf_read_swap (struct wf_ir_insn *swap, struct wf_cas_loop *loop);

/* Return BODY's atomics and its calls of libatomic.  A null ends them.  */

struct wf_ir_insn **wf_list_atomics (struct wf_ir_body *body);

/* Make an update of each such piece of BODY that can be proved to be one.  Its
   atomics have no guards.  Return whether there was any; BODY is then folded.
 */

bool wf_match_updates (struct wf_ir_body *body);

/* Add an update of the variable at ADDRESS, to take the place of the access or
   call MODEL, and return it.  OLD is its result, or null.  */

struct wf_ir_insn *
wf_emit_update (struct wf_ir_body *body, struct wf_ir_insn *model,
                const struct wf_ir_opcode *update, struct wf_ir_operand address,
                struct wf_ir_operand value, struct wf_ir_reg *old);

/* locked.c  */

enum wf_lock
{
  WF_LOCK_LIBGOMP, /* GOMP_atomic_start.  */
  WF_LOCK_OPENACC  /* A spin on __reduction_lock.  */
};

/* Return whether INSN takes or releases LOCK.  */

bool wf_uses_lock (const struct wf_ir_insn *insn, enum wf_lock lock);

/* Replace LOCK with updates, if they can do all that is done under it.  Return
   whether they did.  BODY must be folded, and needs to be again.  */

bool wf_match_locked_updates (struct wf_ir_body *body, enum wf_lock lock);

/* emit.c  */

/* Return the opcode of an update.  TRUTH is for a logical one.  */

const struct wf_ir_opcode *wf_update_opcode (struct wf_ir *ir,
                                             enum wf_ir_op operation,
                                             bool truth, wf_ir_type type);

/* Return whether UPDATE is a minimum or maximum of floating-point numbers.  */

bool wf_orders_floats (const struct wf_ir_opcode *update);

/* Return the value with which UPDATE changes nothing.  */

uint64_t wf_update_identity (const struct wf_ir_opcode *update);

/* Return whether UPDATE changes nothing with the value BITS.  Adding a positive
   zero counts: it can change only the sign of a zero.  */

bool wf_update_ignores (const struct wf_ir_opcode *update, uint64_t bits);

/* Return what UPDATE makes of A and B.  */

struct wf_ir_operand wf_emit_combine (const struct wf_ir_cursor *at,
                                      const struct wf_ir_opcode *update,
                                      struct wf_ir_operand a,
                                      struct wf_ir_operand b);

/* Return, in every lane, what UPDATE makes of each lane's VALUE.  The whole
   warp must come to this.  */

struct wf_ir_operand wf_emit_warp_total (const struct wf_ir_cursor *at,
                                         const struct wf_ir_opcode *update,
                                         struct wf_ir_operand value);

/* Return VALUE as the lane LANE has it, where MODE is "shfl.sync.idx", or as
   another mode says.  */

struct wf_ir_operand wf_emit_shuffle (const struct wf_ir_cursor *at,
                                      const char *mode, wf_ir_type type,
                                      struct wf_ir_operand value,
                                      uint32_t lane);

/* Return whether RUN's GPU has an atomic instruction for UPDATE that the object
   of BODY can name.  */

bool wf_update_is_native (const struct wf_pass_run *run,
                          const struct wf_ir_body *body,
                          const struct wf_ir_opcode *update);

/* Likewise, return what it costs for every gang to end with UPDATE.  */

enum wf_epilogue wf_update_epilogue (const struct wf_pass_run *run,
                                     const struct wf_ir_body *body,
                                     const struct wf_ir_opcode *update);

/* Replace the update INSN with a plain load and store.  No other thread can
   reach its variable.  */

void wf_lower_private_update (struct wf_ir_body *body, struct wf_ir_insn *insn);

/* Replace BODY's updates with atomics, which each lane makes for itself if the
   update's guard is true.  Then fold BODY.  */

void wf_lower_updates (const struct wf_pass_run *run, struct wf_ir_body *body);

#endif
