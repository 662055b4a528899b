/* A small runtime that has libwarpfit plan the launch of its own kernel.

     cc runtime.c $(pkg-config --cflags --libs warpfit) -lcuda

   The few driver calls are declared here, so that it needs no CUDA header.  */

#include <stdio.h>
#include <warpfit.h>

int cuDeviceGet (int *device, int ordinal);
int cuCtxCreate_v2 (void **context, unsigned flags, int device);
int cuCtxDestroy_v2 (void *context);
int cuCtxSynchronize (void);
int cuModuleLoadData (void **module, const void *image);
int cuModuleGetFunction (void **function, void *module, const char *name);
int cuMemAlloc_v2 (unsigned long long *address, size_t size);
int cuLaunchKernel (void *function, unsigned grid_x, unsigned grid_y,
                    unsigned grid_z, unsigned block_x, unsigned block_y,
                    unsigned block_z, unsigned shared, void *stream,
                    void **parameters, void **extra);

/* Store I in ARRAY[I].  The loop strides by the grid, so any sizes will do.  */

static const char ptx[]
    = ".version 6.0\n"
      ".target sm_50\n"
      ".address_size 64\n"
      ".visible .entry iota (.param .u64 array, .param .u32 count)\n"
      "{\n"
      "  .reg .pred done;\n"
      "  .reg .u32 i, n, thread, block, threads, stride;\n"
      "  .reg .u64 base, place;\n"
      "  ld.param.u64 base, [array];\n"
      "  ld.param.u32 n, [count];\n"
      "  mov.u32 thread, %tid.x;\n"
      "  mov.u32 block, %ctaid.x;\n"
      "  mov.u32 threads, %ntid.x;\n"
      "  mov.u32 stride, %nctaid.x;\n"
      "  mad.lo.u32 i, block, threads, thread;\n"
      "  mul.lo.u32 stride, stride, threads;\n"
      "next:\n"
      "  setp.ge.u32 done, i, n;\n"
      "  @done ret;\n"
      "  mad.wide.u32 place, i, 4, base;\n"
      "  st.u32 [place], i;\n"
      "  add.u32 i, i, stride;\n"
      "  bra next;\n"
      "}\n";

static void
print_message (void *data, enum warpfit_log_level level, const char *message)
{
  fprintf (data, "%s: %s\n", level == WARPFIT_LOG_ERROR ? "error" : "note",
           message);
}

/* Launch FUNCTION over COUNT elements.  Return zero if that works.  */

static int
launch (const struct warpfit_device *device, void *function, unsigned count)
{
  struct warpfit_kernel kernel = { .size = sizeof kernel };
  struct warpfit_request request
      = { .size = sizeof request, .iterations = count };
  struct warpfit_plan plan = { .size = sizeof plan };
  unsigned long long array;
  void *parameters[] = { &array, &count };
  char reasons[256];

  enum warpfit_status status
      = warpfit_kernel_query (device, function, "iota", &kernel);
  if (status != WARPFIT_OK)
    return 1;

  status = warpfit_plan_launch (device, &kernel, &request, &plan);
  warpfit_plan_explain (device, &kernel, &request, &plan, reasons,
                        sizeof reasons);
  puts (reasons);

  return status != WARPFIT_OK || cuMemAlloc_v2 (&array, count * sizeof count)
         || cuLaunchKernel (function, plan.gangs, 1, 1,
                            plan.workers * plan.vector_length, 1, 1, 0, NULL,
                            parameters, NULL)
         || cuCtxSynchronize ();
}

int
main (void)
{
  struct warpfit_context *library = NULL;
  struct warpfit_device *device = NULL;
  void *context = NULL, *module, *function;
  int gpu;

  int failed = warpfit_context_new (print_message, stderr, &library)
               || warpfit_device_open (library, 0, &device)
               || cuDeviceGet (&gpu, 0) || cuCtxCreate_v2 (&context, 0, gpu)
               || cuModuleLoadData (&module, ptx)
               || cuModuleGetFunction (&function, module, "iota")
               || launch (device, function, 1000)
               || launch (device, function, 10000000);

  if (failed)
    fputs ("the kernel was not launched\n", stderr);
  if (context)
    cuCtxDestroy_v2 (context);
  warpfit_device_free (device);
  warpfit_context_free (library);
  return failed;
}
