/* What the simulator's counts of each access show of a kernel's loops.  */

#include "findings/measures.h"

enum
{
  SECTOR_BYTES = 32,

  /* A shorter inner loop, as over a halo or the components of a vector, would
     leave most lanes idle if it had them.  */
  LONG_LOOP = 16
};

static uint64_t
bytes_of (const struct wf_access_counts *access)
{
  return access->lanes * access->size;
}

/* Return whether A is a better example than B, which may be null.  Ties go by
   line, since the order of a profile is not fixed.  */

static bool
is_dearer (const struct wf_access_counts *a, const struct wf_access_counts *b)
{
  return !b || a->lanes > b->lanes
         || (a->lanes == b->lanes && a->line < b->line);
}

/* Return how many copies of ACCESS its loop has, if that is unrolled.  They
   move alike, and start evenly spaced within one move.  */

static uint64_t
copies_of (const struct wf_launch_profile *profile,
           const struct wf_access_counts *access)
{
  uint64_t copies = 1, move = access->least_move;

  for (const struct wf_access_counts *other = profile->accesses;
       move != UINT64_MAX && other < profile->accesses + profile->count;
       other++)
    {
      uint64_t gap = other->lowest > access->lowest
                         ? other->lowest - access->lowest
                         : access->lowest - other->lowest;

      if (other->least_move == move && other->role == access->role && gap
          && move % gap == 0 && move / gap <= WF_SHORT_MOVE
          && move / gap > copies)
        copies = move / gap;
    }
  return copies;
}

/* Return whether a warp makes ACCESS in a long loop that takes it elsewhere
   each time.  */

static bool
is_in_long_loop (const struct wf_access_counts *access, uint64_t copies)
{
  return copies * access->runs >= LONG_LOOP * access->warps
         && access->short_moves + access->long_moves > 8 * access->stays;
}

static bool
goes_along_row (const struct wf_access_counts *access, uint64_t copies)
{
  return copies * access->short_moves
         > 4 * (access->long_moves + access->stays);
}

static bool
has_neighbouring_lanes (const struct wf_access_counts *access)
{
  return access->sectors * SECTOR_BYTES <= 2 * bytes_of (access);
}

/* Return whether the lanes of ACCESS are evenly far apart, while some loop goes
   through the elements between them.  If that is an outer loop, all its warps
   together leave few gaps, as those that copy a column do not.  */

static bool
crosses_rows (const struct wf_access_counts *access, uint64_t copies)
{
  return 2 * access->spaced_runs > access->runs
         && (goes_along_row (access, copies)
                 ? is_in_long_loop (access, copies)
                 : 2 * copies * bytes_of (access)
                       >= access->highest - access->lowest);
}

/* Look only for the accesses whose row is gone along by an INNER loop, or only
   for the others.  */

static struct wf_counted_stride
count_strides (const struct wf_launch_profile *profile, bool inner)
{
  const struct wf_access_counts *example = NULL;
  uint64_t far = 0, rest = 0, sectors = 0, wasted = 0;

  for (const struct wf_access_counts *access = profile->accesses;
       access < profile->accesses + profile->count; access++)
    {
      uint64_t copies = copies_of (profile, access);

      sectors += access->sectors;
      if (!crosses_rows (access, copies)
          || goes_along_row (access, copies) != inner)
        {
          rest += bytes_of (access);
          continue;
        }
      far += bytes_of (access);
      wasted += access->sectors - bytes_of (access) / SECTOR_BYTES;
      example = is_dearer (access, example) ? access : example;
    }

  /* A transposition has as many of each, whichever loop has the lanes.  */
  if (far <= 2 * rest || 2 * wasted < sectors)
    return (struct wf_counted_stride){ 0 };
  return (struct wf_counted_stride){ example, inner,
                                     (double) wasted / (double) sectors };
}

struct wf_counted_stride
wf_count_strides (const struct wf_launch_profile *profile)
{
  struct wf_counted_stride found = count_strides (profile, true);

  return found.access ? found : count_strides (profile, false);
}

struct wf_counted_loop
wf_count_inner_loop (const struct wf_launch_profile *profile,
                     uint64_t iterations, bool reduces)
{
  const struct wf_access_counts *end = profile->accesses + profile->count;
  const struct wf_access_counts *example = NULL, *access;
  uint64_t inside = 0, all = 0, along = 0;
  bool stores = false;

  for (access = profile->accesses; access < end; access++)
    stores |= access->role == WF_ROLE_STORE;
  for (access = profile->accesses; access < end; access++)
    {
      uint64_t copies = copies_of (profile, access);

      all += access->runs;

      /* If neither loop goes along a row, they may be those of tiles.  If warps
         are left with nothing, the loop that they share is used up.  */
      if (!is_in_long_loop (access, copies)
          || !(goes_along_row (access, copies)
               || has_neighbouring_lanes (access))
          || (iterations ? copies * access->lanes < LONG_LOOP * iterations
                         : 2 * access->warps > profile->warps))
        continue;
      inside += access->runs;
      along += goes_along_row (access, copies) ? access->runs : 0;

      /* A loop that leaves one result for each outer iteration is a sum, which
         cannot be collapsed.  */
      if ((access->role == WF_ROLE_STORE || (reduces && !stores))
          && is_dearer (access, example))
        example = access;
    }
  if (!example || 4 * inside < 3 * all)
    return (struct wf_counted_loop){ 0 };
  return (struct wf_counted_loop){
    example, 2 * along < inside && has_neighbouring_lanes (example),
    copies_of (profile, example) * example->runs / example->warps
  };
}

const struct wf_access_counts *
wf_count_mallocs (const struct wf_launch_profile *profile)
{
  const struct wf_access_counts *example = NULL;

  for (const struct wf_access_counts *call = profile->accesses;
       call < profile->accesses + profile->count; call++)
    if (call->role == WF_ROLE_MALLOC && is_dearer (call, example))
      example = call;
  return example;
}
