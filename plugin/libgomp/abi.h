/* What libgomp 12 to 16 and its nvptx plugin pass to each other on a 64-bit
   host.  */

#ifndef WF_ABI_H
#define WF_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ptx/ir.h"
#include "cuda.h"

enum wf_axis
{
  WF_GANG,
  WF_WORKER,
  WF_VECTOR,
  WF_AXES
};

/* An OpenACC kernel has a vector length, and zero for a size that is chosen
   at run time.  An OpenMP kernel has only zeros.  */

struct wf_gomp_kernel
{
  const char *name;
  unsigned short dim[WF_AXES];
};

struct wf_gomp_image
{
  const struct wf_ptx_object *objects;
  unsigned object_count;
  const char *const *variables;
  unsigned variable_count;
  const struct wf_gomp_kernel *kernels;
  unsigned kernel_count;
  unsigned indirect_count; /* Padding before GCC 14.  */
};

/* An image's version word is that of libgomp's interface above that of the
   image's layout.  */

enum
{
  WF_INDIRECT_INTERFACE = 3,
  WF_IMAGE_LAYOUT = 1
};

/* Loading an image gives one of these for each kernel, then one for each
   variable, then one for libgomp's own data on the device.  */

struct wf_gomp_range
{
  uintptr_t start, end;
};

/* A call that a kernel leaves for the host, in reverse offload.  */

struct wf_gomp_mailbox
{
  _Atomic uint64_t function; /* Zero while there is none.  */
  uint64_t count, addresses, sizes, kinds;
  int32_t device;
};

/* OpenACC's profiling interface, as in its acc_prof.h.  */

enum wf_acc_event_type
{
  WF_ACC_ALLOC = 8,
  WF_ACC_FREE = 9,
  WF_ACC_LAUNCH_START = 18,
  WF_ACC_LAUNCH_END = 19,
  WF_ACC_UPLOAD_START = 20,
  WF_ACC_UPLOAD_END = 21
};

enum
{
  WF_ACC_API_CUDA = 1
};

struct wf_acc_event
{
  enum wf_acc_event_type type;
  int valid_bytes;
  int parent_construct; /* Zero is "parallel".  */
  int implicit;
  void *tool_info;
  const char *name; /* Of the kernel or the variable.  */
  union
  {
    struct
    {
      size_t bytes;
      const void *host, *device;
    } data;
    struct
    {
      size_t gangs, workers, vector_length;
    } launch;
  };
};

/* The start of what libgomp 12 passes with an OpenACC launch.  */

struct wf_gomp_12_mappings
{
  void *unused[4];
  void *to_free; /* The block that it allocated for the region, or null.  */
};

/* The start of libgomp's OpenACC state for a thread, which it hands to plugins
   for those events, and of the two records that go with each.  */

struct wf_goacc_thread
{
  void *unused[4];
  struct
  {
    enum wf_acc_event_type event_type;
  } * prof_info; /* Null unless the events are wanted.  */
  struct
  {
    int device_api;
  } * api_info;
};

/* An async queue, which only GCC's plugin looks into.  */

struct wf_gomp_queue;

#endif
