/* Taking GCC's conventions for OpenMP out of a function, and putting back what
   a warp that runs 'simd' still needs.

   Each warp has a soft stack in global memory, whose pointer is in the shared
   array __nvptx_stacks.  Its word of __nvptx_uni is zero outside 'simd'. There,
   one lane makes each atomic operation and system call under a guard, and
   guarded shuffles give its result to the others.  */

#include "passes/spmd/spmd.h"

enum
{
  STACK_ALIGNMENT = 16,
  MAX_ALIGNMENT = 128
};

/* Return whether INSN accesses a warp's element of the shared array NAME.  */

static bool
accesses (const struct wf_ir_insn *insn, const char *name)
{
  const struct wf_ir_insn *sum
      = insn->opcode->space == WF_PTX_SHARED && wf_ir_address (insn)
            ? wf_def_by (wf_ir_address (insn), WF_IR_ADD)
            : NULL;
  const struct wf_ir_operand *array
      = sum ? wf_copied_from (&sum->operands[1]) : NULL;

  return array && array->kind == WF_IR_SYMBOL && array->symbol->object
         && strcmp (array->symbol->name, name) == 0;
}

/* Flag what is outside 'simd', and remove the stores that say so.  */

static void
find_simd (struct wf_spmd *spmd, struct wf_spmd_region *region)
{
  struct wf_ir_body *body = region->body;
  bool *ends_inside = WF_NEW (body->arena, bool, body->block_ids);
  bool *starts_inside = WF_NEW (body->arena, bool, body->block_ids);

  WF_EACH_IN_ORDER (block, body)
    {
      bool inside
          = block->predecessor_count && ends_inside[block->predecessors[0]->id];
      uint64_t word;

      starts_inside[block->id] = inside;
      WF_EACH_INSN (insn, block)
        {
          insn->flags = inside ? 0 : WF_SPMD_UNIFORM;
          if (wf_ir_op (insn) != WF_IR_ST || !accesses (insn, "__nvptx_uni"))
            continue;
          if (!wf_constant (&insn->operands[1], &word))
            wf_spmd_refuse (spmd, body, insn, WF_REASON_NOT_UNDERSTOOD);
          inside = word != 0;
          region->has_simd = true;
          region->has_simd_in_loop |= block->depth > region->of_teams;
          wf_ir_remove (insn);
        }
      ends_inside[block->id] = inside;
    }
  WF_EACH_IN_ORDER (block, body)
    for (uint32_t i = 0; i < block->predecessor_count; i++)
      if (ends_inside[block->predecessors[i]->id] != starts_inside[block->id])
        wf_spmd_refuse (spmd, body, block->first, WF_REASON_NOT_UNDERSTOOD);
}

enum
{
  FROM_UNI = 1,
  FROM_PROGRAM = 2
};

static uint8_t
guard_source (const struct wf_ir_insn *insn, const uint8_t *marks, void *data)
{
  enum wf_ir_op op = wf_ir_op (insn);

  (void) data;
  if (op == WF_IR_LD && accesses (insn, "__nvptx_uni"))
    return FROM_UNI;
  return op == WF_IR_MOV || op == WF_IR_AND || op == WF_IR_SETP
                 || op == WF_IR_PHI
             ? wf_input_marks (marks, insn)
             : FROM_PROGRAM;
}

/* Return whether INSN, which has one of GCC's guards, is for the one lane and
   not for telling the others.  */

static bool
is_for_one_lane (const struct wf_ir_insn *insn)
{
  return wf_ir_op (insn) == WF_IR_ATOM || wf_ir_op (insn) == WF_IR_CALL
         || (wf_ir_op (insn) == WF_IR_MOV && insn->count == 2);
}

/* Have each lane make its own atomics and calls.  */

static void
remove_guards (struct wf_ir_body *body)
{
  const uint8_t *sources = wf_spread_marks (body, guard_source, NULL);

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      {
        bool merges = wf_ir_op (insn) == WF_IR_MERGE;
        struct wf_ir_operand *guard
            = merges ? &insn->operands[3] : wf_ir_guard (insn);

        if (guard->kind != WF_IR_REGISTER || wf_ir_op (insn) == WF_IR_BRA
            || sources[guard->reg->id] & FROM_PROGRAM
            || wf_ir_op (insn) == WF_IR_TRAP)
          continue;
        if (merges)
          {
            const struct wf_ir_insn *def = wf_def (&insn->operands[1]);

            wf_ir_replace (
                body, insn,
                insn->operands[def && is_for_one_lane (def) ? 1 : 2]);
          }
        else if (is_for_one_lane (insn))
          *guard = (struct wf_ir_operand){ 0 };
        else
          wf_ir_remove (insn);
      }
  wf_ssa_repair (body);
}

/* Return how far below the top of the stack, which LOAD reads, OPERAND is.
   Return UINT64_MAX if it is not a constant distance.  */

static uint64_t
depth_of (const struct wf_ir_operand *operand, const struct wf_ir_insn *load)
{
  uint64_t offset;

  return wf_def (wf_base (operand, &offset)) == load && (int64_t) offset <= 0
             ? -offset
             : UINT64_MAX;
}

/* Inside 'simd' the stack is an array of the lane's, in which the warp's
   pointer is kept until the end.  */

static bool
is_lane_stack (const struct wf_ir_operand *operand)
{
  const struct wf_ir_insn *load = wf_def_by (operand, WF_IR_LD);
  uint64_t offset;
  const struct wf_ir_symbol *array
      = wf_base_variable (load ? wf_ir_address (load) : operand, &offset);

  return array && !array->object && array->variable.space == WF_PTX_LOCAL;
}

/* Return the bytes of the frame below the top that LOAD reads, and remove the
   stores of the stack pointer.  A function that calls none only subtracts.  */

static uint64_t
measure_frame (struct wf_spmd *spmd, struct wf_ir_body *body,
               const struct wf_ir_insn *load, uint64_t *alignment)
{
  uint64_t size = 0, mask;

  WF_EACH_IN_ORDER (block, body)
    WF_EACH_INSN (insn, block)
      {
        enum wf_ir_op op = wf_ir_op (insn);
        bool stores = op == WF_IR_ST && accesses (insn, "__nvptx_stacks");

        if (op != WF_IR_SUB && op != WF_IR_AND && !stores)
          continue;

        uint64_t depth = depth_of (&insn->operands[1], load);
        if (op == WF_IR_AND && depth != UINT64_MAX && block == body->first
            && wf_constant (&insn->operands[2], &mask) && -mask <= MAX_ALIGNMENT
            && -mask && !(-mask & ~mask))
          {
            *alignment = -mask > *alignment ? -mask : *alignment;
            insn->opcode = wf_ir_spell (body->ir, "sub", WF_IR_U64);
            insn->operands[2] = wf_ir_integer (-depth & ~mask);
          }
        if (wf_ir_op (insn) == WF_IR_SUB)
          depth = depth_of (&insn->operands[0], load);
        if (depth != UINT64_MAX && wf_ir_op (insn) != WF_IR_AND && depth > size)
          size = depth;
        if (stores && depth == UINT64_MAX
            && !is_lane_stack (&insn->operands[1]))
          wf_spmd_refuse (spmd, body, insn, WF_REASON_VARIABLE_FRAME);
        if (stores)
          wf_ir_remove (insn);
      }
  return (size + *alignment - 1) & -*alignment;
}

static void
replace_stack (struct wf_spmd *spmd, struct wf_spmd_region *region,
               struct wf_ir_insn *load)
{
  struct wf_ir_body *body = region->body;
  uint64_t alignment = STACK_ALIGNMENT;
  uint64_t size = measure_frame (spmd, body, load, &alignment);
  struct wf_ir_cursor at = wf_ir_before (body, load);

  region->frame = wf_ir_new_array (body, WF_PTX_LOCAL, size ? size : alignment,
                                   alignment);
  wf_ir_replace (body, load,
                 WF_VALUE (&at, "add", WF_IR_U64,
                           wf_ir_emit_address (&at, region->frame),
                           wf_ir_integer (size)));

  /* The lanes of a warp share its frame.  */
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (!(insn->flags & WF_SPMD_UNIFORM) && wf_ir_op (insn) >= WF_IR_ST
          && wf_ir_address (insn)
          && wf_base_variable (wf_ir_address (insn), &size) == region->frame)
        region->frame->pinned = true;
}

/* GCC gives a lane's stack one size, whatever private variables it puts there.
   Make it hold those, with the warp's pointer below them.  */

static void
enlarge_lane_stack (struct wf_ir_body *body)
{
  struct wf_ir_symbol *stack = NULL;
  uint64_t needed = 0, bytes;

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      {
        const struct wf_ir_insn *top
            = wf_ir_op (insn) == WF_IR_SUB
                  ? wf_def_by (&insn->operands[1], WF_IR_CVTA)
                  : NULL;

        if (top && top->operands[1].kind == WF_IR_SYMBOL
            && is_lane_stack (&insn->operands[1])
            && wf_constant (&insn->operands[2], &bytes) && bytes < UINT32_MAX)
          {
            stack = top->operands[1].symbol;
            needed = bytes > needed ? bytes : needed;
          }
      }
  if (!stack || needed + sizeof (uint64_t) <= stack->variable.bytes)
    return;

  uint64_t more = (needed + MAX_ALIGNMENT) & -(uint64_t) MAX_ALIGNMENT;
  stack->variable.bytes += more;
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      WF_EACH_INPUT (input, insn)
        if (input->kind == WF_IR_SYMBOL && input->symbol == stack)
          input->bits += more;
}

static bool
is_stack_pointer (const struct wf_ir_operand *operand)
{
  return operand->kind == WF_IR_REGISTER
         && wf_ptx_span_is (operand->reg->name, "%stack");
}

/* GCC sets the register %stack a constant below a frame, or loads it as 'simd'
   ends.  Any other change to it makes room for 'alloca'.  Only the text shows
   that, since a function that calls none does not store the register.  */

static void
check_stack_pointer (struct wf_spmd *spmd, const struct wf_ir_body *written)
{
  WF_EACH_BLOCK (block, written)
    WF_EACH_INSN (insn, block)
      if (insn->results && is_stack_pointer (insn->operands)
          && wf_ir_op (insn) != WF_IR_LD
          && (wf_ir_op (insn) != WF_IR_SUB
              || is_stack_pointer (&insn->operands[1])
              || !wf_ir_is_constant (&insn->operands[2])))
        wf_spmd_refuse (spmd, written, insn, WF_REASON_VARIABLE_FRAME);
}

bool
wf_spmd_strip (struct wf_spmd *spmd, struct wf_ir_symbol *function,
               struct wf_spmd_region *region)
{
  struct wf_ir_body *body = region->body
      = wf_ssa_enter (function, &spmd->arena);
  struct wf_ir_insn *stack = NULL;
  bool has_uni = false, has_guards = false;

  if (!body)
    wf_spmd_refuse (spmd, NULL, NULL, WF_REASON_NOT_UNDERSTOOD);
  WF_EACH_INSN (insn, body->first)
    if (wf_ir_op (insn) == WF_IR_LD && !stack
        && accesses (insn, "__nvptx_stacks"))
      stack = insn;
    else
      has_uni |= wf_ir_op (insn) == WF_IR_LD && accesses (insn, "__nvptx_uni");
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      has_guards |= wf_ir_is_guarded (insn) && wf_ir_op (insn) < WF_IR_BRA;

  find_simd (spmd, region);
  if (region->has_simd)
    enlarge_lane_stack (body);
  if (stack)
    {
      check_stack_pointer (spmd, wf_ir_body (function));
      replace_stack (spmd, region, stack);
    }
  if (has_guards && (has_uni || region->has_simd))
    remove_guards (body);
  wf_simplify (body);
  return stack || has_uni || region->has_simd;
}

uint64_t
wf_spmd_share_frame (struct wf_spmd_region *region, uint32_t warps)
{
  struct wf_ir_body *body = region->body;
  struct wf_ir_symbol *frame = region->frame;

  if (!frame || frame->dropped)
    return 0;

  uint64_t size = frame->variable.bytes;
  frame->variable.space = WF_PTX_SHARED;
  frame->variable.bytes *= warps ? warps : 1;
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_ir_op (insn) == WF_IR_CVTA
          && insn->operands[1].kind == WF_IR_SYMBOL
          && insn->operands[1].symbol == frame)
        {
          struct wf_ir_cursor at = wf_ir_before (body, insn);
          struct wf_ir_operand address = wf_ir_emit_address (&at, frame);

          if (warps)
            address = WF_VALUE (&at, "mad.wide", WF_IR_U32,
                                wf_ir_emit_special (&at, WF_IR_TID_Y),
                                wf_ir_integer (size), address);
          wf_ir_replace (body, insn, address);
        }
  return frame->variable.bytes;
}

static void
emit_warp_barrier (const struct wf_ir_cursor *at)
{
  WF_EFFECT (at, "bar.warp.sync", 0, wf_ir_integer (UINT32_MAX));
}

/* GCC relies on the lanes running in step, which GPUs no longer promise.  With
   a barrier before each store, every lane has read what the store replaces.  */

void
wf_spmd_act_as_one (struct wf_spmd *spmd, struct wf_spmd_region *region)
{
  struct wf_ir_body *body = region->body;
  struct wf_ir_cursor start = wf_ir_start (body, body->first);

  /* The simulator finds a missing reduction on 'simd' by the lanes that
     disagree afterwards, and only GCC's runtime tells it where they should not.
   */
  if (spmd->run->checks_races)
    wf_spmd_refuse (spmd, body, NULL, WF_REASON_CHECKS_RACES);

  struct wf_ir_operand is_first
      = WF_VALUE (&start, "setp.eq", WF_IR_U32,
                  wf_ir_emit_special (&start, WF_IR_TID_X), wf_ir_integer (0));

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      {
        enum wf_ir_op op = wf_ir_op (insn);
        struct wf_ir_cursor before = wf_ir_before (body, insn);
        struct wf_ir_cursor after = wf_ir_after (body, insn);

        if (!(insn->flags & WF_SPMD_UNIFORM)
            || ((op < WF_IR_ST || op > WF_IR_RED) && op != WF_IR_CALL))
          continue;
        if (wf_ir_is_guarded (insn))
          wf_spmd_refuse (spmd, body, insn, WF_REASON_NOT_UNDERSTOOD);
        emit_warp_barrier (&before);
        if (op == WF_IR_ST)
          continue;
        *wf_ir_guard (insn) = is_first;
        emit_warp_barrier (&after);
        if (!insn->results || insn->operands[0].kind != WF_IR_REGISTER)
          continue;

        struct wf_ir_reg *result = insn->operands[0].reg;
        if (wf_ir_bytes (result->type) < 4)
          wf_spmd_refuse (spmd, body, insn, WF_REASON_NOT_UNDERSTOOD);
        insn->operands[0].reg = wf_ir_new_reg (body, result->type);
        insn->operands[0].reg->def = insn;
        wf_ir_emit_move (&after, result,
                         wf_emit_shuffle (&after, "shfl.sync.idx", result->type,
                                          wf_ir_use (insn->operands[0].reg),
                                          0));
      }
}
