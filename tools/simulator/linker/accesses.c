/* Decoding the instructions that touch memory.  Every access becomes one to a
   generic address, except that parameters live in slots.  */

#include "simulator/linker/decoder.h"

#include <string.h>

/* Remove the state space, and return what makes its addresses generic.  */

static uint64_t
take_space (struct wf_decoder *decoder)
{
  static const struct
  {
    const char *word;
    enum wf_ptx_space space;
    uint64_t window;
  } spaces[] = { { "global", WF_PTX_GLOBAL, 0 },
                 { "shared", WF_PTX_SHARED, WF_SHARED_WINDOW },
                 { "shared::cta", WF_PTX_SHARED, WF_SHARED_WINDOW },
                 { "local", WF_PTX_LOCAL, WF_LOCAL_WINDOW },
                 { "const", WF_PTX_CONST, -WF_CONSTANT_BIAS } };

  for (size_t i = 0; i < WF_COUNT (spaces); i++)
    if (wf_take_word (decoder, spaces[i].word))
      {
        decoder->result->space = (uint8_t) spaces[i].space;
        return spaces[i].window;
      }
  return 0;
}

/* Refuse NAME, which is SPELLING, if it can give no address in the state space
   of the instruction.  A generic access may name any variable but a constant or
   a parameter.  */

static void
check_space (struct wf_decoder *decoder, const struct wf_name *name,
             struct wf_ptx_span spelling)
{
  struct wf_linker *linker = decoder->linker;
  enum wf_ptx_space named = decoder->result->space, space = WF_PTX_PARAM;

  if (name->kind == WF_NAME_REGISTER)
    {
      if (name->type.kind == 'f' || name->type.kind == 'p'
          || (name->type.bytes < sizeof (uint64_t)
              && (!named || named == WF_PTX_GLOBAL)))
        wf_refuse (linker, "'%.*s' has the wrong type for an address",
                   WF_SHOW_SPAN (spelling));
      return;
    }
  if (name->kind == WF_NAME_LOCAL)
    space = WF_PTX_LOCAL;
  else if (name->kind == WF_NAME_SYMBOL)
    space = linker->program->symbols.items[name->index].variable.space;
  if (named ? space != named : space == WF_PTX_CONST || space == WF_PTX_PARAM)
    wf_refuse (linker, "'%.*s' is not in the state space of this '%s'",
               WF_SHOW_SPAN (spelling), decoder->mnemonic);
}

static const struct wf_ptx_operand *
address_operand (struct wf_decoder *decoder, size_t index)
{
  if (decoder->operands[index].kind != WF_PTX_ADDRESS)
    wf_refuse (decoder->linker, "'%s' needs an address in brackets",
               decoder->mnemonic);
  return &decoder->operands[index];
}

static void
read_address (struct wf_decoder *decoder, size_t index)
{
  const struct wf_ptx_operand *address = address_operand (decoder, index);
  struct wf_instruction *result = decoder->result;

  /* The executor has no caches, and does everything in order.  */
  result->offset = address->bits + take_space (decoder);
  if (decoder->word_count > 0)
    {
      if (wf_ignore_words (decoder, " volatile relaxed "))
        result->modes |= WF_MODE_VOLATILE;
      if (wf_ignore_words (decoder, " acquire release acq_rel "))
        result->modes |= WF_MODE_VOLATILE | WF_MODE_FENCED;
      wf_ignore_words (decoder, " weak cta gpu sys ca cg cs lu cv wb wt ");
    }
  if ((wf_take_word (decoder, "nc") && result->space != WF_PTX_GLOBAL)
      || (result->space == WF_PTX_CONST && result->opcode != WF_OP_LOAD)
      || (result->space == WF_PTX_LOCAL
          && (result->opcode == WF_OP_ATOMIC
              || result->modes & WF_MODE_VOLATILE)))
    wf_refuse (decoder->linker, "this '%s' cannot be in that state space",
               decoder->mnemonic);
  if (address->name.length == 0)
    return;

  struct wf_name name = wf_look_up (decoder->linker, address->name);
  check_space (decoder, &name, address->name);
  result->base
      = name.kind == WF_NAME_REGISTER
            ? name.index
            : wf_address_slot (decoder->linker, &name, 0, !result->space);
}

static void
read_shape (struct wf_decoder *decoder)
{
  decoder->result->count = wf_take_vector (decoder);
  decoder->result->size = wf_take_type (decoder);
  if (*decoder->type == 's')
    decoder->result->modes |= WF_MODE_SIGNED;
  wf_expect_operands (decoder, 2);
}

/* Decode a load or store of the parameter that operand INDEX names.  */

static void
access_parameter (struct wf_decoder *decoder, size_t index, bool stores)
{
  const struct wf_ptx_operand *address = address_operand (decoder, index);
  struct wf_instruction *result = decoder->result;
  struct wf_name name = { 0 };
  uint64_t bytes = (uint64_t) result->count * result->size;

  if (address->name.length)
    name = wf_look_up (decoder->linker, address->name);
  if (name.kind != WF_NAME_PARAMETER || bytes == 0)
    {
      decoder->lacking = true;
      return;
    }
  if (address->bits % result->size
      || address->bits >= name.slots * sizeof (uint64_t)
      || bytes > name.slots * sizeof (uint64_t) - address->bits)
    wf_refuse (decoder->linker, "the access is not within '%.*s'",
               WF_SHOW_SPAN (address->name));
  if (stores && (name.is_input || result->guard))
    wf_refuse (decoder->linker, "a store to '%.*s' cannot be %s",
               WF_SHOW_SPAN (address->name),
               name.is_input ? "made: it is an input" : "predicated");

  result->opcode = stores ? WF_OP_STORE_PARAMETER : WF_OP_LOAD_PARAMETER;
  result->base = name.index;
  result->offset = address->bits;

  /* Nearly all have a slot to themselves, and are plain moves.  */
  if (result->count == 1 && result->size == sizeof (uint64_t))
    {
      result->opcode = WF_OP_MOVE;
      *(stores ? result->to : result->from)
          = name.index + (uint32_t) (address->bits / sizeof (uint64_t));
    }
}

void
wf_decode_load (struct wf_decoder *decoder)
{
  struct wf_instruction *result = decoder->result;

  read_shape (decoder);
  wf_elements (decoder, &decoder->operands[0], result->count, true, result->to);
  result->opcode = WF_OP_LOAD;
  if (wf_take_word (decoder, "param"))
    access_parameter (decoder, 1, false);
  else
    read_address (decoder, 1);
}

void
wf_decode_store (struct wf_decoder *decoder)
{
  struct wf_instruction *result = decoder->result;

  read_shape (decoder);
  wf_elements (decoder, &decoder->operands[1], result->count, false,
               result->from);
  result->opcode = WF_OP_STORE;
  if (wf_take_word (decoder, "param"))
    access_parameter (decoder, 0, true);
  else
    read_address (decoder, 0);
}

/* Find the load from which SWAP, a compare-and-swap, takes its first guess.  To
   update a narrow value, that loads its whole word.  */

static void
mark_guess (struct wf_routine *routine, const struct wf_instruction *swap)
{
  const size_t furthest = 32;

  for (size_t back = 1; back <= routine->code.count && back <= furthest; back++)
    {
      struct wf_instruction *load
          = &routine->code.items[routine->code.count - back];

      if (load->opcode == WF_OP_LOAD && load->base == swap->base
          && load->offset == swap->offset && load->size == swap->size)
        {
          load->modes |= WF_MODE_GUESSES;
          return;
        }
    }
}

void
wf_decode_atomic (struct wf_decoder *decoder)
{
  struct wf_instruction *result = decoder->result;
  size_t address = strcmp (decoder->mnemonic, "atom") == 0;
  const char *prefix = "atom";

  if (decoder->operand_count < address + 2)
    wf_expect_operands (decoder, address + 2);
  result->opcode = WF_OP_ATOMIC;
  result->count = 1;
  result->size = wf_type_bytes (decoder->type);
  result->to[0] = address ? wf_destination (decoder, &decoder->operands[0])
                          : WF_SLOT_SINK;
  read_address (decoder, address);
  decoder->linker->routine->uses.order_matters = true;

  /* Some are ordinary arithmetic on the old value.  */
  static const char *const shared[]
      = { "add", "and", "or", "xor", "min", "max" };
  for (size_t i = 0; i < sizeof shared / sizeof *shared; i++)
    if (wf_take_word (decoder, shared[i]))
      prefix = shared[i];
  result->operation = wf_take_operation (decoder, prefix);
  if (!result->operation || result->size < 2)
    {
      decoder->lacking = true;
      return;
    }
  if (strcmp (result->operation->name, "add.f32") == 0)
    result->modes |= WF_MODE_FLUSH_SOURCES | WF_MODE_FLUSH_RESULT;
  if (result->operation->sources == 3)
    mark_guess (decoder->linker->routine, result);
  wf_expect_operands (decoder, address + result->operation->sources);
  for (size_t i = 1; i < result->operation->sources; i++)
    result->from[i] = wf_source (decoder, &decoder->operands[address + i]);
}

void
wf_decode_address (struct wf_decoder *decoder)
{
  struct wf_instruction *result = decoder->result;
  const struct wf_ptx_operand *source = &decoder->operands[1];
  bool to_space = wf_take_word (decoder, "to");
  uint64_t window = take_space (decoder);

  decoder->lacking |= !result->space || wf_take_type (decoder) != sizeof window;
  wf_expect_operands (decoder, 2);
  if (!decoder->lacking && source->kind == WF_PTX_NAME)
    {
      struct wf_name name = wf_look_up (decoder->linker, source->name);

      if (to_space && name.kind != WF_NAME_REGISTER)
        wf_refuse (decoder->linker, "'cvta.to' needs a register");
      check_space (decoder, &name, source->name);
    }
  result->opcode = WF_OP_COMPUTE;
  result->operation = wf_find_operation ("add.u64");
  result->to[0] = wf_destination (decoder, &decoder->operands[0]);
  result->from[0] = wf_source (decoder, source);
  result->from[1]
      = wf_constant_slot (decoder->linker, to_space ? -window : window);
}
