/* The fuzz target for build logs, in any encoding.  */

#include "readers.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  return read_if (
      !wf_is_binary ((struct wf_bytes){ (const char *) data, size }), data,
      size);
}
