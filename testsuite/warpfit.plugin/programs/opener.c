/* Use that library as Python would: libgomp comes in with it, and not into the
   global scope.  */

#include <dlfcn.h>
#include <stdio.h>

int
main (int argc, char **argv)
{
  for (int round = 0; round < 3; round++)
    {
      void *library = dlopen (argv[argc - 1], RTLD_NOW | RTLD_LOCAL);
      int (*twice) (int) = library ? dlsym (library, "twice") : NULL;

      if (!twice || twice (4) != 8)
        return 3;
      dlclose (library);
    }
  puts ("right");
}
