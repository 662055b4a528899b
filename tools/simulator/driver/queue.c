/* Holding work in streams, and doing it in an order that a driver might.  */

#include "simulator/driver/queue.h"

#include "simulator/driver/blocks.h"
#include "simulator/driver/contexts.h"
#include "simulator/settings.h"

#include <stdlib.h>
#include <time.h>

/* How long a query gives another thread to finish what it asks about.  */
#define POLL_WAIT_NS 20000000L
#define BRIEF_POLL_WAIT_NS 50000L
#define NS_PER_SECOND 1000000000L

/* In a mark, every stream of the context.  */
#define ANY_STREAM UINT64_MAX

__thread bool wf_sim_in_callback;

static uint64_t latest_turn;

static uint64_t
later (uint64_t a, uint64_t b)
{
  return a > b ? a : b;
}

static uint64_t
now_ns (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return (uint64_t) (now.tv_sec * NS_PER_SECOND + now.tv_nsec);
}

static bool
is_lasting (const struct wf_sim_work *work)
{
  return work->ends_at_ns && work->ends_at_ns > now_ns ();
}

void
wf_sim_start_queues (CUcontext context)
{
  context->queues
      = (struct wf_sim_queues){ .null_stream.object.context = context,
                                .changed = PTHREAD_COND_INITIALIZER };
}

CUresult
wf_sim_find_stream (CUstream *stream)
{
  /* 1 and 2 name the legacy and the per-thread default stream.  */
  if ((uintptr_t) *stream > 2)
    return wf_sim_is (*stream, WF_SIM_STREAMS)
               ? wf_sim_usable ((*stream)->object.context)
               : CUDA_ERROR_INVALID_HANDLE;

  CUresult result = wf_sim_usable (wf_sim_current ());
  if (result == CUDA_SUCCESS)
    *stream = &wf_sim_current ()->queues.null_stream;
  return result;
}

struct wf_sim_mark
wf_sim_end_of (CUstream stream)
{
  return (struct wf_sim_mark){ stream->object.context, stream->number,
                               latest_turn };
}

struct wf_sim_mark
wf_sim_end_of_context (CUcontext context)
{
  return (struct wf_sim_mark){ context, ANY_STREAM, latest_turn };
}

struct wf_sim_mark
wf_sim_enqueue (CUstream stream, struct wf_sim_work *work)
{
  struct wf_sim_queues *queues = &stream->object.context->queues;

  work->next = NULL;
  if (work->watches_clock)
    work->queued_at_ns = now_ns ();
  work->turn = stream->last_turn = ++latest_turn;
  if (stream->length++)
    stream->last->next = work;
  else
    {
      stream->first = work;
      stream->next_busy = queues->busy;
      queues->busy = stream;
    }
  stream->last = work;
  stream->awaited_turn = later (stream->awaited_turn, work->awaited.turn);

  if (stream->number == 0)
    stream->clock_ns = later (stream->clock_ns, queues->blocking_clock_ns);
  else if (stream->blocking)
    stream->clock_ns = later (stream->clock_ns, queues->null_stream.clock_ns);
  stream->clock_ns += work->duration_ns;
  if (stream->blocking)
    {
      queues->blocking_turn = work->turn;
      queues->blocking_clock_ns
          = later (queues->blocking_clock_ns, stream->clock_ns);
    }
  return wf_sim_end_of (stream);
}

/* Return a stream whose first work comes before MARK, or null.  The end of
   the null stream also comes after all that blocking streams hold.  */

static CUstream
stream_before (struct wf_sim_mark mark)
{
  if (!mark.context)
    return NULL;
  for (CUstream stream = mark.context->queues.busy; stream;
       stream = stream->next_busy)
    if (stream->first->turn <= mark.turn
        && (stream->number == mark.stream || mark.stream == ANY_STREAM
            || (mark.stream == 0 && stream->blocking)))
      return stream;
  return NULL;
}

/* Return a stream whose first work must precede that of STREAM, or null.  */

static CUstream
obstacle (CUstream stream)
{
  CUcontext context = stream->object.context;
  CUstream null_stream = &context->queues.null_stream;
  uint64_t turn = stream->first->turn;
  CUstream other = stream_before (stream->first->awaited);

  if (other)
    return other;
  if (stream == null_stream)
    return stream_before ((struct wf_sim_mark){ context, 0, turn - 1 });
  if (stream->blocking && null_stream->first && null_stream->first->turn < turn)
    return null_stream;
  return NULL;
}

/* Return the stream that has the next work on the way to MARK, or null.  */

static CUstream
next_towards (struct wf_sim_mark mark)
{
  CUstream stream = stream_before (mark);

  for (CUstream other; stream && (other = obstacle (stream));)
    stream = other;
  return stream;
}

bool
wf_sim_is_past (struct wf_sim_mark mark)
{
  return !stream_before (mark);
}

/* This never accuses wrongly.  It takes STREAM to follow all that was queued
   before anything that it is ordered after, which is more than is promised. */

bool
wf_sim_may_overtake (CUstream stream, struct wf_sim_mark mark)
{
  const struct wf_sim_queues *queues = &stream->object.context->queues;
  uint64_t follows = stream->awaited_turn;

  if (mark.context == stream->object.context && mark.stream == stream->number)
    return false;
  if (stream->number == 0)
    follows = later (follows, queues->blocking_turn);
  else if (stream->blocking)
    follows = later (follows, queues->null_stream.last_turn);
  return follows < mark.turn && !wf_sim_is_past (mark);
}

static void
set_end (CUstream stream, struct wf_sim_work *work)
{
  struct wf_sim_queues *queues = &stream->object.context->queues;
  uint64_t start = later (work->queued_at_ns, stream->ends_at_ns);
  uint64_t end = stream->ends_at_ns = work->ends_at_ns = start + work->real_ns;

  if (end > queues->watched_until_ns)
    {
      queues->watched_ns += end - later (start, queues->watched_until_ns);
      queues->watched_until_ns = end;
    }
}

/* Do the first work of STREAM, which is marked as started, and remove it
   unless it has yet to last out its time.  */

static void
run_first (CUstream stream)
{
  struct wf_sim_queues *queues = &stream->object.context->queues;
  struct wf_sim_work *work = stream->first;

  if (work->run
      && (work->is_callback || !stream->object.context->kernel_failed))
    {
      pthread_mutex_unlock (&wf_sim_lock);
      wf_sim_in_callback = work->is_callback;
      work->run (work);
      wf_sim_in_callback = false;
      pthread_mutex_lock (&wf_sim_lock);
    }
  if (work->run && work->real_ns)
    set_end (stream, work);
  work->run = NULL;
  pthread_cond_broadcast (&queues->changed);
  if (is_lasting (work))
    {
      work->started = false;
      return;
    }

  stream->first = work->next;
  free (work);
  if (--stream->length == 0)
    for (CUstream *link = &queues->busy; *link; link = &(*link)->next_busy)
      if (*link == stream)
        {
          *link = stream->next_busy;
          break;
        }
  wf_sim_settle_frees (stream->object.context);
}

static void *
run_first_in_thread (void *stream)
{
  pthread_mutex_lock (&wf_sim_lock);
  run_first (stream);
  pthread_mutex_unlock (&wf_sim_lock);
  return NULL;
}

/* Set the first work of STREAM going: on a thread of its own if ELSEWHERE, or
   else here and to its end.  */

static void
start_first (CUstream stream, bool elsewhere)
{
  pthread_t thread;

  stream->first->started = true;
  if (elsewhere
      && pthread_create (&thread, NULL, run_first_in_thread, stream) == 0)
    pthread_detach (thread);
  else
    run_first (stream);
}

/* Return whether work in CONTEXT ended before the DEADLINE_NS.  */

static bool
wait_until (CUcontext context, uint64_t deadline_ns)
{
  struct timespec deadline = { (time_t) (deadline_ns / NS_PER_SECOND),
                               (long) (deadline_ns % NS_PER_SECOND) };

  return pthread_cond_clockwait (&context->queues.changed, &wf_sim_lock,
                                 CLOCK_MONOTONIC, &deadline)
         == 0;
}

void
wf_sim_finish (struct wf_sim_mark mark)
{
  for (CUstream stream; (stream = next_towards (mark));)
    if (stream->first->started)
      pthread_cond_wait (&stream->object.context->queues.changed, &wf_sim_lock);
    else if (is_lasting (stream->first))
      wait_until (stream->object.context, stream->first->ends_at_ns);
    else
      start_first (stream, stream->first->needs_thread);
}

void
wf_sim_finish_context (CUcontext context)
{
  wf_sim_finish (wf_sim_end_of_context (context));
}

void
wf_sim_make_room (CUstream stream)
{
  if (stream->length > wf_sim_settings.hold && !stream->last->needs_thread)
    wf_sim_finish ((struct wf_sim_mark){ stream->object.context, stream->number,
                                         stream->first->turn });
}

/* Wait a little for the first work of STREAM, which another thread is doing.
   Return false if it is slow, or may itself be waiting for the caller.  */

static bool
wait_briefly (CUstream stream)
{
  CUcontext context = stream->object.context;

  return !context->reverse_calls
         && wait_until (context,
                        now_ns ()
                            + (stream->first->needs_thread ? BRIEF_POLL_WAIT_NS
                                                           : POLL_WAIT_NS));
}

bool
wf_sim_poll (struct wf_sim_mark mark)
{
  CUstream stream = stream_before (mark);

  if (stream && !stream->first->watches_clock
      && stream->polled_turn < stream->first->turn)
    {
      stream->polled_turn = latest_turn;
      return false;
    }

  /* A query does not block, so its caller may hold a lock that a callback
     wants.  The callback must then run on another thread.  */
  while ((stream = next_towards (mark)))
    {
      if (is_lasting (stream->first))
        return false;
      if (!stream->first->started)
        start_first (stream,
                     stream->first->is_callback || stream->first->needs_thread);
      else if (!wait_briefly (stream))
        return false;
    }
  return true;
}
