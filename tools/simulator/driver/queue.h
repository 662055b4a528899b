/* Work that waits in streams, and the order in which it may be done.

   Nothing is done when it is queued.  It is held until someone waits for it or
   its stream grows too long, and is then done by the thread that waits.  So a
   run repeats exactly, and a caller who assumes that work is over without
   waiting for it is always wrong.  */

#ifndef WF_SIM_QUEUE_H
#define WF_SIM_QUEUE_H

#include "simulator/driver/objects.h"

/* A point in a stream: all its work up to TURN.  Turns rise throughout the
   process.  A mark stays harmless after its stream is destroyed, and one of
   zeros is always past.  */

struct wf_sim_mark
{
  CUcontext context;
  uint64_t stream, turn;
};

/* Each kind of work begins with this, in one block from malloc.  */

struct wf_sim_work
{
  void (*run) (struct wf_sim_work *); /* Called without the lock, if set.  */
  bool is_callback;
  bool needs_thread; /* It waits for the thread that launched it.  */
  uint64_t duration_ns;

  /* A kernel that waits for its clock lasts for the REAL_NS that RUN sets.  */
  bool watches_clock;
  uint64_t real_ns;

  struct wf_sim_mark awaited;
  CUdeviceptr arguments; /* What a kernel will read, or zero.  */

  /* The rest is the queue's.  */
  struct wf_sim_work *next;
  uint64_t turn;
  bool started;
  uint64_t queued_at_ns, ends_at_ns; /* If it watches the clock.  */
};

struct CUstream_st
{
  struct wf_sim_object object;
  uint64_t number; /* Zero for a null stream.  */
  bool blocking;   /* Ordered with the null stream, which itself is not.  */

  struct wf_sim_work *first, *last;
  uint32_t length;
  CUstream next_busy;

  uint64_t last_turn;
  uint64_t awaited_turn; /* The latest that it has been told to wait for.  */
  uint64_t polled_turn;  /* The turn at which it last said "not ready".  */
  uint64_t clock_ns;     /* When its last work ends, in simulated time.  */
  uint64_t ends_at_ns;   /* That of the last work that watched the clock.  */
};

struct wf_sim_queues
{
  struct CUstream_st null_stream;
  CUstream busy;                             /* Those that hold work.  */
  uint64_t blocking_turn, blocking_clock_ns; /* The latest of such streams.  */
  pthread_cond_t changed;
  struct wf_sim_block *first_lingering, *last_lingering;

  /* For how long some kernel has been watching the clock, and until when.  */
  uint64_t watched_ns, watched_until_ns;
};

extern __thread bool wf_sim_in_callback;

void wf_sim_start_queues (CUcontext context);

/* Replace the handle *STREAM, which may be null, by its stream.  */

CUresult wf_sim_find_stream (CUstream *stream);

/* Put WORK, which is no longer the caller's, at the end of STREAM.  */

struct wf_sim_mark wf_sim_enqueue (CUstream stream, struct wf_sim_work *work);

/* Return the mark after all that STREAM, or CONTEXT, now holds.  */

struct wf_sim_mark wf_sim_end_of (CUstream stream);
struct wf_sim_mark wf_sim_end_of_context (CUcontext context);

bool wf_sim_is_past (struct wf_sim_mark mark);

/* Return whether work now put in STREAM might start before MARK is past.  */

bool wf_sim_may_overtake (CUstream stream, struct wf_sim_mark mark);

/* The calls below may drop the lock.  */

/* Do the oldest work of STREAM if it holds more than it may.  */

void wf_sim_make_room (CUstream stream);

void wf_sim_finish (struct wf_sim_mark mark);
void wf_sim_finish_context (CUcontext context);

/* Return whether MARK is past, as a driver's query does.  The first query of
   held work says no, and the next sets it going.  */

bool wf_sim_poll (struct wf_sim_mark mark);

#endif
