/* What 'plan' and 'check' have in common.  */

#include "warpfit/assess/assessment.h"

#include "warpfit/assess/gcc-launch.h"
#include "warpfit/assess/linking.h"
#include "warpfit/command.h"
#include "warpfit/options.h"
#include "warpfit/render/json.h"
#include "warpfit/render/verdict-json.h"

enum
{
  KEY_MODEL = WF_FIRST_LONG_KEY,
  KEY_GANGS,
  KEY_WORKERS,
  KEY_VECTOR_LENGTH,
  KEY_ITERATIONS,
  KEY_COOPERATIVE,
  KEY_NO_LINK,
  KEY_NO_REWRITE
};

static const struct argp_option options[] = {
  { "no-link", KEY_NO_LINK, NULL, 0,
    "Do not compile PTX to learn its registers", 0 },
  { "no-rewrite", KEY_NO_REWRITE, "PASS,...", OPTION_ARG_OPTIONAL,
    "Judge GCC's kernels as 'run --no-rewrite' loads them", 0 },
  { .doc = "Its launch (a size that is not given is chosen):", .group = 2 },
  { "model", KEY_MODEL, "WHICH", 0,
    "Whose rules hold, where no file says: 'cuda' (the default), or GCC's for "
    "'openacc' or 'openmp'",
    0 },
  { "gangs", KEY_GANGS, "N", 0, "Gangs, teams or blocks; also such as 30x20",
    0 },
  { "workers", KEY_WORKERS, "N", 0, "Workers, or OpenMP threads, in each", 0 },
  { "vector-length", KEY_VECTOR_LENGTH, "N", 0, "Lanes in each worker", 0 },
  { "iterations", KEY_ITERATIONS, "N", 0, "The trip count of its loop", 0 },
  { "cooperative", KEY_COOPERATIVE, NULL, 0,
    "It is a cooperative launch: give the largest grid, and fail a larger", 0 },
  { 0 }
};

static void
check_launch_options (const struct wf_launch_options *given)
{
  if (given->figures.block.total && (given->workers || given->vector_length))
    wf_fatal ("give a block as --threads, or as --workers and --vector-length, "
              "not both");
  if (given->model == WF_OFFLOAD_OPENACC && given->vector_length % WF_WARP_SIZE)
    wf_fatal ("GCC's vector lengths are multiples of 32, and %u is not",
              given->vector_length);
  if (given->model == WF_OFFLOAD_OPENMP && given->vector_length
      && given->vector_length != WF_WARP_SIZE)
    wf_fatal ("GCC's OpenMP threads have 32 lanes, not %u",
              given->vector_length);
}

static error_t
parse_option (int key, char *arg, struct argp_state *state)
{
  static const char *const models[] = { [WF_OFFLOAD_NONE] = "cuda",
                                        [WF_OFFLOAD_OPENACC] = "openacc",
                                        [WF_OFFLOAD_OPENMP] = "openmp",
                                        NULL };
  struct wf_assessment *assessment = state->input;
  struct wf_launch_options *given = &assessment->given;

  switch (key)
    {
    case ARGP_KEY_INIT:
      state->child_inputs[0] = &assessment->inputs;
      state->child_inputs[1] = &given->figures;
      state->child_inputs[2] = &assessment->target;
      return 0;
    case KEY_MODEL:
      given->model = wf_option_choice ("--model", arg, models);
      return 0;
    case KEY_GANGS:
      given->grid = wf_option_extent ("--gangs", arg);
      return 0;
    case KEY_WORKERS:
      given->workers = wf_option_count ("--workers", arg, 1);
      return 0;
    case KEY_VECTOR_LENGTH:
      given->vector_length = wf_option_count ("--vector-length", arg, 1);
      return 0;
    case KEY_ITERATIONS:
      given->iterations = wf_option_number ("--iterations", arg, 1, INT64_MAX);
      return 0;
    case KEY_COOPERATIVE:
      given->cooperative = true;
      return 0;
    case KEY_NO_LINK:
      assessment->no_link = true;
      return 0;
    case KEY_NO_REWRITE:
      assessment->disabled_passes |= wf_option_passes (arg);
      return 0;
    case ARGP_KEY_END:
      check_launch_options (given);
      return 0;
    default:
      return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_child children[] = { { .argp = &wf_inputs_argp },
                                              { .argp = &wf_figures_argp },
                                              { .argp = &wf_target_argp },
                                              { 0 } };

const struct argp wf_assessment_argp
    = { .options = options, .parser = parse_option, .children = children };

static void
gather_kernels (struct wf_assessment *assessment)
{
  const struct wf_image_choice *choices = &(const struct wf_image_choice){ 0 };

  assessment->count = 1;
  if (assessment->inputs.count)
    choices = wf_choose_images (&assessment->inputs, &assessment->device->arch,
                                &assessment->count);
  assessment->verdicts
      = wf_alloc (assessment->count, sizeof *assessment->verdicts);
  for (size_t i = 0; i < assessment->count; i++)
    assessment->verdicts[i] = wf_verdict_new (choices[i]);
}

/* Tell the user about each option that had no effect on any kernel.  Each flag
   below stays true while its option is unused.  */

static void
note_unused_flags (const struct wf_assessment *assessment)
{
  const struct wf_figures *figures = &assessment->given.figures;
  bool registers = figures->has_registers;
  bool shared = figures->kernel.static_shared;
  bool cluster = figures->kernel.cluster_x;
  uint64_t iterations = assessment->given.iterations;
  bool grid = assessment->given.grid.total;
  bool block = figures->block.total || assessment->given.workers;

  if (assessment->inputs.failed_builds)
    return;
  for (size_t i = 0; i < assessment->count; i++)
    {
      const struct wf_verdict *verdict = &assessment->verdicts[i];

      registers &= verdict->kernel.registers != figures->kernel.registers;
      shared &= verdict->kernel.static_shared != figures->kernel.static_shared;
      cluster &= verdict->record.cluster[0] != 0;
      if (!verdict->request.shape
          || verdict->request.shape->gang_iterations == iterations)
        iterations = 0;
      grid &= wf_is_compiled_in (verdict->record.gangs)
              || (verdict->request.shape
                  && verdict->request.gangs != assessment->given.grid.total);
      block &= wf_is_compiled_in (verdict->record.workers)
               || (verdict->shape && verdict->shape->thread_limit.value
                   && !figures->block.total);
    }
  if (registers)
    wf_message ("note: --registers is not used: it stands in only for counts "
                "that are unknown (see --no-link)");
  if (shared)
    wf_message ("note: --shared is not used: it stands in only for sizes that "
                "are unknown (see --dynamic-shared)");
  if (cluster)
    wf_message ("note: --cluster is not used: the clusters are compiled in");
  if (iterations)
    wf_message ("note: --iterations is not used: it stands in only for a count "
                "that 'warpfit run' reads at each launch");
  if (grid)
    wf_message ("note: --gangs is not used: the gangs are compiled in");
  if (block)
    wf_message ("note: %s is not used: the workers are compiled in",
                figures->block.total ? "--threads" : "--workers");
  if (!figures->opt_in
      && wf_needs_opt_in (assessment->device, &figures->kernel))
    wf_message ("note: give --opt-in if the kernel opts in to more than %u "
                "bytes of shared memory",
                assessment->device->arch.smem_per_block);
}

static void
judge_kernels (struct wf_assessment *assessment)
{
  gather_kernels (assessment);
  wf_rewrite_as_layer (assessment->verdicts, assessment->count,
                       assessment->device, assessment->disabled_passes);
  if (!assessment->no_link)
    wf_link_kernels (assessment->verdicts, assessment->count,
                     assessment->device, 0, assessment->needs_spills);
  for (size_t i = 0; i < assessment->count; i++)
    {
      wf_judge (&assessment->verdicts[i], assessment->device,
                &assessment->given);
      assessment->outcomes[assessment->verdicts[i].outcome]++;
    }
}

void
wf_assessment_run (struct wf_assessment *assessment)
{
  assessment->device = wf_target_open (&assessment->target);
  if (assessment->inputs.count)
    wf_inputs_read (&assessment->inputs);
  judge_kernels (assessment);
  note_unused_flags (assessment);
}

struct wf_assessment *
wf_assessment_run_all (struct wf_assessment *common, size_t *count)
{
  const struct warpfit_device **devices
      = wf_target_open_all (&common->target, count);
  struct wf_assessment *assessments = wf_alloc (*count, sizeof *assessments);

  wf_inputs_read (&common->inputs);
  for (size_t i = 0; i < *count; i++)
    {
      assessments[i] = *common;
      assessments[i].device = devices[i];
      judge_kernels (&assessments[i]);
    }
  note_unused_flags (assessments);
  return assessments;
}

void
wf_assessment_print_json (const struct wf_assessment *assessments, size_t count,
                          json_t *result, wf_extend_fn *extend,
                          const void *data)
{
  size_t printed = 0;

  wf_set (result, "device", wf_device_json (assessments->device));
  wf_set_input_errors (result, &assessments->inputs);
  wf_json_begin_kernels (result);
  for (size_t which = 0; which < count; which++)
    for (size_t i = 0; i < assessments[which].count; i++)
      {
        const void *mark = wf_mark ();
        json_t *kernel = wf_verdict_json (&assessments[which].verdicts[i],
                                          assessments[which].device);

        if (extend)
          extend (kernel, which, i, data);
        wf_json_add_kernel (kernel, !printed++);
        wf_release (mark);
      }
  wf_json_end_kernels ();
}
