/* The kernels of an earlier 'check --json' or 'plan --json', and which of
   today's each one is.  */

#ifndef WF_BASELINE_H
#define WF_BASELINE_H

#include "warpfit/assess/verdict.h"

/* What a kernel had.  Any string may be null.  */

struct wf_baseline_entry
{
  const char *name, *file, *source_file, *device;
  double occupancy; /* NAN if it was unknown.  */
  uint32_t registers, static_shared, dynamic_shared; /* Or WF_UNSTATED.  */
  uint32_t threads;                                  /* Likewise.  */
  bool serial;
};

struct wf_baseline
{
  const char *path;
  struct wf_baseline_entry *entries;
  size_t count;
};

/* Read the file PATH, or end the command with the cause.  */

struct wf_baseline wf_baseline_read (const char *path);

/* Return the part of BASELINE that is for the GPU called DEVICE.  */

struct wf_baseline wf_baseline_for (const struct wf_baseline *baseline,
                                    const char *device);

/* Pair off the COUNT VERDICTS with BASELINE's entries.  SERIAL says which
   have that finding.  Return each verdict's entry, or null for one that has
   none.  The order of either list does not matter.  */

const struct wf_baseline_entry **
wf_baseline_pair (const struct wf_baseline *baseline,
                  const struct wf_verdict *verdicts, const bool *serial,
                  size_t count);

#endif
