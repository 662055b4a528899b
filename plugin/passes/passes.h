/* The passes that change an image as it is loaded, and what they say of it.  */

#ifndef WF_PASSES_H
#define WF_PASSES_H

#include "analysis/expression.h"
#include "warpfit.h"

/* They run in this order.  */

enum wf_pass
{
  WF_PASS_SPMD,
  WF_PASS_PACK,
  WF_PASS_SUMS,
  WF_PASS_GLOBAL,
  WF_PASS_REFIT,
  WF_PASS_PRUNE,
  WF_PASSES
};

/* Return the name by which users know PASS.  */

const char *wf_pass_name (enum wf_pass pass);

/* The set of passes that change code which could launch as it is.  */

#define WF_REWRITES_ALL (((1u << WF_PASSES) - 1) & ~(1u << WF_PASS_REFIT))

/* Store in *SET a bit for each pass that LIST names, with commas between.
   Return null, or the first name that is unknown.  */

const char *wf_parse_passes (const char *list, uint32_t *set);

enum
{
  WF_REMARK_SIZE = 512
};

/* Write to TEXT the names of all the passes, for a message.  */

void wf_list_passes (char text[WF_REMARK_SIZE]);

/* Why a pass left a kernel alone.  passes/reasons.def has the words.  */

enum wf_pass_reason
{
  WF_REASON_NOTHING_TO_DO,
#define REASON(name, key, text) WF_REASON_##name,
#include "passes/reasons.def"
#undef REASON
  WF_REASONS
};

/* Return the key of REASON in JSON, and a clause that explains it.  */

const char *wf_reason_key (enum wf_pass_reason reason);
const char *wf_reason_text (enum wf_pass_reason reason);

/* What one pass did to one kernel.  All zeros says that it had nothing to do.
   The strings last as long as the image.  */

struct wf_remark
{
  bool applied;
  enum wf_pass_reason reason;   /* Otherwise.  */
  struct wf_source_line source; /* Of the cause, if that is known.  */
  const char *name;             /* Of a function that is the cause, or null.  */
};

/* Return the key of REMARK's reason, or null if its pass was applied.  */

static inline const char *
wf_remark_key (const struct wf_remark *remark)
{
  return remark->applied ? NULL : wf_reason_key (remark->reason);
}

/* Return whether a remark with KEY tells users something that they do not know.
 */

bool wf_remark_is_news (const char *key);

/* What a thread of an OpenMP kernel is.  */

enum wf_thread_mapping
{
  /* As GCC wrote it: a warp, with a soft stack.  The others need none.  */
  WF_MAPPING_GCC,

  /* Each lane of the grid is a team of one thread, and takes one iteration at a
     time.  Any grid gives the same results.  */
  WF_MAPPING_FLAT,

  /* A block is a team.  Its first warp runs the serial code, and all of it runs
     the parallel regions.  Any number of blocks gives the same results.  */
  WF_MAPPING_TEAM,

  WF_MAPPINGS
};

/* How each gang adds its result to the others', from cheapest to dearest.  The
   last two are serial: the gangs take turns.  */

enum wf_epilogue
{
  WF_EPILOGUE_NONE,
  WF_EPILOGUE_ATOMIC,
  WF_EPILOGUE_CAS_LOOP,
  WF_EPILOGUE_LOCK
};

/* Return the enum warpfit_shape_flag for EPILOGUE, if it has one.  */

static inline uint32_t
wf_epilogue_flags (enum wf_epilogue epilogue)
{
  return epilogue > WF_EPILOGUE_ATOMIC ? WARPFIT_SHAPE_SERIAL_FINISH
         : epilogue                    ? WARPFIT_SHAPE_ATOMIC_FINISH
                                       : 0;
}

/* A kernel, as the passes see it.  */

struct wf_pass_kernel
{
  /* The caller fills these.  The sizes are those of the image's table, where
     zero is open; they are all zero for OpenMP.  */
  const char *name;
  uint32_t gangs, workers, vector_length;

  /* For the refit: the block that it must fit, or else the registers that it
     keeps under a cap on the whole link.  Zeros ask for neither.  */
  uint32_t fit_block[2], keep_registers;

  /* The passes fill the rest.  */
  struct wf_remark remarks[WF_PASSES];
  bool inlines; /* Packing has put copies of libm's functions in it.  */

  /* The updates that took the place of GCC's compare-and-swap loops and its
     lock for OpenACC, and the dearest of all those that each gang ends with.
     If the kernel is re-mapped, that is of its new code.  */
  uint32_t sums;
  enum wf_epilogue epilogue;

  /* These describe a kernel whose MAPPING is not GCC's.  Its blocks are 32
     lanes wide, and it ignores its last two parameters.  */
  enum wf_thread_mapping mapping;
  uint32_t max_warps;
  uint32_t loop_levels; /* The enum warpfit_level that share the teams' loop. */
  struct wf_expression iterations; /* Of that loop; negative for none.  */
};

/* Write to TEXT what PASS did to KERNEL, or why not, with no final stop.  It
   may quote a name from the program, so show it with wf_put_text.  */

void wf_remark_text (const struct wf_pass_kernel *kernel, enum wf_pass pass,
                     char text[WF_REMARK_SIZE]);

/* Return what the member BOUNDS_TEAMS below is under the libgomp of GCC MAJOR.
 */

bool wf_environment_bounds_teams (unsigned major);

/* One run of the passes over an image.  */

struct wf_pass_run
{
  struct wf_ir *ir;
  uint32_t target;   /* 90 for a GPU of compute capability 9.0.  */
  uint32_t disabled; /* A bit for each pass.  */

  /* The simulator is to find races, so no shared variable may become private.
   */
  bool checks_races;

  /* The environment may bound the teams or threads of a launch.  */
  bool bounds_teams;

  struct wf_pass_kernel *kernels;
  size_t kernel_count;

  /* The variables that the host maps.  */
  const char *const *variables;
  size_t variable_count;

  struct wf_arena scratch; /* For the work on one function.  */

  /* The results: what the driver is to be given, which lasts until the next run
     or wf_ir_revert, and whether that differs from the image.  */
  struct wf_ptx_object *objects;
  size_t object_count;
  bool changed;
};

/* Undo any earlier run on RUN's image, and make this one.  The same image and
   settings always give the same text.  Return false if memory runs out; the
   kernels are then as if no pass had anything to do.  */

bool wf_run_passes (struct wf_pass_run *run);

#endif
