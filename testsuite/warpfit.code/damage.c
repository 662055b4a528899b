/* Give the fuzz target each file that is named: as it is, and with seeded
   damage to its lines and bytes.  Those after "--", which once broke something,
   are only given as they are.  */

#include "../fuzz/passes.c" /* NOLINT(bugprone-suspicious-include) */
#include "check.h"

enum
{
  MAX_SIZE = 1 << 16,
  ROUNDS = 500
};

/* The copy has no room to spare, so that a sanitizer sees any overrun.  */

static void
try_text (const char *text, size_t size)
{
  uint8_t *copy = malloc (size);

  if (!copy)
    abort ();
  LLVMFuzzerTestOneInput (memcpy (copy, text, size), size);
  free (copy);
}

static void
try_damaged (const char *text, uint32_t size, uint64_t *seed)
{
  static char damaged[MAX_SIZE];

  memcpy (damaged, text, size);
  for (uint32_t edits = random_between (seed, 1, 4); edits--;)
    {
      uint32_t length = random_between (seed, 1, 40);
      uint32_t from = random_between (seed, 0, size - length);

      memmove (damaged + random_between (seed, 0, size - length), text + from,
               length);
    }
  try_text (damaged, random_between (seed, 0, 7)
                         ? size
                         : random_between (seed, 1, size));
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
      try_text (text, size);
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
