/* Sizes as people write them.  */

#include "system/sizes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

unsigned
wf_read_size_prefix (const char **text)
{
  static const char prefixes[] = "KkMmGgTtPp";
  const char *place = **text ? strchr (prefixes, **text) : NULL;

  if (!place)
    return 0;
  ++*text;
  return (unsigned) (place - prefixes) / 2 + 1;
}

enum wf_size_status
wf_parse_bytes (const char *text, uint64_t most, uint64_t *bytes)
{
  size_t digits = strspn (text, "0123456789");
  const char *unit = text + digits;
  unsigned shift = 10 * wf_read_size_prefix (&unit);

  if (!digits
      || (*unit && strcasecmp (unit, "B") != 0
          && (!shift || strcasecmp (unit, "iB") != 0)))
    return WF_SIZE_MALFORMED;

  errno = 0;
  uint64_t number = strtoull (text, NULL, 10);
  if (errno || number > most >> shift)
    return WF_SIZE_TOO_LARGE;
  *bytes = number << shift;
  return WF_SIZE_OK;
}
