/* Profile files, which many processes share and any of them may die on.

   A new version is written to a draft beside the file and renamed over it, so
   readers need no lock.  Writers take turns by locking the draft.  The rename
   takes the lock's file away with it, and the draft of a writer that was
   killed is used again by the next, so nothing is left lying about.  */

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "support/paths.h"
#include "support/text.h"
#include "tune/profile/profile.h"

enum
{
  /* A writer that has been stopped must not hang the others for ever.  */
  LOCK_TIMEOUT_SECONDS = 30,
  TRIES_PER_SECOND = 200,
  MOST_WRITERS = 100000
};

static bool
fail_errno (struct wf_profile_error *error, const char *doing)
{
  char text[100];

  return wf_profile_fail (error, "%s%s", doing,
                          strerror_r (errno, text, sizeof text));
}

static bool
read_profile (int fd, struct wf_profile *profile,
              struct wf_profile_error *error)
{
  struct stat status;

  if (fstat (fd, &status) != 0)
    return fail_errno (error, "");
  if (!S_ISREG (status.st_mode))
    return wf_profile_fail (error, "not a regular file");
  if (status.st_size > WF_PROFILE_MAX_BYTES)
    return wf_profile_fail (error, "larger than a profile may be, %d MiB",
                            WF_PROFILE_MAX_BYTES >> 20);

  size_t size = (size_t) status.st_size, done = 0;
  char *text = malloc (size + 1);
  if (!text)
    return fail_errno (error, "");

  ssize_t got = 0;
  while (done < size
         && (got = TEMP_FAILURE_RETRY (read (fd, text + done, size - done)))
                > 0)
    done += (size_t) got;

  bool parsed = got < 0 ? fail_errno (error, "")
                        : wf_profile_parse (text, done, profile, error);
  free (text);
  return parsed;
}

enum wf_profile_status
wf_profile_load (const char *path, struct wf_profile *profile,
                 struct wf_profile_error *error)
{
  /* Without O_NONBLOCK, a named pipe would hang the program.  */
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

  if (fd < 0)
    {
      bool absent = errno == ENOENT;

      fail_errno (error, "");
      return absent ? WF_PROFILE_ABSENT : WF_PROFILE_UNUSABLE;
    }

  bool loaded = read_profile (fd, profile, error);
  close (fd);
  return loaded ? WF_PROFILE_OK : WF_PROFILE_UNUSABLE;
}

/* Return whether FD is still the file called DRAFT.  */

static bool
is_draft (int fd, const char *draft)
{
  struct stat ours, named;

  return fstat (fd, &ours) == 0 && lstat (draft, &named) == 0
         && ours.st_dev == named.st_dev && ours.st_ino == named.st_ino;
}

static bool
wait_for_lock (int fd, struct wf_profile_error *error)
{
  const struct timespec pause = { .tv_nsec = 1000000000 / TRIES_PER_SECOND };

  for (int tries = 0; tries < LOCK_TIMEOUT_SECONDS * TRIES_PER_SECOND; tries++)
    {
      if (flock (fd, LOCK_EX | LOCK_NB) == 0)
        return true;
      if (errno != EWOULDBLOCK && errno != EINTR)
        return fail_errno (error, "cannot lock it: ");
      nanosleep (&pause, NULL);
    }
  return wf_profile_fail (error, "another process has held it for %d seconds",
                          LOCK_TIMEOUT_SECONDS);
}

/* Return a descriptor for DRAFT that holds its lock, or -1.  */

static int
lock_draft (const char *draft, struct wf_profile_error *error)
{
  /* Each time round, another writer has finished.  */
  for (int turn = 0; turn < MOST_WRITERS; turn++)
    {
      int fd = open (draft, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);

      if (fd < 0)
        {
          fail_errno (error, "");
          return -1;
        }

      bool locked = wait_for_lock (fd, error);
      if (locked && is_draft (fd, draft))
        return fd;
      close (fd);
      if (!locked)
        return -1;
    }
  wf_profile_fail (error, "too many processes are writing it");
  return -1;
}

static bool
write_whole (int fd, const char *text, size_t size)
{
  struct rlimit limit;

  /* A write past the limit would kill the program with SIGXFSZ.  */
  if (size > WF_PROFILE_MAX_BYTES
      || (getrlimit (RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur))
    {
      errno = EFBIG;
      return false;
    }
  if (ftruncate (fd, 0) != 0)
    return false;

  while (size > 0)
    {
      ssize_t written = TEMP_FAILURE_RETRY (write (fd, text, size));

      if (written < 0)
        return false;
      text += written;
      size -= (size_t) written;
    }

  /* Some file systems find out only now that they are full.  */
  return fsync (fd) == 0 || errno == EINVAL;
}

static bool
write_profile (int fd, const struct wf_profile *profile)
{
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream (&text, &size);

  if (!out)
    return false;
  wf_profile_print (profile, out);

  bool printed = !ferror (out);
  bool written = fclose (out) == 0 && printed && write_whole (fd, text, size);
  int cause = errno;
  free (text);
  errno = cause;
  return written;
}

/* Write to the locked draft FD the file PATH with UPDATES merged in.  */

static bool
write_merged (int fd, const char *path, const struct wf_profile *updates,
              struct wf_profile_error *error)
{
  struct wf_profile all = { 0 };
  struct stat old;

  if (wf_profile_load (path, &all, error) == WF_PROFILE_UNUSABLE)
    return false;

  /* A rename would get round a file that its owner has made read-only.  */
  bool exists = stat (path, &old) == 0;
  bool done = !exists || access (path, W_OK) == 0;
  for (size_t i = 0; done && i < updates->count; i++)
    done = wf_profile_add (&all, &updates->entries[i]->key,
                           &updates->entries[i]->record);

  /* Not every file system has modes, and the profile matters more.  */
  if (done && exists)
    fchmod (fd, old.st_mode & 0777);
  if (!done || !write_profile (fd, &all))
    done = fail_errno (error, "");
  wf_profile_clear (&all);
  return done;
}

static bool
replace (const char *path, const char *draft, const struct wf_profile *updates,
         struct wf_profile_error *error)
{
  int fd = lock_draft (draft, error);

  if (fd < 0)
    return false;

  bool saved = write_merged (fd, path, updates, error)
               && (rename (draft, path) == 0 || fail_errno (error, ""));
  if (!saved)
    unlink (draft);

  /* A child forked meanwhile would keep the lock if it were only closed.  */
  flock (fd, LOCK_UN);
  close (fd);
  return saved;
}

bool
wf_profile_save (const char *path, const struct wf_profile *updates,
                 struct wf_profile_error *error)
{
  char *file = wf_follow_links (path);
  char *draft = file ? wf_print_to_string ("%s.warpfit-draft", file) : NULL;

  if (!draft)
    {
      free (file);
      return wf_profile_fail (error, "out of memory");
    }

  bool saved = replace (file, draft, updates, error);
  free (draft);
  free (file);
  return saved;
}

bool
wf_profile_may_save (const char *path, struct wf_profile_error *error)
{
  char *file = wf_follow_links (path);

  /* If memory ran out here, the save itself will report any problem.  */
  if (!file)
    return true;

  bool may = (access (file, W_OK) == 0 || errno == ENOENT)
             && access (dirname (file), W_OK | X_OK) == 0;
  if (!may)
    fail_errno (error, "");
  free (file);
  return may;
}
