/* What each of the program's functions shows, and a region with all the
   functions that it leads to.  All of this needs wf_code_try.  */

#ifndef WF_SUMMARY_H
#define WF_SUMMARY_H

#include "analysis/call-graph.h"
#include "shape/shape.h"
#include "shape/view.h"

struct wf_summary
{
  uint32_t traits; /* A set of enum wf_trait.  */
  uint32_t levels;
  struct wf_source_line source;
  uint32_t live_registers; /* Zero until it is needed.  */

  /* The program's functions that it names outside any loop.  */
  struct wf_ir_symbol **straight;
  size_t straight_count, straight_room;
};

/* Return the summary of FUNCTION, which is one of the program's.  Unless VIEW
   is FUNCTION's, it is null, and this may make a view.  */

struct wf_summary *wf_summarize (struct wf_code *code,
                                 struct wf_ir_symbol *function,
                                 const struct wf_view *view);

/* Return the function with the body of KERNEL.  For OpenMP that is not KERNEL
   itself, which only starts the device's runtime.  */

struct wf_ir_symbol *wf_region_of (struct wf_ir_symbol *kernel);

/* Return the program's functions that REGION leads to, with REGION first.  */

struct wf_reach wf_region_functions (struct wf_ir_symbol *region);

/* Return the traits and levels of all those FUNCTIONS, and the line of the
   directive that they come from.  This may make views.  */

struct wf_summary wf_summarize_region (struct wf_code *code,
                                       const struct wf_reach *functions);

#endif
