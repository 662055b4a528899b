/* Blocks of a card's memory that launches have finished with.  */

#include "libgomp/pool.h"

#include <stdint.h>
#include <stdlib.h>

/* Each queued launch has a block, and the driver queues about a thousand.  */

enum
{
  MAX_IDLE_COUNT = 2048,
  MAX_IDLE_BYTES = 8 * 1024 * 1024
};

struct wf_block
{
  void *address;
  size_t size;
  LIST_ENTRY (wf_block) link; /* In one of the pool's lists.  */
  TAILQ_ENTRY (wf_block) age;
};

static size_t
bucket (uintptr_t key)
{
  return (size_t) ((uint64_t) key * 0x9e3779b97f4a7c15u >> 32)
         % WF_POOL_BUCKETS;
}

void
wf_pool_init (struct wf_pool *pool)
{
  *pool = (struct wf_pool){ .idle_count = 0 };
  pthread_mutex_init (&pool->lock, NULL);
  TAILQ_INIT (&pool->by_age);
}

/* The static functions that follow need the lock to be held.  */

static void
move (struct wf_block *block, struct wf_block_list *list)
{
  LIST_REMOVE (block, link);
  LIST_INSERT_HEAD (list, block, link);
}

static void
move_idle (struct wf_pool *pool, struct wf_block *block,
           struct wf_block_list *list)
{
  TAILQ_REMOVE (&pool->by_age, block, age);
  pool->idle_count--;
  pool->idle_bytes -= block->size;
  move (block, list);
}

static bool
add (struct wf_pool *pool, struct wf_block_list *list, void *address,
     size_t size)
{
  struct wf_block *block = LIST_FIRST (&pool->spare);

  if (block)
    LIST_REMOVE (block, link);
  else if (!(block = malloc (sizeof *block)))
    return false;

  block->address = address;
  block->size = size;
  LIST_INSERT_HEAD (list, block, link);
  return true;
}

void
wf_pool_adopt (struct wf_pool *pool, void *address, size_t size)
{
  if (size > WF_POOL_LARGEST_BLOCK)
    return;
  pthread_mutex_lock (&pool->lock);
  add (pool, &pool->busy[bucket ((uintptr_t) address)], address, size);
  pthread_mutex_unlock (&pool->lock);
}

bool
wf_pool_keep (struct wf_pool *pool, void *address)
{
  pthread_mutex_lock (&pool->lock);

  struct wf_block *block
      = LIST_FIRST (&pool->busy[bucket ((uintptr_t) address)]);
  while (block && block->address != address)
    block = LIST_NEXT (block, link);
  if (block)
    {
      move (block, &pool->idle[bucket (block->size)]);
      TAILQ_INSERT_TAIL (&pool->by_age, block, age);
      pool->idle_count++;
      pool->idle_bytes += block->size;
      while (pool->idle_count > MAX_IDLE_COUNT
             || pool->idle_bytes > MAX_IDLE_BYTES)
        move_idle (pool, TAILQ_FIRST (&pool->by_age), &pool->doomed);
    }

  pthread_mutex_unlock (&pool->lock);
  return block != NULL;
}

void *
wf_pool_take (struct wf_pool *pool, size_t size)
{
  void *address = NULL;

  pthread_mutex_lock (&pool->lock);

  struct wf_block *block = LIST_FIRST (&pool->idle[bucket (size)]);
  while (block && block->size != size)
    block = LIST_NEXT (block, link);
  if (block)
    {
      address = block->address;
      move_idle (pool, block, &pool->spare);
    }

  pthread_mutex_unlock (&pool->lock);
  return address;
}

bool
wf_pool_doom (struct wf_pool *pool, void *address)
{
  pthread_mutex_lock (&pool->lock);
  bool added = add (pool, &pool->doomed, address, 0);
  pthread_mutex_unlock (&pool->lock);
  return added;
}

void
wf_pool_doom_all (struct wf_pool *pool)
{
  pthread_mutex_lock (&pool->lock);
  while (!TAILQ_EMPTY (&pool->by_age))
    move_idle (pool, TAILQ_FIRST (&pool->by_age), &pool->doomed);
  for (size_t i = 0; i < WF_POOL_BUCKETS; i++)
    while (!LIST_EMPTY (&pool->busy[i]))
      move (LIST_FIRST (&pool->busy[i]), &pool->spare);
  pthread_mutex_unlock (&pool->lock);
}

void *
wf_pool_next_doomed (struct wf_pool *pool)
{
  void *address = NULL;

  pthread_mutex_lock (&pool->lock);

  struct wf_block *block = LIST_FIRST (&pool->doomed);
  if (block)
    {
      address = block->address;
      move (block, &pool->spare);
    }

  pthread_mutex_unlock (&pool->lock);
  return address;
}
