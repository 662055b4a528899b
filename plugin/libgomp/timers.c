/* Timing launches and copies with events.  */

#include "libgomp/timers.h"

#include <stdbool.h>
#include <stdlib.h>

struct wf_timer
{
  struct wf_timer *next;
  CUevent start, stop; /* Made when first needed, and used again.  */
  bool started;
  uint64_t period; /* The busy period of its queue, or zero if it has none.  */
  wf_timer_fn *done;
  void *data;
  uint64_t ticket;
};

void
wf_timers_init (struct wf_timers *timers, const struct wf_driver *driver,
                const struct wf_overlap *overlap)
{
  *timers = (struct wf_timers){ .driver = driver,
                                .overlap = overlap,
                                .queue_end = &timers->queued };
  pthread_mutex_init (&timers->lock, NULL);
}

struct wf_timer *
wf_timer_take (struct wf_timers *timers, wf_timer_fn *done, void *data,
               uint64_t ticket)
{
  pthread_mutex_lock (&timers->lock);
  struct wf_timer *timer = timers->idle;
  if (timer)
    timers->idle = timer->next;
  pthread_mutex_unlock (&timers->lock);

  if (!timer && timers->driver->cuEventQuery
      && timers->driver->cuEventElapsedTime)
    timer = calloc (1, sizeof *timer);
  if (!timer)
    {
      done (data, ticket, 0, false);
      return NULL;
    }
  timer->done = done;
  timer->data = data;
  timer->ticket = ticket;
  return timer;
}

/* Report TIMER's NANOSECONDS and make it idle.  The lock is held.  */

static void
retire (struct wf_timers *timers, struct wf_timer *timer, uint64_t nanoseconds)
{
  timer->done (timer->data, timer->ticket, nanoseconds,
               nanoseconds && timer->period
                   && wf_overlap_was_mixed (timers->overlap, timer->period));
  timer->next = timers->idle;
  timers->idle = timer;
}

void
wf_timer_cancel (struct wf_timers *timers, struct wf_timer *timer)
{
  pthread_mutex_lock (&timers->lock);
  retire (timers, timer, 0);
  pthread_mutex_unlock (&timers->lock);
}

static bool
have_event (const struct wf_driver *driver, CUevent *event)
{
  CUevent made;

  if (!*event && driver->cuEventCreate (&made, 0) == CUDA_SUCCESS)
    *event = made;
  return *event != NULL;
}

void
wf_timer_start (struct wf_timers *timers, struct wf_timer *timer,
                CUstream stream)
{
  const struct wf_driver *driver = timers->driver;

  timer->period = stream ? timers->overlap->period : 0;
  timer->started
      = have_event (driver, &timer->start) && have_event (driver, &timer->stop)
        && driver->cuEventRecord (timer->start, stream) == CUDA_SUCCESS;
}

void
wf_timer_stop (struct wf_timers *timers, struct wf_timer *timer,
               CUstream stream)
{
  if (!timer->started
      || timers->driver->cuEventRecord (timer->stop, stream) != CUDA_SUCCESS)
    {
      wf_timer_cancel (timers, timer);
      return;
    }

  pthread_mutex_lock (&timers->lock);
  timer->next = NULL;
  *timers->queue_end = timer;
  timers->queue_end = &timer->next;
  pthread_mutex_unlock (&timers->lock);
}

/* Return the time of the finished TIMER, or 0 if it has none.  */

static uint64_t
elapsed (const struct wf_driver *driver, const struct wf_timer *timer)
{
  const float week = 7 * 24 * 3600e3f;
  float milliseconds;

  if (driver->cuEventElapsedTime (&milliseconds, timer->start, timer->stop)
          != CUDA_SUCCESS
      || !(milliseconds >= 0 && milliseconds < week))
    return 0;

  uint64_t nanoseconds = (uint64_t) (milliseconds * 1e6 + 0.5);
  return nanoseconds ? nanoseconds : 1;
}

void
wf_timers_collect (struct wf_timers *timers)
{
  pthread_mutex_lock (&timers->lock);

  /* Stopping at the first that is not ready makes this one driver call,
     however long the queue.  Other streams' times only come in later.  */
  for (struct wf_timer *timer; (timer = timers->queued);)
    {
      CUresult result = timers->driver->cuEventQuery (timer->stop);

      if (result == CUDA_ERROR_NOT_READY)
        break;
      timers->queued = timer->next;
      if (!timers->queued)
        timers->queue_end = &timers->queued;
      retire (timers, timer,
              result == CUDA_SUCCESS ? elapsed (timers->driver, timer) : 0);
    }
  pthread_mutex_unlock (&timers->lock);
}

static void
free_list (const struct wf_driver *driver, struct wf_timer *timer)
{
  for (struct wf_timer *next; timer; timer = next)
    {
      next = timer->next;
      if (timer->start)
        driver->cuEventDestroy (timer->start);
      if (timer->stop)
        driver->cuEventDestroy (timer->stop);
      free (timer);
    }
}

void
wf_timers_clear (struct wf_timers *timers)
{
  pthread_mutex_lock (&timers->lock);
  free_list (timers->driver, timers->idle);
  free_list (timers->driver, timers->queued);
  timers->idle = timers->queued = NULL;
  timers->queue_end = &timers->queued;
  pthread_mutex_unlock (&timers->lock);
}

void
wf_timers_free (struct wf_timers *timers)
{
  wf_timers_clear (timers);
  pthread_mutex_destroy (&timers->lock);
}
