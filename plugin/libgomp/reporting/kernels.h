/* Turning the launch logs into a report's kernels and devices.  */

#ifndef WF_REPORT_KERNELS_H
#define WF_REPORT_KERNELS_H

#include "report/model.h"

/* Fill REPORT's kernels and devices, or return false if memory ran out.  They
   point into the logs, so wf_report_lock must be held while they are in use.
   Call this once: they last until the process ends.  */

bool wf_kernels_report (struct wf_report *report);

#endif
