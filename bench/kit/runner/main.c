/* The GPU kit's runner: it takes the parts in order, shares the time among
   them, and keeps the results up to date.  run-kit starts it.  */

#include <errno.h>
#include <error.h>
#include <ftw.h>
#include <getopt.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "runner.h"
#include "support/text.h"
#include "warpfit.h"

/* This leaves 20 of the 590 seconds that are promised for killing what hangs,
   and for a slow disk.  */
#define DEFAULT_SECONDS 570

struct kit kit;

/* A part may start children for its share of the time that is left when it
   begins, so what one part does not use passes to the rest.  */

static struct part
{
  const char *name;
  void (*run) (void);
  json_t *(*report) (FILE *);
  double share;
  size_t build;
  bool unwanted, begun, ended, cut_short;
} parts[] = {
  { .name = "card", run_gpu, report_gpu, 1 },
  { .name = "results", run_results, report_results, 0.15 },
  { .name = "twins", run_twins, report_twins, 0.2 },
  { .name = "driver", run_driver, report_driver, 0.1 },
  { .name = "truth", run_truth, report_truth, 0.15 },
  { .name = "speed", run_speed, report_speed, 0.45 },
  { .name = "variants", run_variants, report_variants, 0.35 },
  { .name = "cases", run_cases, report_cases, 0.5 },
  { .name = "newer-results", run_results, report_results, 0.5, .build = 1 },
  { .name = "newer-twins", run_twins, report_twins, 0.5, .build = 1 },
  { .name = "newer-cases", run_cases, report_cases, 0.5, .build = 1 },
  { .name = "newer-speed", run_speed, report_speed, 0.5, .build = 1 },
  { .name = "executor", run_executor, report_executor, 0.3 },
  { .name = "newer-executor", run_executor, report_executor, 0.3, .build = 1 },
  { .name = "tuned", run_tuned, report_tuned, 0.2 },
  { .name = "sweep", run_sweep, report_sweep, 0.95 },
  { .name = "hazards", run_hazards, report_hazards, 0.9, .unwanted = true },
};

static struct part *running;
static json_t *failures;
static double start;
static char *summary;

bool
time_left (void)
{
  running->cut_short |= wall_seconds () >= kit.part_deadline;
  return !running->cut_short;
}

bool
next_round (struct rounds *rounds)
{
  double now = wall_seconds (), last = now - rounds->start;

  /* The first rounds may borrow time from later parts.  There are two, since
     one figure alone has no range.  */
  if (rounds->begun == 0)
    {
      rounds->fair_deadline = kit.part_deadline;
      kit.part_deadline += (kit.deadline - kit.part_deadline) / 2;
    }
  else if (rounds->begun >= (rounds->least ? rounds->least : 2)
           && (rounds->begun == rounds->most || kit.simulate
               || now + last >= rounds->fair_deadline))
    return false;

  rounds->start = now;
  rounds->index = rounds->begun++;
  return time_left ();
}

static struct part *
find_part (const char *name)
{
  for (struct part *part = parts; part < parts + COUNT_OF (parts); part++)
    if (strcmp (part->name, name) == 0)
      return part;
  return NULL;
}

bool
part_is_whole (const char *name)
{
  const struct part *part = find_part (name);

  return part && part->ended && !part->cut_short;
}

void
fail (const char *what, const char *why)
{
  json_array_append_new (failures,
                         json_pack ("{ss ss so?}", "part", kit.part, "what",
                                    what, "why", json_text (why)));
}

static void
report_failures (FILE *out)
{
  size_t index;
  json_t *failure;

  json_array_foreach (failures, index, failure)
  {
    const char *part = "", *what = "", *why = "";

    json_unpack (failure, "{ss ss ss}", "part", &part, "what", &what, "why",
                 &why);
    say (out, "FAILED in %s: %s: %s", part, what, why);
  }
  say (out, "%s after %.0f s.  Failures: %zu.",
       running ? "Still running" : "Finished", wall_seconds () - start,
       json_array_size (failures));
}

void
save (void)
{
  json_t *cut_short = json_array ();
  json_t *results = json_pack (
      "{si ss sb sb sf sO so}", "version", 1, "warpfit", PACKAGE_VERSION,
      "simulated", kit.simulated, "finished", !running, "seconds",
      wall_seconds () - start, "failures", failures, "cut_short", cut_short);
  size_t size;

  free (summary);
  FILE *out = open_memstream (&summary, &size);
  if (!out)
    abort ();
  for (struct part *part = parts; part < parts + COUNT_OF (parts); part++)
    if (part->begun)
      {
        kit.build = part->build;
        kit.whole = part_is_whole (part->name);
        json_object_set_new (results, part->name, part->report (out));
        if (part->cut_short)
          {
            say (out, "This part used up its time before it was done.");
            json_array_append_new (cut_short, json_string (part->name));
          }
        if (ftell (out) > 0)
          putc ('\n', out);
      }
  kit.build = running ? running->build : 0;
  report_failures (out);
  fclose (out);

  char *text = json_dumps (results, JSON_INDENT (1) | JSON_REAL_PRECISION (6));
  if (text)
    write_output ("kit.json", text);
  write_output ("summary.txt", summary);
  free (text);
  json_decref (results);
}

/* Keep only the parts in the list NAMES, and the GPU, which all need.  */

static void
choose_parts (char *names)
{
  struct part *end = parts + COUNT_OF (parts), *part, *last = parts;

  for (part = parts + 1; part < end; part++)
    part->unwanted = true;
  for (char *name; (name = strsep (&names, ","));)
    {
      if (!(part = find_part (name)))
        error (2, 0, "there is no part called '%s'; try --help", name);
      if (part->build >= kit.build_count)
        error (2, 0, "'%s' needs a kit that was made with OFFLOAD_ROOT", name);
      part->unwanted = false;
      last = part > last ? part : last;
    }
  last->share = 0.95;
}

static void
print_message (void *data, enum warpfit_log_level level, const char *message)
{
  (void) data;
  if (level != WARPFIT_LOG_ERROR)
    return;
  fprintf (stderr, "%s: ", program_invocation_name);
  wf_put_text (stderr, message);
  putc ('\n', stderr);
}

bool
is_known_gpu (const char *name, bool complain)
{
  struct warpfit_context *context = NULL;
  struct warpfit_device *device = NULL;
  bool known
      = warpfit_context_new (complain ? print_message : NULL, NULL, &context)
            == WARPFIT_OK
        && warpfit_device_from_name (context, name, &device) == WARPFIT_OK;

  warpfit_device_free (device);
  warpfit_context_free (context);
  return known;
}

static void
print_help (void)
{
  printf (
      "Usage: run-kit [OPTION...]\n"
      "Measure warpfit on this machine's first NVIDIA GPU.\n\n"
      "  --out DIR        a new folder for the results (kit-results)\n"
      "  --seconds N      the time to take at most (%d)\n"
      "  --parts A,B      run only these of results, twins, driver, truth,\n"
      "                   speed, variants, cases, executor, tuned, sweep and\n"
      "                   hazards; newer-results, newer-twins, newer-speed,\n"
      "                   newer-cases and newer-executor use the newer GCC\n"
      "  --simulate GPU   use the simulator, at small sizes\n\n"
      "All parts but hazards run by default, the most telling first.  The\n"
      "last have little time, so give them a run of their own.\n\n"
      "The status is 1 if anything failed.  A missed target of speed is\n"
      "no failure.\n",
      DEFAULT_SECONDS);
  exit (EXIT_SUCCESS);
}

/* Return the folder for the results.  */

static const char *
read_options (int argc, char **argv)
{
  static const struct option options[] = {
    { "out", required_argument, NULL, 'o' },
    { "seconds", required_argument, NULL, 't' },
    { "parts", required_argument, NULL, 'p' },
    { "simulate", required_argument, NULL, 's' },
    { "kit", required_argument, NULL, 'k' },
    { "build", required_argument, NULL, 'b' },
    { "own-libc", no_argument, NULL, 'l' },
    { "help", no_argument, NULL, 'h' },
    { 0 },
  };
  const char *out = "kit-results";
  uint64_t seconds = DEFAULT_SECONDS;

  for (int key; (key = getopt_long (argc, argv, "", options, NULL)) != -1;)
    if (key == 'o')
      out = optarg;
    else if (key == 'p')
      choose_parts (optarg);
    else if (key == 's')
      kit.simulate = optarg;
    else if (key == 'k')
      kit.folder = optarg;
    else if (key == 'b' && kit.build_count < BUILDS)
      kit.builds[kit.build_count++].name = optarg;
    else if (key == 'l' && kit.build_count > 0)
      kit.builds[kit.build_count - 1].own_libc = true;
    else if (key == 'h')
      print_help ();
    else if (key != 't')
      exit (2);
    else if (!wf_parse_u64 (optarg, 86400, &seconds) || seconds == 0)
      error (2, 0, "--seconds takes a whole number from 1 to 86400");
  if (optind < argc)
    error (2, 0, "unexpected argument '%s'; try --help", argv[optind]);
  if (!kit.folder || kit.build_count == 0)
    error (2, 0, "start this program through run-kit");
  if (kit.simulate && !is_known_gpu (kit.simulate, true))
    exit (2);
  kit.simulated = kit.simulate;
  kit.model = kit.simulate ? kit.simulate : "h100";
  kit.deadline = start + (double) seconds;

  /* Compiling an OpenMP image takes seconds.  What takes much longer is hung.
   */
  kit.child_seconds = fmin (30, (double) seconds / 5);
  return out;
}

/* Make a folder for the driver's cache and warpfit's reports, and go into it.
   It is apart from the RESULTS if that can be, since a run that is killed
   leaves it behind.  */

static char *
make_scratch (const char *results)
{
  const char *places[] = { getenv ("TMPDIR"), "/tmp", results };

  for (size_t i = 0; i < COUNT_OF (places); i++)
    if (places[i])
      {
        char *name = text_of ("%s/warpfit-kit-XXXXXX", places[i]);

        if (mkdtemp (name) && chdir (name) == 0)
          {
            free (name);
            return get_current_dir_name ();
          }
        free (name);
      }
  error (2, 0, "cannot make a folder in %s", results);
  abort ();
}

static int
remove_entry (const char *path, const struct stat *status, int kind,
              struct FTW *place)
{
  (void) status;
  (void) kind;
  (void) place;
  return remove (path);
}

/* Show the verdicts of PART at once, since the run may be stopped.  */

static void
show_verdicts (const struct part *part)
{
  char *text;
  size_t size;
  FILE *out = open_memstream (&text, &size);

  if (!out)
    abort ();
  kit.whole = part_is_whole (part->name);
  json_decref (part->report (out));
  fclose (out);
  for (char *rest = text, *line; (line = strsep (&rest, "\n"));)
    if (strncmp (line, "Target: ", 8) == 0)
      fprintf (stderr, "       %s\n", line);
  free (text);
}

int
main (int argc, char **argv)
{
  static char *folder;

  program_invocation_name = (char *) "run-kit";
  start = wall_seconds ();
  failures = json_array ();
  folder = open_output (read_options (argc, argv));

  kit.scratch = make_scratch (folder);
  prepare_environment ();

  for (running = parts; running < parts + COUNT_OF (parts); running++)
    if (!running->unwanted && running->build < kit.build_count && kit.deadline)
      {
        double now = wall_seconds ();

        fprintf (stderr, "%3.0f s: %s\n", now - start, running->name);
        kit.part = running->name;
        kit.part_deadline = now + running->share * (kit.deadline - now);
        kit.build = running->build;
        running->begun = true;
        running->run ();
        running->ended = true;

        /* The simulator has time for all, so there this is a defect.  */
        if (running->cut_short && kit.simulated)
          fail ("finishing", "the time ran out");
        save ();
        show_verdicts (running);
      }
  running = NULL;
  save ();

  nftw (kit.scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  printf ("\n%sThe results are in %s.\n", summary, folder);
  return json_array_size (failures) != 0;
}
