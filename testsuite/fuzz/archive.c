/* The fuzz target for archives.  */

#include <ar.h>

#include "readers.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  return read_if (has_magic (data, size, ARMAG), data, size);
}
