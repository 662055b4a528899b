/* A GPU, live or from the tables: its limits, filled in once.  */

#ifndef WF_DEVICE_H
#define WF_DEVICE_H

#include "context.h"
#include "occupancy/arch.h"
#include "occupancy/models.h"

enum
{
  WF_MAX_REGISTERS = 255,
  WF_MAX_SM_WARPS = 128
};

struct warpfit_device
{
  /* The table's row, overridden by whatever the driver or the caller said.  */
  struct wf_arch arch;
  bool arch_in_table;

  char name[128];
  uint32_t sm_count; /* These four are zero when unknown.  */
  uint32_t clock_khz;
  uint64_t memory_bytes;
  uint64_t bytes_per_second;

  /* Null for a device that is not live.  */
  const struct wf_driver *driver;
  CUdevice handle;
  bool asks_driver; /* For occupancy.  */

  /* What wf_calculator_prepare works out, so that a query divides less: for
     each register count, the warps that an SM and a block can hold.  */
  uint16_t sm_warps_by_regs[WF_MAX_REGISTERS + 1];
  uint16_t block_warps_by_regs[WF_MAX_REGISTERS + 1];
};

/* Return a new device of the capability that LIMITS gives, with the limits
   that it leaves zero taken from the table, or from the newest row if the
   table lacks it.  Log any failure.  */

enum warpfit_status wf_device_new (const struct warpfit_context *context,
                                   const char *name,
                                   const struct warpfit_limits *limits,
                                   struct warpfit_device **device);

/* Return a new device with the figures of MODEL, likewise.  */

enum warpfit_status wf_device_from_model (const struct warpfit_context *context,
                                          const struct wf_model *model,
                                          struct warpfit_device **device);

#endif
