/* Working out which kernel each message of a log is about.

   A line of figures does not name its kernel, and a parallel build mixes the
   lines of several compilers.  Where jobs are numbered, the number decides.
   Otherwise it helps that ptxas prints "Compiling" before its work, but
   "Function properties" and "Used" together after it.  If two reports still
   compete for two lines, what the lines disagree on is left unstated.  */

#include "readers/log/kernels.h"

#include <string.h>

/* Once this many "Used" lines have gone to other kernels, an open report's own
   is taken to be missing from the log.  */

enum
{
  MAX_PASSED_OVER = 32
};

static bool
by_ptxas (const struct wf_tool_report *report)
{
  return report->record.stated_by == WF_BY_PTXAS;
}

/* Return whether the line that closed CLOSED may have been meant for OPEN.  */

static bool
rivals (const struct wf_tool_report *open, const struct wf_tool_report *closed)
{
  if (open->stream != closed->stream || by_ptxas (open) != by_ptxas (closed))
    return false;
  if (open->described)
    return open->described < closed->closed;
  return !closed->described && open->opened < closed->closed;
}

static bool
in_doubt (const struct wf_log_kernels *kernels,
          const struct wf_tool_report *closed)
{
  for (size_t i = 0; i < kernels->count; i++)
    if (!kernels->reports[i].closed && rivals (&kernels->reports[i], closed))
      return true;
  return false;
}

/* Make a record of the report at INDEX, and put the last one in its place.  */

static bool
close_report (struct wf_log_kernels *kernels, size_t index)
{
  struct wf_tool_report *report = &kernels->reports[index];

  if (!report->closed)
    wf_add_warning (kernels->reader,
                    "the log stops before the figures of '%.200s'",
                    report->record.name);
  if (!wf_add_record (kernels->reader, &report->record, report->opened))
    return false;
  *report = kernels->reports[--kernels->count];
  return true;
}

static bool
open_report (struct wf_log_kernels *kernels, const struct wf_message *message,
             uint32_t stream, enum wf_stated_by who)
{
  if (!wf_note_caller (&kernels->callees, NULL, 0))
    return false;
  if (!message->name)
    return true;

  /* When the table is full, any report will do to make room.  */
  if (kernels->count == WF_MAX_REPORTS
      && !close_report (kernels, kernels->now % WF_MAX_REPORTS))
    return false;

  struct wf_tool_report *report = &kernels->reports[kernels->count];
  *report = (struct wf_tool_report){
    .record = message->figures,
    .stream = stream,
    .opened = kernels->now,
    .described = who == WF_BY_PTXAS ? 0 : kernels->now,
  };
  report->record.stated_by = who;
  report->record.name
      = wf_keep_name (kernels->reader, message->name, message->name_length);
  kernels->count += report->record.name != NULL;
  return report->record.name;
}

/* Visual Studio leaves the number off some lines.  */

static bool
may_be_from (const struct wf_tool_report *report, uint32_t stream)
{
  return report->stream == stream || report->stream == 0 || stream == 0;
}

/* Mark the open reports that MESSAGE names, and return whether there were any.
   Unless EXACT, either name may have lost its end to a wrapped line.  */

static bool
mark_described (struct wf_log_kernels *kernels,
                const struct wf_message *message, uint32_t stream, bool exact)
{
  bool found = false;

  for (size_t i = 0; i < kernels->count; i++)
    {
      struct wf_tool_report *report = &kernels->reports[i];
      const char *name = report->record.name;

      if (report->closed || !by_ptxas (report) || !may_be_from (report, stream))
        continue;

      size_t length = strnlen (name, message->name_length + 1);
      if (exact ? length != message->name_length : report->described != 0)
        continue;
      if (length > message->name_length)
        length = message->name_length;
      if (memcmp (name, message->name, length) != 0)
        continue;
      if (!report->described)
        report->described = kernels->now;
      report->wants_frame = found = true;
    }
  return found;
}

static bool
take_properties (struct wf_log_kernels *kernels,
                 const struct wf_message *message, uint32_t stream)
{
  /* If another function's line about its stack frame is still to come, the
     next such line could belong to either.  */
  bool tangled = false;

  for (size_t i = 0; i < kernels->count; i++)
    tangled |= kernels->reports[i].wants_frame
               && kernels->reports[i].stream == stream;

  bool of_kernel = message->name
                   && (mark_described (kernels, message, stream, true)
                       || mark_described (kernels, message, stream, false));
  kernels->want_frame |= of_kernel;
  for (size_t i = 0; tangled && i < kernels->count; i++)
    if (kernels->reports[i].stream == stream)
      kernels->reports[i].wants_frame = false;
  if (of_kernel || tangled)
    return wf_note_caller (&kernels->callees, NULL, 0);
  return wf_take_callee_message (&kernels->callees, message, stream);
}

static void
copy_stated (struct wf_record *to, struct wf_record from)
{
  for (size_t i = 0; i < WF_FIGURES; i++)
    {
      uint32_t value = *wf_figure (&from, i);

      if (value != WF_UNSTATED)
        *wf_figure (to, i) = value;
    }
  to->stack_unbounded |= from.stack_unbounded;
  if (from.arch != WF_UNSTATED)
    {
      to->arch = from.arch;
      to->arch_suffix = from.arch_suffix;
    }
}

static void
take_frame (struct wf_log_kernels *kernels, const struct wf_message *message,
            uint32_t stream)
{
  kernels->want_frame = false;
  for (size_t i = 0; i < kernels->count; i++)
    {
      struct wf_tool_report *report = &kernels->reports[i];

      if (report->wants_frame && may_be_from (report, stream))
        {
          copy_stated (&report->record, message->figures);
          report->wants_frame = false;
        }
      kernels->want_frame |= report->wants_frame;
    }
}

/* Return whether A has a better claim than B to a line from STREAM.  */

static bool
better_claim (const struct wf_tool_report *a, const struct wf_tool_report *b,
              uint32_t stream)
{
  if ((a->stream == stream) != (b->stream == stream))
    return a->stream == stream;
  if (a->described != b->described)
    return a->described > b->described;
  return a->opened > b->opened;
}

static struct wf_tool_report *
find_owner (struct wf_log_kernels *kernels, const struct wf_message *message,
            uint32_t stream)
{
  struct wf_tool_report *best = NULL;
  uint32_t arch = message->figures.arch;

  for (size_t i = 0; i < kernels->count; i++)
    {
      struct wf_tool_report *report = &kernels->reports[i];

      if (!report->closed && may_be_from (report, stream)
          && by_ptxas (report) == (message->kind == WF_MESSAGE_USED)
          && (arch == WF_UNSTATED || report->record.arch == WF_UNSTATED
              || report->record.arch == arch)
          && (!best || better_claim (report, best, stream)))
        best = report;
    }
  return best;
}

/* Leave unstated in A and B whatever they disagree on.  */

static void
blur (struct wf_reader *reader, struct wf_record *a, struct wf_record *b)
{
  if (a->registers != b->registers || a->static_shared != b->static_shared)
    wf_add_warning (reader,
                    "a parallel build mixed up the reports of some kernels, "
                    "so their figures are unknown; build with "
                    "'make --output-sync', Ninja, or one job");
  for (size_t i = 0; i < WF_FIGURES; i++)
    if (*wf_figure (a, i) != *wf_figure (b, i))
      *wf_figure (a, i) = *wf_figure (b, i) = WF_UNSTATED;
}

/* OWNER has just been given a "Used" line.  An earlier one that went to a
   rival may really have been OWNER's, so keep only what the two agree on.  */

static void
settle_rivals (struct wf_log_kernels *kernels, struct wf_tool_report *owner)
{
  /* After one round OWNER lacks each figure that any rival disputes.  The
     second removes those from every rival.  */
  for (int round = 0; round < 2 && owner->passed_over > 0; round++)
    for (size_t i = 0; i < kernels->count; i++)
      if (kernels->reports[i].closed && rivals (owner, &kernels->reports[i]))
        blur (kernels->reader, &owner->record, &kernels->reports[i].record);
}

static bool
take_used (struct wf_log_kernels *kernels, const struct wf_message *message,
           uint32_t stream)
{
  struct wf_tool_report *owner = find_owner (kernels, message, stream);

  if (!owner)
    {
      kernels->stray_figures = true;
      return true;
    }
  copy_stated (&owner->record, message->figures);

  /* ptxas leaves out shared memory when there is none.  */
  if (!message->past_shared && message->unfinished)
    wf_add_warning (
        kernels->reader,
        "the line of figures for '%.200s' is cut, so its shared memory is "
        "unknown",
        owner->record.name);
  else if (!message->states_shared)
    owner->record.static_shared = 0;

  if (!wf_note_caller (&kernels->callees,
                       by_ptxas (owner) ? &owner->record : NULL, stream))
    return false;
  settle_rivals (kernels, owner);
  owner->closed = kernels->now;
  owner->wants_frame = false;

  bool held = false, freed = owner->passed_over > 0;
  for (size_t i = 0; i < kernels->count; i++)
    {
      struct wf_tool_report *report = &kernels->reports[i];

      if (report->closed || !rivals (report, owner))
        continue;
      held = true;
      if (++report->passed_over == MAX_PASSED_OVER)
        freed = true;
    }
  if (!freed)
    return held || close_report (kernels, (size_t) (owner - kernels->reports));

  for (size_t i = kernels->count; i-- > 0;)
    if (!kernels->reports[i].closed
        && kernels->reports[i].passed_over >= MAX_PASSED_OVER
        && !close_report (kernels, i))
      return false;
  for (size_t i = kernels->count; i-- > 0;)
    if (kernels->reports[i].closed && !in_doubt (kernels, &kernels->reports[i])
        && !close_report (kernels, i))
      return false;
  return true;
}

/* Make a record of the function that was being listed, if there is one.  */

static bool
add_listed (struct wf_log_kernels *kernels, enum wf_stated_by who)
{
  struct wf_record record = kernels->listed;
  size_t length = kernels->listed_length;

  kernels->listed_length = 0;
  if (length == 0)
    return true;
  record.stated_by = who;
  record.unlinked = kernels->object_unlinked;
  record.name = wf_keep_name (kernels->reader, kernels->listed_name, length);
  return record.name && wf_add_record (kernels->reader, &record, kernels->now);
}

/* A listing has device functions too, so the name goes into a scratch buffer
   until the function proves to be a kernel.  */

static bool
start_listed (struct wf_log_kernels *kernels, const struct wf_message *message)
{
  for (size_t i = 0; i < WF_FIGURES; i++)
    *wf_figure (&kernels->listed, i) = WF_UNSTATED;
  kernels->listed.stack_unbounded = false;
  kernels->listed_length = 0;
  if (!message->name)
    return true;
  if (!wf_reserve (kernels->reader, &kernels->listed_name,
                   &kernels->listed_room, message->name_length, 1))
    return false;
  memcpy (kernels->listed_name, message->name, message->name_length);
  kernels->listed_length = message->name_length;
  return true;
}

static bool
take_dump (struct wf_log_kernels *kernels, const struct wf_message *message)
{
  struct wf_reader *reader = kernels->reader;

  switch (message->kind)
    {
    case WF_MESSAGE_DUMP_MEMBER:
      kernels->object_start = reader->entry_count;
      kernels->object_unlinked = false;
      return true;

    case WF_MESSAGE_DUMP_UNLINKED:
      /* Only the object's PTX shows this, and it may come last.  */
      for (; kernels->object_start < reader->entry_count;
           kernels->object_start++)
        {
          struct wf_record *record
              = &reader->entries[kernels->object_start].record;

          record->unlinked |= record->stated_by == WF_BY_CUOBJDUMP;
        }
      kernels->object_unlinked = true;
      return true;

    case WF_MESSAGE_DUMP_FUNCTION:
      return start_listed (kernels, message);

    case WF_MESSAGE_DUMP_KERNEL:
      copy_stated (&kernels->listed, message->figures);
      return add_listed (kernels, WF_BY_CUOBJDUMP);

    default:
      /* The listing of a bare cubin has no architecture in front of it.  */
      if (message->kind == WF_MESSAGE_DUMP_ARCH || !kernels->arch_is_fresh)
        kernels->listed = message->figures;
      kernels->arch_is_fresh = message->kind == WF_MESSAGE_DUMP_ARCH;
      return true;
    }
}

static bool
end_code_block (struct wf_log_kernels *kernels)
{
  bool in_code = kernels->in_code;

  kernels->in_code = false;
  return !in_code || add_listed (kernels, WF_BY_CUBIN);
}

static bool
take_cubin (struct wf_log_kernels *kernels, const struct wf_message *message)
{
  if (message->kind == WF_MESSAGE_CUBIN_NAME)
    return !kernels->in_code || start_listed (kernels, message);
  if (message->kind == WF_MESSAGE_CUBIN_FIGURE)
    {
      copy_stated (&kernels->listed, message->figures);
      return true;
    }
  if (!end_code_block (kernels))
    return false;
  if (message->kind == WF_MESSAGE_CUBIN_ARCH)
    {
      kernels->listed = message->figures;
      kernels->listed.kind = WF_IMAGE_CUBIN;
      kernels->in_cubin = true;
    }
  kernels->in_code = message->kind == WF_MESSAGE_CUBIN_CODE;
  return true;
}

bool
wf_take_message (struct wf_log_kernels *kernels,
                 const struct wf_message *message, uint32_t stream, bool nvlink)
{
  if (kernels->now++ == 0)
    kernels->listed = wf_blank_record (WF_IMAGE_LOG, WF_BY_CUOBJDUMP);

  switch (message->kind)
    {
    case WF_MESSAGE_NONE:
    case WF_MESSAGE_FRAGMENT:
      return true;

    case WF_MESSAGE_COMPILING:
      return open_report (kernels, message, stream, WF_BY_PTXAS);

    case WF_MESSAGE_LINKED:
      return open_report (kernels, message, stream,
                          nvlink ? WF_BY_NVLINK : WF_BY_DRIVER);

    case WF_MESSAGE_PROPERTIES:
      return take_properties (kernels, message, stream);

    case WF_MESSAGE_FRAME:
      take_frame (kernels, message, stream);
      return wf_take_callee_message (&kernels->callees, message, stream);

    case WF_MESSAGE_UNBOUNDED:
      return wf_take_callee_message (&kernels->callees, message, stream);

    case WF_MESSAGE_USED:
    case WF_MESSAGE_LINKED_USED:
      return take_used (kernels, message, stream);

    case WF_MESSAGE_DUMP_MEMBER:
    case WF_MESSAGE_DUMP_UNLINKED:
    case WF_MESSAGE_DUMP_ARCH:
    case WF_MESSAGE_DUMP_START:
    case WF_MESSAGE_DUMP_FUNCTION:
    case WF_MESSAGE_DUMP_KERNEL:
      return take_dump (kernels, message);

    default:
      return take_cubin (kernels, message);
    }
}

bool
wf_end_messages (struct wf_log_kernels *kernels)
{
  while (kernels->count > 0)
    if (!close_report (kernels, kernels->count - 1))
      return false;
  if (kernels->stray_figures && kernels->reader->entry_count > 0)
    wf_add_warning (
        kernels->reader,
        "some register counts follow no kernel's name, and were left out");
  return end_code_block (kernels) && wf_end_callees (&kernels->callees);
}
