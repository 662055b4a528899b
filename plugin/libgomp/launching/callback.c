/* The callbacks that libgomp puts in OpenACC's async queues.

   Each is a driver call, and holds its queue up until the host has run it.
   libgomp follows every upload of a temporary with one that only frees it.
   Those can wait for the queue's next callback, which each launch has.  */

#include "libgomp/launching/callback.h"

#include <pthread.h>
#include <stdlib.h>

#include "libgomp/gcc-plugin.h"
#include "libgomp/exit.h"

enum
{
  MAX_WAITING = 64
};

struct queue_callback
{
  void (*function) (void *);
  void *data;
  struct wf_overlap *overlap; /* Null unless it follows a launch.  */
  size_t temporary_count;
  void *temporaries[];
};

/* The temporaries that wait to be freed.  A queue's address is compared but
   never followed.  If a new queue gets the address of a destroyed one, freeing
   the old one's temporaries is still safe, since its uploads have ended.  */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t waiting_count;
static struct
{
  const struct wf_gomp_queue *queue;
  void *temporary;
} waiting[MAX_WAITING];

static __thread bool in_callback;
static __thread struct wf_overlap *launched;

void
wf_callback_ends_launch (struct wf_overlap *overlap)
{
  launched = overlap;
}

bool
wf_in_callback (void)
{
  return in_callback;
}

static void
call_back (void *data)
{
  struct queue_callback *callback = data;

  if (callback->overlap)
    callback->overlap->queued--;
  in_callback = true;
  callback->function (callback->data);
  in_callback = false;
  for (size_t i = 0; i < callback->temporary_count; i++)
    free (callback->temporaries[i]);
  free (callback);
}

/* With the lock held, return a callback that also frees what is waiting for
   QUEUE, or null.  */

static struct queue_callback *
new_callback (const struct wf_gomp_queue *queue, void (*function) (void *),
              void *data)
{
  struct queue_callback *callback
      = malloc (sizeof *callback + waiting_count * sizeof (void *));

  if (!callback)
    return NULL;
  *callback = (struct queue_callback){ .function = function, .data = data };
  for (size_t i = waiting_count; i--;)
    if (waiting[i].queue == queue)
      {
        callback->temporaries[callback->temporary_count++]
            = waiting[i].temporary;
        waiting[i] = waiting[--waiting_count];
      }
  return callback;
}

void
wf_offload_openacc_async_queue_callback (struct wf_gomp_queue *queue,
                                         void (*function) (void *), void *data)
{
  pthread_mutex_lock (&lock);
  if (function == free && waiting_count < MAX_WAITING)
    {
      waiting[waiting_count].queue = queue;
      waiting[waiting_count++].temporary = data;
      pthread_mutex_unlock (&lock);
      return;
    }
  struct queue_callback *callback = new_callback (queue, function, data);
  pthread_mutex_unlock (&lock);

  wf_locked_call = true;
  if (!callback)
    {
      callback = wf_libgomp.malloc_cleared (sizeof *callback);
      *callback = (struct queue_callback){ .function = function, .data = data };
    }
  callback->overlap = launched;
  launched = NULL;
  wf_gcc.openacc_async_queue_callback (queue, call_back, callback);
  wf_locked_call = false;
}
