/* Finding a program on PATH.  */

#ifndef WF_PATH_H
#define WF_PATH_H

/* Return the file that a shell would run for NAME, for the caller to free, or
   null with errno set.  A NAME with a slash is not searched for.  */

char *wf_find_program (const char *name);

#endif
