/* Taking an instruction apart: the words of its opcode, and its operands.  */

#include "simulator/linker/decoder.h"

#include <string.h>

static void
cut_opcode (struct wf_decoder *decoder, struct wf_ptx_span opcode)
{
  char *rest = decoder->text;

  decoder->mnemonic = decoder->type = decoder->made = "";
  if (opcode.length + 2 > sizeof decoder->text)
    {
      decoder->lacking = true;
      return;
    }
  memcpy (mempcpy (rest, opcode.text, opcode.length), ".", 2);
  wf_check_instruction (decoder->linker, rest);
  rest[opcode.length] = '\0';

  decoder->mnemonic = strsep (&rest, ".");
  while (rest && decoder->word_count < WF_MAX_WORDS)
    {
      decoder->made = decoder->type;
      decoder->type = strsep (&rest, ".");
      decoder->words[decoder->word_count++] = decoder->type;
    }
  decoder->lacking = rest != NULL;
}

void
wf_start_decoder (struct wf_decoder *decoder, struct wf_linker *linker,
                  const struct wf_ptx_instruction *instruction,
                  struct wf_instruction *result)
{
  struct wf_ptx_span rest = instruction->operands;

  decoder->linker = linker;
  decoder->result = result;
  decoder->word_count = decoder->operand_count = 0;
  cut_opcode (decoder, instruction->opcode);

  if (instruction->guard.length)
    {
      struct wf_name guard = wf_look_up (linker, instruction->guard);

      if (guard.kind != WF_NAME_REGISTER || guard.type.kind != 'p')
        wf_refuse (linker, "'%.*s' is not a predicate",
                   WF_SHOW_SPAN (instruction->guard));
      result->guard = guard.index;
    }

  /* Operands of other forms belong to instructions that the executor lacks,
     such as those on textures.  */
  for (int found; rest.length && !decoder->lacking
                  && (found = wf_ptx_next_operand (
                          &rest, &decoder->operands[decoder->operand_count]));)
    if (found < 0)
      wf_refuse (linker, "malformed operand");
    else
      decoder->lacking
          = decoder->operands[decoder->operand_count].kind == WF_PTX_ELEMENT
            || decoder->operands[decoder->operand_count].opener == '['
            || ++decoder->operand_count == WF_MAX_OPERANDS;
}

static void
remove_word (struct wf_decoder *decoder, size_t index)
{
  memmove (&decoder->words[index], &decoder->words[index + 1],
           (--decoder->word_count - index) * sizeof *decoder->words);
}

bool
wf_take_word (struct wf_decoder *decoder, const char *word)
{
  for (size_t i = 0; i < decoder->word_count; i++)
    if (decoder->words[i][0] == word[0]
        && strcmp (decoder->words[i], word) == 0)
      {
        remove_word (decoder, i);
        return true;
      }
  return false;
}

bool
wf_ignore_words (struct wf_decoder *decoder, const char *words)
{
  size_t before = decoder->word_count;

  for (size_t i = before; i--;)
    {
      const char *word = decoder->words[i], *found = words;

      while (*word && (found = strstr (found + 1, word)))
        if (found[-1] == ' ' && found[strlen (word)] == ' ')
          {
            remove_word (decoder, i);
            break;
          }
    }
  return decoder->word_count != before;
}

uint8_t
wf_take_vector (struct wf_decoder *decoder)
{
  return wf_take_word (decoder, "v2")   ? 2
         : wf_take_word (decoder, "v4") ? 4
                                        : 1;
}

uint8_t
wf_take_type (struct wf_decoder *decoder)
{
  uint8_t bytes = wf_type_bytes (decoder->type);

  decoder->lacking |= !bytes || !wf_take_word (decoder, decoder->type);
  return bytes;
}

const struct wf_operation *
wf_take_operation (struct wf_decoder *decoder, const char *prefix)
{
  char name[2 * WF_MAX_OPCODE];
  char *end = stpcpy (name, prefix);

  for (size_t i = 0; i < decoder->word_count; i++)
    {
      char *word = stpcpy (end, ".");

      end = stpcpy (word, decoder->words[i]);
      if (*word == 'b' && wf_type_bytes (word))
        *word = 'u';
    }
  decoder->word_count = 0;
  return wf_find_operation (name);
}

void
wf_expect_operands (struct wf_decoder *decoder, size_t count)
{
  if (decoder->operand_count != count)
    wf_refuse (decoder->linker, "'%s' takes %zu operands here, not %zu",
               decoder->mnemonic, count, decoder->operand_count);
}

bool
wf_next_item (struct wf_decoder *decoder, struct wf_ptx_span *rest,
              struct wf_ptx_operand *item)
{
  int found = rest->length ? wf_ptx_next_operand (rest, item) : 0;

  if (found < 0)
    wf_refuse (decoder->linker, "malformed list");
  return found;
}

uint8_t
wf_list_length (struct wf_decoder *decoder, const struct wf_ptx_operand *list)
{
  struct wf_ptx_span rest = list->name;
  struct wf_ptx_operand item;
  size_t count = 0;

  while (wf_next_item (decoder, &rest, &item))
    count++;
  if (count == 0 || count > WF_MAX_ELEMENTS)
    wf_refuse (decoder->linker, "a vector has 1 to %d elements",
               WF_MAX_ELEMENTS);
  return (uint8_t) count;
}

uint32_t
wf_source (struct wf_decoder *decoder, const struct wf_ptx_operand *operand)
{
  struct wf_linker *linker = decoder->linker;

  if (operand->kind == WF_PTX_ADDRESS || operand->kind == WF_PTX_LIST)
    wf_refuse (linker, "'%s' cannot take an address or a list here",
               decoder->mnemonic);
  if (wf_is_literal (operand))
    return wf_constant_slot (
        linker,
        wf_literal_bits (operand, (struct wf_ptx_span){
                                      decoder->type, strlen (decoder->type) }));

  struct wf_name name = wf_look_up (linker, operand->name);
  if (name.kind == WF_NAME_SYMBOL)
    linker->program->symbols.items[name.index].address_taken = true;
  if (name.kind == WF_NAME_SYMBOL || name.kind == WF_NAME_LOCAL)
    return wf_address_slot (linker, &name, operand->bits, false);
  if ((name.kind == WF_NAME_REGISTER || name.kind == WF_NAME_SPECIAL)
      && name.slots == 1 && !operand->bits && !operand->negated)
    return name.index;
  decoder->lacking = true;
  return WF_SLOT_ZERO;
}

uint32_t
wf_destination (struct wf_decoder *decoder,
                const struct wf_ptx_operand *operand)
{
  /* Such as the two results of "setp p|q".  */
  if (operand->kind == WF_PTX_LIST)
    {
      decoder->lacking = true;
      return WF_SLOT_SINK;
    }
  if (operand->kind == WF_PTX_NAME)
    {
      struct wf_name name = wf_look_up (decoder->linker, operand->name);

      decoder->lacking |= name.slots != 1;
      if (name.kind == WF_NAME_REGISTER)
        return name.index;
    }
  wf_refuse (decoder->linker, "the result of '%s' must be a register",
             decoder->mnemonic);
}

void
wf_elements (struct wf_decoder *decoder, const struct wf_ptx_operand *operand,
             uint8_t count, bool are_written, uint32_t *slots)
{
  uint32_t (*slot_of) (struct wf_decoder *, const struct wf_ptx_operand *)
      = are_written ? wf_destination : wf_source;

  if (operand->kind == WF_PTX_LIST)
    {
      struct wf_ptx_span rest = operand->name;
      struct wf_ptx_operand item;

      if (wf_list_length (decoder, operand) != count)
        wf_refuse (decoder->linker, "expected a vector of %u", count);
      while (wf_next_item (decoder, &rest, &item))
        *slots++ = slot_of (decoder, &item);
    }
  else if (count == 1)
    *slots = slot_of (decoder, operand);
  else
    {
      struct wf_name name = { 0 };

      if (operand->kind == WF_PTX_NAME)
        name = wf_look_up (decoder->linker, operand->name);
      if (name.kind != WF_NAME_REGISTER || name.slots != count)
        wf_refuse (decoder->linker, "expected a vector of %u", count);
      for (uint32_t i = 0; i < count; i++)
        slots[i] = name.index + i;
    }
}
