/* Ending, rather than hanging, after a fatal error in GCC's plugin.

   libgomp holds a device's lock during some calls in which GCC's plugin may
   call exit.  libgomp's exit handler then waits for that lock for ever.  */

#ifndef WF_LOCKED_EXIT_H
#define WF_LOCKED_EXIT_H

#include <stdbool.h>

/* Set this for the length of such a call.  */

extern __thread bool wf_locked_call;

/* Call this once libgomp has registered its own handler, as it has when a
   device is first opened, so that ours runs before it.  */

void wf_locked_exit_arm (void);

#endif
