/* Matching the updates that GCC makes under one lock for the whole GPU.  It
   takes one for a type that is too wide for an atomic, in OpenMP for a
   reduction of several variables, and in OpenACC for a narrow type.  Where each
   store only combines a variable with a value of its own, as for the two parts
   of a complex sum, the variables can be updated one by one.  That holds if
   nothing else is done under the lock, so either every section is replaced or
   none.  */

#include "passes/reduction/reduction.h"

/* The sections of a body.  Each instruction that is in one has its mark set. */

struct sections
{
  struct wf_ir_body *body;
  enum wf_lock lock;
  struct wf_ir_insn **stores;
  size_t count, room;
  const struct wf_ir_insn *store; /* The one that is being classified.  */
};

bool
wf_uses_lock (const struct wf_ir_insn *insn, enum wf_lock lock)
{
  uint64_t offset;

  if (lock == WF_LOCK_LIBGOMP)
    return wf_ir_calls (insn, "GOMP_atomic_start")
           || wf_ir_calls (insn, "GOMP_atomic_end");

  const struct wf_ir_symbol *variable
      = wf_is_cas (insn) ? wf_base_variable (wf_ir_address (insn), &offset)
                         : NULL;
  return variable && variable->object
         && strcmp (variable->name, "__reduction_lock") == 0;
}

/* Return whether INSN, which uses a lock, takes it.  */

static bool
takes_lock (const struct wf_ir_insn *insn)
{
  uint64_t value;

  return wf_is_cas (insn) ? wf_constant (&insn->operands[3], &value) && value
                          : wf_ir_calls (insn, "GOMP_atomic_start");
}

/* Return whether BLOCK does nothing but try for OpenACC's lock until it has it.
 */

static bool
is_spin (const struct wf_ir_block *block)
{
  const struct wf_ir_insn *swap = block->first;

  while (wf_is_pure (swap))
    swap = swap->next;
  return wf_uses_lock (swap, WF_LOCK_OPENACC) && takes_lock (swap)
         && wf_ir_op (swap->next) == WF_IR_SETP
         && swap->next->next == block->last && wf_leads_to (block, block);
}

/* Mark what is in a section.  Return false if a section has a loop or does more
   than load, compute and store, or if the lock may be held or not.  */

static bool
find_sections (struct sections *sections)
{
  struct wf_ir_body *body = sections->body;
  bool *held = WF_NEW (body->arena, bool, body->block_ids);

  sections->count = 0;
  WF_EACH_IN_ORDER (block, body)
    {
      bool inside = false;

      for (uint32_t i = 0; i < block->predecessor_count; i++)
        if (block->predecessors[i]->rank < block->rank)
          inside = held[block->predecessors[i]->id];

      WF_EACH_INSN (insn, block)
        {
          enum wf_ir_op op = wf_ir_op (insn);

          insn->mark = inside;
          if (wf_uses_lock (insn, sections->lock))
            {
              inside = takes_lock (insn);
              if (inside && wf_is_cas (insn) && !is_spin (block))
                return false;
            }
          else if (inside && op != WF_IR_BRA && op != WF_IR_MEMBAR
                   && (op > WF_IR_ST || wf_ir_is_guarded (insn)
                       || (op == WF_IR_ST && insn->count != 2)))
            return false;
          else if (inside && op == WF_IR_ST)
            {
              wf_arena_reserve (body->arena, &sections->stores, &sections->room,
                                sections->count + 1, sizeof (void *));
              sections->stores[sections->count++] = insn;
            }
        }
      held[block->id] = inside;
    }
  WF_EACH_IN_ORDER (block, body)
    for (uint32_t i = 0; i < block->predecessor_count; i++)
      if (block->predecessors[i] == block && is_spin (block))
        continue;
      else if (held[block->predecessors[i]->id] != block->first->mark
               || (block->first->mark
                   && block->predecessors[i]->rank >= block->rank))
        return false;
  return true;
}

/* Return where ARM, a successor of a branch, leads if it can be run whichever
   way that goes.  Otherwise return ARM.  */

static struct wf_ir_block *
past_arm (struct wf_ir_block *arm)
{
  uint64_t offset;

  if (arm->predecessor_count != 1 || wf_ir_successor_count (arm) != 1)
    return arm;
  for (const struct wf_ir_insn *insn = arm->first; insn->next;
       insn = insn->next)
    if (!wf_is_pure (insn)
        && (wf_ir_op (insn) != WF_IR_LD
            || !wf_base_variable (wf_ir_address (insn), &offset)))
      return arm;
  return wf_ir_successor (arm, 0);
}

/* GCC branches for a logical operator.  Make a selection of that.  */

static bool
flatten_branch (struct wf_ir_body *body, struct wf_ir_block *block)
{
  struct wf_ir_block *arms[]
      = { wf_ir_successor (block, 0), wf_ir_successor (block, 1) };
  struct wf_ir_block *join = past_arm (arms[0]);
  struct wf_ir_operand guard = *wf_ir_guard (block->last);
  struct wf_ir_cursor at = wf_ir_before (body, block->last);

  if (join != past_arm (arms[1]) || arms[0] == arms[1])
    return false;
  WF_EACH_PHI (phi, join)
    if (phi->opcode->type == WF_IR_PRED)
      return false;
  for (size_t i = 0; i < 2; i++)
    if (arms[i] == join)
      arms[i] = block;
    else
      while (arms[i]->first != arms[i]->last)
        {
          struct wf_ir_insn *insn = arms[i]->first;

          wf_ir_remove (insn);
          wf_ir_insert (&at, insn);
        }
  WF_EACH_PHI (phi, join)
    {
      struct wf_ir_operand value = WF_VALUE (
          &at, "selp", phi->opcode->type,
          *wf_ir_phi_input (phi, arms[guard.negated]),
          *wf_ir_phi_input (phi, arms[!guard.negated]), wf_ir_plain (guard));

      *wf_ir_phi_input (phi, arms[0]) = *wf_ir_phi_input (phi, arms[1]) = value;
    }
  wf_ir_end_with_jump (body, block, wf_ir_successor (block, 0));
  return true;
}

static bool
loads_old (const struct wf_ir_insn *def, const void *data)
{
  return def->mark && wf_ir_op (def) == WF_IR_LD && def->results == 1
         && wf_same_place (def, ((const struct sections *) data)->store);
}

static uint8_t
depends_on_old (const struct wf_ir_insn *insn, const uint8_t *marks, void *data)
{
  return loads_old (insn, data) || wf_input_marks (marks, insn);
}

/* A narrow variable is updated through the word that holds it, which must be
   there.  libgomp leaves that much room after what it allocates.  Pad GCC's
   buffers in OBJECT, and return whether its own variables need no padding.  */

static bool
make_whole_words (const struct wf_ir_object *object)
{
  for (size_t i = 0; i < object->item_count; i++)
    {
      struct wf_ir_symbol *symbol = object->items[i].symbol;

      if (symbol->kind != WF_IR_VARIABLE)
        continue;
      if (strcmp (symbol->name, "__worker_red") == 0
          || strcmp (symbol->name, "__vector_red") == 0)
        symbol->padded = true;
      else if (symbol->variable.space == WF_PTX_GLOBAL
               && symbol->variable.bytes % 4)
        return false;
    }
  return true;
}

/* Return the update that STORE makes, or null.  Its old value must reach
   nothing but stores to the same place.  */

static const struct wf_ir_opcode *
classify_store (struct sections *sections, const struct wf_ir_insn *store)
{
  struct wf_ir_body *body = sections->body;

  sections->store = store;

  struct wf_update_form form
      = { store->opcode->type, loads_old, sections,
          wf_spread_marks (body, depends_on_old, sections), true };
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_input_marks (form.dependent, insn)
          && (!insn->mark || wf_ir_op (insn) == WF_IR_BRA
              || (wf_ir_op (insn) == WF_IR_ST && !wf_same_place (insn, store))))
        return NULL;
  if (!wf_is_common_address (store)
      || (sections->lock == WF_LOCK_OPENACC
          && wf_ir_bytes (store->opcode->type) < 4
          && !make_whole_words (body->function->object)))
    return NULL;
  return wf_classify_update (body->ir, &form, &store->operands[1]);
}

/* A section whose loads are used after it is an atomic read.  */

static bool
keeps_its_loads (struct wf_ir_body *body)
{
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      WF_EACH_INPUT (input, insn)
        if (!insn->mark && wf_def (input) && wf_def (input)->mark
            && wf_ir_op (wf_def (input)) == WF_IR_LD)
          return false;
  return true;
}

/* Give each load of the variable of STORE the identity of UPDATE.  */

static void
load_identity (struct sections *sections, const struct wf_ir_insn *store,
               const struct wf_ir_opcode *update)
{
  sections->store = store;
  WF_EACH_BLOCK (block, sections->body)
    WF_EACH_INSN (insn, block)
      if (loads_old (insn, sections))
        wf_ir_replace (sections->body, insn,
                       wf_ir_integer (wf_ir_extend (
                           insn->opcode->type, wf_update_identity (update))));
}

static bool
has_lock (const struct sections *sections)
{
  WF_EACH_BLOCK (block, sections->body)
    WF_EACH_INSN (insn, block)
      if (wf_uses_lock (insn, sections->lock))
        return true;
  return false;
}

/* The first try for OpenACC's lock finds it free.  */

static void
remove_lock (const struct sections *sections)
{
  WF_EACH_BLOCK (block, sections->body)
    WF_EACH_INSN (insn, block)
      if (wf_uses_lock (insn, sections->lock)
          || (insn->mark && wf_ir_op (insn) == WF_IR_MEMBAR
              && sections->lock == WF_LOCK_OPENACC))
        wf_ir_replace (sections->body, insn, wf_ir_integer (0));
}

bool
wf_match_locked_updates (struct wf_ir_body *body, enum wf_lock lock)
{
  struct sections sections = { .body = body, .lock = lock };

  if (!has_lock (&sections))
    return false;
  for (bool flattened = true; flattened;)
    {
      if (!find_sections (&sections))
        return false;
      flattened = false;
      WF_EACH_IN_ORDER (block, body)
        if (!flattened && block->last->mark && !is_spin (block)
            && wf_ir_successor_count (block) == 2)
          flattened = flatten_branch (body, block);
      if (flattened)
        wf_fold (body);
    }

  const struct wf_ir_opcode **updates
      = WF_NEW (body->arena, const struct wf_ir_opcode *, sections.count);
  if (!keeps_its_loads (body))
    return false;
  for (size_t i = 0; i < sections.count; i++)
    {
      if (!(updates[i] = classify_store (&sections, sections.stores[i])))
        return false;
      for (size_t k = 0; k < i; k++)
        if (updates[k] != updates[i]
            && wf_same_place (sections.stores[k], sections.stores[i]))
          return false;
    }

  for (size_t i = 0; i < sections.count; i++)
    load_identity (&sections, sections.stores[i], updates[i]);
  for (size_t i = 0; i < sections.count; i++)
    {
      struct wf_ir_insn *store = sections.stores[i];

      store->flags |= WF_UPDATE_LOCKED;
      wf_emit_update (body, store, updates[i], store->operands[0],
                      store->operands[1], NULL);
      wf_ir_remove (store);
    }
  remove_lock (&sections);
  return true;
}
