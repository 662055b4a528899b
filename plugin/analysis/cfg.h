/* The control-flow graph of a body: its order, dominators and loops.  */

#ifndef WF_CFG_H
#define WF_CFG_H

#include "ptx/ir.h"

/* Fill these members, which hold until a branch changes.

   Of BODY: ORDER has the blocks that can be reached, in reverse postorder.  It
   is IRREDUCIBLE if a cycle can be entered at several places; such a cycle is
   not counted as a loop.

   Of each block: RANK is its place in that order, from 1, or zero if it cannot
   be reached.  PREDECESSORS has those that can, once each.  DOMINATOR is the
   immediate one.  LOOP is the header of its innermost loop, or null, and DEPTH
   counts the loops that it is in.  For a header, OUTER_LOOP is that of the loop
   around its own.  */

void wf_cfg_analyze (struct wf_ir_body *body);

#define WF_EACH_IN_ORDER(block, body)                                          \
  for (struct wf_ir_block **block##_place = (body)->order, *(block);           \
       ((block) = *block##_place); block##_place++)

static inline bool
wf_dominates (const struct wf_ir_block *a, const struct wf_ir_block *b)
{
  return a->entered <= b->entered && b->left <= a->left;
}

/* Return whether FROM can be reached, and branches to TO.  */

static inline bool
wf_leads_to (const struct wf_ir_block *from, const struct wf_ir_block *to)
{
  unsigned count = from->rank ? wf_ir_successor_count (from) : 0;

  return count
         && (wf_ir_successor (from, 0) == to
             || wf_ir_successor (from, count - 1) == to);
}

/* Return the blocks in a preorder walk of the tree of dominators.  */

struct wf_ir_block **wf_cfg_preorder (struct wf_ir_body *body);

/* Return whether BLOCK is in the loop of HEADER, or in one inside that.  */

static inline bool
wf_in_loop (const struct wf_ir_block *block, const struct wf_ir_block *header)
{
  const struct wf_ir_block *loop = block->loop;

  while (loop && loop->depth > header->depth)
    loop = loop->outer_loop;
  return loop == header;
}

/* Return, by the id of each block, whether it is FROM or a path leads to it
   from there.  */

bool *wf_cfg_reach (struct wf_ir_body *body, struct wf_ir_block *from);

/* Return, by the id of each block, its immediate post-dominator.  That is null
   if the paths from it do not all meet before they return.  A path that traps
   does not count.  */

struct wf_ir_block **wf_cfg_post_dominators (struct wf_ir_body *body);

/* Arrange the blocks, all of which can be reached, so that only the branch that
   repeats a loop goes backwards, and each loop is in one piece.  */

void wf_cfg_lay_out (struct wf_ir_body *body);

#endif
