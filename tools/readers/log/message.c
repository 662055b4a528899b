/* Parsing the messages in which ptxas, nvlink and cuobjdump report what a
   kernel uses.  */

#include "readers/log/message.h"

#include <string.h>

#include "readers/log/errors.h"
#include "readers/log/nsight.h"
#include "readers/log/words.h"

#define FIGURE(member) offsetof (struct wf_record, member)

/* Like wf_match, but a text that ends first leaves MESSAGE unfinished.  */

static bool
expect (const char **text, const char *words, struct wf_message *message)
{
  enum wf_match result = wf_match (text, words);

  message->unfinished |= result == WF_CUT;
  return result == WF_MATCHES;
}

/* Read a number, or a sum such as 2068+16.  One that does not fit 32 bits
   becomes WF_UNSTATED.  */

static bool
parse_number (const char **text, uint32_t *value)
{
  const char *p = wf_skip_spaces (*text);
  uint64_t sum = 0;

  if (!wf_is_digit (*p))
    return false;
  do
    {
      uint64_t term = 0;

      for (p = wf_skip_spaces (p); wf_is_digit (*p); p++)
        if (term < WF_UNSTATED)
          term = term * 10 + (uint64_t) (*p - '0');
      sum += term;
    }
  while (wf_match (&p, "+") == WF_MATCHES);
  *value = sum < WF_UNSTATED ? (uint32_t) sum : WF_UNSTATED;
  *text = p;
  return true;
}

/* Return the quotation mark that ends the name at TEXT, or null.  It is the
   first that nothing but the rest of a message follows, since a name that has
   been through c++filt may hold any character.  */

static const char *
closing_quote (const char *text)
{
  for (const char *p = text; *p; p++)
    {
      if (wf_is_name_char (*p))
        continue;

      size_t length = wf_quote_length (p);
      bool inside_character = p > text && (*p & 0xc0) == 0x80 && p[-1] & 0x80;
      if (length == 0 || inside_character)
        continue;

      const char *rest = wf_skip_spaces (p + length);
      if (*rest == ':' || wf_match (&rest, "for") != WF_DIFFERS)
        return p;
    }
  return NULL;
}

/* Read the name at TEXT, quoted or not, and return what follows it.  */

static const char *
parse_name (const char *text, struct wf_message *message)
{
  text = wf_skip_spaces (text);

  size_t opening = wf_quote_length (text);
  const char *name = text + opening;
  const char *end = opening ? closing_quote (name) : strchrnul (name, ' ');

  if (!end || end == name)
    {
      message->unfinished = true;
      return "";
    }
  message->name = name;
  message->name_length = (size_t) (end - name);
  return end + wf_quote_length (end);
}

/* Read "for 'sm_80'" or "(target: sm_80)", of which WORDS is the start.  */

static void
parse_target (const char *text, const char *words, struct wf_message *message)
{
  if (*wf_skip_spaces (text) == '\0' || !expect (&text, words, message))
    return;
  text = wf_skip_spaces (text);

  struct wf_record target = message->figures;
  size_t opening = wf_quote_length (text);
  const char *end
      = wf_parse_arch (text + opening, &target.arch, &target.arch_suffix);

  /* Without the closing mark, sm_12 may be the start of sm_120.  */
  if (end && (*end || (!opening && *words != '(')))
    message->figures = target;
  else
    message->unfinished = true;
}

struct field
{
  const char *words;
  size_t offset; /* Of its figure; 0 if it has none.  */
};

/* What may follow a number in a list of resources, and what may follow "bytes"
   there.  Constant memory comes after shared memory.  */

static const struct field counts[] = {
  { "registers", FIGURE (registers) },
  { "barriers", FIGURE (barriers) },
  { "stack", FIGURE (stack) },
  { NULL, 0 },
};

static const struct field sizes[] = {
  { "cmem[", 0 },
  { "smem", FIGURE (static_shared) },
  { "stackframe", FIGURE (stack) },
  { "spillstores", FIGURE (spill_stores) },
  { "spillloads", FIGURE (spill_loads) },
  { "cumulativestacksize", FIGURE (stack) },
  { "lmem", FIGURE (local) },
  { NULL, 0 },
};

static void
set_figure (struct wf_message *message, size_t offset, uint32_t value)
{
  if (offset != 0)
    memcpy ((char *) &message->figures + offset, &value, sizeof value);
}

/* Read one item of a list, and return how far that got.  */

static const char *
parse_field (const char *text, struct wf_message *message)
{
  uint32_t value;

  text = wf_skip_spaces (text);
  if (*text == 'u')
    expect (&text, "used", message);
  if (!parse_number (&text, &value))
    {
      message->unfinished |= *wf_skip_spaces (text) == '\0';
      message->unknown_item |= !message->past_shared;
      return text;
    }

  const struct field *field = expect (&text, "bytes", message) ? sizes : counts;
  for (text = wf_skip_spaces (text); field->words; field++)
    if ((*text == *field->words || *text == '\0')
        && expect (&text, field->words, message))
      {
        set_figure (message, field->offset, value);
        message->states_shared |= field->offset == FIGURE (static_shared);
        message->past_shared |= message->states_shared || field->offset == 0;
        return text;
      }
  message->unknown_item |= !message->past_shared;
  return text;
}

/* Read a list of resources.  Items that we do not know are passed over.  */

static void
parse_fields (const char *text, struct wf_message *message)
{
  for (;; text++)
    {
      text = parse_field (text, message);
      while (*text && *text != ',' && *text != '(')
        text++;
      if (*text == '(')
        parse_target (text, "(target:", message);
      if (*text == '\0')
        return;
    }
}

/* Read what follows "REG:" in a line of cuobjdump.  */

static void
parse_dump (const char *text, struct wf_message *message)
{
  static const struct field labels[] = {
    { "STACK:", FIGURE (stack) },
    { "SHARED:", FIGURE (static_shared) },
    { "LOCAL:", FIGURE (local) },
  };
  uint32_t value;

  parse_number (&text, &message->figures.registers);
  for (size_t i = 0; i < sizeof labels / sizeof *labels; i++)
    {
      const char *p = strstr (text, labels[i].words);

      if (p && wf_match (&p, labels[i].words) == WF_MATCHES
          && parse_number (&p, &value) && *p)
        set_figure (message, labels[i].offset, value);
    }
  message->figures.stack_unbounded = strstr (text, "STACK:UNKNOWN");

  /* Bank 0 holds the parameters, so device functions have none.  */
  if (strstr (text, "CONSTANT[0]"))
    message->kind = WF_MESSAGE_DUMP_KERNEL;
  else if (strstr (text, "TEXTURE:"))
    message->kind = WF_MESSAGE_NONE;
  else
    message->unfinished = true;
}

/* Take the whole of TEXT, but for TRIM bytes at its end, as the name.  */

static void
take_name (const char *text, size_t trim, struct wf_message *message)
{
  text = wf_skip_spaces (text);

  size_t length = strlen (text);
  if (length > trim)
    {
      message->name = text;
      message->name_length = length - trim;
    }
  else
    message->unfinished = true;
}

static void
parse_function (const char *text, struct wf_message *message)
{
  if (expect (&text, "propertiesfor", message))
    {
      if (wf_quote_length (wf_skip_spaces (text)))
        {
          message->kind = WF_MESSAGE_LINKED;
          text = parse_name (text, message);
          wf_match (&text, ":");
          parse_target (text, "(target:", message);
        }
      else
        {
          message->kind = WF_MESSAGE_PROPERTIES;
          take_name (text, 0, message);
        }
    }
  else if (*text && text[strlen (text) - 1] == ':')
    {
      message->kind = WF_MESSAGE_DUMP_FUNCTION;
      take_name (text, 1, message);
    }
  else
    message->unfinished |= !strchr (wf_skip_spaces (text), ' ');
}

static void
parse_used (const char *text, enum wf_message_kind kind,
            struct wf_message *message)
{
  const char *p = text;
  uint32_t value;

  if (!parse_number (&p, &value))
    message->unfinished = *wf_skip_spaces (p) == '\0';
  else if (expect (&p, "registers", message))
    {
      message->kind = kind;
      parse_fields (text, message);
    }
}

/* Read what follows "Stack size for entry function".  */

static void
parse_stack_warning (const char *text, struct wf_message *message)
{
  if (wf_take_quoted (&text, &message->name, &message->name_length)
      == WF_MATCHES)
    message->kind = WF_MESSAGE_UNBOUNDED;
  else
    message->unfinished = true;
}

void
wf_start_message (struct wf_message *message)
{
  /* Clearing the whole message first is measurably slower.  */
  message->kind = WF_MESSAGE_FRAGMENT;
  message->name = NULL;
  message->name_length = message->label_length = 0;
  message->figures = wf_blank_record (WF_IMAGE_LOG, WF_BY_PTXAS);
  message->unfinished = message->unknown_item = false;
  message->states_shared = message->past_shared = false;
  message->tool = WF_TOOL_OTHER;
}

bool
wf_parse_message (const char *text, struct wf_message *message)
{
  text = wf_skip_spaces (text);
  wf_start_message (message);

  /* Most functions have this frame, and comparing is quicker than parsing.  */
  if (*text == '0'
      && strcmp (
             text,
             "0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads")
             == 0)
    {
      struct wf_record *figures = &message->figures;

      figures->stack = figures->spill_stores = figures->spill_loads = 0;
      message->kind = WF_MESSAGE_FRAME;
    }
  else if (wf_is_digit (*text))
    {
      parse_fields (text, message);
      if (message->figures.stack != WF_UNSTATED)
        message->kind = WF_MESSAGE_FRAME;
    }
  else if (expect (&text, "Compilingentryfunction", message))
    {
      message->kind = WF_MESSAGE_COMPILING;
      parse_target (parse_name (text, message), "for", message);
    }
  else if (expect (&text, "Function", message))
    parse_function (text, message);
  else if (expect (&text, "Used", message))
    parse_used (text, WF_MESSAGE_USED, message);
  else if (expect (&text, "used", message))
    parse_used (text, WF_MESSAGE_LINKED_USED, message);
  else if (expect (&text, "Stacksizeforentryfunction", message))
    parse_stack_warning (text, message);
  else if (wf_match (&text, "REG:") == WF_MATCHES)
    parse_dump (text, message);
  else if (wf_match (&text, "Resourceusage:") == WF_MATCHES)
    message->kind = WF_MESSAGE_DUMP_START;

  if (message->kind == WF_MESSAGE_FRAGMENT && !message->unfinished)
    message->kind = WF_MESSAGE_NONE;
  return message->kind != WF_MESSAGE_NONE;
}

bool
wf_parse_cubin_line (const char *line, struct wf_message *message)
{
  static const struct field labels[] = {
    { "reg=", FIGURE (registers) },
    { "smem=", FIGURE (static_shared) },
    { "lmem=", FIGURE (local) },
    { "bar=", FIGURE (barriers) },
  };
  uint32_t value;

  wf_start_message (message);
  if (wf_match (&line, "name=") == WF_MATCHES)
    {
      message->kind = WF_MESSAGE_CUBIN_NAME;
      take_name (line, 0, message);
      return true;
    }
  for (size_t i = 0; i < sizeof labels / sizeof *labels; i++)
    if (wf_match (&line, labels[i].words) == WF_MATCHES
        && parse_number (&line, &value))
      {
        message->kind = WF_MESSAGE_CUBIN_FIGURE;
        set_figure (message, labels[i].offset, value);
        return true;
      }
  message->kind = wf_match (&line, "code{") == WF_MATCHES
                      ? WF_MESSAGE_CUBIN_CODE
                      : WF_MESSAGE_CUBIN_BLOCK;
  return message->kind == WF_MESSAGE_CUBIN_CODE || strchr (line, '{');
}

void
wf_extend_message (const char *text, struct wf_message *message)
{
  if (message->kind == WF_MESSAGE_ERROR)
    message->unfinished = wf_error_is_cut (text + message->label_length);
  else if (message->kind != WF_MESSAGE_NSIGHT_HEADING
           && message->kind != WF_MESSAGE_NSIGHT_METRIC)
    wf_parse_message (text, message);
}

bool
wf_continues_message (const struct wf_message *message, const char *text,
                      const char *next)
{
  switch (message->kind)
    {
    case WF_MESSAGE_COMPILING:
    case WF_MESSAGE_LINKED:
      if (!message->name)
        {
          /* Prose with an apostrophe in it must not end a name.  */
          if (closing_quote (next) == next)
            return true;
          for (next += wf_quote_length (next); wf_is_name_char (*next);)
            next++;
          return *next == '\0' || closing_quote (next) == next;
        }
      if (message->unfinished || message->figures.arch != WF_UNSTATED)
        return message->unfinished;
      if (message->kind == WF_MESSAGE_LINKED)
        return *next == ':' || *next == '(';
      return wf_match (&next, "for") == WF_MATCHES
             && (*next == '\0' || wf_quote_length (wf_skip_spaces (next)));

    case WF_MESSAGE_LINKED_USED:
    case WF_MESSAGE_USED:
    case WF_MESSAGE_FRAME:
      return message->unfinished || *next == ',';

    case WF_MESSAGE_ERROR:
      return message->unfinished
             || (wf_is_digit (text[strlen (text) - 1])
                 && next[strspn (next, "0123456789")] == '\0');

    case WF_MESSAGE_NSIGHT_HEADING:
    case WF_MESSAGE_NSIGHT_METRIC:
      return wf_continues_nsight_line (message->kind, text, next);

    default:
      return message->unfinished;
    }
}
