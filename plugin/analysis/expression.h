/* Small integer expressions over a kernel's arguments, which can be evaluated
   on the host as the kernel is launched.  */

#ifndef WF_EXPRESSION_H
#define WF_EXPRESSION_H

#include "ptx/ir.h"

enum
{
  WF_MAX_STEPS = 48
};

/* One operation, on the values of earlier steps.  */

struct wf_expression_step
{
  const struct wf_ir_opcode *opcode; /* Null for a constant.  */
  uint8_t in[3];
  uint64_t constant; /* Also the offset of a load.  */
};

/* The last step gives the value.  With no steps, it is unknown.  It lasts as
   long as the image that it was traced in.  */

struct wf_expression
{
  uint32_t count;
  struct wf_expression_step steps[WF_MAX_STEPS];
};

/* What is certain to be in device memory when one launch starts.  */

struct wf_launch_memory
{
  uint64_t block; /* The kernel's parameter: where its arguments are.  */

  /* Store the SIZE bytes at a device ADDRESS in *VALUE as an unsigned number.
     Return false if they were not uploaded for this very launch.  */
  bool (*load) (void *data, uint64_t address, size_t size, uint64_t *value);
  void *data;
};

/* Append to *EXPRESSION the value of OPERAND, in BODY, which is in SSA form
   with its CFG analyzed, and whose first parameter is the block of arguments.
   Return its step, or -1 if it depends on more than constants and on loads that
   come before anything that could store.  */

int wf_expression_of (struct wf_expression *expression, struct wf_ir_body *body,
                      const struct wf_ir_operand *operand);

/* Return the index of STEP in *EXPRESSION, to which it is added if it is new,
   or -1 if there is no room.  */

int wf_expression_append (struct wf_expression *expression,
                          struct wf_expression_step step);

bool wf_expression_same (const struct wf_expression *a,
                         const struct wf_expression *b);

/* Store the value of EXPRESSION in *VALUE, or return false if it is unknown.
   MEMORY may be null.  This allocates nothing.  */

bool wf_expression_value (const struct wf_expression *expression,
                          const struct wf_launch_memory *memory,
                          uint64_t *value);

#endif
