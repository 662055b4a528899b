/* The fuzz target for the simulator's linker.  What links is loaded, and its
   first kernel runs for a short while.  */

#include "simulator/executor/executor.h"

#include <stdlib.h>
#include <string.h>

enum
{
  MEMORY_BYTES = 1 << 16,
  STEP_LIMIT = 5000
};

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

/* One region holds the variables, and is what every parameter points to.  */
static _Alignas(256) char memory[MEMORY_BYTES];

static bool
nearest (void *data, uint64_t address, struct wf_region *region)
{
  (void) data, (void) address;
  *region
      = (struct wf_region){ .base = (uintptr_t) memory, .size = MEMORY_BYTES };
  return true;
}

static bool
find (void *data, uint64_t address, struct wf_region *region)
{
  return address - (uintptr_t) memory < MEMORY_BYTES
         && nearest (data, address, region);
}

static uint64_t
allocate (void *data, uint64_t size)
{
  (void) data;
  return size < MEMORY_BYTES ? (uintptr_t) memory : 0;
}

static bool
release (void *data, uint64_t address)
{
  (void) data;
  return address == (uintptr_t) memory;
}

static void
show (const struct wf_defect *defect, const struct wf_place places[2],
      const char *text)
{
  (void) defect;
  (void) places;
  (void) text;
}

static struct wf_place
keep_place (const char *kernel, const char *file, uint32_t line)
{
  (void) file;
  return (struct wf_place){ kernel, NULL, line };
}

static const struct wf_reporter reporter = { show, keep_place, NULL };

static void
run (struct wf_linked_code *program, const struct wf_definition *kernel,
     bool check_races)
{
  size_t slots = kernel->routine->parameter_slots;
  uint64_t *parameters = calloc (slots + 1, sizeof *parameters);
  struct wf_kernel_launch launch
      = { .program = program,
          .kernel = kernel,
          .grid = { 1, 1, 1 },
          .block = { 24, 2, 1 },
          .parameters = parameters,
          .memory = { NULL, find, nearest, allocate, release },
          .stack_limit = 1024,
          .check_races = check_races,
          .step_limit = STEP_LIMIT,
          .reporter = &reporter };

  for (size_t i = 0; i < slots; i++)
    parameters[i] = (uintptr_t) memory;
  free (wf_execute (&launch).message);
  free (parameters);
}

static void
load (struct wf_linked_code *program, bool check_races)
{
  const struct wf_definition *kernel = NULL;

  for (size_t i = program->symbols.count; i--;)
    {
      struct wf_definition *symbol = &program->symbols.items[i];

      if (wf_needs_storage (symbol) && symbol->variable.bytes > MEMORY_BYTES)
        return;
      if (wf_needs_storage (symbol))
        symbol->address = (uintptr_t) memory
                          + (MEMORY_BYTES - symbol->variable.bytes) / 16 * 16;
      if (wf_is_kernel (symbol))
        kernel = symbol;
    }
  memset (memory, 0, sizeof memory);
  wf_relocate (program);
  if (kernel)
    run (program, kernel, check_races);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  char *texts = calloc (1, size + 1);
  struct wf_link_job job = { .texts = memcpy (texts, data, size),
                             .text_count = 1,
                             .newest_target = 120,
                             .max_shared_bytes = 48 * 1024 };
  struct wf_linked_code program = { 0 };

  for (size_t i = 0; i < size; i++)
    job.text_count += data[i] == '\0';
  if (wf_link_ptx (&job, &program) == WF_LINKED)
    load (&program, size % 2);
  else if (!*job.message)
    abort ();
  wf_free_linked_code (&program);
  free (texts);
  return 0;
}
