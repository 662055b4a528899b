/* The built-in occupancy calculator.  It follows NVIDIA's occupancy
   spreadsheet, and cuda_occupancy.h where the two differ.  The spreadsheet

     - does not pair warps for the warp slots of 1.x (no figure from hardware
       decides this one);
     - counts two half register files on 3.7 and 5.3, and not one;
     - lacks the check with four partitions on 6.0; and
     - lacks the reserved KiB of shared memory on 8.6.

   The header accepts 255 registers a thread on 3.0, and 256 from 7.0.  We keep
   to the programming guide's 63 and 255.

   Clusters change no count for an SM.  The groups of SMs that each cluster must
   lie in are not modelled.  */

#include "occupancy/calculator.h"

#include "support/arithmetic.h"

void
wf_calculator_prepare (struct warpfit_device *device)
{
  const struct wf_arch *arch = &device->arch;

  device->sm_warps_by_regs[0] = device->block_warps_by_regs[0] = UINT16_MAX;
  for (uint32_t count = 1; count <= WF_MAX_REGISTERS; count++)
    {
      bool doubled = count < 64 && (arch->reg_double_unit_counts >> count & 1);
      uint64_t per_warp = (uint64_t) WF_WARP_SIZE * count;
      uint64_t group = arch->warp_alloc_unit;
      uint64_t parts = arch->reg_partitions;

      if (!arch->regs_go_to_blocks)
        {
          per_warp = wf_round_up (per_warp, arch->reg_alloc_unit << doubled);
          group = arch->reg_check_partitions;
        }

      uint64_t sm = arch->regs_per_sm / parts / per_warp * parts;
      uint64_t block = arch->regs_per_block / group / per_warp * group;
      if (count > arch->regs_per_thread)
        sm = block = 0;
      device->sm_warps_by_regs[count] = (uint16_t) wf_min (UINT16_MAX, sm);
      device->block_warps_by_regs[count]
          = (uint16_t) wf_min (UINT16_MAX, block);
    }
}

uint32_t
wf_threads_for_registers (const struct warpfit_device *device,
                          uint32_t registers)
{
  if (registers > WF_MAX_REGISTERS)
    return 0;
  return (uint32_t) device->block_warps_by_regs[registers] * WF_WARP_SIZE;
}

uint32_t
wf_registers_for_threads (const struct warpfit_device *device, uint32_t threads)
{
  uint32_t registers = WF_MAX_REGISTERS;

  while (registers && wf_threads_for_registers (device, registers) < threads)
    registers--;
  return registers;
}

uint64_t
wf_shared_allowed (const struct warpfit_device *device,
                   const struct warpfit_kernel *kernel)
{
  const struct wf_arch *arch = &device->arch;

  if (!kernel->max_dynamic_shared
      || arch->smem_per_block_optin <= arch->smem_per_block)
    return arch->smem_per_block;
  return wf_min (arch->smem_per_block_optin,
                 (uint64_t) kernel->static_shared + kernel->max_dynamic_shared);
}

uint32_t
wf_cluster_allowed (const struct warpfit_device *device,
                    const struct warpfit_kernel *kernel)
{
  uint32_t most = device->arch.cluster_blocks;

  if (kernel->flags & WARPFIT_KERNEL_LARGE_CLUSTERS)
    most = wf_max (most, device->arch.cluster_blocks_optin);
  if (kernel->max_cluster_blocks)
    most = wf_min (most, kernel->max_cluster_blocks);
  return most;
}

uint64_t
wf_local_allowed (const struct warpfit_device *device)
{
  uint32_t most = device->arch.local_per_thread;

  if (device->sm_count && device->memory_bytes)
    most = wf_min (most, device->memory_bytes / wf_device_threads (device));
  return most;
}

/* Return the shared memory of an SM that is left by KERNEL's preference for
   L1 cache.  No preference is followed so far that a block of NEED bytes
   would not fit.  */

static uint32_t
shared_pool (const struct wf_arch *arch, const struct warpfit_kernel *kernel,
             uint32_t need)
{
  static const uint32_t percent_for[] = { 100, 100, 0, 50 };
  uint32_t preference = kernel->cache_preference;
  uint32_t count = arch->smem_config_count;

  if (arch->smem_split == WF_SPLIT_BY_CACHE
      && preference >= WARPFIT_CACHE_PREFER_L1)
    {
      /* Of two configurations, "equal" takes the larger.  */
      uint32_t index = preference == WARPFIT_CACHE_PREFER_L1 ? 0 : count / 2;
      uint32_t pool = arch->smem_configs_kib[index] * 1024u;

      if (pool >= need)
        return wf_min (arch->smem_per_sm, pool);
    }
  else if (arch->smem_split == WF_SPLIT_CARVEOUT)
    {
      uint64_t percent = kernel->flags & WARPFIT_KERNEL_CARVEOUT
                             ? kernel->carveout
                             : percent_for[preference];
      uint32_t wanted
          = wf_max (need, (uint32_t) (percent * arch->smem_per_sm / 100));

      for (uint32_t i = 0; percent < 100 && i < count; i++)
        if (arch->smem_configs_kib[i] * 1024u >= wanted)
          return wf_min (arch->smem_per_sm, arch->smem_configs_kib[i] * 1024u);
    }
  return arch->smem_per_sm;
}

/* Return all ones if CONDITION holds, and otherwise zero.  Where kernels differ
   at random, a branch would be mispredicted at a cost above the rest of the
   calculation; 'make bench' shows it.  */

static inline uint32_t
mask_if (bool condition)
{
  return -(uint32_t) condition;
}

/* Also store in *ALLOCATED the bytes that a block takes.  */

static inline uint32_t
blocks_by_shared (const struct warpfit_device *device,
                  const struct warpfit_kernel *kernel, uint32_t *allocated)
{
  const struct wf_arch *arch = &device->arch;
  uint64_t used = (uint64_t) kernel->static_shared + kernel->dynamic_shared;
  uint32_t need
      = wf_min (UINT32_MAX, wf_round_up (used + arch->smem_reserved_per_block,
                                         arch->smem_alloc_unit));

  *allocated = need;
  if (used > wf_shared_allowed (device, kernel))
    return 0;

  uint32_t pool = kernel->cache_preference | kernel->flags
                      ? shared_pool (arch, kernel, need)
                      : arch->smem_per_sm;
  return pool / (need | (need == 0))
         | (mask_if (need == 0) & WARPFIT_UNLIMITED);
}

static inline uint32_t
blocks_by_barriers (const struct wf_arch *arch,
                    const struct warpfit_kernel *kernel)
{
  if (kernel->barriers > arch->barriers_per_block)
    return 0;
  if (!kernel->barriers || !arch->barriers_per_sm)
    return WARPFIT_UNLIMITED;
  return arch->barriers_per_sm / kernel->barriers;
}

static inline bool
wants_half_sm (const struct wf_arch *arch, const struct warpfit_kernel *kernel)
{
  return (kernel->flags & WARPFIT_KERNEL_CACHES_GLOBALS)
         && arch->partitioned_caching;
}

/* Fill RESULT's by_warps and by_registers.  */

static inline void
blocks_by_size (const struct warpfit_device *device,
                const struct warpfit_kernel *kernel, uint32_t threads,
                struct warpfit_occupancy *result)
{
  const struct wf_arch *arch = &device->arch;
  uint32_t registers = kernel->registers;
  uint32_t warps
      = (uint32_t) wf_round_up (wf_warps (threads), arch->warp_alloc_unit);

  result->by_warps = arch->warps_per_sm / warps;
  if (registers == 0)
    result->by_registers = WARPFIT_UNLIMITED;
  else if (registers > WF_MAX_REGISTERS)
    result->by_registers = 0;
  else
    {
      uint64_t blocks = arch->regs_go_to_blocks
                            ? arch->regs_per_sm
                                  / wf_round_up ((uint64_t) WF_WARP_SIZE * warps
                                                     * registers,
                                                 arch->reg_alloc_unit)
                            : device->sm_warps_by_regs[registers] / warps;

      result->by_registers
          = (uint32_t) blocks
            & mask_if (threads <= wf_threads_for_registers (device, registers));
    }

  /* The driver gives up the caching if a block does not fit half an SM.  */
  if (wants_half_sm (arch, kernel) && result->by_registers >= 2)
    {
      result->by_warps &= ~1u;
      if (registers)
        result->by_registers &= ~1u;
    }
}

void
wf_calculate (const struct warpfit_device *device,
              const struct warpfit_kernel *kernel, uint32_t threads,
              struct warpfit_occupancy *result)
{
  const struct wf_arch *arch = &device->arch;

  blocks_by_size (device, kernel, threads, result);
  result->by_blocks = arch->blocks_per_sm;
  result->by_barriers = blocks_by_barriers (arch, kernel);
  result->by_shared_memory
      = blocks_by_shared (device, kernel, &result->smem_per_block);

  uint32_t blocks = wf_min (result->by_blocks, result->by_warps);
  blocks = wf_min (blocks, result->by_registers);
  blocks = wf_min (blocks, result->by_shared_memory);
  blocks = wf_min (blocks, result->by_barriers);

  uint32_t binding
      = (uint32_t) ((result->by_warps == blocks) * WARPFIT_LIMIT_WARPS
                    | (result->by_blocks == blocks) * WARPFIT_LIMIT_BLOCKS
                    | (result->by_registers == blocks) * WARPFIT_LIMIT_REGISTERS
                    | (result->by_shared_memory == blocks)
                          * WARPFIT_LIMIT_SHARED_MEMORY
                    | (result->by_barriers == blocks) * WARPFIT_LIMIT_BARRIERS);

  if (threads > arch->threads_per_block)
    {
      binding = WARPFIT_LIMIT_THREADS;
      blocks = 0;
    }
  else if (((kernel->max_threads && threads > kernel->max_threads)
            || (kernel->required_threads
                && threads != kernel->required_threads))
           && blocks)
    {
      binding = WARPFIT_LIMIT_LAUNCH_BOUND;
      blocks = 0;
    }
  else if (!wf_cluster_fits (device, kernel))
    {
      binding = WARPFIT_LIMIT_CLUSTER;
      blocks = 0;
    }

  result->blocks_per_sm = blocks;
  result->warps_per_sm = blocks * wf_warps (threads);
  result->occupancy = (double) result->warps_per_sm / arch->warps_per_sm;
  result->limited_by = binding;
  result->source = WARPFIT_SOURCE_BUILTIN;
}

/* Find the best block by trying LIMIT and each multiple of a warp below.  */

static uint32_t
search_every_size (const struct warpfit_device *device,
                   const struct warpfit_kernel *kernel, uint32_t limit,
                   uint32_t *blocks_per_sm)
{
  uint32_t best = 0, best_blocks = 0;

  for (uint32_t threads = limit; threads;
       threads = (wf_warps (threads) - 1) * WF_WARP_SIZE)
    {
      struct warpfit_occupancy at;

      wf_calculate (device, kernel, threads, &at);
      if (threads * at.blocks_per_sm > best * best_blocks)
        {
          best = threads;
          best_blocks = at.blocks_per_sm;
        }
    }
  *blocks_per_sm = best_blocks;
  return best;
}

uint32_t
wf_calculate_best (const struct warpfit_device *device,
                   const struct warpfit_kernel *kernel, uint32_t limit,
                   uint32_t *blocks_per_sm)
{
  const struct wf_arch *arch = &device->arch;
  uint32_t largest
      = wf_min (arch->threads_per_block,
                wf_threads_for_registers (device, kernel->registers));

  if (limit)
    largest = wf_min (largest, limit);
  if (kernel->max_threads)
    largest = wf_min (largest, kernel->max_threads);
  if (kernel->required_threads)
    largest = wf_min (largest, kernel->required_threads);
  if (largest == 0 || largest % WF_WARP_SIZE || arch->regs_go_to_blocks
      || kernel->required_threads || wants_half_sm (arch, kernel)
      || !wf_cluster_fits (device, kernel))
    return search_every_size (device, kernel, largest, blocks_per_sm);

  /* Otherwise an SM holds at most ROOM warps and MOST_BLOCKS blocks, whatever
     the size of a block.  So for each count of blocks it is enough to try the
     largest size, and the search ends when all ROOM warps are in use.  ROOM is
     a multiple of the register partitions, so that takes only a few steps.  */
  uint32_t allocated;
  uint32_t room = wf_min (arch->warps_per_sm,
                          device->sm_warps_by_regs[kernel->registers]);
  uint32_t most_blocks
      = wf_min (arch->blocks_per_sm,
                wf_min (blocks_by_shared (device, kernel, &allocated),
                        blocks_by_barriers (arch, kernel)));
  uint32_t best = 0, best_blocks = 0;

  for (uint32_t warps = wf_min (largest / WF_WARP_SIZE, room); warps;)
    {
      uint32_t blocks = wf_min (most_blocks, room / warps);

      if (warps * blocks > best * best_blocks)
        {
          best = warps;
          best_blocks = blocks;
        }
      if (blocks == most_blocks || warps * blocks == room)
        break;
      warps = room / (blocks + 1);
    }
  *blocks_per_sm = best_blocks;
  return best * WF_WARP_SIZE;
}
