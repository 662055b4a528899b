/* Giving kernels what a log says of the functions that they call.

   When ptxas compiles a whole program, it compiles a kernel together with its
   callees: it lists them after the kernel's "Compile time" line, with no such
   line of their own.  When it compiles for linking or debugging, each function
   has its own line, and nothing says who calls it.  Older versions print no
   times, so the two cases look alike, and no caller is known.  */

#include "readers/log/callees.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool
add_note (struct wf_log_callees *callees, struct wf_callee_note note)
{
  if (!wf_reserve (callees->reader, &callees->notes, &callees->note_room,
                   callees->note_count + 1, sizeof *callees->notes))
    return false;
  callees->notes[callees->note_count++] = note;
  return true;
}

/* Return the place in the reading's list of the function that was named last,
   or null.  */

static struct wf_function_spills *
list_function (struct wf_log_callees *callees)
{
  struct wf_reader *reader = callees->reader;
  struct wf_reading *reading = reader->reading;
  const struct wf_slot *slot
      = wf_map_find (&callees->functions, callees->name, callees->name_length);

  if (slot)
    return &reading->functions[slot->value];

  const char *name = wf_keep_text (reader, callees->name, callees->name_length);
  if (!name
      || !wf_reserve (reader, &reading->functions, &callees->function_room,
                      reading->function_count + 1, sizeof *reading->functions))
    return NULL;
  if (!wf_map_set (&callees->functions, name, callees->name_length,
                   (uint32_t) reading->function_count))
    {
      wf_out_of_memory (reader);
      return NULL;
    }
  reading->functions[reading->function_count].name = name;
  return &reading->functions[reading->function_count++];
}

/* Account for the frame and spills of the function that was named last.  ALONE
   says that ptxas has shown that it compiled the function by itself.  */

static bool
end_function (struct wf_log_callees *callees, bool alone)
{
  struct wf_callee_note *caller = &callees->caller;
  bool has_caller = !alone && caller->kernel && callees->caller_timed
                    && callees->stream == callees->caller_stream;

  if (has_caller && callees->frame > caller->frame)
    caller->frame = callees->frame;
  callees->frame = 0;
  callees->wants_frame = false;
  if (callees->stores == 0 && callees->loads == 0)
    return true;

  struct wf_function_spills *function = list_function (callees);
  if (!function)
    return false;
  function->stores = callees->stores;
  function->loads = callees->loads;
  callees->stores = callees->loads = 0;

  if (has_caller)
    {
      caller->stores = wf_add_figures (caller->stores, function->stores);
      caller->loads = wf_add_figures (caller->loads, function->loads);
    }
  else if (function->stores >= callees->unclaimed.stores)
    callees->unclaimed = *function;
  return true;
}

bool
wf_note_caller (struct wf_log_callees *callees, const struct wf_record *kernel,
                uint32_t stream)
{
  struct wf_callee_note *caller = &callees->caller;

  if (!end_function (callees, false)
      || ((caller->stores || caller->loads || caller->frame)
          && !add_note (callees, *caller)))
    return false;
  *caller = (struct wf_callee_note){
    .kernel = kernel ? kernel->name : NULL,
    .arch = kernel ? kernel->arch : WF_UNSTATED,
  };
  callees->caller_stream = stream;
  callees->caller_timed = false;
  callees->name_length = 0;
  return true;
}

static bool
start_function (struct wf_log_callees *callees,
                const struct wf_message *message, uint32_t stream)
{
  if (!end_function (callees, false)
      || !wf_reserve (callees->reader, &callees->name, &callees->name_room,
                      message->name_length, 1))
    return false;
  memcpy (callees->name, message->name, message->name_length);
  callees->name_length = message->name_length;
  callees->stream = stream;
  callees->wants_frame = true;
  return true;
}

static void
take_frame (struct wf_log_callees *callees, const struct wf_record *figures)
{
  callees->wants_frame = false;
  if (figures->spill_stores == WF_UNSTATED
      || figures->spill_loads == WF_UNSTATED)
    return;
  callees->frame = figures->stack;
  callees->stores = figures->spill_stores;
  callees->loads = figures->spill_loads;
}

static bool
note_unbounded (struct wf_log_callees *callees,
                const struct wf_message *message)
{
  struct wf_callee_note note = {
    .kernel
    = wf_keep_name (callees->reader, message->name, message->name_length),
    .arch = WF_UNSTATED,
    .unbounded = true,
  };

  return note.kernel && add_note (callees, note);
}

bool
wf_take_callee_message (struct wf_log_callees *callees,
                        const struct wf_message *message, uint32_t stream)
{
  switch (message->kind)
    {
    case WF_MESSAGE_PROPERTIES:
      return !message->name || start_function (callees, message, stream);

    case WF_MESSAGE_FRAME:
      if (callees->wants_frame && stream == callees->stream)
        take_frame (callees, &message->figures);
      return true;

    case WF_MESSAGE_TIME:
      if (callees->name_length > 0 && stream == callees->stream)
        return end_function (callees, true)
               && wf_note_caller (callees, NULL, 0);
      callees->caller_timed |= stream == callees->caller_stream;
      return true;

    case WF_MESSAGE_UNBOUNDED:
      return note_unbounded (callees, message);

    default:
      return true;
    }
}

static int
by_kernel (const void *left, const void *right)
{
  const struct wf_callee_note *a = left, *b = right;
  uintptr_t name_a = (uintptr_t) a->kernel, name_b = (uintptr_t) b->kernel;

  if (name_a != name_b)
    return name_a < name_b ? -1 : 1;
  if (a->arch != b->arch)
    return a->arch < b->arch ? -1 : 1;
  return a->unbounded - b->unbounded;
}

static const struct wf_callee_note *
find_note (const struct wf_log_callees *callees, struct wf_callee_note key)
{
  return bsearch (&key, callees->notes, callees->note_count, sizeof key,
                  by_kernel);
}

static void
apply_notes (const struct wf_log_callees *callees, struct wf_record *record)
{
  struct wf_callee_note key = { .kernel = record->name, .arch = record->arch };
  const struct wf_callee_note *note
      = record->stated_by == WF_BY_PTXAS ? find_note (callees, key) : NULL;

  if (note)
    wf_note_callee_frame (record, note->frame);
  if (note && (note->stores || note->loads))
    {
      record->callee_spill_stores = note->stores;
      record->callee_spill_loads = note->loads;
    }
  key.arch = WF_UNSTATED;
  key.unbounded = true;
  if (find_note (callees, key))
    record->stack_unbounded = true;
}

bool
wf_end_callees (struct wf_log_callees *callees)
{
  struct wf_reader *reader = callees->reader;

  if (!wf_note_caller (callees, NULL, 0))
    return false;
  reader->reading->has_unclaimed_spills = callees->unclaimed.name;
  if (callees->unclaimed.name)
    wf_add_warning (reader,
                    "the device function '%.200s' spills %" PRIu32
                    " bytes, and the "
                    "log does not say which kernels call it",
                    callees->unclaimed.name, callees->unclaimed.stores);
  if (callees->note_count == 0)
    return true;
  qsort (callees->notes, callees->note_count, sizeof *callees->notes,
         by_kernel);
  for (size_t i = 0; i < reader->entry_count; i++)
    apply_notes (callees, &reader->entries[i].record);
  return true;
}

void
wf_free_callees (struct wf_log_callees *callees)
{
  free (callees->notes);
  free (callees->name);
  wf_map_clear (&callees->functions);
}
