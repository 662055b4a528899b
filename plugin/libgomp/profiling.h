/* The events of OpenACC's profiling interface that a plugin raises.  They call
   the program's code, so no lock of ours may be held.  */

#ifndef WF_PROFILING_H
#define WF_PROFILING_H

#include "libgomp/gcc-plugin.h"

/* Return whether this thread is in a construct that is being profiled.  */

static inline bool
wf_profiling (void)
{
  const struct wf_goacc_thread *thread = wf_libgomp.goacc_thread ();

  return thread && thread->prof_info;
}

/* Raise EVENT as one of TYPE, if it is.  An end must be raised with the record
   of its start, in which a tool may have left a pointer.  */

void wf_profile (struct wf_acc_event *event, enum wf_acc_event_type type);

#endif
