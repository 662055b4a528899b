/* Finding a program on PATH.  */

#include "system/path.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Return zero if FILE can be run, and otherwise an errno.  */

static int
why_not_runnable (const char *file)
{
  struct stat status;

  if (stat (file, &status) != 0)
    return errno;
  if (S_ISDIR (status.st_mode))
    return EISDIR;
  return S_ISREG (status.st_mode) && access (file, X_OK) == 0 ? 0 : EACCES;
}

char *
wf_find_program (const char *name)
{
  const char *path = secure_getenv ("PATH");
  int error = ENOENT;

  if (strchr (name, '/'))
    return (errno = why_not_runnable (name)) ? NULL : strdup (name);

  for (const char *entry = path ? path : "/bin:/usr/bin";; entry++)
    {
      int length = (int) strcspn (entry, ":");
      char *file;

      /* An empty entry means the current folder.  */
      if (asprintf (&file, "%.*s%s/%s", length, entry, length ? "" : ".", name)
          < 0)
        return NULL;

      int obstacle = why_not_runnable (file);
      if (!obstacle)
        return file;
      if (obstacle == EACCES && access (file, F_OK) == 0)
        error = EACCES;
      free (file);
      entry += length;
      if (!*entry)
        break;
    }
  errno = error;
  return NULL;
}
