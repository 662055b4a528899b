/* 'warpfit check': a line for each kernel that is in trouble, and an exit
   status for CI.  */

#include <math.h>
#include <stdlib.h>

#include "warpfit/assess/gates.h"
#include "warpfit/command.h"
#include "warpfit/options.h"
#include "warpfit/render/check-text.h"
#include "warpfit/render/json.h"

enum
{
  KEY_MIN_OCCUPANCY = WF_FIRST_LONG_KEY,
  KEY_FAIL_ON,
  KEY_BASELINE,
  KEY_TOLERANCE
};

static const struct argp_option options[] = {
  { .doc = "What else fails:", .group = 3 },
  { "min-occupancy", KEY_MIN_OCCUPANCY, "SHARE", 0,
    "A kernel below this occupancy, such as 0.5 or 50%", 0 },
  { "fail-on", KEY_FAIL_ON, "KIND[,KIND]", 0,
    "A kernel with such a finding, such as serial or spills", 0 },
  { "baseline", KEY_BASELINE, "FILE", 0,
    "A kernel that lost occupancy or became serial since FILE, an earlier "
    "--json",
    0 },
  { "tolerance", KEY_TOLERANCE, "SHARE", 0,
    "A loss since the baseline that is shown but does not fail, such as 5%",
    0 },
  { 0 }
};

struct check_state
{
  struct wf_assessment options;
  struct wf_gates gates;
  const char *baseline;
  bool json;

  /* One of each for each GPU.  */
  struct wf_assessment *assessments;
  struct wf_gate_results *results;
  size_t count;
};

static double
read_tolerance (const char *text)
{
  double share = wf_option_share ("--tolerance", text);

  /* Both readings of 1 are likely, and they could not differ more.  */
  if (share == 1 && strtod (text, NULL) == 1)
    wf_message (
        "note: --tolerance %s is read as 100%%, so no loss of occupancy "
        "fails; write 1%% for one percent",
        text);
  return share;
}

static error_t
parse_option (int key, char *arg, struct argp_state *state)
{
  struct check_state *check = state->input;

  switch (key)
    {
    case ARGP_KEY_INIT:
      check->options.target.takes_several = true;
      state->child_inputs[0] = &check->options;
      state->child_inputs[1] = &check->json;
      return 0;
    case KEY_MIN_OCCUPANCY:
      check->gates.least_occupancy = wf_option_share ("--min-occupancy", arg);
      return 0;
    case KEY_FAIL_ON:
      check->gates.fail_on |= wf_option_kinds (arg, WF_FINDING_KINDS);
      check->options.needs_spills
          = check->gates.fail_on & 1u << WF_FINDING_SPILLS;
      return 0;
    case KEY_BASELINE:
      check->baseline = arg;
      return 0;
    case KEY_TOLERANCE:
      check->gates.tolerance = read_tolerance (arg);
      return 0;
    case ARGP_KEY_END:
      if (!check->options.inputs.count)
        argp_error (state, "no file is given");
      if (check->gates.tolerance > 0 && !check->baseline)
        wf_fatal ("--tolerance needs --baseline");
      return 0;
    default:
      return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_child children[]
    = { { .argp = &wf_assessment_argp }, { .argp = &wf_json_argp }, { 0 } };

static const struct argp argp = {
  .options = options,
  .parser = parse_option,
  .args_doc = "FILE...",
  .doc
  = "Check that each kernel in FILE can launch, and give the cure for any "
    "that cannot.  --device and --arch may be repeated, or be lists.\v"
    "The exit status is 2 if a file cannot be read; otherwise 1 if a build or "
    "a kernel fails; otherwise 3 if warpfit cannot tell of one; otherwise 0.",
  .children = children,
};

static void
print_text (const struct check_state *check, int status)
{
  wf_print_build_errors (&check->options.inputs);
  for (size_t i = 0; i < check->count; i++)
    wf_print_check_lines (&check->assessments[i], &check->gates,
                          &check->results[i], check->count > 1);
  for (size_t i = 0; i < check->count; i++)
    wf_print_check_summary (&check->assessments[i], &check->gates,
                            &check->results[i], status == WF_EXIT_FINE);
}

static json_t *
kinds_json (uint32_t kinds)
{
  json_t *list = json_array ();

  for (enum wf_finding_kind kind = 0; kind < WF_FINDING_KINDS; kind++)
    if (kinds & 1u << kind)
      wf_append (list, wf_json_text (wf_finding_kind_name (kind)));
  return list;
}

static void
add_gate_json (json_t *kernel, size_t which, size_t index, const void *data)
{
  const struct check_state *check = data;
  const struct wf_gate_result *gate = &check->results[which].each[index];
  const struct wf_baseline_entry *earlier = gate->earlier;

  wf_set_text (kernel, "device", check->assessments[which].device->name);
  wf_set (kernel, "below_minimum", json_boolean (gate->below));
  wf_set_text (kernel, "baseline_name", earlier ? earlier->name : NULL);
  wf_set_real (kernel, "baseline_occupancy",
               earlier ? earlier->occupancy : NAN);
  wf_set (kernel, "lost_occupancy", json_boolean (gate->lost));
  wf_set (kernel, "became_serial", json_boolean (gate->became_serial));
  wf_set (kernel, "failed_on", kinds_json (gate->failed_on));
  wf_set (kernel, "undecided", kinds_json (gate->undecided));
}

static void
print_json (const struct check_state *check, int status)
{
  json_t *result = wf_json_result ();

  wf_set_figure (result, "status", (uint32_t) status);

  json_t *devices = wf_set (result, "devices", json_array ());
  json_t *gone = wf_set (result, "only_in_baseline", json_array ());
  for (size_t i = 0; i < check->count; i++)
    {
      const struct warpfit_device *device = check->assessments[i].device;

      wf_append (devices, wf_device_json (device));
      for (size_t k = 0; k < check->results[i].gone_count; k++)
        {
          json_t *object = wf_append (gone, json_object ());

          wf_set_text (object, "name", check->results[i].gone[k]->name);
          wf_set_text (object, "file", check->results[i].gone[k]->file);
          wf_set_text (object, "device", device->name);
        }
    }
  wf_assessment_print_json (check->assessments, check->count, result,
                            add_gate_json, check);
}

static int
status_of (const struct check_state *check)
{
  int status = wf_inputs_status (&check->options.inputs);
  bool doubt = false;

  if (status != WF_EXIT_FINE)
    return status;
  for (size_t i = 0; i < check->count; i++)
    {
      const size_t *outcomes = check->assessments[i].outcomes;

      if (outcomes[WF_CANNOT_LAUNCH] || check->results[i].fails)
        return WF_EXIT_CANNOT_LAUNCH;
      doubt |= outcomes[WF_CANNOT_TELL] || check->results[i].undecided;
    }
  return doubt ? WF_EXIT_CANNOT_TELL : WF_EXIT_FINE;
}

int
wf_check_main (int argc, char **argv)
{
  struct check_state check = { 0 };
  struct wf_baseline baseline;

  wf_parse_arguments (&argp, argc, argv, 0, &check);

  /* A bad baseline is found before any long work.  */
  if (check.baseline)
    {
      baseline = wf_baseline_read (check.baseline);
      check.gates.baseline = &baseline;
    }
  check.assessments = wf_assessment_run_all (&check.options, &check.count);
  check.results = wf_alloc (check.count, sizeof *check.results);
  for (size_t i = 0; i < check.count; i++)
    check.results[i] = wf_apply_gates (&check.gates, &check.assessments[i],
                                       check.count == 1);

  int status = status_of (&check);
  if (check.json)
    print_json (&check, status);
  else
    print_text (&check, status);
  return status;
}
