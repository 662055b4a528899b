/* The figures and sentences that every text form of a report shares.  */

#include "report/phrases.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "support/text.h"

__attribute__ ((format (printf, 1, 2))) static struct wf_phrase
phrase (const char *format, ...)
{
  struct wf_phrase result;
  va_list ap;

  va_start (ap, format);
  vsnprintf (result.text, sizeof result.text, format, ap);
  va_end (ap);
  return result;
}

/* Bring *AMOUNT below a thousand, and return the prefix that makes up for it.
 */

static const char *
scale_down (double *amount)
{
  static const char *const prefixes[] = { "", "k", "M", "G", "T", "P" };
  size_t power = 0;

  for (; *amount >= 999.5 && power + 1 < sizeof prefixes / sizeof *prefixes;
       power++)
    *amount /= 1000;
  return prefixes[power];
}

struct wf_phrase
wf_amount_phrase (double amount, const char *unit)
{
  const char *prefix = scale_down (&amount);

  return phrase ("%.3g %s%s", amount, prefix, unit);
}

struct wf_phrase
wf_cost_phrase (double cost, enum wf_cost_unit unit)
{
  if (unit == WF_COST_LAUNCHES)
    return phrase ("%.0f launch%s", cost, cost == 1 ? "" : "es");
  if (unit == WF_COST_STEPS)
    {
      const char *prefix = scale_down (&cost);

      return phrase ("%.3g%s steps", cost, prefix);
    }
  if (cost >= 99.95)
    return phrase ("%.0f s", cost);
  if (cost >= 0.9995 || cost == 0)
    return phrase ("%.3g s", cost);
  return cost >= 0.9995e-3 ? phrase ("%.3g ms", cost * 1e3)
                           : phrase ("%.3g us", cost * 1e6);
}

struct wf_phrase
wf_share_phrase (double share)
{
  if (isnan (share))
    return phrase ("-");
  return share > 0 && share < 0.0005 ? phrase ("<0.1%%")
                                     : phrase ("%.1f%%", 100 * share);
}

bool
wf_is_mangled (const char *name, const char *function)
{
  return function && strncmp (name, function, strlen (function)) != 0;
}

size_t
wf_put_kernel_name (FILE *out, const char *name, const char *function)
{
  static const char infix[] = "$_omp_fn$";
  const char *region = strstr (name, infix);

  if (!wf_is_mangled (name, function))
    return wf_put_text (out, name);

  size_t width = wf_put_text (out, function);
  if (region)
    {
      width += wf_put_text (out, ", region ");
      width += wf_put_text (out, region + strlen (infix));
    }
  return width;
}

void
wf_put_kernel_label (FILE *out, const char *name, const char *function,
                     struct wf_report_place source)
{
  if (!source.file)
    {
      wf_put_kernel_name (out, name, function);
      return;
    }
  wf_put_text (out, source.file);
  fprintf (out, ":%" PRIu32 ": ", source.line);
  wf_put_text (out, function ? function : name);
}

void
wf_put_report_title (FILE *out, const struct wf_report *report)
{
  const char *registers_from = NULL;
  bool simulated = false, one_model = true;
  uint64_t launches = 0;

  for (size_t i = 0; i < report->kernel_count; i++)
    launches += wf_report_launches (&report->kernels[i]);
  for (size_t i = 0; i < report->device_count; i++)
    {
      const struct wf_report_device *device = &report->devices[i];

      simulated |= device->simulated;
      one_model &= strcmp (device->name, report->devices[0].name) == 0;
      if (!registers_from)
        registers_from = device->registers_from;
    }

  fprintf (out, "%" PRIu64 " launch%s of %zu kernel%s on ", launches,
           launches == 1 ? "" : "es", report->kernel_count,
           report->kernel_count == 1 ? "" : "s");

  /* Ranks on different machines number their GPUs alike, so a sum of ranks does
     not tell how many there were.  */
  if (one_model && report->device_count > 1 && report->processes == 1)
    fprintf (out, "%zu x ", report->device_count);
  if (!one_model)
    fputs ("several models of GPU", out);
  else
    wf_put_text (out,
                 report->device_count ? report->devices[0].name : "no GPU");
  if (simulated)
    {
      fputs (registers_from ? " (simulated; registers: " : " (simulated", out);
      wf_put_text (out, registers_from ? registers_from : "");
      fputc (')', out);
    }
  if (report->processes > 1)
    fprintf (out, ", summed over %" PRIu64 " processes", report->processes);
}

bool
wf_names_device (const struct wf_report *report,
                 const struct wf_report_kernel *kernel)
{
  return report->device_count > 1 && report->processes == 1
         && !kernel->several_devices;
}

/* The clause that replaces FINDING's copies goes both ways: data that seems
   only to come back may have gone up packed with a launch's arguments, and data
   that never comes back may have been meant to.  Return what follows it.  */

static const char *
clause_caveat (const struct wf_transfer_finding *finding)
{
  if (finding->copies.from_device.count)
    return "";
  return finding->openmp ? " ('to' for any that no kernel changes)"
                         : " ('copyin' for any that no kernel changes)";
}

void
wf_transfer_finding_text (const struct wf_transfer_finding *finding,
                          char text[WF_TRANSFER_TEXT_SIZE])
{
  const struct wf_report_copies *to = &finding->copies.to_device;
  const struct wf_report_copies *from = &finding->copies.from_device;
  const char *directive = finding->openmp ? "omp target data" : "acc data";
  const char *clause = finding->openmp ? "map(tofrom: ...)" : "copy(...)";
  const char *update = finding->openmp ? "omp target update" : "acc update";
  uint64_t count = to->count + from->count;
  double bytes = (double) to->bytes + (double) from->bytes;
  struct wf_report_place maker = finding->directive;
  char names[200] = "", place[400] = "";

  if (finding->variables)
    snprintf (names, sizeof names, " (%.180s)", finding->variables);
  if (maker.file
      && !(finding->source.file && maker.line == finding->source.line
           && strcmp (maker.file, finding->source.file) == 0))
    snprintf (place, sizeof place, ", by the directive at %.350s:%" PRIu32,
              maker.file, maker.line);
  if (finding->kind == WF_TRANSFER_REPEATED)
    snprintf (
        text, WF_TRANSFER_TEXT_SIZE,
        "the same %s of data%s is copied again and again, %s to the "
        "device and %s from it%s; put '%s %s' for it%s around the loop that "
        "repeats this, and use '%s' only where the host reads or changes "
        "it",
        wf_amount_phrase ((double) finding->block_bytes, "B").text, names,
        wf_amount_phrase ((double) to->bytes, "B").text,
        wf_amount_phrase ((double) from->bytes, "B").text, place, directive,
        clause, clause_caveat (finding), update);
  else if (finding->kind == WF_TRANSFER_UPDATED)
    snprintf (text, WF_TRANSFER_TEXT_SIZE,
              "%s of data%s stays on the device but is copied at every step, "
              "%s to the device and %s from it%s; move its '%s' out of the "
              "loop, or narrow that to the elements that the host reads or "
              "changes",
              wf_amount_phrase ((double) finding->block_bytes, "B").text, names,
              wf_amount_phrase ((double) to->bytes, "B").text,
              wf_amount_phrase ((double) from->bytes, "B").text, place, update);
  else
    snprintf (
        text, WF_TRANSFER_TEXT_SIZE,
        "%" PRIu64 " copies move only %s each, so their cost is all "
        "latency; move neighbouring elements with one '%s' of an array "
        "section, and keep what the host does not need on the device "
        "with '%s %s' around the loop%s",
        count,
        wf_amount_phrase (count ? round (bytes / (double) count) : 0, "B").text,
        update, directive, clause,
        finding->openmp || !from->count
            ? ""
            : "; a 'kernels' region copies back every scalar that it uses, and "
              "'parallel loop' does not");
}
