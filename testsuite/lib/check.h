/* What a self-checking C test needs: verdicts that run_unit passes on to
   DejaGnu, and seeded random numbers.  */

#ifndef WF_CHECK_H
#define WF_CHECK_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Print the verdict on the behaviour that FORMAT names, and return OK.  */

__attribute__ ((format (printf, 2, 3))) static inline bool
check (bool ok, const char *format, ...)
{
  va_list ap;

  fputs (ok ? "PASS: " : "FAIL: ", stdout);
  va_start (ap, format);
  vprintf (format, ap);
  va_end (ap);
  putchar ('\n');
  fflush (stdout);
  return ok;
}

/* Return a number from LOW to HIGH inclusive, and advance *SEED.  */

static inline uint32_t
random_between (uint64_t *seed, uint32_t low, uint32_t high)
{
  *seed = *seed * 6364136223846793005u + 1442695040888963407u;
  return low + (uint32_t) ((*seed >> 32) * ((uint64_t) high - low + 1) >> 32);
}

#endif
