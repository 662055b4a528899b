/* OpenACC loops whose trip counts reach the device in different ways.  Each
   pair of arguments names a function below and gives its N.  The program prints
   "right" if every loop ran each of its iterations once.  */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum
{
  ROOM = 1 << 21,
  ROW = 64
};

static int *a;

/* Each returns how many elements of A it has added 1 to.  */

static int
constant (int n)
{
  (void) n;
#pragma acc parallel loop copy(a [0:1000])
  for (int i = 0; i < 1000; i++)
    a[i]++;
  return 1000;
}

static int
plain (int n)
{
#pragma acc parallel loop copy(a [0:n + 1])
  for (int i = 0; i < n; i++)
    a[i]++;
  return n;
}

static int
every_level (int n)
{
#pragma acc parallel loop gang worker vector copy(a [0:n])
  for (int i = 0; i < n; i++)
    a[i]++;
  return n;
}

static int
queued (int n)
{
#pragma acc parallel loop copy(a [0:n]) async(1)
  for (int i = 0; i < n; i++)
    a[i]++;
#pragma acc wait
  return n;
}

static int
downwards (int n)
{
#pragma acc parallel loop copy(a [0:n])
  for (long i = 3L * n; i > 0; i -= 3)
    a[i / 3 - 1]++;
  return n;
}

/* The bound is mapped by the region if it is not on the device yet.  */

static int bound[1];

static int
mapped (int n)
{
#pragma acc parallel loop copy(a [0:n]) copyin(bound)
  for (int i = 0; i < bound[0]; i++)
    a[i]++;
  return n;
}

static int
copied (int n)
{
  bound[0] = n;
  return mapped (n);
}

/* The host's bound is 1, and was uploaded, but a kernel has changed it.  */

static int
stale (int n)
{
  bound[0] = 1;
#pragma acc data copyin(bound)
  {
#pragma acc serial present(bound)
    bound[0] = n;
    mapped (n);
  }
  return n;
}

/* The upload is the last thing before the launch, but is not the region's, so a
   CUDA library may have changed the bound since.  */

static int
present (int n)
{
  int local[1] = { n }, *data = a;

#pragma acc data copy(data [0:n])
#pragma acc data copyin(local)
#pragma acc parallel loop present(data [0:n], local)
  for (int i = 0; i < local[0]; i++)
    data[i]++;
  return n;
}

static int
entered (int n)
{
  bound[0] = n;
#pragma acc data copy(a [0:n])
#pragma acc data copyin(bound)
  mapped (n);
  return n;
}

/* Return 1, slowly enough that a loop's steps outweigh the start of a gang.  */

#pragma acc routine seq
static int
slow_one (int seed)
{
  float x = (float) seed;

  for (int i = 0; i < 150; i++)
    x = x / 2 + 1;
  return x > 1;
}

static int
rows (int n)
{
#pragma acc parallel loop copy(a [0:n * ROW])
  for (int i = 0; i < n; i++)
#pragma acc loop
    for (int j = 0; j < ROW; j++)
      a[i * ROW + j] += slow_one (j);
  return n * ROW;
}

static int
unknown_rows (int n)
{
  bound[0] = n;
#pragma acc data copyin(bound)
#pragma acc parallel loop copy(a [0:n * ROW])
  for (int i = 0; i < bound[0]; i++)
#pragma acc loop
    for (int j = 0; j < ROW; j++)
      a[i * ROW + j] += slow_one (j);
  return n * ROW;
}

/* These get gang, worker and vector, in that order.  */

static int
nest (int n)
{
#pragma acc parallel loop copy(a [0:n * ROW * ROW])
  for (int i = 0; i < n; i++)
#pragma acc loop
    for (int j = 0; j < ROW; j++)
#pragma acc loop
      for (int k = 0; k < ROW; k++)
        a[(i * ROW + j) * ROW + k] += slow_one (k);
  return n * ROW * ROW;
}

/* No GPU has an atomic product, so each gang ends in a compare-and-swap.  */

static int
product (int n)
{
  double all = 1;

#pragma acc parallel loop copy(a [0:n]) copyin(bound) reduction(* : all)
  for (int i = 0; i < bound[0]; i++)
    all *= ++a[i];
  return all == 1 ? n : -1;
}

static int
known_product (int n)
{
  bound[0] = n;
  return product (n);
}

static int
unknown_product (int n)
{
  bound[0] = n;
#pragma acc data copyin(bound)
  n = product (n);
  return n;
}

/* Two loops that differ have no one trip count.  */

/* The gangs share out the tiles, and the other levels a tile's elements.  */

static int
tiled (int n)
{
#pragma acc parallel loop tile(32, 32) copy(a [0:n * ROW])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < ROW; j++)
      a[i * ROW + j]++;
  return n * ROW;
}

static int
two_loops (int n)
{
#pragma acc parallel copy(a [0:n])
  {
#pragma acc loop gang vector
    for (int i = 0; i < 10; i++)
      a[i]++;
#pragma acc loop gang vector
    for (int i = 10; i < n; i++)
      a[i]++;
  }
  return n;
}

#define KIND(name)                                                             \
  {                                                                            \
#name, name                                                                \
  }

static const struct
{
  const char *name;
  int (*run) (int);
} kinds[] = { KIND (constant),        KIND (plain),     KIND (every_level),
              KIND (queued),          KIND (downwards), KIND (copied),
              KIND (stale),           KIND (entered),   KIND (rows),
              KIND (unknown_rows),    KIND (nest),      KIND (known_product),
              KIND (unknown_product), KIND (two_loops), KIND (tiled),
              KIND (present) };

int
main (int argc, char **argv)
{
  a = calloc (ROOM, sizeof *a);
  for (int arg = 1; arg + 1 < argc; arg += 2)
    {
      int count = -1;

      for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp (argv[arg], kinds[i].name) == 0)
          count = kinds[i].run ((int) strtol (argv[arg + 1], NULL, 10));
      if (count < 0 || a[count] != 0)
        return 3;
      for (int i = 0; i < count; i++)
        if (a[i]-- != 1)
          return 3;
    }
  puts ("right");
}
