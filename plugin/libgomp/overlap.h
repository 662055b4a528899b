/* Telling whether kernels in different queues of a GPU may have run at once.

   A busy period lasts from an async launch on an idle GPU until the callbacks
   that follow its launches have all run.  If it has launches on more than one
   stream, the time of each may include the others' work.  libgomp's streams
   never overlap the null stream.  */

#ifndef WF_OVERLAP_H
#define WF_OVERLAP_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "cuda.h"

enum
{
  WF_REMEMBERED_PERIODS = 65536
};

struct wf_overlap
{
  atomic_uint queued;      /* The launches whose callback has not yet run.  */
  _Atomic uint64_t period; /* The latest, counting from 1.  */
  _Atomic CUstream stream; /* Of its first launch.  */
  atomic_bool mixed[WF_REMEMBERED_PERIODS];
};

/* Note that a kernel is about to be launched on STREAM, which is a queue's.
   The caller takes one from OVERLAP->queued when it has ended.  */

static inline void
wf_overlap_note_launch (struct wf_overlap *overlap, CUstream stream)
{
  if (overlap->queued++ == 0)
    {
      overlap->stream = stream;
      overlap->mixed[++overlap->period % WF_REMEMBERED_PERIODS] = false;
    }
  else if (overlap->stream != stream)
    overlap->mixed[overlap->period % WF_REMEMBERED_PERIODS] = true;
}

/* Return whether PERIOD had several streams, or is too old to tell.  */

static inline bool
wf_overlap_was_mixed (const struct wf_overlap *overlap, uint64_t period)
{
  return overlap->mixed[period % WF_REMEMBERED_PERIODS]
         || overlap->period - period >= WF_REMEMBERED_PERIODS;
}

#endif
