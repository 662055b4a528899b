/* The fuzz target for cubins.  */

#include "readers.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  return read_if (is_elf (data, size, true), data, size);
}
