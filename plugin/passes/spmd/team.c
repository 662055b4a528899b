/* The team mapping: a block is a team, as under GCC, and has no runtime.

       again:  if (first lane)
                 run the serial code from where it stopped to the next parallel
                 region, and name that in shared memory;
               barrier;
               run that region, or return if there is none;
               barrier;
               goto again;

   The team's frame is in shared memory.  In a parallel region a thread is a
   lane, unless the region has 'simd'; then it stays a warp.  Serial code with
   'simd' is run by the whole of the first warp.  */

#include "analysis/uniformity.h"
#include "passes/spmd/spmd.h"
#include "warpfit.h"

enum
{
  /* As many as GCC launches.  A frame that a warp shares is kept for each.  */
  WARPS_WITH_FRAMES = 8
};

struct team_mapping
{
  struct wf_spmd *spmd;
  const struct wf_spmd_kernel *kernel;
  uint32_t max_warps;
  uint64_t shared_bytes, local_bytes;
};

/* A body whose threads stop at some places, and later go on from there.  */

struct dispatcher
{
  struct wf_ir_body *body;
  struct wf_ir_reg *place;   /* Where a thread is to go on, from 1.  */
  struct wf_ir_block *stop;  /* Where they go when they stop.  */
  struct wf_ir_cursor tests; /* The end of the tests of PLACE.  */
  uint32_t count;
  struct wf_ir_block *resume; /* Their start.  */
};

/* Emit at *AT a branch to TO if VALUE is NUMBER, and go on in a new block.  */

static void
emit_case (struct wf_ir_cursor *at, struct wf_ir_operand value, uint64_t number,
           struct wf_ir_block *to)
{
  struct wf_ir_block *next = wf_ir_new_block (at->body, NULL);

  wf_ir_emit_branch (
      at, WF_VALUE (at, "setp.eq", WF_IR_U32, value, wf_ir_integer (number)),
      to, next);
  at->block = next;
}

/* Stop in place of INSN.  Return the place just before that.  */

static struct wf_ir_cursor
stop_at (struct dispatcher *dispatcher, struct wf_ir_insn *insn)
{
  struct wf_ir_body *body = dispatcher->body;
  struct wf_ir_cursor at = { body, insn->block, NULL, insn->location };
  uint32_t place = 0;

  if (wf_ir_op (insn) != WF_IR_RET)
    emit_case (&dispatcher->tests, wf_ir_use (dispatcher->place),
               place = ++dispatcher->count, wf_ir_split (body, insn));
  wf_ir_remove (insn);
  wf_ir_emit_move (&at, dispatcher->place, wf_ir_integer (place));
  wf_ir_emit_jump (&at, dispatcher->stop);
  return wf_ir_before (body, at.block->last);
}

/* Start a dispatcher in a new first block of BODY, which *AT is left at the end
   of.  Its first place is the old start.  Store in *STOPS the instructions that
   return or pass IS_STOP, with a null after them.  */

static struct dispatcher
start_dispatcher (struct wf_ir_body *body, struct wf_ir_cursor *at,
                  bool (*is_stop) (const struct wf_ir_insn *),
                  struct wf_ir_insn ***stops)
{
  size_t count = 0, room = 0;

  *stops = NULL;
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      {
        wf_arena_reserve (body->arena, stops, &room, count + 2,
                          sizeof (void *));
        if (is_stop (insn) || wf_ir_op (insn) == WF_IR_RET)
          (*stops)[count++] = insn;
      }

  WF_ASSUME (*stops);

  struct wf_ir_block *start = wf_ir_split (body, body->first->first);
  struct dispatcher dispatcher
      = { body,
          wf_ir_new_reg (body, WF_IR_U32),
          wf_ir_new_block (body, NULL),
          { .body = body, .block = wf_ir_new_block (body, NULL) },
          1,
          NULL };
  *at = (struct wf_ir_cursor){ .body = body, .block = body->first };
  wf_ir_emit_move (at, dispatcher.place, wf_ir_integer (1));
  dispatcher.resume = dispatcher.tests.block;
  emit_case (&dispatcher.tests, wf_ir_use (dispatcher.place), 1, start);
  return dispatcher;
}

static void
emit_barrier (const struct wf_ir_cursor *at)
{
  WF_EFFECT (at, "bar.sync", 0, wf_ir_integer (0));
}

static bool
is_barrier (const struct wf_ir_insn *insn)
{
  return wf_ir_op (insn) == WF_IR_BAR
         && !(insn->opcode->modifiers & WF_IR_WARP);
}

/* The lanes of a warp must come to a barrier at one instruction, and GCC may
   have copied it into the arms of a branch.  If so, make all barriers one.  */

static void
join_barriers (struct wf_ir_body *body)
{
  bool divided = false;

  wf_cfg_analyze (body);
  wf_find_divergence (body);
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      divided |= block->divergent && is_barrier (insn);
  if (!divided)
    return;

  struct wf_ir_cursor at;
  struct wf_ir_insn **stops;
  struct dispatcher dispatcher
      = start_dispatcher (body, &at, is_barrier, &stops);
  wf_ir_emit_jump (&at, dispatcher.resume);
  while (*stops)
    stop_at (&dispatcher, *stops++);
  wf_ir_emit_bare (&dispatcher.tests, "ret");
  at.block = dispatcher.stop;
  emit_barrier (&at);
  wf_ir_emit_jump (&at, dispatcher.resume);
  wf_ssa_repair (body);
}

/* Have one lane make each update that all of its warp makes to one variable. */

static void
combine_updates (struct wf_ir_body *body)
{
  wf_cfg_analyze (body);
  wf_find_divergence (body);
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_is_update (insn) && !block->divergent
          && !wf_is_divergent (insn->operands))
        {
          struct wf_ir_cursor at = wf_ir_before (body, insn);

          insn->operands[1]
              = wf_emit_warp_total (&at, insn->opcode, insn->operands[1]);
          *wf_ir_guard (insn) = WF_VALUE (&at, "setp.eq", WF_IR_U32,
                                          wf_ir_emit_special (&at, WF_IR_TID_X),
                                          wf_ir_integer (0));
        }
}

struct strided_region
{
  const struct wf_spmd_region *region;
  struct wf_ir_body *body;
};

/* Give each iteration a thread of its own, so that neighbouring lanes take
   neighbouring iterations.  */

static void
stride_threads (struct wf_spmd *spmd, void *data)
{
  struct strided_region *strided = data;
  struct wf_ir_body *body = wf_spmd_copy (strided->region).body;

  wf_spmd_assume_one (strided->region, body);
  wf_simplify (body);
  wf_spmd_stride (spmd, strided->region, body);
  strided->body = body;
}

static void
limit_warps (struct team_mapping *mapping, uint32_t warps)
{
  if (warps < mapping->max_warps)
    mapping->max_warps = warps;
}

static void
check_memory (struct team_mapping *mapping, struct wf_ir_body *body)
{
  struct wf_spmd_callee summary;

  wf_spmd_check_memory (mapping->spmd, body, true, &summary);
  mapping->local_bytes += summary.local_bytes;
  if (mapping->shared_bytes > WF_SPMD_MAX_SHARED
      || mapping->local_bytes > WF_SPMD_MAX_LOCAL)
    wf_spmd_refuse (mapping->spmd, body, NULL, WF_REASON_LARGE_FRAME);
}

/* Return the body of a parallel region, for the whole block to run.  */

static struct wf_ir_body *
map_parallel (struct team_mapping *mapping, const struct wf_spmd_region *model)
{
  struct wf_spmd *spmd = mapping->spmd;
  uint32_t bound = mapping->kernel->thread_bound;
  WF_ASSUME (model);
  uint32_t lanes = model->has_simd ? 1 : 32;
  struct strided_region strided = { model, NULL };

  if (bound == 1 || (bound && bound < lanes))
    wf_spmd_refuse (spmd, model->body, NULL, WF_REASON_THREAD_BOUND);
  if (model->schedule.may_overflow)
    wf_spmd_refuse (spmd, model->body, NULL, WF_REASON_LARGE_CHUNK);
  if (bound)
    limit_warps (mapping, bound / lanes);
  if (!bound && !model->has_simd && !model->has_barrier && !model->idle_copies
      && model->schedule.block_loops == 1
      && wf_spmd_try (spmd, stride_threads, &strided))
    {
      check_memory (mapping, strided.body);
      return strided.body;
    }

  struct wf_spmd_region region = wf_spmd_copy (model);
  struct wf_ir_body *body = region.body;
  struct wf_ir_cursor at = wf_ir_start (body, body->first);
  struct wf_ir_operand count = wf_ir_emit_special (&at, WF_IR_NTID_Y);
  struct wf_ir_operand number = region.has_simd
                                    ? wf_ir_emit_special (&at, WF_IR_TID_Y)
                                    : wf_spmd_emit_place (&at, false, &count);
  wf_spmd_assume_numbers (&region, body, number, count);
  if (region.has_simd)
    {
      uint64_t bytes = wf_spmd_share_frame (&region, WARPS_WITH_FRAMES);

      if (bytes)
        limit_warps (mapping, WARPS_WITH_FRAMES);
      mapping->shared_bytes += bytes;
      check_memory (mapping, body);
      wf_spmd_act_as_one (spmd, &region);
      return body;
    }
  check_memory (mapping, body);
  if (region.has_barrier)
    join_barriers (body);
  combine_updates (body);
  return body;
}

/* Run the parallel regions of the serial code BODY as the comment at the top
   shows.  With BY_WARP, the whole of the first warp runs that code.  */

static void
dispatch_regions (struct team_mapping *mapping, struct wf_ir_body *body,
                  bool by_warp)
{
  const struct wf_spmd_kernel *kernel = mapping->kernel;
  struct wf_ir_cursor at;
  struct wf_ir_insn **stops;
  struct dispatcher dispatcher
      = start_dispatcher (body, &at, wf_spmd_is_parallel, &stops);
  struct wf_ir_block *again = wf_ir_new_block (body, NULL);
  struct wf_ir_block *join = wf_ir_new_block (body, NULL);

  /* The next region, from 1, and then its argument.  */
  struct wf_ir_operand next
      = wf_ir_at (wf_ir_name (wf_ir_new_array (body, WF_PTX_SHARED, 16, 8)), 0);
  struct wf_ir_operand argument = wf_ir_at (next, 8), count;
  struct wf_ir_operand place = by_warp
                                   ? wf_ir_emit_special (&at, WF_IR_TID_Y)
                                   : wf_spmd_emit_place (&at, false, &count);
  wf_ir_emit_jump (&at, again);
  at.block = again;
  emit_case (&at, place, 0, dispatcher.resume);
  wf_ir_emit_jump (&at, dispatcher.stop);

  for (; *stops; stops++)
    {
      const struct wf_ir_insn *stop = *stops;

      at = stop_at (&dispatcher, *stops);
      WF_EFFECT (&at, "st.shared", WF_IR_U32, next,
                 wf_ir_integer (stop->count ? stop->operands[0].bits + 1 : 0));
      if (stop->count)
        WF_EFFECT (&at, "st.shared", WF_IR_U64, argument, stop->operands[1]);
    }
  wf_ir_emit_bare (&dispatcher.tests, "trap");

  at = (struct wf_ir_cursor){ .body = body, .block = join };
  emit_barrier (&at);
  wf_ir_emit_jump (&at, again);

  at.block = dispatcher.stop;
  emit_barrier (&at);
  next = WF_VALUE (&at, "ld.shared", WF_IR_U32, next);
  for (size_t i = 0; i < kernel->parallel_count; i++)
    {
      struct wf_ir_cursor run
          = { .body = body, .block = wf_ir_new_block (body, NULL) };

      emit_case (&at, next, i + 1, run.block);
      wf_ir_emit_jump (&run, join);
      run.before = run.block->last;
      wf_spmd_inline (mapping->spmd, &run,
                      map_parallel (mapping, &kernel->parallels[i]),
                      WF_VALUE (&run, "ld.shared", WF_IR_U64, argument));
    }
  wf_ir_emit_bare (&at, "ret");
}

/* Return the levels that share the iterations of the teams' loop.  */

static uint32_t
loop_levels (const struct wf_spmd_kernel *kernel)
{
  bool combined = wf_spmd_is_combined (kernel);
  const struct wf_spmd_region *last
      = combined ? kernel->parallels : &kernel->teams;
  uint32_t levels = WARPFIT_LEVEL_GANG | (combined ? WARPFIT_LEVEL_WORKER : 0);

  WF_ASSUME (last);
  return (last->has_simd ? !last->has_simd_in_loop : combined)
             ? levels | WARPFIT_LEVEL_VECTOR
             : levels;
}

struct wf_ir_body *
wf_spmd_map_team (struct wf_spmd *spmd, const struct wf_spmd_kernel *kernel)
{
  struct team_mapping mapping
      = { spmd, kernel, kernel->parallels ? 32 : 1, 0, 0 };
  struct wf_spmd_region teams = wf_spmd_copy (&kernel->teams);
  struct wf_ir_body *body = teams.body;
  struct wf_ir_cursor at = wf_ir_start (body, body->first);
  struct wf_ir_operand number = wf_ir_emit_special (&at, WF_IR_CTAID_X);

  /* A grid may have more blocks than such a loop can count.  */
  if (teams.schedule.is_narrow)
    wf_spmd_refuse (spmd, body, NULL, WF_REASON_NOT_UNDERSTOOD);
  if (teams.schedule.may_overflow)
    wf_spmd_refuse (spmd, body, NULL, WF_REASON_LARGE_CHUNK);
  wf_spmd_assume_numbers (&teams, body, number,
                          wf_ir_emit_special (&at, WF_IR_NCTAID_X));
  mapping.shared_bytes = wf_spmd_share_frame (&teams, 0);
  check_memory (&mapping, body);
  if (teams.has_simd)
    wf_spmd_act_as_one (spmd, &teams);
  if (kernel->parallels || !teams.has_simd)
    dispatch_regions (&mapping, body, teams.has_simd);
  wf_ssa_repair (body);

  spmd->kernel->mapping = WF_MAPPING_TEAM;
  spmd->kernel->max_warps = mapping.max_warps;
  spmd->kernel->loop_levels = loop_levels (kernel);
  return body;
}
