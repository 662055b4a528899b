/* Argument blocks for OpenACC kernels under libgomp 12, which leaves it to the
   plugin to put them on the GPU.

   Each queue in use has a ring, as has each thread that launches with no
   queue, so that threads seldom meet at a lock.  A ring is a small buffer to
   which blocks are appended and in which they never change, so one that is
   launched again needs no upload.  A half of a ring is written afresh only when
   every kernel that was given a block in it has ended.  */

#ifndef WF_ARGUMENTS_H
#define WF_ARGUMENTS_H

#include <pthread.h>
#include <stdatomic.h>

#include "driver.h"
#include "libgomp/abi.h"

enum
{
  WF_RINGS = 128
};

struct wf_ring
{
  pthread_mutex_t lock;
  atomic_uintptr_t owner; /* Zero if it has none.  */
  struct wf_ring_buffer *buffer;
};

struct wf_rings
{
  const struct wf_driver *driver;
  pthread_mutex_t lock; /* For giving a ring a new owner.  */
  size_t next;          /* The one to give next.  */
  struct wf_ring rings[WF_RINGS];
};

/* COUNT pointers: each that of DEVICE or, if that is null, of HOST.  */

struct wf_arguments
{
  size_t count;
  void *const *host, *const *device;
};

static inline void *
wf_argument (const struct wf_arguments *arguments, size_t i)
{
  return arguments->device[i] ? arguments->device[i] : arguments->host[i];
}

void wf_rings_init (struct wf_rings *rings, const struct wf_driver *driver);

/* Store in *BLOCK the address at which a kernel that is launched next on
   QUEUE, which may be null, will find ARGUMENTS.  Return a lock to be given up
   once the kernel is queued, or null if this cannot be done.  */

pthread_mutex_t *wf_rings_place (struct wf_rings *rings,
                                 struct wf_gomp_queue *queue,
                                 const struct wf_arguments *arguments,
                                 CUdeviceptr *block);

/* Wait for the kernels that use them, and free every ring's buffer.  */

void wf_rings_release (struct wf_rings *rings);

#endif
