/* The types that an instruction and its operands may have.  These are the rules
   that ptxas applies, for the instructions that the executor can run.  */

#include "simulator/linker/decoder.h"

#include <fnmatch.h>
#include <string.h>

#define ROUNDED ".r[nzmp]"
#define FLOAT_MODES "*(.ftz|.sat)"

/* An opcode must match one of these, and the first gives a letter for each
   operand:

     T  the opcode's last type       t  that, or a wider register
     W  twice as wide as T           f  the type before it, or a wider register
     u  .u32                         p  .pred
     a  an address, which accesses.c checks  */

static const struct
{
  const char *pattern, *operands;
} forms[] = {
  { "mov.*", "TT" },
  { "ld?(u).*", "ta" },
  { "st.*", "at" },
  { "cvta.*.u64", "TT" },
  { "@(and|or|xor|not|cnot|brev).@(b*|pred)", "TTT" },
  { "@(shl.b|shr.)*", "TTu" },
  { "@(popc|clz).b*", "uT" },
  { "shf.*.b32", "TTTu" },
  { "bfe.[us]*", "TTuu" },
  { "v@(add|sub).*", "uuuu" },
  { "@(mul|mad).wide.[us]*", "WTTW" },
  { "@(add|sub|div|rem|min|max|neg|abs|m??.lo|mul.hi).[us]??", "TTTT" },
  { "@(add|sub|mul)*(" ROUNDED "|.ftz|.sat).f??", "TTT" },
  { "@(min|max|neg|abs|copysign)?(.ftz).f??", "TTT" },
  { "@(div|rcp|sqrt|fma|mad)*@(" ROUNDED "|.approx|.full)*.f??", "TTTT" },
  { "@(sin|cos|ex2|lg2|tanh|rsqrt)*.approx*", "TT" },
  { "setp.@(eq.b|ne.b|*.[usf])??", "pTT" },
  { "testp.*", "pT" },
  { "set.*", "uTT" },
  { "selp.*", "TTTp" },
  { "cvt.[us]+([0-9]).[us]+([0-9])", "ft" },
  { "cvt*" ROUNDED FLOAT_MODES ".@(f??.[us]*|f32.f64)", "ft" },
  { "cvt*" ROUNDED "i" FLOAT_MODES ".[usf]*.f??", "ft" },
  { "cvt" FLOAT_MODES ".@(f??.f32|f64.f64)", "ft" },
  { "atom*.@(and|or|xor|exch|cas)*.b@(32|64)", "TaTT" },
  { "atom*.cas*.b16", "TaTT" },
  { "atom*.@(add*.@(s32|[uf]@(32|64))|@(min|max|inc|dec)*.[us]@(32|64))",
    "TaT" },
  { "red*.@(and|or|xor)*.b@(32|64)", "aT" },
  { "red*.@(add*.@(s32|[uf]@(32|64))|@(min|max|inc|dec)*.[us]@(32|64))", "aT" },
  { "shfl.*.b32", "TTTTu" },
  { "vote*.@(ballot*.b32|@(all|any|uni)*.pred)", "Tpu" },
  { "activemask.b32", "T" },
  { "bar*.red.*", "Tu" },
  { "bar*", "uu" },
  { "@(bra|call|ret|exit|trap|membar|fence|nanosleep|prefetch)*", "" },
};

struct wf_type
wf_type_named (const char *word, size_t length)
{
  uint8_t bits = 0;

  if (length == 4 && memcmp (word, "pred", length) == 0)
    return (struct wf_type){ 'p', 1 };
  for (size_t i = 1; i < length; i++)
    bits = (uint8_t) (10 * bits + word[i] - '0');
  return length > 1 && length < 4 && strchr ("busf", *word)
                 && (bits == 8 || bits == 16 || bits == 32 || bits == 64)
             ? (struct wf_type){ *word, bits / 8 }
             : (struct wf_type){ 0 };
}

/* Return the letters of OPCODE's operands.  An image has few opcodes, and each
   is matched once.  */

static const char *
operands_of (struct wf_linker *linker, struct wf_ptx_span opcode)
{
  const struct wf_slot *known
      = wf_map_find (&linker->forms, opcode.text, opcode.length);

  if (known)
    return forms[known->value].operands;

  const char *text
      = wf_arena_text (&linker->program->arena, opcode.text, opcode.length);
  for (uint32_t i = 0; i < WF_COUNT (forms); i++)
    if (fnmatch (forms[i].pattern, text, FNM_EXTMATCH) == 0)
      {
        wf_remember (linker, &linker->forms, opcode, i);
        return forms[i].operands;
      }
  wf_refuse (linker, "'%s' has a wrong type, or a wrong or missing modifier",
             text);
}

/* A type of plain bits goes with any of its size, and integers of either sign
   go with each other.  Only predicates go with predicates.  */

static bool
fits (struct wf_type has, struct wf_type wanted, bool may_be_wider)
{
  bool any_kind = has.kind == 'b' || wanted.kind == 'b';

  return !has.kind
         || ((has.kind == 'p') == (wanted.kind == 'p')
             && (any_kind || (has.kind == 'f') == (wanted.kind == 'f'))
             && (has.bytes == wanted.bytes
                 || (may_be_wider && has.bytes > wanted.bytes
                     && (any_kind || has.kind != 'f'))));
}

/* Return whether the scalar OPERAND can stand where WANTED is.  */

static bool
scalar_fits (struct wf_decoder *decoder, const struct wf_ptx_operand *operand,
             struct wf_type wanted, bool may_be_wider)
{
  if (operand->kind == WF_PTX_INTEGER)
    return wanted.kind != 'f';
  if (wf_is_literal (operand))
    return wanted.kind == 'f'
           || (wanted.kind == 'b'
               && wanted.bytes == (operand->kind == WF_PTX_F32 ? 4 : 8));

  struct wf_name name = wf_look_up (decoder->linker, operand->name);
  bool moves = strcmp (decoder->mnemonic, "mov") == 0;

  if (name.kind == WF_NAME_SYMBOL || name.kind == WF_NAME_LOCAL)
    return (moves || strcmp (decoder->mnemonic, "cvta") == 0)
           && wanted.kind != 'f';

  /* The sizes and indices of the grid once had 16 bits.  */
  if (name.kind == WF_NAME_SPECIAL && *operand->name.text == '%')
    return (moves || strcmp (decoder->mnemonic, "cvt") == 0)
           && fits (name.type, wanted,
                    operand->name.text[operand->name.length - 2] == '.');
  return fits (name.type, wanted, may_be_wider);
}

static bool
operand_fits (struct wf_decoder *decoder, const struct wf_ptx_operand *operand,
              struct wf_type wanted, bool may_be_wider)
{
  struct wf_ptx_span rest = operand->name;
  struct wf_ptx_operand item;

  if (operand->kind != WF_PTX_LIST)
    return scalar_fits (decoder, operand, wanted, may_be_wider);
  while (wf_next_item (decoder, &rest, &item))
    {
      if (!scalar_fits (decoder, &item, wanted, may_be_wider))
        return false;
      if (operand->opener == '|')
        wanted = (struct wf_type){ 'p', 1 };
    }
  return true;
}

void
wf_check_types (struct wf_decoder *decoder, struct wf_ptx_span opcode)
{
  const struct wf_instruction *result = decoder->result;
  const char *letters = operands_of (decoder->linker, opcode);
  struct wf_type last = wf_type_named (decoder->type, strlen (decoder->type));

  for (size_t i = 0; i < decoder->operand_count && letters[i]; i++)
    {
      struct wf_type wanted = last;

      if (letters[i] == 'a')
        continue;
      if (letters[i] == 'u' || letters[i] == 'p')
        wanted = (struct wf_type){ letters[i], letters[i] == 'u' ? 4 : 1 };
      else if (letters[i] == 'f')
        wanted = wf_type_named (decoder->made, strlen (decoder->made));
      else if (letters[i] == 'W')
        wanted.bytes *= 2;
      else if (result->opcode == (i ? WF_OP_PACK : WF_OP_UNPACK))
        wanted = (struct wf_type){ 'b', last.kind == 'b' ? result->size : 0 };
      if (!operand_fits (decoder, &decoder->operands[i], wanted,
                         letters[i] == 't' || letters[i] == 'f'))
        wf_refuse (decoder->linker, "operand %zu of '%.*s' has the wrong type",
                   i + 1, WF_SHOW_SPAN (opcode));
    }
}

void
wf_check_arguments (struct wf_decoder *decoder, struct wf_ptx_span callee,
                    struct wf_ptx_span given, struct wf_ptx_span declared)
{
  struct wf_ptx_variable formal;
  struct wf_ptx_operand actual;

  for (;;)
    {
      bool wanted
          = declared.length && wf_ptx_next_parameter (&declared, &formal) > 0;
      bool found = wf_next_item (decoder, &given, &actual);

      if (!wanted && !found)
        return;
      if (wanted != found
          || !scalar_fits (decoder, &actual,
                           wf_type_named (formal.type.text, formal.type.length),
                           false))
        wf_refuse (decoder->linker,
                   "the call does not match the declaration of '%.*s'",
                   WF_SHOW_SPAN (callee));
    }
}
