/* Run a program that never sleeps of its own accord, and end it if it
   deadlocks.  Waiting for a time limit would be too slow for thousands of
   runs, and would mistake a busy machine for a hang.

   Usage: watchdog [NAME=VALUE]... PROGRAM [ARG]...

   The exit status is the program's, 128 plus a signal's number, or HUNG.  */

#include <glob.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum
{
  HUNG = 124,
  NANOSECONDS_BETWEEN_LOOKS = 4000000,
  LOOKS = 12,

  /* This ends a program that spins.  */
  MOST_CPU_SECONDS = 300
};

static bool
thread_sleeps (const char *stat_file)
{
  char line[512] = "";
  FILE *file = fopen (stat_file, "r");

  if (!file)
    return false;

  bool asleep = fgets (line, sizeof line, file) && strstr (line, ") S ");
  fclose (file);
  return asleep;
}

static bool
every_thread_sleeps (pid_t process)
{
  char pattern[64];
  glob_t found;

  snprintf (pattern, sizeof pattern, "/proc/%d/task/*/stat", (int) process);
  bool asleep = glob (pattern, GLOB_NOSORT, NULL, &found) == 0;
  for (size_t i = 0; asleep && i < found.gl_pathc; i++)
    asleep = thread_sleeps (found.gl_pathv[i]);
  globfree (&found);
  return asleep;
}

/* Return whether PROCESS has used no processor time since the last call.  Its
   threads cannot all be seen at once, so their sleep alone proves nothing.  */

static bool
stands_still (pid_t process)
{
  static struct timespec used;
  struct timespec before = used;
  clockid_t clock;

  return clock_getcpuclockid (process, &clock) == 0
         && clock_gettime (clock, &used) == 0 && used.tv_sec == before.tv_sec
         && used.tv_nsec == before.tv_nsec;
}

static _Noreturn void
become (char **words)
{
  setrlimit (RLIMIT_CORE, &(struct rlimit){ 0, 0 });
  setrlimit (RLIMIT_CPU,
             &(struct rlimit){ MOST_CPU_SECONDS, MOST_CPU_SECONDS });
  for (; words[0] && words[1] && strchr (*words, '='); words++)
    putenv (*words);
  if (*words)
    execv (*words, words);
  perror ("watchdog");
  _exit (127);
}

int
main (int argc, char **argv)
{
  const struct timespec interval = { 0, NANOSECONDS_BETWEEN_LOOKS };
  pid_t child = argc > 1 ? fork () : -1;
  sigset_t ended;
  int status;

  if (child < 0)
    return 127;
  if (child == 0)
    become (argv + 1);

  sigemptyset (&ended);
  sigaddset (&ended, SIGCHLD);
  sigprocmask (SIG_BLOCK, &ended, NULL);
  for (int looks = 0; waitpid (child, &status, WNOHANG) == 0;)
    {
      if (sigtimedwait (&ended, NULL, &interval) < 0)
        looks = stands_still (child) && every_thread_sleeps (child) ? looks + 1
                                                                    : 0;
      if (looks == LOOKS)
        {
          kill (child, SIGKILL);
          waitpid (child, NULL, 0);
          return HUNG;
        }
    }
  return WIFEXITED (status) ? WEXITSTATUS (status) : 128 + WTERMSIG (status);
}
