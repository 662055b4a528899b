/* Native atomic additions in place of compare-and-swap loops.

   Only the compare-and-swap of such a loop (analysis/sum-loop.h) is replaced:

               found = atomic_add (address, addend);
               guess = found;
               new = guess + addend;

   Each register then holds what it would if the first guess had been right.  So
   the loop ends at once, and code that captures the old or the new value needs
   no change.  The rest of the function keeps its text.  */

#include "analysis/call-graph.h"
#include "analysis/sum-loop.h"
#include "passes/pass.h"

/* What was done to one function.  */

struct sum_outcome
{
  uint32_t sums, double_sums;
  struct wf_remark remark; /* On the first loop that is left.  */
};

/* Return the opcode that does OPERATION where CAS does its own.  */

static const struct wf_ir_opcode *
atomic_like (struct wf_ir *ir, const struct wf_ir_insn *cas,
             const char *operation, wf_ir_type type)
{
  const char *text = cas->opcode->text, *own = strstr (text, "cas");

  return wf_ir_spell (
      ir,
      wf_arena_print (&ir->work, "%.*s%s%.*s", (int) (own - text), text,
                      operation, (int) (strrchr (own, '.') - own - 3), own + 3),
      type);
}

static struct wf_ir_operand
float_bits (uint32_t bits)
{
  return (struct wf_ir_operand){ .kind = WF_IR_F32_BITS, .bits = bits };
}

/* Return a guard that is true if both GUARD and that of INSN are.  */

static struct wf_ir_operand
both (const struct wf_ir_cursor *at, struct wf_ir_operand guard,
      const struct wf_ir_insn *insn)
{
  struct wf_ir_operand other = *wf_ir_guard (insn);

  if (other.negated)
    other = WF_VALUE (at, "not", WF_IR_PRED, wf_ir_plain (other));
  return other.kind ? WF_VALUE (at, "and", WF_IR_PRED, guard, other) : guard;
}

/* In global memory atom.add.f32 flushes subnormal numbers to zero.  That cannot
   change the result if the addend is at least 2^-100 in magnitude: a subnormal
   number is less than half its last place, and a sum that cancels is a multiple
   of 2^-124.  Zero is added by one compare-and-swap, since it changes nothing
   but a negative zero.  Any other addend keeps the loop.

   Replace CAS so, and return a predicate that says if ADDEND was added.  */

static struct wf_ir_operand
add_float (struct wf_ir_body *body, struct wf_ir_insn *cas,
           struct wf_ir_operand addend)
{
  struct wf_ir_cursor at = wf_ir_before (body, cas);
  struct wf_ir_operand *in = cas->operands;
  struct wf_ir_operand large = WF_VALUE (
      &at, "setp.geu", WF_IR_F32, WF_VALUE (&at, "abs", WF_IR_F32, addend),
      float_bits (0x0d800000));
  struct wf_ir_operand zero
      = WF_VALUE (&at, "setp.eq", WF_IR_F32, addend, float_bits (0));
  struct wf_ir_operand adds = both (&at, large, cas);
  struct wf_ir_operand swaps
      = both (&at, WF_VALUE (&at, "not", WF_IR_PRED, large), cas);

  in[2] = WF_VALUE (&at, "selp", WF_IR_B32, wf_ir_integer (0x80000000), in[2],
                    zero);
  in[3] = WF_VALUE (&at, "selp", WF_IR_B32, addend, in[3], zero);

  /* The result may be in a register of integers.  */
  struct wf_ir_operand found = wf_ir_use (wf_ir_new_reg (body, WF_IR_B32));
  *wf_ir_guard (wf_ir_emit (&at, atomic_like (body->ir, cas, "add", WF_IR_F32),
                            1, WF_OPERANDS (found, in[1], addend)))
      = adds;
  *wf_ir_guard (wf_ir_emit (&at, cas->opcode, 1,
                            WF_OPERANDS (found, in[1], in[2], in[3])))
      = swaps;

  struct wf_ir_operand added = WF_VALUE (&at, "or", WF_IR_PRED, large, zero);
  wf_ir_replace (body, cas, found);
  return added;
}

static void
rewrite (struct wf_ir_body *body, const struct wf_sum_loop *sum)
{
  struct wf_ir_cursor at = wf_ir_before (body, sum->cas);
  wf_ir_type type = sum->add->opcode->type;
  wf_ir_type bits = wf_ir_as (WF_IR_BITS, type);
  bool integer = wf_ir_kind (type) != WF_IR_FLOAT;
  struct wf_ir_operand addend = WF_VALUE (&at, "mov", type, sum->addend);
  struct wf_ir_operand added = { .kind = WF_IR_NONE };

  if (wf_ir_op (sum->add) == WF_IR_SUB)
    addend = WF_VALUE (&at, "neg",
                       integer ? wf_ir_as (WF_IR_SIGNED, type) : type, addend);
  if (integer)
    type = wf_ir_as (WF_IR_UNSIGNED, type);
  if (type == WF_IR_F32)
    added = add_float (body, sum->cas, addend);
  else
    {
      struct wf_ir_operand found = wf_ir_emit_value (
          &at, atomic_like (body->ir, sum->cas, "add", type),
          WF_OPERANDS (sum->cas->operands[1], addend));

      *wf_ir_guard (found.reg->def) = *wf_ir_guard (sum->cas);
      wf_ir_replace (body, sum->cas, found);
    }

  at = wf_ir_before (body, sum->test);
  struct wf_ir_operand guess
      = added.kind ? WF_VALUE (&at, "selp", bits, sum->found, sum->guess, added)
                   : WF_VALUE (&at, "mov", bits, sum->found);
  struct wf_ir_operand new = WF_VALUE (&at, "add", type, guess, addend);
  for (size_t i = 0; i < sum->copy_count; i++)
    wf_ir_emit_move (&at, sum->copies[i].reg,
                     sum->copies[i].is_new ? new : guess);
}

static void
leave (struct sum_outcome *outcome, enum wf_pass_reason reason,
       struct wf_source_line source)
{
  if (!outcome->remark.reason)
    outcome->remark = (struct wf_remark){ .reason = reason, .source = source };
}

static void
rewrite_function (const struct wf_pass_run *run, struct wf_ir_symbol *function,
                  struct sum_outcome *outcome)
{
  const struct wf_ir_body *old
      = function->edited ? function->edited : wf_ir_body (function);
  struct wf_ir_body *body = old ? wf_ir_copy (old, &run->ir->work) : NULL;
  const struct wf_ir_insn *culprit;
  struct wf_sum_loop sum;

  if (!body)
    {
      outcome->remark.reason = WF_REASON_NOT_UNDERSTOOD;
      return;
    }
  wf_cfg_analyze (body);
  WF_EACH_IN_ORDER (block, body)
    WF_EACH_INSN (insn, block)
      if (!wf_is_cas (insn) || !block->loop)
        continue;
      else if (!wf_match_sum_loop (insn, &sum))
        leave (outcome, WF_REASON_NOT_A_SUM,
               wf_ir_source (function, insn->location));
      else if (!wf_adds_atomically (function->object, run->target,
                                    sum.add->opcode->type))
        leave (outcome, WF_REASON_NO_DOUBLE_ATOMIC,
               wf_ir_source (function, insn->location));
      else
        {
          outcome->double_sums += sum.add->opcode->type == WF_IR_F64;
          rewrite (body, &sum);
          outcome->sums++;
          break;
        }

  if (outcome->sums && wf_ir_verify (body, &culprit))
    *outcome
        = (struct sum_outcome){ .remark.reason = WF_REASON_NOT_UNDERSTOOD };
  if (outcome->sums)
    function->edited = body;
  if (outcome->double_sums && function->object->least_target < 60)
    function->object->least_target = 60;
}

static bool
has_cas (const struct wf_ir_symbol *function)
{
  if (!function->edited)
    return function->object->is_program && function->text.length
           && memmem (function->text.text, function->text.length, ".cas.", 5);
  WF_EACH_BLOCK (block, function->edited)
    WF_EACH_INSN (insn, block)
      if (wf_is_cas (insn))
        return true;
  return false;
}

/* Give each kernel the OUTCOMES of the functions that it leads to.  */

static void
tell_kernels (struct wf_pass_run *run, const struct sum_outcome *outcomes)
{
  struct wf_reach reach = wf_reach_start (run->ir);

  for (size_t i = 0; i < run->kernel_count; i++)
    {
      struct wf_pass_kernel *kernel = &run->kernels[i];
      struct wf_remark *remark = &kernel->remarks[WF_PASS_SUMS];

      memset (reach.reached, 0, run->ir->symbol_count);
      reach.count = 0;
      wf_reach_add (&reach, wf_pass_entry (run, kernel));
      for (size_t k = 0; k < reach.count; k++)
        {
          const struct sum_outcome *outcome = &outcomes[reach.found[k]->id];

          kernel->sums += outcome->sums;
          kernel->double_sums += outcome->double_sums;
          if (!remark->reason)
            *remark = outcome->remark;
        }
      if (kernel->sums)
        *remark = (struct wf_remark){ .applied = true };
    }
}

void
wf_pass_sums (struct wf_pass_run *run)
{
  struct wf_ir *ir = run->ir;
  struct sum_outcome *outcomes
      = WF_NEW (&ir->work, struct sum_outcome, ir->symbol_count);
  bool any = false;

  for (size_t i = 0; i < ir->symbol_count; i++)
    if (ir->symbols[i]->kind == WF_IR_FUNCTION && has_cas (ir->symbols[i]))
      {
        rewrite_function (run, ir->symbols[i], &outcomes[i]);
        any = true;
      }
  if (any)
    tell_kernels (run, outcomes);
}
