/* Carrying out a GCC kernel by calling the host's version of its region, and
   standing in for the parts of libgomp that differ on a device.  */

#include "simulator/region.h"

#include "simulator/constructs.h"
#include "simulator/driver/contexts.h"
#include "simulator/libgomp.h"
#include "simulator/output.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum
{
  HOST_FALLBACK = -2, /* As a device number.  */
  MAILBOX_POLL_US = 20
};

/* Where a kernel asks the plugin for a reverse offload.  */

struct mailbox
{
  _Atomic uint64_t region;
  uint64_t count, addresses, sizes, kinds;
  int32_t device;
};

typedef bool teams_fn (unsigned low, unsigned high, unsigned limit, bool first);
typedef int query_fn (void);

WF_SIM_EXPORT teams_fn GOMP_teams4;
WF_SIM_EXPORT query_fn omp_is_initial_device, omp_get_device_num;

/* The Fortran names.  */
WF_SIM_EXPORT query_fn omp_is_initial_device_
    __attribute__ ((alias ("omp_is_initial_device")));
WF_SIM_EXPORT query_fn omp_get_device_num_
    __attribute__ ((alias ("omp_get_device_num")));

/* The OpenMP kernel that this thread is carrying out, or null.  */
static __thread const struct wf_sim_kernel_run *openmp_run;
static __thread bool has_teams, in_region;

/* There is one host copy of each variable for all the GPUs to borrow.  This
   is taken before wf_sim_lock.  */
static pthread_mutex_t twins_lock = PTHREAD_MUTEX_INITIALIZER;

/* Find the device's copy of TWIN.  That of a link variable is wherever it was
   last mapped, if anywhere.  */

static void
locate (struct wf_sim_twin *twin)
{
  twin->device = twin->storage;
  twin->lent = twin->size;
  if (!twin->is_link)
    return;

  memcpy (&twin->device, twin->storage, sizeof twin->device);
  pthread_mutex_lock (&wf_sim_lock);
  const struct wf_sim_block *block
      = wf_sim_block_at ((uintptr_t) twin->device, 1);
  size_t room
      = block ? block->base + block->size - (uintptr_t) twin->device : 0;
  pthread_mutex_unlock (&wf_sim_lock);
  if (room < twin->lent)
    twin->lent = room;
}

/* A constant may be in memory that cannot be written, but never differs.  */

static void
update (char *to, const char *from, size_t size)
{
  if (memcmp (to, from, size) != 0)
    memcpy (to, from, size);
}

/* The host's version of a region names the host's variables, so give those
   the device's values.  */

static void
lend_variables (CUmodule module)
{
  if (module->twin_count)
    pthread_mutex_lock (&twins_lock);
  for (size_t i = 0; i < module->twin_count; i++)
    {
      struct wf_sim_twin *twin = &module->twins[i];

      locate (twin);
      if (twin->lent == 0)
        continue;
      update (twin->host_before, twin->host, twin->lent);
      update (twin->device_before, twin->device, twin->lent);
      update (twin->host, twin->device, twin->lent);
    }
}

/* Only the bytes that changed go back to the device, since the region may
   also have written there through a pointer.  */

static void
restore_variables (CUmodule module)
{
  for (size_t i = 0; i < module->twin_count; i++)
    {
      const struct wf_sim_twin *twin = &module->twins[i];

      if (memcmp (twin->host, twin->device_before, twin->lent) != 0)
        for (size_t j = 0; j < twin->lent; j++)
          if (twin->host[j] != twin->device_before[j])
            twin->device[j] = twin->host[j];
      update (twin->host, twin->host_before, twin->lent);
    }
  if (module->twin_count)
    pthread_mutex_unlock (&twins_lock);
}

static struct mailbox *
find_mailbox (const struct CUmod_st *module)
{
  return module->mailbox_pointer
             ? *(struct mailbox *const *) module->mailbox_pointer
             : NULL;
}

static int
device_number (const struct CUmod_st *module)
{
  return module->device_number ? *(const int *) module->device_number
                               : module->object.context->device;
}

static wf_sim_target_fn *
real_target (void)
{
  return wf_sim_libgomp (WF_SIM_GOMP_TARGET);
}

static teams_fn *
real_teams (void)
{
  return wf_sim_libgomp (WF_SIM_GOMP_TEAMS);
}

/* One thread is enough, and starting more for each launch is slow.  A region
   that asks for more gets no more than the warps that were launched.  */

static void
run_on_one_thread (void *arguments)
{
  void (*set_threads) (int) = wf_sim_libgomp (WF_SIM_GOMP_SET_THREADS);

  set_threads (1);
  if (real_teams ())
    real_teams () (1, 1, openmp_run->block[1], true);
  openmp_run->function->region (arguments);
}

static void
run_openmp (const struct wf_sim_kernel_run *run)
{
  void *arguments = wf_sim_pointer (run->work.arguments);
  void *no_clauses[] = { NULL };

  /* libgomp's own fallback hides this thread's teams and settings.  A program
     that makes up its images may have no libgomp.  */
  openmp_run = run;
  has_teams = false;
  if (real_target ())
    real_target () (HOST_FALLBACK, run_on_one_thread, 0, arguments, NULL, NULL,
                    0, NULL, no_clauses);
  else
    run->function->region (arguments);
  openmp_run = NULL;
  if (has_teams || run->grid[0] == 1
      || !run->function->symbol->routine->reaches.openmp)
    return;

  wf_sim_complain ("fault: kernel '%s' has no teams construct, so each of its"
                   " %u blocks would run the region",
                   run->function->symbol->name, run->grid[0]);
  pthread_mutex_lock (&wf_sim_lock);
  run->function->object.context->fault = CUDA_ERROR_LAUNCH_FAILED;
  pthread_mutex_unlock (&wf_sim_lock);
}

/* End the process at once if a region has called exit.  libgomp and its plugin
   are in the middle of a call, perhaps on this thread, and their own handlers
   would wait for it for ever.  */

static void
cut_exit_short (int status, void *unused)
{
  (void) unused;
  if (!in_region)
    return;

  void (*flush_fortran) (const int *unit)
      = dlsym (RTLD_DEFAULT, "_gfortran_flush_i4");
  if (flush_fortran)
    flush_fortran (NULL);
  fflush (NULL);
  wf_sim_write_last_stats ();
  _exit (status);
}

/* Handlers run newest first, and by now libgomp has added its own.  */

static void
watch_exit (void)
{
  on_exit (cut_exit_short, NULL);
}

void
wf_sim_run_region (struct wf_sim_work *work)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  const struct wf_sim_kernel_run *run = (struct wf_sim_kernel_run *) work;

  pthread_once (&once, watch_exit);
  in_region = true;
  lend_variables (run->function->module);
  if (run->function->language == WF_SIM_OPENACC)
    run->function->region (wf_sim_pointer (work->arguments));
  else
    run_openmp (run);
  restore_variables (run->function->module);
  in_region = false;
}

static void
count_reverse_call (CUcontext context, int change)
{
  pthread_mutex_lock (&wf_sim_lock);
  context->reverse_calls += (uint32_t) change;
  pthread_cond_broadcast (&context->queues.changed);
  pthread_mutex_unlock (&wf_sim_lock);
}

bool
wf_sim_offload_in_reverse (int device, wf_sim_region_fn *region, size_t count,
                           void **addresses, const size_t *sizes,
                           const unsigned short *kinds)
{
  CUmodule module = openmp_run ? openmp_run->function->module : NULL;
  struct mailbox *mailbox = module ? find_mailbox (module) : NULL;

  if (!mailbox || device != HOST_FALLBACK)
    return false;

  restore_variables (module);
  mailbox->count = count;
  mailbox->addresses = (uintptr_t) addresses;
  mailbox->sizes = (uintptr_t) sizes;
  mailbox->kinds = (uintptr_t) kinds;
  mailbox->device = device_number (module);
  count_reverse_call (module->object.context, 1);
  mailbox->region = (uintptr_t) region;
  while (mailbox->region)
    usleep (MAILBOX_POLL_US);
  count_reverse_call (module->object.context, -1);
  lend_variables (module);
  return true;
}

bool
GOMP_teams4 (unsigned low, unsigned high, unsigned limit, bool first)
{
  has_teams = true;
  return real_teams () ? real_teams () (low, high, limit, first) : first;
}

int
omp_is_initial_device (void)
{
  return !openmp_run;
}

int
omp_get_device_num (void)
{
  query_fn *real = wf_sim_libgomp (WF_SIM_GOMP_DEVICE_NUMBER);

  return openmp_run ? device_number (openmp_run->function->module)
         : real     ? real ()
                    : 0;
}
