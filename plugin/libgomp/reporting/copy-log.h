/* What transfers.c records of copies, and copy-findings.c judges at exit.
   wf_report_lock guards it all.  */

#ifndef WF_COPY_LOG_H
#define WF_COPY_LOG_H

#include "libgomp/reporting/transfers.h"

enum
{
  /* A copy of fewer bytes is tiny.  A larger one is of an array.  */
  WF_TINY_COPY = 512,

  WF_RECENT_COPIES = 16,
  WF_COPY_FRAMES = 16
};

/* A sum of copies in one direction.  */

struct wf_copy_sum
{
  uint64_t count, bytes;
  uint64_t timed, nanoseconds; /* Those whose events were read.  */
};

/* The tiny copies in one direction that follow a kernel's launches.  */

struct wf_tiny_copies
{
  struct wf_copy_sum all;
  uint64_t argument_count, argument_bytes; /* Those that set up a launch.  */

  /* How many were to an address that none of the recent ones had, as the
     elements of an array are and a reduction's result is not.  */
  uint64_t scattered;
  const void *recent[WF_RECENT_COPIES];
  size_t oldest;
};

/* A kernel, as a place in the program that copies surround.  */

struct wf_copy_site
{
  struct wf_copy_site *next;
  const struct wf_launch_log *log; /* Null for "before any launch".  */
  struct wf_copy_site *successor;  /* The first that was launched after it.  */
  struct wf_tiny_copies tiny[WF_DIRECTIONS];

  /* These are filled at exit.  */
  struct wf_transfer_finding findings[WF_TRANSFER_KINDS];
  uint64_t scattered;
  uint64_t name_count[WF_TRANSFER_KINDS], named_bytes[WF_TRANSFER_KINDS];
  const struct wf_copied_array *largest[WF_TRANSFER_KINDS];
  bool has_data; /* Its repeated copies are more than launch arguments.  */
};

/* The copies of one array in one direction.  */

struct wf_array_copies
{
  struct wf_copy_sum sum;

  /* Of the copies that had a launch since the one before: those for newly
     allocated device memory, and those for the same memory as before.  */
  uint64_t mappings, updates;
  uint64_t last_allocation, last_launch;

  /* The most launched kernel that follows an upload or precedes a download.  */
  struct wf_copy_site *site;

  /* The calls that made the first copy that was a repeat.  */
  void **frames;
  size_t frame_count;
};

/* An array that was copied to or from one GPU.

   libgomp packs small arrays into a temporary buffer, uploads that, and then
   downloads each array by itself.  So a small upload from an address that is
   new to us is identified by its place in its device allocation instead.  */

struct wf_array_key
{
  int ordinal;
  size_t size;
  const void *host; /* Null if the next two identify it.  */
  size_t allocation_size, offset;
};

struct wf_copied_array
{
  struct wf_array_key key;
  struct wf_copied_array *next;
  struct wf_array_copies copies[WF_DIRECTIONS];

  /* If the key has no host address: the latest one, and a sample of the latest
     contents, which shows whether it is the same data each time.  */
  const void *source;
  char sample[64];

  struct wf_copied_array *packed_in; /* The buffer that it is uploaded in.  */
  bool reported;
};

struct wf_copy_log
{
  struct wf_copy_sum totals[WF_DIRECTIONS];
  struct wf_copy_site *sites;
  struct wf_copied_array *arrays;
  uint64_t peak_bytes; /* The most device memory that libgomp had at once.  */
};

/* Put LOG's totals and findings in REPORT.  */

void wf_copy_log_report (struct wf_copy_log *log, struct wf_report *report);

#endif
