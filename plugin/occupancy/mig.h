/* MIG instances: the slices that a data-centre GPU can be divided into.  */

#ifndef WF_MIG_H
#define WF_MIG_H

#include <stdbool.h>

#include "occupancy/models.h"

/* A profile such as "3g.20gb".  In "1c.3g.20gb" a program gets only one of the
   instance's three compute slices.  */

struct wf_mig_profile
{
  uint32_t compute_slices, gpu_slices, memory_gb;
};

/* If the *LENGTH bytes of NAME end in a profile, store it in *PROFILE, then
   reduce *LENGTH to the name of the whole GPU, and return true.  */

bool wf_mig_parse (const char *name, size_t *length,
                   struct wf_mig_profile *profile);

/* Return whether MODEL has an instance of that PROFILE.  */

bool wf_mig_fits (const struct wf_model *model,
                  const struct wf_mig_profile *profile);

/* Return the figures of that instance.  Its name is written to NAME, which
   has room for SIZE bytes.  */

struct wf_model wf_mig_instance (const struct wf_model *model,
                                 const struct wf_mig_profile *profile,
                                 char *name, size_t size);

#endif
