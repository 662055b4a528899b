/* What a file shows of the launch that the layer would make for a GCC kernel,
   and what only the running program knows.  */

#ifndef WF_GCC_LAUNCH_H
#define WF_GCC_LAUNCH_H

#include <jansson.h>

#include "warpfit/assess/verdict.h"

/* Run the passes but those in the set DISABLED, as the layer would for DEVICE.
   Give each of the COUNT VERDICTS what they say of it, and the PTX that they
   leave.  */

void wf_rewrite_as_layer (struct wf_verdict *verdicts, size_t count,
                          const struct warpfit_device *device,
                          uint32_t disabled);

/* Return the request that the layer makes for VERDICT's kernel on DEVICE, and
   fill VERDICT->run.  --gangs, --workers and --iterations stand for values that
   the program has at run time, but --threads is exact.  */

struct warpfit_request
wf_request_as_gcc (struct wf_verdict *verdict,
                   const struct warpfit_device *device,
                   const struct wf_launch_options *given);

/* Return the start of a sentence that names what only the run knows of
   VERDICT's launch, and ends in the assumption that it was planned on.  Return
   null if there is nothing.  */

const char *wf_run_inputs_text (const struct wf_verdict *verdict);

/* Add the keys only_run_knows and unless_given to OBJECT.  */

void wf_set_run_inputs (json_t *object, const struct wf_verdict *verdict);

#endif
