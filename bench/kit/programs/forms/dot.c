/* A dot product.  */

#include "form.h"

const struct form form
    = { .twin = "dot", .dimensions = 1, .words = 2, .total_count = 1 };

void
step (int n, double *restrict out, const double *x, const double *y)
{
  double total = 0;

  LOOP (reduction (+ : total))
  for (int i = 0; i < n; i++)
    total += x[i] * y[i];
  totals[0] = total;
}

double
wanted (int n, int at, const double *x, const double *y)
{
  double total = 0;

  for (int i = 0; i < n; i++)
    total += x[i] * y[i];
  return total;
}
