/* The GPU that a question is about: named, present, or given by its limits. */

#ifndef WF_TARGET_H
#define WF_TARGET_H

#include <argp.h>
#include <jansson.h>

#include "internal.h"
#include "simulator.h"

struct wf_gpu_option
{
  const char *name;    /* Null for a GPU that is present.  */
  const char *ordinal; /* Which one, or null for the first.  */
};

struct wf_target
{
  bool takes_several; /* The command sets this before the options are read.  */
  struct wf_gpu_option *gpus; /* The first is all null if none is given.  */
  size_t count;
  struct warpfit_limits limits; /* Its size is zero if no flag gives any.  */
};

/* The parser of the options that choose a GPU, whose input is a zeroed
   struct wf_target.  */

extern const struct argp wf_target_argp;

/* Return the GPU that TARGET describes, or end the command with the cause.
   Here, as below, a device lasts until the command exits.  */

const struct warpfit_device *wf_target_open (const struct wf_target *target);

/* Likewise return each GPU once, and store how many there are in *COUNT.  */

const struct warpfit_device **
wf_target_open_all (const struct wf_target *target, size_t *count);

/* Likewise return the model or architecture NAME.  */

const struct warpfit_device *wf_named_open (const char *name);

/* Return the device of a row in the table of models.  */

const struct warpfit_device *wf_model_open (const struct wf_model *model);

/* Return how many GPUs are present.  If none is, store the cause in *WHY.  */

int wf_present_count (const char **why);

/* Return the GPU that the driver numbers ORDINAL.  On failure store the cause
   in *WHY, and return null.  */

const struct warpfit_device *wf_present_open (int ordinal, const char **why);

/* Return the symbol by which the simulator tells where a CUfunction's
   register count came from, or null if DEVICE is not simulated.  */

wf_register_origin_fn *wf_simulator_of (const struct warpfit_device *device);

enum wf_float_type
{
  WF_FLOAT_32,
  WF_FLOAT_64
};

/* Return DEVICE's peak operations a second on TYPE, without tensor cores and
   counting a fused multiply-add as two, or NAN if that is unknown.  A real
   GPU's clock rate is used in place of the table.  */

double wf_peak_flops (const struct warpfit_device *device,
                      enum wf_float_type type);

/* Return ARCH's capability as the compilers write it: 86 for sm_86.  */

static inline uint32_t
wf_arch_number (const struct wf_arch *arch)
{
  return arch->major * 10 + arch->minor;
}

/* Return such as "GeForce GTX 470 (sm_20, 14 SMs)".  */

const char *wf_device_title (const struct warpfit_device *device);

/* Return the JSON object that describes DEVICE in every result.  */

json_t *wf_device_json (const struct warpfit_device *device);

#endif
