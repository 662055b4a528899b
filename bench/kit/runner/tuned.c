/* The part that times each program with the tuner on, to be compared with the
   best point of the sweep.  */

#include <math.h>

#include "runner.h"

enum
{
  /* The tuner means to settle within 50 launches.  */
  WARM_STEPS = 100
};

static struct timing timings[PROGRAMS][SIZES];

/* Each size has a process and a profile to itself, or the tuner would see work
   that changes. The large ones tell more, and come first.  */

void
run_tuned (void)
{
  for (int size = LARGE; size >= SMALL; size--)
    for (size_t i = 0; i < PROGRAMS && time_left (); i++)
      {
        if (programs[i].unswept)
          continue;

        /* One step of a time loop is launches enough.  */
        char *profile = text_of ("WARPFIT_PROFILE=%s/%s-%s", kit.scratch,
                                 programs[i].name, size_names[size]);
        struct trial trial = {
          .program = &programs[i],
          .plugin = OURS,
          .settings = { "WARPFIT_TUNE=1", profile },
          .first = size,
          .last = size,
          .warm_steps = programs[i].kind == CLASS_LAUNCHES ? 1 : WARM_STEPS,
          .reported = true,
        };

        time_program (&trial, &timings[i][size]);
        free (profile);
        save ();
      }
}

json_t *
report_tuned (FILE *out)
{
  json_t *rows = json_array ();
  double worst = 0;
  bool missing = false;

  say (out, "Tuned, against the best point of the sweep");
  say (out, "  %-15s %-5s %12s %10s %10s", "program", "size", "sizes",
       "tuned, us", "over best");
  for (enum size size = SMALL; size < SIZES; size++)
    for (size_t i = 0; i < PROGRAMS; i++)
      {
        const struct geometry *sizes = &timings[i][size].geometry[size];
        double seconds = timings[i][size].seconds[size];
        double best = best_swept (i, size);
        double over = best > 0 ? seconds / best : 0;
        char figure[32] = "-";

        missing |= over == 0 && !programs[i].unswept;
        if (seconds == 0)
          continue;
        if (over > 0)
          snprintf (figure, sizeof figure, "%.2f", over);
        worst = fmax (worst, over);
        say (out, "  %-15s %-5s %7u x %-2u %10.1f %10s", programs[i].name,
             size_names[size], sizes->gangs, sizes->workers, seconds * 1e6,
             figure);
        json_array_append_new (
            rows,
            json_pack ("{ss ss sb sI sI sf so}", "program", programs[i].name,
                       "size", size_names[size], "simulated", kit.simulated,
                       "gangs", (json_int_t) sizes->gangs, "workers",
                       (json_int_t) sizes->workers, "seconds", seconds,
                       "over_best", json_figure (over)));
      }

  /* The rest of a sweep might have found better.  */
  kit.whole &= part_is_whole ("sweep");
  return json_pack ("{so so}", "rows", rows, "target",
                    judge (out, "each of these within 3% of the best",
                           !missing || worst > 1.03, worst <= 1.03));
}
