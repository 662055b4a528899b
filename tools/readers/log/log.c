/* Cutting a log into lines, joining those that were wrapped, and passing each
   message to the part that understands it.  */

#include "readers/log/log.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "readers/log/errors.h"
#include "readers/log/kernels.h"
#include "readers/log/lines.h"
#include "readers/log/nsight.h"
#include "readers/log/words.h"

enum
{
  /* A message is read again for each piece that is joined to it.  */
  MAX_PIECES = 256,
  MAX_JOINED = 32 * 1024,

  /* What was pasted from Nsight Compute starts within this many lines.  */
  MAX_PASTED_LINES = 1000,

  /* gfortran quotes at most this many lines between a place and its error.  */
  MAX_QUOTED_LINES = 16,

  /* A shorter line cannot hold two messages.  */
  MIN_TWO_MESSAGES = 48
};

struct line_buffer
{
  char *text;
  size_t room;
};

struct wf_log
{
  struct wf_reader *reader;
  uint64_t lines;
  size_t scanned; /* Bytes of the next line already searched for its end.  */
  bool odd;       /* Those bytes need wf_clean_line.  */
  bool after_cr;

  /* The line in hand, and the one before it if that holds a message.  A message
     waits until the next line shows whether it was wrapped.  */
  struct line_buffer line, held;
  struct wf_message message;
  size_t prefix;     /* Where HELD starts, after any quoting and job number.  */
  size_t start, end; /* Of the message in HELD.  */
  unsigned pieces;
  uint64_t first_piece, last_piece; /* The numbers of their lines.  */
  uint32_t stream;
  bool nvlink;

  /* Up to this line, an error of gfortran may follow its place.  */
  uint64_t location_ends;

  struct wf_log_kernels kernels;
  struct wf_nsight nsight;
};

struct wf_log *
wf_log_new (struct wf_reader *reader)
{
  struct wf_log *log = calloc (1, sizeof *log);

  if (log)
    log->reader = log->kernels.reader = log->kernels.callees.reader
        = log->nsight.reader = reader;
  else
    wf_out_of_memory (reader);
  return log;
}

void
wf_log_free (struct wf_log *log)
{
  if (!log)
    return;
  free (log->kernels.listed_name);
  wf_free_callees (&log->kernels.callees);
  free (log->nsight.heading);
  free (log->line.text);
  free (log->held.text);
  free (log);
}

/* Pass on the message that was waiting, if there is one.  */

static bool
pass_on_message (struct wf_log *log)
{
  struct wf_message *message = &log->message;
  const char *held = log->held.text;
  bool ok;

  if (message->kind == WF_MESSAGE_NONE)
    return true;
  if (message->kind == WF_MESSAGE_ERROR)
    ok = wf_add_build_error (log->reader, held + log->start,
                             message->label_length, message->tool,
                             log->first_piece);
  else if (message->kind == WF_MESSAGE_NSIGHT_HEADING
           || message->kind == WF_MESSAGE_NSIGHT_METRIC)
    ok = wf_take_nsight_line (&log->nsight, message->kind, held + log->prefix,
                              held + log->start, log->first_piece);
  else
    {
      /* An unknown item in a joined line suggests that we joined an unrelated
         one, so its shared memory is unknown.  */
      if (log->pieces > 1 && message->unknown_item && !message->states_shared)
        {
          message->unfinished = true;
          message->past_shared = false;
        }
      ok = wf_take_message (&log->kernels, message, log->stream, log->nvlink);
    }
  message->kind = WF_MESSAGE_NONE;
  return ok;
}

/* Add the LENGTH bytes of PIECE to the message that is waiting.  */

static bool
join_piece (struct wf_log *log, const char *piece, size_t length)
{
  if (!wf_reserve (log->reader, &log->held.text, &log->held.room,
                   log->end + length + 1, 1))
    return false;
  memcpy (log->held.text + log->end, piece, length + 1);
  log->end += length;
  log->pieces++;
  log->last_piece = log->lines;
  wf_extend_message (log->held.text + log->start, &log->message);
  return true;
}

static bool
may_join (const struct wf_log *log, const char *piece, uint32_t stream)
{
  return log->message.kind < WF_MESSAGE_CUBIN_ARCH
         && (stream == 0 || stream == log->stream) && log->pieces < MAX_PIECES
         && log->end - log->start < MAX_JOINED
         && wf_continues_message (&log->message, log->held.text + log->start,
                                  piece);
}

/* Return LINE without the first words that it shares with OTHER, a line in
   which nothing shows where the prefix ends.  */

static const char *
skip_common_words (const char *line, const char *other)
{
  for (const char *end; (end = strchr (other, ' '));
       other = wf_skip_spaces (end))
    {
      const char *rest = wf_skip_prefix (line, other, end);

      if (rest == line)
        break;
      line = rest;
    }
  return line;
}

/* Return LINE without the prefix, such as a time, that the line of the waiting
   message has in front of the tool's own label.  */

static const char *
skip_repeated_prefix (const struct wf_log *log, const char *line)
{
  static const char *const label_words[]
      = { ":", "info", "warning", ":", "ptxas", "nvlink" };
  const char *prefix = log->held.text + log->prefix;
  const char *message = log->held.text + log->start, *end = message;
  bool labelled = false;

  if (log->message.kind == WF_MESSAGE_NSIGHT_HEADING)
    return skip_common_words (line, prefix);

  for (size_t i = 0; i < sizeof label_words / sizeof *label_words; i++)
    {
      const char *word
          = wf_ending (prefix, wf_trim_spaces (prefix, end), label_words[i]);

      end = word ? word : end;
      labelled |= word && *word != ':';
    }
  return wf_skip_prefix (line, prefix, labelled ? end : message);
}

/* Return whether LINE looks like the end of a line of figures.  */

static bool
has_stray_shared_memory (const char *line)
{
  const char *p = strstr (line, "smem");

  return p && (p[4] == '\0' || p[4] == ',');
}

/* Return whether the line from LINE to END is just a place in the source.  */

static bool
is_fortran_location (const char *line, const char *end)
{
  return end - line > 4 && end[-1] == ':' && wf_is_digit (end[-2])
         && (strstr (line, ".f") || strstr (line, ".F"));
}

/* Read the line in hand, which ends at END.  */

static bool
read_line (struct wf_log *log, char *end)
{
  uint32_t stream = 0;
  char *line = wf_skip_job_number (wf_skip_quoting (log->line.text), &stream);
  size_t length = (size_t) (end - line);
  struct wf_message message;

  if (length == 0)
    return true;

  /* The message that is waiting may change what there is to look for.  */
  enum wf_message_kind waiting = log->message.kind;
  struct wf_expected_lines expected = {
    .frame = log->kernels.want_frame || log->kernels.callees.wants_frame
             || waiting == WF_MESSAGE_PROPERTIES,
    .nsight = log->lines < MAX_PASTED_LINES || log->nsight.open,
    .cubin = log->kernels.in_cubin || waiting == WF_MESSAGE_CUBIN_ARCH,
    .fortran_error = log->lines < log->location_ends,
  };
  const char *start = wf_find_message (line, length, expected, &message);

  if (waiting != WF_MESSAGE_NONE
      && (!start || message.kind == WF_MESSAGE_FRAGMENT))
    {
      const char *piece = skip_repeated_prefix (log, line);

      if (piece == end)
        return true;
      if ((!start || start == piece) && may_join (log, piece, stream))
        return join_piece (log, piece, (size_t) (end - piece));
      if (waiting == WF_MESSAGE_USED || waiting == WF_MESSAGE_LINKED_USED)
        log->message.unfinished |= has_stray_shared_memory (piece);
    }
  if (!pass_on_message (log))
    return false;
  if (!start)
    {
      if (is_fortran_location (line, end))
        log->location_ends = log->lines + MAX_QUOTED_LINES;
      return true;
    }

  if (stream == 0)
    stream = wf_find_job (line, start);
  if (message.kind == WF_MESSAGE_TIME)
    return wf_take_callee_message (&log->kernels.callees, &message, stream);

  struct line_buffer spare = log->held;
  log->held = log->line;
  log->line = spare;
  log->message = message;
  log->prefix = (size_t) (line - log->held.text);
  log->start = (size_t) (start - log->held.text);
  log->end = (size_t) (end - log->held.text);
  log->pieces = 1;
  log->first_piece = log->last_piece = log->lines;
  log->stream = stream;
  log->nvlink = (message.kind == WF_MESSAGE_LINKED || message.unfinished)
                && memmem (line, (size_t) (start - line), "nvlink", 6);
  return true;
}

/* Read the LENGTH bytes at TEXT as a line.  */

static bool
take_part (struct wf_log *log, const char *text, size_t length)
{
  /* The shortest line that starts a message is "code{".  */
  if (length < 5 && log->message.kind == WF_MESSAGE_NONE)
    return true;
  if (!wf_reserve (log->reader, &log->line.text, &log->line.room, length + 1,
                   1))
    return false;

  char *line = log->line.text;
  char *end = log->odd ? wf_clean_line (line, text, text + length)
                       : mempcpy (line, text, length);

  /* Quoted-printable mail ends the pieces of a wrapped line with "=".  */
  while (end > line && (end[-1] == ' ' || end[-1] == '='))
    end--;
  *end = '\0';
  return read_line (log, end);
}

/* Return where the label of a tool starts if it ends at COLON, or else null.
   The text starts at TEXT.  */

static const char *
label_before (const char *text, const char *colon)
{
  const char *end = wf_trim_spaces (text, colon), *level, *tool;

  if (!(level = wf_ending (text, end, " info"))
      && !(level = wf_ending (text, end, " warning"))
      && !(level = wf_ending (text, end, " error"))
      && !(level = wf_ending (text, end, " fatal")))
    return NULL;
  tool = wf_ending (text, level, "ptxas");
  return tool ? tool : wf_ending (text, level, "nvlink");
}

/* Read the line of LENGTH bytes at TEXT.  Web pages and JSON strings run lines
   together, so each label after the first starts a line of its own.  */

static bool
take_line (struct wf_log *log, const char *text, size_t length)
{
  const char *end = text + length;
  bool labelled = false;

  for (const char *p = text;
       length > MIN_TWO_MESSAGES && (p = memchr (p, ':', (size_t) (end - p)));
       p++)
    {
      const char *label = label_before (text, p);

      if (label && labelled)
        {
          if (!take_part (log, text, (size_t) (label - text)))
            return false;
          text = label;
        }
      labelled |= label != NULL;
    }
  return take_part (log, text, (size_t) (end - text));
}

/* Return the first CR or LF from P on, or else END, where there is a NUL.  Note
   in LOG whether the bytes before it need cleaning.  */

static const char *
find_line_end (struct wf_log *log, const char *p, const char *end)
{
  for (;; p++)
    {
      p = wf_skip_plain (p, end);
      if (*p == '\n' || *p == '\r' || p == end)
        return p;
      log->odd = true;
    }
}

/* The last line has no end, so it may have been cut short anywhere.  */

static void
mark_last_line_cut (struct wf_log *log)
{
  struct wf_message *message = &log->message;

  if (message->kind == WF_MESSAGE_NONE || log->last_piece != log->lines)
    return;
  if (message->kind == WF_MESSAGE_CUBIN_FIGURE
      || (message->name && message->name[message->name_length] == '\0'))
    message->kind = WF_MESSAGE_NONE;
  message->unfinished = true;
}

bool
wf_log_feed (struct wf_log *log, const char *text, size_t size, bool last,
             size_t *used)
{
  const char *line = text + *used, *end = text + size;

  for (;;)
    {
      const char *stop = find_line_end (log, line + log->scanned, end);

      log->scanned = (size_t) (stop - line);
      if (log->scanned > WF_MAX_LINE)
        return wf_fail (log->reader,
                        "line %" PRIu64 " is longer than the limit of %zu MiB",
                        log->lines + 1, WF_MAX_LINE / WF_MIB);
      if (stop == end)
        break;
      if (stop > line || *stop == '\r' || !log->after_cr)
        log->lines++;
      if (log->lines > WF_MAX_LINES)
        return wf_fail (log->reader, "it passes the limit of %d lines",
                        WF_MAX_LINES);
      if (stop > line && !take_line (log, line, log->scanned))
        return false;
      log->after_cr = *stop == '\r';
      log->scanned = 0;
      log->odd = false;
      line = stop + 1;
    }
  *used = (size_t) (line - text);
  if (!last)
    return true;

  if (line < end)
    {
      log->lines++;
      if (!take_line (log, line, log->scanned))
        return false;
      mark_last_line_cut (log);
    }
  return pass_on_message (log) && wf_end_nsight_launch (&log->nsight)
         && wf_end_messages (&log->kernels);
}

bool
wf_log_explain (const struct wf_log *log)
{
  const struct wf_reading *reading = log->reader->reading;

  if (reading->build_error_count > 0)
    return wf_fail (log->reader,
                    "no kernel found: the build failed at line %" PRIu64 ": %s",
                    reading->build_errors->line, reading->build_errors->text);
  if (log->nsight.is_csv)
    return wf_fail (log->reader, "no kernel found: this is Nsight Compute's "
                                 "CSV; give what 'ncu' prints without --csv");
  if (log->nsight.has_heading)
    return wf_fail (log->reader,
                    "no kernel found: Nsight Compute's output has no launch "
                    "statistics; add '--section LaunchStats'");
  if (log->kernels.stray_figures)
    return wf_fail (log->reader,
                    "no kernel found: the log has register counts, but not the "
                    "'Compiling entry function' lines that name their kernels");
  return wf_fail (log->reader,
                  "no kernel found: the text has no resource report; get one "
                  "with 'nvcc -Xptxas -v' (or --resource-usage), 'clang "
                  "-Xcuda-ptxas -v' or 'nvfortran -gpu=ptxinfo', or run a GCC "
                  "program with GOMP_DEBUG=1, and save standard error too");
}
