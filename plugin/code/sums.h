/* The compare-and-swap loop in which GCC adds to a shared variable.  */

#ifndef WF_SUMS_H
#define WF_SUMS_H

#include <stdio.h>

#include "code/code.h"
#include "code/flow.h"

enum
{
  WF_MAX_SUM_STEPS = 8
};

/* It points into the flow that it was found in.  */

struct wf_cas_loop
{
  const struct wf_insn *swap;
  const struct wf_insn *last; /* SWAP, or the last shuffle of its result.  */
  const struct wf_insn *add;  /* Or a subtraction.  */
  const struct wf_insn_operand *addend;
  struct wf_span guess; /* The register with the value that is expected.  */

  /* What works out SWAP's operands from GUESS, in order.  */
  const struct wf_insn *steps[WF_MAX_SUM_STEPS];
  size_t step_count;
};

/* Return whether the instruction AT of FLOW is the swap of a loop that only
   adds to one variable.  If so, fill *SUM.  */

bool wf_sum_match (struct wf_flow *flow, uint32_t at, struct wf_cas_loop *sum);

static inline bool
wf_sum_is_double (const struct wf_cas_loop *sum)
{
  return sum->add->type == (WF_INSN_FLOAT | 8);
}

/* Return the least rewrite that replaces SUM, or WF_REWRITES if none does.
   DOUBLES says that its module can have atom.add.f64.  */

static inline enum wf_rewrite
wf_sum_needs (const struct wf_cas_loop *sum, bool doubles)
{
  return !wf_sum_is_double (sum) ? WF_REWRITE_BUT_DOUBLE
         : doubles               ? WF_REWRITE_ALL
                                 : WF_REWRITES;
}

#endif
