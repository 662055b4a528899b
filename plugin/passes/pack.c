/* Packing OpenACC's one-warp gangs into larger blocks.

   GCC gives a plain 'parallel loop' one worker, so that a block is a warp, and
   an SM runs out of block slots with half its warps or fewer.  Gangs cannot
   wait for each other, and so may share a block if none has anything of it to
   itself (pack/callees.c).  The kernel then works out its gang's number from
   the block's and the warp's, and takes the number of gangs as a parameter.

   The launch decides: a block has either one gang or WF_PACKED_GANGS.  Those
   of the last block that are beyond the number do nothing.  */

#include "passes/pack/pack.h"

#include "occupancy/arch.h"

/* PTX 6.0 brought the barrier for a warp.  */

enum
{
  LEAST_VERSION = 60
};

/* Make BODY read the numbers of its gang, and send the surplus warps to END.
   Its first block is where every warp starts.  */

static void
number_gangs (struct wf_ir_body *body, struct wf_ir_block *work,
              struct wf_ir_block *end)
{
  struct wf_ir_cursor at = wf_ir_before (body, body->first->last);

  body->added_parameter = wf_ir_new_symbol (
      body, &(struct wf_ir_symbol){ .name = "%wf_gangs",
                                    .variable = { .space = WF_PTX_PARAM,
                                                  .type = { "u32", 3 },
                                                  .type_bytes = 4,
                                                  .vector = 1,
                                                  .align = 4,
                                                  .bytes = 4 } });

  struct wf_ir_operand values[WF_IR_OTHER_SPECIAL] = {
    [WF_IR_TID_Y] = wf_ir_integer (0),
    [WF_IR_NTID_Y] = wf_ir_integer (1),
    [WF_IR_NCTAID_X]
    = WF_VALUE (&at, "ld.param", WF_IR_U32,
                wf_ir_at (wf_ir_name (body->added_parameter), 0)),
  };
  struct wf_ir_operand block = wf_ir_emit_special (&at, WF_IR_CTAID_X);
  struct wf_ir_operand warps = wf_ir_emit_special (&at, WF_IR_NTID_Y);
  values[WF_IR_CTAID_X] = WF_VALUE (&at, "mad.lo", WF_IR_U32, block, warps,
                                    wf_ir_emit_special (&at, WF_IR_TID_Y));

  for (struct wf_ir_block *own = body->first->next; own != end; own = own->next)
    WF_EACH_INSN (insn, own)
      WF_EACH_INPUT (input, insn)
        if (input->kind == WF_IR_SPECIAL && input->special < WF_IR_OTHER_SPECIAL
            && values[input->special].kind)
          wf_ir_substitute (input, values[input->special]);

  struct wf_ir_operand surplus = WF_VALUE (
      &at, "setp.ge", WF_IR_U32, values[WF_IR_CTAID_X], values[WF_IR_NCTAID_X]);
  wf_ir_remove (at.before);
  at.before = NULL;
  wf_ir_emit_branch (&at, surplus, end, work);
}

/* Return BODY packed, for KERNEL's member EDITED, or null.  If SHARE, all the
   threads of a block come to its end.  */

static struct wf_ir_body *
pack (const struct wf_pass_run *run, struct wf_pass_kernel *kernel,
      struct wf_ir_body *body, bool share)
{
  struct wf_ir_block *end = NULL;

  wf_pack_load_in_all_lanes (body);
  if (!(run->disabled >> WF_PASS_SUMS & 1))
    wf_sums_match (run, kernel, body);
  wf_pack_skip_divisions (body);
  wf_ssa_repair (body);

  struct wf_ir_cursor at = wf_ir_start (body, body->first);
  struct wf_ir_block *work = wf_ir_split (body, body->first->first);
  at.before = NULL;
  wf_ir_emit_jump (&at, work);
  wf_cfg_analyze (body);
  if (share)
    end = wf_pack_share_epilogue (body);
  if (!end)
    {
      at.block = end = wf_ir_new_block (body, NULL);
      wf_ir_emit_bare (&at, "ret");
    }
  number_gangs (body, work, end);
  wf_lower_updates (run, body);
  return wf_pass_finish (body);
}

static struct wf_remark
refusal (enum wf_pass_reason reason)
{
  return (struct wf_remark){ .reason = reason };
}

/* Return why KERNEL's gangs cannot share a block, if they cannot.  */

static struct wf_pack_findings
examine (const struct wf_pass_run *run, const struct wf_pass_kernel *kernel,
         struct wf_pack_findings *known, struct wf_reach *reach)
{
  struct wf_ir_symbol *entry = wf_pass_entry (run, kernel);
  enum wf_pass_reason reason = run->checks_races ? WF_REASON_CHECKS_RACES
                               : !entry          ? WF_REASON_NOT_UNDERSTOOD
                               : entry->object->version < LEAST_VERSION
                                   ? WF_REASON_OLD_PTX
                                   : WF_REASON_NOTHING_TO_DO;

  return reason ? (struct wf_pack_findings){ true, refusal (reason), false }
                : wf_pack_examine (entry, known, reach);
}

static struct wf_remark
try_kernel (struct wf_pass_run *run, struct wf_pass_kernel *kernel,
            const struct wf_pack_findings *found, struct wf_map *imports)
{
  struct wf_ir_symbol *entry = wf_pass_entry (run, kernel);
  struct wf_ir_body *body = wf_pass_start (run, entry);

  if (!body || body->parameter_count != 1)
    return refusal (WF_REASON_NOT_UNDERSTOOD);
  wf_fold (body);

  const struct wf_ir_insn *dear = wf_pack_dear_start (body);
  if (dear)
    return (struct wf_remark){ .reason = WF_REASON_DEAR_START,
                               .source = wf_ir_source (entry, dear->location) };

  struct wf_pass_kernel packed = *kernel;
  packed.inlines = wf_pack_inline_mathematics (imports, body);
  if (!(entry->edited = pack (run, &packed, body, !found->exits)))
    return refusal (WF_REASON_NOT_UNDERSTOOD);
  *kernel = packed;
  return (struct wf_remark){ .applied = true };
}

/* Every kernel is examined before inlining adds a symbol.  */

void
wf_pass_pack (struct wf_pass_run *run)
{
  struct wf_arena *work = &run->ir->work;
  struct wf_pack_findings *known
      = WF_NEW (work, struct wf_pack_findings, run->ir->symbol_count);
  struct wf_pack_findings *found
      = WF_NEW (work, struct wf_pack_findings, run->kernel_count);
  struct wf_reach reach = wf_reach_start (run->ir);
  struct wf_map imports = { .arena = work };

  for (size_t i = 0; i < run->kernel_count; i++)
    if (run->kernels[i].vector_length == WF_WARP_SIZE
        && run->kernels[i].workers == 1 && run->kernels[i].gangs != 1)
      found[i] = examine (run, &run->kernels[i], known, &reach);
  for (size_t i = 0; i < run->kernel_count; i++)
    {
      struct wf_remark remark = found[i].refusal;

      if (found[i].known && !remark.reason)
        remark = try_kernel (run, &run->kernels[i], &found[i], &imports);
      run->kernels[i].remarks[WF_PASS_PACK] = remark;
    }
}
