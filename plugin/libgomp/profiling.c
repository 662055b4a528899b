/* The events of OpenACC's profiling interface that a plugin raises.  */

#include "libgomp/profiling.h"

static void
dispatch (struct wf_acc_event event)
{
  if (!wf_profiling ())
    return;

  const struct wf_goacc_thread *thread = wf_libgomp.goacc_thread ();

  event.valid_bytes = sizeof event;
  event.implicit = 1;
  thread->prof_info->event_type = event.type;
  thread->api_info->device_api = WF_ACC_API_CUDA;
  wf_libgomp.goacc_profiling_dispatch (thread->prof_info, &event,
                                       thread->api_info);
}

void
wf_profile_data (enum wf_acc_event_type type, size_t bytes, const void *host,
                 const void *device)
{
  dispatch (
      (struct wf_acc_event){ .type = type, .data = { bytes, host, device } });
}

void
wf_profile_launch (enum wf_acc_event_type type, const char *kernel,
                   const struct warpfit_plan *plan)
{
  dispatch ((struct wf_acc_event){
      .type = type,
      .name = kernel,
      .launch = { plan->gangs, plan->workers, plan->vector_length } });
}
