/* One OpenACC region of each shape.  Usage: shapes SHAPE [N]  */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum
{
  COUNT = 4096
};

static int a[COUNT];

int step = 1;
#pragma acc declare copyin(step)

static void
flat (int n)
{
#pragma acc parallel loop
  for (int i = 0; i < COUNT; i++)
    a[i] = i + n;
}

static void
open_sizes (int n)
{
#pragma acc parallel loop gang worker vector
  for (int i = 0; i < COUNT; i++)
    a[i] = i + n;
}

static void
queued (int n)
{
#pragma acc parallel loop gang worker vector num_workers(n) async(3)
  for (int i = 0; i < COUNT; i++)
    a[i] = i + n;
#pragma acc wait
}

static void
workers (int n)
{
#pragma acc parallel loop gang worker vector num_workers(n)
  for (int i = 0; i < COUNT; i++)
    a[i] = i + n;
}

static void
wide (int n)
{
#pragma acc parallel loop gang worker vector num_workers(n) vector_length(64)
  for (int i = 0; i < COUNT; i++)
    a[i] = i + n;
}

static void
gangs (int n)
{
#pragma acc parallel loop gang worker vector num_gangs(n)
  for (int i = 0; i < COUNT; i++)
    a[i] = i + n;
}

static void
fixed (int n)
{
#pragma acc parallel loop gang worker vector num_gangs(7) num_workers(32)
  for (int i = 0; i < COUNT; i++)
    a[i] = i * step + n;
}

static void
serial (int n)
{
#pragma acc serial
  for (int i = 0; i < COUNT; i++)
    a[i] = i + n;
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*run) (int);
  } shapes[]
      = { { "flat", flat },       { "open", open_sizes }, { "queued", queued },
          { "workers", workers }, { "wide", wide },       { "gangs", gangs },
          { "fixed", fixed },     { "serial", serial } };
  int n = argc > 2 ? (int) strtol (argv[2], NULL, 10) : 1;

  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
    if (strcmp (argv[1], shapes[i].name) == 0 || strcmp (argv[1], "all") == 0)
      shapes[i].run (n);
  for (int i = 0; i < COUNT; i++)
    if (a[i] != i + n)
      return 3;
  puts ("right");
}
