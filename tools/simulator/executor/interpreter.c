/* The loop that runs instructions for one group of lanes.  */

#include "internal.h"
#include "simulator/executor/checks.h"

#include <string.h>

enum
{
  /* What a warp that is watching the clock skips each time that it looks: this
     share of its wait so far, within these bounds.  */
  IDLE_SHARE = 256,
  MIN_IDLE_CYCLES = 1 << 10,
  MAX_IDLE_CYCLES = 1 << 20
};

__attribute__ ((always_inline)) static inline uint32_t
result_origin (const struct wf_frame *frame, const struct wf_instruction *at,
               uint32_t mask)
{
  enum wf_origin_rule rule = at->operation->origin_rule;

  if (rule == WF_ORIGIN_NONE)
    return 0;

  uint32_t a = wf_origin (frame, at->from[0], mask);
  uint32_t b = wf_origin (frame, at->from[1], mask);
  if (rule == WF_ORIGIN_ADDEND && !(a | b))
    return wf_origin (frame, at->from[2], mask);
  if (!(a | b))
    return 0;
  if (a == WF_MIXED_ORIGIN || b == WF_MIXED_ORIGIN)
    return WF_MIXED_ORIGIN;
  return rule == WF_ORIGIN_SUM          ? a + b
         : rule == WF_ORIGIN_DIFFERENCE ? a - b
                                        : WF_MIXED_ORIGIN;
}

static uint64_t
distinct_lanes (const struct wf_core *core, uint32_t mask)
{
  return wf_is_redundant (core) ? 1
         : mask == WF_ALL_LANES ? WF_LANES
                                : (uint64_t) __builtin_popcount (mask);
}

/* Compute AT for each lane of MASK.  */

__attribute__ ((noinline)) static bool
compute_lanes (struct wf_core *core, const struct wf_frame *frame,
               const struct wf_instruction *at, uint32_t mask)
{
  const struct wf_operation *operation = at->operation;
  uint32_t origin = result_origin (frame, at, mask);

  if (wf_is_one_lane (mask))
    {
      uint32_t lane = wf_first_lane (mask);
      uint64_t a = wf_read (frame, at->from[0], lane);
      uint64_t b = wf_read (frame, at->from[1], lane);
      uint64_t c = wf_read (frame, at->from[2], lane);

      wf_write (frame, at->to[0], mask,
                at->modes ? wf_compute_with_modes (at, a, b, c)
                          : operation->one (a, b, c),
                origin);
      core->counts.flops += operation->flops;
      return false;
    }

  const uint64_t *a = wf_read_lanes (frame, at->from[0], mask);
  const uint64_t *b = wf_read_lanes (frame, at->from[1], mask);
  const uint64_t *c = wf_read_lanes (frame, at->from[2], mask);
  uint64_t *to = wf_write_lanes (frame, at->to[0], mask, origin);

  if (at->modes)
    WF_EACH_LANE (lane, mask)
      to[lane] = wf_compute_with_modes (at, a[lane], b[lane], c[lane]);
  else if (mask == WF_ALL_LANES && core->grid->has_vector_unit)
    operation->all (to, a, b, c);
  else
    WF_EACH_LANE (lane, mask)
      to[lane] = operation->one (a[lane], b[lane], c[lane]);
  if (operation->flops)
    core->counts.flops += operation->flops * distinct_lanes (core, mask);

  /* GCC's code outside simd masks the lane's number to nothing, and goes on to
     compute with the result.  */
  if (wf_is_redundant (core))
    wf_write_values (frame, at->to[0], mask, to, origin);
  return operation->is_work;
}

/* Nearly every instruction takes one of the two short paths here: its lanes all
   have the same sources, or they are a whole warp.  */

__attribute__ ((always_inline)) static inline bool
compute (struct wf_core *core, const struct wf_frame *frame,
         const struct wf_instruction *at, uint32_t mask, bool has_modes)
{
  const struct wf_operation *operation = at->operation;
  const struct wf_register *a = &frame->registers[at->from[0]];
  const struct wf_register *b = &frame->registers[at->from[1]];
  const struct wf_register *c = &frame->registers[at->from[2]];

  if (!(~(a->uniform & b->uniform & c->uniform) & mask))
    {
      uint64_t value
          = has_modes ? wf_compute_with_modes (at, a->value, b->value, c->value)
                      : operation->one (a->value, b->value, c->value);

      wf_write (frame, at->to[0], mask, value, result_origin (frame, at, mask));
      core->counts.flops += operation->flops;
      return false;
    }
  if (has_modes || mask != WF_ALL_LANES || wf_is_redundant (core)
      || !core->grid->has_vector_unit)
    return compute_lanes (core, frame, at, mask);

  if (a->pending)
    wf_spread (frame, at->from[0]);
  if (b->pending)
    wf_spread (frame, at->from[1]);
  if (c->pending && operation->sources == 3)
    wf_spread (frame, at->from[2]);
  operation->all (wf_write_lanes (frame, at->to[0], WF_ALL_LANES,
                                  result_origin (frame, at, WF_ALL_LANES)),
                  frame->lanes[at->from[0]], frame->lanes[at->from[1]],
                  frame->lanes[at->from[2]]);
  core->counts.flops += (uint64_t) operation->flops * WF_LANES;
  return operation->is_work;
}

static inline uint32_t
guarded_lanes (const struct wf_frame *frame, const struct wf_instruction *at,
               uint32_t mask)
{
  const struct wf_register *guard = &frame->registers[at->guard];
  uint32_t set = (guard->uniform & mask) != mask
                     ? wf_true_lanes (frame, at->guard, mask)
                 : guard->value & 1 ? mask
                                    : 0;

  return at->guard_negated ? set ^ mask : set;
}

/* Return whether the instruction in hand names lanes that are still to come to
   it.  The forms with no .sync have no mask.  */

static bool
lacks_lanes (struct wf_core *core)
{
  uint32_t slot = core->at->base, active = core->active, named = 0;
  bool uniform = wf_is_uniform (core->frame, slot, active);

  if (!(core->at->modes & WF_MODE_MASKED))
    return false;
  WF_EACH_LANE (lane, uniform ? active & -active : active)
    {
      uint32_t mask = (uint32_t) wf_read (core->frame, slot, lane);
      uint32_t left_out = (uniform ? active : 1u << lane) & ~mask;

      if (left_out)
        wf_fault (core, WF_ABORTED, NULL,
                  "lane %u runs a .sync whose mask, %#x, does not name it",
                  wf_first_lane (left_out), mask);
      named |= mask;
    }
  return named & core->warp->live & ~active;
}

void
wf_split (struct wf_core *core, struct wf_group *group, uint32_t mask,
          const struct wf_instruction *next)
{
  struct wf_warp *warp = core->warp;

  if (mask != group->mask)
    warp->groups[warp->group_count++]
        = (struct wf_group){ .frame = group->frame,
                             .next = next,
                             .mask = group->mask & ~mask,
                             .stalled = group->stalled };
  group->mask = mask;
}

/* Make the call in hand, and return whether GROUP has moved.  */

static bool
call (struct wf_core *core, struct wf_group *group)
{
  const struct wf_instruction *at = core->at;
  const struct wf_definition *callee
      = wf_callee (core, wf_first_lane (core->active));
  uint32_t same = core->active;

  if (!wf_is_uniform (core->frame, at->from[0], same))
    WF_EACH_LANE (lane, core->active)
      if (wf_callee (core, lane) != callee)
        same &= ~(1u << lane);
  if (callee->service && same == core->active)
    {
      wf_serve (core, callee->service);
      return false;
    }

  wf_split (core, group, core->active, at + 1);
  wf_split (core, group, same, at);
  core->active = same;
  group->next = at + 1;
  if (callee->service)
    wf_serve (core, callee->service);
  else
    wf_call (core, group, callee);
  return true;
}

/* Return the clock, STEPS after those that have been counted.  A warp that
   stores nothing is taken to be waiting for a time to come.  */

static uint64_t
read_clock (struct wf_core *core, uint64_t steps)
{
  struct wf_warp *warp = core->warp;

  if (!core->has_stored)
    warp->idle_cycles
        += wf_max (MIN_IDLE_CYCLES,
                   wf_min (MAX_IDLE_CYCLES, warp->idle_cycles / IDLE_SHARE));
  if (core->idle_cycles < warp->idle_cycles)
    core->idle_cycles = warp->idle_cycles;
  return core->grid->first_clock + warp->idle_cycles
         + (warp->steps + steps) * WF_CYCLES_PER_STEP;
}

/* Run an instruction that is neither arithmetic nor a branch.  Return false if
   GROUP does not go straight on to the next, having set where it does.  */

static bool
run_other (struct wf_core *core, struct wf_group *group, uint64_t steps)
{
  const struct wf_instruction *at = core->at;

  switch ((enum wf_opcode) at->opcode)
    {
    case WF_OP_MOVE:
      wf_move (core);
      return true;
    case WF_OP_PACK:
      wf_pack (core);
      return true;
    case WF_OP_UNPACK:
      wf_unpack (core);
      return true;
    case WF_OP_LOAD_PARAMETER:
      wf_load_parameter (core);
      return true;
    case WF_OP_STORE_PARAMETER:
      wf_store_parameter (core);
      return true;
    case WF_OP_FENCE:
      __sync_synchronize ();
      if (core->grid->races)
        wf_races_fence (core);
      return true;
    case WF_OP_CLOCK:
      wf_write (core->frame, at->to[0], core->active, read_clock (core, steps),
                0);
      return true;
    case WF_OP_ACTIVE_MASK:
      wf_write (core->frame, at->to[0], core->active, core->active, 0);
      return true;

    case WF_OP_SHUFFLE:
    case WF_OP_VOTE:
    case WF_OP_WARP_SYNC:
      if (lacks_lanes (core))
        {
          wf_split (core, group, core->active, at + 1);
          group->waits = true;
          return false;
        }
      if (at->opcode == WF_OP_SHUFFLE)
        wf_shuffle (core);
      else if (at->opcode == WF_OP_VOTE)
        wf_vote (core);
      else
        core->warp->has_reduced = false;
      if (core->grid->races)
        wf_races_join_lanes (core);
      return true;
    case WF_OP_BARRIER:
      wf_split (core, group, core->active, at + 1);
      group->waits = true;
      return false;

    case WF_OP_CALL:
      return !call (core, group);
    case WF_OP_RETURN:
    case WF_OP_EXIT:
      wf_split (core, group, core->active, at + 1);
      (at->opcode == WF_OP_EXIT ? wf_exit : wf_return) (core, group);
      return false;
    case WF_OP_TRAP:
      wf_fault (core, WF_ABORTED, NULL,
                "the kernel trapped, as abort, a failed assertion and"
                " Fortran's STOP make it do");
    case WF_OP_NOTHING:
      return true;
    default:
      wf_unknown_instruction (core);
    }
}

/* Count STEPS instructions that followed each other with no branch.  If any was
   DISTINCT, all served that work, as the counter of a loop does.  */

static inline void
count_steps (struct wf_core *core, int64_t steps, uint32_t mask, bool distinct)
{
  core->budget -= steps;
  core->warp->steps += (uint64_t) steps;
  core->counts.warp_instructions += (uint64_t) steps;
  core->counts.lane_instructions
      += (uint64_t) steps * (distinct ? distinct_lanes (core, mask) : 1);
}

void
wf_interpret (struct wf_core *core, struct wf_group *group, uint32_t limit)
{
  struct wf_frame *frame = core->frame = group->frame;
  const struct wf_instruction *code = frame->function->routine->code.items;
  const struct wf_instruction *at = group->next, *start = at;
  const uint32_t mask = group->mask;
  bool distinct = false;

  for (; at->rank < limit; at++)
    {
      uint32_t active = at->guard ? guarded_lanes (frame, at, mask) : mask;

      if (__builtin_expect (frame->has_marks, false))
        {
          core->at = at;
          core->active = active;
          wf_follow_marks (core, mask);
        }
      if (at->opcode == WF_OP_COMPUTE)
        {
          if (active)
            distinct |= compute (core, frame, at, active, false);
          continue;
        }

      core->at = at;
      core->active = active;
      if (at->opcode == WF_OP_BRANCH)
        {
          count_steps (core, at + 1 - start, mask, distinct);
          distinct = false;
          if (at->modes & WF_MODE_NEUTERS && core->grid->races)
            wf_races_join_lanes (core);

          /* GCC's OpenACC counts on the lanes having met here.  */
          if (at->modes & WF_MODE_NEUTERS && core->grid->rejoins_late)
            {
              group->stalled = core->has_stored = true;
              core->budget = 0;
            }
          if (active && active != mask)
            {
              if (at->modes & WF_MODE_UNIFORM)
                wf_fault (core, WF_ABORTED, NULL,
                          "the lanes of a warp disagree at a bra.uni");
              wf_split (core, group, active, at + 1);
              group->next = code + at->target;
              return;
            }
          start = active ? code + at->target : at + 1;
          if (core->budget <= 0)
            {
              group->next = start;
              return;
            }
          at = start - 1;
        }
      else if (!active)
        continue;
      else if (at->opcode == WF_OP_LOAD)
        distinct |= wf_load (core);
      else if (at->opcode == WF_OP_STORE)
        distinct |= wf_store (core);
      else if (at->opcode == WF_OP_ATOMIC)
        {
          distinct |= wf_atomic (core);
          if (core->warp->failed_atomics > 1)
            {
              group->stalled = true;
              at++;
              break;
            }
        }
      else if (at->opcode == WF_OP_COMPUTE_MODES)
        distinct |= compute (core, frame, at, active, true);
      else if (at->opcode == WF_OP_MOVE_STACK)
        {
          compute (core, frame, at, active, false);
          wf_check_stack (core);

          /* Every simd loop starts by moving the stack.  */
          core->warp->has_reduced = false;
        }
      else
        {
          group->next = at;
          if (!run_other (core, group, (uint64_t) (at - start)))
            {
              /* An instruction that waits is counted when it goes on.  */
              count_steps (core, at + !group->waits - start, mask, distinct);
              return;
            }
        }
    }
  count_steps (core, at - start, mask, distinct);
  group->next = at;
}
