/* What a launch of one of GCC's kernels asks for.  The layer and the command
   both make their requests here, so that they cannot disagree.  */

#ifndef WF_GCC_REQUEST_H
#define WF_GCC_REQUEST_H

#include <stdbool.h>

#include "warpfit.h"

/* One size of a launch, from each of its sources.  Zero is none, and the first
   that is not zero holds.  */

struct wf_gcc_size
{
  uint32_t compiled; /* A constant that OpenACC code depends on.  */
  uint32_t clause;   /* A value that the code reads at run time.  */
  uint32_t fallback; /* From GOMP_OPENACC_DIM.  */
};

struct wf_gcc_call
{
  bool openmp;
  struct wf_gcc_size gangs, workers;
  uint32_t vector_length; /* OpenACC's, which is always compiled in.  */
  const struct warpfit_shape *shape;    /* Null if the code is not at hand.  */
  const struct warpfit_rules *remapped; /* Those of such an OpenMP kernel.  */
};

/* Return the request for CALL.  It points to CALL's shape.  */

struct warpfit_request wf_gcc_request (const struct wf_gcc_call *call);

enum
{
  /* From this GCC on, a pool backs OpenMP's low-latency allocators.  */
  WF_GCC_WITH_POOL = 14
};

/* Return the bytes of dynamic shared memory that an OpenMP launch has under
   the libgomp of GCC MAJOR.  SETTING is GOMP_NVPTX_LOWLAT_POOL, or null.  */

uint32_t wf_gcc_shared_pool (unsigned major, const char *setting);

#endif
