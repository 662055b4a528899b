/* Kernels' names as programmers write them.  */

#include "warpfit/render/names.h"

#include <string.h>

#include "internal.h"
#include "readers/readers.h"
#include "warpfit/command.h"

/* Return a region's NAME as the host's symbol, which has dots where PTX has
   dollars.  */

static const char *
dotted (const char *name)
{
  char *symbol = wf_format ("%s", name);

  for (char *p = symbol; (p = strchr (p, '$'));)
    *p = '.';
  return symbol;
}

/* Return NAME as the demangler spells a region of C++, if it is one of Fortran:
   "grid::relax [clone ._omp_fn.0]".  Otherwise return NAME.  REGION is its
   "$_omp_fn$0".  */

static const char *
fortran_region (const char *name, const char *region)
{
  const char *function = wf_retain (wf_source_function (name));
  size_t length = strcspn (name, "$");
  bool contained = name[length + 1] >= '0' && name[length + 1] <= '9';

  if (!contained && strlen (function) == length)
    return name;
  return wf_format ("%s [clone %s]", function, dotted (region));
}

const char *
wf_readable_name (const char *name)
{
  const char *region = strstr (name, "$_omp_fn$");
  char *text = wf_demangle (region ? dotted (name) : name);

  if (text)
    return wf_retain (text);
  return region && strncmp (name, "_Z", 2) != 0 ? fortran_region (name, region)
                                                : name;
}

/* Return the demangled NAME without its parameters and anonymous namespaces. */

static char *
bare_name (const char *name)
{
  static const char anonymous[] = "(anonymous namespace)::";
  char *bare = wf_format ("%s", name), *out = bare;

  while (*name)
    if (wf_starts_with (name, anonymous))
      name += strlen (anonymous);
    else if (*name == '(')
      break;
    else
      *out++ = *name++;
  *out = '\0';
  return bare;
}

bool
wf_pattern_picks (const char *pattern, const char *name)
{
  const void *mark = wf_mark ();
  const char *readable = wf_readable_name (name);

  /* "void tile<8>(float*)" also answers to "void tile<8>", "tile<8>" and
     "tile".  */
  const char *bare = bare_name (readable);
  size_t length = strcspn (bare, "<");
  const char *space = memrchr (bare, ' ', length);
  bool picks
      = wf_pattern_matches (pattern, name)
        || wf_pattern_matches (pattern, readable)
        || wf_pattern_matches (pattern, bare)
        || (space && wf_pattern_matches (pattern, space + 1))
        || (space
            && wf_pattern_matches (
                pattern,
                wf_retain (strndup (space + 1, strcspn (space + 1, "<")))));

  wf_release (mark);
  return picks;
}
