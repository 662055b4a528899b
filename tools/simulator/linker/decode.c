/* Translating one PTX instruction.

   What is malformed refuses the link.  What is well formed and unknown becomes
   WF_OP_UNKNOWN, which is an error only if a kernel comes to it.  */

#include "internal.h"
#include "simulator/linker/decoder.h"

#include <string.h>

static void
read_modes (struct wf_decoder *decoder)
{
  struct wf_instruction *result = decoder->result;
  bool converts = strcmp (decoder->mnemonic, "cvt") == 0;
  const char *source = decoder->type, *made = converts ? decoder->made : source;

  wf_ignore_words (decoder, " rn approx full ");
  if (wf_take_word (decoder, "rz"))
    result->modes |= WF_MODE_TOWARD_ZERO;
  if (wf_take_word (decoder, "rm"))
    result->modes |= WF_MODE_DOWNWARD;
  if (wf_take_word (decoder, "rp"))
    result->modes |= WF_MODE_UPWARD;
  if (wf_take_word (decoder, "ftz"))
    {
      if (strcmp (source, "f32") == 0)
        result->modes |= WF_MODE_FLUSH_SOURCES;
      if (strcmp (made, "f32") == 0
          && strncmp (decoder->mnemonic, "set", 3) != 0)
        result->modes |= WF_MODE_FLUSH_RESULT;
    }

  /* A float that becomes an integer saturates anyway.  */
  if ((*made == 'f' || *source == 'f') && wf_take_word (decoder, "sat")
      && *made == 'f')
    result->modes |= WF_MODE_SATURATE;
  result->size = wf_type_bytes (made);
}

static void
decode_arithmetic (struct wf_decoder *decoder)
{
  struct wf_instruction *result = decoder->result;
  const struct wf_ptx_operand *operands = decoder->operands;

  /* GCC writes set.u32.eq.u64, and NVIDIA set.eq.u32.u64.  */
  if (strcmp (decoder->mnemonic, "set") == 0 && decoder->word_count == 3
      && wf_type_bytes (decoder->words[0]))
    {
      const char *type = decoder->words[0];

      decoder->words[0] = decoder->words[1];
      decoder->words[1] = type;
    }
  read_modes (decoder);
  result->operation = wf_take_operation (decoder, decoder->mnemonic);
  if (!result->operation)
    {
      decoder->lacking = true;
      return;
    }

  wf_expect_operands (decoder, 1u + result->operation->sources);
  result->opcode = result->modes ? WF_OP_COMPUTE_MODES : WF_OP_COMPUTE;
  result->to[0] = wf_destination (decoder, &operands[0]);
  for (size_t i = 0; i < result->operation->sources; i++)
    result->from[i] = wf_source (decoder, &operands[i + 1]);
}

/* Return how many elements OPERAND has, or zero if it is no vector.  */

static uint8_t
vector_length (struct wf_decoder *decoder, const struct wf_ptx_operand *operand)
{
  if (operand->kind == WF_PTX_LIST)
    return wf_list_length (decoder, operand);
  if (operand->kind != WF_PTX_NAME)
    return 0;

  struct wf_name name = wf_look_up (decoder->linker, operand->name);
  return name.kind == WF_NAME_REGISTER && name.slots > 1 ? (uint8_t) name.slots
                                                         : 0;
}

/* Decode a move that PACKS COUNT elements into one word, or unpacks them.  */

static void
decode_packing (struct wf_decoder *decoder, bool packs, uint8_t count)
{
  struct wf_instruction *result = decoder->result;
  const struct wf_ptx_operand *operands = decoder->operands;

  result->opcode = packs ? WF_OP_PACK : WF_OP_UNPACK;
  result->count = count;
  result->size = wf_take_type (decoder) / count;
  wf_elements (decoder, &operands[0], packs ? 1 : count, true, result->to);
  wf_elements (decoder, &operands[1], packs ? count : 1, false, result->from);
  decoder->lacking |= result->size == 0;
}

static void
decode_move (struct wf_decoder *decoder)
{
  struct wf_instruction *result = decoder->result;
  const struct wf_ptx_operand *operands = decoder->operands;
  uint8_t count = wf_take_vector (decoder);

  wf_expect_operands (decoder, 2);
  if (count > 1)
    {
      wf_take_type (decoder);
      result->opcode = WF_OP_MOVE;
      result->count = count;
      wf_elements (decoder, &operands[0], count, true, result->to);
      wf_elements (decoder, &operands[1], count, false, result->from);
    }
  else if (wf_ptx_span_is (operands[1].name, "%clock64")
           || wf_ptx_span_is (operands[1].name, "%clock")
           || wf_ptx_span_is (operands[1].name, "%globaltimer"))
    {
      wf_take_type (decoder);
      decoder->linker->routine->uses.reads_clock = true;
      result->opcode = WF_OP_CLOCK;
      result->to[0] = wf_destination (decoder, &operands[0]);
    }
  else if ((count = vector_length (decoder, &operands[1])))
    decode_packing (decoder, true, count);
  else if ((count = vector_length (decoder, &operands[0])))
    decode_packing (decoder, false, count);
  else
    decode_arithmetic (decoder);
}

static void
decode_branch (struct wf_decoder *decoder)
{
  struct wf_linker *linker = decoder->linker;

  wf_expect_operands (decoder, 1);
  if (decoder->operands[0].kind != WF_PTX_NAME)
    wf_refuse (linker, "a branch needs a label");
  decoder->result->opcode = WF_OP_BRANCH;
  if (wf_take_word (decoder, "uni"))
    decoder->result->modes |= WF_MODE_UNIFORM;
  WF_APPEND (linker, linker->branches)
      = (struct wf_forward_branch){ decoder->operands[0].name,
                                    (uint32_t) linker->routine->code.count };
}

/* Add the slots of the results or arguments in LIST to those of the function's
   calls, and return how many they are.  */

static uint32_t
add_call_slots (struct wf_decoder *decoder, const struct wf_ptx_operand *list,
                bool are_results)
{
  struct wf_linker *linker = decoder->linker;
  size_t before = linker->routine->call_slots.count;
  struct wf_ptx_span rest = list->name;
  struct wf_ptx_operand item;

  while (wf_next_item (decoder, &rest, &item))
    {
      struct wf_name name = { .slots = 1 };

      if (item.kind == WF_PTX_NAME)
        name = wf_look_up (linker, item.name);
      if (name.kind != WF_NAME_PARAMETER)
        {
          name.index = are_results ? wf_destination (decoder, &item)
                                   : wf_source (decoder, &item);
          name.slots = 1;
        }
      for (uint32_t i = 0; i < name.slots; i++)
        WF_APPEND (linker, linker->routine->call_slots) = name.index + i;
    }
  return (uint32_t) (linker->routine->call_slots.count - before);
}

static void
decode_call (struct wf_decoder *decoder)
{
  struct wf_linker *linker = decoder->linker;
  struct wf_routine *routine = linker->routine;
  const struct wf_ptx_operand *operand = decoder->operands;
  const struct wf_ptx_operand *end = operand + decoder->operand_count;
  struct wf_call call = { .first = (uint32_t) routine->call_slots.count };
  struct wf_ptx_span results = { 0 }, arguments = { 0 };

  wf_take_word (decoder, "uni");
  if (operand < end && operand->kind == WF_PTX_LIST)
    {
      results = operand->name;
      call.results = add_call_slots (decoder, operand++, true);
    }
  if (operand == end || operand->kind != WF_PTX_NAME)
    wf_refuse (linker, "a call needs a function");

  struct wf_ptx_span spelling = operand->name;
  struct wf_name callee = wf_look_up (linker, spelling);
  if (callee.kind == WF_NAME_SYMBOL)
    decoder->result->from[0] = wf_address_slot (linker, &callee, 0, true);
  else
    {
      decoder->result->from[0] = wf_source (decoder, operand);
      routine->uses.indirect_calls = true;
    }
  if (++operand < end && operand->kind == WF_PTX_LIST)
    {
      arguments = operand->name;
      call.arguments = add_call_slots (decoder, operand, false);
    }
  if (callee.kind == WF_NAME_SYMBOL)
    {
      const struct wf_definition *symbol
          = &linker->program->symbols.items[callee.index];

      wf_check_arguments (decoder, spelling, results, symbol->results);
      wf_check_arguments (decoder, spelling, arguments, symbol->parameters);
    }
  decoder->result->opcode = WF_OP_CALL;
  decoder->result->target = (uint32_t) routine->calls.count;
  WF_APPEND (linker, routine->calls) = call;
}

/* Take the word that says which variant this is, from FIRST on.  */

static void
take_variant (struct wf_decoder *decoder, const char *const *words,
              enum wf_variant first)
{
  for (; *words; words++, first++)
    if (wf_take_word (decoder, *words))
      {
        decoder->result->variant = (uint8_t) first;
        return;
      }
  decoder->lacking = true;
}

/* Read the mask of a .sync form, which comes after COUNT other operands.  The
   older forms wait for no lane.  */

static void
read_member_mask (struct wf_decoder *decoder, size_t count)
{
  bool syncs = wf_take_word (decoder, "sync");

  wf_expect_operands (decoder, count + syncs);
  if (!syncs)
    return;
  decoder->result->modes |= WF_MODE_MASKED;
  decoder->result->base = wf_source (decoder, &decoder->operands[count]);
}

static uint32_t
voted_predicate (struct wf_decoder *decoder, struct wf_ptx_operand operand)
{
  if (operand.negated)
    decoder->result->modes |= WF_MODE_NEGATED;
  operand.negated = false;
  return wf_source (decoder, &operand);
}

static void
decode_shuffle (struct wf_decoder *decoder)
{
  static const char *const variants[] = { "idx", "up", "down", "bfly", NULL };
  struct wf_instruction *result = decoder->result;

  result->opcode = WF_OP_SHUFFLE;
  take_variant (decoder, variants, WF_SHUFFLE_INDEX);
  wf_take_word (decoder, "b32");
  read_member_mask (decoder, 4);
  result->count = decoder->operands[0].kind == WF_PTX_LIST ? 2 : 1;
  wf_elements (decoder, &decoder->operands[0], result->count, true, result->to);
  for (size_t i = 0; i < 3; i++)
    result->from[i] = wf_source (decoder, &decoder->operands[i + 1]);
}

static void
decode_vote (struct wf_decoder *decoder)
{
  static const char *const variants[] = { "ballot", "all", "any", "uni", NULL };

  decoder->result->opcode = WF_OP_VOTE;
  take_variant (decoder, variants, WF_VOTE_BALLOT);
  wf_ignore_words (decoder, " b32 pred ");
  read_member_mask (decoder, 2);
  decoder->result->to[0] = wf_destination (decoder, &decoder->operands[0]);
  decoder->result->from[0] = voted_predicate (decoder, decoder->operands[1]);
}

static void
decode_barrier (struct wf_decoder *decoder)
{
  struct wf_instruction *result = decoder->result;
  struct wf_uses *uses = &decoder->linker->routine->uses;
  const struct wf_ptx_operand *operand = decoder->operands;
  size_t count = decoder->operand_count;

  if (wf_take_word (decoder, "warp"))
    {
      result->opcode = WF_OP_WARP_SYNC;
      read_member_mask (decoder, 0);
      return;
    }
  if (wf_take_word (decoder, "cluster"))
    {
      decoder->lacking = true;
      return;
    }

  result->opcode = WF_OP_BARRIER;
  result->variant
      = wf_take_word (decoder, "arrive") ? WF_BARRIER_ARRIVE : WF_BARRIER_WAIT;
  if (wf_take_word (decoder, "red") && count > 2)
    {
      result->variant = wf_take_word (decoder, "and")  ? WF_VOTE_ALL
                        : wf_take_word (decoder, "or") ? WF_VOTE_ANY
                                                       : WF_VOTE_COUNT;
      result->from[2] = voted_predicate (decoder, operand[count - 1]);
      result->to[0] = wf_destination (decoder, operand++);
      count -= 2;
    }
  if (wf_take_word (decoder, "aligned") || !strcmp (decoder->mnemonic, "bar"))
    result->modes |= WF_MODE_ALIGNED;
  wf_ignore_words (decoder, " sync cta popc u32 pred ");
  if (count != 1 && count != 2)
    wf_refuse (decoder->linker, "a barrier takes a number and a thread count");
  if (operand->kind == WF_PTX_INTEGER && operand->bits >= WF_BARRIERS)
    wf_refuse (decoder->linker, "barriers are numbered from 0 to %d",
               WF_BARRIERS - 1);
  for (size_t i = 0; i < count; i++)
    result->from[i] = wf_source (decoder, &operand[i]);

  /* ptxas reserves them all if it cannot tell which is meant.  */
  uses->barriers = wf_max (uses->barriers, operand->kind == WF_PTX_INTEGER
                                               ? (uint32_t) operand->bits + 1
                                               : WF_BARRIERS);
}

static void
decode_active_mask (struct wf_decoder *decoder)
{
  wf_take_type (decoder);
  wf_expect_operands (decoder, 1);
  decoder->result->opcode = WF_OP_ACTIVE_MASK;
  decoder->result->to[0] = wf_destination (decoder, &decoder->operands[0]);
}

/* Those with no function have an opcode and nothing more.  */

static const struct
{
  const char *mnemonic;
  void (*decode) (struct wf_decoder *);
  enum wf_opcode opcode;
} mnemonics[] = {
  { "mov", .decode = decode_move },
  { "ld", .decode = wf_decode_load },
  { "st", .decode = wf_decode_store },
  { "bra", .decode = decode_branch },
  { "call", .decode = decode_call },
  { "cvta", .decode = wf_decode_address },
  { "atom", .decode = wf_decode_atomic },
  { "red", .decode = wf_decode_atomic },
  { "ldu", .decode = wf_decode_load },
  { "shfl", .decode = decode_shuffle },
  { "vote", .decode = decode_vote },
  { "bar", .decode = decode_barrier },
  { "barrier", .decode = decode_barrier },
  { "activemask", .decode = decode_active_mask },
  { "ret", .opcode = WF_OP_RETURN },
  { "exit", .opcode = WF_OP_EXIT },
  { "trap", .opcode = WF_OP_TRAP },
  { "membar", .opcode = WF_OP_FENCE },
  { "fence", .opcode = WF_OP_FENCE },
  { "nanosleep", .opcode = WF_OP_NOTHING },
  { "prefetch", .opcode = WF_OP_NOTHING },
};

static void
decode (struct wf_decoder *decoder)
{
  for (size_t i = 0; i < sizeof mnemonics / sizeof *mnemonics; i++)
    if (decoder->mnemonic[0] == mnemonics[i].mnemonic[0]
        && strcmp (decoder->mnemonic, mnemonics[i].mnemonic) == 0)
      {
        decoder->result->opcode = (uint8_t) mnemonics[i].opcode;
        if (mnemonics[i].decode)
          mnemonics[i].decode (decoder);
        else
          decoder->word_count = 0;
        return;
      }
  decode_arithmetic (decoder);
}

void
wf_decode (struct wf_linker *linker,
           const struct wf_ptx_instruction *instruction)
{
  struct wf_instruction result
      = { .guard_negated = instruction->guard_negated };
  struct wf_decoder decoder;

  wf_start_decoder (&decoder, linker, instruction, &result);
  if (!decoder.lacking)
    decode (&decoder);
  if (decoder.lacking || decoder.word_count)
    result.opcode = WF_OP_UNKNOWN;
  else
    wf_check_types (&decoder, instruction->opcode);
  WF_APPEND (linker, linker->routine->code) = result;
  WF_APPEND (linker, linker->routine->sources) = linker->source;
  linker->source.forked = linker->source.joining = 0;
}
