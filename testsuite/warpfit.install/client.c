/* A program that uses the library as an installed one, in the language common
   to C99 and C++.  A Fermi SM's 48 KiB hold three blocks of 16000 bytes.  */

#include <warpfit.h>

#include <stdio.h>
#include <string.h>

int
main (void)
{
  struct warpfit_context *context;
  struct warpfit_device *device;
  struct warpfit_kernel kernel;
  struct warpfit_occupancy result;

  memset (&kernel, 0, sizeof kernel);
  kernel.size = sizeof kernel;
  kernel.static_shared = 16000;
  memset (&result, 0, sizeof result);
  result.size = sizeof result;
  if (warpfit_context_new (NULL, NULL, &context) != WARPFIT_OK
      || warpfit_device_from_name (context, "sm_20", &device) != WARPFIT_OK
      || warpfit_occupancy_at (device, &kernel, 192, &result) != WARPFIT_OK)
    return 1;

  printf ("%s %u\n", warpfit_version (), (unsigned) result.blocks_per_sm);
  warpfit_device_free (device);
  warpfit_context_free (context);
  return 0;
}
