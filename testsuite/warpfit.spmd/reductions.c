/* Reductions with each operator and size, alone and together.  Each is compared
   with the same loop on the host.  */

#include <complex.h>

#include "forms.h"

#define PRAGMA(text) _Pragma (#text)

/* UPDATE changes R with X, which is from 1 to 7.  */

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define REDUCE(directive, type, operator, start, update)                       \
  type r = (start), expected;                                                  \
  for (int i = 0; i < n; i++)                                                  \
    {                                                                          \
      long x = in[i];                                                          \
      update;                                                                  \
    }                                                                          \
  expected = r;                                                                \
  r = (start);                                                                 \
  PRAGMA (omp target teams distribute directive reduction (operator: r))       \
  for (int i = 0; i < n; i++)                                                  \
    {                                                                          \
      long x = in[i];                                                          \
      update;                                                                  \
    }                                                                          \
  return r == expected
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
FORM (int_sum, flat) { REDUCE (parallel for, int, +, 5, r += (int) x); }
FORM (double_sum, flat) { REDUCE (parallel for, double, +, 5, r += 0.5 * (double) x); }
FORM (float_sum, flat) { REDUCE (parallel for, float, -, 5, r -= (float) x); }
FORM (tiny_sum, flat) { REDUCE (parallel for, float, +, 0, r += (float) x * 0x1p-145f); }
FORM (byte_sum, flat) { REDUCE (parallel for, unsigned char, +, 5, r += x); }
FORM (complex_sum, flat) { REDUCE (parallel for, double complex, +, 1, r += x * I + 2); }
FORM (long_product, flat) { REDUCE (parallel for, unsigned long, *, 3, r *= x | 1); }
FORM (double_product, flat) { REDUCE (parallel for, double, *, 3, r *= x == 1 ? 2 : 1); }
FORM (int_minimum, flat) { REDUCE (parallel for, int, min, 0, r = 3 - x - i < r ? (int) (3 - x - i) : r); }
FORM (long_maximum, flat) { REDUCE (parallel for, unsigned long, max, 2, r = x << 61 > r ? x << 61 : r); }
FORM (short_maximum, flat) { REDUCE (parallel for, short, max, -9, r = x - 8 > r ? (short) (x - 8) : r); }
FORM (byte_minimum, flat) { REDUCE (parallel for, signed char, min, 9, r = 3 - x < r ? (signed char) (3 - x) : r); }
FORM (double_maximum, flat) { REDUCE (parallel for, double, max, -50, r = fmax (r, (double) -x)); }
FORM (float_minimum, flat) { REDUCE (parallel for, float, min, 50, r = x < r ? (float) x : r); }
FORM (bitwise_and, flat) { REDUCE (parallel for, long, &, -1, r &= ~(1L << (x + 30))); }
FORM (bitwise_or, flat) { REDUCE (parallel for, int, |, 1, r |= 1 << x); }
FORM (bitwise_xor, flat) { REDUCE (parallel for, unsigned short, ^, 1, r ^= x * i); }
FORM (all_true, flat) { REDUCE (parallel for, int, &&, 1, r = r && x); }
FORM (one_false, flat) { REDUCE (parallel for, char, &&, 1, r = r && i != 70 * x); }
FORM (one_true, flat) { REDUCE (parallel for, long, ||, 0, r = r || i == 70 * x); }
FORM (real_truth, flat) { REDUCE (parallel for, double, &&, 1, r = r && x); }
FORM (teams_sum, flat) { REDUCE (, double, +, 5, r += (double) x); }
FORM (simd_sum, team) { REDUCE (parallel for simd, double, +, 5, r += (double) x); }
FORM (simd_maximum, team) { REDUCE (parallel for simd, short, max, 2, r = x > r ? (short) x : r); }
/* clang-format on */

/* A logical operator makes 1 of what is true, even with no iterations.  */

FORM (made_one, flat)
{
  int r = 5;

#pragma omp target teams distribute parallel for reduction(&& : r)
  for (int i = 0; i < n; i++)
    r = r && in[i];
  return r == 1;
}

/* GCC takes one lock for all of these.  The narrow ones share a word.  */

FORM (several, flat)
{
  double sum = 1;
  int most = 0;
  bool any = false;
  unsigned char bits = 0;

#pragma omp target teams distribute parallel for reduction(+ : sum) reduction(max : most) reduction(|| : any) reduction(| : bits)
  for (int i = 0; i < n; i++)
    {
      sum += (double) in[i];
      most = i > most ? i : most;
      any = any || i == 32;
      bits |= (unsigned char) (i & 12);
    }
  return sum == (double) (1 + total (n)) && most == (n > 0 ? n - 1 : 0)
         && any == (n > 32) && (n < 13 || bits == 12);
}

FORM (several_simd, team)
{
  double sum = 1;
  int most = 0;

#pragma omp target teams distribute parallel for simd reduction(+ : sum) reduction(max : most)
  for (int i = 0; i < n; i++)
    {
      sum += (double) in[i];
      most = i > most ? i : most;
    }
  return sum == (double) (1 + total (n)) && most == (n > 0 ? n - 1 : 0);
}

FORM (both_levels, team)
{
  long sum = 0;
  int least = 100;

#pragma omp target teams distribute reduction(+ : sum) reduction(min : least)
  for (int i = 0; i < 9; i++)
#pragma omp parallel for reduction(+ : sum) reduction(min : least)
    for (int j = 0; j < n; j++)
      {
        sum += in[j];
        least = 50 - i < least ? 50 - i : least;
      }
  return sum == 9 * total (n) && least == (n > 0 ? 42 : 100);
}
