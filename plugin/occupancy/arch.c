/* The table of architectures.  A new one is a new row, and no new branch.

   Each row names its sources: the occupancy spreadsheet and cuda_occupancy.h
   ("header") with their versions, the CUDA C++ Programming Guide ("guide"),
   Nsight Compute's calculator, CCCL's traits, the launch bounds that ptxas
   accepts, and reports from real devices.

   Cluster sizes are those of cuda.h and of the Hopper and Blackwell tuning
   guides.  FP32 lanes are those of _ConvertSMVer2Cores in NVIDIA's CUDA
   samples.  FP64 ratios are from the guide: its table of arithmetic throughput
   up to 7.0, and its row "Ratio of FP32 to FP64 Throughput" from 7.5.  A ratio
   is left out where it differs between the models of one capability, as on 2.0
   and 3.5, or where neither gives it.  */

#include "occupancy/arch.h"

#define KIB 1024

/* 21, 22, 29, 30, 37, 38, 45 and 46 registers.  */
#define FERMI_DOUBLE_UNITS 0x606060600000

/* clang-format off */

/* What has not changed since some generation.  */

#define SINCE_FERMI \
  .threads_per_block = 1024, .warp_alloc_unit = 1, .smem_per_block = 48 * KIB, \
  .smem_banks = 32, .local_per_thread = 512 * KIB, .barriers_per_block = 16

#define SINCE_KEPLER \
  SINCE_FERMI, .grid_x = INT32_MAX, .reg_alloc_unit = 256, \
  .reg_check_partitions = 4

#define SINCE_VOLTA \
  SINCE_KEPLER, .regs_per_sm = 65536, .regs_per_block = 65536, \
  .regs_per_thread = 255, .reg_partitions = 4, \
  .smem_split = WF_SPLIT_CARVEOUT, .cooperative_launch = true

#define SINCE_AMPERE \
  SINCE_VOLTA, .smem_reserved_per_block = 1024, .smem_alloc_unit = 128

/* What all the members of an older family have.  */

#define TESLA \
  .family = "Tesla", .blocks_per_sm = 8, .threads_per_block = 512, \
  .warp_alloc_unit = 2, .grid_x = 65535, .regs_per_thread = 124, \
  .reg_partitions = 1, .reg_check_partitions = 1, .smem_per_sm = 16 * KIB, \
  .smem_per_block = 16 * KIB, .smem_per_block_optin = 16 * KIB, \
  .smem_alloc_unit = 512, .smem_banks = 16, .local_per_thread = 16 * KIB, \
  .flat_grid = true, .fp32_lanes_per_sm = 8, .barriers_per_block = 16, \
  .regs_go_to_blocks = true

#define FERMI \
  SINCE_FERMI, .family = "Fermi", .warps_per_sm = 48, .blocks_per_sm = 8, \
  .grid_x = 65535, .regs_per_sm = 32768, .regs_per_block = 32768, \
  .regs_per_thread = 63, .reg_alloc_unit = 64, .reg_partitions = 2, \
  .reg_check_partitions = 2, .reg_double_unit_counts = FERMI_DOUBLE_UNITS, \
  .smem_per_sm = 48 * KIB, .smem_per_block_optin = 48 * KIB, \
  .smem_alloc_unit = 128, .smem_split = WF_SPLIT_BY_CACHE, \
  .smem_config_count = 2, .smem_configs_kib = { 16, 48 }

#define KEPLER \
  SINCE_KEPLER, .family = "Kepler", .warps_per_sm = 64, .blocks_per_sm = 16, \
  .reg_partitions = 4, .smem_per_block_optin = 48 * KIB, \
  .smem_alloc_unit = 256, .smem_split = WF_SPLIT_BY_CACHE, \
  .smem_config_count = 3, .fp32_lanes_per_sm = 192

#define MAXWELL_OR_PASCAL \
  SINCE_KEPLER, .warps_per_sm = 64, .blocks_per_sm = 32, .regs_per_sm = 65536, \
  .regs_per_thread = 255, .smem_per_block_optin = 48 * KIB, \
  .smem_alloc_unit = 256

/* The sizes of shared memory from Volta on, by the KiB of an SM.  */

#define SHARED_96 \
  .smem_per_sm = 96 * KIB, .smem_per_block_optin = 96 * KIB, \
  .smem_config_count = 6, .smem_configs_kib = { 0, 8, 16, 32, 64, 96 }

#define SHARED_100 \
  .smem_per_sm = 100 * KIB, .smem_per_block_optin = 99 * KIB, \
  .smem_config_count = 6, .smem_configs_kib = { 0, 8, 16, 32, 64, 100 }

#define SHARED_164 \
  .smem_per_sm = 164 * KIB, .smem_per_block_optin = 163 * KIB, \
  .smem_config_count = 8, \
  .smem_configs_kib = { 0, 8, 16, 32, 64, 100, 132, 164 }

#define SHARED_228 \
  .smem_per_sm = 228 * KIB, .smem_per_block_optin = 227 * KIB, \
  .smem_config_count = 10, \
  .smem_configs_kib = { 0, 8, 16, 32, 64, 100, 132, 164, 196, 228 }

const struct wf_arch wf_archs[] = {
  /* Sources: spreadsheet 5.1, header 7, guide 5.5.  The guide allows 128
     registers a thread; the spreadsheet's 124 is the safe figure.  */
  { .major = 1, .minor = 0, TESLA,
    .warps_per_sm = 24, .regs_per_sm = 8192, .regs_per_block = 8192,
    .reg_alloc_unit = 256 },

  /* Sources: spreadsheet 5.1, header 7, guide 5.5.  */
  { .major = 1, .minor = 1, TESLA,
    .warps_per_sm = 24, .regs_per_sm = 8192, .regs_per_block = 8192,
    .reg_alloc_unit = 256 },

  /* Sources: spreadsheet 5.1, header 7, guide 5.5.  */
  { .major = 1, .minor = 2, TESLA,
    .warps_per_sm = 32, .regs_per_sm = 16384, .regs_per_block = 16384,
    .reg_alloc_unit = 512 },

  /* Sources: spreadsheet 5.1, header 7, guide 5.5, devices.  */
  { .major = 1, .minor = 3, TESLA,
    .warps_per_sm = 32, .regs_per_sm = 16384, .regs_per_block = 16384,
    .reg_alloc_unit = 512 },

  /* Sources: spreadsheet 5.1, spreadsheet 11.1, header 7, guide 5.5,
     devices.  */
  { .major = 2, .minor = 0, FERMI,
    .fp32_lanes_per_sm = 32 },

  /* Sources: spreadsheet 5.1, spreadsheet 11.1, header 7, guide 5.5.  */
  { .major = 2, .minor = 1, FERMI,
    .fp32_lanes_per_sm = 48 },

  /* Sources: spreadsheet 5.1, spreadsheet 11.1, header 7, header 13, guide
     5.5.  */
  { .major = 3, .minor = 0, KEPLER,
    .regs_per_sm = 65536, .regs_per_block = 65536, .regs_per_thread = 63,
    .smem_per_sm = 48 * KIB, .smem_configs_kib = { 16, 32, 48 },
    .fp32_per_fp64 = 24 },

  /* Sources: spreadsheet 7.5, spreadsheet 11.1, header 13, devices.
     regs_per_sm rests on the spreadsheet alone.  */
  { .major = 3, .minor = 2, KEPLER,
    .regs_per_sm = 65536, .regs_per_block = 32768, .regs_per_thread = 255,
    .smem_per_sm = 48 * KIB, .smem_configs_kib = { 16, 32, 48 },
    .fp32_per_fp64 = 24, .tegra = true },

  /* Sources: spreadsheet 5.1, spreadsheet 11.1, header 7, header 13, guide
     5.5.  */
  { .major = 3, .minor = 5, KEPLER,
    .regs_per_sm = 65536, .regs_per_block = 65536, .regs_per_thread = 255,
    .smem_per_sm = 48 * KIB, .smem_configs_kib = { 16, 32, 48 } },

  /* Sources: spreadsheet 7.5, spreadsheet 11.1, header 13.  The register and
     shared totals rest on the spreadsheet alone.  */
  { .major = 3, .minor = 7, KEPLER,
    .regs_per_sm = 131072, .regs_per_block = 65536, .regs_per_thread = 255,
    .smem_per_sm = 112 * KIB, .smem_configs_kib = { 80, 96, 112 },
    .fp32_per_fp64 = 3 },

  /* Sources: spreadsheet 7.5, spreadsheet 11.1, header 13, Nsight, ptxas.  */
  { .major = 5, .minor = 0, .family = "Maxwell", MAXWELL_OR_PASCAL,
    .regs_per_block = 65536, .reg_partitions = 4, .smem_per_sm = 64 * KIB,
    .fp32_lanes_per_sm = 128, .fp32_per_fp64 = 32 },

  /* Sources: spreadsheet 7.5, header 13, Nsight, ptxas, devices.  */
  { .major = 5, .minor = 2, .family = "Maxwell", MAXWELL_OR_PASCAL,
    .regs_per_block = 65536, .reg_partitions = 4, .smem_per_sm = 96 * KIB,
    .fp32_lanes_per_sm = 128, .fp32_per_fp64 = 32,
    .partitioned_caching = true },

  /* Sources: spreadsheet 7.5, spreadsheet 11.1, header 13, Nsight, ptxas.  */
  { .major = 5, .minor = 3, .family = "Maxwell", MAXWELL_OR_PASCAL,
    .regs_per_block = 32768, .reg_partitions = 4, .smem_per_sm = 64 * KIB,
    .fp32_lanes_per_sm = 128, .fp32_per_fp64 = 32,
    .partitioned_caching = true, .tegra = true },

  /* Sources: spreadsheet 11.1, header 13, Nsight, CCCL, ptxas.  */
  { .major = 6, .minor = 0, .family = "Pascal", MAXWELL_OR_PASCAL,
    .regs_per_block = 65536, .reg_partitions = 2, .smem_per_sm = 64 * KIB,
    .cooperative_launch = true, .fp32_lanes_per_sm = 64, .fp32_per_fp64 = 2 },

  /* Sources: spreadsheet 11.1, header 13, Nsight, CCCL, ptxas, devices.  */
  { .major = 6, .minor = 1, .family = "Pascal", MAXWELL_OR_PASCAL,
    .regs_per_block = 65536, .reg_partitions = 4, .smem_per_sm = 96 * KIB,
    .cooperative_launch = true, .fp32_lanes_per_sm = 128,
    .fp32_per_fp64 = 32, .partitioned_caching = true },

  /* Sources: spreadsheet 11.1, header 13, Nsight, CCCL, ptxas, devices.  */
  { .major = 6, .minor = 2, .family = "Pascal", MAXWELL_OR_PASCAL,
    .regs_per_block = 32768, .reg_partitions = 4, .smem_per_sm = 64 * KIB,
    .cooperative_launch = true, .fp32_lanes_per_sm = 128,
    .fp32_per_fp64 = 32, .partitioned_caching = true, .tegra = true },

  /* Sources: spreadsheet 11.1, header 13, Nsight, CCCL, ptxas.  */
  { .major = 7, .minor = 0, .family = "Volta", SINCE_VOLTA, SHARED_96,
    .warps_per_sm = 64, .blocks_per_sm = 32, .smem_alloc_unit = 256,
    .fp32_lanes_per_sm = 64, .fp32_per_fp64 = 2 },

  /* Sources: header 13, Nsight, ptxas.  */
  { .major = 7, .minor = 2, .family = "Volta", SINCE_VOLTA, SHARED_96,
    .warps_per_sm = 64, .blocks_per_sm = 32, .smem_alloc_unit = 256,
    .fp32_lanes_per_sm = 64, .tegra = true },

  /* Sources: spreadsheet 11.1, header 13, Nsight, CCCL, ptxas, guide 13,
     devices.  */
  { .major = 7, .minor = 5, .family = "Turing", SINCE_VOLTA,
    .warps_per_sm = 32, .blocks_per_sm = 16, .smem_per_sm = 64 * KIB,
    .smem_per_block_optin = 64 * KIB, .smem_alloc_unit = 256,
    .smem_config_count = 2, .smem_configs_kib = { 32, 64 },
    .fp32_lanes_per_sm = 64, .fp32_per_fp64 = 32 },

  /* Sources: spreadsheet 11.1, header 13, Nsight, CCCL, ptxas, guide 13,
     devices.  */
  { .major = 8, .minor = 0, .family = "Ampere", SINCE_AMPERE, SHARED_164,
    .warps_per_sm = 64, .blocks_per_sm = 32, .fp32_lanes_per_sm = 64,
    .fp32_per_fp64 = 2 },

  /* Sources: spreadsheet 11.1, header 13, Nsight, CCCL, ptxas, guide 13,
     devices.  */
  { .major = 8, .minor = 6, .family = "Ampere", SINCE_AMPERE, SHARED_100,
    .warps_per_sm = 48, .blocks_per_sm = 16, .fp32_lanes_per_sm = 128,
    .fp32_per_fp64 = 64 },

  /* Sources: header 13, Nsight, CCCL, ptxas, guide 13.  */
  { .major = 8, .minor = 7, .family = "Ampere", SINCE_AMPERE, SHARED_164,
    .warps_per_sm = 48, .blocks_per_sm = 16, .fp32_lanes_per_sm = 128,
    .fp32_per_fp64 = 64, .tegra = true },

  /* Sources: header 13, CCCL, ptxas.  The family and the tegra flag are
     unconfirmed.  */
  { .major = 8, .minor = 8, .family = "Ampere", SINCE_AMPERE, SHARED_100,
    .warps_per_sm = 48, .blocks_per_sm = 16, .tegra = true },

  /* Sources: header 13, Nsight, CCCL, ptxas, guide 13, devices.  */
  { .major = 8, .minor = 9, .family = "Ada", SINCE_AMPERE, SHARED_100,
    .warps_per_sm = 48, .blocks_per_sm = 24, .fp32_lanes_per_sm = 128,
    .fp32_per_fp64 = 64 },

  /* Sources: header 13, Nsight, CCCL, ptxas, guide 13, devices.  */
  { .major = 9, .minor = 0, .family = "Hopper", SINCE_AMPERE, SHARED_228,
    .warps_per_sm = 64, .blocks_per_sm = 32, .cluster_blocks = 8,
    .cluster_blocks_optin = 16, .fp32_lanes_per_sm = 128, .fp32_per_fp64 = 2,
    .barriers_per_sm = 64 },

  /* Sources: header 13, Nsight, CCCL, ptxas, guide 13, devices.  */
  { .major = 10, .minor = 0, .family = "Blackwell", SINCE_AMPERE, SHARED_228,
    .warps_per_sm = 64, .blocks_per_sm = 32, .cluster_blocks = 8,
    .cluster_blocks_optin = 16, .fp32_lanes_per_sm = 128, .fp32_per_fp64 = 2,
    .barriers_per_sm = 64 },

  /* Sources: header 13, ptxas.  The old name of 11.0.  */
  { .major = 10, .minor = 1, .family = "Blackwell", SINCE_AMPERE, SHARED_228,
    .warps_per_sm = 48, .blocks_per_sm = 24, .cluster_blocks = 8,
    .barriers_per_sm = 24, .tegra = true },

  /* Sources: header 13, Nsight, CCCL, ptxas, devices.  */
  { .major = 10, .minor = 3, .family = "Blackwell", SINCE_AMPERE, SHARED_228,
    .warps_per_sm = 64, .blocks_per_sm = 32, .cluster_blocks = 8,
    .fp32_lanes_per_sm = 128, .fp32_per_fp64 = 64, .barriers_per_sm = 64 },

  /* Sources: header 13, Nsight, CCCL, ptxas, guide 13.  */
  { .major = 11, .minor = 0, .family = "Blackwell", SINCE_AMPERE, SHARED_228,
    .warps_per_sm = 48, .blocks_per_sm = 24, .cluster_blocks = 8,
    .fp32_lanes_per_sm = 128, .fp32_per_fp64 = 64, .barriers_per_sm = 24,
    .tegra = true },

  /* Sources: header 13, Nsight, CCCL, ptxas, guide 13, devices.  */
  { .major = 12, .minor = 0, .family = "Blackwell", SINCE_AMPERE, SHARED_100,
    .warps_per_sm = 48, .blocks_per_sm = 24, .cluster_blocks = 8,
    .fp32_lanes_per_sm = 128, .fp32_per_fp64 = 64, .barriers_per_sm = 24 },

  /* Sources: header 13, Nsight, CCCL, ptxas.  */
  { .major = 12, .minor = 1, .family = "Blackwell", SINCE_AMPERE, SHARED_100,
    .warps_per_sm = 48, .blocks_per_sm = 24, .cluster_blocks = 8,
    .fp32_lanes_per_sm = 128, .fp32_per_fp64 = 64, .barriers_per_sm = 24 },
};

/* clang-format on */

const size_t wf_arch_count = sizeof wf_archs / sizeof *wf_archs;

const struct wf_arch *
wf_arch_find (uint32_t major, uint32_t minor)
{
  for (size_t i = 0; i < wf_arch_count; i++)
    if (wf_archs[i].major == major && wf_archs[i].minor == minor)
      return &wf_archs[i];
  return NULL;
}
