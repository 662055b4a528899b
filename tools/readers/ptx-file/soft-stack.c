/* How much stack one of GCC's OpenMP functions takes.

   It makes room on its warp's stack, in global memory, with two subtractions:

       sub.u64 %frame,%sspprev,VARIABLES;
       sub.u64 %stack,%frame,ARGUMENTS;

   A simd loop gives each lane a stack in local memory, and takes its private
   variables from the top, with the old stack pointer below them:

       cvta.local.u64 %r51,%simtstack_ar + ROOM;
       sub.u64 %r51,%r51,PRIVATE;  */

#include <string.h>

#include "internal.h"
#include "readers/ptx-file/program.h"

enum
{
  SAVED_POINTER_BYTES = 8
};

/* Return the ROOM if OPERANDS are those that start a lane's stack, or zero.  */

static uint64_t
lane_room (struct wf_ptx_span operands)
{
  struct wf_ptx_operand to, top;

  return wf_ptx_next_operand (&operands, &to) > 0
                 && wf_ptx_next_operand (&operands, &top) > 0
                 && wf_ptx_span_is (top.name, "%simtstack_ar")
             ? top.bits
             : 0;
}

static void
note_subtraction (struct wf_frames *frames, struct wf_ptx_span operands,
                  uint64_t room)
{
  struct wf_ptx_operand to, from, size;

  if ((!room && strncmp (operands.text, "%frame", 6) != 0
       && strncmp (operands.text, "%stack", 6) != 0)
      || wf_ptx_next_operand (&operands, &to) <= 0
      || wf_ptx_next_operand (&operands, &from) <= 0
      || wf_ptx_next_operand (&operands, &size) <= 0
      || size.kind != WF_PTX_INTEGER)
    return;

  uint32_t bytes = wf_min (WF_UNSTATED - 1, size.bits);
  if (room && (uint64_t) bytes + SAVED_POINTER_BYTES > room)
    frames->lane_overflow = wf_max (frames->lane_overflow, bytes);
  else if (wf_ptx_span_is (from.name, wf_ptx_span_is (to.name, "%frame")
                                          ? "%sspprev"
                                          : "%frame"))
    frames->soft += bytes;
}

void
wf_note_soft_stack (struct wf_frames *frames,
                    const struct wf_ptx_instruction *instruction,
                    uint64_t *room)
{
  if (wf_ptx_span_is (instruction->opcode, "sub.u64"))
    note_subtraction (frames, instruction->operands, *room);
  *room = wf_ptx_span_is (instruction->opcode, "cvta.local.u64")
              ? lane_room (instruction->operands)
              : 0;
}
