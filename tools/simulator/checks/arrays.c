/* The arrays that libgomp packs into each block of device memory, and the state
   of their bytes as they are copied and freed.  */

#include "simulator/checks/arrays.h"

#include "internal.h"
#include "simulator/checks/defects.h"
#include "simulator/driver/contexts.h"
#include "simulator/libgomp.h"

#include <stdlib.h>
#include <string.h>

enum
{
  /* libgomp joins two uploads, with whatever its buffer holds between them, if
     they are nearer than this.  */
  JOINED_GAP = 4096
};

/* Return whether another of the COUNT MAPPINGS names a part of MINE, as the
   mapping of a pointer does that libgomp sets inside a structure.  */

static bool
overlaps (const struct wf_mapping *mappings, size_t count,
          const struct wf_mapping *mine)
{
  for (const struct wf_mapping *other = mappings; other < mappings + count;
       other++)
    if (other != mine && wf_maps_storage (other)
        && (other->host - mine->host < mine->size
            || mine->host - other->host < wf_mapped_size (other)))
      return true;
  return false;
}

/* Undo the upload of whatever libgomp's buffer held over ARRAY, in BLOCK.  */

static void
unwrite (struct wf_sim_block *block, const struct wf_mapped_array *array)
{
  wf_fill_unwritten (wf_sim_pointer (array->device), array->size);
  if (block->region.states)
    memset (block->region.states + (array->device - block->base), 0,
            array->size);
}

void
wf_sim_record_arrays (const struct wf_sim_origin *origin,
                      const struct wf_mapping *mappings,
                      const uint64_t *devices, size_t count)
{
  for (size_t i = 0, members = 0; i < count; i++)
    {
      const struct wf_mapping *mapping = &mappings[i];
      bool is_member = members != 0;

      members = wf_maps_members (mapping) ? mapping->size : members - is_member;
      if (!mapping->size || !(is_member || wf_maps_array (mapping)))
        continue;

      struct wf_sim_block *block = wf_sim_block_at (devices[i], mapping->size);
      struct wf_mapped_array *array
          = block && block->region.construct == origin->number
                ? malloc (sizeof *array)
                : NULL;
      if (!array)
        continue;
      *array = (struct wf_mapped_array){
        .next = block->region.arrays,
        .device = devices[i],
        .host = mapping->host,
        .size = mapping->size,
        .directive = origin->directive,
        .index = (uint32_t) i,
        .direction = mapping->kind & (WF_COPIES_TO | WF_COPIES_FROM),
        .alignment = (uint8_t) (1 << wf_min (mapping->kind >> 8, 3)),
        .is_openmp = origin->is_openmp,
        .is_entered = origin->form == WF_SIM_ENTER_DATA,
        .is_for_one_kernel = origin->form == WF_SIM_COMPUTE,
        .is_member = is_member,
        .overlaps
        = !wf_maps_array (mapping) || overlaps (mappings, count, mapping)
      };
      for (size_t j = 0; j < count; j++)
        if (j != i && wf_maps_array (&mappings[j])
            && (mappings[j].kind & (WF_COPIES_TO | WF_COPIES_FROM))
                   == array->direction)
          ++*(j < i ? &array->before : &array->after);
      block->region.arrays = array;
      if (!(array->direction & WF_COPIES_TO) && !array->overlaps
          && !array->is_entered && array->size < JOINED_GAP
          && block->base + block->region.uploaded > array->device)
        {
          if (!array->is_for_one_kernel)
            wf_sim_finish (
                wf_sim_end_of (&block->object.context->queues.null_stream));
          unwrite (block, array);
        }
    }
}

/* OpenMP before GCC 13 has no call for this, but an empty data region with
   use_device_ptr serves.  */

static uint64_t
device_address (const struct wf_sim_construct *construct, int device,
                size_t index)
{
  void *(*acc_deviceptr) (void *) = wf_sim_libgomp (WF_SIM_GOMP_DEVICE_POINTER);
  wf_sim_data_fn *start = wf_sim_libgomp (WF_SIM_GOMP_TARGET_DATA);
  void (*end) (void) = wf_sim_libgomp (WF_SIM_GOMP_END_TARGET_DATA);
  void *address = construct->addresses[index];
  unsigned short use_device_ptr_if_present = 0x10;
  size_t size = 0;

  if (!construct->origin.is_openmp)
    return (uintptr_t) acc_deviceptr (address);
  start (device, 1, &address, &size, &use_device_ptr_if_present);
  end ();
  return (uintptr_t) address;
}

void
wf_sim_find_arrays (const struct wf_sim_construct *construct, int device)
{
  size_t count = construct->has_allocated ? construct->count : 0;
  struct wf_mapping *mappings = count ? calloc (count, sizeof *mappings) : NULL;
  uint64_t *devices = mappings ? calloc (count, sizeof *devices) : NULL;

  for (size_t i = 0; devices && i < count; i++)
    {
      mappings[i] = wf_sim_mapping (construct, i);
      if (wf_mapped_size (&mappings[i]))
        devices[i] = device_address (construct, device, i);
    }
  if (devices)
    {
      pthread_mutex_lock (&wf_sim_lock);
      wf_sim_record_arrays (&construct->origin, mappings, devices, count);
      pthread_mutex_unlock (&wf_sim_lock);
    }
  free (mappings);
  free (devices);
}

bool
wf_sim_mirrors (CUdeviceptr device, CUdeviceptr host)
{
  const struct wf_sim_block *block = wf_sim_block_at (device, 1);
  const struct wf_mapped_array *array
      = block ? wf_array_in (block->region.arrays, device) : NULL;

  /* The first upload comes before the arrays are known, and from a buffer.  */
  return array ? device - array->device == host - array->host
               : block
                     && block->region.construct
                            == wf_sim_construct ()->origin.number;
}

/* Return whether the SIZE STATES have too long a run of unwritten bytes to be
   padding, in data of that ALIGNMENT.  */

static bool
has_unwritten (const uint8_t *states, size_t size, size_t alignment)
{
  size_t run = 0;

  for (size_t i = 0; i < size && run < alignment; i++)
    run = states[i] & WF_BYTE_WRITTEN ? 0 : run + 1;
  return run == alignment;
}

static uint8_t *
states_at (CUdeviceptr address, size_t size, struct wf_mapped_array **array)
{
  const struct wf_sim_block *block = wf_sim_block_at (address, size);

  if (!block || !block->region.states)
    return NULL;
  *array = wf_array_in (block->region.arrays, address);
  return block->region.states + (address - block->base);
}

void
wf_sim_note_copy (CUdeviceptr to, CUdeviceptr from, size_t size, bool mirrors)
{
  struct wf_mapped_array *array = NULL;
  uint8_t *target = states_at (to, size, &array);
  uint8_t *source = states_at (from, size, &array);
  uint8_t mirrored = mirrors ? WF_BYTE_MIRRORED : 0;

  if (target && !source)
    memset (target, WF_BYTE_WRITTEN | mirrored, size);
  if (source && !wf_sim_block_at (to, size)
      && has_unwritten (source, size,
                        array ? array->alignment : sizeof (uint64_t)))
    wf_sim_show_defect (
        &(struct wf_defect){ .kind = WF_DEFECT_COPIED_BACK, .array = array },
        (struct wf_place[2]){ array ? array->last_store
                                    : (struct wf_place){ 0 } },
        NULL);
  for (size_t i = 0; source && i < size; i++)
    {
      if (target)
        target[i] = source[i] & WF_BYTE_WRITTEN;
      source[i] = (uint8_t) ((source[i] & ~WF_BYTE_UNREAD)
                             | (source[i] & WF_BYTE_WRITTEN ? mirrored : 0));
    }
}

/* Scratch arrays often have parts that are never read, such as halos.  So the
   stores to an array count as lost only if most of them are.  */

static bool
loses_stores (const uint8_t *states, size_t size)
{
  size_t stored = 0, unread = 0;

  for (size_t i = 0; i < size; i++)
    {
      stored += (states[i] & WF_BYTE_STORED) != 0;
      unread += (states[i] & WF_BYTE_UNREAD) != 0;
    }
  return 2 * unread > stored;
}

void
wf_sim_drop_arrays (struct wf_sim_block *block)
{
  struct wf_region *region = &block->region;

  for (struct wf_mapped_array *array; (array = region->arrays); free (array))
    {
      region->arrays = array->next;
      if (array->stored_in && !block->object.context->kernel_failed
          && loses_stores (region->states + (array->device - block->base),
                           array->size))
        wf_sim_show_defect (
            &(struct wf_defect){ .kind = WF_DEFECT_DROPPED, .array = array },
            (struct wf_place[2]){ array->last_store }, NULL);
    }
}
