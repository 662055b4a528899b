/* The instructions that only move values among registers and lanes.  */

#include "simulator/executor/checks.h"

#include <fenv.h>
#include <string.h>

void
wf_spread (const struct wf_frame *frame, uint32_t slot)
{
  struct wf_register *reg = &frame->registers[slot];
  uint64_t *lanes = frame->lanes[slot], value = reg->value;

  if (reg->pending == WF_ALL_LANES)
    WF_WHOLE_WARP (lane)
      lanes[lane] = value;
  else
    WF_EACH_LANE (lane, reg->pending)
      lanes[lane] = value;
  reg->pending = 0;
}

void
wf_write_each (const struct wf_frame *frame, uint32_t slot, uint32_t mask,
               const uint64_t *values, uint32_t origin)
{
  uint64_t *lanes = wf_write_lanes (frame, slot, mask, origin);

  if (mask == WF_ALL_LANES)
    memmove (lanes, values, sizeof (wf_lanes));
  else
    WF_EACH_LANE (lane, mask)
      lanes[lane] = values[lane];
}

void
wf_write_values (const struct wf_frame *frame, uint32_t slot, uint32_t mask,
                 const uint64_t *values, uint32_t origin)
{
  uint64_t first = values[wf_first_lane (mask)];

  WF_EACH_LANE (lane, mask)
    if (values[lane] != first)
      {
        wf_write_each (frame, slot, mask, values, origin);
        return;
      }
  wf_write (frame, slot, mask, first, origin);
}

void
wf_copy (const struct wf_frame *to, uint32_t to_slot,
         const struct wf_frame *from, uint32_t from_slot, uint32_t mask)
{
  uint32_t origin = wf_origin (from, from_slot, mask);

  if (wf_is_uniform (from, from_slot, mask))
    wf_write (to, to_slot, mask,
              wf_read (from, from_slot, wf_first_lane (mask)), origin);
  else
    wf_write_each (to, to_slot, mask, wf_read_lanes (from, from_slot, mask),
                   origin);
}

uint32_t
wf_true_lanes (const struct wf_frame *frame, uint32_t slot, uint32_t mask)
{
  const uint64_t *lanes = wf_read_lanes (frame, slot, mask);
  uint32_t set = 0;

  WF_WHOLE_WARP (lane)
    set += (uint32_t) (lanes[lane] & 1) << lane;
  return set & mask;
}

void
wf_move (struct wf_core *core)
{
  const struct wf_instruction *at = core->at;

  for (uint32_t i = 0; i < at->count; i++)
    wf_copy (core->frame, at->to[i], core->frame, at->from[i], core->active);
}

static uint64_t
low_bytes (uint64_t value, uint32_t bytes)
{
  return bytes < sizeof value ? value & ((UINT64_C (1) << 8 * bytes) - 1)
                              : value;
}

/* Write to the slot TO the SIZE bytes of the slot FROM from byte START.  */

static void
extract (struct wf_core *core, uint32_t to, uint32_t from, uint64_t start,
         uint32_t origin)
{
  const struct wf_frame *frame = core->frame;
  uint32_t mask = core->active;

  if (wf_is_uniform (frame, from, mask))
    {
      uint64_t whole = wf_read (frame, from, wf_first_lane (mask));

      wf_write (frame, to, mask, wf_extend (core->at, whole >> 8 * start),
                origin);
      return;
    }

  const uint64_t *wholes = wf_read_lanes (frame, from, mask);
  uint64_t kept = low_bytes (UINT64_MAX, core->at->size);
  uint64_t sign = core->at->modes & WF_MODE_SIGNED ? kept / 2 + 1 : 0;
  uint64_t *parts = wf_write_lanes (frame, to, mask, origin);

  if (mask == WF_ALL_LANES && !sign)
    WF_WHOLE_WARP (lane)
      parts[lane] = wholes[lane] >> 8 * start & kept;
  else
    WF_EACH_LANE (lane, mask)
      parts[lane] = ((wholes[lane] >> 8 * start & kept) ^ sign) - sign;
}

/* Write to the slot TO the slot WHOLE, with SIZE bytes from byte START replaced
   by the slot PART.  */

static void
insert (struct wf_core *core, uint32_t to, uint32_t whole, uint32_t part,
        uint64_t start, uint32_t origin)
{
  const struct wf_frame *frame = core->frame;
  uint32_t mask = core->active, first = wf_first_lane (mask);
  uint64_t field = low_bytes (UINT64_MAX, core->at->size) << 8 * start;

  if (wf_is_uniform (frame, whole, mask) && wf_is_uniform (frame, part, mask))
    {
      wf_write (frame, to, mask,
                (wf_read (frame, whole, first) & ~field)
                    | (wf_read (frame, part, first) << 8 * start & field),
                origin);
      return;
    }

  const uint64_t *wholes = wf_read_lanes (frame, whole, mask);
  const uint64_t *parts = wf_read_lanes (frame, part, mask);
  wf_lanes values;

  WF_WHOLE_WARP (lane)
    values[lane] = (wholes[lane] & ~field) | (parts[lane] << 8 * start & field);
  wf_write_each (frame, to, mask, values, origin);
}

/* GCC shuffles a pointer as two halves, so they keep its origin.  */

void
wf_pack (struct wf_core *core)
{
  const struct wf_instruction *at = core->at;
  uint32_t origin = wf_origin (core->frame, at->from[0], core->active);
  uint32_t whole = WF_SLOT_ZERO;

  for (uint32_t i = 0; i < at->count; i++)
    {
      if (wf_origin (core->frame, at->from[i], core->active) != origin)
        origin = WF_MIXED_ORIGIN;
      insert (core, at->to[0], whole, at->from[i], i * at->size, origin);
      whole = at->to[0];
    }
}

/* Before a broadcast, only the first lane has the pointer.  */

void
wf_unpack (struct wf_core *core)
{
  const struct wf_instruction *at = core->at;
  const struct wf_register whole = core->frame->registers[at->from[0]];

  for (uint32_t i = 0; i < at->count; i++)
    {
      extract (core, at->to[i], at->from[0], i * at->size, whole.origin);
      core->frame->registers[at->to[i]].origin_lanes
          &= whole.origin_lanes | ~core->active;
    }
}

void
wf_load_parameter (struct wf_core *core)
{
  const struct wf_instruction *at = core->at;

  for (uint64_t i = 0, byte = at->offset; i < at->count; i++, byte += at->size)
    extract (core, at->to[i], at->base + (uint32_t) (byte / sizeof byte),
             byte % sizeof byte, 0);
}

void
wf_store_parameter (struct wf_core *core)
{
  const struct wf_instruction *at = core->at;

  for (uint64_t i = 0, byte = at->offset; i < at->count; i++, byte += at->size)
    {
      uint32_t slot = at->base + (uint32_t) (byte / sizeof byte);

      insert (core, slot, slot, at->from[i], byte % sizeof byte, 0);
    }
}

/* Return the lane that LANE reads in a shuffle, or -1 if that is out of range.
   CONTROL has the last lane in its low bits, and above them the bits of a
   lane's number that pick its segment of the warp.  */

static int
source_lane (enum wf_variant variant, int lane, uint64_t operand,
             uint64_t control)
{
  int amount = (int) (operand & 31), segment = (int) (control >> 8 & 31);
  int bound = (lane & segment) | ((int) (control & 31) & ~segment);
  int source = variant == WF_SHUFFLE_UP     ? lane - amount
               : variant == WF_SHUFFLE_DOWN ? lane + amount
               : variant == WF_SHUFFLE_BUTTERFLY
                   ? lane ^ amount
                   : (lane & segment) | (amount & ~segment);

  return (variant == WF_SHUFFLE_UP ? source >= bound : source <= bound) ? source
                                                                        : -1;
}

/* Return whether LANE can read from SOURCE in the shuffle in hand.  One that is
   not in its mask gives a value that is undefined.  */

static bool
takes_part (struct wf_core *core, uint32_t lane, uint32_t source)
{
  bool named = wf_read (core->frame, core->at->base, lane) >> source & 1;
  bool present = core->active >> source & 1;

  if (named && !present)
    wf_fault (core, WF_ABORTED, NULL,
              "a shuffle reads lane %u, which its mask names and which never"
              " arrives",
              source);
  return present && (named || !(core->at->modes & WF_MODE_MASKED));
}

void
wf_shuffle (struct wf_core *core)
{
  const struct wf_instruction *at = core->at;
  const struct wf_frame *frame = core->frame;
  uint32_t mask = core->active, first = wf_first_lane (mask);
  uint64_t control = wf_read (frame, at->from[2], first);
  bool plain = at->count == 1 && control == 31
               && wf_is_uniform (frame, at->from[1], mask)
               && wf_is_uniform (frame, at->from[2], mask)
               && wf_is_uniform (frame, at->base, mask);

  /* A broadcast is by far the commonest.  */
  if (plain && at->variant == WF_SHUFFLE_INDEX
      && takes_part (core, first, wf_read (frame, at->from[1], first) & 31))
    {
      uint32_t lane = wf_read (frame, at->from[1], first) & 31;

      wf_write (frame, at->to[0], mask,
                (uint32_t) wf_read (frame, at->from[0], lane),
                wf_origin (frame, at->from[0], 1u << lane));
      return;
    }

  if (at->variant == WF_SHUFFLE_BUTTERFLY && core->grid->simd_flags)
    core->warp->has_reduced = true;

  const uint64_t *sources = wf_read_lanes (frame, at->from[0], WF_ALL_LANES);
  wf_lanes values, in_range;

  /* Next come the steps of a whole warp's reduction.  */
  if (plain && mask == WF_ALL_LANES && at->variant >= WF_SHUFFLE_DOWN
      && (uint32_t) wf_read (frame, at->base, 0) == WF_ALL_LANES)
    {
      uint32_t amount = wf_read (frame, at->from[1], 0) & 31;

      for (uint32_t lane = 0; lane < WF_LANES; lane++)
        values[lane] = (uint32_t)
            sources[at->variant == WF_SHUFFLE_BUTTERFLY ? lane ^ amount
                    : lane + amount < WF_LANES          ? lane + amount
                                                        : lane];
      wf_write_values (frame, at->to[0], mask, values,
                       wf_origin (frame, at->from[0], mask));
      return;
    }

  const uint64_t *operands = wf_read_lanes (frame, at->from[1], mask);
  const uint64_t *controls = wf_read_lanes (frame, at->from[2], mask);
  WF_EACH_LANE (lane, mask)
    {
      int source = source_lane (at->variant, (int) lane, operands[lane],
                                controls[lane]);

      in_range[lane] = source >= 0;
      values[lane] = (uint32_t) (source < 0 ? sources[lane]
                                 : takes_part (core, lane, (uint32_t) source)
                                     ? sources[source]
                                     : WF_UNWRITTEN);
    }
  wf_write_values (frame, at->to[0], mask, values,
                   wf_origin (frame, at->from[0], mask));
  if (at->count == 2)
    wf_write_values (frame, at->to[1], mask, in_range, 0);
}

void
wf_vote (struct wf_core *core)
{
  const struct wf_instruction *at = core->at;
  uint32_t mask = core->active;
  uint32_t votes = wf_true_lanes (core->frame, at->from[0], mask);
  wf_lanes results;

  if (at->modes & WF_MODE_NEGATED)
    votes ^= mask;
  WF_EACH_LANE (lane, mask)
    {
      uint32_t voters = mask;

      if (at->base)
        voters &= (uint32_t) wf_read (core->frame, at->base, lane);

      uint32_t ayes = votes & voters;
      results[lane] = at->variant == WF_VOTE_BALLOT ? ayes
                      : at->variant == WF_VOTE_ALL  ? ayes == voters
                      : at->variant == WF_VOTE_ANY  ? ayes != 0
                                                    : !ayes || ayes == voters;
    }
  wf_write_values (core->frame, at->to[0], mask, results, 0);
}

/* Return the float BITS, or a zero of the same sign if it is subnormal.  */

static uint64_t
flush (uint64_t bits)
{
  return bits & 0x7f800000 ? bits : bits & 0x80000000;
}

/* Positive floats are ordered as their bits are, and NaN gives zero.  */

static uint64_t
saturate (uint64_t bits, uint32_t size)
{
  uint64_t one = size == sizeof (float) ? 0x3f800000 : 0x3ff0000000000000;
  uint64_t infinity = size == sizeof (float) ? 0x7f800000 : 0x7ff0000000000000;

  return bits > infinity ? 0 : bits > one ? one : bits;
}

uint64_t
wf_compute_with_modes (const struct wf_instruction *instruction, uint64_t a,
                       uint64_t b, uint64_t c)
{
  unsigned modes = instruction->modes;
  int rounding = modes & WF_MODE_TOWARD_ZERO ? FE_TOWARDZERO
                 : modes & WF_MODE_DOWNWARD  ? FE_DOWNWARD
                 : modes & WF_MODE_UPWARD    ? FE_UPWARD
                                             : FE_TONEAREST;

  if (rounding != FE_TONEAREST)
    fesetround (rounding);

  uint64_t result
      = modes & WF_MODE_FLUSH_SOURCES
            ? instruction->operation->one (flush (a), flush (b), flush (c))
            : instruction->operation->one (a, b, c);

  if (rounding != FE_TONEAREST)
    fesetround (FE_TONEAREST);
  if (modes & WF_MODE_FLUSH_RESULT)
    result = flush (result);
  return modes & WF_MODE_SATURATE ? saturate (result, instruction->size)
                                  : result;
}
