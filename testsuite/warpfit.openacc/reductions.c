/* A reduction of every operator and kind of type, beside the same loop on the
   host.  The values are such that no order of the operations rounds.  The
   argument is the trip count.  */

#include <complex.h>
#include <stdbool.h>
#include <stdlib.h>

#include "expect.h"

#ifndef LEVELS
#define LEVELS gang vector
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-narrowing-conversions) */

#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
#define SELDOM(rare, usual) (i % 4099 == 4000 ? (rare) : (usual))

#define REDUCTIONS(X)                                                          \
  X (add_int, int, +, 7, x + (i & 7))                                          \
  X (add_long, long, +, 7, x + ((long) i << 20))                               \
  X (add_float, float, +, 7, x + (float) (i & 7))                              \
  X (add_double, double, +, 7, x + i)                                          \
  X (add_complex, double complex, +, 7, x + (i - I))                           \
  X (add_short, unsigned short, +, 7, x + i)                                   \
  X (mul_int, unsigned, *, 7, x *SELDOM (3, 1))                                \
  X (mul_double, double, *, 7, x *SELDOM (2, 1))                               \
  X (min_int, int, min, 7, MIN (x, i * 37 % 9001 - 50))                        \
  X (max_unsigned, unsigned, max, 7, MAX (x, i * 2654435761u))                 \
  X (min_long, long, min, 7, MIN (x, -((long) i << 30)))                       \
  X (max_float, float, max, -1e9f, MAX (x, (float) (-3 - i % 5003)))           \
  X (min_double, double, min, 1e9, MIN (x, 3.0 + (i + 9) % 5003))              \
  X (max_kept, double, max, 1e9, MAX (x, (double) i))                          \
  X (max_rising, double, max, -9, MAX (x, (double) i))                         \
  X (min_falling, float, min, 9, MIN (x, (float) (5 - i)))                     \
  X (min_char, signed char, min, 7, MIN (x, (signed char) SELDOM (-9, 5)))     \
  X (max_short, unsigned short, max, 7, MAX (x, (unsigned short) (i * 7)))     \
  X (and_int, int, &, ~4, x &SELDOM (~(1 << i % 31), ~0))                      \
  X (and_char, unsigned char, &, 0xfe, x &SELDOM (0xf7, 0xff))                 \
  X (or_long, long, |, 4, x | SELDOM (1L << i % 63, 0))                        \
  X (or_short, short, |, 4, x | SELDOM (0x100, 0))                             \
  X (xor_int, int, ^, 7, x ^ (i * 13))                                         \
  X (all_true, int, &&, 1, x &&i >= 0)                                         \
  X (all_false, int, &&, 1, x &&SELDOM (0, 1))                                 \
  X (all_bool, bool, &&, true, x &&SELDOM (0, 1))                              \
  X (any_true, int, ||, 0, x || SELDOM (1, 0))                                 \
  X (any_bool, bool, ||, false, x || SELDOM (1, 0))                            \
  X (mul_complex, double complex, *, 7, x *SELDOM (I, 1))

#define DEFINE(name, type, operator, start, step)                              \
  CASE name (int n)                                                            \
  {                                                                            \
    type x = start;                                                            \
                                                                               \
    for (int i = 0; i < n; i++)                                                \
      x = step;                                                                \
                                                                               \
    type expected = x;                                                         \
    x = start;                                                                 \
    PRAGMA (acc parallel loop LEVELS reduction (operator: x))                  \
    for (int i = 0; i < n; i++)                                                \
      x = step;                                                                \
    EXPECT (x == expected);                                                    \
  }
#define CALL(name, ...) name (n);

REDUCTIONS (DEFINE)

/* NOLINTEND(bugprone-macro-parentheses, bugprone-narrowing-conversions) */

CASE
several (int n)
{
  double sum = 1, most = -1;
  bool any = false;

  PRAGMA (acc parallel loop LEVELS reduction (+ : sum) reduction (max : most)
              reduction (|| : any))
  for (int i = 0; i < n; i++)
    {
      sum += i;
      most = MAX (most, i);
      any = any || i == n - 1;
    }
  EXPECT (sum == 1 + n * (n - 1.0) / 2 && most == n - 1 && any == (n > 0));
}

/* The byte has an allocation of its own, which is less than a word.  */

CASE
lone_byte (int n)
{
  static bool any;

#pragma acc enter data copyin(any)
  PRAGMA (acc parallel loop LEVELS reduction (|| : any) present (any))
  for (int i = 0; i < n; i++)
    any = any || i == n - 1;
#pragma acc exit data copyout(any)
  EXPECT (any == (n > 0));
}

int
main (int argc, char **argv)
{
  int n = argc > 1 ? (int) strtol (argv[1], NULL, 10) : 0;

  REDUCTIONS (CALL)
  several (n);
  lone_byte (n);
  return verdict ();
}
