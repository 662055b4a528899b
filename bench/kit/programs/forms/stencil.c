/* A seven-point stencil, as three collapsed loops.  */

#include "form.h"

const struct form form = { .twin = "stencil", .dimensions = 3, .words = 2 };

void
step (int n, double *restrict out, const double *x, const double *y)
{
  int row = n + 2, plane = row * row;

  LOOP (collapse (3))
  for (int k = 0; k < n; k++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        {
          int at = (k + 1) * plane + (j + 1) * row + i + 1;

          out[(k * n + j) * n + i] = x[at - plane] + x[at - row] + x[at - 1]
                                     + x[at + 1] + x[at + row] + x[at + plane]
                                     + 2 * x[at];
        }
}

double
wanted (int n, int at, const double *x, const double *y)
{
  const double (*u)[n + 2][n + 2] = (const void *) x;
  int i = at % n + 1, j = at / n % n + 1, k = at / n / n + 1;

  return u[k - 1][j][i] + u[k + 1][j][i] + u[k][j - 1][i] + u[k][j + 1][i]
         + u[k][j][i - 1] + u[k][j][i + 1] + 2 * u[k][j][i];
}
