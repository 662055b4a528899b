/* Finding what an address belongs to.  Each core remembers the regions that it
   has met, so that it seldom has to ask the driver.  */

#include "internal.h"
#include "simulator/executor/checks.h"

#include <stdlib.h>
#include <string.h>

/* How the names start of the shared variables that GCC adds to a program.  */

static const char *const compilers_names[]
    = { "__nvptx_stacks", "__nvptx_uni", "__oacc_bcast", "__worker_red",
        "__vector_red" };

static enum wf_region_kind
shared_kind (const char *name)
{
  for (size_t i = 0; i < sizeof compilers_names / sizeof *compilers_names; i++)
    if (strncmp (name, compilers_names[i], strlen (compilers_names[i])) == 0)
      return WF_REGION_COMPILERS;
  return WF_REGION_SHARED;
}

bool
wf_shared_region (const struct wf_core *core, uint64_t address,
                  struct wf_region *region)
{
  const struct wf_kernel_launch *launch = core->grid->launch;
  const struct wf_linked_code *program = launch->program;
  uint64_t least = UINT64_MAX;

  for (size_t i = 0; i < program->shared.count && least; i++)
    {
      const struct wf_definition *symbol
          = &program->symbols.items[program->shared.items[i]];
      uint64_t base = WF_SHARED_WINDOW + symbol->address;
      uint64_t size = symbol->variable.unsized ? launch->dynamic_shared
                                               : symbol->variable.bytes;
      uint64_t distance = wf_distance (address, base, size);

      if (distance < least)
        {
          least = distance;
          *region = (struct wf_region){ .base = base,
                                        .size = size,
                                        .kind = shared_kind (symbol->name),
                                        .name = symbol->name };
        }
    }
  return least != UINT64_MAX;
}

void
wf_fill_unwritten (void *to, size_t size)
{
  uint8_t *bytes = to;
  size_t done = size < sizeof (uint32_t) ? size : sizeof (uint32_t);

  for (size_t i = 0; i < done; i++)
    bytes[i] = (uint8_t) (WF_UNWRITTEN >> 8 * (((uintptr_t) to + i) % 4));
  for (; done < size; done *= 2)
    memcpy (bytes + done, bytes, done < size - done ? done : size - done);
}

/* The flags through which GCC's code keeps step are read here before its
   prologue has set them, and so start as zeros.  */

static void
clear (const struct wf_known_region *region)
{
  void *start = (void *) (uintptr_t) (region->base + region->to_host);

  if (region->kind == WF_REGION_COMPILERS)
    memset (start, 0, region->size);
  else
    wf_fill_unwritten (start, region->size);
}

/* Shared memory starts each block unwritten, so that the block before it, which
   depends on the number of cores, leaves no trace.  Only the variables that the
   kernel touches are cleared.  */

static void
start_using_shared (struct wf_core *core, const struct wf_known_region *region)
{
  for (size_t i = 0; i < core->shared_in_use.count; i++)
    if (core->shared_in_use.items[i].base == region->base)
      return;
  if (!wf_array_reserve (&core->shared_in_use.items, &core->shared_in_use.room,
                         core->shared_in_use.count + 1, sizeof *region))
    wf_need (core, NULL);
  core->shared_in_use.items[core->shared_in_use.count++] = *region;
  clear (region);
}

void
wf_clear_shared (struct wf_core *core)
{
  for (size_t i = 0; i < core->shared_in_use.count; i++)
    clear (&core->shared_in_use.items[i]);
}

void
wf_reset_regions (struct wf_core *core)
{
  const struct wf_kernel_launch *launch = core->grid->launch;
  size_t shared = launch->program->shared_bytes + launch->dynamic_shared;

  memset (core->regions, 0, sizeof core->regions);
  core->regions_added = 0;
  if (core->has_parked)
    memset (core->parked, 0, sizeof core->parked);
  core->has_parked = false;
  core->shared_in_use.count = 0;
  if (shared > core->shared_room)
    {
      free (core->shared);
      core->shared_room = 0;
      core->shared = calloc (1, shared);
      wf_need (core, core->shared);
      core->shared_room = shared;
    }
}

static bool
holds (uint64_t base, uint64_t size, uint64_t address, uint64_t bytes)
{
  return address - base < size && bytes <= size - (address - base);
}

const struct wf_known_region *
wf_find_region (struct wf_core *core, uint64_t address, uint64_t bytes)
{
  const struct wf_kernel_launch *launch = core->grid->launch;
  bool is_shared = address - WF_SHARED_WINDOW < WF_WINDOW_SIZE;
  struct wf_region found;

  for (uint32_t i = 0; i < core->regions_added && i < WF_KNOWN_REGIONS; i++)
    if (holds (core->regions[i].base, core->regions[i].size, address, bytes))
      return &core->regions[i];

  if (!(is_shared ? wf_shared_region (core, address, &found)
                  : launch->memory.find (launch->memory.data, address, &found))
      || found.freed || found.foreign
      || !holds (found.base, found.size, address, bytes))
    return NULL;
  if (launch->stacks - found.base < found.size)
    found.kind = WF_REGION_STACKS;

  /* A place that the heap has given up is taken again first.  */
  struct wf_known_region *region = core->regions;
  while (region < core->regions + WF_KNOWN_REGIONS && region->size)
    region++;
  if (region == core->regions + WF_KNOWN_REGIONS)
    region = &core->regions[core->regions_added++ % WF_KNOWN_REGIONS];
  else if (region == core->regions + core->regions_added)
    core->regions_added++;

  *region = (struct wf_known_region){ found.base, found.size,   0,
                                      found.kind, found.arrays, found.states };
  if (is_shared)
    {
      region->to_host = (uintptr_t) core->shared - WF_SHARED_WINDOW;
      start_using_shared (core, region);
    }
  return region;
}

void
wf_forget_region (struct wf_core *core, uint64_t base)
{
  for (uint32_t i = 0; i < WF_KNOWN_REGIONS; i++)
    if (core->regions[i].base == base)
      core->regions[i].size = 0;
}
