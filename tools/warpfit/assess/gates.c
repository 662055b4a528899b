/* What 'check' fails a kernel for, beside being unable to launch.  */

#include "warpfit/assess/gates.h"

#include <math.h>

#include "warpfit/assess/advice.h"
#include "warpfit/command.h"

/* Return a bit for the kind of each of VERDICT's findings.  */

static uint32_t
finding_kinds (const struct wf_verdict *verdict,
               const struct warpfit_device *device)
{
  const void *mark = wf_mark ();
  struct wf_advice advice[WF_FINDING_KINDS];
  uint32_t kinds = 0;

  for (size_t i = wf_advise (verdict, device, advice); i-- > 0;)
    kinds |= 1u << advice[i].kind;
  wf_release (mark);
  return kinds;
}

static struct wf_baseline
baseline_for (const struct wf_baseline *baseline, const char *device,
              bool only_device)
{
  struct wf_baseline part = wf_baseline_for (baseline, device);

  if (part.count || !baseline->count)
    return part;

  const char *other = baseline->entries[0].device;
  wf_message ("warning: the baseline is for %s, not %s", other, device);
  return only_device ? wf_baseline_for (baseline, other) : part;
}

/* With unknown registers this is an upper bound, so a kernel that falls short
   by it does so with any count.  */

static double
occupancy_of (const struct wf_verdict *verdict)
{
  return verdict->outcome == WF_CANNOT_LAUNCH ? 0 : verdict->at.occupancy;
}

/* Return the occupancy that is held against a minimum.  An OpenMP region with
   no 'parallel' gets few threads because more would be idle, which is no fault
   of its registers or shared memory.  So it is judged by its best block.  */

static double
occupancy_for_minimum (const struct wf_verdict *verdict,
                       const struct warpfit_device *device)
{
  const struct wf_shape *shape = verdict->shape;
  uint32_t blocks;

  if (!shape || !shape->known || !shape->openmp || wf_is_remapped (verdict)
      || shape->levels & WARPFIT_LEVEL_WORKER || verdict->request.workers)
    return occupancy_of (verdict);

  uint32_t threads = wf_calculate_best (device, &verdict->kernel, 0, &blocks);
  return wf_occupancy (device, &verdict->kernel, threads).occupancy;
}

static void
list_gone (struct wf_gate_results *results, const struct wf_baseline *baseline,
           const struct wf_assessment *assessment)
{
  bool *paired = wf_alloc (baseline->count, sizeof *paired);

  for (size_t i = 0; i < assessment->count; i++)
    if (results->each[i].earlier)
      paired[results->each[i].earlier - baseline->entries] = true;
  results->gone = wf_alloc (baseline->count, sizeof (void *));
  for (size_t i = 0; i < baseline->count; i++)
    if (!paired[i]
        && wf_inputs_want (&assessment->inputs, baseline->entries[i].name))
      results->gone[results->gone_count++] = &baseline->entries[i];
}

static void
compare (struct wf_gate_results *results, const struct wf_baseline *baseline,
         const struct wf_assessment *assessment, const bool *serial,
         double tolerance)
{
  const struct wf_baseline_entry **partners = wf_baseline_pair (
      baseline, assessment->verdicts, serial, assessment->count);
  bool compared = false;

  for (size_t i = 0; i < assessment->count; i++)
    {
      const struct wf_verdict *verdict = &assessment->verdicts[i];
      const struct wf_baseline_entry *earlier = partners[i];
      struct wf_gate_result *gate = &results->each[i];
      double occupancy = occupancy_of (verdict);

      results->unpaired += !earlier;
      if (!earlier)
        continue;
      gate->earlier = earlier;
      gate->lost = earlier->occupancy - occupancy > WF_ROUNDING;
      gate->lost_too_much
          = earlier->occupancy - occupancy > tolerance + WF_ROUNDING;
      gate->became_serial = serial[i] && !earlier->serial;
      compared |= !isnan (earlier->occupancy);
    }
  if (!compared && assessment->count)
    wf_message ("warning: the baseline has no occupancy for any of these "
                "kernels");
  list_gone (results, baseline, assessment);
}

struct wf_gate_results
wf_apply_gates (const struct wf_gates *gates,
                const struct wf_assessment *assessment, bool only_device)
{
  struct wf_gate_results results
      = { .each = wf_alloc (assessment->count, sizeof *results.each) };
  bool *serial = wf_alloc (assessment->count, sizeof *serial);

  for (size_t i = 0; i < assessment->count; i++)
    {
      const struct wf_verdict *verdict = &assessment->verdicts[i];
      uint32_t kinds = gates->fail_on || gates->baseline
                           ? finding_kinds (verdict, assessment->device)
                           : 0;

      serial[i] = kinds & 1u << WF_FINDING_SERIAL;
      results.each[i].failed_on = kinds & gates->fail_on;
      for (enum wf_finding_kind kind = 0; kind < WF_FINDING_KINDS; kind++)
        if (gates->fail_on & ~kinds & 1u << kind
            && wf_why_undecided (kind, verdict, assessment->device))
          results.each[i].undecided |= 1u << kind;
      results.each[i].below
          = verdict->outcome != WF_CANNOT_LAUNCH
            && gates->least_occupancy
                       - occupancy_for_minimum (verdict, assessment->device)
                   > WF_ROUNDING;
    }
  if (gates->baseline)
    {
      struct wf_baseline part = baseline_for (
          gates->baseline, assessment->device->name, only_device);

      compare (&results, &part, assessment, serial, gates->tolerance);
    }

  for (const struct wf_gate_result *gate = results.each;
       gate < results.each + assessment->count; gate++)
    {
      results.below += gate->below;
      results.lost += gate->lost;
      results.became_serial += gate->became_serial;
      results.failed_on += gate->failed_on != 0;
      results.undecided += gate->undecided != 0;
      results.fails |= gate->below || gate->lost_too_much || gate->became_serial
                       || gate->failed_on;
    }
  return results;
}
