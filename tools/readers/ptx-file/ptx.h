/* Reading PTX.  modules.c finds the modules in a text, symbols.c collects their
   functions and shared variables with the parser of plugin/ptx, calls.c works
   out what each kernel reaches, and kernels.c makes the records.  */

#ifndef WF_READERS_PTX_H
#define WF_READERS_PTX_H

#include "readers/reader.h"

/* GCC starts each module with this.  */

#define WF_GCC_PREAMBLE "// BEGIN PREAMBLE"

/* In all of these, a NUL follows the SIZE bytes at TEXT.  */

/* Return whether TEXT is PTX from its first word on.  */

bool wf_starts_as_ptx (const char *text, size_t size);

/* Return the first line of TEXT that starts a module, or null.  */

const char *wf_ptx_find_module (const char *text, size_t size);

/* Add the kernels of TEXT, which must live as long as the reading.  It may hold
   several modules, with other lines around them.  RELOCATABLE says that it was
   compiled to be linked with other code.  */

bool wf_read_ptx (struct wf_reader *reader, const char *text, size_t size,
                  bool relocatable);

/* Return a set of COUNT modules for the caller to fill in.  */

struct wf_ptx_set *wf_new_ptx_set (struct wf_reader *reader, size_t count);

/* Add the kernels of the GCC image SET, which must live as long as the reading.
 */

bool wf_read_gcc_ptx (struct wf_reader *reader, struct wf_ptx_set *set);

#endif
