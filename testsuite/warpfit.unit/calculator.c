/* Each rule of the calculator, on both sides of where it begins to bind.  These
   need no toolkit, and cover the architectures that its header has dropped.  */

#include "check.h"
#include "devices.h"
#include "occupancy/calculator.h"

enum
{
  WARPS = WARPFIT_LIMIT_WARPS,
  BLOCKS = WARPFIT_LIMIT_BLOCKS,
  REGS = WARPFIT_LIMIT_REGISTERS,
  SHARED = WARPFIT_LIMIT_SHARED_MEMORY,
  BARRIERS = WARPFIT_LIMIT_BARRIERS,
  THREADS = WARPFIT_LIMIT_THREADS,
  BOUND = WARPFIT_LIMIT_LAUNCH_BOUND,
  L1 = WARPFIT_CACHE_PREFER_L1,
  EQUAL = WARPFIT_CACHE_PREFER_EQUAL,
  CARVEOUT = WARPFIT_KERNEL_CARVEOUT,
  CACHES = WARPFIT_KERNEL_CACHES_GLOBALS
};

static const struct
{
  const char *name, *arch;
  uint32_t threads, blocks, limited_by;
  struct warpfit_kernel kernel;
} cases[] = {
  /* clang-format off */
  { "three blocks of 16000 bytes", "2.0", 192, 3, SHARED,
    { .registers = 16, .static_shared = 16000 } },
  { "1.x parameters tip it to one block", "1.3", 256, 1, SHARED,
    { .registers = 15, .static_shared = 16048 } },
  { "an unused resource sets no limit", "8.6", 32, 16, BLOCKS, { 0 } },
  { "warp and block slots bind together", "9.0", 64, 32, WARPS | BLOCKS, { 0 } },
  { "a part of a warp takes a whole one", "9.0", 65, 21, WARPS, { 0 } },
  { "the largest block", "9.0", 1024, 2, WARPS, { 0 } },
  { "one thread too many", "9.0", 1025, 0, THREADS, { 0 } },
  { "one thread too many on 1.x", "1.3", 513, 0, THREADS, { 0 } },
  { "far too many threads", "9.0", UINT32_MAX, 0, THREADS, { .registers = 8 } },

  /* 96 threads count as 4 warps of 24; 128 x 11 rounds up to 1536 of 8192.  */
  { "1.x takes warps in pairs", "1.0", 96, 6, WARPS, { .registers = 4 } },
  { "1.x rounds a block's registers", "1.0", 128, 5, REGS, { .registers = 11 } },
  { "1.x gives registers to a pair of warps", "1.3", 32, 5, REGS,
    { .registers = 41 } },
  { "the last register on 1.x", "1.3", 64, 2, REGS, { .registers = 124 } },
  { "one register too many on 1.x", "1.3", 64, 0, REGS, { .registers = 125 } },

  /* 21 x 32 rounds to 768, not 704: 2 x 21 warps.  23 x 32 does too.  */
  { "2.x doubles the unit at 21", "2.0", 736, 1, REGS, { .registers = 21 } },
  { "2.x keeps the unit at 20", "2.0", 768, 2, WARPS | REGS, { .registers = 20 } },
  { "2.x keeps the unit at 25", "2.0", 608, 2, WARPS | REGS, { .registers = 25 } },

  /* 33 x 32 rounds to 1280, and a quarter of 65536 holds 12 such warps.  */
  { "32 registers allow every warp", "8.0", 128, 16, WARPS | REGS,
    { .registers = 32 } },
  { "33 registers take the room of 40", "8.0", 96, 16, REGS, { .registers = 33 } },
  { "255 registers", "9.0", 256, 1, REGS, { .registers = 255 } },
  { "256 registers", "9.0", 32, 0, REGS, { .registers = 256 } },
  { "64 registers on 3.0", "3.0", 32, 0, REGS, { .registers = 64 } },
  { "3.7 has one register file", "3.7", 128, 11, REGS, { .registers = 81 } },
  { "5.3 has one register file", "5.3", 128, 9, REGS, { .registers = 49 } },
  { "5.3 gives a block half of it", "5.3", 1024, 0, REGS, { .registers = 33 } },
  { "6.0 is checked as 6.1", "6.0", 288, 0, REGS, { .registers = 200 } },
  { "6.0 has two partitions", "6.0", 32, 10, REGS, { .registers = 200 } },

  { "the reserved KiB counts", "8.6", 128, 3, SHARED, { .static_shared = 25600 } },
  { "a full unit of shared memory", "7.5", 32, 2, SHARED,
    { .static_shared = 32768 } },
  { "one byte past a unit", "7.5", 32, 1, SHARED, { .static_shared = 32769 } },
  { "shared memory is rounded", "7.5", 32, 2, SHARED, { .static_shared = 21761 } },
  { "48 KiB with no opt-in", "9.0", 32, 4, SHARED, { .dynamic_shared = 49152 } },
  { "a byte more with no opt-in", "9.0", 32, 0, SHARED,
    { .static_shared = 1, .dynamic_shared = 49152 } },
  { "all that can be opted in to", "9.0", 32, 1, SHARED,
    { .dynamic_shared = 232448, .max_dynamic_shared = 232448 } },
  { "more than can be opted in to", "9.0", 32, 0, SHARED,
    { .dynamic_shared = 232449, .max_dynamic_shared = 232449 } },
  { "more than was opted in to", "9.0", 32, 0, SHARED,
    { .dynamic_shared = 60001, .max_dynamic_shared = 60000 } },
  { "static memory beside an opt-in", "9.0", 32, 3, SHARED,
    { .static_shared = 8, .dynamic_shared = 60000, .max_dynamic_shared = 60000 } },
  { "no opt-in before 7.0", "6.1", 32, 0, SHARED,
    { .dynamic_shared = 49153, .max_dynamic_shared = 49153 } },
  { "an opt-in is no limit before 7.0", "6.1", 32, 2, SHARED,
    { .dynamic_shared = 49152, .max_dynamic_shared = 16 } },
  { "sizes that overflow 32 bits", "9.0", 32, 0, SHARED,
    { .static_shared = UINT32_MAX, .dynamic_shared = 2 } },

  { "preferring L1 on 2.x", "2.0", 32, 4, SHARED,
    { .static_shared = 4096, .cache_preference = L1 } },
  { "2.x has no equal split", "2.0", 32, 6, SHARED,
    { .static_shared = 8192, .cache_preference = EQUAL } },
  { "an equal split on 3.x", "3.5", 32, 4, SHARED,
    { .static_shared = 8192, .cache_preference = EQUAL } },
  { "preferring shared memory on 3.x", "3.5", 32, 6, SHARED,
    { .static_shared = 8192, .cache_preference = WARPFIT_CACHE_PREFER_SHARED } },
  { "a preference that leaves one block", "3.5", 32, 1, SHARED,
    { .static_shared = 16384, .cache_preference = L1 } },
  { "a preference that would leave none", "3.5", 32, 2, SHARED,
    { .static_shared = 16385, .cache_preference = L1 } },
  { "no preference counts on 6.x", "6.1", 32, 12, SHARED,
    { .static_shared = 8192, .cache_preference = L1 } },

  /* 7.0 can set 0, 8, 16, 32, 64 or 96 KiB aside.  */
  { "a carve-out of none holds one block", "7.0", 32, 1, SHARED,
    { .static_shared = 8192, .flags = CARVEOUT } },
  { "a carve-out of 33%", "7.0", 32, 4, SHARED,
    { .static_shared = 8192, .carveout = 33, .flags = CARVEOUT } },
  { "a carve-out of 34%", "7.0", 32, 8, SHARED,
    { .static_shared = 8192, .carveout = 34, .flags = CARVEOUT } },
  { "a carve-out of 67% is just past 64 KiB", "7.0", 32, 12, SHARED,
    { .static_shared = 8192, .carveout = 67, .flags = CARVEOUT } },
  { "a carve-out of 100%", "7.0", 32, 12, SHARED,
    { .static_shared = 8192, .carveout = 100, .flags = CARVEOUT } },
  { "an equal split is a carve-out of 50%", "7.0", 32, 8, SHARED,
    { .static_shared = 8192, .cache_preference = EQUAL } },

  /* 7.5 can set 32 or 64 KiB aside, and 9.0 also 132 or 164.  With the reserved
     KiB, seven blocks of 18304 bytes are 128 more than 132 KiB, as is one of
     134272.  */
  { "an equal split of 7.5 is its least", "7.5", 32, 4, SHARED,
    { .static_shared = 8192, .cache_preference = EQUAL } },
  { "a carve-out is no larger than its size", "9.0", 32, 6, SHARED,
    { .static_shared = 18304, .carveout = 50, .flags = CARVEOUT } },
  { "a block just past a carve-out gets the next", "9.0", 32, 1, SHARED,
    { .dynamic_shared = 134272, .max_dynamic_shared = 134272, .flags = CARVEOUT } },

  { "two barriers of a pool of 24", "12.0", 32, 12, BARRIERS, { .barriers = 2 } },
  { "sixteen barriers of 64", "9.0", 32, 4, BARRIERS, { .barriers = 16 } },
  { "seventeen barriers", "8.0", 32, 0, BARRIERS, { .barriers = 17 } },
  { "barriers set no limit before 9.0", "8.0", 32, 32, BLOCKS, { .barriers = 16 } },

  /* Half an SM has 32 warp slots, and registers for 24 warps of 40.  */
  { "caching confines warps to half an SM", "5.2", 672, 2, WARPS,
    { .flags = CACHES } },
  { "caching confines registers to half an SM", "5.2", 512, 2, REGS,
    { .registers = 40, .flags = CACHES } },
  { "caching halves an SM that holds two blocks", "5.2", 672, 2, WARPS | REGS,
    { .registers = 40, .flags = CACHES } },
  { "caching is dropped for a large block", "5.2", 1024, 1, REGS,
    { .registers = 40, .flags = CACHES } },
  { "caching is free on 7.0", "7.0", 672, 3, WARPS, { .flags = CACHES } },

  { "at the launch bound", "9.0", 256, 8, WARPS, { .max_threads = 256 } },
  { "past the launch bound", "9.0", 257, 0, BOUND, { .max_threads = 256 } },
  { "the required size", "9.0", 256, 8, WARPS, { .required_threads = 256 } },
  { "less than the required size", "9.0", 128, 0, BOUND,
    { .required_threads = 256 } },
  { "registers are blamed before a bound that they set", "9.0", 1024, 0, REGS,
    { .registers = 128, .max_threads = 512 } },
  /* clang-format on */
};

static void
check_cases (void)
{
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    {
      struct warpfit_kernel kernel = cases[i].kernel;

      kernel.size = sizeof kernel;
      struct warpfit_occupancy result
          = occupancy (cases[i].arch, &kernel, cases[i].threads);
      if (!check (result.blocks_per_sm == cases[i].blocks
                      && result.limited_by == cases[i].limited_by,
                  "%s", cases[i].name))
        printf ("%u blocks, by %u\n", result.blocks_per_sm, result.limited_by);
    }

  struct warpfit_occupancy fermi = occupancy (
      "gtx470", KERNEL (.registers = 16, .static_shared = 16000), 192);
  check (fermi.warps_per_sm == 18 && fermi.occupancy == 0.375
             && fermi.by_blocks == 8 && fermi.by_warps == 8
             && fermi.by_registers == 10 && fermi.by_shared_memory == 3
             && fermi.by_barriers == WARPFIT_UNLIMITED
             && fermi.smem_per_block == 16000
             && fermi.source == WARPFIT_SOURCE_BUILTIN,
         "an answer gives each resource's own limit");
  check (occupancy ("1.0", KERNEL (), 96).warps_per_sm == 18,
         "a warp that only pads a pair is not resident");
  check (occupancy ("9.0", KERNEL (), 65).warps_per_sm == 21 * 3,
         "a part of a warp is resident as a whole one");
  check (occupancy ("7.0", KERNEL (), 32).by_shared_memory == WARPFIT_UNLIMITED,
         "shared memory sets no limit on a kernel that has none");

  struct warpfit_occupancy stale = { .by_registers = 7 };
  wf_calculate (gpu ("9.0"), KERNEL (.registers = 256), 32, &stale);
  check (stale.by_registers == 0, "an answer keeps nothing of the last");
}

/* Nothing says what sizes the pool of a GPU that the table lacks can have, so
   all 100 KiB count: 11 blocks of 8 KiB, each with its reserved one.  */

static void
check_unknown_carveouts (void)
{
  const struct warpfit_limits limits = { .size = sizeof limits,
                                         .major = 99,
                                         .warps_per_sm = 64,
                                         .blocks_per_sm = 32,
                                         .regs_per_sm = 65536,
                                         .smem_per_sm = 100 * 1024 };
  struct warpfit_occupancy result = { .size = sizeof result };
  struct warpfit_context *context = NULL;
  struct warpfit_device *device = NULL;

  check (!warpfit_context_new (NULL, NULL, &context)
             && !warpfit_device_from_limits (context, &limits, &device)
             && !warpfit_occupancy_at (
                 device, KERNEL (.static_shared = 8192, .flags = CARVEOUT), 32,
                 &result)
             && result.blocks_per_sm == 11,
         "a carve-out is ignored on an unknown architecture");
  warpfit_device_free (device);
  warpfit_context_free (context);
}

/* What CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK gives with 65536 registers.  */

static void
check_largest_blocks (void)
{
  static const uint32_t pairs[][2]
      = { { 64, 1024 }, { 72, 896 },  { 80, 768 }, { 96, 640 },
          { 128, 512 }, { 168, 384 }, { 255, 256 } };

  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
    {
      uint32_t registers = pairs[i][0], threads = pairs[i][1];

      check (
          wf_threads_for_registers (gpu ("9.0"), registers) == threads
              && wf_threads_for_registers (gpu ("9.0"), registers + 1) < threads
              && wf_registers_for_threads (gpu ("9.0"), threads) == registers,
          "%u registers allow %u threads", registers, threads);
    }
  check (wf_threads_for_registers (gpu ("9.0"), 256) == 0,
         "256 registers allow no thread");
  check (wf_registers_for_threads (gpu ("9.0"), 1 << 20) == 0,
         "no count of registers allows a million threads");
}

static bool
best_is (const char *arch, const struct warpfit_kernel *kernel, uint32_t limit,
         uint32_t threads, uint32_t blocks)
{
  uint32_t our_threads, our_blocks;

  return !warpfit_best_block (gpu (arch), kernel, limit, &our_threads,
                              &our_blocks)
         && our_threads == threads && our_blocks == blocks;
}

/* The driver's rule, word for word: try the limit, then each multiple of 32
   below it, and keep only what is strictly better.  */

static bool
best_follows_the_rule (const char *arch, const struct warpfit_kernel *kernel,
                       uint32_t limit)
{
  uint32_t first = limit && limit < 1024 ? limit : 1024, best = 0, blocks = 0;

  if (kernel->max_threads && kernel->max_threads < first)
    first = kernel->max_threads;
  for (uint32_t size = first; size; size = (size - 1) / 32 * 32)
    {
      uint32_t these = occupancy (arch, kernel, size).blocks_per_sm;

      if (size * these > best * blocks)
        best = size, blocks = these;
    }
  return best_is (arch, kernel, limit, best, blocks);
}

static void
check_best_blocks (void)
{
  check (best_is ("2.0", KERNEL (.registers = 16, .static_shared = 16000), 0,
                  768, 2),
         "a tie goes to the larger block");
  check (best_is ("1.3", KERNEL (.registers = 15, .static_shared = 16048), 0,
                  512, 1),
         "the best block on 1.3");
  check (best_is ("9.0", KERNEL (.static_shared = 50000), 0, 0, 0),
         "no block is best if none fits");
  check (best_is ("9.0", KERNEL (.required_threads = 100), 0, 100, 16),
         "a required size is the best");
  check (best_is ("9.0", KERNEL (.required_threads = 768), 0, 768, 2)
             && best_is ("9.0", KERNEL (.required_threads = 896), 0, 896, 2),
         "so is one of whole warps, though a smaller block would hold more");

  /* No table gives a block registers that its SM lacks.  */
  struct warpfit_device full = *gpu ("9.0");
  uint32_t blocks;
  full.sm_warps_by_regs[32] = 0;
  check (wf_calculate_best (&full, KERNEL (.registers = 32), 0, &blocks) == 0
             && blocks == 0,
         "an SM with no room has no best block");

  uint64_t seed = 1;
  for (size_t i = 0; i < wf_arch_count; i++)
    {
      char arch[24];
      bool same = true;

      snprintf (arch, sizeof arch, "%u.%u", wf_archs[i].major,
                wf_archs[i].minor);
      for (int round = 0; round < 3000 && same; round++)
        {
          struct warpfit_kernel kernel = { .size = sizeof kernel };

          kernel.registers = random_between (&seed, 0, round % 2 ? 64 : 256);
          kernel.static_shared = random_between (&seed, 0, 50000) >> round % 7;
          kernel.barriers = round % 5 ? 0 : random_between (&seed, 0, 17);
          kernel.max_threads = round % 11 ? 0 : random_between (&seed, 1, 1100);
          kernel.flags = round % 13 ? 0 : CACHES;
          same = best_follows_the_rule (
              arch, &kernel, round % 3 ? 0 : random_between (&seed, 1, 1100));
        }
      check (same, "the best block on %s follows the driver's rule", arch);
    }
}

int
main (void)
{
  check_cases ();
  check_unknown_carveouts ();
  check_largest_blocks ();
  check_best_blocks ();
}
