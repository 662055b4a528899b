/* A team's two 'parallel for' loops, of which the second needs the sum that the
   first makes.  */

#include "form.h"

const struct form form
    = { .twin = "normalize", .dimensions = 2, .words = 2, .by_rows = 1 };

void
step (int n, double *restrict out, const double *x, const double *y)
{
#pragma omp target teams distribute
  for (int j = 0; j < n; j++)
    {
      double total = 0;

#pragma omp parallel for reduction(+ : total)
      for (int i = 0; i < n; i++)
        total += x[j * n + i];
#pragma omp parallel for
      for (int i = 0; i < n; i++)
        out[j * n + i] = x[j * n + i] / total;
    }
}

double
wanted (int n, int at, const double *x, const double *y)
{
  static double total;
  static int row;

  if (at == 0 || at / n != row)
    {
      row = at / n;
      total = 0;
      for (int i = 0; i < n; i++)
        total += x[row * n + i];
    }
  return x[at] / total;
}
