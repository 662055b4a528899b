/* Running the blocks of a launch, on one of the host's cores or on all.  */

#include "internal.h"
#include "simulator/executor/checks.h"

#include <fenv.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum
{
  /* Blocks run in batches, so that memory does not grow with the grid.  */
  BATCH_BLOCKS = 1 << 16,

  /* Other threads are started only once a launch has shown that it is long
     enough to repay them.  */
  STEPS_BEFORE_THREADS = 20000,

  /* A core takes neighbouring blocks, which share cache lines.  */
  MAX_CLAIM = 16,

  STEPS_BETWEEN_CLOCKS = 1 << 20,
  SECONDS_BEFORE_PROGRESS = 2,
  MAX_THREADS = 256
};

struct job
{
  struct wf_grid grid;

  /* The batch in hand, and the steps of each of its blocks.  */
  _Atomic uint64_t next;
  uint64_t first, end;
  uint64_t *steps;

  /* When each place for a resident block falls free, as a heap.  */
  uint64_t *places;
  size_t place_count;

  struct wf_counts counts; /* These two are under the grid's lock.  */
  uint64_t idle_cycles;
  uint32_t cores;
  pthread_t threads[MAX_THREADS];
  uint32_t thread_count;
  bool wants_threads;

  uint64_t next_clock;
  time_t started, shown;
};

/* A core keeps its memory for the next launch.  */

static struct wf_core *idle_cores;
static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;

static struct wf_core *
take_core (void)
{
  pthread_mutex_lock (&idle_lock);
  struct wf_core *core = idle_cores;
  if (core)
    idle_cores = core->next_idle;
  pthread_mutex_unlock (&idle_lock);
  return core ? core : calloc (1, sizeof *core);
}

static void
give_back (struct wf_core *core)
{
  pthread_mutex_lock (&idle_lock);
  core->next_idle = idle_cores;
  idle_cores = core;
  pthread_mutex_unlock (&idle_lock);
}

void
wf_add_counts (struct wf_counts *total, const struct wf_counts *more)
{
  total->bytes_read += more->bytes_read;
  total->bytes_written += more->bytes_written;
  total->memory_sectors += more->memory_sectors;
  total->flops += more->flops;
  total->warp_instructions += more->warp_instructions;
  total->longest_path_steps += more->longest_path_steps;
  total->atomics += more->atomics;
  total->lane_instructions += more->lane_instructions;
}

/* A block need not go on if a lower one has had a fault.  */

static void
stop_if_overtaken (struct wf_core *core)
{
  if (core->grid->faulted < core->block)
    longjmp (core->escape, 1);
  if (core->grid->launch->waits_for_host && !core->has_stored)
    sched_yield ();
}

static void
run_claims (struct job *job, struct wf_core *core)
{
  uint64_t claim = wf_max (
      1, wf_min (MAX_CLAIM, (job->end - job->first) / job->cores / MAX_CLAIM));

  core->block = job->next;
  wf_reset_regions (core);
  for (uint64_t block;
       (block = atomic_fetch_add (&job->next, claim)) < job->end;)
    for (uint64_t end = block + claim; block < end && block < job->end; block++)
      job->steps[block - job->first] = wf_run_block (core, block);
}

static void
run_until_fault (struct job *job, struct wf_core *core)
{
  if (setjmp (core->escape) == 0)
    run_claims (job, core);
  else
    wf_free_frames (core);
}

static void
run_core (struct job *job, void (*between_turns) (struct wf_core *))
{
  struct wf_core *core = take_core ();

  if (!core)
    return;
  core->grid = &job->grid;
  core->owner = job;
  core->between_turns = between_turns;
  core->counts = (struct wf_counts){ 0 };
  core->accesses = job->grid.accesses ? wf_new_access_table () : NULL;
  core->idle_cycles = 0;
  wf_running_cores++;
  run_until_fault (job, core);
  wf_running_cores--;

  pthread_mutex_lock (&job->grid.lock);
  wf_add_counts (&job->counts, &core->counts);
  if (job->grid.accesses)
    wf_merge_accesses (job->grid.accesses, core->accesses);
  if (job->idle_cycles < core->idle_cycles)
    job->idle_cycles = core->idle_cycles;
  pthread_mutex_unlock (&job->grid.lock);
  free (core->accesses);
  give_back (core);
}

static void *
run_thread (void *job)
{
  run_core (job, stop_if_overtaken);
  return NULL;
}

static uint32_t
count_cores (void)
{
  cpu_set_t allowed;

  return sched_getaffinity (0, sizeof allowed, &allowed) == 0
             ? wf_min (MAX_THREADS, (uint64_t) CPU_COUNT (&allowed))
             : 1;
}

/* The program's signals must go to the program's threads.  */

static void
start_threads (struct job *job)
{
  sigset_t all, before;

  job->wants_threads = false;
  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &before);
  while (job->thread_count + 1 < job->cores && job->next < job->end
         && pthread_create (&job->threads[job->thread_count], NULL, run_thread,
                            job)
                == 0)
    job->thread_count++;
  pthread_sigmask (SIG_SETMASK, &before, NULL);
}

static void
show_progress (struct job *job, const struct wf_core *core)
{
  time_t now = time (NULL);

  if (now - job->started < SECONDS_BEFORE_PROGRESS || now == job->shown
      || !isatty (STDERR_FILENO))
    return;
  job->shown = now;
  fprintf (stderr,
           "\rwarpfit simulator: %.24s: block %" PRIu64 " of %" PRIu64
           ", %ld s\033[K",
           job->grid.launch->kernel->name, core->block + 1, job->grid.blocks,
           (long) (now - job->started));
}

/* What the launching thread does between turns.  */

static void
lead (struct wf_core *core)
{
  struct job *job = core->owner;
  uint64_t steps = core->counts.warp_instructions;

  stop_if_overtaken (core);
  if (job->wants_threads && steps >= STEPS_BEFORE_THREADS)
    start_threads (job);
  if (steps >= job->next_clock)
    {
      job->next_clock = steps + STEPS_BETWEEN_CLOCKS;
      show_progress (job, core);
    }
}

/* Give a block of STEPS the place that falls free first.  */

static void
place_block (struct job *job, uint64_t steps)
{
  uint64_t *heap = job->places, end = heap[0] + steps;
  size_t at = 0;

  for (size_t child; (child = 2 * at + 1) < job->place_count; at = child)
    {
      child += child + 1 < job->place_count && heap[child + 1] < heap[child];
      if (heap[child] >= end)
        break;
      heap[at] = heap[child];
    }
  heap[at] = end;
  if (job->counts.longest_path_steps < end)
    job->counts.longest_path_steps = end;
}

static void
run_batches (struct job *job)
{
  struct wf_grid *grid = &job->grid;

  for (; job->first < grid->blocks && !grid->outcome; job->first = job->end)
    {
      job->end = job->first + wf_min (BATCH_BLOCKS, grid->blocks - job->first);
      job->next = job->first;
      job->next_clock = 0;
      job->wants_threads = job->cores > 1;
      run_core (job, lead);
      while (job->thread_count)
        pthread_join (job->threads[--job->thread_count], NULL);
      if (job->next < job->end && !grid->outcome)
        grid->outcome = WF_HOST_OUT_OF_MEMORY;
      for (uint64_t i = 0; i < job->end - job->first && !grid->outcome; i++)
        place_block (job, job->steps[i]);
    }

  uint64_t contended = wf_contended_steps (grid);
  if (job->counts.longest_path_steps < contended)
    job->counts.longest_path_steps = contended;
}

static bool
prepare (struct job *job, const struct wf_kernel_launch *launch)
{
  static _Atomic uint64_t launches;
  const uint32_t *block = launch->block, *size = launch->grid;
  const struct wf_uses *uses = &launch->kernel->routine->reaches;
  const struct wf_definition *flags
      = uses->openmp ? wf_find_definition (launch->program, "__nvptx_uni")
                     : NULL;
  struct wf_grid *grid = &job->grid;

  grid->launch = launch;
  grid->number = ++launches;
  grid->checks_data = launch->check_data;
  grid->accesses = launch->profiles ? wf_new_access_table () : NULL;
  grid->heap_bytes = launch->heap_used;
  grid->blocks = (uint64_t) size[0] * size[1] * size[2];
  grid->warps
      = (uint32_t) wf_divide_up (block[0] * block[1] * block[2], WF_LANES);
  grid->first_clock = launch->program->clock;
  grid->has_vector_unit = wf_has_vector_unit ();

  /* GCC's OpenMP runtime is right only in lockstep.  */
  grid->rejoins_late = launch->rejoins_late && !uses->openmp;
  grid->has_lines
      = launch->program->modules.items[launch->kernel->module].has_lines;
  grid->faulted = UINT64_MAX;
  if (flags && flags->variable.space == WF_PTX_SHARED
      && flags->variable.bytes >= WF_MAX_WARPS * sizeof (uint32_t))
    grid->simd_flags = flags;

  job->cores = grid->blocks == 1 || launch->check_races
                       || (uses->order_matters && !launch->all_cores)
                   ? 1
                   : count_cores ();
  job->started = time (NULL);
  job->place_count = wf_max (wf_min (launch->resident_blocks, grid->blocks), 1);
  job->places = calloc (job->place_count, sizeof *job->places);
  job->steps = calloc (wf_max (wf_min (BATCH_BLOCKS, grid->blocks), 1),
                       sizeof *job->steps);
  return job->places && job->steps && wf_find_arrays (grid)
         && (!launch->check_races || (grid->races = wf_new_races ()));
}

struct wf_execution
wf_execute (const struct wf_kernel_launch *launch)
{
  struct job job = { .grid.lock = PTHREAD_MUTEX_INITIALIZER };
  fenv_t programs;

  /* The program may round otherwise, flush subnormals or trap.  */
  fegetenv (&programs);
  fesetenv (FE_DFL_ENV);
  if (prepare (&job, launch))
    run_batches (&job);
  else
    job.grid.outcome = WF_HOST_OUT_OF_MEMORY;
  fesetenv (&programs);

  if (job.shown)
    fputs ("\r\033[K", stderr);
  if (job.grid.heap_bytes > launch->heap_limit
      && job.grid.heap_bytes > launch->heap_used)
    wf_warn_of_heap (&job.grid);
  if (job.grid.has_printed)
    fflush (stdout);

  uint64_t cycles
      = job.counts.longest_path_steps * WF_CYCLES_PER_STEP + job.idle_cycles;
  struct wf_launch_profile *profile
      = wf_make_profile (&job.grid, job.counts.longest_path_steps);

  launch->program->clock += cycles;
  free (job.grid.accesses);
  wf_map_clear (&job.grid.seen);
  wf_arena_clear (&job.grid.arena);
  free (job.places);
  free (job.steps);
  free (job.grid.arrays);
  free (job.grid.arguments);
  wf_free_races (job.grid.races);
  return (struct wf_execution){ job.grid.outcome, job.grid.message, job.counts,
                                job.idle_cycles ? cycles : 0, profile };
}
