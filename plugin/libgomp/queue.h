/* OpenACC's async queues.  */

#ifndef WF_QUEUE_H
#define WF_QUEUE_H

#include <stdbool.h>

/* Return whether this thread is in a queue's callback, where the driver must
   not be called.  */

bool wf_queue_in_callback (void);

#endif
