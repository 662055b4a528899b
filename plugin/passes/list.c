/* The list of passes, and running them.  */

#include "passes/pass.h"

#include <stddef.h>

static const struct
{
  const char *name;
  void (*run) (struct wf_pass_run *);
} passes[WF_PASSES] = {
  [WF_PASS_SPMD] = { .name = "spmd", .run = wf_pass_spmd },
  [WF_PASS_PACK] = { .name = "pack", .run = wf_pass_pack },
  [WF_PASS_SUMS] = { .name = "sums", .run = wf_pass_sums },
  [WF_PASS_GLOBAL] = { .name = "global", .run = wf_pass_global },
  [WF_PASS_REFIT] = { .name = "refit", .run = wf_pass_refit },
  [WF_PASS_PRUNE] = { .name = "prune", .run = wf_pass_prune },
};

static const struct
{
  const char *key, *text;
} reasons[WF_REASONS] = {
  { "nothing_to_do", "it has nothing to do" },
#define REASON(name, key, text) { key, text },
#include "passes/reasons.def"
#undef REASON
};

const char *
wf_pass_name (enum wf_pass pass)
{
  return passes[pass].name;
}

const char *
wf_reason_key (enum wf_pass_reason reason)
{
  return reasons[reason].key;
}

const char *
wf_reason_text (enum wf_pass_reason reason)
{
  return reasons[reason].text;
}

struct wf_ir_symbol *
wf_pass_entry (const struct wf_pass_run *run,
               const struct wf_pass_kernel *kernel)
{
  return wf_ir_kernel (run->ir, kernel->name);
}

struct wf_ir_body *
wf_pass_start (struct wf_pass_run *run, struct wf_ir_symbol *function)
{
  wf_arena_clear (&run->scratch);
  run->scratch.escape = run->ir->work.escape;
  return wf_ssa_enter (function, &run->scratch);
}

struct wf_ir_body *
wf_pass_finish (struct wf_ir_body *body)
{
  const struct wf_ir_insn *culprit;

  wf_widen_multiplies (body);
  wf_ssa_leave (body);
  if (wf_ir_verify (body, &culprit))
    return NULL;
  return body->arena == &body->ir->work ? body
                                        : wf_ir_copy (body, &body->ir->work);
}

static void
start_afresh (struct wf_pass_run *run)
{
  size_t inputs = offsetof (struct wf_pass_kernel, remarks);

  wf_ir_revert (run->ir);
  for (size_t i = 0; i < run->kernel_count; i++)
    memset ((char *) &run->kernels[i] + inputs, 0,
            sizeof *run->kernels - inputs);
  run->objects = NULL;
  run->object_count = 0;
  run->changed = false;
}

static void
run_all (void *data)
{
  struct wf_pass_run *run = data;

  for (enum wf_pass pass = 0; pass < WF_PASSES; pass++)
    if (run->disabled >> pass & 1)
      for (size_t i = 0; i < run->kernel_count; i++)
        run->kernels[i].remarks[pass].reason = WF_REASON_TURNED_OFF;
    else if (passes[pass].run)
      passes[pass].run (run);

  run->objects = wf_ir_print (run->ir, &run->object_count);
  run->changed = run->object_count != run->ir->object_count;
  for (size_t i = 0; i < run->object_count; i++)
    run->changed |= run->objects[i].text != run->ir->objects[i].source.text;
}

bool
wf_run_passes (struct wf_pass_run *run)
{
  start_afresh (run);

  bool finished = wf_ir_try (run->ir, run_all, run);
  wf_arena_clear (&run->scratch);
  if (!finished)
    start_afresh (run);
  return finished;
}
