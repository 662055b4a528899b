/* Slow OpenMP kernels and their cures.  See cures.h.  */

#include "cures.h"

SUBJECT (bare)
{
#ifdef CURED
#pragma omp target teams distribute parallel for simd
#else
#pragma omp target
#endif
  for (int i = 0; i < n * n; i++)
    b[i] = a[i] + 1;
}

SUBJECT (no_teams)
{
#ifdef CURED
#pragma omp target teams distribute parallel for simd
#else
#pragma omp target parallel for simd
#endif
  for (int i = 0; i < n * n; i++)
    for (int k = 0; k < 40; k++)
      b[i] += a[k];
}

SUBJECT (fixed_grid)
{
#ifdef CURED
#pragma omp target teams distribute parallel for simd
#else
#pragma omp target teams distribute parallel for simd num_teams(1)
#endif
  for (int i = 0; i < n * n; i++)
    for (int k = 0; k < 40; k++)
      b[i] += a[k];
}

SUBJECT (no_parallel)
{
#ifdef CURED
#pragma omp target teams distribute parallel for simd
#else
#pragma omp target teams distribute simd
#endif
  for (int i = 0; i < n * n; i++)
    for (int k = 0; k < n; k++)
      b[i] += a[k];
}

SUBJECT (no_simd)
{
#ifdef CURED
#pragma omp target teams distribute parallel for simd
#else
#pragma omp target teams distribute parallel for
#endif
  for (int i = 0; i < n * n; i++)
    b[i] = a[i] + 1;
}

SUBJECT (collapsed)
{
#ifdef CURED
#pragma omp target teams distribute parallel for
#else
#pragma omp target teams distribute parallel for simd collapse(2)
#endif
  for (int i = 0; i < n; i++)
#ifdef CURED
#pragma omp simd
#endif
    for (int j = 0; j < n; j++)
      b[i * n + j] = a[i * n + j] + 1;
}

SUBJECT (chunked)
{
#ifdef CURED
#pragma omp target teams distribute parallel for schedule(static, 1)
#else
#pragma omp target teams distribute parallel for simd collapse(2)              \
    schedule(static, 1)
#endif
  for (int i = 0; i < n; i++)
#ifdef CURED
#pragma omp simd
#endif
    for (int j = 0; j < n; j++)
      b[i * n + j] = a[i * n + j] + 1;
}

SUBJECT (collapsed_loop)
{
#ifdef CURED
#pragma omp target teams distribute parallel for
#else
#pragma omp target teams loop collapse(2)
#endif
  for (int i = 0; i < n; i++)
#ifdef CURED
#pragma omp simd
#endif
    for (int j = 0; j < n; j++)
      b[i * n + j] = a[i * n + j] + 1;
}

SUBJECT (private_array)
{
#ifdef CURED
  double scratch[SCRATCH];

#pragma omp target teams distribute parallel for simd private(scratch)
#else
#pragma omp target teams distribute parallel for
#endif
  for (int i = 0; i < n * n; i++)
    {
#ifndef CURED
      double scratch[SCRATCH];
#endif

      for (int k = 0; k < SCRATCH; k++)
        scratch[k] = a[i] + k;
      b[i] = scratch[i % SCRATCH];
    }
}

SUBJECT (inner_sum)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    {
      double sum = 0;

#ifdef CURED
#pragma omp simd reduction(+ : sum)
#endif
      for (int j = 0; j < n; j++)
        sum += a[i * n + j];
      b[i] = sum;
    }
}

SUBJECT (rows)
{
#ifdef CURED
#pragma omp target teams distribute parallel for
#else
#pragma omp target teams distribute parallel for simd
#endif
  for (int i = 0; i < n; i++)
#ifdef CURED
#pragma omp simd
#endif
    for (int j = 0; j < n; j++)
      b[i * n + j] = a[i * n + j] + 1;
}

/* This is slow only once it has been re-mapped.  */

SUBJECT (flat_rows)
{
#ifdef CURED
#pragma omp target teams distribute parallel for collapse(2)
#else
#pragma omp target teams distribute parallel for
#endif
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i * n + j] = a[i * n + j] + 1;
}

/* Here neighbouring lanes have neighbouring columns.  */

SUBJECT (columns)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[j * n + i] = a[j * n + i] + 1;
}

SUBJECT (two_sums)
{
  double sum = 0, squares = 0;

#ifdef CURED
#pragma omp target teams distribute parallel for simd reduction(+ : sum)
  for (int i = 0; i < n * n; i++)
    sum += a[i];
#pragma omp target teams distribute parallel for simd reduction(+ : squares)
  for (int i = 0; i < n * n; i++)
    squares += a[i] * a[i];
#else
#pragma omp target teams distribute parallel for simd reduction(+ : sum, squares)
  for (int i = 0; i < n * n; i++)
    {
      sum += a[i];
      squares += a[i] * a[i];
    }
#endif
  reduced = sum + squares;
}

/* This is the same either way, and is slow only without -O.  */

SUBJECT (good_loop)
{
#pragma omp target teams distribute parallel for simd
  for (int i = 0; i < n * n; i++)
    b[i] = a[i] + 1;
}

int
main (void)
{
  RUN (bare);
  RUN (no_teams);
  RUN (fixed_grid);
  RUN (no_parallel);
  RUN (no_simd);
  RUN (collapsed);
  RUN (chunked);
  RUN (collapsed_loop);
  RUN (private_array);
  RUN (inner_sum);
  RUN (rows);
  RUN (flat_rows);
  RUN (columns);
  RUN (two_sums);
  RUN (good_loop);
}
