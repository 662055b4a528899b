/* Check the heuristic against a sweep that the GPU kit made on a GPU.

   Usage: replay TABLE

   For each program and size, the sizes that the heuristic gives today must be
   in the table, with a time within 10% of the best.  */

#include <error.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "warpfit.h"

struct row
{
  char program[32], size[8], model[8];
  uint32_t registers, shared, open_workers, gangs, workers, vector;
  double seconds;
  struct warpfit_shape shape;
};

static struct row rows[4096];
static size_t row_count;
static struct warpfit_limits limits = { .size = sizeof limits };

/* The last three columns, the kernel's shape, may be absent.  */

static bool
read_row (const char *line, struct row *row)
{
  struct warpfit_shape *shape = &row->shape;

  shape->size = sizeof *shape;
  return sscanf (line, "%31s %7s %7s %u %u %u %u %u %u %lf %" SCNu64 " %u %u",
                 row->program, row->size, row->model, &row->registers,
                 &row->shared, &row->open_workers, &row->gangs, &row->workers,
                 &row->vector, &row->seconds, &shape->gang_iterations,
                 &shape->gang_loop_levels, &shape->flags)
             >= 10
         && row->seconds > 0;
}

static void
read_table (const char *name)
{
  FILE *file = fopen (name, "r");
  bool real = false;
  char line[512];

  if (!file)
    error (2, 0, "cannot read %s", name);
  for (int number = 1; fgets (line, sizeof line, file); number++)
    if (*line == '#' || strncmp (line, "program\t", 8) == 0)
      {
        real |= strcmp (line, "# simulated\t0\n") == 0;
        sscanf (line, "# limits %u %u %u %u %u %u %u", &limits.major,
                &limits.minor, &limits.sm_count, &limits.warps_per_sm,
                &limits.blocks_per_sm, &limits.regs_per_sm,
                &limits.smem_per_sm);
      }
    else if (row_count == sizeof rows / sizeof *rows
             || !read_row (line, &rows[row_count++]))
      error (2, 0, "%s:%d: not a row of a sweep", name, number);
  fclose (file);
  if (!real)
    error (2, 0, "%s is not from a real GPU", name);
}

static bool
same_problem (const struct row *a, const struct row *b)
{
  return strcmp (a->program, b->program) == 0 && strcmp (a->size, b->size) == 0;
}

static const struct warpfit_rules *
rules_of (const struct row *row)
{
  static const struct warpfit_rules converted
      = { .size = sizeof converted, .flags = WARPFIT_RULE_STRIDED_GRID };

  if (strcmp (row->model, "spmd") == 0)
    return &converted;
  return strcmp (row->model, "openmp") == 0 ? warpfit_rules_gcc_openmp ()
                                            : warpfit_rules_gcc_openacc ();
}

/* Judge the rows from FIRST up to END, which are of one program and size.  */

static void
replay (const struct warpfit_device *device, const struct row *first,
        const struct row *end)
{
  struct warpfit_kernel kernel = { .size = sizeof kernel,
                                   .registers = first->registers,
                                   .static_shared = first->shared };
  struct warpfit_request request
      = { .size = sizeof request,
          .rules = rules_of (first),
          .workers = first->open_workers ? 0 : first->workers,
          .vector_length = first->vector,
          .shape = &first->shape };
  struct warpfit_plan plan = { .size = sizeof plan };
  double best = INFINITY, chosen = INFINITY;

  warpfit_plan_launch (device, &kernel, &request, &plan);
  for (const struct row *row = first; row < end; row++)
    {
      best = fmin (best, row->seconds);
      if (row->gangs == plan.gangs && row->workers == plan.workers)
        chosen = fmin (chosen, row->seconds);
    }

  if (isinf (chosen))
    printf ("%u x %u was not measured: run the kit again\n", plan.gangs,
            plan.workers);
  else
    printf ("%u x %u takes %.2f times the best\n", plan.gangs, plan.workers,
            chosen / best);
  check (chosen <= 1.1 * best, "the heuristic is within 10%% on %s, %s",
         first->program, first->size);
}

int
main (int argc, char **argv)
{
  static struct warpfit_context *context;
  struct warpfit_device *device;

  if (argc != 2)
    error (2, 0, "usage: %s TABLE", argv[0]);
  read_table (argv[1]);
  if (warpfit_context_new (NULL, NULL, &context) != WARPFIT_OK
      || warpfit_device_from_limits (context, &limits, &device) != WARPFIT_OK)
    error (2, 0, "%s does not describe its GPU", argv[1]);

  for (size_t first = 0, end = 0; first < row_count; first = end)
    {
      while (end < row_count && same_problem (&rows[first], &rows[end]))
        end++;
      replay (device, &rows[first], &rows[end]);
    }
  warpfit_device_free (device);
  warpfit_context_free (context);
  return 0;
}
