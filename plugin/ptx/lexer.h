/* Reading the words and punctuation of PTX.  These are the parser's inner
   loops, so they are inline, and they rely on the NUL after the text in place
   of counting characters.  */

#ifndef WF_PTX_LEXER_H
#define WF_PTX_LEXER_H

#include "ptx/parser.h"

/* The classes of character.  The order matters: a name goes on through those
   from WF_CHAR_DIGIT up, and a name with modifiers through those from
   WF_CHAR_DOT up.  */

enum wf_ptx_char_class
{
  WF_CHAR_INVALID,
  WF_CHAR_NUL,
  WF_CHAR_BLANK,
  WF_CHAR_SLASH,
  WF_CHAR_OPERATOR,
  WF_CHAR_COMMA,
  WF_CHAR_SEMICOLON,
  WF_CHAR_OPEN,
  WF_CHAR_CLOSE,
  WF_CHAR_PERCENT,
  WF_CHAR_DOT,
  WF_CHAR_DIGIT,
  WF_CHAR_LETTER
};

extern const unsigned char wf_ptx_char_classes[256]
    __attribute__ ((visibility ("hidden")));

static inline enum wf_ptx_char_class
wf_ptx_class (char c)
{
  return wf_ptx_char_classes[(unsigned char) c];
}

/* A place in the text.  A function that fails says why in ERROR.  */

struct wf_ptx_lexer
{
  const char *next, *end;
  const char *error;
};

static inline bool
wf_ptx_fail (struct wf_ptx_lexer *lexer, const char *error)
{
  lexer->error = error;
  return false;
}

static inline struct wf_ptx_span
wf_ptx_between (const char *start, const char *end)
{
  return (struct wf_ptx_span){ start, (size_t) (end - start) };
}

/* Return the first place from P on that is neither blank nor in a comment, or
   END if that comes first.  */

const char *wf_ptx_skip_comments (const char *p, const char *end);

/* Move past blanks and comments.  Return the character there, or 0 at the
   end.  */

static inline char
wf_ptx_peek (struct wf_ptx_lexer *lexer)
{
  const char *p = lexer->next;

  while (wf_ptx_class (*p) == WF_CHAR_BLANK)
    p++;
  if (p >= lexer->end || *p == '/' || *p == '\0')
    {
      lexer->next = p = wf_ptx_skip_comments (p, lexer->end);
      return (char) (p < lexer->end ? *p : '\0');
    }
  lexer->next = p;
  return *p;
}

/* Move past C if it comes next.  */

static inline bool
wf_ptx_accept (struct wf_ptx_lexer *lexer, char c)
{
  if (wf_ptx_peek (lexer) != c)
    return false;
  lexer->next++;
  return true;
}

static inline const char *
wf_ptx_skip_name (const char *p)
{
  while (wf_ptx_class (*p) >= WF_CHAR_DIGIT)
    p++;
  return p;
}

/* This one also passes modifiers, as in "ld.u32" and "%tid.x".  */

static inline const char *
wf_ptx_skip_dotted (const char *p)
{
  while (wf_ptx_class (*p) >= WF_CHAR_DOT)
    p++;
  return p;
}

static inline bool
wf_ptx_at_name (struct wf_ptx_lexer *lexer)
{
  char c = wf_ptx_peek (lexer);

  return wf_ptx_class (c) == WF_CHAR_LETTER
         || (c == '%' && wf_ptx_class (lexer->next[1]) >= WF_CHAR_DIGIT);
}

static inline bool
wf_ptx_at_digit (struct wf_ptx_lexer *lexer)
{
  return wf_ptx_class (wf_ptx_peek (lexer)) == WF_CHAR_DIGIT;
}

/* Take the name, or the directive without its dot, that must be next.  */

static inline bool
wf_ptx_take_name (struct wf_ptx_lexer *lexer, struct wf_ptx_span *name)
{
  if (!wf_ptx_at_name (lexer))
    return wf_ptx_fail (lexer, "expected a name");

  const char *start = lexer->next;
  lexer->next = wf_ptx_skip_name (start + 1);
  *name = wf_ptx_between (start, lexer->next);
  return true;
}

static inline struct wf_ptx_span
wf_ptx_take_directive (struct wf_ptx_lexer *lexer)
{
  const char *start = lexer->next + 1;

  lexer->next = wf_ptx_skip_name (start);
  return wf_ptx_between (start, lexer->next);
}

/* Take the string whose quote is next, and store what the quotes hold.  */

bool wf_ptx_take_string (struct wf_ptx_lexer *lexer, struct wf_ptx_span *text);

/* Take an integer literal in any base.  */

bool wf_ptx_take_integer (struct wf_ptx_lexer *lexer, uint64_t *value);

/* Likewise, where it must fit in 32 bits.  */

bool wf_ptx_take_count (struct wf_ptx_lexer *lexer, uint32_t *value);

void wf_ptx_skip_line (struct wf_ptx_lexer *lexer);

/* Move to the semicolon that ends a list of operands, checking only its
   punctuation.  If SINGLE, a comma outside brackets ends it too.  Set
   *HAS_NAMES to whether it has a name that does not start with %.  */

bool wf_ptx_skip_operands (struct wf_ptx_lexer *lexer, bool single,
                           bool *has_names);

#endif
