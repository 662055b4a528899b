/* A reduction of three variables, each with its own operator.  */

#include "form.h"

const struct form form = { .twin = "extremes",
                           .dimensions = 1,
                           .words = 1,
                           .total_count = 3,
                           .initial = { 0, 9, 0 } };

void
step (int n, double *restrict out, const double *x, const double *y)
{
  double total = 0, low = 9, high = 0;

  LOOP (reduction (+ : total) reduction (min : low) reduction (max : high))
  for (int i = 0; i < n; i++)
    {
      total += x[i];
      low = x[i] < low ? x[i] : low;
      high = x[i] > high ? x[i] : high;
    }
  totals[0] = total;
  totals[1] = low;
  totals[2] = high;
}

double
wanted (int n, int at, const double *x, const double *y)
{
  double value = form.initial[at];

  for (int i = 0; i < n; i++)
    if (at == 0)
      value += x[i];
    else if (at == 1 ? x[i] < value : x[i] > value)
      value = x[i];
  return value;
}
