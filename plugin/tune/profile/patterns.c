/* Patterns that pick kernels by name, and the syntax of pins.  */

#include "tune/profile/patterns.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "support/function-name.h"
#include "support/text.h"

static bool
matches (const char *pattern, const char *name)
{
  return strcmp (pattern, name) == 0 || fnmatch (pattern, name, 0) == 0;
}

/* Return whether PATTERN matches the name in the source of the function
   that SYMBOL belongs to, with or without its outer scopes.  */

static bool
matches_source (const char *pattern, const char *symbol)
{
  char *name = wf_source_function (symbol);
  bool found = name && matches (pattern, name);

  for (const char *rest = name; rest && !found && (rest = strstr (rest, "::"));)
    found = matches (pattern, rest += 2);
  free (name);
  return found;
}

bool
wf_pattern_matches (const char *pattern, const char *name)
{
  if (matches (pattern, name))
    return true;

  char *other = strdup (name);
  if (!other)
    return false;
  for (char *p = other; (p = strchr (p, '$'));)
    *p = '.';

  bool found = matches (pattern, other);
  char *region = strstr (other, "._omp_fn.");
  if (!found && region)
    {
      *region = '\0';
      found = matches (pattern, other);
    }
  found = found || matches_source (pattern, other);
  free (other);
  return found;
}

/* Read a size from the LENGTH bytes at TEXT.  With none, it is 0.  */

static bool
read_size (const char *text, size_t length, uint32_t *size)
{
  char digits[16] = "";
  uint64_t value = 0;

  if (length >= sizeof digits)
    return false;
  memcpy (digits, text, length);
  if (length && (!wf_parse_u64 (digits, UINT32_MAX, &value) || !value))
    return false;
  *size = (uint32_t) value;
  return true;
}

bool
wf_pin_parse (char *item, struct wf_sizes *sizes)
{
  char *equals = strrchr (item, '=');

  if (!equals || equals == item)
    return false;

  const char *gangs = equals + 1;
  size_t length = strcspn (gangs, ":");
  const char *workers = gangs + length + (gangs[length] == ':');
  if (!read_size (gangs, length, &sizes->gangs)
      || !read_size (workers, strlen (workers), &sizes->workers)
      || (!sizes->gangs && !sizes->workers))
    return false;
  *equals = '\0';
  return true;
}
