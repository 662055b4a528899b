/* 'teams distribute' over rows, round a 'parallel for' along each.  */

#include "form.h"

const struct form form
    = { .twin = "rows", .dimensions = 2, .words = 2, .by_rows = 1 };

void
step (int n, double *restrict out, const double *x, const double *y)
{
#pragma omp target teams distribute
  for (int j = 0; j < n; j++)
    {
      double scale = y[j];

#pragma omp parallel for
      for (int i = 0; i < n; i++)
        out[j * n + i] = scale * x[j * n + i];
    }
}

double
wanted (int n, int at, const double *x, const double *y)
{
  return y[at / n] * x[at];
}
