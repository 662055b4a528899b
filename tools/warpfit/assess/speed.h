/* Occupancy is not speed: how near a measured launch came to the GPU's peak
   bandwidth and peak arithmetic.  */

#ifndef WF_SPEED_H
#define WF_SPEED_H

#include <argp.h>
#include <jansson.h>

#include "warpfit/assess/target.h"

/* A figure that is not given is NAN.  */

struct wf_speed
{
  bool given;
  double seconds, bytes, flops;
  double peak_bandwidth, peak_flops;
  enum wf_float_type precision;
};

/* Its input is a struct wf_speed.  */

extern const struct argp wf_speed_argp;

/* The first prints nothing and the second returns JSON's null, unless a time
   was given.  */

void wf_print_speed (int indent, const struct wf_speed *speed,
                     const struct warpfit_device *device);
json_t *wf_speed_json (const struct wf_speed *speed,
                       const struct warpfit_device *device);

#endif
