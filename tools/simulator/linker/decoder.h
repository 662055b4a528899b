/* An instruction on its way from text to slots.  operands.c takes it apart,
   accesses.c decodes those that touch memory, and decode.c the others.  */

#ifndef WF_SIM_DECODER_H
#define WF_SIM_DECODER_H

#include "simulator/linker/linker.h"

enum
{
  WF_MAX_OPCODE = 96,
  WF_MAX_WORDS = 8,
  WF_MAX_OPERANDS = 6
};

struct wf_decoder
{
  struct wf_linker *linker;
  struct wf_instruction *result;
  bool lacking; /* The executor cannot run it.  */

  /* The opcode, cut at its dots.  A word is removed once it is understood, and
     any that is left makes the instruction unknown.  */
  char text[WF_MAX_OPCODE];
  const char *mnemonic;
  const char *type, *made; /* The last word, and the one before it.  */
  const char *words[WF_MAX_WORDS];
  size_t word_count;

  struct wf_ptx_operand operands[WF_MAX_OPERANDS];
  size_t operand_count;
};

void wf_start_decoder (struct wf_decoder *decoder, struct wf_linker *linker,
                       const struct wf_ptx_instruction *instruction,
                       struct wf_instruction *result);

/* Remove WORD, and return whether it was there.  */

bool wf_take_word (struct wf_decoder *decoder, const char *word);

/* Remove any of WORDS, each of which has a space on both sides.  */

bool wf_ignore_words (struct wf_decoder *decoder, const char *words);

/* Remove "v2" or "v4", and return the number of elements.  */

uint8_t wf_take_vector (struct wf_decoder *decoder);

/* Remove the type, and return its size.  */

uint8_t wf_take_type (struct wf_decoder *decoder);

/* Remove all words, and return the operation that they name after PREFIX, or
   null.  */

const struct wf_operation *wf_take_operation (struct wf_decoder *decoder,
                                              const char *prefix);

void wf_expect_operands (struct wf_decoder *decoder, size_t count);

/* Take the first item off the list *REST, and return false if it has none.  */

bool wf_next_item (struct wf_decoder *decoder, struct wf_ptx_span *rest,
                   struct wf_ptx_operand *item);

uint8_t wf_list_length (struct wf_decoder *decoder,
                        const struct wf_ptx_operand *list);

/* Return the slot of OPERAND.  */

uint32_t wf_source (struct wf_decoder *decoder,
                    const struct wf_ptx_operand *operand);
uint32_t wf_destination (struct wf_decoder *decoder,
                         const struct wf_ptx_operand *operand);

/* Store the SLOTS of the COUNT elements of OPERAND: a list, a vector register
   or, if COUNT is 1, a scalar.  */

void wf_elements (struct wf_decoder *decoder,
                  const struct wf_ptx_operand *operand, uint8_t count,
                  bool are_written, uint32_t *slots);

/* types.c.  Refuse the instruction OPCODE, which has been decoded, if it or an
   operand has a type that ptxas would refuse.  */

void wf_check_types (struct wf_decoder *decoder, struct wf_ptx_span opcode);

/* Likewise if a call of CALLEE has arguments or results that are GIVEN unlike
   those that were DECLARED.  */

void wf_check_arguments (struct wf_decoder *decoder, struct wf_ptx_span callee,
                         struct wf_ptx_span given, struct wf_ptx_span declared);

/* Return the size of the type WORD, or zero if it is no type.  */

static inline uint8_t
wf_type_bytes (const char *word)
{
  struct wf_type type = wf_type_named (word, strlen (word));

  return type.kind == 'p' ? 0 : type.bytes;
}

void wf_decode_load (struct wf_decoder *decoder);
void wf_decode_store (struct wf_decoder *decoder);
void wf_decode_atomic (struct wf_decoder *decoder);
void wf_decode_address (struct wf_decoder *decoder);

#endif
