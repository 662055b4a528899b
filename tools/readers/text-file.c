/* Turning a file of text into UTF-8, and telling a log from PTX.  A log passes
   through a small window; PTX is kept whole.  */

#include "readers/text-file.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "readers/log/log.h"
#include "readers/ptx-file/ptx.h"
#include "system/encoding.h"

enum
{
  CHUNK = 256 * 1024,

  /* The most text to hold in case a log with no report is a listing of PTX.  */
  MAX_LISTING = 256 * WF_MIB
};

struct window
{
  struct wf_input *input;
  char *text; /* With a NUL after it.  */
  size_t size, room;
  bool ended;

  /* For UTF-16 and UTF-32, bytes wait in RAW until they are converted.  */
  iconv_t decoder;
  char *raw;
  size_t raw_size;
};

bool
wf_is_text (const struct wf_input *input)
{
  size_t size = input->head_size < 4096 ? input->head_size : 4096;
  size_t controls = 0;

  for (size_t i = 0; i < size; i++)
    {
      unsigned char c = (unsigned char) input->head[i];

      controls += c < ' ' && !strchr ("\a\b\t\n\v\f\r\033", c);
    }

  /* Random bytes have one in eleven.  */
  return controls <= size / 20
         || wf_wide_encoding (input->head, input->head_size);
}

/* Convert what is in WINDOW->raw, but for an incomplete character.  */

static void
decode (struct window *window)
{
  char *in = window->raw, *out = window->text + window->size;
  size_t out_left = window->room - window->size - 1;

  while (iconv (window->decoder, &in, &window->raw_size, &out, &out_left)
             == (size_t) -1
         && errno == EILSEQ && window->raw_size >= 2)
    {
      in += 2;
      window->raw_size -= 2;
    }
  memmove (window->raw, in, window->raw_size);
  window->size = (size_t) (out - window->text);
}

/* Add the next chunk of the input to WINDOW.  */

static bool
extend (struct wf_reader *reader, struct window *window)
{
  size_t wanted = CHUNK - window->raw_size, count;

  if (!wf_reserve (reader, &window->text, &window->room,
                   window->size + (size_t) 2 * CHUNK, 1))
    return false;

  char *place = window->raw ? window->raw + window->raw_size
                            : window->text + window->size;
  if (!wf_input_read (reader, window->input, place, wanted, &count))
    return false;
  if (window->raw)
    {
      window->raw_size += count;
      decode (window);
    }
  else
    window->size += count;
  window->text[window->size] = '\0';
  window->ended = count < wanted;
  wf_report_progress (reader, window->input->done);
  return true;
}

static bool
read_ptx (struct wf_reader *reader, struct window *window)
{
  while (!window->ended && window->size <= WF_MAX_PTX
         && reader->size <= WF_MAX_PTX)
    if (!extend (reader, window))
      return false;
  if (!window->ended)
    return wf_fail (reader, "the PTX is larger than the limit of %zu MiB",
                    WF_MAX_PTX / WF_MIB);

  char *text = window->text;
  window->text = NULL;
  if (!wf_adopt (reader, text, window->size)
      || !wf_read_ptx (reader, text, window->size, false))
    return false;
  return reader->entry_count > 0
         || wf_fail (reader, "the PTX defines no kernel (no .entry)");
}

/* Pass the input to LOG.  While *LISTING is true, keep it in WINDOW too.  */

static bool
feed_log (struct wf_reader *reader, struct window *window, struct wf_log *log,
          bool *listing)
{
  for (size_t used = 0;;)
    {
      if (!wf_log_feed (log, window->text, window->size, window->ended, &used))
        return false;
      if (window->ended)
        return true;
      if (reader->entry_count > 0 || window->size > MAX_LISTING)
        *listing = false;
      if (!*listing)
        {
          window->size -= used;
          memmove (window->text, window->text + used, window->size);
          used = 0;
        }
      if (!extend (reader, window))
        return false;
    }
}

/* "cuobjdump -ptx" and GOMP_DEBUG=1 print PTX among other lines.  A report says
   more than PTX does, so the PTX counts only if no report turns up.  */

static bool
read_log (struct wf_reader *reader, struct window *window)
{
  bool listing = wf_ptx_find_module (window->text, window->size) != NULL;
  struct wf_log *log = wf_log_new (reader);
  bool ok = log && feed_log (reader, window, log, &listing);

  if (ok && reader->entry_count == 0)
    ok = listing ? read_ptx (reader, window) : wf_log_explain (log);
  wf_log_free (log);
  return ok;
}

bool
wf_read_text (struct wf_reader *reader, struct wf_input *input)
{
  struct window window = { .input = input };
  const char *encoding = wf_wide_encoding (input->head, input->head_size);

  if (encoding)
    {
      window.decoder = iconv_open ("UTF-8", encoding);
      if (window.decoder == (iconv_t) -1)
        return wf_fail (reader, "cannot convert from %s: %s", encoding,
                        strerror (errno));
      window.raw = malloc (CHUNK);
    }

  bool ok = !encoding || window.raw;
  if (!ok)
    wf_out_of_memory (reader);
  ok = ok && extend (reader, &window);
  if (ok)
    ok = wf_starts_as_ptx (window.text, window.size)
             ? read_ptx (reader, &window)
             : read_log (reader, &window);

  if (encoding)
    iconv_close (window.decoder);
  free (window.raw);
  free (window.text);
  return ok;
}
