/* The functions that the driver gives to device code.  */

#include "internal.h"
#include "simulator/executor/checks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum
{
  MAX_ARGUMENTS = 4,
  MAX_FIELD = 1 << 20 /* The driver's whole buffer for output.  */
};

struct printer
{
  struct wf_core *core;
  uint32_t lane;
  uint64_t arguments; /* The next, each being aligned to its size.  */
  int count;
};

/* Return the string at ADDRESS, of which no more than MOST bytes are read.  */

static const char *
read_string (struct wf_core *core, uint32_t lane, uint64_t address, size_t most)
{
  const char *string = NULL;

  for (size_t i = 0; i < most; i++)
    {
      const char *byte = wf_readable (core, lane, address + i, 1);

      if (!string)
        string = byte;
      if (!*byte)
        break;
    }
  return string ? string : "";
}

static uint64_t
next_argument (struct printer *printer, uint32_t size)
{
  uint64_t value = 0, address = wf_round_up (printer->arguments, size);

  memcpy (&value, wf_readable (printer->core, printer->lane, address, size),
          size);
  printer->arguments = address + size;
  printer->count++;
  return value;
}

/* Read a width or a precision from *FORMAT, or the arguments.  */

static int
read_field (struct printer *printer, const char **format)
{
  char *end = (char *) *format + 1;
  long value = 0;

  if (**format == '*')
    value = (int32_t) next_argument (printer, sizeof (int32_t));
  else if (**format >= '0' && **format <= '9')
    value = strtol (*format, &end, 10);
  else
    end--;
  *format = end;
  return value > MAX_FIELD ? MAX_FIELD : value < -MAX_FIELD ? -1 : (int) value;
}

/* Print the conversion that starts at the percent sign START, and return what
   follows it.  The host's printf is given a copy with known arguments.  */

static const char *
convert (struct printer *printer, const char *start)
{
  const char *rest = start + 1;
  int flags = (int) strspn (rest, "-+ #0");

  rest += flags;

  int width = read_field (printer, &rest), precision = -1;
  if (*rest == '.')
    {
      rest++;
      precision = read_field (printer, &rest);
    }

  int shorts = (int) strspn (rest, "h");
  size_t longs = strspn (rest + shorts, "lLjzt");
  rest += (size_t) shorts + longs;

  bool integer = *rest && strchr ("diouxX", *rest);
  char format[32];
  snprintf (format, sizeof format, "%%%.*s*.*%.*s%c", flags < 8 ? flags : 8,
            start + 1,
            !integer     ? 0
            : longs      ? 1
            : shorts < 2 ? shorts
                         : 2,
            longs ? "l" : "hh", *rest);

  if (integer && longs)
    printf (format, width, precision, next_argument (printer, 8));
  else if (integer || *rest == 'c')
    printf (format, width, precision, (int) next_argument (printer, 4));
  else if (*rest && strchr ("aAeEfFgG", *rest))
    {
      uint64_t bits = next_argument (printer, sizeof bits);
      double number;

      memcpy (&number, &bits, sizeof number);
      printf (format, width, precision, number);
    }
  else if (*rest == 'p')
    printf (format, width, precision,
            (void *) (uintptr_t) next_argument (printer, 8));
  else if (*rest == 's')
    {
      uint64_t address = next_argument (printer, sizeof address);

      printf (format, width, precision,
              address ? read_string (printer->core, printer->lane, address,
                                     (size_t) precision)
                      : "(null)");
    }
  else if (*rest == '%')
    putchar ('%');
  else
    {
      fwrite (start, 1, (size_t) (rest - start), stdout);
      return rest;
    }
  return rest + 1;
}

/* Like the driver's, this returns how many arguments it took.  */

static uint64_t
print (struct wf_core *core, uint32_t lane, const uint64_t *arguments)
{
  struct printer printer = { core, lane, arguments[1], 0 };

  if (!arguments[0])
    return UINT32_MAX;
  core->grid->has_printed = true;
  for (const char *rest = read_string (core, lane, arguments[0], SIZE_MAX);
       *rest;)
    if (*rest == '%')
      rest = convert (&printer, rest);
    else
      {
        size_t length = strcspn (rest, "%");

        fwrite (rest, 1, length, stdout);
        rest += length;
      }
  return (uint64_t) printer.count;
}

/* Blocks run one after another here, and a warp may free its memory before the
   next has asked for any.  On a GPU the first wave of them runs together.  */

static void
charge_heap (struct wf_core *core, uint64_t bytes)
{
  struct wf_grid *grid = core->grid;
  struct wf_warp *warp = core->warp;
  int64_t wanted = warp->heap_bytes + (int64_t) bytes;

  if (core->block >= grid->launch->resident_blocks || bytes > WF_WINDOW_SIZE
      || wanted <= warp->most_heap_bytes)
    return;
  pthread_mutex_lock (&grid->lock);
  if (grid->heap_bytes <= grid->launch->heap_limit)
    grid->heap_line = wf_site_of (core, 0).line;
  grid->heap_bytes += (uint64_t) (wanted - warp->most_heap_bytes);
  pthread_mutex_unlock (&grid->lock);
  warp->most_heap_bytes = wanted;
}

static uint64_t
serve (struct wf_core *core, enum wf_service service, uint32_t lane,
       const uint64_t *arguments)
{
  const struct wf_global_memory *memory = &core->grid->launch->memory;
  struct wf_region region;
  uint64_t address;

  switch (service)
    {
    case WF_SERVICE_PRINTF:
      return print (core, lane, arguments);
    case WF_SERVICE_MALLOC:
      address = memory->allocate (memory->data, arguments[0]);
      charge_heap (core, arguments[0]);
      if (core->accesses)
        wf_profile_malloc (core);
      core->warp->heap_bytes += address ? (int64_t) arguments[0] : 0;
      if (address && core->grid->races)
        wf_races_forget (core, address, arguments[0]);
      return address;
    case WF_SERVICE_FREE:
      wf_forget_region (core, arguments[0]);
      if (memory->find (memory->data, arguments[0], &region))
        core->warp->heap_bytes -= (int64_t) region.size;
      if (!arguments[0] || memory->release (memory->data, arguments[0]))
        return 0;
      core->active = 1u << lane;
      wf_fault (core, WF_BAD_ADDRESS, NULL,
                "free of %#" PRIx64
                ", which is already freed or is not from the device's malloc",
                arguments[0]);
    default:
      core->active = 1u << lane;
      wf_fault (core, WF_ABORTED, NULL, "the assertion '%s' failed",
                read_string (core, lane, arguments[0], SIZE_MAX));
    }
}

void
wf_serve (struct wf_core *core, enum wf_service service)
{
  const struct wf_frame *frame = core->frame;
  const struct wf_routine *routine = frame->function->routine;
  const struct wf_call *call = &routine->calls.items[core->at->target];
  const uint32_t *slots = routine->call_slots.items;
  wf_lanes results;

  WF_EACH_LANE (lane, core->active)
    {
      uint64_t arguments[MAX_ARGUMENTS] = { 0 };

      for (uint32_t i = 0; i < call->arguments && i < MAX_ARGUMENTS; i++)
        arguments[i]
            = wf_read (frame, slots[call->first + call->results + i], lane);
      results[lane] = serve (core, service, lane, arguments);
    }
  if (call->results)
    wf_write_values (frame, slots[call->first], core->active, results, 0);
}
