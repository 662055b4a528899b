/* Launches through our plugin against launches through GCC's alone.  Both run
   on the simulator, so counts of calls hold for a GPU, but times are only the
   host's share, and include libgomp's and the simulator's own.  */

#include <error.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "kit/child.h"
#include "bench.h"

#define SUBJECTS "bench/built/"
#define TRACE SUBJECTS "trace"

enum
{
  NO_TARGET = -1
};

struct trial
{
  bool ours;
  const char *subject, *mode;
  int threads, launches;
  const char *figure; /* A line of the subject's output, or a pattern of driver
                         calls.  */
  bool spy;
};

static double
figure_in (const char *output, const char *name)
{
  const char *at = strstr (output, name);

  if (!at)
    error (EXIT_FAILURE, 0, "a subject did not print '%s'", name);
  return strtod (at + strlen (name), NULL);
}

/* Run TRIAL with the further SETTING, which may be null.  */

static struct child
run (const struct trial *trial, const char *setting)
{
  char path[64], threads[16], launches[16];

  snprintf (path, sizeof path, SUBJECTS "%s", trial->subject);
  snprintf (threads, sizeof threads, "%d", trial->threads);
  snprintf (launches, sizeof launches, "%d", trial->launches);

  struct child child = child_run (
      (const char *[]){ path, trial->mode, threads, launches,
                        trial->spy ? "spy" : NULL, NULL },
      (const char *[]){ "LD_PRELOAD=lib/warpfit/simulator/libcuda.so.1",
                        trial->ours ? "LD_LIBRARY_PATH=lib/warpfit"
                                    : "LD_LIBRARY_PATH=lib/warpfit/simulator",
                        "WARPFIT_SIM_DEVICE=h100", "WARPFIT_SIM_QUIET=1",
                        /* Interpreting would dwarf the cost of a launch.  */
                        "WARPFIT_SIM_EXECUTE=host",
                        /* With a toolkit, the simulator would compile.  */
                        "WARPFIT_SIM_REGISTERS=32", setting, NULL },
      120);
  if (child.status != 0)
    error (EXIT_FAILURE, 0, "%s gave status %d:\n%s", path, child.status,
           child.err);
  if ((figure_in (child.out, "layered") != 0) != trial->ours)
    error (EXIT_FAILURE, 0, "%s ran under the wrong plugin", path);
  return child;
}

static double
printed_figure (const void *subject)
{
  const struct trial *trial = subject;
  struct child child = run (trial, NULL);
  double value = figure_in (child.out, trial->figure);

  child_free (&child);
  return value;
}

static double
process_milliseconds (const void *subject)
{
  struct child child = run (subject, NULL);

  child_free (&child);
  return child.cpu_seconds * 1e3;
}

/* Return how many driver calls TRIAL makes that match its
   figure.  */

static long
count_calls (const struct trial *trial)
{
  char *line = NULL;
  size_t size = 0;
  long count = 0;

  unlink (TRACE);
  struct child child = run (trial, "WARPFIT_SIM_TRACE=" TRACE);
  FILE *file = fopen (TRACE, "r");
  if (!file)
    error (EXIT_FAILURE, 0, "the simulator wrote no trace");
  while (getline (&line, &size, file) >= 0)
    count += fnmatch (trial->figure, line, FNM_EXTMATCH) == 0;
  free (line);
  fclose (file);
  unlink (TRACE);
  child_free (&child);
  return count;
}

/* Starting and warming take the same calls in a run of twice the length.  */

static double
calls_per_launch (const void *subject)
{
  const struct trial *trial = subject;
  struct trial twice = *trial;

  twice.launches *= 2;
  return (double) (count_calls (&twice) - count_calls (trial))
         / trial->launches;
}

static struct comparison
against_gcc (measure_fn *measure, struct trial trial, size_t pairs)
{
  struct trial ours = trial;

  ours.ours = true;
  return compare (measure, &trial, &ours, pairs);
}

/* Print a row of counts, of which ours should be at most MOST.  */

static void
print_count (const char *model, const char *work, measure_fn *measure,
             struct trial trial, int most)
{
  struct comparison result = against_gcc (measure, trial, 3);
  char *title = text_of ("%s: %s", model, work);
  char *target = text_of (most ? "at most %d" : "%d", most);

  print_row (title, &result, "", most == NO_TARGET ? NULL : target,
             result.ours <= most);
  free (target);
  free (title);
}

static void
print_warm_launch (const char *model, struct trial trial, int most_calls)
{
  trial.threads = 1;
  trial.figure = "cu*";
  print_count (model, "driver calls", calls_per_launch, trial, most_calls);
  trial.figure = "cu@(Occupancy|Func|DeviceGetAttribute)*";
  print_count (model, "of them, to choose sizes", calls_per_launch, trial, 0);
  trial.figure = "cuMem@(Alloc|Free)*";
  print_count (model, "of them, to allocate or free", calls_per_launch, trial,
               0);

  /* A queue's callback needs memory, which is no part of choosing sizes.  */
  trial.spy = true;
  trial.launches *= 10;
  trial.figure = "allocations";
  print_count (model, "`malloc` calls", printed_figure, trial,
               *trial.mode ? NO_TARGET : 0);
  trial.threads = 8;
  trial.figure = "waits";
  print_count (model, "waits for a lock, 8 threads", printed_figure, trial,
               NO_TARGET);
}

/* The calls that are counted are those that move or wait for something.  */

#define OTHER_CALLS "Launch|Stream|Event|CtxSynchronize"

static void
print_steps (const char *model, const char *subject)
{
  static const struct
  {
    const char *mode, *name, *calls;
    int most;
  } rows[] = {
    { "resident", "resident data", "cu@(Mem|" OTHER_CALLS ")*", 3 },
    { "reduction", "a scalar reduction", "cu@(Mem|" OTHER_CALLS ")*", 4 },
    { "afresh", "an array mapped afresh: copies", "cuMemcpy*", NO_TARGET },
    { "afresh", "an array mapped afresh: others",
      "cu@(Mem@(Alloc|Free|Get)|" OTHER_CALLS ")*", 3 },
    { "afresh", "of those, to allocate or free", "cuMem@(Alloc|Free)*", 0 },
  };
  struct trial trial = { .subject = subject, .threads = 1, .launches = 500 };

  for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
    {
      trial.mode = rows[i].mode;
      trial.figure = rows[i].calls;
      print_count (model, rows[i].name, calls_per_launch, trial, rows[i].most);
    }

  trial.mode = "resident";
  trial.launches = 200000;
  trial.figure = "inside";
  trial.spy = true;

  struct comparison time = against_gcc (printed_figure, trial, 7);
  char *title = text_of ("%s: time in the plugins' own code", model);
  print_row (title, &time, "ns", "under 300 ns", time.ours < 300);
  free (title);
}

static void
print_start (void)
{
  struct trial trial
      = { .subject = "openacc", .mode = "", .threads = 1, .figure = "KiB" };
  struct comparison time = against_gcc (process_milliseconds, trial, 201);
  struct comparison memory = against_gcc (printed_figure, trial, 41);

  print_heading ("A program of one launch", "GCC's plugin", "warpfit");
  print_row ("Whole process", &time, "ms", "under 1 ms more",
             time.extra.median < 1);
  print_row ("Peak resident memory", &memory, "KiB", "under 1 MiB more",
             memory.extra.median < 1024);
  putchar ('\n');
}

/* Compare the FIGURE of a launch in the trial FEW with that in MANY.  OURS
   says under which plugin, and FLAT whether the row has a target.  */

static void
print_scaling (const char *work, struct trial few, struct trial many,
               const char *figure, bool ours, bool flat)
{
  few.figure = many.figure = figure;
  few.ours = many.ours = ours;
  few.spy = many.spy = strcmp (figure, "inside") == 0;
  few.launches = many.launches = 100000;

  struct comparison result = compare (printed_figure, &few, &many, 11);
  print_row (work, &result, "ns", flat ? "flat: 0.8 or more" : NULL,
             result.ratio.median >= 0.8);
}

/* With more kernels, libgomp and the simulator search deeper trees, so there
   the target is for the plugin's own code.  With more threads the cost would
   be in waiting, so there it is for the whole, libgomp's own lock and all.  */

static void
print_scalings (void)
{
  struct trial few = { .subject = "many", .mode = "1000", .threads = 1 };
  struct trial many = { .subject = "many", .mode = "10000", .threads = 1 };
  struct trial one = { .subject = "openacc", .mode = "", .threads = 1 };
  struct trial eight = { .subject = "openacc", .mode = "", .threads = 8 };

  print_heading ("Each launch, on the simulator", "Few", "Many");
  print_scaling ("1,000 and 10,000 kernels: GCC's plugin", few, many,
                 "nanoseconds", false, false);
  print_scaling ("1,000 and 10,000 kernels: warpfit", few, many, "nanoseconds",
                 true, false);
  print_scaling ("1,000 and 10,000 kernels: in warpfit's own code", few, many,
                 "inside", true, true);
  print_scaling ("1 and 8 threads: GCC's plugin", one, eight, "nanoseconds",
                 false, false);
  print_scaling ("1 and 8 threads: warpfit", one, eight, "nanoseconds", true,
                 true);
  putchar ('\n');
}

void
bench_launches (void)
{
  if (access (SUBJECTS "openacc", X_OK) != 0)
    {
      print_heading ("Launches", "GCC's plugin", "warpfit");
      print_absent ("All", "needs an x86-64 GCC that offloads to nvptx");
      return;
    }
  forget_settings ();

  print_heading ("Driver calls in a warm step", "GCC's plugin", "warpfit");
  print_steps ("OpenACC", "steps-openacc");
  print_steps ("OpenMP", "steps-openmp");
  putchar ('\n');

  print_heading ("Each warm launch", "GCC's plugin", "warpfit");
  print_warm_launch (
      "OpenACC",
      (struct trial){ .subject = "openacc", .mode = "", .launches = 2000 }, 5);
  print_warm_launch (
      "OpenACC async",
      (struct trial){ .subject = "openacc", .mode = "async", .launches = 2000 },
      7);

  /* At each of these GCC's plugin allocates a gigabyte of stacks, which takes
     the simulator milliseconds.  */
  print_warm_launch (
      "OpenMP",
      (struct trial){ .subject = "openmp", .mode = "", .launches = 40 }, 5);
  putchar ('\n');
  print_start ();
  print_scalings ();
}
