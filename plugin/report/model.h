/* The report of a run, as data.  The layer collects one inside the program, and
   'warpfit report' reads it back from a file.  docs/formats.md has the keys.

   A report owns nothing that it points to.  An unknown string is null, an
   unknown line or size is zero, and unknown seconds are NAN.  */

#ifndef WF_REPORT_MODEL_H
#define WF_REPORT_MODEL_H

#include <stddef.h>

#include "simulator.h"
#include "warpfit.h"

enum
{
  /* It rises when a key is removed or changes its meaning.  */
  WF_REPORT_VERSION = 1,

  WF_REPORT_NOTES = 7
};

/* Sentences for people, each without a final stop.  Null ones are skipped.  */

struct wf_report_notes
{
  const char *lines[WF_REPORT_NOTES];
};

struct wf_report_place
{
  const char *file;
  uint32_t line;
};

struct wf_report_device
{
  const char *name;
  uint32_t ordinal; /* The driver's number for it.  */
  uint32_t arch;    /* 90 for sm_90.  */
  uint32_t sm_count;
  uint64_t peak_bandwidth; /* Bytes a second.  */
  bool simulated;
  const char *registers_from; /* If simulated: such as "given" or "assumed". */
};

/* Those launches of a kernel that had the same sizes.  */

struct wf_report_sizes
{
  uint64_t launches;
  uint32_t gangs, workers, vector_length;
  uint32_t gangs_per_block; /* Zero if it is unknown.  */
  double occupancy;
  double gpu_share; /* See wf_gpu_share.  */
  bool from_driver; /* The occupancy is the driver's, not the calculator's.  */

  /* What GCC's own plugin would do.  */
  uint32_t gcc_gangs, gcc_workers;
  bool gcc_aborts;

  struct wf_report_notes notes; /* The reasons for the sizes.  */
};

/* A finding about a kernel.  Its kind is kept as a word, so that the kinds of a
   later release pass through.  */

struct wf_report_advice
{
  const char *kind; /* From wf_finding_kind_name.  */
  const char *text; /* From wf_finding_text.  */
  struct wf_report_place source;
  double saving; /* As in struct wf_finding.  */
};

/* What a pass did to a kernel.  Its name and reason are kept as words too.  */

struct wf_report_pass
{
  const char *name;
  const char *reason; /* Why it was not applied, or null if it was.  */
  const char *text;   /* From wf_remark_text.  */
  struct wf_report_place source;
};

/* One kernel on one device, unless reports were merged.  */

struct wf_report_kernel
{
  const char *name;     /* As in the PTX.  */
  const char *function; /* The one that it is a region of, as in the source.  */
  struct wf_report_place source;
  bool openmp;
  size_t device;        /* An index into the report's devices.  */
  bool several_devices; /* It ran on others too, and is their sum.  */
  uint32_t registers, static_shared;

  struct wf_report_sizes *sizes; /* At least one.  */
  size_t size_count;

  /* Over all launches.  Only a real GPU gives seconds.  */
  double seconds;
  bool has_counts;
  struct wf_counts counts;

  struct wf_report_advice *advice; /* The gravest first.  */
  size_t advice_count;
  struct wf_report_pass *passes;
  size_t pass_count;
  struct wf_report_notes notes; /* Such as what tuning found.  */
};

struct wf_report_copies
{
  uint64_t count, bytes;
  double seconds;
};

struct wf_report_transfers
{
  struct wf_report_copies to_device, from_device;
};

enum wf_transfer_kind
{
  WF_TRANSFER_REPEATED, /* The same data is copied again at every step.  */
  WF_TRANSFER_TINY,     /* A flood of copies of a few bytes each.  */
  WF_TRANSFER_UPDATED,  /* Data that stays mapped is updated at every step.  */
  WF_TRANSFER_KINDS
};

/* A finding about copies.  */

struct wf_transfer_finding
{
  enum wf_transfer_kind kind;
  struct wf_report_transfers copies; /* Those that it is about.  */

  /* Except for tiny copies: how many distinct blocks of data there are,
     their bytes together, and the names of any that have one, as "a, b".  */
  uint64_t blocks, block_bytes;
  const char *variables;
  struct wf_report_place directive; /* That copies the largest, if known.  */

  /* The kernel that the copies surround, as in struct wf_report_kernel.  The
     name is null if there is none.  */
  const char *kernel, *function;
  struct wf_report_place source;
  bool openmp;
};

struct wf_report
{
  const char *program;
  uint64_t processes; /* One, unless reports were merged.  */
  bool has_rank;
  uint32_t rank;

  struct wf_report_device *devices; /* Those that were used.  */
  size_t device_count;
  struct wf_report_kernel *kernels; /* Those that were launched.  */
  size_t kernel_count;

  struct wf_report_transfers transfers;
  struct wf_transfer_finding *transfer_findings;
  size_t transfer_finding_count;

  /* The host's time in compiling and linking images, and in starting the
     driver and making contexts.  Both are NAN on the simulator.  */
  double link_seconds, startup_seconds;

  struct wf_report_notes notes; /* Such as what was left to GCC's plugin.  */
};

/* Return the share of all DEVICE's warp slots that PLAN's grid fills at once.
   Unlike its occupancy, that is low for a small grid.  */

double wf_gpu_share (const struct warpfit_device *device,
                     const struct warpfit_plan *plan);

/* Return static text, such as "repeated_copy".  */

const char *wf_transfer_kind_name (enum wf_transfer_kind kind);

/* Return KERNEL's launches, and the sizes that most of them had.  */

uint64_t wf_report_launches (const struct wf_report_kernel *kernel);
const struct wf_report_sizes *
wf_report_usual_sizes (const struct wf_report_kernel *kernel);

/* Return the share of its device's peak bandwidth that KERNEL reached, or NAN
   unless both its time and its bytes are known.  */

double wf_report_bandwidth_share (const struct wf_report *report,
                                  const struct wf_report_kernel *kernel);

/* What kernels are ranked by: the first of these that a report has.  */

enum wf_cost_unit
{
  WF_COST_SECONDS,
  WF_COST_STEPS, /* The simulator's longest_path_steps.  */
  WF_COST_LAUNCHES
};

enum wf_cost_unit wf_report_unit (const struct wf_report *report);

/* Return static text, such as "seconds".  */

const char *wf_cost_unit_name (enum wf_cost_unit unit);

/* Return the cost of KERNEL, or of all REPORT's kernels.  What was not measured
   counts as zero.  */

double wf_kernel_cost (const struct wf_report_kernel *kernel,
                       enum wf_cost_unit unit);
double wf_kernels_cost (const struct wf_report *report, enum wf_cost_unit unit);

/* Return the cost of TRANSFERS both ways: in seconds if that is UNIT, and
   otherwise in bytes.  */

double wf_transfers_cost (const struct wf_report_transfers *transfers,
                          enum wf_cost_unit unit);

/* Put REPORT's kernels and its findings about copies in order, the dearest
   first.  Everything that writes a report expects that.  */

void wf_report_rank (struct wf_report *report);

#endif
