/* A main program for a subject of the benchmarks.  Usage: PROGRAM MODE COUNT */

#include <stdio.h>
#include <stdlib.h>

#include "../../../bench/subjects/subject.h"

int
main (int argc, char **argv)
{
  long count = strtol (argv[argc - 1], NULL, 10);

  subject_prepare (argv[1]);
  subject_launch (0, count);
  puts (subject_count (0) == count ? "right" : "wrong");
}
