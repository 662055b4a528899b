/* Linking PTX, and loading it as an image's module.  */

#ifndef WF_MODULE_H
#define WF_MODULE_H

#include "libgomp/image/image.h"

/* What is given to the driver's linker.  */

struct wf_link_input
{
  const struct wf_ptx_object *objects;
  size_t count;
  uint32_t max_registers; /* For each thread, or zero.  */
};

/* Link INPUT and load it in place of IMAGE's module, if it has one.  Give the
   kernels their functions, and store the places of the variables in
   IMAGE->variables.  If the link fails, the old module stays; if the load does,
   there is none.  A failure is reported only if this is the LAST attempt.  */

bool wf_module_load (struct wf_image *image, const struct wf_link_input *input,
                     bool last);

/* Store the place of the variable NAME in *RANGE, or zeros if IMAGE's module
   has none.  */

CUresult wf_module_find (const struct wf_image *image, const char *name,
                         struct wf_gomp_range *range);

CUresult wf_module_unload (struct wf_image *image);

#endif
