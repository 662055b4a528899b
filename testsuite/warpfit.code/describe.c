/* Preloaded in an offloading program, this prints a line for each of its
   kernels in place of running it.  */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "shape/shape.h"
#include "libgomp/abi.h"

enum
{
  BLOCK = 1 << 20,
  SCALARS = 2 << 20
};

/* Each argument points to a scalar, and each scalar is 1000.  */

static bool
load (void *data, uint64_t address, size_t size, uint64_t *value)
{
  (void) data;
  (void) size;
  *value = address < SCALARS ? SCALARS : 1000;
  return address >= BLOCK && address <= SCALARS;
}

static void
print_levels (const char *key, uint32_t levels)
{
  printf (" %s=%s%s%s", key, levels & WARPFIT_LEVEL_GANG ? "g" : "",
          levels & WARPFIT_LEVEL_WORKER ? "w" : "",
          levels & WARPFIT_LEVEL_VECTOR ? "v" : "");
}

static void
print_clause (const char *key, struct wf_clause clause)
{
  if (clause.variable)
    printf (" %s=variable", key);
  else
    printf (" %s=%u", key, clause.value);
}

/* Return what the pass for sums makes of the kernel NAME for TARGET.  */

static struct wf_pass_kernel
rewritten (struct wf_code *code, const char *name, uint32_t target)
{
  struct wf_pass_kernel kernel = { .name = name };
  struct wf_pass_run run = { .ir = code->ir,
                             .target = target,
                             .disabled = ~(1u << WF_PASS_SUMS),
                             .kernels = &kernel,
                             .kernel_count = 1 };

  if (!wf_run_passes (&run))
    abort ();
  return kernel;
}

static void
describe (struct wf_code *code, const struct wf_gomp_kernel *kernel)
{
  static const char *const finishes[] = { "none", "atomic", "swap", "lock" };
  struct wf_launch_memory memory = { .block = BLOCK, .load = load };
  struct wf_compiled_sizes sizes
      = { kernel->dim[WF_GANG], kernel->dim[WF_WORKER],
          kernel->dim[WF_VECTOR] };
  struct wf_pass_kernel sm_50 = rewritten (code, kernel->name, 50);
  struct wf_pass_kernel sm_60 = rewritten (code, kernel->name, 60);
  struct wf_shape shape;

  wf_code_shape (code, kernel->name, sizes, &shape);
  printf ("%s known=%d", kernel->name, shape.known);
  print_levels ("levels", shape.levels);
  print_levels ("loop", shape.gang_loop_levels);
  printf (" constant=%" PRIu64 " count=%" PRIu64,
          wf_shape_at_launch (&shape, NULL, NULL).gang_iterations,
          wf_shape_at_launch (&shape, NULL, &memory).gang_iterations);
  printf (" short=%d one_worker=%d",
          (shape.flags & WARPFIT_SHAPE_SHORT_STEPS) != 0,
          (shape.flags & WARPFIT_SHAPE_ONE_WORKER) != 0);
  printf (" finish=%s sm_50=%s sm_60=%s sums=%u",
          finishes[wf_epilogue_of (&shape, NULL)],
          finishes[wf_epilogue_of (&shape, &sm_50)],
          finishes[wf_epilogue_of (&shape, &sm_60)], sm_60.sums);
  print_clause ("teams", shape.num_teams);
  print_clause ("threads", shape.thread_limit);
  printf (" line=%u file=%s\n", shape.source.line,
          shape.source.file ? basename (shape.source.file) : "");
}

void
GOMP_offload_register_ver (unsigned version, const void *host_table, int type,
                           const void *const *data)
{
  /* From GCC 13 on, a pointer comes before the image.  */
  const struct wf_gomp_image *image
      = (const void *) (data + (version >> 16 > 1));
  struct wf_code *code = wf_code_open (image->objects, image->object_count);

  (void) host_table;
  (void) type;
  for (unsigned i = 0; i < image->kernel_count; i++)
    describe (code, &image->kernels[i]);
  wf_code_close (code);
  _exit (fflush (stdout) != 0);
}
