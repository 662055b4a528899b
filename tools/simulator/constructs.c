/* Watching a program enter its offloaded constructs.  The simulator is
   preloaded, so these calls reach it on their way to libgomp.  */

#include "simulator/constructs.h"

#include "simulator/checks/arrays.h"
#include "simulator/libgomp.h"
#include "simulator/output.h"
#include "simulator/region.h"

#include <stdarg.h>
#include <stdlib.h>

enum
{
  TARGET_NOWAIT = 1,
  TARGET_EXIT_DATA = 2,

  /* An OpenACC launch ends in a list of tags, up to one that is zero.  Each has
     a code and an operand, and some are followed by integers.  */
  TAG_CODE_SHIFT = 28,
  TAG_OPERAND = 0xffff,
  TAG_DIMENSIONS = 1,
  TAG_ASYNC = 2,
  TAG_WAIT = 3,
  MAX_WORDS = 128
};

typedef void parallel_fn (int flags, wf_sim_region_fn *region, size_t count,
                          void **addresses, size_t *sizes,
                          unsigned short *kinds, ...);

typedef void acc_enter_fn (int flags, size_t count, void **addresses,
                           size_t *sizes, unsigned short *kinds, int async,
                           int waits, ...);
typedef void omp_enter_fn (int device, size_t count, void **addresses,
                           size_t *sizes, unsigned short *kinds, unsigned flags,
                           void **depend);

WF_SIM_EXPORT acc_enter_fn GOACC_enter_data;
WF_SIM_EXPORT omp_enter_fn GOMP_target_enter_exit_data;
WF_SIM_EXPORT parallel_fn GOACC_parallel_keyed;
WF_SIM_EXPORT wf_sim_target_fn GOMP_target_ext;

static __thread struct wf_sim_construct current;
static _Atomic uint64_t entries;

const struct wf_sim_construct *
wf_sim_construct (void)
{
  return &current;
}

uint64_t
wf_sim_note_allocation (void)
{
  current.has_allocated = true;
  return current.origin.number;
}

struct wf_sim_construct
wf_sim_enter_construct (struct wf_sim_origin origin, wf_sim_region_fn *region,
                        size_t count, void *const *addresses,
                        const size_t *sizes, const unsigned short *kinds)
{
  struct wf_sim_construct outer = current;

  origin.number = ++entries;
  current = (struct wf_sim_construct){ origin, region, count, addresses,
                                       sizes,  kinds,  false };
  return outer;
}

void
wf_sim_leave_construct (const struct wf_sim_construct *outer)
{
  current = *outer;
}

void
GOMP_target_ext (int device, wf_sim_region_fn *region, size_t count,
                 void **addresses, size_t *sizes, unsigned short *kinds,
                 unsigned flags, void **depend, void **arguments)
{
  wf_sim_target_fn *real = wf_sim_libgomp (WF_SIM_GOMP_TARGET);

  if (wf_sim_offload_in_reverse (device, region, count, addresses, sizes,
                                 kinds))
    return;

  struct wf_sim_construct outer
      = wf_sim_enter_construct (WF_SIM_ORIGIN (WF_SIM_COMPUTE, true), region,
                                count, addresses, sizes, kinds);

  /* With either clause, libgomp may run other constructs meanwhile.  */
  if (flags & TARGET_NOWAIT || depend)
    current = (struct wf_sim_construct){ 0 };
  real (device, region, count, addresses, sizes, kinds, flags, depend,
        arguments);
  wf_sim_leave_construct (&outer);
}

void
GOMP_target_enter_exit_data (int device, size_t count, void **addresses,
                             size_t *sizes, unsigned short *kinds,
                             unsigned flags, void **depend)
{
  omp_enter_fn *real = wf_sim_libgomp (WF_SIM_GOMP_TARGET_ENTER);
  struct wf_sim_construct outer
      = wf_sim_enter_construct (WF_SIM_ORIGIN (WF_SIM_ENTER_DATA, true), NULL,
                                count, addresses, sizes, kinds);

  if (flags & (TARGET_NOWAIT | TARGET_EXIT_DATA) || depend)
    current = (struct wf_sim_construct){ 0 };
  real (device, count, addresses, sizes, kinds, flags, depend);
  wf_sim_find_arrays (&current, device);
  wf_sim_leave_construct (&outer);
}

static void
check_waits (size_t used, unsigned waits)
{
  if (used + waits < MAX_WORDS)
    return;
  wf_sim_complain ("a construct cannot wait for %u queues here", waits);
  exit (EXIT_FAILURE);
}

static unsigned
words_after (unsigned tag)
{
  unsigned operand = tag & TAG_OPERAND;

  switch (tag >> TAG_CODE_SHIFT)
    {
    case TAG_DIMENSIONS:
      return (unsigned) __builtin_popcount (operand);
    case TAG_ASYNC:
      return operand == TAG_OPERAND;
    case TAG_WAIT:
      return operand;
    default:
      return 0;
    }
}

/* C cannot pass a list of arguments on, so this passes the longest that it
   takes, and libgomp stops at the zero.  */

#define FOUR(at) (at)[0], (at)[1], (at)[2], (at)[3]
#define SIXTEEN(at)                                                            \
  FOUR (at), FOUR ((at) + 4), FOUR ((at) + 8), FOUR ((at) + 12)
#define SIXTY_FOUR(at)                                                         \
  SIXTEEN (at), SIXTEEN ((at) + 16), SIXTEEN ((at) + 32), SIXTEEN ((at) + 48)

void
GOACC_parallel_keyed (int flags, wf_sim_region_fn *region, size_t count,
                      void **addresses, size_t *sizes, unsigned short *kinds,
                      ...)
{
  parallel_fn *real = wf_sim_libgomp (WF_SIM_GOMP_PARALLEL);
  unsigned words[MAX_WORDS] = { 0 };
  size_t used = 0;
  va_list ap;

  va_start (ap, kinds);
  for (unsigned tag; (tag = va_arg (ap, unsigned));)
    {
      check_waits (used + 1, words_after (tag));
      words[used++] = tag;
      for (unsigned left = words_after (tag); left; left--)
        words[used++] = va_arg (ap, unsigned);
    }
  va_end (ap);

  struct wf_sim_construct outer
      = wf_sim_enter_construct (WF_SIM_ORIGIN (WF_SIM_COMPUTE, false), region,
                                count, addresses, sizes, kinds);
  real (flags, region, count, addresses, sizes, kinds, SIXTY_FOUR (words),
        SIXTY_FOUR (words + 64));
  wf_sim_leave_construct (&outer);
}

void
GOACC_enter_data (int flags, size_t count, void **addresses, size_t *sizes,
                  unsigned short *kinds, int async, int waits, ...)
{
  acc_enter_fn *real = wf_sim_libgomp (WF_SIM_GOMP_ACC_ENTER);
  int words[MAX_WORDS] = { 0 };
  va_list ap;

  check_waits (0, waits < 0 ? 0 : (unsigned) waits);
  va_start (ap, waits);
  for (int i = 0; i < waits; i++)
    words[i] = va_arg (ap, int);
  va_end (ap);

  struct wf_sim_construct outer
      = wf_sim_enter_construct (WF_SIM_ORIGIN (WF_SIM_ENTER_DATA, false), NULL,
                                count, addresses, sizes, kinds);
  real (flags, count, addresses, sizes, kinds, async, waits, SIXTY_FOUR (words),
        SIXTY_FOUR (words + 64));
  wf_sim_find_arrays (&current, flags);
  wf_sim_leave_construct (&outer);
}
