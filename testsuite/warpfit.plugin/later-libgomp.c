/* A library that looks like libgomp 15 to a plugin, and a program that has it
   print the file in which the entry point for launches lies.  */

#define _GNU_SOURCE 1

#include <dlfcn.h>
#include <stdio.h>

void GOMP_interop (void);

#ifdef PROGRAM

int
main (void)
{
  GOMP_interop ();
}

#else

void
GOMP_interop (void)
{
  void *plugin = dlopen ("libgomp-plugin-nvptx.so.1", RTLD_LAZY);
  unsigned (*version) (void) = dlsym (plugin, "GOMP_OFFLOAD_version");
  Dl_info info;

  if (version () && dladdr (dlsym (plugin, "GOMP_OFFLOAD_run"), &info))
    puts (info.dli_fname);
}

#endif
