/* The first screen of a report: where the cost is, and what to change.  */

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "findings/findings.h"
#include "report/phrases.h"
#include "report/writers.h"
#include "support/text.h"

enum
{
  LINE_WIDTH = 79,
  INDENT = 4,
  TOP_KERNELS = 5,
  MOST_KINDS = 32
};

struct report_summary
{
  FILE *out;
  const struct wf_report *report;
  enum wf_cost_unit unit;
  double total; /* What a share is of.  */
};

static struct wf_phrase
share_of (const struct report_summary *summary, double cost)
{
  return wf_share_phrase (summary->total > 0 ? cost / summary->total : NAN);
}

/* Begin a line of the totals.  Only times have a share of a common whole.  */

static void
put_total (const struct report_summary *summary, const char *label, double cost)
{
  fprintf (summary->out, "  %-12s %11s", label,
           isnan (cost) ? "unknown"
                        : wf_cost_phrase (cost, summary->unit).text);
  if (summary->unit == WF_COST_SECONDS)
    fprintf (summary->out, " %6s", share_of (summary, cost).text);
}

static void
put_copies (const struct report_summary *summary, const char *label,
            const struct wf_report_copies *copies)
{
  struct wf_phrase bytes = wf_amount_phrase ((double) copies->bytes, "B");

  if (summary->unit == WF_COST_SECONDS)
    {
      put_total (summary, label, copies->count ? copies->seconds : 0);
      fprintf (summary->out, "  %s", bytes.text);
    }
  else
    fprintf (summary->out, "  %-12s %11s", label, bytes.text);
  fprintf (summary->out, " in %" PRIu64 " cop%s\n", copies->count,
           copies->count == 1 ? "y" : "ies");
}

static void
put_totals (const struct report_summary *summary)
{
  static const char *const explanations[] = {
    [WF_COST_SECONDS] = "Time, in which streams may overlap:",
    [WF_COST_STEPS] = "Cost is in the simulator's steps, not time; transfers "
                      "rank apart, by bytes:",
    [WF_COST_LAUNCHES] = "No time or steps were measured, so kernels rank by "
                         "launches, transfers by bytes:",
  };
  const struct wf_report *report = summary->report;
  FILE *out = summary->out;

  fprintf (out, "%s\n", explanations[summary->unit]);
  put_total (summary, "kernels", wf_kernels_cost (report, summary->unit));
  fputc ('\n', out);
  put_copies (summary, "to device", &report->transfers.to_device);
  put_copies (summary, "from device", &report->transfers.from_device);
  if (summary->unit != WF_COST_SECONDS)
    return;
  put_total (summary, "linking", report->link_seconds);
  fputc ('\n', out);
  put_total (summary, "start-up", report->startup_seconds);
  fputc ('\n', out);
}

static void
put_top_kernels (const struct report_summary *summary)
{
  const struct wf_report *report = summary->report;
  FILE *out = summary->out;
  double rest = 0;

  fprintf (out, "\n%7s %12s %9s %7s %7s  %s\n", "share", "cost", "launches",
           "occup.", "of GPU", "kernel");
  for (size_t i = 0; i < report->kernel_count; i++)
    {
      const struct wf_report_kernel *kernel = &report->kernels[i];
      const struct wf_report_sizes *sizes = wf_report_usual_sizes (kernel);
      double cost = wf_kernel_cost (kernel, summary->unit);

      if (i >= TOP_KERNELS)
        {
          rest += cost;
          continue;
        }
      fprintf (
          out, "%7s %12s %9" PRIu64 " %7s %7s  ", share_of (summary, cost).text,
          summary->unit == WF_COST_LAUNCHES
              ? "-"
              : wf_cost_phrase (cost, summary->unit).text,
          wf_report_launches (kernel), wf_share_phrase (sizes->occupancy).text,
          wf_share_phrase (sizes->gpu_share).text);
      wf_put_kernel_label (out, kernel->name, kernel->function, kernel->source);
      if (wf_names_device (report, kernel))
        fprintf (out, ", GPU %" PRIu32,
                 report->devices[kernel->device].ordinal);
      fputc ('\n', out);
    }
  if (report->kernel_count > TOP_KERNELS)
    fprintf (out, "%7s in %zu more\n", share_of (summary, rest).text,
             report->kernel_count - TOP_KERNELS);
}

/* Write TEXT as indented lines, broken between words.  */

static void
put_paragraph (FILE *out, const char *text)
{
  enum
  {
    ROOM = LINE_WIDTH - INDENT
  };

  while (*text)
    {
      size_t length = strnlen (text, ROOM + 1);
      const char *space = length > ROOM ? memrchr (text, ' ', length) : NULL;
      char line[512];

      if (space)
        length = (size_t) (space - text);
      else if (length > ROOM)
        length = strcspn (text, " ");
      if (length >= sizeof line)
        length = sizeof line - 1;
      memcpy (line, text, length);
      line[length] = '\0';
      fprintf (out, "%*s", INDENT, "");
      wf_put_text (out, line);
      fputc ('\n', out);
      text += length + strspn (text + length, " ");
    }
}

/* Write KERNEL's findings.  PREVIOUS is the last text that was written, or
   null; return the new one.  */

static const char *
put_advice (const struct report_summary *summary,
            const struct wf_report_kernel *kernel, const char *previous)
{
  FILE *out = summary->out;

  for (size_t i = 0; i < kernel->advice_count; i++)
    {
      const struct wf_report_advice *advice = &kernel->advice[i];
      bool repeats = previous && strcmp (previous, advice->text) == 0;

      wf_put_kernel_label (out, kernel->name, kernel->function,
                           advice->source.file ? advice->source
                                               : kernel->source);
      fprintf (out, ", %s [",
               share_of (summary, wf_kernel_cost (kernel, summary->unit)).text);
      wf_put_text (out, advice->kind);
      fputs (repeats ? "]: likewise\n" : "]\n", out);
      if (!repeats)
        put_paragraph (out, advice->text);
      previous = advice->text;
    }
  return previous;
}

static double
count_of (const struct wf_report_transfers *transfers)
{
  return (double) transfers->to_device.count
         + (double) transfers->from_device.count;
}

static void
put_transfer_finding (const struct report_summary *summary,
                      const struct wf_transfer_finding *finding)
{
  double cost = wf_transfers_cost (&finding->copies, summary->unit);
  char text[WF_TRANSFER_TEXT_SIZE];
  FILE *out = summary->out;

  if (finding->kernel)
    wf_put_kernel_label (out, finding->kernel, finding->function,
                         finding->source);
  else
    fputs ("around no kernel", out);
  if (summary->unit == WF_COST_SECONDS)
    fprintf (out, ", %s", share_of (summary, cost).text);
  else if (finding->kind == WF_TRANSFER_TINY)
    fprintf (out, ", %s of the copies",
             wf_share_phrase (count_of (&finding->copies)
                              / count_of (&summary->report->transfers))
                 .text);
  else
    fprintf (out, ", %s of the bytes",
             wf_share_phrase (cost
                              / wf_transfers_cost (&summary->report->transfers,
                                                   summary->unit))
                 .text);
  fprintf (out, " [%s]\n", wf_transfer_kind_name (finding->kind));
  wf_transfer_finding_text (finding, text);
  put_paragraph (out, text);
}

/* Return the most that one of KERNEL's cures would save.  One with no estimate
   is taken to save half.  */

static double
saving_of (const struct report_summary *summary,
           const struct wf_report_kernel *kernel)
{
  double share = 0;

  for (size_t i = 0; i < kernel->advice_count; i++)
    share = fmax (share, kernel->advice[i].saving > 0 ? kernel->advice[i].saving
                                                      : 0.5);
  return share * wf_kernel_cost (kernel, summary->unit);
}

/* The kernels that have findings, in the order in which they are shown.  */

struct advised_kernels
{
  const struct wf_report_kernel **next, **end;
};

static int
compare_savings (const void *left, const void *right, void *summary)
{
  const struct wf_report_kernel *const *a = left, *const *b = right;
  double more = saving_of (summary, *b) - saving_of (summary, *a);

  return more != 0 ? (more > 0) - (more < 0) : (*a > *b) - (*a < *b);
}

/* Say how many findings of each kind were left out: those of the kernels REST,
   and from the finding about copies FIRST_TRANSFER on.  */

static void
put_remaining (const struct report_summary *summary,
               struct advised_kernels rest, size_t first_transfer)
{
  const struct wf_report *report = summary->report;
  struct
  {
    const char *name;
    size_t count;
    double cost;
  } kinds[MOST_KINDS];
  size_t kind_count = 0;
  size_t transfers = report->transfer_finding_count - first_transfer;
  const char *separator = "Also: ";

  for (; rest.next < rest.end; rest.next++)
    for (size_t a = 0; a < (*rest.next)->advice_count; a++)
      {
        const char *name = (*rest.next)->advice[a].kind;
        size_t k = 0;

        while (k < kind_count && strcmp (kinds[k].name, name) != 0)
          k++;
        if (k == MOST_KINDS)
          continue;
        if (k == kind_count)
          kinds[kind_count++] = (typeof (*kinds)){ .name = name };
        kinds[k].count++;
        kinds[k].cost += wf_kernel_cost (*rest.next, summary->unit);
      }

  for (size_t k = 0; k < kind_count; k++, separator = ", ")
    {
      fprintf (summary->out, "%s%zu ", separator, kinds[k].count);
      wf_put_text (summary->out, kinds[k].name);
      fprintf (summary->out, " (%s)", share_of (summary, kinds[k].cost).text);
    }
  if (transfers)
    fprintf (summary->out, "%s%zu about copies", separator, transfers);
  if (kind_count || transfers)
    fputs (".\nTo see them all: 'run --report-file FILE', then 'warpfit report "
           "--all FILE'.\n",
           summary->out);
}

/* Times put the findings of kernels and of copies in one order.  Otherwise the
   two cannot be compared, so copies come after, with room of their own.  */

static void
put_findings (const struct report_summary *summary,
              struct advised_kernels kernels, size_t most)
{
  const struct wf_report *report = summary->report;
  size_t transfer = 0;
  bool timed = summary->unit == WF_COST_SECONDS;
  const char *previous = NULL;

  if (kernels.next == kernels.end && !report->transfer_finding_count)
    {
      fputs ("\nNo findings.\n", summary->out);
      return;
    }

  fputs ("\nFindings, by what a cure may save:\n", summary->out);
  for (size_t shown = 0; shown < most && kernels.next < kernels.end; shown++)
    if (timed && transfer < report->transfer_finding_count
        && wf_transfers_cost (&report->transfer_findings[transfer].copies,
                              summary->unit)
               > saving_of (summary, *kernels.next))
      {
        put_transfer_finding (summary, &report->transfer_findings[transfer++]);
        previous = NULL;
      }
    else
      previous = put_advice (summary, *kernels.next++, previous);

  while (transfer < report->transfer_finding_count
         && (transfer < most / 3
             || (kernels.next == kernels.end && transfer < most)))
    put_transfer_finding (summary, &report->transfer_findings[transfer++]);
  put_remaining (summary, kernels, transfer);
}

static void
rank_and_put_findings (struct report_summary *summary, size_t most)
{
  const struct wf_report *report = summary->report;
  const struct wf_report_kernel **list
      = calloc (report->kernel_count + 1, sizeof (void *));
  size_t count = 0;

  if (!list)
    {
      fputs ("\nThere is no memory to rank the findings.\n", summary->out);
      return;
    }
  for (size_t i = 0; i < report->kernel_count; i++)
    if (report->kernels[i].advice_count)
      list[count++] = &report->kernels[i];
  qsort_r (list, count, sizeof (void *), compare_savings, summary);
  put_findings (summary, (struct advised_kernels){ list, list + count }, most);
  free (list);
}

/* The dearest kernel is never left without a word.  */

static void
put_limit (const struct report_summary *summary)
{
  const struct wf_report_kernel *kernel = summary->report->kernels;
  char text[WF_LIMIT_TEXT_SIZE];

  fputs ("\nNo cure is known for the dearest kernel, ", summary->out);
  wf_put_kernel_label (summary->out, kernel->name, kernel->function,
                       kernel->source);
  fputc ('\n', summary->out);
  wf_limit_text (summary->report, kernel, text);
  put_paragraph (summary->out, text);
}

/* The compiler leaves no line in a region that does nothing.  */

static bool
shows_lack_of_lines (const struct wf_report_kernel *kernel)
{
  return !kernel->advice_count
         || strcmp (kernel->advice->kind,
                    wf_finding_kind_name (WF_FINDING_NO_EFFECT))
                != 0;
}

void
wf_report_write_summary (FILE *out, const struct wf_report *report, size_t most)
{
  enum wf_cost_unit unit = wf_report_unit (report);
  struct report_summary summary = { .out = out,
                                    .report = report,
                                    .unit = unit,
                                    .total = wf_kernels_cost (report, unit) };
  bool has_lines = false, wants_lines = false;

  /* fmax passes over a time that is unknown.  */
  if (unit == WF_COST_SECONDS)
    summary.total += wf_transfers_cost (&report->transfers, unit)
                     + fmax (report->link_seconds, 0)
                     + fmax (report->startup_seconds, 0);

  fputs ("warpfit: ", out);
  wf_put_report_title (out, report);
  fputc ('\n', out);
  put_totals (&summary);
  if (report->kernel_count)
    put_top_kernels (&summary);
  if (report->kernel_count && !report->kernels->advice_count)
    put_limit (&summary);
  rank_and_put_findings (&summary, most);

  for (size_t i = 0; i < report->kernel_count; i++)
    {
      has_lines |= report->kernels[i].source.file != NULL;
      wants_lines |= shows_lack_of_lines (&report->kernels[i]);
    }
  if (wants_lines && !has_lines)
    fputs ("Compile with -g to see each kernel's file and line.\n", out);
  for (size_t i = 0; i < WF_REPORT_NOTES; i++)
    if (report->notes.lines[i])
      {
        fputs ("warpfit: ", out);
        wf_put_text (out, report->notes.lines[i]);
        fputc ('\n', out);
      }
}
