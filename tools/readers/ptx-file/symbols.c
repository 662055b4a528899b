/* Collecting the functions and shared variables of a PTX module, and who refers
   to which.  Instructions and directives that are newer than this file do no
   harm, since only their punctuation is checked.  */

#include <stdlib.h>

#include "internal.h"
#include "readers/ptx-file/program.h"

/* A name that a block's own variable hides until the block ends.  */

struct hidden_name
{
  uint32_t local, outer;
  unsigned depth;
};

struct collector
{
  struct wf_program *program;
  struct wf_reader *reader;
  struct wf_module *module;
  const char *origin;
  struct wf_ptx_parser parser;

  struct wf_map scope; /* From names to symbols.  */
  bool percent_names;  /* Some symbol is spelt like a register.  */
  struct hidden_name *hidden;
  size_t hidden_count, hidden_room;

  uint32_t function;  /* Whose body is being read, or WF_NO_SYMBOL.  */
  unsigned depth;     /* Of braces in it.  */
  uint64_t lane_room; /* For wf_note_soft_stack.  */

  /* Its first and latest lines, and that of its latest "ret".  */
  struct wf_location first_location, location, return_location;
};

static bool
fail_at (const struct collector *collector, const char *place,
         const char *problem)
{
  return wf_fail (collector->reader, "line %zu of the PTX: %s",
                  wf_ptx_line (collector->origin, place), problem);
}

static uint32_t
look_up (const struct collector *collector, struct wf_ptx_span name)
{
  if (*name.text == '%' && !collector->percent_names)
    return WF_NO_SYMBOL;

  const struct wf_slot *slot
      = wf_map_find (&collector->scope, name.text, name.length);
  return slot ? slot->value : WF_NO_SYMBOL;
}

static bool
bind (struct collector *collector, struct wf_ptx_span name, uint32_t index)
{
  return wf_map_set (&collector->scope, name.text, name.length, index)
         || wf_out_of_memory (collector->reader);
}

/* Declare NAME, and return its symbol or null.  */

static struct wf_symbol *
declare (struct collector *collector, struct wf_ptx_span name,
         enum wf_symbol_kind kind, enum wf_ptx_linkage linkage)
{
  struct wf_program *program = collector->program;
  uint32_t outer = look_up (collector, name);
  uint32_t index = (uint32_t) program->symbol_count;
  bool local = collector->function != WF_NO_SYMBOL && kind == WF_SYMBOL_SHARED;
  bool visible = linkage == WF_PTX_VISIBLE || linkage == WF_PTX_WEAK;

  if (!local && outer != WF_NO_SYMBOL && program->symbols[outer].kind == kind)
    {
      program->symbols[outer].visible |= visible;
      return &program->symbols[outer];
    }
  if (index == WF_MAX_RECORDS)
    {
      wf_fail (collector->reader, "the PTX passes the limit of %d symbols",
               WF_MAX_RECORDS);
      return NULL;
    }
  if (!wf_reserve (collector->reader, &program->symbols, &program->symbol_room,
                   index + 1, sizeof *program->symbols)
      || !wf_reserve (collector->reader, &collector->hidden,
                      &collector->hidden_room, collector->hidden_count + 1,
                      sizeof *collector->hidden))
    return NULL;
  if (local)
    collector->hidden[collector->hidden_count++]
        = (struct hidden_name){ index, outer, collector->depth };

  struct wf_symbol *symbol = &program->symbols[program->symbol_count++];
  *symbol = (struct wf_symbol){
    .name = name,
    .kind = kind,
    .module = (uint32_t) program->module_count - 1,
    .visible = visible,
    .definition = index,
    .used_by = WF_NO_SYMBOL,
    .reached_by = WF_NO_SYMBOL,
    .owner = collector->function,
  };
  collector->percent_names |= *name.text == '%';
  return bind (collector, name, index) ? symbol : NULL;
}

/* Note that the symbol INDEX is used, by a call if CALLED.  */

static bool
note_use (struct collector *collector, uint32_t index, bool called)
{
  struct wf_program *program = collector->program;
  struct wf_symbol *symbol = &program->symbols[index];

  symbol->address_taken |= !called;
  if (collector->function == WF_NO_SYMBOL)
    return true;

  /* ptxas assumes that a function which takes another's address calls through
     a pointer.  */
  if (!called && symbol->kind == WF_SYMBOL_FUNCTION)
    program->symbols[collector->function].calls_pointer = true;
  if (symbol->used_by == collector->function)
    return true;
  symbol->used_by = collector->function;
  if (!wf_reserve (collector->reader, &program->uses, &program->use_room,
                   program->use_count + 1, sizeof *program->uses))
    return false;
  program->uses[program->use_count++] = index;
  return true;
}

/* Likewise for each symbol that the operands or values in REST name.  */

static bool
note_uses (struct collector *collector, struct wf_ptx_span rest, bool called)
{
  for (struct wf_ptx_span name; wf_ptx_next_name (&rest, &name);)
    {
      uint32_t index = look_up (collector, name);

      if (index != WF_NO_SYMBOL && !note_use (collector, index, called))
        return false;
    }
  return true;
}

/* Here and below, sizes are cut to 32 bits so that their sums cannot
   overflow.  */

static bool
take_shared (struct collector *collector,
             const struct wf_ptx_variable *variable)
{
  struct wf_symbol *symbol = declare (collector, variable->name,
                                      WF_SYMBOL_SHARED, variable->linkage);
  bool is_extern = variable->linkage == WF_PTX_EXTERN;
  bool is_dynamic = is_extern && variable->bytes == 0;
  uint64_t element = (uint64_t) variable->type_bytes * variable->vector;
  uint64_t align = wf_min (
      WF_UNSTATED, variable->align > element ? variable->align : element);

  if (!symbol)
    return false;
  if (is_dynamic)
    {
      /* ptxas starts dynamic shared memory on a multiple of 16 at least.  */
      uint64_t *dynamic = &collector->module->dynamic_align;

      *dynamic = *dynamic > align ? *dynamic : align;
      *dynamic = *dynamic > 16 ? *dynamic : 16;
      align = 1;
    }
  if (!symbol->defined)
    {
      symbol->size = wf_min (WF_UNSTATED, variable->bytes);
      symbol->align = align;
      symbol->is_dynamic = is_dynamic;
      symbol->defined = !is_extern || is_dynamic;
    }
  return true;
}

static bool
take_variable (struct collector *collector,
               const struct wf_ptx_variable *variable)
{
  switch (variable->space)
    {
    case WF_PTX_SHARED:
      return take_shared (collector, variable);

    case WF_PTX_LOCAL:
      if (collector->function != WF_NO_SYMBOL)
        collector->program->symbols[collector->function].frames.local
            += wf_min (WF_UNSTATED, variable->bytes);
      return true;

    case WF_PTX_GLOBAL:
    case WF_PTX_CONST:
      collector->module->has_extern_data |= variable->linkage == WF_PTX_EXTERN;
      return !variable->has_names
             || note_uses (collector, variable->initializer, false);

    default:
      return true;
    }
}

static bool
take_instruction (struct collector *collector,
                  const struct wf_ptx_instruction *instruction)
{
  struct wf_ptx_span opcode = instruction->opcode;

  if (collector->module->by_gcc)
    wf_note_soft_stack (
        &collector->program->symbols[collector->function].frames, instruction,
        &collector->lane_room);
  if (collector->module->by_gcc && wf_ptx_span_is (opcode, "ret"))
    collector->return_location = collector->location;

  /* Most names are labels and parameters, which are not worth looking up.  */
  if ((!instruction->has_names && !collector->percent_names)
      || wf_ptx_opcode_is (opcode, "bra")
      || wf_ptx_opcode_is (opcode, "ld.param"))
    return true;
  return note_uses (collector, instruction->operands,
                    wf_ptx_opcode_is (opcode, "call"));
}

static bool
close_block (struct collector *collector)
{
  for (; collector->hidden_count > 0; collector->hidden_count--)
    {
      const struct hidden_name *last
          = &collector->hidden[collector->hidden_count - 1];

      if (last->depth < collector->depth)
        break;
      if (!bind (collector, collector->program->symbols[last->local].name,
                 last->outer))
        return false;
    }
  collector->depth--;
  return true;
}

/* Keep the directives of the kernel SYMBOL.  A definition's replace those of a
   declaration.  */

static bool
note_kernel (struct collector *collector, struct wf_symbol *symbol,
             const struct wf_ptx_function *header)
{
  struct wf_program *program = collector->program;

  if (!wf_reserve (collector->reader, &program->kernels, &program->kernel_room,
                   program->kernel_count + 1, sizeof *program->kernels))
    return false;
  symbol->kernel = (uint32_t) program->kernel_count;
  program->kernels[program->kernel_count++] = *header;
  return true;
}

static bool
take_function (struct collector *collector,
               const struct wf_ptx_function *function)
{
  struct wf_program *program = collector->program;
  struct wf_symbol *symbol
      = declare (collector, function->name,
                 function->is_kernel ? WF_SYMBOL_KERNEL : WF_SYMBOL_FUNCTION,
                 function->linkage);

  if (!symbol || !function->has_body)
    return symbol;
  symbol->defined = true;
  symbol->first_local = (uint32_t) program->symbol_count;
  symbol->first_use = program->use_count;
  collector->function = (uint32_t) (symbol - program->symbols);
  collector->depth = 1;
  collector->first_location = collector->location = collector->return_location
      = (struct wf_location){ 0 };
  return !function->is_kernel || note_kernel (collector, symbol, function);
}

static bool
end_function (struct collector *collector)
{
  struct wf_program *program = collector->program;
  struct wf_symbol *symbol = &program->symbols[collector->function];

  symbol->end_local = (uint32_t) program->symbol_count;
  symbol->end_use = program->use_count;

  /* GCC gives a region's return the line of its directive.  */
  struct wf_location first = collector->first_location;
  struct wf_location last = collector->return_location;
  symbol->source
      = last.line && (last.file != first.file || last.line < first.line)
            ? last
            : first;

  collector->function = WF_NO_SYMBOL;
  return close_block (collector);
}

static void
take_location (struct collector *collector,
               const struct wf_ptx_statement *statement)
{
  if (collector->function == WF_NO_SYMBOL || statement->location.inlined)
    return;
  collector->location = (struct wf_location){ statement->location.file,
                                              statement->location.line };
  if (collector->first_location.line == 0)
    collector->first_location = collector->location;
}

static bool
take_file (struct collector *collector,
           const struct wf_ptx_statement *statement)
{
  struct wf_program *program = collector->program;

  if (!wf_reserve (collector->reader, &program->files, &program->file_room,
                   program->file_count + 1, sizeof *program->files))
    return false;
  program->files[program->file_count++] = (struct wf_source_file){
    .number = statement->file.number,
    .directory = statement->file.directory,
    .name = statement->file.name,
  };
  return true;
}

/* After ".alias NAME, TARGET", a call of one is a call of the other.  */

static void
take_alias (struct collector *collector,
            const struct wf_ptx_statement *statement)
{
  uint32_t alias = look_up (collector, statement->alias.name);
  uint32_t target = look_up (collector, statement->alias.target);

  if (alias != WF_NO_SYMBOL && target != WF_NO_SYMBOL)
    collector->program->symbols[alias].definition = target;
}

static bool
take_other (struct collector *collector,
            const struct wf_ptx_statement *statement)
{
  if (collector->function == WF_NO_SYMBOL)
    return true;
  if (wf_ptx_span_is (statement->other.directive, "callprototype"))
    collector->program->symbols[collector->function].calls_pointer = true;
  return !wf_ptx_span_is (statement->other.directive, "calltargets")
         || note_uses (collector, statement->other.arguments, false);
}

static bool
take_statement (struct collector *collector,
                const struct wf_ptx_statement *statement)
{
  struct wf_module *module = collector->module;

  switch (statement->kind)
    {
    case WF_PTX_INSTRUCTION:
      return take_instruction (collector, &statement->instruction);

    case WF_PTX_VARIABLE:
      return take_variable (collector, &statement->variable);

    case WF_PTX_FUNCTION:
      return take_function (collector, &statement->function);

    case WF_PTX_END_FUNCTION:
      return end_function (collector);

    case WF_PTX_OPEN_SCOPE:
      return ++collector->depth <= WF_MAX_BRACES
             || wf_fail (collector->reader,
                         "braces in the PTX nest deeper than the limit of %d",
                         WF_MAX_BRACES);

    case WF_PTX_CLOSE_SCOPE:
      return close_block (collector);

    case WF_PTX_LOCATION:
      take_location (collector, statement);
      return true;

    case WF_PTX_FILE:
      return take_file (collector, statement);

    case WF_PTX_TARGET:
      if (statement->target.name.length)
        wf_parse_arch (statement->target.name.text, &module->arch,
                       &module->arch_suffix);
      return true;

    case WF_PTX_ALIAS:
      take_alias (collector, statement);
      return true;

    case WF_PTX_OTHER:
      return take_other (collector, statement);

    case WF_PTX_ERROR:
      return fail_at (collector, statement->start, statement->error);

    default:
      return true;
    }
}

/* Return whether STATEMENT, outside any function, is a line of something other
   than PTX.  */

static bool
is_foreign (const struct wf_ptx_statement *statement)
{
  return statement->kind == WF_PTX_ERROR
         && (statement->start[0] != '.'
             || !wf_is_name_char (statement->start[1]));
}

/* Pass over the foreign lines from FIRST on, up to the next module, and set
   *REST to where that may start.  They are damage if declarations follow,
   except after the lines with which cuobjdump and libgomp end a listing.  */

static bool
skip_foreign_lines (struct collector *collector,
                    const struct wf_ptx_statement *first, const char **rest)
{
  struct wf_ptx_statement statement;

  if (strncmp (first->start, "Fatbin", 6) == 0
      || strncmp (first->start, "member", 6) == 0
      || strncmp (first->start, "---", 3) == 0)
    return true;
  for (;;)
    {
      *rest = wf_ptx_place (&collector->parser);

      enum wf_ptx_kind kind = wf_ptx_next (&collector->parser, &statement);
      if (kind == WF_PTX_END)
        *rest = statement.start;
      if (kind == WF_PTX_END || kind == WF_PTX_VERSION)
        return true;
      if (kind != WF_PTX_OTHER && !is_foreign (&statement))
        return fail_at (collector, first->start, first->error);
    }
}

/* Read the statements of the module, and set *REST to where the next one may
   start.  */

static bool
read_statements (struct collector *collector, const char **rest)
{
  struct wf_module *module = collector->module;
  struct wf_ptx_statement statement;

  wf_ptx_next (&collector->parser, &statement);
  module->by_gcc
      = memmem (module->text, (size_t) (statement.start - module->text),
                WF_GCC_PREAMBLE, strlen (WF_GCC_PREAMBLE));
  for (;;)
    {
      if (!take_statement (collector, &statement))
        return false;

      const char *end = wf_ptx_place (&collector->parser);
      enum wf_ptx_kind kind = wf_ptx_next (&collector->parser, &statement);

      if (collector->depth == 0
          && (kind == WF_PTX_END || kind == WF_PTX_VERSION
              || is_foreign (&statement)))
        {
          *rest = kind == WF_PTX_END ? statement.start : end;
          module->size = (size_t) (*rest - module->text);
          return kind != WF_PTX_ERROR
                 || skip_foreign_lines (collector, &statement, rest);
        }
    }
}

static int
by_number (const void *left, const void *right)
{
  const struct wf_source_file *a = left, *b = right;

  return (a->number > b->number) - (a->number < b->number);
}

bool
wf_add_ptx_module (struct wf_program *program, const char *origin,
                   const char **text, const char *end)
{
  if (!wf_reserve (program->reader, &program->modules, &program->module_room,
                   program->module_count + 1, sizeof *program->modules))
    return false;

  struct wf_module *module = &program->modules[program->module_count++];
  struct collector collector = {
    .program = program,
    .reader = program->reader,
    .module = module,
    .origin = origin,
    .function = WF_NO_SYMBOL,
  };

  *module = (struct wf_module){
    .text = *text,
    .arch = WF_UNSTATED,
    .first_file = program->file_count,
  };
  wf_ptx_start (&collector.parser, *text, (size_t) (end - *text));

  bool ok = read_statements (&collector, text);
  module->end_file = program->file_count;
  if (module->end_file > module->first_file)
    qsort (program->files + module->first_file,
           module->end_file - module->first_file, sizeof *program->files,
           by_number);
  wf_map_clear (&collector.scope);
  free (collector.hidden);
  return ok;
}

struct wf_source_file *
wf_find_source_file (const struct wf_program *program,
                     const struct wf_module *module, uint32_t number)
{
  struct wf_source_file key = { .number = number };

  if (module->end_file == module->first_file)
    return NULL;
  return bsearch (&key, program->files + module->first_file,
                  module->end_file - module->first_file, sizeof key, by_number);
}
