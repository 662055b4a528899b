/* How many values a function keeps live at once, and so which OpenMP region
   sets the registers of its image.  The driver tells only the image's count. */

#include "findings/measures.h"
#include "support/arithmetic.h"

enum
{
  WORD_BITS = 64,

  /* GCC's loops take a few rounds.  This keeps the search short whatever the
     text, and the count is only an estimate.  */
  MAX_ROUNDS = 16
};

/* A set of registers is WORDS bit masks.  */

struct liveness
{
  const struct wf_view *view;
  size_t words;
  uint64_t *at_start; /* A set for each block, by id.  */
  uint64_t *now;
  uint8_t *widths;          /* By id, for those that have been live.  */
  uint32_t registers, peak; /* That NOW needs, and the most that it has.  */
};

/* Return the 32-bit registers that REG takes.  A constant takes none, since
   ptxas folds it into its uses, and neither does a predicate.  */

static uint8_t
width (const struct wf_view *view, const struct wf_ir_reg *reg)
{
  uint32_t writes = view->writes[reg->id];

  if (!writes
      || (writes == 1 && wf_is_move (reg->def)
          && wf_ir_is_constant (&reg->def->operands[1])))
    return 0;
  return (uint8_t) ((wf_ir_bytes (reg->type) + 3) / 4);
}

static void
set_live (struct liveness *state, uint32_t id, bool live)
{
  if ((state->now[id / WORD_BITS] >> id % WORD_BITS & 1) == live)
    return;
  state->now[id / WORD_BITS] ^= UINT64_C (1) << id % WORD_BITS;
  if (live)
    state->registers += state->widths[id];
  else
    state->registers -= state->widths[id];
}

/* Go backwards through BLOCK.  Return whether that changes what is live at its
   start.  */

static bool
pass_block (struct liveness *state, const struct wf_ir_block *block)
{
  size_t bytes = state->words * sizeof *state->now;
  uint64_t *start = &state->at_start[block->id * state->words];

  memset (state->now, 0, bytes);
  state->registers = 0;
  for (unsigned i = 0; i < wf_ir_successor_count (block); i++)
    for (uint32_t word = 0; word < state->words; word++)
      for (uint64_t set
           = state->at_start[wf_ir_successor (block, i)->id * state->words
                             + word];
           set; set &= set - 1)
        set_live (state, WORD_BITS * word + (uint32_t) __builtin_ctzll (set),
                  true);

  for (const struct wf_ir_insn *insn = block->last; insn; insn = insn->previous)
    {
      WF_EACH_RESULT (result, insn)
        if (result->kind == WF_IR_REGISTER && !wf_ir_is_guarded (insn))
          set_live (state, result->reg->id, false);
      WF_EACH_INPUT (input, insn)
        if (input->kind == WF_IR_REGISTER && wf_ir_op (insn) != WF_IR_DECLARE)
          {
            state->widths[input->reg->id] = width (state->view, input->reg);
            set_live (state, input->reg->id, true);
          }
      state->peak = wf_max (state->peak, state->registers);
    }

  bool changed = memcmp (start, state->now, bytes) != 0;
  memcpy (start, state->now, bytes);
  return changed;
}

static uint32_t
peak_of (const struct wf_view *view)
{
  struct wf_ir_body *body = view->body;
  size_t words = body->reg_ids / WORD_BITS + 1;
  struct liveness state = {
    .view = view,
    .words = words,
    .at_start = WF_NEW (body->arena, uint64_t, body->block_ids * words),
    .now = WF_NEW (body->arena, uint64_t, words),
    .widths = WF_NEW (body->arena, uint8_t, body->reg_ids),
  };
  bool changed = true;

  for (int round = 0; changed && round < MAX_ROUNDS; round++)
    {
      changed = false;
      for (uint32_t i = body->order_count; i--;)
        changed |= pass_block (&state, body->order[i]);
    }
  return state.peak;
}

uint32_t
wf_live_registers (struct wf_code *code, struct wf_ir_symbol *region)
{
  struct wf_reach functions = wf_region_functions (region);
  uint32_t most = 0;

  for (size_t i = 0; i < functions.count; i++)
    {
      struct wf_summary *summary = code->summaries[functions.found[i]->id];
      struct wf_view view;

      if ((!summary || !summary->live_registers)
          && wf_view_open (code, functions.found[i], &view))
        {
          summary = wf_summarize (code, functions.found[i], &view);
          summary->live_registers = wf_max (peak_of (&view), 1);
        }
      most = wf_max (most, summary ? summary->live_registers : 0);
    }
  return most;
}

const struct wf_heavy_regions *
wf_find_heavy_regions (struct wf_code *code)
{
  struct wf_ir *ir = code->ir;

  if (code->heavy)
    return code->heavy;

  struct wf_heavy_regions *heavy
      = WF_NEW (&ir->arena, struct wf_heavy_regions, 1);
  for (size_t i = 0; i < ir->written; i++)
    {
      struct wf_ir_symbol *kernel = ir->symbols[i];

      if (!wf_ir_is_kernel (kernel) || code->remapped[i]
          || wf_region_of (kernel) == kernel)
        continue;

      uint32_t live = wf_live_registers (code, wf_region_of (kernel));
      if (live > heavy->live)
        *heavy = (struct wf_heavy_regions){ kernel, live, heavy->live };
      else
        heavy->next_live = wf_max (heavy->next_live, live);
    }
  return code->heavy = heavy;
}
