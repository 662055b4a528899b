/* What the layer's reading of an image's PTX adds to loading it.  The peer is
   the simulator's link, which parses the PTX and compiles nothing, and for a
   large image also ptxas, which does a real driver's work.  BENCH_IMAGE names
   the offloading program that has that image.  */

#include <dlfcn.h>
#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "bench.h"
#include "code/shape.h"
#include "driver.h"
#include "kit/child.h"

#ifndef CUDA_HOME
#define CUDA_HOME "/usr/local/cuda"
#endif
#define PTX_FILE "bench/built/image.ptx"

enum
{
  MAX_OBJECTS = 1024,
  MAX_KERNELS = 4096
};

static struct wf_driver driver;
static struct wf_ptx_object objects[MAX_OBJECTS];
static char *kernels[MAX_KERNELS];
static size_t object_count, kernel_count;

static double
milliseconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_PROCESS_CPUTIME_ID, &now);
  return 1e3 * (double) now.tv_sec + 1e-6 * (double) now.tv_nsec;
}

static void
find_kernels (const char *text)
{
  while (kernel_count < MAX_KERNELS && (text = strstr (text, ".entry ")))
    {
      text += strlen (".entry ");
      if (strchrnul (text, '\n')[-1] != ';')
        kernels[kernel_count++] = strndup (text, strcspn (text, " ("));
    }
}

/* Find the PTX in the executable PATH, which stays mapped.  */

static bool
find_objects (const char *path)
{
  static const char preamble[] = "// BEGIN PREAMBLE\n";
  int fd = open (path, O_RDONLY);
  struct stat status;

  if (fd < 0 || fstat (fd, &status))
    return false;

  const char *at
      = mmap (NULL, (size_t) status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  close (fd);
  if (at == MAP_FAILED)
    return false;

  const char *end = at + status.st_size;
  object_count = kernel_count = 0;
  while (
      object_count < MAX_OBJECTS
      && (at = memmem (at, (size_t) (end - at), preamble, strlen (preamble))))
    {
      find_kernels (at);
      objects[object_count] = (struct wf_ptx_object){ at, strlen (at) + 1 };
      at += objects[object_count++].size;
    }
  return kernel_count != 0;
}

static void
link_image (void)
{
  CUlinkState link;
  CUmodule module;
  void *cubin;
  size_t size;
  CUresult result = driver.cuLinkCreate (0, NULL, NULL, &link);

  for (size_t i = 0; !result && i < object_count; i++)
    result = driver.cuLinkAddData (link, CU_JIT_INPUT_PTX,
                                   (void *) objects[i].text, objects[i].size,
                                   NULL, 0, NULL, NULL);
  if (result || driver.cuLinkComplete (link, &cubin, &size)
      || driver.cuModuleLoadData (&module, cubin))
    error (EXIT_FAILURE, 0, "the simulator cannot load the image");
  driver.cuModuleUnload (module);
  driver.cuLinkDestroy (link);
}

/* Do what the layer does at load, and at the first launch of COUNT kernels.  */

static void
read_image (size_t count)
{
  struct wf_code *code = wf_code_open (objects, object_count);
  struct wf_shape shape;
  struct wf_pass_run run
      = { .ir = wf_ir_open (objects, object_count),
          .target = 90,
          .kernels = calloc (kernel_count, sizeof *run.kernels),
          .kernel_count = kernel_count };

  for (size_t i = 0; run.kernels && i < kernel_count; i++)
    run.kernels[i].name = kernels[i];
  if (!code || !run.ir || !run.kernels || !wf_run_passes (&run))
    error (EXIT_FAILURE, 0, "out of memory");
  wf_ir_revert (run.ir);
  for (size_t i = 0; i < count; i++)
    {
      wf_code_shape (code, kernels[i], (struct wf_compiled_sizes){ 0, 0, 32 },
                     &shape);
      if (!shape.known)
        error (EXIT_FAILURE, 0, "%s was not understood", kernels[i]);
    }
  wf_code_close (code);
  wf_ir_close (run.ir);
  free (run.kernels);
}

/* SUBJECT is null for the link, and else points to a count of kernels.  */

static double
measure (const void *subject)
{
  double start = milliseconds ();

  if (subject)
    read_image (*(const size_t *) subject);
  else
    link_image ();
  return milliseconds () - start;
}

static void
bench_image (const char *work, const char *path, bool every_kernel, bool small)
{
  if (!path || !find_objects (path))
    {
      print_absent (work, small ? "no compiler offloads to nvptx"
                                : "BENCH_IMAGE names no offloading program");
      return;
    }

  size_t count = every_kernel ? kernel_count : 0;
  struct comparison result = compare (measure, NULL, &count, 11);
  print_row (work, &result, "ms", small ? "under 1 ms" : "20 times",
             small ? result.ours < 1 : result.ratio.median >= 20);
}

/* As measure, with ptxas in place of the link.  It compiles the program's own
   object, which comes first, and not the libraries.  */

static double
measure_ptxas (const void *subject)
{
  if (subject)
    return measure (subject);

  const char *ptxas = CUDA_HOME "/bin/ptxas";
  struct child child
      = child_run ((const char *[]){ ptxas, "-c", "-arch=sm_90", "-o",
                                     "/dev/null", PTX_FILE, NULL },
                   (const char *[]){ NULL }, 600);
  if (child.status != 0)
    error (EXIT_FAILURE, 0, "ptxas failed:\n%s", child.err);
  child_free (&child);
  return 1e3 * child.cpu_seconds;
}

static void
bench_ptxas (const char *work, const char *path)
{
  if (!path || !find_objects (path) || access (CUDA_HOME "/bin/ptxas", X_OK))
    {
      print_absent (work, "it needs BENCH_IMAGE and the CUDA toolkit");
      return;
    }

  FILE *out = fopen (PTX_FILE, "w");
  if (!out || fputs (objects[0].text, out) < 0 || fclose (out))
    error (EXIT_FAILURE, errno, "cannot write " PTX_FILE);

  struct comparison result = compare (measure_ptxas, NULL, &kernel_count, 1);
  print_row (work, &result, "ms", "20 times", result.ratio.median >= 20);
}

void
bench_code (void)
{
  const char *large = getenv ("BENCH_IMAGE");
  char message[256];
  CUcontext context;

  setenv ("WARPFIT_SIM_DEVICE", "h100", 1);
  setenv ("WARPFIT_SIM_QUIET", "1", 1);
  setenv ("WARPFIT_SIM_REGISTERS", "32", 1);
  if (!dlopen ("lib/warpfit/simulator/libcuda.so.1", RTLD_NOW | RTLD_GLOBAL)
      || wf_driver_open (&driver, message, sizeof message)
      || driver.cuCtxCreate (&context, 0, 0))
    error (EXIT_FAILURE, 0, "cannot start the simulator");

  print_heading ("An image", "Loading it", "Reading its PTX");
  bench_image ("Small OpenACC, with its kernel", "bench/built/openacc", true,
               true);
  bench_image ("Small OpenMP, with its kernel", "bench/built/openmp", true,
               true);
  bench_image ("Large, at load", large, false, false);
  bench_image ("Large, with every kernel", large, true, false);
  bench_ptxas ("The same, beside ptxas", large);
}
