/* Reading the text that Nsight Compute prints, on its pages "details" and
   "raw", or as copied from its window.  It spells numbers in the user's locale,
   and scales sizes to two decimals of a unit in which K is 1000.  */

#include "readers/log/nsight.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "readers/log/words.h"
#include "warpfit.h"

enum launch_metric
{
  BLOCK_SIZE,
  GRID_SIZE,
  REGISTERS,
  STATIC_SHARED,
  DYNAMIC_SHARED,
  CACHE_PREFERENCE,
  SHARED_CONFIG,
  METRICS
};

static const struct
{
  const char *label, *raw_name;
} metrics[METRICS] = {
  [BLOCK_SIZE] = { .label = "Block Size", .raw_name = "launch__block_size" },
  [GRID_SIZE] = { .label = "Grid Size", .raw_name = "launch__grid_size" },
  [REGISTERS] = { .label = "Registers Per Thread",
                  .raw_name = "launch__registers_per_thread" },
  [STATIC_SHARED] = { .label = "Static Shared Memory Per Block",
                      .raw_name = "launch__shared_mem_per_block_static" },
  [DYNAMIC_SHARED] = { .label = "Dynamic Shared Memory Per Block",
                       .raw_name = "launch__shared_mem_per_block_dynamic" },
  [CACHE_PREFERENCE] = { .label = "Function Cache Configuration",
                         .raw_name = "launch__func_cache_config" },
  [SHARED_CONFIG] = { .label = "Shared Memory Configuration Size",
                      .raw_name = "launch__shared_mem_config_size" },
};

/* Return the first metric that TEXT names, or METRICS.  Set *START and *END to
   the ends of the name.  */

static enum launch_metric
find_metric (const char *text, const char **start, const char **end)
{
  for (enum launch_metric metric = 0; metric < METRICS; metric++)
    for (int raw = 0; raw < 2; raw++)
      {
        const char *name
            = raw ? metrics[metric].raw_name : metrics[metric].label;

        *start = strstr (text, name);
        *end = *start ? *start + strlen (name) : NULL;
        if (*start && **end != '_' && **end != ':' && **end != 's')
          return metric;
      }
  return METRICS;
}

/* Take "(900, 1, 1)" off *TEXT, and store it in SHAPE.  */

static bool
take_shape (const char **text, uint32_t shape[3])
{
  for (int i = 0; i < 3; i++)
    {
      char *end;

      if (wf_match (text, i ? "," : "(") != WF_MATCHES
          || !wf_is_digit (*wf_skip_spaces (*text)))
        return false;

      unsigned long long size = strtoull (*text, &end, 10);
      if (size == 0 || size >= WF_UNSTATED)
        return false;
      shape[i] = (uint32_t) size;
      *text = end;
    }
  return wf_match (text, ")") == WF_MATCHES;
}

/* Return where the "(GRID)x(" of a heading starts in LINE, or null.  */

static const char *
find_shapes (const char *line)
{
  const char *cross = strstr (line, ")x(");
  const char *start
      = cross ? memrchr (line, '(', (size_t) (cross - line)) : NULL;
  const char *p = start;
  uint32_t grid[3];

  return start && take_shape (&p, grid) ? start : NULL;
}

/* Older versions print "NAME, DATE, Context 1, Stream 7".  Return where
   the name ends if LINE is like that, or else null.  */

static const char *
find_date (const char *line)
{
  const char *context = strstr (line, ", Context ");

  if (!context || !wf_is_digit (context[10]))
    return NULL;

  const char *comma = memrchr (line, ',', (size_t) (context - line));
  return comma && context - comma > 3 && context[-3] == ':' ? comma : NULL;
}

const char *
wf_find_nsight_line (const char *line, enum wf_message_kind *kind)
{
  const char *start, *end;

  *kind = WF_MESSAGE_NSIGHT_METRIC;
  if ((strstr (line, " Size") || strstr (line, " Per ")
       || strstr (line, " Cache ") || strstr (line, "launch__"))
      && find_metric (line, &start, &end) != METRICS)
    return start;
  *kind = WF_MESSAGE_NSIGHT_HEADING;
  return find_shapes (line) || find_date (line) ? line : NULL;
}

/* Return what follows the "CC" of a heading whose sizes start at SHAPES, or
   null.  */

static const char *
find_capability (const char *shapes)
{
  const char *p = strstr (shapes, "CC");

  return p ? wf_skip_spaces (p + 2) : NULL;
}

/* Return the cache preference that TEXT names, or WF_UNSTATED.  */

static uint32_t
parse_preference (const char *text)
{
  static const char *const names[] = {
    [WARPFIT_CACHE_NO_PREFERENCE] = "PreferNone",
    [WARPFIT_CACHE_PREFER_SHARED] = "PreferShared",
    [WARPFIT_CACHE_PREFER_L1] = "PreferL1",
    [WARPFIT_CACHE_PREFER_EQUAL] = "PreferEqual",
  };

  for (uint32_t i = 0; i < sizeof names / sizeof *names; i++)
    if (strstr (text, names[i]))
      return i;
  return WF_UNSTATED;
}

bool
wf_continues_nsight_line (enum wf_message_kind kind, const char *text,
                          const char *next)
{
  if (kind == WF_MESSAGE_NSIGHT_METRIC)
    return (!strpbrk (text, "0123456789")
            && parse_preference (text) == WF_UNSTATED)
           || next[strspn (next, "0123456789.,' ")] == '\0';

  const char *shapes = find_shapes (text);
  const char *capability = shapes ? find_capability (shapes) : NULL;
  const char *dot = capability ? strchr (capability, '.') : NULL;
  return shapes && (!dot || !dot[1]);
}

/* A number as it was spelled.  The last mark in it may be a decimal mark or a
   separator of thousands; any other is a separator.  */

struct spelled_number
{
  const char *start, *end;
  uint64_t digits; /* All of them, as one number.  */
  unsigned marks;  /* Points and commas.  */
  unsigned after;  /* Digits after the last of those.  */
  char mark;       /* The last of them.  */
  bool mixed;      /* Another kind of mark came before it.  */
};

/* Return the length of the separator of thousands at P that cannot be a decimal
   mark: a space or an apostrophe, and then just three digits.  Or return 0.  */

static size_t
separator_length (const char *p)
{
  size_t length = *p == ' ' ? 1 : wf_quote_length (p);

  return length && strspn (p + length, "0123456789") == 3 ? length : 0;
}

static bool
parse_spelled_number (const char *p, struct spelled_number *number)
{
  *number = (struct spelled_number){ .start = p };
  while (wf_is_digit (*p) && number->digits < (uint64_t) 1 << 40)
    {
      number->digits = number->digits * 10 + (uint64_t) (*p++ - '0');
      number->after += number->marks > 0;
      if ((*p == '.' || *p == ',') && wf_is_digit (p[1]))
        {
          number->mixed |= number->marks++ > 0 && *p != number->mark;
          number->mark = *p++;
          number->after = 0;
        }
      else if (number->marks == 0 && separator_length (p))
        {
          number->mixed = true;
          p += separator_length (p);
        }
    }
  number->end = p;
  return p > number->start && !wf_is_digit (*p);
}

/* Return the bytes in the unit from START to END, or 1 if it is no multiple. */

static uint64_t
unit_size (const char *start, const char *end)
{
  for (const char *p = start; p + 1 < end; p++)
    {
      uint64_t base = p[1] == 'i' ? 1024 : 1000;

      if ((p[1 + (base == 1024)] | 0x20) != 'b')
        continue;
      if ((*p | 0x20) == 'k')
        return base;
      if (*p == 'M')
        return base * base;
    }
  return 1;
}

/* Return the size that was rounded to DIGITS / SCALE units of UNIT bytes.  Of
   the sizes that round so, take the multiple of the highest power of two, since
   arrays have such sizes: "4.10" Kbyte is 4096 bytes.  */

static uint64_t
unround (uint64_t digits, uint64_t scale, uint64_t unit)
{
  if (digits == 0 || scale >= unit || scale == 1)
    return (digits * unit + scale / 2) / scale;

  uint64_t low = ((2 * digits - 1) * unit + 2 * scale - 1) / (2 * scale);
  uint64_t size = (2 * digits + 1) * unit / (2 * scale);
  while ((size & (size - 1)) >= low)
    size &= size - 1;
  return size;
}

/* Return the value of NUMBER, which counts UNIT bytes or single things, or else
   WF_UNSTATED.  It is on line LINE.  */

static uint32_t
evaluate (struct wf_reader *reader, const struct spelled_number *number,
          uint64_t unit, uint64_t line)
{
  int length = (int) (number->end - number->start);
  bool may_be_thousands = number->after == 3 && *number->start != '0';
  bool ambiguous = may_be_thousands && number->marks == 1 && !number->mixed;

  /* No count has a fraction, and no block has a thousand Kbyte.  */
  bool decimal = ambiguous ? unit > 1 : number->mixed || !may_be_thousands;
  uint64_t scale = 1;
  for (unsigned i = 0; decimal && i < number->after && i < 12; i++)
    scale *= 10;

  uint64_t value = unround (number->digits, scale, unit);
  if (value >= WF_UNSTATED || (unit == 1 && number->digits % scale != 0))
    {
      wf_add_warning (reader,
                      "line %" PRIu64
                      ": '%.*s' is not a possible count, so it was "
                      "left out",
                      line, length, number->start);
      return WF_UNSTATED;
    }
  if (ambiguous && (unit > 1 || number->mark == '.'))
    wf_add_warning (
        reader,
        "line %" PRIu64 ": the '%c' in '%.*s' is ambiguous: it may mark "
        "decimals or thousands, and was read as %s, giving %" PRIu64
        "%s; 'LC_ALL=C ncu --print-units base' prints plain numbers",
        line, number->mark, length, number->start,
        decimal ? "decimals" : "thousands", value, decimal ? " bytes" : "");
  return (uint32_t) value;
}

/* Return the value of the metric whose name ends at TEXT, or WF_UNSTATED.  */

static uint32_t
parse_value (struct wf_reader *reader, const char *text, uint64_t line)
{
  const char *digits = strpbrk (text, "0123456789");
  struct spelled_number number, maximum;

  if (!digits || !parse_spelled_number (digits, &number))
    return WF_UNSTATED;

  /* A summary of launches has a minimum, a maximum and a mean.  */
  if (parse_spelled_number (wf_skip_spaces (number.end), &maximum))
    number = maximum;
  return evaluate (reader, &number, unit_size (text, digits), line);
}

bool
wf_end_nsight_launch (struct wf_nsight *nsight)
{
  struct wf_reader *reader = nsight->reader;
  struct wf_record *record = &nsight->record;
  bool complete = nsight->open && nsight->seen & 1U << REGISTERS;
  char name[32];

  nsight->open = false;
  if (!complete)
    return true;
  if (!record->name)
    {
      int length
          = snprintf (name, sizeof name, "unnamed%u", ++nsight->unnamed_count);

      record->name = wf_keep_name (reader, name, (size_t) length);
      if (!record->name)
        return false;
      wf_add_warning (reader,
                      "a table of Nsight Compute has no heading to name its "
                      "kernel and architecture");
    }
  if (record->registers == WF_UNSTATED || record->static_shared == WF_UNSTATED
      || record->dynamic_shared == WF_UNSTATED)
    wf_add_warning (
        reader,
        "the launch statistics of '%.200s' are cut, so its registers or "
        "shared memory are unknown",
        record->name);
  record->uses_dynamic_shared = record->dynamic_shared != 0;
  return wf_add_record (reader, record, reader->entry_count);
}

static bool
start_launch (struct wf_nsight *nsight)
{
  if (!wf_end_nsight_launch (nsight))
    return false;
  nsight->record = wf_blank_record (WF_IMAGE_LOG, WF_BY_NSIGHT);
  nsight->open = true;
  nsight->seen = 0;
  nsight->heading_length = 0;
  return true;
}

/* Read "(900, 1, 1)x(192, 1, 1), Context 1, Stream 7, Device 0, CC 8.0".  */

static void
parse_launch (const char *text, struct wf_record *record)
{
  const char *capability = find_capability (text);
  uint32_t grid[3], block[3];
  char *end;

  if (take_shape (&text, grid) && wf_match (&text, "x") == WF_MATCHES
      && take_shape (&text, block))
    {
      memcpy (record->launch_grid, grid, sizeof grid);
      memcpy (record->launch_block, block, sizeof block);
    }
  if (!capability)
    return;

  unsigned long major = strtoul (capability, &end, 10);
  if (major > 0 && major < 100 && (*end == '.' || *end == ',')
      && wf_is_digit (end[1]))
    record->arch = (uint32_t) major * 10 + (uint32_t) (end[1] - '0');
}

static bool
take_heading (struct wf_nsight *nsight, const char *line)
{
  const char *shapes = find_shapes (line);
  const char *end = shapes ? shapes : find_date (line);

  if (!end)
    return true;

  size_t length = (size_t) (wf_trim_spaces (line, end) - line);
  if (!start_launch (nsight)
      || !wf_reserve (nsight->reader, &nsight->heading, &nsight->heading_room,
                      length + 1, 1))
    return false;
  *(char *) mempcpy (nsight->heading, line, length) = '\0';
  nsight->heading_length = length;
  nsight->has_heading = true;
  if (shapes)
    parse_launch (shapes, &nsight->record);
  return true;
}

/* Return whether NAME closes a parenthesis that it does not open.  */

static bool
has_lost_its_start (const char *name)
{
  int depth = 0;

  for (; *name && depth >= 0; name++)
    depth += (*name == '(') - (*name == ')');
  return depth < 0;
}

/* Name the launch from its heading.  Only now is the prefix of the heading
   known: it is like the one from PREFIX to END, which a metric has.  */

static bool
name_launch (struct wf_nsight *nsight, const char *prefix, const char *end)
{
  const char *name = wf_skip_prefix (nsight->heading, prefix, end);

  if (*name == '\0')
    return true;
  if (has_lost_its_start (name))
    wf_add_warning (nsight->reader,
                    "the name '%.200s' is cut, as its line is wrapped", name);
  nsight->record.name = wf_keep_name (nsight->reader, name, strlen (name));
  return nsight->record.name;
}

/* Make SIZE the shape of a block or grid.  */

static void
set_shape (uint32_t shape[3], uint32_t size)
{
  if (size == 0 || size == WF_UNSTATED)
    return;
  shape[0] = size;
  shape[1] = shape[2] = 1;
}

static bool
take_metric (struct wf_nsight *nsight, const char *line, const char *text,
             uint64_t number)
{
  struct wf_record *record = &nsight->record;
  const char *start, *rest;
  enum launch_metric metric = find_metric (text, &start, &rest);

  if (metric == METRICS)
    return true;
  if (strncmp (rest, "\",", 2) == 0)
    return nsight->is_csv = true;

  /* A metric that comes again belongs to a launch whose heading is lost.  */
  if ((!nsight->open || nsight->seen & 1U << metric) && !start_launch (nsight))
    return false;
  if (!nsight->seen && nsight->heading_length
      && !name_launch (nsight, line, text))
    return false;
  nsight->seen |= 1U << metric;

  uint32_t *shape
      = metric == BLOCK_SIZE ? record->launch_block : record->launch_grid;
  if (metric <= GRID_SIZE && shape[0] != 0)
    return true;

  uint32_t value = metric == CACHE_PREFERENCE
                       ? parse_preference (rest)
                       : parse_value (nsight->reader, rest, number);
  if (metric == REGISTERS)
    record->registers = value;
  else if (metric == STATIC_SHARED)
    record->static_shared = value;
  else if (metric == DYNAMIC_SHARED)
    record->dynamic_shared = value;
  else if (metric == CACHE_PREFERENCE)
    record->cache_preference = value;
  else if (metric == SHARED_CONFIG)
    record->shared_config = value;
  else
    set_shape (shape, value);
  return true;
}

bool
wf_take_nsight_line (struct wf_nsight *nsight, enum wf_message_kind kind,
                     const char *line, const char *text, uint64_t number)
{
  return kind == WF_MESSAGE_NSIGHT_HEADING
             ? take_heading (nsight, line)
             : take_metric (nsight, line, text, number);
}
