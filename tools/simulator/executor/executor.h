/* Running one launch of a linked kernel on the host's processors.  */

#ifndef WF_SIM_EXECUTOR_H
#define WF_SIM_EXECUTOR_H

#include "simulator.h"
#include "simulator/linker/program.h"

enum wf_region_kind
{
  WF_REGION_DATA,    /* The program's own: mapped data, or a variable.  */
  WF_REGION_RUNTIME, /* A variable of GCC's libraries.  */
  WF_REGION_CONSTANT,
  WF_REGION_HEAP,
  WF_REGION_PINNED,
  WF_REGION_STACKS, /* OpenMP's soft stacks.  */
  WF_REGION_SHARED,
  WF_REGION_COMPILERS, /* Shared memory through which GCC's code keeps step.  */
  WF_REGION_LOCAL
};

static inline enum wf_ptx_space
wf_space_of (enum wf_region_kind kind)
{
  return kind == WF_REGION_LOCAL      ? WF_PTX_LOCAL
         : kind >= WF_REGION_SHARED   ? WF_PTX_SHARED
         : kind == WF_REGION_CONSTANT ? WF_PTX_CONST
                                      : WF_PTX_GLOBAL;
}

/* A line of a kernel's source, by the numbers of its .loc, and by names.  */

struct wf_line
{
  uint32_t module, file, number;
};

struct wf_place
{
  const char *kernel, *file; /* Null if they are not known.  */
  uint32_t line;
};

/* The state of a byte of mapped data, if that is being checked.  */

enum
{
  WF_BYTE_WRITTEN = 1,
  WF_BYTE_MIRRORED = 2, /* It was last copied to or from the host's copy.  */
  WF_BYTE_STORED = 4,   /* By a kernel.  */
  WF_BYTE_UNREAD = 8    /* Since then, by any kernel or copy.  */
};

/* The directions of a mapping, as in libgomp's kinds.  */

enum
{
  WF_COPIES_TO = 1,
  WF_COPIES_FROM = 2
};

/* An array or a scalar that a directive has mapped.  */

struct wf_mapped_array
{
  struct wf_mapped_array *next; /* In its block.  */
  uint64_t device, host, size;
  uintptr_t directive;    /* Where its call of libgomp returns to.  */
  uint32_t index;         /* Among that call's mappings.  */
  uint32_t before, after; /* Its other arrays with the same direction.  */
  uint8_t direction, alignment;
  bool is_openmp, is_entered, is_for_one_kernel;
  bool is_member; /* Of a structure that is not mapped whole.  */
  bool overlaps;  /* Another mapping, such as a pointer's, may set a part.  */

  /* The rest is for checking data.  The first two are numbers of launches.  */
  uint64_t stored_in, tested_in;
  bool is_readable; /* The host's copy, when it was tested.  */
  struct wf_place last_store;
  const struct wf_mapped_array
      *source; /* Whence unwritten bytes came, or null. */
};

/* Return the array of the list ARRAYS that holds ADDRESS, or null.  */

static inline struct wf_mapped_array *
wf_array_in (struct wf_mapped_array *arrays, uint64_t address)
{
  while (arrays && address - arrays->device >= arrays->size)
    arrays = arrays->next;
  return arrays;
}

/* One allocation or variable.  */

struct wf_region
{
  uint64_t base, size;
  enum wf_region_kind kind;
  const char *name; /* Of a variable.  */
  bool freed;
  bool foreign;       /* It belongs to another context.  */
  bool fresh;         /* It was allocated for this launch's own mappings.  */
  uint64_t construct; /* The one that it was allocated for, or zero.  */
  uint64_t uploaded;  /* Where the furthest copy to it ended, from BASE.  */
  struct wf_mapped_array *arrays;
  uint8_t *states; /* Of each byte, or null.  */
};

/* The driver keeps this many bytes on each side of a region to itself, so an
   access there is known to have run over.  */

enum
{
  WF_GUARD_BYTES = 256
};

/* Return how far ADDRESS is from the SIZE bytes at BASE.  */

static inline uint64_t
wf_distance (uint64_t address, uint64_t base, uint64_t size)
{
  return address < base          ? base - address
         : address - base < size ? 0
                                 : address - base - size + 1;
}

/* Give SIZE bytes at TO the value of memory that has not been written.  */

void wf_fill_unwritten (void *to, size_t size);

/* The GPU's global memory.  Several threads may call these at once.  */

struct wf_global_memory
{
  void *data;

  /* Describe the region that holds ADDRESS, or else the nearest one that is
     the program's own.  Return false if there is none.  */
  bool (*find) (void *data, uint64_t address, struct wf_region *region);
  bool (*nearest) (void *data, uint64_t address, struct wf_region *region);

  /* malloc, and free, which returns false if ADDRESS is not from malloc.  */
  uint64_t (*allocate) (void *data, uint64_t size);
  bool (*release) (void *data, uint64_t address);
};

/* An array that a data region names.  The region mapped it, and did not find it
   present, if it lies in a block that was allocated for that CONSTRUCT.  */

struct wf_named_array
{
  uint64_t host, size;
  uint64_t construct;
};

/* What the program told libgomp of one word of the argument block.  */

struct wf_mapping
{
  uint64_t host, size;
  uint16_t kind; /* libgomp's GOMP_MAP_*, with the alignment above it.  */
  struct wf_named_array within; /* Zeros if no data region has HOST.  */
};

/* Return the bytes that MAPPING maps, or zero if it does not say.  */

uint64_t wf_mapped_size (const struct wf_mapping *mapping);

/* Return whether MAPPING is of the program's data, by a data clause; and
   whether its address is of anything that libgomp puts on the device.  */

bool wf_maps_array (const struct wf_mapping *mapping);
bool wf_maps_storage (const struct wf_mapping *mapping);

/* Return whether the mappings after MAPPING are members of one structure.  */

bool wf_maps_members (const struct wf_mapping *mapping);

/* What is wrong with a program that can go on running.  */

enum wf_defect_kind
{
  WF_DEFECT_RACE,
  WF_DEFECT_UNWRITTEN, /* The last that is a fault, and no mere warning.  */
  WF_DEFECT_STALE,
  WF_DEFECT_DROPPED,
  WF_DEFECT_COPIED_BACK,
  WF_DEFECT_SAME_VALUE,
  WF_DEFECT_NO_EFFECT,
  WF_DEFECT_HEAP,
  WF_DEFECT_EXIT
};

struct wf_defect
{
  enum wf_defect_kind kind;
  struct wf_line lines[2];
  const struct wf_mapped_array *array; /* For one about data, if known.  */
};

/* checks/defects.h describes these.  */

struct wf_reporter
{
  void (*show) (const struct wf_defect *defect, const struct wf_place places[2],
                const char *text);
  struct wf_place (*keep_place) (const char *kernel, const char *file,
                                 uint32_t line);
  void (*note_source) (struct wf_mapped_array *array,
                       const struct wf_mapped_array *source,
                       struct wf_place place);
};

struct wf_kernel_launch
{
  struct wf_linked_code *program;
  const struct wf_definition *kernel;
  uint32_t grid[3], block[3], dynamic_shared;
  const uint64_t *parameters; /* One for each of the kernel's slots.  */
  struct wf_global_memory memory;

  uint32_t resident_blocks; /* How many the whole GPU holds at once.  */
  uint64_t stack_limit;     /* What recursion may take, in a thread.  */
  uint64_t heap_limit, heap_used;

  /* For a kernel of GCC's.  Anything that is not known is zero.  */
  uint64_t stacks, stack_bytes; /* The second is for each warp.  */
  const struct wf_mapping *mappings;
  size_t mapping_count;
  bool packed; /* Each row of a block is an OpenACC gang.  */

  bool check_races, check_data;
  bool rejoins_late;   /* Lanes run together only where they must.  */
  bool all_cores;      /* Even if the order of blocks can change the result.  */
  bool waits_for_host; /* It may ask for a reverse offload.  */
  bool profiles;       /* Each access is counted by itself.  */
  uint64_t step_limit; /* For each block, or zero.  */

  const struct wf_reporter *reporter;
};

enum wf_outcome
{
  WF_FINISHED,
  WF_BAD_ADDRESS,
  WF_ABORTED, /* A trap, a deadlock or an unknown instruction.  */
  WF_HOST_OUT_OF_MEMORY
};

struct wf_execution
{
  enum wf_outcome outcome;
  char *
      message; /* Lines that say why it did not finish, to be freed, or null. */
  struct wf_counts counts;
  uint64_t watched_cycles; /* How long it ran, if it watched the clock.  */
  struct wf_launch_profile *profile; /* To be freed, or null.  */
};

struct wf_execution wf_execute (const struct wf_kernel_launch *launch);

void wf_add_counts (struct wf_counts *total, const struct wf_counts *more);

#endif
