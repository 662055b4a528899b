/* Counting and timing the copies between the host and the GPUs, and finding
   those that a data directive would save.  These are called only when a report
   was asked for.  */

#ifndef WF_TRANSFERS_H
#define WF_TRANSFERS_H

#include "libgomp/reporting/launch-log.h"

enum wf_direction
{
  WF_TO_DEVICE,
  WF_FROM_DEVICE,
  WF_DIRECTIONS
};

struct wf_copy
{
  enum wf_direction direction;
  const void *host, *device; /* Null if the data is not contiguous.  */
  size_t size;
};

/* Count COPY, which is about to be made on STREAM, and start a timer for it as
   wf_gpu_start_timer does.  */

struct wf_timer *wf_transfers_begin (struct wf_gpu *gpu, CUstream stream,
                                     const struct wf_copy *copy);

/* Note that libgomp has got the SIZE bytes at ADDRESS on a GPU, or has freed
   them.  Neither calls the driver.  */

void wf_transfers_note_allocation (uintptr_t address, size_t size);
void wf_transfers_note_free (uintptr_t address);

/* The last two need wf_report_lock to be held.  This notes that this thread has
   launched the kernel of LOG.  */

void wf_transfers_note_launch (struct wf_launch_log *log);

/* Put the totals and the findings in REPORT.  Call this once: they last until
   the process ends.  */

void wf_transfers_report (struct wf_report *report);

#endif
