/* C++ objects in converted loops.  */

#include "forms.h"

struct scaler
{
  long factor, offsets[3];

  long
  operator() (int i) const
  {
    return factor * i + offsets[1];
  }
};

FORM (copied_object, team)
{
  scaler scale = { 3, { 0, n, 0 } };

#pragma omp target teams distribute parallel for firstprivate(scale)
  for (int i = 0; i < n; i++)
    out[i] += scale (i);
  return OUT_IS (i, n, 3 * i + n);
}

FORM (with_lambda, flat)
{
  long sum = 0;
  long &alias = sum;

#pragma omp target teams distribute parallel for reduction(+ : alias)
  for (int i = 0; i < n; i++)
    [&] (long value) { alias += value; }(in[i]);
  return sum == total (n);
}

#pragma omp declare target
static int copies;

struct counted
{
  counted () = default;
  counted (const counted &)
  {
#pragma omp atomic
    copies++;
  }
};
#pragma omp end declare target

/* Its constructor counts the teams and threads.  */

FORM (counted_copies, outside_loop)
{
  counted object;

#pragma omp target teams distribute parallel for firstprivate(object)
  for (int i = 0; i < n; i++)
    out[i] += i;
  return OUT_IS (i, n, i);
}
