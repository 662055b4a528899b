/* The tuner's promises, over many seeds of made-up times.  */

#include "model.h"

enum
{
  SEEDS = 40
};

static void
check_conditions (const struct conditions *conditions)
{
  const char *name = conditions->name;
  struct score score = { 0 };

  for (enum curve curve = 0; curve < CURVES; curve++)
    score_curve (curve, conditions, SEEDS, &score);
  printf ("%s: %u runs, %u good by 50, %u good, %u unsteady\n", name,
          score.runs, score.good_by_50, score.good, score.unsteady);

  check (score.unsettled == 0, "%s: every run settles", name);
  check (score.slower == 0, "%s: none settles on slower sizes", name);
  if (conditions->work == STEADY || conditions->work == SHRINKING)
    check (score.good_by_50 >= 0.95 * score.runs,
           "%s: 95%% are within 3%% of the best after 50 launches", name);
  else if (conditions->work == STEP || conditions->work == MULTIGRID)
    check (score.good >= 0.95 * score.runs,
           "%s: 95%% end within 3%% of the best", name);
  else if (conditions->work == ERRATIC)
    check (score.unsteady >= 0.95 * score.runs,
           "%s: 95%% say that the work changes", name);
}

int
main (void)
{
  for (size_t i = 0; i < COUNT (all_conditions); i++)
    check_conditions (&all_conditions[i]);
  return 0;
}
