/* SPMD conversion: giving GCC's OpenMP kernels the geometry of CUDA's.

   GCC makes a thread a whole warp, whose lanes repeat each other outside
   'simd', and starts a runtime in every team.  With no clause, the numbers of
   teams and threads are the implementation's choice, and so is what runs each.
   The pass proves that a kernel cannot tell that choice:

   - it uses those numbers only to share out its loops (spmd/schedule.c);
   - it does nothing outside its loops that could count them (spmd/idle.c);
   - it needs nothing else of the runtime (spmd/callees.c);
   - no thread of it waits for another, and its frames can be in local memory
     (spmd/hazards.c).

   It then runs GCC's own code with another choice, and folds what that makes
   constant: each lane a team with one iteration if it can (spmd/flat.c), and
   otherwise each block a team (spmd/team.c).  */

#include "passes/spmd/spmd.h"
#include "support/text.h"

/* PTX 6.0 brought the shuffles and barriers that name their lanes.  */

enum
{
  LEAST_VERSION = 60,
  MAX_KERNEL_WORK = 256 << 20 /* Bytes.  */
};

/* Return the line of INSN, or else the first that BODY has.  */

static struct wf_source_line
find_line (const struct wf_ir_body *body, const struct wf_ir_insn *insn)
{
  if (insn && insn->location.line)
    return wf_ir_source (body->function, insn->location);
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (each, block)
      if (each->location.line)
        return wf_ir_source (body->function, each->location);
  return (struct wf_source_line){ NULL, 0 };
}

void
wf_spmd_refuse (struct wf_spmd *spmd, const struct wf_ir_body *body,
                const struct wf_ir_insn *insn, enum wf_pass_reason reason)
{
  const struct wf_ir_symbol *callee = insn ? wf_ir_callee (insn) : NULL;

  spmd->refusal = (struct wf_remark){
    .reason = reason,
    .name = callee && !callee->added && !wf_starts_with (callee->name, "GOMP_")
                ? callee->name
                : NULL,
  };
  if (body)
    spmd->refusal.source = find_line (body, insn);
  longjmp (*spmd->arena.escape, 1);
}

struct spmd_attempt
{
  struct wf_spmd *spmd;
  void (*action) (struct wf_spmd *, void *);
  void *data;
};

static void
run_attempt (void *data)
{
  const struct spmd_attempt *attempt = data;

  attempt->spmd->arena.escape = attempt->spmd->run->ir->work.escape;
  attempt->action (attempt->spmd, attempt->data);
}

bool
wf_spmd_try (struct wf_spmd *spmd, void (*action) (struct wf_spmd *, void *),
             void *data)
{
  jmp_buf *outer = spmd->arena.escape;

  spmd->refusal = (struct wf_remark){ 0 };

  bool finished = wf_ir_try (spmd->run->ir, run_attempt,
                             &(struct spmd_attempt){ spmd, action, data });
  spmd->arena.escape = outer;

  /* Running out of memory must not pass for a proof that failed: the text would
     then depend on the run.  */
  if (!finished && !spmd->refusal.reason && outer)
    longjmp (*outer, 1);
  if (finished)
    spmd->refusal = (struct wf_remark){ 0 };
  return finished;
}

/* Return the dearest update with which BODY ends a reduction.  */

static enum wf_epilogue
find_epilogue (const struct wf_spmd *spmd, const struct wf_ir_body *body)
{
  enum wf_epilogue dearest = WF_EPILOGUE_NONE;

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_is_update (insn) && insn->flags & WF_SPMD_MERGES
          && !(insn->flags & WF_SPMD_IN_THREAD))
        {
          enum wf_epilogue epilogue
              = wf_update_epilogue (spmd->run, body, insn->opcode);

          dearest = epilogue > dearest ? epilogue : dearest;
        }
  return dearest;
}

static void
finish (struct wf_spmd *spmd, const struct wf_spmd_kernel *kernel,
        struct wf_ir_body *body)
{
  struct wf_ir_symbol *entry = body->function;

  spmd->kernel->epilogue = find_epilogue (spmd, body);
  wf_lower_updates (spmd->run, body);
  wf_spmd_inline_callees (spmd, body);
  wf_ssa_repair (body);
  wf_fold (body);
  wf_cfg_lay_out (body);
  if (kernel->teams.schedule.block_loops == 1)
    wf_spmd_count_iterations (&kernel->teams, &spmd->kernel->iterations);
  if (!(entry->edited = wf_pass_finish (body)))
    wf_spmd_refuse (spmd, body, NULL, WF_REASON_NOT_UNDERSTOOD);
}

static void
convert_flat (struct wf_spmd *spmd, void *kernel)
{
  finish (spmd, kernel, wf_spmd_map_flat (spmd, kernel));
}

static void
convert (struct wf_spmd *spmd, void *data)
{
  struct wf_ir_symbol *entry = data;
  struct wf_spmd_kernel kernel = { 0 };

  if (!entry)
    wf_spmd_refuse (spmd, NULL, NULL, WF_REASON_NOT_UNDERSTOOD);
  if (entry->object->version < LEAST_VERSION)
    wf_spmd_refuse (spmd, NULL, NULL, WF_REASON_OLD_PTX);
  wf_spmd_read (spmd, entry, &kernel);

  /* What the program sets on the device, libgomp gives to later launches.  */
  if (spmd->run->bounds_teams || spmd->sets_bounds)
    wf_spmd_refuse (spmd, kernel.teams.body, NULL, WF_REASON_LAUNCH_BOUND);
  if (!wf_spmd_can_be_flat (spmd, &kernel)
      || !wf_spmd_try (spmd, convert_flat, &kernel))
    finish (spmd, &kernel, wf_spmd_map_team (spmd, &kernel));
}

/* Return whether the image can set the bounds of later launches.  */

static bool
sets_bounds (const struct wf_ir *ir)
{
  static const char *const names[]
      = { "omp_set_num_teams",           "omp_set_num_teams_",
          "omp_set_num_teams_8_",        "omp_set_teams_thread_limit",
          "omp_set_teams_thread_limit_", "omp_set_teams_thread_limit_8_" };

  for (size_t i = 0; i < ir->object_count; i++)
    for (size_t k = 0; k < sizeof names / sizeof *names; k++)
      {
        const struct wf_ir_symbol *symbol = wf_ir_lookup (
            &ir->objects[i],
            (struct wf_ptx_span){ names[k], strlen (names[k]) });

        /* libgomp's Fortran names call its others.  */
        if (symbol && !symbol->defined
            && !wf_ir_lookup (&ir->objects[i],
                              (struct wf_ptx_span){ "omp_get_team_num_", 17 }))
          return true;
      }
  return false;
}

void
wf_pass_spmd (struct wf_pass_run *run)
{
  struct wf_ir *ir = run->ir;
  struct wf_spmd spmd = {
    .run = run,
    .arena.limit = MAX_KERNEL_WORK,
    .callees = WF_NEW (&ir->work, struct wf_spmd_callee, ir->written),
    .imports.arena = &ir->work,
    .sets_bounds = sets_bounds (ir),
  };

  for (size_t i = 0; i < run->kernel_count; i++)
    {
      struct wf_pass_kernel *kernel = spmd.kernel = &run->kernels[i];

      if (kernel->vector_length)
        continue;

      bool converted
          = wf_spmd_try (&spmd, convert, wf_pass_entry (run, kernel));
      if (spmd.arena.full && !converted)
        spmd.refusal.reason = WF_REASON_TOO_LONG;
      wf_arena_clear (&spmd.arena);
      if (!converted && !spmd.refusal.reason)
        wf_arena_fail (&ir->work);
      kernel->remarks[WF_PASS_SPMD] = spmd.refusal;
      kernel->remarks[WF_PASS_SPMD].applied = converted;
      if (converted)
        continue;
      kernel->mapping = WF_MAPPING_GCC;
      spmd.call_depth = 0;
    }
}
