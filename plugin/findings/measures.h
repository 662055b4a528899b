/* What only the findings ask of a kernel's code and its counts.  All that takes
   a wf_code needs wf_code_try, and makes views.  */

#ifndef WF_MEASURES_H
#define WF_MEASURES_H

#include "shape/summary.h"
#include "simulator.h"

/* counted.c.  In these, a null access means that nothing was found.  */

/* Most of a launch's data is accessed across rows, as by ACCESS.  */

struct wf_counted_stride
{
  const struct wf_access_counts *access;
  bool inner;   /* Each warp goes along its rows by itself.  */
  double waste; /* The share of all sectors that the other order would save. */
};

struct wf_counted_stride
wf_count_strides (const struct wf_launch_profile *profile);

/* Most of a launch's accesses are in a long inner loop, which has ACCESS.  */

struct wf_counted_loop
{
  const struct wf_access_counts *access;
  bool crosses_rows; /* It is the outer loop that goes along them.  */
  uint64_t trips;    /* Less any that were peeled off it.  */
};

/* The outer loop has ITERATIONS, unless that is zero, and it REDUCES or not. */

struct wf_counted_loop
wf_count_inner_loop (const struct wf_launch_profile *profile,
                     uint64_t iterations, bool reduces);

const struct wf_access_counts *
wf_count_mallocs (const struct wf_launch_profile *profile);

/* effects.c.  Return false only if REGION is known to store nothing but in its
   own variables, and to call nothing that might.  */

bool wf_may_store (struct wf_code *code, struct wf_ir_symbol *region);

/* liveness.c  */

/* Return the most 32-bit values that are live at once in REGION or in a
   function that it calls.  ptxas gives it more registers than that.  */

uint32_t wf_live_registers (struct wf_code *code, struct wf_ir_symbol *region);

/* Of the OpenMP kernels that keep GCC's mapping, the one that needs the most
   registers.  */

struct wf_heavy_regions
{
  struct wf_ir_symbol *kernel; /* Null if there is none.  */
  uint32_t live, next_live;    /* Its wf_live_registers, and the next most.  */
};

const struct wf_heavy_regions *wf_find_heavy_regions (struct wf_code *code);

/* strides.c  */

/* An access to memory in a vector loop whose lanes are far apart, while another
   loop goes through the same memory element by element.  */

struct wf_strided_access
{
  struct wf_source_line source;
  uint32_t bytes; /* Between lanes; zero if that is not a constant.  */
  bool inner;     /* The other loop is inside the vector loop.  */
};

/* Return whether most accesses of the deepest such loop of FUNCTION are so.  If
   they are, store one in *ACCESS.  */

bool wf_find_strided (struct wf_code *code, struct wf_ir_symbol *function,
                      struct wf_strided_access *access);

#endif
