/* Literals and constant expressions.  PTX has C's operators, on 64-bit integers
   and doubles.  */

#include <locale.h>
#include <stdlib.h>

#include "ptx/syntax.h"

enum
{
  MAX_NESTING = 64
};

struct constant
{
  enum wf_ptx_operand_kind kind;
  bool is_unsigned;
  union
  {
    uint64_t bits;
    double real; /* For WF_PTX_F64.  */
  };
};

/* Parse "0f" or "0d" and the DIGITS hexadecimal digits after it.  */

static bool
parse_float_bits (struct wf_ptx_lexer *lexer, size_t digits, uint64_t *bits)
{
  const char *start = lexer->next + 2;

  lexer->next = wf_ptx_skip_name (start);
  if (lexer->next != start + digits
      || strspn (start, "0123456789abcdefABCDEF") != digits)
    return wf_ptx_fail (lexer, "a floating-point number is malformed");
  *bits = strtoull (start, NULL, 16);
  return true;
}

/* The simulator runs in programs that may have set a locale with a decimal
   comma, so this names the C locale.  */

static bool
parse_decimal_float (struct wf_ptx_lexer *lexer, double *real)
{
  locale_t c_locale = newlocale (LC_ALL_MASK, "C", NULL);
  char *end;

  if (!c_locale)
    return wf_ptx_fail (lexer, "out of memory");
  *real = strtod_l (lexer->next, &end, c_locale);
  freelocale (c_locale);
  lexer->next = end;
  return wf_ptx_class (*end) < WF_CHAR_DOT
         || wf_ptx_fail (lexer, "a floating-point number is malformed");
}

static bool
parse_literal (struct wf_ptx_lexer *lexer, struct constant *value)
{
  if (!wf_ptx_at_digit (lexer) && wf_ptx_peek (lexer) != '.')
    return wf_ptx_fail (lexer, "expected a number");

  const char *p = lexer->next;

  *value = (struct constant){ .kind = WF_PTX_F64 };
  if (*p == '0' && (p[1] | 0x20) == 'd')
    return parse_float_bits (lexer, 16, &value->bits);
  if (*p == '0' && (p[1] | 0x20) == 'f')
    {
      value->kind = WF_PTX_F32;
      return parse_float_bits (lexer, 8, &value->bits);
    }
  while (wf_ptx_class (*p) == WF_CHAR_DIGIT)
    p++;
  if (*p == '.' || (*p | 0x20) == 'e')
    return parse_decimal_float (lexer, &value->real);

  value->kind = WF_PTX_INTEGER;
  if (!wf_ptx_take_integer (lexer, &value->bits))
    return false;
  value->is_unsigned = lexer->next[-1] == 'U' || value->bits > INT64_MAX;
  return true;
}

static bool
require_integer (struct wf_ptx_lexer *lexer, const struct constant *value)
{
  return value->kind == WF_PTX_INTEGER
         || wf_ptx_fail (lexer, "expected an integer");
}

static bool parse_expression (struct wf_ptx_lexer *, unsigned nesting,
                              struct constant *);

static bool
parse_unary (struct wf_ptx_lexer *lexer, unsigned nesting,
             struct constant *value)
{
  char c = wf_ptx_peek (lexer);

  if (nesting > MAX_NESTING)
    return wf_ptx_fail (lexer, "an expression is nested too deeply");
  if (c != '(' && c != '-' && c != '+' && c != '!' && c != '~')
    return parse_literal (lexer, value);
  lexer->next++;

  if (c == '(')
    {
      bool to_unsigned = strncmp (lexer->next, ".u64)", 5) == 0;

      if (!to_unsigned && strncmp (lexer->next, ".s64)", 5) != 0)
        return parse_expression (lexer, nesting + 1, value)
               && (wf_ptx_accept (lexer, ')')
                   || wf_ptx_fail (lexer, "expected ')'"));
      lexer->next += 5;
      if (!parse_unary (lexer, nesting + 1, value))
        return false;
      value->is_unsigned = to_unsigned;
      return require_integer (lexer, value);
    }

  if (!parse_unary (lexer, nesting + 1, value))
    return false;
  if (c == '-' && value->kind == WF_PTX_INTEGER)
    value->bits = -value->bits;
  else if (c == '-')
    value->bits ^= (uint64_t) 1 << (value->kind == WF_PTX_F32 ? 31 : 63);
  else if (c != '+')
    {
      value->bits = c == '~' ? ~value->bits : !value->bits;
      value->is_unsigned = c == '~';
      return require_integer (lexer, value);
    }
  return true;
}

/* An operator of two characters has a code that is made of both.  */

#define PAIR(first, second) ((first) << 8 | (second))

struct binary_operator
{
  int code;
  unsigned precedence;
};

static const struct binary_operator operators[] = {
  { PAIR ('|', '|'), 1 },
  { PAIR ('&', '&'), 2 },
  { PAIR ('=', '='), 6 },
  { PAIR ('!', '='), 6 },
  { PAIR ('<', '='), 7 },
  { PAIR ('>', '='), 7 },
  { PAIR ('<', '<'), 8 },
  { PAIR ('>', '>'), 8 },
  { '|', 3 },
  { '^', 4 },
  { '&', 5 },
  { '<', 7 },
  { '>', 7 },
  { '+', 9 },
  { '-', 9 },
  { '*', 10 },
  { '/', 10 },
  { '%', 10 },
};

/* Return the operator that comes next, or null.  */

static const struct binary_operator *
peek_operator (struct wf_ptx_lexer *lexer)
{
  char c = wf_ptx_peek (lexer);

  if (wf_ptx_class (c) != WF_CHAR_OPERATOR && c != '/' && c != '%')
    return NULL;
  for (size_t i = 0; i < sizeof operators / sizeof *operators; i++)
    if (operators[i].code == c
        || operators[i].code == PAIR (c, (unsigned char) lexer->next[1]))
      return &operators[i];
  return NULL;
}

/* If CODE is a comparison, make *RESULT its truth and return true.  ORDER is
   negative, zero or positive as the left side is less, equal or greater.  */

static bool
compare (int code, int order, struct constant *result)
{
  bool truth;

  switch (code)
    {
    case '<':
      truth = order < 0;
      break;
    case '>':
      truth = order > 0;
      break;
    case PAIR ('<', '='):
      truth = order <= 0;
      break;
    case PAIR ('>', '='):
      truth = order >= 0;
      break;
    case PAIR ('=', '='):
      truth = order == 0;
      break;
    case PAIR ('!', '='):
      truth = order != 0;
      break;
    default:
      return false;
    }
  *result = (struct constant){ .kind = WF_PTX_INTEGER, .bits = truth };
  return true;
}

static bool
combine_doubles (struct wf_ptx_lexer *lexer, int code, struct constant *left,
                 double right)
{
  if (code == '+')
    left->real += right;
  else if (code == '-')
    left->real -= right;
  else if (code == '*')
    left->real *= right;
  else if (code == '/')
    left->real /= right;
  else if (!compare (code, (left->real > right) - (left->real < right), left))
    return wf_ptx_fail (lexer, "expected an integer");
  return true;
}

static bool
combine_integers (struct wf_ptx_lexer *lexer, int code, struct constant *left,
                  const struct constant *right)
{
  uint64_t a = left->bits, b = right->bits;
  bool is_unsigned = left->is_unsigned || right->is_unsigned;
  bool less = is_unsigned ? a < b : (int64_t) a < (int64_t) b;

  if (compare (code, less ? -1 : a != b, left))
    return true;
  if ((code == '/' || code == '%') && b == 0)
    return wf_ptx_fail (lexer, "division by zero");

  switch (code)
    {
    case '+':
      a += b;
      break;
    case '-':
      a -= b;
      break;
    case '*':
      a *= b;
      break;
    case '&':
      a &= b;
      break;
    case '|':
      a |= b;
      break;
    case '^':
      a ^= b;
      break;
    case '%':
      a %= b;
      break;

    case '/':
      if (is_unsigned)
        a /= b;
      else /* Dividing the least integer by -1 would trap.  */
        a = b == UINT64_MAX ? -a : (uint64_t) ((int64_t) a / (int64_t) b);
      break;

    case PAIR ('<', '<'):
      a <<= b % 64;
      is_unsigned = left->is_unsigned;
      break;

    case PAIR ('>', '>'):
      is_unsigned = left->is_unsigned;
      a = is_unsigned ? a >> b % 64 : (uint64_t) ((int64_t) a >> b % 64);
      break;

    default:
      a = code == PAIR ('&', '&') ? a && b : a || b;
      is_unsigned = false;
      break;
    }
  left->bits = a;
  left->is_unsigned = is_unsigned;
  return true;
}

/* Parse operands that are joined by operators of at least PRECEDENCE.  */

static bool
parse_binary (struct wf_ptx_lexer *lexer, unsigned nesting, unsigned precedence,
              struct constant *value)
{
  const struct binary_operator *next;
  bool ok = parse_unary (lexer, nesting, value);

  while (ok && (next = peek_operator (lexer)) && next->precedence >= precedence)
    {
      struct constant right;

      lexer->next += next->code > 0xff ? 2 : 1;
      if (!parse_binary (lexer, nesting + 1, next->precedence + 1, &right))
        return false;
      if (value->kind == WF_PTX_F64 && right.kind == WF_PTX_F64)
        ok = combine_doubles (lexer, next->code, value, right.real);
      else
        ok = require_integer (lexer, value) && require_integer (lexer, &right)
             && combine_integers (lexer, next->code, value, &right);
    }
  return ok;
}

static bool
parse_expression (struct wf_ptx_lexer *lexer, unsigned nesting,
                  struct constant *value)
{
  struct constant if_true, if_false;

  if (!parse_binary (lexer, nesting, 1, value))
    return false;
  if (!wf_ptx_accept (lexer, '?'))
    return true;
  if (!require_integer (lexer, value)
      || !parse_expression (lexer, nesting + 1, &if_true))
    return false;
  if (!wf_ptx_accept (lexer, ':'))
    return wf_ptx_fail (lexer, "expected ':'");
  if (!parse_expression (lexer, nesting + 1, &if_false))
    return false;
  *value = value->bits ? if_true : if_false;
  return true;
}

bool
wf_ptx_parse_constant (struct wf_ptx_lexer *lexer, struct wf_ptx_operand *value)
{
  struct constant constant;

  if (!parse_expression (lexer, 0, &constant))
    return false;
  value->kind = constant.kind;
  value->bits = constant.bits;
  return true;
}

bool
wf_ptx_parse_integer (struct wf_ptx_lexer *lexer, uint64_t *value)
{
  struct constant constant;

  if (!parse_expression (lexer, 0, &constant))
    return false;
  *value = constant.bits;
  return require_integer (lexer, &constant);
}
