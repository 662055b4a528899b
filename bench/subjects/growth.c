/* An image of 6 OpenMP kernels with 20 statements each.  MORE_kernels and
   MORE_statements each make ten times as many.  It is read, and never run.  */

#define TEN(text) text text text text text text text text text text
#define ONE(text) text

#ifdef MORE_kernels
#define KERNELS TEN
#else
#define KERNELS ONE
#endif
#ifdef MORE_statements
#define STATEMENTS TEN
#else
#define STATEMENTS ONE
#endif

/* clang-format off */
#define BODY STATEMENTS (TEN (value = value * x[at += n] + i; \
                              if (value > 3) out[at] = value;))

#define PLAIN \
  _Pragma ("omp target teams distribute parallel for") \
  for (int i = 0; i < n; i++) \
    { double value = 1; int at = i; BODY }

#define SUM \
  _Pragma ("omp target teams distribute parallel for reduction(+: total)") \
  for (int i = 0; i < n; i++) \
    { double value = 1; int at = i; BODY total += value; }

#define ROWS \
  _Pragma ("omp target teams distribute") \
  for (int j = 0; j < n; j++) \
    _Pragma ("omp parallel for") \
    for (int i = 0; i < n; i++) \
      { double value = 1; int at = j * n + i; BODY }
/* clang-format on */

double kernels (int n, double *out, const double *x);

double
kernels (int n, double *out, const double *x)
{
  double total = 0;

  KERNELS (PLAIN SUM ROWS PLAIN SUM ROWS)
  return total;
}

int
main (void)
{
  return 0;
}
