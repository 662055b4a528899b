/* The files that a subcommand is given, and the records in them.  */

#include "warpfit/assess/inputs.h"

#include <stdlib.h>

#include "warpfit/command.h"
#include "warpfit/options.h"
#include "warpfit/render/build-error.h"
#include "warpfit/render/diagnostic.h"
#include "warpfit/render/json.h"
#include "warpfit/render/names.h"
#include "warpfit/render/progress.h"

struct wf_kernel_filter
{
  const char *pattern;
  bool matched;
};

static error_t
parse_option (int key, char *arg, struct argp_state *state)
{
  struct wf_inputs *inputs = state->input;

  if (key == ARGP_KEY_INIT)
    {
      inputs->each = wf_alloc ((size_t) state->argc, sizeof *inputs->each);
      inputs->wanted = wf_alloc ((size_t) state->argc, sizeof *inputs->wanted);
    }
  else if (key == ARGP_KEY_ARG)
    inputs->each[inputs->count++].path = arg;
  else if (key == 'k')
    inputs->wanted[inputs->wanted_count++].pattern = arg;
  else if (key == ARGP_KEY_END && inputs->wanted_count && !inputs->count)
    wf_fatal ("--kernel picks from a file, and no file is given");
  else
    return ARGP_ERR_UNKNOWN;
  return 0;
}

static const struct argp_option options[]
    = { { "kernel", 'k', "PATTERN", 0,
          "Only the kernels of this name, or that match such as 'gemm*' "
          "(repeatable)",
          0 },
        { 0 } };

const struct argp wf_inputs_argp
    = { .options = options, .parser = parse_option };

bool
wf_inputs_want (const struct wf_inputs *inputs, const char *name)
{
  bool any = !inputs->wanted_count;

  for (size_t i = 0; i < inputs->wanted_count; i++)
    if (wf_pattern_picks (inputs->wanted[i].pattern, name))
      inputs->wanted[i].matched = any = true;
  return any;
}

static void
keep_wanted (struct wf_inputs *inputs, struct wf_reading *reading)
{
  size_t kept = 0;

  for (size_t i = 0; i < reading->count; i++)
    if (wf_inputs_want (inputs, reading->records[i].name))
      reading->records[kept++] = reading->records[i];
  reading->count = kept;
}

static bool
read_input (struct wf_input_file *input)
{
  struct wf_progress_line progress
      = wf_progress_line_start (wf_format ("reading %s", input->path), false);
  struct wf_reading *reading = &input->reading;
  bool read
      = wf_read_file (input->path, wf_progress_line_show, &progress, reading);

  wf_progress_line_clear (&progress);
  for (size_t i = 0; i < reading->warning_count; i++)
    wf_message ("warning: %s", reading->warnings[i]);

  /* A failed build's log need have no kernel.  */
  if (read || reading->build_error_count)
    return true;
  wf_message ("%s", reading->error);
  return false;
}

static uint32_t
compiled_size (uint32_t size)
{
  return size == WF_UNSTATED ? 0 : size;
}

struct wf_compiled_sizes
wf_compiled_sizes_of (const struct wf_record *record)
{
  return (struct wf_compiled_sizes){ compiled_size (record->gangs),
                                     compiled_size (record->workers),
                                     compiled_size (record->vector_length) };
}

/* Return the index of SET's code, which lasts until the command exits.  */

static struct wf_code *
open_code (const struct wf_ptx_set *set)
{
  struct wf_ptx_object *objects = wf_alloc (set->count, sizeof *objects);

  for (size_t i = 0; i < set->count; i++)
    objects[i] = (struct wf_ptx_object){ set->texts[i], set->sizes[i] + 1 };
  return wf_retain (wf_code_open (objects, set->count));
}

/* Read the code of each kernel whose PTX is GCC's.  An image's kernels come one
   after another, so they share one index.  */

static void
read_codes (struct wf_input_file *input)
{
  const struct wf_ptx_set *set = NULL;
  struct wf_code *code = NULL;

  input->codes = wf_alloc (input->reading.count, sizeof (void *));
  for (size_t i = 0; i < input->reading.count; i++)
    {
      struct wf_record *record = &input->reading.records[i];
      if (!record->ptx || record->model == WF_OFFLOAD_NONE)
        continue;

      struct wf_kernel_code *kernel = wf_alloc (1, sizeof *kernel);
      if (record->ptx != set)
        code = open_code (record->ptx);
      set = record->ptx;
      kernel->code = code;
      wf_code_shape (code, record->name, wf_compiled_sizes_of (record),
                     &kernel->shape);
      input->codes[i] = kernel;

      /* A run's report, too, places a kernel at its directive.  */
      if (kernel->shape.source.file)
        {
          record->source_file = kernel->shape.source.file;
          record->source_line = kernel->shape.source.line;
        }
    }
}

void
wf_inputs_read (struct wf_inputs *inputs)
{
  for (struct wf_input_file *input = inputs->each;
       input < inputs->each + inputs->count; input++)
    {
      inputs->failures += !read_input (input);
      inputs->failed_builds += input->reading.build_error_count > 0;
      if (inputs->wanted_count)
        keep_wanted (inputs, &input->reading);
      read_codes (input);
    }
  if (inputs->failures == inputs->count)
    exit (WF_EXIT_BAD_INPUT);
  for (size_t i = 0; i < inputs->wanted_count; i++)
    if (!inputs->wanted[i].matched && !inputs->failed_builds)
      wf_fatal ("no kernel matches '%s'; 'warpfit inspect' lists them",
                inputs->wanted[i].pattern);
}

void
wf_print_build_errors (const struct wf_inputs *inputs)
{
  for (const struct wf_input_file *input = inputs->each;
       input < inputs->each + inputs->count; input++)
    for (size_t i = 0; i < input->reading.build_error_count; i++)
      {
        const struct wf_build_error *error = &input->reading.build_errors[i];

        wf_print_diagnostic (input->path, error->line, WF_SEVERITY_ERROR,
                             wf_build_error_text (error));
      }
}

void
wf_set_input_errors (json_t *result, const struct wf_inputs *inputs)
{
  json_t *unread = wf_set (result, "errors", json_array ());
  json_t *unbuilt = wf_set (result, "build_errors", json_array ());

  for (const struct wf_input_file *input = inputs->each;
       input < inputs->each + inputs->count; input++)
    {
      const struct wf_reading *reading = &input->reading;

      for (size_t i = 0; i < reading->build_error_count; i++)
        wf_append (unbuilt, wf_build_error_json (input->path,
                                                 &reading->build_errors[i]));
      if (reading->error && !reading->build_error_count)
        {
          json_t *object = wf_append (unread, json_object ());

          wf_set_text (object, "file", input->path);
          wf_set_text (object, "message", reading->error);
        }
    }
}

int
wf_inputs_status (const struct wf_inputs *inputs)
{
  if (inputs->failures)
    return WF_EXIT_BAD_INPUT;
  return inputs->failed_builds ? WF_EXIT_CANNOT_LAUNCH : WF_EXIT_FINE;
}

static bool
lacks_lines (const struct wf_reading *reading)
{
  for (size_t i = 0; i < reading->count; i++)
    if (reading->records[i].model != WF_OFFLOAD_NONE
        && !reading->records[i].source_file)
      return true;
  return false;
}

void
wf_print_missing_lines (const struct wf_inputs *inputs)
{
  for (size_t i = 0; i < inputs->count; i++)
    if (lacks_lines (&inputs->each[i].reading))
      wf_print_diagnostic (inputs->each[i].path, 0, WF_SEVERITY_NOTE,
                           "compile with -g for the lines in the source");
}
