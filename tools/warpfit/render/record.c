/* What a reader's record states, in words and as JSON.  */

#include "warpfit/render/record.h"

#include "warpfit/command.h"
#include "warpfit/render/json.h"
#include "warpfit/render/names.h"

const char *const wf_cache_names[] = { "none", "shared", "l1", "equal", NULL };

const char *
wf_record_arch (const struct wf_record *record)
{
  if (record->arch == WF_UNSTATED)
    return NULL;
  return wf_format ("sm_%u%.1s", record->arch, &record->arch_suffix);
}

const char *
wf_record_kind (const struct wf_record *record)
{
  static const char *const kinds[] = {
    [WF_IMAGE_LOG] = "log", [WF_IMAGE_CUBIN] = "cubin", [WF_IMAGE_PTX] = "ptx"
  };

  return kinds[record->kind];
}

const char *
wf_model_name (enum wf_offload_model model)
{
  static const char *const names[]
      = { [WF_OFFLOAD_OPENACC] = "OpenACC", [WF_OFFLOAD_OPENMP] = "OpenMP" };

  return names[model];
}

const char *
wf_gang_noun (enum wf_offload_model model)
{
  static const char *const nouns[] = { [WF_OFFLOAD_NONE] = "block",
                                       [WF_OFFLOAD_OPENACC] = "gang",
                                       [WF_OFFLOAD_OPENMP] = "team" };

  return nouns[model];
}

static json_t *
sides_json (const uint32_t sides[3])
{
  return sides[0] ? json_pack ("[III]", (json_int_t) sides[0],
                               (json_int_t) sides[1], (json_int_t) sides[2])
                  : json_null ();
}

json_t *
wf_record_json (const char *file, const struct wf_record *record)
{
  json_t *object = json_object ();

  wf_set_text (object, "name", record->name);
  wf_set_text (object, "demangled",
               record->name ? wf_readable_name (record->name) : NULL);
  wf_set_text (object, "file", file);
  wf_set_text (object, "source_file", record->source_file);
  wf_set_positive (object, "source_line", record->source_line);
  wf_set_text (object, "arch", wf_record_arch (record));
  wf_set_text (object, "model", wf_model_name (record->model));
  wf_set_figure (object, "registers", record->registers);
  wf_set_figure (object, "static_shared", record->static_shared);
  wf_set (object, "uses_dynamic_shared",
          json_boolean (record->uses_dynamic_shared));
  wf_set_figure (object, "dynamic_shared", record->dynamic_shared);
  wf_set_figure (object, "barriers", record->barriers);
  wf_set_figure (object, "stack", record->stack);
  wf_set (object, "stack_unbounded", json_boolean (record->stack_unbounded));
  wf_set_figure (object, "soft_stack", record->soft_stack);
  wf_set_figure (object, "local", record->local);
  wf_set_figure (object, "spill_stores", record->spill_stores);
  wf_set_figure (object, "spill_loads", record->spill_loads);
  wf_set_figure (object, "callee_spill_stores", record->callee_spill_stores);
  wf_set_figure (object, "callee_spill_loads", record->callee_spill_loads);
  wf_set_figure (object, "max_threads", record->max_threads);
  wf_set_figure (object, "required_threads", record->required_threads);
  wf_set (object, "required_block", sides_json (record->required_block));
  wf_set (object, "cluster", sides_json (record->cluster));
  wf_set_figure (object, "max_cluster_blocks", record->max_cluster_blocks);
  wf_set (object, "launch_block", sides_json (record->launch_block));
  wf_set (object, "launch_grid", sides_json (record->launch_grid));
  wf_set_text (object, "cache_preference",
               record->cache_preference == WF_UNSTATED
                   ? NULL
                   : wf_cache_names[record->cache_preference]);
  wf_set_figure (object, "shared_config", record->shared_config);
  wf_set_figure (object, "max_registers", record->max_registers);
  wf_set_figure (object, "min_blocks", record->min_blocks);
  wf_set_figure (object, "gangs", record->gangs);
  wf_set_figure (object, "workers", record->workers);
  wf_set_figure (object, "vector_length", record->vector_length);
  return object;
}
