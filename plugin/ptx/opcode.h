/* What the mnemonic and modifiers of an instruction mean.  */

#ifndef WF_OPCODE_H
#define WF_OPCODE_H

#include "ptx/parser.h"

/* A type is its size in bytes, with one of the kinds.  Zero is no type.  */

typedef uint8_t wf_ir_type;

enum
{
  WF_IR_BYTES = 0x1f,
  WF_IR_KIND = 0xe0,
  WF_IR_BITS = 0x20,
  WF_IR_UNSIGNED = 0x40,
  WF_IR_SIGNED = 0x60,
  WF_IR_FLOAT = 0x80,
  WF_IR_PRED = 0xa0, /* It has no size.  */

  WF_IR_B32 = WF_IR_BITS | 4,
  WF_IR_B64 = WF_IR_BITS | 8,
  WF_IR_U32 = WF_IR_UNSIGNED | 4,
  WF_IR_U64 = WF_IR_UNSIGNED | 8,
  WF_IR_F32 = WF_IR_FLOAT | 4,
  WF_IR_F64 = WF_IR_FLOAT | 8
};

static inline unsigned
wf_ir_bytes (wf_ir_type type)
{
  return type & WF_IR_BYTES;
}

static inline unsigned
wf_ir_kind (wf_ir_type type)
{
  return type & WF_IR_KIND;
}

/* Return the type of KIND that has the size of TYPE.  A predicate stays so.  */

static inline wf_ir_type
wf_ir_as (unsigned kind, wf_ir_type type)
{
  return type == WF_IR_PRED ? type : (wf_ir_type) (kind | wf_ir_bytes (type));
}

/* Return the bits that a value of TYPE has.  */

static inline uint64_t
wf_ir_mask (wf_ir_type type)
{
  unsigned bytes = wf_ir_bytes (type);

  return bytes >= 8 ? UINT64_MAX : bytes ? ((uint64_t) 1 << 8 * bytes) - 1 : 1;
}

/* Return BITS, of TYPE, extended to 64 bits as its kind asks.  */

static inline uint64_t
wf_ir_extend (wf_ir_type type, uint64_t bits)
{
  uint64_t mask = wf_ir_mask (type);

  return wf_ir_kind (type) == WF_IR_SIGNED && bits & (mask ^ mask >> 1)
             ? bits | ~mask
             : bits & mask;
}

/* Return the type that NAME spells without its dot, or 0; and the reverse.  */

wf_ir_type wf_ir_type_named (struct wf_ptx_span name);
const char *wf_ir_type_name (wf_ir_type type);

enum wf_ir_op
{
  /* These compute their results from their operands alone.  */
  WF_IR_MOV,
  WF_IR_CVT,
  WF_IR_CVTA,
  WF_IR_NEG,
  WF_IR_NOT,
  WF_IR_CNOT,
  WF_IR_ABS,
  WF_IR_ADD,
  WF_IR_SUB,
  WF_IR_MUL,
  WF_IR_MAD, /* Also fma.  */
  WF_IR_DIV,
  WF_IR_REM,
  WF_IR_MIN,
  WF_IR_MAX,
  WF_IR_AND,
  WF_IR_OR,
  WF_IR_XOR,
  WF_IR_SHL,
  WF_IR_SHR,
  WF_IR_SETP,
  WF_IR_SET,
  WF_IR_SELP,
  WF_IR_VADD,
  WF_IR_VSUB,
  WF_IR_MATH,       /* Any other whose operands all have its type.  */
  WF_IR_ARITHMETIC, /* Any other at all.  */

  /* These two exist only in SSA form.  A phi has a label and a value for each
     predecessor.  A merge is like "selp", and follows a guarded instruction to
     choose between its result and the value that the register had.  */
  WF_IR_MERGE,
  WF_IR_PHI,

  WF_IR_LD,

  /* These have effects.  */
  WF_IR_ST,
  WF_IR_ATOM,
  WF_IR_RED,
  WF_IR_SHFL,
  WF_IR_VOTE, /* Also activemask and match.  */
  WF_IR_BAR,
  WF_IR_MEMBAR,
  WF_IR_CALL,
  WF_IR_CARRY,   /* It sets or reads the carry flag.  */
  WF_IR_UNKNOWN, /* Not even its results are known.  */
  WF_IR_BRA,
  WF_IR_RET,
  WF_IR_EXIT,
  WF_IR_TRAP,

  /* These are no instructions.  */
  WF_IR_OPEN,
  WF_IR_CLOSE,
  WF_IR_DECLARE, /* Its operand is a register or a symbol.  */
  WF_IR_PRAGMA,

  /* GCC's comments around OpenACC's parallel code.  The operand is a set of
     levels.  */
  WF_IR_FORK,
  WF_IR_FORKED,
  WF_IR_JOINING,
  WF_IR_JOIN
};

/* A comparison is the set of the outcomes for which it is true.  */

enum
{
  WF_IR_LESS = 1,
  WF_IR_EQUAL = 2,
  WF_IR_GREATER = 4,
  WF_IR_UNORDERED = 8
};

enum wf_ir_modifier
{
  WF_IR_WIDE = 1,
  WF_IR_HIGH = 2,
  WF_IR_UNI = 4,
  WF_IR_VOLATILE = 8,  /* Also .relaxed, .acquire and the like.  */
  WF_IR_TO = 16,       /* cvta.to.  */
  WF_IR_ROUNDED = 32,  /* .rn.  */
  WF_IR_WARP = 64,     /* bar.warp.sync.  */
  WF_IR_INDEXED = 128, /* shfl.sync.idx.  */
  WF_IR_CAS = 256,
  WF_IR_EXCH = 512,
  WF_IR_OTHER_MODIFIER = 1024
};

struct wf_ir_opcode
{
  const char *text;
  enum wf_ir_op op;
  wf_ir_type type; /* The first that it names.  */
  wf_ir_type from; /* The second, or else the first.  */
  uint8_t compare;
  uint8_t vector; /* 1, or the N of .vN.  */
  bool has_result;
  uint32_t modifiers;
  enum wf_ptx_space space;

  /* What "atom", "red" or a video instruction combines with, or "setp" with a
     third operand.  WF_IR_MOV if there is none.  */
  enum wf_ir_op operation;
};

/* Fill *OPCODE for TEXT, which must outlive it.  */

void wf_ir_decode (const char *text, struct wf_ir_opcode *opcode);

/* Return the type of the result of OPCODE.  */

static inline wf_ir_type
wf_ir_result_type (const struct wf_ir_opcode *opcode)
{
  if (opcode->op == WF_IR_SETP)
    return WF_IR_PRED;
  return opcode->modifiers & WF_IR_WIDE
             ? (wf_ir_type) (opcode->type + wf_ir_bytes (opcode->type))
             : opcode->type;
}

/* Store in *RESULT what OPCODE makes of the bits IN, extended to 64 bits as its
   type asks.  Return false unless that is certain and needs no floating-point
   arithmetic, which would depend on the modes that the program has set.  */

bool wf_ir_compute (const struct wf_ir_opcode *opcode, const uint64_t in[3],
                    uint64_t *result);

#endif
