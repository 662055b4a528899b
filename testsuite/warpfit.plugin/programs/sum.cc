// A reduction in a template, for OpenACC or OpenMP.

#include <cstdio>
#include <vector>

template <typename T>
static T
sum (const std::vector<T> &values)
{
  const T *data = values.data ();
  int count = static_cast<int> (values.size ());
  T total = 0;

#pragma acc parallel loop gang worker vector copyin(data [0:count]) reduction(+ : total)
#pragma omp target teams distribute parallel for map(to : data [0:count]) reduction(+ : total)
  for (int i = 0; i < count; i++)
    total += data[i];
  return total;
}

int
main ()
{
  if (sum (std::vector<long> (1000, 3)) != 3000)
    return 3;
  std::puts ("right");
}
