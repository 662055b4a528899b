/* Why a kernel is slow in a way that no launch size cures, and what does cure
   it.  The command and the layer's report both get their findings here.  */

#ifndef WF_FINDINGS_H
#define WF_FINDINGS_H

#include "shape/shape.h"
#include "simulator.h"
#include "warpfit.h"

/* The name of each kind is its JSON 'kind', and what --fail-on takes.  */

enum wf_finding_kind
{
  /* A kernel with one of these three needs writing anew.  */
  WF_FINDING_NO_EFFECT,
  WF_FINDING_NO_DISTRIBUTE,
  WF_FINDING_SERIAL,

  WF_FINDING_FEW_GANGS,
  WF_FINDING_MALLOC,
  WF_FINDING_NO_PARALLEL,
  WF_FINDING_NO_VECTOR,
  WF_FINDING_NO_SIMD,
  WF_FINDING_SMALL_GRID,
  WF_FINDING_STRIDED,
  WF_FINDING_SPILLS,
  WF_FINDING_SERIAL_REDUCTION,
  WF_FINDING_SHARED_REGISTERS,
  WF_FINDING_ONE_WARP,

  /* These are about a file, so only the command finds them.  */
  WF_FINDING_NEARER_ARCH,
  WF_FINDING_UNLINKED,
  WF_FINDING_UNSTATED_SIZES,

  WF_FINDING_KINDS
};

/* Return static text, such as "one_warp".  */

const char *wf_finding_kind_name (enum wf_finding_kind kind);

/* Return whether only the simulator's counts can show KIND.  */

static inline bool
wf_finding_is_counted (enum wf_finding_kind kind)
{
  return kind == WF_FINDING_MALLOC || kind == WF_FINDING_SMALL_GRID;
}

/* Each cause belongs to one kind, and has one cure.  */

enum wf_cause
{
  WF_CAUSE_NO_EFFECT,
  WF_CAUSE_NO_DISTRIBUTE,

  WF_CAUSE_ONE_THREAD, /* serial: OpenACC, with no level at all.  */
  WF_CAUSE_ONE_GANG,   /* serial: OpenACC, with one warp's lanes.  */
  WF_CAUSE_BARE_TARGET,

  WF_CAUSE_NO_GANG_LOOP, /* few_gangs.  */
  WF_CAUSE_NO_TEAMS,
  WF_CAUSE_FIXED_GRID,

  WF_CAUSE_MALLOC,

  WF_CAUSE_NO_PARALLEL,

  WF_CAUSE_NO_VECTOR_LOOP,

  WF_CAUSE_NO_SIMD,
  WF_CAUSE_COLLAPSE,
  WF_CAUSE_UNOPTIMIZED,

  WF_CAUSE_INNER_ROWS, /* small_grid.  */
  WF_CAUSE_INNER_COLUMNS,

  WF_CAUSE_LOOP_ORDER, /* strided.  */
  WF_CAUSE_INNER_LOOP_UNSHARED,
  WF_CAUSE_LANE_A_ROW,  /* In a flat kernel.  */
  WF_CAUSE_UNCOLLAPSED, /* The kernel has small_grid too.  */

  WF_CAUSE_REGISTER_LIMIT, /* spills.  */
  WF_CAUSE_LIVE_VALUES,

  WF_CAUSE_LOCK, /* serial_reduction.  */
  WF_CAUSE_NOT_REWRITTEN,
  WF_CAUSE_NO_NATIVE_ATOMIC,

  WF_CAUSE_HEAVY_REGION, /* shared_registers.  */

  WF_CAUSE_NO_WORKER, /* one_warp.  */
  WF_CAUSE_NO_OUTER_WORKER,
  WF_CAUSE_LAUNCH_BOUND
};

/* Its strings live as long as the wf_code that it came from.  */

struct wf_finding
{
  enum wf_finding_kind kind;
  enum wf_cause cause;
  struct wf_source_line source; /* Where to make the change.  */

  /* An estimate of the share of the kernel's cost that the cure would save, or
     zero if there is none.  */
  double saving;

  /* For no_parallel and no_simd: why the kernel was not re-mapped, or null.  */
  const struct wf_remark *refusal;

  /* The figures that the cause has.  The others are zero.  */
  uint64_t repeats; /* The trips of an inner loop, or the calls of malloc.  */
  uint32_t gangs, sm_count;
  uint32_t lanes;         /* Of a worker.  */
  uint32_t blocks_per_sm; /* The most that the hardware holds.  */
  uint32_t spilled_bytes;
  uint32_t stride_bytes; /* Between lanes; zero if it is not a constant.  */
  uint32_t access_line;  /* Of the access or call that shows the cause.  */
  double occupancy;      /* For small_grid, of the whole GPU.  */

  /* For WF_CAUSE_HEAVY_REGION: the kernel that sets the image's registers, an
     estimate of those without it, and a cap that would suit this kernel.  */
  const char *region;
  double cured_occupancy, capped_occupancy;
  uint32_t registers, cured_registers, capped_registers;

  bool openmp;
  bool cuda; /* It is neither OpenMP nor OpenACC.  */

  /* It has a private array, which GCC may compile wrongly after the cure.  */
  bool private_array;
  bool locks; /* Its reduction takes a lock.  */
};

/* A kernel as it is launched.  Zero is unknown.  */

struct wf_finding_subject
{
  const struct warpfit_device *device;
  const struct warpfit_kernel *kernel; /* With its name in the PTX.  */

  struct wf_code *code;                /* Null unless GCC's PTX is at hand.  */
  const struct wf_pass_kernel *passes; /* Likewise.  */
  bool openmp;
  bool cuda; /* It is neither OpenMP nor OpenACC.  */

  /* The sizes that its code or clauses fix, and not those chosen for it.  */
  struct wf_compiled_sizes sizes;

  uint32_t threads;       /* Of the block that is launched.  */
  uint64_t iterations;    /* If the trip count is the same at each launch.  */
  uint32_t spilled_bytes; /* With those of the functions that it calls.  */

  /* Null unless the simulator ran it; and the longest trip count of a launch.
   */
  const struct wf_launch_profile *profile;
  uint64_t most_iterations;
};

/* Store SUBJECT's findings in FINDINGS, the gravest first, and return how many
   there are.  This reads the kernel's code, so call it once for a kernel.  */

size_t wf_find (const struct wf_finding_subject *subject,
                struct wf_finding findings[WF_FINDING_KINDS]);

enum
{
  WF_FINDING_TEXT_SIZE = 1024
};

/* Write to TEXT what is wrong and what cures it.  It begins in lower case,
   with neither the kernel's name nor its place, and has no final stop.  It may
   quote a name from the program, so show it with wf_put_text.  */

void wf_finding_text (const struct wf_finding *finding,
                      char text[WF_FINDING_TEXT_SIZE]);

#endif
