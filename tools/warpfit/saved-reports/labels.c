/* The words for kernels and costs that tables and charts of reports share.  */

#include "warpfit/saved-reports/labels.h"

#include <string.h>

#include "warpfit/render/names.h"
#include "warpfit/render/text.h"

static const char *
function_of (const char *name, const char *given)
{
  const char *readable
      = wf_readable_name (wf_retain (strndup (name, strcspn (name, "$"))));

  if (strncmp (name, "_Z", 2) == 0
      && strcspn (readable, "<") < strcspn (readable, "("))
    return readable;
  return given ? given : wf_retain (wf_source_function (name));
}

void
wf_name_functions (struct wf_report *report)
{
  for (size_t i = 0; i < report->kernel_count; i++)
    {
      struct wf_report_kernel *kernel = &report->kernels[i];

      kernel->function = function_of (kernel->name, kernel->function);
    }
  for (size_t i = 0; i < report->transfer_finding_count; i++)
    {
      struct wf_transfer_finding *finding = &report->transfer_findings[i];

      if (finding->kernel)
        finding->function = function_of (finding->kernel, finding->function);
    }
}

const char *
wf_kernel_label (const struct wf_report_kernel *kernel)
{
  struct wf_capture label;

  wf_put_kernel_label (wf_capture_begin (&label), kernel->name,
                       kernel->function, kernel->source);
  return wf_capture_end (&label);
}

const char *
wf_pair_label (const struct wf_kernel_pair *pair)
{
  const struct wf_report_kernel *kernel = wf_pair_kernel (pair);

  if (pair->before.count <= 1 && pair->after.count <= 1)
    return wf_kernel_label (kernel);
  return wf_format (
      "%s (%s, now %zu)", wf_join (kernel->source.file, ": ", kernel->function),
      wf_counted (pair->before.count, "kernel"), pair->after.count);
}

const char *
wf_cost_text (double cost, enum wf_cost_unit unit)
{
  return wf_format ("%s", wf_cost_phrase (cost, unit).text);
}
