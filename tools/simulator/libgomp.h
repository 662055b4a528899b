/* The program's libgomp, whose entry points the simulator hides behind its
   own.  */

#ifndef WF_SIM_LIBGOMP_H
#define WF_SIM_LIBGOMP_H

enum wf_sim_gomp_call
{
  WF_SIM_GOMP_REGISTER,
  WF_SIM_GOMP_UNREGISTER,
  WF_SIM_GOMP_TARGET,
  WF_SIM_GOMP_PARALLEL,
  WF_SIM_GOMP_ACC_DATA,
  WF_SIM_GOMP_END_ACC_DATA,
  WF_SIM_GOMP_TARGET_DATA,
  WF_SIM_GOMP_END_TARGET_DATA,
  WF_SIM_GOMP_ACC_ENTER,
  WF_SIM_GOMP_TARGET_ENTER,
  WF_SIM_GOMP_DEVICE_POINTER,
  WF_SIM_GOMP_TEAMS,
  WF_SIM_GOMP_SET_THREADS,
  WF_SIM_GOMP_DEVICE_NUMBER,
  WF_SIM_GOMP_CALLS
};

/* Return libgomp's own CALL, or null.  This needs no lock.  */

void *wf_sim_libgomp (enum wf_sim_gomp_call call);

#endif
