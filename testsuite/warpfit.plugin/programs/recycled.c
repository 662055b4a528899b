/* Regions whose data is in a block that the layer recycles.  They are right
   unless the argument asks for a mistake: "overrun" or "stale".  */

#include <stdio.h>
#include <string.h>

enum
{
  BOTH = 256
};

static long first[BOTH], second[BOTH];

/* Whatever N is, the region's block has the same size.  Return the device's
   address of the first array.  */

static long *
fill (int n, int written)
{
  unsigned long address = 0;

#pragma acc serial copy(first[:n], second[:BOTH - n], address)
  {
    for (int i = 0; i < written; i++)
      first[i]++;
    second[BOTH - n - 1]++;
    address = (unsigned long) first;
  }
  return (long *) address;
}

static long
peek (const long *device)
{
  long value;

#pragma acc serial deviceptr(device) copyout(value)
  value = *device;
  return value;
}

int
main (int argc, char **argv)
{
  const char *mistake = argc > 1 ? argv[1] : "";

  fill (192, 192);
  fill (192, 192);
  fill (192, 192);
  fill (64, strcmp (mistake, "overrun") == 0 ? 65 : 64);

  long *stale = fill (192, 192);
  if (strcmp (mistake, "stale") == 0)
    peek (stale);
  puts (first[0] == 5 && first[191] == 4 ? "right" : "wrong");
}
