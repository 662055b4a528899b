/* The part that checks every result of each loop form, as the passes leave it,
   at trip counts on both sides of a warp, a block and a wave.  */

#include "runner.h"

static struct result
{
  const char *verdict; /* Null until it has run.  */
  struct timing timing;
} results[BUILDS][PROGRAMS];

/* A race may not show in the first step.  */

static const char *
check_program (const struct program *program, struct timing *timing)
{
  struct trial trial = { .program = program,
                         .plugin = OURS,
                         .settings = { "WARPFIT_SIM_EXECUTE=device" },
                         .warm_steps = kit.simulate ? 1 : 3,
                         .reported = true,
                         .untimed = true,
                         .odd_sizes = true };

  if (time_program (&trial, timing))
    return "right";
  trial.settings[1] = "WARPFIT_REWRITE=0";
  return time_program (&trial, &(struct timing){ 0 })
             ? "FAILS, but not with the passes off"
             : "FAILS, with the passes off too";
}

void
run_results (void)
{
  for (size_t i = 0; i < PROGRAMS; i++)
    if (programs[i].form && time_left ())
      {
        struct result *result = &results[kit.build][i];

        result->verdict = check_program (&programs[i], &result->timing);
        save ();
      }
}

json_t *
report_results (FILE *out)
{
  json_t *rows = json_array ();
  bool all_right = true;

  say (out, "Results under warpfit, built by %s", kit.builds[kit.build].name);
  say (out, "  %-15s %-22s %9s  %s", "program", "passes", "registers",
       "results");
  for (size_t i = 0; i < PROGRAMS; i++)
    {
      const struct result *result = &results[kit.build][i];
      const char *passes = result->timing.passes;
      unsigned registers = result->timing.geometry[SMALL].registers;

      if (!result->verdict)
        continue;

      bool right = *result->verdict == 'r';
      all_right &= right;
      say (out, "  %-15s %-22s %9u  %s", programs[i].name,
           *passes ? passes : "-", registers, result->verdict);
      json_array_append_new (
          rows,
          json_pack ("{ss sb ss sI sb}", "program", programs[i].name,
                     "simulated", kit.simulated, "passes", passes, "registers",
                     (json_int_t) registers, "right", right));
    }
  return json_pack ("{so so}", "rows", rows, "target",
                    judge (out, "every result is right",
                           json_array_size (rows) > 0, all_right));
}
