/* Names of files that need not exist yet.  */

#ifndef WF_PATHS_H
#define WF_PATHS_H

#include <stdbool.h>

/* Return a copy of PATH that does not end in a symbolic link, for the caller to
   free, or null.  Unlike realpath, this follows a link to a file not yet made.
 */

char *wf_follow_links (const char *path);

/* Return whether A and B name one regular file, or would once it is made.  */

bool wf_is_same_file (const char *a, const char *b);

#endif
