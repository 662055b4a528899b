/* MIG instances.  Their shares of memory are from NVIDIA's MIG user guide, and
   their SMs from listings of 'nvidia-smi mig -lgip' in public repositories,
   such as the tests of NVIDIA/dcgm-exporter.  */

#include "occupancy/mig.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum
{
  /* Every slice of an A100 or an A30 has this many SMs.  */
  AMPERE_SMS_PER_SLICE = 14
};

/* On later GPUs the slices are not all alike.  A profile that is not listed
   has an unknown count of SMs.  */

static const struct
{
  const char *model;
  uint32_t gpu_slices, memory_gb, sm_count;
} listed[] = {
  { "NVIDIA H100 80GB HBM3", .gpu_slices = 1, .memory_gb = 10, .sm_count = 16 },
  { "NVIDIA H100 80GB HBM3", .gpu_slices = 1, .memory_gb = 20, .sm_count = 26 },
  { "NVIDIA H100 80GB HBM3", .gpu_slices = 2, .memory_gb = 20, .sm_count = 32 },
  { "NVIDIA H100 80GB HBM3", .gpu_slices = 3, .memory_gb = 40, .sm_count = 60 },
  { "NVIDIA H100 80GB HBM3", .gpu_slices = 4, .memory_gb = 40, .sm_count = 64 },
  { "NVIDIA H100 80GB HBM3", .gpu_slices = 7, .memory_gb = 80,
    .sm_count = 132 },
};

/* If *TEXT begins with a number of up to three digits and then UNIT, store the
   number in *VALUE, step past both, and return true.  */

static bool
read_count (const char **text, const char *unit, uint32_t *value)
{
  size_t digits = strspn (*text, "0123456789");

  if (!digits || digits > 3
      || strncasecmp (*text + digits, unit, strlen (unit)) != 0)
    return false;
  *value = 0;
  for (size_t i = 0; i < digits; i++)
    *value = *value * 10 + (uint32_t) ((*text)[i] - '0');
  *text += digits + strlen (unit);
  return true;
}

/* Return LENGTH less the separators that the first LENGTH bytes of NAME end
   in.  Kubernetes and Slurm write dashes and underscores for spaces.  */

static size_t
trim (const char *name, size_t length)
{
  while (length && strchr (" \t-_", name[length - 1]))
    length--;
  return length;
}

bool
wf_mig_parse (const char *name, size_t *length, struct wf_mig_profile *profile)
{
  for (size_t start = 0; start < *length; start++)
    {
      const char *text = name + start;
      struct wf_mig_profile found = { 0 };

      if (start && trim (name, start) == start)
        continue;

      /* What follows, such as "+me", concerns only the media engines.  */
      bool divided = read_count (&text, "c.", &found.compute_slices);
      if (!read_count (&text, "g.", &found.gpu_slices)
          || !read_count (&text, "gb", &found.memory_gb))
        continue;
      if (!divided)
        found.compute_slices = found.gpu_slices;

      *profile = found;
      *length = trim (name, start);
      if (*length >= 3 && strncasecmp (name + *length - 3, "mig", 3) == 0)
        *length = trim (name, *length - 3);
      return true;
    }
  return false;
}

/* Return whether PROFILE's memory is SLICES of MODEL's memory slices, after
   the rounding in its name.  */

static bool
has_memory_slices (const struct wf_model *model,
                   const struct wf_mig_profile *profile, uint32_t slices)
{
  /* A GPU of seven compute slices has eight of memory.  */
  uint32_t all = model->mig_slices + model->mig_slices % 2;
  double gb = model->memory_mib / 1024.0 * slices / all;

  return !model->memory_mib
         || fabs (profile->memory_gb - gb) <= fmax (0.75, gb / 20);
}

bool
wf_mig_fits (const struct wf_model *model, const struct wf_mig_profile *profile)
{
  /* The memory slices that come with each count of GPU slices.  */
  static const uint32_t memory_slices[] = { 0, 1, 2, 4, 4, 0, 0, 8 };
  uint32_t slices = profile->gpu_slices;
  bool has_seven = model->mig_slices == 7;

  if (slices > model->mig_slices || !memory_slices[slices]
      || (slices == 3 && !has_seven) || !profile->compute_slices
      || profile->compute_slices > slices)
    return false;
  return has_memory_slices (model, profile, memory_slices[slices])
         || (slices == 1 && has_seven && has_memory_slices (model, profile, 2));
}

static uint32_t
count_sms (const struct wf_model *model, const struct wf_mig_profile *profile)
{
  if (model->major == 8 && model->sm_count)
    return AMPERE_SMS_PER_SLICE * profile->compute_slices;
  for (size_t i = 0; i < sizeof listed / sizeof *listed; i++)
    if (strcmp (listed[i].model, model->name) == 0
        && listed[i].gpu_slices == profile->gpu_slices
        && listed[i].gpu_slices == profile->compute_slices
        && listed[i].memory_gb == profile->memory_gb)
      return listed[i].sm_count;
  return 0;
}

struct wf_model
wf_mig_instance (const struct wf_model *model,
                 const struct wf_mig_profile *profile, char *name, size_t size)
{
  char compute[16] = "";

  if (profile->compute_slices != profile->gpu_slices)
    snprintf (compute, sizeof compute, "%uc.", profile->compute_slices);
  snprintf (name, size, "%s MIG %s%ug.%ugb", model->name, compute,
            profile->gpu_slices, profile->memory_gb);
  return (struct wf_model){ .name = name,
                            .major = model->major,
                            .minor = model->minor,
                            .sm_count = count_sms (model, profile),
                            .memory_mib = profile->memory_gb * 1024 };
}
