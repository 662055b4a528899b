/* The figures and sentences that every text form of a report shares.  */

#ifndef WF_REPORT_PHRASES_H
#define WF_REPORT_PHRASES_H

#include <stdio.h>

#include "report/model.h"

/* A few words, returned by value so that nothing is allocated.  */

struct wf_phrase
{
  char text[48];
};

/* Such as "134 GB/s", to three figures.  */

struct wf_phrase wf_amount_phrase (double amount, const char *unit);

/* Such as "1.25 ms", "3.1M steps" or "12 launches".  */

struct wf_phrase wf_cost_phrase (double cost, enum wf_cost_unit unit);

/* Such as "37.5%".  A share too small to show is "<0.1%", and NAN is "-".  */

struct wf_phrase wf_share_phrase (double share);

/* In these, NAME is a kernel's in the PTX, and FUNCTION is null or that of its
   function in the source.  */

bool wf_is_mangled (const char *name, const char *function);

/* Write NAME, or if it is mangled such as "grid::relax, region 2".  OUT and the
   result are as for wf_put_text.  */

size_t wf_put_kernel_name (FILE *out, const char *name, const char *function);

/* Write such as "relax.c:23: relax", or with no line the name above.  */

void wf_put_kernel_label (FILE *out, const char *name, const char *function,
                          struct wf_report_place source);

/* Write such as "11 launches of 2 kernels on NVIDIA H200".  */

void wf_put_report_title (FILE *out, const struct wf_report *report);

/* Return whether KERNEL's device is worth naming: it ran on just one of the
   several that a process used.  */

bool wf_names_device (const struct wf_report *report,
                      const struct wf_report_kernel *kernel);

enum
{
  WF_TRANSFER_TEXT_SIZE = 1280,
  WF_LIMIT_TEXT_SIZE = 1024
};

/* Write to TEXT what FINDING shows and what cures it, in the manner of
   wf_finding_text.  */

void wf_transfer_finding_text (const struct wf_transfer_finding *finding,
                               char text[WF_TRANSFER_TEXT_SIZE]);

/* limits.c.  Likewise, write what REPORT's figures show to limit KERNEL.  */

void wf_limit_text (const struct wf_report *report,
                    const struct wf_report_kernel *kernel,
                    char text[WF_LIMIT_TEXT_SIZE]);

#endif
