/* The blocks that libgomp has allocated on a GPU, and those kept for reuse.  */

#include "libgomp/memory/cache.h"

#include <search.h>
#include <stdlib.h>

enum
{
  SMALLEST_CLASS_BITS = 9 /* The driver allocates multiples of 512 bytes.  */
};

struct wf_block
{
  uintptr_t start;
  size_t capacity;
  size_t size;     /* What libgomp asked for, or zero once it is freed.  */
  uint64_t serial; /* Of its free.  */
  bool profiled;
  TAILQ_ENTRY (wf_block) in_class, in_list;
};

/* Return the size class of SIZE, which is at most the largest bound, and store
   that class's largest size in *TOP.  */

static struct wf_size_class *
class_of (struct wf_cache *cache, size_t size, size_t *top)
{
  *top = 1 << SMALLEST_CLASS_BITS;
  if (size <= *top)
    return cache->classes;

  int bits = 63 - __builtin_clzll (size - 1);
  size_t quarters = ((size - 1) >> (bits - 2)) + 1; /* From 5 to 8.  */

  *top = quarters << (bits - 2);
  return &cache->classes[4 * (size_t) (bits - SMALLEST_CLASS_BITS) + quarters
                         - 4];
}

/* Blocks that overlap are equal.  */

static int
compare_blocks (const void *left, const void *right)
{
  const struct wf_block *a = left, *b = right;

  return (a->start >= b->start + b->capacity)
         - (b->start >= a->start + a->capacity);
}

void
wf_cache_init (struct wf_cache *cache)
{
  pthread_mutex_init (&cache->lock, NULL);
  for (size_t i = 0; i < WF_SIZE_CLASSES; i++)
    TAILQ_INIT (&cache->classes[i].kept);
  TAILQ_INIT (&cache->by_age);
  TAILQ_INIT (&cache->released);
}

/* The static functions that follow need the lock to be held.  */

static struct wf_block *
find (const struct wf_cache *cache, const void *address, size_t size)
{
  struct wf_block key = { .start = (uintptr_t) address, .capacity = size };
  struct wf_block **found = tfind (&key, &cache->tree, compare_blocks);

  return found ? *found : NULL;
}

static void
stop_keeping (struct wf_cache *cache, struct wf_block *block)
{
  size_t top;
  struct wf_size_class *class = class_of (cache, block->capacity, &top);

  TAILQ_REMOVE (&class->kept, block, in_class);
  TAILQ_REMOVE (&cache->by_age, block, in_list);
  class->count--;
  cache->kept_bytes -= block->capacity;
}

static void
release (struct wf_cache *cache, struct wf_block *block)
{
  tdelete (block, &cache->tree, compare_blocks);
  TAILQ_INSERT_TAIL (&cache->released, block, in_list);
  cache->has_released = true;
}

static void
trim (struct wf_cache *cache, size_t bound)
{
  while (cache->kept_bytes && cache->kept_bytes + cache->slack_bytes > bound)
    {
      struct wf_block *oldest = TAILQ_FIRST (&cache->by_age);

      stop_keeping (cache, oldest);
      release (cache, oldest);
    }
}

void
wf_cache_set_bound (struct wf_cache *cache, size_t bound)
{
  pthread_mutex_lock (&cache->lock);
  trim (cache, cache->bound = bound);
  pthread_mutex_unlock (&cache->lock);
}

/* The next class will do too, so that a size which wanders over the top of a
   class needs no second block.  */

static struct wf_block *
find_ready (struct wf_cache *cache, size_t size, size_t *waiting)
{
  size_t top;
  struct wf_size_class *own = class_of (cache, size, &top);

  for (struct wf_size_class *class = own; class <= own + 1; class ++)
    {
      size_t left = class->count;

      for (struct wf_block *block = TAILQ_FIRST (&class->kept); block;
           block = TAILQ_NEXT (block, in_class), left--)
        if (block->capacity >= size)
          {
            if (block->serial <= cache->drained_frees)
              return block;
            *waiting += left;
            break;
          }
    }
  return NULL;
}

void *
wf_cache_take (struct wf_cache *cache, size_t size, size_t *waiting)
{
  *waiting = 0;
  if (!size || size > WF_CACHE_LARGEST_BOUND)
    return NULL;

  pthread_mutex_lock (&cache->lock);
  struct wf_block *block = find_ready (cache, size, waiting);
  if (block)
    {
      stop_keeping (cache, block);
      block->size = size;
      cache->slack_bytes += block->capacity - size;
    }
  pthread_mutex_unlock (&cache->lock);
  return block ? (void *) block->start : NULL;
}

bool
wf_cache_has_room (struct wf_cache *cache, size_t size)
{
  size_t top;

  class_of (cache, size, &top);
  pthread_mutex_lock (&cache->lock);
  bool room = cache->kept_bytes + cache->slack_bytes + top <= cache->bound;
  pthread_mutex_unlock (&cache->lock);
  return room;
}

size_t
wf_cache_round_up (struct wf_cache *cache, size_t size)
{
  size_t top;

  if (!size || size > WF_CACHE_LARGEST_BOUND)
    return size;

  const struct wf_size_class *class = class_of (cache, size, &top);
  pthread_mutex_lock (&cache->lock);

  /* Blocks that stay allocated must not use up the whole bound.  */
  if (class->recurs && cache->slack_bytes + top <= cache->bound
      && cache->slack_bytes + (top - size) <= cache->bound / 2)
    trim (cache, cache->bound - (top - size));
  else
    top = size;
  pthread_mutex_unlock (&cache->lock);
  return top;
}

void
wf_cache_add (struct wf_cache *cache, void *address, size_t size,
              size_t capacity, bool profiled)
{
  struct wf_block *block = malloc (sizeof *block);

  pthread_mutex_lock (&cache->lock);

  /* The program may have given one of libgomp's blocks to cudaFree.  */
  for (struct wf_block *old; (old = find (cache, address, capacity));)
    {
      if (old->size)
        cache->slack_bytes -= old->capacity - old->size;
      else
        stop_keeping (cache, old);
      tdelete (old, &cache->tree, compare_blocks);
      free (old);
    }

  if (block)
    *block = (struct wf_block){ .start = (uintptr_t) address,
                                .capacity = capacity,
                                .size = size,
                                .profiled = profiled };
  if (block && tsearch (block, &cache->tree, compare_blocks))
    cache->slack_bytes += capacity - size;
  else
    free (block);
  pthread_mutex_unlock (&cache->lock);
}

bool
wf_cache_is_live (struct wf_cache *cache, const void *address, size_t size)
{
  pthread_mutex_lock (&cache->lock);
  const struct wf_block *block = find (cache, address, 1);
  bool live = block && size <= block->size
              && (uintptr_t) address - block->start <= block->size - size;
  pthread_mutex_unlock (&cache->lock);
  return live;
}

static void
keep (struct wf_cache *cache, struct wf_block *block)
{
  size_t top;
  struct wf_size_class *class = class_of (cache, block->capacity, &top);

  block->serial = ++cache->frees;
  TAILQ_INSERT_TAIL (&class->kept, block, in_class);
  TAILQ_INSERT_TAIL (&cache->by_age, block, in_list);
  class->count++;
  class->recurs = true;
  cache->kept_bytes += block->capacity;
  trim (cache, cache->bound);
}

enum wf_freed
wf_cache_free (struct wf_cache *cache, void *address, bool profiling,
               wf_reuse_block_fn *notify)
{
  pthread_mutex_lock (&cache->lock);

  struct wf_block *block = find (cache, address, 1);
  enum wf_freed freed = block ? WF_FREED_INVALID : WF_FREED_UNKNOWN;
  if (block && block->size && block->start == (uintptr_t) address)
    {
      freed = WF_FREED;
      cache->slack_bytes -= block->capacity - block->size;
      block->size = 0;
      block->profiled |= profiling;
      if (block->profiled
          || cache->slack_bytes + block->capacity > cache->bound)
        release (cache, block);
      else
        {
          if (notify)
            notify (block->start, 0);
          keep (cache, block);
        }
    }
  pthread_mutex_unlock (&cache->lock);
  return freed;
}

void
wf_cache_empty (struct wf_cache *cache, bool forget)
{
  pthread_mutex_lock (&cache->lock);
  trim (cache, 0);
  if (forget)
    {
      tdestroy (cache->tree, free);
      cache->tree = NULL;
      cache->slack_bytes = 0;
    }
  pthread_mutex_unlock (&cache->lock);
}

void *
wf_cache_next_released (struct wf_cache *cache, bool *profiled)
{
  void *address = NULL;

  pthread_mutex_lock (&cache->lock);
  struct wf_block *block = TAILQ_FIRST (&cache->released);
  if (block)
    {
      TAILQ_REMOVE (&cache->released, block, in_list);
      address = (void *) block->start;
      *profiled = block->profiled;
      free (block);
    }
  cache->has_released = !TAILQ_EMPTY (&cache->released);
  pthread_mutex_unlock (&cache->lock);
  return address;
}
