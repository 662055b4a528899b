/* The process's profile.  */

#include "libgomp/tuning/store.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "libgomp/settings.h"
#include "support/paths.h"
#include "support/text.h"

enum
{
  /* Sizes hold for trip counts within this factor of the one that they were
     tuned at.  It is the step between the tuner's candidates.  */
  NEAR_FACTOR = 2
};

static char *path;  /* Null if nothing is to be saved.  */
static bool warned; /* The user knows that it cannot be saved.  */
static struct wf_profile known, unsaved;

/* Return a file of this program's own under the user's cache.  A relative
   XDG_CACHE_HOME is to be ignored, says the XDG specification.  */

static char *
default_path (void)
{
  const char *cache = wf_setting ("XDG_CACHE_HOME"), *below = "";

  if (!cache || *cache != '/')
    {
      cache = wf_setting ("HOME");
      below = "/.cache";
    }
  if (!cache)
    {
      wf_warn ("what is learned will not be kept: none of WARPFIT_PROFILE, "
               "XDG_CACHE_HOME and HOME is set");
      return NULL;
    }
  return wf_print_to_string ("%s%s/warpfit/%.200s.profile", cache, below,
                             program_invocation_short_name);
}

/* A folder that cannot be made shows up as one that cannot be written.  */

static void
make_folders (void)
{
  for (char *slash = path; (slash = strchr (slash + 1, '/'));)
    {
      *slash = '\0';
      mkdir (path, 0700);
      *slash = '/';
    }
}

static void
cannot_save (const char *cause)
{
  if (!warned)
    wf_warn ("cannot save the profile '%.1500s': %s", path, cause);
  warned = true;
}

bool
wf_store_open (bool tuning)
{
  const char *named = wf_setting ("WARPFIT_PROFILE");
  struct wf_profile_error error;

  path = named ? wf_absolute_path (named) : tuning ? default_path () : NULL;
  if (!path)
    return false;
  if (!named)
    make_folders ();

  enum wf_profile_status status = wf_profile_load (path, &known, &error);
  if (status == WF_PROFILE_UNUSABLE || (status == WF_PROFILE_ABSENT && !tuning))
    {
      wf_warn ("ignoring the profile '%.1500s'%s: %s", path,
               tuning ? ", and leaving it as it is" : "", error.text);
      free (path);
      path = NULL;
    }

  /* Say so now, not after hours of tuning.  The save is tried all the same,
     since the program may make the folder.  */
  if (path && tuning && !wf_profile_may_save (path, &error))
    cannot_save (error.text);
  return known.count > 0;
}

bool
wf_store_is_file (const char *file)
{
  const char *profile = path ? path : wf_setting ("WARPFIT_PROFILE");

  return profile && wf_is_same_file (profile, file);
}

const struct wf_tune_record *
wf_store_find (const struct wf_key *key)
{
  return wf_profile_find (&known, key);
}

bool
wf_store_has_kernel (const struct wf_key *key)
{
  size_t count;

  return wf_profile_entries_of (&known, key, &count) != NULL;
}

/* Return the larger of two trip counts over the smaller.  */

static double
ratio (uint64_t a, uint64_t b)
{
  if (a == b)
    return 1;
  if (!a || !b)
    return INFINITY;
  return a > b ? (double) a / (double) b : (double) b / (double) a;
}

bool
wf_store_count_serves (uint64_t tuned, uint64_t iterations)
{
  return tuned == WF_ANY_ITERATIONS || ratio (tuned, iterations) < NEAR_FACTOR;
}

uint64_t
wf_store_nearest_count (const struct wf_key *key)
{
  size_t count;
  struct wf_profile_entry *const *entries
      = wf_profile_entries_of (&known, key, &count);
  uint64_t nearest = key->iterations;
  double least = INFINITY;

  for (size_t i = 0; i < count; i++)
    {
      uint64_t tuned = entries[i]->key.iterations;

      /* Any verdict comes before a search that is under way.  */
      double distance = ratio (tuned, key->iterations);
      if (!wf_progress_is_final (&entries[i]->record.progress))
        distance += NEAR_FACTOR;

      if (distance < least && tuned != WF_ANY_ITERATIONS
          && wf_store_count_serves (tuned, key->iterations)
          && wf_same_sizes (entries[i]->key.asked, key->asked))
        {
          nearest = tuned;
          least = distance;
        }
    }
  return nearest;
}

static bool
asks_alike (uint32_t then, uint32_t now, bool hidden)
{
  return hidden ? then != 0 : then == now;
}

const struct wf_profile_entry *
wf_store_find_old (const struct wf_key *key, bool gangs_hidden,
                   bool workers_hidden)
{
  size_t count;
  struct wf_profile_entry *const *entries
      = wf_profile_entries_of (&known, key, &count);
  const struct wf_profile_entry *found = NULL;

  /* Of those that differ only in their first choice, take the most used.  */
  for (size_t i = 0; i < count; i++)
    {
      const struct wf_key *old = &entries[i]->key;
      const struct wf_tune_record *record = &entries[i]->record;

      if (old->iterations == WF_ANY_ITERATIONS
          && old->vector_length == key->vector_length
          && asks_alike (old->asked.gangs, key->asked.gangs, gangs_hidden)
          && asks_alike (old->asked.workers, key->asked.workers, workers_hidden)
          && wf_progress_is_final (&record->progress)
          && (!found || record->launches > found->record.launches))
        found = entries[i];
    }
  return found;
}

void
wf_store_add (const struct wf_key *key, const struct wf_tune_record *record)
{
  /* An image that is loaded again goes on from where it was.  */
  wf_profile_add (&known, key, record);
  if (path)
    wf_profile_add (&unsaved, key, record);
}

const char *
wf_store_save (void)
{
  struct wf_profile_error error;

  if (!unsaved.count)
    return NULL;

  bool saved = wf_profile_save (path, &unsaved, &error);
  wf_profile_clear (&unsaved);
  if (!saved)
    cannot_save (error.text);
  return saved ? path : NULL;
}
