/* Recognizing the errors of compilers and linkers, and taking the names and
   sizes out of those that we can explain.  A log may also hold what a program
   printed, such as "max error: 1e-9", so an error needs the name of a tool or a
   place in the source in front of it.  */

#include "readers/log/errors.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"
#include "readers/log/words.h"

enum
{
  MAX_ERRORS = 20,
  MAX_TEXT = 2000,

  /* A label is no longer than this, which keeps the time linear.  */
  MAX_LABEL = 1000
};

/* Return the start of the word that ends at END.  */

static const char *
word_before (const char *line, const char *end)
{
  while (end > line && end[-1] != ' ' && end[-1] != '"')
    end--;
  return end;
}

/* Return the start of the first of the COUNT WORDS that ends at END, or
   null.  */

static const char *
find_ending (const char *line, const char *end, const char *const *words,
             size_t count)
{
  const char *start = NULL;

  for (size_t i = 0; !start && i < count; i++)
    start = wf_ending (line, end, words[i]);
  return start;
}

/* Return END less a code in front of it, such as " C2065" or " #20-D".  */

static const char *
trim_code (const char *line, const char *end)
{
  const char *code = word_before (line, end);
  size_t length = strspn (code, "#-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");

  return code + length == end && !wf_is_digit (*code)
             ? wf_trim_spaces (line, code)
             : end;
}

/* Return where "error", "fatal error" or the like starts, if the text ends with
   that at END; or else null.  */

static const char *
find_severity (const char *line, const char *end)
{
  static const char *const severities[] = {
    "internal compiler error",
    "catastrophic error",
    "fatal error",
    "Fatal Error",
    "error",
    "Error",
    "fatal",
    "sorry, unimplemented",
  };

  return find_ending (line, end, severities, WF_COUNT (severities));
}

/* Likewise for a label that only a compiler prints, so that it needs nothing in
   front of it.  */

static const char *
find_whole_label (const char *line, const char *end)
{
  static const char *const labels[] = {
    "Catastrophic error",
    "Command-line error",
    "Command line error",
    "LLVM ERROR",
  };

  return find_ending (line, end, labels, WF_COUNT (labels));
}

/* Return where the name of one of NVIDIA's tools starts, if that is what stands
   before END; or else null.  */

static const char *
find_nvidia_tool (const char *line, const char *end, enum wf_build_tool *tool)
{
  static const struct
  {
    const char *name;
    enum wf_build_tool tool;
  } tools[] = {
    { .name = "ptxas", .tool = WF_TOOL_PTXAS },
    { .name = "nvlink", .tool = WF_TOOL_NVLINK },
    { .name = "nvcc", .tool = WF_TOOL_NVCC },
    { .name = "nvcc.exe", .tool = WF_TOOL_NVCC },
    { .name = "fatbinary", .tool = WF_TOOL_OTHER },
    { .name = "libgomp: Link error log", .tool = WF_TOOL_DRIVER },
    { .name = "cuLinkComplete", .tool = WF_TOOL_DRIVER },
    { .name = "cuLinkAddData (ptx_code)", .tool = WF_TOOL_DRIVER },
  };

  /* ptxas may put a place after its name: "ptxas a.ptx, line 4; error".  */
  *tool = WF_TOOL_PTXAS;
  if (end[-1] == ';')
    return memmem (line, (size_t) (end - line), "ptxas ", 6);

  end = wf_trim_spaces (line, end - (end[-1] == ':'));
  for (size_t i = 0; i < WF_COUNT (tools); i++)
    {
      const char *start = wf_ending (line, end, tools[i].name);

      *tool = tools[i].tool;
      if (start)
        return start;
    }
  return NULL;
}

/* Return whether the word from START to END is like "a.c:3:5" or "a.cu(3)".  */

static bool
is_location (const char *start, const char *end)
{
  const char *dot = memrchr (start, '.', (size_t) (end - start));

  return dot && isalpha ((unsigned char) dot[1])
         && (end[-1] == ')'
             || (wf_is_digit (end[-1])
                 && memchr (dot, ':', (size_t) (end - dot))));
}

/* Likewise for a file with no extension, as in "/usr/include/c++/tuple(3)",
   "<stdin>:3:5", "<command-line>", or NVRTC's "default_program(3)".  */

static bool
is_bare_location (const char *start, const char *end)
{
  const char *numbers = end;

  while (numbers > start && strchr ("0123456789:(),", numbers[-1]))
    numbers--;
  if (numbers == end)
    return wf_ending (start, end, "<command-line>");
  if (numbers == start || !strchr (":(", *numbers) || !wf_is_digit (numbers[1]))
    return false;

  size_t length = (size_t) (numbers - start);
  return strchr (">}", numbers[-1]) || memchr (start, '/', length)
         || memchr (start, '\\', length)
         || wf_ending (start, numbers, "default_program");
}

/* nvc and nvc++ write a place as '"a.c", line 3'.  Return its start if NUMBER
   is the line of such a place, or else null.  */

static const char *
find_quoted_location (const char *line, const char *number)
{
  const char *quote = wf_ending (line, number, "\", line ");

  return quote && wf_is_digit (*number)
             ? memrchr (line, '"', (size_t) (quote - line))
             : NULL;
}

/* Return whether the word from START to END names a compiler or a linker,
   perhaps as in "/usr/bin/x86_64-linux-gnu-gcc-12".  */

static bool
is_compiler (const char *start, const char *end)
{
  static const char *const names[] = {
    "gcc",
    "g++",
    "cc",
    "c++",
    "gfortran",
    "cc1",
    "cc1plus",
    "f951",
    "lto1",
    "lto-wrapper",
    "mkoffload",
    "collect2",
    "ld",
    "lld",
    "gold",
    "clang",
    "clang++",
    "flang",
    "nvc",
    "nvc++",
    "nvfortran",
    "CUDACOMPILE",
    "CUDALINK",
    "ld.bfd",
    "mold",
    "llc",
    "flang-new",
    "linker-wrapper",
    "nvlink-wrapper",
    "icx",
    "icpx",
    "ifx",
  };
  const char *version = end;

  while (version > start && wf_is_digit (version[-1]))
    version--;
  if (version > start && version[-1] == '-')
    end = version - 1;
  for (size_t i = 0; i < WF_COUNT (names); i++)
    {
      const char *name = wf_ending (start, end, names[i]);

      if (name && (name == start || strchr ("/-.>", name[-1])))
        return true;
    }
  return false;
}

const char *
wf_find_error_label (const char *line, const char *colon, bool after_location,
                     enum wf_build_tool *tool)
{
  if (colon - line > MAX_LABEL)
    line = colon - MAX_LABEL;

  const char *end = wf_trim_spaces (line, colon);
  const char *before_code = trim_code (line, end);
  const char *severity = find_severity (line, before_code);
  const char *start = find_whole_label (line, end);

  *tool = WF_TOOL_OTHER;
  if (start || (start = find_whole_label (line, before_code)) || !severity)
    return start;

  const char *before = wf_trim_spaces (line, severity);
  start = before > line ? find_nvidia_tool (line, before, tool) : NULL;
  if (start)
    return start;

  /* The driver's linker pads its label as ptxas does, but has no name.  */
  *tool = WF_TOOL_DRIVER;
  if (strncmp (severity, "error   :", 9) == 0
      && (before == line || !isalnum ((unsigned char) before[-1])))
    return severity;

  *tool = WF_TOOL_OTHER;
  if (after_location && isupper ((unsigned char) *severity))
    return severity;
  if (before == line || before[-1] != ':')
    return NULL;
  before = wf_trim_spaces (line, before - 1);
  start = word_before (line, before);
  return before_code < end || is_location (start, before)
                 || is_bare_location (start, before)
                 || is_compiler (start, before)
             ? start
             : find_quoted_location (line, start);
}

const char *
wf_find_linker_error (const char *line, const char *colon)
{
  const char *text = colon + 1;

  if (colon - line > MAX_LABEL)
    line = colon - MAX_LABEL;

  /* The first two follow a place, unless they follow "warning:".  */
  const char *start = word_before (line, colon);
  if (wf_starts_with (text, " undefined reference to `")
      || wf_starts_with (text, " multiple definition of `"))
    return is_location (start, colon) ? start : NULL;
  return wf_starts_with (text, " cannot find -l") && is_compiler (start, colon)
             ? start
             : NULL;
}

const char *
wf_find_unlabelled_error (const char *line)
{
  /* NVIDIA's HPC compilers, once PGI's, write "NVFORTRAN-S-0034-" for a severe
     error and "-F-" for a fatal one.  Their drivers spell the words out.  */
  static const char *const compilers[]
      = { "NVFORTRAN", "NVC++", "PGF90", "PGCC", "PGC" };
  static const char *const drivers[] = { "nvfortran", "nvc++", "nvc" };

  /* GCC's linker for nvptx prints these words and a name, and nothing else.  */
  static const char unresolved[] = "unresolved symbol ";
  const char *start = strstr (line, unresolved);
  if (start && strchr (start + strlen (unresolved), ' '))
    start = NULL;

  for (const char *p = line; !start && (p = strchr (p, '-')); p++)
    if ((p[1] == 'S' || p[1] == 'F') && p[2] == '-')
      start = find_ending (line, p, compilers, WF_COUNT (compilers));
    else if ((p[1] == 'E' && wf_starts_with (p, "-Error-"))
             || (p[1] == 'F' && wf_starts_with (p, "-Fatal-")))
      start = find_ending (line, p, drivers, WF_COUNT (drivers));
  return start;
}

/* The messages of CUDA 13.0 that we can explain, up to the last word that
   matters.  Spaces and the case of letters are ignored.  %k and %s are a
   quoted kernel and symbol, %w and %b a bare kernel and symbol, %u and %l the
   number used and its limit, %a a quoted architecture, and %n a number of no
   interest.  */

static const struct error_pattern
{
  enum wf_build_error_kind kind;
  const char *words;
} patterns[] = {
  { WF_BUILD_SHARED_MEMORY,
    "entry function %k uses too much shared data (%u bytes, %l max" },
  { WF_BUILD_LOCAL_MEMORY,
    "entry function %k uses too much local data (%u bytes, %l max" },
  { WF_BUILD_PARAMETERS,
    "entry function %k uses too much parameter space (%u bytes, %l max" },
  { WF_BUILD_PARAMETERS,
    "formal parameter space overflowed (%u bytes required, "
    "max %l bytes allowed) in function %w" },
  { WF_BUILD_CONSTANT_MEMORY, "entry function %k uses too much constant data "
                              "(bank %n, %u bytes, %l max" },
  { WF_BUILD_CONSTANT_MEMORY,
    "file uses too much global constant data (%u bytes, %l max" },
  { WF_BUILD_SHARED_MEMORY,
    "file uses too much global shared data (%u bytes, %l max" },
  { WF_BUILD_CALLEE_REGISTERS, "entry function %k with max regcount of %l "
                               "calls function %s with regcount of %u" },
  { WF_BUILD_REGISTER_CAP,
    "register allocation failed with register count of '%l'" },
  { WF_BUILD_REGISTER_CAP,
    "insufficient registers (%l) to compile instruction at line %n in function "
    "%w. try to compile with register target of %u or" },
  { WF_BUILD_UNDEFINED_SYMBOL, "undefined reference to %s" },
  { WF_BUILD_UNDEFINED_SYMBOL, "unresolved extern function %s" },
  { WF_BUILD_UNDEFINED_SYMBOL, "unresolved symbol %b" },
  { WF_BUILD_DUPLICATE_SYMBOL, "multiple definition of %s" },
  { WF_BUILD_UNKNOWN_ARCH, "value %a is not defined for option" },
  { WF_BUILD_UNKNOWN_ARCH, "unsupported gpu architecture %a" },
  { WF_BUILD_UNKNOWN_ARCH, "unknown arch name %a" },
  { WF_BUILD_TARGET_TOO_NEW, "sm version specified by .target is higher" },
  { WF_BUILD_VERSION_TOO_NEW,
    "unsupported .version %u; current version is '%l'" },
};

/* What a pattern has found.  The names point into the log.  */

struct error_fields
{
  struct wf_build_error error;
  size_t kernel_length, symbol_length;
};

/* Take a decimal or hexadecimal number off *TEXT.  "9.4" gives 94.  */

static enum wf_match
take_number (const char **text, uint64_t *value)
{
  const char *p = *text;
  char *end;

  if (!wf_is_digit (*p))
    return *p ? WF_DIFFERS : WF_CUT;
  *value = strtoull (p, &end, p[1] == 'x' ? 16 : 10);

  /* Joining a wrapped line can put the "b" of "bytes" after the digits.  */
  if (end[-1] == 'b' && *end == 'y')
    {
      *value >>= 4;
      end--;
    }
  else if (*end == '.' && wf_is_digit (end[1]))
    {
      *value = *value * 10 + (uint64_t) (end[1] - '0');
      end += 2;
    }
  *text = end;
  return (*end == 'x' || *end == '.') && !end[1] ? WF_CUT : WF_MATCHES;
}

/* Likewise, adding the system's share in "0x4000 bytes + 0x10 bytes system,",
   of which the last "bytes" is left to the pattern.  */

static enum wf_match
take_used_bytes (const char **text, uint64_t *used)
{
  enum wf_match result = take_number (text, used);
  const char *p = *text;
  uint64_t system = 0;

  if (result != WF_MATCHES || wf_match (&p, "bytes+") != WF_MATCHES)
    return result;
  *text = wf_skip_spaces (p);
  result = take_number (text, &system);
  *used += system;
  return result;
}

static enum wf_match
take_arch (const char **text, uint32_t *arch)
{
  const char *name;
  size_t length;
  char suffix;
  enum wf_match result = wf_take_quoted (text, &name, &length);

  return result == WF_MATCHES && !wf_parse_arch (name, arch, &suffix)
             ? WF_DIFFERS
             : result;
}

/* Take off *TEXT the field that a pattern writes as "%" and LETTER.  */

static enum wf_match
take_field (const char **text, char letter, struct error_fields *fields)
{
  struct wf_build_error *error = &fields->error;
  uint64_t unused;

  switch (letter)
    {
    case 'k':
      return wf_take_quoted (text, &error->kernel, &fields->kernel_length);
    case 's':
      return wf_take_quoted (text, &error->symbol, &fields->symbol_length);
    case 'w':
      error->kernel = *text;
      *text += fields->kernel_length = strcspn (*text, ". ");
      return fields->kernel_length ? WF_MATCHES : WF_CUT;
    case 'b':
      error->symbol = *text;
      *text += fields->symbol_length = strcspn (*text, " ");
      return fields->symbol_length ? WF_MATCHES : WF_CUT;
    case 'u':
      return take_used_bytes (text, &error->used);
    case 'l':
      return take_number (text, &error->limit);
    case 'a':
      return take_arch (text, &error->arch);
    default:
      return take_number (text, &unused);
    }
}

static enum wf_match
match_pattern (const char *text, const char *words, struct error_fields *fields)
{
  enum wf_match result = WF_MATCHES;

  for (; result == WF_MATCHES && *(words = wf_skip_spaces (words)); words++)
    {
      text = wf_skip_spaces (text);
      if (*words == ',' && wf_match (&text, "system") == WF_CUT)
        return WF_CUT;
      if (*words == '%')
        result = take_field (&text, *++words, fields);
      else if (*words == '\'' && wf_quote_length (text))
        text += wf_quote_length (text);
      else if (tolower ((unsigned char) *text) == *words)
        text++;
      else
        result = *text ? WF_DIFFERS : WF_CUT;
    }
  return result;
}

/* Fill *FIELDS from the pattern that WORDS match, or else blank them.  */

static enum wf_match
parse_error (const char *words, struct error_fields *fields)
{
  const struct error_fields blank = { .error.arch = WF_UNSTATED };
  enum wf_match best = WF_DIFFERS;

  for (size_t i = 0; i < WF_COUNT (patterns); i++)
    {
      *fields = blank;
      fields->error.kind = patterns[i].kind;

      enum wf_match result = match_pattern (words, patterns[i].words, fields);
      if (result == WF_MATCHES)
        return result;
      best = result == WF_CUT ? result : best;
    }
  *fields = blank;
  return best;
}

bool
wf_error_is_cut (const char *words)
{
  struct error_fields fields;

  return parse_error (words, &fields) == WF_CUT;
}

/* Return whether TEXT only says that an earlier error has ended the build.  */

static bool
is_consequence (const char *text)
{
  static const char *const phrases[] = {
    "aborted due to errors", "merge_elf failed", "exit status",
    "with exit code",        "exited with code", "cuLink",
    "lto-wrapper failed",
  };

  for (size_t i = 0; i < WF_COUNT (phrases); i++)
    if (strstr (text, phrases[i]))
      return true;
  return false;
}

/* Copy TEXT to COPY, which has room for MAX_TEXT bytes and a NUL, with one
   space for each run of them.  Return the length.  */

static size_t
squeeze (char *copy, const char *text)
{
  size_t length = 0;

  for (; *text && length < MAX_TEXT; text++)
    if (*text != ' ' || text[1] != ' ')
      copy[length++] = *text;
  copy[length] = '\0';
  return length;
}

/* Make the name at *NAME, if there is one, live as long as the reading.  */

static bool
keep_name (struct wf_reader *reader, const char **name, size_t length)
{
  return !*name || (*name = wf_keep_text (reader, *name, length));
}

bool
wf_add_build_error (struct wf_reader *reader, const char *text,
                    size_t label_length, enum wf_build_tool tool, uint64_t line)
{
  struct wf_reading *reading = reader->reading;
  size_t count = reading->build_error_count;
  struct error_fields fields;
  char copy[MAX_TEXT + 1];

  if (count == MAX_ERRORS || (count > 0 && is_consequence (text)))
    return true;

  size_t length = squeeze (copy, text);
  for (size_t i = 0; i < count; i++)
    if (strcmp (reading->build_errors[i].text, copy) == 0)
      return true;
  if (!reading->build_errors)
    reading->build_errors
        = wf_keep (reader, MAX_ERRORS * sizeof *reading->build_errors);

  parse_error (text + label_length, &fields);
  fields.error.tool = tool;
  fields.error.line = line;
  fields.error.text = wf_keep_text (reader, copy, length);
  if (!reading->build_errors || !fields.error.text
      || !keep_name (reader, &fields.error.kernel, fields.kernel_length)
      || !keep_name (reader, &fields.error.symbol, fields.symbol_length))
    return false;
  reading->build_errors[reading->build_error_count++] = fields.error;
  return true;
}
