/* The work of OpenMP's loop forms as warpfit converts them, beside that under
   the policy gcc.  The simulator counts it, for the GPU that BENCH_GPU names.
   Each run checks its results on the host.  */

#include <error.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench.h"
#include "kit/child.h"

#define REPORT_FILE "bench/built/loops.json"

enum
{
  USUAL = 200000, /* Iterations.  */
  ITERATION_BYTES = 24,
  SECTOR_BYTES = 32
};

enum count
{
  INSTRUCTIONS,
  SECTORS,
  PATH,
  COUNTS
};

static const char *const count_keys[COUNTS]
    = { "warp_instructions", "memory_sectors", "longest_path_steps" };

enum body
{
  LIGHT,
  HEAVY,
  HAS_LANES /* GCC's code already uses them.  */
};

/* BYTES is what an iteration loads and stores, less what a warp shares, so it
   gives the sectors of accesses that are all aligned.  The matrix product's is
   for a depth of 8, with one byte for each load that the warp shares.  */

static const struct loop
{
  const char *program, *title;
  enum body body;
  int dimensions, bytes;
} loops[] = {
  { "triad-omp", "Triad", LIGHT, 1, 24 },
  { "libm-omp", "libm (heavy)", HEAVY, 1, 24 },
  { "bins-omp", "Private array (heavy)", HEAVY, 1, 72 },
  { "matmul-omp", "Matrix product, collapse (heavy)", HEAVY, 2, 80 },
  { "stencil-omp", "Stencil, collapse", LIGHT, 3, 64 },
  { "stencil-simd", "Stencil, simd collapse", LIGHT, 3, 64 },
  { "dot-omp", "Dot product", LIGHT, 1, 16 },
  { "extremes-omp", "Sum, min and max", LIGHT, 1, 8 },
  { "rows-omp", "distribute round parallel for", LIGHT, 2, 16 },
  { "normalize-omp", "The same, with a reduction", LIGHT, 2, 24 },
  { "triad-simd", "Triad, simd", HAS_LANES, 1, 24 },
  { "dot-simd", "Dot product, simd", HAS_LANES, 1, 16 },
  { "triad-loop", "Triad, teams loop", HAS_LANES, 1, 24 },
};

#define LOOPS_END (loops + sizeof loops / sizeof *loops)

/* They lie on both sides of a warp, of a block and of GCC's grids.  A nest of
   loops gets the next square or cube.  */

static const long trip_counts[]
    = { 0, 1, 2, 9, 32, 33, 129, 257, 1000, 3200, 9000, 33000 };

static const char *gpu;
static int gcc_version;

/* Run LOOP once for about ITERATIONS under POLICY, and store its COUNTS.  */

static void
count (const struct loop *loop, long iterations, const char *policy,
       double *counts)
{
  char *path = form_path (loop->program);
  char *bytes = text_of ("%ld", iterations * ITERATION_BYTES);
  struct child child = child_run (
      (const char *[]){ "bin/warpfit", "run", "--simulate", gpu, "--registers",
                        "64", "--policy", policy, "--report-file", REPORT_FILE,
                        "--", path, "0", "1", bytes, NULL },
      (const char *[]){ NULL }, 600);
  json_t *line = json_loads (child.out, 0, NULL);
  json_t *report = json_load_file (REPORT_FILE, 0, NULL);

  if (child.status != 0 || json_unpack (line, "{si}", "gcc", &gcc_version) != 0
      || json_unpack (report, "{s[{s{sF sF sF}}]}", "kernels", "counts",
                      count_keys[INSTRUCTIONS], &counts[INSTRUCTIONS],
                      count_keys[SECTORS], &counts[SECTORS], count_keys[PATH],
                      &counts[PATH])
             != 0)
    error (EXIT_FAILURE, 0, "%s 0 1 %s failed under the policy %s:\n%s", path,
           bytes, policy, child.err);
  unlink (REPORT_FILE);
  json_decref (line);
  json_decref (report);
  child_free (&child);
  free (bytes);
  free (path);
}

static void
print_usual (const struct loop *loop)
{
  double side = ceil (pow (USUAL, 1.0 / loop->dimensions));
  double least = pow (side, loop->dimensions) * loop->bytes / SECTOR_BYTES;
  double gcc[COUNTS], ours[COUNTS];

  count (loop, USUAL, "gcc", gcc);
  count (loop, USUAL, "warpfit", ours);

  /* From GCC 13 on, loops are unrolled.  */
  int light = gcc_version > 12 ? 4 : 6;
  int target = loop->body == HAS_LANES ? 1 : loop->body == HEAVY ? 20 : light;
  double gain = gcc[INSTRUCTIONS] / ours[INSTRUCTIONS];

  printf ("| %s | %.0f | %.0f | %.1f | %d | %s | %.0f | %.0f | %.2f | %s "
          "| %.0f | %.0f |\n",
          loop->title, gcc[INSTRUCTIONS], ours[INSTRUCTIONS], gain, target,
          verdict (gain >= target), gcc[SECTORS], ours[SECTORS],
          ours[SECTORS] / least, verdict (ours[SECTORS] <= 1.25 * least),
          gcc[PATH], ours[PATH]);
  fflush (stdout);
}

/* Print the most that each count of LOOP is over GCC's, and where.  */

static void
print_sweep (const struct loop *loop)
{
  double worst[COUNTS] = { 0 };
  long where[COUNTS] = { 0 };
  bool met = true;

  for (size_t i = 0; i < sizeof trip_counts / sizeof *trip_counts; i++)
    {
      double gcc[COUNTS], ours[COUNTS];

      count (loop, trip_counts[i], "gcc", gcc);
      count (loop, trip_counts[i], "warpfit", ours);
      for (enum count which = 0; which < COUNTS; which++)
        if (ours[which] > worst[which] * gcc[which])
          {
            worst[which] = ours[which] / gcc[which];
            where[which] = trip_counts[i];
          }
    }

  printf ("| %s |", loop->title);
  for (enum count which = 0; which < COUNTS; which++)
    {
      printf (" %.2f (%ld) |", worst[which], where[which]);
      met &= worst[which] <= 1.07;
    }
  printf (" %s |\n", verdict (met));
  fflush (stdout);
}

static bool
begin (void)
{
  char *path = form_path (loops->program);
  bool built = access (path, X_OK) == 0;

  free (path);
  gpu = getenv ("BENCH_GPU") ?: "gtx-1630";
  forget_settings ();
  if (!built)
    puts ("The loops are not counted: " NO_COMPILER ".\n");
  return built;
}

void
bench_loops (void)
{
  if (!begin ())
    return;
  printf ("| %d iterations on a simulated %s | Instructions: GCC's | Ours "
          "| Ratio | At least | Met | Sectors: GCC's | Ours "
          "| Over the least; 1.25 at most | Met | Path: GCC's | Ours |\n"
          "|---|---|---|---|---|---|---|---|---|---|---|---|\n",
          USUAL, gpu);
  for (const struct loop *loop = loops; loop < LOOPS_END; loop++)
    print_usual (loop);
  printf ("\nGCC %d built the loops.\n\n", gcc_version);
}

void
bench_trip_counts (void)
{
  if (!begin ())
    return;
  printf ("| Ours over GCC's on a simulated %s, at the worst trip count "
          "| Instructions | Sectors | Path | 1.07 at most |\n"
          "|---|---|---|---|---|\n",
          gpu);
  for (const struct loop *loop = loops; loop < LOOPS_END; loop++)
    print_sweep (loop);
  putchar ('\n');
}
