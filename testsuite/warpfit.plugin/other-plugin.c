/* Linked to a copy of GCC's plugin, this imitates one that has an entry point
   more, which would be given our handles for kernels.  */

int
GOMP_OFFLOAD_can_run (void *kernel)
{
  return kernel != 0;
}
