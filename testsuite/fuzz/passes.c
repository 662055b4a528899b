/* The fuzz target for the IR, the transforms, the passes, and the shapes and
   findings.  Any text must be safe, and what is printed of code that was
   understood must be understood in its turn.  */

#include "../warpfit.ir/transform.h"
#include "check.h"
#include "findings/findings.h"

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator (uint8_t *data, size_t size, size_t room,
                                unsigned seed);
size_t LLVMFuzzerMutate (uint8_t *data, size_t size, size_t room)
    __attribute__ ((weak));

enum
{
  MAX_KERNELS = 4
};

/* How many kernels were understood, and how many a pass changed.  */

static unsigned long kernels_known, kernels_changed;

static bool
load (void *data, uint64_t address, size_t size, uint64_t *value)
{
  (void) data;
  *value = address * size;
  return true;
}

static void
examine (struct wf_code *code, const struct wf_pass_kernel *passes,
         struct wf_compiled_sizes sizes)
{
  static struct warpfit_context *context;
  static struct warpfit_device *device;
  struct wf_launch_memory memory = { .block = 8, .load = load };
  struct wf_finding findings[WF_FINDING_KINDS];
  char text[WF_FINDING_TEXT_SIZE];
  struct wf_shape shape;
  uint64_t iterations;

  if (!device
      && (warpfit_context_new (NULL, NULL, &context)
          || warpfit_device_from_name (context, "h100", &device)))
    abort ();

  wf_code_shape (code, passes->name, sizes, &shape);
  wf_shape_at_launch (&shape, passes, &memory);
  wf_expression_value (&passes->iterations, &memory, &iterations);
  kernels_known += shape.known;

  struct warpfit_kernel kernel
      = { .size = sizeof kernel, .name = passes->name, .registers = 100 };
  struct wf_finding_subject subject = { .device = device,
                                        .kernel = &kernel,
                                        .code = code,
                                        .passes = passes,
                                        .openmp = shape.openmp,
                                        .sizes = sizes,
                                        .threads = 32 };
  for (size_t i = wf_find (&subject, findings); i--;)
    wf_finding_text (&findings[i], text);
}

/* Return how much of the COUNT OBJECTS is not understood.  */

static size_t
count_refused (const struct wf_ptx_object *objects, size_t count)
{
  struct trip trip = transform (objects, count, "print", NULL);

  wf_ir_close (trip.ir);
  return trip.refused;
}

static void
check_printed (const struct wf_ptx_object *objects, size_t count,
               size_t refused)
{
  if (!refused && count_refused (objects, count))
    {
      transform (objects, count, "print", stderr);
      abort ();
    }
}

static void
run_passes (struct wf_code *code, uint32_t disabled, size_t refused)
{
  struct wf_pass_kernel kernels[MAX_KERNELS] = { 0 };
  struct wf_pass_run run = {
    .ir = code->ir, .target = 90, .disabled = disabled, .kernels = kernels
  };

  for (size_t i = 0; i < code->ir->written && run.kernel_count < MAX_KERNELS;
       i++)
    if (wf_ir_is_kernel (code->ir->symbols[i]))
      {
        struct wf_pass_kernel *kernel = &kernels[run.kernel_count++];

        kernel->name = code->ir->symbols[i]->name;
        kernel->keep_registers = disabled ? 64 : 0;
        if (code->ir->symbols[i]->linkage == WF_PTX_PRIVATE)
          kernel->workers = 1, kernel->vector_length = 32;
      }
  if (wf_run_passes (&run))
    check_printed (run.objects, run.object_count, refused);

  for (size_t i = 0; i < run.kernel_count; i++)
    {
      char text[WF_REMARK_SIZE];

      for (enum wf_pass pass = 0; pass < WF_PASSES; pass++)
        {
          wf_remark_text (&kernels[i], pass, text);
          kernels_changed += kernels[i].remarks[pass].applied;
        }
      wf_code_note_passes (code, &kernels[i]);
      examine (code, &kernels[i],
               disabled ? (struct wf_compiled_sizes){ 7, 1, 128 }
                        : (struct wf_compiled_sizes){ 0, 0, 32 });
    }
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  char *text = calloc (size + 1, 1);

  if (!text)
    abort ();

  struct wf_ptx_object object = { memcpy (text, data, size), size + 1 };
  struct wf_code *code = wf_code_open (&object, 1);
  struct trip trip = transform (&object, 1, "simplify", NULL);
  size_t refused = count_refused (&object, 1);

  if (!code)
    abort ();
  check_printed (trip.texts, trip.count, refused);
  wf_ir_close (trip.ir);
  run_passes (code, 0, refused);
  run_passes (code, 1u << WF_PASS_SPMD, refused);
  wf_code_close (code);
  free (text);
  return 0;
}

/* Return the piece of TEXT around the place AT that has none of the ENDS.  */

static struct wf_ptx_span
piece_at (const char *text, size_t size, size_t at, const char *ends)
{
  size_t start = at;

  while (start && !strchr (ends, text[start - 1]))
    start--;
  while (at < size && !strchr (ends, text[at]))
    at++;
  return (struct wf_ptx_span){ text + start, at - start };
}

/* Damage to bytes seldom gets past the parser.  So most changes put one line in
   place of another or before it, drop one, or put a word in place of another
   that starts alike.  */

size_t
LLVMFuzzerCustomMutator (uint8_t *data, size_t size, size_t room, unsigned seed)
{
  enum
  {
    BYTES,
    REPLACE,
    INSERT,
    DROP,
    WORD
  };
  char *text = (char *) data, copy[256];
  uint64_t state = seed;
  uint32_t change = random_between (&state, !LLVMFuzzerMutate, 2 * WORD);
  const char *ends = change >= WORD ? " ,;[]{}()+\n" : "\n";
  struct wf_ptx_span old, new;

  if (change == BYTES && LLVMFuzzerMutate)
    return LLVMFuzzerMutate (data, size, room);
  old = piece_at (text, size, random_between (&state, 0, (uint32_t) size),
                  ends);
  for (int tries = 0; tries < 100; tries++)
    {
      new = piece_at (text, size, random_between (&state, 0, (uint32_t) size),
                      ends);
      if (change < WORD
          || (old.length && new.length
              && (*old.text == *new.text
                  || !(strchr ("%$", *old.text) || strchr ("%$", *new.text)))))
        break;
    }
  if (change == DROP || new.length >= sizeof copy)
    new.length = 0;
  memcpy (copy, new.text, new.length);
  if (change == INSERT)
    {
      copy[new.length++] = '\n';
      old.length = 0;
    }
  if (size - old.length + new.length > room)
    return size;

  size_t start = (size_t) (old.text - text);
  memmove (text + start + new.length, old.text + old.length,
           size - start - old.length);
  memcpy (text + start, copy, new.length);
  return size - old.length + new.length;
}
