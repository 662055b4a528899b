/* A private temporary folder, which is removed however this process ends.  */

#ifndef WF_TEMP_DIR_H
#define WF_TEMP_DIR_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

struct wf_temp_dir
{
  char *path; /* Absolute.  */
  int fd;

  /* The process that removes the folder once this socket is closed.  */
  pid_t remover;
  int remover_socket;
};

/* Where these fail, errno has the cause.  File names are within the folder. */

/* Make the folder in PARENT, or if that is null in TMPDIR or /tmp.  */

bool wf_temp_dir_open (struct wf_temp_dir *dir, const char *parent);

bool wf_temp_dir_write (const struct wf_temp_dir *dir, const char *name,
                        const char *text);
FILE *wf_temp_dir_read (const struct wf_temp_dir *dir, const char *name);

/* Start the file ARGV[0] in the folder, with its output and errors going to
   the file LOG.  Return its process, for wf_wait, or -1.  */

pid_t wf_temp_dir_start (const struct wf_temp_dir *dir, char *const *argv,
                         const char *log);

/* Remove the folder and all that is in it.  */

void wf_temp_dir_close (struct wf_temp_dir *dir);

#endif
