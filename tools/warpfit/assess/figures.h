/* A kernel's figures: the options that give them, and asking about them.  */

#ifndef WF_FIGURES_H
#define WF_FIGURES_H

#include <argp.h>
#include <stdbool.h>

#include "internal.h"

/* The threads of a block, or the blocks of a grid or a cluster.  */

struct wf_extent
{
  uint32_t total; /* Zero if it is not given.  */
  uint32_t y, z;  /* Both zero if only the total is.  */
};

/* Read the option NAME, which is a count or such as "32x8".  */

struct wf_extent wf_option_extent (const char *name, const char *text);

/* Return the extent with these x, y and z, or none if it is too large.  */

struct wf_extent wf_extent_of (const uint32_t sides[3]);

/* Return such as "256" or "16x16x1".  */

const char *wf_extent_text (struct wf_extent extent);

struct wf_figures
{
  struct warpfit_kernel kernel;
  struct wf_extent block;
  bool has_registers, has_shared, has_dynamic_shared, has_cache;
  bool opt_in;
};

/* Return whether FIGURES describe a kernel well enough to ask about it.  */

static inline bool
wf_describes_kernel (const struct wf_figures *figures)
{
  return figures->has_registers || figures->has_shared
         || figures->has_dynamic_shared;
}

/* Its input is a zeroed struct wf_figures.  */

extern const struct argp wf_figures_argp;

/* Return whether KERNEL's shared memory is more than a block has by default,
   on a DEVICE that has more to give.  */

bool wf_needs_opt_in (const struct warpfit_device *device,
                      const struct warpfit_kernel *kernel);

/* Return such as "16 registers, 16000 bytes of shared memory", with REMARK
   after the registers.  If that is null they are unknown.  UNKNOWN_DYNAMIC is
   for a kernel that also has dynamic shared memory, of unknown size.  */

const char *wf_usage_text (const struct warpfit_kernel *kernel,
                           const char *remark, bool unknown_dynamic);

/* As warpfit_occupancy_at.  */

struct warpfit_occupancy wf_occupancy (const struct warpfit_device *device,
                                       const struct warpfit_kernel *kernel,
                                       uint32_t threads);

/* As warpfit_plan_explain.  */

const char *wf_explanation (const struct warpfit_device *device,
                            const struct warpfit_kernel *kernel,
                            const struct warpfit_request *request,
                            const struct warpfit_plan *plan);

#endif
