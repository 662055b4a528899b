/* The part that times each kernel over waves and workers, and writes the table
   that testsuite/warpfit.kit replays.  */

#include <math.h>
#include <string.h>

#include "runner.h"
#include "warpfit.h"

/* A point costs a process, and a slow machine will not get through them all.
   So they come in order of what they tell: the heuristic's own, then one size
   changed at a time, then both.  The smallest grids come early, since they show
   what surplus gangs cost.  Zero stands for the heuristic's value at the large
   size.  Its own point comes twice, since the best of many has more chances to
   be lucky.  */

static const struct point
{
  unsigned workers;
  double waves;
} points[] = {
  { 0, 0 },  { 0, 1 },  { 0, 1.0 / 16 }, { 0, 1.0 / 64 }, { 32, 0 },
  { 0, 16 }, { 8, 0 },  { 0, 4 },        { 4, 0 },        { 0, 0.25 },
  { 0, 0 },  { 0, 64 }, { 16, 0 },       { 0, 0.5 },      { 2, 0 },
  { 0, 2 },  { 1, 0 },  { 4, 1 },        { 32, 1 },       { 4, 16 },
};

/* What each program did at the points that it was run at.  The first is the
   heuristic's.  */

static struct sweep
{
  struct timing timings[COUNT_OF (points)];
  size_t count;
  bool broken;
} sweeps[PROGRAMS];

static struct warpfit_limits limits = { .size = sizeof limits };

/* Return the gangs that DEVICE holds at once of the kernel that had GEOMETRY,
   if each has WORKERS.  */

static double
wave (const struct warpfit_device *device, const struct geometry *geometry,
      unsigned workers)
{
  struct warpfit_kernel kernel = { .size = sizeof kernel,
                                   .registers = geometry->registers,
                                   .static_shared = geometry->shared };
  struct warpfit_occupancy result = { .size = sizeof result };

  warpfit_occupancy_at (device, &kernel, workers * geometry->vector, &result);
  return (double) result.blocks_per_sm * limits.sm_count;
}

static bool
has_sizes (const struct timing *timing, enum size size, unsigned gangs,
           unsigned workers)
{
  return timing->geometry[size].gangs == gangs
         && timing->geometry[size].workers == workers;
}

/* Put in PIN, of SIZE bytes, the setting for POINT of program INDEX.  Return
   false if that point does not apply, cannot launch, or has been run.  */

static bool
pin_for (const struct warpfit_device *device, size_t index, struct point point,
         char *pin, size_t size)
{
  const struct sweep *sweep = &sweeps[index];
  const struct geometry *first = &sweep->timings[0].geometry[LARGE];
  bool open = programs[index].open_workers;

  if (point.workers && !open)
    return false;
  if (!point.workers)
    point.workers = first->workers;
  if (point.waves == 0)
    point.waves = first->gangs / fmax (1, wave (device, first, first->workers));

  unsigned gangs
      = (unsigned) lround (point.waves * wave (device, first, point.workers));
  for (size_t i = 0; i < sweep->count; i++)
    if (has_sizes (&sweep->timings[i], SMALL, gangs, point.workers)
        && has_sizes (&sweep->timings[i], LARGE, gangs, point.workers))
      return false;

  /* With a precision of zero, a zero prints as nothing.  */
  snprintf (pin, size, "WARPFIT_PIN=*=%u:%.0u", gangs,
            open ? point.workers : 0);
  return gangs > 0;
}

/* Time the heuristic's sizes for TRIAL's program, and keep the better time if
   SWEEP has one.  They depend on the trip count, so each size has a process. */

static bool
run_heuristic (struct trial *trial, struct sweep *sweep)
{
  struct timing timing = { 0 };

  for (enum size size = SMALL; size < SIZES; size++)
    {
      trial->first = trial->last = size;
      if (!time_program (trial, &timing))
        return false;
      if (sweep->count > 0)
        timing.seconds[size]
            = fmin (timing.seconds[size], sweep->timings[0].seconds[size]);
    }
  sweep->timings[0] = timing;
  sweep->count += sweep->count == 0;
  return true;
}

static bool
is_converted (const struct timing *timing)
{
  return strstr (timing->passes, "spmd");
}

/* A converted kernel gets no more blocks than its trip count needs, even if it
   is pinned.  So there too each size has a process, and a pin may come to the
   heuristic's sizes.  */

static bool
run_pinned (struct trial *trial, struct sweep *sweep)
{
  struct timing *timing = &sweep->timings[sweep->count];
  bool converted = is_converted (sweep->timings);

  if (converted && !time_program (trial, timing))
    return false;
  trial->first = converted ? LARGE : SMALL;
  trial->last = LARGE;
  if (!time_program (trial, timing))
    return false;
  if (memcmp (timing->geometry, sweep->timings[0].geometry,
              sizeof timing->geometry)
      == 0)
    {
      if (converted)
        return true;
      fail (trial->program->name,
            "a pin left the heuristic's sizes as they were");
      return false;
    }
  sweep->count++;
  return true;
}

static void
run_point (const struct warpfit_device *device, size_t index,
           struct point point)
{
  struct sweep *sweep = &sweeps[index];
  char pin[64] = "WARPFIT_PIN=";
  bool pinned = point.workers || point.waves > 0;
  struct trial trial = { .program = &programs[index],
                         .plugin = OURS,
                         .settings = { pin },
                         .reported = true };

  /* A program that hangs would do so again, and take the others' time.  */
  if (sweep->broken || programs[index].unswept
      || (pinned && !pin_for (device, index, point, pin, sizeof pin))
      || !time_left ())
    return;
  sweep->broken
      = !(pinned ? run_pinned (&trial, sweep) : run_heuristic (&trial, sweep));
  save ();
}

void
run_sweep (void)
{
  struct warpfit_context *context = NULL;
  struct warpfit_device *device = NULL;

#define LIMIT(name) #name, &limits.name
  if (json_unpack (kit.gpu, "{si si si si si si si}", LIMIT (major),
                   LIMIT (minor), LIMIT (sm_count), LIMIT (warps_per_sm),
                   LIMIT (blocks_per_sm), LIMIT (regs_per_sm),
                   LIMIT (smem_per_sm))
          != 0
      || warpfit_context_new (NULL, NULL, &context) != WARPFIT_OK
      || warpfit_device_from_limits (context, &limits, &device) != WARPFIT_OK)
    fail ("finding the size of a wave", "the GPU's limits are not known");
#undef LIMIT

  for (size_t point = 0; device && point < COUNT_OF (points); point++)
    for (size_t i = 0; i < PROGRAMS; i++)
      run_point (device, i, points[point]);
  warpfit_device_free (device);
  warpfit_context_free (context);
}

static const struct timing *
best_timing (const struct sweep *sweep, enum size size)
{
  const struct timing *best = sweep->timings;

  for (size_t i = 1; i < sweep->count; i++)
    if (sweep->timings[i].seconds[size] < best->seconds[size])
      best = &sweep->timings[i];
  return best;
}

double
best_swept (size_t index, enum size size)
{
  const struct sweep *sweep = &sweeps[index];

  return sweep->count > 1 && !sweep->broken
             ? best_timing (sweep, size)->seconds[size]
             : 0;
}

/* Return the name of the rules that gave PROGRAM the sizes of TIMING.  */

static const char *
model_name (const struct program *program, const struct timing *timing)
{
  if (is_converted (timing))
    return "spmd";
  return program->openmp ? "openmp" : "openacc";
}

/* Write the points of program INDEX at SIZE to TABLE, and return them.  */

static json_t *
list_points (FILE *table, size_t index, enum size size)
{
  const struct program *program = &programs[index];
  json_t *list = json_array ();
  uint32_t packable = strstr (sweeps[index].timings->passes, "pack")
                          ? WARPFIT_SHAPE_PACKABLE
                          : 0;

  for (size_t i = 0; i < sweeps[index].count; i++)
    {
      const struct timing *timing = &sweeps[index].timings[i];
      const struct geometry *at = &timing->geometry[size];

      fprintf (
          table, "%s\t%s\t%s\t%u\t%u\t%u\t%u\t%u\t%u\t%.6e\t%.0f\t%u\t%u\n",
          program->name, size_names[size], model_name (program, timing),
          at->registers, at->shared, program->open_workers, at->gangs,
          at->workers, at->vector, timing->seconds[size],
          timing->iterations[size], program->levels, program->flags | packable);
      json_array_append_new (
          list, json_pack ("{sI sI sf}", "gangs", (json_int_t) at->gangs,
                           "workers", (json_int_t) at->workers, "seconds",
                           timing->seconds[size]));
    }
  return list;
}

static FILE *
begin_table (char **text, size_t *size)
{
  FILE *table = open_memstream (text, size);
  const char *name = json_string_value (json_object_get (kit.gpu, "name"));

  if (!table)
    abort ();
  fprintf (table,
           "# card\t%s\n# simulated\t%d\n"
           "# limits\t%u\t%u\t%u\t%u\t%u\t%u\t%u\n"
           "program\tsize\tmodel\tregisters\tshared\topen_workers\tgangs\t"
           "workers\tvector\tseconds\titerations\tlevels\tflags\n",
           name ? name : "unknown", kit.simulated, limits.major, limits.minor,
           limits.sm_count, limits.warps_per_sm, limits.blocks_per_sm,
           limits.regs_per_sm, limits.smem_per_sm);
  return table;
}

json_t *
report_sweep (FILE *out)
{
  json_t *rows = json_array ();
  double worst = 0;
  bool missing = false;
  char *text;
  size_t length;
  FILE *table = begin_table (&text, &length);

  say (out, "Sweep, in gangs x workers; sweep.tsv has every point");
  say (out, "  %-15s %-5s %6s %12s %12s %10s %10s", "program", "size", "points",
       "heuristic", "best", "best, us", "over best");
  for (enum size size = SMALL; size < SIZES; size++)
    for (size_t i = 0; i < PROGRAMS; i++)
      {
        const struct sweep *sweep = &sweeps[i];
        const struct timing *first = sweep->timings;
        const struct timing *best = best_timing (sweep, size);

        missing |= best_swept (i, size) == 0 && !programs[i].unswept;
        if (sweep->count == 0)
          continue;

        double over = first->seconds[size] / best->seconds[size];
        worst = fmax (worst, over);
        say (out, "  %-15s %-5s %6zu %7u x %-2u %7u x %-2u %10.1f %10.2f",
             programs[i].name, size_names[size], sweep->count,
             first->geometry[size].gangs, first->geometry[size].workers,
             best->geometry[size].gangs, best->geometry[size].workers,
             best->seconds[size] * 1e6, over);
        json_array_append_new (
            rows, json_pack ("{ss ss sb so so}", "program", programs[i].name,
                             "size", size_names[size], "simulated",
                             kit.simulated, "over_best", json_figure (over),
                             "points", list_points (table, i, size)));
      }
  fclose (table);
  write_output ("sweep.tsv", text);
  free (text);
  return json_pack ("{so so}", "rows", rows, "target",
                    judge (out, "the heuristic within 10% of the best",
                           !missing || worst > 1.1, worst <= 1.1));
}
