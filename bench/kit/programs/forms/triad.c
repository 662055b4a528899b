/* Stream triad: the lightest body.  */

#include "form.h"

const struct form form = { .twin = "triad", .dimensions = 1, .words = 3 };

void
step (int n, double *restrict out, const double *x, const double *y)
{
  LOOP ()
  for (int i = 0; i < n; i++)
    out[i] = x[i] + 3 * y[i];
}

double
wanted (int n, int at, const double *x, const double *y)
{
  return x[at] + 3 * y[at];
}
