/* The WARPFIT_* variables, and warnings to the user who set them.  */

#include "libgomp/settings.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "occupancy/device.h"
#include "passes/passes.h"
#include "support/text.h"

static sigset_t
only_sigpipe (void)
{
  sigset_t set;

  sigemptyset (&set);
  sigaddset (&set, SIGPIPE);
  return set;
}

struct wf_pipe_guard
wf_guard_pipes (void)
{
  struct wf_pipe_guard guard = { .had_error = ferror (stderr) };
  sigset_t pipe = only_sigpipe (), pending;

  pthread_sigmask (SIG_BLOCK, &pipe, &guard.mask);
  guard.was_pending = !sigpending (&pending) && sigismember (&pending, SIGPIPE);
  return guard;
}

void
wf_unguard_pipes (const struct wf_pipe_guard *guard)
{
  sigset_t pipe = only_sigpipe ();
  int error = errno;

  fflush (stderr);
  if (!guard->had_error)
    clearerr (stderr);
  if (!guard->was_pending)
    sigtimedwait (&pipe, NULL, &(struct timespec){ 0 });
  pthread_sigmask (SIG_SETMASK, &guard->mask, NULL);
  errno = error;
}

void
wf_warn (const char *format, ...)
{
  char message[2048];
  va_list ap;

  va_start (ap, format);
  vsnprintf (message, sizeof message, format, ap);
  va_end (ap);

  struct wf_pipe_guard guard = wf_guard_pipes ();
  flockfile (stderr);
  fputs ("warpfit: ", stderr);
  wf_put_text (stderr, message);
  fputc ('\n', stderr);
  funlockfile (stderr);
  wf_unguard_pipes (&guard);
}

const char *
wf_setting (const char *name)
{
  const char *value = secure_getenv (name);

  return value && *value ? value : NULL;
}

char *
wf_absolute_path (const char *name)
{
  char *folder = *name == '/' ? NULL : getcwd (NULL, 0);
  char *whole = wf_print_to_string ("%s%s%s", folder ? folder : "",
                                    folder ? "/" : "", name);

  free (folder);
  return whole;
}

/* Return the place of NAME's value among WORDS, which a null ends, or 0 if it
   has none.  EXPECTED lists them for the warning.  */

static unsigned
choice (const char *name, const char *const *words, const char *expected)
{
  const char *value = wf_setting (name);

  if (!value)
    return 0;
  for (unsigned i = 0; words[i]; i++)
    if (strcasecmp (value, words[i]) == 0)
      return i;
  wf_warn ("ignoring %s='%.200s': expected %s", name, value, expected);
  return 0;
}

/* Pairs of words for off and on.  */
#define FLAG_WORDS "0", "1", "no", "yes", "off", "on", "false", "true"

bool
wf_setting_flag (const char *name)
{
  static const char *const words[] = { FLAG_WORDS, NULL };

  return choice (name, words, "0 or 1") % 2;
}

static enum wf_report_form
report_form (void)
{
  static const char *const words[] = { FLAG_WORDS, "summary", "untimed", NULL };
  const unsigned flags = sizeof words / sizeof *words - 3;
  unsigned place = choice ("WARPFIT_REPORT", words, "0, 1, summary or untimed");

  if (place >= flags)
    return place == flags ? WF_REPORT_SUMMARY : WF_REPORT_UNTIMED;
  return place % 2 ? WF_REPORT_FULL : WF_REPORT_NONE;
}

static uint32_t
max_registers (void)
{
  const char *value = wf_setting ("WARPFIT_MAX_REGISTERS");
  uint64_t count;

  if (!value)
    return 0;
  if (wf_parse_u64 (value, WF_MAX_REGISTERS, &count) && count)
    return (uint32_t) count;
  wf_warn ("ignoring WARPFIT_MAX_REGISTERS='%.200s': expected a number from 1 "
           "to %d",
           value, WF_MAX_REGISTERS);
  return 0;
}

/* Whoever names a pass doubts it, so a list that is not understood turns off
   more, not less.  */

static uint32_t
disabled_passes (void)
{
  const char *list = wf_setting ("WARPFIT_NO_REWRITE");
  char names[WF_REMARK_SIZE];
  uint32_t set = 0;

  if (!list || !wf_parse_passes (list, &set))
    return set;
  wf_list_passes (names);
  wf_warn ("taking WARPFIT_NO_REWRITE='%.200s' for WARPFIT_REWRITE=0: expected "
           "%s, with commas between",
           list, names);
  return WF_REWRITES_ALL;
}

void
wf_settings_read (struct wf_settings *settings)
{
  static const char *const policies[] = { "warpfit", "gcc", "off", NULL };
  static const char *const sources[] = { "auto", "driver", "builtin", NULL };
  static const char *const on_off[]
      = { "1", "0", "yes", "no", "on", "off", "true", "false", NULL };

  settings->policy = choice ("WARPFIT_POLICY", policies, "warpfit, gcc or off");
  settings->disabled_passes = disabled_passes ();
  if (choice ("WARPFIT_REWRITE", on_off, "0 or 1") % 2)
    settings->disabled_passes |= WF_REWRITES_ALL;
  settings->cache = choice ("WARPFIT_MEMORY_CACHE", on_off, "0 or 1") % 2 == 0;
  settings->max_registers = max_registers ();
  settings->source
      = choice ("WARPFIT_OCCUPANCY", sources, "auto, driver or builtin");
  settings->report = report_form ();
  settings->report_file = wf_setting ("WARPFIT_REPORT_FILE");
  settings->collect = settings->report || settings->report_file;
}
