/* The warpfit command: it finds the subcommand and hands over to it.  */

#include <argp.h>
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "warpfit/command.h"
#include "warpfit/options.h"

static const struct subcommand
{
  const char *name;
  int (*main) (int argc, char **argv);
  const char *summary;
} subcommands[] = {
  { "devices", wf_devices_main, "List the GPUs that are present or known" },
  { "occupancy", wf_occupancy_main,
    "Say how many blocks an SM holds, and why" },
  { "inspect", wf_inspect_main, "List what the kernels in files use" },
  { "plan", wf_plan_main, "Give each kernel's sizes, and what would help" },
  { "check", wf_check_main, "Fail if a kernel cannot launch, for CI" },
  { "run", wf_run_main, "Run a GCC offload program with warpfit's sizes" },
  { "report", wf_report_main, "Show, merge and compare the reports of runs" },
  { "profile", wf_profile_main, "Show what tuning has learned" },
};

static const struct subcommand *
find_subcommand (const char *name)
{
  const char *names = NULL;

  for (size_t i = 0; i < WF_COUNT (subcommands); i++)
    {
      if (strcmp (name, subcommands[i].name) == 0)
        return &subcommands[i];
      names = wf_join (names, ", ", subcommands[i].name);
    }
  wf_fatal ("unknown command '%s'; the commands are %s", name, names);
}

static error_t
parse_option (int key, char *arg, struct argp_state *state)
{
  int *first = state->input;

  (void) arg;
  if (key == ARGP_KEY_NO_ARGS)
    argp_error (state, "no command is given");
  if (key != ARGP_KEY_ARG)
    return ARGP_ERR_UNKNOWN;

  /* What follows is the subcommand's to read.  */
  *first = state->next - 1;
  state->next = state->argc;
  return 0;
}

/* Return the place of the subcommand's name in ARGV.  */

static int
parse_arguments (int argc, char **argv)
{
  struct argp_option options[WF_COUNT (subcommands) + 3]
      = { { .doc = "Commands:", .group = 1 },
          { .doc = "Options:", .group = -1 } };
  const struct argp argp = {
    .options = options,
    .parser = parse_option,
    .args_doc = "COMMAND [ARG...]",
    .doc
    = "Choose launch geometry for NVIDIA GPUs.\v"
      "'warpfit COMMAND --help' describes a command.\n\n"
      "The exit status is 0 if all is well, 1 if a build or a kernel fails, "
      "2 for bad usage or input, and 3 if warpfit cannot tell.  'run' "
      "gives the program's own.",
  };
  int first = 0;

  for (size_t i = 0; i < WF_COUNT (subcommands); i++)
    options[i + 2] = (struct argp_option){
      .name = subcommands[i].name,
      .flags = OPTION_DOC | OPTION_NO_USAGE,
      .doc = subcommands[i].summary,
      .group = 1,
    };
  wf_parse_arguments (&argp, argc, argv, ARGP_IN_ORDER, &first);
  return first;
}

/* Run the subcommand that ARGV[0] names.  */

static int
start (int argc, char **argv)
{
  const struct subcommand *subcommand = find_subcommand (argv[0]);

  argv[0] = wf_format ("warpfit %s", subcommand->name);
  return subcommand->main (argc, argv);
}

/* 'warpfit help' is --help, of the subcommand NAME unless that is null.  */

static int
show_help (char *name)
{
  char *argv[] = { name ? name : "warpfit", "--help", NULL };

  /* argp ends the command once it has printed the help.  */
  return name ? start (2, argv) : parse_arguments (2, argv);
}

/* A result that did not reach its file must not pass for success.  */

static void
check_output (void)
{
  errno = 0;
  if (fflush (stdout) == 0 && !ferror (stdout)
      && (close (STDOUT_FILENO) == 0 || errno == EBADF))
    return;
  fprintf (stderr, "warpfit: cannot write to standard output%s%s\n",
           errno ? ": " : "", errno ? strerror (errno) : "");
  _exit (WF_EXIT_BAD_INPUT);
}

int
main (int argc, char **argv)
{
  /* Only the character set: numbers keep their points everywhere.  */
  setlocale (LC_CTYPE, "");
  setvbuf (stderr, NULL, _IOLBF, 0);
  atexit (check_output);
  argp_program_version = PACKAGE_STRING;
  argp_err_exit_status = WF_EXIT_BAD_INPUT;

  argv[0] = "warpfit";
  int first = parse_arguments (argc, argv);
  if (strcmp (argv[first], "help") == 0)
    return show_help (argv[first + 1]);
  return start (argc - first, argv + first);
}
