/* What pins and tuning need to know of a kernel.  */

#ifndef WF_TUNING_SUBJECT_H
#define WF_TUNING_SUBJECT_H

#include <stdbool.h>

#include "driver.h"
#include "libgomp/overlap.h"
#include "passes/passes.h"
#include "warpfit.h"

/* All that this points to outlives the kernel's wf_tuning.  */

struct wf_tuning_subject
{
  const struct wf_driver *driver;
  const struct wf_overlap *overlap;
  const struct warpfit_device *device;
  const struct warpfit_kernel *kernel; /* With its name.  */
  uint64_t code_hash;                  /* Of the whole image's PTX.  */
  enum wf_thread_mapping mapping;
  uint32_t compiled[3]; /* Gangs, workers and vector length; 0 if open.  */
  bool openmp;
  bool simulated;
  bool as_gcc; /* The first choice is GCC's, which no trip count changes.  */
};

#endif
