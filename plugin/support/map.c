/* A hash table with open addressing.  Its keys are pieces of a larger text,
   with no NUL after them, which the tables of libc cannot take.  */

#include "support/map.h"

#include <stdlib.h>
#include <string.h>

/* Mangled names are long, so take them a word at a time.  */

static uint32_t
hash_bytes (const char *key, size_t length)
{
  const uint64_t golden_ratio = 0x9e3779b97f4a7c15u;
  uint64_t hash = length, word;

  for (; length >= sizeof word; key += sizeof word, length -= sizeof word)
    {
      memcpy (&word, key, sizeof word);
      hash = (hash ^ word) * golden_ratio;
      hash ^= hash >> 29;
    }
  for (word = 0; length > 0; length--)
    word = word << 8 | (unsigned char) *key++;
  hash = (hash ^ word) * golden_ratio;
  return (uint32_t) ((hash ^ hash >> 29) * golden_ratio >> 32);
}

/* Return the slot that holds KEY, or else the free one where it belongs.  */

static struct wf_slot *
probe (const struct wf_map *map, const char *key, size_t length, uint32_t hash)
{
  for (size_t i = hash;; i++)
    {
      struct wf_slot *slot = &map->slots[i & (map->room - 1)];

      if (!slot->key
          || (slot->hash == hash && slot->length == length
              && memcmp (slot->key, key, length) == 0))
        return slot;
    }
}

struct wf_slot *
wf_map_find (const struct wf_map *map, const char *key, size_t length)
{
  if (map->count == 0)
    return NULL;

  struct wf_slot *slot = probe (map, key, length, hash_bytes (key, length));
  return slot->key ? slot : NULL;
}

static bool
enlarge (struct wf_map *map)
{
  struct wf_map larger = *map;

  larger.room = map->room ? 2 * map->room : 64;
  larger.slots = map->arena ? WF_NEW (map->arena, struct wf_slot, larger.room)
                            : calloc (larger.room, sizeof *larger.slots);
  if (!larger.slots)
    return false;
  for (size_t i = 0; i < map->room; i++)
    {
      const struct wf_slot *slot = &map->slots[i];

      if (slot->key)
        *probe (&larger, slot->key, slot->length, slot->hash) = *slot;
    }
  wf_map_clear (map);
  *map = larger;
  return true;
}

bool
wf_map_set (struct wf_map *map, const char *key, size_t length, uint32_t value)
{
  if (2 * map->count >= map->room && !enlarge (map))
    return false;

  uint32_t hash = hash_bytes (key, length);
  struct wf_slot *slot = probe (map, key, length, hash);

  if (!slot->key)
    map->count++;
  *slot = (struct wf_slot){ key, length, hash, value };
  return true;
}

void
wf_map_clear (struct wf_map *map)
{
  if (!map->arena)
    free (map->slots);
  *map = (struct wf_map){ .arena = map->arena };
}
