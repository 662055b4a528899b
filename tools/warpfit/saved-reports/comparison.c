/* Showing how a run differs from its baseline.  */

#include "warpfit/saved-reports/comparison.h"

#include <math.h>
#include <string.h>

#include "warpfit/render/json.h"
#include "warpfit/render/text.h"
#include "warpfit/saved-reports/labels.h"

/* The totals that are compared.  */

enum total_kind
{
  TOTAL_COST,
  TOTAL_LAUNCHES,
  TOTAL_INSTRUCTIONS,
  TOTAL_SECTORS,
  TOTAL_ATOMICS,
  TOTAL_BYTES_TO_DEVICE,
  TOTAL_BYTES_FROM_DEVICE,
  TOTAL_COPIES,
  TOTAL_COPY_SECONDS,
  TOTAL_LINK_SECONDS,
  TOTAL_STARTUP_SECONDS,
  TOTAL_FINDINGS,
  TOTALS
};

enum total_unit
{
  IN_COST,
  IN_BYTES,
  IN_SECONDS,
  IN_NUMBER
};

static const struct
{
  const char *label, *key;
  enum total_unit unit;
} totals[TOTALS] = {
  [TOTAL_COST] = { "kernels", "cost", IN_COST },
  [TOTAL_LAUNCHES] = { "launches", "launches", IN_NUMBER },
  [TOTAL_INSTRUCTIONS]
  = { "warp instructions", "warp_instructions", IN_NUMBER },
  [TOTAL_SECTORS] = { "memory sectors", "memory_sectors", IN_NUMBER },
  [TOTAL_ATOMICS] = { "atomics", "atomics", IN_NUMBER },
  [TOTAL_BYTES_TO_DEVICE] = { "to device", "bytes_to_device", IN_BYTES },
  [TOTAL_BYTES_FROM_DEVICE] = { "from device", "bytes_from_device", IN_BYTES },
  [TOTAL_COPIES] = { "copies", "copies", IN_NUMBER },
  [TOTAL_COPY_SECONDS] = { "copying", "copy_seconds", IN_SECONDS },
  [TOTAL_LINK_SECONDS] = { "linking", "link_seconds", IN_SECONDS },
  [TOTAL_STARTUP_SECONDS] = { "start-up", "startup_seconds", IN_SECONDS },
  [TOTAL_FINDINGS] = { "findings", "findings", IN_NUMBER },
};

/* Store REPORT's totals in VALUES, with NAN for those that it lacks.  */

static void
find_totals (const struct wf_report *report, enum wf_cost_unit unit,
             double values[TOTALS])
{
  const struct wf_report_transfers *transfers = &report->transfers;
  size_t findings = report->transfer_finding_count;

  /* Some cures save no steps, and show only in the simulator's other counts. */
  values[TOTAL_INSTRUCTIONS] = values[TOTAL_SECTORS] = values[TOTAL_ATOMICS]
      = unit == WF_COST_STEPS ? 0 : NAN;
  for (size_t i = 0; i < report->kernel_count; i++)
    {
      const struct wf_counts *counts = &report->kernels[i].counts;

      values[TOTAL_INSTRUCTIONS] += (double) counts->warp_instructions;
      values[TOTAL_SECTORS] += (double) counts->memory_sectors;
      values[TOTAL_ATOMICS] += (double) counts->atomics;
      findings += report->kernels[i].advice_count;
    }
  values[TOTAL_COST] = wf_kernels_cost (report, unit);
  values[TOTAL_LAUNCHES] = wf_kernels_cost (report, WF_COST_LAUNCHES);
  values[TOTAL_BYTES_TO_DEVICE] = (double) transfers->to_device.bytes;
  values[TOTAL_BYTES_FROM_DEVICE] = (double) transfers->from_device.bytes;
  values[TOTAL_COPIES] = (double) transfers->to_device.count
                         + (double) transfers->from_device.count;
  values[TOTAL_COPY_SECONDS]
      = unit == WF_COST_SECONDS ? wf_transfers_cost (transfers, unit) : NAN;
  values[TOTAL_LINK_SECONDS] = report->link_seconds;
  values[TOTAL_STARTUP_SECONDS] = report->startup_seconds;
  values[TOTAL_FINDINGS] = (double) findings;
}

static const char *
total_text (double value, enum total_unit unit, enum wf_cost_unit cost_unit)
{
  if (unit == IN_BYTES)
    return wf_scaled (value, "B");
  if (unit == IN_NUMBER)
    return wf_format ("%.0f", value);
  return wf_cost_text (value, unit == IN_COST ? cost_unit : WF_COST_SECONDS);
}

/* A large change is easier to read as a factor than as "-99.7%".  */

static const char *
change_text (double before, double after)
{
  double factor = fmax (before, after) / fmin (before, after);

  if (before == after)
    return "same";
  if (before == 0 || after == 0)
    return after == 0 ? "gone" : "new";
  if (factor < 2)
    return wf_format ("%+.1f%%", 100 * (after / before - 1));
  return wf_format ("%.*fx %s", factor < 9.95, factor,
                    after < before ? "less" : "more");
}

static void
print_totals (const struct wf_pairing *pairing)
{
  struct wf_table table = { .alignment = "lrrr" };
  double before[TOTALS], after[TOTALS];

  find_totals (pairing->before, pairing->unit, before);
  find_totals (pairing->after, pairing->unit, after);
  WF_ROW (&table, "Against the baseline", "before", "after", "change");
  for (enum total_kind i
       = pairing->unit == WF_COST_LAUNCHES ? TOTAL_LAUNCHES : TOTAL_COST;
       i < TOTALS; i++)
    if (!isnan (before[i] + after[i])
        && (before[i] + after[i] > 0 || i == TOTAL_FINDINGS))
      WF_ROW (&table, wf_format ("  %s", totals[i].label),
              total_text (before[i], totals[i].unit, pairing->unit),
              total_text (after[i], totals[i].unit, pairing->unit),
              change_text (before[i], after[i]));
  wf_table_print (&table);
}

/* Return such as "; cured: serial, strided" for the kinds of finding that only
   GROUP has, or "" if there are none.  */

static const char *
kinds_text (const char *label, const struct wf_kernel_group *group,
            const struct wf_kernel_group *other)
{
  const char *kinds[WF_MOST_KINDS], *list = NULL;
  size_t count = wf_kinds_only_in (group, other, kinds);

  for (size_t i = 0; i < count; i++)
    list = wf_join (list, ", ", kinds[i]);
  return list ? wf_format ("; %s: %s", label, list) : "";
}

/* A kernel that no longer runs was not cured, as far as we can tell.  */

static const char *
findings_text (const struct wf_kernel_pair *pair)
{
  return wf_format ("%s%s",
                    pair->after.count
                        ? kinds_text ("cured", &pair->before, &pair->after)
                        : "",
                    kinds_text ("new", &pair->after, &pair->before));
}

static void
print_pairs (const struct wf_pairing *pairing, size_t most)
{
  struct wf_table table = { .alignment = "rrrl" };
  size_t changed = 0;

  for (size_t i = 0; i < pairing->count; i++)
    {
      const struct wf_kernel_pair *pair = &pairing->pairs[i];
      const struct wf_kernel_group *old = &pair->before, *new = &pair->after;
      const char *findings = findings_text (pair);

      if (old->cost == new->cost && old->count == new->count && !*findings)
        continue;
      if (!changed)
        WF_ROW (&table, "before", "after", "change", "kernel");
      if (changed++ < most)
        WF_ROW (&table,
                old->count ? wf_cost_text (old->cost, pairing->unit) : NULL,
                new->count ? wf_cost_text (new->cost, pairing->unit) : NULL,
                change_text (old->cost, new->cost),
                wf_format ("%s%s", wf_pair_label (pair), findings));
    }

  if (!changed)
    {
      puts ("No kernel changed.");
      return;
    }
  wf_table_print (&table);
  if (changed > most)
    printf ("%zu more changed by less; --all lists them.\n", changed - most);
  if (changed < pairing->count)
    printf ("%s did not change.\n",
            wf_counted (pairing->count - changed, "kernel"));
}

void
wf_comparison_print (const struct wf_pairing *pairing, size_t most)
{
  print_totals (pairing);
  putchar ('\n');
  print_pairs (pairing, most);
}

static void
set_amount (json_t *object, const char *key, double value, bool seconds)
{
  if (seconds || isnan (value))
    wf_set_real (object, key, value);
  else
    wf_set (object, key,
            json_integer (value < 0x1p63 ? (json_int_t) value : INT64_MAX));
}

static json_t *
totals_json (const struct wf_report *report, enum wf_cost_unit unit)
{
  json_t *object = json_object ();
  double values[TOTALS];

  find_totals (report, unit, values);
  for (enum total_kind i = 0; i < TOTALS; i++)
    set_amount (object, totals[i].key, values[i],
                totals[i].unit == IN_SECONDS
                    || (totals[i].unit == IN_COST && unit == WF_COST_SECONDS));
  return object;
}

static json_t *
group_json (const struct wf_kernel_group *group, enum wf_cost_unit unit)
{
  if (!group->count)
    return json_null ();

  json_t *object = json_object ();
  json_t *names = wf_set (object, "names", json_array ());
  for (size_t i = 0; i < group->count; i++)
    wf_append (names, wf_json_text (group->kernels[i]->name));
  set_amount (object, "launches", (double) group->launches, false);
  set_amount (object, "cost", group->cost, unit == WF_COST_SECONDS);
  return object;
}

static json_t *
kinds_json (const struct wf_kernel_group *group,
            const struct wf_kernel_group *other)
{
  const char *kinds[WF_MOST_KINDS];
  size_t count = wf_kinds_only_in (group, other, kinds);
  json_t *list = json_array ();

  for (size_t i = 0; i < count; i++)
    wf_append (list, wf_json_text (kinds[i]));
  return list;
}

static json_t *
pair_json (const struct wf_kernel_pair *pair, enum wf_cost_unit unit)
{
  const struct wf_report_kernel *kernel = wf_pair_kernel (pair);
  json_t *object = json_object ();

  wf_set_text (object, "name", kernel->name);
  wf_set_text (object, "function", kernel->function);
  wf_set_text (object, "source_file", kernel->source.file);
  wf_set_positive (object, "source_line", kernel->source.line);
  wf_set (object, "before", group_json (&pair->before, unit));
  wf_set (object, "after", group_json (&pair->after, unit));
  wf_set (object, "cured",
          pair->after.count ? kinds_json (&pair->before, &pair->after)
                            : json_array ());
  wf_set (object, "new", kinds_json (&pair->after, &pair->before));
  return object;
}

json_t *
wf_comparison_json (const struct wf_pairing *pairing)
{
  json_t *object = json_object ();

  wf_set_text (object, "unit", wf_cost_unit_name (pairing->unit));
  wf_set (object, "before", totals_json (pairing->before, pairing->unit));
  wf_set (object, "after", totals_json (pairing->after, pairing->unit));

  json_t *kernels = wf_set (object, "kernels", json_array ());
  for (size_t i = 0; i < pairing->count; i++)
    wf_append (kernels, pair_json (&pairing->pairs[i], pairing->unit));
  return object;
}
