/* An OpenACC program that also calls the driver itself, as a CUDA library
   would.  Its argument names one of the functions in CASES.  */

#include <dlfcn.h>
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define CUDA(name, ...)                                                        \
  ((int (*) ()) dlsym (dlopen ("libcuda.so.1", RTLD_LAZY), name)) (__VA_ARGS__)

enum
{
  MIB = 1 << 20,
  PAGE = 4096
};

static int cells[2][256];

static void
add (int *row, int value, int queue)
{
#pragma acc parallel loop copy(row [0:256]) async(queue)
  for (int i = 0; i < 256; i++)
    row[i] += value;
}

/* The library has made a context on the first of two GPUs.  */

static int
two_gpus (void)
{
  void *context;
  int right = !CUDA ("cuInit", 0) && !CUDA ("cuCtxCreate_v2", &context, 0, 0);

  for (int step = 0; step < 8; step++)
    {
      int device = step % 2, current = -1;

      acc_set_device_num (device, acc_device_nvidia);
      if (step < 2)
        acc_copyin (cells[device], sizeof cells[device]);
      add (cells[device], 1, 1);
      CUDA ("cuCtxGetDevice", &current);
      right &= current == device;
    }
  return right;
}

/* The library's stream, which does not wait for any other, has yet to write to
   each block when the program frees it.  */

static int
late_writes (void)
{
  void *stream, *pinned;

  acc_init (acc_device_nvidia);
  if (CUDA ("cuStreamCreate", &stream, 1)
      || CUDA ("cuMemHostAlloc", &pinned, sizeof cells[0], 0))
    return 0;
  for (int step = 0; step < 40; step++)
    {
      void *block = acc_malloc (sizeof cells[0]);

      CUDA ("cuMemcpyHtoDAsync_v2", block, pinned, sizeof cells[0], stream);
      acc_free (block);
      add (cells[0], 1, acc_async_sync);
    }
  return cells[0][0] == 40;
}

/* Blocks of many sizes are freed, and none is asked for again.  */

static int
many_sizes (void)
{
  for (size_t size = MIB / 4; size < 12 * MIB; size += size / 2)
    acc_free (acc_malloc (size));
  add (cells[0], 1, acc_async_sync);
  return 1;
}

/* Then all but a little of 1 GiB is wanted.  */

static int
everything (void)
{
  return many_sizes () && acc_malloc ((size_t) 1023 * MIB);
}

static int
freed_twice (void)
{
  void *block = acc_malloc (100);

  acc_free (block);
  acc_free (block);
  return 1;
}

/* The host cannot touch managed memory while the GPU has it, which here is
   until the queue is waited for.  */

static int
managed (void)
{
  char *memory;

  add (cells[0], 1, acc_async_sync);
  if (CUDA ("cuMemAllocManaged", &memory, (size_t) 16 * MIB, 1))
    return 0;

  int *row = (int *) (memory + PAGE - (size_t) memory % PAGE);
  memset (row, 0, PAGE);
  mprotect (row, PAGE, PROT_NONE);
  acc_copyin_async (row, PAGE, 1);
  mprotect (row, PAGE, PROT_READ | PROT_WRITE);
  add (row, 5, 1);
  acc_wait (1);
  acc_copyout (row, PAGE);
  return row[0] == 5;
}

static int
no_mappings (void)
{
  void *block = acc_malloc (64);

#pragma acc parallel num_gangs(1)
  __asm__ volatile("");
  acc_free (block);
  return 1;
}

/* Kernels in two queues, with or without a wait between them.  */

static int
queues (int wait)
{
  acc_copyin (cells, sizeof cells);
  for (int step = 0; step < 20; step++)
    {
      add (cells[0], 1, 0);
      if (wait)
        acc_wait_all ();
#pragma acc parallel loop present(cells) async(1)
      for (int i = 0; i < 256; i++)
        cells[1][i]++;
      acc_wait_all ();
    }
  acc_copyout (cells, sizeof cells);
  return cells[0][0] == 20 && cells[1][0] == 20;
}

static int
together (void)
{
  return queues (0);
}

static int
in_turn (void)
{
  return queues (1);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    int (*run) (void);
  } cases[] = {
    { "two_gpus", two_gpus },       { "late_writes", late_writes },
    { "many_sizes", many_sizes },   { "everything", everything },
    { "freed_twice", freed_twice }, { "managed", managed },
    { "no_mappings", no_mappings }, { "together", together },
    { "in_turn", in_turn },
  };

  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    if (strcmp (argv[argc - 1], cases[i].name) == 0)
      puts (cases[i].run () ? "right" : "wrong");
}
