/* The words for kernels and costs that tables and charts of reports share.  */

#ifndef WF_REPORT_LABELS_H
#define WF_REPORT_LABELS_H

#include "warpfit/saved-reports/pairing.h"

/* Give each of REPORT's kernels the name of its function in the source.  That
   is the whole signature for an instance of a C++ template, which the layer has
   no demangler to spell, and which nothing else tells from its siblings.  */

void wf_name_functions (struct wf_report *report);

/* Such as "relax.c:23: relax".  */

const char *wf_kernel_label (const struct wf_report_kernel *kernel);

/* Likewise, or such as "relax.c: relax (1 kernel, now 3)".  */

const char *wf_pair_label (const struct wf_kernel_pair *pair);

/* Such as "3.1M steps".  */

const char *wf_cost_text (double cost, enum wf_cost_unit unit);

#endif
