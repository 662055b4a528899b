/* The part that runs each program's device code once on the GPU and once on
   the simulator's executor, and compares what they give.  */

#include "runner.h"

static struct pair
{
  struct timing on_gpu, simulated;
  bool has_both;
} pairs[BUILDS][PROGRAMS];

/* Run PROGRAM for one step on both, and return whether its own check passed on
   both.  The simulator is told the GPU's model and the kernel's registers, so
   that it should be given the same sizes.  */

static bool
run_pair (const struct program *program, struct pair *pair)
{
  struct trial trial = { .program = program,
                         .plugin = OURS,
                         .settings = { "WARPFIT_SIM_EXECUTE=device" },
                         .reported = true,
                         .untimed = true };

  if (!time_program (&trial, &pair->on_gpu))
    return false;

  char *registers = text_of ("WARPFIT_SIM_REGISTERS=%u",
                             pair->on_gpu.geometry[SMALL].registers);
  trial.settings[1] = registers;
  trial.on_simulator = true;

  bool passed = time_program (&trial, &pair->simulated);
  free (registers);
  return passed;
}

void
run_executor (void)
{
  for (size_t i = 0; i < PROGRAMS && time_left (); i++)
    {
      struct pair *pair = &pairs[kit.build][i];

      pair->has_both = run_pair (&programs[i], pair);
      save ();
    }
}

json_t *
report_executor (FILE *out)
{
  json_t *rows = json_array ();

  say (out, "The executor, as %s, beside the GPU; built by %s", kit.model,
       kit.builds[kit.build].name);
  say (out, "  %-15s %12s %12s  %s", "program", "on the GPU", "simulated",
       "results");
  for (size_t i = 0; i < PROGRAMS; i++)
    {
      const struct pair *pair = &pairs[kit.build][i];
      const struct geometry *real = &pair->on_gpu.geometry[SMALL];
      const struct geometry *played = &pair->simulated.geometry[SMALL];
      bool identical = pair->on_gpu.digest == pair->simulated.digest;

      if (!pair->has_both)
        continue;

      /* The driver may fuse a product and a sum, and orders atomics freely.  */
      say (out, "  %-15s %7u x %-2u %7u x %-2u  %s", programs[i].name,
           real->gangs, real->workers, played->gangs, played->workers,
           identical ? "the same bits" : "both right, rounded differently");
      json_array_append_new (
          rows, json_pack ("{ss sb sb sb}", "program", programs[i].name,
                           "simulated", kit.simulated, "same_sizes",
                           real->gangs == played->gangs
                               && real->workers == played->workers,
                           "same_bits", identical));
    }
  return rows;
}
