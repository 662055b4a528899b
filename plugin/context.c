/* The library's context: the log hook and the driver.  */

#include "context.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char *
warpfit_version (void)
{
  return PACKAGE_VERSION;
}

const char *
warpfit_status_text (enum warpfit_status status)
{
  static const char *const texts[] = {
    [WARPFIT_OK] = "success",
    [WARPFIT_NO_FIT] = "the kernel cannot launch",
    [WARPFIT_INVALID_ARGUMENT] = "invalid argument",
    [WARPFIT_NO_MEMORY] = "out of memory",
    [WARPFIT_UNKNOWN_DEVICE] = "unknown device",
    [WARPFIT_NO_DRIVER] = "no NVIDIA driver",
    [WARPFIT_STUB_DRIVER] = "the driver is the CUDA toolkit's stub library",
    [WARPFIT_OLD_DRIVER] = "the driver lacks a call that is needed",
    [WARPFIT_NO_DEVICE] = "no such GPU",
    [WARPFIT_DRIVER_ERROR] = "a call to the driver failed",
  };

  return (size_t) status < sizeof texts / sizeof *texts ? texts[status]
                                                        : "unknown status";
}

enum warpfit_status
warpfit_context_new (warpfit_log_fn *log, void *data,
                     struct warpfit_context **context)
{
  if (!context)
    return WARPFIT_INVALID_ARGUMENT;

  struct warpfit_context *made = malloc (sizeof *made);
  if (!made)
    return WARPFIT_NO_MEMORY;

  *made = (struct warpfit_context){ .log = log, .log_data = data };
  *context = made;
  return WARPFIT_OK;
}

void
warpfit_context_free (struct warpfit_context *context)
{
  if (context)
    wf_driver_close (&context->driver);
  free (context);
}

enum warpfit_status
wf_context_load_driver (struct warpfit_context *context)
{
  static const enum warpfit_status statuses[] = {
    [WF_DRIVER_OK] = WARPFIT_OK,
    [WF_DRIVER_ABSENT] = WARPFIT_NO_DRIVER,
    [WF_DRIVER_STUB] = WARPFIT_STUB_DRIVER,
    [WF_DRIVER_MISSING_SYMBOL] = WARPFIT_OLD_DRIVER,
    [WF_DRIVER_NO_DEVICE] = WARPFIT_NO_DEVICE,
    [WF_DRIVER_FAILED] = WARPFIT_DRIVER_ERROR,
  };
  char message[512];

  if (context->driver.library)
    return WARPFIT_OK;

  enum warpfit_status status
      = statuses[wf_driver_open (&context->driver, message, sizeof message)];
  if (status != WARPFIT_OK)
    wf_log (context, WARPFIT_LOG_ERROR, "%s", message);
  return status;
}

void
wf_log (const struct warpfit_context *context, enum warpfit_log_level level,
        const char *format, ...)
{
  char message[1024];
  va_list ap;

  if (!context || !context->log)
    return;

  va_start (ap, format);
  vsnprintf (message, sizeof message, format, ap);
  va_end (ap);
  context->log (context->log_data, level, message);
}
