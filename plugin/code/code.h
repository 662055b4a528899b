/* The PTX of one of GCC's offload images, and changed copies of it.  Any text
   is safe to give to this folder: what is not as GCC writes it is unknown.  */

#ifndef WF_CODE_H
#define WF_CODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "occupancy/device.h"
#include "passes/passes.h"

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

/* Return what was rewritten of KERNEL, which may be null, for DEVICE.  */

static inline enum wf_rewrite
wf_rewrite_of (const struct wf_pass_kernel *kernel,
               const struct warpfit_device *device)
{
  return kernel && kernel->sums ? wf_rewrite_for (device->arch.major)
                                : WF_REWRITE_NOTHING;
}

#endif
