/* Tuning, profiles and pins at work in the layer.  A pin changes the request,
   and a profile or a tuner then sets whatever is still open.

   Locks are taken in this order: the one here, a set of timers', a tuner's.
   A launch whose sizes are settled takes none.  */

#include "libgomp/tuning/tuning.h"

#include <inttypes.h>
#include <stdlib.h>

#include "libgomp/tuning/pins.h"
#include "libgomp/settings.h"
#include "libgomp/tuning/store.h"
#include "libgomp/timers.h"
#include "tune/search/tuner.h"

enum
{
  /* A clause whose value keeps changing has no one best answer to learn.  This
     leaves room for the trip counts of a multigrid solver's levels.  */
  MOST_VARIANTS = 16
};

/* A kernel with one request, at trip counts near its key's.  Only the atomic
   members change.  */

struct variant
{
  struct wf_sizes asked; /* With any pin.  An old key may have others.  */
  struct wf_key key;
  struct warpfit_tuner *tuner; /* If null, the next two say what is known.  */
  struct wf_progress progress;
  struct warpfit_plan plan;
  const char *reason;        /* Null if PLAN is not to be used.  */
  _Atomic uint64_t launches; /* Since they were last stored.  */
  atomic_bool overlapped;    /* A time was left out for that reason.  */
};

struct wf_tuning
{
  struct wf_tuning_subject subject;
  struct wf_pin pin;
  struct wf_timers timers;
  bool other_mapping; /* The profile has sizes that were timed under one.  */
  struct variant *_Atomic variants[MOST_VARIANTS]; /* Filled in order.  */
  struct wf_tuning *next, **link;
};

static bool learning, have_profile;

/* It guards the store, the list of open kernels, and adding variants.  */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct wf_tuning *open_kernels;

bool
wf_tuning_init (void)
{
  learning = wf_setting_flag ("WARPFIT_TUNE");
  have_profile = wf_store_open (learning);
  return wf_pins_read () || learning || have_profile;
}

static bool
is_pinned (const struct wf_tuning *tuning)
{
  return tuning->pin.sizes.gangs || tuning->pin.sizes.workers;
}

struct wf_tuning *
wf_tuning_open (const struct wf_tuning_subject *subject)
{
  struct wf_tuning *tuning = calloc (1, sizeof *tuning);

  if (!tuning)
    return NULL;
  wf_pins_find (subject->kernel->name, &tuning->pin);
  if (!learning && !have_profile && !is_pinned (tuning))
    {
      free (tuning);
      return NULL;
    }

  tuning->subject = *subject;
  wf_timers_init (&tuning->timers, subject->driver, subject->overlap);
  pthread_mutex_lock (&lock);
  tuning->link = &open_kernels;
  tuning->next = open_kernels;
  if (open_kernels)
    open_kernels->link = &tuning->next;
  open_kernels = tuning;
  pthread_mutex_unlock (&lock);
  return tuning;
}

/* Give VARIANT the verdict PROGRESS of an earlier run, with its SIZES.  They
   are checked like any candidate's, since anyone may have edited the file.  */

static void
adopt (const struct wf_problem *problem, const struct wf_progress *progress,
       struct wf_sizes sizes, struct variant *variant)
{
  if (wf_candidate_plan (problem, sizes, &variant->plan))
    {
      variant->progress = *progress;
      variant->reason = "from the profile";
    }
  else
    wf_warn ("ignoring the profile's sizes for '%.1000s', %" PRIu32
             " x %" PRIu32 ": it cannot be launched with them",
             problem->kernel->name, sizes.gangs, sizes.workers);
}

/* Give VARIANT the verdict of format version 1 for it, and return whether there
   is one.  The heuristic has changed since, so the entry's own first choice
   stands for the sizes that are open, and is what 'kept' means.  */

static bool
adopt_old (struct wf_problem problem, const struct wf_trial *trial,
           struct variant *variant)
{
  const struct wf_profile_entry *old = wf_store_find_old (
      &variant->key, trial->gangs_hidden, trial->workers_hidden);

  if (!old)
    return false;

  const struct wf_progress *progress = &old->record.progress;
  struct warpfit_plan first = *problem.first;
  if (!problem.request->gangs || trial->gangs_hidden)
    first.gangs = old->key.first.gangs;
  if (!problem.request->workers || trial->workers_hidden)
    first.workers = old->key.first.workers;
  problem.first = &first;

  variant->key.asked = old->key.asked;
  variant->key.first = old->key.first;
  variant->key.iterations = WF_ANY_ITERATIONS;
  adopt (&problem, progress,
         progress->state == WARPFIT_TUNING_FASTER ? progress->chosen
                                                  : old->key.first,
         variant);
  return true;
}

/* Move *KEY to the trip count of the stored entry that serves LAUNCH, if there
   is one, and *FIRST to the first choice at that count.  */

static void
move_to_nearest (struct wf_tuning *tuning, struct wf_launch launch,
                 struct wf_key *key, struct warpfit_plan *first)
{
  struct warpfit_shape shape = *wf_launch_shape (&launch);
  struct warpfit_request request = *launch.request;
  struct warpfit_plan there;

  key->iterations = shape.gang_iterations = wf_store_nearest_count (key);
  if (key->iterations == wf_launch_iterations (&launch))
    return;
  request.shape = &shape;
  launch.request = &request;
  if (!tuning->subject.as_gcc && wf_plan (&launch, &there))
    *first = there;
  key->first = wf_plan_sizes (first);
}

/* Return the member CODE of a key for SUBJECT under MAPPING.  Sizes that suit
   one mapping say nothing of another.  Profiles store this.  */

static uint64_t
code_under (const struct wf_tuning_subject *subject,
            enum wf_thread_mapping mapping)
{
  return subject->code_hash + mapping;
}

/* Return whether the store has KEY's kernel under a mapping other than that of
   SUBJECT.  */

static bool
has_other_mapping (const struct wf_tuning_subject *subject, struct wf_key key)
{
  for (enum wf_thread_mapping mapping = 0; mapping < WF_MAPPINGS; mapping++)
    {
      key.code = code_under (subject, mapping);
      if (mapping != subject->mapping && wf_store_has_kernel (&key))
        return true;
    }
  return false;
}

/* Fill VARIANT for LAUNCH, whose plan is FIRST.  The lock is held.  */

static void
prepare (struct wf_tuning *tuning, const struct wf_launch *launch,
         struct warpfit_plan first, const struct wf_trial *trial,
         struct variant *variant)
{
  const struct wf_tuning_subject *subject = &tuning->subject;
  const struct warpfit_request *request = launch->request;
  struct wf_problem problem
      = { subject->device, subject->kernel, request, &first,
          subject->openmp && subject->mapping == WF_MAPPING_GCC };

  variant->asked = (struct wf_sizes){ request->gangs, request->workers };
  variant->key
      = (struct wf_key){ .kernel = subject->kernel->name,
                         .device = warpfit_device_name (subject->device),
                         .code = code_under (subject, subject->mapping),
                         .simulated = subject->simulated,
                         .asked = variant->asked,
                         .first = wf_plan_sizes (&first),
                         .vector_length = first.vector_length,
                         .iterations = wf_launch_iterations (launch) };
  tuning->other_mapping = has_other_mapping (subject, variant->key);
  if (!tuning->pin.excluded && adopt_old (problem, trial, variant))
    return;

  move_to_nearest (tuning, *launch, &variant->key, &first);
  variant->progress.chosen = variant->key.first;

  const struct wf_tune_record *earlier = wf_store_find (&variant->key);
  uint32_t state = earlier ? earlier->progress.state : WARPFIT_TUNING_LEARNING;
  if (tuning->pin.excluded)
    variant->progress.state = WF_TUNING_EXCLUDED;
  else if (state == WARPFIT_TUNING_FASTER)
    adopt (&problem, &earlier->progress, earlier->progress.chosen, variant);
  else if (state == WARPFIT_TUNING_KEPT)
    variant->progress = earlier->progress;
  else if (learning)
    {
      struct warpfit_request open = *request;

      /* Under GCC's mapping, another region can tell a team's threads.  */
      if (problem.no_larger)
        open.workers = first.workers;
      problem.request = &open;
      variant->tuner = wf_tuner_new (&problem, earlier);
    }
}

/* Return the variant for LAUNCH, whose plan is FIRST, or null if there is no
   room for another.  */

static struct variant *
variant_for (struct wf_tuning *tuning, const struct wf_launch *launch,
             const struct warpfit_plan *first, const struct wf_trial *trial)
{
  struct wf_sizes asked = { launch->request->gangs, launch->request->workers };
  uint64_t iterations = wf_launch_iterations (launch);

  for (int i = 0; i < MOST_VARIANTS; i++)
    {
      struct variant *variant = tuning->variants[i];

      if (!variant)
        {
          pthread_mutex_lock (&lock);
          variant = tuning->variants[i];
          if (!variant && (variant = calloc (1, sizeof *variant)))
            {
              prepare (tuning, launch, *first, trial, variant);
              tuning->variants[i] = variant;
            }
          pthread_mutex_unlock (&lock);
        }
      if (!variant
          || (wf_same_sizes (variant->asked, asked)
              && wf_store_count_serves (variant->key.iterations, iterations)))
        return variant;
    }
  return NULL;
}

/* Add to the store what TUNING has learned since the last call.  The lock is
   held.  */

static void
store_updates (struct wf_tuning *tuning)
{
  for (int i = 0; learning && i < MOST_VARIANTS && tuning->variants[i]; i++)
    {
      struct variant *variant = tuning->variants[i];
      struct wf_tune_record update
          = { .progress = variant->progress,
              .launches = atomic_exchange (&variant->launches, 0) };

      if (!variant->tuner || wf_tuner_export (variant->tuner, &update))
        wf_store_add (&variant->key, &update);
      wf_record_clear (&update);
    }
}

static void
tell_tuner (void *data, uint64_t ticket, uint64_t nanoseconds, bool overlapped)
{
  struct variant *variant = data;

  if (overlapped)
    variant->overlapped = true;
  warpfit_tuner_report (variant->tuner, ticket, overlapped ? 0 : nanoseconds);
}

/* Where the tuner takes its first choice, *PLAN stays as it is, since that is
   the first choice at this launch's own trip count.  */

static void
ask_tuner (struct wf_tuning *tuning, struct variant *variant,
           struct warpfit_plan *plan, struct wf_trial *trial)
{
  struct warpfit_tuner *tuner = variant->tuner;
  struct warpfit_plan next = { .size = sizeof next };
  uint64_t ticket;

  if (!wf_tuner_is_settled (tuner))
    wf_timers_collect (&tuning->timers);
  warpfit_tuner_next (tuner, &next, &ticket);
  if (ticket)
    trial->timer = wf_timer_take (&tuning->timers, tell_tuner, variant, ticket);
  if (!wf_same_sizes (wf_plan_sizes (&next), variant->key.first))
    {
      trial->reason = ticket ? "tried by the tuner" : "tuned";
      *plan = next;
    }
}

void
wf_tuning_choose (struct wf_tuning *tuning, const struct wf_launch *launch,
                  struct warpfit_plan *plan, struct wf_trial *trial)
{
  struct warpfit_request request = *launch->request;
  struct wf_launch asked = *launch;

  asked.request = &request;
  if (trial->gangs_hidden)
    request.gangs = plan->gangs;
  if (trial->workers_hidden)
    request.workers = plan->workers;
  if (is_pinned (tuning)
      && wf_pin_apply (&tuning->pin, &tuning->subject, &asked, &request, plan))
    trial->reason = "pinned";

  struct variant *variant = learning || have_profile
                                ? variant_for (tuning, &asked, plan, trial)
                                : NULL;
  if (!variant)
    return;

  if (learning)
    atomic_fetch_add_explicit (&variant->launches, 1, memory_order_relaxed);
  if (variant->reason)
    {
      trial->reason = variant->reason;
      *plan = variant->plan;
    }
  if (variant->tuner)
    ask_tuner (tuning, variant, plan, trial);
}

void
wf_trial_start (struct wf_tuning *tuning, struct wf_trial *trial,
                CUstream stream)
{
  if (trial->timer)
    wf_timer_start (&tuning->timers, trial->timer, stream);
}

void
wf_trial_stop (struct wf_tuning *tuning, struct wf_trial *trial,
               CUstream stream)
{
  if (trial->timer)
    wf_timer_stop (&tuning->timers, trial->timer, stream);
  trial->timer = NULL;
}

void
wf_trial_skip (struct wf_tuning *tuning, struct wf_trial *trial)
{
  if (trial->timer)
    wf_timer_cancel (&tuning->timers, trial->timer);
  trial->timer = NULL;
}

/* Write to OUT what is known of VARIANT.  */

static void
describe_variant (const struct variant *variant, FILE *out)
{
  char text[256] = "not tuned";

  if (variant->tuner)
    warpfit_tuner_explain (variant->tuner, text, sizeof text);
  else if (variant->progress.state != WARPFIT_TUNING_LEARNING)
    wf_progress_explain (&variant->progress, variant->key.first, text,
                         sizeof text);
  else if (!learning)
    snprintf (text, sizeof text, "the profile has no sizes for it");

  fprintf (out, "%s%s",
           wf_progress_is_final (&variant->progress) ? "from the profile: "
                                                     : "",
           text);
  if (variant->overlapped)
    fputs ("; the tuner leaves out launches that overlap another queue's", out);
}

char *
wf_tuning_describe (struct wf_tuning *tuning)
{
  char *text = NULL;
  size_t size;

  if ((!learning && !have_profile) || !tuning->variants[0])
    return NULL;
  FILE *out = open_memstream (&text, &size);
  if (!out)
    return NULL;

  for (int i = 0; i < MOST_VARIANTS && tuning->variants[i]; i++)
    {
      const struct variant *variant = tuning->variants[i];

      if (tuning->variants[1])
        fprintf (out, "%sat %" PRIu32 " x %" PRIu32 ", ", i ? ". " : "",
                 variant->key.first.gangs, variant->key.first.workers);
      describe_variant (variant, out);
    }
  if (tuning->other_mapping)
    fputs ("; sizes in the profile that were timed on other code, under "
           "another mapping, are kept and not used",
           out);
  fclose (out);
  return text;
}

void
wf_tuning_collect (struct wf_tuning *tuning)
{
  wf_timers_collect (&tuning->timers);
  wf_timers_clear (&tuning->timers);
}

void
wf_tuning_close (struct wf_tuning *tuning)
{
  pthread_mutex_lock (&lock);
  store_updates (tuning);
  *tuning->link = tuning->next;
  if (tuning->next)
    tuning->next->link = tuning->link;
  pthread_mutex_unlock (&lock);

  wf_timers_free (&tuning->timers);
  for (int i = 0; i < MOST_VARIANTS && tuning->variants[i]; i++)
    {
      warpfit_tuner_free (tuning->variants[i]->tuner);
      free (tuning->variants[i]);
    }
  free (tuning);
}

const char *
wf_tuning_save (void)
{
  pthread_mutex_lock (&lock);
  for (struct wf_tuning *tuning = open_kernels; tuning; tuning = tuning->next)
    store_updates (tuning);
  const char *file = wf_store_save ();
  pthread_mutex_unlock (&lock);
  return file;
}
