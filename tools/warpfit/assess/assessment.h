/* What 'plan' and 'check' have in common: their options, and a verdict on
   each kernel that those name.  */

#ifndef WF_ASSESSMENT_H
#define WF_ASSESSMENT_H

#include "warpfit/assess/target.h"
#include "warpfit/assess/verdict.h"

struct wf_assessment
{
  struct wf_inputs inputs;
  struct wf_target target;
  struct wf_launch_options given;
  bool no_link, needs_spills;
  uint32_t disabled_passes;

  /* The rest is filled by wf_assessment_run.  */
  const struct warpfit_device *device;
  struct wf_verdict *verdicts;
  size_t count;
  size_t outcomes[WF_OUTCOMES]; /* How many kernels have each.  */
};

/* Its input is a zeroed struct wf_assessment.  */

extern const struct argp wf_assessment_argp;

/* Judge the kernels in the files, or with none the one that flags describe. */

void wf_assessment_run (struct wf_assessment *assessment);

/* Likewise on each of the target's GPUs, reading the files once.  Return a copy
   of COMMON for each, and store how many there are in *COUNT.  */

struct wf_assessment *wf_assessment_run_all (struct wf_assessment *common,
                                             size_t *count);

/* Print RESULT with the keys that both commands have and the kernels of the
   COUNT ASSESSMENTS, and free it.  EXTEND, unless it is null, adds to the
   object for the verdict at INDEX in the assessment WHICH.  */

typedef void wf_extend_fn (json_t *kernel, size_t which, size_t index,
                           const void *data);
void wf_assessment_print_json (const struct wf_assessment *assessments,
                               size_t count, json_t *result,
                               wf_extend_fn *extend, const void *data);

#endif
