/* Sizes as people write them, such as 16000, 48K or 2GiB.  */

#ifndef WF_SUPPORT_SIZES_H
#define WF_SUPPORT_SIZES_H

#include <stdint.h>

/* If *TEXT begins with K, M, G, T or P in either case, step past it and return
   its power, such as 2 for M.  Otherwise return zero.  */

unsigned wf_read_size_prefix (const char **text);

enum wf_size_status
{
  WF_SIZE_OK,
  WF_SIZE_MALFORMED,
  WF_SIZE_TOO_LARGE
};

/* Store in *BYTES the size that the whole of TEXT spells, unless it is more
   than MOST.  Prefixes are powers of 1024, and "B" or "iB" may follow.  */

enum wf_size_status wf_parse_bytes (const char *text, uint64_t most,
                                    uint64_t *bytes);

#endif
