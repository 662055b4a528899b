/* The fuzz target for the host's objects and programs, with GCC's images.  */

#include "readers.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  return read_if (is_elf (data, size, false), data, size);
}
