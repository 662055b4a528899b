/* The arithmetic that gives each gang its run of an OpenACC loop, as shape.c
   describes it.  Only this folder includes this.  */

#ifndef WF_PARTITION_H
#define WF_PARTITION_H

#include "shape/shape.h"

/* A minimum or maximum of something that depends on the gang's number.  */

struct wf_run_end
{
  const struct wf_ir_insn *insn;
  unsigned side; /* Which operand that is: 1 or 2.  The other is the range.  */
  bool first;    /* Since %ctaid.x was read, so it is GCC's and ends a run.  */
};

enum
{
  WF_MAX_RUN_ENDS = 32
};

struct wf_partitions
{
  struct wf_ir_body *body; /* In SSA form.  */
  struct wf_run_end ends[WF_MAX_RUN_ENDS];
  size_t count; /* It goes on counting when the array is full.  */
};

/* For a kernel that does not read %nctaid.x, and whose image gives it SIZES,
   fill SHAPE's members cut and true_gangs.  Return whether the first gang is
   known to do all the work.  */

bool wf_partitions_check_gangs (const struct wf_partitions *partitions,
                                struct wf_compiled_sizes sizes,
                                struct wf_shape *shape);

/* Fill *RANGE, if all the loops have the same.  The code divides them by GANGS,
   which is 1 if it reads their number, and by the product INNER of its other
   sizes that are compiled in.  */

void wf_partitions_find_range (const struct wf_partitions *partitions,
                               uint32_t gangs, uint64_t inner,
                               struct wf_loop_range *range);

/* Give SHAPE the value of RANGE in one launch, if MEMORY has it.  */

void wf_loop_range_at_launch (const struct wf_loop_range *range,
                              const struct wf_launch_memory *memory,
                              struct warpfit_shape *shape);

#endif
