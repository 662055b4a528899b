/* What the passes add to loading an image: parsing it, changing it and printing
   it.  The peer is the simulator's link, which parses the PTX and compiles
   nothing.  BENCH_IMAGE names an offloading program with a large image.  */

#include <dlfcn.h>
#include <error.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"
#include "driver.h"
#include "kit/child.h"
#include "passes/passes.h"
#include "readers/readers.h"

#define GROWTH "bench/built/growth-"

enum
{
  PAIRS = 9
};

static struct wf_driver driver;

/* The first image of a program, and what to time on it.  */

struct image
{
  struct wf_reading reading;
  const struct wf_ptx_set *set;
  bool link;
};

static bool
read_image (const char *path, struct image *image)
{
  *image = (struct image){ 0 };
  if (path && wf_read_file (path, NULL, NULL, &image->reading))
    image->set = image->reading.records[0].ptx;
  if (image->set && image->set->kernel_count)
    return true;
  wf_reading_free (&image->reading);
  return false;
}

static void
link_image (const struct wf_ptx_set *set)
{
  CUlinkState link;
  CUmodule module;
  void *cubin;
  size_t size;
  CUresult result = driver.cuLinkCreate (0, NULL, NULL, &link);

  for (size_t i = 0; !result && i < set->count; i++)
    result
        = driver.cuLinkAddData (link, CU_JIT_INPUT_PTX, (void *) set->texts[i],
                                set->sizes[i] + 1, NULL, 0, NULL, NULL);
  if (result || driver.cuLinkComplete (link, &cubin, &size)
      || driver.cuModuleLoadData (&module, cubin))
    error (EXIT_FAILURE, 0, "the simulator cannot load the image");
  driver.cuModuleUnload (module);
  driver.cuLinkDestroy (link);
}

/* Return how many kernels of SET a pass changed.  */

static size_t
run_passes (const struct wf_ptx_set *set)
{
  struct wf_ptx_object objects[set->count];
  struct wf_pass_run run
      = { .target = 90,
          .kernels = calloc (set->kernel_count, sizeof *run.kernels),
          .kernel_count = set->kernel_count,
          .variables = set->variables,
          .variable_count = set->variable_count };
  size_t changed = 0;

  for (size_t i = 0; i < set->count; i++)
    objects[i] = (struct wf_ptx_object){ set->texts[i], set->sizes[i] + 1 };
  for (size_t i = 0; run.kernels && i < set->kernel_count; i++)
    run.kernels[i] = (struct wf_pass_kernel){
      .name = set->kernels[i].name,
      .gangs = set->kernels[i].gangs,
      .workers = set->kernels[i].workers,
      .vector_length = set->kernels[i].vector_length,
    };
  run.ir = wf_ir_open (objects, set->count);
  if (!run.ir || !run.kernels || !wf_run_passes (&run))
    error (EXIT_FAILURE, 0, "out of memory");

  for (size_t i = 0; i < run.kernel_count; i++)
    {
      bool any = false;

      for (enum wf_pass pass = 0; pass < WF_PASS_PRUNE; pass++)
        any |= run.kernels[i].remarks[pass].applied;
      changed += any;
    }
  wf_ir_close (run.ir);
  free (run.kernels);
  return changed;
}

static double
measure (const void *subject)
{
  const struct image *image = subject;
  double start = clock_seconds (CLOCK_PROCESS_CPUTIME_ID);

  if (image->link)
    link_image (image->set);
  else
    run_passes (image->set);
  return 1e3 * (clock_seconds (CLOCK_PROCESS_CPUTIME_ID) - start);
}

/* Passes that leave an image alone are quick, so a row says what they did.  */

static char *
title (const char *work, const struct image *image)
{
  return text_of ("%s: %zu of %zu kernels changed", work,
                  run_passes (image->set), image->set->kernel_count);
}

static void
time_image (const char *work, const char *path, int most_ms, const char *lack)
{
  struct image image;

  if (!read_image (path, &image))
    {
      print_absent (work, lack);
      return;
    }

  struct image linked = { .set = image.set, .link = true };
  struct comparison row = compare (measure, &linked, &image, PAIRS);
  char *name = title (work, &image), *target = text_of ("under %d ms", most_ms);

  print_row (name, &row, "ms", target, row.ours < most_ms);
  free (name);
  free (target);
  wf_reading_free (&image.reading);
}

static void
time_growth (const char *work, const char *large_path)
{
  struct image large, small;

  if (!read_image (large_path, &large) || !read_image (GROWTH "least", &small))
    {
      print_absent (work, NO_COMPILER);
      return;
    }

  struct comparison row = compare (measure, &large, &small, PAIRS);
  char *name = title (work, &large);

  print_row (name, &row, "ms", "11 at most", row.ratio.median <= 11);
  free (name);
  wf_reading_free (&large.reading);
  wf_reading_free (&small.reading);
}

void
bench_passes (void)
{
  char message[256];
  CUcontext context;

  setenv ("WARPFIT_SIM_DEVICE", "h100", 1);
  setenv ("WARPFIT_SIM_QUIET", "1", 1);
  setenv ("WARPFIT_SIM_REGISTERS", "32", 1);
  if (!dlopen ("lib/warpfit/simulator/libcuda.so.1", RTLD_NOW | RTLD_GLOBAL)
      || wf_driver_open (&driver, message, sizeof message)
      || driver.cuCtxCreate (&context, 0, 0))
    error (EXIT_FAILURE, 0, "cannot start the simulator");

  print_heading ("An image", "The simulator's link", "The passes");
  for (const char *const *name
       = (const char *[]){ "triad-omp", "dot-omp", "libm-omp", "dot-acc",
                           NULL };
       *name; name++)
    {
      char *path = form_path (*name);

      time_image (*name, path, 2, NO_COMPILER);
      free (path);
    }
  time_image ("BENCH_IMAGE", getenv ("BENCH_IMAGE"), 150,
              "it names no offloading program");
  putchar ('\n');
  print_heading ("The passes' growth", "Ten times", "Once");
  time_growth ("Ten times the kernels", GROWTH "kernels");
  time_growth ("Ten times the statements in each", GROWTH "statements");
  putchar ('\n');
}
