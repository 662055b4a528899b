/* Running a program as our child, so that to whoever started us our process
   behaves as the program's would.  */

#include "warpfit/run/supervise.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system/process.h"
#include "warpfit/command.h"

enum
{
  EXIT_NOT_RUNNABLE = 126,
  EXIT_NOT_FOUND = 127,
  EXIT_SIGNAL_BASE = 128,

  WATCH_INTERVAL_US = 50000
};

void
wf_cannot_run (const char *name)
{
  int error = errno;

  wf_message ("cannot run '%s': %s", name, strerror (error));
  _exit (error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_RUNNABLE);
}

void
wf_exec_program (const char *path, char **argv)
{
  /* PATH has a slash, so it is not searched for again.  Unlike execv, this
     gives a script with no "#!" to the shell, as env and timeout do.  */
  execvp (path, argv);
  wf_cannot_run (argv[0]);
}

/* As fork, but the child is killed when we die.  That stands in for passing
   on SIGKILL, which cannot be caught.  */

static pid_t
fork_dependent (void)
{
  pid_t parent = getpid (), child = fork ();

  if (child == 0)
    {
      prctl (PR_SET_PDEATHSIG, SIGKILL);
      if (getppid () != parent)
        raise (SIGKILL);
    }
  return child;
}

/* Put /dev/null in place of our standard input and output, so that a pipe ends
   when the program closes it.  If either was closed when we started, its number
   may be that of a file of our own, which is marked to close on exec.  */

static void
release_pipes (void)
{
  int null = open ("/dev/null", O_RDWR | O_CLOEXEC);

  for (int fd = STDIN_FILENO; fd <= STDOUT_FILENO; fd++)
    if (fcntl (fd, F_GETFD) == 0)
      dup2 (null, fd);
  close (null);
}

static bool
is_stopped (pid_t process)
{
  char text[128];

  snprintf (text, sizeof text, "/proc/%d/stat", (int) process);
  FILE *in = fopen (text, "re");
  if (!in)
    return false;
  text[fread (text, 1, sizeof text - 1, in)] = '\0';
  fclose (in);

  /* The state follows the name, which is in parentheses.  */
  const char *name_end = strrchr (text, ')');
  return name_end && strncmp (name_end, ") T", 3) == 0;
}

/* Whether the supervisor and the program have been seen stopped together since
   the supervisor last ran.  It is in memory that the watcher shares.  */

static volatile bool *both_stopped;

/* SIGSTOP cannot be caught, so the SUPERVISOR cannot pass it on, and only its
   own parent is told that it has stopped.  This runs in a third process and
   looks instead.  It stops PROGRAM when the supervisor alone is stopped, and
   wakes the supervisor when PROGRAM alone is continued or killed.  */

static _Noreturn void
watch_stops (pid_t supervisor, pid_t program)
{
  /* A stop for the whole process group must leave this process running.  */
  setsid ();
  for (;; usleep (WATCH_INTERVAL_US))
    if (!is_stopped (supervisor))
      *both_stopped = false;
    else if (is_stopped (program))
      *both_stopped = true;
    else if (*both_stopped)
      kill (supervisor, SIGCONT);
    else
      {
        kill (program, SIGSTOP);

        /* The supervisor may have been continued since we looked.  */
        if (!is_stopped (supervisor))
          kill (program, SIGCONT);
      }
}

/* Take the default action of the signal NUMBER, which is blocked.  */

static void
raise_unblocked (int number)
{
  sigset_t only;

  signal (number, SIG_DFL);
  sigemptyset (&only);
  sigaddset (&only, number);
  raise (number);
  sigprocmask (SIG_UNBLOCK, &only, NULL);
  sigprocmask (SIG_BLOCK, &only, NULL);
}

/* Return whether the signal in INFO was sent to us alone.  What the terminal
   sends has reached the child too, except a hangup, which goes only to the
   leader of the session.  */

static bool
sent_to_us_alone (const siginfo_t *info)
{
  return info->si_code != SI_KERNEL || info->si_signo == SIGALRM
         || (info->si_signo == SIGHUP && getsid (0) == getpid ());
}

/* Pass SIGNALS, which are blocked, on to CHILD until it ends, and stop
   whenever it stops.  Return its status.  */

static int
relay (pid_t child, pid_t watcher, const sigset_t *signals)
{
  for (;;)
    {
      sigset_t pending;
      siginfo_t info;
      int status;

      /* A stop is out of date if we have since been told to continue.  */
      if (waitpid (child, &status, WNOHANG | WUNTRACED) == child)
        {
          if (!WIFSTOPPED (status))
            return status;
          sigpending (&pending);
          if (!sigismember (&pending, SIGCONT))
            raise_unblocked (WSTOPSIG (status));
        }

      int number = sigwaitinfo (signals, &info);
      if (watcher > 0)
        *both_stopped = false;
      if (number > 0 && number != SIGCHLD && info.si_pid != child
          && info.si_pid != watcher && sent_to_us_alone (&info))
        kill (child, number);
    }
}

int
wf_supervise (const char *path, char **argv)
{
  struct sigaction reaping = { .sa_handler = SIG_DFL }, inherited;
  sigset_t signals, mask;

  sigfillset (&signals);
  sigprocmask (SIG_BLOCK, &signals, &mask);

  /* If SIGCHLD were ignored there would be no status to wait for.  */
  sigaction (SIGCHLD, &reaping, &inherited);

  pid_t supervisor = getpid (), child = fork_dependent ();
  if (child < 0)
    {
      wf_message ("cannot start a process: %s", strerror (errno));
      return W_EXITCODE (EXIT_NOT_RUNNABLE, 0);
    }
  if (child == 0)
    {
      sigaction (SIGCHLD, &inherited, NULL);
      sigprocmask (SIG_SETMASK, &mask, NULL);
      wf_exec_program (path, argv);
    }

  release_pipes ();
  both_stopped = mmap (NULL, sizeof *both_stopped, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pid_t watcher = both_stopped == MAP_FAILED ? -1 : fork_dependent ();
  if (watcher == 0)
    watch_stops (supervisor, child);

  int status = relay (child, watcher, &signals);
  if (watcher > 0)
    {
      kill (watcher, SIGKILL);
      wf_wait (watcher);
    }
  return status;
}

void
wf_exit_like (int wait_status)
{
  if (!WIFSIGNALED (wait_status))
    exit (WEXITSTATUS (wait_status));

  /* A core dump of ours would replace the program's.  */
  prctl (PR_SET_DUMPABLE, 0);
  raise_unblocked (WTERMSIG (wait_status));
  _exit (EXIT_SIGNAL_BASE + WTERMSIG (wait_status));
}
