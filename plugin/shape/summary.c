/* What each of the program's functions shows.  */

#include "shape/summary.h"

#include "support/array.h"
#include "support/text.h"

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

/* Return the trait of the atomic INSN.  It is an epilogue if it is on global
   memory and not in a loop, so that each gang does it once.  */

static uint32_t
epilogue_trait (const struct wf_view *view, const struct wf_ir_insn *insn)
{
  if (wf_view_depth (view, insn) || insn->opcode->space == WF_PTX_SHARED
      || insn->flags & WF_VIEW_SHARED)
    return 0;
  if (!wf_is_cas (insn))
    return WF_TRAIT_ATOMIC;
  return wf_is_named (&insn->operands[1], "__reduction_lock")
             ? WF_TRAIT_OPENACC_LOCK
             : WF_TRAIT_CAS_LOOP;
}

/* INSN calls FUNCTION, or takes its address.  */

static void
note_function (struct wf_summary *summary, const struct wf_view *view,
               const struct wf_ir_insn *insn, struct wf_ir_symbol *function)
{
  struct wf_ir_symbol *defined = wf_ir_definition (function);
  bool straight = !wf_view_depth (view, insn);

  if (defined && defined->object->is_program)
    {
      if (!straight)
        return;
      wf_arena_reserve (&view->body->ir->arena, &summary->straight,
                        &summary->straight_room, summary->straight_count + 1,
                        sizeof (void *));
      summary->straight[summary->straight_count++] = defined;
      return;
    }
  if (straight && strcmp (function->name, "GOMP_atomic_start") == 0)
    summary->traits |= WF_TRAIT_LOCK;
  for (size_t i = 0; i < WF_COUNT (runtime); i++)
    if (wf_starts_with (function->name, runtime[i].prefix))
      {
        summary->traits |= runtime[i].traits;
        summary->levels |= runtime[i].levels;
        break;
      }
}

static void
note_insn (struct wf_summary *summary, const struct wf_view *view,
           const struct wf_ir_insn *insn)
{
  const struct wf_ir_operand *input = &insn->operands[insn->results];
  enum wf_ir_op op = wf_ir_op (insn);

  if (wf_is_named (input, "__gang_private_shared"))
    summary->traits |= WF_TRAIT_GANG_PRIVATE;

  /* A scalar in the frame is at a constant offset from the frame's own
     register.  */
  if (op == WF_IR_ST && wf_view_depth (view, insn)
      && insn->flags & WF_VIEW_FRAME && !wf_is_named (input, "%frame"))
    summary->traits |= WF_TRAIT_PRIVATE_ARRAY;
  else if (op == WF_IR_ATOM || op == WF_IR_RED)
    summary->traits |= epilogue_trait (view, insn);
  else if (op == WF_IR_FORKED)
    summary->levels |= (uint32_t) input->bits
                       & (WARPFIT_LEVEL_WORKER | WARPFIT_LEVEL_VECTOR);
  else if (op == WF_IR_CALL && input->kind != WF_IR_SYMBOL)
    summary->traits |= WF_TRAIT_SEES_THREADS;
  else if (op > WF_IR_CVTA && op != WF_IR_CALL)
    return;
  else if (input->kind == WF_IR_SYMBOL && input->symbol->kind != WF_IR_VARIABLE)
    note_function (summary, view, insn, input->symbol);
  else if (input->kind == WF_IR_SPECIAL && input->special == WF_IR_CTAID_X)
    summary->levels |= WARPFIT_LEVEL_GANG;
  else if (wf_is_named (input, "%simtstack_ar"))
    summary->levels |= WARPFIT_LEVEL_VECTOR; /* A stack for each simd lane.  */
}

/* Without -O, a function begins by storing its parameter in its frame.  */

static bool
is_unoptimized (const struct wf_ir_body *body)
{
  WF_EACH_IN_ORDER (block, body)
    {
      WF_EACH_INSN (insn, block)
        if (wf_ir_op (insn) == WF_IR_ST
            && wf_is_named (insn->operands, "%frame"))
          {
            const struct wf_ir_insn *load
                = wf_def_by (wf_copied_from (&insn->operands[1]), WF_IR_LD);

            return load && wf_is_named (&load->operands[1], "%in_ar0");
          }
      if (wf_ir_successor_count (block) != 1)
        break;
    }
  return false;
}

/* Return whether INSN is the quotient of a division, however GCC does that.  */

static bool
divides (const struct wf_ir_insn *insn)
{
  return wf_ir_kind (insn->opcode->type) != WF_IR_FLOAT && wf_result (insn)
         && (wf_ir_op (insn) == WF_IR_DIV || wf_ir_op (insn) == WF_IR_SHR
             || insn->opcode->modifiers & WF_IR_HIGH);
}

/* Return whether INSN takes the result of a call of NAME.  */

static bool
takes_result_of (const struct wf_ir_insn *insn, const char *name)
{
  return wf_result (insn) && insn->previous
         && wf_ir_calls (insn->previous, name);
}

/* Return whether VIEW's threads take chunks in turn, as with schedule(static,
   N).  Its outermost loop then reads their number, and has a loop inside.  */

static bool
takes_chunks (const struct wf_view *view)
{
  const struct wf_ir_reg *threads = NULL;
  bool read = false, nested = false;

  WF_EACH_BLOCK (block, view->body)
    WF_EACH_INSN (insn, block)
      if (takes_result_of (insn, "omp_get_num_threads"))
        threads = wf_result (insn);
  WF_EACH_BLOCK (block, view->body)
    {
      nested |= view->depths[block->id] > 1;
      if (view->depths[block->id] == 1)
        WF_EACH_INSN (insn, block)
          WF_EACH_INPUT (input, insn)
            read |= input->kind == WF_IR_REGISTER && input->reg == threads;
    }
  return read && nested;
}

/* The threads of a collapsed OpenMP nest share out one index.  Each divides the
   first value of a chunk to start the indices of the nest.  A quotient that
   only counts iterations does not grow with the thread's number, since it comes
   from the difference of two values that do.  */

static bool
splits_index (const struct wf_view *view)
{
  enum
  {
    INDEX = 1, /* It grows with the number of the thread or the team.  */
    IN_LOOP = 2
  };
  struct wf_ir_body *body = view->body;
  uint8_t *marks = WF_NEW (body->arena, uint8_t, body->reg_ids);
  uint32_t chunk_depth = takes_chunks (view);

  /* What GCC peels off a loop uses the loop's own registers.  */
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (divides (insn) && wf_view_depth (view, insn) > chunk_depth)
        marks[wf_result (insn)->id] = IN_LOOP;

  WF_EACH_IN_ORDER (block, body)
    WF_EACH_INSN (insn, block)
      {
        if (!wf_result (insn))
          continue;

        uint8_t *mark = &marks[wf_result (insn)->id];
        unsigned inputs = 0;
        WF_EACH_INPUT (input, insn)
          inputs += wf_marks (marks, input) & INDEX;
        if (inputs && divides (insn) && !(*mark & IN_LOOP))
          return true;
        *mark &= IN_LOOP;
        if (takes_result_of (insn, "omp_get_thread_num")
            || takes_result_of (insn, "omp_get_team_num")
            || (inputs == 1 && wf_ir_op (insn) <= WF_IR_SHR
                && wf_ir_op (insn) != WF_IR_NOT))
          *mark |= INDEX;
      }
  return false;
}

/* GCC gives a region's return the line of its directive.  */

static struct wf_source_line
directive_line (const struct wf_ir_body *body)
{
  struct wf_ir_location first = { 0 }, last = { 0 };

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      {
        if (!first.line)
          first = insn->location;
        if (block->rank && wf_ir_op (insn) == WF_IR_RET)
          last = insn->location;
      }
  return wf_ir_source (
      body->function,
      !last.line || (first.file == last.file && first.line < last.line) ? first
                                                                        : last);
}

static void
summarize_view (struct wf_summary *summary, const struct wf_view *view)
{
  summary->traits = view->body->irreducible ? WF_TRAIT_LOOP : 0;
  WF_EACH_IN_ORDER (block, view->body)
    {
      if (view->depths[block->id])
        summary->traits |= WF_TRAIT_LOOP;
      WF_EACH_INSN (insn, block)
        note_insn (summary, view, insn);
    }
  if (is_unoptimized (view->body))
    summary->traits |= WF_TRAIT_UNOPTIMIZED;
  if (summary->traits & (WF_TRAIT_SHARES | WF_TRAIT_DISTRIBUTES)
      && splits_index (view))
    summary->traits |= WF_TRAIT_COLLAPSE;
  summary->source = directive_line (view->body);
}

struct wf_summary *
wf_summarize (struct wf_code *code, struct wf_ir_symbol *function,
              const struct wf_view *view)
{
  struct wf_view own;

  if (code->summaries[function->id])
    return code->summaries[function->id];

  struct wf_summary *summary = WF_NEW (&code->ir->arena, struct wf_summary, 1);
  if (view || wf_view_open (code, function, &own))
    summarize_view (summary, view ? view : &own);
  else
    summary->traits = WF_TRAIT_UNREAD;
  return code->summaries[function->id] = summary;
}

struct wf_ir_symbol *
wf_region_of (struct wf_ir_symbol *kernel)
{
  const char *name
      = wf_arena_print (&kernel->object->ir->work, "%s$impl", kernel->name);
  struct wf_ir_symbol *region = wf_ir_lookup (
      kernel->object, (struct wf_ptx_span){ name, strlen (name) });

  return region && region->kind == WF_IR_FUNCTION && region->defined ? region
                                                                     : kernel;
}

struct wf_reach
wf_region_functions (struct wf_ir_symbol *region)
{
  struct wf_reach reach = wf_reach_start (region->object->ir);

  reach.program_functions = true;
  wf_reach_add (&reach, region);
  return reach;
}

/* Return the epilogues of REGION, and of what it calls outside any loop.  The
   COUNT functions that it leads to have been summarized.  */

static uint32_t
straight_epilogues (struct wf_code *code, struct wf_ir_symbol *region,
                    size_t count)
{
  struct wf_arena *arena = &code->ir->work;
  struct wf_summary **list = WF_NEW (arena, struct wf_summary *, count);
  bool *listed = WF_NEW (arena, bool, code->ir->written);
  uint32_t traits = 0;
  size_t end = 0;

  listed[region->id] = true;
  list[end++] = code->summaries[region->id];
  for (size_t i = 0; i < end; i++)
    {
      traits |= list[i]->traits;
      for (size_t k = 0; k < list[i]->straight_count && end < count; k++)
        {
          uint32_t id = list[i]->straight[k]->id;

          if (!listed[id] && code->summaries[id])
            list[end++] = code->summaries[id];
          listed[id] = true;
        }
    }
  return traits & WF_TRAITS_OF_EPILOGUE;
}

/* The region of a combined OpenMP construct may have no line at all.  Its loop
   is then in the first function that it names.  */

struct wf_summary
wf_summarize_region (struct wf_code *code, const struct wf_reach *functions)
{
  struct wf_summary all = { 0 };

  for (size_t i = 0; i < functions->count; i++)
    {
      const struct wf_summary *summary
          = wf_summarize (code, functions->found[i], NULL);

      all.traits |= summary->traits & ~(uint32_t) WF_TRAITS_OF_EPILOGUE;
      all.levels |= summary->levels;
      if (!all.source.file)
        all.source = summary->source;
    }
  all.traits
      |= straight_epilogues (code, functions->found[0], functions->count);
  return all;
}
