/* Accesses that are of global memory, and those that only look so.  The same
   file is built for OpenACC and for OpenMP.  With ESCAPE, one kernel hands the
   next an address of constant memory, and with TABLE the host does.  */

#include "expect.h"

#ifdef _OPENACC
#define LOOP(...) PRAGMA (acc parallel loop gang vector __VA_ARGS__)
#define COPY(...) copy (__VA_ARGS__)
#define DEVICE(...) deviceptr (__VA_ARGS__)
#define ROUTINE PRAGMA (acc routine seq)
#else
#define LOOP(...) PRAGMA (omp target teams distribute parallel for __VA_ARGS__)
#define COPY(...) map (tofrom : __VA_ARGS__)
#define DEVICE(...) is_device_ptr (__VA_ARGS__)
#define ROUTINE
#endif

enum
{
  N = 100
};

static int a[N];
static int *volatile pointers[N];

#define EACH_IS(value)                                                         \
  for (int i = 0; i < N; i++)                                                  \
    {                                                                          \
      EXPECT (a[i] == (value));                                                \
      a[i] = 0;                                                                \
    }

CASE
mapped (int *p, int addend)
{
  LOOP (COPY (p [0:N]))
  for (int i = 0; i < N; i++)
    p[i] += i + addend;
  EACH_IS (i + addend)
}

CASE
through_mapped_pointer (void)
{
  LOOP (COPY (a, pointers))
  for (int i = 0; i < N; i++)
    {
      pointers[i] = &a[i];
      *pointers[i] += i;
    }
  EACH_IS (i)
}

CASE
stored_private (void)
{
  LOOP (COPY (a, pointers))
  for (int i = 0; i < N; i++)
    {
      int own = i;

      pointers[i] = &own;
      *pointers[i] += 1;
      a[i] = own;
    }
  EACH_IS (i + 1)
}

static struct __attribute__ ((packed))
{
  char before;
  int *volatile pointer;
} unaligned[N];

CASE
stored_unaligned (void)
{
  LOOP (COPY (a, unaligned))
  for (int i = 0; i < N; i++)
    {
      int own = i;

      unaligned[i].pointer = &own;
      *unaligned[i].pointer += 1;
      a[i] = own;
    }
  EACH_IS (i + 1)
}

CASE
either (int mask)
{
  LOOP (COPY (a))
  for (int i = 0; i < N; i++)
    {
      int own[4] = { 0 };
      volatile int *p = i & mask ? &own[i & 3] : &a[i];

      *p += 1;
      a[i] += 2 * own[i & 3];
    }
  EACH_IS (i & mask ? 2 : 1)
}

ROUTINE static __attribute__ ((noipa)) int *
same (int *p)
{
  return p;
}

CASE
returned (void)
{
  LOOP (COPY (a))
  for (int i = 0; i < N; i++)
    {
      int own = i;

      a[i] = *same (&own);
    }
  EACH_IS (i)
}

ROUTINE static __attribute__ ((noipa)) void
publish (int *volatile *where, int *p)
{
  *where = p;
}

CASE
stored_by_callee (void)
{
  LOOP (COPY (a, pointers))
  for (int i = 0; i < N; i++)
    {
      int own = i;

      publish (&pointers[i], &own);
      a[i] = *pointers[i];
    }
  EACH_IS (i)
}

CASE
constant (void)
{
  LOOP (COPY (a))
  for (int i = 0; i < N; i++)
    a[i] = (unsigned char) "constant"[i % 8];
  EACH_IS ("constant"[i % 8])
}

#ifdef ESCAPE
CASE
constant_argument (void)
{
  const char *text[1];

  LOOP (COPY (text))
  for (int i = 0; i < 1; i++)
    text[i] = "escaping";

  const char *p = text[0];
  LOOP (COPY (a) DEVICE (p))
  for (int i = 0; i < N; i++)
    a[i] = (unsigned char) p[i % 8];
  EACH_IS ("escaping"[i % 8])
}
#endif

#ifdef TABLE
const int table[4] = { 2, 3, 5, 7 };
#ifdef _OPENACC
#pragma acc declare copyin(table)
#else
#pragma omp declare target(table)
#endif

static __attribute__ ((noipa)) void
mapped_constant (const int *p)
{
#ifdef _OPENACC
  LOOP (COPY (a) present (p [0:4]))
#else
  LOOP (COPY (a) map (to : p [0:4]))
#endif
  for (int i = 0; i < N; i++)
    a[i] = p[i % 4];
  EACH_IS (table[i % 4])
}
#endif

int
main (int argc, char **argv)
{
  (void) argv;
  mapped (a, argc);
  through_mapped_pointer ();
  stored_private ();
  stored_unaligned ();
  either (argc);
  returned ();
  stored_by_callee ();
  constant ();
#ifdef ESCAPE
  constant_argument ();
#endif
#ifdef TABLE
  mapped_constant (table);
#endif
  return verdict ();
}
