/* Finding the modules in a text of PTX, and grouping those that are linked
   together.  */

#include <stdlib.h>

#include "readers/ptx-file/program.h"

bool
wf_starts_as_ptx (const char *text, size_t size)
{
  static const char *const openers[] = {
    "version", "target", "address_size", "visible", "extern",
    "weak",    "entry",  "func",         "shared",
  };
  struct wf_ptx_span first = wf_ptx_first_directive (text, size);

  for (size_t i = 0; i < sizeof openers / sizeof *openers; i++)
    if (wf_ptx_span_is (first, openers[i]))
      return true;
  return false;
}

const char *
wf_ptx_find_module (const char *text, size_t size)
{
  static const char word[] = ".version ", preamble[] = WF_GCC_PREAMBLE;
  const char *end = text + size, *p = text;

  for (; (p = memmem (p, (size_t) (end - p), word, sizeof word - 1)); p++)
    {
      const char *line = p;

      while (line > text && (line[-1] == ' ' || line[-1] == '\t'))
        line--;
      if (line > text && line[-1] != '\n' && line[-1] != '\r')
        continue;

      /* Take in GCC's preamble, with a line end of one or two bytes.  */
      size_t before = (size_t) (line - text);
      before = before < sizeof preamble + 1 ? before : sizeof preamble + 1;
      p = memmem (line - before, before, preamble, sizeof preamble - 1);
      return p ? p : line;
    }
  return NULL;
}

bool
wf_add_ptx_set (struct wf_program *program, const struct wf_ptx_set *set)
{
  for (size_t i = 0; i < set->count; i++)
    {
      const char *text = set->texts[i];

      if (!wf_add_ptx_module (program, text, &text, text + set->sizes[i]))
        return false;
    }
  return true;
}

void
wf_free_program (struct wf_program *program)
{
  free (program->modules);
  free (program->symbols);
  free (program->kernels);
  free (program->files);
  free (program->uses);
}

/* Return the modules of PROGRAM as a set for a compiler, or null.  */

static struct wf_ptx_set *
make_set (struct wf_program *program)
{
  struct wf_ptx_set *set
      = wf_new_ptx_set (program->reader, program->module_count);

  for (size_t i = 0; set && i < set->count; i++)
    {
      const char *text = program->modules[i].text;
      size_t size = set->sizes[i] = program->modules[i].size;

      set->texts[i]
          = text[size] ? wf_keep_text (program->reader, text, size) : text;
      if (!set->texts[i])
        return NULL;
    }
  return set;
}

struct wf_ptx_set *
wf_new_ptx_set (struct wf_reader *reader, size_t count)
{
  struct wf_ptx_set *set = wf_keep (reader, sizeof *set);

  if (!set)
    return NULL;
  *set = (struct wf_ptx_set){ .count = count };
  set->texts = wf_keep (reader, count * sizeof *set->texts);
  set->sizes = wf_keep (reader, count * sizeof *set->sizes);
  return set->texts && set->sizes ? set : NULL;
}

bool
wf_read_gcc_ptx (struct wf_reader *reader, struct wf_ptx_set *set)
{
  struct wf_program program = { .reader = reader };
  bool ok = wf_add_ptx_set (&program, set)
            && wf_add_ptx_kernels (&program, set, false);

  wf_free_program (&program);
  return ok;
}

bool
wf_read_ptx (struct wf_reader *reader, const char *text, size_t size,
             bool relocatable)
{
  struct wf_program program = { .reader = reader };
  const char *origin = text, *end = text + size;
  struct wf_ptx_set *set;
  bool ok = true;

  if (strncmp (text, "\ufeff", 3) == 0)
    text += 3;
  if (!wf_starts_as_ptx (text, (size_t) (end - text)))
    text = wf_ptx_find_module (text, (size_t) (end - text));

  while (ok && text)
    {
      ok = wf_add_ptx_module (&program, origin, &text, end);
      if (!ok)
        break;
      text = wf_ptx_find_module (text, (size_t) (end - text));

      /* GCC's modules belong together; any other stands alone.  */
      if (text && program.modules->by_gcc
          && strncmp (text, WF_GCC_PREAMBLE, strlen (WF_GCC_PREAMBLE)) == 0)
        continue;
      if (program.kernel_count > 0)
        ok = (set = make_set (&program))
             && wf_add_ptx_kernels (&program, set, relocatable);
      program.module_count = program.symbol_count = program.kernel_count = 0;
      program.file_count = program.use_count = 0;
    }
  wf_free_program (&program);
  return ok;
}
