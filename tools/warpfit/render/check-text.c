/* What 'check' prints for people: a line for each trouble, and a summary.  */

#include "warpfit/render/check-text.h"

#include "warpfit/assess/advice.h"
#include "warpfit/assess/notes.h"
#include "warpfit/render/diagnostic.h"
#include "warpfit/render/names.h"
#include "warpfit/render/text.h"

/* One kernel on one GPU.  */

struct checked_kernel
{
  const struct wf_verdict *verdict;
  const struct wf_gate_result *gate;
  const struct warpfit_device *device;
  const char *name;
  const char *device_tag; /* It ends each line, and may be empty.  */
  bool lacks_source;      /* A line could not give the place in GCC's source. */
};

/* Print a line about KERNEL, at SOURCE or failing that at its input file.  */

static void
print_at (struct checked_kernel *kernel, struct wf_source_line source,
          enum wf_severity severity, const char *text)
{
  if (!source.file)
    {
      source = (struct wf_source_line){ kernel->verdict->choice.file, 0 };
      kernel->lacks_source = kernel->verdict->code;
    }
  wf_print_diagnostic (source.file, source.line, severity,
                       wf_format ("%s%s", text, kernel->device_tag));
}

static void
print_line (struct checked_kernel *kernel, enum wf_severity severity,
            const char *text)
{
  const struct wf_record *record = &kernel->verdict->record;

  print_at (kernel,
            (struct wf_source_line){ record->source_file, record->source_line },
            severity, text);
}

static const char *
occupancy_text (const struct wf_verdict *verdict)
{
  return wf_format ("%s%s",
                    verdict->outcome == WF_LAUNCHES
                            && !verdict->unknown_dynamic_shared
                        ? ""
                        : "at most ",
                    wf_percent (verdict->at.occupancy));
}

/* Return the least that would give VERDICT's kernel OCCUPANCY, or null.  */

static const char *
cure_for (const struct wf_verdict *verdict, const struct warpfit_device *device,
          double occupancy)
{
  const struct wf_occupancy_step *first = &verdict->steps.each[0];

  /* The first step may be no more than another size of block.  */
  if (verdict->steps.count && first->occupancy >= occupancy)
    return first->text;
  return wf_step_reaching (device, &verdict->kernel, verdict->threads,
                           occupancy);
}

static const char *
shortfall_text (const struct checked_kernel *kernel, double least)
{
  const struct wf_verdict *verdict = kernel->verdict;
  const char *cure = cure_for (verdict, kernel->device, least - WF_ROUNDING);
  const char *text = wf_format (
      "kernel '%s' has %s occupancy, below %s; it is limited by %s",
      kernel->name, occupancy_text (verdict), wf_percent (least),
      wf_limit_names (verdict->at.limited_by));

  return cure ? wf_join (text, "; ", cure) : text;
}

/* Return TEXT with the change in the figure NAME, if there is one.  */

static const char *
add_change (const char *text, const char *name, uint32_t before, uint32_t now)
{
  if (before == now || before == WF_UNSTATED || now == WF_UNSTATED)
    return text;
  return wf_format ("%s; %s went from %u to %u", text, name, before, now);
}

static const char *
loss_text (const struct wf_verdict *verdict,
           const struct wf_baseline_entry *earlier)
{
  const char *text = wf_format (
      "kernel '%s' lost occupancy, from %s to %s", verdict->kernel.name,
      wf_percent (earlier->occupancy), occupancy_text (verdict));

  /* A block that was left open only follows the other figures.  */
  if (verdict->request.workers)
    text = add_change (text, "threads", earlier->threads, verdict->threads);
  text = add_change (text, "registers", earlier->registers,
                     verdict->record.registers);
  text = add_change (text, "dynamic shared memory", earlier->dynamic_shared,
                     verdict->record.dynamic_shared);
  return add_change (text, "shared memory", earlier->static_shared,
                     verdict->record.static_shared);
}

static void
print_outcome (struct checked_kernel *kernel)
{
  const struct wf_verdict *verdict = kernel->verdict;

  if (verdict->outcome == WF_CANNOT_LAUNCH)
    print_line (kernel, WF_SEVERITY_ERROR, verdict->reason);
  else if (verdict->outcome == WF_CANNOT_TELL)
    print_line (kernel, WF_SEVERITY_WARNING,
                wf_format ("cannot tell whether kernel '%s' can launch: %s",
                           kernel->name, verdict->reason));
  else if (verdict->gcc.aborts)
    print_line (kernel, WF_SEVERITY_WARNING,
                wf_format ("kernel '%s' launches only under 'warpfit run': %s",
                           kernel->name, verdict->reason));
}

/* Print the findings that fail KERNEL.  */

static void
print_findings (struct checked_kernel *kernel)
{
  const struct wf_gate_result *gate = kernel->gate;
  struct wf_advice advice[WF_FINDING_KINDS];
  size_t count = gate->failed_on || gate->became_serial
                     ? wf_advise (kernel->verdict, kernel->device, advice)
                     : 0;

  for (const struct wf_advice *each = advice; each < advice + count; each++)
    {
      bool regressed = gate->became_serial && each->kind == WF_FINDING_SERIAL;

      if (regressed || (gate->failed_on & 1u << each->kind))
        print_at (kernel, each->source, WF_SEVERITY_ERROR,
                  wf_format ("kernel '%s'%s: %s [%s]", kernel->name,
                             regressed ? " went from parallel to serial" : "",
                             each->text, wf_finding_kind_name (each->kind)));
    }
}

/* Print a line for each cause that leaves kinds of --fail-on undecided.  */

static void
print_undecided (struct checked_kernel *kernel)
{
  for (uint32_t left = kernel->gate->undecided; left;)
    {
      const char *why = wf_why_undecided ((unsigned) __builtin_ctz (left),
                                          kernel->verdict, kernel->device);
      const char *kinds = NULL;

      for (enum wf_finding_kind kind = 0; kind < WF_FINDING_KINDS; kind++)
        if (left & 1u << kind
            && wf_why_undecided (kind, kernel->verdict, kernel->device) == why)
          {
            kinds = wf_join (kinds, ",", wf_finding_kind_name (kind));
            left &= ~(1u << kind);
          }
      print_line (
          kernel, WF_SEVERITY_WARNING,
          wf_format ("cannot tell whether kernel '%s' passes --fail-on %s: %s",
                     kernel->name, kinds, why));
    }
}

static void
print_kernel (struct checked_kernel *kernel, const struct wf_gates *gates)
{
  const struct wf_verdict *verdict = kernel->verdict;
  const struct wf_gate_result *gate = kernel->gate;

  print_outcome (kernel);
  print_findings (kernel);
  print_undecided (kernel);
  if (gate->below)
    print_line (kernel, WF_SEVERITY_ERROR,
                shortfall_text (kernel, gates->least_occupancy));
  if (gate->lost && verdict->outcome != WF_CANNOT_LAUNCH)
    print_line (kernel,
                gate->lost_too_much ? WF_SEVERITY_ERROR : WF_SEVERITY_WARNING,
                loss_text (verdict, gate->earlier));
  if (gates->baseline && !gate->earlier)
    print_line (kernel, WF_SEVERITY_NOTE,
                wf_format ("kernel '%s' could not be paired with one in the "
                           "baseline",
                           kernel->name));
  for (enum wf_note_kind kind = 0; kind < WF_NOTE_KINDS; kind++)
    {
      const char *note = wf_note_text (kind, verdict, kernel->device);

      if (note)
        print_line (kernel, WF_SEVERITY_NOTE,
                    wf_format ("kernel '%s': %s", kernel->name, note));
    }
}

void
wf_print_check_lines (const struct wf_assessment *assessment,
                      const struct wf_gates *gates,
                      const struct wf_gate_results *results,
                      bool one_of_several)
{
  const char *tag
      = one_of_several ? wf_format (" [%s]", assessment->device->name) : "";
  const char *without_source = NULL;

  for (size_t i = 0; i < assessment->count; i++)
    {
      const struct wf_verdict *verdict = &assessment->verdicts[i];
      struct checked_kernel kernel
          = { .verdict = verdict,
              .gate = &results->each[i],
              .device = assessment->device,
              .name = verdict->kernel.name
                          ? verdict->kernel.name
                          : wf_readable_name (verdict->record.name),
              .device_tag = tag };
      const void *mark = wf_mark ();

      /* The errors of a failed build stand for all its kernels.  */
      if (!verdict->choice.input->reading.build_error_count)
        print_kernel (&kernel, gates);
      if (kernel.lacks_source)
        without_source = verdict->choice.file;
      wf_release (mark);
    }
  for (size_t i = 0; i < results->gone_count; i++)
    wf_print_diagnostic (
        gates->baseline->path, 0, WF_SEVERITY_NOTE,
        wf_format ("kernel '%s' could not be paired with one in this build%s",
                   wf_readable_name (results->gone[i]->name), tag));
  if (without_source)
    wf_print_diagnostic (without_source, 0, WF_SEVERITY_NOTE,
                         "compile with -g for the lines in the source");
}

static const char *
join_count (const char *text, size_t count, const char *what)
{
  return count ? wf_join (text, ", ", wf_format ("%zu %s", count, what)) : text;
}

/* Return such as "; registers from driver", for counts that no file gave.  */

static const char *
register_sources (const struct wf_assessment *assessment)
{
  bool used[WF_REGISTER_SOURCES] = { false };
  const char *names = NULL;

  for (size_t i = 0; i < assessment->count; i++)
    used[wf_register_source (&assessment->verdicts[i])] = true;
  for (enum wf_register_source s = WF_FROM_FILE; s < WF_REGISTER_SOURCES; s++)
    if (used[s])
      names = wf_join (names, ", ", wf_register_source_name (s));
  return names ? wf_format ("; registers from %s", names) : "";
}

/* Return a caveat for the kernels that pass only as they are before linking. */

static const char *
unlinked_caveat (const struct wf_assessment *assessment)
{
  size_t count = 0;

  for (size_t i = 0; i < assessment->count; i++)
    count += assessment->verdicts[i].outcome == WF_LAUNCHES
             && wf_is_unlinked (&assessment->verdicts[i]);
  return count ? wf_format (
             "; %zu not linked yet, so check the linked program too", count)
               : "";
}

void
wf_print_check_summary (const struct wf_assessment *assessment,
                        const struct wf_gates *gates,
                        const struct wf_gate_results *results, bool passed)
{
  const size_t *outcomes = assessment->outcomes;
  size_t failed_builds = assessment->inputs.failed_builds;
  const char *text = join_count (NULL, outcomes[WF_LAUNCHES], "can launch");

  text = join_count (text, outcomes[WF_CANNOT_LAUNCH], "cannot launch");
  text = join_count (text, outcomes[WF_CANNOT_TELL], "unknown");
  if (failed_builds)
    text = wf_join (text, ", ", wf_counted (failed_builds, "failed build"));
  text = join_count (
      text, results->below,
      wf_format ("below %s", wf_percent (gates->least_occupancy)));
  text = join_count (text, results->failed_on, "with findings");
  text = join_count (text, results->undecided, "with findings unknown");
  text = join_count (text, results->lost, "lost occupancy");
  text = join_count (text, results->became_serial, "became serial");
  text = join_count (text, results->unpaired, "with no baseline");
  text = join_count (text, results->gone_count, "only in the baseline");
  wf_put_styled (
      passed ? WF_GOOD : WF_STRONG,
      wf_format ("%s on %s: %s%s%s", wf_counted (assessment->count, "kernel"),
                 wf_device_title (assessment->device), text,
                 register_sources (assessment), unlinked_caveat (assessment)));
  putchar ('\n');
}
