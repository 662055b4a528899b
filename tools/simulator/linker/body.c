/* The names that a function declares, and the slots that they stand for.  */

#include "internal.h"
#include "simulator/linker/linker.h"

#include <string.h>

enum
{
  /* A frame takes 280 bytes a slot.  */
  MAX_SLOTS = 1 << 20,
  SLOT_BYTES = 8
};

static const char *const special_names[WF_SPECIALS] = {
  "%tid.x",    "%tid.y",    "%tid.z",   "%ntid.x",  "%ntid.y",
  "%ntid.z",   "%ctaid.x",  "%ctaid.y", "%ctaid.z", "%nctaid.x",
  "%nctaid.y", "%nctaid.z", "%laneid",  "%warpid",  "%dynamic_smem_size"
};

/* How the names start of those that PTX has and the executor lacks.  */

static const char *const other_specials[]
    = { "%clock",       "%globaltimer", "%lanemask_", "%smid",
        "%nsmid",       "%nwarpid",     "%gridid",    "%pm",
        "%envreg",      "%total_smem",  "%cluster",   "%ncluster",
        "%is_explicit", "%aggr_smem",   "%reserved_", "%current_graph",
        "%tid",         "%ntid",        "%ctaid",     "%nctaid" };

static uint32_t
new_slots (struct wf_linker *linker, uint64_t count)
{
  struct wf_routine *routine = linker->routine;
  size_t first = routine->slots.count;

  if (count > MAX_SLOTS - first)
    wf_refuse (linker, "a function may have %d registers at most", MAX_SLOTS);
  while (count--)
    WF_APPEND (linker, routine->slots) = (struct wf_register){
      .uniform = UINT32_MAX, .pending = UINT32_MAX, .origin_lanes = UINT32_MAX
    };
  return (uint32_t) first;
}

uint32_t
wf_new_slot (struct wf_linker *linker, uint64_t value)
{
  uint32_t slot = new_slots (linker, 1);

  linker->routine->slots.items[slot].value = value;
  return slot;
}

uint32_t
wf_constant_slot (struct wf_linker *linker, uint64_t value)
{
  uint32_t *recent
      = &linker->constants[(value ^ value >> 7) % WF_RECENT_CONSTANTS];

  if (value == 0)
    return WF_SLOT_ZERO;
  if (linker->routine->slots.items[*recent].value != value)
    *recent = wf_new_slot (linker, value);
  return *recent;
}

uint32_t
wf_address_slot (struct wf_linker *linker, const struct wf_name *name,
                 uint64_t offset, bool generic)
{
  uint32_t slot = wf_new_slot (linker, offset);

  if (name->kind == WF_NAME_LOCAL)
    {
      linker->routine->slots.items[slot].value
          += name->index + (generic ? WF_LOCAL_WINDOW : 0);
      WF_APPEND (linker, linker->routine->presets)
          = (struct wf_preset){ slot, WF_LOCAL_ADDRESS };
    }
  else
    WF_APPEND (linker,
               linker->program->symbols.items[linker->symbol].references)
        = (struct wf_reference){ name->index, generic, slot };
  return slot;
}

static struct wf_name *
find_in (struct wf_linker *linker, const struct wf_map *map, const char *text,
         size_t length)
{
  const struct wf_slot *slot = wf_map_find (map, text, length);

  return slot && slot->value ? &linker->names.items[slot->value - 1] : NULL;
}

static void
add_name (struct wf_linker *linker, struct wf_name name)
{
  struct wf_map *map = name.range ? &linker->ranges : &linker->spellings;
  const struct wf_slot *slot
      = wf_map_find (map, name.spelling.text, name.spelling.length);

  name.hidden = slot ? slot->value : 0;
  if (name.hidden > linker->scopes.items[linker->scopes.count - 1].names)
    wf_refuse (linker, "'%.*s' is declared twice",
               WF_SHOW_SPAN (name.spelling));
  WF_APPEND (linker, linker->names) = name;
  wf_remember (linker, map, name.spelling, (uint32_t) linker->names.count);
}

/* Find a name that the function declares, alone or in a range.  */

static bool
find_declared (struct wf_linker *linker, const char *text, size_t length,
               struct wf_name *result)
{
  const struct wf_name *name
      = find_in (linker, &linker->spellings, text, length);
  uint64_t number = 0;

  for (uint64_t unit = 1; !name && length > 1 && unit <= MAX_SLOTS
                          && text[length - 1] >= '0' && text[length - 1] <= '9';
       unit *= 10)
    {
      number += unit * (uint64_t) (text[--length] - '0');
      name = find_in (linker, &linker->ranges, text, length);
      if (name && number >= name->range)
        name = NULL;
    }
  if (name)
    {
      *result = *name;
      result->index += (uint32_t) number * name->slots;
    }
  return name != NULL;
}

static bool
find_special (struct wf_linker *linker, struct wf_ptx_span spelling,
              struct wf_name *result)
{
  bool is_wide = wf_ptx_span_is (spelling, "%clock64")
                 || wf_ptx_span_is (spelling, "%globaltimer");

  *result = (struct wf_name){ .kind = WF_NAME_SPECIAL,
                              .type = { 'u', is_wide ? 8 : 4 } };
  for (enum wf_special special = 0; special < WF_SPECIALS; special++)
    if (wf_ptx_span_is (spelling, special_names[special]))
      {
        uint32_t *slot = &linker->specials[special];

        if (!*slot)
          {
            *slot = wf_new_slot (linker, 0);
            linker->routine->reads_lane |= special == WF_LANE;
            linker->routine->reads_worker |= special == WF_THREAD_X + 1;
            WF_APPEND (linker, linker->routine->presets)
                = (struct wf_preset){ *slot, special };
          }
        result->index = *slot;
        result->slots = 1;
        return true;
      }
  if (wf_ptx_span_is (spelling, "WARP_SZ"))
    {
      result->type.kind = 0;
      result->index = wf_constant_slot (linker, WF_LANES);
      result->slots = 1;
      return true;
    }
  for (size_t i = 0; i < sizeof other_specials / sizeof *other_specials; i++)
    if (strncmp (spelling.text, other_specials[i], strlen (other_specials[i]))
        == 0)
      return true;
  return false;
}

struct wf_name
wf_look_up (struct wf_linker *linker, struct wf_ptx_span spelling)
{
  static const char elements[] = "xyzw";
  const char *text = spelling.text;
  size_t length = spelling.length;
  struct wf_name name;

  if (find_declared (linker, text, length, &name))
    return name;
  if (wf_ptx_span_is (spelling, "_"))
    return (struct wf_name){ .index = WF_SLOT_SINK, .slots = 1 };

  const char *element = length > 2 && text[length - 2] == '.'
                            ? strchr (elements, text[length - 1])
                            : NULL;
  if (element && find_declared (linker, text, length - 2, &name)
      && name.kind == WF_NAME_REGISTER && element - elements < name.slots)
    return (struct wf_name){ .index
                             = name.index + (uint32_t) (element - elements),
                             .slots = 1,
                             .type = name.type };

  const struct wf_slot *symbol = wf_map_find (&linker->declared, text, length);
  if (symbol)
    return (struct wf_name){ .kind = WF_NAME_SYMBOL, .index = symbol->value };
  if (!find_special (linker, spelling, &name))
    wf_refuse (linker, "unknown symbol '%.*s'", WF_SHOW_SPAN (spelling));
  return name;
}

static uint32_t
place_local (struct wf_linker *linker, const struct wf_ptx_variable *variable)
{
  struct wf_routine *routine = linker->routine;
  uint64_t start = wf_round_up (routine->local_bytes,
                                wf_min (WF_FRAME_ALIGNMENT, variable->align));

  if (start > WF_MAX_LOCAL_BYTES
      || variable->bytes > WF_MAX_LOCAL_BYTES - start)
    wf_refuse (linker,
               "'%.*s' uses too much local memory: %llu bytes a thread, where"
               " %d is the most",
               WF_SHOW_SPAN (routine->head.name),
               (unsigned long long) start + variable->bytes,
               WF_MAX_LOCAL_BYTES);
  routine->local_bytes = (uint32_t) (start + variable->bytes);
  return (uint32_t) start;
}

static void
declare (struct wf_linker *linker, const struct wf_ptx_variable *variable)
{
  struct wf_name name = { .spelling = variable->name };

  if (variable->space == WF_PTX_REG || variable->space == WF_PTX_PARAM)
    {
      bool is_register = variable->space == WF_PTX_REG;

      name.kind = is_register ? WF_NAME_REGISTER : WF_NAME_PARAMETER;
      name.slots = wf_max (
          1, wf_min (MAX_SLOTS,
                     is_register ? variable->vector
                                 : wf_divide_up (variable->bytes, SLOT_BYTES)));
      name.range = variable->range;
      name.index
          = new_slots (linker, (uint64_t) name.slots * wf_max (name.range, 1));
      name.type = wf_type_named (variable->type.text, variable->type.length);

      /* Code that forgets to set a register must not find zero in it.  */
      for (size_t i = name.index;
           is_register && i < linker->routine->slots.count; i++)
        linker->routine->slots.items[i].value = WF_UNWRITTEN;
    }
  else if (variable->space == WF_PTX_LOCAL)
    {
      name.kind = WF_NAME_LOCAL;
      name.index = place_local (linker, variable);
    }
  else
    {
      name.kind = WF_NAME_SYMBOL;
      name.index = wf_define_private (linker, variable);
    }
  add_name (linker, name);
}

/* Declare the parameters in LIST, and return how many slots they take.  */

static uint32_t
declare_all (struct wf_linker *linker, struct wf_ptx_span list)
{
  size_t before = linker->routine->slots.count;
  struct wf_ptx_variable parameter;

  for (int found;
       list.length && (found = wf_ptx_next_parameter (&list, &parameter));)
    if (found < 0 || parameter.range
        || (parameter.space != WF_PTX_PARAM && parameter.space != WF_PTX_REG))
      wf_refuse (linker, "malformed parameter");
    else
      declare (linker, &parameter);
  return (uint32_t) (linker->routine->slots.count - before);
}

static void
open_scope (struct wf_linker *linker)
{
  WF_APPEND (linker, linker->scopes)
      = (struct wf_scope){ linker->names.count, linker->branches.count };
}

/* Point the scope's branches at its labels, and forget its names.  Branches to
   other labels are left for the scopes outside.  */

static void
close_scope (struct wf_linker *linker)
{
  struct wf_scope scope = linker->scopes.items[--linker->scopes.count];
  size_t left = scope.branches;

  for (size_t i = scope.branches; i < linker->branches.count; i++)
    {
      struct wf_forward_branch branch = linker->branches.items[i];
      const struct wf_name *label = find_in (
          linker, &linker->spellings, branch.label.text, branch.label.length);

      if (label && label->kind == WF_NAME_LABEL
          && label >= linker->names.items + scope.names)
        linker->routine->code.items[branch.instruction].target = label->index;
      else
        linker->branches.items[left++] = branch;
    }
  linker->branches.count = left;

  while (linker->names.count > scope.names)
    {
      const struct wf_name *name = &linker->names.items[--linker->names.count];

      /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it has items.  */
      wf_remember (linker, name->range ? &linker->ranges : &linker->spellings,
                   name->spelling, name->hidden);
    }
}

static void
read_statement (struct wf_linker *linker,
                const struct wf_ptx_statement *statement)
{
  linker->place = linker->source.text = statement->start;
  switch (statement->kind)
    {
    case WF_PTX_INSTRUCTION:
      wf_decode (linker, &statement->instruction);
      break;
    case WF_PTX_VARIABLE:
      declare (linker, &statement->variable);
      break;
    case WF_PTX_LABEL:
      add_name (linker, (struct wf_name){
                            .spelling = statement->label,
                            .kind = WF_NAME_LABEL,
                            .index = (uint32_t) linker->routine->code.count });
      break;
    case WF_PTX_LOCATION:
      linker->source.file = statement->location.file;
      linker->source.line = statement->location.line;
      linker->program->modules.items[linker->module].has_lines = true;
      break;
    case WF_PTX_FILE:
      WF_APPEND (linker, linker->program->modules.items[linker->module].files)
          = (struct wf_numbered_file){ statement->file.number,
                                       statement->file.name };
      break;
    case WF_PTX_OPEN_SCOPE:
      open_scope (linker);
      break;
    case WF_PTX_CLOSE_SCOPE:
    case WF_PTX_END_FUNCTION:
      close_scope (linker);
      break;
    case WF_PTX_FUNCTION:
      wf_declare_function (linker, &statement->function);
      break;
    case WF_PTX_OTHER:
      wf_check_directive (linker, statement);
      break;
    case WF_PTX_ERROR:
      wf_refuse (linker, "%s", statement->error);
    default:
      wf_refuse (linker, "this cannot stand inside a function");
    }
}

/* Note GCC's comments on OpenACC's forks and joins, between FROM and TO.  */

static void
read_comments (struct wf_source *source, const char *from, const char *to)
{
  for (; from < to && (from = memchr (from, '/', (size_t) (to - from))); from++)
    if (wf_starts_with (from, "// forked "))
      source->forked
          |= (uint8_t) strtoul (from + strlen ("// forked "), NULL, 10);
    else if (wf_starts_with (from, "// joining "))
      {
        source->joining
            |= (uint8_t) strtoul (from + strlen ("// joining "), NULL, 10);
        source->forked &= (uint8_t) ~source->joining;
      }
}

void
wf_read_body (struct wf_linker *linker, struct wf_ptx_parser *parser)
{
  static const struct wf_ptx_instruction last = { .opcode = { "ret", 3 } };
  struct wf_routine *routine = linker->routine;
  struct wf_ptx_statement statement;

  memset (linker->constants, 0, sizeof linker->constants);
  memset (linker->specials, 0, sizeof linker->specials);
  linker->source = (struct wf_source){ .loop = WF_NO_INSTRUCTION };
  new_slots (linker, WF_FIRST_SLOT);

  /* The body may declare a register with a parameter's name.  */
  open_scope (linker);
  routine->result_slots = declare_all (linker, routine->head.results);

  size_t results = linker->names.count;
  routine->parameter_slots = declare_all (linker, routine->head.parameters);
  for (size_t i = results; i < linker->names.count; i++)
    linker->names.items[i].is_input = true;
  open_scope (linker);
  while (linker->scopes.count > 1)
    {
      const char *gap = wf_ptx_place (parser);

      wf_ptx_next (parser, &statement);
      read_comments (&linker->source, gap, statement.start);
      read_statement (linker, &statement);
    }
  close_scope (linker);
  if (linker->branches.count)
    {
      linker->place = linker->branches.items[0].label.text;
      wf_refuse (linker, "unknown label '%.*s'",
                 WF_SHOW_SPAN (linker->branches.items[0].label));
    }

  /* Running off the end of a function returns from it.  */
  wf_decode (linker, &last);
  wf_mark_idioms (linker);
  wf_rank_instructions (linker);
  routine->first_line = routine->sources.items;
  for (size_t i = 1; i < routine->sources.count && !routine->first_line->line;
       i++)
    routine->first_line++;
}
