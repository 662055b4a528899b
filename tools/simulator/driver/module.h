/* Loaded modules and their kernels.  */

#ifndef WF_SIM_MODULE_H
#define WF_SIM_MODULE_H

#include "simulator.h"
#include "simulator/code.h"
#include "simulator/images.h"
#include "simulator/driver/blocks.h"
#include "simulator/times.h"

/* A variable that the program has both on the host and on the device.  */

struct wf_sim_twin
{
  char *host;
  size_t size;
  bool is_link;
  char *storage; /* The module's variable.  */

  /* While a region runs: the part of the device's copy that exists, and what
     that and the host's copy held before.  */
  char *device;
  size_t lent;
  char *device_before, *host_before;
};

struct CUmod_st
{
  struct wf_sim_object object;
  struct wf_sim_code code;

  /* The rest is for GCC's code.  */
  bool is_image, has_shared_heap;
  struct wf_sim_twin *twins;
  size_t twin_count;
  const char *device_number;   /* The variable that libgomp sets, or null.  */
  const char *mailbox_pointer; /* The one that the plugin sets, or null.  */
  struct wf_sim_mark last_openmp;
};

enum wf_sim_language
{
  WF_SIM_NOT_GCC,
  WF_SIM_OPENACC,
  WF_SIM_OPENMP
};

struct CUfunc_st
{
  struct wf_sim_object object;
  CUmodule module;
  const struct wf_definition *symbol;
  struct wf_sim_resources resources;
  uint32_t max_dynamic_shared;
  int carveout;
  struct wf_sim_script script;
  enum wf_sim_language language;
  struct wf_counts counts;
  struct wf_launch_profile *profile;
  uint64_t runs;

  /* These are known if the program has registered the kernel's image.  */
  wf_sim_region_fn *region;
  uint32_t gangs, workers, vector;
};

/* function.c.  Return how many blocks of FUNCTION an SM holds at once.  */

uint32_t wf_sim_blocks_per_sm (const struct CUfunc_st *function,
                               uint32_t threads, size_t dynamic_shared);

/* link.c.  If BINARY is from a link that still has the compiled code, move that
   to *CODE, which saves compiling it again.  */

bool wf_sim_take_linked_code (const void *binary, struct wf_sim_code *code);

/* module.c.  Return whether kernels of MODULE can ask the host to run a
   region.  */

bool wf_sim_has_mailbox (const struct CUmod_st *module);

#endif
