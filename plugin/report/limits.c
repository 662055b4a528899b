/* What limits a kernel that has no finding, as far as a report's figures show.
   These are hints with no tested cure, so no gate takes them.  */

#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "occupancy/calculator.h"
#include "passes/passes.h"
#include "report/phrases.h"

enum
{
  SECTOR_BYTES = 32,

  /* A launch costs some microseconds, which is about a thousand steps.  */
  SHORT_STEPS = 1000,
  SHORT_MICROSECONDS = 10
};

__attribute__ ((format (printf, 2, 3))) static void
add_clause (char *text, const char *format, ...)
{
  size_t length = strlen (text);
  va_list ap;

  if (length && length + 2 < WF_LIMIT_TEXT_SIZE)
    length = (size_t) (stpcpy (text + length, "; ") - text);
  va_start (ap, format);
  vsnprintf (text + length, WF_LIMIT_TEXT_SIZE - length, format, ap);
  va_end (ap);
}

static void
describe_counts (const struct wf_counts *counts, double launches, char *text)
{
  double bytes = (double) counts->bytes_read + (double) counts->bytes_written;
  double moved = (double) counts->memory_sectors * SECTOR_BYTES;
  double steps = (double) counts->longest_path_steps / launches;
  double lanes = (double) counts->lane_instructions / WF_WARP_SIZE
                 / (double) counts->warp_instructions;

  if (!counts->bytes_written)
    add_clause (text, "it stored nothing in mapped memory, so a 'reduction' "
                      "may be missing");
  if (moved > 2 * bytes && lanes >= 0.25)
    add_clause (text,
                "its lanes are scattered in memory, and use %s of what they "
                "move",
                wf_share_phrase (bytes / moved).text);
  if (4 * counts->atomics > counts->memory_sectors)
    add_clause (text, "it makes %.0f atomic operations a launch",
                (double) counts->atomics / launches);

  /* Most of a short kernel is its prologue, in which the lanes agree.  */
  if (steps < SHORT_STEPS)
    add_clause (text,
                "a launch is only %s, so memory or the launch itself will "
                "limit it",
                wf_cost_phrase (round (steps), WF_COST_STEPS).text);
  else if (lanes < 0.25)
    add_clause (text, "only %s of its lanes do distinct work",
                wf_share_phrase (lanes).text);
  else if (bytes > 0)
    add_clause (text,
                "it does %.2g flops for each byte, so %s is likely to limit it",
                (double) counts->flops / bytes,
                (double) counts->flops < 4 * bytes ? "memory" : "arithmetic");
}

void
wf_limit_text (const struct wf_report *report,
               const struct wf_report_kernel *kernel,
               char text[WF_LIMIT_TEXT_SIZE])
{
  const struct wf_report_sizes *sizes = wf_report_usual_sizes (kernel);
  double launches = (double) wf_report_launches (kernel);
  double bandwidth = wf_report_bandwidth_share (report, kernel);

  *text = '\0';
  if (sizes->gpu_share < sizes->occupancy / 2)
    add_clause (text,
                "its grid fills only %s of the GPU, for want of parallel "
                "iterations",
                wf_share_phrase (sizes->gpu_share).text);
  else if (sizes->occupancy < 0.5)
    add_clause (text, "its occupancy is %s, with %u registers",
                wf_share_phrase (sizes->occupancy).text, kernel->registers);
  for (size_t i = 0; i < kernel->pass_count; i++)
    if (kernel->passes[i].reason && wf_remark_is_news (kernel->passes[i].reason)
        && strcmp (kernel->passes[i].name, wf_pass_name (WF_PASS_SPMD)) == 0)
      add_clause (text, "re-mapping was %.300s", kernel->passes[i].text);

  if (kernel->seconds * 1e6 < SHORT_MICROSECONDS * launches)
    add_clause (
        text, "a launch takes only %s, about what launching costs",
        wf_cost_phrase (kernel->seconds / launches, WF_COST_SECONDS).text);
  if (!isnan (bandwidth))
    add_clause (text, "it reaches %s of the peak bandwidth",
                wf_share_phrase (bandwidth).text);
  if (kernel->has_counts && kernel->counts.warp_instructions)
    describe_counts (&kernel->counts, launches, text);
  else
    add_clause (text, "to find more, run its device code with --simulate");
}
