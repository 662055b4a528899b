/* Reverse offload: a kernel leaves a call in a mailbox in pinned memory, and
   spins until the host has made it.  The GPU's context is current.  */

#ifndef WF_REVERSE_H
#define WF_REVERSE_H

#include "libgomp/image/image.h"

/* If IMAGE has regions to run on the host, give it a mailbox, and store in
   *TABLE their addresses on the device, for libgomp to free.  Else store null.
   Return false after reporting an error.  */

bool wf_reverse_open (struct wf_image *image, uint64_t **table);

/* Free what that made, if anything.  */

void wf_reverse_close (struct wf_image *image);

/* Make the calls of the kernel of IMAGE that was just launched, until it ends.
   Return the last result of cuStreamQuery.  */

CUresult wf_reverse_serve (const struct wf_image *image);

/* Return whether this thread is in such a call, so that GPU cannot drain.  */

bool wf_reverse_is_serving (const struct wf_gpu *gpu);

#endif
