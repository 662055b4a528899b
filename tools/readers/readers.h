/* Reading build logs, PTX and binaries into records of what each kernel uses.
   This is the only header of the folder that other code includes.  A record
   holds what the file states and nothing else.  */

#ifndef WF_READERS_H
#define WF_READERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "support/arena.h"

/* The value of any figure that the file does not state.  */

#define WF_UNSTATED UINT32_MAX

/* What the figures of a record describe.  */

enum wf_image_kind
{
  WF_IMAGE_LOG,   /* Machine code, as a tool's report tells of it.  */
  WF_IMAGE_CUBIN, /* Machine code.  */
  WF_IMAGE_PTX    /* PTX, which the driver compiles when it is loaded.  */
};

/* Who stated them.  */

enum wf_stated_by
{
  WF_BY_PTXAS,
  WF_BY_NVLINK,
  WF_BY_CUOBJDUMP,
  WF_BY_DRIVER, /* The driver's link log, as GOMP_DEBUG=1 prints it.  */
  WF_BY_CUBIN,
  WF_BY_PTX,
  WF_BY_GCC,   /* The tables and PTX of a GCC offload image.  */
  WF_BY_NSIGHT /* Nsight Compute, so the kernel did launch as stated.  */
};

enum wf_offload_model
{
  WF_OFFLOAD_NONE, /* Not known to come from GCC's offloading.  */
  WF_OFFLOAD_OPENACC,
  WF_OFFLOAD_OPENMP
};

/* The sizes that GCC compiled into a kernel.  */

struct wf_gcc_kernel
{
  const char *name;
  uint16_t gangs, workers, vector_length;
};

/* PTX modules that must be linked together to learn a kernel's registers: a
   whole GCC image, or else one module.  Kernels of one image share one.  */

struct wf_ptx_set
{
  size_t count;
  const char **texts; /* Each ends with a NUL.  */
  size_t *sizes;      /* Not counting it.  */

  /* It is one module that needs no other, and is not known to have been
     compiled for linking, so plain ptxas compiles it as the driver does.  */
  bool whole_program;

  /* The tables of a GCC image, which only a linked program has.  */
  struct wf_gcc_kernel *kernels;
  const char **variables;
  size_t kernel_count, variable_count;
};

struct wf_record
{
  const char *name; /* As in the file: any bytes but NUL.  */

  uint32_t arch;    /* 90 for sm_90, 120 for sm_120; or WF_UNSTATED.  */
  char arch_suffix; /* 'a', 'f' or 0.  */
  enum wf_image_kind kind;
  enum wf_stated_by stated_by;

  /* Any of these may be WF_UNSTATED.  Sizes are in bytes.  */
  uint32_t registers;
  uint32_t static_shared; /* Without what the system reserves in each block.  */
  uint32_t barriers;
  uint32_t stack, local;              /* For each thread.  */
  uint32_t spill_stores, spill_loads; /* In the kernel's own code.  */
  uint32_t callee_spill_stores, callee_spill_loads; /* In all that it calls. */

  /* Where STACK is unstated, the frames that a thread is known to need.  For
     PTX, they are the .local variables along the deepest chain of calls.  */
  uint32_t min_stack;

  /* For OpenMP: the frames along the deepest chain of named calls, on the stack
     that GCC keeps in global memory for each warp.  */
  uint32_t soft_stack;

  /* The private variables of a simd loop, if they do not fit the stack that GCC
     reserved for each lane.  */
  uint32_t lane_overflow;

  uint32_t dynamic_shared; /* See USES_DYNAMIC_SHARED.  */

  /* Of the launch that a profiler saw: its enum warpfit_cache_preference, and
     the bytes of an SM that were set aside as shared memory.  */
  uint32_t cache_preference, shared_config;

  /* Launch bounds, or WF_UNSTATED: the products of the sizes in .maxntid and
     .reqntid, then .maxnreg, .minnctapersm and .maxclusterrank.  */
  uint32_t max_threads, required_threads, max_registers, min_blocks;
  uint32_t max_cluster_blocks;

  /* The x, y and z of .maxntid, .reqntid and .reqnctapercluster, and of the
     launch that a profiler saw.  A shape that is not stated is all zeros.  */
  uint32_t max_block[3], required_block[3], cluster[3];
  uint32_t launch_block[3], launch_grid[3];

  bool explicit_cluster;    /* It must be launched in clusters.  */
  bool blocks_are_clusters; /* The grid that it is launched with counts them. */

  /* It reaches shared memory whose size the launch gives.  Only PTX and a
     profiler show this.  DYNAMIC_SHARED is the size, if that is known.  */
  bool uses_dynamic_shared;

  /* Recursion or a call through a pointer leaves STACK unstated.  */
  bool stack_unbounded;

  /* The code is relocatable, so linking may yet raise its figures.  */
  bool unlinked;

  /* The sizes that GCC compiled into an OpenACC kernel; 0 is chosen at run
     time.  Only executables and shared libraries state them: elsewhere, and
     for OpenMP, they are WF_UNSTATED.  */
  enum wf_offload_model model;
  uint32_t gangs, workers, vector_length;

  /* Where the kernel starts, or GCC's directive stands; or 0 and null.  */
  uint32_t source_line;
  const char *source_file;

  const struct wf_ptx_set *ptx; /* For WF_IMAGE_PTX; otherwise null.  */
};

/* A record that states nothing.  */

extern const struct wf_record wf_unstated_record;

/* Why a compiler or linker failed, with the members that each kind sets.  */

enum wf_build_error_kind
{
  WF_BUILD_OTHER,

  /* Too much of these: USED and LIMIT in bytes, and KERNEL unless the whole
     file is at fault.  */
  WF_BUILD_SHARED_MEMORY,
  WF_BUILD_LOCAL_MEMORY,
  WF_BUILD_CONSTANT_MEMORY,
  WF_BUILD_PARAMETERS,

  /* KERNEL may have LIMIT registers, and calls SYMBOL, which has USED.  */
  WF_BUILD_CALLEE_REGISTERS,

  /* LIMIT registers are too few to compile it.  USED would do, if not 0.  */
  WF_BUILD_REGISTER_CAP,

  WF_BUILD_UNDEFINED_SYMBOL, /* SYMBOL.  */
  WF_BUILD_DUPLICATE_SYMBOL, /* SYMBOL.  */
  WF_BUILD_UNKNOWN_ARCH,     /* The tool is too old or too new for ARCH.  */
  WF_BUILD_TARGET_TOO_NEW,   /* The .target is above what was asked for.  */
  WF_BUILD_VERSION_TOO_NEW   /* The .version is USED (90 for 9.0), not LIMIT. */
};

enum wf_build_tool
{
  WF_TOOL_PTXAS,
  WF_TOOL_NVLINK,
  WF_TOOL_NVCC,
  WF_TOOL_DRIVER, /* Its linker, as libgomp prints its log.  */
  WF_TOOL_OTHER   /* A compiler of the source, or the host's linker.  */
};

struct wf_build_error
{
  enum wf_build_error_kind kind;
  enum wf_build_tool tool;
  const char *text; /* The tool's own words: any bytes but NUL.  */
  uint64_t line;    /* Of the log.  */

  /* Null, 0 or WF_UNSTATED where the message does not give them.  */
  const char *kernel, *symbol;
  uint64_t used, limit;
  uint32_t arch;
};

/* A device function that spills registers, as ptxas reports it when it compiles
   for linking.  Such a report does not say which kernels call it.  */

struct wf_function_spills
{
  const char *name;
  uint32_t stores, loads;
};

/* What one file holds: a record for each kernel and image, in the order of the
   file.  Records that would say the same appear once.  */

struct wf_reading
{
  struct wf_record *records;
  size_t count;

  /* Sentences that begin with the file's name.  Like kernel names, they may
     hold any bytes, so show them with wf_put_text.  */
  char *error; /* Null on success.  */
  char **warnings;
  size_t warning_count;

  /* The first errors in a log, each once.  They are here even if the log has no
     kernel, in which case reading it fails.  */
  struct wf_build_error *build_errors;
  size_t build_error_count;

  struct wf_function_spills *functions;
  size_t function_count;
  bool has_unclaimed_spills; /* Nothing shows who calls one of those.  */

  struct wf_arena arena; /* Owns the names and the PTX.  */
};

/* Called now and then during long work.  TOTAL is 0 if it is unknown.  */

typedef void wf_progress_fn (void *data, uint64_t done, uint64_t total);

/* Read the file PATH, or standard input if it is "-", whose format is found
   from its content.  PROGRESS may be null.  On failure, which includes a file
   without any kernel, return false with no records and READING->error set.
   Either way, free *READING afterwards.  */

bool wf_read_file (const char *path, wf_progress_fn *progress, void *data,
                   struct wf_reading *reading);

/* Likewise for SIZE bytes in memory, which messages call NAME.  No pointer to
   them is kept.  */

bool wf_read_memory (const char *name, const void *bytes, size_t size,
                     struct wf_reading *reading);

void wf_reading_free (struct wf_reading *reading);

/* REPORT is the reading of all that ptxas and nvlink printed for SET.  Set the
   callee spills of its kernels by following the calls in SET.  In GCC's code,
   only the program's own functions count.  Return false if memory runs out.  */

bool wf_add_callee_spills (const struct wf_ptx_set *set,
                           struct wf_reading *report);

/* Return the C++ spelling of NAME, for the caller to free, or null if NAME is
   not a mangled name, or is too large a one.  */

char *wf_demangle (const char *name);

/* If NAME begins with what nvcc puts before a static kernel in relocatable
   code, return where that ends, and store in *UNIT where its identifier for the
   translation unit starts.  Otherwise return null.  */

const char *wf_skip_static_prefix (const char *name, const char **unit);

/* Return "ptxas", "nvlink", "cuobjdump", "driver", "cubin", "ptx", "gcc" or
   "nsight".  */

const char *wf_stated_by_name (enum wf_stated_by who);

enum wf_offload_code
{
  WF_CODE_UNKNOWN, /* Unreadable, or not ELF: a script, say.  */
  WF_CODE_ABSENT,  /* A library that it loads may still have some.  */
  WF_CODE_PRESENT
};

/* Say whether the file PATH itself holds GCC's nvptx offload code.  */

enum wf_offload_code wf_find_offload_code (const char *path);

#endif
