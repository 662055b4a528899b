/* A region sets an ICV of the device, which the next one must be launched with.
   That needs libgomp 13.  */

#include <omp.h>
#include <stdio.h>

int
main (void)
{
  int teams = 0;

#pragma omp target device(0)
  omp_set_num_teams (5);
#pragma omp target teams device(0) map(teams)
  if (omp_get_team_num () == 0)
    teams = omp_get_num_teams ();
  puts (teams == 5 ? "right" : "wrong");
}
