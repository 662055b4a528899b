/* What every subcommand shares: exit statuses, messages and memory.  */

#ifndef WF_COMMAND_H
#define WF_COMMAND_H

#include <stdio.h>

#include "internal.h"

#define WF_PRINTF(which, first) __attribute__ ((format (printf, which, first)))

enum wf_exit
{
  WF_EXIT_FINE,
  WF_EXIT_CANNOT_LAUNCH,
  WF_EXIT_BAD_INPUT,
  WF_EXIT_CANNOT_TELL
};

/* The subcommands.  ARGV[0] is the name that argp shows, such as "warpfit
   plan".  Each returns the exit status.  */

int wf_devices_main (int argc, char **argv);
int wf_occupancy_main (int argc, char **argv);
int wf_inspect_main (int argc, char **argv);
int wf_plan_main (int argc, char **argv);
int wf_check_main (int argc, char **argv);
int wf_run_main (int argc, char **argv);
int wf_report_main (int argc, char **argv);
int wf_profile_main (int argc, char **argv);

/* Print a line on standard error, after "warpfit: ".  Whatever the arguments
   hold is shown as text.  */

void wf_message (const char *format, ...) WF_PRINTF (1, 2);

/* Likewise, and exit with WF_EXIT_BAD_INPUT.  */

_Noreturn void wf_fatal (const char *format, ...) WF_PRINTF (1, 2);

/* The command is short-lived, so what it allocates lasts until it exits, and
   running out of memory is fatal.  wf_retain takes a block from malloc.  */

void *wf_retain (void *block) __attribute__ ((returns_nonnull));
void *wf_alloc (size_t count, size_t size); /* Filled with zeros.  */
char *wf_format (const char *format, ...) WF_PRINTF (1, 2);

/* A loop over very many kernels gives back, with wf_release, all that it has
   allocated since wf_mark.  Marks nest, and each must be released.  */

const void *wf_mark (void);
void wf_release (const void *mark);

/* To have as a string what a function prints, give it the stream that
   wf_capture_begin returns.  wf_capture_end returns the string.  */

struct wf_capture
{
  FILE *out;
  char *text;
  size_t size;
};

FILE *wf_capture_begin (struct wf_capture *capture);
char *wf_capture_end (struct wf_capture *capture);

/* Return MORE after LIST and SEPARATOR, or alone if LIST is null or empty.  */

const char *wf_join (const char *list, const char *separator, const char *more);

#endif
