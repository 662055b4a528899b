/* GPU models by name, for planning with no GPU at hand.  */

#ifndef WF_MODELS_H
#define WF_MODELS_H

#include <stddef.h>
#include <stdint.h>

struct wf_model
{
  const char *name; /* As the driver reports it.  */
  uint32_t major, minor;
  uint32_t sm_count;
  uint32_t memory_mib;     /* Nominal: the driver reports a little less.  */
  uint32_t bandwidth_mb_s; /* Peak, in millions of bytes a second.  */

  /* Among models that a short name fits equally, the highest is taken.  */
  uint32_t commonness;
  const char *alias; /* Another name that it goes by, or null.  */
};

extern const struct wf_model wf_models[];
extern const size_t wf_model_count;

#endif
