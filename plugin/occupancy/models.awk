# Make the rows of wf_models from models.tsv, whose first line names the columns.
#
# A dash is unknown.  models.h describes the figures.  "confirmed" lists what the
# sources give, and "unverified" what they do not.  An unverified name is a
# product's, which the driver may spell otherwise.  The sources include:
#
# driver names  g_nv_name_released.h in NVIDIA/open-gpu-kernel-modules 595.45.04,
#               which gives the name of each PCI device from Turing on
# pci.ids       pciutils/pciids of 2026-08-22, which gives each device's chip
#               and so its capability
# Wikipedia     its list of NVIDIA GPUs, as voidful/gpu-info-api held it on
#               2025-06-16
# FluidX3D      the table of benchmarks in the README of ProjectPhysX/FluidX3D
# XLA spec      the GPU descriptions in openxla/xla
# MIG guide     NVIDIA's Multi-Instance GPU User Guide, "Supported GPUs"
# PyTorch log   a printout of torch.cuda.get_device_properties in a public
#               repository
# program log   what CUDA programs printed of their GPU, in public repositories
# Jetson notes  two public summaries of NVIDIA's Jetson data sheets

# Return the figure in the column NAME, times SCALE.
function figure(name, scale) {
  return sprintf("%.0f", $(column[name]) * scale)
}

BEGIN { FS = "\t" }

NR == 1 {
  for (i = 1; i <= NF; i++)
    column[$i] = i
  columns = NF
  next
}

NF != columns || split($(column["cc"]), cc, ".") != 2 {
  print FILENAME ":" NR ": a row needs " columns " cells, and a cc such as 8.6" > "/dev/stderr"
  exit 1
}

{
  alias = $(column["alias"])
  print "{ .name = \"" $(column["name"]) "\","
  print "  .alias = " (alias == "-" ? "NULL" : "\"" alias "\"") ","
  print "  .major = " cc[1] ", .minor = " cc[2] ","
  print "  .sm_count = " figure("sms", 1) ","
  print "  .memory_mib = " figure("memory_gib", 1024) ","
  print "  .bandwidth_mb_s = " figure("bandwidth_gb_s", 1000) ","
  print "  .fp32_gflops = " figure("fp32_tflops", 1000) ","
  print "  .mig_slices = " figure("mig_slices", 1) ","
  print "  .commonness = " figure("commonness", 1) " },"
}
