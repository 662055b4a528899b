/* An OpenACC program that knows nothing of warpfit.  Its kernel keeps many
   values in registers, and its num_workers was chosen for a lighter one.  */

#include <stdio.h>
#include <stdlib.h>

enum
{
  CELLS = 16384,
  SPECIES = 48
};

static double mass[CELLS];

/* Each species gives a quarter of itself to the next, so none is lost.  */

static void
relax (int workers, int steps)
{
#pragma acc parallel loop gang worker vector num_workers(workers) present(mass)
  for (int cell = 0; cell < CELLS; cell++)
    {
      double amount[SPECIES], total = 0;

#pragma GCC unroll 48
      for (int k = 0; k < SPECIES; k++)
        amount[k] = mass[cell] * (2 * k + 1) / (SPECIES * SPECIES);
      for (int step = 0; step < steps; step++)
        {
#pragma GCC unroll 48
          for (int k = 1; k < SPECIES; k++)
            {
              amount[k] += amount[k - 1] / 4;
              amount[k - 1] -= amount[k - 1] / 4;
            }
        }
#pragma GCC unroll 48
      for (int k = 0; k < SPECIES; k++)
        total += amount[k];
      mass[cell] = total;
    }
}

static void
fill (void)
{
#pragma acc parallel loop present(mass)
  for (int cell = 0; cell < CELLS; cell++)
    mass[cell] = 1;
}

int
main (int argc, char **argv)
{
  int workers = argc > 1 ? (int) strtol (argv[1], NULL, 10) : 32;
  double total = 0;

#pragma acc data copyout(mass)
  {
    fill ();
    for (int steps = 1; steps <= 10; steps++)
      relax (workers, steps);
  }
  for (int cell = 0; cell < CELLS; cell++)
    total += mass[cell];
  printf ("mass %.0f of %d\n", total, CELLS);
  return total < CELLS - 0.5 || total > CELLS + 0.5;
}
