/* The fuzz target for fatbins.  */

#include "readers.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  return read_if (has_magic (data, size, WF_FATBIN_MAGIC), data, size);
}
