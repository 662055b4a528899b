/* The table that WARPFIT_REPORT asks for.  */

#ifndef WF_REPORT_H
#define WF_REPORT_H

/* Find out whether there is a driver and a GPU.  At exit the driver has shut
   down, and no longer says.  */

void wf_report_start (void);

/* Note that WHAT ("an image") was left to GCC's plugin, and WHY.  Both last.
   The report tells of the latest.  */

void wf_report_left_alone (const char *what, const char *why);

/* Print the report on standard error: EXCUSE alone, unless that is null.  */

void wf_report_print (const char *excuse);

#endif
