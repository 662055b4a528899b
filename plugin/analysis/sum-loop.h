/* The compare-and-swap loop in which GCC adds to a shared variable:

       again:  new = guess + addend;
               found = compare_and_swap (address, guess, new);
               if (found != guess) { guess = found; goto again; }  */

#ifndef WF_SUM_LOOP_H
#define WF_SUM_LOOP_H

#include "ptx/ir.h"

enum
{
  WF_MAX_SUM_COPIES = 8
};

struct wf_sum_loop
{
  struct wf_ir_insn *cas;
  const struct wf_ir_insn *add; /* Or a subtraction.  */
  struct wf_ir_operand addend;

  /* The comparison that follows CAS in its block, and its two operands.  */
  struct wf_ir_insn *test;
  struct wf_ir_operand guess, found;

  /* The registers that hold the guess or, if IS_NEW, the sum, at TEST.  */
  struct
  {
    struct wf_ir_reg *reg;
    bool is_new;
  } copies[WF_MAX_SUM_COPIES];
  size_t copy_count;
};

static inline bool
wf_is_cas (const struct wf_ir_insn *insn)
{
  return wf_ir_op (insn) == WF_IR_ATOM && insn->opcode->modifiers & WF_IR_CAS;
}

/* Return whether CAS is in such a loop, where a wrong guess has no effect but
   to correct it.  If so, fill *SUM.  The CFG has been analyzed, and the body
   is not in SSA form.  */

bool wf_match_sum_loop (struct wf_ir_insn *cas, struct wf_sum_loop *sum);

/* Return whether a GPU of TARGET can add TYPE atomically in OBJECT.  A double
   needs sm_60, which PTX 5.0 brought.  */

static inline bool
wf_adds_atomically (const struct wf_ir_object *object, uint32_t target,
                    wf_ir_type type)
{
  return type != WF_IR_F64
         || (target >= 60 && object->version >= 50 && object->target);
}

#endif
