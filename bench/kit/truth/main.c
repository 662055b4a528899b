/* Ask a GPU what is true.  Each probe has a process to itself, since one
   fault on the GPU spoils every later call.

   Usage: truth PROBE [small]  */

#include <error.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../cases/verdict.h"
#include "probe.h"

struct warpfit_device *gpu;
const struct wf_driver *cuda;
bool small_sizes;

void
print_line (json_t *object)
{
  json_dumpf (object, stdout, JSON_COMPACT);
  json_decref (object);
  putchar ('\n');
  fflush (stdout);
}

void
finding (const char *claim, enum verdict verdict, const char *format, ...)
{
  static const char *const words[]
      = { "refuted", "confirmed", "unsettled", "observed" };
  va_list ap;

  va_start (ap, format);
  json_t *evidence = json_vsprintf (format, ap);
  va_end (ap);
  print_line (json_pack ("{ss ss so?}", "claim", claim, "verdict",
                         words[verdict], "evidence", evidence));
}

void
must (CUresult result, const char *what)
{
  if (result != CUDA_SUCCESS)
    error (EXIT_FAILURE, 0, "%s: %s (error %d)", what,
           wf_driver_strerror (cuda, result), (int) result);
}

void
compare (struct comparisons *compared, long ours, long theirs,
         const char *format, ...)
{
  char question[128];
  size_t used;
  va_list ap;

  compared->count++;
  if (ours == theirs)
    return;

  /* Examples from all through a long run tell more than the first few.  */
  compared->wrong++;
  if (compared->wrong > 4 && __builtin_popcountl (compared->wrong) != 1)
    return;
  va_start (ap, format);
  vsnprintf (question, sizeof question, format, ap);
  va_end (ap);
  used = strlen (compared->examples);
  snprintf (compared->examples + used, sizeof compared->examples - used,
            "; %s: ours %ld, the GPU's %ld", question, ours, theirs);
}

void
conclude (const char *claim, const struct comparisons *compared)
{
  finding (claim,
           compared->wrong   ? REFUTED
           : compared->count ? CONFIRMED
                             : UNSETTLED,
           "%lu of %lu differ%s", compared->wrong, compared->count,
           compared->examples);
}

static void
log_message (void *data, enum warpfit_log_level level, const char *message)
{
  (void) data;
  (void) level;
  error (0, 0, "%s", message);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*run) (void);
  } probes[] = {
    { "gpu", probe_gpu },           { "table", probe_table },
    { "guard", probe_guard },       { "calculator", probe_calculator },
    { "errors", probe_errors },     { "modules", probe_modules },
    { "cubins", probe_cubins },     { "grid", probe_grid },
    { "overrun", probe_overrun },   { "local", probe_local },
    { "barriers", probe_barriers }, { "timings", probe_timings },
  };
  static struct warpfit_context *context;
  CUcontext cuda_context;

  if (argc < 2)
    error (2, 0, "usage: %s PROBE [small]", argv[0]);
  small_sizes = argc > 2;
  if (warpfit_context_new (log_message, NULL, &context) != WARPFIT_OK
      || warpfit_device_open (context, 0, &gpu) != WARPFIT_OK)
    return CASE_CANNOT_TELL;
  cuda = gpu->driver;

  /* Unless some process has the driver open, each one may have to wait
     seconds for the GPU to wake.  This one does so until it is killed.  */
  if (strcmp (argv[1], "hold") == 0)
    return pause ();

  for (size_t i = 0; i < COUNT_OF (probes); i++)
    if (strcmp (argv[1], probes[i].name) == 0)
      {
        must (cuda->cuCtxCreate (&cuda_context, 0, gpu->handle),
              "making a context");
        probes[i].run ();
        cuda->cuCtxDestroy (cuda_context);
        return EXIT_SUCCESS;
      }
  error (2, 0, "there is no probe called '%s'", argv[1]);
}
