/* What 'report' fails a run for: findings, and growth since a baseline.  */

#include "warpfit/saved-reports/failures.h"

#include <string.h>

#include "warpfit/options.h"
#include "warpfit/render/diagnostic.h"
#include "warpfit/render/json.h"
#include "warpfit/render/text.h"
#include "warpfit/saved-reports/labels.h"

static const struct wf_report_place nowhere;

static void
add_failure (struct wf_failures *failures, struct wf_failure failure)
{
  struct wf_failure *copy = wf_alloc (1, sizeof *copy);

  *copy = failure;
  *(failures->last ? &failures->last->next : &failures->first) = copy;
  failures->last = copy;
  if (failures->status != WF_EXIT_CANNOT_LAUNCH)
    failures->status
        = failure.undecided ? WF_EXIT_CANNOT_TELL : WF_EXIT_CANNOT_LAUNCH;
}

static void
fail_at (struct wf_failures *failures, const char *kind,
         struct wf_report_place source, const char *text)
{
  add_failure (failures, (struct wf_failure){
                             .kind = kind, .source = source, .text = text });
}

static void
cannot_tell (struct wf_failures *failures, const char *kind, const char *why)
{
  add_failure (failures,
               (struct wf_failure){ .kind = kind,
                                    .text = wf_format ("cannot tell: %s", why),
                                    .undecided = true });
}

/* Fail each finding of REPORT whose kind is called NAME.  */

static void
fail_findings (struct wf_failures *failures, const struct wf_report *report,
               const char *name)
{
  for (const struct wf_report_kernel *kernel = report->kernels;
       kernel < report->kernels + report->kernel_count; kernel++)
    for (const struct wf_report_advice *advice = kernel->advice;
         advice < kernel->advice + kernel->advice_count; advice++)
      if (strcmp (advice->kind, name) == 0)
        fail_at (
            failures, name,
            advice->source.file ? advice->source : kernel->source,
            wf_format ("a kernel of %s: %s", kernel->function, advice->text));

  for (size_t i = 0; i < report->transfer_finding_count; i++)
    {
      const struct wf_transfer_finding *finding = &report->transfer_findings[i];
      double bytes = wf_transfers_cost (&finding->copies, WF_COST_STEPS);

      if (strcmp (wf_transfer_kind_name (finding->kind), name) == 0)
        fail_at (failures, name, finding->source,
                 wf_format ("needless copies move %s%s%s",
                            wf_scaled (bytes, "B"),
                            finding->variables ? " of " : "",
                            finding->variables ? finding->variables : ""));
    }
}

/* Fail if WHAT grew from BEFORE to AFTER by more than the ratio MOST.  Those
   are costs in *UNIT, or bytes if UNIT is null.  Return whether it did.  */

static bool
fail_growth (struct wf_failures *failures, struct wf_report_place source,
             const char *what, double before, double after,
             const enum wf_cost_unit *unit, double most)
{
  /* A ratio such as 1.1 is not exact in binary.  */
  if (after <= before * most * (1 + 1e-12))
    return false;
  fail_at (failures, "growth", source,
           wf_format (
               "%s grew from %s to %s%s, and the limit is %.6g times", what,
               unit ? wf_cost_text (before, *unit) : wf_scaled (before, "B"),
               unit ? wf_cost_text (after, *unit) : wf_scaled (after, "B"),
               before > 0 ? wf_format (
                   ", %.*f times", after < 10 * before ? 2 : 0, after / before)
                          : "",
               most));
  return true;
}

/* A kernel with no partner has nothing to grow from, so it is held to the ratio
   only as a part of the total.  */

static void
fail_kernels (struct wf_failures *failures, const struct wf_pairing *pairing,
              double most)
{
  bool grew = false;

  for (const struct wf_kernel_pair *pair = pairing->pairs;
       pair < pairing->pairs + pairing->count; pair++)
    if (pair->before.count && pair->after.count)
      grew |= fail_growth (
          failures, wf_pair_kernel (pair)->source,
          wf_format ("%s of %s",
                     pair->after.count > 1 ? "the kernels" : "a kernel",
                     wf_pair_kernel (pair)->function),
          pair->before.cost, pair->after.cost, &pairing->unit, most);
  if (!grew)
    fail_growth (failures, nowhere, "the cost of all kernels",
                 wf_kernels_cost (pairing->before, pairing->unit),
                 wf_kernels_cost (pairing->after, pairing->unit),
                 &pairing->unit, most);
}

static bool
lacks_counts (const struct wf_report *report)
{
  return report->kernel_count && wf_report_unit (report) != WF_COST_STEPS;
}

static bool
has_remapped_kernel (const struct wf_report *report)
{
  for (const struct wf_report_kernel *kernel = report->kernels;
       kernel < report->kernels + report->kernel_count; kernel++)
    for (size_t i = 0; i < kernel->pass_count; i++)
      if (!kernel->passes[i].reason
          && strcmp (kernel->passes[i].name, "spmd") == 0)
        return true;
  return false;
}

struct wf_failures
wf_find_failures (const struct wf_report_gates *gates,
                  const struct wf_report *report,
                  const struct wf_pairing *pairing)
{
  struct wf_failures failures = { 0 };

  /* A run that fell back to the host has no cost and no findings.  */
  if ((gates->fail_on || gates->max_growth > 0) && !report->kernel_count)
    fail_at (&failures, "no_launch", nowhere, "the run launched no kernel");

  for (unsigned kind = 0; kind < WF_KINDS_OF_REPORT; kind++)
    if (!(gates->fail_on & 1u << kind))
      continue;
    else if (kind == WF_FINDING_SPILLS
             || (kind >= WF_FINDING_NEARER_ARCH && kind < WF_FINDING_KINDS))
      cannot_tell (&failures, wf_kind_name (kind),
                   "only 'warpfit check' looks for this finding");
    else if (wf_finding_is_counted (kind) && lacks_counts (report))
      cannot_tell (&failures, wf_kind_name (kind),
                   "only the simulator's counts show this finding");
    else
      fail_findings (&failures, report, wf_kind_name (kind));
  if (gates->fail_on & 1u << WF_FINDING_STRIDED && lacks_counts (report)
      && has_remapped_kernel (report))
    cannot_tell (&failures, wf_kind_name (WF_FINDING_STRIDED),
                 "only the simulator's counts show this in a re-mapped kernel");

  if (gates->max_growth == 0)
    return failures;
  if (pairing->unit != WF_COST_LAUNCHES)
    fail_kernels (&failures, pairing, gates->max_growth);
  else
    cannot_tell (&failures, "growth",
                 "the runs do not both have times, or both have steps");
  fail_growth (&failures, nowhere, "the bytes copied",
               wf_transfers_cost (&pairing->before->transfers, WF_COST_STEPS),
               wf_transfers_cost (&report->transfers, WF_COST_STEPS), NULL,
               gates->max_growth);
  return failures;
}

void
wf_failures_print (const struct wf_failures *failures, const char *file)
{
  for (const struct wf_failure *each = failures->first; each; each = each->next)
    wf_print_diagnostic (each->source.file ? each->source.file : file,
                         each->source.file ? each->source.line : 0,
                         each->undecided ? WF_SEVERITY_WARNING
                                         : WF_SEVERITY_ERROR,
                         wf_format ("%s [%s]", each->text, each->kind));
}

json_t *
wf_failures_json (const struct wf_failures *failures)
{
  json_t *list = json_array ();

  for (const struct wf_failure *each = failures->first; each; each = each->next)
    {
      json_t *object = wf_append (list, json_object ());

      wf_set_text (object, "kind", each->kind);
      wf_set_text (object, "text", each->text);
      wf_set_text (object, "source_file", each->source.file);
      wf_set_positive (object, "source_line", each->source.line);
      wf_set (object, "undecided", json_boolean (each->undecided));
    }
  return list;
}
