/* Giving each kernel the spills of the functions that it calls.  When ptxas
   compiles for linking, its report has the spills and the PTX has the calls. */

#include "readers/ptx-file/program.h"

struct spill_sum
{
  struct wf_reading *report;
  struct wf_map functions; /* From names to places in the report's list.  */
  struct wf_map kernels;   /* From names to symbols.  */
  struct wf_call_walk walk;
};

static bool
sum_for_kernel (struct spill_sum *sum, uint32_t index, struct wf_record *record)
{
  const struct wf_program *program = sum->walk.program;
  uint32_t module = program->symbols[index].module;
  bool by_gcc = program->modules[module].by_gcc;

  if (!wf_follow_calls (&sum->walk, index))
    return false;

  /* Each OpenMP kernel of GCC's calls through a pointer, which would make every
     region in the image its callee.  */
  size_t count = by_gcc ? sum->walk.named_count : sum->walk.function_count;

  record->callee_spill_stores = record->callee_spill_loads = 0;
  for (size_t i = 1; i < count; i++)
    {
      const struct wf_symbol *callee
          = &program->symbols[sum->walk.functions[i]];
      const struct wf_slot *slot = wf_map_find (
          &sum->functions, callee->name.text, callee->name.length);

      if (!slot || (by_gcc && callee->module != module))
        continue;

      const struct wf_function_spills *spills
          = &sum->report->functions[slot->value];
      record->callee_spill_stores
          = wf_add_figures (record->callee_spill_stores, spills->stores);
      record->callee_spill_loads
          = wf_add_figures (record->callee_spill_loads, spills->loads);
    }
  return true;
}

static bool
sum_for_kernels (struct spill_sum *sum, const struct wf_program *program)
{
  const struct wf_reading *report = sum->report;
  bool ok = true;

  for (uint32_t i = 0; ok && i < report->function_count; i++)
    ok = wf_map_set (&sum->functions, report->functions[i].name,
                     strlen (report->functions[i].name), i);
  for (uint32_t i = 0; ok && i < program->symbol_count; i++)
    {
      const struct wf_symbol *symbol = &program->symbols[i];

      if (symbol->kind == WF_SYMBOL_KERNEL && symbol->defined)
        ok = wf_map_set (&sum->kernels, symbol->name.text, symbol->name.length,
                         i);
    }
  for (size_t i = 0; ok && i < report->count; i++)
    {
      struct wf_record *record = &report->records[i];
      const struct wf_slot *slot
          = wf_map_find (&sum->kernels, record->name, strlen (record->name));

      /* A walk marks what it reaches, so each kernel can be walked only
         once.  */
      if (slot && slot->value != WF_NO_SYMBOL
          && record->callee_spill_stores == WF_UNSTATED)
        ok = sum_for_kernel (sum, slot->value, record)
             && wf_map_set (&sum->kernels, record->name, strlen (record->name),
                            WF_NO_SYMBOL);
    }
  return ok;
}

bool
wf_add_callee_spills (const struct wf_ptx_set *set, struct wf_reading *report)
{
  struct wf_reading scratch = { 0 };
  struct wf_reader reader = { .file = "PTX", .reading = &scratch };
  struct wf_program program = { .reader = &reader };
  struct spill_sum sum = { .report = report };
  bool ok = wf_add_ptx_set (&program, set)
            && wf_start_walk (&sum.walk, &program)
            && sum_for_kernels (&sum, &program);

  wf_end_walk (&sum.walk);
  wf_map_clear (&sum.functions);
  wf_map_clear (&sum.kernels);
  wf_free_program (&program);
  wf_reading_free (&scratch);
  return ok;
}
