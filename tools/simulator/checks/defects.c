/* Reporting what is wrong with a program that can go on running: each defect
   once, unless the user has suppressed it.  */

#include "simulator/checks/defects.h"

#include "simulator/output.h"
#include "simulator/settings.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The lock guards a set of strings that last as long as the process.  */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct wf_arena arena;
static struct wf_map kept;

static atomic_bool has_failed;
static atomic_uint faults_passed; /* After which the program went on.  */

/* Return the set's copy of the SIZE bytes at KEY, or null if there is no
   memory.  Set *IS_NEW to whether it has just been made.  */

static const char *
keep (const void *key, size_t size, bool *is_new)
{
  pthread_mutex_lock (&lock);

  const struct wf_slot *slot = wf_map_find (&kept, key, size);
  const char *copy = slot ? slot->key : wf_arena_text (&arena, key, size);
  *is_new = !slot;
  if (!slot && copy)
    wf_map_set (&kept, copy, size, 0);
  pthread_mutex_unlock (&lock);
  return copy;
}

struct wf_place
wf_sim_keep_place (const char *kernel, const char *file, uint32_t line)
{
  bool is_new;

  return (struct wf_place){ kernel ? keep (kernel, strlen (kernel), &is_new)
                                   : NULL,
                            file ? keep (file, strlen (file), &is_new) : NULL,
                            line };
}

void
wf_sim_note_source (struct wf_mapped_array *array,
                    const struct wf_mapped_array *source, struct wf_place place)
{
  struct wf_mapped_array copy = { 0 };
  bool is_new;

  if (source && source->source)
    array->source = source->source;
  if (!source || source->source)
    return;
  copy.last_store = place;
  copy.host = source->host;
  copy.size = source->size;
  copy.directive = source->directive;
  copy.before = source->before;
  copy.after = source->after;
  copy.direction = source->direction;
  copy.is_openmp = source->is_openmp;
  array->source = (const void *) keep (&copy, sizeof copy, &is_new);
}

/* Add a letter to the file through which 'warpfit run' hears of the run.  */

static void
stamp (const char *letter)
{
  const char *name = secure_getenv ("WARPFIT_REPORT_STAMP");
  int fd = name ? open (name, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;

  if (fd < 0)
    return;
  if (write (fd, letter, 1) < 0)
    wf_sim_complain ("cannot write to %s: %m", name);
  close (fd);
}

void
wf_sim_note_launch (void)
{
  static atomic_bool told;

  if (!atomic_exchange (&told, true))
    stamp (WF_SIM_STAMP_LAUNCH);
}

void
wf_sim_note_fault (void)
{
  if (!atomic_exchange (&has_failed, true))
    stamp (WF_SIM_STAMP_FAULT);
}

/* The C library lets a handler call exit, and goes on with the others.  */

static void
correct_status (int status, void *unused)
{
  (void) unused;
  if (faults_passed)
    wf_sim_complain ("the run fails for %u fault%s above; --suppress takes a"
                     " file of kernels and lines to excuse",
                     faults_passed, faults_passed == 1 ? "" : "s");
  if (status == EXIT_SUCCESS && has_failed)
    exit (EXIT_FAILURE);
}

void
wf_sim_watch_exit_status (void)
{
  on_exit (correct_status, NULL);
}

/* A suppression's file stands for the whole name, or for its last parts.  */

static bool
suppresses (const struct wf_sim_suppression *rule, struct wf_place place)
{
  if (!rule->line)
    return place.kernel && wf_pattern_matches (rule->pattern, place.kernel);
  for (const char *file = rule->line == place.line ? place.file : NULL; file;
       file = strchr (file, '/') ? strchr (file, '/') + 1 : NULL)
    if (fnmatch (rule->pattern, file, 0) == 0)
      return true;
  return false;
}

static bool
is_suppressed (struct wf_place place)
{
  for (size_t i = 0; i < wf_sim_settings.suppression_count; i++)
    if (suppresses (&wf_sim_settings.suppressions[i], place))
      return true;
  return false;
}

static void
put_place (FILE *out, const char *lead, struct wf_place place)
{
  fputs (lead, out);
  if (!place.file)
    return;
  fputs (" at ", out);
  wf_put_text (out, place.file);
  fprintf (out, ":%" PRIu32, place.line);
}

/* An array as a message shows it.  */

struct named_array
{
  const struct wf_mapped_array *array; /* Null if no directive mapped it.  */
  struct wf_place directive;
  char *name;
};

static struct named_array
name_array (const struct wf_mapped_array *array, struct wf_place use,
            bool stores)
{
  struct named_array named = { .array = array };

  if (array)
    {
      named.directive = wf_sim_directive_at (array->directive, use.file);
      named.name = wf_sim_array_name (array, named.directive, use, stores);
    }
  return named;
}

static void
put_array (FILE *out, const struct named_array *named)
{
  if (named->name)
    fprintf (out, "'%s'", named->name);
  else if (named->array)
    fprintf (out, "an array of %" PRIu64 " bytes", named->array->size);
  else
    fputs ("device memory", out);
}

static void
put_clause (FILE *out, const struct named_array *named, const char *opening)
{
  fprintf (out, "%s%s)", opening, named->name ? named->name : "...");
}

/* Say how NAMED is mapped, and what to write so that it is also copied in
   DIRECTION: by that directive, unless it does already, or by an update.  */

static void
put_cure (FILE *out, const struct named_array *named, unsigned direction,
          bool by_update)
{
  static const char *const updates[2][2]
      = { { "acc update device(", "acc update self(" },
          { "omp target update to(", "omp target update from(" } };
  const struct wf_mapped_array *array = named->array;
  bool to_device = direction == WF_COPIES_TO;

  if (!array)
    {
      fputs ("\n  it is from a call such as acc_create or omp_target_alloc,"
             " which copies nothing",
             out);
      return;
    }
  fputs ("\n  it is mapped by ", out);
  put_clause (out, named, wf_sim_clause (array, array->direction));
  put_place (out, "", named->directive);
  fputs ("\n  write ", out);
  if (!by_update && !(array->direction & direction))
    {
      bool at_exit = array->is_entered && !to_device;

      put_clause (out, named,
                  wf_sim_clause (array, at_exit
                                            ? direction
                                            : array->direction | direction));
      fputs (at_exit ? " in its 'exit data'" : " there", out);
      if (array->is_for_one_kernel)
        return;
      fputs (", or ", out);
    }
  putc ('\'', out);
  put_clause (out, named, updates[array->is_openmp][!to_device]);
  fputs (to_device ? "' after the host sets it" : "' before the host reads it",
         out);
}

static void
put_data_defect (FILE *out, enum wf_defect_kind kind,
                 const struct wf_place places[2],
                 const struct named_array *named)
{
  if (places[0].kernel && kind != WF_DEFECT_COPIED_BACK)
    fprintf (out, "kernel '%s': ", places[0].kernel);
  fputs (kind == WF_DEFECT_DROPPED ? "the stores to " : "", out);
  put_array (out, named);
  if (kind == WF_DEFECT_DROPPED)
    {
      fputs (" are lost: nothing read them or copied them back", out);
      put_place (out, "\n  it is stored to", places[0]);
      put_cure (out, named, WF_COPIES_FROM, false);
      return;
    }
  if (kind == WF_DEFECT_STALE)
    {
      fputs (" is out of date: the host has changed it since it was copied",
             out);
      put_place (out, "\n  it is read", places[0]);
      put_cure (out, named, WF_COPIES_TO, true);
      return;
    }

  if (kind == WF_DEFECT_COPIED_BACK)
    fputs (
        " is copied back over the host's, with parts that were never written",
        out);
  else
    {
      fputs (" is used, and was never written on the device", out);
      put_place (out, "\n  it is read", places[0]);
      if (places[1].file && places[1].line != places[0].line)
        put_place (out, ", and the value is used", places[1]);
    }

  const struct wf_mapped_array *origin
      = named->array ? named->array->source : NULL;
  struct named_array source
      = name_array (origin, origin ? origin->last_store : places[0], false);
  if (source.array)
    {
      fputs ("\n  a kernel copied them from ", out);
      put_array (out, &source);
      put_place (out, "", origin->last_store);
    }
  put_cure (out, source.array ? &source : named, WF_COPIES_TO, false);
  free (source.name);
}

/* Return whether DEFECT is the first of its kind, array and PLACES.  */

static bool
is_first (const struct wf_defect *defect, const struct wf_place places[2])
{
  const struct wf_mapped_array *array = defect->array;
  bool swap = defect->kind == WF_DEFECT_RACE && places[0].line > places[1].line;
  const uintptr_t key[]
      = { defect->kind,
          places[0].file ? 0 : (uintptr_t) places[0].kernel,
          (uintptr_t) places[swap].file,
          places[swap].line,
          array ? array->directive : (uintptr_t) places[!swap].file,
          array ? array->index : places[!swap].line };
  bool is_new;

  keep (key, sizeof key, &is_new);
  return is_new;
}

void
wf_sim_show_defect (const struct wf_defect *defect,
                    const struct wf_place places[2], const char *text)
{
  bool is_fault = defect->kind <= WF_DEFECT_UNWRITTEN;

  if (is_suppressed (places[0]) || is_suppressed (places[1])
      || !is_first (defect, places))
    return;

  /* GCC may copy a variable into and out of each team.  */
  if ((defect->kind == WF_DEFECT_RACE || defect->kind == WF_DEFECT_SAME_VALUE)
      && wf_sim_is_openmp_directive (places[0])
      && wf_sim_is_openmp_directive (places[1]))
    return;

  struct named_array named
      = name_array (defect->array, places[0],
                    defect->kind == WF_DEFECT_DROPPED
                        || defect->kind == WF_DEFECT_COPIED_BACK);
  char *made = NULL;
  size_t size;
  FILE *out = text ? NULL : open_memstream (&made, &size);
  if (out)
    {
      put_data_defect (out, defect->kind, places, &named);
      if (named.array ? !named.directive.file
                      : places[0].kernel && !places[0].file)
        fputs (
            "\n  compile and link with -g, and have addr2line on PATH, to see"
            " the source lines",
            out);
      text = fclose (out) == 0 ? made : NULL;
    }
  if (!is_suppressed (named.directive))
    {
      wf_sim_complain_at_length (is_fault ? "fault" : "warning",
                                 text ? text
                                      : "the host has no memory to say more");
      faults_passed += is_fault;
      if (is_fault)
        wf_sim_note_fault ();
    }
  free (made);
  free (named.name);
}

void
wf_sim_warn_of_no_effect (const char *kernel, uintptr_t directive)
{
  struct wf_place places[2] = { wf_sim_directive_at (directive, NULL) };
  char *text = NULL;
  size_t size;
  FILE *out = open_memstream (&text, &size);

  if (!out)
    return;
  places[0].kernel = wf_sim_keep_place (kernel, NULL, 0).kernel;
  fprintf (out, "kernel '%s': ", kernel);
  put_place (out, "the region", places[0]);
  fputs (
      " stores nothing\n  each gang has its own copy of a scalar, so a sum or a"
      " maximum needs 'reduction'",
      out);
  if (fclose (out) == 0)
    wf_sim_show_defect (&(struct wf_defect){ .kind = WF_DEFECT_NO_EFFECT },
                        places, text);
  free (text);
}
