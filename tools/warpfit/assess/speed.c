/* How near a measured launch came to the GPU's peaks.  */

#include "warpfit/assess/speed.h"

#include <math.h>

#include "warpfit/options.h"
#include "warpfit/render/json.h"
#include "warpfit/render/text.h"

/* A kernel at this share of a peak is taken to be bound by it.  It is a rule
   of thumb: no real kernel reaches the whole of either.  */

static const double near_peak = 0.6;

enum
{
  KEY_TIME = WF_FIRST_LONG_KEY,
  KEY_BYTES,
  KEY_FLOPS,
  KEY_PRECISION,
  KEY_PEAK_BANDWIDTH,
  KEY_PEAK_FLOPS
};

static const struct argp_option options[]
    = { { .doc = "Its speed, from a launch that you have timed:", .group = 5 },
        { "time", KEY_TIME, "TIME", 0, "How long it took, such as 1.5ms", 0 },
        { "bytes", KEY_BYTES, "N", 0, "The bytes that it read and wrote", 0 },
        { "flops", KEY_FLOPS, "N", 0,
          "Its floating-point operations, with a multiply-add as two", 0 },
        { "precision", KEY_PRECISION, "WHICH", 0,
          "Theirs: 'fp32' (the default) or 'fp64'", 0 },
        { "peak-bandwidth", KEY_PEAK_BANDWIDTH, "RATE", 0,
          "The GPU's bytes a second, such as 900G", 0 },
        { "peak-flops", KEY_PEAK_FLOPS, "RATE", 0,
          "The GPU's operations a second, such as 15.7T", 0 },
        { 0 } };

static double
read_peak (const char *name, const char *text, const char *unit)
{
  double peak = wf_option_amount (name, text, unit);

  if (peak <= 0)
    wf_fatal ("%s must be above zero", name);
  return peak;
}

static error_t
parse_option (int key, char *arg, struct argp_state *state)
{
  static const char *const precisions[] = { "fp32", "fp64", NULL };
  struct wf_speed *speed = state->input;

  switch (key)
    {
    case ARGP_KEY_INIT:
      *speed = (struct wf_speed){ false, NAN, NAN, NAN, NAN, NAN, WF_FLOAT_32 };
      return 0;
    case ARGP_KEY_END:
      if (speed->given
          && (isnan (speed->seconds)
              || (isnan (speed->bytes) && isnan (speed->flops))))
        wf_fatal ("to judge speed, give --time, and --bytes or --flops");
      return 0;
    case KEY_TIME:
      speed->seconds = wf_option_seconds ("--time", arg);
      break;
    case KEY_BYTES:
      speed->bytes = wf_option_amount ("--bytes", arg, "B");
      break;
    case KEY_FLOPS:
      speed->flops = wf_option_amount ("--flops", arg, "FLOP");
      break;
    case KEY_PRECISION:
      speed->precision = wf_option_choice ("--precision", arg, precisions);
      break;
    case KEY_PEAK_BANDWIDTH:
      speed->peak_bandwidth = read_peak ("--peak-bandwidth", arg, "B/s");
      break;
    case KEY_PEAK_FLOPS:
      speed->peak_flops = read_peak ("--peak-flops", arg, "FLOP/s");
      break;
    default:
      return ARGP_ERR_UNKNOWN;
    }
  speed->given = true;
  return 0;
}

const struct argp wf_speed_argp
    = { .options = options, .parser = parse_option };

struct rate
{
  double reached, peak, share;
};

struct judgement
{
  struct rate memory, arithmetic;
  const char *bound; /* Null if it cannot be told.  */
  const char *advice;
};

static struct rate
rate_of (double amount, double seconds, double given_peak, double known_peak)
{
  double peak = given_peak > 0 ? given_peak : known_peak > 0 ? known_peak : NAN;

  return (struct rate){ amount / seconds, peak, amount / seconds / peak };
}

static void
conclude (struct judgement *judgement)
{
  double memory = judgement->memory.share;
  double arithmetic = judgement->arithmetic.share;

  if (memory > 1 || arithmetic > 1)
    judgement->advice = "the figures: they are above the peak, unless a cache "
                        "or the tensor cores did the work";
  else if (memory >= near_peak && !(arithmetic > memory))
    {
      judgement->bound = "bandwidth";
      judgement->advice = "memory traffic: it is near the peak, so move fewer "
                          "bytes; more occupancy will gain little";
    }
  else if (arithmetic >= near_peak)
    {
      judgement->bound = "arithmetic";
      judgement->advice = "arithmetic: it is near the peak, so do fewer or "
                          "cheaper operations; more occupancy will gain little";
    }
  else if (isnan (memory) && isnan (arithmetic))
    judgement->advice = "cannot tell without a peak";
  else if (isnan (memory) || isnan (arithmetic))
    judgement->advice = wf_format (
        "not %s, which is far from its peak; the other share would tell more",
        isnan (memory) ? "arithmetic" : "memory traffic");
  else
    {
      judgement->bound = "latency";
      judgement->advice = wf_format (
          "latency: it is near neither peak, so more occupancy, a larger grid "
          "or coalesced accesses may help; %s will bind first",
          memory >= arithmetic ? "bandwidth" : "arithmetic");
    }
}

static struct judgement
judge_speed (const struct wf_speed *speed, const struct warpfit_device *device)
{
  struct judgement judgement = {
    .memory = rate_of (speed->bytes, speed->seconds, speed->peak_bandwidth,
                       (double) device->bytes_per_second),
    .arithmetic = rate_of (speed->flops, speed->seconds, speed->peak_flops,
                           wf_peak_flops (device, speed->precision)),
  };

  conclude (&judgement);
  return judgement;
}

/* AMOUNT and PEAK name the options that give what RATE may lack.  */

static void
print_share_of_peak (int indent, const char *label, const struct rate *rate,
                     const char *unit, const char *amount, const char *peak)
{
  if (isnan (rate->reached))
    wf_field (indent, label, WF_PLAIN, "unknown (give %s)", amount);
  else if (isnan (rate->peak))
    wf_field (indent, label, WF_PLAIN, "%s, of an unknown peak (give %s)",
              wf_scaled (rate->reached, unit), peak);
  else
    wf_field (indent, label, WF_PLAIN, "%s, %s of the peak of %s",
              wf_scaled (rate->reached, unit), wf_percent (rate->share),
              wf_scaled (rate->peak, unit));
}

void
wf_print_speed (int indent, const struct wf_speed *speed,
                const struct warpfit_device *device)
{
  if (!speed->given)
    return;

  struct judgement judgement = judge_speed (speed, device);
  print_share_of_peak (indent, "bandwidth", &judgement.memory, "B/s", "--bytes",
                       "--peak-bandwidth");
  print_share_of_peak (indent, "arithmetic", &judgement.arithmetic, "FLOP/s",
                       "--flops", "--peak-flops");
  wf_field (indent, "work on", WF_PLAIN, "%s", judgement.advice);
}

json_t *
wf_speed_json (const struct wf_speed *speed,
               const struct warpfit_device *device)
{
  if (!speed->given)
    return json_null ();

  struct judgement judgement = judge_speed (speed, device);
  json_t *object = json_object ();
  wf_set_real (object, "bandwidth", judgement.memory.reached);
  wf_set_real (object, "peak_bandwidth", judgement.memory.peak);
  wf_set_real (object, "bandwidth_share", judgement.memory.share);
  wf_set_real (object, "arithmetic", judgement.arithmetic.reached);
  wf_set_real (object, "peak_arithmetic", judgement.arithmetic.peak);
  wf_set_real (object, "arithmetic_share", judgement.arithmetic.share);
  wf_set_text (object, "bound", judgement.bound);
  wf_set_text (object, "work_on", judgement.advice);
  return object;
}
