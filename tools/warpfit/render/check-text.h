/* What 'check' prints for people: a line for each trouble, and a summary.  */

#ifndef WF_CHECK_TEXT_H
#define WF_CHECK_TEXT_H

#include "warpfit/assess/gates.h"

/* Print the lines for one GPU.  Each names it if it is ONE_OF_SEVERAL.  */

void wf_print_check_lines (const struct wf_assessment *assessment,
                           const struct wf_gates *gates,
                           const struct wf_gate_results *results,
                           bool one_of_several);

/* Print its summary, in the colour of success if it PASSED.  */

void wf_print_check_summary (const struct wf_assessment *assessment,
                             const struct wf_gates *gates,
                             const struct wf_gate_results *results,
                             bool passed);

#endif
