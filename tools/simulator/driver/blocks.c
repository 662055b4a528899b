/* Allocating the simulated GPUs' memory, and finding the block of an
   address.  */

#include "simulator/driver/blocks.h"

#include "internal.h"
#include "simulator/checks/arrays.h"
#include "simulator/driver/contexts.h"
#include "simulator/settings.h"

#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum
{
  /* From this size a block is mapped, so that only the pages in use cost the
     host anything: OpenMP stacks take gigabytes and are barely touched.  */
  LEAST_MAPPED = 128 * 1024,
  MAPPING = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,

  /* From this size, unwritten memory is made of at most so many private
     mappings of one file, for the same reason.  */
  LEAST_TILED = 4 << 20,
  LEAST_TILE = 1 << 20,
  MOST_TILES = 512,

  /* So many freed blocks of each space keep their addresses, so that a kernel
     that uses one is caught.  */
  QUARANTINE_BLOCKS = 128
};

static void *blocks;
static uint64_t used_bytes[WF_SIM_MAX_GPUS];

static struct
{
  struct wf_sim_block *blocks[QUARANTINE_BLOCKS];
  size_t count;
} quarantines[WF_SIM_SPACES];

/* Blocks never overlap, so a key that overlaps one has found it.  */

static int
compare_blocks (const void *left, const void *right)
{
  const struct wf_sim_block *a = left, *b = right;

  if (a->base < b->base)
    return b->base - a->base >= a->size ? -1 : 0;
  return a->base - b->base >= b->size;
}

static struct wf_sim_block *
find (CUdeviceptr address)
{
  struct wf_sim_block key = { .base = address, .size = 1 };
  struct wf_sim_block **found = tfind (&key, &blocks, compare_blocks);

  return found ? *found : NULL;
}

const struct wf_sim_block *
wf_sim_any_block_at (CUdeviceptr address)
{
  return find (address);
}

struct wf_sim_block *
wf_sim_block_at (CUdeviceptr address, size_t size)
{
  struct wf_sim_block *block = find (address);

  return block && !block->freed && size <= block->size - (address - block->base)
             ? block
             : NULL;
}

struct nearest_search
{
  CUcontext context;
  CUdeviceptr address;
  uint64_t distance;
  const struct wf_sim_block *block;
};

static void
consider (const void *node, VISIT visit, void *data)
{
  const struct wf_sim_block *block = *(const struct wf_sim_block *const *) node;
  struct nearest_search *search = data;
  uint64_t distance
      = wf_distance (search->address, block->base, block->region.size);
  bool is_data
      = block->region.kind == WF_REGION_DATA && !block->stack_user.context;

  (void) visit;
  if (!block->region.freed && block->object.context == search->context
      && distance < search->distance && (is_data || distance <= WF_GUARD_BYTES))
    {
      search->distance = distance;
      search->block = block;
    }
}

const struct wf_sim_block *
wf_sim_nearest_block (CUcontext context, CUdeviceptr address)
{
  struct nearest_search search = { context, address, UINT64_MAX, NULL };

  twalk_r (blocks, consider, &search);
  return search.block;
}

uint64_t
wf_sim_used_bytes (CUdevice device)
{
  return used_bytes[device];
}

static void
charge (const struct wf_sim_block *block, long long sign)
{
  if (block->space == WF_SIM_HEAP)
    block->object.context->heap_bytes += (uint64_t) sign * block->size;
  if (block->space != WF_SIM_DEVICE)
    return;
  used_bytes[block->object.context->device] += (uint64_t) sign * block->size;
  wf_sim_count (WF_SIM_BYTES, sign * (long long) block->size);
}

static void *
get_zeros (size_t size)
{
  if (size < LEAST_MAPPED)
    return calloc (1, size);

  void *bytes = mmap (NULL, size, PROT_READ | PROT_WRITE, MAPPING, -1, 0);
  return bytes == MAP_FAILED ? NULL : bytes;
}

static void
free_zeros (void *bytes, size_t size)
{
  if (size < LEAST_MAPPED)
    free (bytes);
  else if (bytes)
    munmap (bytes, size);
}

/* Make the SIZE mapped bytes at START unwritten without touching them, and
   return whether that could be done.  */

static bool
tile (char *start, size_t size)
{
  size_t each = wf_round_up (size / MOST_TILES + 1, LEAST_TILE);
  struct rlimit limit;
  int file = getrlimit (RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= each
                 ? memfd_create ("unwritten", MFD_CLOEXEC)
                 : -1;

  if (file < 0)
    return false;

  void *first
      = ftruncate (file, (off_t) each) == 0
            ? mmap (NULL, each, PROT_WRITE, MAP_SHARED | MAP_POPULATE, file, 0)
            : MAP_FAILED;
  bool done = first != MAP_FAILED;
  if (done)
    {
      wf_fill_unwritten (first, each);
      munmap (first, each);
    }
  for (size_t at = 0; done && at < size; at += each)
    done = mmap (start + at, size - at < each ? size - at : each,
                 PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_NORESERVE | MAP_FIXED, file, 0)
           != MAP_FAILED;
  close (file);
  return done;
}

/* Forget all that is known of BLOCK's contents.  */

static void
forget_contents (struct wf_sim_block *block)
{
  wf_sim_drop_arrays (block);
  free_zeros (block->region.states, block->size);
  block->region.states = NULL;
}

static void
discard (struct wf_sim_block *block)
{
  forget_contents (block);
  tdelete (block, &blocks, compare_blocks);
  free_zeros (block->storage, block->storage_size);
  free (block);
}

/* A large block gives its pages back, and keeps only its addresses.  */

static void
quarantine (struct wf_sim_block *block)
{
  size_t place = quarantines[block->space].count++ % QUARANTINE_BLOCKS;
  struct wf_sim_block **oldest = &quarantines[block->space].blocks[place];

  block->freed = block->region.freed = true;
  if (block->storage_size >= LEAST_MAPPED)
    (void) mmap (block->storage, block->storage_size, PROT_NONE,
                 MAPPING | MAP_FIXED, -1, 0);
  if (*oldest)
    discard (*oldest);
  *oldest = block;
}

void
wf_sim_free_block (void *object)
{
  struct wf_sim_block *block = object;

  charge (block, -1);
  forget_contents (block);
  if (block->space == WF_SIM_GLOBAL || wf_sim_settings.on_host)
    discard (block);
  else
    quarantine (block);
}

void
wf_sim_renew_block (struct wf_sim_block *block, size_t size)
{
  forget_contents (block);
  block->region.freed = true;
  if (size == 0)
    return;

  block->region = (struct wf_region){ .base = block->base,
                                      .size = size,
                                      .construct = wf_sim_note_allocation (),
                                      .kind = block->space == WF_SIM_PINNED
                                                  ? WF_REGION_PINNED
                                              : block->space == WF_SIM_HEAP
                                                  ? WF_REGION_HEAP
                                                  : WF_REGION_DATA };
  if (block->space == WF_SIM_DEVICE && wf_sim_settings.check_data)
    block->region.states = get_zeros (block->size);
  if ((block->space == WF_SIM_DEVICE || block->space == WF_SIM_HEAP)
      && (size < LEAST_TILED || !tile (block->storage, block->storage_size)))
    wf_fill_unwritten (wf_sim_pointer (block->base), size);
}

struct wf_sim_block *
wf_sim_new_block (CUcontext context, enum wf_sim_space space, size_t size,
                  size_t alignment)
{
  static const enum wf_sim_kind kinds[WF_SIM_SPACES]
      = { [WF_SIM_DEVICE] = WF_SIM_ALLOCATIONS,
          [WF_SIM_PINNED] = WF_SIM_HOST_ALLOCATIONS,
          [WF_SIM_HEAP] = WF_SIM_HEAP_BLOCKS };
  size_t whole = size + alignment + 2 * (size_t) WF_GUARD_BYTES;
  struct wf_sim_block *block = whole > size ? malloc (sizeof *block) : NULL;
  void *storage = block ? get_zeros (whole) : NULL;

  if (!storage)
    {
      free (block);
      return NULL;
    }
  *block = (struct wf_sim_block){ .object.context = context,
                                  .space = space,
                                  .base = wf_round_up (
                                      (uintptr_t) storage + WF_GUARD_BYTES,
                                      alignment ? alignment : 1),
                                  .size = size,
                                  .storage = storage,
                                  .storage_size = whole };
  wf_sim_renew_block (block, size);
  if (tsearch (block, &blocks, compare_blocks)
      && (space == WF_SIM_GLOBAL
          || wf_sim_adopt (&block->object, kinds[space], context,
                           wf_sim_free_block)))
    {
      charge (block, 1);
      return block;
    }
  discard (block);
  return NULL;
}
