/* The library's context: the log hook and the driver.  */

#ifndef WF_CONTEXT_H
#define WF_CONTEXT_H

#include "driver.h"
#include "warpfit.h"

struct warpfit_context
{
  warpfit_log_fn *log;
  void *log_data;
  struct wf_driver driver; /* Its library is null until it is loaded.  */
};

/* Load CONTEXT's driver unless that has been done, and log any failure.  */

enum warpfit_status wf_context_load_driver (struct warpfit_context *context);

void wf_log (const struct warpfit_context *context,
             enum warpfit_log_level level, const char *format, ...)
    __attribute__ ((format (printf, 3, 4)));

#endif
