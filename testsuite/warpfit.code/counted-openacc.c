/* OpenACC kernels for counted.exp, and their cures.  See cures.h.  */

#include "cures.h"

#include <stdlib.h>

SUBJECT (rows)
{
#ifdef CURED
#pragma acc parallel loop gang worker vector collapse(2)                       \
    present(a[:SIZE], b[:SIZE])
#else
#pragma acc parallel loop present(a[:SIZE], b[:SIZE])
#endif
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i * n + j] = a[i * n + j] + 1;
}

SUBJECT (columns)
{
#ifdef CURED
#pragma acc parallel loop gang worker vector collapse(2)                       \
    present(a[:SIZE], b[:SIZE])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
#else
#pragma acc parallel loop present(a[:SIZE], b[:SIZE])
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
#endif
      b[i * n + j] = a[i * n + j] + 1;
}

SUBJECT (planes)
{
#ifdef CURED
#pragma acc parallel loop gang worker vector collapse(3)                       \
    present(a[:SIZE], b[:SIZE])
#else
#pragma acc parallel loop gang worker vector collapse(2)                       \
    present(a[:SIZE], b[:SIZE])
#endif
  for (int k = 0; k < 16; k++)
    for (int i = 0; i < 16; i++)
      for (int j = 0; j < n; j++)
        b[(k * 16 + i) * n + j] = a[(k * 16 + i) * n + j] + 1;
}

SUBJECT (total)
{
  double sum = 0;

#ifdef CURED
#pragma acc parallel loop gang worker vector collapse(2) reduction(+ : sum)    \
    present(a[:SIZE])
#else
#pragma acc parallel loop gang worker vector reduction(+ : sum) present(a[:SIZE])
#endif
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      sum += a[i * n + j];
  reduced = sum;
}

/* Only the run knows the strides, as of Fortran's assumed-shape arrays.  */

static volatile int unit = 1;

SUBJECT (hidden_order)
{
  int step = unit;

#pragma acc parallel loop present(a[:SIZE], b[:SIZE])
#ifdef CURED
  for (int i = 0; i < n; i++)
#pragma acc loop
    for (int j = 0; j < n; j++)
#else
  for (int j = 0; j < n; j++)
#pragma acc loop
    for (int i = 0; i < n; i++)
#endif
      b[i * n + j * step] = a[i * n + j * step] + 1;
}

#pragma acc routine(calloc) seq
#pragma acc routine(free) seq

SUBJECT (allocating)
{
#pragma acc parallel loop gang worker vector present(a[:SIZE], b[:SIZE])
  for (int i = 0; i < n; i++)
    {
#ifdef CURED
      double scratch[SCRATCH] = { 0 };
#else
      double *scratch = calloc (SCRATCH, sizeof *scratch);
#endif

      scratch[i % SCRATCH] = a[i];
      b[i] = scratch[i / 2 % SCRATCH];
#ifndef CURED
      free (scratch);
#endif
    }
}

SUBJECT (lost_sum)
{
  double sum = 0;

#ifdef CURED
#pragma acc parallel loop gang worker vector reduction(+ : sum) present(a[:SIZE])
#else
#pragma acc parallel loop gang worker vector present(a[:SIZE])
#endif
  for (int i = 0; i < n; i++)
    sum += a[i];
  reduced = sum;
}

/* The rest are the same either way.  */

SUBJECT (good_column_sums)
{
#pragma acc parallel loop gang worker vector present(a[:SIZE], b[:SIZE])
  for (int j = 0; j < n; j++)
    {
      double sum = 0;

      for (int i = 0; i < n; i++)
        sum += a[i * n + j];
      b[j] = sum;
    }
}

SUBJECT (good_edge)
{
#pragma acc parallel loop gang worker vector present(a[:SIZE], b[:SIZE])
  for (int i = 0; i < n; i++)
    b[i * n] = a[i * n + 1];
}

SUBJECT (good_gather)
{
#pragma acc parallel loop gang worker vector present(a[:SIZE], b[:SIZE])
  for (unsigned i = 0; i < SIZE; i++)
    b[i] = a[i * i * 37 % SIZE] + a[i * i * 41 % SIZE] + a[i * i * 43 % SIZE]
           + n;
}

SUBJECT (good_search)
{
#pragma acc parallel loop gang worker vector present(a[:SIZE], b[:SIZE])
  for (int i = 0; i < n * n; i++)
    if (a[i] < 0)
      b[0] = 1;
}

SUBJECT (good_start)
{
#pragma acc parallel
  ;
}

int
main (void)
{
  RUN (rows);
  RUN (columns);
  RUN (planes);
  RUN (total);
  RUN (hidden_order);
  RUN (allocating);
  RUN (lost_sum);
  RUN (good_column_sums);
  RUN (good_edge);
  RUN (good_gather);
  RUN (good_search);
  RUN (good_start);
}
