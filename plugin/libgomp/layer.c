/* The layer's start and its end.  */

#include "libgomp/layer.h"

#include <stdlib.h>
#include <unistd.h>

#include "libgomp/gpu.h"
#include "libgomp/gcc-plugin.h"
#include "libgomp/reporting/report.h"
#include "libgomp/tuning/pins.h"
#include "libgomp/tuning/tuning.h"

struct wf_layer wf_layer;

static pid_t process;
static const char *no_gpu;

/* Return why the layer saw no launch, if it is not that there was none.  */

static const char *
why_inactive (void)
{
  if (!wf_gcc.library)
    return "nothing was offloaded: GCC's nvptx plugin is missing";
  if (wf_layer.settings.policy == WF_POLICY_OFF)
    return "no launch was watched, since WARPFIT_POLICY is off";
  if (wf_layer.state == WF_LAYER_FORWARDING)
    return "no launch was watched: this libgomp is not one that warpfit is "
           "tested with, so everything went to GCC's plugin";
  return NULL;
}

/* libgomp registers its own handler later, so it has closed the GPUs by now.
   A child made by fork has only a copy of its parent's figures.  */

static void
finish (void)
{
  if (getpid () != process)
    return;

  /* Files come first, since flushing the program's output may end it.  */
  const char *profile = wf_layer.tuning ? wf_tuning_save () : NULL;

  if (wf_layer.settings.collect)
    wf_report_finish (why_inactive (), no_gpu);
  if (wf_layer.tuning)
    wf_pins_report ();
  if (profile && wf_layer.settings.report)
    wf_warn ("what was learned is in '%.1500s'", profile);
}

void
wf_layer_start (void *caller)
{
  wf_layer.state = WF_LAYER_STARTING;
  wf_settings_read (&wf_layer.settings);

  bool active
      = wf_libgomp_open (caller) && wf_layer.settings.policy != WF_POLICY_OFF;

  wf_layer.state = active ? WF_LAYER_ACTIVE : WF_LAYER_FORWARDING;
  wf_layer.tuning = active && wf_tuning_init ();
  process = getpid ();
  if (wf_layer.settings.collect)
    wf_report_init ();
  if (wf_layer.settings.collect || wf_layer.tuning)
    atexit (finish);
  if (!active)
    return;

  double start = wf_report_clock ();
  no_gpu = wf_gpu_load_driver ();
  wf_report_add_overhead (WF_OVERHEAD_STARTUP, start);
}
