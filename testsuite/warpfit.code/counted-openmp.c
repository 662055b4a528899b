/* OpenMP kernels for counted.exp, and their cures.  See cures.h.  */

#include "cures.h"

#include <stdlib.h>

SUBJECT (teams_only)
{
#ifdef CURED
#pragma omp target teams distribute parallel for simd
#else
#pragma omp target teams
#endif
  for (int i = 0; i < 4 * n; i++)
    b[i] = a[i] + 1;
}

SUBJECT (teams_parallel)
{
#ifdef CURED
#pragma omp target teams distribute parallel for simd
#else
#pragma omp target teams num_teams(2)
#pragma omp parallel for
#endif
  for (int i = 0; i < n * n; i++)
    b[i] = a[i] + 1;
}

SUBJECT (columns)
{
#ifdef CURED
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
#else
#pragma omp target teams distribute parallel for
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
#endif
      b[i * n + j] = a[i * n + j] + 1;
}

SUBJECT (many_rows)
{
  int width = n / 8;

#ifdef CURED
#pragma omp target teams distribute parallel for collapse(2)
#else
#pragma omp target teams distribute parallel for
#endif
  for (int i = 0; i < 8 * n; i++)
    for (int j = 0; j < width; j++)
      b[i * width + j] = a[i * width + j] + 1;
}

SUBJECT (collapsed_order)
{
#pragma omp target teams distribute parallel for collapse(2)
#ifdef CURED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
#else
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
#endif
      b[i * n + j] = a[i * n + j] + 1;
}

/* These four are not re-mapped until they are cured.  */

SUBJECT (many_teams)
{
#ifdef CURED
#pragma omp target teams distribute parallel for
#else
#pragma omp target teams distribute parallel for num_teams(64)
#endif
  for (int i = 0; i < n * n; i++)
    b[i] = a[i] + 1;
}

SUBJECT (few_threads)
{
#ifdef CURED
#pragma omp target teams distribute
#else
#pragma omp target teams distribute thread_limit(4)
#endif
  for (int i = 0; i < n; i++)
#pragma omp parallel for
    for (int j = 0; j < n; j++)
      b[i * n + j] = a[i * n + j] + 1;
}

SUBJECT (dynamic)
{
#ifdef CURED
#pragma omp target teams distribute parallel for
#else
#pragma omp target teams distribute parallel for schedule(dynamic, 64)
#endif
  for (int i = 0; i < n * n; i++)
    b[i] = a[i] + 1;
}

SUBJECT (allocating)
{
#pragma omp target teams distribute parallel for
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
#pragma omp target teams distribute reduction(+ : sum)
#else
#pragma omp target teams distribute firstprivate(sum)
#endif
  for (int i = 0; i < n; i++)
    sum += a[i];
  reduced = sum;
}

/* The rest are the same either way.  The runtime allocates for each team.  */

SUBJECT (good_runtime)
{
#pragma omp target teams distribute parallel for simd num_teams(256)
  for (int i = 0; i < n * n; i++)
    b[i] = a[i] + 1;
}

SUBJECT (good_tiles)
{
#pragma omp target teams distribute parallel for collapse(2)
  for (int top = 0; top < n; top += 32)
    for (int left = 0; left < n; left += 32)
      for (int i = top; i < top + 32; i++)
        for (int j = left; j < left + 32; j++)
          b[i * n + j] = a[j * n + i];
}

SUBJECT (good_start)
{
#pragma omp target
  ;
}

SUBJECT (critical)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
#pragma omp critical
    b[i] = a[i] + 1;
}

int
main (void)
{
  RUN (teams_only);
  RUN (teams_parallel);
  RUN (columns);
  RUN (many_rows);
  RUN (collapsed_order);
  RUN (many_teams);
  RUN (few_threads);
  RUN (dynamic);
  RUN (allocating);
  RUN (lost_sum);
  RUN (good_runtime);
  RUN (good_tiles);
  RUN (good_start);
  RUN (critical);
}
