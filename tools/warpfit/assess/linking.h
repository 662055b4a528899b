/* What kernels that exist only as PTX use once they are compiled.  */

#ifndef WF_LINKING_H
#define WF_LINKING_H

#include "warpfit/assess/verdict.h"

/* Compile for DEVICE the PTX of those of the COUNT VERDICTS whose registers are
   unknown, and put what they use in their records.  The driver does it if a GPU
   of that architecture is present, and otherwise ptxas and nvlink do.  Where
   they reject the code for its size, set the verdicts' build_error.  Where they
   cannot be used, the registers stay unknown.  MAX_REGISTERS is a cap on every
   function, or zero.  The driver gives no spills, so with NEEDS_SPILLS the
   tools come first.  */

void wf_link_kernels (struct wf_verdict *verdicts, size_t count,
                      const struct warpfit_device *device,
                      uint32_t max_registers, bool needs_spills);

#endif
