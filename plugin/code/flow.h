/* The basic blocks and loops of a function, and where its values come from.  */

#ifndef WF_FLOW_H
#define WF_FLOW_H

#include "code/body.h"
#include "code/expression.h"

struct wf_basic_block
{
  uint32_t start, end; /* Its instructions.  */
  uint32_t successors[2], successor_count;
  uint32_t first_predecessor, predecessor_count;

  /* When a depth-first search entered and left it.  Zeros if it did not.  */
  uint32_t entered, left;

  uint32_t loop;   /* The header of its innermost loop, or WF_NO_INDEX.  */
  uint32_t parent; /* For a header, that of the loop around its own.  */

  /* For a header: GCC made the loop, to try an atomic operation again or to run
     one team after another.  */
  bool gcc_loop;

  uint32_t depth;  /* How many of the program's own loops it is in.  */
  uint32_t levels; /* The OpenACC levels that are forked as it starts.  */
  bool stored;     /* The program's data may have changed before it.  */
  uint32_t visit;
};

struct wf_flow
{
  struct wf_body body;
  struct wf_basic_block *blocks;
  uint32_t block_count;
  uint32_t *predecessors;

  /* The blocks that can be reached.  But for loops, each follows all that lead
     to it.  */
  uint32_t *order;
  uint32_t order_count;

  uint32_t *stack; /* Scratch, with room for all the edges.  */
  uint32_t visit;

  /* The steps that searches may still take.  It is in proportion to the text,
     so that none can take long.  */
  uint64_t budget;
};

/* Read the function in TEXT into *FLOW.  Return false if it is not understood.
   Either way, free *FLOW afterwards.  */

bool wf_flow_read (struct wf_span text, struct wf_flow *flow);

void wf_flow_free (struct wf_flow *flow);

/* Take STEPS from FLOW's budget, or return false if it has too few.  */

static inline bool
wf_flow_spend (struct wf_flow *flow, uint64_t steps)
{
  flow->budget = flow->budget > steps ? flow->budget - steps : 0;
  return flow->budget != 0;
}

/* Return whether INSN of BODY calls the function NAME.  */

bool wf_insn_calls (const struct wf_body *body, const struct wf_insn *insn,
                    const char *name);

/* Return whether INSN of BODY may change the program's data.  */

bool wf_insn_stores (const struct wf_body *body, const struct wf_insn *insn);

/* Return the index of the one instruction whose value NAME can have at the
   instruction AT, or WF_NO_INDEX.  */

uint32_t wf_flow_definition (struct wf_flow *flow, uint32_t name, uint32_t at);

/* Append to *EXPRESSION the value that OPERAND has at the instruction AT, with
   1 for each size that the code reads at run time.  Return its term, or -1 if
   it depends on more than constants and what the arguments lead to.  */

int wf_expression_trace (struct wf_expression *expression, struct wf_flow *flow,
                         const struct wf_insn_operand *operand, uint32_t at);

/* Return the index of TERM in *EXPRESSION, to which it is added if it is new,
   or -1 if there is no room.  */

int wf_expression_add (struct wf_expression *expression, struct wf_term term);

bool wf_expression_same (const struct wf_expression *a,
                         const struct wf_expression *b);

#endif
