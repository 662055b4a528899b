/* The part that times each loop form beside its twin in CUDA C.  The two share
   a process and their data, and take turns to go first.  */

#include <math.h>
#include <unistd.h>

#include "runner.h"

enum
{
  MOST_ROUNDS = 2
};

static struct timing timings[BUILDS][PROGRAMS][MOST_ROUNDS];
static bool has_twins;

void
run_twins (void)
{
  char *path = text_of ("%s/lib/twins.ptx", kit.folder);
  char *setting = text_of ("KIT_TWINS=%s", path);
  bool broken[PROGRAMS] = { 0 };

  has_twins = access (path, R_OK) == 0;
  for (struct rounds rounds = { .most = MOST_ROUNDS };
       has_twins && next_round (&rounds);)
    for (size_t i = 0; i < PROGRAMS; i++)
      if (programs[i].form && !broken[i] && time_left ())
        {
          struct trial trial = {
            .program = &programs[i],
            .plugin = OURS,
            .settings
            = { "WARPFIT_SIM_EXECUTE=device", setting,
                rounds.index % 2 ? "KIT_TWIN_FIRST=1" : "KIT_TWIN_FIRST=0" },
            .last = LARGE,
          };

          broken[i]
              = !time_program (&trial, &timings[kit.build][i][rounds.index]);
          save ();
        }
  free (setting);
  free (path);
}

/* Print the row of program INDEX at SIZE, and add it to ROWS.  Return its speed
   over the twin's, or zero.  */

static double
report_row (FILE *out, json_t *rows, size_t index, enum size size)
{
  const struct timing *rounds = timings[kit.build][index];
  double ours[MOST_ROUNDS], twins[MOST_ROUNDS], ratios[MOST_ROUNDS];
  size_t count = 0;

  for (; count < MOST_ROUNDS && rounds[count].twin_seconds[size] > 0; count++)
    {
      ours[count] = rounds[count].seconds[size];
      twins[count] = rounds[count].twin_seconds[size];
      ratios[count] = twins[count] / ours[count];
    }

  struct spread ratio = spread_of (ratios, count);
  double own = spread_of (ours, count).median;
  double twin = spread_of (twins, count).median;

  if (count)
    say (out, "  %-15s %-5s %9.1f %9.1f %5.0f%% (%.0f-%.0f)",
         programs[index].name, size_names[size], twin * 1e6, own * 1e6,
         ratio.median * 100, ratio.low * 100, ratio.high * 100);
  else
    say (out, "  %-15s %-5s not measured", programs[index].name,
         size_names[size]);
  json_array_append_new (
      rows, json_pack ("{ss ss sb sI so so so so so}", "program",
                       programs[index].name, "size", size_names[size],
                       "simulated", kit.simulated, "rounds", (json_int_t) count,
                       "twin_seconds", json_figure (twin), "seconds",
                       json_figure (own), "ratio", json_figure (ratio.median),
                       "ratio_low", json_figure (ratio.low), "ratio_high",
                       json_figure (ratio.high)));
  return ratio.median;
}

/* The small size shows what libgomp adds to a launch, and has no target.  */

json_t *
report_twins (FILE *out)
{
  json_t *rows = json_array ();
  double worst = INFINITY;
  bool missing = !has_twins;

  say (out, "Beside twins in CUDA C, at %ld MiB and %ld KiB, built by %s",
       size_in_bytes (LARGE) >> 20, size_in_bytes (SMALL) >> 10,
       kit.builds[kit.build].name);
  if (has_twins)
    say (out, "  %-15s %-5s %9s %9s %s", "program", "size", "twin, us",
         "ours, us", "speed (range)");
  else
    say (out, "  This kit has no twins, since it was made without nvcc.");
  for (int size = LARGE; has_twins && size >= SMALL; size--)
    for (size_t i = 0; i < PROGRAMS; i++)
      if (programs[i].form)
        {
          double ratio = report_row (out, rows, i, size);

          missing |= size == LARGE && ratio == 0;
          if (size == LARGE && ratio > 0)
            worst = fmin (worst, ratio);
        }
  return json_pack ("{so so}", "rows", rows, "target",
                    judge (out, "90% of each twin's speed at the large size",
                           !missing || worst < 0.9, worst >= 0.9));
}
