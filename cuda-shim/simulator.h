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

/* What one instruction did to the program's data in one launch.  A run is one
   warp's execution of it.  Loads in which all lanes have one address are left
   out.  */

enum wf_access_role
{
  WF_ROLE_LOAD,
  WF_ROLE_STORE,
  WF_ROLE_ATOMIC,
  WF_ROLE_MALLOC /* It has a run for each lane's call, and no addresses.  */
};

enum
{
  WF_FAR_SPACING = 128, /* Bytes.  */
  WF_SHORT_MOVE = 8     /* Elements, as in a loop that is unrolled.  */
};

struct wf_access_counts
{
  const char *file; /* Null without -g.  */
  uint32_t line;
  enum wf_access_role role;
  uint32_t size; /* The bytes of one lane.  */

  uint64_t runs, warps;     /* The second are those that ran it at all.  */
  uint64_t lanes, sectors;  /* The distinct ones of each run, added up.  */
  uint64_t lowest, highest; /* Of its addresses.  */

  /* The runs whose first three lanes are evenly and far spaced, and the widest
     even spacing of any.  */
  uint64_t spaced_runs, spacing;

  /* How a run's address differs from that of the run before, if the same warp
     made both.  The last is UINT64_MAX if it never moved.  */
  uint64_t stays, short_moves, long_moves, least_move;
};

struct wf_launch_profile
{
  uint64_t steps, warps;
  size_t count;
  struct wf_access_counts accesses[]; /* In no order.  */
};

/* warpfit_simulator_kernel_profile.  Return the profile of the longest of
   FUNCTION's launches 1, 2, 4, 8 and so on, or null.  It lasts until the next
   launch, or until the module is unloaded.  */

typedef const struct wf_launch_profile *wf_kernel_profile_fn (CUfunction);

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
