/* The events of OpenACC's profiling interface that a plugin raises.  */

#include "libgomp/profiling.h"

void
wf_profile (struct wf_acc_event *event, enum wf_acc_event_type type)
{
  if (!wf_profiling ())
    return;

  const struct wf_goacc_thread *thread = wf_libgomp.goacc_thread ();

  thread->prof_info->event_type = event->type = type;
  thread->api_info->device_api = WF_ACC_API_CUDA;
  event->valid_bytes = sizeof *event;
  event->implicit = 1;
  wf_libgomp.goacc_profiling_dispatch (thread->prof_info, event,
                                       thread->api_info);
}
