/* Reading the functions of a kernel.  GCC's entry starts the runtime, which
   calls the kernel's "$impl" with the block of arguments.  That runs one team
   after another while GOMP_teams4 says so, and gives GOMP_parallel the function
   of each parallel region, with a record of the variables that it shares.  */

#include "analysis/call-graph.h"
#include "passes/spmd/spmd.h"

bool
wf_spmd_is_argument (const struct wf_ir_operand *operand, uint64_t *offset)
{
  const struct wf_ir_insn *def
      = wf_def_by (wf_base (operand, offset), WF_IR_LD);

  return def && def->opcode->space == WF_PTX_PARAM;
}

enum
{
  MAX_RECORD = 1 << 16
};

/* Return the bytes of the argument's record that INSN accesses from *OFFSET on,
   or zero.  */

static uint64_t
field_size (const struct wf_ir_insn *insn, uint64_t *offset)
{
  return wf_ir_address (insn) && insn->opcode->space == WF_PTX_GENERIC
                 && wf_spmd_is_argument (wf_ir_address (insn), offset)
                 && *offset < MAX_RECORD
             ? (uint64_t) wf_ir_bytes (insn->opcode->type)
                   * insn->opcode->vector
             : 0;
}

/* Return, for each byte of the record, whether BODY writes it.  Return null if
   BODY does more with the record's address than access its fields.  */

static bool *
find_written (struct wf_ir_body *body, uint64_t *size)
{
  uint64_t offset, unused;

  *size = 0;
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      {
        uint64_t bytes = field_size (insn, &offset);

        if (bytes && offset + bytes > *size)
          *size = offset + bytes;
        WF_EACH_INPUT (input, insn)
          if (input->kind == WF_IR_REGISTER && input->reg->type == WF_IR_B64
              && !(bytes && input->address)
              && wf_spmd_is_argument (input, &unused)
              && !(insn->results == 1
                   && wf_spmd_is_argument (insn->operands, &unused)))
            return NULL;
      }

  bool *written = WF_NEW (body->arena, bool, *size);
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_ir_op (insn) != WF_IR_LD && (unused = field_size (insn, &offset)))
        memset (written + offset, true, unused);
  return written;
}

/* The record is GCC's own, and no pointer of the program's leads into it.  So a
   field that the region never writes can be loaded once, at its start.  */

static void
load_fields_first (struct wf_ir_body *body)
{
  uint64_t size, offset;
  const bool *written = find_written (body, &size);
  struct wf_ir_insn **loads = WF_NEW (body->arena, struct wf_ir_insn *, size);
  struct wf_ir_cursor at = wf_ir_start (body, body->first);

  if (!written || !size)
    return;

  struct wf_ir_operand record = WF_VALUE (
      &at, "ld.param", WF_IR_U64, wf_ir_at (wf_ir_name (body->symbols[0]), 0));
  struct wf_ir_insn *last = wf_def (&record);
  bool shared = false;
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      {
        uint64_t bytes = wf_ir_op (insn) == WF_IR_LD && !wf_has_effect (insn)
                                 && !wf_ir_is_guarded (insn)
                             ? field_size (insn, &offset)
                             : 0;

        if (!bytes || memchr (written + offset, true, bytes))
          continue;

        const struct wf_ir_insn *same = loads[offset];
        if (same && same->opcode == insn->opcode && insn->results == 1
            && same->operands[0].kind == WF_IR_REGISTER
            && insn->operands[0].kind == WF_IR_REGISTER
            && same->operands[0].reg->type == insn->operands[0].reg->type)
          {
            wf_ir_replace (body, insn, same->operands[0]);
            shared = true;
            continue;
          }
        at = wf_ir_after (body, last);
        if (at.before != insn)
          {
            wf_ir_remove (insn);
            wf_ir_insert (&at, insn);
          }
        *wf_ir_address (insn) = wf_ir_at (record, offset);
        last = loads[offset] = insn;
      }
  if (shared)
    wf_fold (body);
}

static void
flag_all (struct wf_ir_block *block, uint8_t flag)
{
  WF_EACH_INSN (insn, block)
    insn->flags |= flag;
}

/* CLAUSE is a thread_limit or a num_threads, or zero for neither.  */

static void
note_bound (struct wf_spmd_kernel *kernel, const struct wf_ir_operand *clause)
{
  uint64_t bound;

  if (!wf_constant (clause, &bound) || bound > INT32_MAX)
    bound = 1;
  if (bound && (!kernel->thread_bound || bound < kernel->thread_bound))
    kernel->thread_bound = (uint32_t) bound;
}

static bool
is_teams_call (const struct wf_ir_insn *insn)
{
  return wf_ir_calls (insn, "GOMP_teams4") && insn->results == 1
         && insn->count == 6;
}

/* Flag what can run after CALL.  */

static void
flag_team (struct wf_ir_body *body, struct wf_ir_insn *call)
{
  const bool *reached = wf_cfg_reach (body, call->block);

  WF_EACH_BLOCK (block, body)
    if (reached[block->id] && (block != call->block || block->loop))
      flag_all (block, WF_SPMD_IN_TEAM);
  for (; call; call = call->next)
    call->flags |= WF_SPMD_IN_TEAM;
}

/* With no num_teams clause each block runs one team: GOMP_teams4 is true only
   the first time, as its last argument is.  GCC may have several copies of the
   loop that calls it.  */

static void
run_one_team (struct wf_spmd *spmd, struct wf_spmd_kernel *kernel)
{
  struct wf_ir_body *body = kernel->teams.body;
  struct wf_ir_block **loops = NULL;
  size_t count = 0, room = 0;
  bool any = false;
  uint64_t first;

  WF_EACH_IN_ORDER (block, body)
    WF_EACH_INSN (insn, block)
      if (is_teams_call (insn))
        {
          if (!wf_is_number (&insn->operands[2], 0)
              || !wf_is_number (&insn->operands[3], 0))
            wf_spmd_refuse (spmd, body, insn, WF_REASON_NUM_TEAMS);
          if (block->loop && !wf_constant (&insn->operands[5], &first))
            {
              wf_arena_reserve (body->arena, &loops, &room, count + 1,
                                sizeof (void *));
              loops[count++] = block->loop;
            }
          any = true;
          note_bound (kernel, &insn->operands[4]);
          flag_team (body, insn);
          wf_ir_replace (body, insn, insn->operands[5]);
        }
  if (!any)
    wf_spmd_refuse (spmd, body, body->first->last, WF_REASON_NO_TEAMS);
  while (count)
    wf_peel (body, loops[--count]);
  wf_simplify (body);
}

static void
read_region (struct wf_spmd *spmd, struct wf_ir_symbol *function,
             struct wf_spmd_region *region)
{
  wf_spmd_strip (spmd, function, region);

  struct wf_ir_body *body = region->body;
  if (body->result_count || body->parameter_count != 1)
    wf_spmd_refuse (spmd, body, NULL, WF_REASON_NOT_UNDERSTOOD);
  load_fields_first (body);
}

/* Return the index of the parallel region that CALL, of GOMP_parallel, runs. */

static size_t
find_parallel (struct wf_spmd *spmd, struct wf_spmd_kernel *kernel,
               const struct wf_ir_insn *call)
{
  const struct wf_ir_body *teams = kernel->teams.body;
  const struct wf_ir_operand *name = wf_copied_from (&call->operands[1]);
  struct wf_ir_symbol *function
      = name->kind == WF_IR_SYMBOL ? wf_ir_definition (name->symbol) : NULL;

  if (!function || function->kind != WF_IR_FUNCTION
      || function->object != teams->function->object)
    wf_spmd_refuse (spmd, teams, call, WF_REASON_NOT_UNDERSTOOD);
  for (size_t i = 0; i < kernel->parallel_count; i++)
    if (kernel->parallels[i].body->function == function)
      return i;

  wf_arena_reserve (&spmd->arena, &kernel->parallels, &kernel->parallel_room,
                    kernel->parallel_count + 1, sizeof *kernel->parallels);

  struct wf_spmd_region *region = &kernel->parallels[kernel->parallel_count];
  read_region (spmd, function, region);
  WF_EACH_BLOCK (block, region->body)
    {
      flag_all (block, WF_SPMD_IN_THREAD);
      WF_EACH_INSN (insn, block)
        if (wf_ir_calls (insn, "GOMP_barrier"))
          {
            struct wf_ir_cursor at = wf_ir_before (region->body, insn);

            WF_EFFECT (&at, "bar.sync", 0, wf_ir_integer (0))->flags
                = WF_SPMD_IN_THREAD;
            wf_ir_remove (insn);
            region->has_barrier = true;
          }
    }
  return kernel->parallel_count++;
}

static void
prove (struct wf_spmd *spmd, struct wf_spmd_kernel *kernel,
       struct wf_spmd_region *region)
{
  if (wf_match_updates (region->body))
    load_fields_first (region->body);
  wf_spmd_check_calls (spmd, region);
  wf_spmd_check_instructions (spmd, region->body, region);
  wf_spmd_find_schedule (spmd, region);
  if (region->schedule.assumes_several && !region->of_teams
      && kernel->thread_bound == 1)
    wf_spmd_refuse (spmd, region->body, NULL, WF_REASON_THREAD_BOUND);
  wf_spmd_check_loops (spmd, region->body);
  wf_spmd_prove_idle (spmd, region);
}

/* Return the function that ENTRY has the runtime call.  */

static struct wf_ir_symbol *
find_impl (struct wf_spmd *spmd, struct wf_ir_symbol *entry)
{
  const char *name = wf_arena_print (&spmd->arena, "%s$impl", entry->name);
  struct wf_ir_symbol *impl = NULL;
  size_t count;
  struct wf_ir_symbol **references = wf_references (entry, &count);

  for (size_t i = 0; i < count; i++)
    if (strcmp (references[i]->name, name) == 0 && references[i]->defined
        && references[i]->kind == WF_IR_FUNCTION)
      impl = references[i];
  if (!impl)
    wf_spmd_refuse (spmd, NULL, NULL, WF_REASON_NOT_UNDERSTOOD);
  return impl;
}

void
wf_spmd_read (struct wf_spmd *spmd, struct wf_ir_symbol *entry,
              struct wf_spmd_kernel *kernel)
{
  const struct wf_ir_body *model = wf_ir_new_body (entry, &spmd->run->ir->work);

  if (!model || model->parameter_count != 3)
    wf_spmd_refuse (spmd, NULL, NULL, WF_REASON_NOT_UNDERSTOOD);
  kernel->teams.of_teams = true;
  read_region (spmd, find_impl (spmd, entry), &kernel->teams);
  run_one_team (spmd, kernel);

  /* Its argument is the entry's first.  */
  struct wf_ir_body *body = kernel->teams.body;
  body->function = entry;
  body->symbols[0]->name = model->symbols[0]->name;

  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      if (wf_ir_calls (insn, "GOMP_parallel") && insn->count == 5)
        {
          struct wf_ir_cursor at = wf_ir_before (body, insn);
          size_t index = find_parallel (spmd, kernel, insn);

          note_bound (kernel, &insn->operands[3]);
          WF_EFFECT (&at, "<parallel>", 0, wf_ir_integer (index),
                     insn->operands[2])
              ->flags
              = insn->flags;
          wf_ir_remove (insn);
        }
  wf_remove_dead_code (body);

  for (size_t i = 0; i < kernel->parallel_count; i++)
    prove (spmd, kernel, &kernel->parallels[i]);
  prove (spmd, kernel, &kernel->teams);
}

void
wf_spmd_inline (struct wf_spmd *spmd, const struct wf_ir_cursor *at,
                const struct wf_ir_body *callee, struct wf_ir_operand argument)
{
  argument.type = WF_IR_U64;

  struct wf_ir_insn *call
      = WF_EFFECT (at, "call", 0, wf_ir_name (callee->function), argument);
  if (!wf_inline (at->body, call, callee))
    wf_spmd_refuse (spmd, at->body, call, WF_REASON_NOT_UNDERSTOOD);
}

struct wf_spmd_region
wf_spmd_copy (const struct wf_spmd_region *region)
{
  struct wf_spmd_region copy = *region;

  copy.body = wf_ir_copy (region->body, region->body->arena);
  if (region->frame)
    copy.frame = copy.body->symbols[region->frame->id];
  return copy;
}
