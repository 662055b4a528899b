/* Cutting PTX into statements.  Each function that parses one returns its kind,
   and sets the lexer's error if that is WF_PTX_ERROR.  */

#include <stdlib.h>

#include "ptx/syntax.h"

static enum wf_ptx_kind
error (struct wf_ptx_lexer *lexer, const char *phrase)
{
  lexer->error = phrase;
  return WF_PTX_ERROR;
}

/* Return the end of the opcode or label at P.  Modifiers may hold "::", as in
   "ld.shared::cta.u32".  */

static const char *
skip_opcode (const char *p)
{
  p = wf_ptx_skip_dotted (p + 1);
  while (p[0] == ':' && p[1] == ':')
    p = wf_ptx_skip_dotted (p + 2);
  return p;
}

/* Parse an instruction or a label.  */

static enum wf_ptx_kind
parse_instruction (struct wf_ptx_lexer *lexer,
                   struct wf_ptx_statement *statement)
{
  struct wf_ptx_instruction *instruction = &statement->instruction;

  *instruction = (struct wf_ptx_instruction){ 0 };
  if (*lexer->next == '@')
    {
      lexer->next++;
      instruction->guard_negated = wf_ptx_accept (lexer, '!');
      if (!wf_ptx_take_name (lexer, &instruction->guard))
        return error (lexer, "expected a predicate");
      if (wf_ptx_class (wf_ptx_peek (lexer)) != WF_CHAR_LETTER)
        return error (lexer, "expected an instruction");
    }

  const char *start = lexer->next;
  char c;

  /* Blanks may stand between modifiers.  */
  do
    {
      lexer->next = skip_opcode (lexer->next);
      instruction->opcode = wf_ptx_between (start, lexer->next);
      c = wf_ptx_peek (lexer);
    }
  while (c == '.' && (lexer->next[-1] == ' ' || lexer->next[-1] == '\t'));

  if (c == ':' && !instruction->guard.length)
    {
      struct wf_ptx_span label = instruction->opcode;

      lexer->next++;
      statement->label = label;
      return WF_PTX_LABEL;
    }
  if (*start == '%')
    return error (lexer, "expected an instruction");

  start = lexer->next;
  if (c != ';' && !wf_ptx_skip_operands (lexer, false, &instruction->has_names))
    return WF_PTX_ERROR;
  instruction->operands = wf_ptx_between (start, lexer->next++);
  return WF_PTX_INSTRUCTION;
}

/* Parse one name of a declaration, whose type is in STATEMENT.  */

static enum wf_ptx_kind
parse_variable (struct wf_ptx_parser *parser, struct wf_ptx_lexer *lexer,
                struct wf_ptx_statement *statement)
{
  struct wf_ptx_variable *variable = &statement->variable;

  parser->in_list = false;
  if (!wf_ptx_parse_declarator (lexer, variable))
    return WF_PTX_ERROR;
  if (wf_ptx_accept (lexer, ';'))
    return WF_PTX_VARIABLE;
  if (!wf_ptx_accept (lexer, ','))
    return error (lexer, "a declaration has no semicolon");

  parser->in_list = true;
  parser->list = (struct wf_ptx_variable){
    .space = variable->space,
    .linkage = variable->linkage,
    .type = variable->type,
    .type_bytes = variable->type_bytes,
    .vector = variable->vector,
    .align = variable->align,
    .bytes = (uint64_t) variable->type_bytes * variable->vector,
  };
  return WF_PTX_VARIABLE;
}

static enum wf_ptx_kind
parse_function (struct wf_ptx_parser *parser, struct wf_ptx_lexer *lexer,
                struct wf_ptx_function *function)
{
  if (!wf_ptx_parse_function (lexer, function))
    return WF_PTX_ERROR;
  if (!function->has_body)
    return WF_PTX_FUNCTION;
  if (parser->depth > 0)
    {
      lexer->next--;
      return error (lexer, "the function before this one has no closing brace");
    }
  parser->depth = 1;
  return WF_PTX_FUNCTION;
}

static enum wf_ptx_kind
parse_version (struct wf_ptx_lexer *lexer, struct wf_ptx_statement *statement)
{
  uint32_t major, minor;

  if (!wf_ptx_take_count (lexer, &major) || !wf_ptx_accept (lexer, '.')
      || !wf_ptx_take_count (lexer, &minor) || major > 99 || minor > 9)
    return error (lexer, "expected a version, such as 6.0");
  statement->version = major * 10 + minor;
  return WF_PTX_VERSION;
}

/* A target is an architecture among options such as "debug".  If there is no
   architecture, the name is absent.  */

static enum wf_ptx_kind
parse_target (struct wf_ptx_lexer *lexer, struct wf_ptx_statement *statement)
{
  struct wf_ptx_span word;

  statement->target.name = (struct wf_ptx_span){ 0 };
  statement->target.number = 0;
  do
    {
      if (!wf_ptx_take_name (lexer, &word))
        return error (lexer, "expected a target, such as sm_80");
      if (strncmp (word.text, "sm_", 3) != 0
          && strncmp (word.text, "compute_", 8) != 0)
        continue;

      const char *digits = strchr (word.text, '_') + 1;
      size_t length = strspn (digits, "0123456789");

      if (length < 2 || length > 4)
        return error (lexer, "expected a target, such as sm_80");
      statement->target.name = word;
      statement->target.number = (uint32_t) strtoul (digits, NULL, 10);
    }
  while (wf_ptx_accept (lexer, ','));
  return WF_PTX_TARGET;
}

/* Parse ".file NUMBER [DIRECTORY] NAME [, TIME, SIZE]".  */

static enum wf_ptx_kind
parse_file (struct wf_ptx_lexer *lexer, struct wf_ptx_statement *statement)
{
  uint64_t unused;

  statement->file.name = (struct wf_ptx_span){ 0 };
  if (!wf_ptx_take_count (lexer, &statement->file.number))
    return WF_PTX_ERROR;
  if (wf_ptx_peek (lexer) != '"')
    return error (lexer, "expected the name of a file");
  for (int i = 0; i < 2 && wf_ptx_peek (lexer) == '"'; i++)
    {
      statement->file.directory = statement->file.name;
      if (!wf_ptx_take_string (lexer, &statement->file.name))
        return WF_PTX_ERROR;
    }
  while (wf_ptx_accept (lexer, ','))
    if (!wf_ptx_take_integer (lexer, &unused))
      return WF_PTX_ERROR;
  return WF_PTX_FILE;
}

/* Return whether P starts one of the words that GCC may add to a .loc.  */

static bool
is_location_option (const char *p)
{
  static const char *const options[]
      = { "view", "is_stmt",      "discriminator", "basic_block",
          "isa",  "prologue_end", "epilogue_begin" };
  struct wf_ptx_span word = wf_ptx_between (p, wf_ptx_skip_name (p));

  for (size_t i = 0; i < sizeof options / sizeof *options; i++)
    if (wf_ptx_span_is (word, options[i]))
      return true;
  return false;
}

/* Parse ".loc FILE LINE COLUMN", and pass over the options on its line.  */

static enum wf_ptx_kind
parse_location (struct wf_ptx_lexer *lexer, struct wf_ptx_statement *statement)
{
  if (!wf_ptx_take_count (lexer, &statement->location.file)
      || !wf_ptx_take_count (lexer, &statement->location.line))
    return WF_PTX_ERROR;

  const char *p = lexer->next;
  for (statement->location.column = 0;
       *p == ' ' || *p == '\t' || wf_ptx_class (*p) == WF_CHAR_DIGIT; p++)
    if (*p >= '0')
      statement->location.column
          = 10 * statement->location.column + (uint32_t) (*p - '0');
  lexer->next = p;

  /* After a comma come function_name and inlined_at.  */
  statement->location.inlined = *p == ',';
  if (*p == ','
      || (wf_ptx_class (*p) == WF_CHAR_LETTER && is_location_option (p)))
    wf_ptx_skip_line (lexer);
  return WF_PTX_LOCATION;
}

static enum wf_ptx_kind
parse_alias (struct wf_ptx_lexer *lexer, struct wf_ptx_statement *statement)
{
  if (wf_ptx_take_name (lexer, &statement->alias.name)
      && wf_ptx_accept (lexer, ',')
      && wf_ptx_take_name (lexer, &statement->alias.target)
      && wf_ptx_accept (lexer, ';'))
    return WF_PTX_ALIAS;
  return error (lexer, "expected '.alias NAME, NAME;'");
}

/* Move to the next of STOPS that is outside comments and strings, and return
   it; or to the end, and return 0.  STOPS must include '"' and '/'.  */

static char
skip_to (struct wf_ptx_lexer *lexer, const char *stops)
{
  struct wf_ptx_span string;

  for (;;)
    {
      const char *p = lexer->next += strcspn (lexer->next, stops);

      if (p >= lexer->end)
        return '\0';
      if (*p == '"')
        wf_ptx_take_string (lexer, &string);
      else if (*p == '/' && p[1] == '/')
        wf_ptx_skip_line (lexer);
      else if (*p == '/' && p[1] == '*')
        wf_ptx_peek (lexer);
      else if (*p == '/' || *p == '\0')
        lexer->next++;
      else
        return *p;
    }
}

/* Pass over the name of a section, and the debugging data in its braces.  */

static bool
skip_section (struct wf_ptx_lexer *lexer)
{
  wf_ptx_peek (lexer);
  lexer->next = wf_ptx_skip_dotted (lexer->next);
  if (wf_ptx_accept (lexer, '{'))
    return skip_to (lexer, "\"/}") && wf_ptx_accept (lexer, '}');
  return true;
}

/* Parse a directive that has no kind of its own.  */

static enum wf_ptx_kind
parse_other (struct wf_ptx_lexer *lexer, struct wf_ptx_span directive,
             struct wf_ptx_statement *statement)
{
  const char *start = lexer->next;
  uint32_t bits;

  statement->other.directive = directive;
  statement->other.unknown = false;
  if (wf_ptx_span_is (directive, "address_size"))
    {
      if (!wf_ptx_take_count (lexer, &bits) || (bits != 32 && bits != 64))
        return error (lexer, "expected 32 or 64");
    }
  else if (wf_ptx_span_is (directive, "section"))
    {
      if (!skip_section (lexer))
        return error (lexer, "expected '}'");
    }
  else if (wf_ptx_span_is (directive, "pragma")
           || wf_ptx_span_is (directive, "callprototype")
           || wf_ptx_span_is (directive, "calltargets")
           || wf_ptx_span_is (directive, "branchtargets"))
    {
      if (skip_to (lexer, "\"/;{}") != ';')
        return error (lexer, "expected ';'");
    }
  else if (directive.length == 0)
    {
      lexer->next = statement->start;
      return error (lexer, "expected a directive");
    }
  else
    {
      statement->other.unknown = true;
      skip_to (lexer, "\"/;{}\r\n");
    }
  statement->other.arguments = wf_ptx_between (start, lexer->next);
  lexer->next += *lexer->next == ';';
  return WF_PTX_OTHER;
}

static enum wf_ptx_kind
parse_directive (struct wf_ptx_parser *parser, struct wf_ptx_lexer *lexer,
                 struct wf_ptx_statement *statement)
{
  struct wf_ptx_span directive = wf_ptx_take_directive (lexer);
  enum wf_ptx_linkage linkage = WF_PTX_PRIVATE;
  enum wf_ptx_space space;

  if (wf_ptx_span_is (directive, "loc"))
    return parse_location (lexer, statement);

  while (!wf_ptx_find_space (directive, &space))
    {
      bool is_kernel = wf_ptx_span_is (directive, "entry");

      if (is_kernel || wf_ptx_span_is (directive, "func"))
        {
          statement->function = (struct wf_ptx_function){
            .linkage = linkage,
            .is_kernel = is_kernel,
          };
          return parse_function (parser, lexer, &statement->function);
        }
      if (wf_ptx_find_linkage (directive, &linkage)
          && wf_ptx_peek (lexer) == '.')
        directive = wf_ptx_take_directive (lexer);
      else if (linkage != WF_PTX_PRIVATE)
        return error (lexer, "expected a function or a variable");
      else if (wf_ptx_span_is (directive, "file"))
        return parse_file (lexer, statement);
      else if (wf_ptx_span_is (directive, "version"))
        return parser->depth == 0 ? parse_version (lexer, statement)
                                  : error (lexer, "the function before this "
                                                  "line has no closing brace");
      else if (wf_ptx_span_is (directive, "target"))
        return parse_target (lexer, statement);
      else if (wf_ptx_span_is (directive, "alias"))
        return parse_alias (lexer, statement);
      else
        return parse_other (lexer, directive, statement);
    }

  statement->variable
      = (struct wf_ptx_variable){ .space = space, .linkage = linkage };
  return wf_ptx_parse_type (lexer, &statement->variable)
             ? parse_variable (parser, lexer, statement)
             : WF_PTX_ERROR;
}

/* Parse a statement that starts with C, and is no directive or instruction.  */

static enum wf_ptx_kind
parse_rare_statement (struct wf_ptx_parser *parser, struct wf_ptx_lexer *lexer,
                      char c, struct wf_ptx_statement *statement)
{
  if (c == '\0')
    return parser->depth == 0 ? WF_PTX_END : WF_PTX_ERROR;
  if (c == '{' && parser->depth > 0)
    {
      lexer->next++;
      parser->depth++;
      return WF_PTX_OPEN_SCOPE;
    }
  if (c == '}' && parser->depth > 0)
    {
      lexer->next++;
      return --parser->depth > 0 ? WF_PTX_CLOSE_SCOPE : WF_PTX_END_FUNCTION;
    }

  /* These are an empty statement, a line marker from the C preprocessor, and
     the debugging data of old compilers.  */
  if (c == ';')
    lexer->next++;
  else if (c == '#' || strncmp (lexer->next, "@@", 2) == 0)
    wf_ptx_skip_line (lexer);
  else
    return error (lexer, parser->depth > 0 ? "expected an instruction"
                                           : "expected a directive");
  statement->other.directive = (struct wf_ptx_span){ statement->start, 0 };
  statement->other.arguments = wf_ptx_between (statement->start, lexer->next);
  statement->other.unknown = false;
  return WF_PTX_OTHER;
}

/* Move past the rest of the damaged statement at START: to a semicolon, or to
   the end of a block that opens in it.  Text that is not PTX at all is passed
   over a line at a time.  */

static void
recover (struct wf_ptx_parser *parser, struct wf_ptx_lexer *lexer,
         const char *start)
{
  size_t depth = 0;
  char c;

  if (parser->depth == 0 && lexer->next == start)
    {
      wf_ptx_skip_line (lexer);
      return;
    }
  while ((c = skip_to (lexer, "\"/;{}")))
    {
      if (c == '}' && depth == 0 && parser->depth > 0)
        return;
      lexer->next++;
      if (c == '{')
        depth++;
      else if (depth == 0 || (c == '}' && --depth == 0))
        return;
    }
  parser->depth = 0;
}

void
wf_ptx_start (struct wf_ptx_parser *parser, const char *text, size_t size)
{
  *parser = (struct wf_ptx_parser){ .next = text, .end = text + size };
}

void
wf_ptx_start_body (struct wf_ptx_parser *parser, const char *text, size_t size)
{
  wf_ptx_start (parser, text, size);
  parser->depth = 1;
}

bool
wf_ptx_skip_body (struct wf_ptx_parser *parser)
{
  struct wf_ptx_lexer lexer = { .next = parser->next, .end = parser->end };
  char c;

  for (; parser->depth && (c = skip_to (&lexer, "\"/{}")); lexer.next++)
    parser->depth += c == '{' ? 1 : -1u;
  parser->next = lexer.next;
  return parser->depth == 0;
}

enum wf_ptx_kind
wf_ptx_next (struct wf_ptx_parser *parser, struct wf_ptx_statement *statement)
{
  struct wf_ptx_lexer lexer = { .next = parser->next, .end = parser->end };
  char c = wf_ptx_peek (&lexer);
  enum wf_ptx_kind kind;

  statement->start = lexer.next;
  if (parser->in_list)
    {
      statement->variable = parser->list;
      kind = parse_variable (parser, &lexer, statement);
    }
  else if (c == '.')
    kind = parse_directive (parser, &lexer, statement);
  else if (parser->depth > 0
           && (wf_ptx_class (c) == WF_CHAR_LETTER || c == '%'
               || (c == '@' && lexer.next[1] != '@')))
    kind = parse_instruction (&lexer, statement);
  else
    kind = parse_rare_statement (parser, &lexer, c, statement);

  if (kind == WF_PTX_ERROR)
    {
      statement->error
          = lexer.next < lexer.end ? lexer.error : "the text is cut short";
      recover (parser, &lexer, statement->start);
    }
  parser->next = lexer.next;
  return statement->kind = kind;
}
