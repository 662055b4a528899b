/* The data regions that each thread is in.  The simulator is preloaded, so the
   calls that open and close them reach it on their way to libgomp.  */

#include "simulator/data-regions.h"

#include "simulator/checks/arrays.h"
#include "simulator/libgomp.h"
#include "simulator/output.h"

#include <stdlib.h>

typedef void end_fn (void);

WF_SIM_EXPORT wf_sim_data_fn GOACC_data_start, GOMP_target_data_ext;
WF_SIM_EXPORT end_fn GOACC_data_end, GOMP_target_end_data;

struct data_region
{
  struct data_region *outer;
  size_t depth;
  uint64_t construct;
  size_t count;
  struct host_range
  {
    uint64_t start, end;
  } arrays[]; /* In order, and with no overlaps.  */
};

/* A region that could not be recorded is counted only in the depth.  */

static __thread struct data_region *innermost;
static __thread size_t depth;

static int
by_start (const void *left, const void *right)
{
  const struct host_range *a = left, *b = right;

  return (a->start > b->start) - (a->start < b->start);
}

static int
by_overlap (const void *left, const void *right)
{
  const struct host_range *a = left, *b = right;

  return (a->start >= b->end) - (a->end <= b->start);
}

/* Sort the arrays of REGION, and make one of those that overlap.  */

static void
merge_arrays (struct data_region *region)
{
  struct host_range *arrays = region->arrays;
  size_t kept = 0;

  qsort (arrays, region->count, sizeof *arrays, by_start);
  for (size_t i = 0; i < region->count; i++)
    if (!kept || arrays[i].start >= arrays[kept - 1].end)
      arrays[kept++] = arrays[i];
    else if (arrays[i].end > arrays[kept - 1].end)
      arrays[kept - 1].end = arrays[i].end;
  region->count = kept;
}

/* A pointer to one member of a structure may lead to the others, so a region
   that maps members is left out.  */

static void
record (const struct wf_sim_construct *construct)
{
  struct data_region *region
      = malloc (sizeof *region + construct->count * sizeof *region->arrays);

  if (!region)
    return;
  *region
      = (struct data_region){ innermost, depth, construct->origin.number, 0 };
  for (size_t i = 0; i < construct->count; i++)
    {
      struct wf_mapping mapping = wf_sim_mapping (construct, i);
      uint64_t size = wf_mapped_size (&mapping);

      if (wf_maps_members (&mapping))
        {
          free (region);
          return;
        }
      if (size)
        region->arrays[region->count++]
            = (struct host_range){ mapping.host, mapping.host + size };
    }
  merge_arrays (region);
  innermost = region;
}

static void
start (struct wf_sim_origin origin, int device, size_t count, void **addresses,
       size_t *sizes, unsigned short *kinds)
{
  wf_sim_data_fn *real = wf_sim_libgomp (
      origin.is_openmp ? WF_SIM_GOMP_TARGET_DATA : WF_SIM_GOMP_ACC_DATA);
  struct wf_sim_construct outer
      = wf_sim_enter_construct (origin, NULL, count, addresses, sizes, kinds);

  depth++;
  record (wf_sim_construct ());
  real (device, count, addresses, sizes, kinds);
  wf_sim_find_arrays (wf_sim_construct (), device);
  wf_sim_leave_construct (&outer);
}

static void
end (enum wf_sim_gomp_call call)
{
  end_fn *real = wf_sim_libgomp (call);
  struct data_region *region = innermost;

  if (region && region->depth == depth)
    {
      innermost = region->outer;
      free (region);
    }
  depth--;
  real ();
}

void
GOACC_data_start (int device, size_t count, void **addresses, size_t *sizes,
                  unsigned short *kinds)
{
  start (WF_SIM_ORIGIN (WF_SIM_DATA_REGION, false), device, count, addresses,
         sizes, kinds);
}

void
GOMP_target_data_ext (int device, size_t count, void **addresses, size_t *sizes,
                      unsigned short *kinds)
{
  start (WF_SIM_ORIGIN (WF_SIM_DATA_REGION, true), device, count, addresses,
         sizes, kinds);
}

void
GOACC_data_end (void)
{
  end (WF_SIM_GOMP_END_ACC_DATA);
}

void
GOMP_target_end_data (void)
{
  end (WF_SIM_GOMP_END_TARGET_DATA);
}

struct wf_named_array
wf_sim_named_array (uint64_t host)
{
  struct host_range key = { host, host + 1 };
  struct wf_named_array named = { 0 };

  for (const struct data_region *region = innermost; region;
       region = region->outer)
    {
      const struct host_range *array = bsearch (
          &key, region->arrays, region->count, sizeof key, by_overlap);

      if (array)
        named = (struct wf_named_array){ .host = array->start,
                                         .size = array->end - array->start,
                                         .construct = region->construct };
    }
  return named;
}
