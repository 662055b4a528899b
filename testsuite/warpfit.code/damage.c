/* Give the fuzz target each file that is named: as it is, and with seeded
   damage to its lines and bytes.  Those after "--", which once broke something,
   are only given as they are.  */

#include "../fuzz/passes.c" /* NOLINT(bugprone-suspicious-include) */

enum
{
  MAX_SIZE = 1 << 16,
  ROUNDS = 500
};

static void
try_damaged (const char *text, uint32_t size, uint64_t *seed)
{
  static char damaged[MAX_SIZE];
  uint32_t length = random_between (seed, 1, 40);

  memcpy (damaged, text, size);
  if (!random_between (seed, 0, 3))
    memcpy (damaged + random_between (seed, 0, size - length),
            text + random_between (seed, 0, size - length), length);
  for (uint32_t edits = random_between (seed, 1, 3); edits--;)
    size = (uint32_t) LLVMFuzzerCustomMutator (
        (uint8_t *) damaged, size, MAX_SIZE,
        random_between (seed, 0, UINT32_MAX));
  LLVMFuzzerTestOneInput (
      (uint8_t *) damaged,
      random_between (seed, 0, 7) ? size : random_between (seed, 1, size));
}

int
main (int argc, char **argv)
{
  static char text[MAX_SIZE];
  uint64_t seed = 1;
  bool seeds = true;

  for (int i = 1; i < argc; i++)
    {
      if (strcmp (argv[i], "--") == 0)
        {
          seeds = false;
          continue;
        }

      FILE *in = fopen (argv[i], "r");
      if (!in)
        return 1;

      uint32_t size = (uint32_t) fread (text, 1, sizeof text, in);
      fclose (in);
      kernels_known = kernels_changed = 0;
      LLVMFuzzerTestOneInput ((uint8_t *) text, size);
      if (!seeds)
        {
          check (size < sizeof text, "%s is read safely", basename (argv[i]));
          continue;
        }
      check (kernels_known && kernels_changed,
             "%s is understood when it is whole", basename (argv[i]));

      unsigned long whole = kernels_changed;
      for (int round = 0; round < ROUNDS; round++)
        try_damaged (text, size, &seed);
      check (kernels_changed > whole && kernels_changed < whole * ROUNDS,
             "%s is read safely when it is damaged", basename (argv[i]));
    }
  return 0;
}
