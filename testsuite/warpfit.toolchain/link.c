/* Link the PTX texts that are given, and print the outcome.

   Usage: link MAJOR MINOR CAP PTX...  */

#include "toolchain/toolchain.h"

#include <stdio.h>
#include <stdlib.h>

int
main (int argc, char **argv)
{
  static const char *const outcomes[]
      = { "ok", "absent", "unknown-arch", "refused", "failed" };
  char message[256];
  struct wf_linked linked;

  if (argc < 5)
    return 2;

  struct wf_toolchain_job job
      = { (const char *const *) argv + 4, (size_t) argc - 4,
          (uint32_t) atoi (argv[1]), (uint32_t) atoi (argv[2]),
          (uint32_t) atoi (argv[3]) };
  enum wf_toolchain_status status
      = wf_toolchain_link (&job, &linked, message, sizeof message);

  printf ("%s:", outcomes[status]);
  if (status != WF_TOOLCHAIN_OK)
    printf (" %s", message);
  for (size_t i = 0; i < linked.count; i++)
    {
      const struct wf_linked_kernel *kernel
          = wf_linked_find (&linked, linked.kernels[i].name);

      printf (" %s %u %u %u", kernel->name, kernel->registers,
              kernel->static_shared, kernel->barriers);
    }
  wf_linked_free (&linked);
  return 0;
}
