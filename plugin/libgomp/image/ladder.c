/* The attempts to load an image.

   First changes are given up until it loads: the rewrite, and then the user's
   cap on registers.  Then it is refitted, if a kernel has too many registers
   for a size that was compiled into it.  A .maxntid directive makes the driver
   compile the kernel's own body to fit.  The functions that it calls are
   compiled apart, and if one needs more the link fails; then only a cap on the
   whole link will do.  A .maxnreg directive overrides that cap, and so spares
   the kernels that fitted.

   Nothing runs in a module, and libgomp sees none of it, until the last
   attempt has been made.  */

#include "libgomp/image/ladder.h"

#include <stdio.h>
#include <stdlib.h>

#include "libgomp/image/module.h"
#include "libgomp/layer.h"
#include "occupancy/calculator.h"
#include "support/arithmetic.h"

/* What one attempt changes.  */

struct changes
{
  enum wf_rewrite rewrite;
  uint32_t user_cap;  /* WARPFIT_MAX_REGISTERS, or zero.  */
  bool refit;         /* Bound the kernels that have unfitted_registers.  */
  uint32_t refit_cap; /* A cap in place of the user's, or zero.  */
};

/* Return the least block that KERNEL can be launched with, or 0 for OpenMP.  */

static uint32_t
least_threads (const struct wf_kernel *kernel)
{
  const unsigned short *dim = kernel->entry->dim;

  return wf_max (dim[WF_WORKER], 1) * dim[WF_VECTOR];
}

/* Store in BOUNDS the directives that refit IMAGE's kernels in a link under
   CAP, or under none.  Return how many there are.  */

static size_t
bound_registers (const struct wf_image *image, uint32_t cap,
                 struct wf_directive *bounds)
{
  size_t count = 0;

  for (unsigned i = 0; i < image->data->kernel_count; i++)
    {
      const struct wf_kernel *kernel = &image->kernels[i];
      uint32_t vector = kernel->entry->dim[WF_VECTOR];
      uint32_t registers = kernel->attributes.registers;
      struct wf_directive *bound = &bounds[count];

      if (kernel->unfitted_registers)
        snprintf (bound->text, sizeof bound->text, ".maxntid %u, %u, 1", vector,
                  least_threads (kernel) / vector);
      else if (cap && registers > cap)
        snprintf (bound->text, sizeof bound->text, ".maxnreg %u", registers);
      else
        continue;
      bound->name = kernel->entry->name;
      count++;
    }
  return count;
}

/* Return IMAGE's PTX with CHANGES, for wf_code_free_edited, and store the
   number of its objects in *COUNT.  Return null if memory runs out.  */

static struct wf_ptx_object *
make_ptx (const struct wf_image *image, struct changes changes, size_t *count)
{
  struct wf_directive *bounds
      = calloc (image->data->kernel_count + 1, sizeof *bounds);
  struct wf_ptx_object *objects = NULL;
  uint32_t sums;

  if (bounds && image->code)
    objects = wf_code_edit (
        image->code, changes.rewrite, bounds,
        changes.refit ? bound_registers (image, changes.refit_cap, bounds) : 0,
        &sums);
  free (bounds);
  *count = image->data->object_count;
  return objects;
}

/* Load IMAGE with CHANGES, as wf_module_load does, and record them.  */

static bool
attempt (struct wf_image *image, struct changes changes)
{
  struct wf_link_input input = {
    .objects = image->data->objects,
    .count = image->data->object_count,
    .max_registers = changes.refit_cap ? changes.refit_cap : changes.user_cap,
  };
  struct wf_ptx_object *edited = NULL;

  if (changes.rewrite || changes.refit)
    input.objects = edited = make_ptx (image, changes, &input.count);

  bool last = !changes.rewrite && !changes.refit && !changes.user_cap;
  bool loaded = (input.objects || last) && wf_module_load (image, &input, last);
  wf_code_free_edited (image->code, edited);
  if (loaded)
    {
      image->rewrite = changes.rewrite;
      image->max_registers = changes.user_cap;
    }
  return loaded;
}

/* Load IMAGE with the changes that the settings ask for, or with fewer.  */

static bool
descend (struct wf_image *image)
{
  const struct wf_settings *settings = &wf_layer.settings;
  enum wf_rewrite rewrite
      = settings->rewrite && settings->policy == WF_POLICY_WARPFIT
            ? wf_rewrite_for (image->gpu->device->arch.major)
            : WF_REWRITE_NOTHING;

  for (uint32_t cap = settings->max_registers;; cap = 0)
    {
      struct changes all = { .rewrite = rewrite, .user_cap = cap };

      image->rewrite_failed = rewrite && !attempt (image, all);
      if (image->module || attempt (image, (struct changes){ .user_cap = cap }))
        return true;
      if (!cap)
        return false;
      wf_warn ("ignoring WARPFIT_MAX_REGISTERS=%u for an image: the driver "
               "would not link it so",
               cap);
    }
}

/* Mark the kernels that are too heavy for their least block.  Return whether
   there are any, and store in *FRESH whether one was not marked before.  */

static bool
mark (struct wf_image *image, bool *fresh)
{
  bool any = false;

  *fresh = false;
  for (unsigned i = 0; i < image->data->kernel_count; i++)
    {
      struct wf_kernel *kernel = &image->kernels[i];
      uint32_t threads = least_threads (kernel);

      if (threads <= kernel->attributes.max_threads
          || threads > image->gpu->device->arch.threads_per_block)
        continue;
      any = true;
      if (!kernel->unfitted_registers)
        {
          kernel->unfitted_registers = wf_max (kernel->attributes.registers, 1);
          *fresh = true;
        }
    }
  return any;
}

static uint32_t
register_cap (const struct wf_image *image)
{
  uint32_t threads = 0;

  for (unsigned i = 0; i < image->data->kernel_count; i++)
    if (image->kernels[i].unfitted_registers)
      threads = wf_max (threads, least_threads (&image->kernels[i]));
  return wf_registers_for_threads (image->gpu->device, threads);
}

bool
wf_ladder_load (struct wf_image *image)
{
  if (!descend (image))
    return false;

  struct changes changes = { .rewrite = image->rewrite,
                             .user_cap = image->max_registers,
                             .refit = true };
  bool fresh;

  /* Under a cap, the driver may give a light kernel more than it had.  So a
     capped link is repeated for as long as that marks another.  */
  for (unsigned refits = 0; mark (image, &fresh); refits++)
    {
      if (refits >= 2 && !fresh)
        {
          image->refit_declined
              = image->code ? "the driver would not compile it with fewer"
                            : "memory ran out";
          break;
        }
      changes.refit_cap = refits ? register_cap (image) : 0;
      attempt (image, changes);
      if (!image->module && !descend (image))
        return false;
    }
  return true;
}
