/* The guard on loops whose range is near 2^31, against a model that does GCC's
   arithmetic for every thread, in 32 bits that wrap.  */

#include "check.h"
#include "devices.h"
#include "launch/gcc-choice.h"

enum
{
  ALL = WARPFIT_LEVEL_GANG | WARPFIT_LEVEL_WORKER | WARPFIT_LEVEL_VECTOR,
  LOWER = WARPFIT_MAY_LOWER_GANGS | WARPFIT_MAY_LOWER_WORKERS
};

/* Return whether GANGS gangs of INNER threads run each iteration once.  */

static bool
runs_all (uint32_t range, uint32_t step, uint32_t gangs, uint32_t inner)
{
  uint64_t stride = (uint64_t) step * inner, count = 0;

  if (stride * gangs > INT32_MAX)
    return false;

  uint32_t divisor = (uint32_t) (stride * gangs);
  uint32_t share
      = (uint32_t) ((int32_t) (range - 1 + divisor) / (int32_t) divisor);
  for (uint32_t gang = 0; gang < gangs; gang++)
    for (uint32_t thread = 0; thread < inner; thread++)
      {
        int32_t start = (int32_t) ((share * gang * inner + thread) * step);
        int32_t end = (int32_t) ((uint32_t) start + share * inner * step);

        if (end > (int32_t) range)
          end = (int32_t) range;
        if (start < end)
          count += (uint64_t) ((int64_t) end - start - 1) / stride + 1;
      }
  return count == (range - 1) / step + 1;
}

static struct warpfit_plan
guarded (const struct warpfit_shape *shape, uint32_t gangs, uint32_t workers,
         uint32_t flags)
{
  return plan_for ("h100", KERNEL (),
                   REQUEST (.rules = warpfit_rules_gcc_openacc (),
                            .gangs = gangs, .workers = workers,
                            .vector_length = 32, .shape = shape,
                            .flags = flags | WARPFIT_GUARD_ONLY));
}

static void
check_against_model (void)
{
  uint64_t seed = 17;
  unsigned refused = 0, lowered = 0, kept = 0;
  bool exact = true, cured = true;

  for (int i = 0; i < 20000; i++)
    {
      uint32_t gangs = random_between (&seed, 1, 6);
      uint32_t workers = random_between (&seed, 1, 4);
      uint32_t step = random_between (&seed, 1000, 900000);
      uint32_t range = INT32_MAX
                       - random_between (&seed, 0, 64 * gangs * workers) * step
                       - random_between (&seed, 0, step);
      const struct warpfit_shape *shape
          = SHAPE (.gang_loop_levels = ALL, .flags = WARPFIT_SHAPE_ALWAYS_RUNS,
                   .gang_loop_range = range, .gang_loop_step = step);
      bool right = runs_all (range, step, gangs, 32 * workers);
      struct warpfit_plan plan = guarded (shape, gangs, workers, LOWER);

      exact &= !guarded (shape, gangs, workers, 0).exceeded == right;
      if (plan.exceeded)
        cured &= !right && !runs_all (range, step, 1, 32);
      else
        cured &= runs_all (range, step, plan.gangs, 32 * plan.workers)
                 && right == (plan.gangs == gangs && plan.workers == workers);
      refused += plan.exceeded != 0;
      lowered += !plan.exceeded && !right;
      kept += right;
    }
  check (exact, "fixed sizes are refused just when iterations would be lost");
  check (cured && refused > 100 && lowered > 1000 && kept > 1000,
         "open ones are lowered just then, until none is lost");
}

static void
check_flags (void)
{
#define LOOP(...)                                                              \
  SHAPE (.gang_loop_levels = ALL, .gang_loop_range = 2000000000,               \
         .gang_loop_step = 100000, __VA_ARGS__)

  struct warpfit_plan plan = guarded (LOOP (), 100, 1, 0);
  check (!plan.exceeded && plan.gangs == 100,
         "a loop that may not be reached is not refused");
  plan = guarded (LOOP (.flags = WARPFIT_SHAPE_WIDE_LOOP), 100, 1, LOWER);
  check (plan.gangs == 100, "a 64-bit loop has room");

  /* 147483648 / 100000 leaves 1474 threads, and 31 are for the last gang.  */
  plan = guarded (LOOP (), 100, 1, LOWER);
  check (plan.gangs == 45 && plan.gangs_limit == WARPFIT_LIMIT_LOOP_RANGE,
         "gangs are lowered before workers");
}

static bool
is_safe (const struct warpfit_shape *shape, uint32_t gangs, uint32_t workers)
{
  const struct warpfit_kernel *kernel = KERNEL (.registers = 40);
  const struct warpfit_request *request
      = REQUEST (.rules = warpfit_rules_gcc_openacc (), .vector_length = 32,
                 .shape = shape);
  struct warpfit_plan plan
      = { .gangs = gangs, .workers = workers, .vector_length = 32 };
  struct wf_launch_spare spare;
  struct wf_launch launch;

  return wf_launch_read (gpu ("h100"), kernel, request, &spare, &launch)
         && wf_safe_as_gcc (&launch, &plan);
}

/* At 40 registers GCC's plugin launches 12672 gangs of 24 workers.  */

static void
check_tuner_bound (void)
{
  const struct warpfit_shape *shared = SHAPE (.gang_loop_levels = ALL);
  const struct warpfit_shape *apart
      = SHAPE (.gang_loop_levels = WARPFIT_LEVEL_GANG);

  check (is_safe (shared, 2 * 12672, 12)
             && !is_safe (shared, 2 * 12672 + 1, 12),
         "an unknown range is shared by no more threads than GCC's");
  check (is_safe (apart, 12672, 12) && !is_safe (apart, 12673, 12)
             && !is_safe (apart, 1, 25),
         "nor is a loop of the gangs or of the workers alone");
  check (is_safe (SHAPE (.gang_loop_levels = ALL, .gang_loop_range = 1000,
                         .gang_loop_step = 1),
                  100000, 32),
         "a known range may allow more");
}

int
main (void)
{
  check_against_model ();
  check_flags ();
  check_tuner_bound ();
}
