/* The attempts to load an image.  */

#ifndef WF_LADDER_H
#define WF_LADDER_H

#include "libgomp/image/image.h"

/* Give IMAGE a module with as many of our changes as will load, and record in
   IMAGE which those are.  Return false, after reporting the error, if not even
   GCC's own text loads.  */

bool wf_ladder_load (struct wf_image *image);

#endif
