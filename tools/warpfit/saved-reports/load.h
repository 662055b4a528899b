/* Reading the files that 'warpfit run --report-file' writes.  */

#ifndef WF_REPORT_LOAD_H
#define WF_REPORT_LOAD_H

#include <jansson.h>

#include "internal.h"

/* Return the report in VALUE.  Its strings belong to VALUE, and its arrays come
   from wf_alloc.  If it is damaged, end the command with a message that begins
   with FILE, such as "the report a.json".  */

struct wf_report wf_report_from_json (const json_t *value, const char *file);

#endif
