/* The times of the driver's own calls.  They bound what any plugin can do.  */

#include <error.h>
#include <stdlib.h>
#include <string.h>

#include "../statistics.h"
#include "probe.h"

enum
{
  MOST_SAMPLES = 201,
  ARGUMENT_BYTES = 64
};

/* What the calls work on.  */

static struct probe empty;
static CUdeviceptr device, block;
static void *pageable, *pinned, *host;
static size_t bytes;

static void
nothing (void)
{
}

static void
queue (void)
{
  must (probe_queue (&empty, shape_of (1, WF_WARP_SIZE, 0)), "launching");
}

static void
wait_for_gpu (void)
{
  must (cuda->cuCtxSynchronize (), "waiting");
}

static void
launch (void)
{
  queue ();
  wait_for_gpu ();
}

static void
upload (void)
{
  must (cuda->cuMemcpyHtoD (device, host, bytes), "uploading");
}

/* From pageable memory, the call may return before the copy ends.  */

static void
upload_and_wait (void)
{
  upload ();
  wait_for_gpu ();
}

static void
download (void)
{
  must (cuda->cuMemcpyDtoH (host, device, bytes), "downloading");
}

static void
upload_and_launch (void)
{
  upload ();
  launch ();
}

static void
queue_upload_and_launch (void)
{
  must (cuda->cuMemcpyHtoDAsync (device, host, bytes, NULL), "uploading");
  launch ();
}

static void
launch_and_download (void)
{
  upload_and_launch ();
  download ();
}

static void
allocate (void)
{
  must (cuda->cuMemAlloc (&block, bytes), "allocating");
}

static void
release (void)
{
  must (cuda->cuMemFree (block), "freeing");
}

/* Print the time of TIMED, which is WHAT.  BEFORE and AFTER run around each
   sample.  */

static void
time_call (const char *what, void (*before) (void), void (*timed) (void),
           void (*after) (void))
{
  double samples[MOST_SAMPLES], end = wall_seconds () + 0.1;
  size_t count = 0;

  for (; count < 4 || (count < MOST_SAMPLES && wall_seconds () < end); count++)
    {
      before ();
      double start = wall_seconds ();
      timed ();
      samples[count] = wall_seconds () - start;
      after ();
    }

  /* The first may have had to set something up.  */
  struct spread seconds = spread_of (samples + 1, count - 1);
  print_line (json_pack ("{ss sI sf sf sf}", "what", what, "bytes",
                         (json_int_t) bytes, "seconds", seconds.median,
                         "lower_quartile", seconds.lower_quartile,
                         "upper_quartile", seconds.upper_quartile));
}

static void
time_alone (const char *what, void *memory, void (*timed) (void))
{
  host = memory;
  time_call (what, nothing, timed, nothing);
}

static void
time_launches (void)
{
  bytes = 0;
  time_call ("launch, with no wait", nothing, queue, wait_for_gpu);
  time_alone ("launch, wait", NULL, launch);
  bytes = ARGUMENT_BYTES;
  time_alone ("upload, launch, wait", pageable, upload_and_launch);
  time_alone ("queued upload, launch, wait", pageable, queue_upload_and_launch);
  time_alone ("queued pinned upload, launch, wait", pinned,
              queue_upload_and_launch);
  time_alone ("upload, launch, wait, download", pageable, launch_and_download);
}

void
probe_timings (void)
{
  const size_t most = small_sizes ? 1 << 20 : 1 << 26;
  CUdeviceptr neighbour;

  empty = probe_new (&(struct recipe){ 0 });
  must (cuda->cuMemAlloc (&device, most), "allocating");
  must (cuda->cuMemHostAlloc (&pinned, most, 0), "pinning");
  if (!(pageable = malloc (most)))
    error (EXIT_FAILURE, 0, "out of memory");
  memset (pageable, 1, most);
  memset (pinned, 1, most);
  time_launches ();

  /* The driver cuts small blocks from a large one, which it gives back when it
     is empty.  So they cost less while another lives.  */
  bytes = 256;
  time_call ("cuMemAlloc, the only small block", nothing, allocate, release);
  time_call ("cuMemFree, the only small block", allocate, release, nothing);
  must (cuda->cuMemAlloc (&neighbour, bytes), "allocating");
  for (; bytes <= 4 * most; bytes *= 16)
    {
      time_call ("cuMemAlloc", nothing, allocate, release);
      time_call ("cuMemFree", allocate, release, nothing);
    }

  for (bytes = 1 << 10; bytes <= most; bytes *= 16)
    {
      time_alone ("upload from pageable memory", pageable, upload_and_wait);
      time_alone ("upload from pinned memory", pinned, upload_and_wait);
      time_alone ("download to pageable memory", pageable, download);
      time_alone ("download to pinned memory", pinned, download);
    }
  free (pageable);
}
