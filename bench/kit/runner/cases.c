/* The part that runs each known way for a launch to fail, under GCC's plugin
   and under ours.  */

#include <string.h>

#include "../cases/verdict.h"
#include "runner.h"

/* What a GPU has of itself, the simulator must be told.  A GPU ignores
   these.  */
#define HEAVY "WARPFIT_SIM_REGISTERS=90"
#define LITTLE_MEMORY "WARPFIT_SIM_MEMORY=2147483648"

/* A converted kernel has no stacks, and none of the device's libgomp.  */
#define UNCONVERTED "WARPFIT_NO_REWRITE=spmd"

static const struct failure_case
{
  const char *title, *program, *mode;
  const char *settings[3];
} cases[] = {
  { .title = "stacks on a full GPU",
    "stacks-omp",
    "full",
    { LITTLE_MEMORY, UNCONVERTED } },
  { .title = "stacks yield to data",
    "stacks-omp",
    "yield",
    { LITTLE_MEMORY, UNCONVERTED } },
  { .title = "num_workers(32), heavy body", "heavy-body", "", { HEAVY } },
  { .title = "num_workers(32), heavy callee", "heavy-callee", "", { HEAVY } },
  { .title = "num_workers(32), libm callee", "libm-callee", "", { HEAVY } },
  { .title = "libm callee in 32 registers",
    "libm-callee",
    "",
    { HEAVY, "WARPFIT_MAX_REGISTERS=32" } },
  { .title = "num_workers(n), registers", "workers", "registers", { HEAVY } },
  { .title = "num_workers(n), barriers", "workers", "barriers" },
  { .title = "new thread, empty region", "thread-omp", "region" },
  { .title = "new thread, device copy", "thread-omp", "copy" },
  { .title = "many threads", "many-threads-omp", "" },
  { .title = "many threads, unconverted",
    "many-threads-omp",
    "",
    { UNCONVERTED } },
  { .title = "many queues", "queues", "" },
  { .title = "acc_shutdown", "shutdown", "" },
  { .title = "another context", "context-omp", "" },
  { .title = "async launches pile up", "pile", "launches" },
  { .title = "waits pile up", "pile", "waits" },
  { .title = "num_gangs(70000)", "gangs", "" },
};

static struct outcome
{
  const char *verdict; /* Null until it has run.  */
  json_t *evidence;
} outcomes[BUILDS][COUNT_OF (cases)][PLUGINS];

struct child
launch_case (enum plugin plugin, const char *name, const char *mode,
             const char *const *settings)
{
  char *path = text_of ("%s/cases/%s", kit.builds[kit.build].name, name);
  struct child child = launch (
      plugin, false,
      (const char *[]){ path, mode, kit.simulate ? "0.3" : "1.5", NULL },
      (const char *[]){ "WARPFIT_SIM_EXECUTE=device", settings[0],
                        settings[0] ? settings[1] : NULL, NULL });

  free (path);
  return child;
}

static void
run_case (const struct failure_case *which, enum plugin plugin,
          struct outcome *outcome)
{
  struct child child
      = launch_case (plugin, which->program, which->mode, which->settings);
  char *words = last_words (&child);

  if (child.status == CASE_SOUND)
    outcome->verdict = "sound";
  else if (child.status == CASE_CANNOT_TELL)
    outcome->verdict = "unsettled";
  else
    {
      outcome->verdict = "fault";
      if (plugin == OURS)
        fail (which->title, words);
    }
  outcome->evidence = json_text (words);
  free (words);
  child_free (&child);
}

void
run_cases (void)
{
  for (size_t i = 0; i < COUNT_OF (cases) && time_left (); i++)
    {
      for (enum plugin plugin = GCC; plugin < PLUGINS; plugin++)
        run_case (&cases[i], plugin, &outcomes[kit.build][i][plugin]);
      save ();
    }
}

json_t *
report_cases (FILE *out)
{
  json_t *rows = json_array ();

  say (out, "Failure cases, built by %s", kit.builds[kit.build].name);
  for (size_t i = 0;
       i < COUNT_OF (cases) && outcomes[kit.build][i][OURS].verdict; i++)
    {
      json_t *row = json_pack ("{ss sb}", "case", cases[i].title, "simulated",
                               kit.simulated);

      for (enum plugin plugin = GCC; plugin < PLUGINS; plugin++)
        {
          const struct outcome *outcome = &outcomes[kit.build][i][plugin];

          say (out, "  %-30s %-7s %-9s %.100s",
               plugin == GCC ? cases[i].title : "", plugin_names[plugin],
               outcome->verdict, json_string_value (outcome->evidence));
          json_object_set_new (row, plugin_names[plugin],
                               json_pack ("{ss sO}", "verdict",
                                          outcome->verdict, "evidence",
                                          outcome->evidence));
        }
      json_array_append_new (rows, row);
    }
  return rows;
}
