/* Reading the values of options.  */

#include "warpfit/options.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "system/sizes.h"
#include "warpfit/command.h"

static const char digits[] = "0123456789";

void
wf_parse_arguments (const struct argp *argp, int argc, char **argv,
                    unsigned flags, void *input)
{
  error_t error = argp_parse (argp, argc, argv, flags, NULL, input);

  if (error)
    wf_fatal ("cannot read the arguments: %s", strerror (error));
}

static error_t
parse_json (int key, char *arg, struct argp_state *state)
{
  (void) arg;
  if (key != 'j')
    return ARGP_ERR_UNKNOWN;
  *(bool *) state->input = true;
  return 0;
}

static const struct argp_option json_options[]
    = { { "json", 'j', NULL, 0, "Give the result as one JSON object", 0 },
        { 0 } };

const struct argp wf_json_argp
    = { .options = json_options, .parser = parse_json };

static _Noreturn void
refuse (const char *name, const char *text, const char *expected)
{
  if (text[0] == '-' && isdigit ((unsigned char) text[1]))
    wf_fatal ("%s cannot be negative: '%s'", name, text);
  wf_fatal ("%s needs %s, not '%s'", name, expected, text);
}

bool
wf_is_hexadecimal (const char *text)
{
  return strncasecmp (text, "0x", 2) == 0 && text[2]
         && !text[2 + strspn (text + 2, "0123456789abcdefABCDEF")];
}

uint64_t
wf_option_bytes (const char *name, const char *text, uint64_t least,
                 uint64_t most)
{
  uint64_t value;
  enum wf_size_status status = wf_parse_bytes (
      wf_is_hexadecimal (text) ? wf_format ("%llu", strtoull (text, NULL, 16))
                               : text,
      most, &value);

  if (status == WF_SIZE_MALFORMED)
    refuse (name, text, "a whole number of bytes, such as 16000 or 48K");
  if (status == WF_SIZE_TOO_LARGE)
    wf_fatal ("%s %s is too large: the most is %" PRIu64, name, text, most);
  if (value < least)
    wf_fatal ("%s must be at least %" PRIu64 ", not %s", name, least, text);
  return value;
}

uint64_t
wf_option_number (const char *name, const char *text, uint64_t least,
                  uint64_t most)
{
  if (!wf_is_hexadecimal (text) && (!*text || text[strspn (text, digits)]))
    refuse (name, text, "a whole number");
  return wf_option_bytes (name, text, least, most);
}

uint32_t
wf_option_count (const char *name, const char *text, uint32_t least)
{
  return (uint32_t) wf_option_number (name, text, least, INT32_MAX);
}

/* Return the number that TEXT begins with, and store the rest in *SUFFIX.
   The bounds keep every ratio of two such numbers finite.  */

static double
read_real (const char *name, const char *text, const char *expected,
           const char **suffix)
{
  char *end;
  double value = strtod (text, &end);

  /* strtod would also take a sign, "nan" and hexadecimal.  */
  if (end == text || !(isdigit ((unsigned char) *text) || *text == '.')
      || strncasecmp (text, "0x", 2) == 0)
    refuse (name, text, expected);
  if (value > 1e30 || (value > 0 && value < 1e-30))
    wf_fatal ("%s %s is too %s", name, text, value > 1 ? "large" : "small");
  *suffix = end + (*end == ' ');
  return value;
}

double
wf_option_amount (const char *name, const char *text, const char *unit)
{
  const char *expected = wf_format ("a number such as 2e9 or 1.5G%s", unit);
  const char *suffix;
  double value = read_real (name, text, expected, &suffix);
  unsigned power = wf_read_size_prefix (&suffix);
  bool binary = power && *suffix == 'i';

  if (suffix[binary] && strcasecmp (suffix + binary, unit) != 0)
    refuse (name, text, expected);
  while (power--)
    value *= binary ? 1024 : 1000;
  return value;
}

double
wf_option_seconds (const char *name, const char *text)
{
  static const char expected[] = "a time above zero, such as 0.5s or 120us";
  static const struct
  {
    const char *suffix;
    double per_second;
  } units[] = { { "", 1 },     { "s", 1 },    { "ms", 1e3 },
                { "us", 1e6 }, { "µs", 1e6 }, { "ns", 1e9 } };
  const char *suffix;
  double value = read_real (name, text, expected, &suffix);

  for (size_t i = 0; i < WF_COUNT (units) && value > 0; i++)
    if (strcmp (suffix, units[i].suffix) == 0)
      return value / units[i].per_second;
  refuse (name, text, expected);
}

double
wf_option_share (const char *name, const char *text)
{
  static const char expected[] = "a share from 0 to 1, or up to 100%";
  const char *suffix;
  double value = read_real (name, text, expected, &suffix);

  if (value > 100 || (*suffix && strcmp (suffix, "%") != 0))
    refuse (name, text, expected);
  return *suffix || value > 1 ? value / 100 : value;
}

double
wf_option_ratio (const char *name, const char *text)
{
  static const char expected[]
      = "a ratio of at least 1, such as 1.1 or 2x, or an increase, such as 10%";
  const char *suffix;
  double value = read_real (name, text, expected, &suffix);

  if (strcmp (suffix, "%") == 0)
    return 1 + value / 100;
  if (value < 1
      || (*suffix && strcmp (suffix, "\u00d7") != 0
          && strcasecmp (suffix, "x") != 0))
    refuse (name, text, expected);
  return value;
}

const char *
wf_kind_name (unsigned kind)
{
  return kind < WF_FINDING_KINDS
             ? wf_finding_kind_name (kind)
             : wf_transfer_kind_name (kind - WF_FINDING_KINDS);
}

_Static_assert(WF_KINDS_OF_REPORT <= 32, "a set of kinds has 32 bits");

uint32_t
wf_option_kinds (const char *text, unsigned count)
{
  const char *names[WF_KINDS_OF_REPORT + 1] = { NULL };
  char *list = wf_format ("%s", text);
  uint32_t kinds = 0;

  for (unsigned kind = 0; kind < count; kind++)
    names[kind] = wf_kind_name (kind);
  for (char *dash = list; (dash = strchr (dash, '-'));)
    *dash = '_';
  for (char *word = strtok (list, ", "); word; word = strtok (NULL, ", "))
    kinds |= 1u << wf_option_choice ("--fail-on", word, names);
  return kinds ? kinds : wf_option_choice ("--fail-on", text, names);
}

unsigned
wf_option_choice (const char *name, const char *text, const char *const *words)
{
  const char *expected = NULL;

  for (unsigned i = 0; words[i]; i++)
    {
      if (strcasecmp (text, words[i]) == 0)
        return i;
      expected = wf_join (expected, words[i + 1] ? ", " : " or ", words[i]);
    }
  wf_fatal ("%s needs %s, not '%s'", name, expected, text);
}

uint32_t
wf_option_passes (const char *text)
{
  uint32_t set = WF_REWRITES_ALL;
  const char *unknown = text ? wf_parse_passes (text, &set) : NULL;
  char names[WF_REMARK_SIZE];

  wf_list_passes (names);
  if (unknown || !set)
    wf_fatal ("--no-rewrite takes %s, not '%.*s'", names,
              unknown ? (int) strcspn (unknown, ", ") : 0,
              unknown ? unknown : "");
  return set;
}
