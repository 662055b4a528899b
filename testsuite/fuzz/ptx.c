/* The fuzz target for PTX.  */

#include "readers.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  return read_if (memmem (data, size, ".version", 8), data, size);
}
