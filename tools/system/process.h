/* Starting other programs, with no shell in between, and waiting for them.  */

#ifndef WF_PROCESS_H
#define WF_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

struct wf_spawn_options
{
  const char *folder;       /* Where it starts, or null for where we are.  */
  char *const *environment; /* Null for ours.  */
  int input;                /* A descriptor, or -1 for /dev/null.  */
  int output;               /* Likewise, for its output and its errors.  */
  bool new_session;         /* Signals from our terminal do not reach it.  */
};

/* Start the file ARGV[0].  Return its process, or -1 with errno set.  */

pid_t wf_spawn (char *const *argv, const struct wf_spawn_options *options);

/* Wait for PROCESS.  Return false if it is known to have failed: a caller who
   ignores SIGCHLD cannot learn that.  */

bool wf_wait (pid_t process);

/* Run the file ARGV[0], and return its output and errors for the caller to
   free, or null if there were none.  */

char *wf_capture_output (char *const *argv);

#endif
