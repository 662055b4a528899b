/* What a reader's record states, in words and as JSON.  */

#ifndef WF_RENDER_RECORD_H
#define WF_RENDER_RECORD_H

#include <jansson.h>

#include "readers/readers.h"

/* The words for each enum warpfit_cache_preference, and then a null.  */

extern const char *const wf_cache_names[];

/* Return such as "sm_90a", or null if RECORD states no architecture.  */

const char *wf_record_arch (const struct wf_record *record);

/* Return "log", "cubin" or "ptx".  */

const char *wf_record_kind (const struct wf_record *record);

/* Return "OpenACC" or "OpenMP", or null for other kernels.  */

const char *wf_model_name (enum wf_offload_model model);

/* Return what MODEL calls a block of the grid.  */

const char *wf_gang_noun (enum wf_offload_model model);

/* Return an object with what RECORD states.  FILE may be null.  */

json_t *wf_record_json (const char *file, const struct wf_record *record);

#endif
