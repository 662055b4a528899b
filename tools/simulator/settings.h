/* The WARPFIT_SIM_* variables.  docs/simulator.md describes them.  */

#ifndef WF_SIM_SETTINGS_H
#define WF_SIM_SETTINGS_H

#include "cuda.h"
#include "internal.h"

enum
{
  WF_SIM_MAX_GPUS = 64
};

struct wf_sim_gpu
{
  char name[128];
  struct wf_arch arch;
  uint32_t sm_count;
  uint64_t memory_bytes, bytes_per_second;
};

struct wf_sim_failure
{
  const char *call; /* Null for any.  */
  uint64_t nth;     /* Zero for every one.  */
  CUresult code;    /* Zero for the usual one.  */
  uint64_t seen;
};

/* A list of PATTERN=VALUE, in which a value alone is for all other names.  */

struct wf_sim_rules
{
  struct wf_sim_rule
  {
    const char *pattern, *value;
  } * list;
  size_t count;
};

/* A kernel's pattern if LINE is zero, and otherwise a file's.  */

struct wf_sim_suppression
{
  char *pattern;
  uint64_t line;
};

/* What the simulator adds to the file WARPFIT_REPORT_STAMP, for 'warpfit run',
   at the first launch and at the first fault.  */

#define WF_SIM_STAMP_LAUNCH "L"
#define WF_SIM_STAMP_FAULT "F"

struct wf_sim_settings
{
  struct wf_sim_gpu gpu;
  uint32_t gpu_count;
  uint64_t free_bytes;
  uint32_t hold;
  bool quiet;
  bool on_host; /* Run the host's version of a region, and not its PTX.  */
  bool check_races, check_data, all_cores, rejoins_late;
  int trace, stats; /* Open files, or -1.  */
  struct wf_sim_failure *failures;
  size_t failure_count;
  struct wf_sim_suppression *suppressions;
  size_t suppression_count;
  struct wf_sim_rules registers, callee_registers, times;
};

extern struct wf_sim_settings wf_sim_settings;

/* Fill wf_sim_settings, the first time.  A bad value gets a complaint, and
   the default.  */

void wf_sim_read_settings (void);

/* This one reads the environment itself, and is fit for a resolver.  */

bool wf_sim_has_occupancy_api (void);

/* Return the value that RULES give to NAME, or null.  */

const char *wf_sim_rule_for (const struct wf_sim_rules *rules,
                             const char *name);

#endif
