/* The heuristic's bound, for seeded random shapes, trip counts, registers and
   GPUs: the loop steps on the longest path are at most 7% above those at the
   sizes of GCC's plugin.  GCC's sizes and the steps are worked out here, and
   only the public interface is used.  warpfit.sizes/steps.exp confirms samples
   by running the code.  */

#include <inttypes.h>

#include "check.h"
#include "devices.h"

enum
{
  WORKER = WARPFIT_LEVEL_WORKER,
  VECTOR = WARPFIT_LEVEL_VECTOR,
  KERNELS = 600,
  COUNTS = 24
};

struct trial
{
  const char *gpu;
  struct warpfit_kernel kernel;
  struct warpfit_shape shape;
  struct warpfit_request request;
  uint64_t iterations;        /* Of the gang loop.  */
  uint64_t worker_iterations; /* Of the workers' own loop, if they have one.  */
};

struct grid
{
  uint64_t gangs, workers;
};

static uint64_t
divide_up (uint64_t a, uint64_t b)
{
  return (a + b - 1) / b;
}

static struct warpfit_limits
limits_of (const struct trial *trial)
{
  struct warpfit_limits limits = { .size = sizeof limits };

  warpfit_device_limits (gpu (trial->gpu), &limits);
  return limits;
}

static uint64_t
wave (const struct trial *trial, uint64_t workers)
{
  uint32_t threads = (uint32_t) workers * trial->request.vector_length;

  return (uint64_t) limits_of (trial).sm_count
         * occupancy (trial->gpu, &trial->kernel, threads).blocks_per_sm;
}

/* Return the iterations that a gang runs in one step.  */

static uint64_t
slice (const struct trial *trial, uint64_t workers)
{
  uint32_t levels = trial->shape.gang_loop_levels;

  return (levels & WORKER ? workers : 1)
         * (levels & VECTOR ? trial->request.vector_length : 1);
}

/* Each gang takes one run of the loop.  Return the gangs that get one.  */

static uint64_t
busy_gangs (const struct trial *trial, struct grid grid)
{
  uint64_t slices = divide_up (trial->iterations, slice (trial, grid.workers));

  return divide_up (slices, divide_up (slices, grid.gangs));
}

static uint64_t
openacc_steps (const struct trial *trial, struct grid grid)
{
  uint64_t rounds
      = divide_up (busy_gangs (trial, grid), wave (trial, grid.workers));
  uint64_t run
      = divide_up (trial->iterations, grid.gangs * slice (trial, grid.workers));
  uint64_t inner = trial->shape.gang_loop_levels & WORKER
                       ? 1
                       : divide_up (trial->worker_iterations, grid.workers);

  return rounds * run * inner;
}

/* GCC's plugin asks the driver for the best block, and launches two waves for
   each of its warps.  The result has no workers if it would abort.  */

static struct grid
gcc_openacc (const struct trial *trial)
{
  const struct warpfit_request *request = &trial->request;
  uint32_t vector = request->vector_length, block, blocks;
  struct grid grid = { request->gangs, request->workers };

  warpfit_best_block (gpu (trial->gpu), &trial->kernel,
                      request->workers * vector, &block, &blocks);
  if (!grid.gangs)
    grid.gangs
        = UINT64_C (2) * blocks * limits_of (trial).sm_count * (block / 32);
  if (!grid.workers)
    grid.workers = block < vector ? 1 : block / vector;
  if (!request->workers && vector > 32 && grid.workers > 15)
    grid.workers = 15;
  if (!wave (trial, grid.workers) || (vector > 32 && grid.workers > 15))
    grid.workers = 0;
  return grid;
}

static struct grid
ours (const struct trial *trial)
{
  struct warpfit_plan plan
      = plan_for (trial->gpu, &trial->kernel, &trial->request);

  return (struct grid){ plan.gangs, plan.workers };
}

/* Return a number from 1 to 2 ** BITS whose logarithm is spread evenly.  */

static uint32_t
any_size (uint64_t *seed, uint32_t bits)
{
  uint32_t most = UINT32_C (1) << random_between (seed, 0, bits);

  return random_between (seed, 1, most);
}

static bool
one_in (uint64_t *seed, uint32_t count)
{
  return random_between (seed, 1, count) == 1;
}

static void
invent_kernel (uint64_t *seed, struct trial *trial)
{
  trial->kernel = *KERNEL (.registers = 15 + any_size (seed, 8) % 241);
  if (one_in (seed, 4))
    trial->kernel.static_shared = any_size (seed, 15);
}

static void
invent_openacc (uint64_t *seed, struct trial *trial)
{
  invent_kernel (seed, trial);
  trial->shape
      = *SHAPE (.gang_loop_levels = 1 + 2 * random_between (seed, 0, 3));
  if (one_in (seed, 4))
    trial->shape.flags |= WARPFIT_SHAPE_SERIAL_FINISH;
  else if (one_in (seed, 4))
    trial->shape.flags |= WARPFIT_SHAPE_ATOMIC_FINISH;
  if (one_in (seed, 2))
    trial->shape.flags |= WARPFIT_SHAPE_SHORT_STEPS;

  trial->request = *REQUEST (.rules = warpfit_rules_gcc_openacc (),
                             .vector_length = 32, .shape = &trial->shape);
  if (one_in (seed, 4))
    trial->request.vector_length = 32 * any_size (seed, 4);
  if (one_in (seed, 3))
    trial->request.workers = any_size (seed, 5);
  if (one_in (seed, 6))
    trial->request.gangs = any_size (seed, 14);
}

/* The worst counts are just above a multiple of what a wave or a grid does in
   one step, so most are chosen there.  */

static void
invent_counts (uint64_t *seed, struct trial *trial, struct grid grid)
{
  uint64_t gangs = one_in (seed, 2) ? grid.gangs : wave (trial, grid.workers);

  trial->worker_iterations = any_size (seed, 10);
  trial->iterations = gangs * slice (trial, grid.workers);
  trial->iterations *= any_size (seed, 6);
  trial->iterations += any_size (seed, 4) - 1;
  if (one_in (seed, 3))
    trial->iterations = any_size (seed, 30);
}

struct findings
{
  unsigned launches, shorter;
  double worst;
  bool surplus, too_many_waves, fewer_workers;
};

static void
compare (const struct trial *trial, uint64_t steps, uint64_t gcc_steps,
         struct findings *found)
{
  double ratio = (double) steps / (double) gcc_steps;

  found->launches++;
  found->shorter += steps < gcc_steps;
  if (ratio > found->worst && ratio > 1.07)
    printf ("%s, %u registers, %" PRIu64 " iterations: %" PRIu64
            " steps for %" PRIu64 "\n",
            trial->gpu, trial->kernel.registers, trial->iterations, steps,
            gcc_steps);
  if (ratio > found->worst)
    found->worst = ratio;
}

static void
try_openacc (const struct trial *trial, struct grid gcc, struct findings *found)
{
  const struct warpfit_shape *shape = &trial->shape;
  struct grid grid = ours (trial);
  bool open = !trial->request.gangs;
  bool serial = shape->flags & WARPFIT_SHAPE_SERIAL_FINISH;

  /* Only this may trade steps for fewer gangs.  */
  if (!(open && serial && shape->gang_iterations
        && (shape->flags & WARPFIT_SHAPE_SHORT_STEPS)))
    compare (trial, openacc_steps (trial, grid), openacc_steps (trial, gcc),
             found);

  found->surplus |= open && shape->gang_iterations
                    && busy_gangs (trial, grid) != grid.gangs;
  found->too_many_waves
      |= open && serial && grid.gangs > wave (trial, grid.workers);
  found->fewer_workers
      |= !(shape->gang_loop_levels & WORKER) && grid.workers < gcc.workers;
}

static void
check_openacc (uint64_t *seed, const char *name)
{
  struct findings unknown = { 0 }, known = { 0 };
  struct trial trial = { .gpu = name };

  for (int i = 0; i < KERNELS; i++)
    {
      invent_openacc (seed, &trial);

      struct grid gcc = gcc_openacc (&trial);
      struct grid blind = ours (&trial);
      for (int j = 0; gcc.workers && j < COUNTS; j++)
        {
          invent_counts (seed, &trial, j % 2 ? gcc : blind);
          trial.shape.gang_iterations = 0;
          try_openacc (&trial, gcc, &unknown);
          trial.shape.gang_iterations = trial.iterations;
          try_openacc (&trial, gcc, &known);
        }
    }

  printf ("%s: at worst %.4f of %u unknown counts, and %.4f of %u known\n",
          name, unknown.worst, unknown.launches, known.worst, known.launches);
  check (unknown.launches > KERNELS && unknown.worst <= 1.07,
         "%s: an unknown count costs at most 7%% more steps than GCC's sizes",
         name);
  check (known.shorter > KERNELS && known.worst <= 1,
         "%s: a known count costs no more steps, and often fewer", name);
  check (!known.surplus, "%s: a known count gets no surplus gang", name);
  check (!known.too_many_waves && !unknown.too_many_waves,
         "%s: a serial finish gets at most one wave", name);
  check (!known.fewer_workers && !unknown.fewer_workers,
         "%s: a worker loop of its own gets at least GCC's workers", name);
}

/* GCC's plugin takes 8 threads, and counts blocks by their registers.  */

static void
check_openmp (uint64_t *seed, const char *name)
{
  bool same = true;
  struct trial trial = { .gpu = name };
  struct warpfit_limits limits = limits_of (&trial);

  for (int i = 0; i < KERNELS; i++)
    {
      invent_kernel (seed, &trial);
      trial.shape = *SHAPE (.flags = WARPFIT_SHAPE_MANY_WORKERS);
      trial.request = *REQUEST (.rules = warpfit_rules_gcc_openmp (),
                                .vector_length = 32, .shape = &trial.shape);
      if (one_in (seed, 3))
        trial.request.workers = any_size (seed, 3);

      struct grid grid = ours (&trial);
      struct grid gcc = { .workers = trial.request.workers ? grid.workers : 8 };
      gcc.gangs = limits.regs_per_sm
                  / (trial.kernel.registers * 32 * gcc.workers)
                  * limits.sm_count;
      same &= grid.gangs == gcc.gangs && grid.workers == gcc.workers;
    }
  check (same, "%s: OpenMP has GCC's sizes", name);
}

static void
check_short_loop (uint64_t *seed, const char *name)
{
  struct trial trial = { .gpu = name };
  uint64_t most = 0;

  for (int i = 0; i < KERNELS; i++)
    {
      invent_openacc (seed, &trial);
      trial.shape.gang_loop_levels |= VECTOR;
      trial.shape.gang_iterations = 1000;
      trial.request.gangs = 0;
      if (!(trial.shape.gang_loop_levels & WORKER))
        trial.request.workers = 1;

      struct grid grid = ours (&trial);
      uint64_t threads
          = grid.gangs * grid.workers * trial.request.vector_length;
      if (gcc_openacc (&trial).workers && threads > most)
        most = threads;
    }
  check (most >= 1000 && most <= 4096,
         "%s: 1000 iterations over lanes get at most 4096 threads", name);
}

int
main (void)
{
  static const char *const gpus[]
      = { "k80",  "gtx 970",  "p100",     "gtx 1080", "v100", "t4",
          "a100", "rtx 3090", "rtx 4090", "h100",     "b200", "rtx 5090" };
  uint64_t seed = 12;

  for (size_t i = 0; i < sizeof gpus / sizeof *gpus; i++)
    {
      check_openacc (&seed, gpus[i]);
      check_openmp (&seed, gpus[i]);
      check_short_loop (&seed, gpus[i]);
    }
}
