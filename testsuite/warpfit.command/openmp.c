/* One OpenMP loop that uses every lane, and one that does not.  */

enum
{
  CELLS = 4096
};

static int cells[CELLS];

static void
narrow (void)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < CELLS; i++)
    cells[i] = i;
}

static void
wide (void)
{
#pragma omp target teams distribute parallel for simd
  for (int i = 0; i < CELLS; i++)
    cells[i] += 1;
}

int
main (void)
{
  narrow ();
  wide ();
  return cells[CELLS - 1] != CELLS;
}
