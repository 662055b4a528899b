/* The PTX of one of GCC's offload images, and changed copies of it.  Any text
   is safe to give to this folder: what is not as GCC writes it is unknown.  */

#ifndef WF_CODE_H
#define WF_CODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ptx/ir.h"

/* An index of the functions that were compiled from the program's own source.
   It remembers what it has read, so only one thread at a time may use it.  */

struct wf_code;

/* Index the COUNT OBJECTS, whose array and texts must outlive the result.
   Return null if memory runs out.  */

struct wf_code *wf_code_open (const struct wf_ptx_object *objects,
                              size_t count);

void wf_code_close (struct wf_code *code);

/* Return a hash of the COUNT OBJECTS.  It is never zero, and is the same in
   every release, since profiles store it.  */

uint64_t wf_code_hash (const struct wf_ptx_object *objects, size_t count);

/* Which sums become native atomic additions.  */

enum wf_rewrite
{
  WF_REWRITE_NOTHING,
  WF_REWRITE_BUT_DOUBLE, /* Before sm_60 there is no atom.add.f64.  */
  WF_REWRITE_ALL,
  WF_REWRITES
};

/* Return the most that can be rewritten at compute capability MAJOR.x.  */

static inline enum wf_rewrite
wf_rewrite_for (uint32_t major)
{
  return major >= 6 ? WF_REWRITE_ALL : WF_REWRITE_BUT_DOUBLE;
}

/* A performance directive, such as ".maxnreg 64", for the kernel NAME.  */

struct wf_directive
{
  const char *name;
  char text[40];
};

/* Return CODE's objects with the sums that REWRITE allows rewritten and the
   COUNT DIRECTIVES added, and store the number of those sums in *SUMS.  An
   object that does not change shares its text.  Return null if memory runs
   out.  */

struct wf_ptx_object *wf_code_edit (struct wf_code *code,
                                    enum wf_rewrite rewrite,
                                    const struct wf_directive *directives,
                                    size_t count, uint32_t *sums);

/* Free what wf_code_edit returned for CODE, if anything.  */

void wf_code_free_edited (const struct wf_code *code,
                          struct wf_ptx_object *objects);

#endif
