/* Small integer expressions over a kernel's arguments.  */

#ifndef WF_EXPRESSION_H
#define WF_EXPRESSION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "analysis/expression.h"

enum
{
  WF_MAX_TERMS = 48
};

/* One operation, on the values of earlier terms.  Only this folder looks
   inside.  */

struct wf_term
{
  uint8_t op;         /* An enum wf_insn_op.  */
  uint8_t type, from; /* Each an enum wf_insn_type.  */
  uint8_t in[3];
  uint64_t constant;
};

/* The last term gives the value.  With no terms, it is unknown.  */

struct wf_expression
{
  uint32_t count;
  struct wf_term terms[WF_MAX_TERMS];
};

/* Store the value of EXPRESSION in *VALUE, or return false if it is unknown.
   MEMORY may be null.  */

bool wf_expression_evaluate (const struct wf_expression *expression,
                             const struct wf_launch_memory *memory,
                             uint64_t *value);

#endif
