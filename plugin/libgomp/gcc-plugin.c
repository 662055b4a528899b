/* Finding the libgomp that loaded us, and the plugin of GCC's that belongs to
   it.  */

#include "libgomp/gcc-plugin.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libgomp/settings.h"

#define PLUGIN "libgomp-plugin-nvptx.so.1"

struct wf_libgomp wf_libgomp;
struct wf_gcc_plugin wf_gcc;

/* Store the address of SYMBOL in the function pointer at SLOT.  */

static bool
find (void *library, const char *symbol, void *slot)
{
  void *address = dlsym (library, symbol);

  memcpy (slot, &address, sizeof address);
  return address != NULL;
}

/* The callbacks must come from libgomp's own handle: it is not in the global
   scope if it came in with a library, as under Python.  */

static bool
identify (void *libgomp)
{
  /* The first symbol that each release added.  */
  static const struct
  {
    const char *symbol, *version;
    unsigned gcc, interface;
    bool tested;
  } releases[] = {
    { "omp_target_memset", "GOMP_6.0.1", 16, 3, false },
    { "GOMP_interop", "GOMP_5.1.3", 15, 3, false },
    { "GOMP_add_alloc", "GOMP_5.1.2", 14, 3, true },
    { "GOMP_PLUGIN_target_rev", "GOMP_PLUGIN_1.4", 13, 2, false },
    { "GOMP_teams4", "GOMP_5.1", 12, 1, true },
  };
  bool tested = false;

  wf_libgomp.interface = 1;
  for (size_t i = 0; i < sizeof releases / sizeof *releases; i++)
    if (!wf_libgomp.major
        && dlvsym (libgomp, releases[i].symbol, releases[i].version))
      {
        wf_libgomp.major = releases[i].gcc;
        wf_libgomp.interface = releases[i].interface;
        tested = releases[i].tested;
      }

#define FIND(name) find (libgomp, "GOMP_PLUGIN_" #name, &wf_libgomp.name)
  return tested && FIND (debug) && FIND (error) && FIND (fatal)
         && FIND (malloc_cleared) && FIND (acc_default_dim)
         && FIND (goacc_thread) && FIND (goacc_profiling_dispatch)
         && (wf_libgomp.major == 12 || FIND (target_rev));
#undef FIND
}

/* Open the file PATH as GCC's plugin, or put the reason in WHY.  */

static bool
open_plugin (const char *path, char why[PATH_MAX])
{
  void *library = dlopen (path, RTLD_LAZY);

  if (!library)
    {
      snprintf (why, PATH_MAX, "%s", dlerror ());
      return false;
    }

  /* Any copy of the layer would in turn look for GCC's plugin.  */
  if (dlsym (library, "warpfit_libgomp_layer")
      || !dlsym (library, "GOMP_OFFLOAD_version"))
    {
      snprintf (why, PATH_MAX, "%.4000s is not GCC's plugin", path);
      dlclose (library);
      return false;
    }
  wf_gcc.library = library;
  return true;
}

static bool
open_plugin_beside (const char *libgomp, char why[PATH_MAX])
{
  const char *slash = strrchr (libgomp, '/');
  char path[PATH_MAX + sizeof PLUGIN];

  snprintf (path, sizeof path, "%.*s/" PLUGIN,
            slash ? (int) (slash - libgomp) : 1, slash ? libgomp : ".");
  return open_plugin (path, why);
}

static bool
find_plugin (const char *libgomp)
{
  const char *given = wf_setting ("WARPFIT_GCC_PLUGIN");
  char why[PATH_MAX], ignored[PATH_MAX], resolved[PATH_MAX];

  if (given)
    {
      if (open_plugin (given, why))
        return true;
      wf_warn ("ignoring WARPFIT_GCC_PLUGIN: %s", why);
    }

  /* libgomp may have been reached by a link from another folder.  */
  if (open_plugin_beside (libgomp, why)
      || (realpath (libgomp, resolved)
          && open_plugin_beside (resolved, ignored)))
    return true;

  wf_warn ("nothing can be offloaded without GCC's nvptx plugin (%s): install "
           "it, or name it with WARPFIT_GCC_PLUGIN",
           why);
  return false;
}

static bool
find_entries (void)
{
  bool found = true;

#define WF_TAKEN(name, result, parameters)                                     \
  found &= find (wf_gcc.library, "GOMP_OFFLOAD_" #name, &wf_gcc.name);
#define WF_OPTIONAL(name, result, parameters)                                  \
  find (wf_gcc.library, "GOMP_OFFLOAD_" #name, &wf_gcc.name);
#define WF_USED WF_TAKEN
#define WF_FORWARDED(name)
#include "libgomp/entries.def"

  /* These two would be given our handles for kernels.  */
  return found && !dlsym (wf_gcc.library, "GOMP_OFFLOAD_async_run")
         && !dlsym (wf_gcc.library, "GOMP_OFFLOAD_can_run");
}

bool
wf_libgomp_open (void *caller)
{
  Dl_info info;
  const char *name = "libgomp.so.1";

  if (dladdr (caller, &info) && info.dli_fname && *info.dli_fname)
    name = info.dli_fname;

  /* A libgomp that is linked into the program has no handle, and no plugin
     beside it.  The setting can still name one.  */
  void *libgomp = dlopen (name, RTLD_LAZY | RTLD_NOLOAD);
  bool known = libgomp && identify (libgomp);
  unsigned (*version) (void);

  if (!find_plugin (name)
      || !find (wf_gcc.library, "GOMP_OFFLOAD_version", &version))
    return false;

  unsigned expected = wf_libgomp.interface;
  wf_libgomp.interface = version ();
  return find_entries () && known && wf_libgomp.interface == expected;
}
