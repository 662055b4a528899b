/* Recording the copies between the host and the GPUs.

   A plugin is not told what a copy is for.  But libgomp allocates device memory
   whenever it maps data that is not present, so an array whose copies keep
   meeting new allocations is being mapped again at every step.  */

#include <execinfo.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "libgomp/memory/uploads.h"
#include "libgomp/reporting/copy-log.h"

enum
{
  LARGEST_BUFFER = 256 * 1024, /* A larger upload is taken for one array.  */
  MOST_ARRAYS = 65536,         /* Any more count only in the totals.  */
  MOST_UPLOADS = 64,           /* That are remembered for one launch.  */
  MOST_ARGUMENTS = 64 /* More tiny uploads than this are not arguments.  */
};

struct device_allocation
{
  uintptr_t start, end;
  uint64_t serial; /* Never zero, and never used again.  */
};

static struct wf_copy_site before_any_launch;
static struct wf_copy_log copy_log = { .sites = &before_any_launch };
static void *allocation_tree, *array_tree;
static uint64_t allocation_count, allocated_bytes, array_count, launch_count;

struct thread_copies
{
  struct wf_copy_site *site; /* Of the thread's latest launch.  */

  /* The uploads of arrays before that launch or, once the next one's have
     begun, before the next.  */
  struct
  {
    struct wf_copied_array *array;
    uintptr_t device;
  } uploads[MOST_UPLOADS];
  size_t upload_count;
  bool launched;

  /* The thread's latest allocation, until it launches, and the tiny uploads to
     it.  If a launch comes next, they were its arguments.  */
  uint64_t allocation;
  uint64_t argument_count, argument_bytes, argument_scattered;
};

static __thread struct thread_copies mine = { .site = &before_any_launch };

/* Ranges that overlap are equal.  */

static int
compare_allocations (const void *left, const void *right)
{
  const struct device_allocation *a = left, *b = right;

  return (a->start >= b->end) - (b->start >= a->end);
}

static struct device_allocation *
find_allocation (uintptr_t address, size_t size)
{
  struct device_allocation key = { .start = address, .end = address + size };
  struct device_allocation **found
      = tfind (&key, &allocation_tree, compare_allocations);

  return found ? *found : NULL;
}

static void
forget_allocations (uintptr_t address, size_t size)
{
  for (struct device_allocation *old; (old = find_allocation (address, size));)
    {
      allocated_bytes -= old->end - old->start;
      tdelete (old, &allocation_tree, compare_allocations);
      free (old);
    }
}

static void
forget_arguments (void)
{
  mine.allocation = 0;
  mine.argument_count = mine.argument_bytes = mine.argument_scattered = 0;
}

void
wf_transfers_note_allocation (uintptr_t address, size_t size)
{
  struct device_allocation *made = size ? malloc (sizeof *made) : NULL;

  forget_arguments ();
  if (!made)
    return;

  pthread_mutex_lock (&wf_report_lock);

  /* Closing a GPU or unloading an image frees memory with no call to us.  */
  forget_allocations (address, size);
  mine.allocation = ++allocation_count;
  *made
      = (struct device_allocation){ address, address + size, mine.allocation };
  if (!tsearch (made, &allocation_tree, compare_allocations))
    free (made);
  else if ((allocated_bytes += size) > copy_log.peak_bytes)
    copy_log.peak_bytes = allocated_bytes;
  pthread_mutex_unlock (&wf_report_lock);
}

void
wf_transfers_note_free (uintptr_t address)
{
  pthread_mutex_lock (&wf_report_lock);
  forget_allocations (address, 1);
  pthread_mutex_unlock (&wf_report_lock);
}

static int
compare_numbers (uintptr_t a, uintptr_t b)
{
  return (a > b) - (a < b);
}

static int
compare_arrays (const void *left, const void *right)
{
  const struct wf_array_key *a = left, *b = right;
  int order = compare_numbers ((uintptr_t) a->host, (uintptr_t) b->host);

  if (!order)
    order = compare_numbers (a->size, b->size);
  if (!order)
    order = compare_numbers (a->allocation_size, b->allocation_size);
  if (!order)
    order = compare_numbers (a->offset, b->offset);
  return order ? order : a->ordinal - b->ordinal;
}

/* Return the record of the array that COPY is of, or null.  ALLOCATION, which
   may be null, is the device memory of the copy.  */

static struct wf_copied_array *
find_array (const struct wf_gpu *gpu, const struct wf_copy *copy,
            const struct device_allocation *allocation)
{
  struct wf_array_key key
      = { .ordinal = gpu->ordinal, .size = copy->size, .host = copy->host };
  struct wf_copied_array **found = tfind (&key, &array_tree, compare_arrays);

  if (!found && copy->direction == WF_TO_DEVICE && allocation
      && allocation->serial == mine.allocation && copy->size <= LARGEST_BUFFER)
    {
      key.host = NULL;
      key.allocation_size = allocation->end - allocation->start;
      key.offset = (uintptr_t) copy->device - allocation->start;
      found = tfind (&key, &array_tree, compare_arrays);
    }
  if (found)
    return *found;

  struct wf_copied_array *made
      = array_count < MOST_ARRAYS ? malloc (sizeof *made) : NULL;
  if (!made)
    return NULL;
  *made = (struct wf_copied_array){ .key = key, .next = copy_log.arrays };
  if (!tsearch (made, &array_tree, compare_arrays))
    {
      free (made);
      return NULL;
    }
  array_count++;
  return copy_log.arrays = made;
}

/* A kernel in a loop is preferred to one that runs before or after it.  */

static void
offer_site (struct wf_array_copies *copies, struct wf_copy_site *site)
{
  if (site->log
      && (!copies->site || site->log->launches > copies->site->log->launches))
    copies->site = site;
}

static void
remember_upload (struct wf_copied_array *array, const struct wf_copy *copy)
{
  if (mine.launched)
    mine.upload_count = 0;
  mine.launched = false;
  if (mine.upload_count < MOST_UPLOADS)
    {
      mine.uploads[mine.upload_count].array = array;
      mine.uploads[mine.upload_count++].device = (uintptr_t) copy->device;
    }
}

/* COPY is a download of ARRAY.  Find out how it came to the device, if that was
   just now and under another record.  */

static void
match_upload (struct wf_copied_array *array, const struct wf_copy *copy)
{
  for (size_t i = 0; i < mine.upload_count; i++)
    {
      struct wf_copied_array *upload = mine.uploads[i].array;

      if (upload == array
          || (uintptr_t) copy->device - mine.uploads[i].device
                 >= upload->key.size)
        continue;
      if (upload->source != copy->host || upload->key.size != copy->size)
        array->packed_in = upload;
      else if (!array->copies[WF_TO_DEVICE].sum.count)
        {
          /* It was no buffer, but this very array.  */
          array->copies[WF_TO_DEVICE] = upload->copies[WF_TO_DEVICE];
          upload->copies[WF_TO_DEVICE] = (struct wf_array_copies){ 0 };
        }
    }
}

/* Return whether the upload COPY seems to have the same data as the last one of
   ARRAY.  */

static bool
is_same_data (const struct wf_gpu *gpu, struct wf_copied_array *array,
              const struct wf_copy *copy)
{
  if (array->key.host)
    return true;

  if (!wf_is_plain_host_memory (gpu->driver, copy->host))
    return false;

  /* The ends of a buffer have the launch's arguments.  */
  const char *middle = (const char *) copy->host + copy->size / 2;
  bool same = memcmp (array->sample, middle, sizeof array->sample) == 0;

  memcpy (array->sample, middle, sizeof array->sample);
  array->source = copy->host;
  return same;
}

/* The next two return the sum that COPY belongs to, or null.  ALLOCATION is as
   for find_array.  */

static struct wf_copy_sum *
note_array (const struct wf_gpu *gpu, const struct wf_copy *copy,
            const struct device_allocation *allocation)
{
  struct wf_copied_array *array = find_array (gpu, copy, allocation);
  uint64_t serial = allocation ? allocation->serial : 0;

  if (!array)
    return NULL;

  struct wf_array_copies *copies = &array->copies[copy->direction];
  if (is_same_data (gpu, array, copy) && copies->sum.count
      && copies->last_launch != launch_count)
    {
      if (serial != copies->last_allocation)
        copies->mappings++;
      else
        copies->updates++;
      if (!copies->frames
          && (copies->frames = calloc (WF_COPY_FRAMES, sizeof *copies->frames)))
        copies->frame_count
            = (size_t) backtrace (copies->frames, WF_COPY_FRAMES);
    }
  copies->last_allocation = serial;
  copies->last_launch = launch_count;

  if (copy->direction == WF_TO_DEVICE)
    remember_upload (array, copy);
  else
    {
      match_upload (array, copy);
      offer_site (copies, mine.site);
    }
  return &copies->sum;
}

static struct wf_copy_sum *
note_tiny (const struct wf_copy *copy,
           const struct device_allocation *allocation)
{
  struct wf_tiny_copies *tiny = &mine.site->tiny[copy->direction];
  bool upload = copy->direction == WF_TO_DEVICE, scattered = true;

  /* The source of an upload may be a temporary of libgomp's.  */
  const void *target = upload ? copy->device : copy->host;

  for (size_t i = 0; i < WF_RECENT_COPIES; i++)
    scattered &= tiny->recent[i] != target;
  if (scattered)
    {
      tiny->recent[tiny->oldest++ % WF_RECENT_COPIES] = target;
      tiny->scattered++;
    }
  if (upload && allocation && allocation->serial == mine.allocation)
    {
      mine.argument_count++;
      mine.argument_bytes += copy->size;
      mine.argument_scattered += scattered;
    }
  return &tiny->all;
}

static void
add_copy (struct wf_copy_sum *sum, size_t size)
{
  sum->count++;
  sum->bytes += size;
}

static void
add_time (struct wf_copy_sum *sum, uint64_t nanoseconds)
{
  sum->timed += nanoseconds != 0;
  sum->nanoseconds += nanoseconds;
}

static void
copy_timed (void *sum, uint64_t direction, uint64_t nanoseconds,
            bool overlapped)
{
  (void) overlapped;
  pthread_mutex_lock (&wf_report_lock);
  add_time (&copy_log.totals[direction], nanoseconds);
  if (sum)
    add_time (sum, nanoseconds);
  pthread_mutex_unlock (&wf_report_lock);
}

struct wf_timer *
wf_transfers_begin (struct wf_gpu *gpu, CUstream stream,
                    const struct wf_copy *copy)
{
  struct wf_copy_sum *sum = NULL;

  pthread_mutex_lock (&wf_report_lock);
  add_copy (&copy_log.totals[copy->direction], copy->size);

  /* Without seeing every launch, we cannot tell what a copy is for.  */
  if (copy->host)
    {
      const struct device_allocation *allocation
          = find_allocation ((uintptr_t) copy->device, 1);

      sum = copy->size < WF_TINY_COPY ? note_tiny (copy, allocation)
                                      : note_array (gpu, copy, allocation);
    }
  if (sum)
    add_copy (sum, copy->size);
  pthread_mutex_unlock (&wf_report_lock);

  return wf_gpu_start_timer (gpu, stream, copy_timed, sum, copy->direction);
}

void
wf_transfers_note_launch (struct wf_launch_log *log)
{
  struct wf_tiny_copies *tiny = &mine.site->tiny[WF_TO_DEVICE];

  launch_count++;
  if (mine.argument_count <= MOST_ARGUMENTS)
    {
      tiny->argument_count += mine.argument_count;
      tiny->argument_bytes += mine.argument_bytes;
      tiny->scattered -= mine.argument_scattered;
    }
  forget_arguments ();

  if (!log->site)
    {
      if (!(log->site = calloc (1, sizeof *log->site)))
        return;
      log->site->log = log;
      log->site->next = copy_log.sites;
      copy_log.sites = log->site;
    }
  if (mine.launched)
    mine.upload_count = 0;
  for (size_t i = 0; i < mine.upload_count; i++)
    offer_site (&mine.uploads[i].array->copies[WF_TO_DEVICE], log->site);
  mine.launched = true;
  if (!mine.site->successor)
    mine.site->successor = log->site;
  mine.site = log->site;
}

void
wf_transfers_report (struct wf_report *report)
{
  wf_copy_log_report (&copy_log, report);
}
