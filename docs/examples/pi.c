/* An OpenMP program that knows nothing of warpfit.  */

#include <stdio.h>

int
main (void)
{
  const int slices = 1000000;
  double sum = 0;

#pragma omp target teams distribute parallel for simd reduction(+ : sum)
  for (int i = 0; i < slices; i++)
    {
      double x = (i + 0.5) / slices;

      sum += 4 / (1 + x * x);
    }
  printf ("pi is %.6f\n", sum / slices);
}
