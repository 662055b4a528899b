/* The forms of loop that are converted.  Each iteration adds to its element, so
   one that is run twice shows.  */

#include "forms.h"

FORM (plain, flat)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    out[i] += in[i] + i;
  return OUT_IS (i, n, in[i] + i);
}

FORM (constant_count, flat)
{
#pragma omp target teams distribute parallel for
  for (unsigned i = 0; i < 300; i++)
    out[i] += n;
  return OUT_IS (i, 300, n);
}

FORM (downwards, flat)
{
#pragma omp target teams distribute parallel for
  for (long i = 3L * n - 1; i >= 0; i -= 3)
    out[i / 3] += i;
  return OUT_IS (i, n, 3 * i + 2);
}

FORM (variable_step, flat)
{
  int step = n % 5 + 6;

#pragma omp target teams distribute parallel for
  for (int i = 0; i < n * step; i += step)
    out[i / step] += i;
  return OUT_IS (i, n, i * step);
}

FORM (narrow_counter, flat)
{
#pragma omp target teams distribute parallel for
  for (short i = 0; i < (short) n; i++)
    out[i] += i;
  return OUT_IS (i, n, i);
}

/* Stepping the index by the size of the grid would overflow it.  */

FORM (near_the_limit, flat)
{
  int first = __INT_MAX__ - 1 - abs (n);

#pragma omp target teams distribute parallel for
  for (int i = first; i < first + n; i++)
    out[i - first] += 1;
  return OUT_IS (i, n, 1);
}

FORM (collapsed, flat)
{
  int rows = n / 9;

#pragma omp target teams distribute parallel for collapse(3)
  for (int i = 1; i <= rows; i++)
    for (int j = 0; j < 3; j++)
      for (int k = n; k < n + 3; k++)
        out[(i - 1) * 9 + j * 3 + k - n] += i + j;
  return OUT_IS (i, rows * 9, i / 9 + 1 + i % 9 / 3);
}

/* GCC's code would walk every later row for each iteration.  */

FORM (collapsed_simd, flat)
{
  int rows = n / 5, width = n > 0 ? 5 : n;

#pragma omp target teams distribute parallel for simd collapse(2)
  for (int i = 0; i < rows; i++)
    for (int j = 2; j < width + 2; j++)
      out[i * width + j - 2] += j;
  return OUT_IS (i, rows * 5, i % 5 + 2);
}

FORM (chunks_of_one, flat)
{
#pragma omp target teams distribute parallel for schedule(static, 1)
  for (int i = 0; i < n; i++)
    out[i] += i;
  return OUT_IS (i, n, i);
}

FORM (chunks_of_four, flat)
{
#pragma omp target teams distribute parallel for schedule(static, 4)
  for (int i = 0; i < n; i++)
    out[i] += i;
  return OUT_IS (i, n, i);
}

FORM (chunks_for_teams, team)
{
#pragma omp target teams distribute parallel for dist_schedule(static, 50)
  for (int i = 0; i < n; i++)
    out[i] += i;
  return OUT_IS (i, n, i);
}

FORM (teams_alone, flat)
{
#pragma omp target teams distribute
  for (int i = 0; i < n; i++)
    out[i] += i;
  return OUT_IS (i, n, i);
}

FORM (thread_limit, flat)
{
#pragma omp target teams distribute parallel for thread_limit(4)
  for (int i = 0; i < n; i++)
    out[i] += i;
  return OUT_IS (i, n, i);
}

FORM (with_simd, team)
{
#pragma omp target teams distribute parallel for simd
  for (int i = 0; i < n; i++)
    out[i] += i;
  return OUT_IS (i, n, i);
}

/* GCC's stack for a lane has room for only 128 bytes.  */

FORM (simd_array, team)
{
  long scratch[24];

#pragma omp target teams distribute parallel for simd private(scratch)
  for (int i = 0; i < n; i++)
    {
      for (int k = 0; k < 24; k++)
        scratch[k] = i + k;
      out[i] += scratch[i % 24];
    }
  return OUT_IS (i, n, i + i % 24);
}

FORM (teams_loop, team)
{
#pragma omp target teams loop
  for (int i = 0; i < n; i++)
    out[i] += i;
  return OUT_IS (i, n, i);
}

FORM (teams_simd, team)
{
#pragma omp target teams distribute simd
  for (int i = 0; i < n; i++)
    out[i] += i;
  return OUT_IS (i, n, i);
}

#pragma omp declare target
__attribute__ ((noipa)) static void
add_one (long *element)
{
  *element += 1;
}

__attribute__ ((noipa)) static long
through_a_frame (int k)
{
  long table[8];

  for (int i = 0; i < 8; i++)
    table[i] = i;
  add_one (&table[k % 8]);
  return table[k % 8];
}
#pragma omp end declare target

/* Outside the inner loop, all the lanes of a warp stand for one thread.  */

FORM (inner_simd, team)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n / 8; i++)
    {
      long sum = 0, row[40];

#pragma omp simd reduction(+ : sum)
      for (int j = 0; j < 40; j++)
        sum += row[j] = i + j;
      out[i] += sum + row[39 - i % 40];
      add_one (&out[i]);
#pragma omp atomic
      out[i] += 2;
    }
  return OUT_IS (i, n / 8, 40 * i + 780 + i + 39 - i % 40 + 3);
}

/* One lane makes the call, and gives its result to the others.  */

FORM (result_before_simd, team)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n / 40; i++)
    {
      long base = through_a_frame (i);

#pragma omp simd
      for (int j = 0; j < 40; j++)
        out[i * 40 + j] += base;
    }
  return OUT_IS (i, n / 40 * 40, i / 40 % 8 + 1);
}

/* A thread's chunk is contiguous, so it may carry an index through it.  */

FORM (running_index, flat)
{
  int next = -1;

#pragma omp target teams distribute parallel for schedule(static)              \
    firstprivate(next)
  for (int i = 0; i < n; i++)
    {
      if (next < 0)
        next = i;
      out[next++] += i;
    }
  return OUT_IS (i, n, i);
}

/* Likewise in memory, which each iteration would have to fill again.  */

FORM (running_array, team)
{
  int state[70] = { 0 };

#pragma omp target teams distribute parallel for schedule(static)              \
    firstprivate(state)
  for (int i = 0; i < n; i++)
    {
      int *next = &state[in[0] + 3];

      if (!*next)
        *next = i + 1;
      out[(*next)++ - 1] += i;
    }
  return OUT_IS (i, n, i);
}

FORM (last_value, flat)
{
  long last = -1;

#pragma omp target teams distribute parallel for lastprivate(last) map(last)
  for (int i = 0; i < n; i++)
    out[i] += last = 2L * i;
  return OUT_IS (i, n, 2 * i) && (n <= 0 || last == 2L * n - 2);
}

FORM (private_array, flat)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    {
      long window[16];

      for (int j = 0; j < 16; j++)
        window[j] = in[i + j];
      out[i] += window[in[i]] + through_a_frame (i);
    }
  return OUT_IS (i, n, in[i + in[i]] + i % 8 + 1);
}

FORM (with_libm, flat)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    out[i] += (long) (1e6 * (sin (1e7 * i) + pow ((double) in[i], 1.5)));
  return OUT_IS (i, n, 1e6 * (sin (1e7 * i) + pow ((double) in[i], 1.5)));
}

FORM (atomics, flat)
{
  int next = 0;
  double bins[7] = { 0 };

#pragma omp target teams distribute parallel for map(next, bins)
  for (int i = 0; i < n; i++)
    {
      int ticket;

#pragma omp atomic capture
      ticket = next++;
      out[ticket] += 1;
#pragma omp atomic
      bins[i % 7] += 0.5;
    }

  int halves = (n + 6) / 7;
  return OUT_IS (i, n, 1) && (n < 0 || 2 * bins[0] == halves);
}

/* It is done even if the loop has no iterations.  */

FORM (store_outside_loop, flat)
{
#pragma omp target teams
  {
    out[0] = 7;
#pragma omp distribute parallel for
    for (int i = 1; i < n; i++)
      out[i] += 7;
  }
  return OUT_IS (i, n > 0 ? n : 1, 7);
}

FORM (store_after_loop, flat)
{
#pragma omp target teams
  {
#pragma omp distribute parallel for
    for (int i = 1; i < n; i++)
      out[i] += 7;
    out[0] = 7;
  }
  return OUT_IS (i, n > 0 ? n : 1, 7);
}

FORM (inner_parallel, team)
{
  int width = n / 6;

#pragma omp target teams distribute
  for (int i = 0; i < 6; i++)
    {
      long sum = 1;

#pragma omp parallel for reduction(+ : sum)
      for (int j = 0; j < width; j++)
        sum += in[j];
      out[i] += sum;
    }
  return OUT_IS (i, 6, 1 + total (width));
}

/* The threads of a team read what the others wrote to its array.  */

FORM (team_array, team)
{
  int width = n > 0 ? n % 200 : 0;

#pragma omp target teams distribute
  for (int i = 0; i < 5; i++)
    {
      long row[200], sum = 0;

#pragma omp parallel
      {
#pragma omp for reduction(+ : sum)
        for (int j = 0; j < width; j++)
          sum += row[j] = in[j];
#pragma omp for nowait
        for (int j = 0; j < width; j++)
          out[i * width + j] += row[width - 1 - j] + sum;
#pragma omp for
        for (int j = 0; j < width; j++)
          out[i * width + j] *= 2;
      }
#pragma omp parallel for simd
      for (int j = 0; j < width; j++)
        out[i * width + j] += row[j];
    }
  return OUT_IS (i, 5 * width,
                 2 * (in[width - 1 - i % width] + total (width))
                     + in[i % width]);
}

/* A clause bounds the private copies, which a program can count.  */

FORM (counted_threads, team)
{
  int copies = 0;

#pragma omp target teams distribute map(copies)
  for (int i = 0; i < 2; i++)
    {
      bool fresh = true;

#pragma omp parallel for num_threads(64) firstprivate(fresh)
      for (int j = 0; j < n; j++)
        {
#pragma omp atomic
          copies += fresh;
          fresh = false;
        }
    }
  return copies <= 2 * 64 && (copies > 0) == (n > 0);
}

FORM (two_loops, team)
{
#pragma omp target teams
  {
#pragma omp distribute parallel for
    for (int i = 0; i < n / 2; i++)
      out[i] += i;
#pragma omp distribute parallel for
    for (int i = n / 2; i < n; i++)
      out[i] += i;
  }
  return OUT_IS (i, n, i);
}
