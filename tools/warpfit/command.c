/* Messages and memory for the command.  */

#include "warpfit/command.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "internal.h"
#include "support/arena.h"

/* What has been allocated since the latest wf_mark.  Each mark saves the scope
   that it interrupts.  */

static struct memory_scope
{
  struct wf_arena arena;
  struct memory_scope *outer;
} scope;

void *
wf_retain (void *block)
{
  if (!wf_arena_adopt (&scope.arena, block, 0))
    {
      fputs ("warpfit: out of memory\n", stderr);
      exit (WF_EXIT_BAD_INPUT);
    }
  return block;
}

const void *
wf_mark (void)
{
  struct memory_scope *outer = malloc (sizeof *outer);

  if (!outer)
    wf_fatal ("out of memory");
  *outer = scope;
  scope = (struct memory_scope){ .outer = outer };
  return outer;
}

void
wf_release (const void *mark)
{
  wf_arena_clear (&scope.arena);
  scope = *scope.outer;
  free ((void *) mark);
}

void *
wf_alloc (size_t count, size_t size)
{
  return wf_retain (calloc (count ? count : 1, size));
}

WF_PRINTF (1, 0)
static char *
format_list (const char *format, va_list ap)
{
  char *text;

  return wf_retain (vasprintf (&text, format, ap) < 0 ? NULL : text);
}

char *
wf_format (const char *format, ...)
{
  va_list ap;

  va_start (ap, format);
  char *text = format_list (format, ap);
  va_end (ap);
  return text;
}

const char *
wf_join (const char *list, const char *separator, const char *more)
{
  return list && *list ? wf_format ("%s%s%s", list, separator, more) : more;
}

FILE *
wf_capture_begin (struct wf_capture *capture)
{
  capture->out = open_memstream (&capture->text, &capture->size);
  if (!capture->out)
    wf_fatal ("out of memory");
  return capture->out;
}

char *
wf_capture_end (struct wf_capture *capture)
{
  return wf_retain (fclose (capture->out) == 0 ? capture->text : NULL);
}

static void
put_message (const char *text)
{
  /* Results and messages stay in order when both go to one place.  */
  fflush (stdout);
  fputs ("warpfit: ", stderr);
  wf_put_text (stderr, text);
  fputc ('\n', stderr);
}

void
wf_message (const char *format, ...)
{
  va_list ap;

  va_start (ap, format);
  put_message (format_list (format, ap));
  va_end (ap);
}

void
wf_fatal (const char *format, ...)
{
  va_list ap;

  va_start (ap, format);
  put_message (format_list (format, ap));
  va_end (ap);
  exit (WF_EXIT_BAD_INPUT);
}
