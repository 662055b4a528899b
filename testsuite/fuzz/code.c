/* The fuzz target for the reader of GCC's PTX.  Any text must be safe to read,
   to rewrite and to find fault with.  */

#include <stdlib.h>
#include <string.h>

#include "code/findings.h"
#include "code/unreduced.h"

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

/* How many kernels were understood, and how many sums rewritten.  */

static unsigned long kernels_known, sums_rewritten;

static bool
load (void *data, uint64_t address, size_t size, uint64_t *value)
{
  (void) data;
  *value = address * size;
  return true;
}

static void
examine (struct wf_code *code, const char *name, struct wf_compiled_sizes sizes)
{
  static struct warpfit_context *context;
  static struct warpfit_device *device;
  struct wf_launch_memory memory = { .block = 8, .load = load };
  struct wf_finding findings[WF_FINDING_KINDS];
  char text[WF_FINDING_TEXT_SIZE];
  struct wf_unreduced unreduced;
  struct wf_shape shape;

  if (!device
      && (warpfit_context_new (NULL, NULL, &context)
          || warpfit_device_from_name (context, "h100", &device)))
    abort ();

  wf_code_shape (code, name, sizes, &shape);
  wf_shape_at_launch (&shape, WF_REWRITE_ALL, &memory);
  wf_code_find_unreduced (code, name, &unreduced);
  kernels_known += shape.known;

  struct warpfit_kernel kernel
      = { .size = sizeof kernel, .name = name, .registers = 100 };
  struct wf_finding_subject subject = { .device = device,
                                        .kernel = &kernel,
                                        .code = code,
                                        .openmp = shape.openmp,
                                        .sizes = sizes,
                                        .threads = 32 };
  for (size_t i = wf_find (&subject, findings); i--;)
    wf_finding_text (&findings[i], text);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static const char name[] = "f$_omp_fn$0";
  struct wf_ptx_object object = { (const char *) data, size };
  struct wf_code *code = wf_code_open (&object, 1);

  if (!code)
    abort ();
  examine (code, name, (struct wf_compiled_sizes){ 0, 0, 32 });
  examine (code, name, (struct wf_compiled_sizes){ 7, 1, 128 });
  examine (code, name, (struct wf_compiled_sizes){ 0, 0, 0 });
  struct wf_shape shape;
  wf_code_shape (code, name, (struct wf_compiled_sizes){ 0, 0, 0 }, &shape);
  sums_rewritten += shape.rewritten[WF_REWRITE_ALL];
  wf_code_close (code);
  return 0;
}
