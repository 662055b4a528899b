/* Running a loop form, and its twin on the same data.

   KIT_TWINS names the PTX of twins.cu.  Without it there is no twin.  The twin
   goes second, unless KIT_TWIN_FIRST is 1.  */

#include <error.h>
#include <math.h>
#include <string.h>

#include "../../cases/case.h"
#include "form.h"
#include "harness.h"

enum
{
  ITERATION_BYTES = 24,
  TWIN_THREADS = 256,
  SM_COUNT_ATTRIBUTE = 16,

  /* Of more results than this, the host checks one in SAMPLE.  */
  MOST_CHECKED = 1 << 21,
  SAMPLE = 61
};

int inputs, outputs;
double totals[MOST_TOTALS];

static int
power (int n)
{
  return form.dimensions == 1 ? n : form.dimensions == 2 ? n * n : n * n * n;
}

static void
must (int result)
{
  if (result != 0)
    error (EXIT_FAILURE, 0, "the twin met the driver's error %d", result);
}

/* Return the twin, loaded into libgomp's context, or null.  An old driver may
   refuse a new nvcc's PTX.  */

static void *
load_twin (void)
{
  static void *function;
  const char *name = getenv ("KIT_TWINS");
  char *text = NULL;
  size_t size;
  void *module;

  if (function || !name)
    return function;

  int (*load) (void **, const void *) = driver_call ("cuModuleLoadData");
  int (*find) (void **, void *, const char *)
      = driver_call ("cuModuleGetFunction");
  FILE *file = fopen (name, "r");

  if (!file || getdelim (&text, &size, '\0', file) < 0)
    error (EXIT_FAILURE, 0, "cannot read %s", name);
  fclose (file);

  int result = load (&module, text);
  if (result == 0)
    must (find (&function, module, form.twin));
  else
    error (0, 0, "the driver refuses the twins with error %d", result);
  free (text);
  return function;
}

/* As in CUDA programs, a thread has one iteration, unless the loop ends in a
   reduction.  That gets the blocks which the GPU holds at once.  */

static unsigned
twin_blocks (void *twin, int n)
{
  int (*attribute) (int *, int, int) = driver_call ("cuDeviceGetAttribute");
  int (*resident) (int *, void *, int, size_t)
      = driver_call ("cuOccupancyMaxActiveBlocksPerMultiprocessor");
  int blocks = form.by_rows ? n : (power (n) + TWIN_THREADS - 1) / TWIN_THREADS;
  int sm_count, per_sm;

  must (attribute (&sm_count, SM_COUNT_ATTRIBUTE, 0));
  must (resident (&per_sm, twin, TWIN_THREADS, 0));
  if (form.total_count && blocks > sm_count * per_sm)
    blocks = sm_count * per_sm;
  return blocks ? (unsigned) blocks : 1;
}

/* The arrays are the device's.  Like a region, each step waits.  */

static void
step_twin (void *twin, int n, double *out, const double *x, const double *y)
{
  int (*launch) (void *, unsigned, unsigned, unsigned, unsigned, unsigned,
                 unsigned, unsigned, void *, void **, void **)
      = driver_call ("cuLaunchKernel");
  int (*upload) (void *, const void *, size_t)
      = driver_call ("cuMemcpyHtoD_v2");
  int (*fetch) (void *, const void *, size_t) = driver_call ("cuMemcpyDtoH_v2");
  int (*wait) (void) = driver_call ("cuCtxSynchronize");
  void *arguments[] = { &n, &out, &x, &y };
  unsigned blocks = twin_blocks (twin, n);

  while (kit_again ())
    {
      if (form.total_count)
        must (upload (out, form.initial, sizeof totals));
      must (launch (twin, blocks, 1, 1, TWIN_THREADS, 1, 1, 0, NULL, arguments,
                    NULL));
      must (form.total_count ? fetch (totals, out, sizeof totals) : wait ());
    }
}

static void
expect (double got, double right)
{
  kit_expect (got, right, 1e-10 * fabs (right));
}

/* What lies beyond the loop's end must still be zero.  */

static void
check (int n, const double *out, const double *x, const double *y)
{
  int count = form.total_count ? form.total_count : power (n);

  for (int at = 0; at<count; at += count> MOST_CHECKED ? SAMPLE : 1)
    expect (form.total_count ? totals[at] : out[at], wanted (n, at, x, y));
  for (int at = count; at < outputs && !form.total_count; at++)
    expect (out[at], 0);
}

/* Take the steps of the TWIN, or of the form if that is null.  */

static void
take_turn (void *twin, int n, double *out, const double *x, const double *y)
{
  memset (out, 0, (size_t) outputs * sizeof *out);
  memset (totals, 0, sizeof totals);
  kit_begin (twin);

  /* clang-format off */
#ifdef FORM_acc
#pragma acc data copy(out[0:outputs])
#else
#pragma omp target data map(out[0:outputs])
#endif
  /* clang-format on */
  if (twin)
    {
#ifdef FORM_acc
#pragma acc host_data use_device(out, x, y)
#else
#pragma omp target data use_device_ptr(out, x, y)
#endif
      step_twin (twin, n, out, x, y);
    }
  else
    while (kit_again ())
      step (n, out, x, y);
  check (n, out, x, y);
}

int64_t
kit_program (int64_t bytes)
{
  int least = (int) (bytes / ITERATION_BYTES);
  int n = (int) pow (least, 1.0 / form.dimensions);
  const char *first = getenv ("KIT_TWIN_FIRST");
  bool twin_first = first && *first == '1';

  n += power (n) < least;
  inputs = power (n + 2) + 8;
  outputs = form.total_count ? MOST_TOTALS : power (n) + TWIN_THREADS;

  double *out = kit_array (outputs, sizeof *out);
  double *x = kit_random_array (inputs), *y = kit_random_array (inputs);

  kit_gang_loop (form.by_rows ? n : power (n));
  /* clang-format off */
#ifdef FORM_acc
#pragma acc data copyin(x[0:inputs], y[0:inputs])
#else
#pragma omp target data map(to: x[0:inputs], y[0:inputs])
#endif
  /* clang-format on */
  {
    void *twin = load_twin ();

    if (twin && twin_first)
      take_turn (twin, n, out, x, y);
    take_turn (NULL, n, out, x, y);
    if (twin && !twin_first)
      take_turn (twin, n, out, x, y);
  }
  return (int64_t) power (n) * form.words * (int64_t) sizeof *out;
}
