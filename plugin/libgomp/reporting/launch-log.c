/* What was launched, kept for the report.  */

#include "libgomp/reporting/launch-log.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "support/function-name.h"
#include "launch/heuristic.h"
#include "libgomp/reporting/transfers.h"
#include "libgomp/tuning/tuning.h"

pthread_mutex_t wf_report_lock = PTHREAD_MUTEX_INITIALIZER;

static struct wf_launch_log *first, **last = &first;
static void *tree;

static int
compare (const void *a, const void *b)
{
  const struct wf_launch_log *x = a, *y = b;

  if (x->gpu != y->gpu)
    return x->gpu->ordinal - y->gpu->ordinal;
  if (x->image != y->image)
    return (uintptr_t) x->image < (uintptr_t) y->image ? -1 : 1;
  return strcmp (x->name, y->name);
}

/* Return a copy of SOURCE that outlives its image.  */

static struct wf_report_place
keep_place (struct wf_source_line source)
{
  const char *file = source.file ? strdup (source.file) : NULL;

  return (struct wf_report_place){ file, file ? source.line : 0 };
}

static void
keep_remarks (struct wf_launch_log *log, const struct wf_pass_kernel *kernel)
{
  for (enum wf_pass pass = 0; pass < WF_PASSES; pass++)
    {
      char text[WF_REMARK_SIZE];

      wf_remark_text (kernel, pass, text);

      const char *kept = strdup (text);
      if (kept)
        log->passes[log->pass_count++] = (struct wf_report_pass){
          .name = wf_pass_name (pass),
          .reason = wf_remark_key (&kernel->remarks[pass]),
          .text = kept,
          .source = keep_place (kernel->remarks[pass].source),
        };
    }
}

struct wf_launch_log *
wf_launch_log_open (const struct wf_kernel *kernel)
{
  const struct wf_gpu *gpu = kernel->image->gpu;
  struct wf_launch_log *made = malloc (sizeof *made), **found = NULL;

  if (!made)
    return NULL;
  *made = (struct wf_launch_log){
    .gpu = gpu,
    .image = kernel->image->data,
    .name = strdup (kernel->attributes.name),
    .openmp = !kernel->entry->dim[WF_VECTOR],
    .registers = kernel->attributes.registers,
    .unfitted_registers = kernel->unfitted_registers,
    .static_shared = kernel->attributes.static_shared,
    .max_registers = kernel->image->max_registers,
  };
  if (wf_gpu_is_simulated (gpu))
    made->simulated_registers
        = gpu->simulator.registers (kernel->attributes.function);

  pthread_mutex_lock (&wf_report_lock);
  if (made->name)
    found = tsearch (made, &tree, compare);
  struct wf_launch_log *log = found ? *found : NULL;
  if (log == made)
    {
      made->function = wf_source_function (made->name);
      made->source = keep_place (kernel->shape.source);
      keep_remarks (made, &kernel->passes);
      *last = made;
      last = &made->next;
    }
  pthread_mutex_unlock (&wf_report_lock);

  if (log != made)
    {
      free (made->name);
      free (made);
    }
  return log;
}

static void
launch_timed (void *data, uint64_t ticket, uint64_t nanoseconds,
              bool overlapped)
{
  struct wf_launch_log *log = data;

  (void) ticket;
  pthread_mutex_lock (&wf_report_lock);
  log->timed_launches += nanoseconds != 0;
  log->overlapped_launches += overlapped;
  log->nanoseconds += nanoseconds;
  pthread_mutex_unlock (&wf_report_lock);
}

struct wf_timer *
wf_launch_log_start_timer (const struct wf_kernel *kernel, CUstream stream)
{
  return wf_gpu_start_timer (kernel->image->gpu, stream, launch_timed,
                             kernel->log, 0);
}

static bool
same_sizes (const struct warpfit_plan *a, const struct warpfit_plan *b)
{
  return a->gangs == b->gangs && a->workers == b->workers;
}

/* The tuner's many trials share a row, as do all that find no other.  */

static struct wf_logged_sizes *
find_row (struct wf_launch_log *log, const struct warpfit_plan *plan,
          struct wf_gcc_choice gcc, const char *override)
{
  for (size_t i = 0; i < log->row_count; i++)
    {
      struct wf_logged_sizes *row = &log->rows[i];

      if (row->override == override
          && (override
              || (same_sizes (&row->plan, plan) && row->gcc.gangs == gcc.gangs
                  && row->gcc.workers == gcc.workers)))
        return row;
    }
  if (log->row_count < WF_LOGGED_SIZES)
    log->row_count++;
  return &log->rows[log->row_count - 1];
}

void
wf_launch_log_add (struct wf_launch_log *log, const struct wf_launch *launch,
                   const struct warpfit_plan *plan, const char *override)
{
  /* These may ask the driver, so they come before the lock.  */
  struct wf_gcc_choice gcc = wf_gcc_choice (launch);
  uint32_t gcc_wave = gcc.aborts || !gcc.gangs
                          ? 0
                          : wf_wave (launch, gcc.workers * plan->vector_length);

  pthread_mutex_lock (&wf_report_lock);

  struct wf_logged_sizes *row = find_row (log, plan, gcc, override);
  if (!row->launches || !same_sizes (&row->plan, plan))
    {
      row->plan = *plan;
      row->gcc = gcc;
      row->gcc_wave = gcc_wave;
      row->override = override;
      row->varied = row->launches != 0;
      wf_explain_gangs (launch, plan, row->gangs_reason, WF_LOGGED_TEXT);
      wf_explain_workers (launch, plan, row->workers_reason, WF_LOGGED_TEXT);
    }

  uint64_t iterations = wf_launch_iterations (launch);
  uint32_t gangs = launch->request->gangs;
  log->iterations
      = !log->launches || log->iterations == iterations ? iterations : 0;
  log->given_gangs = !log->launches || log->given_gangs == gangs ? gangs : 0;
  if (log->most_iterations < iterations)
    log->most_iterations = iterations;
  row->launches++;
  log->launches++;
  wf_transfers_note_launch (log);

  pthread_mutex_unlock (&wf_report_lock);
}

static void
add_counts (struct wf_counts *sum, const struct wf_counts *counts)
{
  sum->bytes_read += counts->bytes_read;
  sum->bytes_written += counts->bytes_written;
  sum->memory_sectors += counts->memory_sectors;
  sum->flops += counts->flops;
  sum->warp_instructions += counts->warp_instructions;
  sum->longest_path_steps += counts->longest_path_steps;
  sum->atomics += counts->atomics;
  sum->lane_instructions += counts->lane_instructions;
}

/* Give KERNEL's log the findings about it, at the sizes that it had most
   often.  wf_report_lock is held.  */

static void
advise (const struct wf_kernel *kernel)
{
  struct wf_launch_log *log = kernel->log;
  const struct wf_logged_sizes *usual = log->rows;
  const unsigned short *dim = kernel->entry->dim;
  struct wf_finding findings[WF_FINDING_KINDS];

  for (size_t i = 1; i < log->row_count; i++)
    if (log->rows[i].launches > usual->launches)
      usual = &log->rows[i];

  struct wf_finding_subject subject = {
    .device = log->gpu->device,
    .kernel = &kernel->attributes,
    .code = kernel->image->code,
    .passes = &kernel->passes,
    .openmp = log->openmp,
    .sizes = { log->given_gangs, dim[WF_WORKER], dim[WF_VECTOR] },
    .threads = usual->plan.gangs_per_block * usual->plan.workers
               * usual->plan.vector_length,
    .iterations = log->iterations,
  };

  wf_kernel_profile_fn *profile = log->gpu->simulator.kernel_profile;
  subject.profile = profile ? profile (kernel->attributes.function) : NULL;
  subject.most_iterations = log->most_iterations;

  size_t count = wf_find (&subject, findings);

  for (size_t i = 0; i < count; i++)
    {
      char text[WF_FINDING_TEXT_SIZE];

      wf_finding_text (&findings[i], text);

      const char *kept = strdup (text);
      if (kept)
        log->advice[log->advice_count++] = (struct wf_report_advice){
          .kind = wf_finding_kind_name (findings[i].kind),
          .text = kept,
          .source = keep_place (findings[i].source),
          .saving = findings[i].saving,
        };
    }
}

void
wf_launch_log_close (struct wf_kernel *kernel)
{
  const struct wf_simulator *simulator = &kernel->image->gpu->simulator;
  struct wf_launch_log *log = kernel->log;
  char *timing = kernel->tuning ? wf_tuning_describe (kernel->tuning) : NULL;
  struct wf_counts counts;
  bool counted
      = simulator->kernel_counts
        && simulator->kernel_counts (kernel->attributes.function, &counts);

  pthread_mutex_lock (&wf_report_lock);
  if (counted)
    add_counts (&log->counts, &counts);
  log->has_counts |= counted;
  if (log->launches && !log->advice_count)
    advise (kernel);
  if (timing)
    {
      free (log->timing);
      log->timing = timing;
    }
  pthread_mutex_unlock (&wf_report_lock);
}

struct wf_launch_log *
wf_launch_log_first (void)
{
  return first;
}
