/* Counting each access to the program's data by itself, and each call of
   malloc.  A core has a table of them, in which an instruction's address is its
   key.  No count depends on which core runs which block.  */

#include "simulator/executor/checks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum
{
  MAX_ACCESSES = 1024, /* A kernel with more gets no profile.  */
  PLACES = 2 * MAX_ACCESSES
};

struct access_entry
{
  const struct wf_instruction *at;
  struct wf_line line;
  struct wf_access_counts counts;

  /* The block that ran it last, and a bit for each of its warps that has.  */
  uint64_t block;
  uint32_t warps;

  uint32_t last_warp;
  uint64_t last_address;
};

struct wf_access_table
{
  size_t count;
  bool overflowed;
  uint16_t places[PLACES]; /* One more than an index of ENTRIES.  */
  struct access_entry entries[MAX_ACCESSES];
};

struct wf_access_table *
wf_new_access_table (void)
{
  struct wf_access_table *table = malloc (sizeof *table);

  if (table)
    memset (table, 0, offsetof (struct wf_access_table, entries));
  return table;
}

/* Return TABLE's entry for AT, which has no runs if it is new; or null.  */

static struct access_entry *
entry_for (struct wf_access_table *table, const struct wf_instruction *at)
{
  size_t place = (uintptr_t) at / sizeof *at % PLACES;

  for (; table->places[place]; place = (place + 1) % PLACES)
    if (table->entries[table->places[place] - 1].at == at)
      return &table->entries[table->places[place] - 1];
  if (table->count == MAX_ACCESSES)
    {
      table->overflowed = true;
      return NULL;
    }
  table->entries[table->count] = (struct access_entry){
    .at = at, .counts = { .lowest = UINT64_MAX, .least_move = UINT64_MAX }
  };
  table->places[place] = (uint16_t) ++table->count;
  return &table->entries[table->count - 1];
}

static void
count_run (struct wf_core *core, const struct wf_instruction *at,
           enum wf_access_role role, struct wf_access_run run)
{
  struct access_entry *entry = entry_for (core->accesses, at);
  uint32_t warp = core->warp->number;

  if (!entry)
    return;

  struct wf_access_counts *counts = &entry->counts;
  if (!counts->runs++)
    {
      entry->line = wf_site_of (core, 0).line;
      counts->role = role;
      counts->size = (uint32_t) core->at->count * core->at->size;
    }
  if (entry->block != core->block)
    entry->warps = 0;
  if (!(entry->warps >> warp & 1))
    counts->warps++;
  else if (entry->last_warp == warp)
    {
      uint64_t move
          = (uint64_t) llabs ((long long) (run.lowest - entry->last_address));

      if (move)
        counts->least_move = MIN (counts->least_move, move);
      counts->stays += !move;
      counts->short_moves += move && move <= WF_SHORT_MOVE * counts->size;
      counts->long_moves += move > WF_SHORT_MOVE * counts->size;
    }
  entry->block = core->block;
  entry->warps |= 1u << warp;
  entry->last_warp = warp;
  entry->last_address = run.lowest;

  counts->lanes += run.lanes;
  counts->sectors += run.sectors;
  counts->spaced_runs += run.spacing >= WF_FAR_SPACING;
  counts->spacing = MAX (counts->spacing, run.spacing);
  counts->lowest = MIN (counts->lowest, run.lowest);
  counts->highest = MAX (counts->highest, run.highest);
}

void
wf_profile_access (struct wf_core *core, enum wf_access_role role,
                   struct wf_access_run run)
{
  count_run (core, core->at, role, run);
}

/* It counts for the program's call that led to it, unless that is of the
   device's libgomp, which allocates for its teams and tasks.  */

void
wf_profile_malloc (struct wf_core *core)
{
  const struct wf_instruction *at = core->at;

  for (const struct wf_frame *frame = core->frame;
       frame->caller && frame->function->routine->in_runtime;
       at = frame->call, frame = frame->caller)
    if (strncasecmp (frame->function->name, "gomp_", 5) == 0)
      return;
  count_run (core, at, WF_ROLE_MALLOC, (struct wf_access_run){ .lanes = 1 });
}

void
wf_merge_accesses (struct wf_access_table *total,
                   const struct wf_access_table *more)
{
  total->overflowed |= !more || more->overflowed;
  for (size_t i = 0; !total->overflowed && i < more->count; i++)
    {
      const struct access_entry *from = &more->entries[i];
      struct access_entry *to = entry_for (total, from->at);

      if (to && !to->counts.runs)
        *to = *from;
      else if (to)
        {
          struct wf_access_counts *sum = &to->counts;

          sum->runs += from->counts.runs;
          sum->warps += from->counts.warps;
          sum->lanes += from->counts.lanes;
          sum->sectors += from->counts.sectors;
          sum->stays += from->counts.stays;
          sum->short_moves += from->counts.short_moves;
          sum->long_moves += from->counts.long_moves;
          sum->least_move = MIN (sum->least_move, from->counts.least_move);
          sum->spaced_runs += from->counts.spaced_runs;
          sum->spacing = MAX (sum->spacing, from->counts.spacing);
          sum->lowest = MIN (sum->lowest, from->counts.lowest);
          sum->highest = MAX (sum->highest, from->counts.highest);
        }
    }
}

struct wf_launch_profile *
wf_make_profile (const struct wf_grid *grid, uint64_t steps)
{
  const struct wf_access_table *table = grid->accesses;

  if (!table || table->overflowed || grid->outcome != WF_FINISHED)
    return NULL;

  struct wf_launch_profile *profile
      = malloc (sizeof *profile + table->count * sizeof *profile->accesses);
  if (!profile)
    return NULL;
  profile->steps = steps;
  profile->warps = grid->blocks * grid->warps;
  profile->count = table->count;
  for (size_t i = 0; i < table->count; i++)
    {
      struct wf_place place = wf_place_of (grid, table->entries[i].line);

      profile->accesses[i] = table->entries[i].counts;
      profile->accesses[i].file = place.file;
      profile->accesses[i].line = place.line;
    }
  return profile;
}
