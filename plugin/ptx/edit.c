/* Making and changing the instructions and blocks of a body.  */

#include "ptx/edit.h"

const struct wf_ir_opcode *
wf_ir_spell (struct wf_ir *ir, const char *stem, wf_ir_type type)
{
  char text[64];
  char *end
      = mempcpy (text, stem, strnlen (stem, sizeof text - sizeof ".pred"));

  if (type)
    end = stpcpy (stpcpy (end, "."), wf_ir_type_name (type));
  return wf_ir_opcode (ir, (struct wf_ptx_span){ text, (size_t) (end - text) });
}

struct wf_ir_symbol *
wf_ir_new_symbol (struct wf_ir_body *body, const struct wf_ir_symbol *model)
{
  struct wf_ir_symbol *symbol = WF_NEW (body->arena, struct wf_ir_symbol, 1);

  wf_arena_reserve (body->arena, &body->symbols, &body->symbol_room,
                    body->symbol_count + 1, sizeof (void *));
  *symbol = *model;
  symbol->defined = true;
  symbol->id = (uint32_t) body->symbol_count;
  return body->symbols[body->symbol_count++] = symbol;
}

struct wf_ir_symbol *
wf_ir_new_array (struct wf_ir_body *body, enum wf_ptx_space space,
                 uint64_t bytes, uint64_t align)
{
  return wf_ir_new_symbol (body,
                           &(struct wf_ir_symbol){ .variable = {
                                                       .space = space,
                                                       .type = { "b8", 2 },
                                                       .type_bytes = 1,
                                                       .vector = 1,
                                                       .align = align,
                                                       .bytes = bytes,
                                                   } });
}

/* Add the parameters in LIST to BODY.  Return false if it is malformed.  */

static bool
add_parameters (struct wf_ir_body *body, struct wf_ptx_span list)
{
  struct wf_ir_symbol model = { 0 };
  int found;

  while ((found = wf_ptx_next_parameter (&list, &model.variable)) > 0
         && model.variable.space == WF_PTX_PARAM)
    {
      model.name = wf_arena_text (body->arena, model.variable.name.text,
                                  model.variable.name.length);
      wf_ir_new_symbol (body, &model);
    }
  return found == 0;
}

struct wf_ir_body *
wf_ir_new_body (struct wf_ir_symbol *function, struct wf_arena *arena)
{
  struct wf_ir_body *body = WF_NEW (arena, struct wf_ir_body, 1);

  body->ir = function->object->ir;
  body->arena = arena;
  body->function = function;
  if (!add_parameters (body, function->function.results))
    return NULL;
  body->result_count = (uint32_t) body->symbol_count;
  if (!add_parameters (body, function->function.parameters))
    return NULL;
  body->parameter_count = (uint32_t) body->symbol_count - body->result_count;
  return body;
}

struct wf_ir_reg *
wf_ir_new_reg (struct wf_ir_body *body, wf_ir_type type)
{
  struct wf_ir_reg *reg = WF_NEW (body->arena, struct wf_ir_reg, 1);

  reg->type
      = wf_ir_bytes (type) == 1 ? WF_IR_BITS | 2 : wf_ir_as (WF_IR_BITS, type);
  reg->vector = 1;
  reg->id = body->reg_ids++;
  return reg;
}

void
wf_ir_place_block (struct wf_ir_body *body, struct wf_ir_block *block,
                   struct wf_ir_block *after)
{
  block->previous = after = after ? after : body->last;
  block->next = after ? after->next : NULL;
  *(after ? &after->next : &body->first) = block;
  *(block->next ? &block->next->previous : &body->last) = block;
}

struct wf_ir_block *
wf_ir_new_block (struct wf_ir_body *body, struct wf_ir_block *after)
{
  struct wf_ir_block *block = WF_NEW (body->arena, struct wf_ir_block, 1);

  block->id = body->block_ids++;
  wf_ir_place_block (body, block, after);
  return block;
}

/* BLOCK keeps its member NEXT, so that a loop over the blocks can go on.  */

void
wf_ir_remove_block (struct wf_ir_body *body, struct wf_ir_block *block)
{
  *(block->previous ? &block->previous->next : &body->first) = block->next;
  *(block->next ? &block->next->previous : &body->last) = block->previous;
}

struct wf_ir_cursor
wf_ir_start (struct wf_ir_body *body, struct wf_ir_block *block)
{
  struct wf_ir_insn *insn = block->first;

  while (insn && wf_ir_op (insn) == WF_IR_PHI)
    insn = insn->next;
  return insn ? wf_ir_before (body, insn)
              : (struct wf_ir_cursor){ .body = body, .block = block };
}

void
wf_ir_insert (const struct wf_ir_cursor *at, struct wf_ir_insn *insn)
{
  struct wf_ir_block *block = at->before ? at->before->block : at->block;

  insn->block = block;
  insn->next = at->before;
  insn->previous = at->before ? at->before->previous : block->last;
  *(insn->previous ? &insn->previous->next : &block->first) = insn;
  *(insn->next ? &insn->next->previous : &block->last) = insn;
}

void
wf_ir_remove (struct wf_ir_insn *insn)
{
  *(insn->previous ? &insn->previous->next : &insn->block->first) = insn->next;
  *(insn->next ? &insn->next->previous : &insn->block->last) = insn->previous;
}

struct wf_ir_insn *
wf_ir_emit (const struct wf_ir_cursor *at, const struct wf_ir_opcode *opcode,
            size_t results, size_t count, const struct wf_ir_operand *operands)
{
  struct wf_ir_insn *insn = wf_arena_allocate (
      at->body->arena, sizeof *insn + (count + 1) * sizeof *operands);

  insn->opcode = opcode;
  insn->operands = (struct wf_ir_operand *) (insn + 1);
  insn->count = (uint32_t) count;
  insn->results = (uint8_t) results;
  insn->location = at->location;
  if (operands)
    memcpy (insn->operands, operands, count * sizeof *operands);
  WF_EACH_RESULT (result, insn)
    if (result->kind == WF_IR_REGISTER)
      result->reg->def = insn;
  wf_ir_insert (at, insn);
  return insn;
}

struct wf_ir_operand
wf_ir_emit_value (const struct wf_ir_cursor *at,
                  const struct wf_ir_opcode *opcode, size_t count,
                  const struct wf_ir_operand *inputs)
{
  struct wf_ir_reg *reg = wf_ir_new_reg (at->body, wf_ir_result_type (opcode));

  reg->def = wf_ir_emit (at, opcode, 1, count + 1, NULL);
  memcpy (reg->def->operands + 1, inputs, count * sizeof *inputs);
  return reg->def->operands[0] = wf_ir_use (reg);
}

struct wf_ir_insn *
wf_ir_emit_bare (const struct wf_ir_cursor *at, const char *opcode)
{
  return wf_ir_emit (at, wf_ir_spell (at->body->ir, opcode, 0), 0, 0, NULL);
}

struct wf_ir_insn *
wf_ir_emit_move (const struct wf_ir_cursor *at, struct wf_ir_reg *to,
                 struct wf_ir_operand value)
{
  return wf_ir_emit (
      at, wf_ir_spell (at->body->ir, "mov", wf_ir_as (WF_IR_BITS, to->type)), 1,
      WF_OPERANDS (wf_ir_use (to), value));
}

struct wf_ir_operand
wf_ir_emit_convert (const struct wf_ir_cursor *at, wf_ir_type to,
                    wf_ir_type from, struct wf_ir_operand value)
{
  char stem[sizeof "cvt.pred"];

  if (wf_ir_is_constant (&value))
    return wf_ir_integer (wf_ir_extend (to, wf_ir_extend (from, value.bits)));
  if (wf_ir_bytes (to) == wf_ir_bytes (from)
      && (value.kind != WF_IR_REGISTER
          || wf_ir_bytes (value.reg->type) == wf_ir_bytes (to)))
    return value;
  stpcpy (stpcpy (stem, "cvt."), wf_ir_type_name (to));
  return WF_VALUE (at, stem, from, value);
}

struct wf_ir_operand
wf_ir_emit_special (const struct wf_ir_cursor *at, enum wf_ir_special special)
{
  struct wf_ir_operand operand = { .kind = WF_IR_SPECIAL, .special = special };

  return WF_VALUE (at, "mov", WF_IR_U32, operand);
}

struct wf_ir_operand
wf_ir_emit_address (const struct wf_ir_cursor *at,
                    struct wf_ir_symbol *variable)
{
  enum wf_ptx_space space = variable->variable.space;

  return WF_VALUE (at,
                   space == WF_PTX_LOCAL    ? "cvta.local"
                   : space == WF_PTX_SHARED ? "cvta.shared"
                                            : "cvta.global",
                   WF_IR_U64, wf_ir_name (variable));
}

void
wf_ir_emit_jump (const struct wf_ir_cursor *at, struct wf_ir_block *to)
{
  WF_EFFECT (at, "bra", 0, wf_ir_label (to));
}

void
wf_ir_emit_branch (const struct wf_ir_cursor *at,
                   struct wf_ir_operand condition, struct wf_ir_block *taken,
                   struct wf_ir_block *otherwise)
{
  *wf_ir_guard (
      WF_EFFECT (at, "bra", 0, wf_ir_label (taken), wf_ir_label (otherwise)))
      = condition;
}

void
wf_ir_replace (struct wf_ir_body *body, struct wf_ir_insn *insn,
               struct wf_ir_operand value)
{
  struct wf_ir_cursor at = wf_ir_op (insn) == WF_IR_PHI
                               ? wf_ir_start (body, insn->block)
                               : wf_ir_before (body, insn);

  if (insn->results && insn->operands[0].kind == WF_IR_REGISTER)
    *wf_ir_guard (wf_ir_emit_move (&at, insn->operands[0].reg, value))
        = *wf_ir_guard (insn);
  wf_ir_remove (insn);
}

void
wf_ir_end_with_jump (struct wf_ir_body *body, struct wf_ir_block *block,
                     struct wf_ir_block *to)
{
  struct wf_ir_cursor at = wf_ir_after (body, block->last);

  wf_ir_remove (block->last);
  wf_ir_emit_jump (&at, to);
}

struct wf_ir_block *
wf_ir_split (struct wf_ir_body *body, struct wf_ir_insn *insn)
{
  struct wf_ir_block *old = insn->block, *rest = wf_ir_new_block (body, old);

  rest->first = insn;
  rest->last = old->last;
  old->last = insn->previous;
  *(insn->previous ? &insn->previous->next : &old->first) = NULL;
  insn->previous = NULL;
  for (; insn; insn = insn->next)
    insn->block = rest;
  wf_ir_take_edges (rest, old);
  return rest;
}

struct wf_ir_operand *
wf_ir_phi_input (const struct wf_ir_insn *phi, const struct wf_ir_block *from)
{
  for (size_t i = 1; i < phi->count; i += 2)
    if (phi->operands[i].block == from)
      return &phi->operands[i + 1];
  return NULL;
}

void
wf_ir_add_phi_input (struct wf_ir_body *body, struct wf_ir_insn *phi,
                     struct wf_ir_block *from, struct wf_ir_operand value)
{
  struct wf_ir_operand *operands
      = WF_NEW (body->arena, struct wf_ir_operand, phi->count + 3);

  phi->operands
      = memcpy (operands, phi->operands, phi->count * sizeof *operands);
  operands[phi->count++] = wf_ir_label (from);
  operands[phi->count++] = value;
}

void
wf_ir_take_edges (struct wf_ir_block *block, const struct wf_ir_block *old)
{
  for (unsigned i = 0; i < wf_ir_successor_count (block); i++)
    for (struct wf_ir_insn *phi = wf_ir_successor (block, i)->first;
         phi && wf_ir_op (phi) == WF_IR_PHI; phi = phi->next)
      for (size_t k = 1; k < phi->count; k += 2)
        if (phi->operands[k].block == old)
          phi->operands[k].block = block;
}

/* What stands for each register, block and symbol of a body in its copy.  */

struct renaming
{
  struct wf_ir_body *to;
  struct wf_ir_reg **regs;
  struct wf_ir_block **blocks;
  struct wf_ir_symbol *const *symbols;
};

static void
rename_operand (const struct renaming *renaming, struct wf_ir_operand *operand)
{
  if (operand->kind == WF_IR_LABEL)
    operand->block = renaming->blocks[operand->block->id];
  else if (operand->kind == WF_IR_SYMBOL && !operand->symbol->object)
    {
      WF_ASSUME (renaming->symbols);
      operand->symbol = renaming->symbols[operand->symbol->id];
    }
  else if (operand->kind == WF_IR_REGISTER)
    {
      struct wf_ir_reg **copy = &renaming->regs[operand->reg->id];

      if (!*copy)
        {
          *copy = wf_ir_new_reg (renaming->to, operand->reg->type);
          (*copy)->name = operand->reg->name;
          (*copy)->type = operand->reg->type;
          (*copy)->vector = operand->reg->vector;
          (*copy)->limit = operand->reg->limit;
        }
      operand->reg = *copy;
    }
}

struct wf_ir_block *
wf_ir_copy_blocks (struct wf_ir_body *to, const struct wf_ir_body *from,
                   struct wf_ir_symbol *const *symbols)
{
  struct renaming renaming
      = { to, WF_NEW (to->arena, struct wf_ir_reg *, from->reg_ids),
          WF_NEW (to->arena, struct wf_ir_block *, from->block_ids), symbols };

  WF_EACH_BLOCK (block, from)
    renaming.blocks[block->id] = wf_ir_new_block (to, NULL);
  WF_EACH_BLOCK (block, from)
    WF_EACH_INSN (insn, block)
      {
        struct wf_ir_cursor at
            = { to, renaming.blocks[block->id], NULL, insn->location };
        struct wf_ir_insn *copy
            = wf_ir_emit (&at, insn->opcode, insn->results, insn->count, NULL);

        copy->flags = insn->flags;
        copy->tag = insn->tag;
        for (size_t i = 0; i <= insn->count; i++)
          {
            copy->operands[i] = insn->operands[i];
            rename_operand (&renaming, &copy->operands[i]);
          }
        WF_EACH_RESULT (result, copy)
          if (result->kind == WF_IR_REGISTER)
            result->reg->def = copy;
      }
  return renaming.blocks[from->first->id];
}

struct wf_ir_body *
wf_ir_copy (const struct wf_ir_body *body, struct wf_arena *arena)
{
  struct wf_ir_body *copy = WF_NEW (arena, struct wf_ir_body, 1);

  *copy = (struct wf_ir_body){ .ir = body->ir,
                               .arena = arena,
                               .function = body->function,
                               .lowered = body->lowered,
                               .ssa = body->ssa,
                               .result_count = body->result_count,
                               .parameter_count = body->parameter_count };
  for (size_t i = 0; i < body->symbol_count; i++)
    if (body->symbols[i] == body->added_parameter)
      copy->added_parameter = wf_ir_new_symbol (copy, body->symbols[i]);
    else
      wf_ir_new_symbol (copy, body->symbols[i]);
  wf_ir_copy_blocks (copy, body, copy->symbols);
  return copy;
}
