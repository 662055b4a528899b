/* What the parts of 'make bench' share.  */

#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>

#include "kit/statistics.h"

/* Something to measure.  Return one figure, of which less is better.  */

typedef double measure_fn (const void *subject);

struct comparison
{
  double peer, ours;   /* Medians.  */
  struct spread ratio; /* The peer's figure over ours, in each pair.  */
  struct spread extra; /* Ours less the peer's, in each pair.  */
};

/* Measure PEER and OURS back to back, PAIRS times, each going first in turn, so
   that a busy machine slows both alike.  */

struct comparison compare (measure_fn *measure, const void *peer,
                           const void *ours, size_t pairs);

/* Begin a table, whose columns of figures are for PEER and OURS.  */

void print_heading (const char *work, const char *peer, const char *ours);

/* Print the row of a COMPARISON whose figures are in UNIT.  */

void print_row (const char *work, const struct comparison *comparison,
                const char *unit, const char *target, bool met);

/* Print a row that could not be measured, and WHY.  */

void print_absent (const char *work, const char *why);

#define NO_COMPILER "no compiler offloads to nvptx"

/* Return the word for a target that is MET or not.  */

const char *verdict (bool met);

/* Return the path of the GPU kit's loop form NAME, for the caller to free.
   BENCH_FORMS names the folder, if another GCC built them.  */

char *form_path (const char *name);

/* Each prints its tables, and exits if an answer is wrong or a program
   fails.  */

void bench_calculator (void);
void bench_executor (void);
void bench_launches (void);
void bench_loops (void);
void bench_trip_counts (void);
void bench_machine_code (void);
void bench_passes (void);
void bench_reports (void);

#endif
