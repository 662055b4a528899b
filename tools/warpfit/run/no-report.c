/* Explaining why a program that was run with --report made none.  libgomp
   falls back to the host with no message, and if it never loads our plugin
   then only the command can say so.  */

#include "warpfit/run/no-report.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "readers/readers.h"
#include "warpfit/assess/target.h"
#include "warpfit/command.h"

/* Return whether the libgomp at PATH is known never to look for a plugin.
   One that looks asks the plugin for this symbol first of all.  */

static bool
cannot_offload (const char *path)
{
  static const char symbol[] = "GOMP_OFFLOAD_version";
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  struct stat status;
  bool cannot = false;

  if (fd < 0)
    return false;

  size_t size = fstat (fd, &status) == 0 ? (size_t) status.st_size : 0;
  void *bytes = mmap (NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
  if (bytes != MAP_FAILED)
    {
      cannot = !memmem (bytes, size, symbol, sizeof symbol);
      munmap (bytes, size);
    }
  close (fd);
  return cannot;
}

/* Python's wheels rename theirs to such as libgomp-a34b3233.so.1.  */

static bool
is_libgomp (const char *path)
{
  return fnmatch ("libgomp[.-]*", basename (path), 0) == 0
         && !strstr (basename (path), "plugin");
}

/* Return the cause if neither PATH nor any of its LIBRARIES has offload code,
   and otherwise null.  */

static const char *
code_cause (const char *path, const char **libraries)
{
  if (wf_find_offload_code (path) != WF_CODE_ABSENT)
    return NULL;
  for (; *libraries; libraries++)
    if (wf_find_offload_code (*libraries) == WF_CODE_PRESENT)
      return NULL;
  return wf_format ("%s has no offload code for NVIDIA GPUs; build with "
                    "GCC's -fopenacc or -fopenmp, and -foffload=nvptx-none",
                    path);
}

/* Return what stops the dynamically linked program PATH from offloading,
   or null.  */

static const char *
linking_cause (const char *path)
{
  const char **libraries = wf_executable_libraries (path);

  for (const char **library = libraries; *library; library++)
    if (is_libgomp (*library) && cannot_offload (*library))
      return wf_format ("%s is a libgomp built without offloading, as "
                        "conda's is; use the one that came with the compiler",
                        *library);
  return code_cause (path, libraries);
}

/* Return what in the file PATH stops it from offloading, or null.  */

static const char *
program_cause (const char *path)
{
  struct wf_executable program = wf_executable_examine (path);
  struct stat status;

  if (!program.elf)
    return NULL;
  if (!program.loader)
    return wf_format ("%s is linked statically, so it cannot load a plugin",
                      path);
  if (stat (path, &status) == 0
      && (((status.st_mode & S_ISUID) && status.st_uid != getuid ())
          || ((status.st_mode & S_ISGID) && status.st_gid != getgid ())))
    return wf_format ("%s is set-user-ID or set-group-ID, so it ignores the "
                      "settings that select warpfit",
                      path);
  return linking_cause (path);
}

static const char *
setting_cause (void)
{
  const char *value = getenv ("OMP_TARGET_OFFLOAD");

  if (value && strcasestr (value, "disabled"))
    return "OMP_TARGET_OFFLOAD=disabled forbids it";
  return NULL;
}

static const char *
machine_cause (void)
{
  const char *why = NULL;

  wf_present_count (&why);
  return why;
}

void
wf_explain_no_report (const char *path, int wait_status, bool simulated,
                      bool launched)
{
  if (WIFSIGNALED (wait_status))
    {
      wf_message ("no report: %s was ended by signal %d (%s)", path,
                  WTERMSIG (wait_status), strsignal (WTERMSIG (wait_status)));
      return;
    }

  const char *causes[] = { program_cause (path), setting_cause (),
                           simulated ? NULL : machine_cause () };
  const char *lead = launched ? "nothing was offloaded on this machine"
                              : "nothing was offloaded";
  bool explained = false;

  for (size_t i = 0; i < WF_COUNT (causes); i++)
    if (causes[i])
      {
        wf_message ("%s: %s", explained ? "also" : lead, causes[i]);
        explained = true;
      }
  if (!explained)
    wf_message (
        "%s, as far as warpfit saw: %s reached no offloaded region, or %s",
        lead, path,
        simulated
            ? "ran each on the host, as an 'if' clause or "
              "ACC_DEVICE_TYPE can make it"
            : "found GCC's plugin first (try --preload), or left by _exit");
}

void
wf_note_missing_code (const struct wf_executable *program, const char *path)
{
  /* An interpreter gets both libgomp and its kernels from later libraries.  */
  if (!program->uses_libgomp || wf_find_offload_code (path) != WF_CODE_ABSENT)
    return;

  const char *cause = code_cause (path, wf_executable_libraries (path));
  if (cause)
    wf_message ("note: %s", cause);
}
