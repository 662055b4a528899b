/* The part that times the driver itself: its calls, and its links of real
   images with an empty cache of compiled code and with a full one.  */

#include <sys/stat.h>

#include "runner.h"

static const struct link
{
  const char *program, *setting;
} links[] = {
  { .program = "triad-acc" },
  { .program = "triad-omp" },
  { .program = "triad-omp", .setting = "WARPFIT_REWRITE=0" },
  { .program = "libm-omp" },
};

static json_t *calls;
static struct timing cold[COUNT_OF (links)], warm[COUNT_OF (links)];
static size_t links_timed;

static void
time_link (size_t index)
{
  char *folder = text_of ("%s/link-%zu", kit.scratch, index);
  char *cache = text_of ("CUDA_CACHE_PATH=%s", folder);
  struct trial trial = { .program = find_program (links[index].program),
                         .plugin = OURS,
                         .settings = { cache, links[index].setting },
                         .reported = true,
                         .untimed = true };

  mkdir (folder, 0700);
  if (time_program (&trial, &cold[index]))
    time_program (&trial, &warm[index]);
  free (cache);
  free (folder);
}

void
run_driver (void)
{
  if (!time_left ())
    return;

  struct child child = launch_probe ("timings");

  calls = objects_from (&child);
  if (child.status != 0)
    fail_child ("timing the driver's calls", &child);
  child_free (&child);
  for (save (); links_timed < COUNT_OF (links) && time_left (); save ())
    time_link (links_timed++);
}

static void
report_calls (FILE *out)
{
  json_t *call;
  size_t index;

  say (out, "  %-36s %10s %10s %s", "call", "bytes", "us", "(quartiles)");
  json_array_foreach (calls, index, call)
  {
    double bytes, seconds, low, high;
    const char *what;

    if (json_unpack (call, "{ss sF sF sF sF}", "what", &what, "bytes", &bytes,
                     "seconds", &seconds, "lower_quartile", &low,
                     "upper_quartile", &high)
        == 0)
      say (out, "  %-36s %10.0f %10.1f (%.1f-%.1f)", what, bytes, seconds * 1e6,
           low * 1e6, high * 1e6);
    json_object_set_new (call, "simulated", json_boolean (kit.simulated));
  }
}

json_t *
report_driver (FILE *out)
{
  json_t *rows = json_array ();

  say (out, "The driver");
  report_calls (out);
  say (out, "  %-33s %9s %9s %12s", "link of", "cold, ms", "warm, ms",
       "start-up, ms");
  for (size_t i = 0; i < links_timed; i++)
    {
      const char *setting = links[i].setting ? links[i].setting : "";

      if (warm[i].link_seconds > 0)
        say (out, "  %-15s %-17s %9.1f %9.1f %12.1f", links[i].program, setting,
             cold[i].link_seconds * 1e3, warm[i].link_seconds * 1e3,
             warm[i].startup_seconds * 1e3);
      else
        say (out, "  %-15s %-17s not measured", links[i].program, setting);
      json_array_append_new (
          rows,
          json_pack ("{ss ss? sb so so so}", "program", links[i].program,
                     "setting", links[i].setting, "simulated", kit.simulated,
                     "cold_seconds", json_figure (cold[i].link_seconds),
                     "warm_seconds", json_figure (warm[i].link_seconds),
                     "startup_seconds", json_figure (warm[i].startup_seconds)));
    }
  return json_pack ("{sO? so}", "calls", calls, "links", rows);
}
