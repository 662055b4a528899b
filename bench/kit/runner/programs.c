/* The timed programs, and how one is run.  */

#include <string.h>
#include <unistd.h>

#include "runner.h"
#include "warpfit.h"

/* The working directory is the scratch folder.  */
#define REPORT_FILE "report.json"

#define GANG WARPFIT_LEVEL_GANG
#define WORKER WARPFIT_LEVEL_WORKER
#define VECTOR WARPFIT_LEVEL_VECTOR
#define SHORT WARPFIT_SHAPE_SHORT_STEPS
#define SUM (SHORT | WARPFIT_SHAPE_ATOMIC_FINISH)
#define LANES (GANG | WORKER | VECTOR)
#define OPENMP CLASS_OPENMP, .openmp = true, .open_workers = true
#define PLAIN CLASS_GANGS, GANG | VECTOR
#define NESTED CLASS_WORKERS, GANG | WORKER, .open_workers = true

/* The set and its classes were fixed before any was timed on a GPU.  Drop
   none for its result.  Those that tell most come first.  */

const struct program programs[PROGRAMS] = {
  { .name = "triad-omp", OPENMP, .levels = LANES, .form = true },
  { .name = "triad-acc", PLAIN, SHORT, .form = true },
  { .name = "dot-omp", OPENMP, .levels = LANES, SUM, .form = true },
  { .name = "dot-acc", PLAIN, SUM, .form = true },
  { .name = "jacobi2d", NESTED },
  { .name = "timeloop", CLASS_LAUNCHES, GANG | VECTOR, SHORT },
  { .name = "stencil-omp", OPENMP, .levels = LANES, .form = true },
  { .name = "matmul-omp", OPENMP, .levels = LANES, .form = true },
  { .name = "rows-omp", OPENMP, .levels = GANG, .form = true },
  { .name = "libm-omp", OPENMP, .form = true, .unswept = true },
  { .name = "extremes-omp", OPENMP, .form = true, .unswept = true },
  { .name = "normalize-omp", OPENMP, .form = true, .unswept = true },
  { .name = "bins-omp", OPENMP, .form = true, .unswept = true },
  { .name = "triad-simd", OPENMP, .form = true, .unswept = true },
  { .name = "dot-simd", OPENMP, .form = true, .unswept = true },
  { .name = "stencil-simd", OPENMP, .form = true, .unswept = true },
  { .name = "triad-loop", OPENMP, .form = true, .unswept = true },
  { .name = "stencil-acc", PLAIN, .form = true, .unswept = true },
  { .name = "matmul-acc", PLAIN, .form = true, .unswept = true },
  { .name = "libm-acc", PLAIN, .form = true, .unswept = true },
  { .name = "extremes-acc", PLAIN, .form = true, .unswept = true },
  { .name = "nest", CLASS_SHAPES, GANG, .open_workers = true },
  { .name = "jacobi3d", NESTED },
  { .name = "spmv", NESTED },
  { .name = "lattice", NESTED, .varied = true, .register_cap = 64 },
  { .name = "mesh", PLAIN, .varied = true },
  { .name = "transpose", NESTED },
  { .name = "matmul-fortran", OPENMP, .unswept = true },
  { .name = "nbody", PLAIN },
  { .name = "timeloop-async", CLASS_LAUNCHES, GANG | VECTOR, SHORT },
  { .name = "short", CLASS_SHAPES, GANG | VECTOR, SHORT },
  { .name = "short-sum", CLASS_SHAPES, GANG | VECTOR, SUM, .varied = true },
  { .name = "bare-omp", CLASS_SHAPES, .openmp = true, .unswept = true },
};

/* The iterations of a trial with odd sizes.  The last is several waves of any
   GPU's threads, and ends in a block that has gangs to spare.  It is left out
   on the simulator.  */

static const long odd_counts[] = { 0, 1, 31, 33, 129, 1000, 9001, 1500033 };

enum
{
  ITERATION_BYTES = 24
};

const char *const size_names[SIZES] = { "small", "large" };

const struct program *
find_program (const char *name)
{
  for (size_t i = 0; i < PROGRAMS; i++)
    if (strcmp (programs[i].name, name) == 0)
      return &programs[i];
  abort ();
}

/* The small size takes less time than a launch.  The large one is several
   times any GPU's cache, yet quick for the host to fill and check, and leaves
   a small GPU room for OpenMP's stacks.  */

long
size_in_bytes (enum size size)
{
  json_t *available = json_object_get (kit.gpu, "free_memory");
  long bytes = 512 << 20;

  if (kit.simulate)
    return size == SMALL ? 64 << 10 : 1 << 20;
  if (size == SMALL)
    return 256 << 10;
  while (bytes > 16 << 20 && available
         && bytes > json_integer_value (available) / 8)
    bytes /= 2;
  return bytes;
}

/* Store the passes that applied to KERNEL, of a report, in TIMING.  Return what
   is wrong with them, or null.  */

static const char *
read_passes (const json_t *kernel, struct timing *timing)
{
  char *list = timing->passes;
  json_t *pass;
  size_t index;

  *list = '\0';
  json_array_foreach (json_object_get (kernel, "passes"), index, pass)
  {
    const char *name = json_string_value (json_object_get (pass, "name"));
    const char *reason = json_string_value (json_object_get (pass, "reason"));
    size_t used = strlen (list);

    /* The kernel ran as GCC wrote it, so its figures are not the passes'.  */
    if (reason && strcmp (reason, "not_linked") == 0)
      return "the driver would not link the changed code";
    if (name && !reason)
      snprintf (list + used, sizeof timing->passes - used, "%s%s",
                used ? "," : "", name);
  }
  return NULL;
}

/* Store what warpfit's REPORT says of the one kernel of TRIAL.  Return what is
   wrong with it, or null.  */

static const char *
read_report (const json_t *report, const struct trial *trial,
             struct timing *timing)
{
  json_t *kernel = json_array_get (json_object_get (report, "kernels"), 0);
  struct geometry geometry;

  if (json_unpack (kernel, "{si si si si si}", "registers", &geometry.registers,
                   "static_shared", &geometry.shared, "gangs", &geometry.gangs,
                   "workers", &geometry.workers, "vector_length",
                   &geometry.vector)
      != 0)
    return "warpfit's report shows no launch";
  for (enum size size = trial->first; size <= trial->last; size++)
    timing->geometry[size] = geometry;
  timing->link_seconds
      = json_number_value (json_object_get (report, "link_seconds"));
  timing->startup_seconds
      = json_number_value (json_object_get (report, "startup_seconds"));
  return read_passes (kernel, timing);
}

/* Store the figures of the harness's line OBJECT, for SIZE.  Return what is
   wrong with it, or null.  */

static const char *
read_figures (json_t *object, enum plugin plugin, enum size size,
              struct timing *timing)
{
  double seconds, traffic, iterations, checked, wrong;
  int layer;

  if (json_unpack (object, "{sF sF sF sF sF sF sb}", "seconds", &seconds,
                   "traffic", &traffic, "iterations", &iterations, "digest",
                   &timing->digest, "checked", &checked, "wrong", &wrong,
                   "layer", &layer)
      != 0)
    return "it gave no figures";
  if (wrong > 0 || checked == 0)
    return "its results are wrong";
  if (layer != (plugin == OURS))
    return "the wrong plugin ran";
  timing->seconds[size] = seconds;
  timing->twin_seconds[size]
      = json_number_value (json_object_get (object, "twin_seconds"));
  timing->traffic[size] = traffic;
  timing->iterations[size] = iterations;
  return NULL;
}

static size_t
size_count (const struct trial *trial)
{
  return trial->odd_sizes ? COUNT_OF (odd_counts) - (kit.simulate != NULL)
                          : trial->last - trial->first + 1;
}

static struct child
launch_trial (const struct trial *trial)
{
  char path[64], warm[16], bytes[COUNT_OF (odd_counts)][24];
  const char *seconds = trial->untimed ? "0" : kit.simulate ? "0.002" : "0.06";
  const char *argv[4 + COUNT_OF (bytes)] = { path, seconds, warm };
  const char *settings[2 + COUNT_OF (trial->settings)]
      = { "WARPFIT_REPORT=untimed", "WARPFIT_REPORT_FILE=" REPORT_FILE };

  snprintf (path, sizeof path, "%s/programs/%s", kit.builds[kit.build].name,
            trial->program->name);
  snprintf (warm, sizeof warm, "%d", trial->warm_steps);
  for (unsigned i = 0; i < size_count (trial); i++)
    {
      snprintf (bytes[i], sizeof *bytes, "%ld",
                trial->odd_sizes ? odd_counts[i] * ITERATION_BYTES
                                 : size_in_bytes (trial->first + i));
      argv[3 + i] = bytes[i];
    }
  memcpy (settings + 2, trial->settings, sizeof trial->settings);
  return launch (trial->plugin, trial->on_simulator, argv,
                 trial->reported ? settings : settings + 2);
}

/* Return the setting that a failure of TRIAL names, or null.  */

static const char *
telling_setting (const struct trial *trial)
{
  const char *const *setting = trial->settings;

  while (*setting
         && (strncmp (*setting, "WARPFIT_", 8) != 0
             || strncmp (*setting, "WARPFIT_SIM_", 12) == 0))
    setting++;
  return *setting;
}

bool
time_program (const struct trial *trial, struct timing *timing)
{
  struct child child = launch_trial (trial);
  json_t *objects = objects_from (&child);
  json_t *report = json_load_file (REPORT_FILE, 0, NULL);
  const char *setting = telling_setting (trial), *wrong = NULL;

  unlink (REPORT_FILE);
  for (unsigned i = 0; i < size_count (trial) && !wrong; i++)
    wrong = read_figures (json_array_get (objects, i), trial->plugin,
                          trial->first + (trial->odd_sizes ? 0 : i), timing);
  if (!wrong && trial->reported)
    wrong = read_report (report, trial, timing);

  char *what = text_of ("%s, plugin %s%s%s%s", trial->program->name,
                        plugin_names[trial->plugin], setting ? ", " : "",
                        setting ? setting : "",
                        trial->on_simulator ? ", on the simulator" : "");
  bool sound = !wrong && child.status == 0;
  if (child.status != 0)
    fail_child (what, &child);
  else if (wrong)
    fail (what, wrong);

  /* A run that failed at one size has no time at any.  */
  for (enum size size = trial->first; size <= trial->last && !sound; size++)
    timing->seconds[size] = timing->twin_seconds[size] = 0;
  free (what);
  json_decref (report);
  json_decref (objects);
  child_free (&child);
  return sound;
}
