/* Open the first GPU through the public interface, and print what comes of it.
   An argument asks for the built-in calculator.  */

#include <stdio.h>

#include "warpfit.h"

static void
print (void *data, enum warpfit_log_level level, const char *message)
{
  fprintf (data, "log %d: %s\n", level, message);
}

static void
ask (const struct warpfit_device *device)
{
  struct warpfit_kernel kernel = { .size = sizeof kernel };
  struct warpfit_occupancy result = { .size = sizeof result };
  uint32_t threads, blocks;

  if (!warpfit_kernel_query (device, &kernel, "k", &kernel)
      && !warpfit_occupancy_at (device, &kernel, 128, &result)
      && !warpfit_best_block (device, &kernel, 0, &threads, &blocks))
    printf ("%s: %u blocks by the %s; best %u x %u\n",
            warpfit_device_name (device), result.blocks_per_sm,
            result.source == WARPFIT_SOURCE_DRIVER ? "driver" : "calculator",
            blocks, threads);
}

int
main (int argc, char **argv)
{
  struct warpfit_context *context;
  struct warpfit_device *device;

  if (warpfit_context_new (print, stdout, &context))
    return 1;

  enum warpfit_status status = warpfit_device_open (context, 0, &device);
  printf ("status: %s\n", warpfit_status_text (status));
  if (status == WARPFIT_OK)
    {
      if (argc > 1 && *argv[1])
        warpfit_device_set_source (device, WARPFIT_SOURCE_BUILTIN);
      ask (device);
      warpfit_device_free (device);
    }
  warpfit_context_free (context);
}
