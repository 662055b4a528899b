/* The kernels of an earlier 'check --json' or 'plan --json', and which of
   today's each one is.  */

#include "warpfit/assess/baseline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/map.h"
#include "warpfit/assess/stems.h"
#include "warpfit/command.h"
#include "warpfit/json-file.h"
#include "warpfit/render/json.h"

static _Noreturn void
refuse (const char *path)
{
  wf_fatal ("the baseline %s is not a result of 'warpfit check --json' or "
            "'warpfit plan --json'",
            path);
}

static uint32_t
figure_of (const json_t *object, const char *key)
{
  const json_t *value = json_object_get (object, key);

  return json_is_integer (value) ? (uint32_t) json_integer_value (value)
                                 : WF_UNSTATED;
}

/* Return a lasting copy of the string VALUE, or null if it is no string.  */

static const char *
copy_of (const json_t *value)
{
  return json_is_string (value) ? wf_format ("%s", json_string_value (value))
                                : NULL;
}

static bool
has_text (const json_t *object, const char *key, const char *text)
{
  const char *value = json_string_value (json_object_get (object, key));

  return value && strcmp (value, text) == 0;
}

/* Read KERNEL, which is for DEVICE unless it names its own.  */

static struct wf_baseline_entry
read_entry (const json_t *kernel, const char *device)
{
  const json_t *occupancy = json_object_get (kernel, "occupancy");
  const json_t *advice = json_object_get (kernel, "advice");
  const char *own_device = copy_of (json_object_get (kernel, "device"));
  struct wf_baseline_entry entry = {
    .name = copy_of (json_object_get (kernel, "name")),
    .file = copy_of (json_object_get (kernel, "file")),
    .source_file = copy_of (json_object_get (kernel, "source_file")),
    .device = own_device ? own_device : device,
    .occupancy
    = json_is_number (occupancy) ? json_number_value (occupancy) : NAN,
    .registers = figure_of (kernel, "registers"),
    .static_shared = figure_of (kernel, "static_shared"),
    .dynamic_shared = figure_of (kernel, "dynamic_shared"),
    .threads = figure_of (kernel, "threads"),
  };

  for (size_t i = 0; i < json_array_size (advice); i++)
    entry.serial |= has_text (json_array_get (advice, i), "kind",
                              wf_finding_kind_name (WF_FINDING_SERIAL));
  return entry;
}

struct wf_baseline
wf_baseline_read (const char *path)
{
  json_t *result = wf_json_load ("baseline", path);
  json_t *kernels = json_object_get (result, "kernels");
  json_int_t version = json_integer_value (json_object_get (result, "version"));
  const char *device
      = copy_of (json_object_get (json_object_get (result, "device"), "name"));

  if (version > WF_JSON_VERSION)
    wf_fatal ("the baseline %s is from a newer warpfit", path);
  if (version < 1 || !json_is_array (kernels))
    refuse (path);

  struct wf_baseline baseline
      = { .path = path,
          .entries
          = wf_alloc (json_array_size (kernels), sizeof *baseline.entries) };
  for (size_t i = 0; i < json_array_size (kernels); i++)
    {
      json_t *kernel = json_array_get (kernels, i);
      json_t *occupancy = json_object_get (kernel, "occupancy");

      if (!json_is_number (occupancy) && !json_is_null (occupancy))
        refuse (path);
      if (json_is_string (json_object_get (kernel, "name")))
        baseline.entries[baseline.count++] = read_entry (kernel, device);
    }
  json_decref (result);
  return baseline;
}

struct wf_baseline
wf_baseline_for (const struct wf_baseline *baseline, const char *device)
{
  struct wf_baseline part
      = { .path = baseline->path,
          .entries = wf_alloc (baseline->count, sizeof *part.entries) };

  for (size_t i = 0; i < baseline->count; i++)
    if (!baseline->entries[i].device
        || strcmp (baseline->entries[i].device, device) == 0)
      part.entries[part.count++] = baseline->entries[i];
  return part;
}

/* Pairing.  Each round pairs the kernels that agree in what it asks for, and
   the next asks for less.  Whole names come before names without their hashes.
   Among kernels of one name, those from the same file pair first, and then
   those with the same figures.  */

enum name_match
{
  WHOLE_NAME,
  STEM_AND_UNIT,
  STEM,
  NAME_MATCHES
};

struct pairing_round
{
  enum name_match name;
  bool same_files, same_figures;
};

/* The kernels of one build that have no partner yet.  One that is paired in the
   present round becomes null.  */

struct unpaired
{
  const struct wf_baseline_entry **each;
  size_t count;
};

static const char *
key_of (const struct wf_baseline_entry *entry, struct pairing_round round)
{
  const char *key
      = round.name == WHOLE_NAME
            ? entry->name
            : wf_name_stem (entry->name, round.name == STEM_AND_UNIT);

  if (round.same_files)
    key = wf_format ("%s\n%s\n%s", key, entry->file ? entry->file : "",
                     entry->source_file ? entry->source_file : "");
  if (round.same_figures)
    key = wf_format ("%s\n%u %u %u %d", key, entry->registers,
                     entry->static_shared, entry->threads, entry->serial);
  return key;
}

static int
by_occupancy (const void *left, const void *right)
{
  const struct wf_baseline_entry *const *a = left, *const *b = right;
  double first = fmax ((*a)->occupancy, 0), second = fmax ((*b)->occupancy, 0);

  if (first != second)
    return first > second ? -1 : 1;
  return (*a > *b) - (*a < *b);
}

/* Kernels that nothing tells apart pair off from the highest occupancy down,
   which shows a loss only if every other way would too.  */

static struct unpaired
list_by_occupancy (const struct wf_baseline_entry *entries, size_t count)
{
  struct unpaired list = { wf_alloc (count, sizeof (void *)), count };

  for (size_t i = 0; i < count; i++)
    list.each[i] = &entries[i];
  qsort (list.each, count, sizeof (void *), by_occupancy);
  return list;
}

static void
drop_paired (struct unpaired *list)
{
  size_t kept = 0;

  for (size_t i = 0; i < list->count; i++)
    if (list->each[i])
      list->each[kept++] = list->each[i];
  list->count = kept;
}

struct pairing
{
  struct unpaired before, now;
  const struct wf_baseline_entry *todays;    /* One for each verdict.  */
  const struct wf_baseline_entry **partners; /* Likewise.  */
};

static void
pair_round (struct pairing *pairing, struct pairing_round round)
{
  struct unpaired *before = &pairing->before, *now = &pairing->now;
  const void *mark = wf_mark ();

  /* For each key, a chain of places in BEFORE, which UINT32_MAX ends.  */
  struct wf_map first = { 0 };
  uint32_t *next = wf_alloc (before->count, sizeof *next);

  for (size_t i = before->count; i-- > 0;)
    {
      const char *key = key_of (before->each[i], round);
      const struct wf_slot *slot = wf_map_find (&first, key, strlen (key));

      next[i] = slot ? slot->value : UINT32_MAX;
      if (!wf_map_set (&first, key, strlen (key), (uint32_t) i))
        wf_fatal ("out of memory");
    }
  for (size_t i = 0; i < now->count; i++)
    {
      const char *key = key_of (now->each[i], round);
      struct wf_slot *slot = wf_map_find (&first, key, strlen (key));
      if (!slot || slot->value == UINT32_MAX)
        continue;

      uint32_t place = slot->value;
      pairing->partners[now->each[i] - pairing->todays] = before->each[place];
      now->each[i] = before->each[place] = NULL;
      slot->value = next[place];
    }
  wf_map_clear (&first);
  wf_release (mark);
  drop_paired (before);
  drop_paired (now);
}

/* Return TEXT as a baseline would spell it.  */

static const char *
as_in_json (const char *text)
{
  json_t *value = wf_json_text (text);
  const char *spelled = copy_of (value);

  json_decref (value);
  return spelled;
}

static struct wf_baseline_entry
entry_of (const struct wf_verdict *verdict, bool serial)
{
  bool launches = verdict->outcome == WF_LAUNCHES;

  return (struct wf_baseline_entry){
    .name = as_in_json (verdict->record.name),
    .file = as_in_json (verdict->choice.file),
    .source_file = as_in_json (verdict->record.source_file),
    .occupancy = launches ? verdict->at.occupancy : 0,
    .registers = verdict->record.registers,
    .static_shared = verdict->record.static_shared,
    .threads = launches ? verdict->threads : WF_UNSTATED,
    .serial = serial,
  };
}

const struct wf_baseline_entry **
wf_baseline_pair (const struct wf_baseline *baseline,
                  const struct wf_verdict *verdicts, const bool *serial,
                  size_t count)
{
  struct wf_baseline_entry *todays = wf_alloc (count, sizeof *todays);

  for (size_t i = 0; i < count; i++)
    todays[i] = entry_of (&verdicts[i], serial[i]);

  struct pairing pairing
      = { .before = list_by_occupancy (baseline->entries, baseline->count),
          .now = list_by_occupancy (todays, count),
          .todays = todays,
          .partners = wf_alloc (count, sizeof (void *)) };
  for (enum name_match name = 0; name < NAME_MATCHES; name++)
    for (int files = 1; files >= 0; files--)
      for (int figures = 1; figures >= 0; figures--)
        pair_round (&pairing, (struct pairing_round){ name, files, figures });
  return pairing.partners;
}
