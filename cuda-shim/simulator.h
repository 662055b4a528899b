/* The private interface of warpfit's simulator, for the libgomp layer and the
   command.  Only the simulator's libcuda.so.1 has these functions, so they are
   looked up by name, and done without on a real driver.  */

#ifndef WF_SHIM_SIMULATOR_H
#define WF_SHIM_SIMULATOR_H

#include "cuda.h"

#include <stdbool.h>
#include <stdint.h>

/* What running a kernel's code counted.  docs/simulator.md defines each.  */

struct wf_counts
{
  uint64_t bytes_read, bytes_written;
  uint64_t memory_sectors;
  uint64_t flops;
  uint64_t warp_instructions;
  uint64_t longest_path_steps;
  uint64_t atomics;

  /* The lanes that did distinct work, summed over the instructions issued.
     lane_use is this over 32 times warp_instructions.  */
  uint64_t lane_instructions;
};

/* warpfit_simulator_kernel_counts.  Store the counts of all finished launches
   of FUNCTION, whose module must still be loaded.  Return false if its code
   has not been run, as under "--execute host".  */

typedef bool wf_kernel_counts_fn (CUfunction function, struct wf_counts *);

/* warpfit_simulator_register_origin.  Return where the simulator got the
   register count of FUNCTION.  */

enum wf_register_origin
{
  WF_REGISTERS_ASSUMED,
  WF_REGISTERS_GIVEN,
  WF_REGISTERS_LINKED /* By ptxas and nvlink.  */
};

typedef enum wf_register_origin wf_register_origin_fn (CUfunction function);

/* warpfit_simulator_reuse_block.  Say that the allocation at BLOCK now stands
   for a fresh one of BYTES bytes, or for one that was freed if BYTES is zero.
   A free is as cuMemFree, but does not wait: work that was queued before it may
   still use the block.  Without this, a cache would hide overruns and uses
   after free.  */

typedef void wf_reuse_block_fn (CUdeviceptr block, size_t bytes);

#endif
