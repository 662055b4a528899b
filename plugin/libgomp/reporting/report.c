/* Making the report at exit, and writing it where the settings ask.  */

#include "libgomp/reporting/report.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "libgomp/layer.h"
#include "libgomp/reporting/kernels.h"
#include "libgomp/reporting/transfers.h"
#include "libgomp/tuning/store.h"
#include "report/writers.h"
#include "support/text.h"

static struct wf_report report = { .processes = 1 };
static char *file;

/* wf_report_lock guards these.  */
static const char *forwarded_why;
static double overheads[WF_OVERHEADS];

void
wf_report_init (void)
{
  const char *pattern = wf_layer.settings.report_file;

  report.program = program_invocation_short_name;
  wf_report_find_rank (&report);

  /* The first backtrace loads the unwinder, which a copy must not.  */
  backtrace ((void *[1]){ NULL }, 1);
  if (!pattern)
    return;

  char *name = wf_report_file_name (&report, pattern);
  file = name ? wf_absolute_path (name) : NULL;
  if (!file)
    wf_warn ("ignoring WARPFIT_REPORT_FILE: out of memory");
  else if (wf_store_is_file (file))
    {
      wf_warn ("ignoring WARPFIT_REPORT_FILE: '%.1500s' is the profile", file);
      free (file);
      file = NULL;
    }
  free (name);
}

void
wf_report_forwarded (const char *why)
{
  pthread_mutex_lock (&wf_report_lock);
  forwarded_why = why;
  pthread_mutex_unlock (&wf_report_lock);
}

double
wf_report_clock (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return (double) now.tv_sec + 1e-9 * (double) now.tv_nsec;
}

void
wf_report_add_overhead (enum wf_overhead overhead, double start)
{
  double seconds = wf_report_clock () - start;

  pthread_mutex_lock (&wf_report_lock);
  overheads[overhead] += seconds;
  pthread_mutex_unlock (&wf_report_lock);
}

static void
add_notes (const char *why_inactive, const char *no_gpu)
{
  static char note[1200];

  if (why_inactive)
    snprintf (note, sizeof note, "%s", why_inactive);
  else if (forwarded_why)
    snprintf (note, sizeof note,
              "a GPU was left to GCC's plugin, unwatched: %s", forwarded_why);
  else if (!report.kernel_count)
    snprintf (note, sizeof note, "nothing was offloaded: %s",
              no_gpu ? no_gpu : "the program ran no region on a GPU");
  report.notes.lines[0] = *note ? note : NULL;
}

/* Fill the report, or return false if memory ran out.  */

static bool
gather (const char *why_inactive, const char *no_gpu)
{
  if (!wf_kernels_report (&report))
    return false;
  wf_transfers_report (&report);
  add_notes (why_inactive, no_gpu);

  /* What the simulator takes says nothing of a GPU.  */
  bool real = report.device_count && !report.devices[0].simulated;
  report.startup_seconds = real ? overheads[WF_OVERHEAD_STARTUP] : NAN;
  report.link_seconds = real ? overheads[WF_OVERHEAD_LINKING] : NAN;
  wf_report_rank (&report);
  return true;
}

static void
write_text (FILE *out)
{
  if (!report.kernel_count)
    {
      fputs ("warpfit: ", out);
      wf_put_text (out, report.notes.lines[0]);
      fputc ('\n', out);
      return;
    }
  wf_report_write_summary (out, &report, WF_SUMMARY_FINDINGS);
  if (wf_layer.settings.report != WF_REPORT_SUMMARY)
    wf_report_write_table (out, &report);
}

/* Return the report as text, for the caller to free, or null.  */

static char *
make_text (void)
{
  char *text = NULL;
  size_t size;
  FILE *out = open_memstream (&text, &size);

  if (!out)
    return NULL;
  write_text (out);
  if (ferror (out) | fclose (out))
    {
      free (text);
      return NULL;
    }
  return text;
}

/* Tell "warpfit run" that there has been a report.  */

static void
stamp (void)
{
  const char *name = wf_setting ("WARPFIT_REPORT_STAMP");
  int fd = name ? open (name, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;

  if (fd < 0)
    return;
  if (write (fd, "\n", 1) < 0)
    wf_warn ("cannot write to %s: %m", name);
  close (fd);
}

void
wf_report_finish (const char *why_inactive, const char *no_gpu)
{
  bool print = wf_layer.settings.report != WF_REPORT_NONE;

  /* The program's own output comes first.  If that is a closed pipe, flushing
     it ends the process, as exit would.  So the file is written before, unless
     it may be the same stream.  */
  if (file && wf_report_is_stream (file))
    fflush (stdout);

  struct wf_pipe_guard guard = wf_guard_pipes ();
  pthread_mutex_lock (&wf_report_lock);
  bool gathered = gather (why_inactive, no_gpu);
  bool saved = gathered && file && wf_report_save (&report, file);
  int error = gathered ? errno : ENOMEM;
  char *text = gathered && print ? make_text () : NULL;
  pthread_mutex_unlock (&wf_report_lock);
  wf_unguard_pipes (&guard);
  stamp ();

  /* The text goes out in one piece, so that ranks' reports do not mix.  */
  fflush (stdout);
  if (text)
    {
      guard = wf_guard_pipes ();
      fputs (text, stderr);
      wf_unguard_pipes (&guard);
    }
  else if (print)
    wf_warn ("cannot print the report: out of memory");
  free (text);

  errno = error;
  if (file && !saved)
    wf_warn ("cannot write the report to '%.1500s': %m", file);
}
