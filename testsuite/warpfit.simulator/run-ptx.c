/* Launch the kernel "k" of some PTX, whose one parameter points to 1024 words
   of zeros.  Print the result, the kernel's counts and the words, as a list.

   Usage: run-ptx PTX BLOCKS THREADS  */

#include "simulated.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum
{
  WORDS = 1024
};

static void
print_counts (CUfunction kernel)
{
  struct wf_counts counts = { 0 };

  warpfit_simulator_kernel_counts (kernel, &counts);
  printf (" bytes_read %" PRIu64 " bytes_written %" PRIu64
          " memory_sectors %" PRIu64 " flops %" PRIu64
          " warp_instructions %" PRIu64 " longest_path_steps %" PRIu64
          " atomics %" PRIu64,
          counts.bytes_read, counts.bytes_written, counts.memory_sectors,
          counts.flops, counts.warp_instructions, counts.longest_path_steps,
          counts.atomics);
}

int
main (int argc, char **argv)
{
  static uint64_t words[WORDS];
  CUcontext context;
  CUmodule module;
  CUfunction kernel = NULL;
  CUdeviceptr data;
  void *parameters[] = { &data };

  if (argc != 4)
    return 2;
  cuInit (0);
  cuCtxCreate_v2 (&context, 0, 0);
  cuMemAlloc_v2 (&data, sizeof words);
  cuMemcpyHtoD_v2 (data, words, sizeof words);

  CUresult result = cuModuleLoadData (&module, argv[1]);
  if (result == CUDA_SUCCESS)
    result = cuModuleGetFunction (&kernel, module, "k");
  if (result == CUDA_SUCCESS)
    result = cuLaunchKernel (kernel, (unsigned) strtoul (argv[2], NULL, 10), 1,
                             1, (unsigned) strtoul (argv[3], NULL, 10), 1, 1, 0,
                             NULL, parameters, NULL);
  if (result == CUDA_SUCCESS)
    result = cuMemcpyDtoH_v2 (words, data, sizeof words);

  printf ("result %d", (int) result);
  print_counts (kernel);
  fputs (" words {", stdout);
  for (size_t i = 0; i < WORDS; i++)
    printf (" %" PRIu64, words[i]);
  puts ("}");
  cuCtxDestroy_v2 (context);
  return 0;
}
