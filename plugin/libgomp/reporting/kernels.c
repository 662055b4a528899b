/* Turning the launch logs into a report's kernels and devices.  */

#include "libgomp/reporting/kernels.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libgomp/layer.h"
#include "libgomp/reporting/launch-log.h"

enum
{
  NOTE_SIZE = 128
};

/* What a report's kernel points to, beyond its log.  */

struct kernel_parts
{
  struct wf_report_sizes sizes[WF_LOGGED_SIZES];
  char differences[WF_LOGGED_SIZES][NOTE_SIZE];
  char refit[NOTE_SIZE], untimed[NOTE_SIZE], registers[NOTE_SIZE];
  char cap[NOTE_SIZE], overlap[NOTE_SIZE];
};

/* Write to TEXT what would have come of GCC's sizes, and return it.  Return
   null if they are the same as ours, or cannot launch.  */

static const char *
describe_difference (char text[NOTE_SIZE], const struct wf_logged_sizes *row,
                     const struct warpfit_device *device)
{
  const struct warpfit_plan *plan = &row->plan;
  uint64_t gcc_threads = (uint64_t) row->gcc.workers * plan->vector_length;

  if (!row->gcc_wave
      || (row->gcc.gangs == plan->gangs && row->gcc.workers == plan->workers))
    return NULL;

  uint64_t warps = row->gcc_wave * gcc_threads / WF_WARP_SIZE;
  double waves = (double) row->gcc.gangs / row->gcc_wave;
  if (waves < 1)
    snprintf (text, NOTE_SIZE,
              "GCC's plugin would launch %" PRIu64 " threads, not %" PRIu64,
              row->gcc.gangs * gcc_threads,
              (uint64_t) plan->gangs * plan->workers * plan->vector_length);
  else
    snprintf (text, NOTE_SIZE,
              "GCC's plugin would launch %.3g wave%s at %.1f%% occupancy",
              waves, waves == 1 ? "" : "s",
              100.0 * (double) warps / device->sm_count
                  / device->arch.warps_per_sm);
  return text;
}

/* Give the reason for each size that was not simply given.  */

static void
give_reasons (const struct wf_logged_sizes *row, const char *reasons[2])
{
  const struct warpfit_plan *plan = &row->plan;
  bool gangs_given = plan->gangs_reason == WARPFIT_REASON_REQUESTED;
  bool workers_given = plan->workers_reason == WARPFIT_REASON_REQUESTED;
  bool lowered = plan->gangs_reason == WARPFIT_REASON_LOWERED
                 || plan->workers_reason == WARPFIT_REASON_LOWERED;

  if (row->override)
    reasons[0] = row->override;
  else if (wf_layer.settings.policy == WF_POLICY_GCC && !lowered)
    reasons[0] = "GCC's sizes, since WARPFIT_POLICY is gcc";
  else if (gangs_given && workers_given)
    reasons[0] = "the program gives every size";
  else
    {
      reasons[0] = gangs_given ? NULL : row->gangs_reason;
      reasons[1] = workers_given ? NULL : row->workers_reason;
    }
}

static void
fill_sizes (const struct wf_launch_log *log, size_t index,
            struct kernel_parts *parts)
{
  const struct wf_logged_sizes *row = &log->rows[index];
  const struct warpfit_plan *plan = &row->plan;
  struct wf_report_sizes *sizes = &parts->sizes[index];

  *sizes = (struct wf_report_sizes){
    .launches = row->launches,
    .gangs = plan->gangs,
    .workers = plan->workers,
    .vector_length = plan->vector_length,
    .gangs_per_block = plan->gangs_per_block,
    .occupancy = plan->occupancy,
    .gpu_share = wf_gpu_share (log->gpu->device, plan),
    .from_driver = plan->source == WARPFIT_SOURCE_DRIVER,
    .gcc_gangs = row->gcc.gangs,
    .gcc_workers = row->gcc.workers,
    .gcc_aborts = row->gcc.aborts || log->unfitted_registers,
  };
  give_reasons (row, sizes->notes.lines);
  if (row->varied)
    sizes->notes.lines[2] = "these are the latest of several sizes";
  sizes->notes.lines[3]
      = describe_difference (parts->differences[index], row, log->gpu->device);
}

static void
fill_notes (const struct wf_launch_log *log,
            const struct wf_report_device *device, struct kernel_parts *parts,
            struct wf_report_notes *notes)
{
  const char **line = notes->lines;

  if (log->unfitted_registers)
    {
      snprintf (parts->refit, NOTE_SIZE,
                "refitted from %" PRIu32 " registers to suit its compiled-in "
                "size; spills may cost time",
                log->unfitted_registers);
      *line++ = parts->refit;
    }
  if (log->max_registers)
    {
      snprintf (parts->cap, NOTE_SIZE,
                "linked with at most %" PRIu32 " registers, as asked",
                log->max_registers);
      *line++ = parts->cap;
    }
  if (log->timed_launches && log->timed_launches < log->launches)
    {
      snprintf (parts->untimed, NOTE_SIZE,
                "its time leaves out %" PRIu64 " of its launches",
                log->launches - log->timed_launches);
      *line++ = parts->untimed;
    }
  if (log->overlapped_launches)
    {
      snprintf (parts->overlap, NOTE_SIZE,
                "its time may include other queues' work, in %" PRIu64
                " of its launches",
                log->overlapped_launches);
      *line++ = parts->overlap;
    }
  if (log->simulated_registers
      && strcmp (log->simulated_registers, device->registers_from) != 0)
    {
      snprintf (parts->registers, NOTE_SIZE, "registers: %s",
                log->simulated_registers);
      *line++ = parts->registers;
    }
  *line = log->timing;
}

/* Return the index among REPORT's devices of LOG's GPU, adding it if it is not
   there.  */

static size_t
find_device (struct wf_report *report, const struct wf_launch_log *log)
{
  const struct wf_gpu *gpu = log->gpu;
  struct wf_report_device *device = report->devices;

  while (device < report->devices + report->device_count
         && device->ordinal != (uint32_t) gpu->ordinal)
    device++;
  if (device == report->devices + report->device_count)
    report->devices[report->device_count++] = (struct wf_report_device){
      .name = gpu->device->name,
      .ordinal = (uint32_t) gpu->ordinal,
      .arch = 10u * gpu->device->arch.major + gpu->device->arch.minor,
      .sm_count = gpu->device->sm_count,
      .peak_bandwidth = gpu->device->bytes_per_second,
      .simulated = wf_gpu_is_simulated (gpu),
    };

  if (!device->registers_from)
    device->registers_from = log->simulated_registers;
  else if (log->simulated_registers
           && strcmp (log->simulated_registers, device->registers_from) != 0)
    device->registers_from = "mixed";
  return (size_t) (device - report->devices);
}

static void
add_kernel (struct wf_report *report, struct wf_launch_log *log,
            struct kernel_parts *parts)
{
  struct wf_report_kernel *kernel = &report->kernels[report->kernel_count++];

  *kernel = (struct wf_report_kernel){
    .name = log->name,
    .function = log->function,
    .source = log->source,
    .openmp = log->openmp,
    .device = find_device (report, log),
    .registers = log->registers,
    .static_shared = log->static_shared,
    .sizes = parts->sizes,
    .size_count = log->row_count,
    .seconds = log->timed_launches ? 1e-9 * (double) log->nanoseconds : NAN,
    .has_counts = log->has_counts,
    .counts = log->counts,
    .passes = log->passes,
    .pass_count = log->pass_count,
    .advice = log->advice,
    .advice_count = log->advice_count,
  };
  for (size_t i = 0; i < log->row_count; i++)
    fill_sizes (log, i, parts);
  fill_notes (log, &report->devices[kernel->device], parts, &kernel->notes);
}

bool
wf_kernels_report (struct wf_report *report)
{
  static struct kernel_parts *parts;
  struct wf_launch_log *first = wf_launch_log_first ();
  size_t count = 0;

  for (const struct wf_launch_log *log = first; log; log = log->next)
    count++;
  if (!count)
    return true;

  parts = calloc (count, sizeof *parts);
  report->kernels = calloc (count, sizeof *report->kernels);
  report->devices = calloc (count, sizeof *report->devices);
  if (!parts || !report->kernels || !report->devices)
    return false;

  /* The devices come first, since a kernel's notes depend on its device's.  */
  for (const struct wf_launch_log *log = first; log; log = log->next)
    if (log->launches)
      find_device (report, log);
  for (struct wf_launch_log *log = first; log; log = log->next)
    if (log->launches)
      add_kernel (report, log, &parts[report->kernel_count]);
  return true;
}
