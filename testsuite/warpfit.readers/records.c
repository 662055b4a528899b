/* Print all that the readers find in each file, for the tests to judge.  A
   record is a line of KEY=VALUE items between tabs, which leaves out whatever
   is unstated.  With --errors, print a log's build errors in that way instead.
   With --offload, print what wf_find_offload_code says.  */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "readers/readers.h"
#include "support/text.h"

static void
put_figure (const char *key, uint32_t value)
{
  if (value != WF_UNSTATED)
    printf ("\t%s=%" PRIu32, key, value);
}

static void
put_shape (const char *key, const uint32_t shape[3])
{
  if (shape[0])
    printf ("\t%s=%" PRIu32 "x%" PRIu32 "x%" PRIu32, key, shape[0], shape[1],
            shape[2]);
}

static void
put_string (const char *key, const char *text)
{
  if (text)
    {
      printf ("\t%s=", key);
      wf_put_text (stdout, text);
    }
}

static void
put_record (const struct wf_record *record)
{
  static const char *const kinds[] = { "log", "cubin", "ptx" };
  static const char *const models[] = { "none", "openacc", "openmp" };
  char *demangled = wf_demangle (record->name);

  fputs ("name=", stdout);
  wf_put_text (stdout, record->name);
  if (record->arch != WF_UNSTATED)
    printf ("\tarch=sm_%" PRIu32 "%.1s", record->arch, &record->arch_suffix);
#define PUT(member) put_figure (#member, record->member)
  PUT (registers);
  PUT (static_shared);
  PUT (barriers);
  PUT (stack);
  PUT (local);
  PUT (spill_stores);
  PUT (spill_loads);
  PUT (max_threads);
  PUT (required_threads);
  PUT (max_registers);
  PUT (min_blocks);
  PUT (gangs);
  PUT (workers);
  PUT (vector_length);
  PUT (unlinked);
  PUT (callee_spill_stores);
  PUT (callee_spill_loads);
  PUT (min_stack);
  PUT (soft_stack);
  PUT (stack_unbounded);
  PUT (dynamic_shared);
  PUT (cache_preference);
  PUT (shared_config);
  PUT (uses_dynamic_shared);
  PUT (max_cluster_blocks);
  PUT (explicit_cluster);
  PUT (source_line);
  put_string ("source_file", record->source_file);
  put_shape ("max_block", record->max_block);
  put_shape ("required_block", record->required_block);
  put_shape ("cluster", record->cluster);
  put_shape ("launch_block", record->launch_block);
  put_shape ("launch_grid", record->launch_grid);
  printf ("\tkind=%s\tby=%s\tmodel=%s", kinds[record->kind],
          wf_stated_by_name (record->stated_by), models[record->model]);
  if (record->ptx)
    printf ("\tmodules=%zu\twhole_program=%d", record->ptx->count,
            record->ptx->whole_program);
  put_string ("demangled", demangled);
  putchar ('\n');
  free (demangled);
}

static void
put_build_error (const struct wf_build_error *error)
{
  static const char *const kinds[] = {
    [WF_BUILD_OTHER] = "other",
    [WF_BUILD_SHARED_MEMORY] = "shared",
    [WF_BUILD_LOCAL_MEMORY] = "local",
    [WF_BUILD_CONSTANT_MEMORY] = "constant",
    [WF_BUILD_PARAMETERS] = "parameters",
    [WF_BUILD_CALLEE_REGISTERS] = "callee",
    [WF_BUILD_REGISTER_CAP] = "cap",
    [WF_BUILD_UNDEFINED_SYMBOL] = "undefined",
    [WF_BUILD_DUPLICATE_SYMBOL] = "duplicate",
    [WF_BUILD_UNKNOWN_ARCH] = "arch",
    [WF_BUILD_TARGET_TOO_NEW] = "target",
    [WF_BUILD_VERSION_TOO_NEW] = "version",
  };
  static const char *const tools[]
      = { "ptxas", "nvlink", "nvcc", "driver", "other" };

  printf ("kind=%s\ttool=%s\tline=%" PRIu64 "\tused=%" PRIu64
          "\tlimit=%" PRIu64,
          kinds[error->kind], tools[error->tool], error->line, error->used,
          error->limit);
  put_figure ("arch", error->arch);
  put_string ("kernel", error->kernel);
  put_string ("symbol", error->symbol);
  put_string ("text", error->text);
  putchar ('\n');
}

static void
put_progress (void *data, uint64_t done, uint64_t total)
{
  fprintf (data, "progress: %" PRIu64 " of %" PRIu64 "\n", done, total);
}

/* Print the kernels of the report LOG, which ptxas gave for the file PTX.  */

static int
put_with_callees (const char *ptx, const char *log)
{
  struct wf_reading code, report = { 0 };
  bool ok = wf_read_file (ptx, NULL, NULL, &code)
            && wf_read_file (log, NULL, NULL, &report)
            && wf_add_callee_spills (code.records->ptx, &report);

  for (size_t i = 0; ok && i < report.count; i++)
    put_record (&report.records[i]);
  wf_reading_free (&code);
  wf_reading_free (&report);
  return !ok;
}

int
main (int argc, char **argv)
{
  static const char *const codes[] = { "unknown", "absent", "present" };
  bool progress = argc > 1 && strcmp (argv[1], "--progress") == 0;
  bool errors = argc > 1 && strcmp (argv[1], "--errors") == 0;
  int status = 0;

  if (argc == 3 && strcmp (argv[1], "--offload") == 0)
    return puts (codes[wf_find_offload_code (argv[2])]) < 0;

  if (argc == 4 && strcmp (argv[1], "--callees") == 0)
    return put_with_callees (argv[2], argv[3]);

  for (int i = 1 + progress + errors; i < argc; i++)
    {
      struct wf_reading reading;

      if (!wf_read_file (argv[i], progress ? put_progress : NULL, stderr,
                         &reading))
        {
          fprintf (stderr, "error: %s\n", reading.error);
          status = 2;
        }
      for (size_t j = 0; errors && j < reading.build_error_count; j++)
        put_build_error (&reading.build_errors[j]);
      for (size_t j = 0; !errors && j < reading.count; j++)
        put_record (&reading.records[j]);
      for (size_t j = 0; j < reading.warning_count; j++)
        fprintf (stderr, "warning: %s\n", reading.warnings[j]);
      wf_reading_free (&reading);
    }
  return status;
}
