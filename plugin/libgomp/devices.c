/* The entry points that open and close a GPU.  */

#include "libgomp/gcc-plugin.h"
#include "libgomp/image/image.h"
#include "libgomp/launching/reverse.h"
#include "libgomp/exit.h"
#include "libgomp/memory/memory.h"
#include "libgomp/reporting/report.h"
#include "libgomp/settings.h"

bool
wf_offload_init_device (int ordinal)
{
  wf_exit_arm ();
  wf_gpu_drop_dead_context ();

  double start = wf_report_clock ();
  if (!wf_gcc.init_device (ordinal))
    return false;

  const char *trouble = wf_gpu_open (ordinal);
  wf_report_add_overhead (WF_OVERHEAD_STARTUP, start);
  if (trouble)
    {
      wf_warn ("leaving GPU %d to GCC's plugin: %s", ordinal, trouble);
      wf_report_forwarded (trouble);
    }
  return true;
}

bool
wf_offload_fini_device (int ordinal)
{
  struct wf_gpu *gpu = wf_gpu_find (ordinal);

  /* A reverse offload has called exit, and its kernel will never end.  */
  if (wf_reverse_is_serving (gpu))
    return true;

  enum wf_entered entered = wf_gpu_enter (gpu);

  /* Queued kernels read our blocks, and their callbacks return more.  After
     most errors nothing more will run, so cleaning up is safe, and GCC's plugin
     reports them.  NOT_PERMITTED means that a stream callback has called exit.
     Threads that hold our locks may be waiting for it, so nothing is
     touched.  */
  if (gpu && gpu->driver->cuCtxSynchronize () != CUDA_ERROR_NOT_PERMITTED)
    {
      wf_timers_collect (&gpu->timers);
      wf_timers_clear (&gpu->timers);
      wf_image_close_all (gpu);
      wf_cache_empty (&gpu->cache, true);
      wf_memory_reclaim (gpu);
      gpu->open = false;
    }

  bool closed = wf_gcc.fini_device (ordinal);

  /* Destroying a context pops it, but a borrowed one is not destroyed.  */
  if (entered == WF_ENTER_PUSHED && wf_gpu_is_current (gpu))
    wf_gpu_leave (gpu, entered);
  return closed;
}
