/* Watching a program enter its offloaded constructs.  They tell the simulator
   what no driver is told: the length of each array that a kernel is given.  */

#ifndef WF_SIM_CONSTRUCTS_H
#define WF_SIM_CONSTRUCTS_H

#include "simulator/executor/executor.h"
#include "simulator/images.h"

/* libgomp's GOMP_target_ext.  */

typedef void wf_sim_target_fn (int device, wf_sim_region_fn *region,
                               size_t count, void **addresses, size_t *sizes,
                               unsigned short *kinds, unsigned flags,
                               void **depend, void **arguments);

/* GOMP_target_data_ext and GOACC_data_start.  */

typedef void wf_sim_data_fn (int device, size_t count, void **addresses,
                             size_t *sizes, unsigned short *kinds);

/* Which entry to which construct some work comes from.  */

struct wf_sim_origin
{
  uint64_t number;     /* Of the entry, from 1.  */
  uintptr_t directive; /* Where its call of libgomp returns to.  */
  enum
  {
    WF_SIM_COMPUTE,
    WF_SIM_DATA_REGION,
    WF_SIM_ENTER_DATA
  } form;
  bool is_openmp;
};

/* The origin for the entry point of libgomp that this is used in.  */

#define WF_SIM_ORIGIN(form, is_openmp)                                         \
  ((struct wf_sim_origin){ 0, (uintptr_t) __builtin_return_address (0), form,  \
                           is_openmp })

struct wf_sim_construct
{
  struct wf_sim_origin origin;
  wf_sim_region_fn *region; /* Null for a data region.  */
  size_t count;
  void *const *addresses;
  const size_t *sizes;
  const unsigned short *kinds;
  bool has_allocated;
};

/* Return the construct that this thread is in, or one of zeros.  */

const struct wf_sim_construct *wf_sim_construct (void);

/* Note that it has allocated device memory, and return its number.  */

uint64_t wf_sim_note_allocation (void);

/* Put this thread in a new construct, and return the one that it was in.  That
   is passed to the second of these.  */

struct wf_sim_construct
wf_sim_enter_construct (struct wf_sim_origin origin, wf_sim_region_fn *region,
                        size_t count, void *const *addresses,
                        const size_t *sizes, const unsigned short *kinds);
void wf_sim_leave_construct (const struct wf_sim_construct *outer);

static inline struct wf_mapping
wf_sim_mapping (const struct wf_sim_construct *construct, size_t index)
{
  return (struct wf_mapping){ .host = (uintptr_t) construct->addresses[index],
                              .size = construct->sizes[index],
                              .kind = construct->kinds[index] };
}

#endif
