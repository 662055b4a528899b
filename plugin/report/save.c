/* Naming a report's file, and writing it whole or not at all.  */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "report/writers.h"
#include "support/text.h"

void
wf_report_find_rank (struct wf_report *report)
{
  /* Slurm's comes last: under mpirun in a batch job it numbers nodes.  */
  static const char *const variables[]
      = { "OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",
          "MV2_COMM_WORLD_RANK",  "PALS_RANKID", "SLURM_PROCID" };

  report->has_rank = false;
  for (size_t i = 0;
       !report->has_rank && i < sizeof variables / sizeof *variables; i++)
    {
      const char *value = secure_getenv (variables[i]);
      uint64_t rank = 0;

      report->has_rank = value && wf_parse_u64 (value, INT32_MAX, &rank);
      report->rank = (uint32_t) rank;
    }
}

/* Return whether PATTERN gives each process a name of its own.  */

static bool
names_process (const char *pattern)
{
  for (const char *p = pattern; (p = strchr (p, '%')) && p[1]; p += 2)
    if (p[1] == 'p' || p[1] == 'r')
      return true;
  return false;
}

/* Return the descriptor of our standard output or error if that is the file
   that has STATUS, as under the name /dev/stdout, or else -1.  */

static int
own_output (const struct stat *status)
{
  struct stat own;

  for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
    if (fstat (fd, &own) == 0 && own.st_dev == status->st_dev
        && own.st_ino == status->st_ino)
      return fd;
  return -1;
}

/* Return whether the file that has STATUS must be written to where it is.  */

static bool
is_stream (const struct stat *status)
{
  return !S_ISREG (status->st_mode) || own_output (status) >= 0;
}

bool
wf_report_is_stream (const char *path)
{
  struct stat status;

  return stat (path, &status) == 0 && is_stream (&status);
}

char *
wf_report_file_name (const struct wf_report *report, const char *pattern)
{
  uint32_t rank = report->has_rank ? report->rank : 0;
  const char *rank_place = NULL;
  char *name = NULL;
  size_t size;

  if (rank && !names_process (pattern) && !wf_report_is_stream (pattern))
    {
      rank_place = strrchr (basename (pattern), '.');
      if (!rank_place)
        rank_place = strchr (pattern, '\0');
    }

  FILE *out = open_memstream (&name, &size);
  if (!out)
    return NULL;
  for (const char *p = pattern;; p++)
    {
      if (rank_place && p == rank_place)
        fprintf (out, ".%" PRIu32, rank);
      if (!*p)
        break;
      if (*p != '%' || !p[1] || !strchr ("pr%", p[1]))
        fputc (*p, out);
      else if (*++p == '%')
        fputc ('%', out);
      else
        fprintf (out, "%" PRIu32, *p == 'r' ? rank : (uint32_t) getpid ());
    }
  if (ferror (out) | fclose (out))
    {
      free (name);
      return NULL;
    }
  return name;
}

/* Write the SIZE bytes of TEXT to FD, and close it, unless it is -1.  */

static bool
write_file (int fd, const char *text, size_t size)
{
  if (fd < 0)
    return false;
  while (size)
    {
      ssize_t count = write (fd, text, size);

      if (count < 0 && errno != EINTR)
        break;
      text += count > 0 ? count : 0;
      size -= count > 0 ? (size_t) count : 0;
    }

  int error = errno;
  if (close (fd) != 0)
    return false;
  errno = error;
  return size == 0;
}

/* Write TEXT beside PATH, and rename it into place.  */

static bool
replace_file (const char *path, const char *text, size_t size)
{
  char draft[PATH_MAX + 64];
  struct timespec now;
  struct rlimit limit;

  /* Going past this limit would raise SIGXFSZ, and kill the program.  */
  if (getrlimit (RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
    {
      errno = EFBIG;
      return false;
    }

  /* Processes on several machines may share both a folder and an ID.  If one is
     killed here, its draft lies in plain sight beside the file.  */
  clock_gettime (CLOCK_REALTIME, &now);
  snprintf (draft, sizeof draft, "%.*s%.200s.warpfit-draft-%d-%ld",
            (int) (basename (path) - path), path, basename (path),
            (int) getpid (), now.tv_nsec);
  if (write_file (open (draft, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666),
                  text, size)
      && rename (draft, path) == 0)
    return true;

  int error = errno;
  unlink (draft);
  errno = error;
  return false;
}

static bool
store (const char *path, const char *text, size_t size)
{
  char target[PATH_MAX];
  struct stat status;

  if (stat (path, &status) != 0)
    return replace_file (path, text, size);

  /* Opening a pipe again would hang if its reader has gone.  */
  int own = own_output (&status);
  if (own >= 0)
    return write_file (fcntl (own, F_DUPFD_CLOEXEC, 0), text, size);
  if (is_stream (&status))
    return write_file (open (path, O_WRONLY | O_CLOEXEC | O_APPEND), text,
                       size);

  /* A link stays one, and a file that was made read-only stays as it is.  */
  return realpath (path, target) && access (target, W_OK) == 0
         && replace_file (target, text, size);
}

bool
wf_report_save (const struct wf_report *report, const char *path)
{
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream (&text, &size);
  bool done = out && wf_report_write_json (out, report);

  if (out && (ferror (out) | fclose (out)))
    done = false;
  errno = ENOMEM;
  done = done && text && store (path, text, size);
  free (text);
  return done;
}
