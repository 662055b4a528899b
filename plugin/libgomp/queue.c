/* OpenACC's async queues: callbacks, and one queue waiting for another.  */

#include "libgomp/queue.h"

#include <stdlib.h>

#include "libgomp/card.h"
#include "libgomp/host.h"
#include "libgomp/locked-exit.h"

struct callback
{
  void (*function) (void *);
  void *data;
};

static __thread bool in_callback;

/* The GPU that this thread's OpenACC constructs use.  */
static __thread int openacc_ordinal = -1;

bool
wf_queue_in_callback (void)
{
  return in_callback;
}

static void
call_back (void *data)
{
  struct callback *callback = data;

  in_callback = true;
  callback->function (callback->data);
  in_callback = false;
  free (callback);
}

void
wf_offload_openacc_async_queue_callback (struct wf_gomp_queue *queue,
                                         void (*function) (void *), void *data)
{
  struct callback *callback = malloc (sizeof *callback);

  /* GCC's plugin can tell a callback too, by the driver's refusal.  */
  if (callback)
    {
      *callback = (struct callback){ function, data };
      function = call_back;
      data = callback;
    }
  wf_locked_call = true;
  wf_gcc.openacc_async_queue_callback (queue, function, data);
  wf_locked_call = false;
}

/* libgomp takes an error here for "idle", and would then skip a wait.  So make
   that true if it can be.  */

int
wf_offload_openacc_async_test (struct wf_gomp_queue *queue)
{
  int idle = wf_gcc.openacc_async_test (queue);

  return idle < 0 && wf_gcc.openacc_async_synchronize (queue) ? 1 : idle;
}

/* libgomp calls this whenever a thread takes up a GPU.  */

void *
wf_offload_openacc_create_thread_data (int ordinal)
{
  wf_card_drop_dead_context ();
  openacc_ordinal = ordinal;
  return wf_gcc.openacc_create_thread_data (ordinal);
}

/* GCC's plugin never destroys the event.  That may be done at once: the driver
   keeps it until the wait is over.  */

bool
wf_offload_openacc_async_serialize (struct wf_gomp_queue *first,
                                    struct wf_gomp_queue *second)
{
  const struct wf_card *card = wf_card_find (openacc_ordinal);
  CUevent event;

  if (card && wf_card_attach (card) == CUDA_SUCCESS
      && card->driver->cuEventCreate (&event, CU_EVENT_DISABLE_TIMING)
             == CUDA_SUCCESS)
    {
      const struct wf_driver *driver = card->driver;
      CUresult result = driver->cuEventRecord (
          event, wf_gcc.openacc_cuda_get_stream (first));

      if (result == CUDA_SUCCESS)
        result = driver->cuStreamWaitEvent (
            wf_gcc.openacc_cuda_get_stream (second), event, 0);
      driver->cuEventDestroy (event);
      if (result == CUDA_SUCCESS)
        return true;
    }
  return wf_gcc.openacc_async_serialize (first, second);
}
