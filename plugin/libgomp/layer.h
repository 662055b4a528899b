/* The state of the layer as a whole, which is set when libgomp loads it and
   only read afterwards.  */

#ifndef WF_LAYER_H
#define WF_LAYER_H

#include "libgomp/settings.h"

enum wf_layer_state
{
  WF_LAYER_UNSTARTED,
  WF_LAYER_STARTING,
  WF_LAYER_FORWARDING, /* Everything goes straight to GCC's plugin.  */
  WF_LAYER_ACTIVE
};

struct wf_layer
{
  enum wf_layer_state state;
  struct wf_settings settings;
  bool tuning; /* Tuning, a profile or pins were asked for.  */
};

extern struct wf_layer wf_layer;

/* CALLER is an address in libgomp.  */

void wf_layer_start (void *caller);

#endif
