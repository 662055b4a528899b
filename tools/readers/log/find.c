/* Finding the message in a line of a log, whatever is in front of it.  */

#include <string.h>

#include "readers/log/errors.h"
#include "readers/log/message.h"
#include "readers/log/nsight.h"
#include "readers/log/words.h"

/* Like wf_parse_message, but rejects most text by its first two letters, and
   does not match the line about a stack frame.  */

static bool
starts_message (const char *text, struct wf_message *message)
{
  switch (*text)
    {
    case 'C':
      if (strncmp (text, "Compile time", 12) != 0)
        return text[1] == 'o' && wf_parse_message (text, message);

      /* A quarter of all lines are these, so for speed only the kind is set. */
      message->kind = WF_MESSAGE_TIME;

      return true;
    case 'S':
      return text[1] == 't' && wf_parse_message (text, message);
    case 'F':
      return text[1] == 'u' && wf_parse_message (text, message);
    case 'R':
      return (text[1] | 0x20) == 'e' && wf_parse_message (text, message);
    case 'U':
    case 'u':
      return text[1] == 's' && wf_parse_message (text, message);
    default:
      return false;
    }
}

/* Find a line that names an architecture for what follows it.  */

static bool
parse_arch_line (const char *line, const char *last_word,
                 struct wf_message *message)
{
  static const char label[] = "arch = ";
  const size_t length = sizeof label - 1;

  if (*last_word == 's' && (size_t) (last_word - line) >= length
      && memcmp (last_word - length, label, length) == 0)
    {
      wf_start_message (message);
      message->kind = WF_MESSAGE_DUMP_ARCH;
      return wf_parse_arch (last_word, &message->figures.arch,
                            &message->figures.arch_suffix);
    }
  if (*line != 'a' || wf_match (&line, "architecture{") != WF_MATCHES)
    return false;
  wf_start_message (message);
  message->kind = WF_MESSAGE_CUBIN_ARCH;
  return wf_parse_arch (wf_skip_spaces (line), &message->figures.arch,
                        &message->figures.arch_suffix);
}

/* Find a line of cuobjdump about a whole object.  */

static bool
parse_object_line (const char *line, const char *end,
                   struct wf_message *message)
{
  bool member
      = *line == 'm' && end[-1] == ':' && strncmp (line, "member ", 7) == 0;

  if (!member
      && (*line != 'p' || strncmp (line, "ptxasOptions", 12) != 0
          || !strstr (line, "--compile-only")))
    return false;
  wf_start_message (message);
  message->kind = member ? WF_MESSAGE_DUMP_MEMBER : WF_MESSAGE_DUMP_UNLINKED;
  return true;
}

/* Return the number in front of "bytes stack frame" in LINE, or null.  */

static const char *
find_frame (const char *line)
{
  const char *p = strstr (line, " bytes s");

  if (!p)
    return NULL;
  while (p > line && p[-1] == ' ')
    p--;
  while (p > line && wf_is_digit (p[-1]))
    p--;
  return p;
}

/* Return where the error starts whose label ends at COLON in LINE, or null.  */

static const char *
find_error (const char *line, const char *colon, bool after_location,
            struct wf_message *message)
{
  enum wf_build_tool tool;
  const char *start = wf_find_error_label (line, colon, after_location, &tool);

  if (!start)
    return NULL;
  wf_start_message (message);
  message->kind = WF_MESSAGE_ERROR;
  message->tool = tool;
  message->label_length = (size_t) (colon + 1 - start);
  message->unfinished = wf_error_is_cut (colon + 1);
  return start;
}

/* Find a message that has no colon to set it off from a prefix.  */

static const char *
find_unlabelled (const char *line, bool nsight, struct wf_message *message)
{
  enum wf_message_kind kind = WF_MESSAGE_ERROR;
  const char *start = wf_find_unlabelled_error (line);

  if (!start && nsight)
    start = wf_find_nsight_line (line, &kind);
  if (!start)
    return NULL;
  wf_start_message (message);
  message->kind = kind;
  return start;
}

const char *
wf_find_message (const char *line, size_t length,
                 struct wf_expected_lines expected, struct wf_message *message)
{
  /* No prefix has this many colons, and the bound keeps the time linear.  */
  int colons_left = 24;
  const char *end = line + length, *p;

  if (starts_message (line, message))
    return line;
  for (p = line; colons_left-- > 0 && (p = strchr (p, ':')); p++)
    {
      const char *text = wf_skip_spaces (p + 1), *error;

      if (wf_may_end_error_label (line, p)
          && (error = find_error (line, p, expected.fortran_error, message)))
        return error;
      if (starts_message (text, message))
        return text;
      if ((*text == 'u' || *text == 'm' || *text == 'c')
          && (error = wf_find_linker_error (line, p)))
        {
          wf_start_message (message);
          message->kind = WF_MESSAGE_ERROR;
          return error;
        }
      if (p - line >= 3 && p[-1] == 'G' && starts_message (p - 3, message))
        return p - 3;
    }

  /* The lines below have no "info :" to set them off from a prefix.  */
  if (expected.frame && (p = find_frame (line))
      && wf_parse_message (p, message))
    return p;
  if (end[-1] == ':'
      && ((p = strstr (line, "Function "))
          || (p = strstr (line, "Resource usage")))
      && starts_message (p, message))
    return p;
  p = memrchr (line, ' ', length);
  if (parse_arch_line (line, p ? p + 1 : line, message)
      || parse_object_line (line, end, message)
      || (expected.cubin && wf_parse_cubin_line (line, message)))
    return line;

  /* Each of Nsight Compute's lines ends in a digit, unless it was changed.  */
  return find_unlabelled (line, expected.nsight || wf_is_digit (end[-1]),
                          message);
}
