/* What 'plan' and 'check' find out about one kernel on one GPU.  */

#ifndef WF_VERDICT_H
#define WF_VERDICT_H

#include "internal.h"
#include "warpfit/assess/figures.h"
#include "warpfit/assess/images.h"
#include "warpfit/assess/steps.h"

/* What the options say of every kernel's launch.  Zero leaves a size open. */

struct wf_launch_options
{
  struct wf_figures figures;
  enum wf_offload_model model; /* For kernels whose file does not say.  */
  struct wf_extent grid;
  uint32_t workers, vector_length;
  uint64_t iterations;
  bool cooperative;
};

/* Who gave a kernel's register count.  From WF_FROM_DRIVER on, we had its PTX
   compiled.  */

enum wf_register_source
{
  WF_FROM_NOWHERE,
  WF_FROM_FILE,
  WF_FROM_OPTION,
  WF_FROM_DRIVER,
  WF_FROM_SIMULATOR,
  WF_FROM_PTXAS,
  WF_FROM_NVLINK,
  WF_REGISTER_SOURCES
};

/* Return such as "driver", or null for WF_FROM_NOWHERE.  */

const char *wf_register_source_name (enum wf_register_source source);

enum wf_outcome
{
  WF_LAUNCHES,
  WF_CANNOT_LAUNCH,
  WF_CANNOT_TELL,
  WF_OUTCOMES
};

/* The values that a GCC program can have for a launch at run time.  */

enum wf_run_input
{
  WF_RUN_TRIP_COUNT,
  WF_RUN_NUM_GANGS,
  WF_RUN_NUM_WORKERS,
  WF_RUN_NUM_TEAMS,
  WF_RUN_THREAD_LIMIT,
  WF_RUN_INPUTS
};

struct wf_run_inputs
{
  /* Each has a bit for an enum wf_run_input.  The code shows that the sizes
     depend on the first set.  It cannot show whether the host's code or the
     environment gives any of the second, so we plan as if none did.  */
  uint32_t needed, possible;

  bool decides_gangs, decides_workers; /* They depend on what is needed.  */
};

struct wf_verdict
{
  struct wf_image_choice
      choice; /* All null for a kernel that flags describe.  */

  /* What is known of the image that runs, from its file, from linking it and
     from flags.  */
  struct wf_record record;
  enum wf_register_source registers_from;
  bool ptx_refused; /* A compiler found a fault in it, other than its size.  */

  /* Why there is no code to launch: an error in its build's log, or one that
     its PTX met when we compiled it.  Otherwise null.  */
  const struct wf_build_error *build_error;

  /* These are null unless GCC's PTX of the kernel is at hand.  */
  struct wf_code *code;
  const struct wf_shape *shape;
  const struct wf_pass_kernel *passes;

  /* The rest is filled by wf_judge.  */
  enum wf_outcome outcome;
  const char *reason; /* For the sizes, or else for the outcome.  */
  struct warpfit_kernel kernel;
  struct warpfit_request request;
  struct wf_run_inputs run;
  struct warpfit_plan plan;
  uint32_t threads; /* Of the block that was judged, or zero if none was.  */
  struct warpfit_occupancy at;
  bool unknown_dynamic_shared; /* It has some, which counts as none here.  */
  struct wf_steps steps;
  struct wf_gcc_choice gcc; /* With no gangs unless it applies.  */

  const struct wf_register_cap *cap; /* Null without --max-registers.  */
};

/* Return whether a record's gangs, workers or vector length, SIZE, is fixed. */

static inline bool
wf_is_compiled_in (uint32_t size)
{
  return size && size != WF_UNSTATED;
}

static inline bool
wf_is_remapped (const struct wf_verdict *verdict)
{
  return verdict->passes && verdict->passes->mapping != WF_MAPPING_GCC;
}

/* Return the bytes that RECORD's kernel and the functions that it calls store
   as spills, or WF_UNSTATED.  */

uint32_t wf_spilled_bytes (const struct wf_record *record);

/* Return a verdict that holds what CHOICE's file states.  */

struct wf_verdict wf_verdict_new (struct wf_image_choice choice);

void wf_judge (struct wf_verdict *verdict, const struct warpfit_device *device,
               const struct wf_launch_options *given);

/* Return whether the size of VERDICT's grid is known, which for an open one
   takes a count of SMs and all that the run would know.  */

bool wf_knows_gangs (const struct wf_verdict *verdict,
                     const struct warpfit_device *device);

/* Return the most blocks in a cooperative launch of VERDICT's kernel, or
   WF_UNSTATED if that is unknown.  */

uint32_t wf_max_cooperative (const struct wf_verdict *verdict,
                             const struct warpfit_device *device);

/* Return who gave the register count that a file lacks, if anyone did.  */

enum wf_register_source wf_register_source (const struct wf_verdict *verdict);

/* Return whether VERDICT's figures are those of relocatable machine code, which
   linking may raise.  */

bool wf_is_unlinked (const struct wf_verdict *verdict);

#endif
