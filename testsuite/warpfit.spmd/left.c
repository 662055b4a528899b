/* What a program could tell if it were converted, and what lanes cannot do.  */

#include "forms.h"

FORM (bare_target, no_teams)
{
#pragma omp target parallel for
  for (int i = 0; i < n; i++)
    out[i] += i;
  return OUT_IS (i, n, i);
}

FORM (counted_teams, num_teams)
{
  int copies = 0;
  bool fresh = true;

#pragma omp target teams distribute num_teams(3) firstprivate(fresh) map(copies)
  for (int i = 0; i < n; i++)
    {
#pragma omp atomic
      copies += fresh;
      fresh = false;
    }
  return copies == 3;
}

FORM (few_threads, thread_bound)
{
#pragma omp target teams distribute
  for (int i = 0; i < 2; i++)
#pragma omp parallel for num_threads(3)
    for (int j = 0; j < n; j++)
      out[i * n + j] += 1;
  return OUT_IS (i, 2 * n, 1);
}

/* GCC's plugin gives a team 8 threads.  */

FORM (thread_count, sees_numbers)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    out[i] = omp_get_num_threads ();
  return OUT_IS (i, n, 8);
}

FORM (thread_number, sees_numbers)
{
#pragma omp target teams distribute
  for (int i = 0; i<1; i += n> 0 ? 1 : 2)
#pragma omp parallel for
    for (int j = 0; j < 64; j++)
      out[j] = omp_get_thread_num ();
  return OUT_IS (j, 64, j / 8);
}

FORM (team_number, sees_numbers)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    out[i] = omp_get_team_num ();
  return out[n - 1] < n - 1;
}

/* GCC computes this quotient once, for the program and for its schedule.  */

FORM (quotient, sees_numbers)
{
#pragma omp target teams distribute
  for (int i = 0; i < n; i++)
    out[i] = n / omp_get_num_teams ();
  return out[0] > 1;
}

FORM (cyclic_number, sees_numbers)
{
#pragma omp target teams distribute
  for (int i = 0; i < n / 100; i++)
#pragma omp parallel for schedule(static, 1)
    for (int j = 0; j < 100; j++)
      out[i * 100 + j] = omp_get_thread_num ();
  return OUT_IS (j, n / 100 * 100, j % 100 % 8);
}

FORM (cyclic_branch, sees_numbers)
{
#pragma omp target teams distribute
  for (int i = 0; i < n / 100; i++)
#pragma omp parallel for schedule(static, 1)
    for (int j = 0; j < 100; j++)
      if (omp_get_thread_num () < 2)
        out[i * 100 + j] = 1;
  return OUT_IS (j, n / 100 * 100, j % 100 % 8 < 2);
}

#pragma omp declare target
__attribute__ ((noipa)) static int
ask_threads (void)
{
  return omp_get_num_threads ();
}

__attribute__ ((noipa)) static long
sum_to (long k) // NOLINT(misc-no-recursion)
{
  volatile long here = k;

  return k ? sum_to (k - 1) + here : 0;
}

__attribute__ ((noipa)) static void
bump (int *counter)
{
#pragma omp atomic
  *counter += 1;
}

__attribute__ ((noipa)) static long
add_up (int count)
{
  long sum = 0;

#pragma omp simd reduction(+ : sum)
  for (int j = 0; j < count; j++)
    sum += j;
  return sum;
}

__attribute__ ((noipa)) static long
on_the_stack (long k)
{
  volatile long *table = __builtin_alloca (400);

  table[k] = k;
  return table[k];
}

__attribute__ ((noipa)) static long
first_of (const long *array)
{
  return *array;
}
#pragma omp end declare target

FORM (through_callee, sees_numbers)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    out[i] = ask_threads (); /* cause */
  return OUT_IS (i, n, 8);
}

FORM (threads_counted, outside_loop)
{
  int threads = 0;

#pragma omp target teams distribute reduction(+ : threads)
  for (int i = 0; i < n / 100; i++)
#pragma omp parallel reduction(+ : threads)
    {
      threads++;
#pragma omp for
      for (int j = 0; j < 100; j++)
        out[i * 100 + j] += 1;
    }
  return threads == n / 100 * 8;
}

FORM (teams_counted, outside_loop)
{
  int teams = 0;

#pragma omp target teams reduction(+ : teams)
  {
    teams++;
#pragma omp distribute parallel for
    for (int i = 0; i < n; i++)
      out[i] += 1;
  }
  return teams > 0 && teams < n;
}

FORM (dynamic, dynamic_schedule)
{
#pragma omp target teams distribute parallel for schedule(dynamic)
  for (int i = 0; i < n; i++)
    out[i] += i;
  return OUT_IS (i, n, i);
}

/* These chunks fit in the loop's type for the threads and teams that GCC
   launches on a small card, and not for many more.  */

FORM (large_chunks, large_chunk)
{
#pragma omp target teams distribute
  for (int i = 0; i < 2; i++)
#pragma omp parallel for schedule(static, 100000000)
    for (int j = 0; j < 1000; j++)
      out[i * 1000 + j] += n;
  return OUT_IS (i, 2000, n);
}

FORM (computed_chunks, large_chunk)
{
#pragma omp target teams distribute dist_schedule(static, n * 20000)
  for (int i = 0; i < n; i++)
    out[i] += i;
  return OUT_IS (i, n, i);
}

FORM (narrow_chunks, large_chunk)
{
#pragma omp target teams distribute
  for (int i = 0; i < 2; i++)
#pragma omp parallel for schedule(static, 1000)
    for (short j = 0; j < (short) n; j++)
      out[i * n + j] += 1;
  return OUT_IS (i, 2 * n, 1);
}

FORM (with_task, tasks)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 4; i++)
#pragma omp task if (0)
    out[i] += n;
  return OUT_IS (i, 4, n);
}

FORM (with_critical, lock)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 20; i++)
#pragma omp critical
    out[i] += n;
  return OUT_IS (i, 20, n);
}

FORM (array_reduction, locked_update)
{
  long bins[100] = { 0 };

#pragma omp target teams distribute parallel for reduction(+ : bins)
  for (int i = 0; i < n; i++)
    bins[i % 100] += 1;
  return bins[0] == (n + 99) / 100;
}

/* Each iteration waits for the one before it.  */

FORM (spinning, waits)
{
  int turn = 0;

#pragma omp target teams distribute parallel for map(turn)
  for (int i = 0; i < 40; i++)
    {
      int seen;

      do
        {
#pragma omp atomic read
          seen = turn;
        }
      while (seen != i);
      out[i] += n;
#pragma omp atomic write
      turn = i + 1;
    }
  return OUT_IS (i, 40, n);
}

/* The count advances, but has no say in when the loop ends.  */

FORM (counting_tries, waits)
{
  int turn = 0;

#pragma omp target teams distribute parallel for map(turn)
  for (int i = 0; i < 40; i++)
    {
      long tries = 0;

      while (__atomic_load_n (&turn, __ATOMIC_ACQUIRE) != i)
        tries += in[i];
      out[i] += n + (tries < 0);
      __atomic_store_n (&turn, i + 1, __ATOMIC_RELEASE);
    }
  return OUT_IS (i, 40, n);
}

FORM (own_lock, waits)
{
  int lock = 0;

#pragma omp target teams distribute parallel for map(lock)
  for (int i = 0; i < 40; i++)
    {
      long tries = 0;

      while (__atomic_exchange_n (&lock, 1, __ATOMIC_ACQUIRE))
        tries++;
      out[0] += n + (tries < 0);
      __atomic_store_n (&lock, 0, __ATOMIC_RELEASE);
    }
  return OUT_IS (i, 1, 40L * n);
}

FORM (with_heap, heap)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 20; i++)
    {
      long *cell = malloc (sizeof *cell); /* cause */

      *cell = n;
      out[i] += first_of (cell);
      free (cell);
    }
  return OUT_IS (i, 20, n);
}

FORM (recursive, recursion)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    out[i] += sum_to (in[i]); /* cause */
  return OUT_IS (i, n, in[i] * (in[i] + 1) / 2);
}

FORM (by_pointer, indirect_call)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    {
      long (*volatile function) (const long *) = first_of;

      out[i] += function (&in[i]); /* cause */
    }
  return OUT_IS (i, n, in[i]);
}

FORM (callee_simd, simd_in_callee)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    out[i] += add_up (40); /* cause */
  return OUT_IS (i, n, 780);
}

FORM (big_array, large_frame)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    {
      long table[300];

      table[in[i]] = i;
      out[i] += first_of (&table[in[i]]);
    }
  return OUT_IS (i, n, i);
}

FORM (sized_array, variable_frame)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    {
      long table[in[i]];

      table[in[i] - 1] = i;
      out[i] += first_of (&table[in[i] - 1]);
    }
  return OUT_IS (i, n, i);
}

FORM (callee_alloca, variable_frame)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    out[i] += on_the_stack (in[i]); /* cause */
  return OUT_IS (i, n, in[i]);
}

FORM (atomic_on_frame, private_atomic)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    {
      int counts[8] = { 0 };

#pragma omp atomic
      counts[in[i]] += i;
      out[i] += counts[i % 7 + 1];
    }
  return OUT_IS (i, n, i);
}

FORM (atomic_in_callee, private_atomic)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    {
      int count = i;

      bump (&count); /* cause */
      out[i] += count;
    }
  return OUT_IS (i, n, i + 1);
}

/* A kernel that is left alone needs the callees as they were.  */

FORM (beside_them, flat)
{
  int count = 0;

#pragma omp target teams distribute parallel for map(count)
  for (int i = 0; i < n; i++)
    bump (&count);
  return count == n;
}
