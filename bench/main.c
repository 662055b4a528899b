/* 'make bench': warpfit against its peers, as tables in Markdown.  It is run in
   the top folder of the build.

   Usage: bench [PART]...  */

#include <stdio.h>
#include <string.h>

#include "bench.h"
#include "kit/child.h"

struct comparison
compare (measure_fn *measure, const void *peer, const void *ours, size_t pairs)
{
  double theirs[pairs], own[pairs], ratios[pairs], extras[pairs];

  /* The first run of each fills the caches.  */
  measure (peer);
  measure (ours);
  for (size_t i = 0; i < pairs; i++)
    {
      if (i % 2)
        own[i] = measure (ours);
      theirs[i] = measure (peer);
      if (i % 2 == 0)
        own[i] = measure (ours);
      ratios[i] = own[i] > 0 ? theirs[i] / own[i] : 0;
      extras[i] = own[i] - theirs[i];
    }
  return (struct comparison){ .peer = spread_of (theirs, pairs).median,
                              .ours = spread_of (own, pairs).median,
                              .ratio = spread_of (ratios, pairs),
                              .extra = spread_of (extras, pairs) };
}

const char *
verdict (bool met)
{
  return met ? "yes" : "NO";
}

char *
form_path (const char *name)
{
  const char *folder = getenv ("BENCH_FORMS");

  return text_of ("%s/%s", folder ?: "bench/kit/built/system/programs/forms",
                  name);
}

void
print_heading (const char *work, const char *peer, const char *ours)
{
  printf ("| %s | %s | %s | Ratio (quartiles) | Target | Met |\n"
          "|---|---|---|---|---|---|\n",
          work, peer, ours);
}

static void
print_figure (double value, const char *unit)
{
  bool tiny = value > 0 && value < 0.001;

  printf (value >= 100 ? " %.0f" : tiny ? " %.5f" : " %.3g", value);
  printf ("%s%s |", *unit ? " " : "", unit);
}

void
print_row (const char *work, const struct comparison *comparison,
           const char *unit, const char *target, bool met)
{
  const struct spread *ratio = &comparison->ratio;

  printf ("| %s |", work);
  print_figure (comparison->peer, unit);
  print_figure (comparison->ours, unit);
  if (ratio->median > 0)
    printf (" %.2f (%.2f-%.2f) |", ratio->median, ratio->lower_quartile,
            ratio->upper_quartile);
  else
    fputs (" - |", stdout);
  if (target)
    printf (" %s | %s |\n", target, verdict (met));
  else
    puts (" - | - |");
  fflush (stdout);
}

void
print_absent (const char *work, const char *why)
{
  printf ("| %s | - | - | - | - | not measured: %s |\n", work, why);
}

static const struct part
{
  const char *name;
  void (*run) (void);
} parts[] = { { "calculator", bench_calculator },
              { "executor", bench_executor },
              { "launches", bench_launches },
              { "loops", bench_loops },
              { "trip-counts", bench_trip_counts },
              { "machine-code", bench_machine_code },
              { "passes", bench_passes },
              { "reports", bench_reports },
              { 0 } };

static const struct part *
find_part (const char *name)
{
  for (const struct part *part = parts; part->name; part++)
    if (strcmp (name, part->name) == 0)
      return part;
  fprintf (stderr, "There is no part called '%s'.  The parts are:", name);
  for (const struct part *part = parts; part->name; part++)
    fprintf (stderr, " %s", part->name);
  putc ('\n', stderr);
  exit (2);
}

int
main (int argc, char **argv)
{
  for (int i = 1; i < argc; i++)
    find_part (argv[i]);
  puts ("A ratio is the first figure over the second.  Times are CPU time.\n");
  for (int i = 1; i < argc; i++)
    find_part (argv[i])->run ();
  for (const struct part *part = parts; argc == 1 && part->name; part++)
    part->run ();
  return 0;
}
