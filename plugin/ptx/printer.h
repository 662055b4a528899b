/* What the printer of objects shares with that of bodies.  */

#ifndef WF_PRINTER_H
#define WF_PRINTER_H

#include "ptx/ir.h"
#include "ptx/lexer.h"

struct wf_printer
{
  struct wf_arena *arena;
  char *text;
  size_t length, room;

  /* For the body that is being written.  */
  const struct wf_ir_body *body;
  struct wf_ir_location location;
  uint32_t *numbers; /* Of the registers that have no name, from 1.  */
  bool *labelled;
};

static inline void
put_span (struct wf_printer *out, struct wf_ptx_span span)
{
  if (out->length + span.length >= out->room)
    wf_arena_reserve (out->arena, &out->text, &out->room,
                      out->length + span.length + 1, 1);
  if (span.length)
    memcpy (out->text + out->length, span.text, span.length);
  out->length += span.length;
}

static inline void
put (struct wf_printer *out, const char *text)
{
  put_span (out, (struct wf_ptx_span){ text, strlen (text) });
}

/* Write PREFIX, and then at least WIDTH digits of NUMBER in BASE.  Most of the
   text is numbers, and printf would take most of the time.  */

static inline void
put_digits (struct wf_printer *out, const char *prefix, uint64_t number,
            unsigned base, size_t width)
{
  char digits[20], *end = digits + sizeof digits, *p = end;

  do
    *--p = "0123456789abcdef"[number % base];
  while ((number /= base) || (size_t) (end - p) < width);
  put (out, prefix);
  put_span (out, wf_ptx_between (p, end));
}

static inline void
put_number (struct wf_printer *out, const char *prefix, uint64_t number)
{
  put_digits (out, prefix, number, 10, 1);
}

void wf_put_declaration (struct wf_printer *out,
                         const struct wf_ir_symbol *symbol);
void wf_put_body (struct wf_printer *out, const struct wf_ir_body *body);

#endif
