/* The end of a process that has opened a GPU.  */

#ifndef WF_EXIT_H
#define WF_EXIT_H

#include <stdbool.h>

/* libgomp holds a device's lock during some calls in which GCC's plugin may
   call exit, and its exit handler would wait for that lock for ever.  Set this
   for the length of such a call, and the process ends all the same.  */

extern __thread bool wf_locked_call;

/* Call this once libgomp has registered its own handler, as it has when a
   device is first opened, so that ours runs before it.  */

void wf_exit_arm (void);

/* libgomp crashes if a thread starts a region once exit has closed the devices,
   and writing our files would give threads the time to.  Call this after each
   launch and as a thread starts to use OpenACC, with no lock held.  If another
   thread is exiting, it stops this one for a while.  */

void wf_exit_hold_back (void);

#endif
