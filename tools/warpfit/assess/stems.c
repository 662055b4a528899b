/* Kernels' names without the parts that change from one build to the next.

   nvcc names a translation unit such as "6f34d3c4_4_k_cu__Z2gov": a hash, the
   file's name after its length, and a symbol or another hash.  That goes into
   the names of anonymous namespaces, of the scopes of static functions, and of
   static kernels in relocatable code.  */

#include "warpfit/assess/stems.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "readers/readers.h"
#include "warpfit/command.h"

enum
{
  MAX_DIGITS = 3 /* In a length, since a file's name is at most 255 bytes.  */
};

static const char digits[] = "0123456789", hex_digits[] = "0123456789abcdef";

/* If TEXT begins with the mangled name of a scope that is private to a
   translation unit, return where that ends.  Store in *UNIT where it starts,
   after its length.  */

static const char *
skip_private_scope (const char *text, const char **unit)
{
  const char *rest = text;
  size_t length = 0;

  while (isdigit ((unsigned char) *rest) && rest < text + MAX_DIGITS)
    length = length * 10 + (size_t) (*rest++ - '0');
  if (!length
      || (!wf_starts_with (rest, "_GLOBAL__N_")
          && !wf_starts_with (rest, "_INTERNAL_"))
      || strnlen (rest, length) < length)
    return NULL;
  *unit = rest;
  return rest + length;
}

/* Copy to OUT the file's name in the identifier from UNIT to END, which is the
   last part of it to follow its length.  Return the end of the copy.  */

static char *
copy_file_name (char *out, const char *unit, const char *end)
{
  const char *name = unit;
  size_t name_length = 0;

  for (const char *p = unit; p < end; p++)
    {
      size_t count = *p == '_' ? strspn (p + 1, digits) : 0;
      if (!count || count > MAX_DIGITS || p[1 + count] != '_')
        continue;

      const char *start = p + count + 2;
      size_t length = strtoul (p + 1, NULL, 10);
      if (start + length <= end
          && (start + length == end || start[length] == '_'))
        {
          name = start;
          name_length = length;
        }
    }
  return mempcpy (out, name, name_length);
}

/* If TEXT begins with a mark that a hash or a serial number follows, return
   where that ends.  */

static const char *
skip_marked_hash (const char *text)
{
  static const struct
  {
    const char *mark;
    int numbers; /* How many follow, with an underscore between them.  */
  } marks[] = {
    { "__intern__", 1 },        /* Clang, for a static kernel.  */
    { "__omp_offloading_", 2 }, /* Clang: the source's device and inode.  */
    { "$lto_priv$", 1 },        /* GCC, for static functions of one name.  */
  };

  for (size_t i = 0; i < WF_COUNT (marks); i++)
    if (wf_starts_with (text, marks[i].mark))
      {
        text += strlen (marks[i].mark);
        text += strspn (text, hex_digits);
        if (marks[i].numbers == 2 && *text == '_')
          text += 1 + strspn (text + 1, hex_digits);
        return text;
      }
  return NULL;
}

const char *
wf_name_stem (const char *name, bool keep_unit)
{
  char *stem = wf_format ("%s", name), *out = stem;

  while (*name)
    {
      const char *unit, *end = wf_skip_static_prefix (name, &unit);

      if (!end)
        end = skip_private_scope (name, &unit);
      if (end && keep_unit)
        out = copy_file_name (out, unit, end);
      if (!end)
        end = skip_marked_hash (name);
      if (end)
        name = end;
      else
        *out++ = *name++;
    }
  *out = '\0';
  return stem;
}
