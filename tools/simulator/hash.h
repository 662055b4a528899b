/* A hash for telling texts apart.  It is no defence against a forger.  */

#ifndef WF_SIM_HASH_H
#define WF_SIM_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Return HASH with the SIZE bytes at TEXT mixed in, in the manner of FNV.  */

static inline uint64_t
wf_sim_hash (uint64_t hash, const char *text, size_t size)
{
  while (size--)
    hash = (hash + (unsigned char) text[size] + 1) * 0x100000001b3;
  return hash;
}

#endif
