/* Adding up the reports of several ranks and devices.  */

#ifndef WF_REPORT_MERGE_H
#define WF_REPORT_MERGE_H

#include "internal.h"

/* Return the sum of the reports in the COUNT files PATHS, ranked, with one
   entry for each kernel.  ROLE is what messages call a file.  A file that is
   damaged, or whose costs cannot be added to the others', ends the command.  */

struct wf_report wf_reports_merge (const char *role, char *const *paths,
                                   size_t count);

#endif
