/* The end of a process that has opened a GPU.  */

#include "libgomp/exit.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Both waits are bounded: a thread may never launch again, and an exit handler
   may be joining one that is held back.  */

enum
{
  MOST_GATHERING_MS = 50,
  HOLDING_SECONDS = 2
};

__thread bool wf_locked_call;

static atomic_bool exiting;
static atomic_uint launchers, held;
static __thread bool is_launcher, is_exempt;

static void
begin_exit (void)
{
  if (wf_locked_call)
    {
      fflush (NULL);
      _exit (EXIT_FAILURE);
    }

  exiting = is_exempt = true;
  for (int ms = 0; ms < MOST_GATHERING_MS && held + is_launcher < launchers;
       ms++)
    usleep (1000);
}

static void
arm (void)
{
  atexit (begin_exit);
}

void
wf_exit_arm (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, arm);
}

void
wf_exit_hold_back (void)
{
  if (!is_launcher)
    {
      is_launcher = true;
      launchers++;
    }
  if (!exiting || is_exempt)
    return;
  is_exempt = true;
  held++;
  sleep (HOLDING_SECONDS);
}
