/* The options of 'warpfit run', which become WARPFIT_* variables.  */

#ifndef WF_RUN_OPTIONS_H
#define WF_RUN_OPTIONS_H

#include <stdbool.h>

/* What is left for 'run' itself to act on.  */

struct wf_run
{
  char **argv; /* The program and its arguments.  */
  bool simulate, check, report, preload;
};

/* Check the options in ARGV and put them into the environment.  */

struct wf_run wf_run_options (int argc, char **argv);

/* Set the variable NAME, or end the command.  */

void wf_export (const char *name, const char *value);

#endif
