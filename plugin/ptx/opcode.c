/* Decoding opcodes, and computing their results.  */

#include "ptx/opcode.h"

#include "ptx/syntax.h"
#include "support/array.h"

static const struct
{
  char name[5];
  wf_ir_type type;
} types[] = {
  { "b8", WF_IR_BITS | 1 },      { "b16", WF_IR_BITS | 2 },
  { "b32", WF_IR_B32 },          { "b64", WF_IR_B64 },
  { "b128", WF_IR_BITS | 16 },   { "u8", WF_IR_UNSIGNED | 1 },
  { "u16", WF_IR_UNSIGNED | 2 }, { "u32", WF_IR_U32 },
  { "u64", WF_IR_U64 },          { "s8", WF_IR_SIGNED | 1 },
  { "s16", WF_IR_SIGNED | 2 },   { "s32", WF_IR_SIGNED | 4 },
  { "s64", WF_IR_SIGNED | 8 },   { "f16", WF_IR_FLOAT | 2 },
  { "f32", WF_IR_F32 },          { "f64", WF_IR_F64 },
  { "pred", WF_IR_PRED },
};

wf_ir_type
wf_ir_type_named (struct wf_ptx_span name)
{
  char padded[sizeof types->name] = "";

  if (name.length == 0 || name.length >= sizeof padded)
    return 0;
  memcpy (padded, name.text, name.length);
  for (size_t i = 0; i < WF_COUNT (types); i++)
    if (memcmp (padded, types[i].name, sizeof padded) == 0)
      return types[i].type;
  return 0;
}

const char *
wf_ir_type_name (wf_ir_type type)
{
  for (size_t i = 0; i < WF_COUNT (types); i++)
    if (types[i].type == type)
      return types[i].name;
  return "?";
}

/* The words of each row are separated and ended by blanks.  */

struct opcode_words
{
  unsigned meaning;
  const char *words;
};

static const struct opcode_words mnemonics[] = {
  { WF_IR_MOV, "mov " },
  { WF_IR_CVT, "cvt " },
  { WF_IR_CVTA, "cvta " },
  { WF_IR_NEG, "neg " },
  { WF_IR_NOT, "not " },
  { WF_IR_CNOT, "cnot " },
  { WF_IR_ABS, "abs " },
  { WF_IR_ADD, "add " },
  { WF_IR_SUB, "sub " },
  { WF_IR_MUL, "mul " },
  { WF_IR_MAD, "mad fma " },
  { WF_IR_DIV, "div " },
  { WF_IR_REM, "rem " },
  { WF_IR_MIN, "min " },
  { WF_IR_MAX, "max " },
  { WF_IR_AND, "and " },
  { WF_IR_OR, "or " },
  { WF_IR_XOR, "xor " },
  { WF_IR_SHL, "shl " },
  { WF_IR_SHR, "shr " },
  { WF_IR_SETP, "setp " },
  { WF_IR_SET, "set " },
  { WF_IR_SELP, "selp " },
  { WF_IR_VADD, "vadd " },
  { WF_IR_VSUB, "vsub " },
  { WF_IR_MATH, "sqrt rsqrt rcp sin cos ex2 lg2 tanh copysign brev " },
  { WF_IR_ARITHMETIC, "popc clz bfind bfe bfi prmt shf testp slct lop3 sad "
                      "mul24 mad24 isspacep " },
  { WF_IR_MERGE, "<merge> " },
  { WF_IR_PHI, "<phi> " },
  { WF_IR_LD, "ld ldu " },
  { WF_IR_ST, "st " },
  { WF_IR_ATOM, "atom " },
  { WF_IR_RED, "red <reduce> " },
  { WF_IR_SHFL, "shfl " },
  { WF_IR_VOTE, "vote activemask match " },
  { WF_IR_BAR, "bar barrier " },
  { WF_IR_MEMBAR, "membar fence " },
  { WF_IR_CALL, "call " },
  { WF_IR_CARRY, "addc subc madc " },
  { WF_IR_BRA, "bra " },
  { WF_IR_RET, "ret " },
  { WF_IR_EXIT, "exit " },
  { WF_IR_TRAP, "trap " },
  { WF_IR_OPEN, "{ " },
  { WF_IR_CLOSE, "} " },
  { WF_IR_DECLARE, "<declare> " },
  { WF_IR_FORK, "<fork> " },
  { WF_IR_FORKED, "<forked> " },
  { WF_IR_JOINING, "<joining> " },
  { WF_IR_JOIN, "<join> " },
};

static const struct opcode_words comparisons[] = {
  { WF_IR_EQUAL, "eq " },
  { WF_IR_LESS | WF_IR_GREATER, "ne " },
  { WF_IR_LESS, "lt lo " },
  { WF_IR_LESS | WF_IR_EQUAL, "le ls " },
  { WF_IR_GREATER, "gt hi " },
  { WF_IR_GREATER | WF_IR_EQUAL, "ge hs " },
  { WF_IR_UNORDERED | WF_IR_EQUAL, "equ " },
  { WF_IR_UNORDERED | WF_IR_LESS | WF_IR_GREATER, "neu " },
  { WF_IR_UNORDERED | WF_IR_LESS, "ltu " },
  { WF_IR_UNORDERED | WF_IR_LESS | WF_IR_EQUAL, "leu " },
  { WF_IR_UNORDERED | WF_IR_GREATER, "gtu " },
  { WF_IR_UNORDERED | WF_IR_GREATER | WF_IR_EQUAL, "geu " },
  { WF_IR_LESS | WF_IR_EQUAL | WF_IR_GREATER, "num " },
  { WF_IR_UNORDERED, "nan " },
};

static const struct opcode_words modifiers[] = {
  { 0, "lo sync aligned " },
  { WF_IR_WIDE, "wide " },
  { WF_IR_HIGH, "hi " },
  { WF_IR_UNI, "uni " },
  { WF_IR_VOLATILE, "volatile relaxed acquire release acq_rel mmio cv " },
  { WF_IR_TO, "to " },
  { WF_IR_ROUNDED, "rn " },
  { WF_IR_WARP, "warp " },
  { WF_IR_INDEXED, "idx " },
  { WF_IR_CAS, "cas " },
  { WF_IR_EXCH, "exch " },
};

/* Return the meaning that the COUNT ROWS give WORD, or else OTHERWISE.  */

static unsigned
look_up (const struct opcode_words *rows, size_t count, struct wf_ptx_span word,
         unsigned otherwise)
{
  for (size_t i = 0; i < count; i++)
    for (const char *p = rows[i].words; *p; p = strchr (p, ' ') + 1)
      if (*p == *word.text && strncmp (p, word.text, word.length) == 0
          && p[word.length] == ' ')
        return rows[i].meaning;
  return otherwise;
}

#define LOOK_UP(rows, word, otherwise)                                         \
  look_up (rows, WF_COUNT (rows), word, otherwise)

/* Take the word that *TEXT starts with, and the dots and blanks after it.  */

static struct wf_ptx_span
take_word (const char **text)
{
  struct wf_ptx_span word = { *text, strcspn (*text, ". \t") };

  *text += word.length;
  *text += strspn (*text, ". \t");
  return word;
}

static void
decode_modifier (struct wf_ir_opcode *opcode, struct wf_ptx_span word)
{
  wf_ir_type type = wf_ir_type_named (word);
  bool compares = opcode->op == WF_IR_SETP || opcode->op == WF_IR_SET;
  unsigned meaning;

  if (type)
    {
      opcode->from = type;
      if (!opcode->type)
        opcode->type = type;
    }
  else if (compares && (meaning = LOOK_UP (comparisons, word, 0)))
    opcode->compare = (uint8_t) meaning;
  else if (word.length == 2 && word.text[0] == 'v'
           && strchr ("248", word.text[1]))
    opcode->vector = (uint8_t) (word.text[1] - '0');
  else if (wf_ptx_span_is (word, "cc") && opcode->op <= WF_IR_MAD)
    opcode->op = WF_IR_CARRY;
  else if ((meaning = LOOK_UP (mnemonics, word, WF_IR_MOV)) == WF_IR_RED)
    opcode->has_result = true;
  else if (meaning != WF_IR_MOV)
    opcode->operation = meaning;
  else if (!wf_ptx_find_space (word, &opcode->space))
    opcode->modifiers |= LOOK_UP (modifiers, word, WF_IR_OTHER_MODIFIER);
}

void
wf_ir_decode (const char *text, struct wf_ir_opcode *opcode)
{
  *opcode = (struct wf_ir_opcode){ .text = text, .vector = 1 };
  if (*text == '.')
    {
      opcode->op = WF_IR_PRAGMA;
      return;
    }

  enum wf_ir_op op = LOOK_UP (mnemonics, take_word (&text), WF_IR_UNKNOWN);
  opcode->op = op;
  opcode->has_result = op <= WF_IR_LD || op == WF_IR_ATOM || op == WF_IR_SHFL
                       || op == WF_IR_VOTE || op == WF_IR_CARRY;
  while (*text)
    decode_modifier (opcode, take_word (&text));
}

/* Return how A and B, of TYPE, compare.  */

static unsigned
compare (wf_ir_type type, uint64_t a, uint64_t b)
{
  uint64_t sign = wf_ir_mask (type) ^ wf_ir_mask (type) >> 1;

  if (wf_ir_kind (type) == WF_IR_FLOAT)
    {
      uint64_t infinity = type == WF_IR_F64   ? 0x7ff0000000000000
                          : type == WF_IR_F32 ? 0x7f800000
                                              : 0x7c00;

      if ((a & ~sign) > infinity || (b & ~sign) > infinity)
        return WF_IR_UNORDERED;
      a = a & sign ? -(a & ~sign) : a;
      b = b & sign ? -(b & ~sign) : b;
    }
  if (a == b)
    return WF_IR_EQUAL;
  return (wf_ir_kind (type) >= WF_IR_SIGNED ? (int64_t) a < (int64_t) b : a < b)
             ? WF_IR_LESS
             : WF_IR_GREATER;
}

static uint64_t
multiply (const struct wf_ir_opcode *opcode, uint64_t a, uint64_t b)
{
  unsigned bits = 8 * wf_ir_bytes (opcode->type);

  if (!(opcode->modifiers & WF_IR_HIGH))
    return a * b;
  if (wf_ir_kind (opcode->type) == WF_IR_SIGNED)
    return (uint64_t) ((__int128) (int64_t) a * (int64_t) b >> bits);
  return (uint64_t) ((unsigned __int128) a * b >> bits);
}

static bool
divide (const struct wf_ir_opcode *opcode, uint64_t a, uint64_t b,
        uint64_t *result)
{
  if (b == 0)
    return false;

  uint64_t quotient = wf_ir_kind (opcode->type) != WF_IR_SIGNED ? a / b
                      : b == UINT64_MAX
                          ? -a
                          : (uint64_t) ((int64_t) a / (int64_t) b);
  *result = opcode->op == WF_IR_DIV ? quotient : a - quotient * b;
  return true;
}

static uint64_t
shift (const struct wf_ir_opcode *opcode, uint64_t a, uint32_t count)
{
  if (opcode->op == WF_IR_SHR && wf_ir_kind (opcode->type) == WF_IR_SIGNED)
    return (uint64_t) ((int64_t) a >> (count < 63 ? count : 63));
  return count > 63 ? 0 : opcode->op == WF_IR_SHL ? a << count : a >> count;
}

/* As wf_ir_compute, before the result is cut to its type.  */

static bool
compute (const struct wf_ir_opcode *opcode, const uint64_t in[3],
         uint64_t *result)
{
  enum wf_ir_op op = opcode->op;
  uint64_t a = wf_ir_extend (opcode->from, in[0]);
  uint64_t b = wf_ir_extend (opcode->from, in[1]);

  if (op == WF_IR_VADD || op == WF_IR_VSUB)
    {
      *result = (op == WF_IR_VADD ? a + b : a - b) + in[2];
      return opcode->operation == WF_IR_ADD;
    }
  if (opcode->operation != WF_IR_MOV
      || (wf_ir_kind (opcode->type) == WF_IR_FLOAT && op == WF_IR_SET))
    return false;
  if (op == WF_IR_MOV || op == WF_IR_SELP)
    *result = op == WF_IR_MOV || in[2] & 1 ? a : b;
  else if (op == WF_IR_SETP || op == WF_IR_SET)
    *result = compare (opcode->from, a, b) & opcode->compare ? UINT64_MAX : 0;
  else if (op == WF_IR_MIN || op == WF_IR_MAX)
    {
      unsigned order = compare (opcode->from, a, b);

      *result = (order == WF_IR_LESS) == (op == WF_IR_MIN) ? a : b;
      return order & (WF_IR_LESS | WF_IR_GREATER)
             || (order == WF_IR_EQUAL && a == b);
    }
  else if (wf_ir_kind (opcode->type) == WF_IR_FLOAT
           || wf_ir_kind (opcode->from) == WF_IR_FLOAT)
    return false;
  else
    switch (op)
      {
      case WF_IR_CVT:
        *result = a;
        break;
      case WF_IR_NEG:
      case WF_IR_ABS:
        *result = op == WF_IR_NEG || (int64_t) a < 0 ? -a : a;
        break;
      case WF_IR_NOT:
        *result = ~a;
        break;
      case WF_IR_CNOT:
        *result = !a;
        break;
      case WF_IR_ADD:
        *result = a + b;
        break;
      case WF_IR_SUB:
        *result = a - b;
        break;
      case WF_IR_MUL:
      case WF_IR_MAD:
        *result = multiply (opcode, a, b) + (op == WF_IR_MAD ? in[2] : 0);
        break;
      case WF_IR_DIV:
      case WF_IR_REM:
        return divide (opcode, a, b, result);
      case WF_IR_AND:
        *result = a & b;
        break;
      case WF_IR_OR:
        *result = a | b;
        break;
      case WF_IR_XOR:
        *result = a ^ b;
        break;
      case WF_IR_SHL:
      case WF_IR_SHR:
        *result = shift (opcode, a, (uint32_t) in[1]);
        break;
      default:
        return false;
      }
  return true;
}

bool
wf_ir_compute (const struct wf_ir_opcode *opcode, const uint64_t in[3],
               uint64_t *result)
{
  if (!opcode->type || wf_ir_bytes (wf_ir_result_type (opcode)) > 8
      || wf_ir_bytes (opcode->from) > 8 || opcode->vector != 1
      || opcode->modifiers & WF_IR_OTHER_MODIFIER
      || !compute (opcode, in, result))
    return false;
  *result = wf_ir_extend (wf_ir_result_type (opcode), *result);
  return true;
}
