/* Scanning PTX for its kernels and variables.  This shares nothing with the
   readers or the plugin, so that it can catch their mistakes.  */

#include "simulator/ptx.h"

#include "simulator/hash.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* A token is a word, perhaps after a dot; a string; or one other byte.  At the
   end of the text its length is zero.  */

struct token
{
  const char *text;
  size_t length;
  bool attached; /* Nothing parts it from the word before, as in ld.global.  */
};

static bool
in_word (char c)
{
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')
         || (c >= '0' && c <= '9') || c == '_' || c == '$' || c == '%';
}

static const char *
skip_space (const char *p)
{
  for (;;)
    if (*p == ' ' || (*p >= '\t' && *p <= '\r'))
      p++;
    else if (p[0] == '/' && p[1] == '/')
      p = strchrnul (p, '\n');
    else if (p[0] == '/' && p[1] == '*')
      {
        for (p += 2; *p && !(p[0] == '*' && p[1] == '/');)
          p++;
        p += *p ? 2 : 0;
      }
    else
      return p;
}

static void
advance (struct token *token)
{
  const char *end = token->text + token->length;
  const char *p = skip_space (end);

  token->attached = p == end && token->length && in_word (end[-1]);
  token->text = p;
  if (*p == '"')
    {
      for (p++; *p && *p != '"' && *p != '\n'; p++)
        p += p[0] == '\\' && p[1];
      p += *p == '"';
    }
  else if (*p == '.' || in_word (*p))
    for (p++; in_word (*p);)
      p++;
  else
    p += *p != '\0';
  token->length = (size_t) (p - token->text);
}

static struct token
first_token (const char *text)
{
  struct token token = { .text = text };

  advance (&token);
  return token;
}

static bool
is (const struct token *token, const char *word)
{
  return *token->text == *word && token->length == strlen (word)
         && memcmp (token->text, word, token->length) == 0;
}

/* Step over TOKEN if it is WORD.  */

static bool
take (struct token *token, const char *word)
{
  bool found = is (token, word);

  if (found)
    advance (token);
  return found;
}

/* Step over a number and return it, or return zero if there is none.  */

static uint64_t
take_number (struct token *token)
{
  if (*token->text < '0' || *token->text > '9')
    return 0;

  uint64_t number = strtoull (token->text, NULL, 0);
  advance (token);
  return number;
}

/* Step over one to three sizes, and return their product.  */

static uint32_t
take_sizes (struct token *token, uint32_t sizes[3])
{
  sizes[0] = (uint32_t) take_number (token);
  for (int axis = 1; axis < 3; axis++)
    sizes[axis] = take (token, ",") ? (uint32_t) take_number (token) : 1;
  return sizes[0] * sizes[1] * sizes[2];
}

static void
skip_parentheses (struct token *token)
{
  if (take (token, "("))
    while (token->length && !take (token, ")"))
      advance (token);
}

static int
compare_symbols (const void *a, const void *b)
{
  return strcmp (((const struct wf_sim_symbol *) a)->name,
                 ((const struct wf_sim_symbol *) b)->name);
}

/* Add a copy of MODEL, called NAME, unless the name is taken: static
   variables of different texts may share one.  */

static CUresult
define (struct wf_sim_symbols *symbols, const struct token *name,
        const struct wf_sim_symbol *model)
{
  struct wf_sim_symbol *symbol = malloc (sizeof *symbol + name->length + 1);

  if (!symbol)
    return CUDA_ERROR_OUT_OF_MEMORY;
  *symbol = *model;
  symbol->name = memcpy (symbol + 1, name->text, name->length);
  symbol->name[name->length] = '\0';

  struct wf_sim_symbol **node
      = tsearch (symbol, &symbols->by_name, compare_symbols);
  if (node && *node == symbol)
    {
      symbol->next = symbols->list;
      symbols->list = symbol;
      return CUDA_SUCCESS;
    }
  free (symbol);
  return !node              ? CUDA_ERROR_OUT_OF_MEMORY
         : model->is_kernel ? CUDA_ERROR_INVALID_PTX
                            : CUDA_SUCCESS;
}

/* Step over the words that give a variable's type, and return its size.  */

static uint32_t
take_type (struct token *token)
{
  uint32_t bytes = 1;

  while (*token->text == '.')
    if (take (token, ".align"))
      take_number (token);
    else
      {
        /* A vector is .v2 or .v4, and any other type ends in its bits.  */
        uint32_t number = token->length > 2
                              ? (uint32_t) strtoul (token->text + 2, NULL, 10)
                              : 0;

        if (number)
          bytes *= token->text[1] == 'v' ? number : number / 8;
        advance (token);
        skip_parentheses (token);
      }
  return bytes;
}

/* Step over an initializer and return how many elements it has.  Store them
   as those of VARIABLE at BYTES, unless that is null.  */

static uint64_t
take_elements (struct token *token, const struct wf_sim_symbol *variable,
               char *bytes)
{
  size_t width = variable->element_bytes;
  uint64_t count = 0;
  int depth = 0;

  for (bool fresh = true;
       token->length && !is (token, ";") && !(depth == 0 && is (token, ","));
       advance (token))
    if (is (token, "{") || is (token, "}") || is (token, ","))
      {
        depth += is (token, "{") - is (token, "}");
        fresh = true;
      }
    else if (fresh)
      {
        char *end;
        uint64_t value = strtoull (token->text, &end, 0);

        if (end == token->text)
          value = 1;
        if (bytes && width <= sizeof value
            && (count + 1) * width <= variable->bytes)
          memcpy (bytes + count * width, &value, width);
        count++;
        fresh = false;
      }
  return count;
}

/* Step over a declaration from just after its space.  Add the size of each
   variable to *TOTAL if that is not null, and otherwise define it.  */

static CUresult
take_variables (struct token *token, struct wf_sim_symbols *symbols,
                uint64_t *total)
{
  uint32_t element_bytes = take_type (token);
  CUresult result = CUDA_SUCCESS;

  do
    {
      struct wf_sim_symbol variable
          = { .bytes = element_bytes, .element_bytes = element_bytes };
      struct token name = *token;

      for (advance (token); take (token, "["); take (token, "]"))
        variable.bytes *= take_number (token);
      if (take (token, "="))
        {
          variable.initializer = token->text;
          uint64_t count = take_elements (token, &variable, NULL);
          if (variable.bytes == 0)
            variable.bytes = count * element_bytes;
        }
      if (total)
        *total += variable.bytes;
      else
        result = define (symbols, &name, &variable);
    }
  while (result == CUDA_SUCCESS && take (token, ","));
  return result;
}

/* Step over a body in braces, adding the shared memory that it declares to
 *SHARED.  Return false if it has no end.  */

static bool
take_body (struct token *token, uint64_t *shared)
{
  int depth = 0;

  do
    if (token->length == 0)
      return false;
    else if (!token->attached && take (token, ".shared"))
      take_variables (token, NULL, shared);
    else
      {
        depth += is (token, "{") - is (token, "}");
        advance (token);
      }
  while (depth > 0);
  return true;
}

/* Step over a kernel from its name on, and define it if it has a body.  */

static CUresult
take_kernel (struct token *token, struct wf_sim_symbols *symbols)
{
  struct wf_sim_symbol kernel = { .is_kernel = true };
  struct token name = *token;
  uint32_t sizes[3];

  advance (token);
  skip_parentheses (token);
  while (!is (token, "{"))
    if (take (token, ".maxntid"))
      kernel.max_threads = take_sizes (token, sizes);
    else if (take (token, ".reqntid"))
      kernel.max_threads = take_sizes (token, kernel.required);
    else if (take (token, ".maxnreg"))
      kernel.max_registers = (uint32_t) take_number (token);
    else if (token->length == 0)
      return CUDA_ERROR_INVALID_PTX;
    else if (take (token, ";"))
      /* A declaration cannot carry a directive.  */
      return kernel.max_threads || kernel.max_registers ? CUDA_ERROR_INVALID_PTX
                                                        : CUDA_SUCCESS;
    else
      advance (token);
  return take_body (token, &kernel.bytes) ? define (symbols, &name, &kernel)
                                          : CUDA_ERROR_INVALID_PTX;
}

/* Return whether the function NAME stands for a reverse offload.  GCC lists
   those among its kernels, and a driver gives handles to them.  */

static bool
is_reverse_stub (const struct token *name)
{
  return memmem (name->text, name->length, "$nohost$", strlen ("$nohost$"));
}

CUresult
wf_sim_scan_ptx (const char *text, struct wf_sim_symbols *symbols)
{
  struct token token = first_token (text);
  CUresult result
      = is (&token, ".version") ? CUDA_SUCCESS : CUDA_ERROR_INVALID_PTX;

  while (result == CUDA_SUCCESS && token.length)
    if (take (&token, ".extern"))
      while (token.length && !take (&token, ";"))
        advance (&token);
    else if (take (&token, ".entry")
             || (take (&token, ".func") && is_reverse_stub (&token)))
      result = take_kernel (&token, symbols);
    else if (take (&token, ".global") || take (&token, ".const"))
      result = take_variables (&token, symbols, NULL);
    else if (take (&token, ".shared"))
      result = take_variables (&token, symbols, &symbols->shared_bytes);
    else if (is (&token, "("))
      skip_parentheses (&token);
    else if (!is (&token, "{"))
      advance (&token);
    else if (!take_body (&token, &symbols->shared_bytes))
      result = CUDA_ERROR_INVALID_PTX;
  return result;
}

struct wf_sim_symbol *
wf_sim_find_symbol (const struct wf_sim_symbols *symbols, const char *name)
{
  struct wf_sim_symbol key = { .name = (char *) name };
  struct wf_sim_symbol **node
      = tfind (&key, &symbols->by_name, compare_symbols);

  return node ? *node : NULL;
}

void
wf_sim_free_symbols (struct wf_sim_symbols *symbols)
{
  tdestroy (symbols->by_name, free);
}

void
wf_sim_initialize (const struct wf_sim_symbol *variable, char *bytes)
{
  if (!variable->initializer)
    return;

  struct token token = first_token (variable->initializer);
  take_elements (&token, variable, bytes);
}

uint64_t
wf_sim_hash_code (uint64_t hash, const char *text)
{
  uint32_t sizes[3];

  for (struct token token = first_token (text); token.length;)
    if (take (&token, ".maxntid") || take (&token, ".maxnreg"))
      take_sizes (&token, sizes);
    else
      {
        hash = wf_sim_hash (hash, token.text, token.length);
        advance (&token);
      }
  return hash;
}
