/* Wrong data clauses, and right ones that look like them.  The argument names a
   case.  A comment with that name marks each line that must be named.  */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum
{
  N = 256 /* So few that libgomp joins the uploads round an array.  */
};

struct padded
{
  char tag;
  double value;
  unsigned low : 3, high : 5;
};

static void
created (double *in, double *out, double *scale)
{
#pragma acc data copyin(in[:N]) create(scale[:N]) copy(out[:N]) /* created */
#pragma omp target data map(to                                                 \
                            : in[:N]) map(alloc                                \
                                          : scale[:N])                         \
    map(out[:N]) /* created */
  {
#pragma acc parallel loop present(in[:N], scale[:N], out[:N])
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++)
      out[i] = in[i] * scale[i]; /* created */
  }
}

static void
summed (double *in, double *out)
{
#pragma acc parallel loop copyin(in[:N]) copyout(out[:N]) /* summed */
#pragma omp target teams distribute parallel for simd map(to                   \
                                                          : in[:N])            \
    map(from                                                                   \
        : out[:N]) /* summed */
  for (int i = 0; i < N; i++)
    out[i] += in[i]; /* summed */
}

static void
lost (double *out)
{
#pragma acc enter data copyin(out[:N])          /* lost */
#pragma omp target enter data map(to : out[:N]) /* lost */
#pragma acc parallel loop present(out[:N])
#pragma omp target teams distribute parallel for simd
  for (int i = 0; i < N; i++)
    out[i] += 1; /* lost */
#pragma acc exit data delete (out[:N])
#pragma omp target exit data map(delete : out[:N])
}

static void
changed (double *in, double *out, int updates)
{
#pragma acc data copyin(in[:N]) copyout(out[:N])             /* stale */
#pragma omp target data map(to : in[:N]) map(from : out[:N]) /* stale */
  {
    in[N / 2] = 5;
#pragma acc update device(in[:N]) if (updates)
#pragma omp target update to(in[:N]) if (updates)
#pragma acc parallel loop present(in[:N], out[:N])
#pragma omp target teams distribute parallel for simd
    for (int i = 0; i < N; i++)
      out[i] = in[i] + 1; /* stale */
  }
}

static void
halved (double *out)
{
#pragma acc parallel loop copyout(out[:N]) /* halved */
#pragma omp target teams distribute parallel for map(from                      \
                                                     : out[:N]) /* halved */
  for (int i = 0; i < N / 2; i++)
    out[i] = i;
}

static void
passed (double *in, double *out)
{
#pragma acc parallel loop create(in[:N]) copyout(out[:N]) /* passed */
#pragma omp target teams distribute parallel for simd map(alloc                \
                                                          : in[:N])            \
    map(from                                                                   \
        : out[:N]) /* passed */
  for (int i = 0; i < N; i++)
    out[i] = in[i]; /* passed */
}

/* Structures with padding and bit-fields are filled and copied, and unwritten
   scratch is copied along with what is written.  */

static int
harmless (double *in, double *out, double *scratch)
{
  static struct padded made[N], copies[N];

#pragma acc data create(made, scratch[:N], in[:N]) copyout(copies, out[:N])
#pragma omp target data map(alloc                                              \
                            : made, scratch[:N], in                            \
                            [:N]) map(from                                     \
                                      : copies, out[:N])
  {
#pragma acc parallel loop present(in[:N])
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++)
      {
        made[i].tag = 'a';
        made[i].value = i;
        made[i].high = 9;
        if (i % 2)
          in[i] = i;
      }
#pragma acc parallel loop present(in[:N], scratch[:N])
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++)
      {
        copies[i] = made[i];
        scratch[i] = in[i];
      }
#pragma acc parallel loop present(scratch[:N], out[:N])
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++)
      out[i] = i % 2 ? 2 * scratch[i] : 0;
  }
  return copies[7].high + (int) out[7];
}

int
main (int argc, char **argv)
{
  const char *name = argc > 1 ? argv[1] : "";
  double *first = calloc (N, sizeof *first),
         *second = calloc (N, sizeof *second);
  double *third = calloc (N, sizeof *third);

  if (strcmp (name, "created") == 0)
    created (first, second, third);
  else if (strcmp (name, "summed") == 0)
    summed (first, second);
  else if (strcmp (name, "lost") == 0)
    lost (second);
  else if (strcmp (name, "halved") == 0)
    halved (second);
  else if (strcmp (name, "passed") == 0)
    passed (first, second);
  else
    changed (first, second, strcmp (name, "stale") != 0);
  printf ("%g", second[N / 2]);
  if (!*name)
    printf (" %d", harmless (first, second, third));
  putchar ('\n');
  free (first);
  free (second);
  free (third);
  return 0;
}
