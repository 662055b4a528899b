/* A heavy body, which calls libm.  */

#include <math.h>

#include "form.h"

const struct form form = { .twin = "libm", .dimensions = 1, .words = 3 };

void
step (int n, double *restrict out, const double *x, const double *y)
{
  LOOP ()
  for (int i = 0; i < n; i++)
    out[i] = exp (-x[i]) + log (y[i]);
}

double
wanted (int n, int at, const double *x, const double *y)
{
  return exp (-x[at]) + log (y[at]);
}
