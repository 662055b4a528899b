/* What 'check' fails a kernel for, beside being unable to launch.  */

#ifndef WF_GATES_H
#define WF_GATES_H

#include "warpfit/assess/assessment.h"
#include "warpfit/assess/baseline.h"

/* Occupancies that differ by less than this are equal, since a baseline holds
   them in decimal.  */

#define WF_ROUNDING 1e-9

struct wf_gates
{
  double least_occupancy, tolerance;
  uint32_t fail_on; /* A bit for each enum wf_finding_kind.  */
  const struct wf_baseline *baseline; /* Or null.  */
};

struct wf_gate_result
{
  const struct wf_baseline_entry *earlier; /* Null if it has no partner.  */
  uint32_t failed_on;                      /* Its findings that fail it.  */
  uint32_t undecided; /* Those of --fail-on that its file cannot show.  */
  bool below, lost, lost_too_much, became_serial;
};

/* The results on one GPU.  */

struct wf_gate_results
{
  struct wf_gate_result *each; /* One for each verdict.  */
  size_t below, lost, became_serial, failed_on, undecided, unpaired;
  bool fails;

  /* The baseline's kernels that this build lacks, of those that --kernel
     picks.  */
  const struct wf_baseline_entry **gone;
  size_t gone_count;
};

/* Hold ASSESSMENT's verdicts to GATES.  If it is the ONLY_DEVICE, a baseline
   for another GPU is used, with a warning.  */

struct wf_gate_results wf_apply_gates (const struct wf_gates *gates,
                                       const struct wf_assessment *assessment,
                                       bool only_device);

#endif
