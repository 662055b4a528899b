/* Starting and stopping the device runtime that is linked into an image.  The
   GPU's context is current, and a failure has been reported.  */

#ifndef WF_RUNTIME_H
#define WF_RUNTIME_H

#include "libgomp/image/image.h"

/* Give IMAGE's new module its clock and its map of indirect functions, and then
   run its constructors.  HOST_INDIRECT has the host's addresses of those
   functions, or is null.  */

bool wf_runtime_start (struct wf_image *image, const uint64_t *host_indirect);

/* Run the destructors, unless they have run or the constructors have not.  */

bool wf_runtime_stop (struct wf_image *image);

/* Store in *TABLE, for the caller to free, the COUNT addresses in the variable
   NAME, or null if the module has no such variable.  */

bool wf_runtime_read_table (const struct wf_image *image, const char *name,
                            size_t count, uint64_t **table);

/* Store the 8 bytes at VALUE in the variable NAME, if the module has it.  */

bool wf_runtime_set (const struct wf_image *image, const char *name,
                     const void *value);

#endif
