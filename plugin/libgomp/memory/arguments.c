/* Argument blocks for OpenACC kernels under libgomp 12.  */

#include "libgomp/memory/arguments.h"

#include <stdlib.h>
#include <string.h>

#include "libgomp/gcc-plugin.h"

enum
{
  HALF_WORDS = 4096,

  /* A block takes two words or more, so the index is at most half full.  */
  INDEX_SLOTS = HALF_WORDS
};

struct wf_ring_buffer
{
  CUdeviceptr base;
  CUevent switched; /* Recorded when the ring last changed halves, or null.  */
  size_t half;      /* The first word of the half that is being filled.  */
  size_t next;      /* The first word that is unused.  */

  /* Where blocks lie in that half, by a hash of their contents, with linear
     probing.  An empty slot has a count of zero.  */
  struct
  {
    uint16_t start, count;
  } index[INDEX_SLOTS];

  /* A copy of the ring's contents.  A queued upload may still be reading it. */
  void *words[2 * HALF_WORDS];
};

void
wf_rings_init (struct wf_rings *rings, const struct wf_driver *driver)
{
  rings->driver = driver;
  pthread_mutex_init (&rings->lock, NULL);
  for (size_t i = 0; i < WF_RINGS; i++)
    pthread_mutex_init (&rings->rings[i].lock, NULL);
}

/* A ring's owner is a queue or a thread.  A queue is identified by its address
   plus one, which is odd, and a thread by the address of this thread-local
   variable, which is even.  */

static __thread int this_thread;

static uintptr_t
owner_for (struct wf_gomp_queue *queue)
{
  return queue ? (uintptr_t) queue + 1 : (uintptr_t) &this_thread;
}

static CUstream
stream_of (uintptr_t owner)
{
  return owner % 2 ? wf_gcc.openacc_cuda_get_stream (
             (struct wf_gomp_queue *) (owner - 1))
                   : NULL;
}

static void
start_half (struct wf_ring_buffer *buffer, size_t half)
{
  buffer->half = buffer->next = half;
  memset (buffer->index, 0, sizeof buffer->index);
}

/* Give RING, whose lock is held, to OWNER.  */

static bool
assign_ring (const struct wf_driver *driver, struct wf_ring *ring,
             uintptr_t owner)
{
  if (ring->buffer)
    {
      if (driver->cuStreamSynchronize (stream_of (ring->owner)) != CUDA_SUCCESS)
        return false;
    }
  else
    {
      struct wf_ring_buffer *buffer = malloc (sizeof *buffer);

      if (!buffer
          || driver->cuMemAlloc (&buffer->base, sizeof buffer->words)
                 != CUDA_SUCCESS)
        {
          free (buffer);
          return false;
        }
      buffer->switched = NULL;
      ring->buffer = buffer;
    }
  start_half (ring->buffer, 0);
  ring->owner = owner;
  return true;
}

/* Return OWNER's ring with its lock held, or null if it has none.  */

static struct wf_ring *
lock_ring (struct wf_rings *rings, uintptr_t owner)
{
  for (struct wf_ring *ring = rings->rings; ring < rings->rings + WF_RINGS;
       ring++)
    if (ring->owner == owner)
      {
        pthread_mutex_lock (&ring->lock);
        if (ring->owner == owner)
          return ring;
        pthread_mutex_unlock (&ring->lock);
      }
  return NULL;
}

/* Likewise, but give it one: the one that was given longest ago, if all are
   taken.  */

static struct wf_ring *
lock_new_ring (struct wf_rings *rings, uintptr_t owner)
{
  pthread_mutex_lock (&rings->lock);

  struct wf_ring *ring = lock_ring (rings, owner);
  if (!ring)
    {
      ring = &rings->rings[rings->next];
      pthread_mutex_lock (&ring->lock);
      if (assign_ring (rings->driver, ring, owner))
        rings->next = (rings->next + 1) % WF_RINGS;
      else
        {
          pthread_mutex_unlock (&ring->lock);
          ring = NULL;
        }
    }

  pthread_mutex_unlock (&rings->lock);
  return ring;
}

/* Move to the other half.  Its kernels were all queued before the last switch,
   so the wait is seldom a real one.  */

static bool
switch_halves (const struct wf_driver *driver, struct wf_ring_buffer *buffer,
               CUstream stream)
{
  CUevent event = buffer->switched;

  if (!driver->cuEventSynchronize
      || (event ? driver->cuEventSynchronize (event)
                : driver->cuEventCreate (&event, CU_EVENT_DISABLE_TIMING))
             != CUDA_SUCCESS
      || driver->cuEventRecord (buffer->switched = event, stream)
             != CUDA_SUCCESS)
    if (driver->cuStreamSynchronize (stream) != CUDA_SUCCESS)
      return false;

  start_half (buffer, HALF_WORDS - buffer->half);
  return true;
}

static bool
holds (const struct wf_ring_buffer *buffer, size_t slot,
       const struct wf_arguments *arguments)
{
  if (buffer->index[slot].count != arguments->count)
    return false;
  for (size_t i = 0; i < arguments->count; i++)
    if (buffer->words[buffer->index[slot].start + i]
        != wf_argument (arguments, i))
      return false;
  return true;
}

/* Return the slot of the index that has ARGUMENTS, or the empty one where they
   belong.  */

static size_t
find_slot (const struct wf_ring_buffer *buffer,
           const struct wf_arguments *arguments)
{
  uint64_t hash = 0;

  /* The shift keeps evenly spaced addresses from crowding a few slots.  */
  for (size_t i = 0; i < arguments->count; i++)
    {
      hash = (hash + (uintptr_t) wf_argument (arguments, i))
             * 0x9e3779b97f4a7c15u;
      hash ^= hash >> 29;
    }

  size_t slot = (size_t) (hash >> 48) % INDEX_SLOTS;
  while (buffer->index[slot].count && !holds (buffer, slot, arguments))
    slot = (slot + 1) % INDEX_SLOTS;
  return slot;
}

static bool
place (const struct wf_driver *driver, struct wf_ring_buffer *buffer,
       CUstream stream, const struct wf_arguments *arguments,
       CUdeviceptr *block)
{
  size_t count = arguments->count, slot = find_slot (buffer, arguments);

  if (!buffer->index[slot].count)
    {
      if (buffer->next + count > buffer->half + HALF_WORDS)
        {
          if (!switch_halves (driver, buffer, stream))
            return false;
          slot = find_slot (buffer, arguments);
        }

      /* An even count keeps the next block aligned for a wide load.  */
      size_t start = buffer->next;
      buffer->next += count + count % 2;
      for (size_t i = 0; i < count; i++)
        buffer->words[start + i] = wf_argument (arguments, i);
      if (driver->cuMemcpyHtoDAsync (buffer->base + start * sizeof (void *),
                                     &buffer->words[start],
                                     count * sizeof (void *), stream)
          != CUDA_SUCCESS)
        return false;
      buffer->index[slot].start = (uint16_t) start;
      buffer->index[slot].count = (uint16_t) count;
    }
  *block = buffer->base + buffer->index[slot].start * sizeof (void *);
  return true;
}

pthread_mutex_t *
wf_rings_place (struct wf_rings *rings, struct wf_gomp_queue *queue,
                const struct wf_arguments *arguments, CUdeviceptr *block)
{
  uintptr_t owner = owner_for (queue);

  if (arguments->count > HALF_WORDS)
    return NULL;

  struct wf_ring *ring = lock_ring (rings, owner);
  if (!ring && !(ring = lock_new_ring (rings, owner)))
    return NULL;
  if (place (rings->driver, ring->buffer, stream_of (owner), arguments, block))
    return &ring->lock;
  pthread_mutex_unlock (&ring->lock);
  return NULL;
}

void
wf_rings_release (struct wf_rings *rings)
{
  const struct wf_driver *driver = rings->driver;

  pthread_mutex_lock (&rings->lock);
  for (size_t i = 0; i < WF_RINGS; i++)
    {
      struct wf_ring *ring = &rings->rings[i];

      pthread_mutex_lock (&ring->lock);
      if (ring->buffer)
        {
          /* Its queue may be gone, so wait for them all.  */
          driver->cuCtxSynchronize ();
          if (ring->buffer->switched)
            driver->cuEventDestroy (ring->buffer->switched);
          driver->cuMemFree (ring->buffer->base);
          free (ring->buffer);
          ring->buffer = NULL;
          ring->owner = 0;
        }
      pthread_mutex_unlock (&ring->lock);
    }
  rings->next = 0;
  pthread_mutex_unlock (&rings->lock);
}
