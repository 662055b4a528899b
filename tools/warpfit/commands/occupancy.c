/* 'warpfit occupancy': how many blocks an SM holds, and what limits them.  */

#include "internal.h"
#include "warpfit/assess/figures.h"
#include "warpfit/assess/notes.h"
#include "warpfit/assess/speed.h"
#include "warpfit/assess/steps.h"
#include "warpfit/assess/target.h"
#include "warpfit/options.h"
#include "warpfit/render/chart.h"
#include "warpfit/render/json.h"
#include "warpfit/render/output-options.h"
#include "warpfit/render/text.h"

struct occupancy_question
{
  struct wf_figures figures;
  struct wf_speed speed;
  struct wf_target target;
  struct wf_output_options output;
};

struct occupancy_answer
{
  const struct warpfit_device *device;
  struct warpfit_occupancy at;
  uint32_t best_threads, best_blocks;
  const char *obstacle; /* Null if the block can launch.  */
  struct wf_steps steps;
};

static error_t
parse_option (int key, char *arg, struct argp_state *state)
{
  struct occupancy_question *question = state->input;

  if (key == ARGP_KEY_ARG)
    wf_fatal ("'occupancy' takes figures, not '%s'; 'warpfit plan' reads files",
              arg);
  if (key != ARGP_KEY_INIT)
    return ARGP_ERR_UNKNOWN;
  state->child_inputs[0] = &question->figures;
  state->child_inputs[1] = &question->speed;
  state->child_inputs[2] = &question->target;
  state->child_inputs[3] = &question->output;
  return 0;
}

static const struct argp_child children[] = { { .argp = &wf_figures_argp },
                                              { .argp = &wf_speed_argp },
                                              { .argp = &wf_target_argp },
                                              { .argp = &wf_output_argp },
                                              { 0 } };

static const struct argp argp = {
  .parser = parse_option,
  .args_doc = "--threads N --registers N\n--threads N --shared BYTES",
  .doc = "Say how many blocks of a kernel an SM holds at once, what limits "
         "them, and what would raise that.\v"
         "Dynamic shared memory above 48 KiB implies --opt-in.  The exit "
         "status is 1 if the block cannot launch.",
  .children = children,
};

/* Say which of KERNEL's preferences mean nothing on DEVICE.  */

static void
note_preferences (const struct warpfit_device *device,
                  const struct warpfit_kernel *kernel)
{
  if ((kernel->flags & WARPFIT_KERNEL_CARVEOUT)
      && device->arch.smem_split != WF_SPLIT_CARVEOUT)
    wf_message ("note: %s has no carve-out, so --carveout changes nothing",
                device->name);
  if (kernel->cache_preference && device->arch.smem_split == WF_SPLIT_NONE)
    wf_message ("note: the shared memory of %s is fixed, so --cache changes "
                "nothing",
                device->name);
}

static void
imply_opt_in (const struct warpfit_device *device, struct wf_figures *figures)
{
  if (figures->opt_in || !wf_needs_opt_in (device, &figures->kernel))
    return;
  figures->kernel.max_dynamic_shared = figures->kernel.dynamic_shared;
  wf_message ("note: more than %u bytes of shared memory needs the opt-in, "
              "which is assumed: set the kernel's "
              "cudaFuncAttributeMaxDynamicSharedMemorySize",
              device->arch.smem_per_block);
}

static struct occupancy_answer
find_answer (const struct warpfit_device *device,
             const struct wf_figures *figures)
{
  const struct warpfit_kernel *kernel = &figures->kernel;
  const struct warpfit_request open = { .size = sizeof open };
  struct occupancy_answer answer = {
    .device = device,
    .at = wf_occupancy (device, kernel, figures->block.total),
    .steps = wf_find_steps (device, kernel, figures->block.total, &open),
  };
  struct warpfit_request request = { .size = sizeof request,
                                     .workers = 1,
                                     .vector_length = figures->block.total,
                                     .block_y = figures->block.y,
                                     .block_z = figures->block.z };
  struct warpfit_plan plan = { .size = sizeof plan };

  warpfit_best_block (device, kernel, 0, &answer.best_threads,
                      &answer.best_blocks);
  if (warpfit_plan_launch (device, kernel, &request, &plan) == WARPFIT_NO_FIT)
    answer.obstacle = wf_explanation (device, kernel, &request, &plan);

  /* The calculator sees only a block's total.  */
  if (plan.exceeded == WARPFIT_LIMIT_BLOCK_Z)
    {
      answer.at.blocks_per_sm = answer.at.warps_per_sm = 0;
      answer.at.occupancy = 0;
      answer.at.limited_by = plan.exceeded;
      answer.steps.count = 0;
    }
  return answer;
}

/* Add a row for a resource that the kernel uses.  */

static void
add_resource (struct wf_table *table, const struct occupancy_answer *answer,
              enum warpfit_limit limit, uint32_t blocks, const char *use)
{
  const char *remark = answer->at.limited_by & limit ? "<- the limit" : "";

  if (limit == WARPFIT_LIMIT_BLOCKS && !*remark)
    remark = "only the hardware's ceiling";
  if (blocks != WARPFIT_UNLIMITED)
    WF_ROW (table, warpfit_limit_text (limit), use, wf_format ("%u", blocks),
            remark);
}

static void
print_resources (const struct wf_figures *figures,
                 const struct occupancy_answer *answer)
{
  const struct wf_arch *arch = &answer->device->arch;
  const struct warpfit_kernel *kernel = &figures->kernel;
  const struct warpfit_occupancy *at = &answer->at;
  struct wf_table table = { .alignment = "llrl" };
  bool whole_pool
      = !kernel->cache_preference && !(kernel->flags & WARPFIT_KERNEL_CARVEOUT);

  WF_ROW (&table, "Resource", "A block's share of an SM", "Blocks", "");
  add_resource (&table, answer, WARPFIT_LIMIT_SHARED_MEMORY,
                at->by_shared_memory,
                wf_format ("%u of %s%u bytes", at->smem_per_block,
                           whole_pool ? "" : "up to ", arch->smem_per_sm));
  add_resource (&table, answer, WARPFIT_LIMIT_REGISTERS, at->by_registers,
                wf_format ("%u x %u of %u", figures->block.total,
                           kernel->registers, arch->regs_per_sm));
  add_resource (&table, answer, WARPFIT_LIMIT_BARRIERS, at->by_barriers,
                wf_format ("%u of %u", kernel->barriers,
                           at->by_barriers ? arch->barriers_per_sm
                                           : arch->barriers_per_block));
  add_resource (&table, answer, WARPFIT_LIMIT_WARPS, at->by_warps,
                wf_format ("%u of %u", wf_warps (figures->block.total),
                           arch->warps_per_sm));
  add_resource (&table, answer, WARPFIT_LIMIT_BLOCKS, at->by_blocks,
                wf_format ("1 of %u", arch->blocks_per_sm));
  wf_table_print (&table);
}

static void
print_text (const struct occupancy_question *question,
            const struct occupancy_answer *answer)
{
  const struct wf_figures *figures = &question->figures;
  const struct warpfit_occupancy *at = &answer->at;

  wf_field (0, "device", WF_PLAIN, "%s", wf_device_title (answer->device));
  wf_field (0, "kernel", WF_PLAIN, "%s, %s",
            wf_counted (figures->block.total, "thread"),
            wf_usage_text (&figures->kernel, figures->has_registers ? "" : NULL,
                           false));
  wf_field (0, "blocks per SM", WF_STRONG, "%u", at->blocks_per_sm);
  wf_field (0, "warps per SM", WF_PLAIN, "%u of %u", at->warps_per_sm,
            answer->device->arch.warps_per_sm);
  wf_field (0, "occupancy", WF_STRONG, "%s", wf_percent (at->occupancy));
  wf_field (0, "limited by", WF_PLAIN, "%s", wf_limit_names (at->limited_by));
  if (answer->obstacle)
    wf_field (0, "error", WF_BAD, "%s", answer->obstacle);
  else if (!figures->has_registers)
    wf_field (0, "note", WF_CAUTION, "%s",
              wf_registers_note (answer->device, &figures->kernel,
                                 figures->block.total, at->blocks_per_sm));
  if (answer->best_threads)
    wf_field (0, "best threads", WF_PLAIN,
              "%u, by the driver's rule (%s per SM)", answer->best_threads,
              wf_counted (answer->best_blocks, "block"));
  wf_print_steps (0, &answer->steps);
  wf_print_speed (0, &question->speed, answer->device);
  putchar ('\n');
  print_resources (figures, answer);
}

static void
print_json (const struct occupancy_question *question,
            const struct occupancy_answer *answer)
{
  const struct warpfit_kernel *kernel = &question->figures.kernel;
  const struct warpfit_occupancy *at = &answer->at;
  json_t *result = wf_json_result ();

  wf_set (result, "device", wf_device_json (answer->device));
  wf_set_figure (result, "threads", question->figures.block.total);
  wf_set_figure (result, "registers",
                 question->figures.has_registers ? kernel->registers
                                                 : UINT32_MAX);
  wf_set_figure (result, "static_shared", kernel->static_shared);
  wf_set_figure (result, "dynamic_shared", kernel->dynamic_shared);
  wf_set (result, "opt_in", json_boolean (kernel->max_dynamic_shared));
  wf_set_figure (result, "blocks_per_sm", at->blocks_per_sm);
  wf_set_figure (result, "warps_per_sm", at->warps_per_sm);
  wf_set_real (result, "occupancy", at->occupancy);
  wf_set (result, "limited_by", wf_json_limits (at->limited_by));

  json_t *allowed = wf_set (result, "blocks_allowed_by", json_object ());
  wf_set_figure (allowed, "warps", at->by_warps);
  wf_set_figure (allowed, "blocks", at->by_blocks);
  wf_set_figure (allowed, "registers", at->by_registers);
  wf_set_figure (allowed, "shared_memory", at->by_shared_memory);
  wf_set_figure (allowed, "barriers", at->by_barriers);

  wf_set_figure (result, "best_threads", answer->best_threads);
  wf_set_text (result, "source",
               at->source == WARPFIT_SOURCE_DRIVER ? "driver" : "builtin");
  wf_set_text (result, "reason", answer->obstacle);
  wf_set (result, "steps", wf_steps_json (&answer->steps));
  wf_set (result, "speed", wf_speed_json (&question->speed, answer->device));
  wf_json_print (result);
}

int
wf_occupancy_main (int argc, char **argv)
{
  struct occupancy_question question = { 0 };
  struct wf_figures *figures = &question.figures;

  wf_parse_arguments (&argp, argc, argv, 0, &question);
  if (!figures->block.total || !wf_describes_kernel (figures))
    wf_fatal ("'occupancy' needs %s",
              figures->block.total            ? "--registers or --shared"
              : wf_describes_kernel (figures) ? "--threads"
                                              : "--threads and --registers");

  const struct warpfit_device *device = wf_target_open (&question.target);
  note_preferences (device, &figures->kernel);
  imply_opt_in (device, figures);

  struct occupancy_answer answer = find_answer (device, figures);
  if (question.output.json)
    print_json (&question, &answer);
  if (question.output.text)
    print_text (&question, &answer);
  if (question.output.chart || question.output.svg)
    {
      struct wf_chart chart
          = wf_chart_new (device, &figures->kernel, figures->block.total);

      if (question.output.chart)
        wf_chart_print (&chart);
      if (question.output.svg)
        wf_chart_save (question.output.svg, &chart, 1);
    }
  return answer.at.blocks_per_sm ? WF_EXIT_FINE : WF_EXIT_CANNOT_LAUNCH;
}
