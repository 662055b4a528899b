/* Results as text: phrases, fields and tables.  */

#include "warpfit/render/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"

enum
{
  LINE_WIDTH = 79,
  VALUE_COLUMN = 15,

  /* One long C++ name must not push every row off the screen.  */
  WIDEST_COLUMN = 60
};

const char *
wf_shown (const char *text)
{
  struct wf_capture shown;

  wf_put_text (wf_capture_begin (&shown), text);
  return wf_capture_end (&shown);
}

const char *
wf_counted (uint64_t count, const char *noun)
{
  return wf_format ("%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

const char *
wf_percent (double share)
{
  char *text = wf_format ("%.1f%%", 100 * share);
  char *point = strstr (text, ".0");

  if (point)
    memcpy (point, "%", sizeof "%");
  return text;
}

const char *
wf_limit_names (uint32_t limits)
{
  const char *names = "";

  while (limits)
    {
      uint32_t lowest = limits & -limits;

      limits -= lowest;
      names = wf_join (names, limits ? ", " : " and ",
                       warpfit_limit_text (lowest));
    }
  return names;
}

const char *
wf_scaled (double amount, const char *unit)
{
  return wf_format ("%s", wf_amount_phrase (amount, unit).text);
}

bool
wf_is_terminal (int fd)
{
  const char *term = getenv ("TERM");

  return isatty (fd) && !(term && strcmp (term, "dumb") == 0);
}

static bool
use_colour (void)
{
  static bool decided, answer;

  if (!decided)
    {
      const char *refusal = getenv ("NO_COLOR");

      answer = wf_is_terminal (STDOUT_FILENO) && !(refusal && *refusal);
      decided = true;
    }
  return answer;
}

void
wf_put_styled (enum wf_style style, const char *text)
{
  static const char *const codes[]
      = { [WF_STRONG] = "1",   [WF_FAINT] = "2",  [WF_GOOD] = "32",
          [WF_CAUTION] = "33", [WF_BAD] = "1;31", [WF_CURVE] = "36" };
  bool styled = style != WF_PLAIN && use_colour ();

  if (styled)
    printf ("\033[%sm", codes[style]);
  wf_put_text (stdout, text);
  if (styled)
    fputs ("\033[m", stdout);
}

/* End the first line of TEXT at the last space that leaves it within WIDTH,
   or failing that at the first.  Return the rest, or null if none.  */

static char *
fold (char *text, size_t width)
{
  if (strnlen (text, width + 1) <= width)
    return NULL;

  char *space = memrchr (text, ' ', width + 1);
  if (!space)
    space = strchr (text, ' ');
  if (!space)
    return NULL;
  *space = '\0';
  return space + 1;
}

void
wf_field (int indent, const char *label, enum wf_style style,
          const char *format, ...)
{
  int column = indent + VALUE_COLUMN;
  char *value;
  va_list ap;

  va_start (ap, format);
  if (vasprintf (&value, format, ap) < 0)
    wf_fatal ("out of memory");
  va_end (ap);

  int used = printf ("%*s%s%s", indent, "", label, *label ? ":" : "");
  for (char *line = value, *rest; line; line = rest, used = 0)
    {
      rest = fold (line, (size_t) (LINE_WIDTH - column));
      printf ("%*s", column - used, "");
      wf_put_styled (style, line);
      putchar ('\n');
    }
  free (value);
}

void
wf_table_row (struct wf_table *table, const char *const *cells)
{
  size_t columns = strlen (table->alignment);

  if (!wf_array_reserve (&table->cells, &table->room, table->count + columns,
                         sizeof *cells))
    wf_fatal ("out of memory");
  memcpy (table->cells + table->count, cells, columns * sizeof *cells);
  table->count += columns;
}

/* Return the width of COLUMN, or zero if there is nothing in it.  */

static size_t
column_width (const struct wf_table *table, size_t column, size_t columns)
{
  size_t widest = 1;
  bool used = false;

  for (size_t i = column; i < table->count; i += columns)
    {
      size_t width = table->cells[i] ? wf_put_text (NULL, table->cells[i]) : 0;

      used |= width && i >= columns;
      if (width > widest && width <= WIDEST_COLUMN)
        widest = width;
    }
  return used ? widest : 0;
}

static void
print_row (const struct wf_table *table, size_t first, const size_t *widths)
{
  size_t pending = 0; /* Spaces, held back so that no line ends in any.  */

  for (size_t column = 0; table->alignment[column]; column++)
    {
      const char *cell = table->cells[first + column];
      if (!widths[column])
        continue;
      if (!cell)
        cell = "-";

      size_t width = wf_put_text (NULL, cell);
      size_t spare = width < widths[column] ? widths[column] - width : 0;
      bool right = table->alignment[column] == 'r';

      pending += right ? spare : 0;
      if (width)
        {
          printf ("%*s", (int) pending, "");
          wf_put_styled (first ? WF_PLAIN : WF_STRONG, cell);
          pending = 0;
        }
      pending += (right ? 0 : spare) + 2;
    }
  putchar ('\n');
}

void
wf_table_print (struct wf_table *table)
{
  size_t columns = strlen (table->alignment);
  size_t *widths = wf_alloc (columns, sizeof *widths);

  for (size_t column = 0; column < columns; column++)
    widths[column] = column_width (table, column, columns);
  for (size_t first = 0; first < table->count; first += columns)
    print_row (table, first, widths);
  free (table->cells);
  *table = (struct wf_table){ .alignment = table->alignment };
}
