/* Finding the kernels of one run in another, although the source has changed
   between them.  */

#ifndef WF_REPORT_PAIRING_H
#define WF_REPORT_PAIRING_H

#include "internal.h"

/* The kernels that do some piece of work in one run.  Usually there is one.
   There are several where an edit split or joined a function's regions, and
   none for work that the run did not do.  */

struct wf_kernel_group
{
  const struct wf_report_kernel **kernels;
  size_t count;
  uint64_t launches;
  double cost;
};

struct wf_kernel_pair
{
  struct wf_kernel_group before, after;
};

struct wf_pairing
{
  const struct wf_report *before, *after;
  enum wf_cost_unit unit; /* Launches, unless both have the same other unit.  */

  /* Every kernel of both is in one.  The greatest change of cost is first.  */
  struct wf_kernel_pair *pairs;
  size_t count;
};

struct wf_pairing wf_pair_reports (const struct wf_report *before,
                                   const struct wf_report *after);

/* Return the kernel whose name and place label PAIR: its first in the later
   run, if it has one there.  */

const struct wf_report_kernel *
wf_pair_kernel (const struct wf_kernel_pair *pair);

/* Store in KINDS the kinds of finding that GROUP has and OTHER lacks, each once
   and up to WF_MOST_KINDS.  Return how many there are.  */

enum
{
  WF_MOST_KINDS = 32
};

size_t wf_kinds_only_in (const struct wf_kernel_group *group,
                         const struct wf_kernel_group *other,
                         const char *kinds[WF_MOST_KINDS]);

#endif
