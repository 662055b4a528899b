/* The launches of an OpenMP kernel that a pass has re-mapped.  */

#ifndef WF_REMAPPED_H
#define WF_REMAPPED_H

#include "launch/gcc-request.h"
#include "passes/passes.h"

/* If KERNEL has been re-mapped, make *ATTRIBUTES say what that changes.  */

void wf_remapped_attributes (const struct wf_pass_kernel *kernel,
                             struct warpfit_kernel *attributes);

/* KERNEL has been re-mapped.  Make *CALL, as libgomp made it, one for its new
   code, and fill *SHAPE for that.  MEMORY may be null.  */

void wf_remapped_call (const struct wf_pass_kernel *kernel,
                       const struct wf_launch_memory *memory,
                       struct wf_gcc_call *call, struct warpfit_shape *shape);

#endif
