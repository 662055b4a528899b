/* A hash table from strings of bytes, which it does not own, to numbers.  */

#ifndef WF_MAP_H
#define WF_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "support/arena.h"

struct wf_slot
{
  const char *key; /* Null in a free slot.  */
  size_t length;
  uint32_t hash;
  uint32_t value;
};

/* All zeros is an empty map.  */

struct wf_map
{
  struct wf_slot *slots;
  size_t room, count;
  struct wf_arena *arena; /* If this is set, it owns the slots.  */
};

/* Return the slot of KEY, or null.  It is valid until the next addition.  */

struct wf_slot *wf_map_find (const struct wf_map *map, const char *key,
                             size_t length);

/* Give KEY the value VALUE.  Return false if memory runs out.  */

bool wf_map_set (struct wf_map *map, const char *key, size_t length,
                 uint32_t value);

/* Make MAP empty, and free its memory.  */

void wf_map_clear (struct wf_map *map);

#endif
