/* The internal control variables that libgomp 14 keeps on a GPU.  It uploads
   them as it loads an image, and reads them back after each OpenMP region that
   names its device, in case the kernel has set one.  Unless an image can, that
   needs no copy.  */

#ifndef WF_ICVS_H
#define WF_ICVS_H

#include "libgomp/image/image.h"

/* IMAGE has just been loaded, or is about to be unloaded.  */

void wf_icvs_note_image (const struct wf_image *image);
void wf_icvs_forget_image (const struct wf_image *image);

/* Note an upload of any data to the GPU ORDINAL.  */

void wf_icvs_note_upload (int ordinal, const void *to, const void *from,
                          size_t size);

/* If this download is of ICVs that we know, do it and return true.  */

bool wf_icvs_read (int ordinal, void *to, const void *from, size_t size);

#endif
