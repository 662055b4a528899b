/* Ending, rather than hanging, after a fatal error in GCC's plugin.  */

#include "libgomp/locked-exit.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

__thread bool wf_locked_call;

static void
end_if_locked (void)
{
  if (!wf_locked_call)
    return;
  fflush (NULL);
  _exit (EXIT_FAILURE);
}

static void
arm (void)
{
  atexit (end_if_locked);
}

void
wf_locked_exit_arm (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, arm);
}
