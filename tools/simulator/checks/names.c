/* Naming a mapped array.  libgomp is told only addresses, so the name comes
   from the program's symbols or, for a local variable, from its source.  */

#include "simulator/checks/defects.h"

#include "internal.h"
#include "support/symbols.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static const char name_characters[]
    = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_%.->";

const char *
wf_sim_clause (const struct wf_mapped_array *array, unsigned direction)
{
  static const char *const clauses[2][4]
      = { { "create(", "copyin(", "copyout(", "copy(" },
          { "map(alloc: ", "map(to: ", "map(from: ", "map(tofrom: " } };

  return clauses[array->is_openmp][direction];
}

struct wf_place
wf_sim_directive_at (uintptr_t address, const char *spelling)
{
  uint32_t line = 0;
  char *file
      = wf_symbols_line ((void *[]){ (void *) address }, 1, spelling, &line);
  struct wf_place place = wf_sim_keep_place (NULL, file, line);

  free (file);
  return place;
}

/* Return the line at PLACE and those that continue it, to be freed, or null. */

static char *
read_statement (struct wf_place place)
{
  FILE *in = place.file ? fopen (place.file, "re") : NULL;
  char *line = NULL, *statement = NULL;
  size_t room = 0;

  for (uint32_t number = 1; in && getline (&line, &room, in) > 0; number++)
    if (number >= place.line)
      {
        char *longer
            = wf_print_to_string ("%s%s", statement ? statement : "", line);
        size_t length = strlen (line);

        free (statement);
        statement = longer;
        while (length && isspace ((unsigned char) line[length - 1]))
          length--;
        if (!length || !strchr ("\\&", line[length - 1]))
          break;
      }
  free (line);
  if (in)
    fclose (in);
  return statement;
}

bool
wf_sim_is_openmp_directive (struct wf_place place)
{
  char *statement = read_statement (place);
  bool found = statement
               && fnmatch ("*([[:blank:]])@(#*( )pragma+( )|[c*!]$)omp *",
                           statement, FNM_EXTMATCH | FNM_CASEFOLD)
                      == 0;

  free (statement);
  return found;
}

/* Return the direction of the clause or map type WORD, or -1.  */

static int
direction_of (const char *word, size_t length)
{
  static const char *const words[][4]
      = { { "create", "copyin", "copyout", "copy" },
          { "pcreate", "pcopyin", "pcopyout", "pcopy" },
          { "alloc", "to", "from", "tofrom" },
          { "", "", "", "map" } };

  for (size_t i = 0; i < WF_COUNT (words); i++)
    for (int direction = 0; direction < 4; direction++)
      if (strlen (words[i][direction]) == length
          && strncasecmp (word, words[i][direction], length) == 0)
        return direction;
  return -1;
}

/* Return the length of the identifier at TEXT, which may be zero.  */

static size_t
word_length (const char *text)
{
  size_t length = 0;

  while (isalnum ((unsigned char) text[length]) || text[length] == '_')
    length++;
  return length;
}

static bool
has_word (const char *text, const char *word, size_t length)
{
  for (size_t span; *text; text += span ? span : 1)
    if ((span = word_length (text)) == length
        && strncasecmp (text, word, length) == 0)
      return true;
  return false;
}

/* Return whether DIRECTIVE names all that STATEMENT subscripts.  Otherwise the
   statement may know an array by another name.  */

static bool
names_all (const char *directive, const char *statement)
{
  for (size_t span; *statement; statement += span ? span : 1)
    {
      span = word_length (statement);

      char next = statement[span + strspn (statement + span, " ")];
      if (span && (next == '[' || next == '(')
          && !has_word ("if", statement, span)
          && !has_word (directive, statement, span))
        return false;
    }
  return true;
}

/* Return the variable numbered INDEX among those that DIRECTIVE maps in
   DIRECTION, or null.  */

static const char *
variable_at (const char *directive, int direction, uint32_t index)
{
  int depth = 0, clause = -1;

  for (const char *at = directive; *at;)
    {
      size_t length = strspn (at, name_characters);
      bool is_word = length && !(at > directive && at[-1] == '$');
      char next = at[length + strspn (at + length, " \t\\\r\n")];

      if (!length)
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
      else if (is_word && (depth == 0 || (depth == 1 && next == ':')))
        clause = direction_of (at, length);
      else if (is_word && depth == 1 && clause == direction && index-- == 0)
        return at;
      at += length ? length : 1;
    }
  return NULL;
}

/* Return the variable of DIRECTIVE that must be ARRAY, which STATEMENT uses, or
   null.  It must be in both.  GCC mostly maps a clause's variables in order or
   in reverse, so it must also be at such a place, unless no other can be meant.
 */

static const char *
used_variable (const struct wf_mapped_array *array, const char *directive,
               const char *statement)
{
  const char *any = NULL, *placed = NULL, *name;
  uint32_t count = 0, used = 0, places = 0;

  for (; (name = variable_at (directive, array->direction, count)); count++)
    if (has_word (statement, name, strspn (name, name_characters)))
      {
        any = name;
        used++;
        if (count == array->before || count == array->after)
          {
            placed = name;
            places++;
          }
      }
  if (used == 1 && names_all (directive, statement))
    return any;
  return places == 1 && count == array->before + 1 + array->after ? placed
                                                                  : NULL;
}

char *
wf_sim_array_name (const struct wf_mapped_array *array,
                   struct wf_place directive, struct wf_place use, bool stores)
{
  struct wf_symbols symbols = { .opened = false };
  char *clauses = read_statement (directive), *statement = read_statement (use);
  const char *written = clauses && !variable_at (clauses, array->direction, 1)
                            ? variable_at (clauses, array->direction, 0)
                            : NULL;
  char *name
      = written
            ? NULL
            : wf_symbols_name (&symbols, (const void *) (uintptr_t) array->host,
                               wf_function_name);

  if (statement && stores)
    *strchrnul (statement, '=') = '\0';
  if (!written && !name && clauses && statement)
    written = used_variable (array, clauses, statement);
  if (written)
    name = strndup (written, strspn (written, name_characters));

  /* A clause names a module's variable without the module.  */
  char *colon = name ? strrchr (name, ':') : NULL;
  if (colon)
    memmove (name, colon + 1, strlen (colon));
  wf_symbols_close (&symbols);
  free (clauses);
  free (statement);
  return name;
}
