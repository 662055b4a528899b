/* Running one block: which warp and which of its groups goes next, and when a
   barrier opens.  */

#include "simulator/executor/checks.h"

#include <inttypes.h>
#include <string.h>

enum
{
  /* Locks spin without yielding, so a warp's turn ends after this many
     instructions.  */
  TURN_STEPS = 4096,

  /* Lanes may wait in a loop for others of their own warp, so a group that has
     had this many turns lets the others run.  */
  MAX_LONG_TURNS = 256,

  /* A block is deadlocked if this many turns running only fail to get locks. */
  MAX_SPINNING_TURNS = 1000000
};

atomic_uint wf_running_cores;

/* A place in the order of divergent lanes, which is twice an instruction's
   rank, or one more inside a call made there.  */

struct place
{
  const struct wf_frame *frame;
  uint64_t order;
};

static void
leave_call (struct place *place)
{
  place->order = 2 * (uint64_t) place->frame->call->rank + 1;
  place->frame = place->frame->caller;
}

/* Set *FIRST and *SECOND to where A and B are in the deepest frame that they
   share.  */

static void
compare (const struct wf_group *a, const struct wf_group *b,
         struct place *first, struct place *second)
{
  *first = (struct place){ a->frame, 2 * (uint64_t) a->next->rank };
  *second = (struct place){ b->frame, 2 * (uint64_t) b->next->rank };
  while (first->frame != second->frame)
    leave_call (first->frame->depth > second->frame->depth ? first : second);
}

/* Drop the groups that have ended, and unite those that have met.  If they
   rejoin LATE, that is only where they wait for each other.  */

static void
merge_groups (struct wf_warp *warp, bool late)
{
  uint32_t kept = 0;

  for (uint32_t i = 0; i < warp->group_count; i++)
    {
      const struct wf_group *group = &warp->groups[i];
      struct wf_group *twin = warp->groups;

      if (!group->mask)
        continue;
      while (twin < warp->groups + kept
             && (twin->next != group->next || twin->frame != group->frame
                 || (late && !wf_is_meeting (group->next))))
        twin++;
      if (twin == warp->groups + kept)
        warp->groups[kept++] = *group;
      else
        *twin = (struct wf_group){ twin->frame, twin->next,
                                   twin->mask | group->mask, false, false };
    }
  warp->group_count = kept;
}

static bool
can_run (const struct wf_group *group)
{
  return !group->waits && !group->stalled;
}

/* Return the earliest group that can run, or null.  Set *LIMIT to the rank at
   which it would catch another up.  */

static struct wf_group *
choose_group (struct wf_warp *warp, uint32_t *limit)
{
  struct wf_group *best = NULL, *end = warp->groups + warp->group_count;
  struct place mine, other;

  for (struct wf_group *group = warp->groups; group < end; group++)
    if (can_run (group)
        && (!best
            || (compare (group, best, &mine, &other),
                mine.order < other.order)))
      best = group;

  *limit = UINT32_MAX;
  for (struct wf_group *group = warp->groups; best && group < end; group++)
    if (group != best && can_run (group))
      {
        compare (best, group, &mine, &other);
        if (mine.frame == best->frame && (other.order + 1) / 2 < *limit)
          *limit = (uint32_t) ((other.order + 1) / 2);
      }
  return best;
}

/* The same for lanes that rejoin late.  The group that is furthest on runs
   first, so that code which counts on the others having caught up goes wrong.
   Lanes that are together need not stay so, and are parted in two: each from
   those whose numbers differ from its own in one bit.  */

static struct wf_group *
choose_latest (struct wf_core *core, uint32_t *limit)
{
  const uint32_t odd_parity = 0x96696996;
  struct wf_group *best = NULL, *groups = core->warp->groups;
  struct place mine, other;

  for (uint32_t i = 0; i < core->warp->group_count; i++)
    if (can_run (&groups[i])
        && (!best
            || (compare (&groups[i], best, &mine, &other),
                mine.order > other.order)))
      best = &groups[i];

  if (best && wf_is_meeting (best->next))
    *limit = best->next->rank + 1;
  else if (best && best->mask & odd_parity)
    wf_split (core, best, best->mask & odd_parity, best->next);
  return best;
}

static void
open_barrier (struct wf_core *core, uint32_t number)
{
  struct wf_barrier *barrier = &core->barriers[number];
  uint32_t leaving = 0;

  WF_EACH_LANE (index, barrier->arrived & core->waiting_warps)
    {
      struct wf_warp *warp = &core->warps[index];

      if (warp->barrier != (int) number)
        continue;
      leaving |= 1u << index;
      warp->barrier = -1;
      warp->steps = barrier->steps;
      warp->leaves_barrier = true;
      for (uint32_t i = 0; i < warp->group_count; i++)
        {
          const struct wf_group *group = &warp->groups[i];
          const struct wf_instruction *at = group->next - 1;

          if (at->variant != WF_BARRIER_WAIT
              && at->variant != WF_BARRIER_ARRIVE)
            wf_write (group->frame, at->to[0], group->mask,
                      at->variant == WF_VOTE_ALL
                          ? barrier->votes == barrier->voters
                      : at->variant == WF_VOTE_ANY ? barrier->votes != 0
                                                   : barrier->votes,
                      0);
        }
    }
  if (core->grid->races)
    wf_races_leave (core, number, leaving);
  core->waiting_warps &= ~leaving;
  *barrier = (struct wf_barrier){ 0 };
}

static void
try_barrier (struct wf_core *core, uint32_t number)
{
  const struct wf_barrier *barrier = &core->barriers[number];

  if (barrier->arrived
      && (barrier->wanted ? (uint32_t) __builtin_popcount (barrier->arrived)
                                >= barrier->wanted
                          : !(core->live_warps & ~barrier->arrived)))
    open_barrier (core, number);
}

/* Bring the warp in hand, all of whose groups have just passed a barrier
   instruction, to the barrier that the first of them names.  */

static void
arrive (struct wf_core *core)
{
  struct wf_warp *warp = core->warp;
  const struct wf_instruction *at = core->at;
  uint32_t lane = wf_first_lane (core->active);
  uint32_t number = (uint32_t) wf_read (core->frame, at->from[0], lane);
  uint32_t threads = (uint32_t) wf_read (core->frame, at->from[1], lane);

  if (number >= WF_BARRIERS || threads % WF_LANES)
    wf_fault (core, WF_ABORTED, NULL,
              "there is no barrier %u for %u threads: a block has %d, each for"
              " whole warps",
              number, threads, WF_BARRIERS);

  struct wf_barrier *barrier = &core->barriers[number];
  barrier->arrived |= 1u << warp->number;
  barrier->wanted = threads / WF_LANES;
  if (barrier->steps < warp->steps)
    barrier->steps = warp->steps;
  for (uint32_t i = 0; at->variant != WF_BARRIER_WAIT && i < warp->group_count;
       i++)
    {
      const struct wf_group *group = &warp->groups[i];
      const struct wf_instruction *own = group->next - 1;
      uint32_t votes = wf_true_lanes (group->frame, own->from[2], group->mask);

      barrier->voters += (uint32_t) __builtin_popcount (group->mask);
      barrier->votes += (uint32_t) __builtin_popcount (
          own->modes & WF_MODE_NEGATED ? votes ^ group->mask : votes);
    }
  if (at->variant != WF_BARRIER_ARRIVE)
    {
      warp->barrier = (int) number;
      core->waiting_warps |= 1u << warp->number;
    }
  if (core->grid->races)
    wf_races_arrive (core, number);
  try_barrier (core, number);
}

/* All groups of the warp in hand wait.  They may meet at barriers in different
   places, unless those are aligned, but not at different shuffles or votes.  */

static void
resolve_waits (struct wf_core *core)
{
  struct wf_warp *warp = core->warp;
  const struct wf_group *first = &warp->groups[0];

  core->frame = first->frame;
  core->at = first->next;
  core->active = first->mask;
  for (uint32_t i = 0; i < warp->group_count; i++)
    if (warp->groups[i].next->opcode != core->at->opcode
        || (core->at->opcode != WF_OP_BARRIER
            && core->at->opcode != WF_OP_WARP_SYNC))
      wf_deadlock (core);
    else if (warp->groups[i].next != core->at
             && (core->at->modes | warp->groups[i].next->modes)
                    & WF_MODE_ALIGNED)
      wf_fault (core, WF_ABORTED, NULL,
                "the lanes of a warp come to different bar.sync instructions");

  for (uint32_t i = 0; i < warp->group_count; i++)
    {
      warp->groups[i].waits = false;
      warp->groups[i].next++;
    }
  warp->steps++;
  core->counts.warp_instructions++;
  core->counts.lane_instructions++;
  if (core->at->opcode == WF_OP_BARRIER)
    arrive (core);
  else if (core->grid->races)
    wf_races_join_lanes (core);
}

/* Let the groups that were stalled run again, and return whether any was.  */

static bool
unstall (struct wf_warp *warp)
{
  bool any = false;

  for (uint32_t i = 0; i < warp->group_count; i++)
    {
      any |= warp->groups[i].stalled;
      warp->groups[i].stalled = false;
    }
  return any;
}

/* Give WARP a turn, and return whether it ended by failing to get a lock.

   Warps leave a barrier together, and GCC relies on that: its workers read a
   broadcast and call a routine, whose first worker overwrites the broadcast
   with no barrier in between.  So a turn ends when a barrier opens, and again
   at the first call after one.  */

static bool
take_turn (struct wf_core *core, struct wf_warp *warp)
{
  bool late = core->grid->rejoins_late;

  core->warp = warp;
  core->budget = TURN_STEPS;
  while (warp->live && warp->barrier < 0 && core->budget > 0)
    {
      struct wf_group *group = warp->groups;
      uint32_t limit = UINT32_MAX;

      if (warp->group_count > 1 || late)
        {
          merge_groups (warp, late);
          group = late ? choose_latest (core, &limit)
                       : choose_group (warp, &limit);
        }
      if (group && can_run (group))
        {
          const struct wf_frame *frame = group->frame;

          wf_interpret (core, group, limit);
          if (warp->leaves_barrier && group->mask
              && group->frame->caller == frame)
            {
              warp->leaves_barrier = false;
              break;
            }
          if (group->stalled)
            warp->failed_atomics = 1;
          if (core->budget <= 0 && warp->group_count > 1
              && ++warp->long_turns % MAX_LONG_TURNS == 0 && can_run (group)
              && !unstall (warp))
            group->stalled = true;
        }
      else if (unstall (warp))
        return true;
      else
        {
          resolve_waits (core);
          if (core->at->opcode == WF_OP_BARRIER)
            break;
        }
    }

  if (!warp->live)
    {
      core->live_warps &= ~(1u << warp->number);
      for (uint32_t i = 0; core->waiting_warps && i < WF_BARRIERS; i++)
        try_barrier (core, i);
    }
  return false;
}

static void
start_block (struct wf_core *core, uint64_t block)
{
  static const uint32_t always = UINT32_MAX;
  const struct wf_grid *grid = core->grid;
  const struct wf_kernel_launch *launch = grid->launch;
  uint32_t threads = launch->block[0] * launch->block[1] * launch->block[2];

  core->block = block;
  core->blocks_run++;
  for (uint32_t axis = 0; axis < 3; block /= launch->grid[axis++])
    {
      core->specials[WF_BLOCK_X + axis] = block % launch->grid[axis];
      core->specials[WF_GRID_SIZE_X + axis] = launch->grid[axis];
      core->specials[WF_BLOCK_SIZE_X + axis] = launch->block[axis];
    }
  core->specials[WF_DYNAMIC_SHARED_SIZE] = launch->dynamic_shared;
  core->live_warps = WF_ALL_LANES >> (WF_MAX_WARPS - grid->warps);
  core->waiting_warps = 0;
  memset (core->barriers, 0, sizeof core->barriers);
  wf_clear_shared (core);
  if (grid->races)
    wf_races_start_block (core);

  const uint32_t *flags = NULL;
  if (grid->simd_flags)
    flags = (const uint32_t *) (core->shared + grid->simd_flags->address);
  for (uint32_t i = 0; i < grid->warps; i++, threads -= WF_LANES)
    {
      struct wf_warp *warp = core->warp = &core->warps[i];

      warp->number = i;
      warp->live = threads < WF_LANES ? (1u << threads) - 1 : WF_ALL_LANES;
      warp->barrier = -1;
      warp->steps = warp->idle_cycles = warp->failed_atomics = warp->long_turns
          = 0;
      warp->heap_bytes = warp->most_heap_bytes = 0;
      warp->has_reduced = warp->leaves_barrier = false;
      warp->in_simd = flags ? &flags[i] : &always;

      struct wf_frame *frame = wf_enter_kernel (core);
      warp->groups[0]
          = (struct wf_group){ .frame = frame,
                               .next = frame->function->routine->code.items,
                               .mask = warp->live };
      warp->group_count = 1;
    }
}

uint64_t
wf_run_block (struct wf_core *core, uint64_t block)
{
  const struct wf_kernel_launch *launch = core->grid->launch;
  uint64_t steps = 0, spinning_turns = 0;

  start_block (core, block);
  while (core->live_warps)
    {
      if (core->waiting_warps == core->live_warps
          || spinning_turns > MAX_SPINNING_TURNS)
        wf_deadlock (core);
      WF_EACH_LANE (index, core->live_warps & ~core->waiting_warps)
        {
          struct wf_warp *warp = &core->warps[index];

          core->has_stored = false;
          if (take_turn (core, warp) && !core->has_stored
              && wf_running_cores == 1 && !launch->waits_for_host)
            spinning_turns++;
          else
            spinning_turns = 0;
          if (steps < warp->steps)
            steps = warp->steps;
        }
      if (launch->step_limit && steps > launch->step_limit)
        wf_fault (core, WF_ABORTED, NULL,
                  "the block ran for more than %" PRIu64 " steps",
                  launch->step_limit);
      core->between_turns (core);
    }
  return steps;
}
