/* Kernels whose gangs can share a block, and those whose gangs cannot.  The
   argument is the trip count.  */

#include <math.h>
#include <stdlib.h>

#include "expect.h"

enum
{
  GANG, /* The levels, as GCC numbers them.  */
  WORKER,
  MOST = 40000,
  ROW = 40
};

/* GCC has these built in, and the lint's compiler does not.  */

#ifdef __clang__
int __builtin_goacc_parlevel_id (int level);   /* NOLINT */
int __builtin_goacc_parlevel_size (int level); /* NOLINT */
#endif

static int a[MOST], b[MOST];

/* Each of the first N elements must have been given VALUE, once.  */

#define EACH_IS(n, value)                                                      \
  for (int i = 0; i < MOST; i++)                                               \
    {                                                                          \
      EXPECT (a[i] == (i < (n) ? (value) : 0));                                \
      a[i] = 0;                                                                \
    }

CASE
plain (int n)
{
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    a[i] += i + 1;
  EACH_IS (n, i + 1)
}

CASE
wide_and_down (long n)
{
#pragma acc parallel loop gang vector
  for (long i = n - 1; i >= 0; i--)
    a[i] += 3;
  EACH_IS (n, 3)
}

CASE
rows (int n)
{
#pragma acc parallel loop gang
  for (int row = 0; row < n / ROW; row++)
    {
      int sum = 0;

#pragma acc loop vector reduction(+ : sum)
      for (int i = 0; i < ROW; i++)
        sum += i;
#pragma acc loop vector
      for (int i = 0; i < ROW; i++)
        a[row * ROW + i] += sum;
    }
  EACH_IS (n / ROW * ROW, ROW * (ROW - 1) / 2)
}

/* The gangs are as many as were asked for, and have one worker.  */

CASE given_gangs (int n){
#pragma acc parallel num_gangs(n / 32 + 1)
  { a[__builtin_goacc_parlevel_id (GANG)]
    += __builtin_goacc_parlevel_size (GANG)
       + __builtin_goacc_parlevel_id (WORKER)
       + __builtin_goacc_parlevel_size (WORKER);
#pragma acc loop gang
for (int i = 0; i < n / 32; i++)
  b[i] = i;
}
EACH_IS (n / 32 + 1, n / 32 + 2)
}

CASE
constant_gangs (int n)
{
  int count = 0;

#pragma acc parallel num_gangs(1001) reduction(+ : count)
  {
    count++;
#pragma acc loop gang vector
    for (int i = 0; i < n; i++)
      a[i] += 1;
  }
  EXPECT (count == 1001);
  EACH_IS (n, 1)
}

CASE
long_runs (int n)
{
#pragma acc parallel loop num_gangs(n / 64 + 1)
  for (int i = 0; i < n; i++)
    a[i] += 1;
  EACH_IS (n, 1)
}

CASE
unknown_count (int n)
{
#pragma acc data copyin(n)
#pragma acc parallel loop present(n)
  for (int i = 0; i < n; i++)
    a[i] += 1;
  EACH_IS (n, 1)
}

#pragma acc routine vector
static __attribute__ ((noinline)) void
fill_row (int *row, int value)
{
#pragma acc loop vector
  for (int i = 0; i < ROW; i++)
    row[i] += value;
}

CASE
vector_routine (int n)
{
#pragma acc parallel loop gang
  for (int row = 0; row < n / ROW; row++)
    fill_row (a + row * ROW, row);
  EACH_IS (n / ROW * ROW, i / ROW)
}

CASE
mathematics (int n)
{
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    a[i] = (int) (exp (log (i + 1.0)) + pow (2, i % 9) + 0.5);
  EACH_IS (n, i + 1 + (1 << i % 9))
}

CASE
counts_gangs (int n)
{
  int count = 0;

#pragma acc parallel num_gangs(n / 32 + 1) reduction(+ : count)
  {
    count++;
#pragma acc loop gang vector
    for (int i = 0; i < n; i++)
      b[i] = i;
  }
  EXPECT (count == n / 32 + 1);
}

/* A gang sees its own update, so that cannot wait for the others'.  */

CASE
reads_own_update (int n)
{
  double total = 0;

#pragma acc parallel num_gangs(n / 32 + 1) copy(total)
  {
    int gang = __builtin_goacc_parlevel_id (GANG);
    double seen;

#pragma acc loop gang
    for (int i = 0; i < n / 32; i++)
      b[i] = i;
#pragma acc atomic update
    total += 1;
#pragma acc atomic read
    seen = total;
    a[gang] = seen >= 1;
  }
  EACH_IS (n / 32 + 1, 1)
}

/* The last gang waits for the updates of the others, some in its own block.  */

CASE
waits_for_updates (int n)
{
  int gangs = n / 32 + 1;
  double total = 0;

#pragma acc parallel num_gangs(gangs) copy(total)
  {
    int gang = 0;
    double seen;

#pragma acc loop gang
    for (int i = 0; i < gangs; i++)
      gang = i;
    if (gang == gangs - 1)
      {
        do
          {
#pragma acc atomic read
            seen = total;
          }
        while (seen < gang);
        a[0] = (int) seen;
      }
    else
      {
#pragma acc atomic update
        total += 1;
      }
  }
  EXPECT ((int) total == gangs - 1);
  EACH_IS (1, gangs - 1)
}

/* Any number replaces a NaN, even the one that a reduction starts from.  */

CASE
from_nan (int n)
{
  double least = NAN, most = NAN, each = INFINITY;

#pragma acc parallel loop reduction(min : least) reduction(max : most)
  for (int i = 0; i < n + 1; i++)
    {
      least = fmin (least, each);
      most = fmax (most, -each);
    }
  EXPECT (least == INFINITY && most == -INFINITY);
}

static float each_gang[MOST];

CASE
updates_own_variable (int n)
{
#pragma acc parallel num_gangs(n / 32 + 1)
  {
    int gang = __builtin_goacc_parlevel_id (GANG);

#pragma acc loop gang
    for (int i = 0; i < n / 32; i++)
      b[i] = i;
#pragma acc atomic update
    each_gang[gang] += 1;
  }
  for (int i = 0; i < MOST; i++)
    EXPECT (each_gang[i] == (float) (i <= n / 32));
}

CASE
some_gangs_update (int n)
{
  double total = 0;

#pragma acc parallel num_gangs(n / 32 + 1) copy(total)
  {
    int gang = __builtin_goacc_parlevel_id (GANG);

#pragma acc loop gang
    for (int i = 0; i < n / 32; i++)
      b[i] = i;
    if (gang % 4 == 1)
      {
#pragma acc atomic update
        total += 1;
      }
  }
  EXPECT ((int) total == (n / 32 + 3) / 4);
}

CASE
gang_private (int n)
{
#pragma acc parallel loop gang
  for (int row = 0; row < n / ROW; row++)
    {
      int own[ROW];

#pragma acc loop vector
      for (int i = 0; i < ROW; i++)
        own[i] = row;
#pragma acc loop vector
      for (int i = 0; i < ROW; i++)
        a[row * ROW + i] += own[ROW - 1 - i];
    }
  EACH_IS (n / ROW * ROW, i / ROW)
}

#pragma acc routine seq
static __attribute__ ((noinline)) int
gang_number (void)
{
  return __builtin_goacc_parlevel_id (GANG);
}

CASE
number_in_callee (int n)
{
#pragma acc parallel loop num_gangs(n / 32 + 1)
  for (int i = 0; i < n; i++)
    a[i] = gang_number ();
  EACH_IS (n, i / 32)
}

CASE
heap (int n)
{
#pragma acc parallel loop gang
  for (int i = 0; i < n / ROW; i++)
    {
      int *volatile p = malloc (sizeof *p);

      *p = i;
      a[i] = *p;
      free (p);
    }
  EACH_IS (n / ROW, i)
}

CASE dear_start (int n){
#pragma acc parallel
  { unsigned seed = 1;

#pragma acc loop seq
for (int i = 0; i < n % 50 + 3; i++)
  seed = seed * seed + 2;
#pragma acc loop gang vector
for (int i = 0; i < n; i++)
  a[i] += (int) (seed & 1);
}
EACH_IS (n, 1)
}

CASE
workers (int n)
{
#pragma acc parallel loop gang worker vector
  for (int i = 0; i < n; i++)
    a[i] += 1;
  EACH_IS (n, 1)
}

int
main (int argc, char **argv)
{
  static void (*const cases[]) (int) = { plain,
                                         rows,
                                         given_gangs,
                                         constant_gangs,
                                         long_runs,
                                         unknown_count,
                                         vector_routine,
                                         reads_own_update,
                                         waits_for_updates,
                                         from_nan,
                                         updates_own_variable,
                                         some_gangs_update,
                                         gang_private,
                                         number_in_callee,
                                         heap,
                                         dear_start,
                                         workers,
                                         counts_gangs,
                                         mathematics };
  int n = argc > 1 ? (int) strtol (argv[1], NULL, 10) : 0;

  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    cases[i](n);
  wide_and_down (n);
  return verdict ();
}
