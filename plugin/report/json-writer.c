/* A report as JSON.  The layer may use only the C library, so this does without
   Jansson.  Each entry of a long list has a line to itself.  */

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include "occupancy/arch.h"
#include "report/phrases.h"
#include "report/writers.h"
#include "support/text.h"

struct json_stream
{
  FILE *out;
  unsigned depth;
  bool first; /* The innermost object or list is still empty.  */
  bool failed;
};

enum
{
  /* Values deeper than this go on the line of what holds them.  */
  DEEPEST_LINE = 2
};

/* Begin a value, under KEY unless that is null.  */

static void
begin (struct json_stream *json, const char *key)
{
  if (!json->first)
    fputc (',', json->out);
  if (json->depth && json->depth <= DEEPEST_LINE)
    fprintf (json->out, "\n%*s", 2 * (int) json->depth, "");
  else if (!json->first)
    fputc (' ', json->out);
  if (key)
    fprintf (json->out, "\"%s\": ", key);
  json->first = false;
}

static void
open_bracket (struct json_stream *json, const char *key, char bracket)
{
  begin (json, key);
  fputc (bracket, json->out);
  json->depth++;
  json->first = true;
}

static void
close_bracket (struct json_stream *json, char bracket)
{
  if (--json->depth < DEEPEST_LINE && !json->first)
    fprintf (json->out, "\n%*s", 2 * (int) json->depth, "");
  fputc (bracket, json->out);
  json->first = false;
}

static void
put_word (struct json_stream *json, const char *key, const char *word)
{
  begin (json, key);
  fputs (word, json->out);
}

static void
put_flag (struct json_stream *json, const char *key, bool flag)
{
  put_word (json, key, flag ? "true" : "false");
}

static void
put_count (struct json_stream *json, const char *key, uint64_t count)
{
  begin (json, key);
  fprintf (json->out, "%" PRIu64, count);
}

/* Likewise, for a COUNT that is zero when it is unknown.  */

static void
put_known (struct json_stream *json, const char *key, uint64_t count)
{
  if (count)
    put_count (json, key, count);
  else
    put_word (json, key, "null");
}

static void
put_real (struct json_stream *json, const char *key, double real)
{
  begin (json, key);
  if (isfinite (real))
    fprintf (json->out, "%.15g", real);
  else
    fputs ("null", json->out);
}

/* Write TEXT, which is valid UTF-8 with no control characters, as ASCII.  */

static void
put_escaped (FILE *out, const char *text)
{
  for (const unsigned char *p = (const unsigned char *) text; *p;)
    {
      uint32_t code = *p++;

      if (code < 0x80)
        {
          if (code == '"' || code == '\\')
            fputc ('\\', out);
          fputc ((int) code, out);
          continue;
        }
      code &= code >= 0xf0 ? 0x07 : code >= 0xe0 ? 0x0f : 0x1f;
      for (; (*p & 0xc0) == 0x80; p++)
        code = code << 6 | (*p & 0x3fu);
      if (code > 0xffff)
        fprintf (out, "\\u%04x", 0xd800 + ((code - 0x10000) >> 10));
      fprintf (out, "\\u%04x", code > 0xffff ? 0xdc00 + (code & 0x3ff) : code);
    }
}

static void
put_string (struct json_stream *json, const char *key, const char *text)
{
  char *shown = NULL;
  size_t size;

  if (!text)
    {
      put_word (json, key, "null");
      return;
    }

  FILE *stream = open_memstream (&shown, &size);
  if (stream)
    wf_put_text (stream, text);
  if (!stream || (ferror (stream) | fclose (stream)) || !shown)
    json->failed = true;
  else
    {
      put_word (json, key, "\"");
      put_escaped (json->out, shown);
      fputc ('"', json->out);
    }
  free (shown);
}

static void
put_place (struct json_stream *json, struct wf_report_place place)
{
  put_string (json, "source_file", place.file);
  put_known (json, "source_line", place.line);
}

static void
put_notes (struct json_stream *json, const struct wf_report_notes *notes)
{
  open_bracket (json, "notes", '[');
  for (size_t i = 0; i < WF_REPORT_NOTES; i++)
    if (notes->lines[i])
      put_string (json, NULL, notes->lines[i]);
  close_bracket (json, ']');
}

static void
put_device (struct json_stream *json, const char *key,
            const struct wf_report_device *device)
{
  char arch[16];

  snprintf (arch, sizeof arch, "sm_%" PRIu32, device->arch);
  open_bracket (json, key, '{');
  put_string (json, "name", device->name);
  put_string (json, "arch", device->arch ? arch : NULL);
  put_known (json, "sms", device->sm_count);
  put_flag (json, "simulated", device->simulated);
  put_count (json, "gpu", device->ordinal);
  put_known (json, "peak_bandwidth", device->peak_bandwidth);
  put_string (json, "registers_from", device->registers_from);
  close_bracket (json, '}');
}

static void
put_geometry (struct json_stream *json, const struct wf_report_sizes *sizes)
{
  put_known (json, "gangs", sizes->gangs);
  put_known (json, "workers", sizes->workers);
  put_known (json, "vector_length", sizes->vector_length);
  put_known (json, "gangs_per_block", sizes->gangs_per_block);
  put_real (json, "occupancy", sizes->occupancy);
  put_real (json, "gpu_share", sizes->gpu_share);
}

static void
put_sizes (struct json_stream *json, const struct wf_report_sizes *sizes)
{
  open_bracket (json, NULL, '{');
  put_count (json, "launches", sizes->launches);
  put_geometry (json, sizes);
  put_string (json, "source", sizes->from_driver ? "driver" : "builtin");
  open_bracket (json, "gcc", '{');
  put_known (json, "gangs", sizes->gcc_gangs);
  put_known (json, "workers", sizes->gcc_workers);
  put_flag (json, "aborts", sizes->gcc_aborts);
  close_bracket (json, '}');
  put_notes (json, &sizes->notes);
  close_bracket (json, '}');
}

static void
put_counts (struct json_stream *json, const struct wf_counts *counts)
{
  open_bracket (json, "counts", '{');
  put_count (json, "bytes_read", counts->bytes_read);
  put_count (json, "bytes_written", counts->bytes_written);
  put_count (json, "memory_sectors", counts->memory_sectors);
  put_count (json, "flops", counts->flops);
  put_real (json, "lane_use",
            (double) counts->lane_instructions / WF_WARP_SIZE
                / (double) counts->warp_instructions);
  put_count (json, "warp_instructions", counts->warp_instructions);
  put_count (json, "longest_path_steps", counts->longest_path_steps);
  put_count (json, "atomics", counts->atomics);
  close_bracket (json, '}');
}

static void
put_pass (struct json_stream *json, const struct wf_report_pass *pass)
{
  open_bracket (json, NULL, '{');
  put_string (json, "name", pass->name);
  put_flag (json, "applied", !pass->reason);
  put_string (json, "reason", pass->reason);
  put_string (json, "text", pass->text);
  put_place (json, pass->source);
  close_bracket (json, '}');
}

static void
put_kernel (struct json_stream *json, const struct wf_report *report,
            const struct wf_report_kernel *kernel)
{
  char limit[WF_LIMIT_TEXT_SIZE];

  open_bracket (json, NULL, '{');
  put_string (json, "name", kernel->name);
  put_string (json, "function", kernel->function);
  put_place (json, kernel->source);
  put_string (json, "model", kernel->openmp ? "OpenMP" : "OpenACC");
  put_count (json, "device_index", kernel->device);
  put_flag (json, "several_devices", kernel->several_devices);
  put_count (json, "registers", kernel->registers);
  put_count (json, "static_shared", kernel->static_shared);
  put_count (json, "launches", wf_report_launches (kernel));
  put_geometry (json, wf_report_usual_sizes (kernel));
  put_real (json, "seconds", kernel->seconds);
  if (kernel->has_counts)
    put_counts (json, &kernel->counts);
  else
    put_word (json, "counts", "null");
  put_real (json, "bandwidth_share",
            wf_report_bandwidth_share (report, kernel));

  open_bracket (json, "advice", '[');
  for (size_t i = 0; i < kernel->advice_count; i++)
    {
      open_bracket (json, NULL, '{');
      put_string (json, "kind", kernel->advice[i].kind);
      put_string (json, "text", kernel->advice[i].text);
      put_place (json, kernel->advice[i].source);
      put_real (json, "saving",
                kernel->advice[i].saving > 0 ? kernel->advice[i].saving : NAN);
      close_bracket (json, '}');
    }
  close_bracket (json, ']');
  wf_limit_text (report, kernel, limit);
  put_string (json, "limit", kernel->advice_count ? NULL : limit);

  open_bracket (json, "passes", '[');
  for (size_t i = 0; i < kernel->pass_count; i++)
    put_pass (json, &kernel->passes[i]);
  close_bracket (json, ']');

  open_bracket (json, "sizes", '[');
  for (size_t i = 0; i < kernel->size_count; i++)
    put_sizes (json, &kernel->sizes[i]);
  close_bracket (json, ']');
  put_notes (json, &kernel->notes);
  close_bracket (json, '}');
}

static void
put_copies (struct json_stream *json, const char *key,
            const struct wf_report_copies *copies)
{
  open_bracket (json, key, '{');
  put_count (json, "count", copies->count);
  put_count (json, "bytes", copies->bytes);
  put_real (json, "seconds", copies->seconds);
  close_bracket (json, '}');
}

static void
put_both_ways (struct json_stream *json,
               const struct wf_report_transfers *transfers)
{
  put_copies (json, "to_device", &transfers->to_device);
  put_copies (json, "from_device", &transfers->from_device);
}

static void
put_transfer_finding (struct json_stream *json,
                      const struct wf_transfer_finding *finding)
{
  char text[WF_TRANSFER_TEXT_SIZE];

  wf_transfer_finding_text (finding, text);
  open_bracket (json, NULL, '{');
  put_string (json, "kind", wf_transfer_kind_name (finding->kind));
  put_string (json, "text", text);
  put_string (json, "kernel", finding->kernel);
  put_string (json, "function", finding->function);
  put_place (json, finding->source);
  put_string (json, "model", finding->openmp ? "OpenMP" : "OpenACC");
  put_both_ways (json, &finding->copies);
  put_known (json, "blocks", finding->blocks);
  put_known (json, "block_bytes", finding->block_bytes);
  put_string (json, "variables", finding->variables);
  open_bracket (json, "directive", '{');
  put_place (json, finding->directive);
  close_bracket (json, '}');
  close_bracket (json, '}');
}

static void
put_report (struct json_stream *json, const struct wf_report *report)
{
  open_bracket (json, NULL, '{');
  put_count (json, "version", WF_REPORT_VERSION);
  put_string (json, "program", report->program);
  put_count (json, "processes", report->processes);
  put_real (json, "rank", report->has_rank ? (double) report->rank : NAN);
  if (report->device_count)
    put_device (json, "device", &report->devices[0]);
  else
    put_word (json, "device", "null");

  open_bracket (json, "devices", '[');
  for (size_t i = 0; i < report->device_count; i++)
    put_device (json, NULL, &report->devices[i]);
  close_bracket (json, ']');
  put_real (json, "link_seconds", report->link_seconds);
  put_real (json, "startup_seconds", report->startup_seconds);

  open_bracket (json, "kernels", '[');
  for (size_t i = 0; i < report->kernel_count; i++)
    put_kernel (json, report, &report->kernels[i]);
  close_bracket (json, ']');

  open_bracket (json, "transfers", '{');
  put_both_ways (json, &report->transfers);
  open_bracket (json, "advice", '[');
  for (size_t i = 0; i < report->transfer_finding_count; i++)
    put_transfer_finding (json, &report->transfer_findings[i]);
  close_bracket (json, ']');
  close_bracket (json, '}');

  put_notes (json, &report->notes);
  close_bracket (json, '}');
  fputc ('\n', json->out);
}

bool
wf_report_write_json (FILE *out, const struct wf_report *report)
{
  struct json_stream json = { .out = out, .first = true };

  /* The program's own locale may write numbers with commas.  */
  locale_t plain = newlocale (LC_ALL_MASK, "C", NULL);
  if (!plain)
    return false;

  locale_t own = uselocale (plain);
  put_report (&json, report);
  uselocale (own);
  freelocale (plain);
  return !json.failed;
}
