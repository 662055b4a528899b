/* The table of GPU models, in rising order of capability.  The build makes its
   rows from models.tsv, which also names their sources.  */

#include "occupancy/models.h"

#include <string.h>

const struct wf_model wf_models[] = {
#include "gpu-models.inc"
};

const size_t wf_model_count = sizeof wf_models / sizeof *wf_models;

const struct wf_model *
wf_model_of (const char *name)
{
  const char *profile = strstr (name, " MIG ");
  size_t length = profile ? (size_t) (profile - name) : strlen (name);

  for (size_t i = 0; i < wf_model_count; i++)
    if (strncmp (wf_models[i].name, name, length) == 0
        && !wf_models[i].name[length])
      return &wf_models[i];
  return NULL;
}
