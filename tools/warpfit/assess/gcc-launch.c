/* What a file shows of the launch that the layer would make for a GCC kernel.
   The layer is told a kernel's clauses by libgomp, where we must read them from
   its PTX.  From there on, the two share one path.  */

#include "warpfit/assess/gcc-launch.h"

#include <string.h>

#include "warpfit/assess/target.h"
#include "warpfit/command.h"
#include "warpfit/render/json.h"

static const struct
{
  const char *key, *option;
} inputs[WF_RUN_INPUTS] = {
  [WF_RUN_TRIP_COUNT] = { "trip_count", "--iterations" },
  [WF_RUN_NUM_GANGS] = { "num_gangs", "--gangs" },
  [WF_RUN_NUM_WORKERS] = { "num_workers", "--workers" },
  [WF_RUN_NUM_TEAMS] = { "num_teams", "--gangs" },
  [WF_RUN_THREAD_LIMIT] = { "thread_limit", "--workers" },
};

/* Give RUN the kernels of SET: those of its table, or else all in its code.  */

static void
list_kernels (struct wf_pass_run *run, const struct wf_ptx_set *set)
{
  const struct wf_ir *ir = run->ir;
  size_t count = 0;

  for (size_t i = 0; i < ir->written; i++)
    count += wf_ir_is_kernel (ir->symbols[i]);
  run->kernels = wf_alloc (count + set->kernel_count, sizeof *run->kernels);
  for (size_t i = 0; i < set->kernel_count; i++)
    run->kernels[run->kernel_count++] = (struct wf_pass_kernel){
      .name = set->kernels[i].name,
      .gangs = set->kernels[i].gangs,
      .workers = set->kernels[i].workers,
      .vector_length = set->kernels[i].vector_length,
    };
  for (size_t i = 0; !set->kernels && i < ir->written; i++)
    if (wf_ir_is_kernel (ir->symbols[i]))
      run->kernels[run->kernel_count++].name = ir->symbols[i]->name;
}

/* Make RUN on SET, and return what the driver would be given.  */

static const struct wf_ptx_set *
run_passes (struct wf_pass_run *run, const struct wf_ptx_set *set)
{
  struct wf_ptx_set *copy = wf_alloc (1, sizeof *copy);

  /* An image is taken to run under the libgomp of the GCC that built it.  */
  run->bounds_teams = wf_environment_bounds_teams (
      wf_ir_exported (run->ir, "__gomp_additional_icvs") ? 13 : 12);
  run->variables = set->variables;
  run->variable_count = set->variable_count;
  list_kernels (run, set);
  if (!wf_run_passes (run))
    wf_fatal ("out of memory");

  *copy = *set;
  copy->count = run->object_count;
  copy->texts = wf_alloc (copy->count, sizeof *copy->texts);
  copy->sizes = wf_alloc (copy->count, sizeof *copy->sizes);
  for (size_t i = 0; i < copy->count; i++)
    {
      const char *text = run->objects[i].text;

      copy->texts[i] = i < set->count && text == set->texts[i]
                           ? text
                           : wf_retain (strdup (text));
      copy->sizes[i] = run->objects[i].size - 1;
    }
  wf_ir_revert (run->ir);
  return copy;
}

/* An image's kernels come one after another.  */

void
wf_rewrite_as_layer (struct wf_verdict *verdicts, size_t count,
                     const struct warpfit_device *device, uint32_t disabled)
{
  struct wf_pass_run run = { 0 };
  const struct wf_ptx_set *set = NULL;

  for (struct wf_verdict *v = verdicts; v < verdicts + count; v++)
    {
      if (!v->code)
        continue;
      if (v->code->ir != run.ir)
        {
          run = (struct wf_pass_run){ .ir = v->code->ir,
                                      .target = wf_arch_number (&device->arch),
                                      .disabled = disabled };
          set = run_passes (&run, v->record.ptx);
          for (size_t i = 0; i < run.kernel_count; i++)
            wf_code_note_passes (v->code, &run.kernels[i]);
        }
      v->record.ptx = set;
      for (size_t i = 0; !v->passes && i < run.kernel_count; i++)
        if (strcmp (run.kernels[i].name, v->record.name) == 0)
          v->passes = &run.kernels[i];
    }
}

/* Give *SIZE the constant of the OpenMP CLAUSE, or note in RUN that INPUT is
   not in the file.  Return whether only the run knows the size.  */

static bool
take_clause (struct wf_clause clause, enum wf_run_input input,
             struct wf_gcc_size *size, struct wf_run_inputs *run)
{
  if (clause.value)
    size->clause = clause.value;
  if (size->compiled || size->clause)
    return false;
  if (clause.variable)
    run->needed |= 1u << input;
  else
    run->possible |= 1u << input;
  return clause.variable;
}

static void
read_openmp (const struct wf_shape *shape, const struct warpfit_device *device,
             struct wf_gcc_call *call, struct wf_run_inputs *run)
{
  struct wf_clause num_teams = shape->num_teams;
  struct wf_clause thread_limit = shape->thread_limit;

  if (!shape->known)
    num_teams.variable = thread_limit.variable = true;
  else if (!(shape->levels & WARPFIT_LEVEL_GANG))
    num_teams.value = 1;

  bool teams = take_clause (num_teams, WF_RUN_NUM_TEAMS, &call->gangs, run);
  bool threads
      = take_clause (thread_limit, WF_RUN_THREAD_LIMIT, &call->workers, run);

  /* Fewer large blocks are launched, though one for each SM always is.  A lone
     team that starts no threads gets one.  */
  bool resident = call->gangs.clause
                  && call->gangs.clause <= wf_max (device->sm_count, 1);
  run->decides_gangs = teams || (threads && !resident);
  run->decides_workers
      = threads
        || (teams && (shape->flags & WARPFIT_SHAPE_ONE_WORKER)
            && !call->workers.compiled && !call->workers.clause);
}

/* The code has a trip count that only the run knows, unless it is given as
   ITERATIONS.  */

static void
take_iterations (uint64_t iterations, struct warpfit_shape *at_launch,
                 struct wf_run_inputs *run)
{
  at_launch->gang_iterations = iterations;
  run->decides_gangs |= !iterations;
  if (!iterations)
    run->needed |= 1u << WF_RUN_TRIP_COUNT;
}

static void
read_remapped (const struct wf_pass_kernel *kernel, uint64_t iterations,
               struct wf_gcc_call *call, struct warpfit_shape *at_launch,
               struct wf_run_inputs *run)
{
  wf_remapped_call (kernel, NULL, call, at_launch);
  if (kernel->mapping == WF_MAPPING_FLAT)
    *run = (struct wf_run_inputs){ 0 };
  if (!at_launch->gang_iterations && kernel->iterations.count)
    take_iterations (iterations, at_launch, run);
}

/* OpenACC code is the same whether a size is open or a variable's value.  */

static void
read_openacc (const struct wf_shape *shape, const struct wf_gcc_call *call,
              uint64_t iterations, struct warpfit_shape *at_launch,
              struct wf_run_inputs *run)
{
  if (!call->workers.compiled && !call->workers.clause)
    run->possible |= 1u << WF_RUN_NUM_WORKERS;
  if (call->gangs.compiled || call->gangs.clause)
    return;

  run->possible |= 1u << WF_RUN_NUM_GANGS;
  if (!at_launch->gang_iterations && shape->last_iteration.count)
    take_iterations (iterations, at_launch, run);
}

struct warpfit_request
wf_request_as_gcc (struct wf_verdict *verdict,
                   const struct warpfit_device *device,
                   const struct wf_launch_options *given)
{
  struct wf_compiled_sizes compiled = wf_compiled_sizes_of (&verdict->record);
  struct wf_gcc_call call = {
    .openmp = verdict->record.model == WF_OFFLOAD_OPENMP,
    .gangs = { .compiled = compiled.gangs, .clause = given->grid.total },
    .workers = { .compiled = compiled.workers, .clause = given->workers },
    .vector_length = compiled.vector_length,
  };

  if (!call.vector_length)
    call.vector_length = call.openmp || !given->vector_length
                             ? WF_WARP_SIZE
                             : given->vector_length;
  if (!call.workers.compiled)
    call.workers.compiled = (uint32_t) wf_divide_up (given->figures.block.total,
                                                     call.vector_length);

  if (verdict->shape)
    {
      struct warpfit_shape *shape = wf_alloc (1, sizeof *shape);

      *shape = wf_shape_at_launch (verdict->shape, verdict->passes, NULL);
      call.shape = shape;
      if (verdict->shape->true_gangs)
        call.gangs.compiled = verdict->shape->true_gangs;
      if (call.openmp)
        read_openmp (verdict->shape, device, &call, &verdict->run);
      else
        read_openacc (verdict->shape, &call, given->iterations, shape,
                      &verdict->run);
      if (wf_is_remapped (verdict))
        read_remapped (verdict->passes, given->iterations, &call, shape,
                       &verdict->run);
    }

  /* The layer learns a trip count only through a shape.  */
  struct warpfit_request request = wf_gcc_request (&call);
  if (!verdict->shape)
    request.iterations = given->iterations;
  return request;
}

const char *
wf_run_inputs_text (const struct wf_verdict *verdict)
{
  const char *list = NULL;

  if (verdict->run.needed & 1u << WF_RUN_TRIP_COUNT)
    return wf_format (
        "only the run knows the trip count, and gives just enough gangs for "
        "it%s (see --iterations); if its bound is already on the device",
        verdict->request.shape->flags & WARPFIT_SHAPE_PACKABLE
            ? ", packed if that raises the occupancy"
            : "");
  for (unsigned i = 0; i < WF_RUN_INPUTS; i++)
    if (verdict->run.needed & 1u << i)
      list = wf_join (
          list, " and ",
          wf_format ("%s (see %s)", inputs[i].key, inputs[i].option));
  return list ? wf_format ("only the run knows %s; with no such clause", list)
              : NULL;
}

static json_t *
inputs_json (uint32_t set)
{
  json_t *list = json_array ();

  for (unsigned i = 0; i < WF_RUN_INPUTS; i++)
    if (set & 1u << i)
      wf_append (list, json_string (inputs[i].key));
  return list;
}

void
wf_set_run_inputs (json_t *object, const struct wf_verdict *verdict)
{
  wf_set (object, "only_run_knows", inputs_json (verdict->run.needed));
  wf_set (object, "unless_given", inputs_json (verdict->run.possible));
}
