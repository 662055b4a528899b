/* PTX modules linked into one program, in the form that the executor runs.

   Each register, parameter and constant of a function is a numbered slot of
   its frame, so an instruction is a few slot numbers and an operation.  */

#ifndef WF_SIM_PROGRAM_H
#define WF_SIM_PROGRAM_H

#include <stdio.h>

#include "ptx/parser.h"
#include "simulator/linker/operations.h"
#include "support/arena.h"
#include "support/array.h"
#include "support/map.h"

/* Shared memory, local memory and functions have generic addresses in windows
   that lie above all of the host's.  Global memory has the host's own.  */

#define WF_WINDOW_SIZE (UINT64_C (1) << 48)
#define WF_SHARED_WINDOW (1 * WF_WINDOW_SIZE)
#define WF_LOCAL_WINDOW (2 * WF_WINDOW_SIZE)
#define WF_CODE_WINDOW (3 * WF_WINDOW_SIZE)

/* An address in the constant space is this far above its generic one.  */

#define WF_CONSTANT_BIAS (8 * WF_WINDOW_SIZE)

/* What every four bytes hold until they are written: a NaN as a float and as a
   double, and a negative number as an integer.  */

#define WF_UNWRITTEN UINT64_C (0xfffadeadfffadead)

enum
{
  WF_MAX_LOCAL_BYTES = 512 * 1024,
  WF_CODE_STRIDE = 16,      /* Between the addresses of functions.  */
  WF_FRAME_ALIGNMENT = 128, /* Of local memory.  */
  WF_BARRIERS = 16,
  WF_MAX_ELEMENTS = 4, /* Of a vector operand.  */

  /* Slots that every function has.  */
  WF_SLOT_ZERO = 0,
  WF_SLOT_SINK = 1, /* "_", and any other result that is not wanted.  */
  WF_FIRST_SLOT = 2
};

/* What a slot holds for the 32 lanes of a warp.  Most values are the same in
   all the lanes that use them, and are then computed once.  */

struct wf_register
{
  uint64_t value;
  uint32_t uniform; /* The lanes that hold VALUE.  */
  uint32_t pending; /* Those of them whose own copy has not been written.  */

  /* The mapped array that the value points into; see executor/origins.c.  */
  uint32_t origin, origin_lanes;
};

enum wf_opcode
{
  WF_OP_COMPUTE,       /* TO[0] is OPERATION of FROM[0..2].  */
  WF_OP_COMPUTE_MODES, /* The same, with MODES.  */
  WF_OP_MOVE_STACK,    /* The same, where TO[0] is GCC's soft stack pointer.  */
  WF_OP_MOVE,          /* COUNT slots.  */
  WF_OP_PACK,          /* COUNT parts of SIZE bytes.  */
  WF_OP_UNPACK,
  WF_OP_LOAD_PARAMETER, /* At OFFSET in the slots from BASE.  */
  WF_OP_STORE_PARAMETER,
  WF_OP_LOAD, /* COUNT elements of SIZE bytes at BASE plus OFFSET.  */
  WF_OP_STORE,
  WF_OP_ATOMIC,
  WF_OP_FENCE,
  WF_OP_CLOCK,
  WF_OP_ACTIVE_MASK,
  WF_OP_SHUFFLE, /* These three have their mask of lanes in BASE.  */
  WF_OP_VOTE,
  WF_OP_WARP_SYNC,
  WF_OP_BARRIER, /* FROM has its number, thread count and predicate.  */
  WF_OP_BRANCH,  /* To instruction TARGET.  */
  WF_OP_CALL,    /* The function at FROM[0], with the call numbered TARGET.  */
  WF_OP_RETURN,
  WF_OP_EXIT,
  WF_OP_TRAP,
  WF_OP_NOTHING,
  WF_OP_UNKNOWN /* One that the executor lacks.  */
};

/* The variants of a shuffle, a vote and a barrier.  */

enum wf_variant
{
  WF_SHUFFLE_INDEX,
  WF_SHUFFLE_UP,
  WF_SHUFFLE_DOWN,
  WF_SHUFFLE_BUTTERFLY,
  WF_VOTE_BALLOT,
  WF_VOTE_ALL,
  WF_VOTE_ANY,
  WF_VOTE_UNIFORM,
  WF_VOTE_COUNT,
  WF_BARRIER_WAIT,
  WF_BARRIER_ARRIVE
};

enum
{
  WF_MODE_FLUSH_SOURCES = 1 << 0, /* Of subnormal floats.  */
  WF_MODE_FLUSH_RESULT = 1 << 1,
  WF_MODE_SATURATE = 1 << 2, /* To [0, 1]; SIZE says of which type.  */
  WF_MODE_TOWARD_ZERO = 1 << 3,
  WF_MODE_DOWNWARD = 1 << 4,
  WF_MODE_UPWARD = 1 << 5,
  WF_MODE_SIGNED = 1 << 6,   /* A load extends the sign.  */
  WF_MODE_VOLATILE = 1 << 7, /* Or any other access that synchronises.  */
  WF_MODE_UNIFORM = 1 << 8,  /* A branch on which all lanes must agree.  */
  WF_MODE_NEUTERS = 1 << 9,  /* OpenACC's branch round one lane's work.  */
  WF_MODE_FENCED = 1 << 10,  /* It acquires or releases.  */
  WF_MODE_NEGATED = 1 << 11, /* The predicate that is voted on.  */
  WF_MODE_ALIGNED = 1 << 12, /* A barrier that a whole warp must run.  */
  WF_MODE_MASKED = 1 << 13,  /* It has .sync, and a mask of lanes.  */
  WF_MODE_GUESSES = 1 << 14  /* A load of what a swap will expect.  */
};

struct wf_instruction
{
  uint8_t opcode, variant, count, size;
  uint16_t modes;
  bool guard_negated;
  uint8_t space;  /* The wf_ptx_space that an access names.  */
  uint32_t guard; /* The slot of its predicate, or zero.  */
  uint32_t rank;  /* Divergent lanes run in this order; see order.c.  */
  uint32_t to[WF_MAX_ELEMENTS], from[WF_MAX_ELEMENTS];
  uint32_t base, target;
  uint64_t offset;
  const struct wf_operation *operation;
};

#define WF_NO_INSTRUCTION UINT32_MAX

/* Where an instruction came from.  */

struct wf_source
{
  const char *text;
  uint32_t file, line; /* From .loc; the line is zero without one.  */
  uint32_t
      loop; /* The first instruction of the innermost loop that it is in. */

  /* The OpenACC levels that GCC's comments before it name.  */
  uint8_t forked, joining;
};

/* A slot that is filled when a function is entered.  */

enum wf_special
{
  WF_THREAD_X,
  WF_BLOCK_SIZE_X = WF_THREAD_X + 3,
  WF_BLOCK_X = WF_BLOCK_SIZE_X + 3,
  WF_GRID_SIZE_X = WF_BLOCK_X + 3,
  WF_LANE = WF_GRID_SIZE_X + 3,
  WF_WARP,
  WF_DYNAMIC_SHARED_SIZE,
  WF_SPECIALS,
  WF_LOCAL_ADDRESS = WF_SPECIALS /* The frame's, added to the slot's value.  */
};

struct wf_preset
{
  uint32_t slot;
  enum wf_special special;
};

/* A symbol's address, to be added to a slot or to bytes of a variable.  */

struct wf_reference
{
  uint32_t symbol;
  bool generic;
  uint64_t place; /* The slot.  Those of a variable are in order.  */
};

/* The slots of a call's results and then of its arguments.  */

struct wf_call
{
  uint32_t first, results, arguments;
};

/* A growable array, for WF_APPEND.  */
#define WF_ARRAY(type)                                                         \
  struct                                                                       \
  {                                                                            \
    type *items; /* NOLINT(bugprone-macro-parentheses) */                      \
    size_t count, room;                                                        \
  }

/* The functions that the driver provides.  */

enum wf_service
{
  WF_NO_SERVICE,
  WF_SERVICE_PRINTF,
  WF_SERVICE_MALLOC,
  WF_SERVICE_FREE,
  WF_SERVICE_ASSERT
};

/* What a function uses, alone or with all that it can reach.  */

struct wf_uses
{
  uint64_t shared_bytes, constant_bytes;
  uint32_t barriers;
  bool indirect_calls, reads_clock;
  bool order_matters; /* It has atomics, or calls the driver.  */
  bool openmp, teams;
};

struct wf_routine
{
  struct wf_ptx_function head;
  bool in_runtime;   /* One of GCC's libraries, and not the program's own.  */
  bool reads_lane;   /* %laneid, as a simd loop does.  */
  bool reads_worker; /* %tid.y.  */

  WF_ARRAY (struct wf_instruction) code;
  WF_ARRAY (struct wf_source) sources;
  const struct wf_source *first_line; /* Or the last source, if none has one. */
  WF_ARRAY (struct wf_register) slots; /* As they are on entry.  */
  WF_ARRAY (struct wf_preset) presets;
  WF_ARRAY (struct wf_call) calls;
  WF_ARRAY (uint32_t) call_slots;

  /* Results and then parameters have the slots from WF_FIRST_SLOT, one for
     each 8 bytes.  */
  uint32_t result_slots, parameter_slots;
  uint32_t local_bytes;
  struct wf_uses uses, reaches; /* The second is for a kernel.  */
  bool sums_checked;
};

struct wf_definition
{
  char *name;
  uint32_t module;
  bool is_function, defined, weak;
  bool address_taken, reached_indirectly;
  enum wf_service service;
  uint32_t alias; /* One more than the symbol that it stands for, or zero.  */
  WF_ARRAY (struct wf_reference) references;

  struct wf_routine *routine;
  struct wf_ptx_span results, parameters; /* As they were last declared.  */

  /* For a variable.  The address of a shared one is its offset.  */
  struct wf_ptx_variable variable;
  uint64_t address;

  uint32_t visit; /* For walks of the references.  */
  void *loaded;   /* Whatever the driver makes of it.  */
};

struct wf_numbered_file
{
  uint32_t number;
  struct wf_ptx_span name;
};

struct wf_object_file
{
  const char *text;
  WF_ARRAY (struct wf_numbered_file) files;
  uint64_t constant_bytes;
  uint32_t target;
  bool has_kernels, has_lines;
};

struct wf_linked_code
{
  struct wf_arena arena;
  bool by_gcc;
  WF_ARRAY (struct wf_object_file) modules;
  WF_ARRAY (struct wf_definition) symbols;
  struct wf_map names;   /* For cuModuleGetFunction and cuModuleGetGlobal.  */
  uint64_t shared_bytes; /* Where dynamic shared memory starts.  */
  WF_ARRAY (uint32_t) shared; /* The symbols of shared memory.  */
  _Atomic uint64_t clock;     /* The cycles of all launches so far.  */
};

enum wf_link_status
{
  WF_LINKED,
  WF_LINK_NO_MEMORY, /* What an arena's escape gives.  */
  WF_LINK_REFUSED
};

struct wf_link_job
{
  const char *texts; /* Each ends in a NUL.  They outlive the program.  */
  size_t text_count;
  uint32_t newest_target; /* 90 for sm_90.  */
  uint32_t max_shared_bytes;
  char message[512]; /* Why the link was refused.  */
};

/* Link JOB into *PROGRAM, which must be zero.  Whatever the outcome, the caller
   passes that to wf_free_linked_code.  */

enum wf_link_status wf_link_ptx (struct wf_link_job *job,
                                 struct wf_linked_code *program);

void wf_free_linked_code (struct wf_linked_code *program);

/* Return the definition that the host knows as NAME, or null.  */

struct wf_definition *wf_find_definition (const struct wf_linked_code *program,
                                          const char *name);

/* Return the name of the source file that MODULE numbers FILE, to be freed, or
   null.  */

char *wf_source_file (const struct wf_linked_code *program, uint32_t module,
                      uint32_t file);

/* Write " at NAME:LINE" to OUT, for that file.
   Return false, having written nothing, if either is unknown.  */

bool wf_put_source (FILE *out, const struct wf_linked_code *program,
                    uint32_t module, uint32_t file, uint32_t line);

/* A scalar that each thread of an inner OpenACC loop updates for itself, and
   that is used after the loop with no reduction.  */

struct wf_partial_sum
{
  const struct wf_source *update, *use;
  bool of_lanes; /* Or else of workers.  */
};

/* Return whether FUNCTION has one, and store it in *FOUND.  */

bool wf_find_partial_sum (const struct wf_linked_code *program,
                          const struct wf_definition *function,
                          struct wf_partial_sum *found);

static inline bool
wf_is_kernel (const struct wf_definition *symbol)
{
  return symbol->routine && symbol->routine->head.is_kernel;
}

/* Return whether SYMBOL is from one of GCC's libraries.  All of a program's own
   code is in the module with its kernels.  */

static inline bool
wf_in_runtime (const struct wf_linked_code *program,
               const struct wf_definition *symbol)
{
  return program->by_gcc && !program->modules.items[symbol->module].has_kernels;
}

/* Return whether SYMBOL is a variable that needs global memory.  */

static inline bool
wf_needs_storage (const struct wf_definition *symbol)
{
  return symbol->defined && !symbol->is_function
         && symbol->variable.space != WF_PTX_SHARED;
}

/* Once the caller has given each such variable the address of zeroed memory,
   store the initial values and put the addresses in the code.  */

void wf_relocate (struct wf_linked_code *program);

#endif
