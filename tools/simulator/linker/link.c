/* Reading PTX modules, and resolving the symbols that they share.  */

#include "internal.h"
#include "simulator/linker/linker.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No GPU has the memory for a larger variable.  */
#define MAX_VARIABLE_BYTES (UINT64_C (1) << 40)

static const char gcc_preamble[] = "// BEGIN PREAMBLE";

static const char *const service_names[] = {
  [WF_SERVICE_PRINTF] = "vprintf",
  [WF_SERVICE_MALLOC] = "malloc",
  [WF_SERVICE_FREE] = "free",
  [WF_SERVICE_ASSERT] = "__assertfail",
};

void
wf_refuse (struct wf_linker *linker, const char *format, ...)
{
  char *message = linker->job->message;
  size_t size = sizeof linker->job->message;
  int used = 0;
  va_list ap;

  if (linker->place)
    used = snprintf (
        message, size, "input %u, line %zu: ", linker->module + 1,
        wf_ptx_line (linker->program->modules.items[linker->module].text,
                     linker->place));
  va_start (ap, format);
  vsnprintf (message + used, size - (size_t) used, format, ap);
  va_end (ap);
  longjmp (linker->escape, WF_LINK_REFUSED);
}

void
wf_remember (struct wf_linker *linker, struct wf_map *map,
             struct wf_ptx_span key, uint32_t value)
{
  if (!wf_map_set (map, key.text, key.length, value))
    longjmp (linker->escape, WF_LINK_NO_MEMORY);
}

static uint32_t
new_symbol (struct wf_linker *linker, struct wf_ptx_span name, bool is_function)
{
  struct wf_definition *symbol = &WF_APPEND (linker, linker->program->symbols);

  *symbol = (struct wf_definition){ .module = linker->module,
                                    .is_function = is_function };
  symbol->name
      = wf_arena_text (&linker->program->arena, name.text, name.length);
  return (uint32_t) linker->program->symbols.count - 1;
}

/* Return the symbol that this module means by NAME.  */

static uint32_t
declare (struct wf_linker *linker, struct wf_ptx_span name,
         enum wf_ptx_linkage linkage, bool is_function)
{
  const struct wf_slot *known
      = wf_map_find (&linker->declared, name.text, name.length);

  if (!known && linkage != WF_PTX_PRIVATE)
    known = wf_map_find (&linker->visible, name.text, name.length);

  uint32_t index
      = known ? known->value : new_symbol (linker, name, is_function);
  if (linker->program->symbols.items[index].is_function != is_function)
    wf_refuse (linker, "'%.*s' is both a function and a variable",
               WF_SHOW_SPAN (name));
  wf_remember (linker, &linker->declared, name, index);
  if (linkage != WF_PTX_PRIVATE)
    wf_remember (linker, &linker->visible, name, index);
  return index;
}

/* Define the symbol INDEX, and return it.  A weak definition that another
   overrides gets a symbol of its own, to which nothing refers.  */

static uint32_t
define (struct wf_linker *linker, uint32_t index, struct wf_ptx_span name,
        enum wf_ptx_linkage linkage)
{
  struct wf_linked_code *program = linker->program;
  struct wf_definition *symbol = &program->symbols.items[index];

  if (symbol->defined && linkage == WF_PTX_WEAK)
    index = new_symbol (linker, name, symbol->is_function);
  else if (symbol->defined && !symbol->weak)
    wf_refuse (linker, "'%.*s' is defined twice", WF_SHOW_SPAN (name));
  else if (linkage != WF_PTX_PRIVATE
           || !wf_map_find (&program->names, name.text, name.length))
    wf_remember (linker, &program->names, name, index);

  symbol = &program->symbols.items[index];
  symbol->routine = NULL;
  symbol->references.count = 0;
  symbol->module = linker->module;
  symbol->defined = true;
  symbol->weak = linkage == WF_PTX_WEAK;
  return index;
}

static void
store_variable (struct wf_linker *linker, uint32_t index,
                const struct wf_ptx_variable *variable)
{
  if (variable->space != WF_PTX_GLOBAL && variable->space != WF_PTX_CONST
      && variable->space != WF_PTX_SHARED)
    wf_refuse (linker, "'%.*s' cannot be declared outside a function",
               WF_SHOW_SPAN (variable->name));
  if (variable->bytes > MAX_VARIABLE_BYTES || variable->align > 1 << 20
      || variable->align & (variable->align - 1))
    wf_refuse (linker, "'%.*s' has an impossible size or alignment",
               WF_SHOW_SPAN (variable->name));
  linker->program->symbols.items[index].variable = *variable;
  wf_read_initializer (linker, index);
}

uint32_t
wf_define_private (struct wf_linker *linker,
                   const struct wf_ptx_variable *variable)
{
  uint32_t index = new_symbol (linker, variable->name, false);

  linker->program->symbols.items[index].defined = true;
  store_variable (linker, index, variable);
  return index;
}

static void
read_variable (struct wf_linker *linker, const struct wf_ptx_variable *variable)
{
  uint32_t index = declare (linker, variable->name, variable->linkage, false);
  struct wf_ptx_variable *known
      = &linker->program->symbols.items[index].variable;

  if (known->space && known->space != variable->space)
    wf_refuse (linker, "'%.*s' is declared in two state spaces",
               WF_SHOW_SPAN (variable->name));
  known->space = variable->space;

  /* Every unsized shared array is the launch's dynamic shared memory.  */
  if (variable->space == WF_PTX_SHARED && variable->unsized)
    {
      if (!linker->program->symbols.items[index].defined)
        store_variable (linker,
                        define (linker, index, variable->name, WF_PTX_WEAK),
                        variable);
    }
  else if (variable->linkage != WF_PTX_EXTERN)
    store_variable (linker,
                    define (linker, index, variable->name, variable->linkage),
                    variable);
}

uint32_t
wf_declare_function (struct wf_linker *linker,
                     const struct wf_ptx_function *head)
{
  uint32_t index = declare (linker, head->name, head->linkage, true);

  linker->program->symbols.items[index].results = head->results;
  linker->program->symbols.items[index].parameters = head->parameters;
  return index;
}

void
wf_check_directive (struct wf_linker *linker,
                    const struct wf_ptx_statement *statement)
{
  if (statement->other.unknown)
    wf_refuse (linker, "unknown directive '%.*s'",
               WF_SHOW_SPAN (statement->other.directive));
}

static void
read_function (struct wf_linker *linker, const struct wf_ptx_function *head,
               struct wf_ptx_parser *parser)
{
  uint32_t index = wf_declare_function (linker, head);

  if (!head->has_body)
    return;
  linker->symbol = define (linker, index, head->name, head->linkage);
  linker->routine = WF_NEW (&linker->program->arena, struct wf_routine, 1);
  linker->routine->head = *head;
  linker->program->symbols.items[linker->symbol].routine = linker->routine;
  if (head->is_kernel)
    linker->program->modules.items[linker->module].has_kernels = true;
  linker->program->by_gcc
      |= memmem (head->name.text, head->name.length, "$_omp_fn$", 9) != NULL;
  wf_read_body (linker, parser);
}

static void
read_alias (struct wf_linker *linker, struct wf_ptx_span name,
            struct wf_ptx_span target)
{
  uint32_t alias = declare (linker, name, WF_PTX_PRIVATE, true);
  uint32_t aliased = declare (linker, target, WF_PTX_PRIVATE, true);

  linker->program->symbols.items[alias].alias = aliased + 1;
}

static void
read_module (struct wf_linker *linker, const char *text)
{
  struct wf_object_file *module = &WF_APPEND (linker, linker->program->modules);
  struct wf_ptx_parser parser;
  struct wf_ptx_statement statement;

  *module = (struct wf_object_file){ .text = text };
  linker->program->by_gcc |= wf_starts_with (text, gcc_preamble);
  linker->version = 0;
  wf_map_clear (&linker->declared);
  wf_ptx_start (&parser, text, strlen (text));
  while (wf_ptx_next (&parser, &statement) != WF_PTX_END)
    {
      linker->place = statement.start;
      if (statement.kind == WF_PTX_VERSION)
        linker->version = statement.version;
      else if (!linker->version)
        wf_refuse (linker, "PTX must start with .version");
      else if (statement.kind == WF_PTX_ERROR)
        wf_refuse (linker, "%s", statement.error);
      else if (statement.kind == WF_PTX_TARGET)
        wf_check_target (linker, module->target = statement.target.number);
      else if (!module->target)
        wf_refuse (linker, ".target must follow .version");
      else if (statement.kind == WF_PTX_FILE)
        WF_APPEND (linker, module->files)
            = (struct wf_numbered_file){ statement.file.number,
                                         statement.file.name };
      else if (statement.kind == WF_PTX_VARIABLE)
        read_variable (linker, &statement.variable);
      else if (statement.kind == WF_PTX_FUNCTION)
        read_function (linker, &statement.function, &parser);
      else if (statement.kind == WF_PTX_ALIAS)
        read_alias (linker, statement.alias.name, statement.alias.target);
      else if (statement.kind == WF_PTX_OTHER)
        wf_check_directive (linker, &statement);
      else if (statement.kind != WF_PTX_LOCATION)
        wf_refuse (linker, "this cannot stand outside a function");
    }
  linker->place = text;
  if (!module->target)
    wf_refuse (linker, "PTX must start with .version and .target");
}

/* Point references past aliases, and bind the driver's own functions.  */

static void
resolve (struct wf_linked_code *program)
{
  struct wf_definition *symbols = program->symbols.items;

  for (size_t i = 0; i < program->symbols.count; i++)
    {
      struct wf_definition *symbol = &symbols[i];

      for (size_t j = 0; j < symbol->references.count; j++)
        {
          uint32_t *used = &symbol->references.items[j].symbol;

          if (symbols[*used].alias)
            *used = symbols[*used].alias - 1;
        }
      if (symbol->alias && symbol->address_taken)
        symbols[symbol->alias - 1].address_taken = true;
      if (symbol->routine)
        symbol->routine->in_runtime = wf_in_runtime (program, symbol);
      else if (symbol->is_function)
        for (enum wf_service service = WF_SERVICE_PRINTF;
             service <= WF_SERVICE_ASSERT; service++)
          if (strcmp (symbol->name, service_names[service]) == 0)
            symbol->service = service;
    }
}

static enum wf_link_status
link_all (struct wf_linker *linker)
{
  switch (setjmp (linker->escape))
    {
    case WF_LINK_REFUSED:
      return WF_LINK_REFUSED;
    case WF_LINK_NO_MEMORY:
      return WF_LINK_NO_MEMORY;
    default:
      break;
    }

  for (const char *text = linker->job->texts;
       linker->module < linker->job->text_count;
       linker->module++, text = strchr (text, '\0') + 1)
    read_module (linker, text);
  linker->place = NULL;
  resolve (linker->program);
  wf_check_kernels (linker);
  wf_place_shared (linker);
  return WF_LINKED;
}

enum wf_link_status
wf_link_ptx (struct wf_link_job *job, struct wf_linked_code *program)
{
  struct wf_linker linker = { .job = job, .program = program };

  program->arena.escape = &linker.escape;

  enum wf_link_status status = link_all (&linker);
  program->arena.escape = NULL;
  wf_map_clear (&linker.forms);
  wf_map_clear (&linker.visible);
  wf_map_clear (&linker.declared);
  wf_map_clear (&linker.spellings);
  wf_map_clear (&linker.ranges);
  return status;
}

void
wf_free_linked_code (struct wf_linked_code *program)
{
  wf_arena_clear (&program->arena);
  wf_map_clear (&program->names);
  *program = (struct wf_linked_code){ 0 };
}

struct wf_definition *
wf_find_definition (const struct wf_linked_code *program, const char *name)
{
  const struct wf_slot *slot
      = wf_map_find (&program->names, name, strlen (name));

  return slot ? &program->symbols.items[slot->value] : NULL;
}

char *
wf_source_file (const struct wf_linked_code *program, uint32_t index,
                uint32_t file)
{
  const struct wf_object_file *module = &program->modules.items[index];
  char *name = NULL;

  for (size_t i = 0; !name && i < module->files.count; i++)
    if (module->files.items[i].number == file)
      name = strndup (module->files.items[i].name.text,
                      module->files.items[i].name.length);
  if (name)
    wf_unescape_file_name (name, program->by_gcc);
  return name;
}

bool
wf_put_source (FILE *out, const struct wf_linked_code *program, uint32_t module,
               uint32_t file, uint32_t line)
{
  char *name = line ? wf_source_file (program, module, file) : NULL;

  if (!name)
    return false;
  fputs (" at ", out);
  wf_put_text (out, name);
  fprintf (out, ":%" PRIu32, line);
  free (name);
  return true;
}
