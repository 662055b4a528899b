/* The declarations of variables, parameters and functions.  */

#include "ptx/syntax.h"

bool
wf_ptx_find_space (struct wf_ptx_span directive, enum wf_ptx_space *space)
{
  if (wf_ptx_span_is (directive, "reg"))
    *space = WF_PTX_REG;
  else if (wf_ptx_span_is (directive, "param"))
    *space = WF_PTX_PARAM;
  else if (wf_ptx_span_is (directive, "local"))
    *space = WF_PTX_LOCAL;
  else if (wf_ptx_span_is (directive, "shared"))
    *space = WF_PTX_SHARED;
  else if (wf_ptx_span_is (directive, "const"))
    *space = WF_PTX_CONST;
  else if (wf_ptx_span_is (directive, "global")
           || wf_ptx_span_is (directive, "tex"))
    *space = WF_PTX_GLOBAL;
  else
    return false;
  return true;
}

bool
wf_ptx_find_linkage (struct wf_ptx_span directive, enum wf_ptx_linkage *linkage)
{
  if (wf_ptx_span_is (directive, "visible"))
    *linkage = WF_PTX_VISIBLE;
  else if (wf_ptx_span_is (directive, "extern"))
    *linkage = WF_PTX_EXTERN;
  else if (wf_ptx_span_is (directive, "weak")
           || wf_ptx_span_is (directive, "common"))
    *linkage = WF_PTX_WEAK;
  else
    return false;
  return true;
}

/* Return the size of the type WORD, or 0 if it is no type.  */

static uint32_t
type_bytes (struct wf_ptx_span word)
{
  static const struct
  {
    const char *name;
    uint32_t bytes;
  } others[] = {
    { "pred", 1 },   { "b128", 16 },   { "f16x2", 4 },
    { "bf16", 2 },   { "bf16x2", 4 },  { "tf32", 4 },
    { "texref", 8 }, { "surfref", 8 }, { "samplerref", 8 },
  };
  char c = *word.text;

  if (c == 'u' || c == 'b' || c == 'f' || c == 's')
    {
      struct wf_ptx_span bits = { word.text + 1, word.length - 1 };

      if (wf_ptx_span_is (bits, "64"))
        return 8;
      if (wf_ptx_span_is (bits, "32"))
        return 4;
      if (wf_ptx_span_is (bits, "16"))
        return 2;
      if (wf_ptx_span_is (bits, "8"))
        return 1;
    }
  for (size_t i = 0; i < sizeof others / sizeof *others; i++)
    if (*others[i].name == c && wf_ptx_span_is (word, others[i].name))
      return others[i].bytes;
  return 0;
}

/* Pass over the parentheses of an .attribute, which may nest.  */

static bool
skip_attribute (struct wf_ptx_lexer *lexer)
{
  if (!wf_ptx_accept (lexer, '('))
    return wf_ptx_fail (lexer, "expected '('");
  for (size_t depth = 1; depth > 0; lexer->next++)
    {
      char c = wf_ptx_peek (lexer);

      if (c == '\0' || c == ';')
        return wf_ptx_fail (lexer, "expected ')'");
      depth += c == '(';
      depth -= c == ')';
    }
  return true;
}

bool
wf_ptx_parse_type (struct wf_ptx_lexer *lexer, struct wf_ptx_variable *variable)
{
  bool is_pointer = false;
  enum wf_ptx_space pointed_to;
  uint64_t align = 0, number;

  /* Before version 2.2, constants were in numbered banks.  */
  if (*lexer->next == '[' && variable->space == WF_PTX_CONST)
    {
      lexer->next++;
      if (!wf_ptx_take_integer (lexer, &number) || !wf_ptx_accept (lexer, ']'))
        return wf_ptx_fail (lexer, "expected the number of a bank");
    }

  variable->vector = 1;
  while (wf_ptx_peek (lexer) == '.')
    {
      struct wf_ptx_span word = wf_ptx_take_directive (lexer);
      uint32_t bytes = type_bytes (word);

      if (bytes && !variable->type_bytes)
        {
          variable->type = word;
          variable->type_bytes = bytes;
        }
      else if (wf_ptx_span_is (word, "align"))
        {
          if (!wf_ptx_take_integer (lexer, &number))
            return false;
          if (number == 0 || (number & (number - 1)))
            return wf_ptx_fail (lexer, "an alignment is not a power of two");

          /* After .ptr, it is the alignment of what is pointed to.  */
          align = is_pointer ? align : number;
        }
      else if (wf_ptx_span_is (word, "v2") || wf_ptx_span_is (word, "v4")
               || wf_ptx_span_is (word, "v8"))
        variable->vector = (uint32_t) (word.text[1] - '0');
      else if (wf_ptx_span_is (word, "ptr"))
        is_pointer = true;
      else if (wf_ptx_span_is (word, "attribute"))
        {
          if (!skip_attribute (lexer))
            return false;
        }
      else if (!is_pointer || !wf_ptx_find_space (word, &pointed_to))
        return wf_ptx_fail (lexer, "a declaration has an unknown type");
    }

  variable->bytes = (uint64_t) variable->type_bytes * variable->vector;
  variable->align = align ? align : variable->bytes;
  return variable->type_bytes
         || wf_ptx_fail (lexer, "a declaration has no type");
}

/* Return how many items the outer braces of INITIALIZER hold.  */

static uint64_t
count_rows (struct wf_ptx_span initializer)
{
  struct wf_ptx_lexer lexer = { .next = initializer.text,
                                .end = initializer.text + initializer.length };
  uint64_t rows = 1;
  size_t depth = 0;

  for (char c; (c = wf_ptx_peek (&lexer)); lexer.next++)
    {
      depth += c == '{';
      depth -= c == '}';
      rows += c == ',' && depth == 1;
    }
  return rows;
}

static bool
multiply_size (struct wf_ptx_lexer *lexer, struct wf_ptx_variable *variable,
               uint64_t count)
{
  return !__builtin_mul_overflow (variable->bytes, count, &variable->bytes)
         || wf_ptx_fail (lexer, "the size of an array does not fit in 64 bits");
}

static bool
parse_dimension (struct wf_ptx_lexer *lexer, struct wf_ptx_variable *variable)
{
  uint64_t count;

  if (wf_ptx_accept (lexer, ']'))
    return variable->unsized = true;
  if (!wf_ptx_parse_integer (lexer, &count) || !wf_ptx_accept (lexer, ']'))
    return wf_ptx_fail (lexer, "the size of an array is not a number");
  return multiply_size (lexer, variable, count);
}

static bool
parse_initializer (struct wf_ptx_lexer *lexer, struct wf_ptx_variable *variable)
{
  wf_ptx_peek (lexer);

  const char *start = lexer->next;
  if (!wf_ptx_skip_operands (lexer, true, &variable->has_names))
    return false;
  variable->initializer = wf_ptx_between (start, lexer->next);
  if (!variable->unsized)
    return true;
  variable->unsized = false;
  return multiply_size (lexer, variable, count_rows (variable->initializer));
}

bool
wf_ptx_parse_declarator (struct wf_ptx_lexer *lexer,
                         struct wf_ptx_variable *variable)
{
  if (!wf_ptx_take_name (lexer, &variable->name))
    return false;
  if (*lexer->next == ';' || *lexer->next == ',')
    return true;

  if (wf_ptx_accept (lexer, '<')
      && !(wf_ptx_take_count (lexer, &variable->range)
           && wf_ptx_accept (lexer, '>')))
    return wf_ptx_fail (lexer, "a range of names is malformed");
  while (wf_ptx_accept (lexer, '['))
    if (!parse_dimension (lexer, variable))
      return false;
  if (wf_ptx_accept (lexer, '=') && !parse_initializer (lexer, variable))
    return false;
  if (variable->unsized)
    variable->bytes = 0;
  return true;
}

static bool
parse_parameter (struct wf_ptx_lexer *lexer, struct wf_ptx_variable *parameter)
{
  *parameter = (struct wf_ptx_variable){ 0 };
  if (wf_ptx_peek (lexer) != '.'
      || !wf_ptx_find_space (wf_ptx_take_directive (lexer), &parameter->space)
      || (parameter->space != WF_PTX_PARAM && parameter->space != WF_PTX_REG))
    return wf_ptx_fail (lexer, "expected a parameter");
  return wf_ptx_parse_type (lexer, parameter)
         && wf_ptx_parse_declarator (lexer, parameter);
}

int
wf_ptx_next_parameter (struct wf_ptx_span *rest,
                       struct wf_ptx_variable *parameter)
{
  if (rest->length == 0)
    return 0;

  struct wf_ptx_lexer lexer
      = { .next = rest->text, .end = rest->text + rest->length };

  if (!wf_ptx_peek (&lexer))
    return 0;
  if (!parse_parameter (&lexer, parameter)
      || (wf_ptx_peek (&lexer) && !wf_ptx_accept (&lexer, ','))
      || lexer.next > lexer.end)
    return -1;
  *rest = wf_ptx_between (lexer.next, lexer.end);
  return 1;
}

/* If a list of parameters is next, check it and store its inside in *LIST.  */

static bool
parse_parameter_list (struct wf_ptx_lexer *lexer, struct wf_ptx_span *list)
{
  struct wf_ptx_variable parameter;

  if (!wf_ptx_accept (lexer, '(') || wf_ptx_accept (lexer, ')'))
    return true;

  const char *start = lexer->next;
  do
    if (!parse_parameter (lexer, &parameter))
      return false;
  while (wf_ptx_accept (lexer, ','));
  *list = wf_ptx_between (start, lexer->next);
  return wf_ptx_accept (lexer, ')') || wf_ptx_fail (lexer, "expected ')'");
}

static bool
parse_shape (struct wf_ptx_lexer *lexer, uint32_t shape[3])
{
  size_t count = 0;

  shape[1] = shape[2] = 1;
  do
    if (!wf_ptx_take_count (lexer, &shape[count]))
      return false;
    else if (shape[count++] == 0)
      return wf_ptx_fail (lexer, "a block or cluster has a size of 0");
  while (count < 3 && wf_ptx_accept (lexer, ','));
  return true;
}

/* Parse what follows DIRECTIVE, which stands between the parameters of FUNCTION
   and its body.  */

static bool
parse_function_directive (struct wf_ptx_lexer *lexer,
                          struct wf_ptx_span directive,
                          struct wf_ptx_function *function)
{
  struct wf_ptx_span string;

  if (wf_ptx_span_is (directive, "maxntid"))
    return parse_shape (lexer, function->max_threads);
  if (wf_ptx_span_is (directive, "reqntid"))
    return parse_shape (lexer, function->required_threads);
  if (wf_ptx_span_is (directive, "reqnctapercluster"))
    return parse_shape (lexer, function->required_cluster);
  if (wf_ptx_span_is (directive, "maxnreg"))
    return wf_ptx_take_count (lexer, &function->max_registers);
  if (wf_ptx_span_is (directive, "minnctapersm"))
    return wf_ptx_take_count (lexer, &function->min_blocks);
  if (wf_ptx_span_is (directive, "maxclusterrank"))
    return wf_ptx_take_count (lexer, &function->max_cluster_blocks);
  function->explicit_cluster |= wf_ptx_span_is (directive, "explicitcluster");
  function->blocks_are_clusters
      |= wf_ptx_span_is (directive, "blocksareclusters");

  /* Any other has a list of numbers or strings, if it has anything.  */
  for (;;)
    if (wf_ptx_at_digit (lexer))
      lexer->next = wf_ptx_skip_name (lexer->next);
    else if (wf_ptx_peek (lexer) == '"')
      {
        if (!wf_ptx_take_string (lexer, &string))
          return false;
      }
    else if (!wf_ptx_accept (lexer, ','))
      return !wf_ptx_span_is (directive, "pragma") || wf_ptx_accept (lexer, ';')
             || wf_ptx_fail (lexer, "expected ';'");
}

/* Return whether DIRECTIVE can only start a new statement.  */

static bool
starts_statement (struct wf_ptx_span directive)
{
  static const char *const words[]
      = { "entry", "func", "alias", "file", "section", "version", "target" };
  enum wf_ptx_linkage linkage;
  enum wf_ptx_space space;

  for (size_t i = 0; i < sizeof words / sizeof *words; i++)
    if (wf_ptx_span_is (directive, words[i]))
      return true;
  return wf_ptx_find_linkage (directive, &linkage)
         || wf_ptx_find_space (directive, &space);
}

bool
wf_ptx_parse_function (struct wf_ptx_lexer *lexer,
                       struct wf_ptx_function *function)
{
  if (wf_ptx_peek (lexer) == '.'
      && !(wf_ptx_span_is (wf_ptx_take_directive (lexer), "attribute")
           && skip_attribute (lexer)))
    return wf_ptx_fail (lexer, "a function has no name");
  if (!parse_parameter_list (lexer, &function->results))
    return false;
  if (!wf_ptx_take_name (lexer, &function->name))
    return wf_ptx_fail (lexer, "a function has no name");
  if (!parse_parameter_list (lexer, &function->parameters))
    return false;

  while (wf_ptx_peek (lexer) == '.')
    {
      const char *dot = lexer->next;
      struct wf_ptx_span directive = wf_ptx_take_directive (lexer);

      /* Old compilers wrote no semicolon after a prototype.  */
      if (starts_statement (directive))
        {
          lexer->next = dot;
          return true;
        }
      if (!parse_function_directive (lexer, directive, function))
        return false;
    }
  function->has_body = wf_ptx_accept (lexer, '{');
  return function->has_body || wf_ptx_accept (lexer, ';')
         || wf_ptx_fail (lexer, "expected '{' or ';'");
}
