/* The part that times a program as warpfit runs it by default, and beside that
   with each of the passes that changed it turned off, and with all of them.  */

#include <string.h>

#include "runner.h"

enum
{
  MOST_ROUNDS = 3,
  MOST_VARIANTS = 8
};

/* A program's first variant is the default, which has no setting.  */

static struct variant
{
  char *setting;
  struct timing timings[MOST_ROUNDS];
  bool broken;
} variants[PROGRAMS][MOST_VARIANTS];

/* Give the variants that follow FIRST their settings.  Pruning changes no
   kernel.  */

static void
add_variants (const struct program *program, struct variant *first)
{
  char passes[sizeof first->timings->passes], *rest = passes;
  struct variant *next = first + 1;

  memcpy (passes, first->timings->passes, sizeof passes);
  for (char *pass;
       (pass = strsep (&rest, ",")) && next < first + MOST_VARIANTS - 2;)
    if (*pass && strcmp (pass, "prune") != 0)
      next++->setting = text_of ("WARPFIT_NO_REWRITE=%s", pass);
  if (next > first + 2)
    next++->setting = text_of ("WARPFIT_REWRITE=0");
  if (program->register_cap)
    next->setting = text_of ("WARPFIT_MAX_REGISTERS=%u", program->register_cap);
}

static void
run_program (const struct program *program, struct variant *first, int round)
{
  for (struct variant *variant = first;
       variant < first + MOST_VARIANTS && (variant == first || variant->setting)
       && !first->broken && time_left ();
       variant++)
    {
      struct trial trial = { .program = program,
                             .plugin = OURS,
                             .settings = { variant->setting },
                             .last = LARGE,
                             .reported = true };

      if (!variant->broken)
        variant->broken = !time_program (&trial, &variant->timings[round]);
      if (variant == first && round == 0)
        add_variants (program, first);
      save ();
    }
}

void
run_variants (void)
{
  for (struct rounds rounds = { .most = MOST_ROUNDS, .least = 1 };
       next_round (&rounds);)
    for (size_t i = 0; i < PROGRAMS; i++)
      if (programs[i].form || programs[i].varied)
        run_program (&programs[i], variants[i], rounds.index);
}

/* Print VARIANT of PROGRAM at SIZE beside its BASE, and return the same.  */

static json_t *
report_variant (FILE *out, const char *program, const struct variant *variant,
                const struct variant *base, enum size size)
{
  unsigned registers = variant->timings->geometry[size].registers;
  double times[MOST_ROUNDS], ratios[MOST_ROUNDS];
  size_t count = 0;

  for (int round = 0; round < MOST_ROUNDS; round++)
    if (variant->timings[round].seconds[size] > 0
        && base->timings[round].seconds[size] > 0)
      {
        times[count] = variant->timings[round].seconds[size];
        ratios[count] = times[count] / base->timings[round].seconds[size];
        count++;
      }
  if (count == 0)
    return NULL;

  double seconds = spread_of (times, count).median;
  struct spread ratio = spread_of (ratios, count);
  say (out, "  %-15s %-5s %-25s %9u %9.1f %6.2f (%.2f-%.2f)", program,
       size_names[size], variant->setting ? variant->setting : "-", registers,
       seconds * 1e6, ratio.median, ratio.low, ratio.high);
  return json_pack ("{ss ss ss? sb sI sI sf sf sf sf}", "program", program,
                    "size", size_names[size], "setting", variant->setting,
                    "simulated", kit.simulated, "rounds", (json_int_t) count,
                    "registers", (json_int_t) registers, "seconds", seconds,
                    "ratio", ratio.median, "ratio_low", ratio.low, "ratio_high",
                    ratio.high);
}

json_t *
report_variants (FILE *out)
{
  json_t *rows = json_array ();

  say (out, "Variants, under warpfit.  The ratio is a row's time over the "
            "default's.");
  say (out, "  %-15s %-5s %-25s %9s %9s %6s %s", "program", "size", "setting",
       "registers", "us", "ratio", "(range)");
  for (int size = LARGE; size >= SMALL; size--)
    for (size_t i = 0; i < PROGRAMS; i++)
      for (size_t j = 0; j < MOST_VARIANTS; j++)
        json_array_append_new (rows, report_variant (out, programs[i].name,
                                                     &variants[i][j],
                                                     variants[i], size));
  return rows;
}
