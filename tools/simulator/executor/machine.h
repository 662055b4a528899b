/* The state of a running kernel, which the parts of the executor share.

   A core is a thread of the host that runs blocks, one at a time.  The warps of
   a block take turns.  The lanes of a warp form groups: those of a group are at
   the same instruction, and run it together.  A fault leaves by longjmp.  */

#ifndef WF_SIM_MACHINE_H
#define WF_SIM_MACHINE_H

#include "simulator/executor/executor.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdio.h>

#define WF_ALL_LANES UINT32_MAX

#define WF_EACH_LANE(lane, mask)                                               \
  for (uint32_t left_ = (mask), lane;                                          \
       left_ && ((lane) = wf_first_lane (left_), true); left_ &= left_ - 1)

enum
{
  WF_MAX_WARPS = 32,

  /* Local memory starts here in its window, so that an overflow downwards is
     still seen to be one.  */
  WF_LOCAL_START = 1 << 30,

  /* The clock counts instructions, so that a run repeats exactly.  */
  WF_CYCLES_PER_STEP = 4,

  WF_KNOWN_REGIONS = 64,
  WF_REGION_HINTS = 1024,
  WF_TRACKED_POINTERS = 512,
  WF_PARKED_MARKS = 256,
  WF_FRAME_SIZES = 32
};

typedef uint64_t wf_lanes[WF_LANES];

/* The lanes of a register that hold what was loaded from unwritten memory, at
   ADDRESS and by LINE, and those of them that have computed with it.  */

struct wf_mark
{
  uint32_t lanes, computed;
  uint64_t address;
  struct wf_line line;
};

struct wf_parked_mark
{
  uint64_t address;
  struct wf_mark mark;
};

/* One call of a function.  Lanes that come to it by the same calls share the
   frame, even if they come at different times.  */

struct wf_frame
{
  const struct wf_definition *function;
  struct wf_register *registers;
  wf_lanes *lanes;       /* For each slot, the lanes' own values.  */
  struct wf_mark *marks; /* For each slot, once the frame HAS_MARKS.  */
  bool has_marks;

  struct wf_frame *caller, *callees, *sibling;
  const struct wf_instruction *call; /* In the caller.  */
  uint32_t depth;
  uint32_t inside; /* The lanes that are in it or in a callee.  */
  uint32_t local_start, local_end;
  uint64_t recursion_bytes;

  uint32_t size_class;
  struct wf_frame *older; /* In the list of all that the core owns.  */
};

struct wf_group
{
  struct wf_frame *frame;
  const struct wf_instruction *next;
  uint32_t mask;
  bool waits;   /* For the warp's other lanes.  */
  bool stalled; /* It spins, so other groups go first.  */
};

struct wf_warp
{
  uint32_t number;
  uint32_t live; /* The lanes that have not exited.  */
  struct wf_group groups[WF_LANES];
  uint32_t group_count;

  int barrier;    /* The one that it waits at, or -1.  */
  uint64_t steps; /* Since the block began, with those spent at barriers.  */
  uint64_t
      idle_cycles; /* Those that it has skipped while watching the clock.  */
  uint32_t failed_atomics, long_turns;
  int64_t heap_bytes, most_heap_bytes; /* What it has had from malloc.  */

  /* GCC's __nvptx_uni, which is zero while the lanes only repeat each other. */
  const uint32_t *in_simd;
  bool has_reduced; /* They do so again once a simd loop's reduction begins.  */

  bool leaves_barrier; /* It has made no call since one opened.  */

  char *local;
  size_t local_stride; /* The bytes for each lane.  */
};

struct wf_barrier
{
  uint32_t arrived; /* A bit for each warp.  */
  uint32_t wanted;  /* How many, or zero for all that have not exited.  */
  uint32_t voters, votes;
  uint64_t steps;
};

struct wf_known_region
{
  uint64_t base, size;
  uint64_t to_host; /* What to add to an address.  */
  enum wf_region_kind kind;
  struct wf_mapped_array *arrays;
  uint8_t *states;
};

/* A pointer in memory, and the mapped array that it points into.  */

struct wf_tracked_pointer
{
  uint64_t address, value;
  uint32_t origin;
  uint32_t block; /* The core's BLOCKS_RUN when it was stored.  */
};

/* A mapped array, as nearly as its bounds are known.  */

struct wf_array_bounds
{
  uint32_t origin;
  uint64_t start, end;
  uint64_t block_start;

  /* For a structure that is not mapped whole, the bounds are empty.  It has
     those of MEMBERS that are at DISTANCE from the host's copy.  */
  const struct wf_mapped_array *members;
  uint64_t distance;
};

/* A word that compare-and-swap instructions have changed.  */

struct wf_swapped_word
{
  uint64_t address;
  uint64_t swaps;      /* Zero if this entry is free.  */
  uint64_t first_step; /* Of the warp that made the first.  */
};

enum
{
  WF_SWAPPED_WORDS = 8
};

/* What all the cores of a launch share.  */

struct wf_grid
{
  const struct wf_kernel_launch *launch;
  uint64_t number; /* Among the launches of the process, from 1.  */
  uint32_t warps;  /* In a block.  */
  uint64_t blocks;
  uint64_t first_clock;
  bool has_vector_unit, rejoins_late, checks_data;
  bool has_lines; /* The kernel was compiled with -g.  */
  atomic_bool has_printed;
  const struct wf_definition *simd_flags;

  uint64_t argument_block, argument_bytes;
  struct wf_array_bounds *arrays;
  size_t array_count;
  struct wf_tracked_pointer *arguments; /* WF_TRACKED_POINTERS, or null.  */
  struct wf_races *races;
  struct wf_access_table *accesses; /* Under the lock; null unless wanted.  */

  /* The lowest block that has had a fault, and what it was.  */
  _Atomic uint64_t faulted;
  pthread_mutex_t lock;
  enum wf_outcome outcome;
  char *message;

  struct wf_swapped_word swapped[WF_SWAPPED_WORDS]; /* Under the lock.  */

  /* Likewise: the heap that the first wave of blocks would hold at once, and
     the line that takes it past the limit.  */
  uint64_t heap_bytes;
  struct wf_line heap_line;
  struct wf_arena arena; /* For the defects that have been SEEN.  */
  struct wf_map seen;
};

struct wf_core
{
  struct wf_grid *grid;
  struct wf_counts counts;
  struct wf_access_table *accesses; /* Or null.  */
  jmp_buf escape;
  void (*between_turns) (struct wf_core *);
  void *owner;

  uint64_t block;
  uint64_t specials[WF_SPECIALS];
  uint32_t live_warps, waiting_warps; /* A bit for each.  */
  struct wf_barrier barriers[WF_BARRIERS];
  uint64_t idle_cycles; /* The most of any warp.  */
  bool has_stored;      /* Since the last turn began.  */

  /* The instruction in hand, and the lanes that run it.  */
  struct wf_warp *warp;
  struct wf_frame *frame;
  const struct wf_instruction *at;
  uint32_t active;
  int64_t budget; /* The instructions left in this turn.  */

  struct wf_known_region regions[WF_KNOWN_REGIONS];
  uint32_t regions_added;
  uint8_t hints[WF_REGION_HINTS];
  struct wf_tracked_pointer pointers[WF_TRACKED_POINTERS];
  uint32_t blocks_run;
  struct wf_parked_mark parked[WF_PARKED_MARKS];
  bool has_parked;

  char *shared;
  size_t shared_room;
  WF_ARRAY (struct wf_known_region) shared_in_use;

  struct wf_frame *frames, *spare_frames[WF_FRAME_SIZES];
  struct wf_warp warps[WF_MAX_WARPS];
  struct wf_core *next_idle;
};

/* Registers.  */

static inline uint32_t
wf_first_lane (uint32_t mask)
{
  return (uint32_t) __builtin_ctz (mask);
}

static inline bool
wf_is_one_lane (uint32_t mask)
{
  return (mask & (mask - 1)) == 0;
}

static inline bool
wf_is_uniform (const struct wf_frame *frame, uint32_t slot, uint32_t mask)
{
  return (frame->registers[slot].uniform & mask) == mask
         || wf_is_one_lane (mask);
}

static inline uint64_t
wf_read (const struct wf_frame *frame, uint32_t slot, uint32_t lane)
{
  const struct wf_register *reg = &frame->registers[slot];

  return reg->uniform >> lane & 1 ? reg->value : frame->lanes[slot][lane];
}

/* registers.c.  Write the copies of the lanes that are pending.  */

void wf_spread (const struct wf_frame *frame, uint32_t slot);

/* Return the values of SLOT, of which those in MASK are right.  */

static inline const uint64_t *
wf_read_lanes (const struct wf_frame *frame, uint32_t slot, uint32_t mask)
{
  if (frame->registers[slot].pending & mask)
    wf_spread (frame, slot);
  return frame->lanes[slot];
}

/* The origin of a value that mixes pointers in some unknown way.  */
#define WF_MIXED_ORIGIN UINT32_MAX

static inline uint32_t
wf_origin (const struct wf_frame *frame, uint32_t slot, uint32_t mask)
{
  const struct wf_register *reg = &frame->registers[slot];

  return (reg->origin_lanes & mask) == mask ? reg->origin : WF_MIXED_ORIGIN;
}

static inline void
wf_set_origin (struct wf_register *reg, uint32_t mask, uint32_t origin)
{
  reg->origin_lanes = reg->origin == origin ? reg->origin_lanes | mask : mask;
  reg->origin = origin;
}

static inline void
wf_write (const struct wf_frame *frame, uint32_t slot, uint32_t mask,
          uint64_t value, uint32_t origin)
{
  struct wf_register *reg = &frame->registers[slot];

  if (reg->pending & ~mask)
    wf_spread (frame, slot);
  reg->value = value;
  reg->uniform = reg->pending = mask;
  wf_set_origin (reg, mask, origin);
}

/* Return where the caller is to put a value for each lane in MASK.  */

static inline uint64_t *
wf_write_lanes (const struct wf_frame *frame, uint32_t slot, uint32_t mask,
                uint32_t origin)
{
  struct wf_register *reg = &frame->registers[slot];

  reg->uniform &= ~mask;
  reg->pending &= ~mask;
  wf_set_origin (reg, mask, origin);
  return frame->lanes[slot];
}

/* Give SLOT the VALUES of the lanes in MASK.  The second of these makes them
   one value if they agree.  */

void wf_write_each (const struct wf_frame *frame, uint32_t slot, uint32_t mask,
                    const uint64_t *values, uint32_t origin);
void wf_write_values (const struct wf_frame *frame, uint32_t slot,
                      uint32_t mask, const uint64_t *values, uint32_t origin);

void wf_copy (const struct wf_frame *to, uint32_t to_slot,
              const struct wf_frame *from, uint32_t from_slot, uint32_t mask);

/* Return the lanes of MASK in which the predicate SLOT holds.  */

uint32_t wf_true_lanes (const struct wf_frame *frame, uint32_t slot,
                        uint32_t mask);

/* Return whether the warp in hand may be in a simd loop though its flag is
   zero.  GCC does not set the flag in a function that makes no calls.  */

static inline bool
wf_may_be_in_simd (const struct wf_core *core)
{
  const struct wf_routine *routine = core->frame->function->routine;

  return routine->reads_lane && !routine->calls.count;
}

/* Return whether the lanes of the warp in hand only repeat each other.  */

static inline bool
wf_is_redundant (const struct wf_core *core)
{
  return core->warp->has_reduced
         || (*core->warp->in_simd == 0 && !wf_may_be_in_simd (core));
}

/* Likewise for the access in hand.  Where the flag cannot tell, the lanes are
   taken to repeat each other if they have one address.  */

static inline bool
wf_is_redundant_access (const struct wf_core *core)
{
  return wf_is_redundant (core)
         || (*core->warp->in_simd == 0
             && wf_is_uniform (core->frame, core->at->base, core->active));
}

/* Return whether the lanes of a warp wait for each other at INSTRUCTION.  */

static inline bool
wf_is_meeting (const struct wf_instruction *instruction)
{
  return instruction->opcode >= WF_OP_SHUFFLE
         && instruction->opcode <= WF_OP_BARRIER;
}

/* Each of these runs the instruction in hand.  Those with a result return
   whether the lanes did distinct work.  */

/* registers.c  */
void wf_move (struct wf_core *core);
void wf_pack (struct wf_core *core);
void wf_unpack (struct wf_core *core);
void wf_load_parameter (struct wf_core *core);
void wf_store_parameter (struct wf_core *core);
void wf_shuffle (struct wf_core *core);
void wf_vote (struct wf_core *core);

/* Return the result of INSTRUCTION's operation under its modes.  */

uint64_t wf_compute_with_modes (const struct wf_instruction *instruction,
                                uint64_t a, uint64_t b, uint64_t c);

/* access.c  */
bool wf_load (struct wf_core *core);
bool wf_store (struct wf_core *core);
bool wf_atomic (struct wf_core *core);

/* Return where BYTES at ADDRESS are for LANE, or raise a fault.  */

const char *wf_readable (struct wf_core *core, uint32_t lane, uint64_t address,
                         uint32_t bytes);

/* Load and store SIZE bytes at HOST, which another core may be using.  */

static inline uint64_t
wf_read_bits (const char *host, uint32_t size)
{
  switch (size)
    {
    case sizeof (uint64_t):
      return __atomic_load_n ((const uint64_t *) host, __ATOMIC_RELAXED);
    case sizeof (uint32_t):
      return __atomic_load_n ((const uint32_t *) host, __ATOMIC_RELAXED);
    case sizeof (uint16_t):
      return __atomic_load_n ((const uint16_t *) host, __ATOMIC_RELAXED);
    default:
      return __atomic_load_n ((const uint8_t *) host, __ATOMIC_RELAXED);
    }
}

static inline void
wf_write_bits (char *host, uint32_t size, uint64_t bits)
{
  switch (size)
    {
    case sizeof (uint64_t):
      __atomic_store_n ((uint64_t *) host, bits, __ATOMIC_RELAXED);
      break;
    case sizeof (uint32_t):
      __atomic_store_n ((uint32_t *) host, (uint32_t) bits, __ATOMIC_RELAXED);
      break;
    case sizeof (uint16_t):
      __atomic_store_n ((uint16_t *) host, (uint16_t) bits, __ATOMIC_RELAXED);
      break;
    default:
      __atomic_store_n ((uint8_t *) host, (uint8_t) bits, __ATOMIC_RELAXED);
    }
}

/* Return the low bytes of BITS that INSTRUCTION loads, extended as it says.  */

static inline uint64_t
wf_extend (const struct wf_instruction *instruction, uint64_t bits)
{
  int unused = 64 - 8 * instruction->size;

  return instruction->modes & WF_MODE_SIGNED
             ? (uint64_t) ((int64_t) (bits << unused) >> unused)
             : bits << unused >> unused;
}

/* regions.c.  Return the region that holds BYTES at ADDRESS, or null.  */

const struct wf_known_region *wf_find_region (struct wf_core *core,
                                              uint64_t address, uint64_t bytes);

/* Describe the shared variable that holds ADDRESS, or else the nearest.  */

bool wf_shared_region (const struct wf_core *core, uint64_t address,
                       struct wf_region *region);

void wf_forget_region (struct wf_core *core, uint64_t base);

/* Make ready the memory of a launch, and that of a block.  */

void wf_reset_regions (struct wf_core *core);
void wf_clear_shared (struct wf_core *core);

/* origins.c.  Return false if there is no memory.  */

bool wf_find_arrays (struct wf_grid *grid);

/* Return whether BYTES at ADDRESS are among the members in BOUNDS.  */

bool wf_is_mapped_member (const struct wf_array_bounds *bounds,
                          uint64_t address, uint64_t bytes);

/* Return the array that ORIGIN stands for, or null.  */

static inline const struct wf_array_bounds *
wf_array_of (const struct wf_grid *grid, uint32_t origin)
{
  uint32_t index = origin % WF_TRACKED_POINTERS;

  return origin && index < grid->array_count
                 && grid->arrays[index].origin == origin
             ? &grid->arrays[index]
             : NULL;
}

static inline struct wf_tracked_pointer *
wf_tracked (struct wf_tracked_pointer *table, uint64_t address)
{
  return &table[(address / sizeof address + (address >> 48) * 101)
                % WF_TRACKED_POINTERS];
}

/* frames.c.  Return the frame in which the warp in hand starts the kernel.  */

struct wf_frame *wf_enter_kernel (struct wf_core *core);

/* Return the function that LANE calls.  */

const struct wf_definition *wf_callee (struct wf_core *core, uint32_t lane);

/* Move GROUP into CALLEE, out of its function, or out of the kernel.  */

void wf_call (struct wf_core *core, struct wf_group *group,
              const struct wf_definition *callee);
void wf_return (struct wf_core *core, struct wf_group *group);
void wf_exit (struct wf_core *core, struct wf_group *group);

/* Check the soft stack pointer that the instruction in hand has set.  */

void wf_check_stack (struct wf_core *core);

void wf_free_frames (struct wf_core *core);

/* services.c.  Call the driver's function SERVICE.  */

void wf_serve (struct wf_core *core, enum wf_service service);

/* interpreter.c.  Run GROUP until it calls, returns, splits, waits or comes to
   the rank LIMIT, or until the turn ends.  */

void wf_interpret (struct wf_core *core, struct wf_group *group,
                   uint32_t limit);

/* Leave in GROUP only the lanes of MASK.  The others go on from NEXT.  */

void wf_split (struct wf_core *core, struct wf_group *group, uint32_t mask,
               const struct wf_instruction *next);

/* block.c.  Run the block numbered BLOCK, and return its steps.  */

uint64_t wf_run_block (struct wf_core *core, uint64_t block);

/* How many cores of the process are running blocks.  */

extern atomic_uint wf_running_cores;

/* contention.c.  Note that the warp in hand has changed the word at ADDRESS,
   which every block can reach, with a compare-and-swap.  */

void wf_note_swap (struct wf_core *core, uint64_t address);

/* Return the fewest steps in which GRID's swaps could have taken turns.  */

uint64_t wf_contended_steps (const struct wf_grid *grid);

#endif
