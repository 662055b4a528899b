/* Atomic captures whose addend is a product.  Whether or not that is fused into
   the addition, the captured value must be the stored one, and within a last
   bit of the host's.  At -O1 GCC makes no fused instruction itself.  */

#include <float.h>
#include <math.h>
#include <stdio.h>

enum
{
  N = 1024
};

static float factors[N];
static double sums[N], captured[N];

int
main (void)
{
  for (int i = 0; i < N; i++)
    {
      factors[i] = 1 + (float) i / 3001;
      sums[i] = 1 + i / 613.0;
    }

#pragma acc parallel loop copy(sums) copyout(captured) copyin(factors)
  for (int i = 0; i < N; i++)
    {
#pragma acc atomic capture
      captured[i] = sums[i] += factors[i] * 1.1;
    }

  for (int i = 0; i < N; i++)
    if (captured[i] != sums[i]
        || fabs (sums[i] - (1 + i / 613.0 + factors[i] * 1.1))
               > DBL_EPSILON * sums[i])
      return 3;
  puts ("right");
}
