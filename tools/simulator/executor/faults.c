/* Saying what went wrong in a kernel, and where.  */

#include "simulator/executor/checks.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *const access_names[] = {
  [WF_READS] = "a load", [WF_WRITES] = "a store", [WF_UPDATES] = "an atomic"
};

static const struct wf_source *
source_of (const struct wf_frame *frame, const struct wf_instruction *at)
{
  const struct wf_routine *routine = frame->function->routine;

  return &routine->sources.items[at - routine->code.items];
}

static struct wf_site
site_in (const struct wf_core *core, const struct wf_frame *frame,
         const struct wf_instruction *at, uint32_t thread)
{
  /* A library's function has no lines, wherever a pass has copied it to.  */
  for (; frame->caller
         && (frame->function->routine->in_runtime
             || (core->grid->has_lines
                 && !frame->function->routine->first_line->line));
       frame = frame->caller)
    at = frame->call;

  /* A prologue comes before the function's first .loc.  */
  const struct wf_source *source = source_of (frame, at);
  if (!source->line && core->grid->has_lines)
    source = frame->function->routine->first_line;
  return (struct wf_site){
    core->block, thread, { frame->function->module, source->file, source->line }
  };
}

struct wf_site
wf_site_of (const struct wf_core *core, uint32_t lane)
{
  return site_in (core, core->frame, core->at,
                  core->warp->number * WF_LANES + lane);
}

void
wf_put_site (FILE *out, const struct wf_grid *grid, const char *lead,
             struct wf_site site)
{
  const struct wf_kernel_launch *launch = grid->launch;

  fprintf (out, "\n  %s", lead);
  if (wf_put_source (out, launch->program, site.line.module, site.line.file,
                     site.line.number))
    putc (',', out);

  uint32_t worker = site.thread / launch->block[0];
  fprintf (out, " in gang %" PRIu64 ", worker %u, lane %u",
           launch->packed ? site.block * launch->block[1] + worker : site.block,
           launch->packed ? 0 : worker, site.thread % launch->block[0]);
}

void
wf_begin_fault (struct wf_core *core, struct wf_fault *fault)
{
  fault->out = wf_need (core, open_memstream (&fault->text, &fault->size));
  fprintf (fault->out, "kernel '%s': ", core->grid->launch->kernel->name);
}

void
wf_end_fault (const struct wf_grid *grid, struct wf_fault *fault)
{
  if (grid->launch->stacks)
    fputs ("\n  in OpenMP a gang is a team, and a worker is a thread",
           fault->out);
  if (!grid->has_lines)
    fputs ("\n  compile and link with -g to see the source line", fault->out);
  fclose (fault->out);
}

_Noreturn static void
record (struct wf_core *core, enum wf_outcome outcome, char *text)
{
  struct wf_grid *grid = core->grid;

  pthread_mutex_lock (&grid->lock);
  if (core->block < grid->faulted)
    {
      char *higher = grid->message;

      grid->faulted = core->block;
      grid->outcome = outcome;
      grid->message = text;
      text = higher;
    }
  pthread_mutex_unlock (&grid->lock);
  free (text);
  longjmp (core->escape, 1);
}

void
wf_raise (struct wf_core *core, struct wf_fault *fault, enum wf_outcome outcome)
{
  wf_end_fault (core->grid, fault);
  record (core, outcome, fault->text);
}

void *
wf_need (struct wf_core *core, void *allocation)
{
  if (!allocation)
    record (core, WF_HOST_OUT_OF_MEMORY, NULL);
  return allocation;
}

/* Say where LANE is, with the function if that is one of a library's.  */

static void
put_place (FILE *out, const struct wf_core *core, uint32_t lane)
{
  wf_put_site (out, core->grid, "it happened", wf_site_of (core, lane));
  if (core->frame->function->routine->in_runtime)
    fprintf (out, ", inside '%s'", core->frame->function->name);
}

void
wf_fault (struct wf_core *core, enum wf_outcome outcome, const char *cure,
          const char *format, ...)
{
  struct wf_fault fault;
  va_list ap;

  wf_begin_fault (core, &fault);
  va_start (ap, format);
  vfprintf (fault.out, format, ap);
  va_end (ap);
  put_place (fault.out, core, core->active ? wf_first_lane (core->active) : 0);
  if (cure)
    fprintf (fault.out, "\n  %s", cure);
  wf_raise (core, &fault, outcome);
}

struct wf_place
wf_place_of (const struct wf_grid *grid, struct wf_line line)
{
  const struct wf_kernel_launch *launch = grid->launch;
  char *file = line.number
                   ? wf_source_file (launch->program, line.module, line.file)
                   : NULL;
  struct wf_place place
      = launch->reporter->keep_place (launch->kernel->name, file, line.number);

  free (file);
  return place;
}

bool
wf_is_new_defect (struct wf_grid *grid, const struct wf_defect *defect)
{
  const uint64_t key[]
      = { defect->kind, (uintptr_t) defect->array,
          (uint64_t) defect->lines[0].file << 32 | defect->lines[0].number,
          (uint64_t) defect->lines[1].file << 32 | defect->lines[1].number };

  pthread_mutex_lock (&grid->lock);

  bool is_new = !wf_map_find (&grid->seen, (const char *) key, sizeof key);
  const char *copy
      = is_new ? wf_arena_text (&grid->arena, (const char *) key, sizeof key)
               : NULL;
  if (copy)
    wf_map_set (&grid->seen, copy, sizeof key, 0);
  pthread_mutex_unlock (&grid->lock);
  return is_new;
}

static void
show (const struct wf_grid *grid, const struct wf_defect *defect,
      const char *text)
{
  const struct wf_place places[] = { wf_place_of (grid, defect->lines[0]),
                                     wf_place_of (grid, defect->lines[1]) };

  grid->launch->reporter->show (defect, places, text);
}

void
wf_report_fault (const struct wf_grid *grid, const struct wf_defect *defect,
                 struct wf_fault *fault)
{
  wf_end_fault (grid, fault);
  show (grid, defect, fault->text);
  free (fault->text);
}

void
wf_report_defect (struct wf_grid *grid, const struct wf_defect *defect)
{
  if (wf_is_new_defect (grid, defect))
    show (grid, defect, NULL);
}

static void
put_line (FILE *out, const struct wf_grid *grid, const char *lead,
          struct wf_line line)
{
  if (!line.number)
    return;
  fprintf (out, "\n  %s", lead);
  wf_put_source (out, grid->launch->program, line.module, line.file,
                 line.number);
}

void
wf_check_sums (struct wf_core *core, const struct wf_definition *function)
{
  struct wf_partial_sum sum;
  struct wf_fault fault;

  function->routine->sums_checked = true;
  if (!wf_find_partial_sum (core->grid->launch->program, function, &sum))
    return;

  const char *thread = sum.of_lanes ? "lane" : "worker";
  struct wf_defect defect
      = { .kind = WF_DEFECT_RACE,
          .lines = { { function->module, sum.update->file, sum.update->line },
                     { function->module, sum.use->file, sum.use->line } } };
  wf_begin_fault (core, &fault);
  fprintf (fault.out,
           "each %s of a loop updates its own copy of a variable, and all but"
           " the first %s's are lost",
           thread, thread);
  put_line (fault.out, core->grid, "it is updated", defect.lines[0]);
  put_line (fault.out, core->grid, "and used", defect.lines[1]);
  fprintf (fault.out,
           "\n  that '%s' loop needs a 'reduction' of its own, or 'private' for"
           " a scratch variable",
           sum.of_lanes ? "vector" : "worker");
  wf_report_fault (core->grid, &defect, &fault);
}

void
wf_warn_of_exit (struct wf_core *core)
{
  struct wf_defect defect
      = { .kind = WF_DEFECT_EXIT, .lines = { wf_site_of (core, 0).line } };
  struct wf_fault fault;

  if (!wf_is_new_defect (core->grid, &defect))
    return;
  wf_begin_fault (core, &fault);
  fputs (
      "exit ends only the calling thread of a kernel, and its status is lost",
      fault.out);
  put_place (fault.out, core, wf_first_lane (core->active));
  wf_report_fault (core->grid, &defect, &fault);
}

void
wf_warn_of_heap (struct wf_grid *grid)
{
  struct wf_fault fault;

  if (!(fault.out = open_memstream (&fault.text, &fault.size)))
    return;
  fprintf (
      fault.out,
      "kernel '%s': the threads that a GPU runs together need %" PRIu64
      " bytes of its heap, which has %" PRIu64 ", so malloc may fail there",
      grid->launch->kernel->name, grid->heap_bytes, grid->launch->heap_limit);
  put_line (fault.out, grid, "they allocate", grid->heap_line);
  fputs ("\n  give such arrays a fixed size, or map one array and give each"
         " iteration a part; Fortran's automatic arrays and temporaries call"
         " malloc",
         fault.out);
  wf_report_fault (grid,
                   &(struct wf_defect){ .kind = WF_DEFECT_HEAP,
                                        .lines = { grid->heap_line } },
                   &fault);
}

void
wf_unknown_instruction (struct wf_core *core)
{
  const char *text = source_of (core->frame, core->at)->text;
  const struct wf_linked_code *program = core->grid->launch->program;
  uint32_t module = core->frame->function->module;

  wf_fault (core, WF_ABORTED,
            "use --execute host to run each region's host version instead",
            "the simulator cannot run the instruction '%.*s' (input %u, line"
            " %zu)",
            (int) strcspn (text, ";\r\n"), text, module + 1,
            wf_ptx_line (program->modules.items[module].text, text));
}

static void
put_region (FILE *out, const struct wf_region *region)
{
  if (region->name)
    fprintf (out, "the variable '%s'", region->name);
  else
    fputs (region->kind == WF_REGION_HEAP ? "a block from malloc" : "a block",
           out);
  fprintf (out, " of %" PRIu64 " bytes at %#" PRIx64, region->size,
           region->base);
}

static bool
find_nearest (const struct wf_core *core, uint64_t address,
              struct wf_region *region)
{
  const struct wf_global_memory *memory = &core->grid->launch->memory;

  return address - WF_SHARED_WINDOW < WF_WINDOW_SIZE
             ? wf_shared_region (core, address, region)
             : memory->nearest (memory->data, address, region);
}

void
wf_put_nearest (FILE *out, const struct wf_core *core, uint64_t address)
{
  struct wf_region region;

  if (!find_nearest (core, address, &region))
    {
      fputs ("\n  nothing is mapped", out);
      return;
    }
  fprintf (out, "\n  the nearest %s is ",
           address < WF_SHARED_WINDOW ? "mapped memory" : "shared memory");
  put_region (out, &region);
}

static void
put_overrun (FILE *out, uint64_t address, uint64_t start, uint64_t end)
{
  if (address < start)
    fprintf (out, "is %" PRIu64 " bytes before the start of ", start - address);
  else if (address < end)
    fputs ("runs past the end of ", out);
  else
    fprintf (out, "is %" PRIu64 " bytes past the end of ", address - end);
}

static bool
is_host_address (uint64_t address)
{
  uint64_t page = (uint64_t) sysconf (_SC_PAGESIZE);
  unsigned char resident;

  return mincore ((void *) (uintptr_t) (address / page * page), 1, &resident)
         == 0;
}

/* Return whether the generic ADDRESS can have come from one in SPACE.  */

static bool
is_in_space (enum wf_ptx_space space, uint64_t address,
             const struct wf_region *region)
{
  if (space == WF_PTX_SHARED)
    return address - WF_SHARED_WINDOW < WF_LOCAL_START / 256;
  if (space == WF_PTX_LOCAL)
    return address - WF_LOCAL_WINDOW - WF_LOCAL_START + WF_MAX_LOCAL_BYTES
           < 4 * (uint64_t) WF_MAX_LOCAL_BYTES;
  return address < WF_SHARED_WINDOW
         && (!region || wf_space_of (region->kind) == space);
}

/* Say what is wrong with BYTES at ADDRESS, and return the cure or null.  */

static const char *
put_cause (FILE *out, const struct wf_core *core, uint64_t address,
           uint32_t bytes, const struct wf_array_bounds *array)
{
  const struct wf_global_memory *memory = &core->grid->launch->memory;
  struct wf_region region;
  bool inside = memory->find (memory->data, address, &region);

  if (core->at->space
      && !is_in_space (core->at->space, address, inside ? &region : NULL))
    {
      fputs ("is not in the state space that the instruction names", out);
      return NULL;
    }
  if (core->at->opcode == WF_OP_ATOMIC
      && address - WF_LOCAL_WINDOW < WF_WINDOW_SIZE)
    {
      fputs ("is in local memory, on which a GPU has no atomics", out);
      return "a variable that is private to a thread needs no 'atomic': update"
             " it plainly (GCC's bug 83812)";
    }

  /* GCC may reserve less for a simd loop than its private arrays take.  */
  if (core->grid->launch->stacks && address - WF_LOCAL_WINDOW < WF_LOCAL_START)
    {
      fprintf (out,
               "is a stack overflow: a simd loop needs %" PRIu64
               " more bytes of a lane's stack",
               WF_LOCAL_WINDOW + WF_LOCAL_START - address);
      return WF_LANE_STACK_CURE;
    }
  if (address - WF_LOCAL_WINDOW < WF_WINDOW_SIZE && address % bytes == 0)
    fprintf (out, "is outside the thread's %u bytes of local memory",
             core->frame->local_end);
  else if (array && array->members
           && !wf_is_mapped_member (array, address, bytes))
    {
      fputs ("is outside the members of a structure that are mapped", out);
      return "name this member in a data clause too, or map the whole "
             "structure;"
             " or check the loop's bounds";
    }
  else if (array && !array->members
           && (address < array->start || address + bytes > array->end))
    {
      put_overrun (out, address, array->start, array->end);
      fprintf (out, "a mapped array of %" PRIu64 " bytes",
               array->end - array->start);
      return "check the loop's bounds, and the length in the data clause";
    }
  else if (inside && (region.freed || region.foreign))
    {
      fputs (region.freed ? "is in freed memory: it was "
                          : "is in the memory of another device: ",
             out);
      put_region (out, &region);
    }
  else if (address % bytes)
    fprintf (out, "is misaligned: its address must be a multiple of %u", bytes);
  else if (inside && address + bytes <= region.base + region.size)
    {
      fputs ("is in constant memory: ", out);
      put_region (out, &region);
    }
  else if (address < WF_GUARD_BYTES * 16)
    {
      fputs ("is through a null pointer", out);
      return "a pointer to data that is not mapped may become null on the"
             " device";
    }
  else if ((inside || find_nearest (core, address, &region))
           && (wf_distance (address, region.base, region.size) <= WF_GUARD_BYTES
               || address - WF_SHARED_WINDOW < WF_WINDOW_SIZE))
    {
      put_overrun (out, address, region.base, region.base + region.size);
      put_region (out, &region);
    }
  else if (is_host_address (address))
    {
      fputs ("is in the host's memory: a host pointer is used on the device, or"
             " an index is far out of bounds",
             out);
      return "name what the pointer points to in a data clause of the region,"
             " such as present(a[:n]) or map(a[:n])";
    }
  else
    fputs ("is in no memory of the device's", out);
  return NULL;
}

void
wf_bad_access (struct wf_core *core, uint32_t lane, uint64_t address,
               uint32_t bytes, enum wf_access_kind kind,
               const struct wf_array_bounds *array)
{
  struct wf_fault fault;

  wf_begin_fault (core, &fault);
  fprintf (fault.out, "%s of %u bytes at %#" PRIx64 " ", access_names[kind],
           bytes, address);

  const char *cure = put_cause (fault.out, core, address, bytes, array);
  put_place (fault.out, core, lane);
  if (address < WF_LOCAL_WINDOW || address >= WF_CODE_WINDOW)
    wf_put_nearest (fault.out, core, address);
  if (cure)
    fprintf (fault.out, "\n  %s", cure);
  wf_raise (core, &fault, WF_BAD_ADDRESS);
}

static void
put_wait (FILE *out, const struct wf_core *core, const struct wf_warp *warp,
          const struct wf_group *group)
{
  const struct wf_instruction *at = group->next - (warp->barrier >= 0);
  char lead[128];

  if (warp->barrier >= 0)
    {
      const struct wf_barrier *barrier = &core->barriers[warp->barrier];

      snprintf (
          lead, sizeof lead, "warp %u waits for barrier %d (%d of %u)",
          warp->number, warp->barrier, __builtin_popcount (barrier->arrived),
          barrier->wanted ? barrier->wanted
                          : (uint32_t) __builtin_popcount (core->live_warps));
    }
  else
    snprintf (lead, sizeof lead, "warp %u (lanes %#x) %s", warp->number,
              group->mask,
              group->waits ? "waits for its other lanes" : "spins or runs");
  wf_put_site (out, core->grid, lead,
               site_in (core, group->frame, at,
                        warp->number * WF_LANES + wf_first_lane (group->mask)));

  const struct wf_definition *function = group->frame->function;
  const struct wf_linked_code *program = core->grid->launch->program;
  fprintf (out, ", inside '%s' (PTX line %zu)", function->name,
           wf_ptx_line (program->modules.items[function->module].text,
                        source_of (group->frame, at)->text));
}

void
wf_deadlock (struct wf_core *core)
{
  struct wf_fault fault;

  wf_begin_fault (core, &fault);
  fprintf (fault.out, "deadlock in gang %" PRIu64, core->block);
  WF_EACH_LANE (index, core->live_warps)
    for (uint32_t i = 0; i < core->warps[index].group_count; i++)
      if (core->warps[index].groups[i].mask)
        put_wait (fault.out, core, &core->warps[index],
                  &core->warps[index].groups[i]);
  wf_raise (core, &fault, WF_ABORTED);
}
