/* The PTX of one of GCC's offload images, and what has been learned of it.  Any
   text is safe: what is not as GCC writes it is unknown.  */

#ifndef WF_CODE_H
#define WF_CODE_H

#include "passes/passes.h"

/* Only one thread at a time may use it.  */

struct wf_code
{
  struct wf_ir *ir;
  struct wf_arena scratch; /* For the view of one function.  */

  /* By the id of a symbol, and null until they are needed.  */
  struct wf_summary **summaries;

  bool *remapped; /* Likewise by id: a kernel that has been.  */

  /* Null until they are needed.  */
  struct wf_heavy_regions *heavy;
};

/* Index the COUNT OBJECTS, whose texts must outlive the result.  Return null if
   memory runs out.  */

struct wf_code *wf_code_open (const struct wf_ptx_object *objects,
                              size_t count);

void wf_code_close (struct wf_code *code);

/* Note what the passes have made of KERNEL in the code that is linked.  */

void wf_code_note_passes (struct wf_code *code,
                          const struct wf_pass_kernel *kernel);

/* As wf_ir_try, for an ACTION that reads the code as GCC wrote it.  This undoes
   any run of the passes.  */

bool wf_code_try (struct wf_code *code, void (*action) (void *), void *data);

/* Return a hash of the COUNT OBJECTS.  It is never zero, and is the same in
   every release, since profiles store it.  */

uint64_t wf_code_hash (const struct wf_ptx_object *objects, size_t count);

#endif
