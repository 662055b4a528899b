/* What the functions and variables of an image refer to, in any object.  */

#ifndef WF_CALL_GRAPH_H
#define WF_CALL_GRAPH_H

#include "ptx/ir.h"

/* Return what the body or the initializer of SYMBOL names, as its own object
   declares them, once each, and store their number in *COUNT.  A function that
   it calls is among them, and so is one whose address it takes.  This follows
   what passes have done, and parses no body.  */

struct wf_ir_symbol **wf_references (struct wf_ir_symbol *symbol,
                                     size_t *count);

/* A search of the symbols that some roots lead to.  */

struct wf_reach
{
  struct wf_ir *ir;
  bool program_functions; /* Find nothing else: no library, and no variable.  */
  bool *reached;          /* By id.  Declarations are reached too.  */

  /* The definitions that were reached, in the order of their finding.  */
  struct wf_ir_symbol **found;
  size_t count;
};

/* Start a search, which lasts until passes add a symbol or are reverted.  */

struct wf_reach wf_reach_start (struct wf_ir *ir);

/* Add ROOT, which may be null, and all that it leads to.  */

void wf_reach_add (struct wf_reach *reach, struct wf_ir_symbol *root);

#endif
