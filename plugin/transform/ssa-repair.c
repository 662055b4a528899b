/* Giving each register one definition.  Phis are placed at the iterated
   dominance frontiers of the definitions, after Cytron and others.  */

#include "transform/transform.h"

struct block_list
{
  struct wf_ir_block *block;
  struct block_list *next;
};

/* What is known of a register that the body had at the start.  */

struct ssa_variable
{
  struct wf_ir_reg *reg;
  struct block_list *writers;
  uint32_t writes;
  bool exposed;     /* Some block reads it before writing it.  */
  bool undominated; /* Some read may come before its only write.  */
  struct wf_ir_operand current;
};

/* What a variable held before a block gave it another value.  */

struct ssa_undo
{
  struct ssa_variable *variable;
  struct wf_ir_operand previous;
  const struct wf_ir_block *block;
};

struct ssa_renaming
{
  struct wf_ir_body *body;
  struct ssa_variable *variables;
  uint32_t count;
  struct ssa_undo *undos;
  size_t undo_count, undo_room;
};

static void
push_block (struct wf_ir_body *body, struct block_list **list,
            struct wf_ir_block *block)
{
  if (*list && (*list)->block == block)
    return;

  struct block_list *node = WF_NEW (body->arena, struct block_list, 1);
  *node = (struct block_list){ block, *list };
  *list = node;
}

/* INPUT is read at this point of BLOCK.  Dominators have been scanned already.
 */

static void
note_read (struct ssa_renaming *renaming, const struct wf_ir_operand *input,
           const struct wf_ir_block *block)
{
  if (input->kind != WF_IR_REGISTER)
    return;

  struct ssa_variable *variable = &renaming->variables[input->reg->id];
  const struct wf_ir_block *writer
      = variable->writers ? variable->writers->block : NULL;
  variable->exposed |= writer != block;
  variable->undominated |= !writer || !wf_dominates (writer, block);
}

static void
survey (struct ssa_renaming *renaming)
{
  WF_EACH_IN_ORDER (block, renaming->body)
    {
      WF_EACH_INSN (insn, block)
        {
          if (wf_ir_op (insn) != WF_IR_PHI)
            WF_EACH_INPUT (input, insn)
              note_read (renaming, input, block);
          WF_EACH_RESULT (result, insn)
            if (result->kind == WF_IR_REGISTER)
              {
                struct ssa_variable *variable
                    = &renaming->variables[result->reg->id];

                variable->reg = result->reg;
                variable->writes++;
                push_block (renaming->body, &variable->writers, block);
              }
        }
      for (unsigned i = 0; i < wf_ir_successor_count (block); i++)
        WF_EACH_PHI (phi, wf_ir_successor (block, i))
          note_read (renaming, wf_ir_phi_input (phi, block), block);
    }
}

static struct block_list **
find_frontiers (struct wf_ir_body *body)
{
  struct block_list **frontiers
      = WF_NEW (body->arena, struct block_list *, body->block_ids);

  WF_EACH_IN_ORDER (block, body)
    for (uint32_t i = 0; i < block->predecessor_count; i++)
      for (struct wf_ir_block *runner = block->predecessors[i];
           runner != block->dominator
           && (!frontiers[runner->id] || frontiers[runner->id]->block != block);
           runner = runner->dominator)
        push_block (body, &frontiers[runner->id], block);
  return frontiers;
}

static void
add_phi (struct wf_ir_body *body, struct wf_ir_block *block,
         struct wf_ir_reg *reg)
{
  WF_EACH_PHI (phi, block)
    if (phi->mark)
      break;
    else if (phi->operands[0].reg == reg)
      return;

  struct wf_ir_cursor at = wf_ir_start (body, block);
  struct wf_ir_insn *phi
      = wf_ir_emit (&at, wf_ir_spell (body->ir, "<phi>", reg->type), 1,
                    1 + 2 * block->predecessor_count, NULL);
  phi->mark = true;
  phi->operands[0] = wf_ir_use (reg);
  for (uint32_t i = 0; i < block->predecessor_count; i++)
    {
      phi->operands[2 * i + 1] = wf_ir_label (block->predecessors[i]);
      phi->operands[2 * i + 2] = wf_ir_use (reg);
    }
}

static void
place_phis (struct ssa_renaming *renaming)
{
  struct wf_ir_body *body = renaming->body;
  struct block_list **frontiers = find_frontiers (body);
  uint32_t *placed = WF_NEW (body->arena, uint32_t, body->block_ids);

  WF_EACH_IN_ORDER (block, body)
    WF_EACH_PHI (phi, block)
      phi->mark = false;
  for (uint32_t id = 0; id < renaming->count; id++)
    {
      struct ssa_variable *variable = &renaming->variables[id];
      struct block_list *pending = variable->writers;

      variable->current.kind = WF_IR_UNDEFINED;
      if (!variable->exposed
          || (variable->writes == 1 && !variable->undominated))
        continue;
      while (pending)
        {
          const struct block_list *next = frontiers[pending->block->id];

          for (pending = pending->next; next; next = next->next)
            if (placed[next->block->id] != id + 1)
              {
                placed[next->block->id] = id + 1;
                add_phi (body, next->block, variable->reg);
                push_block (body, &pending, next->block);
                variable->writes++;
              }
        }
    }
}

static void
rename_input (const struct ssa_renaming *renaming, struct wf_ir_operand *input)
{
  if (input->kind == WF_IR_REGISTER)
    wf_ir_substitute (input, renaming->variables[input->reg->id].current);
}

static void
assign (struct ssa_renaming *renaming, struct ssa_variable *variable,
        struct wf_ir_operand value, const struct wf_ir_block *block)
{
  if (variable->writes > 1)
    {
      wf_arena_reserve (renaming->body->arena, &renaming->undos,
                        &renaming->undo_room, renaming->undo_count + 1,
                        sizeof *renaming->undos);
      renaming->undos[renaming->undo_count++]
          = (struct ssa_undo){ variable, variable->current, block };
    }
  variable->current = value;
}

static void
rename_insn (struct ssa_renaming *renaming, struct wf_ir_insn *insn)
{
  if (wf_ir_op (insn) != WF_IR_PHI)
    WF_EACH_INPUT (input, insn)
      rename_input (renaming, input);
  WF_EACH_RESULT (result, insn)
    {
      if (result->kind != WF_IR_REGISTER)
        continue;

      struct ssa_variable *variable = &renaming->variables[result->reg->id];
      if (wf_is_move (insn)
          && (insn->operands[1].kind == WF_IR_REGISTER
              || insn->operands[1].kind == WF_IR_UNDEFINED))
        {
          assign (renaming, variable, insn->operands[1], insn->block);
          wf_ir_remove (insn);
          return;
        }
      if (variable->writes > 1)
        result->reg = wf_ir_new_reg (renaming->body, result->reg->type);
      result->reg->def = insn;
      assign (renaming, variable, wf_ir_use (result->reg), insn->block);
    }
}

/* Walk the tree of dominators.  */

static void
rename_all (struct ssa_renaming *renaming)
{
  struct wf_ir_body *body = renaming->body;
  struct wf_ir_block **preorder = wf_cfg_preorder (body);

  for (uint32_t place = 0; place < body->order_count; place++)
    {
      struct wf_ir_block *block = preorder[place];

      for (; renaming->undo_count; renaming->undo_count--)
        {
          const struct ssa_undo *undo
              = &renaming->undos[renaming->undo_count - 1];

          if (wf_dominates (undo->block, block))
            break;
          undo->variable->current = undo->previous;
        }
      WF_EACH_INSN (insn, block)
        rename_insn (renaming, insn);
      for (unsigned i = 0; i < wf_ir_successor_count (block); i++)
        if (i == 0 || wf_ir_successor (block, 1) != wf_ir_successor (block, 0))
          WF_EACH_PHI (phi, wf_ir_successor (block, i))
            rename_input (renaming, wf_ir_phi_input (phi, block));
    }
}

void
wf_ssa_repair (struct wf_ir_body *body)
{
  struct ssa_renaming renaming = {
    .body = body,
    .variables = WF_NEW (body->arena, struct ssa_variable, body->reg_ids),
    .count = body->reg_ids,
  };

  wf_drop_unreachable (body);
  survey (&renaming);
  place_phis (&renaming);
  rename_all (&renaming);
}
