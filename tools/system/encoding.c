/* Telling the encodings that Windows writes from UTF-8.  */

#include "system/encoding.h"

#include <string.h>

/* Our inputs are nearly all ASCII, so the places of the zeros tell the encoding
   with or without a byte order mark.  */

const char *
wf_wide_encoding (const char *head, size_t size)
{
  static const char *const by_zeros[16] = {
    [0xa] = "UTF-16LE",
    [0x5] = "UTF-16BE",
    [0xe] = "UTF-32LE",
    [0x7] = "UTF-32BE",
  };
  size_t zeros[4] = { 0 };
  unsigned pattern = 0;

  if (size > 4096)
    size = 4096;
  for (size_t i = 0; i < size; i++)
    zeros[i % 4] += head[i] == '\0';
  for (unsigned i = 0; i < 4; i++)
    pattern |= (unsigned) (zeros[i] > size / 8) << i;
  if (by_zeros[pattern] || size < 2)
    return by_zeros[pattern];
  if (memcmp (head, "\xff\xfe", 2) == 0)
    return "UTF-16LE";
  return memcmp (head, "\xfe\xff", 2) == 0 ? "UTF-16BE" : NULL;
}
