/* The callbacks that libgomp puts in OpenACC's async queues.  */

#ifndef WF_CALLBACK_H
#define WF_CALLBACK_H

#include <stdbool.h>

#include "libgomp/overlap.h"

/* Have the next callback that this thread queues, which libgomp puts after each
   launch that has data, take one from OVERLAP->queued.  */

void wf_callback_ends_launch (struct wf_overlap *overlap);

/* Return whether this thread is running a stream callback, where the driver
   must not be called.  */

bool wf_in_callback (void);

#endif
