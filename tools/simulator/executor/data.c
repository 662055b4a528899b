/* Checking what a kernel does with mapped data, against the state that is kept
   for each of its bytes.

   Loading unwritten memory is no fault in itself: compilers load ahead of a
   test, and copy structures whole.  So the register is marked, and the mark
   follows the value.  It is used when it decides a branch or an address, or
   when something that was computed from it is stored.  */

#include "simulator/executor/checks.h"

#include "internal.h"

#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

/* Cores may mark one byte at once, and then give it the same state.  */
#define UNORDERED __attribute__ ((no_sanitize ("thread", "address")))

static const struct wf_mark unmarked;

static const struct wf_mark *
mark_of (const struct wf_frame *frame, uint32_t slot)
{
  return frame->has_marks ? &frame->marks[slot] : &unmarked;
}

/* Give the lanes of MASK in SLOT what MARK says of them.  */

static void
set_mark (struct wf_frame *frame, uint32_t slot, uint32_t mask,
          struct wf_mark mark)
{
  if (slot < WF_FIRST_SLOT || (!frame->has_marks && !(mark.lanes & mask)))
    return;
  if (!frame->has_marks)
    memset (frame->marks, 0,
            frame->function->routine->slots.count * sizeof *frame->marks);
  frame->has_marks = true;

  struct wf_mark *old = &frame->marks[slot];
  uint32_t lanes = (old->lanes & ~mask) | (mark.lanes & mask);
  uint32_t computed = (old->computed & ~mask) | (mark.computed & mask);
  if (mark.lanes & mask)
    *old = mark;
  old->lanes = lanes;
  old->computed = computed & lanes;
}

void
wf_copy_mark (struct wf_frame *to, uint32_t to_slot,
              const struct wf_frame *from, uint32_t from_slot, uint32_t mask)
{
  set_mark (to, to_slot, mask, *mark_of (from, from_slot));
}

static struct wf_mapped_array *
array_at (const struct wf_core *core, uint64_t address)
{
  const struct wf_global_memory *memory = &core->grid->launch->memory;
  struct wf_region region;

  return memory->find (memory->data, address, &region)
             ? wf_array_in (region.arrays, address)
             : NULL;
}

/* Report the use of SLOT, if any of LANES has a mark.  */

static void
use (struct wf_core *core, uint32_t slot, uint32_t lanes)
{
  struct wf_mark mark = *mark_of (core->frame, slot);

  if (!(mark.lanes & lanes))
    return;
  set_mark (core->frame, slot, WF_ALL_LANES, unmarked);
  wf_report_defect (
      core->grid,
      &(struct wf_defect){ .kind = WF_DEFECT_UNWRITTEN,
                           .lines = { mark.line, wf_site_of (core, 0).line },
                           .array = array_at (core, mark.address) });
}

/* Masking gives a value that is known, as when a bit-field is set.  Changing an
   integer's width or shifting it is how parts of a structure are moved.  */

static struct wf_mark
result_mark (const struct wf_core *core)
{
  const struct wf_instruction *at = core->at;
  const char *name = at->operation->name;
  struct wf_mark result = unmarked;

  for (size_t i = 0; i < 3; i++)
    {
      const struct wf_mark *mark = mark_of (core->frame, at->from[i]);

      if (!(mark->lanes & core->active))
        continue;
      if (wf_starts_with (name, "and.") || wf_starts_with (name, "or."))
        return unmarked;

      bool selects = wf_starts_with (name, "selp.") && i < 2;
      bool moves = selects || wf_starts_with (name, "mov.")
                   || (wf_starts_with (name, "sh") && i == 0)
                   || (wf_starts_with (name, "cvt.") && !strchr (name, 'f'));
      uint32_t lanes = mark->lanes;
      if (selects)
        lanes &= wf_true_lanes (core->frame, at->from[2], core->active)
                 ^ (i ? WF_ALL_LANES : 0);
      result = (struct wf_mark){ result.lanes | lanes,
                                 result.computed
                                     | (moves ? mark->computed & lanes : lanes),
                                 mark->address, mark->line };
    }
  return result;
}

/* A shuffle by index reads one lane.  The others are steps of a reduction.  */

static struct wf_mark
shuffled_mark (const struct wf_core *core)
{
  const struct wf_instruction *at = core->at;
  struct wf_mark mark = *mark_of (core->frame, at->from[0]), result = mark;

  result.lanes = result.computed = 0;
  WF_EACH_LANE (lane, mark.lanes ? core->active : 0)
    {
      uint32_t from
          = at->variant == WF_SHUFFLE_INDEX
                ? 1u << (wf_read (core->frame, at->from[1], lane) & 31)
                : core->active;

      result.lanes |= (uint32_t) ((mark.lanes & from) != 0) << lane;
      result.computed |= (uint32_t) ((mark.computed & from) != 0) << lane;
    }
  return result;
}

void
wf_follow_marks (struct wf_core *core, uint32_t group)
{
  const struct wf_instruction *at = core->at;
  struct wf_frame *frame = core->frame;
  uint32_t active = core->active;
  struct wf_mark mark = unmarked;

  use (core, at->guard, group);
  if (!active)
    return;
  switch (at->opcode)
    {
    case WF_OP_COMPUTE:
    case WF_OP_COMPUTE_MODES:
      mark = result_mark (core);
      break;
    case WF_OP_MOVE:
      for (uint32_t i = 0; i < at->count; i++)
        wf_copy_mark (frame, at->to[i], frame, at->from[i], active);
      return;
    case WF_OP_PACK:
    case WF_OP_UNPACK:
      mark = *mark_of (frame, at->from[0]);
      for (uint32_t i = 1; at->opcode == WF_OP_PACK && i < at->count; i++)
        mark.lanes &= mark_of (frame, at->from[i])->lanes;
      break;
    case WF_OP_LOAD_PARAMETER:
      if (at->offset == 0)
        mark = *mark_of (frame, at->base);
      break;
    case WF_OP_STORE_PARAMETER:
      if (at->offset < sizeof (uint64_t))
        wf_copy_mark (frame, at->base, frame, at->offset ? 0 : at->from[0],
                      active);
      return;
    case WF_OP_SHUFFLE:
      mark = shuffled_mark (core);
      break;
    case WF_OP_ATOMIC:
      use (core, at->from[1], mark_of (frame, at->from[1])->computed & active);
      use (core, at->from[2], mark_of (frame, at->from[2])->computed & active);
      set_mark (frame, at->from[1], active, unmarked);
      /* Fall through.  */
    case WF_OP_LOAD:
    case WF_OP_STORE:
      use (core, at->base, active);
      break;
    default:
      break;
    }
  for (uint32_t i = 0; i < WF_MAX_ELEMENTS; i++)
    set_mark (frame, at->to[i], active, mark);
}

/* Return whether the host's copy of ARRAY is still there to be read.  The
   program may have freed it, and left it mapped.  */

UNORDERED static bool
host_is_readable (const struct wf_grid *grid, struct wf_mapped_array *array)
{
  if (array->tested_in != grid->number)
    {
      char bytes[2];
      struct iovec to = { bytes, sizeof bytes };
      struct iovec ends[]
          = { { (void *) (uintptr_t) array->host, 1 },
              { (void *) (uintptr_t) (array->host + array->size - 1), 1 } };

      array->is_readable
          = process_vm_readv (getpid (), &to, 1, ends, 2, 0) == 2;
      __atomic_store_n (&array->tested_in, grid->number, __ATOMIC_RELEASE);
    }
  return array->is_readable;
}

/* Note that BYTES at ADDRESS in REGION are read.  Return their states, combined
   by "or" and then, in the next byte, by "and".  The loops take a few vector
   instructions if BYTES is a constant.  */

UNORDERED __attribute__ ((always_inline)) static inline unsigned
note_read (struct wf_core *core, const struct wf_known_region *region,
           uint64_t address, uint32_t bytes)
{
  uint8_t *states = region->states + (address - region->base);
  uint8_t any = 0, all = UINT8_MAX, differs = 0;

  for (uint32_t i = 0; i < bytes; i++)
    {
      any |= states[i];
      all &= states[i];
    }
  if (any & WF_BYTE_UNREAD)
    for (uint32_t i = 0; i < bytes; i++)
      states[i] &= (uint8_t) ~WF_BYTE_UNREAD;

  struct wf_mapped_array *array
      = all & WF_BYTE_MIRRORED ? wf_array_in (region->arrays, address) : NULL;
  if (array && !array->overlaps && !array->is_for_one_kernel
      && address + bytes <= array->device + array->size
      && host_is_readable (core->grid, array))
    {
      const uint8_t *device = (const uint8_t *) (uintptr_t) address;
      const uint8_t *host
          = (const uint8_t *) (uintptr_t) (address - array->device
                                           + array->host);

      for (uint32_t i = 0; i < bytes; i++)
        differs |= device[i] ^ host[i];
    }
  if (differs)
    wf_report_defect (
        core->grid, &(struct wf_defect){ .kind = WF_DEFECT_STALE,
                                         .lines = { wf_site_of (core, 0).line },
                                         .array = array });
  return any | (unsigned) all << 8;
}

/* Give BYTES at ADDRESS in REGION the STATE of what a kernel has stored.  */

UNORDERED static void
note_write (struct wf_core *core, const struct wf_known_region *region,
            uint64_t address, uint32_t bytes, uint8_t state)
{
  struct wf_mapped_array *array = wf_array_in (region->arrays, address);

  memset (region->states + (address - region->base), state, bytes);
  if (array && array->stored_in != core->grid->number)
    {
      pthread_mutex_lock (&core->grid->lock);
      array->stored_in = core->grid->number;
      array->last_store = wf_place_of (core->grid, wf_site_of (core, 0).line);
      pthread_mutex_unlock (&core->grid->lock);
    }
}

static const uint8_t just_stored
    = WF_BYTE_WRITTEN | WF_BYTE_STORED | WF_BYTE_UNREAD;

UNORDERED bool
wf_note_run (struct wf_core *core, const struct wf_known_region *region,
             uint64_t address, enum wf_access_kind kind)
{
  const uint32_t narrow = WF_LANES * sizeof (uint32_t);

  if (!region->states)
    return !core->frame->has_marks && !core->has_parked;
  if (kind == WF_READS)
    return (core->at->size == sizeof (uint32_t)
                ? note_read (core, region, address, narrow)
                : note_read (core, region, address, 2 * narrow))
           & WF_BYTE_WRITTEN << 8;
  if (mark_of (core->frame, core->at->from[0])->lanes)
    return false;
  note_write (core, region, address, WF_LANES * core->at->size, just_stored);
  return true;
}

/* A marked value that goes through a stack keeps its mark.  */

static struct wf_parked_mark *
parked_at (struct wf_core *core, uint64_t address)
{
  return &core->parked[address / sizeof (uint32_t) % WF_PARKED_MARKS];
}

UNORDERED static void
note_load (struct wf_core *core, const struct wf_known_region *region,
           uint64_t address, const char *host, uint32_t slot, uint32_t lanes)
{
  uint32_t size = core->at->size;

  if (region && region->states)
    {
      /* A value of which a part is written has padding.  */
      if (!((size == sizeof (uint64_t)
                 ? note_read (core, region, address, sizeof (uint64_t))
                 : note_read (core, region, address, size))
            & WF_BYTE_WRITTEN))
        set_mark (
            core->frame, slot, lanes,
            (struct wf_mark){ lanes, 0, address, wf_site_of (core, 0).line });
    }
  else if (core->has_parked && parked_at (core, address)->address == address
           && size >= sizeof (uint32_t)
           && *(const uint32_t *) host == (uint32_t) WF_UNWRITTEN)
    set_mark (core->frame, slot, lanes, parked_at (core, address)->mark);
}

static void
note_store (struct wf_core *core, const struct wf_known_region *region,
            uint64_t address, uint32_t slot, uint32_t lanes)
{
  struct wf_mark mark = *mark_of (core->frame, slot);

  /* GCC broadcasts registers that may never be used.  */
  if (mark.computed & lanes && !(region && region->kind == WF_REGION_COMPILERS))
    use (core, slot, lanes);

  bool copies = mark.lanes & ~mark.computed & lanes;
  if (region && region->states)
    note_write (core, region, address, core->at->size,
                copies ? 0 : just_stored);
  if (copies && region && region->states)
    {
      struct wf_mapped_array *array = wf_array_in (region->arrays, address);

      if (array && !array->source)
        core->grid->launch->reporter->note_source (
            array, array_at (core, mark.address),
            wf_place_of (core->grid, mark.line));
    }
  else if (copies)
    {
      mark.lanes = WF_ALL_LANES;
      mark.computed = 0;
      *parked_at (core, address) = (struct wf_parked_mark){ address, mark };
      core->has_parked = true;
    }
}

void
wf_note_access (struct wf_core *core, const struct wf_known_region *region,
                uint64_t address, const char *host, uint32_t lanes)
{
  const struct wf_instruction *at = core->at;

  /* A library's last word of a string may run over.  */
  if (region
      && address + (uint64_t) at->count * at->size
             > region->base + region->size)
    return;
  for (uint32_t i = 0; i < at->count;
       i++, address += at->size, host += at->size)
    if (at->opcode == WF_OP_LOAD)
      note_load (core, region, address, host, at->to[i], lanes);
    else if (at->opcode == WF_OP_STORE)
      note_store (core, region, address, at->from[i], lanes);
    else if (region && region->states)
      {
        if (!(note_read (core, region, address, at->size) & WF_BYTE_WRITTEN)
            && !wf_starts_with (at->operation->name, "atom."))
          wf_report_defect (
              core->grid, &(struct wf_defect){
                              .kind = WF_DEFECT_UNWRITTEN,
                              .lines = { wf_site_of (core, 0).line },
                              .array = wf_array_in (region->arrays, address) });
        note_write (core, region, address, at->size, just_stored);
      }
}
