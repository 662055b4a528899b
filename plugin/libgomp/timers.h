/* Timing launches and copies with pairs of events, which are read only once
   they have finished: nothing here ever waits for the GPU.  Any number of
   threads may share a set of timers.  */

#ifndef WF_TIMERS_H
#define WF_TIMERS_H

#include <pthread.h>
#include <stdint.h>

#include "driver.h"
#include "libgomp/overlap.h"

struct wf_timer;

struct wf_timers
{
  const struct wf_driver *driver;
  const struct wf_overlap *overlap;
  pthread_mutex_t lock;
  struct wf_timer *idle;
  struct wf_timer *queued, **queue_end; /* Oldest first.  */
};

void wf_timers_init (struct wf_timers *timers, const struct wf_driver *driver,
                     const struct wf_overlap *overlap);

/* What is given a timer's result, with the timers' lock held.  NANOSECONDS is
   zero if the time could not be had.  If it is OVERLAPPED, it may include the
   work of other queues.  */

typedef void wf_timer_fn (void *data, uint64_t ticket, uint64_t nanoseconds,
                          bool overlapped);

/* Return a timer whose time goes to DONE, with DATA and TICKET.  If there can
   be none, tell DONE so and return null.  */

struct wf_timer *wf_timer_take (struct wf_timers *timers, wf_timer_fn *done,
                                void *data, uint64_t ticket);

/* A timer is either started and stopped, or cancelled.  */

void wf_timer_start (struct wf_timers *timers, struct wf_timer *timer,
                     CUstream stream);
void wf_timer_stop (struct wf_timers *timers, struct wf_timer *timer,
                    CUstream stream);
void wf_timer_cancel (struct wf_timers *timers, struct wf_timer *timer);

/* Report the times of the timers that have finished.  */

void wf_timers_collect (struct wf_timers *timers);

/* Destroy every timer that no thread is holding, and its events.  */

void wf_timers_clear (struct wf_timers *timers);

void wf_timers_free (struct wf_timers *timers);

#endif
