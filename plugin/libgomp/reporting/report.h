/* The report that WARPFIT_REPORT and WARPFIT_REPORT_FILE ask for.  */

#ifndef WF_REPORT_H
#define WF_REPORT_H

/* Settle the name of the report's file, before the program can change its
   directory or its environment.  */

void wf_report_init (void);

/* Note that a GPU was left to GCC's plugin.  WHY is static text.  */

void wf_report_forwarded (const char *why);

/* What the host waits for, apart from kernels and copies.  */

enum wf_overhead
{
  WF_OVERHEAD_STARTUP,
  WF_OVERHEAD_LINKING,
  WF_OVERHEADS
};

/* Return the host's clock, in seconds.  */

double wf_report_clock (void);

/* Add to OVERHEAD the time since the clock read START.  */

void wf_report_add_overhead (enum wf_overhead overhead, double start);

/* At exit, write the report's file and then print it, as the settings ask.
   WHY_INACTIVE is why no launch could be seen, and NO_GPU why there is none.
   Each may be null.  */

void wf_report_finish (const char *why_inactive, const char *no_gpu);

#endif
