/* A private temporary folder, which is removed however this process ends.  */

#include "system/temp-dir.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "system/process.h"

/* The simulator makes folders inside other people's programs, where it may
   not catch signals, and nobody can catch SIGKILL.  So another process removes
   the folder.  It waits for the end of its input, which comes at the latest
   when we die.  */

static bool
start_remover (struct wf_temp_dir *dir)
{
  char *argv[] = { "/bin/sh",
                   "-c",
                   "trap '' HUP INT TERM; read -r _; command -p rm -rf \"$1\"",
                   "warpfit-cleanup",
                   dir->path,
                   NULL };
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return false;
  dir->remover_socket = ends[0];
  dir->remover = wf_spawn (
      argv, &(struct wf_spawn_options){ .environment = (char *[]){ NULL },
                                        .input = ends[1],
                                        .output = -1,
                                        .new_session = true });
  close (ends[1]);
  if (dir->remover < 0)
    close (ends[0]);
  return dir->remover > 0;
}

bool
wf_temp_dir_open (struct wf_temp_dir *dir, const char *parent)
{
  if (!parent)
    parent = secure_getenv ("TMPDIR");

  char *absolute = realpath (parent && *parent ? parent : "/tmp", NULL);
  bool named
      = absolute && asprintf (&dir->path, "%s/warpfit-XXXXXX", absolute) >= 0;
  free (absolute);
  if (!named)
    return false;

  if (mkdtemp (dir->path))
    {
      dir->fd = open (dir->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
      if (dir->fd >= 0 && start_remover (dir))
        return true;
      if (dir->fd >= 0)
        close (dir->fd);
      rmdir (dir->path);
    }
  free (dir->path);
  return false;
}

static FILE *
open_stream (const struct wf_temp_dir *dir, const char *name, int flags,
             const char *mode)
{
  int file = openat (dir->fd, name, flags | O_CLOEXEC, 0600);
  FILE *stream = file < 0 ? NULL : fdopen (file, mode);

  if (file >= 0 && !stream)
    close (file);
  return stream;
}

bool
wf_temp_dir_write (const struct wf_temp_dir *dir, const char *name,
                   const char *text)
{
  FILE *out = open_stream (dir, name, O_WRONLY | O_CREAT | O_EXCL, "w");

  if (!out)
    return false;
  bool written = fputs (text, out) >= 0;
  return fclose (out) == 0 && written;
}

FILE *
wf_temp_dir_read (const struct wf_temp_dir *dir, const char *name)
{
  return open_stream (dir, name, O_RDONLY, "r");
}

/* Return our environment without LD_PRELOAD, which may hold the simulator, and
   with the tool's own temporary files kept in the folder.  */

static char **
tool_environment (void)
{
  size_t count = 0, kept = 0;

  while (environ && environ[count])
    count++;

  char **list = calloc (count + 2, sizeof *list);
  if (!list)
    return NULL;
  list[kept++] = "TMPDIR=.";
  for (size_t i = 0; i < count; i++)
    if (strncmp (environ[i], "LD_PRELOAD=", strlen ("LD_PRELOAD=")) != 0
        && strncmp (environ[i], "TMPDIR=", strlen ("TMPDIR=")) != 0)
      list[kept++] = environ[i];
  return list;
}

pid_t
wf_temp_dir_start (const struct wf_temp_dir *dir, char *const *argv,
                   const char *log)
{
  int output = openat (dir->fd, log, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

  if (output < 0)
    return -1;

  char **environment = tool_environment ();
  struct wf_spawn_options options = { .folder = dir->path,
                                      .environment = environment,
                                      .input = -1,
                                      .output = output };
  pid_t process = environment ? wf_spawn (argv, &options) : -1;
  free (environment);
  close (output);
  return process;
}

void
wf_temp_dir_close (struct wf_temp_dir *dir)
{
  /* Unlike close, this works even if a forked child holds the socket too.  */
  shutdown (dir->remover_socket, SHUT_WR);
  wf_wait (dir->remover);
  close (dir->remover_socket);
  close (dir->fd);
  free (dir->path);
}
