/* Loading NVIDIA's driver at run time.  */

#ifndef WF_DRIVER_H
#define WF_DRIVER_H

#include "cuda.h"

/* The caller owns the table.  Any number of threads may call through it.  */

struct wf_driver
{
  void *library;
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WF_CUDA_CALL(name, suffix, need, parameters)                           \
  CUresult (*name) parameters;
/* NOLINTEND(bugprone-macro-parentheses) */
#include "cuda-calls.def"
#undef WF_CUDA_CALL
};

enum wf_driver_status
{
  WF_DRIVER_OK,
  WF_DRIVER_ABSENT,
  WF_DRIVER_STUB,
  WF_DRIVER_MISSING_SYMBOL,
  WF_DRIVER_NO_DEVICE,
  WF_DRIVER_FAILED
};

/* Open libcuda.so.1, initialize it and fill *DRIVER.  Unless that works and
   there is a GPU, leave *DRIVER empty and put the cause in the SIZE bytes of
   MESSAGE.  */

enum wf_driver_status wf_driver_open (struct wf_driver *driver, char *message,
                                      size_t size);

void wf_driver_close (struct wf_driver *driver);

/* Return static text for RESULT, never null.  */

const char *wf_driver_strerror (const struct wf_driver *driver,
                                CUresult result);

#endif
