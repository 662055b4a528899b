/* Offloaded code in a shared library, for OpenACC or for OpenMP.  */

int
twice (int value)
{
  int result[1] = { value };

#pragma acc parallel loop gang worker vector copy(result)
  for (int i = 0; i < 1; i++)
    result[i] += value / 2;
#pragma omp target teams distribute map(result)
  for (int i = 0; i < 1; i++)
    result[i] += value / 2;
  return result[0];
}
