/* The main program of each timed program of the GPU kit.

   Usage: PROGRAM SECONDS WARM-STEPS BYTES...

   For each size it takes at least WARM-STEPS steps that are not timed, times
   more for about SECONDS, and prints a line of JSON.  If SECONDS is zero it
   takes exactly WARM-STEPS, or one, so that two runs can be compared.  Only the
   loop forms take less than 64 KiB.  */

#include "harness.h"

#include <error.h>
#include <inttypes.h>
#include <link.h>
#include <math.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../statistics.h"
#include "check.h"

enum
{
  MAX_ARRAYS = 8,
  MIN_SAMPLES = 3,
  MAX_SAMPLES = 9
};

/* The steps of one kernel.  A sample is the mean time of a batch of them, so
   that a cost which comes only now and then is counted.  */

struct series
{
  enum
  {
    NOT_BEGUN,
    WARMING,
    TIMING
  } phase;
  double phase_start, batch_start;
  long steps, batch_steps;
  double samples[MAX_SAMPLES];
  size_t sample_count;
};

/* The state of one size.  */

static struct
{
  struct
  {
    void *start;
    size_t size;
  } arrays[MAX_ARRAYS];
  int array_count;

  struct series series[2]; /* The program's own, and its twin's.  */
  bool twin;
  int64_t iterations, checked, wrong;
  uint32_t digest; /* Of the bits of every result.  */
} run;

static double duration;
static long warm_steps;
static uint64_t seed = 1;

void *
kit_array (int64_t count, int64_t size)
{
  size_t bytes = (size_t) (count * size);
  void *start = mmap (NULL, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  if (start == MAP_FAILED || run.array_count == MAX_ARRAYS)
    error (EXIT_FAILURE, 0, "no room for an array of %zu bytes", bytes);

  /* Page faults would otherwise take much of the kit's time.  */
  madvise (start, bytes, MADV_HUGEPAGE);
  run.arrays[run.array_count].start = start;
  run.arrays[run.array_count++].size = bytes;
  return start;
}

uint32_t
kit_random (uint32_t bound)
{
  return random_between (&seed, 0, bound - 1);
}

double *
kit_random_array (int64_t count)
{
  double *array = kit_array (count, sizeof *array);

  for (int64_t i = 0; i < count; i++)
    array[i] = 1 + kit_random (1 << 30) * 0x1p-30;
  return array;
}

void
kit_gang_loop (int64_t iterations)
{
  run.iterations = iterations;
}

static void
on_fault (int number, siginfo_t *info, void *context)
{
  static const char message[] = "a step used the host's copy of an array\n";
  (void) context;

  for (int i = 0; i < run.array_count; i++)
    if ((uintptr_t) info->si_addr - (uintptr_t) run.arrays[i].start
            < run.arrays[i].size
        && write (STDERR_FILENO, message, sizeof message - 1))
      _exit (EXIT_FAILURE);
  signal (number, SIG_DFL);
}

static void
protect_arrays (int access)
{
  for (int i = 0; i < run.array_count; i++)
    if (mprotect (run.arrays[i].start, run.arrays[i].size, access) != 0)
      error (EXIT_FAILURE, 0, "cannot protect an array");
}

/* Warming lets the GPU raise its clock and a tuner settle.  A slow step may
   cut it short.  */

static bool
warm (long steps, double elapsed)
{
  return (steps >= warm_steps && elapsed >= duration / 3)
         || (steps >= 2 && elapsed >= 1 + 20 * duration);
}

void
kit_begin (bool twin)
{
  run.twin = twin;
}

bool
kit_again (void)
{
  struct series *series = &run.series[run.twin];
  double now = wall_seconds ();

  if (series->phase == NOT_BEGUN)
    {
      protect_arrays (PROT_NONE);
      series->phase = WARMING;
      return true;
    }

  /* The first step may have compiled the kernel.  */
  if (++series->steps == 1)
    series->phase_start = now;
  if (duration == 0 && series->steps >= warm_steps)
    {
      protect_arrays (PROT_READ | PROT_WRITE);
      return false;
    }
  if (series->phase == WARMING)
    {
      if (warm (series->steps, now - series->phase_start))
        {
          series->phase = TIMING;
          series->phase_start = series->batch_start = now;
        }
      return true;
    }

  series->batch_steps++;
  if (now - series->batch_start < duration / MAX_SAMPLES)
    return true;
  series->samples[series->sample_count++]
      = (now - series->batch_start) / (double) series->batch_steps;
  series->batch_start = now;
  series->batch_steps = 0;
  if (series->sample_count < MIN_SAMPLES
      || (series->sample_count < MAX_SAMPLES
          && now - series->phase_start < 2 * duration))
    return true;
  protect_arrays (PROT_READ | PROT_WRITE);
  return false;
}

void
kit_expect (double got, double wanted, double tolerance)
{
  uint32_t halves[2];

  memcpy (halves, &got, sizeof got);
  run.digest = (run.digest * 16777619 ^ halves[0]) * 16777619 ^ halves[1];
  if (!(fabs (got - wanted) <= tolerance) && run.wrong++ == 0)
    fprintf (stderr, "%sresult %" PRId64 " is %.17g, not %.17g\n",
             run.twin ? "the twin's " : "", run.checked, got, wanted);
  run.checked++;
}

static int
is_layer (struct dl_phdr_info *object, size_t size, void *data)
{
  (void) size;
  (void) data;
  return strstr (object->dlpi_name, "/warpfit/libgomp-plugin-nvptx") != NULL;
}

static bool
run_size (int64_t bytes)
{
  memset (&run, 0, sizeof run);
  int64_t traffic = kit_program (bytes);
  struct series *own = &run.series[0], *twin = &run.series[1];
  struct spread seconds = spread_of (own->samples, own->sample_count);

  printf ("{\"bytes\": %" PRId64 ", \"traffic\": %" PRId64 ", \"steps\": %ld, "
          "\"seconds\": %.6e, \"low\": %.6e, \"high\": %.6e, "
          "\"twin_seconds\": %.6e, \"gcc\": %d, "
          "\"iterations\": %" PRId64 ", \"digest\": %" PRIu32 ", "
          "\"checked\": %" PRId64 ", \"wrong\": %" PRId64 ", \"layer\": %s}\n",
          bytes, traffic, own->steps, seconds.median, seconds.low, seconds.high,
          spread_of (twin->samples, twin->sample_count).median, __GNUC__,
          run.iterations, run.digest, run.checked, run.wrong,
          dl_iterate_phdr (is_layer, NULL) ? "true" : "false");
  fflush (stdout);
  for (int i = 0; i < run.array_count; i++)
    munmap (run.arrays[i].start, run.arrays[i].size);
  return run.checked && !run.wrong;
}

int
main (int argc, char **argv)
{
  struct sigaction action
      = { .sa_sigaction = on_fault, .sa_flags = SA_SIGINFO };
  bool right = true;

  if (argc < 4)
    error (2, 0, "usage: %s SECONDS WARM-STEPS BYTES...", argv[0]);
  if (omp_get_num_devices () < 1)
    error (EXIT_FAILURE, 0, "libgomp finds no device");
  duration = strtod (argv[1], NULL);
  warm_steps = strtol (argv[2], NULL, 10);
  sigaction (SIGSEGV, &action, NULL);
  for (int i = 3; i < argc; i++)
    {
      int64_t bytes = strtoll (argv[i], NULL, 10);

      if (bytes < 0 || bytes > INT32_MAX)
        error (2, 0, "a size is from 0 to %d bytes", INT32_MAX);
      right &= run_size (bytes);
    }
  return !right;
}
