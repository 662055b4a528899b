/* The arrays that libgomp packs into each block of device memory, and the state
   of their bytes as they are copied and freed.  All but the first of these need
   wf_sim_lock.  */

#ifndef WF_SIM_ARRAYS_H
#define WF_SIM_ARRAYS_H

#include "simulator/constructs.h"
#include "simulator/driver/blocks.h"

/* CONSTRUCT, a data directive for DEVICE, has just mapped its arrays.  Ask
   libgomp where they are.  */

void wf_sim_find_arrays (const struct wf_sim_construct *construct, int device);

/* Record the arrays for which the construct of ORIGIN allocated memory.  It has
   COUNT MAPPINGS, whose device addresses are DEVICES.  */

void wf_sim_record_arrays (const struct wf_sim_origin *origin,
                           const struct wf_mapping *mappings,
                           const uint64_t *devices, size_t count);

/* Return whether the bytes at DEVICE and at HOST are one array's two
   copies.  */

bool wf_sim_mirrors (CUdeviceptr device, CUdeviceptr host);

/* Note that SIZE bytes have been copied TO one address FROM another, either of
   which may be the host's.  MIRRORS is as wf_sim_mirrors gave.  */

void wf_sim_note_copy (CUdeviceptr to, CUdeviceptr from, size_t size,
                       bool mirrors);

/* Report the stores that are lost with BLOCK, and forget its arrays.  */

void wf_sim_drop_arrays (struct wf_sim_block *block);

#endif
