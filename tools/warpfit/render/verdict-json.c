/* A verdict as JSON.  */

#include "warpfit/render/verdict-json.h"

#include <math.h>

#include "warpfit/assess/advice.h"
#include "warpfit/assess/gcc-launch.h"
#include "warpfit/assess/notes.h"
#include "warpfit/assess/register-cap.h"
#include "warpfit/render/json.h"
#include "warpfit/render/record.h"

static json_t *
images_json (const struct wf_image_choice *choice, const struct wf_arch *arch)
{
  json_t *list = json_array ();

  for (size_t i = 0; i < choice->image_count; i++)
    {
      const struct wf_record *image = choice->images[i];
      json_t *object = wf_append (list, json_object ());

      wf_set_text (object, "arch", wf_record_arch (image));
      wf_set_text (object, "kind", wf_record_kind (image));
      wf_set_text (
          object, "status",
          wf_image_status_text (wf_image_status (choice, image, arch), false));
    }
  return list;
}

/* Replace the compiled-in sizes in OBJECT by those of the launch.  They differ
   only where a size was left open.  */

static void
set_sizes (json_t *object, const struct wf_verdict *verdict,
           const struct warpfit_device *device)
{
  const struct warpfit_plan *plan = &verdict->plan;
  bool launches = verdict->outcome == WF_LAUNCHES;
  uint32_t none = verdict->outcome == WF_CANNOT_LAUNCH ? 0 : WF_UNSTATED;

  wf_set_positive (object, "gangs",
                   launches && wf_knows_gangs (verdict, device) ? plan->gangs
                                                                : 0);
  wf_set_positive (object, "workers",
                   launches && !verdict->run.decides_workers ? plan->workers
                                                             : 0);
  wf_set_positive (object, "vector_length", launches ? plan->vector_length : 0);
  wf_set_positive (object, "gangs_per_block",
                   launches ? plan->gangs_per_block : 0);
  wf_set_positive (object, "threads", launches ? verdict->threads : 0);
  wf_set_figure (object, "blocks_per_sm",
                 launches ? verdict->at.blocks_per_sm : none);
  wf_set_figure (object, "warps_per_sm",
                 launches ? verdict->at.warps_per_sm : none);
  wf_set (object, "occupancy",
          none && !launches ? json_null ()
                            : json_real (launches ? verdict->at.occupancy : 0));
  wf_set_real (object, "gpu_share",
               launches && !verdict->run.needed ? wf_gpu_share (device, plan)
                                                : NAN);
  wf_set_figure (object, "max_cooperative_blocks",
                 wf_max_cooperative (verdict, device));
  wf_set (object, "limited_by",
          wf_json_limits (launches ? verdict->at.limited_by : plan->exceeded));
}

static json_t *
gcc_json (const struct wf_gcc_choice *gcc)
{
  if (!gcc->gangs)
    return json_null ();

  json_t *object = json_object ();
  wf_set_figure (object, "gangs", gcc->gangs);
  wf_set_figure (object, "workers", gcc->workers);
  wf_set (object, "aborts", json_boolean (gcc->aborts));
  return object;
}

static json_t *
passes_json (const struct wf_pass_kernel *kernel)
{
  json_t *list = kernel ? json_array () : json_null ();

  for (enum wf_pass pass = 0; kernel && pass < WF_PASSES; pass++)
    {
      const struct wf_remark *remark = &kernel->remarks[pass];
      json_t *object = wf_append (list, json_object ());
      char text[WF_REMARK_SIZE];

      wf_remark_text (kernel, pass, text);
      wf_set_text (object, "name", wf_pass_name (pass));
      wf_set (object, "applied", json_boolean (remark->applied));
      wf_set_text (object, "reason", wf_remark_key (remark));
      wf_set_text (object, "text", text);
      wf_set_text (object, "source_file", remark->source.file);
      wf_set_positive (object, "source_line", remark->source.line);
    }
  return list;
}

json_t *
wf_verdict_json (const struct wf_verdict *verdict,
                 const struct warpfit_device *device)
{
  json_t *object = wf_record_json (verdict->choice.file, &verdict->record);

  wf_set_text (object, "registers_from",
               wf_register_source_name (verdict->registers_from));
  wf_set (object, "images", images_json (&verdict->choice, &device->arch));
  wf_set (object, "launchable",
          verdict->outcome == WF_CANNOT_TELL
              ? json_null ()
              : json_boolean (verdict->outcome == WF_LAUNCHES));
  set_sizes (object, verdict, device);
  wf_set_run_inputs (object, verdict);
  wf_set (object, "register_cap", wf_cap_json (verdict));
  wf_set_text (object, "reason", verdict->reason);
  wf_set (object, "gcc", gcc_json (&verdict->gcc));
  wf_set (object, "passes", passes_json (verdict->passes));
  wf_set (object, "steps", wf_steps_json (&verdict->steps));
  wf_set (object, "advice", wf_advice_json (verdict, device));
  wf_set (object, "notes", wf_notes_json (verdict, device));
  return object;
}
