/* A copy of what this thread has uploaded for the launch that it is about to
   make, from which a loop's bounds can be read without asking the GPU.

   libgomp allocates one block for a region, uploads to it the region's private
   scalars and whatever data was not yet present, and launches.  Only those
   bytes are used.  The host's copy of a variable that was already on the
   device may be stale, and is never looked at.  Under libgomp 12 a data
   directive's block can pass for the region's, and a CUDA library may have
   written to it since.  So what is read here may steer sizes, but code must not
   depend on it.  */

#ifndef WF_UPLOADS_H
#define WF_UPLOADS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "driver.h"

/* Return whether the driver knows nothing of ADDRESS.  Otherwise we must not
   read it: it may be a device's, or managed memory that the host cannot touch
   while a kernel runs.  */

bool wf_is_plain_host_memory (const struct wf_driver *driver,
                              const void *address);

/* Forget this thread's uploads.  */

void wf_uploads_clear (void);

/* Note that SIZE bytes at FROM are being uploaded to TO, which is in the block
   that this thread has just allocated.  Only a thread's first call
   allocates.  */

void wf_uploads_add (const struct wf_driver *driver, const void *to,
                     const void *from, size_t size);

/* Store the SIZE bytes at the device's ADDRESS in *VALUE, as an unsigned
   number.  Return false if there is no copy of them.  */

bool wf_uploads_read (uint64_t address, size_t size, uint64_t *value);

#endif
