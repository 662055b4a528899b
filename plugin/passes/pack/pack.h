/* What the parts of the packing of gangs share.  passes/pack.c says what it
   does and why that is sound.  */

#ifndef WF_PACK_H
#define WF_PACK_H

#include "analysis/call-graph.h"
#include "launch/packing.h"
#include "passes/reduction/reduction.h"

/* callees.c  */

/* What a function, or a kernel with all that it calls, has that matters.  */

struct wf_pack_findings
{
  bool known;
  struct wf_remark refusal; /* With no reason if gangs can share a block.  */
  bool exits;               /* It may end a thread before the kernel ends.  */
};

/* Return that for the kernel ENTRY.  KNOWN has it for each function, by id, and
   starts as zeros.  REACH is for this function's use.  */

struct wf_pack_findings wf_pack_examine (struct wf_ir_symbol *entry,
                                         struct wf_pack_findings *known,
                                         struct wf_reach *reach);

/* Inline BODY's calls of libm, and return whether there were any.  IMPORTS is
 * as for wf_import.  */

bool wf_pack_inline_mathematics (struct wf_map *imports,
                                 struct wf_ir_body *body);

/* start.c  */

/* Return the instruction that makes BODY's start dear to repeat, or null.  */

const struct wf_ir_insn *wf_pack_dear_start (struct wf_ir_body *body);

/* Let every lane load the arguments, in place of their broadcast.  */

void wf_pack_load_in_all_lanes (struct wf_ir_body *body);

/* Spare a gang with one step the division that shares out its loop.  BODY then
   needs wf_ssa_repair.  */

void wf_pack_skip_divisions (struct wf_ir_body *body);

/* epilogue.c  */

/* Make the updates with which a gang ends once for its block.  Return the first
   block of that epilogue, which every thread must come to, or null if there are
   none.  BODY's CFG has been analyzed, and it then needs wf_ssa_repair.  */

struct wf_ir_block *wf_pack_share_epilogue (struct wf_ir_body *body);

#endif
