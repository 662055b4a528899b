/* The shared memory that the system reserves in each block, which some of
   NVIDIA's tools count as the kernel's own.  */

#ifndef WF_SUPPORT_RESERVED_SHARED_H
#define WF_SUPPORT_RESERVED_SHARED_H

#include <stdbool.h>
#include <stdint.h>

enum
{
  WF_RESERVED_SHARED = 1024
};

/* Return whether nvlink reports the reserve for ARCH, such as 90.  Version 13.0
   does for sm_90 alone, though later cubins have it too.  */

static inline bool
wf_nvlink_counts_reserve (uint32_t arch)
{
  return arch == 90;
}

/* Return a size that a tool has reported, less the reserve.  A kernel with no
   shared memory of its own may be reported without it.  */

static inline uint32_t
wf_without_reserve (uint32_t bytes)
{
  return bytes >= WF_RESERVED_SHARED ? bytes - WF_RESERVED_SHARED : bytes;
}

#endif
