/* OpenACC loops at the limits of GCC's arithmetic.  The argument names a
   function below.  The program prints "right" if its loop ran every iteration
   once, and otherwise how many ran.  */

#include <stdio.h>
#include <string.h>

/* Values that the compiler cannot know.  */
static volatile int zero;

#define PRAGMA(...) _Pragma (#__VA_ARGS__)
#define LOOP(name, type, first, test, next, ...)                               \
  static int name (int n, int step)                                            \
  {                                                                            \
    int done = 0;                                                              \
    PRAGMA (acc parallel loop reduction (+ : done) __VA_ARGS__)                \
    for (type i = first; test; next)                                           \
      done++;                                                                  \
    return done;                                                               \
  }
#define UP(name, ...) LOOP (name, int, 0, i < n, i += step, __VA_ARGS__)

UP (open_gangs, gang vector)
UP (open_workers, gang worker vector num_gangs (4))
UP (fixed, gang vector num_gangs (100))
LOOP (down, int, n, i > 0, i -= step, gang vector)
LOOP (wide, long, 0, i < n, i += step, gang vector num_gangs (100))
LOOP (constant, int, 0, i < 2000000000, i += 100000, gang vector)
LOOP (shifted, int, 0, i < n, i += 65536, gang vector num_gangs (128))

static int
skipped (int n, int step)
{
  int done = 0, wanted = zero;

#pragma acc parallel num_gangs(100) copy(done)
  if (wanted)
#pragma acc loop gang vector reduction(+ : done)
    for (int i = 0; i < n; i += step)
      done++;
  return done;
}

/* GCC keeps only 16 bits of these counts of gangs.  */
LOOP (cut, int, 0, i < n, i++, gang num_gangs (70000))
LOOP (cut_to_zero, int, 0, i < n, i++, gang num_gangs (131072))
LOOP (cut_strided, int, n, i > 0, i -= 3, gang vector num_gangs (66000))
UP (cut_open_workers, gang worker num_gangs (66000))
LOOP (cut_short, int, 0, i < 1000, i++, gang num_gangs (65536))
LOOP (cut_constant, int, 0, i < 100000, i++, gang num_gangs (70000))
LOOP (cut_harmless, int, 0, i < 1000, i++, gang num_gangs (70000))
LOOP (cut_chunks, int, 0, i < n, i++, gang (static : 1) num_gangs (70000))
LOOP (whole, int, 0, i < 100000, i++, gang num_gangs (65535))
LOOP (whole_chunks, int, 0, i < 9000, i++, gang (static : 1) num_gangs (4464))
LOOP (once, int, 0, i < 1, i++, gang)

static const struct
{
  const char *name;
  int (*run) (int, int);
  int n, step, count;
} loops[] = {
  { "open_gangs", open_gangs, 2000000000, 100000, 20000 },
  { "huge_step", open_gangs, 2000000000, 100000000, 20 },
  { "open_workers", open_workers, 1800000000, 100000, 18000 },
  { "fewer_workers", open_workers, 2000000000, 100000, 20000 },
  { "fixed", fixed, 2000000000, 100000, 20000 },
  { "fixed_fits", fixed, 1800000000, 100000, 18000 },
  { "fixed_empty", fixed, -5, 10000000, 0 },
  { "down", down, 2000000000, 100000, 20000 },
  { "wide", wide, 2000000000, 100000, 20000 },
  { "constant", constant, 0, 0, 20000 },
  { "shifted", shifted, 2000000000, 0, 30518 },
  { "skipped", skipped, 2000000000, 100000, 0 },
  { "cut", cut, 100000, 0, 100000 },
  { "cut_to_zero", cut_to_zero, 100000, 0, 100000 },
  { "cut_strided", cut_strided, 300000, 0, 100000 },
  { "cut_open_workers", cut_open_workers, 200000, 2, 100000 },
  { "cut_short", cut_short, 0, 0, 1000 },
  { "cut_constant", cut_constant, 0, 0, 100000 },
  { "cut_harmless", cut_harmless, 0, 0, 1000 },
  { "cut_chunks", cut_chunks, 1000, 0, 1000 },
  { "whole", whole, 0, 0, 100000 },
  { "whole_chunks", whole_chunks, 0, 0, 9000 },
  { "once", once, 0, 0, 1 },
};

int
main (int argc, char **argv)
{
  for (size_t i = 0; i < sizeof loops / sizeof *loops; i++)
    if (strcmp (argv[argc - 1], loops[i].name) == 0)
      {
        int done = loops[i].run (loops[i].n + zero, loops[i].step + zero);

        printf (done == loops[i].count ? "right\n" : "%d\n", done);
      }
}
