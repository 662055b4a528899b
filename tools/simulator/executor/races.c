/* Finding data races.  Blocks run one after another, and every four bytes of
   memory remember a store and a load that were made to them.  Two accesses race
   if one is a store and nothing orders them:

   - Lanes of a warp are ordered where they meet: at a shuffle, a vote, a warp
     barrier, or the branch that starts one lane's part in OpenACC.
   - In an OpenMP simd loop, lanes are also ordered from one round to the next.
     GCC counts on that for a safelen of 32 or more.
   - Warps are ordered by barriers.
   - Any threads are ordered by a release (a fence and then an atomic) and an
     acquire (a load or atomic of that word and then a fence).  That is how GCC
     builds locks.  An acquire from another block is taken to follow all that
     any block did before the release, which can hide a race but not invent one.

   Time rises at each of these events, and each warp has a vector clock.  */

#include "internal.h"
#include "simulator/executor/checks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum
{
  CELL_BYTES = 4,
  PAGE_CELLS = 1024,
  PAGE_BYTES = PAGE_CELLS * CELL_BYTES,
  RECENT_PAGES = 64,
  RECENT_LOADS = 4,

  /* A fence acquires what was loaded at most this many instructions before.  */
  ACQUIRE_DISTANCE = 16,
  UNLOCK_DISTANCE = 4,

  FILE_BITS = 11
};

struct record
{
  uint64_t time : 37, thread : 10, bytes : CELL_BYTES, file : FILE_BITS;
  uint64_t atomic : 1, whole_warp : 1;
  uint32_t block, line;
};

struct cell
{
  struct record store, load;
};

struct page
{
  uint64_t number;
  struct cell cells[PAGE_CELLS];
};

/* What is known to be past: in each warp of this block, and in other blocks. */

struct vector_clock
{
  uint64_t warps[WF_MAX_WARPS], other_blocks;
};

/* What the releases of a word have published.  */

struct release
{
  uint64_t address;
  uint64_t block, latest;
  struct vector_clock clock;
};

struct warp_order
{
  uint64_t now, lanes_met;
  struct vector_clock clock, fenced;
  uint64_t fence_time; /* Zero unless the next atomic is a release.  */
  const struct wf_instruction *fence;
  struct
  {
    uint64_t address;
    const struct wf_instruction *at;
  } loads[RECENT_LOADS];
  uint32_t load_count;

  /* The last store of this round of a simd loop, or null.  */
  const struct wf_instruction *store;
  uint32_t store_line, store_lane;
};

/* Things that start with the 8 bytes that they are found by.  */

struct index
{
  struct wf_map map;
  WF_ARRAY (void *) things;
};

struct wf_races
{
  uint64_t time;
  struct warp_order warps[WF_MAX_WARPS];
  struct vector_clock barriers[WF_BARRIERS];
  struct index pages, releases;
  struct page *recent[RECENT_PAGES];
};

struct wf_races *
wf_new_races (void)
{
  return calloc (1, sizeof (struct wf_races));
}

static void
free_index (struct index *index)
{
  for (size_t i = 0; i < index->things.count; i++)
    free (index->things.items[i]);
  free (index->things.items);
  wf_map_clear (&index->map);
}

void
wf_free_races (struct wf_races *races)
{
  if (!races)
    return;
  free_index (&races->pages);
  free_index (&races->releases);
  free (races);
}

/* Return the thing KEY of INDEX.  If there is none, return a new one of SIZE
   bytes, or null if SIZE is zero.  */

static void *
find (struct wf_core *core, struct index *index, uint64_t key, size_t size)
{
  const struct wf_slot *slot
      = wf_map_find (&index->map, (const char *) &key, sizeof key);

  if (slot || !size)
    return slot ? index->things.items[slot->value] : NULL;
  if (!wf_array_reserve (&index->things.items, &index->things.room,
                         index->things.count + 1, sizeof (void *)))
    wf_need (core, NULL);

  uint64_t *thing = wf_need (core, calloc (1, size));
  *thing = key;
  index->things.items[index->things.count++] = thing;
  if (!wf_map_set (&index->map, (const char *) thing, sizeof key,
                   (uint32_t) index->things.count - 1))
    wf_need (core, NULL);
  return thing;
}

static struct cell *
cell_at (struct wf_core *core, uint64_t address)
{
  struct wf_races *races = core->grid->races;
  uint64_t number = address / PAGE_BYTES;
  struct page **page = &races->recent[number % RECENT_PAGES];

  if (!*page || (*page)->number != number)
    *page = find (core, &races->pages, number, sizeof **page);
  return &(*page)->cells[address % PAGE_BYTES / CELL_BYTES];
}

void
wf_races_forget (struct wf_core *core, uint64_t address, uint64_t bytes)
{
  for (uint64_t i = 0; i < bytes; i += CELL_BYTES)
    *cell_at (core, address + i) = (struct cell){ 0 };
}

static struct warp_order *
order_of (const struct wf_core *core)
{
  return &core->grid->races->warps[core->warp->number];
}

static void
join (struct vector_clock *clock, const struct vector_clock *other)
{
  for (uint32_t i = 0; i < WF_MAX_WARPS; i++)
    if (clock->warps[i] < other->warps[i])
      clock->warps[i] = other->warps[i];
  if (clock->other_blocks < other->other_blocks)
    clock->other_blocks = other->other_blocks;
}

static void
tick (struct wf_races *races, uint32_t warp)
{
  struct warp_order *order = &races->warps[warp];

  order->clock.warps[warp] = order->now;
  order->now = order->lanes_met = ++races->time;
}

void
wf_races_start_block (struct wf_core *core)
{
  struct wf_races *races = core->grid->races;

  races->time++;
  for (uint32_t i = 0; i < core->grid->warps; i++)
    races->warps[i] = (struct warp_order){ .now = races->time };
  if (core->grid->warps > 1)
    memset (races->barriers, 0, sizeof races->barriers);
}

void
wf_races_join_lanes (struct wf_core *core)
{
  tick (core->grid->races, core->warp->number);
}

void
wf_races_arrive (struct wf_core *core, uint32_t barrier)
{
  wf_races_join_lanes (core);
  join (&core->grid->races->barriers[barrier], &order_of (core)->clock);
}

void
wf_races_leave (struct wf_core *core, uint32_t barrier, uint32_t waiting)
{
  struct wf_races *races = core->grid->races;

  WF_EACH_LANE (warp, waiting)
    join (&races->warps[warp].clock, &races->barriers[barrier]);
  races->barriers[barrier] = (struct vector_clock){ 0 };
}

static void
acquire (struct wf_core *core, uint64_t address)
{
  const struct release *release
      = find (core, &core->grid->races->releases, address, 0);
  struct vector_clock *clock = &order_of (core)->clock;

  if (release && release->block == core->block)
    join (clock, &release->clock);
  else if (release && clock->other_blocks < release->latest)
    clock->other_blocks = release->latest;
}

void
wf_races_fence (struct wf_core *core)
{
  struct warp_order *order = order_of (core);

  for (uint32_t i = 0; i < RECENT_LOADS; i++)
    if ((uintptr_t) core->at - (uintptr_t) order->loads[i].at
        <= ACQUIRE_DISTANCE * sizeof *core->at)
      acquire (core, order->loads[i].address);
  wf_races_join_lanes (core);
  order->fenced = order->clock;
  order->fence = core->at;
  order->fence_time = order->now - 1;
}

static void
publish (struct wf_core *core, uint64_t address)
{
  struct warp_order *order = order_of (core);
  struct release *release
      = find (core, &core->grid->races->releases, address, sizeof *release);

  if (release->block != core->block)
    release->clock = (struct vector_clock){ .other_blocks = release->latest };
  release->block = core->block;
  if (release->latest < order->fence_time)
    release->latest = order->fence_time;
  join (&release->clock, &order->fenced);
  order->fence_time = 0;
}

/* Note what the access in hand, to ADDRESS, may do to order threads.  */

static void
synchronize (struct wf_core *core, uint64_t address, enum wf_access_kind how)
{
  struct warp_order *order = order_of (core);
  unsigned modes = core->at->modes;

  if (how != WF_WRITES)
    {
      uint32_t newest = order->load_count++ % RECENT_LOADS;

      order->loads[newest].address = address;
      order->loads[newest].at = core->at;
    }
  if (modes & WF_MODE_FENCED)
    wf_races_fence (core);

  /* libgomp unlocks with a plain store, just after its fence.  */
  bool unlocks = core->frame->function->routine->in_runtime
                 && (uintptr_t) core->at - (uintptr_t) order->fence
                        <= UNLOCK_DISTANCE * sizeof *core->at;
  if (order->fence_time
      && (how == WF_UPDATES
          || (how == WF_WRITES && (modes & WF_MODE_VOLATILE || unlocks))))
    publish (core, address);
}

/* Return whether EARLIER shares bytes with LATER, which is the access in hand,
   and may yet happen at the same time.  */

static bool
conflicts (const struct wf_core *core, const struct record *earlier,
           const struct record *later, enum wf_region_kind kind)
{
  const struct warp_order *order = order_of (core);

  if (!(earlier->bytes & later->bytes))
    return false;
  if (earlier->block != later->block)
    return kind != WF_REGION_SHARED
           && earlier->time > order->clock.other_blocks;
  if (earlier->thread / WF_LANES != core->warp->number)
    return earlier->time > order->clock.warps[earlier->thread / WF_LANES];
  return earlier->thread != later->thread && !earlier->whole_warp
         && !later->whole_warp && earlier->time >= order->lanes_met;
}

static struct wf_site
site_of_record (const struct wf_grid *grid, const struct record *record)
{
  return (struct wf_site){ record->block,
                           record->thread,
                           { grid->launch->kernel->module, record->file,
                             record->line } };
}

static void
put_access (FILE *out, const struct wf_grid *grid, const struct record *record,
            bool stores)
{
  wf_put_site (out, grid,
               !stores          ? "a load"
               : record->atomic ? "an atomic"
                                : "a store",
               site_of_record (grid, record));
}

/* Two accesses that race.  */

struct pair
{
  uint64_t address;
  const struct record *first, *second;
  bool first_stores, second_stores;
};

/* Report PAIR, which is harmless if it stores the SAME value twice.  */

/* GCC 14 gives no line to the code that copies a variable into and out of each
   team, though the rest of its object has lines.  */

static bool
is_generated (const struct wf_grid *grid, struct wf_line line)
{
  return grid->launch->stacks && !line.number
         && grid->launch->program->modules.items[line.module].files.count;
}

static void
report (struct wf_core *core, struct pair pair, bool same)
{
  struct wf_grid *grid = core->grid;
  struct wf_defect defect
      = { .kind = same ? WF_DEFECT_SAME_VALUE : WF_DEFECT_RACE,
          .lines = { site_of_record (grid, pair.first).line,
                     site_of_record (grid, pair.second).line } };
  struct wf_fault fault;

  if ((is_generated (grid, defect.lines[0])
       && is_generated (grid, defect.lines[1]))
      || !wf_is_new_defect (grid, &defect))
    return;
  wf_begin_fault (core, &fault);
  fprintf (fault.out, "%s at %#" PRIx64 ", with nothing to order them:",
           same ? "two stores of the same value" : "data race: two accesses",
           pair.address);
  put_access (fault.out, grid, pair.first, pair.first_stores);
  put_access (fault.out, grid, pair.second, pair.second_stores);
  wf_put_nearest (fault.out, core, pair.address);
  fputs (same
             ? "\n  this is a race, but a harmless one while nothing reads the "
               "value"
             : "\n  a sum needs 'reduction', a temporary 'private', and another"
               " shared update 'atomic'; a loop whose iterations depend on each"
               " other cannot be parallel",
         fault.out);
  wf_report_fault (grid, &defect, &fault);
}

static void
report_lanes (struct wf_core *core, uint32_t lane)
{
  struct wf_site site = wf_site_of (core, lane);
  struct wf_defect defect
      = { .kind = WF_DEFECT_RACE, .lines = { site.line, site.line } };
  struct wf_fault fault;

  if (!wf_is_new_defect (core->grid, &defect))
    return;
  wf_begin_fault (core, &fault);
  fprintf (fault.out,
           "data race: lanes %u and %u store different values at one address",
           wf_first_lane (core->active), lane);
  wf_put_site (fault.out, core->grid, "it happened", site);
  fputs ("\n  a variable that a 'simd' loop sets needs 'reduction' or "
         "'lastprivate' on that loop",
         fault.out);
  wf_report_fault (core->grid, &defect, &fault);
}

/* Return whether A and B, of SIZE bytes, may be floats that a correct reduction
   leaves in different lanes: zeros of either sign, or a NaN and anything.  */

static bool
may_be_one_result (uint64_t a, uint64_t b, uint32_t size)
{
  uint64_t magnitude = UINT64_MAX >> (65 - 8 * size);
  uint64_t infinity = size == sizeof (float) ? 0x7f800000 : 0x7ff0000000000000;

  return size >= sizeof (float)
         && (!((a | b) & magnitude) || (a & magnitude) > infinity
             || (b & magnitude) > infinity);
}

void
wf_races_repeat_store (struct wf_core *core, uint32_t lane)
{
  const struct wf_instruction *at = core->at;
  uint32_t first = wf_first_lane (core->active);

  for (uint32_t i = 0; i < at->count; i++)
    {
      uint64_t mine = wf_extend (at, wf_read (core->frame, at->from[i], lane));
      uint64_t other
          = wf_extend (at, wf_read (core->frame, at->from[i], first));

      if (mine != other && !may_be_one_result (mine, other, at->size))
        report_lanes (core, lane);
    }
}

/* Note LANE's access in hand, at LINE of a simd loop.  Unrolling leaves no
   branch between rounds, so one is taken to start where an access follows a
   store of the same line or a later one.  */

static void
follow_rounds (struct wf_core *core, uint32_t lane, uint32_t line, bool stores)
{
  struct warp_order *order = order_of (core);

  if (order->store && line <= order->store_line
      && (order->store != core->at || lane < order->store_lane))
    {
      wf_races_join_lanes (core);
      order->store = NULL;
    }
  if (stores)
    {
      order->store = core->at;
      order->store_line = line;
      order->store_lane = lane;
    }
}

/* Return which bytes of its word LANE's compare-and-swap in hand may change. */

static unsigned
swapped_bytes (const struct wf_core *core, uint32_t lane)
{
  uint64_t change = wf_read (core->frame, core->at->from[1], lane)
                    ^ wf_read (core->frame, core->at->from[2], lane);
  unsigned bytes = 0;

  for (unsigned i = 0; i < CELL_BYTES; i++)
    bytes |= (unsigned) ((change >> 8 * i & 0xff) != 0) << i;
  return bytes;
}

/* Make NEWER the record in *KEPT.  One thread may use the bytes in turn.  */

static void
replace (struct record *kept, struct record newer)
{
  if (kept->time == newer.time && kept->thread == newer.thread
      && kept->atomic == newer.atomic)
    newer.bytes |= kept->bytes;
  *kept = newer;
}

/* Of two accesses that do not race, the cell keeps the earlier if they are
   unordered, so that the later one's thread can still be found to race.  */

static void
check_cell (struct wf_core *core, uint64_t address, struct record access,
            enum wf_region_kind kind, bool stores, bool unchanged)
{
  struct cell *cell = cell_at (core, address);
  bool after_store = conflicts (core, &cell->store, &access, kind);
  bool after_load = conflicts (core, &cell->load, &access, kind);
  struct pair with_store = { address, &cell->store, &access, true, stores };

  /* GCC compiles an atomic read as a plain load.  */
  if (!stores)
    {
      if (after_store && !cell->store.atomic)
        report (core, with_store, false);
      if (!after_load)
        replace (&cell->load, access);
      return;
    }

  if (after_load && !access.atomic)
    report (core, (struct pair){ address, &cell->load, &access, false, true },
            false);
  if (!after_store)
    replace (&cell->store, access);
  else if (!access.atomic || !cell->store.atomic)
    report (core, with_store,
            unchanged && !access.atomic && !cell->store.atomic);
}

void
wf_races_access (struct wf_core *core, uint32_t lane, uint64_t address,
                 uint32_t bytes, enum wf_region_kind kind,
                 enum wf_access_kind how, bool unchanged)
{
  bool in_runtime = core->frame->function->routine->in_runtime;
  struct record access = { 0 };

  /* The libraries' own data, and their locks, are not the program's concern. */
  if (in_runtime ? kind == WF_REGION_DATA && how != WF_UPDATES
                 : kind != WF_REGION_CONSTANT && kind != WF_REGION_COMPILERS
                       && kind != WF_REGION_PINNED)
    {
      struct wf_site site = wf_site_of (core, lane);
      bool known = site.line.module == core->grid->launch->kernel->module
                   && site.line.file < 1u << FILE_BITS;

      if (core->grid->simd_flags)
        follow_rounds (core, lane, site.line.number, how == WF_WRITES);
      access.time = order_of (core)->now & ((UINT64_C (1) << 37) - 1);
      access.thread = site.thread & (WF_MAX_WARPS * WF_LANES - 1);
      access.file = site.line.file & ((1u << FILE_BITS) - 1);
      access.line = known ? site.line.number : 0;
      access.block = (uint32_t) core->block;
      access.atomic = how == WF_UPDATES || core->at->modes & WF_MODE_VOLATILE;
      access.whole_warp = wf_is_redundant_access (core);
      access.bytes = ((1u << bytes) - 1) << address % CELL_BYTES & 15;
      if (how == WF_UPDATES && bytes == CELL_BYTES
          && core->at->operation->sources == 3)
        access.bytes = swapped_bytes (core, lane) & 15;
      for (uint32_t i = 0; access.bytes && i < bytes; i += CELL_BYTES)
        check_cell (core, address + i, access, kind, how != WF_READS,
                    unchanged);
    }
  synchronize (core, address, how);
}
