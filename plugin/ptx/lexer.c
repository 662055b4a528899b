/* The parts of the lexer that are not inline.  */

#include "ptx/lexer.h"

/* Bytes outside ASCII count as blanks, because text that has been on a web page
   has no-break spaces in it.  */

const unsigned char wf_ptx_char_classes[256] = {
  [0] = WF_CHAR_NUL,
  ['\t' ... '\r'] = WF_CHAR_BLANK,
  [0x1a] = WF_CHAR_BLANK, /* The end of a DOS file.  */
  [' '] = WF_CHAR_BLANK,
  [0x80 ... 0xff] = WF_CHAR_BLANK,
  ['/'] = WF_CHAR_SLASH,
  ['!'] = WF_CHAR_OPERATOR,
  ['&'] = WF_CHAR_OPERATOR,
  ['*'] = WF_CHAR_OPERATOR,
  ['+'] = WF_CHAR_OPERATOR,
  ['-'] = WF_CHAR_OPERATOR,
  [':'] = WF_CHAR_OPERATOR,
  ['<' ... '?'] = WF_CHAR_OPERATOR,
  ['^'] = WF_CHAR_OPERATOR,
  ['|'] = WF_CHAR_OPERATOR,
  ['~'] = WF_CHAR_OPERATOR,
  [','] = WF_CHAR_COMMA,
  [';'] = WF_CHAR_SEMICOLON,
  ['('] = WF_CHAR_OPEN,
  ['['] = WF_CHAR_OPEN,
  ['{'] = WF_CHAR_OPEN,
  [')'] = WF_CHAR_CLOSE,
  [']'] = WF_CHAR_CLOSE,
  ['}'] = WF_CHAR_CLOSE,
  ['%'] = WF_CHAR_PERCENT,
  ['.'] = WF_CHAR_DOT,
  ['0' ... '9'] = WF_CHAR_DIGIT,
  ['A' ... 'Z'] = WF_CHAR_LETTER,
  ['a' ... 'z'] = WF_CHAR_LETTER,
  ['_'] = WF_CHAR_LETTER,
  ['$'] = WF_CHAR_LETTER,
};

const char *
wf_ptx_skip_comments (const char *p, const char *end)
{
  while (p < end)
    if (wf_ptx_class (*p) == WF_CHAR_BLANK || *p == '\0')
      p++;
    else if (*p == '/' && p[1] == '/')
      p += strcspn (p, "\r\n");
    else if (*p == '/' && p[1] == '*' && end - p >= 2)
      {
        const char *close = memmem (p + 2, (size_t) (end - p - 2), "*/", 2);

        p = close ? close + 2 : end;
      }
    else
      return p;
  return end;
}

void
wf_ptx_skip_line (struct wf_ptx_lexer *lexer)
{
  lexer->next += strcspn (lexer->next, "\r\n");
}

bool
wf_ptx_take_string (struct wf_ptx_lexer *lexer, struct wf_ptx_span *text)
{
  const char *start = lexer->next + 1, *p = start;

  while (*(p += strcspn (p, "\"\\\r\n")) == '\\')
    p += p[1] == '"' || p[1] == '\\' ? 2 : 1;
  lexer->next = p + (*p == '"');
  *text = wf_ptx_between (start, p);
  return *p == '"' || wf_ptx_fail (lexer, "a string has no closing quote");
}

/* Return the value of the digit C, or at least 16 if it is not a digit.  */

static unsigned
digit_value (char c)
{
  unsigned decimal = (unsigned) (c - '0');
  unsigned letter = (unsigned) ((c | 0x20) - 'a');

  return decimal < 10 ? decimal : letter < 6 ? letter + 10 : 16;
}

bool
wf_ptx_take_integer (struct wf_ptx_lexer *lexer, uint64_t *value)
{
  if (!wf_ptx_at_digit (lexer))
    return wf_ptx_fail (lexer, "expected a number");

  const char *p = lexer->next;
  unsigned base = 10, digit;
  uint64_t sum = 0;

  if (*p == '0')
    {
      base = (p[1] | 0x20) == 'x' ? 16 : (p[1] | 0x20) == 'b' ? 2 : 8;
      if (base != 8 && digit_value (p[2]) < base)
        p += 2;
    }
  for (; (digit = digit_value (*p)) < base; p++)
    if (__builtin_mul_overflow (sum, base, &sum)
        || __builtin_add_overflow (sum, digit, &sum))
      return wf_ptx_fail (lexer, "a number does not fit in 64 bits");
  lexer->next = p += *p == 'U';
  *value = sum;
  return wf_ptx_class (*p) < WF_CHAR_DIGIT
         || wf_ptx_fail (lexer, "a number is malformed");
}

bool
wf_ptx_take_count (struct wf_ptx_lexer *lexer, uint32_t *value)
{
  uint64_t wide;

  if (!wf_ptx_take_integer (lexer, &wide))
    return false;
  *value = (uint32_t) wide;
  return wide <= UINT32_MAX
         || wf_ptx_fail (lexer, "a number does not fit in 32 bits");
}

/* The loop alternates between the place before a value, where brackets open,
   and the place after one, where they close.  Two values in a row are how a
   missing semicolon shows.  */

bool
wf_ptx_skip_operands (struct wf_ptx_lexer *lexer, bool single, bool *has_names)
{
  const char *p = lexer->next, *error = "expected an operand";
  size_t depth = 0;

  *has_names = false;

before_value:
  while (wf_ptx_class (*p) == WF_CHAR_BLANK)
    p++;
  if (*p != '%' && wf_ptx_class (*p) != WF_CHAR_DIGIT)
    switch (wf_ptx_class (*p))
      {
      case WF_CHAR_LETTER:
        *has_names = true;
        break;

      case WF_CHAR_DOT:
        break;

      case WF_CHAR_OPEN:
        depth++;
        p++;
        goto before_value;

      case WF_CHAR_OPERATOR:
        p++;
        goto before_value;

      case WF_CHAR_CLOSE: /* A call may have an empty list.  */
        goto after_value;

      default:
        lexer->next = wf_ptx_skip_comments (p, lexer->end);
        if (lexer->next == p)
          return wf_ptx_fail (lexer, error);
        p = lexer->next;
        goto before_value;
      }
  p = wf_ptx_skip_dotted (p + 1);

after_value:
  if (*p == ',' && (depth > 0 || !single))
    {
      p++;
      goto before_value;
    }
  switch (wf_ptx_class (*p))
    {
    case WF_CHAR_COMMA:
    case WF_CHAR_SEMICOLON:
      lexer->next = p;
      return depth == 0 || wf_ptx_fail (lexer, "a bracket is not closed");

    case WF_CHAR_CLOSE:
      if (depth == 0)
        break;
      depth--;
      p = p[1] == '.' ? wf_ptx_skip_dotted (p + 1) : p + 1;
      goto after_value;

    case WF_CHAR_OPEN:
      if (*p == '{')
        break;
      goto before_value;

    case WF_CHAR_OPERATOR:
      goto before_value;

    case WF_CHAR_PERCENT:
      if (wf_ptx_class (p[1]) == WF_CHAR_LETTER)
        break;
      p++;
      goto before_value;

    case WF_CHAR_BLANK:
    case WF_CHAR_NUL:
    case WF_CHAR_SLASH:
      lexer->next = wf_ptx_skip_comments (p, lexer->end);
      if (lexer->next != p)
        {
          p = lexer->next;
          goto after_value;
        }
      if (*p != '/')
        break;
      p++;
      goto before_value;

    default:
      /* A cast is followed by a value, as in "(.u64) 1".  */
      if (wf_ptx_class (*p) == WF_CHAR_DIGIT && p[-1 - (p[-1] == ' ')] == ')')
        goto before_value;
      break;
    }
  lexer->next = p;
  return wf_ptx_fail (lexer, "expected ',' or ';'");
}

struct wf_ptx_span
wf_ptx_first_directive (const char *text, size_t size)
{
  struct wf_ptx_lexer lexer = { .next = text, .end = text + size };

  return wf_ptx_peek (&lexer) == '.' ? wf_ptx_take_directive (&lexer)
                                     : (struct wf_ptx_span){ 0 };
}

size_t
wf_ptx_line (const char *text, const char *place)
{
  size_t line = 1;

  for (const char *p = text; p < place; p++)
    line += *p == '\n' || (*p == '\r' && p[1] != '\n');
  return line;
}
