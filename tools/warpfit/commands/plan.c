/* 'warpfit plan': the geometry that each kernel gets, why, and what would
   improve it.  */

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "warpfit/assess/advice.h"
#include "warpfit/assess/assessment.h"
#include "warpfit/assess/notes.h"
#include "warpfit/assess/register-cap.h"
#include "warpfit/assess/speed.h"
#include "warpfit/options.h"
#include "warpfit/render/chart.h"
#include "warpfit/render/diagnostic.h"
#include "warpfit/render/json.h"
#include "warpfit/render/names.h"
#include "warpfit/render/output-options.h"
#include "warpfit/render/record.h"
#include "warpfit/render/text.h"

struct plan_arguments
{
  struct wf_assessment assessment;
  struct wf_speed speed;
  struct wf_output_options output;
  uint32_t max_registers;
  const char *ptx_folder;
};

enum
{
  KEY_MAX_REGISTERS = WF_FIRST_LONG_KEY,
  KEY_EMIT_PTX
};

static const struct argp_option options[]
    = { { "max-registers", KEY_MAX_REGISTERS, "N", 0,
          "Plan as for 'run --max-registers N', and show the occupancy gained "
          "and the spills caused",
          2 },
        { "emit-ptx", KEY_EMIT_PTX, "DIR", 0,
          "Write to DIR the PTX that 'run' would give the driver", 0 },
        { 0 } };

static error_t
parse_option (int key, char *arg, struct argp_state *state)
{
  struct plan_arguments *arguments = state->input;

  if (key == KEY_MAX_REGISTERS)
    {
      arguments->max_registers = (uint32_t) wf_option_number (
          "--max-registers", arg, 1, WF_MAX_REGISTERS);
      return 0;
    }
  if (key == KEY_EMIT_PTX)
    {
      arguments->ptx_folder = arg;
      return 0;
    }
  if (key != ARGP_KEY_INIT)
    return ARGP_ERR_UNKNOWN;
  state->child_inputs[0] = &arguments->assessment;
  state->child_inputs[1] = &arguments->speed;
  state->child_inputs[2] = &arguments->output;
  return 0;
}

static const struct argp_child children[] = { { .argp = &wf_assessment_argp },
                                              { .argp = &wf_speed_argp },
                                              { .argp = &wf_output_argp },
                                              { 0 } };

static const struct argp argp = {
  .options = options,
  .parser = parse_option,
  .args_doc = "FILE...\n--registers N",
  .doc
  = "Give the sizes that each kernel in FILE gets, what limits it, and "
    "what would improve it.  With no FILE, the options describe a kernel.\v"
    "What a file states comes before --registers, --shared and the sizes.  "
    "The exit status is 1 if a kernel cannot launch.",
  .children = children,
};

/* Print what becomes of CHOICE's images, grouped by that.  */

static void
print_images (int indent, const struct wf_image_choice *choice,
              const struct wf_arch *arch)
{
  const char *text = NULL;

  if (choice->image_count == 1 && choice->images[0]->arch == WF_UNSTATED)
    {
      wf_field (indent, "image", WF_PLAIN,
                "taken to run, since the file names no architecture");
      return;
    }
  for (enum wf_image_status s = 0; s < WF_IMAGE_STATUSES; s++)
    {
      const char *names = NULL;
      bool several = false;

      for (size_t i = 0; i < choice->image_count; i++)
        if (wf_image_status (choice, choice->images[i], arch) == s)
          {
            several = names;
            names = wf_join (names, ", ", wf_image_name (choice->images[i]));
          }
      if (names)
        text = wf_join (
            text, "; ",
            wf_format ("%s %s", names, wf_image_status_text (s, several)));
    }
  wf_field (indent, "image", WF_PLAIN, "%s", text);
}

static void
print_usage (int indent, const struct wf_verdict *verdict)
{
  const char *source = wf_register_source_name (wf_register_source (verdict));
  const char *remark = source ? wf_format (" (from %s)", source) : "";

  if (verdict->record.static_shared != WF_UNSTATED)
    wf_field (indent, "uses", WF_PLAIN, "%s",
              wf_usage_text (&verdict->kernel,
                             verdict->registers_from ? remark : NULL,
                             verdict->unknown_dynamic_shared));
}

/* Return a geometry in the words of VERDICT's model.  Sizes of zero are
 * unknown.
 */

static const char *
geometry (const struct wf_verdict *verdict, uint32_t gangs, uint32_t workers)
{
  enum wf_offload_model model = verdict->record.model;
  uint32_t vector_length = verdict->plan.vector_length;
  bool remapped = wf_is_remapped (verdict);
  const char *gang = wf_gang_noun (remapped ? WF_OFFLOAD_NONE : model);
  const char *grid = gangs ? wf_counted (gangs, gang) : wf_format ("%ss", gang);

  if (remapped)
    return workers ? wf_format ("%s of %s", grid, wf_counted (workers, "warp"))
                   : grid;
  if (!workers)
    return wf_format ("%s, with %u lanes to a thread", grid, vector_length);
  if (model == WF_OFFLOAD_NONE)
    return wf_format (
        "%s of %s", grid,
        wf_counted ((uint64_t) workers * vector_length, "thread"));
  return wf_format (
      "%s of %s x %u lanes", grid,
      wf_counted (workers, model == WF_OFFLOAD_OPENMP ? "thread" : "worker"),
      vector_length);
}

static void
print_launch (int indent, const struct wf_verdict *verdict,
              const struct warpfit_device *device)
{
  const struct warpfit_plan *plan = &verdict->plan;
  const struct wf_gcc_choice *gcc = &verdict->gcc;
  const struct warpfit_occupancy *at = &verdict->at;
  bool knows_gangs = wf_knows_gangs (verdict, device);
  double share = wf_gpu_share (device, plan);
  const char *bound = verdict->unknown_dynamic_shared ? "at most " : "";

  wf_field (indent, "launch", WF_STRONG, "%s%s",
            geometry (verdict, knows_gangs ? plan->gangs : 0,
                      verdict->run.decides_workers ? 0 : plan->workers),
            verdict->run.needed ? "; only the run knows how many" : "");
  wf_field (indent, "why", WF_PLAIN, "%s", verdict->reason);
  if (gcc->aborts)
    wf_field (indent, "GCC's plugin", WF_CAUTION, "would abort the program");
  else if (gcc->gangs
           && (gcc->gangs != plan->gangs || gcc->workers != plan->workers))
    wf_field (indent, "GCC's plugin", WF_PLAIN, "would launch %s",
              geometry (verdict, gcc->gangs, gcc->workers));
  wf_field (indent, "occupancy", WF_STRONG,
            "%s%s (%s and %u of %u warps per SM)", bound,
            wf_percent (at->occupancy), wf_counted (at->blocks_per_sm, "block"),
            at->warps_per_sm, device->arch.warps_per_sm);
  if (device->sm_count && !verdict->run.needed)
    wf_field (indent, "whole GPU", WF_STRONG, "%s%s of its warps in use",
              share < 0.001 ? "" : bound,
              share < 0.001 ? "under 0.1%" : wf_percent (share));
  wf_field (indent, "limited by", WF_PLAIN, "%s",
            wf_limit_names (at->limited_by));
}

static void
print_passes (int indent, const struct wf_pass_kernel *kernel)
{
  for (enum wf_pass pass = 0; kernel && pass < WF_PASSES; pass++)
    {
      const struct wf_remark *remark = &kernel->remarks[pass];
      char text[WF_REMARK_SIZE];

      wf_remark_text (kernel, pass, text);
      if (wf_remark_is_news (wf_remark_key (remark)))
        wf_field (
            indent, wf_format ("pass %s", wf_pass_name (pass)), WF_PLAIN, "%s",
            wf_join (wf_place_text (remark->source.file, remark->source.line),
                     ": ", text));
    }
}

static void
print_heading (const struct wf_verdict *verdict, bool with_file)
{
  const char *model = wf_model_name (verdict->record.model);

  putchar ('\n');
  wf_put_styled (WF_STRONG, wf_readable_name (verdict->record.name));
  if (model)
    printf (" (%s)", model);
  if (verdict->record.source_file)
    wf_put_styled (
        WF_PLAIN,
        wf_format (" at %s", wf_place_text (verdict->record.source_file,
                                            verdict->record.source_line)));
  if (with_file)
    wf_put_styled (WF_FAINT, wf_format (" in %s", verdict->choice.file));
  putchar ('\n');
}

static bool
has_chart (const struct wf_verdict *verdict)
{
  return verdict->threads
         && (verdict->registers_from || !verdict->choice.image);
}

static struct wf_chart
chart_of (const struct wf_verdict *verdict, const struct warpfit_device *device)
{
  return wf_chart_new (device, &verdict->kernel, verdict->threads);
}

static void
print_verdict (const struct plan_arguments *arguments,
               const struct wf_verdict *verdict)
{
  const struct warpfit_device *device = arguments->assessment.device;
  const void *mark = wf_mark ();
  int indent = verdict->choice.file ? 2 : 0;

  if (verdict->choice.file)
    {
      print_heading (verdict, arguments->assessment.inputs.count > 1);
      print_images (indent, &verdict->choice, &device->arch);
    }
  print_passes (indent, verdict->passes);
  print_usage (indent, verdict);
  if (verdict->outcome == WF_LAUNCHES)
    print_launch (indent, verdict, device);
  else if (verdict->outcome == WF_CANNOT_LAUNCH)
    wf_field (indent, "error", WF_BAD, "%s", verdict->reason);
  else
    wf_field (indent, "cannot tell", WF_CAUTION, "%s", verdict->reason);
  if (verdict->outcome == WF_CANNOT_TELL && verdict->at.occupancy < 1)
    wf_field (indent, "occupancy", WF_PLAIN, "at most %s",
              wf_percent (verdict->at.occupancy));
  wf_print_cap (indent, verdict);
  for (enum wf_note_kind kind = 0; kind < WF_NOTE_KINDS; kind++)
    {
      const char *note = wf_note_text (kind, verdict, device);

      if (note)
        wf_field (indent, "note", WF_CAUTION, "%s", note);
    }
  wf_print_steps (indent, &verdict->steps);
  wf_print_advice (indent, verdict, device);
  wf_print_speed (indent, &arguments->speed, device);

  if (arguments->output.chart && has_chart (verdict))
    {
      struct wf_chart chart = chart_of (verdict, device);

      wf_chart_print (&chart);
    }
  wf_release (mark);
}

/* The host's code may hold clauses that the PTX does not show.  */

static void
print_caveat (const struct wf_assessment *assessment)
{
  for (size_t i = 0; i < assessment->count; i++)
    if (assessment->verdicts[i].outcome == WF_LAUNCHES
        && assessment->verdicts[i].run.possible)
      {
        putchar ('\n');
        wf_field (
            0, "note", WF_PLAIN,
            "only the run knows of a num_gangs or num_workers that is not "
            "a constant, a thread_limit on 'target', and sizes from the "
            "environment; give those as --gangs and --workers");
        return;
      }
}

static void
print_text (const struct plan_arguments *arguments)
{
  const struct wf_assessment *assessment = &arguments->assessment;

  wf_print_build_errors (&assessment->inputs);
  wf_field (0, "device", WF_PLAIN, "%s", wf_device_title (assessment->device));
  for (size_t i = 0; i < assessment->count; i++)
    print_verdict (arguments, &assessment->verdicts[i]);
  print_caveat (assessment);
  wf_print_missing_lines (&assessment->inputs);
}

static void
print_json (const struct plan_arguments *arguments)
{
  json_t *result = wf_json_result ();

  wf_set (result, "speed",
          wf_speed_json (&arguments->speed, arguments->assessment.device));
  wf_assessment_print_json (&arguments->assessment, 1, result, NULL, NULL);
}

static void
save_charts (const struct wf_assessment *assessment, const char *path)
{
  struct wf_chart *charts = wf_alloc (assessment->count, sizeof *charts);
  size_t count = 0;

  for (size_t i = 0; i < assessment->count; i++)
    if (has_chart (&assessment->verdicts[i]))
      charts[count++] = chart_of (&assessment->verdicts[i], assessment->device);
  if (!count)
    wf_fatal ("there is nothing to chart: no kernel has both an image that "
              "runs and a register count");
  wf_chart_save (path, charts, count);
}

static const char *
object_path (const char *folder, size_t image, size_t object)
{
  return wf_format ("%s/image%zu-%03zu.ptx", folder, image, object);
}

/* Write the objects of SET, and remove those that an earlier image of this
   number had beyond them, since they would not link with these.  */

static void
emit_image (const char *folder, size_t image, const struct wf_ptx_set *set)
{
  size_t object = 0;

  for (; set && object < set->count; object++)
    {
      const char *path = object_path (folder, image, object);
      FILE *out = fopen (path, "w");

      if (!out || fputs (set->texts[object], out) < 0 || fclose (out))
        wf_fatal ("cannot write %s: %s", path, strerror (errno));
    }
  while (unlink (object_path (folder, image, object)) == 0)
    object++;
}

static void
emit_ptx (const struct wf_assessment *assessment, const char *folder)
{
  const struct wf_ptx_set *last = NULL;
  size_t images = 0;

  for (size_t i = 0; i < assessment->count; i++)
    {
      const struct wf_verdict *verdict = &assessment->verdicts[i];

      if (!verdict->shape || verdict->record.ptx == last)
        continue;
      if (!images && mkdir (folder, 0777) && errno != EEXIST)
        wf_fatal ("cannot make %s: %s", folder, strerror (errno));
      emit_image (folder, ++images, last = verdict->record.ptx);
    }
  if (!images)
    wf_fatal ("--emit-ptx has nothing to write: no kernel has PTX from GCC "
              "that runs on this GPU");
  while (access (object_path (folder, ++images, 0), F_OK) == 0)
    emit_image (folder, images, NULL);
}

int
wf_plan_main (int argc, char **argv)
{
  struct plan_arguments arguments = { 0 };
  struct wf_assessment *assessment = &arguments.assessment;

  wf_parse_arguments (&argp, argc, argv, 0, &arguments);
  if (!assessment->inputs.count
      && !wf_describes_kernel (&assessment->given.figures)
      && !arguments.speed.given)
    wf_fatal ("'plan' needs a file, or --registers or --shared");
  wf_assessment_run (assessment);
  if (arguments.max_registers)
    wf_cap_registers (assessment, arguments.max_registers);
  if (arguments.speed.given && assessment->count > 1)
    wf_fatal ("--time is that of one kernel, and there are %zu: choose with "
              "--kernel",
              assessment->count);

  if (arguments.ptx_folder)
    emit_ptx (assessment, arguments.ptx_folder);
  if (arguments.output.json)
    print_json (&arguments);
  if (arguments.output.text)
    print_text (&arguments);
  if (arguments.output.svg)
    save_charts (assessment, arguments.output.svg);

  int status = wf_inputs_status (&assessment->inputs);
  return !status && assessment->outcomes[WF_CANNOT_LAUNCH]
             ? WF_EXIT_CANNOT_LAUNCH
             : status;
}
