/* The loop forms.  Each is one kernel, with a twin in twins.cu, and is linked
   with form.c.  The suffix of a program's name says which directive it has.  */

#ifndef KIT_FORM_H
#define KIT_FORM_H

#define PRAGMA(...) _Pragma (#__VA_ARGS__)

/* clang-format off */
#if defined FORM_acc
#define LOOP(...) PRAGMA (acc parallel loop __VA_ARGS__ \
                          present (out[0:outputs], x[0:inputs], y[0:inputs]))
#elif defined FORM_simd
#define LOOP(...) PRAGMA (omp target teams distribute parallel for simd __VA_ARGS__)
#elif defined FORM_loop
#define LOOP(...) PRAGMA (omp target teams loop __VA_ARGS__)
#else
#define LOOP(...) PRAGMA (omp target teams distribute parallel for __VA_ARGS__)
#endif
/* clang-format on */

enum
{
  MOST_TOTALS = 3
};

/* Each form defines this, step and wanted.  */

extern const struct form
{
  const char *twin;
  int dimensions; /* It makes N to this power of iterations.  */
  int words;      /* The doubles that each must move through memory.  */
  int by_rows;    /* A team, or a block of the twin, takes a row.  */

  /* A reduction stores TOTALS in place of OUT.  Its twin is given the INITIAL
     values in OUT.  */
  int total_count;
  double initial[MOST_TOTALS];
} form;

/* The arrays are on the device.  X and Y have room for a margin of one cell,
   and 8 elements more.  */

extern int inputs, outputs;
extern double totals[MOST_TOTALS];

void step (int n, double *restrict out, const double *x, const double *y);

/* Return result AT, as the host works it out.  The first call is for 0, and
   later ones go upwards.  */

double wanted (int n, int at, const double *x, const double *y);

#endif
