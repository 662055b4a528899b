/* A GPU that GCC's plugin has opened, and its CUDA context.  */

#include "libgomp/gpu.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libgomp/gcc-plugin.h"
#include "libgomp/layer.h"

enum
{
  MAX_GPUS = 256, /* Any beyond these are left to GCC's plugin.  */
  EXIT_WAIT_SECONDS = 5
};

static struct wf_gpu *_Atomic gpus[MAX_GPUS];

/* The lock is for the library's context, and for adding to GPUS.  */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char last_error[1024];

static void
keep_error (void *data, enum warpfit_log_level level, const char *message)
{
  if (level == WARPFIT_LOG_ERROR)
    snprintf (data, sizeof last_error, "%s", message);
}

static struct warpfit_context library
    = { .log = keep_error, .log_data = last_error };

static struct wf_simulator simulator;

static void
find_simulator (void *driver)
{
  simulator.registers = (const char *(*) (CUfunction)) dlsym (
      driver, "warpfit_simulator_registers");
  simulator.kernel_counts = (wf_kernel_counts_fn *) dlsym (
      driver, "warpfit_simulator_kernel_counts");
  simulator.kernel_profile = (wf_kernel_profile_fn *) dlsym (
      driver, "warpfit_simulator_kernel_profile");
  simulator.reuse_block
      = (wf_reuse_block_fn *) dlsym (driver, "warpfit_simulator_reuse_block");
}

const char *
wf_gpu_load_driver (void)
{
  if (wf_context_load_driver (&library) != WARPFIT_OK)
    return last_error;
  find_simulator (library.driver.library);
  return NULL;
}

struct wf_gpu *
wf_gpu_find (int ordinal)
{
  struct wf_gpu *gpu
      = ordinal >= 0 && ordinal < MAX_GPUS ? gpus[ordinal] : NULL;

  return gpu && gpu->open ? gpu : NULL;
}

static void
choose_source (struct warpfit_device *device)
{
  static bool warned;

  if (warpfit_device_set_source (device, wf_layer.settings.source) != WARPFIT_OK
      && !warned)
    {
      warned = true;
      wf_warn ("ignoring WARPFIT_OCCUPANCY=driver: this driver has no "
               "occupancy API, so the built-in calculator answers");
    }
}

static const char *
make_gpu (int ordinal)
{
  const struct wf_driver *driver = &library.driver;
  struct warpfit_device *device;

  if (!driver->library)
    return last_error;
  if (!driver->cuLinkCreate || !driver->cuLinkAddData || !driver->cuLinkComplete
      || !driver->cuLinkDestroy)
    return "the driver is older than CUDA 6.5";
  if (warpfit_device_open (&library, ordinal, &device) != WARPFIT_OK)
    return last_error;

  struct wf_gpu *gpu = calloc (1, sizeof *gpu);
  if (!gpu)
    {
      warpfit_device_free (device);
      return "out of memory";
    }

  choose_source (device);
  gpu->ordinal = ordinal;
  gpu->device = device;
  gpu->driver = device->driver;
  gpu->simulator = simulator;
  pthread_mutex_init (&gpu->lock, NULL);
  pthread_mutex_init (&gpu->stacks.lock, NULL);
  wf_cache_init (&gpu->cache);
  wf_rings_init (&gpu->rings, gpu->driver);
  wf_timers_init (&gpu->timers, gpu->driver, &gpu->overlap);
  gpus[ordinal] = gpu;
  return NULL;
}

const char *
wf_gpu_open (int ordinal)
{
  if (ordinal < 0 || ordinal >= MAX_GPUS)
    return "there are too many GPUs";

  pthread_mutex_lock (&lock);
  const char *trouble = gpus[ordinal] ? NULL : make_gpu (ordinal);
  pthread_mutex_unlock (&lock);
  if (trouble)
    return trouble;

  struct wf_gpu *gpu = gpus[ordinal];
  if (gpu->driver->cuCtxGetCurrent (&gpu->context) != CUDA_SUCCESS)
    return "cuCtxGetCurrent does not give its context";
  if (gpu->driver->cuCtxGetDevice (&gpu->handle) != CUDA_SUCCESS)
    return "cuCtxGetDevice does not give its handle";
  gpu->has_program_stream = false;
  gpu->open = true;
  return NULL;
}

static __thread int openacc_ordinal = -1;

struct wf_gpu *
wf_gpu_for_openacc (void)
{
  return wf_gpu_find (openacc_ordinal);
}

void
wf_gpu_select_for_openacc (int ordinal)
{
  openacc_ordinal = ordinal;
}

void
wf_gpu_drop_dead_context (void)
{
  CUdevice current;

  if (library.driver.library
      && library.driver.cuCtxGetDevice (&current)
             == CUDA_ERROR_CONTEXT_IS_DESTROYED)
    library.driver.cuCtxSetCurrent (NULL);
}

struct wf_timer *
wf_gpu_start_timer (struct wf_gpu *gpu, CUstream stream, wf_timer_fn *done,
                    void *data, uint64_t ticket)
{
  if (wf_gpu_is_simulated (gpu)
      || wf_layer.settings.report == WF_REPORT_UNTIMED)
    return NULL;
  wf_timers_collect (&gpu->timers);

  struct wf_timer *timer = wf_timer_take (&gpu->timers, done, data, ticket);
  if (timer)
    wf_timer_start (&gpu->timers, timer, stream);
  return timer;
}

void
wf_gpu_wait_for_exit (const struct wf_gpu *gpu)
{
  /* The wait is bounded, since an exit handler may be joining this thread.  */
  if (!gpu->open)
    sleep (EXIT_WAIT_SECONDS);
}

bool
wf_gpu_check (const struct wf_gpu *gpu, const char *call, CUresult result)
{
  if (result == CUDA_SUCCESS)
    return true;
  wf_gpu_wait_for_exit (gpu);
  wf_libgomp.error ("%s error: %s", call,
                    wf_driver_strerror (gpu->driver, result));
  return false;
}

void
wf_gpu_fatal (const struct wf_gpu *gpu, const char *call, CUresult result)
{
  bool trapped = result == CUDA_ERROR_LAUNCH_FAILED
                 && (strstr (call, "Synchronize") || strstr (call, "Query"));

  wf_gpu_wait_for_exit (gpu);
  wf_libgomp.fatal ("%s error: %s%s", call,
                    wf_driver_strerror (gpu->driver, result),
                    trapped ? " (perhaps abort was called)\n" : "");
}
