/* A verdict as JSON.  */

#ifndef WF_VERDICT_JSON_H
#define WF_VERDICT_JSON_H

#include "warpfit/assess/verdict.h"

/* Return the object for one kernel of 'plan' or 'check'.  */

json_t *wf_verdict_json (const struct wf_verdict *verdict,
                         const struct warpfit_device *device);

#endif
