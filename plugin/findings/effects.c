/* Whether a region can change anything that outlasts it.  */

#include "findings/measures.h"

#include "support/array.h"
#include "support/text.h"

/* Return whether a call of FUNCTION, which may be null, does nothing by itself.
   Those of the program are examined in their turn.  */

static bool
is_harmless (struct wf_ir_symbol *function)
{
  static const char *const prefixes[]
      = { "GOMP_teams", "GOMP_parallel", "omp_get_" };
  struct wf_ir_symbol *defined = function ? wf_ir_definition (function) : NULL;

  for (size_t i = 0; function && i < WF_COUNT (prefixes); i++)
    if (wf_starts_with (function->name, prefixes[i]))
      return true;
  return defined && defined->object->is_program;
}

static bool
outlasts_kernel (const struct wf_ir_insn *insn)
{
  enum wf_ptx_space space = insn->opcode->space;

  switch (wf_ir_op (insn))
    {
    case WF_IR_ST:
      return space == WF_PTX_GLOBAL || (!space && !insn->flags);
    case WF_IR_CALL:
      return !is_harmless (wf_ir_callee (insn));
    case WF_IR_ATOM:
    case WF_IR_RED:
    case WF_IR_TRAP:
      return true;
    default:
      return false;
    }
}

bool
wf_may_store (struct wf_code *code, struct wf_ir_symbol *region)
{
  struct wf_reach functions = wf_region_functions (region);
  struct wf_view view;

  for (size_t i = 0; i < functions.count; i++)
    {
      if (!wf_view_open (code, functions.found[i], &view))
        return true;
      WF_EACH_BLOCK (block, view.body)
        WF_EACH_INSN (insn, block)
          if (outlasts_kernel (insn))
            return true;
    }
  return false;
}
