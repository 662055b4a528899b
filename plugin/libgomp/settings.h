/* The WARPFIT_* variables, and warnings to the user who set them.  */

#ifndef WF_SETTINGS_H
#define WF_SETTINGS_H

#include <signal.h>
#include <stdbool.h>

#include "warpfit.h"

enum wf_policy
{
  WF_POLICY_WARPFIT,
  WF_POLICY_GCC, /* GCC's sizes, with the guard.  */
  WF_POLICY_OFF  /* Forward everything.  */
};

/* What is printed at exit.  */

enum wf_report_form
{
  WF_REPORT_NONE,
  WF_REPORT_FULL,
  WF_REPORT_SUMMARY, /* The first screen alone.  */
  WF_REPORT_UNTIMED  /* All of it, but nothing is timed on the GPU.  */
};

struct wf_settings
{
  enum wf_policy policy;
  enum warpfit_source source;
  enum wf_report_form report;
  const char *report_file;  /* A pattern, for use at the start only.  */
  bool collect;             /* One of those two asks for a report.  */
  uint32_t disabled_passes; /* A bit for each.  */
  bool cache;               /* Freed blocks may be kept.  */
  uint32_t max_registers;   /* For each link, or zero.  */
};

void wf_settings_read (struct wf_settings *settings);

/* Return the variable NAME, or null if it is unset or empty, or the program
   is set-user-ID.  */

const char *wf_setting (const char *name);

/* Return whether the variable NAME is switched on.  A value that is neither
   on nor off gets a warning.  */

bool wf_setting_flag (const char *name);

/* Return a copy of the file NAME that still holds after the program has changed
   its directory, for the caller to free, or null.  */

char *wf_absolute_path (const char *name);

/* Between these two calls, this thread's writes to a pipe that nobody reads
   neither end the program nor leave an error on its standard error.  */

struct wf_pipe_guard
{
  sigset_t mask;
  bool was_pending, had_error;
};

struct wf_pipe_guard wf_guard_pipes (void);
void wf_unguard_pipes (const struct wf_pipe_guard *guard);

/* Print a line on standard error, after "warpfit: ".  Whatever the arguments
   hold is shown as text.  */

void wf_warn (const char *format, ...) __attribute__ ((format (printf, 1, 2)));

#endif
