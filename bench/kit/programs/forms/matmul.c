/* A matrix product, as two collapsed loops round a serial one.  The inner
   dimension is short, so that the work does not outgrow the data.  */

#include "form.h"

const struct form form = { .twin = "matmul", .dimensions = 2, .words = 1 };

void
step (int n, double *restrict out, const double *x, const double *y)
{
  int depth = n / 64 + 1;

  LOOP (collapse (2))
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      {
        double total = 0;

#ifdef FORM_acc
#pragma acc loop seq
#endif
        for (int k = 0; k < depth; k++)
          total += x[j * depth + k] * y[k * n + i];
        out[j * n + i] = total;
      }
}

double
wanted (int n, int at, const double *x, const double *y)
{
  int depth = n / 64 + 1;
  double total = 0;

  for (int k = 0; k < depth; k++)
    total += x[at / n * depth + k] * y[k * n + at % n];
  return total;
}
