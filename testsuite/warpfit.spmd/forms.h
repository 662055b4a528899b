/* What the programs of this folder share.  Each function that FORM defines has
   one kernel, and returns whether its results are right.  The word after the
   name says what must become of that kernel: "flat", "team", or the reason why
   it is left alone.  The line that causes that reason has the comment "cause".

   The program runs them all for each count among its arguments.  It prints the
   name of the first that is wrong, and otherwise "right".  */

#ifndef FORMS_H
#define FORMS_H

#include <math.h>
#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum
{
  ROOM = 4096,
  MAX_FORMS = 128
};

static struct
{
  const char *title;
  bool (*run) (int);
} forms[MAX_FORMS];
static int form_count;

#define FORM(name, outcome)                                                    \
  __attribute__ ((noipa)) static bool name (int n);                            \
  __attribute__ ((constructor)) static void add_##name (void)                  \
  {                                                                            \
    forms[form_count].run = name;                                              \
    forms[form_count++].title = #name;                                         \
  }                                                                            \
  static bool name (int n)

/* Before each form, IN[i] is i % 7 + 1, and OUT is all zeros.  */

static long in[ROOM], out[ROOM];

/* Return whether OUT[I] is VALUE for each I below COUNT, and zero after.  */

#define OUT_IS(i, count, value)                                                \
  ({                                                                           \
    bool all = true;                                                           \
    for (long (i) = 0; (i) < ROOM; (i)++)                                      \
      all &= out[i] == ((i) < (count) ? (long) (value) : 0);                   \
    all;                                                                       \
  })

/* Return the sum of the first COUNT of IN.  */

static inline long
total (long count)
{
  return count <= 0 ? 0 : count / 7 * 28 + count % 7 * (count % 7 + 1) / 2;
}

int
main (int argc, char **argv)
{
  bool right = argc >= 2;

  for (int k = 0; right && k < form_count; k++)
    for (int argument = 1; argument < argc; argument++)
      {
        for (int i = 0; i < ROOM; i++)
          {
            in[i] = i % 7 + 1;
            out[i] = 0;
          }
        if (!forms[k].run ((int) strtol (argv[argument], NULL, 10)))
          {
            printf ("%s is wrong for %s\n", forms[k].title, argv[argument]);
            right = false;
          }
      }
  if (right)
    puts ("right");
  return !right;
}

#endif
