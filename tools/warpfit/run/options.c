/* The options of 'warpfit run'.  Inside a program a bad setting only earns a
   warning, so they are checked here, before a long run is wasted.  */

#include "warpfit/run/options.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "internal.h"
#include "simulator/settings.h"
#include "warpfit/assess/target.h"
#include "warpfit/command.h"
#include "warpfit/options.h"
#include "warpfit/run/executable.h"

enum
{
  KEY_POLICY = WF_FIRST_LONG_KEY,
  KEY_OCCUPANCY,
  KEY_PIN,
  KEY_PRELOAD,
  KEY_TUNE,
  KEY_PROFILE,
  KEY_TUNE_EXCLUDE,
  KEY_SIMULATE,
  KEY_REPORT,
  KEY_REPORT_FILE,
  KEY_MAX_REGISTERS,
  KEY_NO_REWRITE,

  /* These need --simulate.  */
  KEY_REGISTERS,
  KEY_CARDS,
  KEY_MEMORY,
  KEY_NO_OCCUPANCY_API,
  KEY_FAIL,
  KEY_TRACE,
  KEY_EXECUTE,
  KEY_CHECK,
  KEY_SUPPRESS,
  KEY_REJOIN,
  KEY_ALL_CORES
};

/* Keep an abbreviation of the option above working, although a later option
   begins in the same way.  */

#define ABBREVIATION(text)                                                     \
  {                                                                            \
    .name = (text), .flags = OPTION_ALIAS | OPTION_HIDDEN                      \
  }

static const struct argp_option options[] = {
  { .doc = "Reporting:", .group = 1 },
  { "report", KEY_REPORT, "summary", OPTION_ARG_OPTIONAL,
    "At exit, print on standard error where the cost was and what to change; "
    "then each kernel's sizes, unless 'summary' is given",
    0 },
  ABBREVIATION ("rep"),
  ABBREVIATION ("repo"),
  ABBREVIATION ("repor"),
  { "report-file", KEY_REPORT_FILE, "FILE", 0,
    "Write the report as JSON, for 'warpfit report'; %p stands for the process "
    "and %r for the MPI rank",
    0 },
  { .doc = "Choosing sizes:", .group = 2 },
  { "policy", KEY_POLICY, "WHOSE", 0,
    "'warpfit' (the default), 'gcc' for GCC's sizes with the guard, or 'off'",
    0 },
  { "occupancy", KEY_OCCUPANCY, "SOURCE", 0,
    "Who answers: 'auto' (the default), 'driver' or 'builtin'", 0 },
  { "pin", KEY_PIN, "PATTERN=GANGS:WORKERS", 0,
    "Fix the sizes of the kernels that match; either may be empty "
    "(repeatable)",
    0 },
  { "max-registers", KEY_MAX_REGISTERS, "N", 0,
    "Link each image with at most N registers a thread", 0 },
  { "no-rewrite", KEY_NO_REWRITE, "PASS,...", OPTION_ARG_OPTIONAL,
    "Turn off those passes, or all but the refit", 0 },
  { "preload", KEY_PRELOAD, NULL, 0,
    "Select the plugin with LD_PRELOAD, for a script that starts a program "
    "with a DT_RPATH",
    0 },
  { .doc = "Tuning:", .group = 3 },
  { "tune", KEY_TUNE, NULL, 0,
    "Time the program's launches, and try other sizes on later ones", 0 },
  { "profile", KEY_PROFILE, "FILE", 0,
    "Use the sizes learned in FILE, and with --tune add to them", 0 },
  { "tune-exclude", KEY_TUNE_EXCLUDE, "PATTERN", 0,
    "Do not tune the kernels that match (repeatable)", 0 },
  { .doc = "With no GPU:", .group = 4 },
  { "simulate", KEY_SIMULATE, "NAME", 0, "Run on a simulated GPU of this model",
    0 },
  ABBREVIATION ("s"),
  { "execute", KEY_EXECUTE, "WHAT", 0,
    "'device' runs the PTX (the default), and 'host' each region's host "
    "version",
    0 },
  { "check", KEY_CHECK, "KIND[,KIND]", 0,
    "Also look for 'races', wrong 'data' clauses, or 'all'; and fail if "
    "nothing is launched",
    0 },
  { "suppress", KEY_SUPPRESS, "FILE", 0,
    "Say nothing of the kernels and the FILE:LINE places that FILE lists", 0 },
  { "rejoin", KEY_REJOIN, "WHEN", 0,
    "'early' keeps a warp's lanes in lockstep (the default), and 'late' lets "
    "them meet only where the code says so",
    0 },
  { "all-cores", KEY_ALL_CORES, NULL, 0,
    "Use every core even for kernels with atomics, malloc or printf, whose "
    "results may then vary",
    0 },
  { "registers", KEY_REGISTERS, "[PATTERN=]N", 0,
    "The registers of its kernels, or of those that match (repeatable)", 0 },
  { "cards", KEY_CARDS, "N", 0, "How many such GPUs there are", 0 },
  ABBREVIATION ("c"),
  { "memory", KEY_MEMORY, "BYTES", 0, "The free memory of each", 0 },
  ABBREVIATION ("m"),
  { "no-occupancy-api", KEY_NO_OCCUPANCY_API, NULL, 0,
    "Play a driver that lacks the occupancy calls", 0 },
  ABBREVIATION ("n"),
  ABBREVIATION ("no"),
  ABBREVIATION ("no-"),
  { "fail", KEY_FAIL, "CALL[:NTH[:CODE]]", 0,
    "Make a driver call fail (repeatable)", 0 },
  { "trace", KEY_TRACE, "FILE", 0, "Write a line to FILE for each driver call",
    0 },
  { 0 }
};

struct run_arguments
{
  struct wf_run run;
  bool tunes, off, executes_host;
  const char *passes;          /* Those that are turned off by name.  */
  const char *needs_simulator; /* The last option that does, or null.  */
  const struct warpfit_device *device; /* To simulate.  */
  uint64_t memory;
  const char *trace, *report_file;

  /* The repeatable options.  */
  const char *pins, *exclusions, *registers, *failures, *checks;
};

void
wf_export (const char *name, const char *value)
{
  if (setenv (name, value, 1) != 0)
    wf_fatal ("cannot set %s: %s", name, strerror (errno));
}

/* Return the path that OPTION gives as ARG, made absolute because the
   program may change its directory.  */

static const char *
file_name (const char *option, const char *arg)
{
  if (!*arg)
    wf_fatal ("%s needs the name of a file", option);
  if (*arg == '/')
    return arg;

  char *here = getcwd (NULL, 0);
  if (!here)
    wf_fatal ("cannot find the current folder: %s", strerror (errno));
  return wf_format ("%s/%s", (char *) wf_retain (here), arg);
}

/* A pattern cannot hold a semicolon, which separates a variable's entries.  */

static void
check_pattern (const char *option, const char *pattern)
{
  if (!*pattern || strchr (pattern, ';'))
    wf_fatal ("%s needs a kernel's name or a pattern, with no ';' in it",
              option);
}

static void
check_pin (const char *arg)
{
  struct wf_sizes sizes;
  char *pattern = wf_format ("%s", arg);

  if (!wf_pin_parse (pattern, &sizes))
    wf_fatal ("--pin needs PATTERN=GANGS:WORKERS, with at least one size and "
              "none that is zero, not '%s'",
              arg);
  check_pattern ("--pin", pattern);
}

static void
check_registers (const char *arg)
{
  char *pattern = wf_format ("%s", arg), *equals = strchr (pattern, '=');

  wf_option_number ("--registers", equals ? equals + 1 : arg, 1,
                    WF_MAX_REGISTERS);
  if (equals)
    {
      *equals = '\0';
      check_pattern ("--registers", pattern);
    }
}

static bool
is_simulated_call (const char *call)
{
  static const char *const names[] = {
#define WF_SIM_CALL(name, suffix, ...) #name, #name #suffix,
#include "simulator/driver/calls.def"
#undef WF_SIM_CALL
    "*"
  };

  for (size_t i = 0; i < WF_COUNT (names); i++)
    if (strcmp (call, names[i]) == 0)
      return true;
  return false;
}

static void
check_failure (const char *arg)
{
  char *rest = wf_format ("%s", arg);
  const char *call = strsep (&rest, ":"), *nth = strsep (&rest, ":");

  if (!is_simulated_call (call))
    wf_fatal ("--fail needs a driver call, such as cuMemAlloc, or '*', not "
              "'%s'",
              call);
  if (nth)
    wf_option_count ("--fail's NTH", nth, 0);
  if (rest)
    wf_option_number ("--fail's CODE", rest, 1, CUDA_ERROR_UNKNOWN);
}

/* In 'run --trace ./program 100' the program becomes the argument of OPTION.
   Refuse to write over it.  */

static void
refuse_program (const char *option, const char *path)
{
  struct stat status;

  if (stat (path, &status) == 0 && S_ISREG (status.st_mode)
      && wf_executable_examine (path).elf)
    wf_fatal ("%s would write over the program %s; name the file to write",
              option, path);
}

/* Refuse one file for two purposes, since one would write over the other.  */

static void
refuse_shared_files (const struct run_arguments *arguments)
{
  const char *const names[] = { "the profile", "the report", "the trace" };
  const char *const files[] = { getenv ("WARPFIT_PROFILE"),
                                arguments->report_file, arguments->trace };

  for (size_t i = 0; i < 3; i++)
    for (size_t j = 0; j < i; j++)
      if (files[i] && files[j] && wf_is_same_file (files[i], files[j])
          && !wf_report_is_stream (files[i]))
        wf_fatal ("%s and %s are both %s; give each a file of its own",
                  names[j], names[i], files[i]);
}

/* Return TEXT with each '%' doubled, so that it stands for itself.  */

static const char *
quote_percents (const char *text)
{
  char *quoted = wf_alloc (2 * strlen (text) + 1, 1), *end = quoted;

  for (; *text; text++)
    if ((*end++ = *text) == '%')
      *end++ = '%';
  return quoted;
}

/* The report is written at exit, so say now if that is going to fail.  It is
   only a warning, since the program may yet make the folder.  */

static void
export_report_file (const char *pattern)
{
  const char *path = file_name ("--report-file", pattern);
  const char *here
      = wf_retain (strndup (path, strlen (path) - strlen (pattern)));
  const char *folder = dirname (wf_format ("%s", pattern));
  struct stat status;
  bool exists = stat (path, &status) == 0;

  refuse_program ("--report-file", path);
  if (exists && S_ISDIR (status.st_mode))
    wf_fatal ("--report-file needs the name of a file, and %s is a folder",
              pattern);
  if (!strchr (folder, '%')
      && (exists ? access (path, W_OK)
                 : access (wf_format ("%s/", folder), W_OK | X_OK))
             != 0)
    wf_message ("warning: cannot write the report %s: %s", pattern,
                strerror (errno));
  wf_export ("WARPFIT_REPORT_FILE",
             wf_format ("%s%s", quote_percents (here), pattern));
}

/* The simulator only adds to its trace, since several processes may share
   it, so each run starts by emptying it.  */

static void
start_trace (const char *path)
{
  refuse_program ("--trace", path);

  int fd = open (path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (fd < 0)
    wf_fatal ("cannot write the trace %s: %s", path, strerror (errno));
  close (fd);
  wf_export ("WARPFIT_SIM_TRACE", path);
}

static void
export_choice (const char *name, const char *option, const char *arg,
               const char *const *words)
{
  wf_export (name, words[wf_option_choice (option, arg, words)]);
}

/* Add ENTRY to *LIST, which is the value of the variable NAME.  */

static void
export_entry (const char *name, const char **list, const char *entry)
{
  *list = wf_join (*list, ";", entry);
  wf_export (name, *list);
}

/* Add the kinds in ARG to *LIST, which is the value of WARPFIT_SIM_CHECK.  */

static void
export_checks (const char *arg, const char **list)
{
  static const char *const kinds[] = { "races", "data", "all", NULL };
  char *word = strtok (wf_format ("%s", arg), ", ");

  do
    *list = wf_join (
        *list, ",",
        kinds[wf_option_choice ("--check", word ? word : arg, kinds)]);
  while ((word = strtok (NULL, ", ")));
  wf_export ("WARPFIT_SIM_CHECK", *list);
}

static void
export_suppressions (const char *arg)
{
  const char *path = file_name ("--suppress", arg);
  struct stat status;

  if (access (path, R_OK) != 0)
    wf_fatal ("cannot read the suppressions %s: %s", arg, strerror (errno));
  if (stat (path, &status) == 0 && S_ISDIR (status.st_mode))
    wf_fatal ("--suppress needs the name of a file, and %s is a folder", arg);
  wf_export ("WARPFIT_SIM_SUPPRESS", path);
}

static error_t
parse_simulator_option (int key, const char *arg,
                        struct run_arguments *arguments)
{
  static const char *const versions[] = { "device", "host", NULL };
  static const char *const times[] = { "early", "late", NULL };

  switch (key)
    {
    case KEY_REGISTERS:
      check_registers (arg);
      export_entry ("WARPFIT_SIM_REGISTERS", &arguments->registers, arg);
      break;
    case KEY_CARDS:
      wf_option_number ("--cards", arg, 0, WF_SIM_MAX_GPUS);
      wf_export ("WARPFIT_SIM_COUNT", arg);
      break;
    case KEY_MEMORY:
      arguments->memory = wf_option_bytes ("--memory", arg, 1, INT64_MAX);
      wf_export ("WARPFIT_SIM_MEMORY",
                 wf_format ("%" PRIu64, arguments->memory));
      break;
    case KEY_NO_OCCUPANCY_API:
      wf_export ("WARPFIT_SIM_OCCUPANCY_API", "0");
      break;
    case KEY_FAIL:
      check_failure (arg);
      export_entry ("WARPFIT_SIM_FAIL", &arguments->failures, arg);
      break;
    case KEY_EXECUTE:
      export_choice ("WARPFIT_SIM_EXECUTE", "--execute", arg, versions);
      arguments->executes_host = strcasecmp (arg, "host") == 0;
      break;
    case KEY_CHECK:
      export_checks (arg, &arguments->checks);
      arguments->run.check = true;
      break;
    case KEY_SUPPRESS:
      export_suppressions (arg);
      break;
    case KEY_REJOIN:
      export_choice ("WARPFIT_SIM_REJOIN", "--rejoin", arg, times);
      break;
    case KEY_ALL_CORES:
      wf_export ("WARPFIT_SIM_THREADS", "all");
      break;
    case KEY_TRACE:
      arguments->trace = file_name ("--trace", arg);
      break;
    default:
      return ARGP_ERR_UNKNOWN;
    }
  for (size_t i = 0; i < WF_COUNT (options); i++)
    if (options[i].key == key)
      arguments->needs_simulator = options[i].name;
  return 0;
}

static error_t
parse_option (int key, char *arg, struct argp_state *state)
{
  static const char *const policies[] = { "warpfit", "gcc", "off", NULL };
  static const char *const sources[] = { "auto", "driver", "builtin", NULL };
  static const char *const extents[] = { "summary", NULL };
  struct run_arguments *arguments = state->input;

  switch (key)
    {
    case KEY_REPORT:
      arguments->run.report = true;
      if (arg)
        export_choice ("WARPFIT_REPORT", "--report", arg, extents);
      else
        wf_export ("WARPFIT_REPORT", "1");
      return 0;
    case KEY_REPORT_FILE:
      arguments->run.report = true;
      arguments->report_file = arg;
      return 0;
    case KEY_NO_REWRITE:
      wf_option_passes (arg);
      if (arg)
        wf_export ("WARPFIT_NO_REWRITE",
                   arguments->passes = wf_join (arguments->passes, ",", arg));
      else
        wf_export ("WARPFIT_REWRITE", "0");
      return 0;
    case KEY_MAX_REGISTERS:
      wf_option_number ("--max-registers", arg, 1, WF_MAX_REGISTERS);
      wf_export ("WARPFIT_MAX_REGISTERS", arg);
      return 0;
    case KEY_POLICY:
      export_choice ("WARPFIT_POLICY", "--policy", arg, policies);
      arguments->off = strcasecmp (arg, "off") == 0;
      return 0;
    case KEY_OCCUPANCY:
      export_choice ("WARPFIT_OCCUPANCY", "--occupancy", arg, sources);
      return 0;
    case KEY_PIN:
      check_pin (arg);
      export_entry ("WARPFIT_PIN", &arguments->pins, arg);
      return 0;
    case KEY_PRELOAD:
      arguments->run.preload = true;
      return 0;
    case KEY_TUNE:
      arguments->tunes = true;
      wf_export ("WARPFIT_TUNE", "1");
      return 0;
    case KEY_PROFILE:
      arguments->tunes = true;
      wf_export ("WARPFIT_PROFILE", file_name ("--profile", arg));
      return 0;
    case KEY_TUNE_EXCLUDE:
      check_pattern ("--tune-exclude", arg);
      export_entry ("WARPFIT_TUNE_EXCLUDE", &arguments->exclusions, arg);
      return 0;
    case KEY_SIMULATE:
      arguments->run.simulate = true;
      arguments->device = wf_named_open (arg);
      wf_export ("WARPFIT_SIM_DEVICE", arguments->device->name);
      return 0;
    case ARGP_KEY_ARG:
      /* What follows is the program's, whatever it looks like.  */
      arguments->run.argv = state->argv + state->next - 1;
      state->next = state->argc;
      return 0;
    case ARGP_KEY_NO_ARGS:
      argp_error (state, "no program is given");
      return 0;
    default:
      return parse_simulator_option (key, arg, arguments);
    }
}

static const struct argp argp = {
  .options = options,
  .parser = parse_option,
  .args_doc = "[--] PROGRAM [ARG...]",
  .doc = "Run an unmodified OpenACC or OpenMP program, built by GCC, with "
         "warpfit choosing the sizes of its launches.\v"
         "The exit status is the program's own, or 127 if it is not found and "
         "126 if it cannot be run.",
};

struct wf_run
wf_run_options (int argc, char **argv)
{
  struct run_arguments arguments = { 0 };

  wf_parse_arguments (&argp, argc, argv, ARGP_IN_ORDER, &arguments);
  if (arguments.needs_simulator && !arguments.device)
    wf_fatal ("options such as --%s are the simulator's, and need --simulate",
              arguments.needs_simulator);
  if (arguments.run.check && arguments.executes_host)
    wf_fatal ("--check examines device code, which '--execute host' does "
              "not run");
  if (arguments.memory && arguments.device->memory_bytes
      && arguments.memory > arguments.device->memory_bytes)
    wf_fatal ("--memory is more than the %" PRIu64 " bytes of %s",
              arguments.device->memory_bytes, arguments.device->name);
  if (arguments.off && (arguments.tunes || arguments.pins))
    wf_message ("note: '--policy off' leaves every launch to GCC's plugin, so "
                "--tune, --profile and --pin change nothing");
  refuse_shared_files (&arguments);
  if (arguments.report_file)
    export_report_file (arguments.report_file);
  if (arguments.trace)
    start_trace (arguments.trace);
  return arguments.run;
}
