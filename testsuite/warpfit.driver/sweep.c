/* A seeded sweep of the calculator against NVIDIA's cuda_occupancy.h, which is
   given the table of sources and not our own.  */

#include "check.h"

#if __has_include(<cuda_occupancy.h>)

#include <cuda_occupancy.h>

#include "devices.h"
#include "table.h"

enum
{
  QUERIES = 60000 /* For each of some twenty architectures.  */
};

static cudaOccDeviceProp
properties (const struct table *table, size_t row)
{
  cudaOccDeviceProp prop = { .warpSize = 32, .numSms = 1 };

  prop.computeMajor = (int) number (table, row, "cc");
  prop.computeMinor = strchr (cell (table, row, "cc"), '.')[1] - '0';
  prop.maxThreadsPerBlock = (int) number (table, row, "threads_per_block");
  prop.maxThreadsPerMultiprocessor
      = (int) number (table, row, "threads_per_sm");
  prop.regsPerBlock = (int) number (table, row, "regs_per_block");
  prop.regsPerMultiprocessor = (int) number (table, row, "regs_per_sm");
  prop.sharedMemPerBlock = number (table, row, "smem_per_block");
  prop.sharedMemPerMultiprocessor = number (table, row, "smem_per_sm");
  prop.sharedMemPerBlockOptin = number (table, row, "smem_per_block_optin");
  prop.reservedSharedMemPerBlock
      = number (table, row, "smem_reserved_per_block");
  return prop;
}

/* Return a number up to MOST one time in ODDS, and otherwise zero.  */

static uint32_t
sometimes (uint64_t *seed, uint32_t odds, uint32_t most)
{
  return random_between (seed, 1, odds) == 1 ? random_between (seed, 0, most)
                                             : 0;
}

/* The header accepts more registers than a thread can have: 255 on 3.0, and
   256 from 7.0.  That is the only difference, so none is drawn.  */

static struct warpfit_kernel
invent (uint64_t *seed, const cudaOccDeviceProp *prop, uint32_t most_registers)
{
  struct warpfit_kernel kernel = { .size = sizeof kernel };

  kernel.registers = random_between (seed, 0, most_registers);
  kernel.registers >>= random_between (seed, 0, 2);
  kernel.static_shared = sometimes (seed, 2, 49152);
  kernel.static_shared >>= random_between (seed, 0, 5);
  kernel.dynamic_shared = sometimes (seed, 3, 50000);
  kernel.dynamic_shared >>= random_between (seed, 0, 5);
  if (prop->computeMajor >= 7 && sometimes (seed, 5, 100))
    {
      uint32_t most
          = (uint32_t) prop->sharedMemPerBlockOptin - kernel.static_shared;

      kernel.max_dynamic_shared = random_between (seed, 1, most);
      kernel.dynamic_shared = random_between (seed, 0, most + 2000);
    }
  kernel.barriers = sometimes (seed, 3, 16);
  kernel.cache_preference = sometimes (seed, 3, 3);
  kernel.flags = sometimes (seed, 2, 3);
  if (kernel.flags & WARPFIT_KERNEL_CARVEOUT)
    kernel.carveout = random_between (seed, 0, 100);
  return kernel;
}

static bool
agree (const char *arch, const cudaOccDeviceProp *prop,
       const struct warpfit_kernel *kernel, uint32_t threads, uint32_t limit)
{
  cudaOccFuncAttributes function = {
    .maxThreadsPerBlock = prop->maxThreadsPerBlock,
    .numRegs = (int) kernel->registers,
    .sharedSizeBytes = kernel->static_shared,
    .partitionedGCConfig = kernel->flags & WARPFIT_KERNEL_CACHES_GLOBALS
                               ? PARTITIONED_GC_ON
                               : PARTITIONED_GC_OFF,
    .shmemLimitConfig = kernel->max_dynamic_shared ? FUNC_SHMEM_LIMIT_OPTIN
                                                   : FUNC_SHMEM_LIMIT_DEFAULT,
    .maxDynamicSharedSizeBytes = kernel->max_dynamic_shared,
    .numBlockBarriers = (int) kernel->barriers,
  };
  cudaOccDeviceState state = {
    .cacheConfig = (cudaOccCacheConfig) kernel->cache_preference,
    .carveoutConfig
    = kernel->flags & WARPFIT_KERNEL_CARVEOUT ? (int) kernel->carveout : -1,
  };
  cudaOccResult theirs;
  int grid = 0, block = 0;
  uint32_t best, blocks;

  if (cudaOccMaxActiveBlocksPerMultiprocessor (&theirs, prop, &function, &state,
                                               (int) threads,
                                               kernel->dynamic_shared))
    theirs.activeBlocksPerMultiprocessor = 0;
  if (limit)
    function.maxThreadsPerBlock = (int) limit;
  cudaOccMaxPotentialOccupancyBlockSize (&grid, &block, prop, &function, &state,
                                         NULL, kernel->dynamic_shared);
  warpfit_best_block (gpu (arch), kernel, limit, &best, &blocks);

  uint32_t ours = occupancy (arch, kernel, threads).blocks_per_sm;
  if ((int) ours == theirs.activeBlocksPerMultiprocessor && (int) best == block
      && (int) blocks == grid)
    return true;
  printf ("%u threads, %u registers, %u + %u of %u bytes, %u barriers, "
          "preference %u, flags %u, carve-out %u, limit %u: %u against %d; "
          "best %u x %u against %d x %d\n",
          threads, kernel->registers, kernel->static_shared,
          kernel->dynamic_shared, kernel->max_dynamic_shared, kernel->barriers,
          kernel->cache_preference, kernel->flags, kernel->carveout, limit,
          ours, theirs.activeBlocksPerMultiprocessor, blocks, best, grid,
          block);
  return false;
}

/* A header knows neither the oldest architectures nor those after it.  */

static bool
is_known (const cudaOccDeviceProp *prop)
{
  cudaOccFuncAttributes function = { .maxThreadsPerBlock = 32 };
  cudaOccDeviceState state = { .carveoutConfig = -1 };
  cudaOccResult result;

  return !cudaOccMaxActiveBlocksPerMultiprocessor (&result, prop, &function,
                                                   &state, 32, 0);
}

int
main (int argc, char **argv)
{
  static struct table table;
  uint64_t seed = 3, total = 0;

  read_table (&table, argv[argc - 1], "architectures.tsv");
  for (size_t row = 1; row <= table.count; row++)
    {
      cudaOccDeviceProp prop = properties (&table, row);
      uint32_t most_registers = number (&table, row, "regs_per_thread");
      const char *arch = cell (&table, row, "arch");
      unsigned differences = 0;

      if (!is_known (&prop))
        continue;
      for (unsigned i = 0; i < QUERIES && differences < 3; i++, total++)
        {
          struct warpfit_kernel kernel = invent (&seed, &prop, most_registers);
          uint32_t threads = random_between (&seed, 1, 1056);

          differences += !agree (arch, &prop, &kernel, threads,
                                 sometimes (&seed, 4, 1024));
        }
      check (!differences, "%s agrees with cuda_occupancy.h", arch);
    }
  printf ("%llu queries\n", (unsigned long long) total);
  check (total >= 1000000, "a million queries were compared");
}

#else

int
main (void)
{
  puts ("UNSUPPORTED: cuda_occupancy.h is not installed");
}

#endif
