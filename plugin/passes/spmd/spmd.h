/* What the parts of the SPMD conversion share.  passes/spmd.c says what it does
   and why that is sound.  */

#ifndef WF_SPMD_H
#define WF_SPMD_H

#include "passes/pass.h"
#include "passes/reduction/reduction.h"

enum
{
  /* The bytes of local memory that a thread may need, with all that it calls.
     The driver reserves that much for every thread that the GPU can hold; this
     comes to about what GCC's soft stacks take.  */
  WF_SPMD_MAX_LOCAL = 2048,

  /* The bytes of shared memory that a team may need.  */
  WF_SPMD_MAX_SHARED = 32 * 1024
};

/* The flags of an instruction.  */

enum
{
  WF_SPMD_UNIFORM = 1,   /* It is outside 'simd', where a warp acts as one.  */
  WF_SPMD_IN_TEAM = 2,   /* It is in the teams region, outside 'parallel'.  */
  WF_SPMD_IN_THREAD = 4, /* It is in a parallel region.  */
  WF_SPMD_MERGES = 8,    /* An update that ends a reduction.  */
  WF_SPMD_CUTS_ROW = 16  /* See wf_spmd_stride.  */
};

/* What is known of a function that kernels call.  */

struct wf_spmd_callee
{
  bool visited, finished;
  enum wf_pass_reason refusal;  /* Zero if it can be called.  */
  struct wf_ir_symbol *clone;   /* What to call in its place, or null.  */
  uint64_t local_bytes;         /* With all that it calls.  */
  bool updates_through_pointer; /* It has an atomic on an unknown address.  */
  bool has_frame;

  /* What to inline, or null; and how many instructions that has.  */
  struct wf_ir_body *body;
  size_t size;
};

struct wf_spmd
{
  struct wf_pass_run *run;
  struct wf_pass_kernel *kernel;
  struct wf_arena arena; /* For the work on one kernel.  */
  struct wf_remark refusal;
  bool sets_bounds; /* The image calls omp_set_num_teams or the like.  */

  struct wf_spmd_callee *callees; /* By the id of a symbol.  */
  unsigned call_depth;
  struct wf_map imports; /* From a name and an object to a declaration.  */
};

/* Give up on the innermost wf_spmd_try, for REASON.  INSN of BODY is the cause,
   unless it is null.  */

__attribute__ ((noreturn)) void wf_spmd_refuse (struct wf_spmd *spmd,
                                                const struct wf_ir_body *body,
                                                const struct wf_ir_insn *insn,
                                                enum wf_pass_reason reason);

/* Call ACTION, and return whether it finished.  If not, SPMD says why.  */

bool wf_spmd_try (struct wf_spmd *spmd,
                  void (*action) (struct wf_spmd *, void *), void *data);

/* How a teams region or a parallel region shares out its loops.  */

struct wf_spmd_schedule
{
  /* The loops that give each team or thread one chunk, as the number of their
     iterations divided by the number of teams or threads.  */
  unsigned block_loops;

  bool is_narrow;       /* One of those counts in 16 bits.  */
  bool has_cyclic_loop; /* One that deals out chunks of a given size.  */
  bool may_overflow;    /* Many such chunks may not fit in that loop's type.  */
  bool assumes_several; /* The code was taken never to have only one.  */
  bool passes_chunk;    /* A team hands its chunk to a parallel region.  */
};

/* The function of a teams region or of a parallel region, with nothing left of
   the runtime but the calls that the mapping is to replace.  */

struct wf_spmd_region
{
  struct wf_ir_body *body;
  bool of_teams;
  bool has_simd, has_simd_in_loop, has_barrier;
  struct wf_ir_symbol *frame; /* Or null.  */
  struct wf_spmd_schedule schedule;

  /* What a team or thread with no iterations does.  */
  struct wf_ir_body *idle;
  bool idle_copies;  /* It fills private memory.  */
  bool idle_matters; /* It may change something, though only once.  */
};

/* A call of GOMP_parallel is replaced by one of "<parallel>", whose operands
   are the index of its region and its argument.  */

struct wf_spmd_kernel
{
  struct wf_spmd_region teams;
  struct wf_spmd_region *parallels;
  size_t parallel_count, parallel_room;

  /* The least of its thread_limit and num_threads clauses: zero if there is
     none, and 1 if one is not a constant.  */
  uint32_t thread_bound;
};

static inline bool
wf_spmd_is_parallel (const struct wf_ir_insn *insn)
{
  return wf_ir_op (insn) == WF_IR_UNKNOWN
         && strcmp (insn->opcode->text, "<parallel>") == 0;
}

/* runtime.c  */

/* Make REGION's body that of FUNCTION, with no soft stack and no use of the
   word that says whether a warp is in 'simd'.  Fill the members that tell of
   those, and return whether it had either.  */

bool wf_spmd_strip (struct wf_spmd *spmd, struct wf_ir_symbol *function,
                    struct wf_spmd_region *region);

/* Move REGION's frame to shared memory: one for the block or, if WARPS is not
   zero, one for each of that many warps.  Return its bytes.  */

uint64_t wf_spmd_share_frame (struct wf_spmd_region *region, uint32_t warps);

/* Make the lanes of a warp that run REGION act as one outside 'simd'.  */

void wf_spmd_act_as_one (struct wf_spmd *spmd, struct wf_spmd_region *region);

/* regions.c  */

/* Fill *KERNEL for the function ENTRY.  */

void wf_spmd_read (struct wf_spmd *spmd, struct wf_ir_symbol *entry,
                   struct wf_spmd_kernel *kernel);

/* Return whether OPERAND is the argument of BODY's function, plus *OFFSET.  */

bool wf_spmd_is_argument (const struct wf_ir_operand *operand,
                          uint64_t *offset);

/* Put a copy of CALLEE, a region's body, at AT, with ARGUMENT.  AT's body then
   needs wf_ssa_repair.  */

void wf_spmd_inline (struct wf_spmd *spmd, const struct wf_ir_cursor *at,
                     const struct wf_ir_body *callee,
                     struct wf_ir_operand argument);

/* Return a copy of REGION with a body of its own.  */

struct wf_spmd_region wf_spmd_copy (const struct wf_spmd_region *region);

/* schedule.c  */

enum wf_spmd_query
{
  WF_SPMD_NUMBER,
  WF_SPMD_COUNT
};

/* Return whether INSN asks the runtime that of REGION's teams or threads.  */

bool wf_spmd_asks (const struct wf_spmd_region *region,
                   const struct wf_ir_insn *insn, enum wf_spmd_query query);

/* Prove that REGION uses the number and the count of its teams or threads only
   to share out loops, and fill its member SCHEDULE.  */

void wf_spmd_find_schedule (struct wf_spmd *spmd,
                            struct wf_spmd_region *region);

/* Leave no iterations to the team or thread that runs BODY, a copy of REGION.
 */

void wf_spmd_assume_idle (const struct wf_spmd_region *region,
                          struct wf_ir_body *body);

/* Likewise, give it one iteration of REGION's one block loop.  An instruction
   "<iteration>" then reads the number of iterations, and yields the index of
   that one.  */

void wf_spmd_assume_one (const struct wf_spmd_region *region,
                         struct wf_ir_body *body);

/* Make NUMBER and COUNT those of the team or thread that runs BODY, a copy of
   REGION.  They are defined before BODY uses either.  */

void wf_spmd_assume_numbers (const struct wf_spmd_region *region,
                             struct wf_ir_body *body,
                             struct wf_ir_operand number,
                             struct wf_ir_operand count);

/* Store in *EXPRESSION the iterations of REGION's one block loop, if the
   launch's arguments give them.  */

void wf_spmd_count_iterations (const struct wf_spmd_region *region,
                               struct wf_expression *expression);

/* cyclic.c  */

/* As wf_spmd_find_schedule, for one loop with a chunk size.  Return, by the id
   of each register, whether it depends on the chunk.  */

const uint8_t *wf_spmd_find_cyclic_loop (struct wf_spmd *spmd,
                                         struct wf_spmd_region *region);

/* As wf_spmd_assume_idle, for such a loop.  */

void wf_spmd_skip_cyclic_loop (const struct wf_spmd_region *region,
                               struct wf_ir_body *body);

/* idle.c  */

/* Prove that no program can count the teams or threads of REGION by what those
   with no iterations do, and fill its members that tell of them.  */

void wf_spmd_prove_idle (struct wf_spmd *spmd, struct wf_spmd_region *region);

/* hazards.c  */

enum
{
  WF_SPMD_PRIVATE = 1, /* It may point into the lane's local memory.  */
  WF_SPMD_LOADED = 2,  /* It may come from memory that the program writes.  */
  WF_SPMD_POINTER = 4  /* Likewise, or from a caller, and may be an address.  */
};

/* Return those marks for each register of BODY.  In a region's function, what
   is loaded from its argument has none.  */

uint8_t *wf_spmd_mark_sources (struct wf_ir_body *body, bool is_region);

/* Prove that each instruction of BODY means the same under any mapping.  REGION
   is the one that BODY is of, or null if it is a callee.  */

void wf_spmd_check_instructions (struct wf_spmd *spmd,
                                 const struct wf_ir_body *body,
                                 const struct wf_spmd_region *region);

/* Prove that the frames of BODY and of its callees can be in local memory, and
   make it call their clones.  Store what is known of them all in *SUMMARY.  */

void wf_spmd_check_memory (struct wf_spmd *spmd, struct wf_ir_body *body,
                           bool is_region, struct wf_spmd_callee *summary);

/* Prove that no loop of BODY waits for another thread.  */

void wf_spmd_check_loops (struct wf_spmd *spmd, struct wf_ir_body *body);

/* callees.c  */

/* Prove that REGION asks the runtime for nothing but the number and the count
   of its teams or threads.  */

void wf_spmd_check_calls (struct wf_spmd *spmd,
                          const struct wf_spmd_region *region);

/* Return what is known of the function that CALL, of BODY, names.  Make it call
   that function's clone, if it has one, and make its tag one more than the
   function's id.  */

const struct wf_spmd_callee *wf_spmd_take_callee (struct wf_spmd *spmd,
                                                  struct wf_ir_body *body,
                                                  struct wf_ir_insn *call);

/* inlining.c  */

/* BODY is that of CALLEE.  Keep a copy if it is fit to be inlined.  */

void wf_spmd_keep_for_inlining (struct wf_spmd_callee *callee,
                                struct wf_ir_body *body);

/* Inline the calls of BODY that wf_spmd_take_callee has seen, where that can be
   done.  Return whether any was; BODY then needs wf_ssa_repair.  */

bool wf_spmd_inline_callees (struct wf_spmd *spmd, struct wf_ir_body *body);

/* stride.c  */

/* BODY runs one iteration of a loop of REGION.  Make each lane run every
   iteration from its place in the grid or, for a parallel region, in the block,
   stepping by the size of that.  */

void wf_spmd_stride (struct wf_spmd *spmd, const struct wf_spmd_region *region,
                     struct wf_ir_body *body);

/* Return the place of a lane in its block, or if IN_GRID in the grid, and store
   the size of that in *COUNT.  */

struct wf_ir_operand wf_spmd_emit_place (const struct wf_ir_cursor *at,
                                         bool in_grid,
                                         struct wf_ir_operand *count);

/* flat.c and team.c  */

/* Return whether each team hands its chunk to one worksharing loop, as
   'distribute parallel for' does.  */

bool wf_spmd_is_combined (const struct wf_spmd_kernel *kernel);

/* Return whether the flat mapping suits KERNEL.  */

bool wf_spmd_can_be_flat (const struct wf_spmd *spmd,
                          const struct wf_spmd_kernel *kernel);

/* Return the body of KERNEL with that mapping, and describe it in SPMD's
   kernel.  KERNEL itself does not change.  */

struct wf_ir_body *wf_spmd_map_flat (struct wf_spmd *spmd,
                                     const struct wf_spmd_kernel *kernel);
struct wf_ir_body *wf_spmd_map_team (struct wf_spmd *spmd,
                                     const struct wf_spmd_kernel *kernel);

#endif
