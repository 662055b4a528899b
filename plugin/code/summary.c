/* What each function shows, and a kernel with all the functions that it calls.
 */

#include "code/index.h"
#include "code/sums.h"

#include "support/array.h"

#define COUNT(array) (sizeof (array) / sizeof *(array))

/* The functions of the device's OpenMP runtime that matter here, by how their
   names begin.  The first row that matches counts, so the last three stand for
   all those that might do anything.  */

static const struct
{
  const char *prefix;
  uint32_t traits, levels;
} runtime[] = {
  { "GOMP_parallel", WF_TRAIT_SEES_THREADS, WARPFIT_LEVEL_WORKER },
  { "GOMP_teams", 0, WARPFIT_LEVEL_GANG },
  { "GOMP_loop_", WF_TRAIT_SEES_THREADS | WF_TRAIT_SHARES, 0 },
  { "omp_get_thread_num", WF_TRAIT_SHARES, 0 },
  { "omp_get_team_num", WF_TRAIT_DISTRIBUTES, 0 },
  { "omp_get_num_threads", 0, 0 },
  { "omp_get_num_teams", 0, 0 },
  { "omp_get_device_num", 0, 0 },
  { "omp_get_wtime", 0, 0 },
  { "omp_is_initial_device", 0, 0 },
  { "GOMP_atomic_", 0, 0 },
  { "GOMP_", WF_TRAIT_SEES_THREADS, 0 },
  { "gomp_", WF_TRAIT_SEES_THREADS, 0 },
  { "omp_", WF_TRAIT_SEES_THREADS, 0 },
};

struct summarizer
{
  struct wf_code *code;
  struct wf_code_function *function;
  struct wf_flow *flow;
  size_t call_room;
};

/* The function is left with FINISH by each rewrite before NEEDED, and with a
   native atomic by the others.  */

static void
note_finish (struct wf_code_facts *facts, enum wf_finish finish,
             enum wf_rewrite needed)
{
  for (enum wf_rewrite i = 0; i < WF_REWRITES; i++)
    {
      enum wf_finish left = i < needed ? finish : WF_FINISH_ATOMIC;

      if (left > facts->finish[i])
        facts->finish[i] = left;
    }
}

/* Return whether the swap at AT stores a minimum, a maximum, an 'and' or an
   'or'.  Those seldom change the variable, so the swap is seldom tried again.
   Beside other arithmetic, an 'and' is only a mask.  */

static bool
seldom_changes (const struct wf_flow *flow, uint32_t at)
{
  uint32_t start = flow->blocks[flow->body.insns[at].block].start;
  bool logical = false, arithmetic = false;

  while (at-- > start && flow->body.insns[at].op != WF_INSN_SWAP)
    {
      enum wf_insn_op op = flow->body.insns[at].op;

      if (op == WF_INSN_MIN || op == WF_INSN_MAX || op == WF_INSN_SELECT)
        return true;
      if (op == WF_INSN_AND || op == WF_INSN_OR)
        logical = true;
      else if (op > WF_INSN_CVT && op < WF_INSN_LOAD && op != WF_INSN_NE)
        arithmetic = true;
    }
  return logical && !arithmetic;
}

/* An atomic is a finish if it is on global memory and not in a loop, so that
   each gang does it once.  */

static void
note_atomic (struct summarizer *summarizer, uint32_t at)
{
  struct wf_code_facts *facts = &summarizer->function->facts;
  struct wf_flow *flow = summarizer->flow;
  const struct wf_insn *insn = &flow->body.insns[at];
  struct wf_cas_loop sum;
  bool is_sum = wf_sum_match (flow, at, &sum);
  enum wf_rewrite needed
      = is_sum ? wf_sum_needs (&sum, summarizer->function->doubles)
               : WF_REWRITES;

  for (enum wf_rewrite i = needed; i < WF_REWRITES; i++)
    facts->rewritten[i]++;
  if (flow->blocks[insn->block].depth || insn->shared
      || wf_operand_holds (&flow->body, &insn->operands[1]) & WF_HOLDS_SHARED)
    return;

  if (insn->op == WF_INSN_ATOMIC)
    note_finish (facts, WF_FINISH_ATOMIC, WF_REWRITES);
  else if (insn->operands[1].name == WF_NAME_REDUCTION_LOCK)
    note_finish (facts, WF_FINISH_LOCK, WF_REWRITES);
  else
    {
      note_finish (facts, WF_FINISH_SWAP_LOOP, needed);
      if (is_sum)
        facts->traits
            |= wf_sum_is_double (&sum) ? WF_TRAIT_DOUBLE_SUM : WF_TRAIT_SUM;
      else if (!seldom_changes (flow, at))
        facts->traits |= WF_TRAIT_SLOW_SWAP;
    }
}

/* INSN is a call or a move.  Note the function that it names, if any.  */

static void
note_callee (struct summarizer *summarizer, const struct wf_insn *insn)
{
  struct wf_code_function *function = summarizer->function;
  const struct wf_flow *flow = summarizer->flow;
  bool in_loop = flow->blocks[insn->block].depth != 0;

  if (insn->operands[1].name == WF_NO_INDEX)
    return;

  struct wf_span name = flow->body.names[insn->operands[1].name].text;
  if (wf_span_starts (name, "%"))
    {
      if (insn->op == WF_INSN_CALL)
        function->facts.traits |= WF_TRAIT_SEES_THREADS;
      return;
    }

  struct wf_code_function *callee = wf_code_lookup (summarizer->code, name);
  if (callee)
    {
      if (wf_array_reserve (&function->calls, &summarizer->call_room,
                            function->call_count + 1, sizeof *function->calls))
        function->calls[function->call_count++]
            = (struct wf_code_call){ callee, in_loop };
      else
        function->facts.traits |= WF_TRAIT_UNREAD;
      return;
    }

  if (wf_span_is (name, "GOMP_atomic_start") && !in_loop)
    note_finish (&function->facts, WF_FINISH_LOCK, WF_REWRITES);
  for (size_t i = 0; i < COUNT (runtime); i++)
    if (wf_span_starts (name, runtime[i].prefix))
      {
        function->facts.traits |= runtime[i].traits;
        function->facts.levels |= runtime[i].levels;
        break;
      }
}

/* Without -O, a function begins by storing its parameter in its frame.  */

static bool
is_unoptimized (struct wf_flow *flow)
{
  const struct wf_body *body = &flow->body;

  for (uint32_t i = 0; i < flow->blocks[0].end; i++)
    if (body->insns[i].op == WF_INSN_STORE
        && body->insns[i].operands[0].name == WF_NAME_FRAME)
      {
        struct wf_expression value = { .count = 0 };

        return wf_expression_trace (&value, flow, &body->insns[i].operands[1],
                                    i)
                   == 0
               && value.terms[0].op == WF_INSN_ARGUMENTS;
      }
  return false;
}

/* Return whether INSN is the quotient of a division, however GCC does that.  */

static bool
divides (const struct wf_insn *insn)
{
  return !(insn->type & WF_INSN_FLOAT)
         && (insn->op == WF_INSN_DIV || insn->op == WF_INSN_MUL_HIGH
             || insn->op == WF_INSN_SHR);
}

/* Return whether FLOW's threads take chunks in turn, as with schedule(static,
   N).  Its outermost loop then reads their number, and has a loop inside.  */

static bool
takes_chunks (struct wf_flow *flow)
{
  const struct wf_body *body = &flow->body;
  uint32_t threads = WF_NO_INDEX;
  bool read = false, nested = false;

  for (uint32_t i = 1; i < body->count; i++)
    if (wf_insn_calls (body, &body->insns[i - 1], "omp_get_num_threads"))
      threads = wf_insn_result (&body->insns[i]);
  for (uint32_t i = 0; threads != WF_NO_INDEX && i < body->count; i++)
    {
      uint32_t depth = flow->blocks[body->insns[i].block].depth;

      nested |= depth > 1;
      for (size_t j = 1; depth == 1 && j < WF_INSN_OPERANDS; j++)
        read |= body->insns[i].operands[j].name == threads;
    }
  return read && nested;
}

/* The threads of a collapsed OpenMP nest share out one index.  Each divides the
   first value of a chunk to start the indices of the nest.  A quotient that
   only counts iterations does not grow with the thread's number, since it comes
   from the difference of two values that do.  */

static bool
splits_index (struct wf_flow *flow)
{
  enum
  {
    INDEX = 1, /* It grows with the number of the thread or the team.  */
    IN_LOOP = 2
  };
  const struct wf_body *body = &flow->body;
  uint8_t *marks = calloc (body->name_count, sizeof *marks);
  uint32_t chunk_depth = takes_chunks (flow);
  bool splits = false;

  if (!marks)
    return false;

  /* What GCC peels off a loop uses the loop's own registers.  */
  for (uint32_t i = 0; i < body->count; i++)
    if (divides (&body->insns[i])
        && flow->blocks[body->insns[i].block].depth > chunk_depth
        && wf_insn_result (&body->insns[i]) != WF_NO_INDEX)
      marks[wf_insn_result (&body->insns[i])] = IN_LOOP;

  for (uint32_t b = 0; b < flow->order_count; b++)
    for (uint32_t i = flow->blocks[flow->order[b]].start;
         i < flow->blocks[flow->order[b]].end; i++)
      {
        const struct wf_insn *insn = &body->insns[i];
        uint32_t result = wf_insn_result (insn);
        unsigned inputs = 0;

        if (result == WF_NO_INDEX)
          continue;
        for (size_t j = 1; j < WF_INSN_OPERANDS; j++)
          inputs += insn->operands[j].name != WF_NO_INDEX
                    && marks[insn->operands[j].name] & INDEX;
        splits |= inputs && divides (insn) && !(marks[result] & IN_LOOP);
        marks[result] &= IN_LOOP;
        if (wf_insn_calls (body, insn, "omp_get_thread_num")
            || wf_insn_calls (body, insn, "omp_get_team_num")
            || (inputs == 1 && insn->op < WF_INSN_EQ && insn->op != WF_INSN_NOT)
            || (inputs == 1 && insn->op == WF_INSN_MAD))
          marks[result] |= INDEX;
      }
  free (marks);
  return splits;
}

/* Return whether INSN stores in a loop to a computed address in the frame.  A
   scalar there is at a constant offset from the frame's own register.  */

static bool
fills_private_array (const struct wf_flow *flow, const struct wf_insn *insn)
{
  const struct wf_insn_operand *address = &insn->operands[0];

  return insn->op == WF_INSN_STORE && flow->blocks[insn->block].depth
         && address->name != WF_NAME_FRAME
         && wf_operand_holds (&flow->body, address) & WF_HOLDS_FRAME;
}

/* GCC gives a region's return the line of its directive.  */

static struct wf_source_line
directive_line (const struct summarizer *summarizer)
{
  const struct wf_body *body = &summarizer->flow->body;
  const struct wf_insn *first = NULL, *last = NULL;

  for (uint32_t i = 0; i < body->count; i++)
    if (body->insns[i].line)
      {
        first = first ? first : &body->insns[i];
        if (wf_span_starts (body->insns[i].opcode, "ret"))
          last = &body->insns[i];
      }
  if (!last || (first->file == last->file && first->line < last->line))
    last = first;
  return last ? wf_code_line (summarizer->code, summarizer->function, last)
              : (struct wf_source_line){ NULL, 0 };
}

static void
summarize (struct summarizer *summarizer)
{
  struct wf_code_facts *facts = &summarizer->function->facts;
  struct wf_flow *flow = summarizer->flow;

  for (uint32_t i = 0; i < flow->body.count; i++)
    {
      const struct wf_insn *insn = &flow->body.insns[i];

      if (flow->blocks[insn->block].depth)
        facts->traits |= WF_TRAIT_LOOP;
      if (fills_private_array (flow, insn))
        facts->traits |= WF_TRAIT_PRIVATE_ARRAY;
      if (insn->op == WF_INSN_SWAP || insn->op == WF_INSN_ATOMIC)
        note_atomic (summarizer, i);
      else if (insn->op == WF_INSN_CALL || insn->op == WF_INSN_MOV)
        note_callee (summarizer, insn);
      else if (insn->op == WF_INSN_FORKED)
        facts->levels |= (uint32_t) insn->operands[0].value
                         & (WARPFIT_LEVEL_WORKER | WARPFIT_LEVEL_VECTOR);

      /* Each lane of a simd construct gets a stack of its own.  */
      if (insn->operands[1].name == WF_NAME_SIMT_STACK)
        facts->levels |= WARPFIT_LEVEL_VECTOR;
      else if (insn->operands[1].name == WF_NAME_CTAID)
        facts->levels |= WARPFIT_LEVEL_GANG;
      else if (insn->operands[1].name == WF_NAME_GANG_PRIVATE)
        facts->traits |= WF_TRAIT_GANG_PRIVATE;
    }

  if (is_unoptimized (flow))
    facts->traits |= WF_TRAIT_UNOPTIMIZED;
  if (facts->traits & (WF_TRAIT_SHARES | WF_TRAIT_DISTRIBUTES)
      && splits_index (flow))
    facts->traits |= WF_TRAIT_COLLAPSE;
  summarizer->function->source = directive_line (summarizer);
}

void
wf_code_summarize (struct wf_code *code, struct wf_code_function *function,
                   struct wf_flow *flow)
{
  struct wf_flow own;
  struct summarizer summarizer = { code, function, flow ? flow : &own, 0 };

  if (function->summarized)
    return;
  function->summarized = true;
  if (flow || wf_flow_read (function->text, &own))
    summarize (&summarizer);
  else
    function->facts.traits = WF_TRAIT_UNREAD;
  if (!flow)
    wf_flow_free (&own);
}

/* Chain from ROOT all the functions that it calls, and mark those that it calls
   only in loops.  */

static void
chain_callees (struct wf_code *code, struct wf_code_function *root)
{
  struct wf_code_function *last = root, *pending = root;

  root->visit = ++code->visit;
  root->next = root->next_pending = NULL;
  root->in_loop = false;
  for (struct wf_code_function *caller = root; caller; caller = caller->next)
    {
      wf_code_summarize (code, caller, NULL);
      for (size_t i = 0; i < caller->call_count; i++)
        if (caller->calls[i].callee->visit != code->visit)
          {
            last = last->next = caller->calls[i].callee;
            last->visit = code->visit;
            last->next = NULL;
            last->in_loop = true;
          }
    }

  while (pending)
    {
      struct wf_code_function *caller = pending;

      pending = caller->next_pending;
      for (size_t i = 0; i < caller->call_count; i++)
        if (!caller->calls[i].in_loop && caller->calls[i].callee->in_loop)
          {
            caller->calls[i].callee->in_loop = false;
            caller->calls[i].callee->next_pending = pending;
            pending = caller->calls[i].callee;
          }
    }
}

struct wf_code_facts
wf_code_reach (struct wf_code *code, struct wf_code_function *root)
{
  const uint32_t finishes
      = WF_TRAIT_SLOW_SWAP | WF_TRAIT_SUM | WF_TRAIT_DOUBLE_SUM;
  struct wf_code_facts all = { .traits = 0 };

  chain_callees (code, root);
  for (const struct wf_code_function *f = root; f; f = f->next)
    {
      all.traits |= f->facts.traits & ~(f->in_loop ? finishes : 0);
      all.levels |= f->facts.levels;
      for (size_t i = 0; i < WF_REWRITES; i++)
        {
          all.rewritten[i] += f->facts.rewritten[i];
          if (!f->in_loop && f->facts.finish[i] > all.finish[i])
            all.finish[i] = f->facts.finish[i];
        }
    }
  return all;
}

/* The region of a combined OpenMP construct may have no line at all.  Its loop
   is then in the first function that it names.  */

struct wf_source_line
wf_code_directive (const struct wf_code_function *region)
{
  while (!region->source.file && region->next)
    region = region->next;
  return region->source;
}
