/* What a timed program of the GPU kit is given.  harness.fi says the same to
   Fortran.  */

#ifndef KIT_HARNESS_H
#define KIT_HARNESS_H

#include <stdbool.h>
#include <stdint.h>

/* Each program defines this.  It sets up a problem whose data takes about
   BYTES, maps it, takes steps while kit_again says so, fetches the result and
   gives it to kit_expect.  It returns the fewest bytes that a step must move
   through memory.  */

int64_t kit_program (int64_t bytes);

/* Return COUNT elements of SIZE bytes, all zero, that last until kit_program
   returns.  */

void *kit_array (int64_t count, int64_t size);

/* Return such an array of doubles from 1 to 2.  */

double *kit_random_array (int64_t count);

/* Return a number from 0 to BOUND - 1.  */

uint32_t kit_random (uint32_t bound);

/* State the ITERATIONS of the loop that the kernel divides among its gangs or
   teams.  A replay of the sweep gives them to the heuristic.  */

void kit_gang_loop (int64_t iterations);

/* Begin a new series of steps: those of the program's TWIN in CUDA C, or its
   own.  A program with no twin need not call this.  */

void kit_begin (bool twin);

/* Return whether to take another step, and time the steps.  From the first
   call to the last the host's arrays cannot be read or written, which proves
   that the steps ran on the device's copies.  */

bool kit_again (void);

/* Count GOT as wrong unless it is within TOLERANCE of WANTED.  */

void kit_expect (double got, double wanted, double tolerance);

#endif
