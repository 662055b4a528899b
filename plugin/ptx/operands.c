/* The operands of instructions and the values of initialisers.  */

#include "ptx/syntax.h"

static struct wf_ptx_lexer
start_on (struct wf_ptx_span span)
{
  return (struct wf_ptx_lexer){ .next = span.text,
                                .end = span.text + span.length };
}

/* Take the bracket that is next and all up to its partner.  Store what lies
   between them in *INSIDE.  */

static bool
take_brackets (struct wf_ptx_lexer *lexer, struct wf_ptx_span *inside)
{
  char opener = *lexer->next++, c;
  const char *start = lexer->next;

  for (size_t depth = 1; (c = wf_ptx_peek (lexer)); lexer->next++)
    if (wf_ptx_class (c) == WF_CHAR_OPEN)
      depth++;
    else if (wf_ptx_class (c) == WF_CHAR_CLOSE && --depth == 0)
      {
        *inside = wf_ptx_between (start, lexer->next++);
        return c == (opener == '(' ? ')' : opener == '[' ? ']' : '}');
      }
  return false;
}

static bool
parse_list (struct wf_ptx_lexer *lexer, struct wf_ptx_operand *operand)
{
  *operand
      = (struct wf_ptx_operand){ .kind = WF_PTX_LIST, .opener = *lexer->next };
  return take_brackets (lexer, &operand->name);
}

/* Parse the "+8", "+-8" or "-8" that may follow a name.  */

static bool
parse_offset (struct wf_ptx_lexer *lexer, struct wf_ptx_operand *operand)
{
  char c = wf_ptx_peek (lexer);

  return (c != '+' && c != '-') || wf_ptx_parse_integer (lexer, &operand->bits);
}

/* Take the name that is next, with any component such as ".x".  */

static void
take_dotted_name (struct wf_ptx_lexer *lexer, struct wf_ptx_operand *operand)
{
  const char *start = lexer->next;

  lexer->next = wf_ptx_skip_dotted (start + 1);
  operand->name = wf_ptx_between (start, lexer->next);
}

static bool
parse_name (struct wf_ptx_lexer *lexer, struct wf_ptx_operand *operand)
{
  operand->kind = WF_PTX_NAME;
  take_dotted_name (lexer, operand);
  if (wf_ptx_peek (lexer) == '[')
    {
      operand->kind = WF_PTX_ELEMENT;
      return take_brackets (lexer, &operand->index);
    }
  if (wf_ptx_span_is (operand->name, "generic") && wf_ptx_accept (lexer, '('))
    {
      operand->generic = true;
      if (!wf_ptx_take_name (lexer, &operand->name)
          || !wf_ptx_accept (lexer, ')'))
        return false;
    }
  return parse_offset (lexer, operand);
}

/* Parse an address.  Textures and tensors have a list in the brackets.  */

static bool
parse_address (struct wf_ptx_lexer *lexer, struct wf_ptx_operand *operand)
{
  const char *bracket = lexer->next++;
  bool ok;

  operand->kind = WF_PTX_ADDRESS;
  if (wf_ptx_at_name (lexer))
    {
      take_dotted_name (lexer, operand);
      ok = parse_offset (lexer, operand);
    }
  else
    ok = wf_ptx_parse_integer (lexer, &operand->bits);

  if (ok && wf_ptx_peek (lexer) == ',')
    {
      lexer->next = bracket;
      return parse_list (lexer, operand);
    }
  if (!ok || !wf_ptx_accept (lexer, ']'))
    return false;
  if (strncmp (lexer->next, ".unified", 8) == 0)
    lexer->next += 8;
  return true;
}

/* Parse the "(NAME)" or "(CONSTANT)" after the mask in OPERAND.  */

static bool
parse_masked (struct wf_ptx_lexer *lexer, struct wf_ptx_operand *operand)
{
  uint64_t mask = operand->bits;

  operand->bits = 0;
  if (operand->kind != WF_PTX_INTEGER || mask == 0)
    return false;
  if (wf_ptx_at_name (lexer))
    {
      operand->mask = mask;
      return parse_name (lexer, operand) && wf_ptx_accept (lexer, ')');
    }
  if (!wf_ptx_parse_integer (lexer, &operand->bits))
    return false;
  operand->bits = (operand->bits & mask) >> __builtin_ctzll (mask);
  return wf_ptx_accept (lexer, ')');
}

static bool
parse_operand (struct wf_ptx_lexer *lexer, struct wf_ptx_operand *operand)
{
  *operand = (struct wf_ptx_operand){ 0 };
  if (wf_ptx_at_name (lexer))
    return parse_name (lexer, operand);

  char c = wf_ptx_peek (lexer);
  const char *start = lexer->next;

  if (c == '[')
    return parse_address (lexer, operand);
  if (c == '{')
    return parse_list (lexer, operand);
  if (wf_ptx_parse_constant (lexer, operand))
    return !wf_ptx_accept (lexer, '(') || parse_masked (lexer, operand);

  lexer->next = start;
  if (c == '(')
    return parse_list (lexer, operand);

  /* "!" negates a predicate, and "-" an operand of a video instruction.  */
  if (c != '!' && c != '-')
    return false;
  lexer->next++;
  operand->negated = true;
  return wf_ptx_at_name (lexer) && parse_name (lexer, operand);
}

int
wf_ptx_next_operand (struct wf_ptx_span *rest, struct wf_ptx_operand *operand)
{
  if (rest->length == 0)
    return 0;

  struct wf_ptx_lexer lexer = start_on (*rest);
  if (!wf_ptx_peek (&lexer))
    return 0;

  const char *start = lexer.next;
  if (!parse_operand (&lexer, operand))
    return -1;

  if (wf_ptx_accept (&lexer, '|'))
    {
      const char *after_bar = lexer.next;
      struct wf_ptx_operand second;

      if (!parse_operand (&lexer, &second))
        return -1;

      /* Sources always follow a pair of destinations.  So a pair with nothing
         after it is the inside of a list, whose items the caller wants.  */
      if (!wf_ptx_peek (&lexer))
        {
          *rest = wf_ptx_between (after_bar, lexer.end);
          return 1;
        }
      *operand
          = (struct wf_ptx_operand){ .kind = WF_PTX_LIST,
                                     .name = wf_ptx_between (start, lexer.next),
                                     .opener = '|' };
    }

  if (wf_ptx_peek (&lexer)
      && (!wf_ptx_accept (&lexer, ',') || !wf_ptx_peek (&lexer)))
    return -1;
  *rest = wf_ptx_between (lexer.next, lexer.end);
  return 1;
}

int
wf_ptx_next_value (struct wf_ptx_span *rest, struct wf_ptx_operand *value)
{
  if (rest->length == 0)
    return 0;

  struct wf_ptx_lexer lexer = start_on (*rest);
  char c;

  while ((c = wf_ptx_peek (&lexer)) == '{' || c == '}' || c == ',')
    lexer.next++;
  if (!c)
    return 0;
  if (!parse_operand (&lexer, value) || value->negated
      || value->kind > WF_PTX_F64)
    return -1;
  c = wf_ptx_peek (&lexer);
  if (c && c != ',' && c != '}')
    return -1;
  *rest = wf_ptx_between (lexer.next, lexer.end);
  return 1;
}

bool
wf_ptx_next_name (struct wf_ptx_span *rest, struct wf_ptx_span *name)
{
  if (rest->length == 0)
    return false;

  const char *p = rest->text, *end = p + rest->length;

  while (p < end)
    if (wf_ptx_class (*p) >= WF_CHAR_PERCENT)
      {
        const char *start = p;

        p = wf_ptx_skip_dotted (p + 1);
        if (p <= end
            && (*start == '%' || wf_ptx_class (*start) == WF_CHAR_LETTER))
          {
            *name = wf_ptx_between (start, p);
            *rest = wf_ptx_between (p, end);
            return true;
          }
      }
    else if (*p == '/' && (p[1] == '/' || p[1] == '*') && p + 1 < end)
      p = wf_ptx_skip_comments (p, end);
    else
      p++;
  return false;
}
