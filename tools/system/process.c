/* Starting other programs, with no shell in between, and waiting for them.  */

#include "system/process.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int
redirect (posix_spawn_file_actions_t *actions, int from, int to)
{
  if (from < 0)
    return posix_spawn_file_actions_addopen (actions, to, "/dev/null", O_RDWR,
                                             0);
  return posix_spawn_file_actions_adddup2 (actions, from, to);
}

pid_t
wf_spawn (char *const *argv, const struct wf_spawn_options *options)
{
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  pid_t process;

  posix_spawn_file_actions_init (&actions);
  posix_spawnattr_init (&attributes);
  posix_spawnattr_setflags (&attributes,
                            options->new_session ? POSIX_SPAWN_SETSID : 0);

  /* A descriptor that was given may itself be 0 or 1, so it is copied before
     /dev/null takes either number.  */
  bool input_first = options->input >= 0;
  int error
      = input_first ? redirect (&actions, options->input, STDIN_FILENO) : 0;
  if (!error)
    error = redirect (&actions, options->output, STDOUT_FILENO);
  if (!error)
    error = redirect (&actions, STDOUT_FILENO, STDERR_FILENO);
  if (!error && !input_first)
    error = redirect (&actions, -1, STDIN_FILENO);
  if (!error && options->folder)
    error = posix_spawn_file_actions_addchdir_np (&actions, options->folder);
  if (!error)
    error = posix_spawn (&process, argv[0], &actions, &attributes, argv,
                         options->environment ? options->environment : environ);

  posix_spawnattr_destroy (&attributes);
  posix_spawn_file_actions_destroy (&actions);
  errno = error;
  return error ? -1 : process;
}

bool
wf_wait (pid_t process)
{
  int status = 0;

  while (waitpid (process, &status, 0) < 0)
    if (errno != EINTR)
      return true;
  return WIFEXITED (status) && WEXITSTATUS (status) == 0;
}

char *
wf_capture_output (char *const *argv)
{
  char *text = NULL;
  size_t room = 0;
  int ends[2];

  if (pipe2 (ends, O_CLOEXEC) != 0)
    return NULL;

  pid_t process = wf_spawn (
      argv, &(struct wf_spawn_options){ .input = -1, .output = ends[1] });
  close (ends[1]);

  FILE *in = fdopen (ends[0], "r");
  if (!in || getdelim (&text, &room, '\0', in) <= 0)
    {
      free (text);
      text = NULL;
    }
  if (in)
    fclose (in);
  else
    close (ends[0]);
  if (process > 0)
    wf_wait (process);
  return text;
}
