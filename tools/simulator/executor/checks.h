/* The executor's checks, and how it says what went wrong.  */

#ifndef WF_SIM_CHECKS_H
#define WF_SIM_CHECKS_H

#include "simulator/executor/machine.h"

/* faults.c  */

#define WF_LANE_STACK_CURE                                                     \
  "link with -foffload-options=nvptx-none=-msoft-stack-reserve-local=BYTES,"   \
  " or leave simd out"

enum wf_access_kind
{
  WF_READS = WF_ROLE_LOAD,
  WF_WRITES = WF_ROLE_STORE,
  WF_UPDATES = WF_ROLE_ATOMIC
};

/* A thread of the grid, at a line of the kernel's module.  */

struct wf_site
{
  uint64_t block;
  uint32_t thread;
  struct wf_line line;
};

/* Return the site of LANE of the warp in hand: the line of the program's own
   code that it is in, or that has called the library that it is in.  */

struct wf_site wf_site_of (const struct wf_core *core, uint32_t lane);

/* Write a line that ends in the source line, gang, worker and lane of SITE.  */

void wf_put_site (FILE *out, const struct wf_grid *grid, const char *lead,
                  struct wf_site site);

/* Write a line on the mapped block that is nearest to ADDRESS.  */

void wf_put_nearest (FILE *out, const struct wf_core *core, uint64_t address);

/* A message that is being written.  */

struct wf_fault
{
  FILE *out;
  char *text;
  size_t size;
};

void wf_begin_fault (struct wf_core *core, struct wf_fault *fault);
void wf_end_fault (const struct wf_grid *grid, struct wf_fault *fault);

/* End the block.  The launch ends with FAULT, unless a lower block has one.  */

_Noreturn void wf_raise (struct wf_core *core, struct wf_fault *fault,
                         enum wf_outcome outcome);

/* Raise a fault of the first active lane.  CURE may be null.  */

__attribute__ ((format (printf, 4, 5))) _Noreturn void
wf_fault (struct wf_core *core, enum wf_outcome outcome, const char *cure,
          const char *format, ...);

/* Return whether this launch has not yet had DEFECT, and note that it has.  */

bool wf_is_new_defect (struct wf_grid *grid, const struct wf_defect *defect);

/* Report DEFECT, which is new, in the words of FAULT.  The kernel goes on.  */

void wf_report_fault (const struct wf_grid *grid,
                      const struct wf_defect *defect, struct wf_fault *fault);

/* Report DEFECT, which is about data, if it is new.  */

void wf_report_defect (struct wf_grid *grid, const struct wf_defect *defect);

struct wf_place wf_place_of (const struct wf_grid *grid, struct wf_line line);

/* Report any sum that an inner loop of FUNCTION leaves in pieces.  */

void wf_check_sums (struct wf_core *core, const struct wf_definition *function);

/* Warn that the first active lane calls exit; or, once GRID has run, that it
   would exhaust the heap.  */

void wf_warn_of_exit (struct wf_core *core);
void wf_warn_of_heap (struct wf_grid *grid);

_Noreturn void wf_bad_access (struct wf_core *core, uint32_t lane,
                              uint64_t address, uint32_t bytes,
                              enum wf_access_kind kind,
                              const struct wf_array_bounds *array);
_Noreturn void wf_unknown_instruction (struct wf_core *core);
_Noreturn void wf_deadlock (struct wf_core *core);

/* Return ALLOCATION, unless it is null.  */

void *wf_need (struct wf_core *core, void *allocation);

/* data.c.  These are called only if the grid CHECKS_DATA.  The first comes
   before each instruction that GROUP runs in a frame with marks.  */

void wf_follow_marks (struct wf_core *core, uint32_t group);
void wf_copy_mark (struct wf_frame *to, uint32_t to_slot,
                   const struct wf_frame *from, uint32_t from_slot,
                   uint32_t mask);

/* Note that LANES make the access in hand to ADDRESS, which is at HOST and in
   REGION.  That is null for local memory.  */

void wf_note_access (struct wf_core *core, const struct wf_known_region *region,
                     uint64_t address, const char *host, uint32_t lanes);

/* The same for a whole warp's run of elements.  Return false if they must be
   noted one by one.  */

bool wf_note_run (struct wf_core *core, const struct wf_known_region *region,
                  uint64_t address, enum wf_access_kind kind);

/* profile.c.  The first two are called only if the core has ACCESSES.  */

struct wf_access_run
{
  uint64_t lowest, highest, lanes, sectors;
  uint64_t spacing; /* Of the first three lanes, or zero if that is uneven.  */
};

void wf_profile_access (struct wf_core *core, enum wf_access_role role,
                        struct wf_access_run run);
void wf_profile_malloc (struct wf_core *core);

/* These two return what is to be freed, or null.  */

struct wf_access_table *wf_new_access_table (void);
struct wf_launch_profile *wf_make_profile (const struct wf_grid *grid,
                                           uint64_t steps);

void wf_merge_accesses (struct wf_access_table *total,
                        const struct wf_access_table *more);

/* races.c.  These are called only if the grid has RACES.  */

struct wf_races *wf_new_races (void);
void wf_free_races (struct wf_races *races);
void wf_races_start_block (struct wf_core *core);

/* Note that LANE is about to access BYTES at ADDRESS in a region of KIND.  A
   store may leave them UNCHANGED.  */

void wf_races_access (struct wf_core *core, uint32_t lane, uint64_t address,
                      uint32_t bytes, enum wf_region_kind kind,
                      enum wf_access_kind how, bool unchanged);

/* LANE repeats the store in hand, which is outside a simd loop.  If it has
   another value than the first lane, such a loop has left it that.  */

void wf_races_repeat_store (struct wf_core *core, uint32_t lane);

/* Forget what was done to memory that malloc has handed out again.  */

void wf_races_forget (struct wf_core *core, uint64_t address, uint64_t bytes);

void wf_races_fence (struct wf_core *core);
void wf_races_join_lanes (struct wf_core *core);

/* The warp in hand arrives at BARRIER; the warps WAITING leave it.  */

void wf_races_arrive (struct wf_core *core, uint32_t barrier);
void wf_races_leave (struct wf_core *core, uint32_t barrier, uint32_t waiting);

#endif
