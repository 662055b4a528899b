/* The libgomp that loaded us, and the plugin of GCC's that belongs to it.  */

#ifndef WF_GCC_PLUGIN_H
#define WF_GCC_PLUGIN_H

#include "libgomp/abi.h"

/* These two are filled before libgomp makes any other call, and only read
   afterwards.  */

struct wf_libgomp
{
  unsigned major;     /* GCC's version, or 0 if we do not know it.  */
  unsigned interface; /* The version that it expects of a plugin.  */

  void (*debug) (int, const char *, ...);
  void (*error) (const char *, ...);
  __attribute__ ((noreturn)) void (*fatal) (const char *, ...);
  void *(*malloc_cleared) (size_t); /* It ends the program if it fails.  */
  int (*acc_default_dim) (unsigned);
  struct wf_goacc_thread *(*goacc_thread) (void);
  void (*goacc_profiling_dispatch) (void *, struct wf_acc_event *, void *);

  /* Null under libgomp 12.  */
  void (*target_rev) (uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, int,
                      struct wf_gomp_queue *);
};

struct wf_gcc_plugin
{
  void *library; /* Null if it was not found.  */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WF_TAKEN(name, result, parameters) result (*name) parameters;
#define WF_USED(name, result, parameters) result (*name) parameters;
/* NOLINTEND(bugprone-macro-parentheses) */
#define WF_OPTIONAL WF_TAKEN
#define WF_FORWARDED(name)
#include "libgomp/entries.def"
};

extern struct wf_libgomp wf_libgomp;
extern struct wf_gcc_plugin wf_gcc;

/* What the layer puts in place of the entry points that it takes.  */

#define WF_TAKEN(name, result, parameters) result wf_offload_##name parameters;
#define WF_OPTIONAL WF_TAKEN
#define WF_USED(name, result, parameters)
#define WF_FORWARDED(name)
#include "libgomp/entries.def"

/* Fill wf_libgomp and wf_gcc for the libgomp that holds the address CALLER.
   Return whether both are of a release that the layer is tested with.  */

bool wf_libgomp_open (void *caller);

#endif
