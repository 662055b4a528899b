/* The callbacks that libgomp puts in OpenACC's async queues.  */

#ifndef WF_CALLBACK_H
#define WF_CALLBACK_H

#include <stdbool.h>

/* Return whether this thread is running a stream callback, where the driver
   must not be called.  */

bool wf_in_callback (void);

#endif
