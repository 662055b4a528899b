/* A copy of what this thread has uploaded for its next launch.  */

#include "libgomp/memory/uploads.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

enum
{
  /* libgomp joins scalars and arrays of up to 32 KiB into one upload.  This
     is room for three such arrays, and a larger upload is seldom more than one
     array, which is not worth the time that it takes to copy.  */
  LARGEST_UPLOAD = 100 * 1024,
  ROOM = LARGEST_UPLOAD + 8 * 1024,

  /* In a queue, libgomp uploads each scalar and pointer on its own.  */
  MAX_UPLOADS = 512
};

struct upload
{
  uint64_t address;
  size_t size;
  const char *copy; /* Null if none could be made.  */
};

struct upload_log
{
  size_t count; /* It goes on counting when the list is full.  */
  size_t used;
  struct upload list[MAX_UPLOADS];
  char bytes[ROOM];
};

static __thread struct upload_log *uploads;

/* The key only frees a thread's log when the thread ends.  */
static pthread_key_t key;
static bool have_key;

static void
free_log (void *log)
{
  uploads = NULL;
  free (log);
}

static void
make_key (void)
{
  have_key = pthread_key_create (&key, free_log) == 0;
}

/* Return this thread's log, or null if it cannot have one.  */

static struct upload_log *
open_log (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  if (uploads)
    return uploads;
  pthread_once (&once, make_key);

  struct upload_log *log = have_key ? malloc (sizeof *log) : NULL;
  if (!log || pthread_setspecific (key, log) != 0)
    {
      free (log);
      return NULL;
    }
  log->count = log->used = 0;
  return uploads = log;
}

static bool
is_on_own_stack (const void *pointer)
{
  static __thread void *base;
  static __thread size_t size;
  uintptr_t address = (uintptr_t) pointer;
  pthread_attr_t attributes;

  if (!base && pthread_getattr_np (pthread_self (), &attributes) == 0)
    {
      pthread_attr_getstack (&attributes, &base, &size);
      pthread_attr_destroy (&attributes);
    }

  /* The main thread's range is as large as its limit, and is its own only above
     this frame.  A thread that runs on another stack has no range.  */
  uintptr_t frame = (uintptr_t) __builtin_frame_address (0);
  return address > frame && address - (uintptr_t) base < size
         && frame - (uintptr_t) base < size;
}

/* The executable's data and the C library's main heap follow its headers,
   unless the dynamic loader was run as the program.  */

static bool
is_below_break (uintptr_t address)
{
  static _Atomic uintptr_t headers;

  if (!headers)
    headers = getauxval (AT_PHDR);

  uintptr_t span = (uintptr_t) sbrk (0) - headers;
  return span <= UINT32_MAX && address - headers < span;
}

/* libgomp's buffers are nearly always in one of those two places, and then the
   driver need not be asked.  */

bool
wf_is_plain_host_memory (const struct wf_driver *driver, const void *address)
{
  unsigned type;

  return is_below_break ((uintptr_t) address) || is_on_own_stack (address)
         || driver->cuPointerGetAttribute (
                &type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (CUdeviceptr) address)
                == CUDA_ERROR_INVALID_VALUE;
}

void
wf_uploads_clear (void)
{
  if (uploads)
    uploads->count = uploads->used = 0;
}

void
wf_uploads_add (const struct wf_driver *driver, const void *to,
                const void *from, size_t size)
{
  struct upload_log *log = open_log ();

  if (!log || log->count++ >= MAX_UPLOADS)
    return;

  struct upload *upload = &log->list[log->count - 1];
  *upload = (struct upload){ (uintptr_t) to, size, NULL };
  if (from && size <= LARGEST_UPLOAD && size <= ROOM - log->used
      && wf_is_plain_host_memory (driver, from))
    {
      upload->copy = memcpy (log->bytes + log->used, from, size);
      log->used += size;
    }
}

bool
wf_uploads_read (uint64_t address, size_t size, uint64_t *value)
{
  const struct upload_log *log = uploads;

  if (!log || log->count > MAX_UPLOADS || size > sizeof *value)
    return false;

  /* The latest upload that touches these bytes must hold them all.  */
  for (size_t i = log->count; i-- > 0;)
    {
      const struct upload *upload = &log->list[i];
      uint64_t offset = address - upload->address;

      if (offset >= upload->size && upload->address - address >= size)
        continue;
      if (!upload->copy || offset >= upload->size
          || size > upload->size - offset)
        return false;

      /* GCC offloads only from little-endian hosts.  */
      *value = 0;
      memcpy (value, upload->copy + offset, size);
      return true;
    }
  return false;
}
