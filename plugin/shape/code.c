/* The PTX of one of GCC's offload images.  */

#include "shape/code.h"

#include <stdlib.h>

struct wf_code *
wf_code_open (const struct wf_ptx_object *objects, size_t count)
{
  struct wf_code *code = calloc (1, sizeof *code);

  if (code && (code->ir = wf_ir_open (objects, count)))
    {
      struct wf_ir *ir = code->ir;

      code->scratch.limit = ir->work.limit;
      code->summaries = WF_NEW (&ir->arena, struct wf_summary *, ir->written);
      code->remapped = WF_NEW (&ir->arena, bool, ir->written);
      if (code->summaries && code->remapped)
        return code;
    }
  wf_code_close (code);
  return NULL;
}

void
wf_code_close (struct wf_code *code)
{
  if (code)
    wf_ir_close (code->ir);
  free (code);
}

void
wf_code_note_passes (struct wf_code *code, const struct wf_pass_kernel *kernel)
{
  const struct wf_ir_symbol *entry = wf_ir_kernel (code->ir, kernel->name);

  if (entry)
    code->remapped[entry->id] = kernel->mapping != WF_MAPPING_GCC;
  code->heavy = NULL;
}

bool
wf_code_try (struct wf_code *code, void (*action) (void *), void *data)
{
  wf_ir_revert (code->ir);

  bool finished = wf_ir_try (code->ir, action, data);
  wf_arena_clear (&code->scratch);
  wf_ir_revert (code->ir);
  return finished;
}

/* This is 64-bit FNV-1a.  */

uint64_t
wf_code_hash (const struct wf_ptx_object *objects, size_t count)
{
  uint64_t hash = 0xcbf29ce484222325u;

  for (size_t i = 0; i < count; i++)
    for (size_t at = 0; at < objects[i].size; at++)
      hash = (hash ^ (unsigned char) objects[i].text[at]) * 0x100000001b3u;
  return hash ? hash : 1;
}
