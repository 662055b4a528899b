/* Atomics in place of the compare-and-swap loops and the lock with which GCC
   ends a reduction, or makes an atomic update.  Only one contender wins each
   round of those, so thousands take turns.  passes/reduction has the proofs and
   the code.  */

#include "analysis/call-graph.h"
#include "passes/reduction/reduction.h"

/* What was done to one function.  */

struct sum_outcome
{
  uint32_t updates;
  enum wf_epilogue epilogue;
  struct wf_remark remark; /* On the first loop that is left.  */
};

/* An atomic that is in no loop of the program, and not on a gang's own memory,
   is made once by each gang.  It is in DEPTH loops of its own.  */

static void
note_epilogue (enum wf_epilogue *dearest, const struct wf_ir_insn *insn,
               uint32_t depth, enum wf_epilogue epilogue)
{
  uint64_t offset;
  const struct wf_ir_symbol *variable
      = wf_base_variable (wf_ir_address (insn), &offset);

  if (insn->block->depth <= depth && insn->opcode->space != WF_PTX_SHARED
      && !(variable && variable->variable.space == WF_PTX_SHARED)
      && epilogue > *dearest)
    *dearest = epilogue;
}

/* Replace the loop of SWAP, or return why not.  */

static enum wf_pass_reason
replace_loop (const struct wf_pass_run *run, struct wf_ir_body *body,
              struct wf_ir_insn *swap)
{
  struct wf_cas_loop loop;

  if (!wf_read_swap (swap, &loop) || !wf_match_cas_loop (body, &loop))
    return WF_REASON_NOT_A_SUM;
  if (loop.captured && !wf_update_is_native (run, body, loop.update))
    return WF_REASON_CAPTURED;
  wf_replace_cas_loop (body, &loop);
  return WF_REASON_NOTHING_TO_DO;
}

static bool
is_gcc_swap (const struct wf_ir_insn *insn)
{
  return wf_is_cas (insn) && !(insn->flags & WF_UPDATE_LOWERED);
}

static void
match (const struct wf_pass_run *run, struct wf_ir_body *body,
       struct sum_outcome *outcome)
{
  wf_fold (body);
  for (struct wf_ir_insn **insn = wf_list_atomics (body); *insn; insn++)
    {
      if (!is_gcc_swap (*insn))
        continue;

      enum wf_pass_reason reason = wf_uses_lock (*insn, WF_LOCK_OPENACC)
                                       ? WF_REASON_KEEPS_LOCK
                                       : replace_loop (run, body, *insn);
      if (reason && !outcome->remark.reason)
        outcome->remark
            = (struct wf_remark){ .reason = reason,
                                  .source = wf_ir_source (body->function,
                                                          (*insn)->location) };
    }
  wf_fold (body);
  if (wf_match_locked_updates (body, WF_LOCK_OPENACC))
    wf_fold (body);
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_is_update (insn))
        {
          outcome->updates++;
          note_epilogue (&outcome->epilogue, insn, 0,
                         wf_update_epilogue (run, body, insn->opcode));
        }
      else if (is_gcc_swap (insn))
        note_epilogue (&outcome->epilogue, insn, 1,
                       wf_uses_lock (insn, WF_LOCK_OPENACC)
                           ? WF_EPILOGUE_LOCK
                           : WF_EPILOGUE_CAS_LOOP);
}

static void
add_outcome (struct wf_pass_kernel *kernel, const struct sum_outcome *outcome)
{
  kernel->sums += outcome->updates;
  if (kernel->mapping == WF_MAPPING_GCC && outcome->epilogue > kernel->epilogue)
    kernel->epilogue = outcome->epilogue;
}

void
wf_sums_match (const struct wf_pass_run *run, struct wf_pass_kernel *kernel,
               struct wf_ir_body *body)
{
  struct sum_outcome outcome = { 0 };

  match (run, body, &outcome);
  add_outcome (kernel, &outcome);
}

static bool
has_fork (const struct wf_ir_body *body)
{
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_ir_op (insn) == WF_IR_FORKED)
        return true;
  return false;
}

/* The simulator finds a missing 'reduction' in OpenACC's inner loops by GCC's
   own use of registers.  */

static void
rewrite (struct wf_pass_run *run, struct wf_ir_symbol *function,
         struct sum_outcome *outcome)
{
  struct wf_ir_body *body = wf_pass_start (run, function);
  enum wf_pass_reason reason = WF_REASON_NOT_UNDERSTOOD;

  if (body && run->checks_races && has_fork (body))
    reason = WF_REASON_CHECKS_RACES;
  else if (body)
    {
      match (run, body, outcome);
      if (!outcome->updates)
        return;
      wf_lower_updates (run, body);
      if ((body = wf_pass_finish (body)))
        {
          function->edited = body;
          return;
        }
    }
  *outcome = (struct sum_outcome){ .epilogue = WF_EPILOGUE_CAS_LOOP,
                                   .remark.reason = reason };
}

static bool
has_gcc_swap (const struct wf_ir_symbol *function)
{
  if (!function->edited)
    return function->object->is_program && function->text.length
           && memmem (function->text.text, function->text.length, ".cas.", 5);
  WF_EACH_BLOCK (block, function->edited)
    WF_EACH_INSN (insn, block)
      if (is_gcc_swap (insn))
        return true;
  return false;
}

/* Give KERNEL the OUTCOMES of the functions that it leads to.  Only OpenMP
   ends a reduction in another function than the kernel's own.  */

static void
tell_kernel (const struct wf_pass_run *run, struct wf_pass_kernel *kernel,
             const struct sum_outcome *outcomes, struct wf_reach *reach)
{
  struct wf_remark *remark = &kernel->remarks[WF_PASS_SUMS];

  memset (reach->reached, 0, run->ir->symbol_count);
  reach->count = 0;
  wf_reach_add (reach, wf_pass_entry (run, kernel));
  for (size_t i = 0; i < reach->count; i++)
    {
      struct sum_outcome outcome = outcomes[reach->found[i]->id];

      if (i && !strstr (reach->found[i]->name, "$_omp_fn$"))
        outcome.epilogue = WF_EPILOGUE_NONE;
      add_outcome (kernel, &outcome);
      if (!remark->reason)
        *remark = outcome.remark;
    }
}

void
wf_pass_sums (struct wf_pass_run *run)
{
  struct wf_ir *ir = run->ir;
  struct sum_outcome *outcomes
      = WF_NEW (&ir->work, struct sum_outcome, ir->symbol_count);
  struct wf_reach reach = wf_reach_start (ir);
  bool any = false;

  for (size_t i = 0; i < ir->symbol_count; i++)
    if (ir->symbols[i]->kind == WF_IR_FUNCTION && has_gcc_swap (ir->symbols[i]))
      {
        rewrite (run, ir->symbols[i], &outcomes[i]);
        any = true;
      }
  for (size_t i = 0; i < run->kernel_count; i++)
    {
      struct wf_pass_kernel *kernel = &run->kernels[i];

      if (any)
        tell_kernel (run, kernel, outcomes, &reach);
      if (kernel->sums)
        kernel->remarks[WF_PASS_SUMS] = (struct wf_remark){ .applied = true };
    }
}
