/* What kernels that exist only as PTX use once they are compiled.  */

#ifndef WF_LINKING_H
#define WF_LINKING_H

#include "warpfit/assess/verdict.h"

struct wf_link_options
{
  uint32_t max_registers; /* A cap on every function, or zero.  */
  bool always_link;       /* Treat even a whole program as relocatable code.  */
};

/* Compile for DEVICE the PTX of those of the COUNT VERDICTS whose registers are
   unknown, and put what they use in their records.  The driver does it if a GPU
   of that architecture is present, and otherwise ptxas and nvlink do.  Where
   they reject the code for its size, set the verdicts' build_error.  Where they
   cannot be used, the registers stay unknown.  */

void wf_link_kernels (struct wf_verdict *verdicts, size_t count,
                      const struct warpfit_device *device,
                      struct wf_link_options options);

#endif
