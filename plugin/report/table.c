/* The full table of a report: each kernel's sizes, their reasons and its
   counts.  */

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "occupancy/arch.h"
#include "passes/passes.h"
#include "report/phrases.h"
#include "report/writers.h"
#include "support/text.h"

enum
{
  WIDEST_NAME = 40 /* A longer one has a line to itself.  */
};

static void
put_notes (FILE *out, const struct wf_report_notes *notes)
{
  for (size_t i = 0; i < WF_REPORT_NOTES; i++)
    if (notes->lines[i])
      {
        fputs ("    ", out);
        wf_put_text (out, notes->lines[i]);
        fputc ('\n', out);
      }
}

static void
put_geometry (FILE *out, int width, uint32_t gangs, uint32_t workers,
              uint32_t vector_length)
{
  char text[40];

  snprintf (text, sizeof text, "%" PRIu32 "x%" PRIu32 "x%" PRIu32, gangs,
            workers, vector_length);
  fprintf (out, "  %*s", width, gangs ? text : "-");
}

static void
put_row (FILE *out, size_t name_width, const struct wf_report_kernel *kernel,
         const struct wf_report_sizes *sizes)
{
  size_t width = wf_put_kernel_name (out, kernel->name, kernel->function);

  if (width > name_width)
    fprintf (out, "\n%*s", (int) name_width, "");
  else
    fprintf (out, "%*s", (int) (name_width - width), "");
  fprintf (out, " %8" PRIu64 " %4" PRIu32 " %6" PRIu32, sizes->launches,
           kernel->registers, kernel->static_shared);
  put_geometry (out, 11, sizes->gangs, sizes->workers, sizes->vector_length);
  fprintf (out, " %6s %6s  %-7s", wf_share_phrase (sizes->occupancy).text,
           wf_share_phrase (sizes->gpu_share).text,
           sizes->from_driver ? "driver" : "builtin");
  put_geometry (out, 12, sizes->gcc_gangs, sizes->gcc_workers,
                sizes->vector_length);
  fputs (sizes->gcc_aborts ? " aborts\n" : "\n", out);
  put_notes (out, &sizes->notes);
}

static void
put_source (FILE *out, const struct wf_report_kernel *kernel)
{
  const char *function = kernel->function;

  if (kernel->source.file)
    {
      fputs ("    at ", out);
      wf_put_kernel_label (out, kernel->name, function, kernel->source);
      fputc ('\n', out);
    }
  if (wf_is_mangled (kernel->name, function))
    {
      fputs ("    named ", out);
      wf_put_text (out, kernel->name);
      fputc ('\n', out);
    }
}

static void
put_pass (FILE *out, const struct wf_report_pass *pass)
{
  fputs ("    pass ", out);
  wf_put_text (out, pass->name);
  fputs (": ", out);
  if (pass->source.file)
    {
      wf_put_text (out, pass->source.file);
      fprintf (out, ":%" PRIu32 ": ", pass->source.line);
    }
  wf_put_text (out, pass->text);
  fputc ('\n', out);
}

static void
put_measurements (FILE *out, const struct wf_report *report,
                  const struct wf_report_kernel *kernel)
{
  const struct wf_counts *counts = &kernel->counts;
  double bandwidth = wf_report_bandwidth_share (report, kernel);

  if (!isnan (kernel->seconds))
    {
      fprintf (out, "    took %s",
               wf_cost_phrase (kernel->seconds, WF_COST_SECONDS).text);
      if (!isnan (bandwidth))
        fprintf (out, ", at %s of the peak bandwidth",
                 wf_share_phrase (bandwidth).text);
      fputc ('\n', out);
    }
  if (kernel->has_counts && counts->warp_instructions)
    fprintf (out,
             "    simulated: %s, lane use %s, read %s, wrote %s, in %" PRIu64
             " sectors\n",
             wf_cost_phrase ((double) counts->longest_path_steps, WF_COST_STEPS)
                 .text,
             wf_share_phrase ((double) counts->lane_instructions / WF_WARP_SIZE
                              / (double) counts->warp_instructions)
                 .text,
             wf_amount_phrase ((double) counts->bytes_read, "B").text,
             wf_amount_phrase ((double) counts->bytes_written, "B").text,
             counts->memory_sectors);
}

static void
put_kernel (FILE *out, size_t name_width, const struct wf_report *report,
            const struct wf_report_kernel *kernel)
{
  const struct wf_report_device *device = &report->devices[kernel->device];

  for (size_t i = 0; i < kernel->size_count; i++)
    put_row (out, name_width, kernel, &kernel->sizes[i]);
  put_source (out, kernel);
  for (size_t i = 0; i < kernel->pass_count; i++)
    if (wf_remark_is_news (kernel->passes[i].reason))
      put_pass (out, &kernel->passes[i]);
  put_notes (out, &kernel->notes);
  put_measurements (out, report, kernel);
  for (size_t i = 0; i < kernel->advice_count; i++)
    {
      fputs (i ? ", " : "    findings: ", out);
      wf_put_text (out, kernel->advice[i].kind);
    }
  if (kernel->advice_count)
    fputc ('\n', out);
  if (wf_names_device (report, kernel))
    {
      fprintf (out, "    on GPU %" PRIu32 ", ", device->ordinal);
      wf_put_text (out, device->name);
      fputc ('\n', out);
    }
}

void
wf_report_write_table (FILE *out, const struct wf_report *report)
{
  size_t name_width = strlen ("kernel");

  if (!report->kernel_count)
    return;
  for (size_t i = 0; i < report->kernel_count; i++)
    {
      const struct wf_report_kernel *kernel = &report->kernels[i];
      size_t width = wf_put_kernel_name (NULL, kernel->name, kernel->function);

      if (width > name_width && width <= WIDEST_NAME)
        name_width = width;
    }

  fprintf (out, "\n%-*s %8s %4s %6s  %11s %6s %6s  %-7s  %12s\n",
           (int) name_width, "kernel", "launches", "regs", "shared", "sizes",
           "occup.", "of GPU", "source", "GCC's plugin");
  for (size_t i = 0; i < report->kernel_count; i++)
    put_kernel (out, name_width, report, &report->kernels[i]);
  fputs ("Sizes are gangs x workers x vector length; for OpenMP, blocks x "
         "threads x 32.\n",
         out);
}
