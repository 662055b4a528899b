/* The bounds of the arrays that libgomp packs into one block of memory.

   Past the end of one such array lies the next, so an address alone cannot show
   an overrun.  Each array has a number, its origin, which a pointer takes on
   when it is loaded from the argument block.  The origin follows the pointer
   through registers and memory.  It is added and subtracted with the values, so
   that "a + (b - a)" belongs to b, and a result that is no array's is not
   checked beyond its block.

   The bounds must never be too tight.  If the block was allocated for this
   launch, an array is what the construct names, with any others that overlap
   it.  The same holds of a data region that is still open.  Otherwise it may be
   more than that, and reaches to its neighbours among the arguments.  Those
   whose device addresses are the same distance from their host addresses may be
   parts of one mapping, and are no neighbours.  */

#include "simulator/executor/checks.h"

#include <stdlib.h>
#include <string.h>

/* libgomp's kinds of mapping.  */

enum
{
  KIND_BITS = 8,
  MAP_DIRECTION = 3,
  MAP_POINTER = 4,
  MAP_DESCRIPTOR = 5,
  MAP_FORCE_PRESENT = 6,
  MAP_FIRSTPRIVATE = 12,
  MAP_ALWAYS = 0x10,
  MAP_STRUCT = 0x1c,
  MAP_ALWAYS_POINTER = 0x1d,
  MAP_STRUCT_UNORDERED = 0x5c,
  MAP_IMPLICIT = 0x60,
  MAP_FORCE = 0x80
};

struct argument
{
  uint64_t device, size; /* The size is zero if it is not known.  */
  uint64_t distance;     /* From the host's address.  */
  uint64_t alignment;
  struct wf_named_array within;
  struct wf_region block; /* Of no size if the word is no pointer.  */
};

static unsigned
kind_of (const struct wf_mapping *mapping)
{
  return mapping->kind & ((1u << KIND_BITS) - 1);
}

static bool
is_pointer (const struct wf_mapping *mapping)
{
  return kind_of (mapping) == MAP_POINTER
         || kind_of (mapping) == MAP_ALWAYS_POINTER;
}

/* For other kinds, libgomp is given a bias or a count in place of a size.  */

uint64_t
wf_mapped_size (const struct wf_mapping *mapping)
{
  unsigned kind = kind_of (mapping);

  if ((kind & MAP_IMPLICIT) == MAP_IMPLICIT)
    kind &= ~(unsigned) MAP_IMPLICIT;

  unsigned flags = kind & ~(unsigned) MAP_DIRECTION;
  if (kind == MAP_POINTER)
    return sizeof (void *);
  return flags == 0 || flags == MAP_FORCE
                 || (flags == MAP_ALWAYS && kind != MAP_ALWAYS)
                 || kind == MAP_DESCRIPTOR || kind == MAP_FORCE_PRESENT
                 || kind == MAP_FIRSTPRIVATE
             ? mapping->size
             : 0;
}

bool
wf_maps_array (const struct wf_mapping *mapping)
{
  return wf_mapped_size (mapping) && !is_pointer (mapping)
         && kind_of (mapping) != MAP_DESCRIPTOR
         && kind_of (mapping) != MAP_FIRSTPRIVATE;
}

bool
wf_maps_storage (const struct wf_mapping *mapping)
{
  unsigned kind = kind_of (mapping);

  return !wf_maps_members (mapping)
         && (kind < MAP_FIRSTPRIVATE || kind > MAP_ALWAYS);
}

bool
wf_maps_members (const struct wf_mapping *mapping)
{
  return kind_of (mapping) == MAP_STRUCT
         || kind_of (mapping) == MAP_STRUCT_UNORDERED;
}

/* Return the end of BLOCK without libgomp's padding, if that is certain.  It
   adds one byte less than the strictest alignment of what the block holds.  */

static uint64_t
unpadded_end (const struct argument *arguments, size_t count,
              const struct wf_region *block)
{
  uint64_t alignment = sizeof (void *), used = block->base + block->uploaded;

  for (size_t i = 0; i < count; i++)
    if (arguments[i].block.base == block->base)
      {
        if (alignment < arguments[i].alignment)
          alignment = arguments[i].alignment;
        if (used < arguments[i].device + arguments[i].size)
          used = arguments[i].device + arguments[i].size;
      }
  return used + alignment - 1 == block->base + block->size
             ? used
             : block->base + block->size;
}

static struct wf_array_bounds
named_bounds (const struct argument *arguments, size_t count,
              const struct argument *mine)
{
  uint64_t start = mine->device, end = start + mine->size, length = 0;

  while (length != end - start)
    {
      length = end - start;
      for (const struct argument *other = arguments; other < arguments + count;
           other++)
        if (other->device < end && other->device + other->size > start)
          {
            if (start > other->device)
              start = other->device;
            if (end < other->device + other->size)
              end = other->device + other->size;
          }
    }
  return (struct wf_array_bounds){ .start = start,
                                   .end = end,
                                   .block_start = mine->block.base };
}

static struct wf_array_bounds
bounds_of (const struct argument *arguments, size_t count,
           const struct argument *mine)
{
  const struct wf_region *block = &mine->block;
  struct wf_array_bounds loose
      = { .start = block->base,
          .end = unpadded_end (arguments, count, block),
          .block_start = block->base };
  const struct argument *end = arguments + count;
  uint64_t lowest = mine->device, highest = mine->device;
  uint64_t start = mine->within.host + mine->distance;
  bool exact = block->fresh;

  /* What lies round the members of a structure is not the rest of it.  */
  for (const struct wf_mapped_array *array = block->arrays; array;
       array = array->next)
    if (array->is_member && array->device - array->host == mine->distance)
      return (struct wf_array_bounds){ .block_start = block->base,
                                       .members = block->arrays,
                                       .distance = mine->distance };

  if (mine->within.size && mine->within.construct == block->construct)
    return (struct wf_array_bounds){ .start = start,
                                     .end = start + mine->within.size,
                                     .block_start = block->base };

  /* A structure of which only some members are mapped has no size, and its
     address may be among other arrays.  */
  for (const struct argument *other = arguments; other < end; other++)
    if (other->distance == mine->distance)
      {
        exact &= other->size != 0 && other->block.base == block->base;
        if (lowest > other->device)
          lowest = other->device;
        if (highest < other->device)
          highest = other->device;
      }
  if (exact)
    return named_bounds (arguments, count, mine);

  for (const struct argument *other = arguments; other < end; other++)
    if (other->block.base != block->base || !other->size)
      continue;
    else if (other->device > highest && other->device < loose.end)
      loose.end = other->device;
    else if (other->device + other->size <= lowest
             && other->device + other->size > loose.start)
      loose.start = other->device + other->size;
  return loose;
}

/* Return the device's address for the mapping INDEX.  libgomp leaves unset the
   word of a pointer in a Fortran descriptor, which is mapped just before it. */

static uint64_t
device_address (const struct wf_mapping *mappings, const uint64_t *words,
                size_t index)
{
  const struct wf_mapping *mapping = &mappings[index];

  if (index && is_pointer (mapping) && kind_of (mapping - 1) == MAP_DESCRIPTOR
      && mapping->host - mapping[-1].host < mapping[-1].size)
    return words[index - 1] + (mapping->host - mapping[-1].host);
  return words[index];
}

static void
describe (const struct wf_kernel_launch *launch, const uint64_t *words,
          size_t index, struct argument *argument)
{
  const struct wf_mapping *mapping = &launch->mappings[index];
  struct wf_region *block = &argument->block;

  argument->device = device_address (launch->mappings, words, index);
  argument->distance = argument->device - mapping->host;
  argument->size = wf_mapped_size (mapping);
  argument->alignment = UINT64_C (1) << (mapping->kind >> KIND_BITS) % 64;

  /* A kernel may name more than a data region did, as with a COMMON block of
     which that names the members.  */
  if (mapping->host + argument->size
      <= mapping->within.host + mapping->within.size)
    argument->within = mapping->within;

  /* A structure may start before the block that has its first member.  */
  uint64_t inside = argument->device;
  if (wf_maps_members (mapping) && index + 1 < launch->mapping_count)
    inside += mapping[1].host - mapping->host;

  /* A value, or a pointer that was the device's all along, is passed as it is.
     Of an implicit mapping, only a part may be present.  */
  if (argument->distance == 0
      || !launch->memory.find (launch->memory.data, inside, block)
      || block->kind != WF_REGION_DATA || block->name || block->freed)
    *block = (struct wf_region){ 0 };
  else if (argument->size > block->base + block->size - argument->device
           || (!block->fresh
               && (kind_of (mapping) & MAP_IMPLICIT) == MAP_IMPLICIT))
    argument->size = argument->size != 0;
}

static void
track (struct wf_grid *grid, uint64_t address, uint64_t value, uint32_t origin)
{
  *wf_tracked (grid->arguments, address)
      = (struct wf_tracked_pointer){ address, value, origin, 0 };
}

/* Fortran reaches an array through a pointer that is mapped just after it, or
   after its descriptor.  That of a section points before it, by the bias that
   is given as its size.  */

static void
track_mapped_pointer (struct wf_grid *grid, const struct argument *arguments,
                      size_t index)
{
  const struct wf_mapping *mappings = grid->launch->mappings;
  const struct argument *cell = &arguments[index];
  size_t back
      = index && kind_of (&mappings[index - 1]) == MAP_DESCRIPTOR ? 2 : 1;
  uint64_t value;

  if (!is_pointer (&mappings[index]) || index < back
      || cell->block.base + cell->block.size < cell->device + sizeof value)
    return;
  memcpy (&value, (const void *) (uintptr_t) cell->device, sizeof value);
  if (value + mappings[index].size == arguments[index - back].device)
    track (grid, cell->device, value, grid->arrays[index - back].origin);
}

bool
wf_is_mapped_member (const struct wf_array_bounds *bounds, uint64_t address,
                     uint64_t bytes)
{
  /* One access may take in the padding after a member, or the next member.  */
  for (const struct wf_mapped_array *array = bounds->members; array;
       array = array->next)
    if (array->device - array->host == bounds->distance
        && address - array->device < array->size)
      return bytes <= WF_MAX_ELEMENTS * sizeof (uint64_t)
             || address + bytes <= array->device + array->size;
  return false;
}

bool
wf_find_arrays (struct wf_grid *grid)
{
  const struct wf_kernel_launch *launch = grid->launch;
  size_t count = launch->mapping_count;
  struct wf_region block;

  if (!count || !launch->kernel->routine->parameter_slots
      || !launch->memory.find (launch->memory.data, launch->parameters[0],
                               &block)
      || block.freed || launch->parameters[0] % sizeof (uint64_t)
      || count > (block.base + block.size - launch->parameters[0])
                     / sizeof (uint64_t))
    return true;
  grid->argument_block = launch->parameters[0];
  grid->argument_bytes = count * sizeof (uint64_t);
  if (count > WF_TRACKED_POINTERS)
    return true;

  const uint64_t *words = (const uint64_t *) (uintptr_t) grid->argument_block;
  struct argument *arguments = calloc (count, sizeof *arguments);
  grid->arrays = calloc (count, sizeof *grid->arrays);
  grid->arguments = calloc (WF_TRACKED_POINTERS, sizeof *grid->arguments);
  if (!arguments || !grid->arrays || !grid->arguments)
    {
      free (arguments);
      return false;
    }

  grid->array_count = count;
  for (size_t i = 0; i < count; i++)
    describe (launch, words, i, &arguments[i]);
  for (size_t i = 0; i < count; i++)
    if (arguments[i].block.size)
      {
        /* The upper bits are scattered, so that no sum of origins is one.  */
        uint64_t scattered = (i + 1) * (i + 1) * (i + 1) * 0x9e3779b97f4a7c15;

        grid->arrays[i] = bounds_of (arguments, count, &arguments[i]);
        grid->arrays[i].origin
            = (uint32_t) (((scattered ^ scattered << 23) >> 43)
                              * WF_TRACKED_POINTERS
                          + i);
      }
  for (size_t i = 0; i < count; i++)
    track_mapped_pointer (grid, arguments, i);
  for (size_t i = 0; i < count; i++)
    if (grid->arrays[i].origin)
      track (grid, (uintptr_t) &words[i], words[i], grid->arrays[i].origin);
  free (arguments);
  return true;
}
