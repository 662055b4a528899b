/* What was launched, kept for the report.  A log outlives its kernel, and
   goes on if the same image is loaded again.  */

#ifndef WF_LAUNCH_LOG_H
#define WF_LAUNCH_LOG_H

#include "findings/findings.h"
#include "launch/gcc-choice.h"
#include "libgomp/image/image.h"
#include "report/model.h"

enum
{
  WF_LOGGED_SIZES = 4,
  WF_LOGGED_TEXT = 256
};

/* It guards all that is collected for the report.  No other lock is taken while
   it is held.  */

extern pthread_mutex_t wf_report_lock;

/* The launches that had the same sizes.  */

struct wf_logged_sizes
{
  uint64_t launches;
  struct warpfit_plan plan;
  struct wf_gcc_choice gcc;
  uint32_t gcc_wave;    /* Of its blocks; zero if they cannot launch.  */
  const char *override; /* What chose them, if not the policy: "pinned".  */
  bool varied;          /* It also counts launches of other sizes.  */
  char gangs_reason[WF_LOGGED_TEXT], workers_reason[WF_LOGGED_TEXT];
};

struct wf_launch_log
{
  struct wf_launch_log *next; /* In order of first launch.  */

  /* These three tell one kernel from another.  */
  const struct wf_gpu *gpu;
  const void *image;
  char *name;

  char *function;
  struct wf_report_place source;
  bool openmp;
  uint32_t registers, unfitted_registers, static_shared;
  uint32_t max_registers;
  struct wf_report_pass passes[WF_PASSES];
  size_t pass_count;
  const char *simulated_registers; /* Where the simulator got their count.  */

  uint64_t launches;
  struct wf_logged_sizes rows[WF_LOGGED_SIZES];
  size_t row_count;

  /* The trip count and the gangs that were asked for, if every launch had the
     same ones; otherwise zero.  */
  uint64_t iterations;
  uint32_t given_gangs;

  uint64_t most_iterations; /* Of any launch.  */

  uint64_t timed_launches, overlapped_launches, nanoseconds;
  struct wf_copy_site *site;

  /* These are filled as its image is unloaded, or at exit.  */
  bool has_counts;
  struct wf_counts counts;
  struct wf_report_advice advice[WF_FINDING_KINDS];
  size_t advice_count;
  char *timing; /* What tuning has to say.  */
};

/* Return the log for KERNEL, whose attributes are known, or null.  */

struct wf_launch_log *wf_launch_log_open (const struct wf_kernel *kernel);

/* Start a timer on STREAM for a launch of KERNEL, as wf_gpu_start_timer
   does.  */

struct wf_timer *wf_launch_log_start_timer (const struct wf_kernel *kernel,
                                            CUstream stream);

/* Count a launch with PLAN.  OVERRIDE is as in struct wf_logged_sizes.  */

void wf_launch_log_add (struct wf_launch_log *log,
                        const struct wf_launch *launch,
                        const struct warpfit_plan *plan, const char *override);

/* Add to KERNEL's log what can be learned only while its image is loaded.  Its
   launches have ended, and no other thread is reading the image's code.  */

void wf_launch_log_close (struct wf_kernel *kernel);

/* Return the first log.  wf_report_lock must be held.  */

struct wf_launch_log *wf_launch_log_first (void);

#endif
