/* What the layer learns of a kernel at its first launch.  */

#ifndef WF_KERNEL_H
#define WF_KERNEL_H

#include "libgomp/image/image.h"

/* Make KERNEL ready to be planned for, unless it is.  Its GPU's context is
   current.  */

void wf_kernel_prepare (struct wf_kernel *kernel);

#endif
