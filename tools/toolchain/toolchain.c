/* Running ptxas on each module and nvlink on them all, or ptxas alone on a
   whole program, and reading what they say.  */

#include "toolchain/toolchain.h"

#include "internal.h"
#include "system/path.h"
#include "system/process.h"
#include "system/reserved-shared.h"
#include "system/temp-dir.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum
{
  MAX_COMPILERS = 8
};

struct module_files
{
  char source[32], object[32], log[32];
  pid_t compiler;
};

struct link_build
{
  const struct wf_toolchain_job *job;
  struct wf_temp_dir dir;
  struct module_files *files; /* For each module.  */
  bool whole_program;
  FILE *report; /* Where all that the tools print is copied, or null.  */
  char *ptxas, *nvlink;
  char target[40], cap[32];
  char *message;
  size_t message_size;
};

static enum wf_toolchain_status
system_failure (const struct link_build *build, const char *action)
{
  snprintf (build->message, build->message_size, "cannot %s: %s", action,
            strerror (errno));
  return WF_TOOLCHAIN_FAILED;
}

/* Look in the file LOG of the program TOOL for its first error.  With
   none, the outcome is as SUCCEEDED says.  */

static enum wf_toolchain_status
check_log (const struct link_build *build, const char *tool, const char *log,
           bool succeeded)
{
  enum wf_toolchain_status status = WF_TOOLCHAIN_OK;
  FILE *in = wf_temp_dir_read (&build->dir, log);
  char *line = NULL;
  size_t room = 0;

  if (!in)
    return system_failure (build, "read a temporary file");
  while (getline (&line, &room, in) > 0)
    {
      line[strcspn (line, "\n")] = '\0';
      if (build->report)
        fprintf (build->report, "%s\n", line);
      if (status != WF_TOOLCHAIN_OK)
        continue;
      if (strstr (line, " fatal ")
          && (strstr (line, "option 'gpu-name'")
              || strstr (line, "option 'arch'")
              || strstr (line, "Unknown arch")))
        {
          snprintf (build->message, build->message_size,
                    "the %s on PATH cannot compile for sm_%u%u", tool,
                    build->job->major, build->job->minor);
          status = WF_TOOLCHAIN_UNKNOWN_ARCH;
        }
      else if (strstr (line, " error  ") || strstr (line, " fatal  "))
        {
          snprintf (build->message, build->message_size, "%s", line);
          status = WF_TOOLCHAIN_REFUSED;
        }
    }
  free (line);
  fclose (in);

  if (status != WF_TOOLCHAIN_OK || succeeded)
    return status;
  snprintf (build->message, build->message_size, "%s failed and gave no reason",
            tool);
  return WF_TOOLCHAIN_FAILED;
}

static enum wf_toolchain_status
start_compiler (struct link_build *build, size_t module)
{
  struct module_files *files = &build->files[module];

  snprintf (files->source, sizeof files->source, "%zu.ptx", module);
  snprintf (files->object, sizeof files->object, "%zu.o", module);
  snprintf (files->log, sizeof files->log, "%zu.log", module);
  if (!wf_temp_dir_write (&build->dir, files->source,
                          build->job->modules[module]))
    return system_failure (build, "write a temporary file");

  /* The target on the command line overrides the text's own, so that PTX for
     an architecture which ptxas has dropped, as GCC's is, still compiles.  */
  char *argv[9]
      = { build->ptxas, build->target, files->source, "-o", files->object };
  size_t count = 5;

  if (!build->whole_program)
    argv[count++] = "-c";
  if (build->report)
    argv[count++] = "-v";
  if (build->job->max_registers)
    argv[count] = build->cap;
  files->compiler = wf_temp_dir_start (&build->dir, argv, files->log);
  return files->compiler < 0 ? system_failure (build, "run ptxas")
                             : WF_TOOLCHAIN_OK;
}

/* Compile a few modules at a time: an OpenMP program has dozens.  */

static enum wf_toolchain_status
compile (struct link_build *build)
{
  enum wf_toolchain_status status = WF_TOOLCHAIN_OK;
  long cores = sysconf (_SC_NPROCESSORS_ONLN);
  size_t width = cores < 1               ? 1
                 : cores < MAX_COMPILERS ? (size_t) cores
                                         : MAX_COMPILERS;

  for (size_t started = 0, ended = 0;;)
    if (status == WF_TOOLCHAIN_OK && started < build->job->module_count
        && started - ended < width)
      {
        status = start_compiler (build, started);
        started += status == WF_TOOLCHAIN_OK;
      }
    else if (ended < started)
      {
        const struct module_files *files = &build->files[ended++];
        bool succeeded = wf_wait (files->compiler);

        if (status == WF_TOOLCHAIN_OK)
          status = check_log (build, "ptxas", files->log, succeeded);
      }
    else
      return status;
}

static enum wf_toolchain_status
link_objects (struct link_build *build)
{
  char *start[] = { build->nvlink, "-v", build->target, "-o", "linked.cubin" };
  size_t fixed = sizeof start / sizeof *start;
  char **argv = calloc (fixed + build->job->module_count + 1, sizeof *argv);

  if (!argv)
    return system_failure (build, "run nvlink");
  memcpy (argv, start, sizeof start);
  for (size_t i = 0; i < build->job->module_count; i++)
    argv[fixed + i] = build->files[i].object;

  pid_t linker = wf_temp_dir_start (&build->dir, argv, "linked.log");
  free (argv);
  if (linker < 0)
    return system_failure (build, "run nvlink");
  return check_log (build, "nvlink", "linked.log", wf_wait (linker));
}

/* Return the number that comes just before UNIT in LINE, or zero.  */

static uint32_t
number_before (const char *line, const char *unit)
{
  const char *digits = strstr (line, unit);

  if (!digits)
    return 0;
  while (digits > line && digits[-1] >= '0' && digits[-1] <= '9')
    digits--;
  return (uint32_t) strtoul (digits, NULL, 10);
}

/* Add to LINKED a kernel whose name is at NAME, up to a quote.  */

static struct wf_linked_kernel *
add_kernel (struct wf_linked *linked, size_t *room, const char *name)
{
  if (!wf_array_reserve (&linked->kernels, room, linked->count + 1,
                         sizeof *linked->kernels))
    return NULL;

  char *copy = strndup (name, strcspn (name, "'"));
  if (!copy)
    return NULL;
  linked->kernels[linked->count] = (struct wf_linked_kernel){ .name = copy };
  return &linked->kernels[linked->count++];
}

static int
compare_kernels (const void *a, const void *b)
{
  return strcmp (((const struct wf_linked_kernel *) a)->name,
                 ((const struct wf_linked_kernel *) b)->name);
}

static enum wf_toolchain_status
read_kernels (const struct link_build *build, struct wf_linked *linked)
{
  static const char heading[] = "Function properties for '";
  enum wf_toolchain_status status = WF_TOOLCHAIN_OK;
  FILE *in = wf_temp_dir_read (&build->dir, "linked.log");
  struct wf_linked_kernel *kernel = NULL;
  char *line = NULL;
  size_t room = 0, kernel_room = 0;

  if (!in)
    return system_failure (build, "read a temporary file");
  while (status == WF_TOOLCHAIN_OK && getline (&line, &room, in) > 0)
    {
      const char *found = strstr (line, heading);

      if (found)
        {
          kernel = add_kernel (linked, &kernel_room, found + strlen (heading));
          if (!kernel)
            status = system_failure (build, "list the kernels");
        }
      else if (kernel && strstr (line, " registers"))
        {
          kernel->registers = number_before (line, " registers");
          kernel->barriers = number_before (line, " barriers");
          kernel->static_shared = number_before (line, " bytes smem");
          if (wf_nvlink_counts_reserve (10 * build->job->major
                                        + build->job->minor))
            kernel->static_shared = wf_without_reserve (kernel->static_shared);
          kernel = NULL;
        }
    }
  free (line);
  fclose (in);
  if (linked->count)
    qsort (linked->kernels, linked->count, sizeof *linked->kernels,
           compare_kernels);
  return status;
}

static enum wf_toolchain_status
run_tools (struct link_build *build, struct wf_linked *linked)
{
  if (!build->files || !wf_temp_dir_open (&build->dir, NULL))
    return system_failure (build, "make a temporary folder for ptxas");

  enum wf_toolchain_status status = compile (build);
  if (status == WF_TOOLCHAIN_OK && !build->whole_program)
    status = link_objects (build);
  if (status == WF_TOOLCHAIN_OK && linked)
    status = read_kernels (build, linked);
  wf_temp_dir_close (&build->dir);
  return status;
}

/* Code for one capability alone, such as sm_90a, compiles only as that.  */

static void
name_target (struct link_build *build)
{
  const struct wf_toolchain_job *job = build->job;
  char specific[32];
  bool wanted = false;

  snprintf (specific, sizeof specific, "sm_%u%ua", job->major, job->minor);
  for (size_t i = 0; i < job->module_count; i++)
    wanted = wanted || strstr (job->modules[i], specific);
  snprintf (build->target, sizeof build->target, "-arch=sm_%u%u%s", job->major,
            job->minor, wanted ? "a" : "");
}

/* Return the absolute name of a tool, since it is started in another folder. */

static char *
find_tool (const char *name)
{
  char *file = wf_find_program (name);

  if (!file || *file == '/')
    return file;

  char *absolute = realpath (file, NULL);
  free (file);
  return absolute;
}

static bool
has_tool (const char *name)
{
  char *file = find_tool (name);
  bool found = file;

  free (file);
  return found;
}

bool
wf_toolchain_has_ptxas (void)
{
  return has_tool ("ptxas");
}

bool
wf_toolchain_present (void)
{
  return has_tool ("ptxas") && has_tool ("nvlink");
}

/* Do BUILD's job.  LINKED may be null.  */

static enum wf_toolchain_status
run_job (struct link_build *build, struct wf_linked *linked)
{
  enum wf_toolchain_status status = WF_TOOLCHAIN_ABSENT;

  build->files = calloc (build->job->module_count + 1, sizeof *build->files);
  build->ptxas = find_tool ("ptxas");
  build->nvlink = find_tool ("nvlink");
  name_target (build);
  snprintf (build->cap, sizeof build->cap, "-maxrregcount=%u",
            build->job->max_registers);
  if (build->ptxas && (build->nvlink || build->whole_program))
    status = run_tools (build, linked);
  else
    snprintf (build->message, build->message_size, "%s is not on PATH",
              build->ptxas ? "nvlink" : "ptxas");

  free (build->files);
  free (build->ptxas);
  free (build->nvlink);
  return status;
}

enum wf_toolchain_status
wf_toolchain_link (const struct wf_toolchain_job *job, struct wf_linked *linked,
                   char *message, size_t size)
{
  struct link_build build
      = { .job = job, .message = message, .message_size = size };

  *linked = (struct wf_linked){ 0 };
  enum wf_toolchain_status status = run_job (&build, linked);
  if (status != WF_TOOLCHAIN_OK)
    wf_linked_free (linked);
  return status;
}

enum wf_toolchain_status
wf_toolchain_report (const struct wf_toolchain_job *job, bool whole_program,
                     FILE *report, char *message, size_t size)
{
  struct link_build build = { .job = job,
                              .whole_program = whole_program,
                              .report = report,
                              .message = message,
                              .message_size = size };

  return run_job (&build, NULL);
}

const struct wf_linked_kernel *
wf_linked_find (const struct wf_linked *linked, const char *name)
{
  struct wf_linked_kernel key = { .name = (char *) name };

  if (linked->count == 0)
    return NULL;
  return bsearch (&key, linked->kernels, linked->count, sizeof key,
                  compare_kernels);
}

void
wf_linked_free (struct wf_linked *linked)
{
  for (size_t i = 0; i < linked->count; i++)
    free (linked->kernels[i].name);
  free (linked->kernels);
  *linked = (struct wf_linked){ 0 };
}
