/* Kernels' names without the parts that change from one build to the next.  */

#ifndef WF_STEMS_H
#define WF_STEMS_H

#include <stdbool.h>

/* Return NAME without the identifiers that compilers make up for a translation
   unit.  With KEEP_UNIT, the name of its source file stays where NAME has it.
   The result is only for comparing.  */

const char *wf_name_stem (const char *name, bool keep_unit);

#endif
