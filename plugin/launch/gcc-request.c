/* What a launch of one of GCC's kernels asks for.  */

#include "launch/gcc-request.h"

#include <stdlib.h>

#include "occupancy/arch.h"

enum
{
  DEFAULT_POOL_BYTES = 8192
};

static uint32_t
given (struct wf_gcc_size size)
{
  if (size.compiled)
    return size.compiled;
  return size.clause ? size.clause : size.fallback;
}

/* OpenMP's clauses are upper bounds.  An OpenACC program gets the gangs that
   it asks for, and fewer workers only if they cannot launch and the code reads
   their number at run time.  */

struct warpfit_request
wf_gcc_request (const struct wf_gcc_call *call)
{
  struct warpfit_request request = { .size = sizeof request,
                                     .gangs = given (call->gangs),
                                     .workers = given (call->workers),
                                     .shape = call->shape };

  if (call->openmp)
    {
      request.rules
          = call->remapped ? call->remapped : warpfit_rules_gcc_openmp ();
      request.vector_length = WF_WARP_SIZE;
      request.flags = WARPFIT_MAY_LOWER_GANGS;
    }
  else
    {
      request.rules = warpfit_rules_gcc_openacc ();
      request.vector_length = call->vector_length;
    }
  if (!call->workers.compiled)
    request.flags |= WARPFIT_MAY_LOWER_WORKERS;
  return request;
}

/* A bad setting is ignored in silence, since GCC's plugin reports it.  */

uint32_t
wf_gcc_shared_pool (unsigned major, const char *setting)
{
  char *end;

  if (major < WF_GCC_WITH_POOL)
    return 0;
  if (setting)
    {
      unsigned long bytes = strtoul (setting, &end, 10);

      if (!*end && bytes <= UINT32_MAX)
        return (uint32_t) bytes;
    }
  return DEFAULT_POOL_BYTES;
}
