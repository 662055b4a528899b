/* The calculator gives the figures that profilers and manuals have given.  */

#include "check.h"
#include "devices.h"
#include "table.h"

int
main (int argc, char **argv)
{
  static struct table table;

  read_table (&table, argv[argc - 1], "published-cases.tsv");
  for (size_t row = 1; row <= table.count; row++)
    {
      uint32_t threads = number (&table, row, "threads");
      uint32_t blocks = number (&table, row, "blocks_per_sm");
      struct warpfit_kernel kernel = { .size = sizeof kernel };

      kernel.registers = number (&table, row, "regs");
      kernel.static_shared = number (&table, row, "static_smem");
      kernel.dynamic_shared = number (&table, row, "dynamic_smem");
      if (kernel.static_shared + kernel.dynamic_shared > 48 * 1024)
        kernel.max_dynamic_shared = kernel.dynamic_shared;

      const char *arch = cell (&table, row, "arch");
      check (occupancy (arch, &kernel, threads).blocks_per_sm == blocks,
             "case %zu: %s, %u threads, %u registers, %u + %u bytes", row, arch,
             threads, kernel.registers, kernel.static_shared,
             kernel.dynamic_shared);
    }
}
