/* For seeded random launches on every architecture: a plan can launch, keeps
   every size that it must, and is refused only if nothing allowed could
   launch.  What can launch is worked out here, from the table of sources.  */

#include "check.h"
#include "devices.h"
#include "table.h"

struct hardware
{
  uint64_t threads, regs_per_block, regs_per_thread, unit, partitions;
  uint64_t shared, grid;
  bool whole_blocks, fermi;
};

static uint64_t
up (uint64_t value, uint64_t unit)
{
  return (value + unit - 1) / unit * unit;
}

static bool
registers_suffice (const struct hardware *hw, uint64_t each, uint64_t warps)
{
  bool doubled = hw->fermi && each > 20 && each < 47 && (each + 3) % 8 < 2;

  if (each > hw->regs_per_thread)
    return false;
  if (hw->whole_blocks)
    return up (32 * each * up (warps, 2), hw->unit) <= hw->regs_per_block;
  return up (32 * each, hw->unit << doubled) * up (warps, hw->partitions)
         <= hw->regs_per_block;
}

static bool
can_launch (const struct hardware *hw, const struct warpfit_kernel *kernel,
            const struct warpfit_request *request, uint64_t gangs,
            uint64_t workers, uint64_t vector)
{
  uint64_t threads = workers * vector, warps = (threads + 31) / 32;
  bool openacc = request->rules == warpfit_rules_gcc_openacc ();
  bool openmp = request->rules == warpfit_rules_gcc_openmp ();

  return gangs && threads && gangs <= hw->grid && threads <= hw->threads
         && (!kernel->max_threads || threads <= kernel->max_threads)
         && registers_suffice (hw, kernel->registers, warps)
         && kernel->static_shared + kernel->dynamic_shared <= hw->shared
         && !(openacc && vector > 32 && workers > 15)
         && !(openmp && request->stack_memory
              && gangs * warps * 128 * 1024 > request->stack_memory);
}

/* Return zero half of the time.  */

static uint32_t
maybe (uint64_t *seed, uint32_t most)
{
  return random_between (seed, 0, 1) ? 0
                                     : 1
                                           + (random_between (seed, 0, most)
                                              >> random_between (seed, 0, 4));
}

static void
invent (uint64_t *seed, struct warpfit_kernel *kernel,
        struct warpfit_request *request)
{
  const struct warpfit_rules *rules[]
      = { NULL, warpfit_rules_gcc_openacc (), warpfit_rules_gcc_openmp () };

  *kernel = (struct warpfit_kernel){ .size = sizeof *kernel };
  kernel->registers = 1 + maybe (seed, 260) + maybe (seed, 40);
  kernel->static_shared = maybe (seed, 40000);
  kernel->dynamic_shared = maybe (seed, 20000);
  kernel->max_threads = maybe (seed, 4000);

  *request = (struct warpfit_request){ .size = sizeof *request };
  request->rules = rules[random_between (seed, 0, 2)];
  request->gangs = maybe (seed, 100000) >> random_between (seed, 0, 1) * 10;
  request->workers = maybe (seed, 70);
  request->vector_length
      = request->rules == rules[2] ? 32 : 32 * (1 + maybe (seed, 33));
  request->iterations = maybe (seed, 1000000);
  request->stack_memory
      = maybe (seed, 1u << 30) >> random_between (seed, 0, 12);
  request->flags = random_between (seed, 0, 7);
}

static bool
keeps (uint32_t asked, uint32_t given, bool may_lower)
{
  return !asked || given == asked || (may_lower && given < asked);
}

static bool
holds (const struct hardware *hw, const char *arch,
       const struct warpfit_kernel *kernel,
       const struct warpfit_request *request, unsigned *fitted)
{
  struct warpfit_plan plan = plan_for (arch, kernel, request);
  bool lower_gangs = request->flags & WARPFIT_MAY_LOWER_GANGS;
  bool lower_workers = request->flags & WARPFIT_MAY_LOWER_WORKERS;
  uint32_t vector = request->vector_length;

  if (plan.exceeded)
    return !can_launch (
        hw, kernel, request,
        request->gangs && !lower_gangs ? request->gangs : 1,
        request->workers && !lower_workers ? request->workers : 1, vector);

  ++*fitted;
  return can_launch (hw, kernel, request, plan.gangs, plan.workers, vector)
         && plan.blocks_per_sm > 0 && plan.vector_length == vector
         && keeps (request->gangs, plan.gangs, lower_gangs)
         && keeps (request->workers, plan.workers, lower_workers)
         && (plan.workers >= request->workers
             || !can_launch (hw, kernel, request, plan.gangs, plan.workers + 1,
                             vector));
}

int
main (int argc, char **argv)
{
  static struct table table;
  uint64_t seed = 2;

  read_table (&table, argv[argc - 1], "architectures.tsv");
  for (size_t row = 1; row <= table.count; row++)
    {
      struct hardware hw;
      unsigned fitted = 0, rounds = 0;
      bool good = true;

      hw.threads = number (&table, row, "threads_per_block");
      hw.regs_per_block = number (&table, row, "regs_per_block");
      hw.regs_per_thread = number (&table, row, "regs_per_thread");
      hw.unit = number (&table, row, "reg_alloc_unit");
      hw.partitions = number (&table, row, "launch_check_partitions");
      hw.shared = number (&table, row, "smem_per_block");
      hw.grid = number (&table, row, "grid_x");
      hw.whole_blocks = number (&table, row, "cc") == 1;
      hw.fermi = number (&table, row, "cc") == 2;

      const char *arch = cell (&table, row, "arch");
      for (; rounds < 20000 && good; rounds++)
        {
          struct warpfit_kernel kernel;
          struct warpfit_request request;

          invent (&seed, &kernel, &request);
          good = holds (&hw, arch, &kernel, &request, &fitted);
        }
      if (!check (good && fitted > rounds / 4 && fitted < rounds,
                  "every plan for %s can launch and keeps its fixed sizes",
                  arch))
        printf ("%u of %u fitted\n", fitted, rounds);
    }
}
