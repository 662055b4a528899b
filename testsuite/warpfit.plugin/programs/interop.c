/* Profiling callbacks and the calls that give away CUDA's objects.  What this
   prints should not depend on the plugin.  */

#include <acc_prof.h>
#include <dlfcn.h>
#include <openacc.h>
#include <stdio.h>

static void
print_event (acc_prof_info *info, acc_event_info *event, acc_api_info *api)
{
  const acc_data_event_info *data = &event->data_event;
  const acc_launch_event_info *launch = &event->launch_event;

  printf ("event %d and %d, api %d, %d valid, in %d, implicit %d, tool %p",
          info->event_type, event->event_type, api->device_api,
          data->valid_bytes, data->parent_construct, data->implicit,
          data->tool_info);
  if (info->event_type == acc_ev_enqueue_launch_start
      || info->event_type == acc_ev_enqueue_launch_end)
    printf (", %s, %zu gangs, %zu workers, %zu lanes", launch->kernel_name,
            launch->num_gangs, launch->num_workers, launch->vector_length);
  else
    printf (", %p, %zu bytes, host %d, device %d", data->var_name, data->bytes,
            data->host_ptr != NULL, data->device_ptr != NULL);
  event->other_event.tool_info = (void *) (size_t) info->event_type;
  putchar ('\n');
}

static int
add (int value, int workers, int queue)
{
  int result[1] = { value };

#pragma acc parallel loop worker num_workers(workers) async(queue) copy(result)
  for (int i = 0; i < 1; i++)
    result[i] += value;
  acc_wait_all ();
  return result[0];
}

static void
use_cuda (void)
{
  void *driver = dlopen ("libcuda.so.1", RTLD_LAZY), *context, *stream;
  int (*get_context) (void **) = dlsym (driver, "cuCtxGetCurrent");
  int (*create_stream) (void **, unsigned) = dlsym (driver, "cuStreamCreate");

  get_context (&context);
  printf ("context %d, device %d\n", acc_get_current_cuda_context () == context,
          *(int *) acc_get_current_cuda_device ());
  printf ("stream %d\n", acc_get_cuda_stream (1) != NULL);
  create_stream (&stream, 0);
  printf ("set %d", acc_set_cuda_stream (1, stream));
  printf (", same %d", acc_get_cuda_stream (1) == stream);
  printf (", sum %d\n", add (4, 2, 1));
}

int
main (int argc, char **argv)
{
  const acc_event_t events[] = { acc_ev_alloc,
                                 acc_ev_free,
                                 acc_ev_enqueue_launch_start,
                                 acc_ev_enqueue_launch_end,
                                 acc_ev_enqueue_upload_start,
                                 acc_ev_enqueue_upload_end };

  /* Blocks that are kept from these must not hide a later allocation.  */
  printf ("sum %d\n", add (1, 2, acc_async_sync) + add (2, 2, 1));
  use_cuda ();
  printf ("sum %d\n", add (1, 2, acc_async_sync));

  for (size_t i = 0; i < sizeof events / sizeof *events; i++)
    acc_prof_register (events[i], print_event, acc_reg);
  printf ("sum %d\n",
          add (3, argv[argc - 1][0] == '+' ? 32 : 2, acc_async_sync));
  printf ("sum %d\n", add (3, 2, 1));
  printf ("sum %d\n", add (3, 2, acc_async_sync));
}
