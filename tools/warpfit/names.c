/* Kernels' names as programmers write them.  */

#include "names.h"

#include <string.h>

#include "command.h"
#include "readers/readers.h"
#include "tune/patterns.h"

const char *
wf_readable_name (const char *name)
{
  char *text = wf_demangle (name);

  return text ? wf_retain (text) : name;
}

bool
wf_pattern_picks (const char *pattern, const char *name)
{
  /* A C++ kernel also answers to its name without its parameters.  */
  const char *readable = wf_readable_name (name);
  const char *bare = wf_retain (strndup (readable, strcspn (readable, "(")));

  return wf_pattern_matches (pattern, name)
         || wf_pattern_matches (pattern, readable)
         || wf_pattern_matches (pattern, bare);
}
