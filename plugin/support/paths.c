/* Names of files that need not exist yet.  */

#include "support/paths.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/text.h"

enum
{
  MOST_LINKS = 16
};

char *
wf_follow_links (const char *path)
{
  char *name = strdup (path);

  for (int links = 0; name && links < MOST_LINKS; links++)
    {
      char target[4096];
      ssize_t length = readlink (name, target, sizeof target);

      if (length <= 0)
        break;

      const char *slash = target[0] == '/' ? NULL : strrchr (name, '/');
      char *next = wf_print_to_string ("%.*s%.*s",
                                       slash ? (int) (slash + 1 - name) : 0,
                                       name, (int) length, target);
      free (name);
      name = next;
    }
  return name;
}

static bool
is_same_inode (const char *a, const char *b, mode_t type)
{
  struct stat first, second;

  return stat (a, &first) == 0 && stat (b, &second) == 0
         && (first.st_mode & S_IFMT) == type && first.st_dev == second.st_dev
         && first.st_ino == second.st_ino;
}

bool
wf_is_same_file (const char *a, const char *b)
{
  if (access (a, F_OK) == 0)
    return is_same_inode (a, b, S_IFREG);

  char *x = wf_follow_links (a), *y = wf_follow_links (b);
  bool same = x && y && strcmp (basename (x), basename (y)) == 0;

  if (same)
    {
      *basename (x) = *basename (y) = '\0';
      same = is_same_inode (*x ? x : ".", *y ? y : ".", S_IFDIR);
    }
  free (x);
  free (y);
  return same;
}
