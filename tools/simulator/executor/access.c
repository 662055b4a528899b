/* Loads, stores and atomics.  Every one is checked, and counted.  */

#include "simulator/executor/checks.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/param.h>

enum
{
  SECTOR_BYTES = 32
};

/* Where some bytes are on the host.  */

struct location
{
  char *host;
  enum wf_region_kind kind;
  const struct wf_known_region *region; /* Null for local memory.  */
};

/* The addresses of the program's own data that the lanes have used.  */

struct footprint
{
  uint64_t addresses[WF_LANES];
  uint32_t count;
};

/* Return whether an access that names SPACE can reach a region of KIND.  */

static inline bool
reaches (enum wf_ptx_space space, enum wf_region_kind kind)
{
  return !space || space == wf_space_of (kind);
}

/* Find BYTES of global or shared memory at ADDRESS, which was reached from
   ARRAY, if that is not null.  The host address is null if they are not there
   to be used as KIND says.  */

static inline struct location
locate (struct wf_core *core, uint64_t address, uint64_t bytes,
        enum wf_access_kind kind, const struct wf_array_bounds *array)
{
  uint8_t *hint
      = &core->hints[(uintptr_t) core->at / sizeof *core->at % WF_REGION_HINTS];
  const struct wf_known_region *region = &core->regions[*hint];
  uint64_t offset = address - region->base;

  if (offset >= region->size || bytes > region->size - offset)
    {
      region = wf_find_region (core, address, bytes);
      if (!region)
        return (struct location){ 0 };
      *hint = (uint8_t) (region - core->regions);
    }
  if ((kind != WF_READS && region->kind == WF_REGION_CONSTANT)
      || !reaches (core->at->space, region->kind)
      || (array && (address < array->start || address + bytes > array->end)
          && region->base == array->block_start
          && !wf_is_mapped_member (array, address, bytes)))
    return (struct location){ 0 };
  return (struct location){ (char *) (uintptr_t) (address + region->to_host),
                            region->kind, region };
}

static inline bool
is_local (uint64_t address)
{
  return address - WF_LOCAL_WINDOW < WF_WINDOW_SIZE;
}

/* The same as locate, in LANE's local memory too.  */

static inline struct location
locate_anywhere (struct wf_core *core, uint32_t lane, uint64_t address,
                 uint32_t bytes, enum wf_access_kind kind,
                 const struct wf_array_bounds *array)
{
  struct location location = { 0 };

  if (!is_local (address))
    location = locate (core, address, bytes, kind, array);
  else if (kind != WF_UPDATES && reaches (core->at->space, WF_REGION_LOCAL))
    {
      uint64_t offset = address - (WF_LOCAL_WINDOW + WF_LOCAL_START);

      if (offset < core->frame->local_end
          && offset + bytes <= core->frame->local_end)
        location
            = (struct location){ core->warp->local
                                     + lane * core->warp->local_stride + offset,
                                 WF_REGION_LOCAL, NULL };
    }
  return location;
}

/* The device's C library reads strings by aligned words, the last of which may
   run over.  A pass's copy of such a function is known by its name.  */

static bool
may_read_over (const struct wf_definition *function)
{
  return function->routine->in_runtime
         || fnmatch ("@(str?(n)@(len|cmp|cpy|cat)|str?(r)chr|memchr)[$_]*",
                     function->name, FNM_EXTMATCH)
                == 0;
}

/* Return where BYTES at ADDRESS are for LANE, or raise a fault.  */

static inline struct location
locate_bytes (struct wf_core *core, uint32_t lane, uint64_t address,
              uint32_t bytes, enum wf_access_kind kind,
              const struct wf_array_bounds *array)
{
  struct location location
      = locate_anywhere (core, lane, address, bytes, kind, array);

  if (!location.host && kind == WF_READS && bytes <= sizeof (uint64_t)
      && may_read_over (core->frame->function))
    location = locate_anywhere (core, lane, address, 1, kind, array);
  if (!location.host || address & (bytes - 1))
    wf_bad_access (core, lane, address, bytes, kind, array);
  return location;
}

/* The same for the access in hand.  */

static inline struct location
locate_lane (struct wf_core *core, uint32_t lane, uint64_t address,
             enum wf_access_kind kind, const struct wf_array_bounds *array)
{
  return locate_bytes (core, lane, address,
                       (uint32_t) core->at->count * core->at->size, kind,
                       array);
}

const char *
wf_readable (struct wf_core *core, uint32_t lane, uint64_t address,
             uint32_t bytes)
{
  return locate_bytes (core, lane, address, bytes, WF_READS, NULL).host;
}

static inline void
count_bytes (struct wf_core *core, enum wf_access_kind kind, uint64_t bytes,
             uint64_t sectors)
{
  if (kind != WF_WRITES)
    core->counts.bytes_read += bytes;
  if (kind != WF_READS)
    core->counts.bytes_written += bytes;
  core->counts.memory_sectors += sectors;
}

static void
count_footprint (struct wf_core *core, enum wf_access_kind kind,
                 struct footprint *footprint)
{
  uint64_t *addresses = footprint->addresses, distinct = 0, sectors = 0;
  uint64_t gap = footprint->count < 3 ? 0 : addresses[1] - addresses[0];
  uint64_t spacing
      = gap && addresses[2] - addresses[1] == gap ? MIN (gap, -gap) : 0;

  /* They are nearly always in order already.  */
  for (uint32_t i = 1; i < footprint->count; i++)
    for (uint32_t j = i; j && addresses[j - 1] > addresses[j]; j--)
      {
        uint64_t later = addresses[j - 1];

        addresses[j - 1] = addresses[j];
        addresses[j] = later;
      }
  for (uint32_t i = 0; i < footprint->count; i++)
    {
      distinct += !i || addresses[i] != addresses[i - 1];
      sectors += !i || (addresses[i] ^ addresses[i - 1]) >= SECTOR_BYTES;
    }
  count_bytes (core, kind, distinct * core->at->count * core->at->size,
               sectors);
  if (core->accesses && distinct)
    wf_profile_access (core, (enum wf_access_role) kind,
                       (struct wf_access_run){ addresses[0],
                                               addresses[footprint->count - 1],
                                               distinct, sectors, spacing });
}

/* Count an access that all lanes make to ADDRESS.  The pointers in the argument
   block are not the program's data.  */

static inline void
count_uniform (struct wf_core *core, enum wf_access_kind kind, uint64_t address)
{
  if (address - core->grid->argument_block >= core->grid->argument_bytes)
    count_bytes (core, kind, (uint64_t) core->at->count * core->at->size, 1);
}

static inline const struct wf_array_bounds *
array_in_hand (const struct wf_core *core)
{
  return wf_array_of (core->grid,
                      wf_origin (core->frame, core->at->base, core->active));
}

/* Return the origin of the VALUE that was loaded from ADDRESS.  */

static inline uint32_t
recall_origin (struct wf_core *core, uint64_t address, uint64_t value)
{
  if (!core->grid->arguments || core->at->size != sizeof value)
    return 0;

  const struct wf_tracked_pointer *pointer
      = wf_tracked (core->pointers, address);
  if (pointer->address != address || pointer->block != core->blocks_run)
    pointer = wf_tracked (core->grid->arguments, address);
  return pointer->address == address && pointer->value == value
             ? pointer->origin
             : 0;
}

/* Remember the origin of what LANE has stored at ADDRESS from SLOT.  */

static inline void
record_origin (struct wf_core *core, uint64_t address, uint32_t slot,
               uint32_t lane)
{
  if (!core->grid->arguments || core->at->size != sizeof address)
    return;

  struct wf_tracked_pointer *pointer = wf_tracked (core->pointers, address);
  uint32_t origin = wf_origin (core->frame, slot, 1u << lane);
  if (origin || pointer->address == address)
    *pointer = (struct wf_tracked_pointer){ address,
                                            wf_read (core->frame, slot, lane),
                                            origin, core->blocks_run };
}

/* Return where on the host the elements of a whole warp start, if they follow
   each other with no gap and may all be used.  Otherwise return null.  */

static inline char *
find_run (struct wf_core *core, const uint64_t *bases, enum wf_access_kind kind,
          const struct wf_array_bounds *array)
{
  const struct wf_instruction *at = core->at;
  uint64_t size = at->size, first = bases[0] + at->offset, strays = 0;

  if (core->active != WF_ALL_LANES || at->count != 1 || size < sizeof (uint32_t)
      || bases[1] - bases[0] != size || first & (size - 1) || is_local (first)
      || core->grid->races)
    return NULL;
  WF_VECTORIZE
  for (uint32_t lane = 1; lane < WF_LANES - 1; lane++)
    strays |= (bases[lane + 1] - bases[lane]) ^ size;
  if (strays)
    return NULL;

  struct location run = locate (core, first, WF_LANES * size, kind, array);
  if (run.host && core->grid->checks_data
      && !wf_note_run (core, run.region, first, kind))
    return NULL;
  if (!run.host || run.kind != WF_REGION_DATA)
    return run.host;

  uint64_t sectors
      = WF_LANES * size / SECTOR_BYTES + (first % SECTOR_BYTES != 0);
  count_bytes (core, kind, WF_LANES * size, sectors);
  if (core->accesses)
    wf_profile_access (core, (enum wf_access_role) kind,
                       (struct wf_access_run){ first, first + 31 * size,
                                               WF_LANES, sectors, size });
  return run.host;
}

static void
check_for_race (struct wf_core *core, uint32_t lane, uint64_t address,
                struct location location, enum wf_access_kind kind)
{
  const struct wf_instruction *at = core->at;

  if (location.kind == WF_REGION_LOCAL || at->modes & WF_MODE_GUESSES)
    return;
  if (wf_is_redundant_access (core) && lane != wf_first_lane (core->active))
    {
      if (kind == WF_WRITES && location.kind == WF_REGION_DATA)
        wf_races_repeat_store (core, lane);
      return;
    }
  for (uint32_t i = 0; i < at->count; i++)
    wf_races_access (
        core, lane, address + i * at->size, at->size, location.kind, kind,
        kind == WF_WRITES
            && wf_extend (at,
                          wf_read_bits (location.host + i * at->size, at->size))
                   == wf_extend (at, wf_read (core->frame, at->from[i], lane)));
}

/* Give SLOT the VALUES that the lanes have loaded from one ADDRESS.  */

static void
write_loaded (struct wf_core *core, uint32_t slot, uint64_t address,
              const uint64_t *values)
{
  uint32_t mask = core->active, first = wf_first_lane (mask);
  uint32_t origin = recall_origin (core, address, values[first]);

  wf_write_values (core->frame, slot, mask, values, origin);
  if (origin && !wf_is_uniform (core->frame, slot, mask))
    core->frame->registers[slot].origin_lanes = 1u << first;
}

/* Load for each lane by itself.  */

static void
load_lanes (struct wf_core *core, const uint64_t *bases,
            const struct wf_array_bounds *array)
{
  const struct wf_instruction *at = core->at;
  uint32_t mask = core->active, first = wf_first_lane (mask);
  uint64_t first_address = bases[first] + at->offset;
  wf_lanes values[WF_MAX_ELEMENTS];
  struct footprint footprint;

  footprint.count = 0;
  WF_EACH_LANE (lane, mask)
    {
      uint64_t address = bases[lane] + at->offset;
      struct location location
          = locate_lane (core, lane, address, WF_READS, array);

      if (core->grid->races)
        check_for_race (core, lane, address, location, WF_READS);
      if (core->grid->checks_data)
        wf_note_access (core, location.region, address, location.host,
                        1u << lane);
      if (location.kind == WF_REGION_DATA)
        footprint.addresses[footprint.count++] = address;
      for (uint32_t i = 0; i < at->count; i++)
        values[i][lane] = wf_extend (
            at, wf_read_bits (location.host + i * at->size, at->size));
    }
  count_footprint (core, WF_READS, &footprint);

  /* Lanes that load different data do distinct work, even if it is equal.  */
  bool one_address = wf_is_uniform (core->frame, at->base, mask);
  for (uint32_t i = 0; i < at->count; i++)
    if (one_address)
      write_loaded (core, at->to[i], first_address + i * at->size, values[i]);
    else
      wf_write_each (core->frame, at->to[i], mask, values[i], 0);
}

/* Make the access in hand, if all its lanes have the one ADDRESS in their own
   frames and there is nothing more to check.  Return whether they have.  */

static bool
access_frames (struct wf_core *core, uint64_t address, enum wf_access_kind kind)
{
  const struct wf_instruction *at = core->at;
  size_t stride = core->warp->local_stride;
  uint32_t mask = core->active, size = at->size;
  wf_lanes values;

  if (!is_local (address) || at->count != 1 || core->frame->has_marks
      || core->has_parked)
    return false;

  char *host
      = locate_lane (core, wf_first_lane (mask), address, kind, NULL).host
        - wf_first_lane (mask) * stride;
  if (kind == WF_READS)
    {
      WF_EACH_LANE (lane, mask)
        values[lane]
            = wf_extend (at, wf_read_bits (host + lane * stride, size));
      write_loaded (core, at->to[0], address, values);
      return true;
    }

  const uint64_t *from = wf_read_lanes (core->frame, at->from[0], mask);
  WF_EACH_LANE (lane, mask)
    wf_write_bits (host + lane * stride, size, from[lane]);
  return true;
}

bool
wf_load (struct wf_core *core)
{
  const struct wf_instruction *at = core->at;
  const struct wf_frame *frame = core->frame;
  const struct wf_array_bounds *array = array_in_hand (core);
  uint32_t mask = core->active, first = wf_first_lane (mask);
  uint64_t address = wf_read (frame, at->base, first) + at->offset;
  bool uniform = wf_is_uniform (frame, at->base, mask);

  /* One load serves all lanes, so they agree even if another core stores.  */
  if (uniform && (!is_local (address) || wf_is_one_lane (mask)))
    {
      struct location location
          = locate_lane (core, first, address, WF_READS, array);

      if (core->grid->races)
        WF_EACH_LANE (lane, mask)
          check_for_race (core, lane, address, location, WF_READS);
      if (core->grid->checks_data)
        wf_note_access (core, location.region, address, location.host, mask);
      if (location.kind == WF_REGION_DATA)
        count_uniform (core, WF_READS, address);
      for (uint32_t i = 0, offset = 0; i < at->count; i++, offset += at->size)
        {
          uint64_t value
              = wf_extend (at, wf_read_bits (location.host + offset, at->size));

          wf_write (frame, at->to[i], mask, value,
                    recall_origin (core, address + offset, value));
        }
      return false;
    }
  if (uniform && access_frames (core, address, WF_READS))
    return false;

  const uint64_t *bases = wf_read_lanes (frame, at->base, mask);
  const void *run = find_run (core, bases, WF_READS, array);
  if (!run)
    {
      load_lanes (core, bases, array);
      return !uniform;
    }

  uint64_t *restrict to = wf_write_lanes (frame, at->to[0], mask, 0);
  if (at->size == sizeof *to)
    memcpy (to, run, sizeof (wf_lanes));
  else if (at->modes & WF_MODE_SIGNED)
    WF_WHOLE_WARP (lane)
      to[lane] = (uint64_t) ((const int32_t *) run)[lane];
  else
    WF_WHOLE_WARP (lane)
      to[lane] = ((const uint32_t *) run)[lane];
  return true;
}

/* Store for each lane of MASK by itself.  */

static inline void
store_lanes (struct wf_core *core, uint32_t mask,
             const struct wf_array_bounds *array)
{
  const struct wf_instruction *at = core->at;
  struct footprint footprint;

  footprint.count = 0;
  WF_EACH_LANE (lane, mask)
    {
      uint64_t address = wf_read (core->frame, at->base, lane) + at->offset;
      struct location location
          = locate_lane (core, lane, address, WF_WRITES, array);

      if (core->grid->races)
        check_for_race (core, lane, address, location, WF_WRITES);
      if (core->grid->checks_data)
        wf_note_access (core, location.region, address, location.host,
                        1u << lane);
      if (location.kind == WF_REGION_DATA)
        footprint.addresses[footprint.count++] = address;
      core->has_stored |= location.kind != WF_REGION_LOCAL;
      for (uint32_t i = 0; i < at->count; i++)
        wf_write_bits (location.host + i * at->size, at->size,
                       wf_read (core->frame, at->from[i], lane));
    }
  if (footprint.count)
    count_footprint (core, WF_WRITES, &footprint);
}

bool
wf_store (struct wf_core *core)
{
  const struct wf_instruction *at = core->at;
  const struct wf_frame *frame = core->frame;
  const struct wf_array_bounds *array = array_in_hand (core);
  uint32_t mask = core->active, first = wf_first_lane (mask);

  if (wf_is_uniform (frame, at->base, mask))
    {
      uint64_t address = wf_read (frame, at->base, first) + at->offset;
      bool each_matters = is_local (address) || core->grid->races;

      /* Of lanes that store to one place, one wins.  */
      if (!access_frames (core, address, WF_WRITES))
        store_lanes (core, each_matters ? mask : 1u << first, array);
      for (uint32_t i = 0; i < at->count; i++)
        record_origin (core, address + i * at->size, at->from[i], first);
      return false;
    }

  void *run = find_run (core, wf_read_lanes (frame, at->base, mask), WF_WRITES,
                        array);
  if (!run)
    {
      store_lanes (core, mask, array);
      return true;
    }

  const uint64_t *restrict from = wf_read_lanes (frame, at->from[0], mask);
  core->has_stored = true;
  if (at->size == sizeof *from)
    memcpy (run, from, sizeof (wf_lanes));
  else
    WF_WHOLE_WARP (lane)
      ((uint32_t *) run)[lane] = (uint32_t) from[lane];
  return true;
}

/* Replace OLD by NEW at HOST, and return false if it held something else.  */

static bool
exchange (char *host, uint32_t size, uint64_t old, uint64_t new)
{
  switch (size)
    {
    case sizeof (uint64_t):
      return __sync_bool_compare_and_swap ((uint64_t *) host, old, new);
    case sizeof (uint32_t):
      return __sync_bool_compare_and_swap ((uint32_t *) host, (uint32_t) old,
                                           (uint32_t) new);
    default:
      return __sync_bool_compare_and_swap ((uint16_t *) host, (uint16_t) old,
                                           (uint16_t) new);
    }
}

bool
wf_atomic (struct wf_core *core)
{
  const struct wf_instruction *at = core->at;
  const struct wf_frame *frame = core->frame;
  const struct wf_array_bounds *array = array_in_hand (core);
  bool compares = at->operation->sources == 3, progress = false;
  struct footprint footprint;
  wf_lanes olds;

  footprint.count = 0;
  WF_EACH_LANE (lane, core->active)
    {
      uint64_t address = wf_read (frame, at->base, lane) + at->offset;
      uint64_t b = wf_read (frame, at->from[1], lane), old, new;
      uint64_t c = wf_read (frame, at->from[2], lane);
      struct location location
          = locate_lane (core, lane, address, WF_UPDATES, array);

      if (core->grid->races)
        check_for_race (core, lane, address, location, WF_UPDATES);
      if (core->grid->checks_data)
        wf_note_access (core, location.region, address, location.host,
                        1u << lane);
      if (location.kind == WF_REGION_DATA)
        footprint.addresses[footprint.count++] = address;

      /* Adding floats flushes subnormals, except in shared memory.  */
      do
        {
          old = wf_read_bits (location.host, at->size);
          new = address >= WF_SHARED_WINDOW
                    ? at->operation->one (old, b, c)
                    : wf_compute_with_modes (at, old, b, c);
        }
      while (!exchange (location.host, at->size, old, new));
      olds[lane] = old;
      if (compares && old == wf_extend (at, b) && old != wf_extend (at, c)
          && (location.kind == WF_REGION_DATA
              || location.kind == WF_REGION_RUNTIME))
        wf_note_swap (core, address);
      progress |= compares ? old == wf_extend (at, b) : old != new;
      core->counts.atomics++;
      core->counts.flops += at->operation->flops;
    }
  count_footprint (core, WF_UPDATES, &footprint);
  wf_write_values (frame, at->to[0], core->active, olds, 0);

  /* A lock is taken by a swap, whose result says whether to try again.  */
  bool swaps = compares || strstr (at->operation->name, "exch");
  if (swaps && !progress && at->to[0] != WF_SLOT_SINK)
    core->warp->failed_atomics++;
  else
    {
      core->warp->failed_atomics = 0;
      core->has_stored = true;
    }
  return !wf_is_one_lane (core->active);
}
