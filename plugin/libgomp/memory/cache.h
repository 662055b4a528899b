/* The blocks that libgomp has allocated on a GPU, and those that it has freed
   and we keep for reuse.  Each is a whole allocation of cuMemAlloc, since
   CUDA-aware MPI exports them as such.

   cuMemFree waits for every stream of the context, and programs count on that.
   So a kept block is not ready until the context has drained since its free.

   This is only bookkeeping.  It never calls the driver, so a queue's callback
   may use it, as may any number of threads.  */

#ifndef WF_CACHE_H
#define WF_CACHE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

#include "simulator.h"

/* Copying more than this takes many times as long as allocating it.  */
#define WF_CACHE_LARGEST_BOUND ((size_t) 64 << 20)

enum
{
  /* One up to 512 bytes, four for each doubling, and one that stays empty.  */
  WF_SIZE_CLASSES = 1 + 4 * 17 + 1
};

TAILQ_HEAD (wf_block_list, wf_block);

struct wf_size_class
{
  struct wf_block_list kept; /* Oldest first.  */
  size_t count;
  bool recurs; /* A block of it has been freed, so new ones are rounded up.  */
};

struct wf_cache
{
  pthread_mutex_t lock;
  void *tree; /* Every block, by address.  */
  struct wf_size_class classes[WF_SIZE_CLASSES];
  struct wf_block_list by_age;   /* The kept blocks.  */
  struct wf_block_list released; /* Those that wait for cuMemFree.  */
  atomic_bool has_released;

  /* What we hold beyond what libgomp has asked for is the kept blocks and the
     unused ends of the others.  Together they stay within the bound.  */
  size_t bound, kept_bytes, slack_bytes;

  /* How many blocks have been kept, and how many when the last drain began.  */
  _Atomic uint64_t frees, drained_frees;
};

void wf_cache_init (struct wf_cache *cache);

/* Set the bound, and release blocks if it is now exceeded.  */

void wf_cache_set_bound (struct wf_cache *cache, size_t bound);

/* Return a ready block for SIZE bytes, or null.  In that case, store in
 *WAITING how many would do after a drain.  */

void *wf_cache_take (struct wf_cache *cache, size_t size, size_t *waiting);

/* Return whether one more block of SIZE bytes could be kept.  */

bool wf_cache_has_room (struct wf_cache *cache, size_t size);

/* Return how much to allocate for SIZE bytes.  */

size_t wf_cache_round_up (struct wf_cache *cache, size_t size);

/* Record a new block of CAPACITY bytes, of which libgomp asked for SIZE.  One
   that a profiler was told of is never kept.  If memory runs out, the block is
   simply unknown.  */

void wf_cache_add (struct wf_cache *cache, void *address, size_t size,
                   size_t capacity, bool profiled);

/* Return whether libgomp has the SIZE bytes at ADDRESS, in one block.  */

bool wf_cache_is_live (struct wf_cache *cache, const void *address,
                       size_t size);

enum wf_freed
{
  WF_FREED_UNKNOWN, /* ADDRESS is in none of our blocks.  */
  WF_FREED_INVALID, /* It is not the start of a live one.  */
  WF_FREED          /* The block is kept or released.  */
};

/* Note that libgomp has freed ADDRESS, while PROFILING or not.  If the block is
   kept, the simulator's NOTIFY, unless null, hears of it before any other
   thread can take it.  */

enum wf_freed wf_cache_free (struct wf_cache *cache, void *address,
                             bool profiling, wf_reuse_block_fn *notify);

/* Release every kept block.  With FORGET, also forget the live ones.  */

void wf_cache_empty (struct wf_cache *cache, bool forget);

/* Return a released block for the caller to free, or null.  */

void *wf_cache_next_released (struct wf_cache *cache, bool *profiled);

#endif
