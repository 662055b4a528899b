/* Reporting what is wrong with a program that can go on running.  */

#ifndef WF_SIM_DEFECTS_H
#define WF_SIM_DEFECTS_H

#include "simulator/executor/executor.h"

/* Show DEFECT, whose lines are PLACES, unless it is suppressed or has been
   shown.  TEXT is all that is said of one that is not about data.  Any thread
   may call this, with or without wf_sim_lock.  */

void wf_sim_show_defect (const struct wf_defect *defect,
                         const struct wf_place places[2], const char *text);

/* Return the place of KERNEL at LINE of FILE, which may be null.  Its strings
   last as long as the process, and equal ones are the same.  */

struct wf_place wf_sim_keep_place (const char *kernel, const char *file,
                                   uint32_t line);

/* Note that a kernel has copied unwritten bytes to ARRAY from SOURCE, which may
   be null, at PLACE.  */

void wf_sim_note_source (struct wf_mapped_array *array,
                         const struct wf_mapped_array *source,
                         struct wf_place place);

/* Warn that KERNEL, of the DIRECTIVE, has no instruction with any effect.  */

void wf_sim_warn_of_no_effect (const char *kernel, uintptr_t directive);

/* Note that a kernel has been launched, or that the run has had a fault.  */

void wf_sim_note_launch (void);
void wf_sim_note_fault (void);

/* See that a program that has had a fault does not end with status 0.  */

void wf_sim_watch_exit_status (void);

/* names.c.  Return the place of the directive whose call of libgomp
   returns to ADDRESS.  Its file is spelt as SPELLING, if it can be.  */

struct wf_place wf_sim_directive_at (uintptr_t address, const char *spelling);

/* Return whether the source has an OpenMP directive at PLACE.  */

bool wf_sim_is_openmp_directive (struct wf_place place);

/* Return the name of ARRAY, to be freed, or null.  DIRECTIVE mapped it, and the
   line USE reads it or STORES to it.  */

char *wf_sim_array_name (const struct wf_mapped_array *array,
                         struct wf_place directive, struct wf_place use,
                         bool stores);

/* Return the clause of ARRAY's language that copies as DIRECTION says, up to
   its variables: "copyin(" or "map(to: ".  */

const char *wf_sim_clause (const struct wf_mapped_array *array,
                           unsigned direction);

#endif
