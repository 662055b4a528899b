/* What only the findings ask of a kernel's code.  All of this needs
   wf_code_try, and makes views.  */

#ifndef WF_MEASURES_H
#define WF_MEASURES_H

#include "shape/summary.h"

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
  uint32_t line;
  uint32_t bytes; /* Between lanes; zero if that is not a constant.  */
  bool inner;     /* The other loop is inside the vector loop.  */
};

/* Return whether most accesses of the deepest such loop of FUNCTION are so.  If
   they are, store one in *ACCESS.  */

bool wf_find_strided (struct wf_code *code, struct wf_ir_symbol *function,
                      struct wf_strided_access *access);

#endif
