/* The changes that passes have in common.  Each keeps the meaning of the body
   for every thread.  All but the first two need SSA form.  None needs the CFG
   to have been analyzed, unless it says so.  */

#ifndef WF_TRANSFORM_H
#define WF_TRANSFORM_H

#include "analysis/cfg.h"
#include "analysis/def-use.h"

/* Return a copy of FUNCTION's body in SSA form, in ARENA, with its CFG
   analyzed.  That is the body that passes have given it, if they have.  Return
   null if it could not be parsed, or has an instruction that is not understood.

   The copy has no moves between registers, and no block that cannot be reached.
   Its blocks are in their old order.  A call is "call RESULT, CALLEE,
   ARGUMENTS...", with a prototype last if it is indirect.  An instruction with
   a guard leaves its results undefined when that is false.  */

struct wf_ir_body *wf_ssa_enter (struct wf_ir_symbol *function,
                                 struct wf_arena *arena);

/* Likewise for BODY itself, which is a copy.  If that fails, it is of no
   further use.  */

bool wf_ssa_convert (struct wf_ir_body *body);

/* Restore SSA form in BODY, where registers have been written more than once,
   or on only some of the paths to a use.  This drops the blocks that cannot be
   reached, and moves between registers, and analyzes the CFG.  */

void wf_ssa_repair (struct wf_ir_body *body);

/* Take BODY out of SSA form, with few moves.  It can then be printed.  */

void wf_ssa_leave (struct wf_ir_body *body);

/* Analyze the CFG, after dropping the blocks that cannot be reached and the
   inputs of phis from edges that are gone.  */

void wf_drop_unreachable (struct wf_ir_body *body);

/* Remove the instructions whose results are not needed.  */

void wf_remove_dead_code (struct wf_ir_body *body);

/* Remove the loops that do nothing, join blocks, and send branches straight to
   where they lead.  Analyze the CFG.  Return whether anything changed.  */

bool wf_tidy_cfg (struct wf_ir_body *body);

/* Fold constants and the branches that they decide, and use each value where it
   was first computed.  Then remove dead code and tidy the CFG.  */

void wf_fold (struct wf_ir_body *body);

/* Keep in registers each of BODY's local variables whose address is only used
   for loads and stores at constant offsets, and mark it dropped.  Return
   whether anything changed.  */

bool wf_promote (struct wf_ir_body *body);

/* Fold and promote until neither finds more.  */

void wf_simplify (struct wf_ir_body *body);

/* Use "mul.wide" where a 32-bit index is extended and then scaled.  */

void wf_widen_multiplies (struct wf_ir_body *body);

/* Replace CALL with a copy of CALLEE, which is of the same object.  BODY then
   needs wf_ssa_repair.  Return false, and change nothing, if the call does not
   match the parameters or those are not plain scalars.  */

bool wf_inline (struct wf_ir_body *body, struct wf_ir_insn *call,
                const struct wf_ir_body *callee);

/* Likewise for a CALLEE of any object.  That also fails if it needs a name that
   cannot be known in BODY's.  IMPORTS is as for wf_import.  */

bool wf_inline_across (struct wf_map *imports, struct wf_ir_body *body,
                       struct wf_ir_insn *call, struct wf_ir_body *callee);

/* Return the symbol by which OBJECT can know SYMBOL, or null if there is none.
   IMPORTS remembers those that have been added.  */

struct wf_ir_symbol *wf_import (struct wf_map *imports,
                                struct wf_ir_object *object,
                                struct wf_ir_symbol *symbol);

size_t wf_count_insns (const struct wf_ir_body *body);

/* What is worth inlining, in instructions.  The first admits libm's pow.  */

enum
{
  WF_MAX_CALLEE = 1000,
  WF_MAX_INLINED = 3000 /* In one body.  */
};

/* Run the first trip of the loop of HEADER in a copy of it.  The CFG must have
   been analyzed, and is again afterwards.  Return the header of the copy.  */

struct wf_ir_block *wf_peel (struct wf_ir_body *body,
                             struct wf_ir_block *header);

#endif
