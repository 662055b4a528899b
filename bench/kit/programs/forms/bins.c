/* A private array that cannot be kept in registers, since the data index it. */

#include "form.h"

const struct form form = { .twin = "bins", .dimensions = 1, .words = 2 };

void
step (int n, double *restrict out, const double *x, const double *y)
{
  LOOP ()
  for (int i = 0; i < n; i++)
    {
      double bins[8] = { 0 };

      for (int k = 0; k < 8; k++)
        bins[(int) (8 * x[i + k]) & 7] += x[i + k];
      out[i] = bins[i & 7];
    }
}

double
wanted (int n, int at, const double *x, const double *y)
{
  double total = 0;

  for (int k = at; k < at + 8; k++)
    if ((int) (8 * x[k]) % 8 == at % 8)
      total += x[k];
  return total;
}
