/* Scripted kernel times, for trying a tuner.  They predict nothing.  */

#ifndef WF_SIM_TIMES_H
#define WF_SIM_TIMES_H

#include <stdint.h>

enum
{
  WF_SIM_MAX_PHASES = 16
};

/* Each figure has the name of its key in WARPFIT_SIM_TIMES.  */

struct wf_sim_script
{
  double ms, gangs, workers, slope, noise, outliers, outlier, first, shrink;
  double seed;
  double work[WF_SIM_MAX_PHASES];
  uint32_t phases;

  uint64_t launches, random;
};

struct wf_sim_duration
{
  uint64_t ideal_ns; /* Before noise, outliers and the first launch's cost.  */
  uint64_t ns;
};

/* Return what is wrong with the script TEXT, or null.  */

const char *wf_sim_fault_in_script (const char *text);

/* Start *SCRIPT from TEXT, which is sound or else null, for KERNEL.  */

void wf_sim_start_script (struct wf_sim_script *script, const char *text,
                          const char *kernel);

/* Return how long the next launch takes.  */

struct wf_sim_duration wf_sim_next_time (struct wf_sim_script *script,
                                         uint32_t gangs, uint32_t workers);

#endif
