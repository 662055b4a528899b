/* Play a plugin that makes each mistake in turn, with a made-up GCC 14 image,
   and see the simulator catch it.  */

#include "check.h"
#include "simulated.h"
#include "simulator/images.h"

enum
{
  STACK_BYTES = 128 * 1024,
  STACKS = 8,
  NON_BLOCKING = 1
};

void GOMP_offload_register_ver (unsigned, const void *, int, const void *);
bool GOMP_teams4 (unsigned, unsigned, unsigned, bool);

#define OPENACC "(.param .u64 a) "
#define OPENMP                                                                 \
  "(.param .u64 a, .param .u64 stacks, .param .u64 size) { call "              \
  "gomp_nvptx_main; }"
#define PTX(directive)                                                         \
  ".version 6.0 .target sm_30 .func gomp_nvptx_main () {}"                     \
  ".entry converted (.param .u64 a) {}"                                        \
  ".entry packed (.param .u64 a) { .reg .u32 y; mov.u32 y, %tid.y; }"          \
  ".entry fixed " OPENACC directive " {}"                                      \
  ".entry wide " OPENACC "{} .entry teams " OPENMP ".entry alone " OPENMP

static void
count (void *arguments)
{
  ++*(long *) arguments;
}

static void
count_in_teams (void *arguments)
{
  GOMP_teams4 (0, 0, 0, true);
  count (arguments);
}

static void
register_image (void)
{
  static wf_sim_region_fn *regions[]
      = { count, count, count_in_teams, count, count, count };
  static const void *table[] = { regions, regions + 6, NULL, NULL };
  static const struct wf_sim_image_kernel kernels[]
      = { { "fixed", 4, 2, 32 },    { "wide", 0, 0, 64 },
          { "teams", 0, 0, 0 },     { "alone", 0, 0, 0 },
          { "converted", 0, 0, 0 }, { "packed", 8, 1, 32 } };
  static const void *text[] = { PTX (""), (void *) sizeof PTX ("") };
  static const struct
  {
    uintptr_t requires;
    struct wf_sim_image_code code;
  } image = { 0, { (const void *) text, 1, NULL, 0, kernels, 6 } };

  GOMP_offload_register_ver (0x30001, table, 5, &image);
}

/* What a launch is given.  Each case spoils one thing.  */

static CUcontext context;
static CUmodule module;
static CUstream stream, other_stream;
static CUdeviceptr block, parameters[3];
static unsigned shared;

static void
start (void)
{
  if (context)
    cuCtxDestroy_v2 (context);
  cuCtxCreate_v2 (&context, 0, 0);
  cuModuleLoadData (&module, PTX (".maxntid 32, 32"));
  cuStreamCreate (&stream, 0);
  cuStreamCreate (&other_stream, 0);
  cuMemAlloc_v2 (&block, 16);
  cuMemcpyHtoD_v2 (block, (char[16]){ 0 }, 16);
  cuCtxSynchronize ();
  cuMemAlloc_v2 (&parameters[1], STACKS * STACK_BYTES);
  parameters[0] = block;
  parameters[2] = STACK_BYTES;
  shared = 16;
}

static CUresult
launch (const char *name, unsigned grid, unsigned x, unsigned y, CUstream on)
{
  void *pointers[] = { &parameters[0], &parameters[1], &parameters[2] };
  CUfunction kernel;

  cuModuleGetFunction (&kernel, module, name);
  return cuLaunchKernel (kernel, grid, 1, 1, x, y, 1, shared, on, pointers,
                         NULL);
}

/* Check that what was launched ran RUNS times, or faulted if that is zero.  */

static void
expect (long runs, const char *what)
{
  CUresult result = cuCtxSynchronize ();
  long counted = 0;

  cuMemcpyDtoH_v2 (&counted, block, sizeof counted);
  check (runs ? result == CUDA_SUCCESS && counted == runs
              : result == CUDA_ERROR_LAUNCH_FAILED
                    || result == CUDA_ERROR_ILLEGAL_ADDRESS,
         "%s %s", what, runs ? "runs" : "faults");
  start ();
}

static void
test_sizes (void)
{
  static const struct
  {
    const char *kernel;
    unsigned grid, x, y;
    long runs;
    const char *what;
  } cases[] = {
    { "fixed", 4, 32, 2, 1, "an edited copy at its compiled-in sizes" },
    { "fixed", 3, 32, 2, 0, "another number of gangs" },
    { "fixed", 4, 32, 1, 0, "another number of workers" },
    { "fixed", 4, 64, 2, 0, "another vector length" },
    { "wide", 9, 64, 15, 1, "a launch of 15 wide workers" },
    { "wide", 9, 64, 16, 0, "a launch of 16 wide workers" },
    { "teams", 2, 32, 4, 1, "a launch with a stack for each warp" },
    { "teams", 3, 32, 3, 0, "a launch that is one stack short" },
    { "teams", 1, 64, 1, 0, "an OpenMP block that is not 32 wide" },
    { "converted", 99, 32, 4, 1, "a kernel with no libgomp and no stacks" },
    { "packed", 2, 32, 4, 1, "a kernel with four gangs to a block" },
    { "packed", 2, 64, 4, 0, "such a kernel with another vector length" },
    { "alone", 1, 32, 8, 1, "one block with no teams construct" },
    { "alone", 2, 32, 1, 0, "a second block with no teams construct" },
  };

  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    {
      launch (cases[i].kernel, cases[i].grid, cases[i].x, cases[i].y, NULL);
      expect (cases[i].runs, cases[i].what);
    }
}

static CUresult
launch_from_buffer (size_t size)
{
  void *extra[] = { (void *) 1, parameters, (void *) 2, &size, NULL };
  CUfunction kernel;

  cuModuleGetFunction (&kernel, module, "teams");
  return cuLaunchKernel (kernel, 1, 1, 1, 32, 1, 1, shared, NULL, NULL, extra);
}

static void
launch_team (CUstream on)
{
  launch ("teams", 1, 32, 1, on);
}

static void
order_streams (void)
{
  CUevent event;

  cuEventCreate (&event, CU_EVENT_DISABLE_TIMING);
  cuEventRecord (event, stream);
  cuStreamWaitEvent (other_stream, event, 0);
}

static void
test_openmp (void)
{
  check (launch_from_buffer (16) == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
         "a buffer of parameters of the wrong size is refused");
  launch_from_buffer (sizeof parameters);
  expect (1, "a launch from a buffer of parameters");

  cuMemFree_v2 (parameters[1]);
  launch_team (NULL);
  expect (0, "a launch on freed stacks");

  parameters[2]--;
  launch_team (NULL);
  expect (0, "a launch on small stacks");

  shared = 15;
  launch_team (NULL);
  expect (0, "a GCC 14 kernel with no shared memory for its heap");

  launch_team (stream);
  cuMemAlloc_v2 (&parameters[1], STACK_BYTES);
  launch_team (other_stream);
  expect (0, "an overlapping OpenMP kernel of the same module");

  launch_team (stream);
  cuModuleLoadData (&module, PTX (""));
  launch_team (other_stream);
  expect (0, "an overlapping kernel on the same stacks");

  launch_team (stream);
  order_streams ();
  launch_team (other_stream);
  launch_team (NULL);
  expect (3, "an OpenMP kernel that is ordered after another");
}

static void
overwrite (size_t offset, CUstream on)
{
  static const long ten = 10;

  cuMemcpyHtoDAsync_v2 (block + offset, &ten, sizeof ten, on);
}

static void
test_arguments (void)
{
  CUstream apart;

  cuMemFree_v2 (block);
  launch ("wide", 1, 64, 1, NULL);
  expect (0, "a launch with a freed argument block");

  launch ("wide", 1, 64, 1, stream);
  overwrite (0, other_stream);
  expect (0, "reusing a queued kernel's block from another stream");

  cuStreamCreate (&apart, NON_BLOCKING);
  launch ("wide", 1, 64, 1, apart);
  overwrite (0, NULL);
  expect (0, "reusing a non-blocking stream's block from the null stream");

  launch ("wide", 1, 64, 1, stream);
  parameters[0] += 8;
  launch ("wide", 1, 64, 1, other_stream);
  overwrite (0, other_stream);
  expect (0, "reusing an earlier part of a shared allocation");

  launch ("wide", 1, 64, 1, stream);
  overwrite (8, other_stream);
  expect (1, "a kernel whose block's neighbour is written");

  launch ("wide", 1, 64, 1, stream);
  overwrite (0, stream);
  launch ("wide", 1, 64, 1, stream);
  expect (11, "reusing a block in the same stream");

  launch ("wide", 1, 64, 1, stream);
  order_streams ();
  overwrite (0, other_stream);
  expect (10, "reusing a block after waiting for an event");
}

int
main (void)
{
  register_image ();
  cuInit (0);
  start ();
  test_sizes ();
  test_openmp ();
  test_arguments ();

  for (int i = 0; i < 1000; i++)
    launch ("wide", 1, 64, 1, stream);
  check (*(const long *) block == 1000 - 256,
         "a stream holds back no more than 256 launches");
  return 0;
}
