/* 'warpfit report': showing, merging and comparing the reports of runs.  */

#include <stdlib.h>
#include <string.h>

#include "warpfit/command.h"
#include "warpfit/options.h"
#include "warpfit/render/json.h"
#include "warpfit/render/names.h"
#include "warpfit/render/output-options.h"
#include "warpfit/render/text.h"
#include "warpfit/saved-reports/comparison.h"
#include "warpfit/saved-reports/failures.h"
#include "warpfit/saved-reports/labels.h"
#include "warpfit/saved-reports/merge.h"
#include "warpfit/saved-reports/ranking.h"

enum
{
  KEY_ALL = WF_FIRST_LONG_KEY,
  KEY_BASELINE,
  KEY_COUNTS,
  KEY_MAX_GROWTH,
  KEY_FAIL_ON,

  /* Without --all.  */
  CHANGED_KERNELS = 8,
  CHARTED_KERNELS = 15
};

static const struct argp_option options[] = {
  { "all", KEY_ALL, NULL, 0,
    "Show every finding, and the table of every kernel's sizes", 0 },
  { "kernel", 'k', "PATTERN", 0,
    "Show only the kernels that match, in full (repeatable)", 0 },
  { "baseline", KEY_BASELINE, "FILE", 0,
    "Compare with this report of an earlier run (repeatable, for its ranks)",
    0 },
  { "counts", KEY_COUNTS, "FILE", 0,
    "Take the bytes that each kernel moves from this simulated run of the same "
    "problem, to give its share of the peak bandwidth (repeatable)",
    0 },
  { .doc = "What fails:", .group = 1 },
  { "max-growth", KEY_MAX_GROWTH, "RATIO", 0,
    "A kernel's cost, or the bytes copied, above this ratio to the baseline, "
    "such as 1.1 or 10%",
    0 },
  { "fail-on", KEY_FAIL_ON, "KIND[,KIND]", 0,
    "A finding of such a kind, such as serial or repeated_copy", 0 },
  { 0 }
};

struct word_list
{
  char **words;
  size_t count;
};

struct report_arguments
{
  struct word_list files, baselines, counts, patterns;
  struct wf_output_options output;
  struct wf_report_gates gates;
  bool all;
};

static void
add_word (struct word_list *list, char *word, const struct argp_state *state)
{
  if (!list->words)
    list->words = wf_alloc ((size_t) state->argc, sizeof *list->words);
  list->words[list->count++] = word;
}

static error_t
parse_option (int key, char *arg, struct argp_state *state)
{
  struct report_arguments *arguments = state->input;

  if (key == ARGP_KEY_INIT)
    state->child_inputs[0] = &arguments->output;
  else if (key == KEY_ALL)
    arguments->all = true;
  else if (key == 'k')
    add_word (&arguments->patterns, arg, state);
  else if (key == KEY_BASELINE)
    add_word (&arguments->baselines, arg, state);
  else if (key == KEY_COUNTS)
    add_word (&arguments->counts, arg, state);
  else if (key == KEY_MAX_GROWTH)
    arguments->gates.max_growth = wf_option_ratio ("--max-growth", arg);
  else if (key == KEY_FAIL_ON)
    arguments->gates.fail_on |= wf_option_kinds (arg, WF_KINDS_OF_REPORT);
  else if (key == ARGP_KEY_END && arguments->gates.max_growth > 0
           && !arguments->baselines.count)
    wf_fatal ("--max-growth needs --baseline");
  else if (key == ARGP_KEY_ARG)
    add_word (&arguments->files, arg, state);
  else if (key == ARGP_KEY_NO_ARGS)
    argp_error (state, "no file is given; 'warpfit run --report-file FILE' "
                       "writes one");
  else
    return ARGP_ERR_UNKNOWN;
  return 0;
}

static const struct argp_child children[]
    = { { .argp = &wf_ranking_output_argp }, { 0 } };

static const struct argp argp = {
  .options = options,
  .parser = parse_option,
  .args_doc = "FILE...",
  .doc = "Show where the cost of a run was, and what to change.\v"
         "'warpfit run --report-file FILE' writes the files, one for each MPI "
         "rank.  They are added up, with one entry for each kernel.  A FILE of "
         "- is standard input.  The exit status is 1 if the run fails "
         "--max-growth or --fail-on, and 3 if the files cannot tell.",
  .children = children,
};

static struct wf_report
load (const char *role, const struct word_list *files)
{
  struct wf_report report = wf_reports_merge (role, files->words, files->count);

  wf_name_functions (&report);
  return report;
}

/* Return whether any of PATTERNS picks the kernel NAME, and set USED for those
   that do.  */

static bool
is_picked (const struct word_list *patterns, const char *name, bool *used)
{
  bool picked = false;

  for (size_t i = 0; name && i < patterns->count; i++)
    if (wf_pattern_picks (patterns->words[i], name))
      picked = used[i] = true;
  return picked;
}

/* Leave in REPORT only the kernels that PATTERNS pick, and the findings about
   the copies around them.  */

static void
pick_kernels (struct wf_report *report, const struct word_list *patterns,
              bool *used)
{
  size_t kernels = 0, findings = 0;

  for (size_t i = 0; i < report->kernel_count; i++)
    if (is_picked (patterns, report->kernels[i].name, used))
      report->kernels[kernels++] = report->kernels[i];
  for (size_t i = 0; i < report->transfer_finding_count; i++)
    if (is_picked (patterns, report->transfer_findings[i].kernel, used))
      report->transfer_findings[findings++] = report->transfer_findings[i];
  report->kernel_count = kernels;
  report->transfer_finding_count = findings;
}

static void
pick_from_both (struct wf_report *report, struct wf_report *baseline,
                const struct word_list *patterns)
{
  bool *used = wf_alloc (patterns->count, sizeof *used);

  pick_kernels (report, patterns, used);
  pick_kernels (baseline, patterns, used);
  for (size_t i = 0; i < patterns->count; i++)
    if (!used[i])
      wf_fatal ("no kernel matches '%s'", patterns->words[i]);
}

/* A GPU gives times and the simulator gives bytes, and a share of the peak
   bandwidth needs both.  Give REPORT's kernels the counts that they have in
   SIMULATED, where they were launched as often.  */

static void
adopt_counts (struct wf_report *report, const struct wf_report *simulated)
{
  struct wf_pairing pairing = wf_pair_reports (simulated, report);
  size_t adopted = 0;

  if (wf_report_unit (simulated) != WF_COST_STEPS)
    wf_fatal ("--counts needs the report of a run under --simulate, with "
              "--execute device");
  for (size_t i = 0; i < pairing.count; i++)
    {
      const struct wf_kernel_pair *pair = &pairing.pairs[i];

      if (pair->before.count != 1 || pair->after.count != 1
          || pair->before.launches != pair->after.launches)
        continue;

      struct wf_report_kernel *kernel
          = &report->kernels[pair->after.kernels[0] - report->kernels];
      kernel->has_counts = pair->before.kernels[0]->has_counts;
      kernel->counts = pair->before.kernels[0]->counts;
      adopted++;
    }
  if (adopted < report->kernel_count)
    wf_message ("warning: --counts is not used for %s, which that run did not "
                "launch equally often",
                wf_counted (report->kernel_count - adopted, "kernel"));
  wf_report_rank (report);
}

/* Say what, besides the program, differs between the two runs.  */

static void
warn_of_differences (const struct wf_report *before,
                     const struct wf_report *after)
{
  if (!before->kernel_count || !after->kernel_count)
    return;
  if (wf_report_unit (before) != wf_report_unit (after))
    wf_message ("warning: the baseline measures cost in %s, and this run in "
                "%s, so kernels are compared by their launches",
                wf_cost_unit_name (wf_report_unit (before)),
                wf_cost_unit_name (wf_report_unit (after)));
  if (strcmp (before->devices[0].name, after->devices[0].name) != 0)
    wf_message ("warning: the baseline ran on %s, and this run on %s",
                before->devices[0].name, after->devices[0].name);
  if (before->processes != after->processes)
    wf_message ("warning: the baseline is the sum of %ju processes, and this "
                "run of %ju",
                (uintmax_t) before->processes, (uintmax_t) after->processes);
}

/* The result is itself a report, with more keys for a baseline or failures.  */

static void
show_json (const struct wf_report *report, const struct wf_pairing *pairing,
           const struct wf_failures *failures)
{
  struct wf_capture capture;

  if (!wf_report_write_json (wf_capture_begin (&capture), report))
    wf_fatal ("out of memory");

  const char *text = wf_capture_end (&capture);
  if (!pairing && !failures->first)
    {
      fputs (text, stdout);
      return;
    }

  json_t *result = json_loads (text, 0, NULL);
  if (pairing)
    wf_set (result, "comparison", wf_comparison_json (pairing));
  if (failures->first)
    wf_set (result, "failures", wf_failures_json (failures));
  wf_json_print (result);
}

static void
show_text (const struct wf_report *report, const struct wf_pairing *pairing,
           bool all)
{
  wf_report_write_summary (stdout, report,
                           all ? SIZE_MAX : WF_SUMMARY_FINDINGS);
  if (all)
    wf_report_write_table (stdout, report);
  if (pairing)
    {
      putchar ('\n');
      wf_comparison_print (pairing, all ? SIZE_MAX : CHANGED_KERNELS);
    }
}

/* Return the exit status.  */

static int
show (const struct wf_report *report, const struct wf_pairing *pairing,
      const struct report_arguments *arguments)
{
  const struct wf_output_options *output = &arguments->output;
  bool all = arguments->all || arguments->patterns.count;
  struct wf_failures failures
      = wf_find_failures (&arguments->gates, report, pairing);
  struct wf_ranking ranking = { 0 };

  if (output->chart || output->svg)
    ranking
        = wf_ranking_new (report, pairing, all ? SIZE_MAX : CHARTED_KERNELS);
  if (output->svg)
    wf_ranking_save (output->svg, &ranking);
  if (output->json)
    show_json (report, pairing, &failures);
  if (output->text)
    show_text (report, pairing, all);
  if (output->chart)
    wf_ranking_print (&ranking);
  if (output->text && failures.first)
    {
      putchar ('\n');
      wf_failures_print (&failures, arguments->files.words[0]);
    }
  else if (!output->json && failures.first)
    wf_message ("%s", failures.first->text);
  return (int) failures.status;
}

int
wf_report_main (int argc, char **argv)
{
  struct report_arguments arguments = { 0 };

  wf_parse_arguments (&argp, argc, argv, 0, &arguments);

  struct wf_report report = load ("report", &arguments.files);
  struct wf_report baseline = load ("baseline", &arguments.baselines);
  if (arguments.counts.count)
    {
      struct wf_report simulated = load ("report", &arguments.counts);

      adopt_counts (&report, &simulated);
    }
  if (arguments.patterns.count)
    pick_from_both (&report, &baseline, &arguments.patterns);
  warn_of_differences (&baseline, &report);

  struct wf_pairing pairing;
  if (arguments.baselines.count)
    pairing = wf_pair_reports (&baseline, &report);
  return show (&report, arguments.baselines.count ? &pairing : NULL,
               &arguments);
}
