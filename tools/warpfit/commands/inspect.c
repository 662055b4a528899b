/* 'warpfit inspect': what each kernel uses, as far as its file states.  */

#include "warpfit/assess/figures.h"
#include "warpfit/assess/inputs.h"
#include "warpfit/options.h"
#include "warpfit/render/diagnostic.h"
#include "warpfit/render/json.h"
#include "warpfit/render/names.h"
#include "warpfit/render/record.h"
#include "warpfit/render/text.h"

struct inspect_arguments
{
  struct wf_inputs inputs;
  bool json;
};

static error_t
parse_option (int key, char *arg, struct argp_state *state)
{
  struct inspect_arguments *arguments = state->input;

  (void) arg;
  if (key == ARGP_KEY_INIT)
    {
      state->child_inputs[0] = &arguments->inputs;
      state->child_inputs[1] = &arguments->json;
    }
  else if (key == ARGP_KEY_END && !arguments->inputs.count)
    argp_error (state, "no file is given");
  else
    return ARGP_ERR_UNKNOWN;
  return 0;
}

static const struct argp_child children[]
    = { { .argp = &wf_inputs_argp }, { .argp = &wf_json_argp }, { 0 } };

static const struct argp argp = {
  .parser = parse_option,
  .args_doc = "FILE...",
  .doc
  = "List what each kernel in FILE uses, for each architecture.\v"
    "A FILE is a build log, PTX, a cubin, a fatbin, or an object, archive, "
    "library or executable that holds any; - is standard input.  A dash "
    "in the table is a figure that the file does not state.",
  .children = children,
};

static const char *
figure_text (uint32_t value)
{
  return value == WF_UNSTATED ? NULL : wf_format ("%u", value);
}

/* Return LIST with VALUE added by FORMAT, if it is stated.  */

#define ADD_STATED(list, format, value)                                        \
  ((value) == WF_UNSTATED ? (list)                                             \
                          : wf_join (list, ", ", wf_format (format, value)))

static const char *
sides_text (const uint32_t sides[3])
{
  struct wf_extent extent = wf_extent_of (sides);

  if (!sides[0])
    return NULL;
  return extent.total ? wf_extent_text (extent)
                      : wf_format ("%ux%ux%u", sides[0], sides[1], sides[2]);
}

static const char *
add_sides (const char *list, const char *name, const uint32_t sides[3])
{
  if (!sides[0])
    return list;
  return wf_join (list, ", ", wf_format ("%s %s", name, sides_text (sides)));
}

static const char *
dynamic_shared_text (const struct wf_record *record)
{
  if (!record->uses_dynamic_shared)
    return NULL;
  return record->dynamic_shared == WF_UNSTATED
             ? "unknown"
             : figure_text (record->dynamic_shared);
}

static const char *
bounds (const struct wf_record *record)
{
  const char *list = "";

  list = ADD_STATED (list, "maxntid %u", record->max_threads);
  if (record->required_block[0])
    list = add_sides (list, "reqntid", record->required_block);
  else
    list = ADD_STATED (list, "reqntid %u", record->required_threads);
  list = add_sides (list, "cluster", record->cluster);
  list = ADD_STATED (list, "maxclusterrank %u", record->max_cluster_blocks);
  list = ADD_STATED (list, "maxnreg %u", record->max_registers);
  return ADD_STATED (list, "minnctapersm %u", record->min_blocks);
}

static const char *
size_text (uint32_t size)
{
  return size ? figure_text (size) : "open";
}

static const char *
spills_text (uint32_t stores, uint32_t loads)
{
  if (stores == WF_UNSTATED || loads == WF_UNSTATED)
    return NULL;
  return wf_format ("%u/%u", stores, loads);
}

static void
add_record (struct wf_table *table, const struct wf_record *record)
{
  WF_ROW (table, wf_record_arch (record), wf_record_kind (record),
          figure_text (record->registers), figure_text (record->static_shared),
          dynamic_shared_text (record), figure_text (record->barriers),
          record->stack_unbounded ? "unknown" : figure_text (record->stack),
          figure_text (record->local),
          spills_text (record->spill_stores, record->spill_loads),
          spills_text (record->callee_spill_stores, record->callee_spill_loads),
          wf_model_name (record->model), size_text (record->gangs),
          size_text (record->workers), figure_text (record->vector_length),
          sides_text (record->launch_grid), sides_text (record->launch_block),
          record->cache_preference == WF_UNSTATED
              ? NULL
              : wf_cache_names[record->cache_preference],
          figure_text (record->shared_config), bounds (record),
          record->source_file
              ? wf_place_text (record->source_file, record->source_line)
              : NULL,
          wf_readable_name (record->name));
}

static void
print_text (const struct wf_inputs *inputs)
{
  const char *gap = "";

  for (const struct wf_input_file *input = inputs->each;
       input < inputs->each + inputs->count; input++)
    {
      struct wf_table table = { .alignment = "llrrrrrrrrlrrrrrlrlll" };

      if (!input->reading.count)
        continue;
      fputs (gap, stdout);
      gap = "\n";
      if (inputs->count > 1)
        {
          wf_put_styled (WF_STRONG, input->path);
          puts (":");
        }

      /* The name is last, since one from C++ can be longer than the screen. */
      WF_ROW (&table, "Arch", "From", "Registers", "Shared", "Dynamic",
              "Barriers", "Stack", "Local", "Spills", "Callees' spills",
              "Model", "Gangs", "Workers", "Vector", "Grid", "Block", "Cache",
              "Shared/SM", "Bounds", "Source", "Kernel");
      for (size_t i = 0; i < input->reading.count; i++)
        add_record (&table, &input->reading.records[i]);
      wf_table_print (&table);
    }
  wf_print_missing_lines (inputs);
  wf_print_build_errors (inputs);
}

static void
print_kernel_json (const char *file, const struct wf_record *record, bool first)
{
  const void *mark = wf_mark ();
  json_t *kernel = wf_record_json (file, record);

  wf_set_text (kernel, "kind", wf_record_kind (record));
  wf_set_text (kernel, "stated_by", wf_stated_by_name (record->stated_by));
  wf_set (kernel, "unlinked", json_boolean (record->unlinked));
  wf_json_add_kernel (kernel, first);
  wf_release (mark);
}

static void
print_json (const struct wf_inputs *inputs)
{
  json_t *result = wf_json_result ();
  size_t printed = 0;

  wf_set_input_errors (result, inputs);
  wf_json_begin_kernels (result);
  for (const struct wf_input_file *input = inputs->each;
       input < inputs->each + inputs->count; input++)
    for (size_t i = 0; i < input->reading.count; i++)
      print_kernel_json (input->path, &input->reading.records[i], !printed++);
  wf_json_end_kernels ();
}

int
wf_inspect_main (int argc, char **argv)
{
  struct inspect_arguments arguments = { 0 };

  wf_parse_arguments (&argp, argc, argv, 0, &arguments);
  wf_inputs_read (&arguments.inputs);
  if (arguments.json)
    print_json (&arguments.inputs);
  else
    print_text (&arguments.inputs);
  return wf_inputs_status (&arguments.inputs);
}
