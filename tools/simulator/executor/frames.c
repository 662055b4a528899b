/* Calls and returns, and the stacks that they use.  */

#include "internal.h"
#include "simulator/executor/checks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum
{
  /* The least that a call takes of a GPU's stack.  How much more depends on
     the registers that ptxas saves, so an overflow here is a certain one.  */
  CALL_BYTES = 16,

  CACHE_LINE = 64
};

/* Return a frame with room for SLOTS, which nothing else has been set in.  */

static struct wf_frame *
take_frame (struct wf_core *core, size_t slots)
{
  uint32_t size_class = 64 - (uint32_t) __builtin_clzll (slots | 15);
  struct wf_frame *frame = core->spare_frames[size_class];

  if (frame)
    {
      core->spare_frames[size_class] = frame->sibling;
      return frame;
    }

  size_t room = (size_t) 1 << size_class;
  size_t head = wf_round_up (sizeof *frame + room * sizeof *frame->registers,
                             CACHE_LINE);
  frame = wf_need (
      core, aligned_alloc (
                CACHE_LINE,
                head + room * (sizeof *frame->lanes + sizeof *frame->marks)));
  frame->registers = (struct wf_register *) (frame + 1);
  frame->lanes = (wf_lanes *) ((char *) frame + head);
  frame->marks = (struct wf_mark *) (frame->lanes + room);
  frame->size_class = size_class;
  frame->older = core->frames;
  return core->frames = frame;
}

void
wf_free_frames (struct wf_core *core)
{
  while (core->frames)
    {
      struct wf_frame *frame = core->frames;

      core->frames = frame->older;
      free (frame);
    }
  memset (core->spare_frames, 0, sizeof core->spare_frames);
  for (uint32_t i = 0; i < WF_MAX_WARPS; i++)
    {
      free (core->warps[i].local);
      core->warps[i].local = NULL;
      core->warps[i].local_stride = 0;
    }
}

/* Give each lane of the warp in hand BYTES of local memory at least.  The code
   has addresses in a window, so the memory is free to move.  */

static void
grow_local (struct wf_core *core, size_t bytes)
{
  struct wf_warp *warp = core->warp;

  /* An odd number of cache lines keeps the lanes from evicting each other.  */
  size_t stride = wf_round_up (bytes + bytes / 4, CACHE_LINE) | CACHE_LINE;
  char *local = wf_need (core, malloc (WF_LANES * stride));

  wf_fill_unwritten (local, WF_LANES * stride);
  for (size_t lane = 0; warp->local && lane < WF_LANES; lane++)
    memcpy (local + lane * stride, warp->local + lane * warp->local_stride,
            warp->local_stride);
  free (warp->local);
  warp->local = local;
  warp->local_stride = stride;
}

static void
set_thread_index (const struct wf_core *core, const struct wf_frame *frame,
                  uint32_t slot, uint32_t axis)
{
  const uint32_t *sizes = core->grid->launch->block;
  uint32_t first = core->warp->number * WF_LANES;
  uint32_t stride = axis == 0 ? 1 : axis == 1 ? sizes[0] : sizes[0] * sizes[1];

  if (stride % WF_LANES == 0 || sizes[axis] == 1)
    {
      frame->registers[slot].value = first / stride % sizes[axis];
      return;
    }

  uint64_t *lanes = wf_write_lanes (frame, slot, WF_ALL_LANES, 0);
  uint64_t start = first % sizes[0];
  if (axis == 0 && sizes[0] % WF_LANES == 0)
    WF_WHOLE_WARP (lane)
      lanes[lane] = start + lane;
  else
    for (uint32_t lane = 0; lane < WF_LANES; lane++)
      lanes[lane] = (first + lane) / stride % sizes[axis];
}

static void
preset (const struct wf_core *core, const struct wf_frame *frame,
        const struct wf_preset *preset)
{
  uint64_t *value = &frame->registers[preset->slot].value;

  if (preset->special < WF_BLOCK_SIZE_X)
    set_thread_index (core, frame, preset->slot, preset->special - WF_THREAD_X);
  else if (preset->special == WF_LANE)
    {
      uint64_t *lanes = wf_write_lanes (frame, preset->slot, WF_ALL_LANES, 0);

      for (uint32_t lane = 0; lane < WF_LANES; lane++)
        lanes[lane] = lane;
    }
  else if (preset->special == WF_WARP)
    *value = core->warp->number;
  else if (preset->special == WF_LOCAL_ADDRESS)
    *value += WF_LOCAL_START + frame->local_start;
  else
    *value = core->specials[preset->special];
}

/* Return a frame for FUNCTION, called from CALLER, which may be null.  */

static struct wf_frame *
new_frame (struct wf_core *core, const struct wf_definition *function,
           struct wf_frame *caller)
{
  const struct wf_routine *routine = function->routine;
  struct wf_frame *frame = take_frame (core, routine->slots.count);

  if (core->grid->races && !routine->sums_checked)
    wf_check_sums (core, function);
  frame->function = function;
  frame->caller = caller;
  frame->callees = frame->sibling = NULL;
  frame->depth = caller ? caller->depth + 1 : 0;
  frame->inside = 0;
  frame->has_marks = false;
  frame->recursion_bytes = caller ? caller->recursion_bytes : 0;
  frame->local_start = caller ? caller->local_end : 0;
  if (routine->local_bytes)
    frame->local_start
        = (uint32_t) wf_round_up (frame->local_start, WF_FRAME_ALIGNMENT);
  frame->local_end = frame->local_start + routine->local_bytes;
  if (frame->local_end > WF_MAX_LOCAL_BYTES)
    wf_fault (core, WF_BAD_ADDRESS,
              "make the local arrays smaller, or map one for all threads",
              "stack overflow: calling '%s' takes local memory to %u bytes, and"
              " a thread may have %d",
              function->name, frame->local_end, WF_MAX_LOCAL_BYTES);
  if (frame->local_end > core->warp->local_stride)
    grow_local (core, frame->local_end);

  memcpy (frame->registers, routine->slots.items,
          routine->slots.count * sizeof *frame->registers);
  for (size_t i = 0; i < routine->presets.count; i++)
    preset (core, frame, &routine->presets.items[i]);
  return frame;
}

struct wf_frame *
wf_enter_kernel (struct wf_core *core)
{
  const struct wf_kernel_launch *launch = core->grid->launch;
  const struct wf_routine *routine = launch->kernel->routine;
  struct wf_frame *frame = new_frame (core, launch->kernel, NULL);

  frame->inside = core->warp->live;
  for (uint32_t i = 0; i < routine->parameter_slots; i++)
    frame->registers[WF_FIRST_SLOT + routine->result_slots + i].value
        = launch->parameters[i];
  return frame;
}

const struct wf_definition *
wf_callee (struct wf_core *core, uint32_t lane)
{
  const struct wf_linked_code *program = core->grid->launch->program;
  uint64_t address = wf_read (core->frame, core->at->from[0], lane);
  uint64_t index = (address - WF_CODE_WINDOW) / WF_CODE_STRIDE;

  if (index < program->symbols.count && address % WF_CODE_STRIDE == 0)
    {
      const struct wf_definition *callee = &program->symbols.items[index];

      if (callee->service || (callee->routine && !wf_is_kernel (callee)))
        return callee;
    }
  core->active = 1u << lane;
  wf_fault (core, WF_BAD_ADDRESS,
            "a function's host address, or a virtual table that was made on the"
            " host, is of no use on the device",
            "a call through the pointer %#" PRIx64
            ", which is no function of the device's",
            address);
}

/* The driver sizes the stack for the calls that it can foresee.  Recursion has
   only the context's limit.  */

static void
charge_recursion (struct wf_core *core, struct wf_frame *frame)
{
  uint64_t limit = core->grid->launch->stack_limit;
  const struct wf_frame *earlier = frame->caller;

  while (earlier && earlier->function != frame->function)
    earlier = earlier->caller;
  if (!earlier)
    return;
  frame->recursion_bytes += CALL_BYTES + frame->function->routine->local_bytes;
  if (frame->recursion_bytes > limit)
    wf_fault (core, WF_BAD_ADDRESS,
              "make the recursion shallower, or raise CU_LIMIT_STACK_SIZE, as"
              " GOMP_NVPTX_NATIVE_GPU_THREAD_STACK_SIZE does from GCC 15",
              "stack overflow: '%s' recurses %u calls deep, beyond a thread's"
              " stack of %" PRIu64 " bytes",
              frame->function->name, frame->depth, limit);
}

/* Pass an argument or a result.  */

static void
pass (struct wf_frame *to, uint32_t to_slot, const struct wf_frame *from,
      uint32_t from_slot, uint32_t mask)
{
  wf_copy (to, to_slot, from, from_slot, mask);
  if (to->has_marks || from->has_marks)
    wf_copy_mark (to, to_slot, from, from_slot, mask);
}

void
wf_call (struct wf_core *core, struct wf_group *group,
         const struct wf_definition *callee)
{
  struct wf_frame *caller = group->frame, *frame = caller->callees;
  const struct wf_routine *from = caller->function->routine;
  const struct wf_routine *routine = callee->routine;
  const struct wf_call *call = &from->calls.items[core->at->target];

  while (frame && (frame->call != core->at || frame->function != callee))
    frame = frame->sibling;
  if (!frame)
    {
      frame = new_frame (core, callee, caller);
      frame->call = core->at;
      frame->sibling = caller->callees;
      caller->callees = frame;
      charge_recursion (core, frame);
    }

  for (uint32_t i = 0; i < call->arguments && i < routine->parameter_slots; i++)
    pass (frame, WF_FIRST_SLOT + routine->result_slots + i, caller,
          from->call_slots.items[call->first + call->results + i], group->mask);
  frame->inside |= group->mask;
  group->frame = frame;
  group->next = routine->code.items;
}

/* Take the lanes of MASK out of FRAME, and return its caller.  */

static struct wf_frame *
leave (struct wf_core *core, struct wf_frame *frame, uint32_t mask)
{
  frame->inside &= ~mask;
  if (frame->inside)
    return frame->caller;
  if (frame->caller)
    {
      struct wf_frame **link = &frame->caller->callees;

      while (*link != frame)
        link = &(*link)->sibling;
      *link = frame->sibling;
    }
  frame->sibling = core->spare_frames[frame->size_class];
  core->spare_frames[frame->size_class] = frame;
  return frame->caller;
}

void
wf_return (struct wf_core *core, struct wf_group *group)
{
  struct wf_frame *frame = group->frame, *caller = frame->caller;

  if (!caller)
    {
      wf_exit (core, group);
      return;
    }

  const struct wf_routine *to = caller->function->routine;
  const struct wf_call *call = &to->calls.items[frame->call->target];
  for (uint32_t i = 0;
       i < call->results && i < frame->function->routine->result_slots; i++)
    pass (caller, to->call_slots.items[call->first + i], frame,
          WF_FIRST_SLOT + i, group->mask);
  group->next = frame->call + 1;
  group->frame = leave (core, frame, group->mask);
}

void
wf_exit (struct wf_core *core, struct wf_group *group)
{
  struct wf_warp *warp = core->warp;

  for (struct wf_frame *frame = group->frame; frame;)
    {
      if (frame->caller && strcmp (frame->function->name, "exit") == 0)
        wf_warn_of_exit (core);
      frame = leave (core, frame, group->mask);
    }
  warp->live &= ~group->mask;
  group->mask = 0;

  /* Others may have been waiting for these lanes.  */
  for (uint32_t i = 0; i < warp->group_count; i++)
    warp->groups[i].waits = false;
}

/* OpenMP code keeps its frames on a soft stack for each warp, except inside
   simd, where each lane has a small one in local memory.  */

void
wf_check_stack (struct wf_core *core)
{
  const struct wf_grid *grid = core->grid;
  const struct wf_kernel_launch *launch = grid->launch;
  uint64_t pointer
      = wf_read (core->frame, core->at->to[0], wf_first_lane (core->active));

  if (!launch->stacks)
    return;
  if (pointer / WF_WINDOW_SIZE == WF_LOCAL_WINDOW / WF_WINDOW_SIZE)
    {
      const struct wf_frame *owner = core->frame;

      while (owner->caller && owner->local_start == owner->local_end)
        owner = owner->caller;

      uint64_t bottom = WF_LOCAL_WINDOW + WF_LOCAL_START + owner->local_start;
      uint32_t room = owner->local_end - owner->local_start;
      if (pointer < bottom)
        wf_fault (core, WF_BAD_ADDRESS, WF_LANE_STACK_CURE,
                  "stack overflow: a simd loop needs %" PRIu64
                  " bytes of a lane's stack, which has %u",
                  bottom - pointer + room, room);
      return;
    }

  uint64_t bottom = launch->stacks
                    + (core->block * grid->warps + core->warp->number)
                          * launch->stack_bytes;
  if (pointer < bottom)
    wf_fault (core, WF_BAD_ADDRESS,
              "no setting enlarges it: make the private arrays smaller, or map"
              " one array and give each thread a part",
              "stack overflow: an OpenMP thread needs %" PRIu64
              " bytes of its stack, which has %" PRIu64,
              bottom - pointer + launch->stack_bytes, launch->stack_bytes);
}
