/* The process's profile: which file it is, what was in it, and what is still
   to be saved.  The caller keeps calls from overlapping.  */

#ifndef WF_TUNING_STORE_H
#define WF_TUNING_STORE_H

#include "tune/profile/profile.h"

/* Read the profile that the settings name, or the default one if TUNING.
   Return whether it has any entries.  */

bool wf_store_open (bool tuning);

/* Return whether FILE is that profile.  */

bool wf_store_is_file (const char *file);

/* Return what is known for KEY, until the next wf_store_add, or null.  */

const struct wf_tune_record *wf_store_find (const struct wf_key *key);

/* Return whether any entry has KEY's kernel, device and code.  */

bool wf_store_has_kernel (const struct wf_key *key);

/* Return whether sizes that were tuned at the trip count TUNED may serve a
   launch whose count is ITERATIONS.  Zero is an unknown count.  */

bool wf_store_count_serves (uint64_t tuned, uint64_t iterations);

/* Return the trip count of the entry that best serves KEY, whose first choice
   is ignored.  If none does, return KEY's own count.  */

uint64_t wf_store_nearest_count (const struct wf_key *key);

/* Return the verdict from format version 1 that holds for KEY, until the next
   wf_store_add, or null.  A hidden size was asked for as whatever the
   heuristic then chose, so it matches any.  */

const struct wf_profile_entry *wf_store_find_old (const struct wf_key *key,
                                                  bool gangs_hidden,
                                                  bool workers_hidden);

void wf_store_add (const struct wf_key *key,
                   const struct wf_tune_record *record);

/* Merge what has been added into the file, and return its name.  Return null
   if there is nothing to save, or with a warning if it cannot be saved.  */

const char *wf_store_save (void);

#endif
