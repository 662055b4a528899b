/* OpenMP's stacks on a card that is nearly full.

   full:  launch when there is no room for a wave's stacks.
   yield: after a launch, allocate the room that its stacks took.  */

#include <omp.h>
#include <string.h>

#include "case.h"

enum
{
  COUNT = 1 << 16
};

static int squares[COUNT];

/* Return how many results of a launch of at most TEAMS teams are wrong.  */

static int
launch (int teams)
{
  int wrong = 0;

#pragma omp target teams distribute parallel for num_teams(teams)
  for (int i = 0; i < COUNT; i++)
    squares[i] = i + teams;
#pragma omp target update from(squares)

  for (int i = 0; i < COUNT; i++)
    wrong += squares[i] != i + teams;
  return wrong;
}

/* Allocate up to WANTED bytes in pieces, and return how many were had.  The
   driver keeps back a little of what it calls free.  */

static size_t
take (size_t wanted)
{
  size_t taken = 0;

  for (size_t piece = 1024 * MIB; piece >= 2 * MIB; piece /= 2)
    while (wanted - taken >= piece && omp_target_alloc (piece, 0))
      taken += piece;
  return taken;
}

int
main (int argc, char **argv)
{
  /* Eight warps on each of 14 SMs, a small card, need 14 MiB of stacks.  */
  const size_t spare = 10 * MIB;

  /* The driver takes memory of its own at a kernel's first launch.  */
#pragma omp target enter data map(alloc : squares)
  int wrong = launch (2);
  size_t room = free_on_card ();

  if (argc < 2 || room < 64 * MIB)
    {
      printf ("only %zu MiB are free\n", room / MIB);
      return CASE_CANNOT_TELL;
    }
  if (strcmp (argv[1], "full") == 0)
    {
      /* Pieces are rounded up, so measure again.  */
      take (room - 4 * spare);
      room = free_on_card ();
      if (room > spare)
        take (room - spare);
      return judge_results (wrong + launch (COUNT), 2 * COUNT);
    }

  wrong += launch (COUNT);
  size_t missing = room - spare - take (room - spare);
  if (missing > 2 * spare)
    {
      printf ("%zu MiB were not given back\n", missing / MIB);
      return CASE_FAULT;
    }
  return judge_results (wrong + launch (2), 3 * COUNT);
}
