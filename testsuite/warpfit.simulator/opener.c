/* Open a library, run its main and close it, twice.  This program has no
   libgomp of its own, as an interpreter has none.  */

#include <dlfcn.h>
#include <stdio.h>

int
main (int argc, char **argv)
{
  /* libgomp cannot be unloaded once it has started.  */
  if (argc != 2 || !dlopen ("libgomp.so.1", RTLD_NOW | RTLD_LOCAL))
    return 2;
  for (int round = 0; round < 2; round++)
    {
      void *library = dlopen (argv[1], RTLD_NOW | RTLD_LOCAL);
      int (*run) (void) = library ? dlsym (library, "main") : NULL;

      if (!run)
        {
          fprintf (stderr, "%s\n", dlerror ());
          return 1;
        }
      run ();
      dlclose (library);
    }
  return 0;
}
