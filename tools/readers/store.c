/* The memory and the messages of a reading.  */

#include "readers/reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

enum
{
  MAX_WARNINGS = 20,
  PROGRESS_STEP = 4 * WF_MIB
};

/* The error when there is no memory for a better one.  */

static char no_memory[] = "out of memory";

__attribute__ ((format (printf, 2, 0))) static char *
make_message (const struct wf_reader *reader, const char *format, va_list ap)
{
  char *cause, *message;

  if (vasprintf (&cause, format, ap) < 0)
    return NULL;
  int length = reader->member
                   ? asprintf (&message, "%s(%s): %s", reader->file,
                               reader->member, cause)
                   : asprintf (&message, "%s: %s", reader->file, cause);
  free (cause);
  return length < 0 ? NULL : message;
}

bool
wf_fail (struct wf_reader *reader, const char *format, ...)
{
  va_list ap;

  if (reader->reading->error)
    return false;
  va_start (ap, format);
  char *message = make_message (reader, format, ap);
  va_end (ap);
  reader->reading->error = message ? message : no_memory;
  return false;
}

bool
wf_out_of_memory (struct wf_reader *reader)
{
  return wf_fail (reader, "%s", no_memory);
}

void
wf_add_warning (struct wf_reader *reader, const char *format, ...)
{
  struct wf_reading *reading = reader->reading;
  va_list ap;

  if (!reading->warnings && reading->warning_count == 0)
    reading->warnings = calloc (MAX_WARNINGS, sizeof *reading->warnings);
  if (!reading->warnings || reading->warning_count == MAX_WARNINGS)
    return;
  va_start (ap, format);
  char *message = make_message (reader, format, ap);
  va_end (ap);

  bool fresh = message != NULL;
  for (size_t i = 0; fresh && i < reading->warning_count; i++)
    fresh = strcmp (message, reading->warnings[i]) != 0;
  if (fresh)
    reading->warnings[reading->warning_count++] = message;
  else
    free (message);
}

void
wf_report_progress (struct wf_reader *reader, uint64_t done)
{
  if (!reader->progress || done < reader->reported + PROGRESS_STEP)
    return;
  reader->reported = done;
  reader->progress (reader->progress_data, done, reader->size);
}

bool
wf_reserve (struct wf_reader *reader, void *array, size_t *room, size_t count,
            size_t size)
{
  return count <= *room || wf_array_reserve (array, room, count, size)
         || wf_out_of_memory (reader);
}

/* Fail because the reading's arena has refused a request.  */

static bool
arena_failed (struct wf_reader *reader)
{
  if (!reader->reading->arena.full)
    return wf_out_of_memory (reader);
  return wf_fail (reader, "its names and PTX pass the limit of %zu MiB",
                  WF_MAX_KEPT / WF_MIB);
}

bool
wf_adopt (struct wf_reader *reader, void *block, size_t size)
{
  return wf_arena_adopt (&reader->reading->arena, block, size)
         || arena_failed (reader);
}

void *
wf_keep (struct wf_reader *reader, size_t size)
{
  void *piece = wf_arena_allocate (&reader->reading->arena, size);

  if (!piece)
    arena_failed (reader);
  return piece;
}

char *
wf_keep_text (struct wf_reader *reader, const char *text, size_t size)
{
  char *copy = wf_keep (reader, size + 1);

  return copy ? memcpy (copy, text, size) : NULL;
}

void
wf_forget_warnings (struct wf_reading *reading)
{
  while (reading->warning_count > 0)
    free (reading->warnings[--reading->warning_count]);
}

void
wf_reading_free (struct wf_reading *reading)
{
  wf_arena_clear (&reading->arena);
  wf_forget_warnings (reading);
  free (reading->warnings);
  if (reading->error != no_memory)
    free (reading->error);
  free (reading->records);
  free (reading->functions);
  *reading = (struct wf_reading){ 0 };
}
