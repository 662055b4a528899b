/* Which of a kernel's images a GPU runs.  */

#ifndef WF_IMAGES_H
#define WF_IMAGES_H

#include "internal.h"
#include "warpfit/assess/inputs.h"

/* Return IMAGE's architecture, with the old name sm_101 read as sm_110.  */

uint32_t wf_built_for (const struct wf_record *image);

/* How well an image suits a GPU.  The driver prefers the later values.  */

enum wf_compatibility
{
  WF_COMPAT_NEVER,
  WF_COMPAT_UNPROMISED, /* Machine code to or from a Tegra part.  */
  WF_COMPAT_UNSTATED,   /* The file does not say what it is for.  */
  WF_COMPAT_PTX,
  WF_COMPAT_NATIVE
};

enum wf_compatibility wf_image_compatibility (const struct wf_record *image,
                                              const struct wf_arch *arch);

/* A kernel of a file, with the image of it that the GPU would run.  */

struct wf_image_choice
{
  const char *file;
  const struct wf_input_file *input;
  const struct wf_record **images; /* One for each target that it has.  */
  size_t image_count;
  const struct wf_record *image; /* Null if none can run.  */
};

/* Return a choice for each kernel in INPUTS, in their order, and store how
   many there are in *COUNT.  Several images that suit ARCH equally well are
   different kernels of one name, and each gets a choice.  */

struct wf_image_choice *wf_choose_images (const struct wf_inputs *inputs,
                                          const struct wf_arch *arch,
                                          size_t *count);

enum wf_image_status
{
  WF_STATUS_RUNS,
  WF_STATUS_MAY_RUN,
  WF_STATUS_UNUSED,
  WF_STATUS_NEVER_RUNS,
  WF_IMAGE_STATUSES
};

/* Return what becomes of IMAGE, which is one of CHOICE's.  */

enum wf_image_status wf_image_status (const struct wf_image_choice *choice,
                                      const struct wf_record *image,
                                      const struct wf_arch *arch);

/* Return such as "never runs", or for SEVERAL images "never run".  */

const char *wf_image_status_text (enum wf_image_status status, bool several);

/* Return such as "sm_80" or "sm_80 PTX".  */

const char *wf_image_name (const struct wf_record *image);

/* Return advice such as "build for sm_90 (nvcc -arch=sm_90)".  */

const char *wf_build_advice (const struct wf_record *image,
                             const struct wf_arch *arch);

#endif
