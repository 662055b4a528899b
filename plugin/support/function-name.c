/* The name that a programmer gave a function, from its symbol.  The plugin has
   only libc, so this reads just the scopes of a name in the Itanium C++ ABI's
   section "External Names", and steps over the rest.  */

#include "support/function-name.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "support/text.h"

static const char digits[] = "0123456789";

/* Step *TEXT past an identifier and the length before it, and return that
   length; or return zero if there is none.  */

static size_t
skip_identifier (const char **text)
{
  size_t count = strspn (*text, digits);
  size_t length = count ? strtoul (*text, NULL, 10) : 0;

  if (!length || strnlen (*text + count, length) < length)
    return 0;
  *text += count + length;
  return length;
}

/* Return the "E" that ends a literal, such as "i8E" or "N2ns4KindE1E".  */

static const char *
skip_literal (const char *text)
{
  if (*text == 'N')
    {
      while (*text && *text != 'E')
        if (!skip_identifier (&text))
          text++;
      text += *text == 'E';
    }
  else
    skip_identifier (&text);
  return strchrnul (text, 'E');
}

/* Return the end of the template's arguments that begin at TEXT.  */

static const char *
skip_arguments (const char *text)
{
  size_t depth = 0;

  do
    {
      if (skip_identifier (&text))
        continue;

      /* The indices in "SB_", "T0_" and "A4_" are neither codes nor lengths. */
      char code = *text++;
      bool number = *text >= '0' && *text <= '9';
      bool capital = *text >= 'A' && *text <= 'Z';
      if ((number && strchr ("STA", code)) || (capital && code == 'S'))
        text = strchrnul (text, '_');
      else if (code == 'L')
        text = skip_literal (text);

      if (strchr ("FIJLNX", code))
        depth++;
      else if (code == 'E')
        depth--;
    }
  while (depth && *text);
  return text;
}

/* TEXT follows "_Z".  */

static char *
cxx_name (const char *text)
{
  /* Each "::" stands where at least one digit did.  */
  char *name = calloc (strlen (text) + 1, 2), *end = name;

  /* A lambda is named after the function that holds it.  */
  text += strspn (text, "Z");
  bool nested = *text == 'N';
  text += strspn (text, "NrVKROL");

  for (size_t length; name && (length = skip_identifier (&text));)
    {
      if (end > name)
        end = stpcpy (end, "::");
      end = mempcpy (end, text - length, length);
      if (!nested)
        break;

      /* A tag of the ABI, a template's arguments, and the mark of static.  */
      while (*text == 'B')
        {
          text++;
          skip_identifier (&text);
        }
      if (*text == 'I')
        text = skip_arguments (text);
      text += *text == 'L';
    }
  if (end > name)
    return name;
  free (name);
  return NULL;
}

/* gfortran writes "__grid_MOD_relax" for a module's procedure, and "relax_"
   for any other.  */

static char *
fortran_name (const char *symbol)
{
  static const char infix[] = "_MOD_";
  const char *procedure = strstr (symbol, infix);
  size_t length = strlen (symbol);

  if (strncmp (symbol, "__", 2) == 0 && procedure && procedure > symbol + 2)
    return wf_print_to_string ("%.*s::%s", (int) (procedure - symbol - 2),
                               symbol + 2, procedure + strlen (infix));
  return length > 1 && symbol[length - 1] == '_' ? strndup (symbol, length - 1)
                                                 : NULL;
}

char *
wf_function_name (const char *symbol)
{
  return strncmp (symbol, "_Z", 2) == 0 ? cxx_name (symbol + 2)
                                        : fortran_name (symbol);
}

char *
wf_source_function (const char *name)
{
  /* GCC adds suffixes for a region, for a clone, and for a procedure that
     another contains: "relax$0$_omp_fn$1".  */
  char *symbol = strndup (name, strcspn (name, "$."));
  char *function = NULL;

  if (symbol && strcmp (symbol, "MAIN__") != 0)
    function = wf_function_name (symbol);
  if (!function)
    return symbol;
  free (symbol);
  return function;
}
