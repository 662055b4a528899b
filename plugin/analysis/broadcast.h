/* How GCC keeps OpenACC's idle threads out of code that is not theirs, and then
   gives them its values.  All of this needs SSA form.  */

#ifndef WF_BROADCAST_H
#define WF_BROADCAST_H

#include "analysis/def-use.h"

/* Return whether INSN gives every lane the value of one.  */

static inline bool
wf_is_broadcast (const struct wf_ir_insn *insn)
{
  return wf_ir_op (insn) == WF_IR_SHFL && insn->results == 1
         && insn->opcode->modifiers & WF_IR_INDEXED;
}

/* If BLOCK ends by parting the first lane from the others, return where the
   first goes.  Otherwise return null.  */

struct wf_ir_block *wf_first_lane_successor (const struct wf_ir_block *block);

/* Return whether only the first lane comes to BLOCK.  The CFG has been
   analyzed.  */

bool wf_is_for_first_lane (const struct wf_ir_block *block);

/* Return what OPERAND was broadcast from, whole or in halves, or null.  */

const struct wf_ir_operand *
wf_broadcast_from (const struct wf_ir_operand *operand);

/* As wf_base, but look through broadcasts too.  */

const struct wf_ir_operand *
wf_base_in_any_lane (const struct wf_ir_operand *operand, uint64_t *offset);

/* Return whether LOAD, of a kernel, reads its block of arguments, and store
   where in *OFFSET.  */

bool wf_loads_argument (const struct wf_ir_body *body,
                        const struct wf_ir_insn *load, uint64_t *offset);

#endif
