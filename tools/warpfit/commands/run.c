/* 'warpfit run': starting a program so that its libgomp finds our plugin.  */

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "simulator/settings.h"
#include "system/temp-dir.h"
#include "warpfit/command.h"
#include "warpfit/run/executable.h"
#include "warpfit/run/layout.h"
#include "warpfit/run/no-report.h"
#include "warpfit/run/options.h"
#include "warpfit/run/supervise.h"

/* The loader splits its variables at these, or expands what follows them,
   and has no way to quote them.  */

#define SPECIAL_IN_SEARCH_PATH ":;$"
#define SPECIAL_IN_PRELOAD " " SPECIAL_IN_SEARCH_PATH

/* A temporary folder, made only if it is needed.  */

static struct wf_temp_dir temp_dir;
static bool have_temp_dir;

static void
remove_temp_dir (void)
{
  if (have_temp_dir)
    wf_temp_dir_close (&temp_dir);
  have_temp_dir = false;
}

/* Make the folder in PARENT, if the loader can take its name and there is room
   in it.  The stamp is the file to which the plugin adds a newline when it
   reports, and the simulator its letters.  It starts with one, so that adding
   more needs no new block.  */

static bool
try_temp_dir (const char *parent)
{
  have_temp_dir = wf_temp_dir_open (&temp_dir, parent);
  if (have_temp_dir
      && (strpbrk (temp_dir.path, SPECIAL_IN_PRELOAD)
          || !wf_temp_dir_write (&temp_dir, "stamp", "\n")))
    remove_temp_dir ();
  return have_temp_dir;
}

/* Return the path of NAME in the folder, or null if none can be made.  */

static const char *
temp_file (const char *name)
{
  /* Under "ulimit -f 0", writing the stamp must fail and not kill us.  */
  sighandler_t inherited = signal (SIGXFSZ, SIG_IGN);
  bool made = have_temp_dir || try_temp_dir (NULL) || try_temp_dir ("/tmp")
              || try_temp_dir ("/dev/shm");

  signal (SIGXFSZ, inherited);
  return made ? wf_format ("%s/%s", temp_dir.path, name) : NULL;
}

/* Return a name for FOLDER that has none of the characters in SPECIAL.  */

static const char *
plain_name (const char *folder, const char *special)
{
  if (!strpbrk (folder, special))
    return folder;

  const char *link = temp_file ("lib");
  if (!link || symlink (folder, link) != 0)
    wf_fatal ("cannot make a temporary link to %s: %s", folder,
              strerror (errno));
  return link;
}

/* Put ENTRY before what the user has in the list NAME.  An empty entry would
   mean the current directory, so none is made.  */

static void
prepend (const char *name, const char *entry)
{
  const char *old = getenv (name);

  wf_export (name, old && *old ? wf_join (entry, ":", old) : entry);
}

/* The program that offloads, which decides how the plugin is selected.  */

struct offloader
{
  const char *path;
  struct wf_executable program;
};

/* Return the program that will do the offloading.  That is the one at PATH,
   unless it is a launcher such as mpirun, with the real one in ARGV.  */

static struct offloader
find_offloader (const char *path, char **argv)
{
  struct offloader first = { path, wf_executable_examine (path) };

  while (!first.program.uses_libgomp && *++argv)
    {
      struct offloader later = { .path = wf_executable_find (*argv) };

      if (later.path)
        later.program = wf_executable_examine (later.path);
      if (later.program.uses_libgomp)
        return later;
    }
  return first;
}

static void
select_libraries (const struct wf_run *run, const struct wf_executable *program)
{
  /* A DT_RPATH beats LD_LIBRARY_PATH, and only LD_PRELOAD beats that.  It is
     not the rule because it reaches every process that the program starts.  */
  bool preload_plugin = run->preload || program->has_rpath;
  bool preload = preload_plugin || run->simulate;
  const char *folder = plain_name (
      wf_library_folder (run->simulate ? WF_SIMULATOR_FILE : WF_PLUGIN_FILE),
      preload ? SPECIAL_IN_PRELOAD : SPECIAL_IN_SEARCH_PATH);
  const char *plugin = wf_format ("%s/" WF_PLUGIN_FILE, folder);

  if (access (plugin, R_OK) != 0)
    wf_fatal ("cannot read %s: %s", plugin, strerror (errno));
  prepend ("LD_LIBRARY_PATH", folder);

  /* The user's own preloads stay first, as sanitizers require.  */
  const char *preloads = getenv ("LD_PRELOAD");
  if (preload_plugin)
    preloads
        = wf_join (preloads, ":", wf_format ("%s/" WF_PRELOAD_FILE, folder));
  if (run->simulate)
    preloads
        = wf_join (preloads, ":", wf_format ("%s/" WF_SIMULATOR_FILE, folder));
  if (preload)
    wf_export ("LD_PRELOAD", preloads);

  /* AddressSanitizer refuses to start behind any preloaded library, lest that
     replace malloc.  Ours do not.  */
  if (preload && program->uses_asan)
    prepend ("ASAN_OPTIONS", "verify_asan_link_order=0");
}

/* Give the plugin a stamp, and return it.  With none, return null: the program
   runs all the same, but a missing report is not explained.  */

static const char *
export_stamp (void)
{
  const char *outer = getenv ("WARPFIT_REPORT_STAMP");
  const char *stamp = temp_file ("stamp");

  if (!stamp)
    return NULL;

  /* A 'run' that started this one will not hear from the plugin, and must leave
     the explaining to us.  */
  int fd = outer ? open (outer, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
  if (fd >= 0 && write (fd, "\n" WF_SIM_STAMP_LAUNCH, 2) < 0)
    wf_message ("cannot write to %s: %s", outer, strerror (errno));
  if (fd >= 0)
    close (fd);
  wf_export ("WARPFIT_REPORT_STAMP", stamp);
  return stamp;
}

/* What the processes of the run have added to the stamp.  */

struct outcome
{
  bool reported, launched, faulted;
};

static struct outcome
read_stamp (const char *stamp)
{
  FILE *in = fopen (stamp, "re");

  /* If the program has removed it, nothing can be said against the run.  */
  struct outcome outcome = { .reported = !in, .launched = !in };
  if (!in)
    return outcome;
  getc (in);
  for (int byte; (byte = getc (in)) != EOF;)
    {
      outcome.reported |= byte == '\n';
      outcome.launched |= byte == *WF_SIM_STAMP_LAUNCH;
      outcome.faulted |= byte == *WF_SIM_STAMP_FAULT;
    }
  fclose (in);
  return outcome;
}

/* Say what RUN of OFFLOADER, which ended with WAIT_STATUS, failed to do. Return
   the status that we end with.  */

static int
judge (const struct wf_run *run, const struct offloader *offloader,
       bool by_launcher, struct outcome outcome, int wait_status)
{
  bool idle = run->simulate && !outcome.launched;
  bool unchecked = idle && run->check && wait_status == 0;

  if ((run->report && !outcome.reported) || unchecked
      || (idle && !run->report && wait_status == 0))
    wf_explain_no_report (offloader->path, wait_status, run->simulate,
                          by_launcher);
  else if (run->report)
    wf_note_missing_code (&offloader->program, offloader->path);
  if (unchecked)
    wf_message ("the run fails, since --check had no kernel to check");
  return wait_status == 0 && (unchecked || outcome.faulted)
             ? W_EXITCODE (EXIT_FAILURE, 0)
             : wait_status;
}

int
wf_run_main (int argc, char **argv)
{
  struct wf_run run = wf_run_options (argc, argv);
  const char *path = wf_executable_find (run.argv[0]);

  if (!path)
    wf_cannot_run (run.argv[0]);

  struct offloader offloader = find_offloader (path, run.argv);
  atexit (remove_temp_dir);
  select_libraries (&run, &offloader.program);
  const char *stamp = run.report || run.simulate ? export_stamp () : NULL;
  if (run.check && !stamp)
    wf_fatal ("--check needs a temporary folder, and none can be made");

  /* With nothing to do afterwards, no process need stand in between.  */
  if (!have_temp_dir)
    wf_exec_program (path, run.argv);

  int wait_status = wf_supervise (path, run.argv);
  if (stamp)
    wait_status = judge (&run, &offloader, offloader.path != path,
                         read_stamp (stamp), wait_status);
  remove_temp_dir ();
  wf_exit_like (wait_status);
}
