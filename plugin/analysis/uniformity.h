/* What is the same in all the lanes of a warp.  */

#ifndef WF_UNIFORMITY_H
#define WF_UNIFORMITY_H

#include "ptx/ir.h"

/* BODY is in SSA form, its CFG has been analyzed, and all lanes enter it
   together with the same arguments, none of which points to local memory.  Set
   the member DIVERGENT of each register that may differ between them, and of
   each block that some may run without the others.  */

void wf_find_divergence (struct wf_ir_body *body);

static inline bool
wf_is_divergent (const struct wf_ir_operand *operand)
{
  return operand->kind == WF_IR_REGISTER ? operand->reg->divergent
         : operand->kind == WF_IR_SPECIAL
             ? wf_ir_specials[operand->special].divergent
             : operand->kind == WF_IR_UNDEFINED;
}

#endif
