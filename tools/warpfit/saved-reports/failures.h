/* What 'report' fails a run for.  */

#ifndef WF_REPORT_FAILURES_H
#define WF_REPORT_FAILURES_H

#include <jansson.h>

#include "warpfit/command.h"
#include "warpfit/saved-reports/pairing.h"

struct wf_report_gates
{
  double max_growth; /* The largest ratio to the baseline, or zero.  */
  uint32_t fail_on;  /* From wf_option_kinds.  */
};

struct wf_failure
{
  const char *kind; /* A finding's, or such as "growth".  */
  struct wf_report_place source;
  const char *text;
  bool undecided; /* The reports lack what a gate is about.  */
  struct wf_failure *next;
};

struct wf_failures
{
  struct wf_failure *first, *last;
  enum wf_exit status;
};

/* Hold REPORT to GATES.  PAIRING is null if there is no baseline.  */

struct wf_failures wf_find_failures (const struct wf_report_gates *gates,
                                     const struct wf_report *report,
                                     const struct wf_pairing *pairing);

/* Print a line for each failure, as compilers do.  One that has no place in the
   source is said of FILE.  */

void wf_failures_print (const struct wf_failures *failures, const char *file);

json_t *wf_failures_json (const struct wf_failures *failures);

#endif
