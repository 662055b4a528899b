/* Cleaning a line of a log, and finding the parallel job that printed it.  */

#include "readers/log/lines.h"

#include <stdbool.h>

/* A job's label is no further than this from the start of its line.  */

enum
{
  MAX_PREFIX = 120
};

/* Return the end of the terminal's escape sequence whose ESC is before P.  */

static const char *
skip_escape (const char *p, const char *end)
{
  if (p < end && *p == '[')
    {
      for (p++; p < end && *p >= ' ' && *p < '@';)
        p++;
    }
  else if (p < end && *p == ']')
    {
      /* A title or a link, which ends with BEL or ESC \.  */
      while (p < end && *p != '\a' && *p != '\033')
        p++;
      p += p < end && *p == '\033';
    }
  else
    while (p < end && *p >= ' ' && *p < '0')
      p++;
  return p < end ? p + 1 : end;
}

/* Characters that look like a space, or like nothing.  */

static const struct blank
{
  const char *bytes;
  bool wide;
} blanks[] = {
  { "\t", true },      { "\u00a0", true },  { "\u2002", true },
  { "\u2003", true },  { "\u2009", true },  { "\u202f", true },
  { "\u3000", true },  { "&nbsp;", true },  { "\u200b", false },
  { "\ufeff", false }, { "\u00ad", false }, { "\xa0", true }, /* In Latin-1.  */
};

static const struct blank *
blank_at (const char *p)
{
  for (size_t i = 0; i < sizeof blanks / sizeof *blanks; i++)
    if (*p == *blanks[i].bytes
        && strncmp (p, blanks[i].bytes, strlen (blanks[i].bytes)) == 0)
      return &blanks[i];
  return NULL;
}

char *
wf_clean_line (char *out, const char *p, const char *end)
{
  for (;;)
    {
      const char *odd = wf_skip_plain (p, end);
      const struct blank *blank;

      out = mempcpy (out, p, (size_t) (odd - p));
      if (odd == end)
        return out;
      p = odd + 1;
      if (*odd == '\033')
        p = skip_escape (p, end);
      else if (*odd == '\0')
        while (p < end && *p == '\0')
          p++;
      else if ((blank = blank_at (odd)))
        {
          p = odd + strlen (blank->bytes);
          if (blank->wide)
            *out++ = ' ';
        }
      else
        {
          /* Copy a UTF-8 character whole, so that none of its bytes is taken
             for a Latin-1 space.  */
          for (*out++ = *odd; (*odd & 0xc0) == 0xc0 && (*p & 0xc0) == 0x80; p++)
            *out++ = *p;
        }
    }
}

uint32_t
wf_find_job (const char *line, const char *end)
{
  size_t length = (size_t) (end - line);
  const char *mark
      = memchr (line, '>', length < MAX_PREFIX ? length : MAX_PREFIX);
  uint32_t stream = 0, colons = 0;

  for (const char *p = mark; p && p > line && p[-1] >= '0' && p[-1] <= ':'; p--)
    {
      stream = stream * 11 + (uint32_t) (p[-1] - '0') + 1;
      colons += p[-1] == ':';
    }

  /* "07:15:10>" is a time.  */
  if (colons > 1)
    return 0;
  if (stream == 0 && *line == '#')
    for (const char *p = line + 1; *p >= '0' && *p <= '9'; p++)
      stream = stream * 11 + (uint32_t) (*p - '0') + 1;
  return stream;
}

char *
wf_skip_quoting (char *line)
{
  for (;;)
    if (*line == ' ' || *line == '>' || *line == '|')
      line++;
    else if (*line == '&' && strncmp (line, "&gt;", 4) == 0)
      line += 4;
    else
      return line;
}

char *
wf_skip_job_number (char *line, uint32_t *stream)
{
  char *p = line;

  while ((*p >= '0' && *p <= '9') || (*p == ':' && p > line))
    p++;
  if (p == line || *p != '>')
    return line;
  *stream = wf_find_job (line, p + 1);
  return wf_skip_quoting (p);
}
