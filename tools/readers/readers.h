/* Reading build logs, PTX and binaries into records of what each kernel uses.
   This is the only header of the folder that other code includes.  A record
   holds what the file states and nothing else.  */

#ifndef WF_READERS_H
#define WF_READERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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
  WF_BY_GCC /* The tables and PTX of a GCC offload image.  */
};

enum wf_offload_model
{
  WF_OFFLOAD_NONE, /* Not known to come from GCC's offloading.  */
  WF_OFFLOAD_OPENACC,
  WF_OFFLOAD_OPENMP
};

/* PTX modules that must be linked together to learn a kernel's registers: a
   whole GCC image, or else one module.  Kernels of one image share one.  */

struct wf_ptx_set
{
  size_t count;
  const char **texts; /* Each ends with a NUL.  */
  size_t *sizes;      /* Not counting it.  */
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
  uint32_t stack, local; /* For each thread.  */
  uint32_t spill_stores, spill_loads;

  /* Launch bounds, or WF_UNSTATED: the products of the sizes in .maxntid and
     .reqntid, then .maxnreg and .minnctapersm.  */
  uint32_t max_threads, required_threads, max_registers, min_blocks;

  /* The code is relocatable, so linking may yet raise its figures.  */
  bool unlinked;

  /* The sizes that GCC compiled into an OpenACC kernel; 0 is chosen at run
     time.  Only executables and shared libraries state them: elsewhere, and
     for OpenMP, they are WF_UNSTATED.  */
  enum wf_offload_model model;
  uint32_t gangs, workers, vector_length;

  /* True only where the file shows it.  */
  bool loop_without_simd; /* OpenMP: reaches a loop, and no simd construct.  */
  bool serial_loop;       /* OpenACC: a loop that one thread runs alone.  */

  const struct wf_ptx_set *ptx; /* For WF_IMAGE_PTX; otherwise null.  */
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

  struct wf_store *store; /* Private: owns the names and the PTX.  */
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

/* Return the C++ spelling of NAME, for the caller to free, or null if NAME is
   not a mangled name, or is too large a one.  */

char *wf_demangle (const char *name);

/* Return "ptxas", "nvlink", "cuobjdump", "driver", "cubin", "ptx" or "gcc".  */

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
