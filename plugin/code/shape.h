/* What a kernel's PTX shows of how it uses the GPU.  A shape that is all zeros
   knows nothing.  */

#ifndef WF_SHAPE_H
#define WF_SHAPE_H

#include "code/code.h"
#include "code/expression.h"
#include "warpfit.h"

/* The sizes that an image gives for an OpenACC kernel.  Zero is open.  */

struct wf_compiled_sizes
{
  uint32_t gangs, workers, vector_length;
};

/* How each gang adds its result to the others', from cheapest to dearest.  The
   last two are serial: the gangs take turns.  */

enum wf_finish
{
  WF_FINISH_NONE,
  WF_FINISH_ATOMIC,    /* A native atomic instruction.  */
  WF_FINISH_SWAP_LOOP, /* A compare-and-swap loop.  */
  WF_FINISH_LOCK
};

/* An OpenMP clause, as the device sees it.  */

struct wf_clause
{
  bool variable;  /* Only the running program knows its value.  */
  uint32_t value; /* Otherwise the constant, or zero for no clause.  */
};

/* What GCC's arithmetic for sharing out a gang loop is given.  */

struct wf_loop_range
{
  /* The product of the loop's sizes that are compiled in, or zero if the rest
     is unknown.  */
  uint64_t compiled_threads;

  struct wf_expression distance; /* From the loop's start to its bound.  */
  struct wf_expression divisor;  /* Its step, times COMPILED_THREADS.  */
  bool down, wide, always_runs;
};

/* GCC keeps only 16 bits of a constant num_gangs in the image's table.  This
   says what that does, where the code does not show the whole count.  */

enum wf_cut
{
  WF_CUT_NO,
  WF_CUT_MAY_LOSE, /* Iterations may be skipped.  */
  WF_CUT_LOSES     /* They are, in every launch.  */
};

struct wf_shape
{
  bool known; /* The kernel was found, and its code was understood.  */
  bool openmp;
  struct wf_source_line source; /* Of its directive.  */

  /* The set of enum warpfit_level that it uses anywhere, in the functions that
     it calls too.  For OpenMP they stand for 'teams', 'parallel' and 'simd',
     and a kernel without the first is launched as one block.  */
  uint32_t levels;

  /* As in struct warpfit_shape.  The flags lack those of the finish, which
     depends on the rewrite.  */
  uint32_t gang_loop_levels, flags;

  /* One less than the iterations of the gang loop.  */
  struct wf_expression last_iteration;
  struct wf_loop_range range;

  uint32_t true_gangs; /* Unless zero, it takes the place of the table's.  */
  enum wf_cut cut;

  /* For each kind of rewrite of the image: the dearest finish that is left,
     and how many of this kernel's compare-and-swap loops it replaces.  */
  enum wf_finish finish[WF_REWRITES];
  uint32_t rewritten[WF_REWRITES];

  /* OpenMP: the upper bound of num_teams and the thread_limit, on its 'teams'
     construct.  */
  struct wf_clause num_teams, thread_limit;
};

/* Fill *SHAPE for the kernel NAME, which has SIZES.  Those are all zero for
   OpenMP, or if the image's table is not at hand.  CODE may be null.  */

void wf_code_shape (struct wf_code *code, const char *name,
                    struct wf_compiled_sizes sizes, struct wf_shape *shape);

/* Return what the heuristic takes for one launch of a kernel with SHAPE, whose
   image had REWRITE.  With a null MEMORY, only a constant trip count is known.
   This allocates nothing, and any number of threads may call it.  */

struct warpfit_shape wf_shape_at_launch (const struct wf_shape *shape,
                                         enum wf_rewrite rewrite,
                                         const struct wf_launch_memory *memory);

#endif
