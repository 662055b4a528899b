/* Choosing what a converted kernel inlines.  */

#include "passes/spmd/spmd.h"

#include "support/text.h"

/* The functions for strings read whole words, which the simulator allows only
   in them.  A frame would be added to the caller's for each call.  */

void
wf_spmd_keep_for_inlining (struct wf_spmd_callee *callee,
                           struct wf_ir_body *body)
{
  const char *name = body->function->name;

  callee->size = wf_count_insns (body);
  if (callee->size <= WF_MAX_CALLEE && !callee->has_frame
      && !wf_starts_with (name, "str") && !wf_starts_with (name, "mem"))
    callee->body = wf_ir_copy (body, &body->ir->work);
}

bool
wf_spmd_inline_callees (struct wf_spmd *spmd, struct wf_ir_body *body)
{
  struct wf_ir_insn **calls = NULL;
  size_t count = 0, room = 0, inlined = 0;

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_ir_op (insn) == WF_IR_CALL && insn->tag)
        {
          wf_arena_reserve (body->arena, &calls, &room, count + 1,
                            sizeof (void *));
          calls[count++] = insn;
        }
  for (size_t i = 0; i < count; i++)
    {
      const struct wf_spmd_callee *callee = &spmd->callees[calls[i]->tag - 1];

      if (callee->body && inlined + callee->size <= WF_MAX_INLINED
          && wf_inline_across (&spmd->imports, body, calls[i], callee->body))
        inlined += callee->size;
    }
  return inlined != 0;
}
