/* The parts that ask the GPU what is true.  */

#include <string.h>

#include "../cases/verdict.h"
#include "runner.h"

static json_t *truths, *hazards;

struct child
launch_probe (const char *name)
{
  /* The simulator then gives each kernel as many as its .maxnreg allows.  */
  const char *registers = "WARPFIT_SIM_REGISTERS=255";

  return launch (GCC, false,
                 (const char *[]){ "bin/truth", name,
                                   kit.simulate ? "small" : NULL, NULL },
                 (const char *[]){ kit.simulate ? registers : NULL, NULL });
}

void
run_gpu (void)
{
  launch_in_background ((const char *[]){ "bin/truth", "hold", NULL });

  struct child child = launch_probe ("gpu");
  json_t *objects = objects_from (&child);

  kit.gpu = json_incref (json_array_get (objects, 0));
  kit.simulated |= json_is_true (json_object_get (kit.gpu, "simulated"));

  const char *name = json_string_value (json_object_get (kit.gpu, "name"));
  if (name && !kit.simulate && is_known_gpu (name, false))
    kit.model = name;
  if (!kit.gpu)
    fail_child ("describing the GPU", &child);

  /* Every other child would only say the same.  */
  if (child.status == CASE_CANNOT_TELL)
    kit.deadline = 0;
  json_decref (objects);
  child_free (&child);
}

static double
gpu_number (const char *key)
{
  return json_number_value (json_object_get (kit.gpu, key));
}

json_t *
report_gpu (FILE *out)
{
  const char *name = json_string_value (json_object_get (kit.gpu, "name"));
  int driver = (int) gpu_number ("driver");

  if (kit.simulated)
    say (out, "No GPU ran this.  Times and findings are the simulator's own, "
              "and show only that the kit works.");
  if (!name)
    return json_null ();
  say (out, "%s: capability %.0f.%.0f, %.0f SMs, %.1f GiB, CUDA driver %d.%d",
       name, gpu_number ("major"), gpu_number ("minor"),
       gpu_number ("sm_count"), gpu_number ("memory") / 0x1p30, driver / 1000,
       driver % 1000 / 10);
  say (out, "A copy within the GPU moves %.0f GB/s, read and written.",
       gpu_number ("copy_bandwidth") / 1e9);
  return json_incref (kit.gpu);
}

/* Add the findings of the probe NAME to FINDINGS.  If warpfit's answers
   DEPEND on them, one that is refuted is a failure.  */

static void
probe (json_t *findings, const char *name, bool depend)
{
  if (!time_left ())
    return;

  struct child child = launch_probe (name);
  json_t *objects = objects_from (&child), *finding;
  size_t index;

  json_array_foreach (objects, index, finding)
  {
    const char *claim, *verdict, *evidence;

    if (json_unpack (finding, "{ss ss ss}", "claim", &claim, "verdict",
                     &verdict, "evidence", &evidence)
        != 0)
      continue;
    json_object_set_new (finding, "simulated", json_boolean (kit.simulated));
    json_array_append (findings, finding);
    if (depend && strcmp (verdict, "refuted") == 0)
      fail (claim, "refuted");
  }
  if (child.status != 0 || json_array_size (objects) == 0)
    fail_child (name, &child);
  json_decref (objects);
  child_free (&child);
  save ();
}

void
run_truth (void)
{
  truths = json_array ();
  probe (truths, "table", true);
  probe (truths, "calculator", true);
  probe (truths, "guard", true);
  probe (truths, "barriers", false);
  probe (truths, "errors", false);
  probe (truths, "modules", false);
  probe (truths, "cubins", false);
}

/* Record what the program NAME does under GCC's plugin, which answers the
   QUESTION.  It may well crash.  */

static void
observe (const char *question, const char *name)
{
  if (!time_left ())
    return;

  /* Only the newer GCC has indirect calls.  */
  kit.build = kit.build_count - 1;

  struct child child = launch_case (GCC, name, "", (const char *[]){ NULL });
  char *words = last_words (&child);

  json_array_append_new (
      hazards,
      json_pack ("{ss ss so sb}", "claim", question, "verdict",
                 child.status == CASE_CANNOT_TELL ? "unsettled" : "observed",
                 "evidence", json_text (words), "simulated", kit.simulated));
  free (words);
  child_free (&child);
  save ();
}

/* These may fault, hang or fill the GPU, so they come last.  */

void
run_hazards (void)
{
  hazards = json_array ();
  probe (hazards, "grid", true);
  probe (hazards, "overrun", false);
  observe ("indirect calls from every block of a first kernel", "indirect-omp");
  probe (hazards, "local", false);
  observe ("raising the thread count above the warps launched",
           "thread-limit-omp");
}

static json_t *
report_findings (FILE *out, const char *title, json_t *findings)
{
  json_t *finding;
  size_t index;

  say (out, "%s", title);
  json_array_foreach (findings, index, finding)
  {
    const char *verdict
        = json_string_value (json_object_get (finding, "verdict"));

    say (out, "  %-9s  %s: %.240s",
         strcmp (verdict, "refuted") == 0 ? "REFUTED" : verdict,
         json_string_value (json_object_get (finding, "claim")),
         json_string_value (json_object_get (finding, "evidence")));
  }
  return json_incref (findings);
}

json_t *
report_truth (FILE *out)
{
  return report_findings (out, "Truth", truths);
}

json_t *
report_hazards (FILE *out)
{
  return report_findings (out, "Hazards", hazards);
}
