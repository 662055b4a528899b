/* The events of OpenACC's profiling interface that a plugin raises.  They call
   the program's code, so no lock of ours may be held.  */

#ifndef WF_PROFILING_H
#define WF_PROFILING_H

#include "libgomp/gcc-plugin.h"
#include "warpfit.h"

/* Return whether this thread is in a construct that is being profiled.  */

static inline bool
wf_profiling (void)
{
  const struct wf_goacc_thread *thread = wf_libgomp.goacc_thread ();

  return thread && thread->prof_info;
}

/* Raise the event TYPE, if it is.  */

void wf_profile_data (enum wf_acc_event_type type, size_t bytes,
                      const void *host, const void *device);
void wf_profile_launch (enum wf_acc_event_type type, const char *kernel,
                        const struct warpfit_plan *plan);

#endif
