/* Finding the entry points of the program's libgomp.  */

#include "simulator/libgomp.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>

static const char *const names[WF_SIM_GOMP_CALLS] = {
  [WF_SIM_GOMP_REGISTER] = "GOMP_offload_register_ver",
  [WF_SIM_GOMP_UNREGISTER] = "GOMP_offload_unregister_ver",
  [WF_SIM_GOMP_TARGET] = "GOMP_target_ext",
  [WF_SIM_GOMP_PARALLEL] = "GOACC_parallel_keyed",
  [WF_SIM_GOMP_ACC_DATA] = "GOACC_data_start",
  [WF_SIM_GOMP_END_ACC_DATA] = "GOACC_data_end",
  [WF_SIM_GOMP_TARGET_DATA] = "GOMP_target_data_ext",
  [WF_SIM_GOMP_END_TARGET_DATA] = "GOMP_target_end_data",
  [WF_SIM_GOMP_ACC_ENTER] = "GOACC_enter_data",
  [WF_SIM_GOMP_TARGET_ENTER] = "GOMP_target_enter_exit_data",
  [WF_SIM_GOMP_DEVICE_POINTER] = "acc_deviceptr",
  [WF_SIM_GOMP_TEAMS] = "GOMP_teams4",
  [WF_SIM_GOMP_SET_THREADS] = "omp_set_num_threads",
  [WF_SIM_GOMP_DEVICE_NUMBER] = "omp_get_device_num",
};

static void *_Atomic calls[WF_SIM_GOMP_CALLS];
static atomic_bool found;

/* All are found together, when the first image is registered.  A region must
   not need the loader later: a thread in dlclose may be waiting for it.  */

void *
wf_sim_libgomp (enum wf_sim_gomp_call call)
{
  if (!atomic_load (&found))
    {
      /* A libgomp that came in by dlopen is not in the global scope.  Its
         handle is kept, so that it stays loaded.  */
      void *library = dlopen ("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);

      for (int i = 0; i < WF_SIM_GOMP_CALLS; i++)
        atomic_store (&calls[i],
                      dlsym (library ? library : RTLD_NEXT, names[i]));
      if (atomic_load (&calls[WF_SIM_GOMP_REGISTER]))
        atomic_store (&found, true);
    }
  return atomic_load (&calls[call]);
}
