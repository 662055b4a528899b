/* Showing how a run differs from its baseline.  */

#ifndef WF_REPORT_COMPARISON_H
#define WF_REPORT_COMPARISON_H

#include <jansson.h>

#include "warpfit/saved-reports/pairing.h"

/* Print the totals of both runs, and up to MOST of the kernels that changed. */

void wf_comparison_print (const struct wf_pairing *pairing, size_t most);

/* Return the totals and every pair.  docs/reports.md has the keys.  */

json_t *wf_comparison_json (const struct wf_pairing *pairing);

#endif
