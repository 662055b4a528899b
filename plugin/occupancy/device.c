/* Making a device from its limits, and reading them back.  */

#include "occupancy/device.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/arithmetic.h"
#include "occupancy/calculator.h"
#include "support/sized.h"

static uint32_t
given_or (uint32_t given, uint32_t otherwise)
{
  return given ? given : otherwise;
}

static void
override (struct wf_arch *arch, const struct warpfit_limits *limits)
{
  arch->major = limits->major;
  arch->minor = limits->minor;
  arch->warps_per_sm = given_or (limits->warps_per_sm, arch->warps_per_sm);
  arch->blocks_per_sm = given_or (limits->blocks_per_sm, arch->blocks_per_sm);
  arch->threads_per_block
      = given_or (limits->threads_per_block, arch->threads_per_block);
  arch->regs_per_sm = given_or (limits->regs_per_sm, arch->regs_per_sm);
  arch->regs_per_block
      = given_or (limits->regs_per_block, arch->regs_per_block);
  arch->smem_reserved_per_block = given_or (limits->smem_reserved_per_block,
                                            arch->smem_reserved_per_block);
  arch->smem_per_block
      = given_or (limits->smem_per_block, arch->smem_per_block);

  /* A block that opts in may have all of the pool that is not reserved.  */
  if (limits->smem_per_sm > arch->smem_reserved_per_block
      && arch->smem_per_block_optin > arch->smem_per_block)
    arch->smem_per_block_optin
        = limits->smem_per_sm - arch->smem_reserved_per_block;
  arch->smem_per_sm = given_or (limits->smem_per_sm, arch->smem_per_sm);
  arch->smem_per_block_optin
      = given_or (limits->smem_per_block_optin, arch->smem_per_block_optin);

  /* No block has more than its SM.  */
  arch->regs_per_block = wf_min (arch->regs_per_block, arch->regs_per_sm);
  arch->threads_per_block = wf_min (
      arch->threads_per_block, (uint64_t) arch->warps_per_sm * WF_WARP_SIZE);
  arch->smem_per_block = wf_min (
      arch->smem_per_block, arch->smem_per_sm - arch->smem_reserved_per_block);
}

/* Return what is wrong with ARCH, or null.  The bounds keep every product in
   the calculator within its type.  */

static const char *
find_impossible_limit (const struct wf_arch *arch, uint32_t sm_count)
{
  if (arch->warps_per_sm > WF_MAX_SM_WARPS
      || arch->blocks_per_sm > WF_MAX_SM_WARPS)
    return "an SM can hold at most 128 warps and 128 blocks";
  if (arch->threads_per_block > WF_MAX_BLOCK_WARPS * WF_WARP_SIZE)
    return "a block can have at most 1024 threads";
  if (arch->smem_reserved_per_block >= arch->smem_per_sm
      || arch->smem_per_block_optin
             > arch->smem_per_sm - arch->smem_reserved_per_block)
    return "a block cannot have more shared memory than its SM";
  if (sm_count > UINT16_MAX)
    return "a GPU can have at most 65535 SMs";
  return NULL;
}

enum warpfit_status
wf_device_new (const struct warpfit_context *context, const char *name,
               const struct warpfit_limits *limits,
               struct warpfit_device **device)
{
  const struct wf_arch *row = wf_arch_find (limits->major, limits->minor);
  struct wf_arch arch = row ? *row : wf_archs[wf_arch_count - 1];

  if (!row)
    {
      if (!limits->warps_per_sm || !limits->blocks_per_sm
          || !limits->regs_per_sm || !limits->smem_per_sm)
        {
          wf_log (context, WARPFIT_LOG_ERROR,
                  "architecture %u.%u is unknown: give its warps, blocks, "
                  "registers and shared memory per SM",
                  limits->major, limits->minor);
          return WARPFIT_UNKNOWN_DEVICE;
        }

      /* Keep the newest row's allocation units, which have not changed for
         years, and forget what changes from one generation to the next.  */
      arch.family = "unknown";
      arch.smem_config_count = 0;
      arch.barriers_per_sm = 0;
      arch.fp32_lanes_per_sm = arch.fp32_per_fp64 = 0;
    }
  override (&arch, limits);
  if (!limits->smem_per_block_optin)
    arch.smem_per_block_optin
        = wf_min (arch.smem_per_block_optin,
                  arch.smem_per_sm - arch.smem_reserved_per_block);

  const char *wrong = find_impossible_limit (&arch, limits->sm_count);
  if (wrong)
    {
      wf_log (context, WARPFIT_LOG_ERROR, "impossible limits: %s", wrong);
      return WARPFIT_INVALID_ARGUMENT;
    }

  struct warpfit_device *made = malloc (sizeof *made);
  if (!made)
    {
      wf_log (context, WARPFIT_LOG_ERROR, "out of memory");
      return WARPFIT_NO_MEMORY;
    }

  *made = (struct warpfit_device){
    .arch = arch,
    .arch_in_table = row != NULL,
    .sm_count = limits->sm_count,
    .memory_bytes = limits->memory_bytes,
    .bytes_per_second = limits->bytes_per_second,
  };
  if (name)
    snprintf (made->name, sizeof made->name, "%s", name);
  else
    snprintf (made->name, sizeof made->name, "sm_%u%u", arch.major, arch.minor);
  wf_calculator_prepare (made);
  *device = made;
  return WARPFIT_OK;
}

enum warpfit_status
wf_device_from_model (const struct warpfit_context *context,
                      const struct wf_model *model,
                      struct warpfit_device **device)
{
  struct warpfit_limits limits = {
    .size = sizeof limits,
    .major = model->major,
    .minor = model->minor,
    .sm_count = model->sm_count,
    .memory_bytes = (uint64_t) model->memory_mib << 20,
    .bytes_per_second = (uint64_t) model->bandwidth_mb_s * 1000000,
  };

  return wf_device_new (context, model->name, &limits, device);
}

enum warpfit_status
warpfit_device_from_limits (struct warpfit_context *context,
                            const struct warpfit_limits *limits,
                            struct warpfit_device **device)
{
  struct warpfit_limits spare;

  limits = wf_sized_read (limits, &spare, sizeof spare);
  if (!context || !limits || !device)
    return WARPFIT_INVALID_ARGUMENT;
  return wf_device_new (context, NULL, limits, device);
}

void
warpfit_device_free (struct warpfit_device *device)
{
  free (device);
}

const char *
warpfit_device_name (const struct warpfit_device *device)
{
  return device ? device->name : NULL;
}

enum warpfit_status
warpfit_device_limits (const struct warpfit_device *device,
                       struct warpfit_limits *limits)
{
  if (!device || !wf_sized_valid (limits))
    return WARPFIT_INVALID_ARGUMENT;

  const struct wf_arch *arch = &device->arch;
  struct warpfit_limits ours = {
    .major = arch->major,
    .minor = arch->minor,
    .sm_count = device->sm_count,
    .warps_per_sm = arch->warps_per_sm,
    .blocks_per_sm = arch->blocks_per_sm,
    .threads_per_block = arch->threads_per_block,
    .regs_per_sm = arch->regs_per_sm,
    .regs_per_block = arch->regs_per_block,
    .smem_per_sm = arch->smem_per_sm,
    .smem_per_block = arch->smem_per_block,
    .smem_per_block_optin = arch->smem_per_block_optin,
    .smem_reserved_per_block = arch->smem_reserved_per_block,
    .memory_bytes = device->memory_bytes,
    .bytes_per_second = device->bytes_per_second,
  };
  wf_sized_write (limits, &ours, sizeof ours);
  return WARPFIT_OK;
}

enum warpfit_status
warpfit_device_set_source (struct warpfit_device *device,
                           enum warpfit_source source)
{
  if (!device || source > WARPFIT_SOURCE_BUILTIN)
    return WARPFIT_INVALID_ARGUMENT;

  const struct wf_driver *driver = device->driver;
  if (source == WARPFIT_SOURCE_DRIVER
      && !(driver && driver->cuOccupancyMaxActiveBlocksPerMultiprocessor))
    return WARPFIT_OLD_DRIVER;

  device->asks_driver = driver && source != WARPFIT_SOURCE_BUILTIN;
  return WARPFIT_OK;
}
