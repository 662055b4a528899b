/* What lanes cannot do that GCC's warps can.  A lane that waits for another of
   its warp may keep that from running, and a GPU has no atomics for the local
   memory that a lane's frames are in.  */

#include "passes/spmd/spmd.h"

static uint8_t
source_marks (const struct wf_ir_insn *insn, const uint8_t *marks, void *data)
{
  const struct wf_ir_opcode *opcode = insn->opcode;
  bool is_region = data != NULL;
  uint64_t offset;

  if (opcode->op == WF_IR_CVTA && opcode->space == WF_PTX_LOCAL)
    return WF_SPMD_PRIVATE;
  if (opcode->op == WF_IR_SETP)
    return wf_input_marks (marks, insn) & WF_SPMD_LOADED;
  if (opcode->op < WF_IR_LD || opcode->op == WF_IR_SHFL)
    return wf_input_marks (marks, insn);
  if (opcode->op == WF_IR_UNKNOWN
      || (is_region && opcode->op == WF_IR_LD
          && (opcode->space == WF_PTX_PARAM
              || wf_spmd_is_argument (wf_ir_address (insn), &offset))))
    return 0;
  return insn->operands[0].kind == WF_IR_REGISTER
                 && insn->operands[0].reg->type == WF_IR_B64
                 && wf_ir_kind (opcode->type) != WF_IR_FLOAT
             ? WF_SPMD_LOADED | WF_SPMD_POINTER
             : WF_SPMD_LOADED;
}

uint8_t *
wf_spmd_mark_sources (struct wf_ir_body *body, bool is_region)
{
  return wf_spread_marks (body, source_marks, is_region ? body : NULL);
}

/* A search back from the tests that end one loop.  */

struct loop_search
{
  const struct wf_ir_block *header;
  uint32_t *states; /* By register: twice the rank of HEADER, plus 1 if left. */
  struct search_step
  {
    const struct wf_ir_insn *insn;
    uint32_t next;
  } * stack;
  const struct wf_ir_insn *read; /* Something that another thread may change. */
  bool advances;                 /* Some value depends on its last one.  */
};

static void
search_from (struct loop_search *search, const struct wf_ir_insn *branch)
{
  uint32_t entered = 2 * search->header->rank;
  size_t depth = 0;

  for (search->stack[depth++] = (struct search_step){ branch, 0 }; depth;)
    {
      struct search_step *step = &search->stack[depth - 1];
      const struct wf_ir_insn *insn = step->insn;

      if (insn->results + step->next > insn->count)
        {
          WF_EACH_RESULT (result, insn)
            if (result->kind == WF_IR_REGISTER)
              search->states[result->reg->id] = entered + 1;
          depth--;
          continue;
        }

      const struct wf_ir_operand *input
          = &insn->operands[insn->results + step->next++];
      const struct wf_ir_insn *def = wf_def (input);
      if (!def || !wf_in_loop (def->block, search->header))
        continue;
      if (search->states[input->reg->id] / 2 == search->header->rank)
        {
          /* A phi that only keeps its value is no advance.  */
          search->advances
              |= search->states[input->reg->id] == entered && def != insn;
          continue;
        }
      search->states[input->reg->id] = entered;
      if (!wf_is_pure (def) && wf_ir_op (def) != WF_IR_PHI)
        search->read = def;
      search->stack[depth++] = (struct search_step){ def, 0 };
    }
}

/* Return whether going from LATCH to HEADER changes none of its phis.  */

static bool
changes_nothing (const struct wf_ir_block *header,
                 const struct wf_ir_block *latch)
{
  WF_EACH_PHI (phi, header)
    if (!wf_same_value (wf_ir_phi_input (phi, latch), phi->operands))
      return false;
  return true;
}

/* A loop waits if only a change in memory can end it: its tests read memory,
   and nothing that they read follows from its last value.  A compare-and-swap
   loop does not, since each guess is the result of the last.  */

void
wf_spmd_check_loops (struct wf_spmd *spmd, struct wf_ir_body *body)
{
  struct loop_search search = { 0 };

  wf_cfg_analyze (body);
  WF_EACH_IN_ORDER (header, body)
    {
      if (header->loop != header)
        continue;
      if (!search.states)
        {
          search.states = WF_NEW (body->arena, uint32_t, body->reg_ids);
          search.stack
              = WF_NEW (body->arena, struct search_step, body->reg_ids + 1);
        }
      search.header = header;
      search.read = NULL;
      search.advances = false;
      for (uint32_t i = header->rank - 1; i < body->order_count; i++)
        {
          const struct wf_ir_block *block = body->order[i];

          if (!wf_in_loop (block, header))
            continue;
          /* GCC may make an empty loop of a path that cannot be taken.  */
          if (wf_leads_to (block, header) && changes_nothing (header, block)
              && header->first != header->last)
            wf_spmd_refuse (spmd, body, block->last, WF_REASON_WAITS);
          if (wf_ir_successor_count (block) == 2
              && wf_in_loop (wf_ir_successor (block, 0), header)
                     != wf_in_loop (wf_ir_successor (block, 1), header))
            search_from (&search, block->last);
        }
      if (search.read && !search.advances)
        wf_spmd_refuse (spmd, body, search.read, WF_REASON_WAITS);
    }
}

/* Return why a lane cannot run INSN, or zero.  */

static enum wf_pass_reason
objection (const struct wf_ir_insn *insn, const struct wf_spmd_region *region)
{
  enum wf_ir_op op = wf_ir_op (insn);
  bool has_simd = region && region->has_simd;

  WF_EACH_INPUT (input, insn)
    if (input->kind == WF_IR_SPECIAL && !wf_ir_specials[input->special].changes
        && !(has_simd && input->special == WF_IR_LANEID))
      return !region && input->special == WF_IR_LANEID
                 ? WF_REASON_SIMD_IN_CALLEE
                 : WF_REASON_SEES_NUMBERS;
    else if (input->kind == WF_IR_SYMBOL
             && input->symbol->kind == WF_IR_VARIABLE && input->symbol->object
             && input->symbol->variable.space == WF_PTX_SHARED)
      return WF_REASON_NOT_UNDERSTOOD;
  if (op == WF_IR_EXIT)
    return WF_REASON_EXITS;
  if (op == WF_IR_CALL && !wf_ir_callee (insn))
    return WF_REASON_INDIRECT_CALL;
  if (op == WF_IR_BAR && !(insn->opcode->modifiers & WF_IR_WARP))
    return region && region->has_barrier ? 0 : WF_REASON_NOT_UNDERSTOOD;
  return (op == WF_IR_SHFL || op == WF_IR_VOTE || op == WF_IR_BAR) && !has_simd
             ? WF_REASON_NOT_UNDERSTOOD
             : 0;
}

void
wf_spmd_check_instructions (struct wf_spmd *spmd, const struct wf_ir_body *body,
                            const struct wf_spmd_region *region)
{
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (objection (insn, region))
        wf_spmd_refuse (spmd, body, insn, objection (insn, region));
}

static uint64_t
local_bytes (const struct wf_ir_body *body)
{
  uint64_t bytes = 0;

  for (size_t i = 0; i < body->symbol_count; i++)
    if (body->symbols[i]->kind == WF_IR_VARIABLE && !body->symbols[i]->dropped
        && body->symbols[i]->variable.space == WF_PTX_LOCAL)
      bytes += body->symbols[i]->variable.bytes;
  return bytes;
}

void
wf_spmd_check_memory (struct wf_spmd *spmd, struct wf_ir_body *body,
                      bool is_region, struct wf_spmd_callee *summary)
{
  const struct wf_ir_insn *atomic = NULL, *deepest = NULL;
  uint64_t own = local_bytes (body), below = 0;
  const uint8_t *sources
      = own || !is_region ? wf_spmd_mark_sources (body, is_region) : NULL;
  bool escapes = false;

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      {
        enum wf_ir_op op = wf_ir_op (insn);

        if (op == WF_IR_CALL)
          {
            const struct wf_spmd_callee *callee
                = wf_spmd_take_callee (spmd, body, insn);

            atomic = callee->updates_through_pointer ? insn : atomic;
            if (callee->local_bytes > below)
              {
                below = callee->local_bytes;
                deepest = insn;
              }
          }
        if (!sources || op < WF_IR_ST)
          continue;
        WF_EACH_INPUT (input, insn)
          {
            uint8_t marks = wf_marks (sources, input);

            escapes |= marks & WF_SPMD_PRIVATE && !input->address;
            if (!input->address || op == WF_IR_ST)
              continue;
            if (marks & WF_SPMD_PRIVATE)
              wf_spmd_refuse (spmd, body, insn, WF_REASON_PRIVATE_ATOMIC);
            atomic = marks & WF_SPMD_POINTER ? insn : atomic;
          }
      }
  if (atomic && escapes)
    wf_spmd_refuse (spmd, body, atomic, WF_REASON_PRIVATE_ATOMIC);
  if (own + below > WF_SPMD_MAX_LOCAL)
    wf_spmd_refuse (spmd, body, below > own ? deepest : NULL,
                    WF_REASON_LARGE_FRAME);
  summary->has_frame = own != 0;
  summary->local_bytes = own + below;
  summary->updates_through_pointer = atomic != NULL;
}
