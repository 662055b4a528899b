/* The built-in tables hold what the tables of sources say.  */

#include "check.h"
#include "devices.h"
#include "occupancy/device.h"
#include "table.h"

static struct table table;

static bool
arch_matches (size_t row)
{
  const struct wf_arch *arch = &gpu (cell (&table, row, "cc"))->arch;
  const struct
  {
    const char *column;
    uint32_t value;
  } ours[] = {
    { "warps_per_sm", arch->warps_per_sm },
    { "blocks_per_sm", arch->blocks_per_sm },
    { "threads_per_block", arch->threads_per_block },
    { "regs_per_sm", arch->regs_per_sm },
    { "regs_per_block", arch->regs_per_block },
    { "regs_per_thread", arch->regs_per_thread },
    { "reg_alloc_unit", arch->reg_alloc_unit },
    { "warp_alloc_granularity", arch->warp_alloc_unit },
    { "sub_partitions", arch->reg_partitions },
    { "launch_check_partitions", arch->reg_check_partitions },
    { "smem_per_sm", arch->smem_per_sm },
    { "smem_per_block", arch->smem_per_block },
    { "smem_per_block_optin", arch->smem_per_block_optin },
    { "smem_alloc_unit", arch->smem_alloc_unit },
    { "smem_reserved_per_block", arch->smem_reserved_per_block },
    { "smem_banks", arch->smem_banks },
    { "barriers_per_block", arch->barriers_per_block },
    { "barrier_pool_per_sm", arch->barriers_per_sm },
    { "partitioned_gc", arch->partitioned_caching },
    { "grid_x", arch->grid_x },
    { "block_z", WF_MAX_BLOCK_Z },
    { "grid_y", WF_MAX_GRID_YZ },
    { "grid_z", arch->flat_grid ? 1 : WF_MAX_GRID_YZ },
    { "local_per_thread", arch->local_per_thread },
    { "tegra", arch->tegra },
  };
  char configs[128] = "";

  for (size_t i = 0; i < sizeof ours / sizeof *ours; i++)
    if (number (&table, row, ours[i].column) != ours[i].value)
      return false;
  if (arch->smem_split == WF_SPLIT_NONE)
    sprintf (configs, "%u", arch->smem_per_sm / 1024);
  for (uint32_t i = 0; i < arch->smem_config_count; i++)
    sprintf (configs + strlen (configs), i ? ",%u" : "%u",
             arch->smem_configs_kib[i]);
  return strcmp (configs, cell (&table, row, "smem_configs_kib")) == 0
         && arch->regs_go_to_blocks
                == !strcmp (cell (&table, row, "reg_alloc_granularity"),
                            "block");
}

static bool
near (double value, const char *text)
{
  double expected = strtod (text, NULL);

  return value >= expected * 0.999 && value <= expected * 1.001;
}

static bool
model_matches (size_t row)
{
  const struct warpfit_device *device = gpu (cell (&table, row, "name"));
  char cc[24];

  snprintf (cc, sizeof cc, "%u.%u", device->arch.major, device->arch.minor);
  return strcmp (device->name, cell (&table, row, "name")) == 0
         && strcmp (cc, cell (&table, row, "cc")) == 0
         && device->sm_count == number (&table, row, "sms")
         && near ((double) device->memory_bytes / (1 << 30),
                  cell (&table, row, "memory_gib"))
         && near ((double) device->bytes_per_second / 1e9,
                  cell (&table, row, "bandwidth_gb_s"))
         && near (wf_model_of (device->name)->fp32_gflops / 1e3,
                  cell (&table, row, "fp32_tflops"));
}

int
main (int argc, char **argv)
{
  read_table (&table, argv[argc - 1], "architectures.tsv");
  check (table.count == wf_arch_count, "every architecture has its source");
  for (size_t row = 1; row <= table.count; row++)
    {
      bool matches = arch_matches (row);

      check (matches, "limits of %s", cell (&table, row, "arch"));
    }

  read_table (&table, argv[argc - 1], "../../plugin/occupancy/models.tsv");
  check (table.count == wf_model_count, "every row of models.tsv is a model");
  for (size_t row = 1; row <= table.count; row++)
    {
      bool matches = model_matches (row);

      check (matches, "figures of %s", cell (&table, row, "name"));
    }
}
