/* 'plan --max-registers': what a cap on registers gains, and what it costs.  */

#ifndef WF_REGISTER_CAP_H
#define WF_REGISTER_CAP_H

#include "warpfit/assess/assessment.h"

/* Judge the kernels of ASSESSMENT, which has been run, again with at most CAP
   registers.  Each verdict is replaced, and points to what it was.  */

void wf_cap_registers (struct wf_assessment *assessment, uint32_t cap);

/* These show what the cap did to VERDICT's kernel, if it has one.  */

void wf_print_cap (int indent, const struct wf_verdict *verdict);
json_t *wf_cap_json (const struct wf_verdict *verdict);

#endif
