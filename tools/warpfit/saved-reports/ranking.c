/* The model of the chart of where a run's cost is.  */

#include "warpfit/saved-reports/ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "warpfit/render/text.h"
#include "warpfit/saved-reports/labels.h"

enum
{
  /* Those of two ways of copying, linking, start-up and the other kernels.  */
  OTHER_BARS = 5
};

static double
bar_length (const struct wf_bar *bar)
{
  return fmax (bar->value, bar->before);
}

static int
compare_bars (const void *left, const void *right)
{
  const struct wf_bar *a = left, *b = right;

  if (bar_length (a) != bar_length (b))
    return bar_length (a) > bar_length (b) ? -1 : 1;
  return strverscmp (a->label, b->label);
}

static void
sort_bars (struct wf_bar_panel *panel)
{
  qsort (panel->bars, panel->count, sizeof *panel->bars, compare_bars);
}

static struct wf_bar *
add_bar (struct wf_bar_panel *panel, const char *label, double value,
         double before)
{
  struct wf_bar *bar = &panel->bars[panel->count++];

  *bar = (struct wf_bar){ .label = label, .value = value, .before = before };
  return bar;
}

static const char *
findings_of (const struct wf_kernel_group *group)
{
  const char *kinds[WF_MOST_KINDS], *list = NULL;
  size_t count
      = wf_kinds_only_in (group, &(struct wf_kernel_group){ 0 }, kinds);

  for (size_t i = 0; i < count; i++)
    list = wf_join (list, ", ", kinds[i]);
  return list;
}

static void
add_kernels (struct wf_bar_panel *panel, const struct wf_report *report,
             const struct wf_pairing *pairing, enum wf_cost_unit unit)
{
  for (size_t i = 0; pairing && i < pairing->count; i++)
    {
      const struct wf_kernel_pair *pair = &pairing->pairs[i];

      add_bar (panel, wf_pair_label (pair), pair->after.cost, pair->before.cost)
          ->findings
          = findings_of (&pair->after);
    }
  for (size_t i = 0; !pairing && i < report->kernel_count; i++)
    {
      const struct wf_report_kernel *kernel = &report->kernels[i];
      struct wf_kernel_group alone = { .kernels = &kernel, .count = 1 };

      add_bar (panel, wf_kernel_label (kernel), wf_kernel_cost (kernel, unit),
               NAN)
          ->findings
          = findings_of (&alone);
    }
  sort_bars (panel);
}

/* Remove the bars after the first MOST, and return their sum.  */

static struct wf_bar
remove_rest (struct wf_bar_panel *panel, size_t most)
{
  struct wf_bar rest
      = { .label = wf_counted (panel->count - most, "other kernel") };

  for (size_t i = most; i < panel->count; i++)
    {
      rest.value += panel->bars[i].value;
      rest.before += panel->bars[i].before;
    }
  panel->count = most;
  return rest;
}

static double
cost_of_copies (const struct wf_report_copies *copies, bool timed)
{
  return timed ? fmax (copies->seconds, 0) : (double) copies->bytes;
}

/* Return the kinds of REPORT's findings about copies that go one way.  */

static const char *
copy_findings (const struct wf_report *report, bool to_device)
{
  bool found[WF_TRANSFER_KINDS] = { false };
  const char *list = NULL;

  for (size_t i = 0; i < report->transfer_finding_count; i++)
    {
      const struct wf_transfer_finding *finding = &report->transfer_findings[i];

      found[finding->kind] |= (to_device ? finding->copies.to_device.count
                                         : finding->copies.from_device.count)
                              > 0;
    }
  for (enum wf_transfer_kind kind = 0; kind < WF_TRANSFER_KINDS; kind++)
    if (found[kind])
      list = wf_join (list, ", ", wf_transfer_kind_name (kind));
  return list;
}

/* BEFORE is the baseline, or null.  */

static void
add_transfer_bars (struct wf_bar_panel *panel, const struct wf_report *report,
                   const struct wf_report *before, bool timed)
{
  add_bar (panel, "copies to the device",
           cost_of_copies (&report->transfers.to_device, timed),
           before ? cost_of_copies (&before->transfers.to_device, timed) : NAN)
      ->findings
      = copy_findings (report, true);
  add_bar (panel, "copies from the device",
           cost_of_copies (&report->transfers.from_device, timed),
           before ? cost_of_copies (&before->transfers.from_device, timed)
                  : NAN)
      ->findings
      = copy_findings (report, false);
}

static void
add_host_time (struct wf_bar_panel *panel, const char *label, double seconds,
               const double *before)
{
  if (!isnan (seconds))
    add_bar (panel, label, seconds, before ? *before : NAN);
}

/* Set PANEL's scale, and the words for each value: in bytes if UNIT is null. */

static void
finish_panel (struct wf_bar_panel *panel, const enum wf_cost_unit *unit)
{
  double total = 0;

  for (size_t i = 0; i < panel->count; i++)
    {
      total += panel->bars[i].value;
      panel->scale = fmax (panel->scale, bar_length (&panel->bars[i]));
    }
  if (panel->scale == 0)
    panel->scale = 1;

  for (size_t i = 0; i < panel->count; i++)
    {
      struct wf_bar *bar = &panel->bars[i];

      bar->value_text = unit ? wf_cost_text (bar->value, *unit)
                             : wf_scaled (bar->value, "B");
      if (total > 0)
        bar->value_text = wf_format ("%s (%s)", bar->value_text,
                                     wf_share_phrase (bar->value / total).text);
      if (!isnan (bar->before))
        bar->before_text = unit ? wf_cost_text (bar->before, *unit)
                                : wf_scaled (bar->before, "B");
    }
}

static const char *
title_of (const struct wf_report *report)
{
  struct wf_capture title;

  wf_put_report_title (wf_capture_begin (&title), report);
  return wf_join (report->program ? basename (report->program) : NULL, ": ",
                  wf_capture_end (&title));
}

struct wf_ranking
wf_ranking_new (const struct wf_report *report,
                const struct wf_pairing *pairing, size_t most)
{
  static const char *const titles[] = {
    [WF_COST_SECONDS] = "Time, in which streams may overlap",
    [WF_COST_STEPS] = "Kernels, by the simulator's steps, which are not time",
    [WF_COST_LAUNCHES] = "Kernels, by launches",
  };
  enum wf_cost_unit unit = pairing ? pairing->unit : wf_report_unit (report);
  const struct wf_report *before = pairing ? pairing->before : NULL;
  size_t kernels = pairing ? pairing->count : report->kernel_count;
  bool timed = unit == WF_COST_SECONDS;
  struct wf_ranking ranking = {
    .title = title_of (report),
    .has_baseline = pairing != NULL,
    .panels = {
      { .title = titles[unit], .bars = wf_alloc (kernels + OTHER_BARS, sizeof (struct wf_bar)) },
      { .title = "Transfers, by bytes", .bars = wf_alloc (OTHER_BARS, sizeof (struct wf_bar)) },
    },
    .panel_count = timed ? 1 : 2,
  };
  struct wf_bar_panel *costs = &ranking.panels[0], *bytes = &ranking.panels[1];
  struct wf_bar rest = { 0 };

  add_kernels (costs, report, pairing, unit);
  if (kernels > most)
    rest = remove_rest (costs, most);
  add_transfer_bars (timed ? costs : bytes, report, before, timed);
  if (timed)
    {
      add_host_time (costs, "linking", report->link_seconds,
                     before ? &before->link_seconds : NULL);
      add_host_time (costs, "start-up", report->startup_seconds,
                     before ? &before->startup_seconds : NULL);
    }
  sort_bars (costs);
  sort_bars (bytes);
  if (rest.label)
    costs->bars[costs->count++] = rest;
  finish_panel (costs, &unit);
  finish_panel (bytes, NULL);
  return ranking;
}
