/* The control-flow graph.  Dominators are found by iterating over the blocks in
   reverse postorder, after Cooper, Harvey and Kennedy.  Nothing here recurses,
   since the program's thread may have a small stack.  */

#include "analysis/cfg.h"

#include "ptx/edit.h"

#define NEW_FOR_BLOCKS(body, type)                                             \
  WF_NEW ((body)->arena, type, (body)->block_ids + 1)

/* Return the successor of BLOCK that a search takes as its TURNth.  The one
   that is taken last comes first in reverse postorder.  With BY_DEPTH that is
   the one in more loops.  */

static struct wf_ir_block *
successor_in_turn (const struct wf_ir_block *block, unsigned turn,
                   bool by_depth)
{
  if (by_depth && wf_ir_successor_count (block) == 2
      && wf_ir_successor (block, 0)->depth > wf_ir_successor (block, 1)->depth)
    turn = 1 - turn;
  return wf_ir_successor (block, turn);
}

/* Return the blocks that FROM leads to in reverse postorder, with a null after
   them, and store their number in *COUNT.  */

static struct wf_ir_block **
search (struct wf_ir_body *body, struct wf_ir_block *from, bool by_depth,
        uint32_t *count)
{
  struct wf_ir_block **stack = NEW_FOR_BLOCKS (body, struct wf_ir_block *);
  uint8_t *turns = NEW_FOR_BLOCKS (body, uint8_t);
  uint32_t depth = 0, first = body->block_ids;

  /* The stack grows up, and the result down, in one array.  */
  stack[depth++] = from;
  turns[from->id] = 1;
  while (depth)
    {
      struct wf_ir_block *block = stack[depth - 1];

      if (turns[block->id] > wf_ir_successor_count (block))
        {
          depth--;
          stack[--first] = block;
          continue;
        }
      block = successor_in_turn (block, turns[block->id]++ - 1u, by_depth);
      if (!turns[block->id])
        {
          turns[block->id] = 1;
          stack[depth++] = block;
        }
    }
  *count = body->block_ids - first;
  return stack + first;
}

static unsigned
distinct_successors (const struct wf_ir_block *block)
{
  unsigned count = wf_ir_successor_count (block);

  return count == 2 && wf_ir_successor (block, 0) == wf_ir_successor (block, 1)
             ? 1
             : count;
}

static void
find_predecessors (struct wf_ir_body *body)
{
  struct wf_ir_block **edges
      = WF_NEW (body->arena, struct wf_ir_block *, 2 * body->order_count);

  WF_EACH_IN_ORDER (block, body)
    for (unsigned i = 0; i < distinct_successors (block); i++)
      wf_ir_successor (block, i)->predecessor_count++;
  WF_EACH_IN_ORDER (block, body)
    {
      block->predecessors = edges;
      edges += block->predecessor_count;
      block->predecessor_count = 0;
    }
  WF_EACH_IN_ORDER (block, body)
    for (unsigned i = 0; i < distinct_successors (block); i++)
      {
        struct wf_ir_block *next = wf_ir_successor (block, i);

        next->predecessors[next->predecessor_count++] = block;
      }
}

static struct wf_ir_block *
common_dominator (struct wf_ir_block *a, struct wf_ir_block *b)
{
  while (a != b)
    if (a->rank > b->rank)
      a = a->dominator;
    else
      b = b->dominator;
  return a;
}

static void
find_dominators (struct wf_ir_body *body)
{
  for (bool changed = true; changed;)
    {
      changed = false;
      for (uint32_t i = 1; i < body->order_count; i++)
        {
          struct wf_ir_block *block = body->order[i];
          struct wf_ir_block *found = block->predecessors[0];

          for (uint32_t k = 1; k < block->predecessor_count; k++)
            if (block->predecessors[k]->dominator)
              found = common_dominator (found, block->predecessors[k]);
          changed |= block->dominator != found;
          block->dominator = found;
        }
    }
}

/* Give each block the interval that it and those that it dominates have in a
   preorder walk of the tree of dominators.  */

static void
number_dominators (struct wf_ir_body *body)
{
  uint32_t *sizes = NEW_FOR_BLOCKS (body, uint32_t);

  for (uint32_t i = body->order_count; i-- > 1;)
    sizes[body->order[i]->dominator->id] += sizes[body->order[i]->id] + 1;
  WF_EACH_IN_ORDER (block, body)
    {
      struct wf_ir_block *parent = block->dominator;

      block->entered = block->left = parent ? parent->left + 1 : 1;
      if (parent)
        parent->left += sizes[block->id] + 1;
    }
}

static struct wf_ir_block *
outermost (struct wf_ir_block *block)
{
  for (block = block->loop ? block->loop : block; block->outer_loop;)
    block = block->outer_loop;
  return block;
}

/* Inner loops are found first, and each then counts as its header alone.  */

static void
find_loops (struct wf_ir_body *body)
{
  struct wf_ir_block **stack
      = WF_NEW (body->arena, struct wf_ir_block *, 2 * body->order_count);

  for (uint32_t i = body->order_count; i-- > 0;)
    {
      struct wf_ir_block *header = body->order[i];
      size_t depth = 0;

      for (uint32_t k = 0; k < header->predecessor_count; k++)
        if (wf_dominates (header, header->predecessors[k]))
          stack[depth++] = header->predecessors[k];
        else if (header->predecessors[k]->rank > header->rank)
          body->irreducible = true;
      if (depth)
        header->loop = header;
      while (depth)
        {
          struct wf_ir_block *block = outermost (stack[--depth]);

          if (block == header)
            continue;
          *(block->loop ? &block->outer_loop : &block->loop) = header;
          for (uint32_t k = 0; k < block->predecessor_count; k++)
            if (!wf_dominates (block, block->predecessors[k]))
              stack[depth++] = block->predecessors[k];
        }
    }
  WF_EACH_IN_ORDER (block, body)
    if (block->loop == block)
      block->depth = block->outer_loop ? block->outer_loop->depth + 1 : 1;
    else if (block->loop)
      block->depth = block->loop->depth;
}

void
wf_cfg_analyze (struct wf_ir_body *body)
{
  uint32_t rank = 0;

  WF_EACH_BLOCK (block, body)
    {
      block->predecessor_count = block->rank = block->depth = 0;
      block->entered = block->left = 0;
      block->dominator = block->loop = block->outer_loop = NULL;
    }
  body->irreducible = false;
  body->order = search (body, body->first, false, &body->order_count);
  WF_EACH_IN_ORDER (block, body)
    block->rank = ++rank;
  find_predecessors (body);
  find_dominators (body);
  number_dominators (body);
  find_loops (body);
}

struct wf_ir_block **
wf_cfg_preorder (struct wf_ir_body *body)
{
  struct wf_ir_block **preorder = NEW_FOR_BLOCKS (body, struct wf_ir_block *);

  WF_EACH_IN_ORDER (block, body)
    preorder[block->entered - 1] = block;
  return preorder;
}

bool *
wf_cfg_reach (struct wf_ir_body *body, struct wf_ir_block *from)
{
  bool *reached = NEW_FOR_BLOCKS (body, bool);
  uint32_t count;

  for (struct wf_ir_block **block = search (body, from, false, &count); *block;
       block++)
    reached[(*block)->id] = true;
  return reached;
}

/* Store in ORDER the blocks that lead to a return, each after one of its
   successors, and in PLACES their places there from 1.  Return their number. */

static uint32_t
order_backwards (struct wf_ir_body *body, struct wf_ir_block **order,
                 uint32_t *places)
{
  uint32_t count = 0;

  WF_EACH_IN_ORDER (block, body)
    if (wf_ir_op (block->last) == WF_IR_RET
        || wf_ir_op (block->last) == WF_IR_EXIT)
      {
        order[count++] = block;
        places[block->id] = count;
      }
  for (uint32_t i = 0; i < count; i++)
    for (uint32_t k = 0; k < order[i]->predecessor_count; k++)
      if (!places[order[i]->predecessors[k]->id])
        {
          order[count++] = order[i]->predecessors[k];
          places[order[count - 1]->id] = count;
        }
  return count;
}

/* A breadth-first order serves as well as a depth-first one: a block still
   comes after all that post-dominate it.  Place 0 stands for the return.  */

struct wf_ir_block **
wf_cfg_post_dominators (struct wf_ir_body *body)
{
  struct wf_ir_block **order = NEW_FOR_BLOCKS (body, struct wf_ir_block *);
  struct wf_ir_block **result = NEW_FOR_BLOCKS (body, struct wf_ir_block *);
  uint32_t *places = NEW_FOR_BLOCKS (body, uint32_t);
  uint32_t *parents = NEW_FOR_BLOCKS (body, uint32_t);
  uint32_t count = order_backwards (body, order, places), known = 0;

  for (bool changed = true; changed;)
    {
      changed = false;
      for (uint32_t place = 1; place <= count; place++)
        {
          const struct wf_ir_block *block = order[place - 1];
          uint32_t found = 0;
          bool any = false;

          for (unsigned i = 0; i < wf_ir_successor_count (block); i++)
            {
              uint32_t next = places[wf_ir_successor (block, i)->id];

              if (!next || next > known)
                continue;
              while (any && found != next)
                if (found > next)
                  found = parents[found];
                else
                  next = parents[next];
              found = next;
              any = true;
            }
          changed |= place > known || parents[place] != found;
          parents[place] = found;
          known = place > known ? place : known;
        }
    }
  for (uint32_t place = 1; place <= count; place++)
    if (parents[place])
      result[order[place - 1]->id] = order[parents[place] - 1];
  return result;
}

void
wf_cfg_lay_out (struct wf_ir_body *body)
{
  uint32_t count;
  struct wf_ir_block **order = search (body, body->first, true, &count);

  body->first = body->last = NULL;
  for (uint32_t i = 0; i < count; i++)
    wf_ir_place_block (body, order[i], NULL);
}
