/* Scripted kernel times: reading a script, and playing it.  */

#include "simulator/times.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

static const struct wf_sim_script flat = { .ms = 0.1,
                                           .slope = 0.2,
                                           .outlier = 10,
                                           .first = 1,
                                           .shrink = 1,
                                           .work = { 1 },
                                           .phases = 1 };

/* Read a number such as 0.05 at *TEXT and step over it.  strtod would follow
   the program's locale.  */

static bool
parse_decimal (const char **text, double *value)
{
  const char *p = *text;
  double number = 0, scale = 1;
  bool point = false, digits = false;

  for (; (*p >= '0' && *p <= '9') || (*p == '.' && !point); p++)
    if (*p == '.')
      point = true;
    else
      {
        number = number * 10 + (*p - '0');
        scale *= point ? 10 : 1;
        digits = true;
      }
  *value = number / scale;
  *text = p;
  return digits && *value <= UINT32_MAX;
}

static bool
skip (const char **text, const char *word)
{
  bool found = strncmp (*text, word, strlen (word)) == 0;

  *text += found ? strlen (word) : 0;
  return found;
}

static bool
parse_item (const char **text, struct wf_sim_script *script)
{
  const struct
  {
    const char *key;
    double *value;
  } keys[] = {
    { "ms:", &script->ms },           { "gangs:", &script->gangs },
    { "workers:", &script->workers }, { "slope:", &script->slope },
    { "noise:", &script->noise },     { "outliers:", &script->outliers },
    { "outlier:", &script->outlier }, { "first:", &script->first },
    { "shrink:", &script->shrink },   { "seed:", &script->seed },
  };

  for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
    if (skip (text, keys[i].key))
      return parse_decimal (text, keys[i].value);
  if (!skip (text, "work:"))
    return false;

  script->phases = 0;
  do
    if (script->phases == WF_SIM_MAX_PHASES
        || !parse_decimal (text, &script->work[script->phases++]))
      return false;
  while (skip (text, "/"));
  return true;
}

static const char *
parse_script (const char *text, struct wf_sim_script *script)
{
  bool sound;

  *script = flat;
  do
    sound = parse_item (&text, script);
  while (sound && skip (&text, ","));
  if (!sound || *text)
    return "expected [PATTERN=]KEY:NUMBER[,...][;...], with the keys ms, gangs,"
           " workers, slope, noise, outliers, outlier, first, work, shrink and"
           " seed";
  if (script->noise > 1 || script->outliers > 1 || script->shrink > 1)
    return "noise, outliers and shrink are fractions, from 0 to 1";
  return NULL;
}

const char *
wf_sim_fault_in_script (const char *text)
{
  struct wf_sim_script script;

  return parse_script (text, &script);
}

void
wf_sim_start_script (struct wf_sim_script *script, const char *text,
                     const char *kernel)
{
  *script = flat;
  if (text)
    parse_script (text, script);

  /* Each kernel has noise of its own.  */
  script->random = (uint64_t) script->seed;
  for (size_t i = strlen (kernel); i--;)
    script->random
        = (script->random + (unsigned char) kernel[i] + 1) * 0x100000001b3;
}

/* Return a number above 0 and at most 1, by the SplitMix64 method.  */

static double
uniform (struct wf_sim_script *script)
{
  uint64_t bits = script->random += 0x9e3779b97f4a7c15;

  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return (double) (((bits ^ bits >> 31) >> 11) + 1) * 0x1p-53;
}

/* Return a normal deviate, by the Box-Muller method.  */

static double
normal (struct wf_sim_script *script)
{
  double radius = sqrt (-2 * log (uniform (script)));

  return radius * cos (2 * M_PI * uniform (script));
}

static double
penalty (const struct wf_sim_script *script, double size, double best)
{
  return best > 0 ? 1 + script->slope * fabs (log2 (size / best)) : 1;
}

/* A launch lasts from a nanosecond to an hour, so no clock overflows.  */

static uint64_t
nanoseconds (double ms)
{
  return (uint64_t) fmin (fmax (ms * 1e6 + 0.5, 1), 3600e9);
}

struct wf_sim_duration
wf_sim_next_time (struct wf_sim_script *script, uint32_t gangs,
                  uint32_t workers)
{
  double ideal = script->ms * script->work[script->launches % script->phases]
                 * pow (script->shrink, (double) script->launches)
                 * penalty (script, gangs, script->gangs)
                 * penalty (script, workers, script->workers);
  double factor = script->launches++ ? 1 : script->first;

  if (script->noise > 0)
    factor *= exp (script->noise * normal (script));
  if (script->outliers > 0 && uniform (script) <= script->outliers)
    factor *= script->outlier;
  return (struct wf_sim_duration){ nanoseconds (ideal),
                                   nanoseconds (ideal * factor) };
}
