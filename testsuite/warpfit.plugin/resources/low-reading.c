/* Linked to a copy of the simulator, this is a driver that reports almost no
   free memory, as under WSL.  */

#include <stddef.h>

int
cuMemGetInfo_v2 (size_t *available, size_t *total)
{
  *available = 1 << 20;
  *total = 1 << 30;
  return 0;
}
