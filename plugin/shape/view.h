/* A function as the first thread of a block sees it: without the branches by
   which GCC keeps idle threads out of the way, and the shuffles and stores by
   which it hands values to them.  */

#ifndef WF_VIEW_H
#define WF_VIEW_H

#include "analysis/cfg.h"
#include "analysis/def-use.h"
#include "shape/code.h"

/* The flags of a view's instructions.  */

enum
{
  WF_VIEW_FRAME = 1,  /* Its address is in the function's frame.  */
  WF_VIEW_SHARED = 2, /* Or in a gang's buffer for reductions.  */
  WF_VIEW_BROADCAST = 4
};

struct wf_view
{
  /* It has GCC's own registers, and its CFG has been analyzed.  The member DEF
     of a register is the last instruction that writes it.  */
  struct wf_ir_body *body;
  uint32_t *writes; /* By the id of a register: how many do.  */

  /* By the id of a block: how many of the program's own loops it is in, and the
     OpenACC levels that are forked as it starts.  GCC makes other loops, to try
     an atomic operation again or to run one team after another.  */
  uint32_t *depths, *forked;
};

/* Fill *VIEW for FUNCTION, or return false if it is not understood.  It lasts
   until the next view of CODE is made.  This needs wf_code_try.  */

bool wf_view_open (struct wf_code *code, struct wf_ir_symbol *function,
                   struct wf_view *view);

static inline uint32_t
wf_view_depth (const struct wf_view *view, const struct wf_ir_insn *insn)
{
  return view->depths[insn->block->id];
}

/* Return the levels that are forked after INSN, if LEVELS were before it.  */

static inline uint32_t
wf_forked_after (const struct wf_ir_insn *insn, uint32_t levels)
{
  uint32_t these = (uint32_t) insn->operands[0].bits;

  return wf_ir_op (insn) == WF_IR_FORKED    ? levels | these
         : wf_ir_op (insn) == WF_IR_JOINING ? levels & ~these
                                            : levels;
}

/* Return the register that INSN writes, if it writes just one, or null.  */

static inline struct wf_ir_reg *
wf_result (const struct wf_ir_insn *insn)
{
  return insn->results == 1 && insn->operands[0].kind == WF_IR_REGISTER
             ? insn->operands[0].reg
             : NULL;
}

/* Return whether OPERAND is the register or the symbol NAME.  */

static inline bool
wf_is_named (const struct wf_ir_operand *operand, const char *name)
{
  return operand->kind == WF_IR_REGISTER
             ? wf_ptx_span_is (operand->reg->name, name)
             : operand->kind == WF_IR_SYMBOL && operand->symbol->name
                   && strcmp (operand->symbol->name, name) == 0;
}

#endif
