/* Removing instructions, loops and branches that make no difference.  */

#include "transform/transform.h"

void
wf_drop_unreachable (struct wf_ir_body *body)
{
  wf_cfg_analyze (body);
  WF_EACH_BLOCK (block, body)
    {
      if (!block->rank)
        {
          wf_ir_remove_block (body, block);
          continue;
        }
      WF_EACH_PHI (phi, block)
        {
          uint32_t kept = 1;

          for (uint32_t i = 1; i < phi->count; i += 2)
            if (wf_leads_to (phi->operands[i].block, block))
              {
                phi->operands[kept++] = phi->operands[i];
                phi->operands[kept++] = phi->operands[i + 1];
              }
          phi->count = kept;
          *wf_ir_guard (phi) = (struct wf_ir_operand){ 0 };
        }
    }
}

void
wf_remove_dead_code (struct wf_ir_body *body)
{
  struct wf_ir_insn **stack
      = WF_NEW (body->arena, struct wf_ir_insn *, body->reg_ids + 1);

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      insn->mark = false;
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      {
        size_t depth = 0;

        if (insn->mark || !wf_has_effect (insn))
          continue;
        insn->mark = true;
        for (stack[depth++] = insn; depth;)
          {
            const struct wf_ir_insn *live = stack[--depth];

            WF_EACH_INPUT (input, live)
              if (wf_def (input) && !input->reg->def->mark)
                {
                  input->reg->def->mark = true;
                  stack[depth++] = input->reg->def;
                }
          }
      }
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (!insn->mark)
        wf_ir_remove (insn);
}

/* What a loop is needed for.  */

struct loop_need
{
  bool needed;
  struct wf_ir_block *exiting, *exit; /* One of its edges that leave it.  */
};

/* Return whether the phis of BLOCK take the same values from A and from B.  */

static bool
same_inputs (const struct wf_ir_block *block, const struct wf_ir_block *a,
             const struct wf_ir_block *b)
{
  WF_EACH_PHI (phi, block)
    if (!wf_same_value (wf_ir_phi_input (phi, a), wf_ir_phi_input (phi, b)))
      return false;
  return true;
}

/* Mark the loops that BLOCK is in and that USER, unless it is null, is not.  */

static void
need_loops (struct loop_need *needs, const struct wf_ir_block *block,
            const struct wf_ir_block *user)
{
  for (const struct wf_ir_block *loop = block->loop;
       loop && !(user && wf_in_loop (user, loop)); loop = loop->outer_loop)
    needs[loop->id].needed = true;
}

static void
note_exit (struct loop_need *needs, struct wf_ir_block *from,
           struct wf_ir_block *to)
{
  for (const struct wf_ir_block *loop = from->loop;
       loop && !wf_in_loop (to, loop); loop = loop->outer_loop)
    {
      struct loop_need *need = &needs[loop->id];

      need->needed
          |= need->exit
             && (need->exit != to || !same_inputs (to, from, need->exiting));
      need->exiting = from;
      need->exit = to;
    }
}

/* A loop that only computes, and whose values nothing after it reads, is taken
   to end.  One that loads might be waiting for another thread.  */

static bool
remove_dead_loops (struct wf_ir_body *body)
{
  struct loop_need *needs
      = WF_NEW (body->arena, struct loop_need, body->block_ids);
  bool changed = false;

  WF_EACH_IN_ORDER (block, body)
    {
      for (unsigned i = 0; i < wf_ir_successor_count (block); i++)
        note_exit (needs, block, wf_ir_successor (block, i));
      WF_EACH_INSN (insn, block)
        {
          if (block->loop && !wf_is_pure (insn) && wf_ir_op (insn) != WF_IR_PHI
              && wf_ir_op (insn) != WF_IR_BRA)
            need_loops (needs, block, NULL);
          WF_EACH_INPUT (input, insn)
            if (wf_def (input) && wf_def (input)->block->loop)
              need_loops (needs, wf_def (input)->block, block);
        }
    }
  WF_EACH_IN_ORDER (header, body)
    {
      const struct loop_need *need = &needs[header->id];

      if (need->needed || !need->exit)
        continue;
      wf_ir_end_with_jump (body, header, need->exit);
      WF_EACH_PHI (phi, need->exit)
        if (!wf_ir_phi_input (phi, header))
          wf_ir_add_phi_input (body, phi, header,
                               *wf_ir_phi_input (phi, need->exiting));
      changed = true;
    }
  return changed;
}

/* Send the branch INDEX of BLOCK past blocks that only jump.  */

static bool
thread_jump (struct wf_ir_body *body, struct wf_ir_block *block, unsigned index)
{
  struct wf_ir_block *empty = wf_ir_successor (block, index);

  if (empty->first != empty->last || wf_ir_successor_count (empty) != 1)
    return false;

  struct wf_ir_block *to = wf_ir_successor (empty, 0);
  if (to->rank <= empty->rank && wf_ir_op (to->first) != WF_IR_PHI)
    return false;
  if (wf_leads_to (block, to))
    {
      if (!same_inputs (to, block, empty))
        return false;
    }
  else if (wf_ir_op (to->first) != WF_IR_PHI)
    ;
  else if (wf_ir_successor_count (block) == 2 || to->rank <= empty->rank)
    return false; /* The moves of the phis would be made on both edges.  */
  else
    WF_EACH_PHI (phi, to)
      if (wf_ir_phi_input (phi, block))
        *wf_ir_phi_input (phi, block) = *wf_ir_phi_input (phi, empty);
      else
        wf_ir_add_phi_input (body, phi, block, *wf_ir_phi_input (phi, empty));
  block->last->operands[index].block = to;
  return true;
}

/* Later blocks come first, so that a nest of branches that decide nothing goes
   at once.  */

static bool
thread_jumps (struct wf_ir_body *body)
{
  bool changed = false;

  for (uint32_t place = body->order_count; place-- > 0;)
    {
      struct wf_ir_block *block = body->order[place];

      for (unsigned i = 0; i < wf_ir_successor_count (block); i++)
        changed |= thread_jump (body, block, i);
      if (wf_ir_successor_count (block) == 2
          && wf_ir_successor (block, 0) == wf_ir_successor (block, 1))
        {
          wf_ir_end_with_jump (body, block, wf_ir_successor (block, 0));
          changed = true;
        }
    }
  return changed;
}

static bool
join_blocks (struct wf_ir_body *body)
{
  bool changed = false;

  WF_EACH_IN_ORDER (block, body)
    while (block->first && wf_ir_successor_count (block) == 1
           && wf_ir_successor (block, 0)->predecessor_count == 1)
      {
        struct wf_ir_block *next = wf_ir_successor (block, 0);
        struct wf_ir_cursor end = { .body = body, .block = block };

        WF_EACH_PHI (phi, next)
          wf_ir_replace (body, phi, phi->operands[2]);
        wf_ir_remove (block->last);
        WF_EACH_INSN (insn, next)
          wf_ir_insert (&end, insn);
        next->first = NULL;
        wf_ir_take_edges (block, next);
        wf_ir_remove_block (body, next);
        changed = true;
      }
  return changed;
}

bool
wf_tidy_cfg (struct wf_ir_body *body)
{
  static bool (*const steps[]) (struct wf_ir_body *)
      = { remove_dead_loops, thread_jumps, join_blocks };
  bool changed = false;

  wf_drop_unreachable (body);
  for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
    if (steps[i](body))
      {
        wf_drop_unreachable (body);
        changed = true;
      }
  return changed;
}
