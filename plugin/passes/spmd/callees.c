/* The functions that a kernel calls.  One that uses the soft stack, or that
   calls one that does, is cloned with its frame in local memory; the kernels
   that are left alone keep the original.  The clone is put in the function's
   own object, whose private names it needs.  */

#include "passes/spmd/spmd.h"

#include "support/array.h"
#include "support/text.h"

/* No real chain of calls is longer, and this bounds our own recursion.  */

enum
{
  MAX_CALL_DEPTH = 24
};

/* The first row whose prefix a name has decides.  */

static const struct
{
  const char *prefix;
  enum wf_pass_reason reason; /* Zero for a function like any other.  */
} known_functions[] = {
  { "omp_is_initial_device", 0 },
  { "omp_get_device_num", 0 },
  { "omp_get_wtime", 0 },
  { "omp_get_", WF_REASON_SEES_NUMBERS },
  { "omp_in_parallel", WF_REASON_SEES_NUMBERS },
  { "omp_set_lock", WF_REASON_LOCK },
  { "omp_set_nest_lock", WF_REASON_LOCK },
  { "omp_test_", WF_REASON_LOCK },
  { "GOMP_atomic_", WF_REASON_LOCKED_UPDATE },
  { "GOMP_critical_", WF_REASON_LOCK },
  { "GOMP_ordered_", WF_REASON_LOCK },
  { "GOMP_task", WF_REASON_TASKS },
  { "GOMP_loop_", WF_REASON_DYNAMIC_SCHEDULE },
  { "GOMP_parallel_loop_", WF_REASON_DYNAMIC_SCHEDULE },
  { "omp_", WF_REASON_RUNTIME },
  { "GOMP_", WF_REASON_RUNTIME },
  { "gomp_", WF_REASON_RUNTIME },
};

static enum wf_pass_reason
refusal_by_name (const char *name)
{
  static const char *const heap[]
      = { "malloc", "calloc",         "realloc",
          "free",   "__nvptx_malloc", "__nvptx_free" };

  for (size_t i = 0; i < WF_COUNT (heap); i++)
    if (strcmp (name, heap[i]) == 0)
      return WF_REASON_HEAP;
  for (size_t i = 0; i < WF_COUNT (known_functions); i++)
    if (wf_starts_with (name, known_functions[i].prefix))
      return known_functions[i].reason;
  return 0;
}

void
wf_spmd_check_calls (struct wf_spmd *spmd, const struct wf_spmd_region *region)
{
  WF_EACH_BLOCK (block, region->body)
    WF_EACH_INSN (insn, block)
      {
        const struct wf_ir_symbol *callee = wf_ir_callee (insn);

        if (callee && !wf_spmd_asks (region, insn, WF_SPMD_NUMBER)
            && !wf_spmd_asks (region, insn, WF_SPMD_COUNT)
            && refusal_by_name (callee->name))
          wf_spmd_refuse (spmd, region->body, insn,
                          refusal_by_name (callee->name));
      }
}

/* NOLINTBEGIN(misc-no-recursion) */

static void
prove_callee (struct wf_spmd *spmd, void *data)
{
  struct wf_ir_symbol *function = data;
  struct wf_spmd_callee *callee = &spmd->callees[function->id];
  struct wf_spmd_region region = { 0 };
  bool changed = wf_spmd_strip (spmd, function, &region);
  struct wf_ir_body *body = region.body;

  if (region.has_simd)
    wf_spmd_refuse (spmd, body, NULL, WF_REASON_SIMD_IN_CALLEE);
  wf_spmd_check_instructions (spmd, body, NULL);
  wf_spmd_check_memory (spmd, body, false, callee);
  wf_spmd_check_loops (spmd, body);
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      changed |= wf_ir_callee (insn) && wf_ir_callee (insn)->added;
  if (wf_spmd_inline_callees (spmd, body))
    {
      wf_ssa_repair (body);
      wf_fold (body);
    }
  wf_spmd_keep_for_inlining (callee, body);
  if (!changed)
    return;

  /* Private functions of several objects may have one name.  */
  struct wf_ir *ir = body->ir;
  struct wf_ir_body *finished = wf_pass_finish (body);
  if (!finished)
    wf_spmd_refuse (spmd, body, NULL, WF_REASON_NOT_UNDERSTOOD);
  callee->clone = wf_ir_add_symbol (
      function->object, function,
      wf_arena_print (&ir->work, "%s$lane%td", function->name,
                      function->object - ir->objects));
  callee->clone->linkage = WF_PTX_VISIBLE;
  callee->clone->edited = finished;
  finished->function = callee->clone;
}

const struct wf_spmd_callee *
wf_spmd_take_callee (struct wf_spmd *spmd, struct wf_ir_body *body,
                     struct wf_ir_insn *call)
{
  static const struct wf_spmd_callee system_call = { .finished = true };
  struct wf_ir_symbol *name = wf_ir_callee (call);
  struct wf_ir_symbol *function = wf_ir_definition (name);

  if (refusal_by_name (name->name))
    wf_spmd_refuse (spmd, body, call, refusal_by_name (name->name));
  if (!function && strcmp (name->name, "vprintf") == 0)
    return &system_call;
  if (!function || function->kind != WF_IR_FUNCTION || function->added
      || spmd->call_depth == MAX_CALL_DEPTH)
    wf_spmd_refuse (spmd, body, call, WF_REASON_NOT_UNDERSTOOD);

  struct wf_spmd_callee *callee = &spmd->callees[function->id];
  if (callee->visited && !callee->finished)
    wf_spmd_refuse (spmd, body, call, WF_REASON_RECURSION);
  if (!callee->visited)
    {
      callee->visited = true;
      spmd->call_depth++;
      if (!wf_spmd_try (spmd, prove_callee, function))
        callee->refusal = spmd->refusal.reason;
      spmd->call_depth--;
      callee->finished = true;
    }
  if (callee->refusal)
    wf_spmd_refuse (spmd, body, call, callee->refusal);
  if (callee->clone)
    call->operands[call->results].symbol
        = wf_import (&spmd->imports, body->function->object, callee->clone);
  call->tag = function->id + 1;
  return callee;
}

/* NOLINTEND(misc-no-recursion) */
