/* Leaving out of the link what nothing reaches.

   A kernel that has been re-mapped no longer needs its regions as GCC wrote
   them, nor the device's libgomp, which is most of an image and of the time
   that the driver takes to compile it.  */

#include "analysis/call-graph.h"
#include "passes/pass.h"
#include "support/array.h"

/* The loader looks these up, and libgomp writes or reads some of them.  */

static const char *const loader_variables[] = {
  "__gomp_device_num",      "__gomp_additional_icvs",
  "$offload_func_table",    "$offload_ind_func_table",
  "__gomp_rev_offload_var", "__gomp_indirect_addr_map",
};

static bool
needs_less (const struct wf_pass_kernel *kernel)
{
  return kernel->mapping != WF_MAPPING_GCC || kernel->inlines;
}

/* Return whether every object is understood, and a kernel needs less.  */

static bool
is_worthwhile (const struct wf_pass_run *run)
{
  bool any = false;

  for (size_t i = 0; i < run->ir->object_count; i++)
    if (run->ir->objects[i].error)
      return false;
  for (size_t i = 0; i < run->kernel_count; i++)
    any |= needs_less (&run->kernels[i]);
  return any;
}

/* Constructors and destructors are kernels too.  */

static void
add_roots (const struct wf_pass_run *run, struct wf_reach *reach)
{
  struct wf_ir *ir = run->ir;

  for (size_t i = 0; i < WF_COUNT (loader_variables); i++)
    wf_reach_add (reach, wf_ir_exported (ir, loader_variables[i]));
  for (size_t i = 0; i < ir->object_count; i++)
    {
      const struct wf_ir_object *object = &ir->objects[i];

      for (size_t k = 0; k < object->item_count; k++)
        {
          struct wf_ir_symbol *symbol = object->items[k].symbol;

          if (object->items[k].listed
              || (symbol->kind == WF_IR_FUNCTION && symbol->function.is_kernel))
            wf_reach_add (reach, symbol);
        }
      for (size_t k = 0; k < run->variable_count; k++)
        wf_reach_add (reach,
                      wf_ir_lookup (object, (struct wf_ptx_span){
                                                run->variables[k],
                                                strlen (run->variables[k]) }));
    }
}

void
wf_pass_prune (struct wf_pass_run *run)
{
  struct wf_ir *ir = run->ir;

  if (!is_worthwhile (run))
    return;

  struct wf_reach reach = wf_reach_start (ir);
  add_roots (run, &reach);
  for (size_t i = 0; i < ir->symbol_count; i++)
    ir->symbols[i]->dropped = !reach.reached[i];
  for (size_t i = 0; i < ir->object_count; i++)
    ir->objects[i].dropped = true;
  for (size_t i = 0; i < reach.count; i++)
    reach.found[i]->object->dropped = false;
  for (size_t i = 0; i < run->kernel_count; i++)
    run->kernels[i].remarks[WF_PASS_PRUNE].applied
        = needs_less (&run->kernels[i]);
}
