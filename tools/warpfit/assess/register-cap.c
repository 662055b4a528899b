/* What a cap on registers gains, and what it costs.  PTX is compiled again
   under the cap.  Any other count is just lowered to it, and then the spills
   are unknown.  */

#include "warpfit/assess/register-cap.h"

#include <math.h>

#include "warpfit/assess/linking.h"
#include "warpfit/render/json.h"
#include "warpfit/render/text.h"

struct wf_register_cap
{
  uint32_t registers;
  bool compiled; /* The kernel's figures come from compiling it so.  */
  bool refused;  /* That failed, so they are those without a cap.  */
  const struct wf_verdict *before;
};

/* Return a verdict on BEFORE's kernel that is yet to be compiled or judged.  */

static struct wf_verdict
start_again (const struct wf_verdict *before)
{
  struct wf_verdict verdict = wf_verdict_new (before->choice);

  verdict.record.ptx = before->record.ptx;
  verdict.passes = before->passes;
  verdict.build_error = before->build_error;
  verdict.ptx_refused = before->ptx_refused;
  return verdict;
}

static void
judge_capped (const struct wf_assessment *assessment,
              struct wf_register_cap *cap, struct wf_verdict *verdict)
{
  const struct wf_verdict *before = cap->before;

  cap->compiled = before->registers_from >= WF_FROM_DRIVER;
  cap->refused = cap->compiled && !verdict->registers_from;
  if (cap->refused || !before->registers_from)
    *verdict = *before;
  else
    {
      if (!cap->compiled)
        {
          *verdict = start_again (before);
          verdict->registers_from = before->registers_from;
          verdict->record.registers
              = wf_min (before->record.registers, cap->registers);
        }
      wf_judge (verdict, assessment->device, &assessment->given);
    }
  verdict->cap = cap;
}

void
wf_cap_registers (struct wf_assessment *assessment, uint32_t cap)
{
  size_t count = assessment->count;
  const struct wf_verdict *before = assessment->verdicts;
  struct wf_verdict *after = wf_alloc (count, sizeof *after);
  struct wf_register_cap *caps = wf_alloc (count, sizeof *caps);
  bool compiled = false;

  for (size_t i = 0; i < count; i++)
    {
      after[i] = start_again (&before[i]);
      compiled |= before[i].registers_from >= WF_FROM_DRIVER;
    }
  if (compiled)
    wf_link_kernels (after, count, assessment->device, cap, false);

  for (size_t i = 0; i < count; i++)
    {
      caps[i]
          = (struct wf_register_cap){ .registers = cap, .before = &before[i] };
      judge_capped (assessment, &caps[i], &after[i]);
      assessment->outcomes[before[i].outcome]--;
      assessment->outcomes[after[i].outcome]++;
    }
  assessment->verdicts = after;
}

static double
known_occupancy (const struct wf_verdict *verdict)
{
  if (verdict->outcome == WF_CANNOT_TELL)
    return NAN;
  return verdict->outcome == WF_LAUNCHES ? verdict->at.occupancy : 0;
}

static bool
changes_registers (const struct wf_verdict *verdict)
{
  return verdict->record.registers != verdict->cap->before->record.registers;
}

/* Return the bytes that VERDICT's kernel spills under its cap, or
   WF_UNSTATED.  */

static uint32_t
capped_spills (const struct wf_verdict *verdict)
{
  return verdict->cap->compiled || !changes_registers (verdict)
             ? wf_spilled_bytes (&verdict->record)
             : WF_UNSTATED;
}

static const char *
spills_text (const struct wf_verdict *verdict)
{
  const struct wf_record *before = &verdict->cap->before->record;
  uint32_t was = wf_spilled_bytes (before), now = capped_spills (verdict);

  if (now == 0)
    return "none";
  if (now != WF_UNSTATED && was != WF_UNSTATED)
    return wf_format ("%s stored, from %u without the cap",
                      wf_counted (now, "byte"), was);
  if (verdict->registers_from == WF_FROM_DRIVER)
    return wf_format (
        "a thread has %s of local memory, from %u without the cap",
        wf_counted (verdict->record.min_stack, "byte"), before->min_stack);
  return "unknown, since only ptxas can tell, from the kernel's PTX";
}

void
wf_print_cap (int indent, const struct wf_verdict *verdict)
{
  const struct wf_register_cap *cap = verdict->cap;

  if (!cap || !verdict->registers_from)
    return;

  const struct wf_verdict *before = cap->before;
  if (cap->refused)
    wf_field (indent, "cap", WF_CAUTION,
              "it does not link with %s, so 'warpfit run' would ignore the cap",
              wf_counted (cap->registers, "register"));
  else if (!changes_registers (verdict))
    wf_field (indent, "cap", WF_PLAIN, "%u leaves its registers as they are",
              cap->registers);
  else
    {
      wf_field (indent, "cap", WF_STRONG, "%s, from %u",
                wf_counted (verdict->record.registers, "register"),
                before->record.registers);
      if (verdict->outcome != WF_CANNOT_TELL)
        wf_field (indent, "gained", WF_STRONG, "%s occupancy, from %s",
                  wf_percent (known_occupancy (verdict)),
                  wf_percent (known_occupancy (before)));
      wf_field (indent, "spills",
                capped_spills (verdict) ? WF_CAUTION : WF_PLAIN, "%s",
                spills_text (verdict));
    }
}

json_t *
wf_cap_json (const struct wf_verdict *verdict)
{
  const struct wf_register_cap *cap = verdict->cap;

  if (!cap)
    return json_null ();

  const struct wf_verdict *before = cap->before;
  uint32_t was = wf_spilled_bytes (&before->record);
  uint32_t now = capped_spills (verdict);
  json_t *object = json_object ();

  wf_set_figure (object, "max_registers", cap->registers);
  wf_set (object, "refused", json_boolean (cap->refused));
  wf_set_figure (object, "registers_before", before->record.registers);
  wf_set_real (object, "occupancy_before", known_occupancy (before));
  wf_set_real (object, "occupancy_gained",
               known_occupancy (verdict) - known_occupancy (before));
  wf_set_figure (object, "spilled_bytes_before", was);
  wf_set_figure (object, "spilled_bytes", now);
  return object;
}
