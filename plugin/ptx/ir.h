/* The intermediate representation of an image's PTX.

   An image is a list of objects.  Opening it finds each object's functions and
   variables; a function's body is parsed when it is first asked for, and kept.
   That body has all that the text has, and is never changed: a pass changes a
   copy, which the printer then writes in its place.

   A copy may be put in SSA form (transform/ssa.h).  It then has no scopes and
   no vector registers, a call has values for operands, and a register has a
   size but no type.

   Everything is allocated in the image's arenas.  If memory runs out, they jump
   to the escape that wf_ir_try set, so nothing here returns that failure.  Only
   one thread at a time may use an image.  */

#ifndef WF_IR_H
#define WF_IR_H

#include <stdio.h>

#include "ptx/opcode.h"
#include "support/arena.h"
#include "support/array.h"
#include "support/map.h"

/* The text of one object.  The size may count a final NUL; if it does not, a
   NUL follows.  */

struct wf_ptx_object
{
  const char *text;
  size_t size;
};

/* A line of the program's source.  The file is null without -g, and otherwise
   lives as long as the image.  It may hold any bytes.  */

struct wf_source_line
{
  const char *file;
  uint32_t line;
};

enum wf_ir_symbol_kind
{
  WF_IR_VARIABLE,
  WF_IR_FUNCTION,
  WF_IR_ALIAS,    /* Another name for the function that TEXT names.  */
  WF_IR_PROTOTYPE /* For an indirect call; TEXT follows ".callprototype".  */
};

/* A name as one object or one body knows it.  */

struct wf_ir_symbol
{
  const char *name;
  enum wf_ir_symbol_kind kind;
  enum wf_ptx_linkage linkage;
  bool defined;                /* Here, and not only declared.  */
  struct wf_ir_object *object; /* Null if it belongs to a body.  */
  uint32_t id;                 /* Its index in the image, or in that body.  */
  struct wf_ptx_span text;     /* A body after its brace, or an initializer.  */
  union
  {
    struct wf_ptx_variable variable;
    struct wf_ptx_function function;
  };

  struct wf_ir_body *body; /* As written; see wf_ir_body.  */
  const char *error;       /* Why TEXT could not be parsed.  */

  /* What TEXT names; see analysis/call-graph.h.  */
  struct wf_ir_symbol **references;
  size_t reference_count;
  bool has_references;
  uint64_t listed_in; /* The stamp of the last such list that it joined.  */

  /* What passes have done, until wf_ir_revert.  */
  struct wf_ir_body *edited;
  struct wf_ir_symbol
      *stands_for; /* What a declaration that they added does. */
  bool added, dropped;
  bool pinned; /* A local variable that must stay in memory.  */
  bool padded; /* A shared variable that is to have only whole words.  */
  uint32_t max_threads[3], max_registers; /* Directives to add.  */
};

/* A declaration or definition at the top of an object, with the comments that
   come before it.  */

struct wf_ir_item
{
  struct wf_ir_symbol *symbol;
  struct wf_ptx_span text;
  bool defines;
  bool listed; /* It shares its statement, and so cannot be dropped.  */
};

struct wf_ir_file
{
  uint32_t number;
  const char *name;
};

struct wf_ir_object
{
  struct wf_ir *ir;
  struct wf_ptx_object source;
  const char *error; /* Why it is not understood.  It then has no symbols.  */
  uint32_t version;  /* 60 for PTX 6.0.  */
  uint32_t target;   /* 30 for sm_30.  */
  struct wf_ptx_span target_name;
  bool is_program; /* It has a region, which no library of the device has.  */
  struct wf_map names;
  struct wf_ir_item *items;
  size_t item_count, item_room;
  struct wf_ir_file *files;
  size_t file_count, file_room;

  /* What passes have done.  */
  uint32_t least_target;
  bool dropped;
};

struct wf_ir
{
  struct wf_arena arena; /* For what is read from the text.  */
  struct wf_arena work;  /* For what passes make.  */
  struct wf_ir_object *objects;
  size_t object_count;

  /* Those that passes have added come after the first WRITTEN.  */
  struct wf_ir_symbol **symbols;
  size_t symbol_count, symbol_room, written;
  struct wf_map exported;
  uint64_t stamp;

  struct wf_ir_opcode **opcodes;
  size_t opcode_count, opcode_room;
  struct wf_map opcode_names;
};

/* Bodies.  */

struct wf_ir_reg
{
  struct wf_ptx_span name; /* Absent if the printer is to make one up.  */
  wf_ir_type type;
  uint8_t vector; /* 1, or the N of .vN.  */
  bool divergent; /* See analysis/uniformity.h.  */
  uint32_t id;
  struct wf_ir_insn *def; /* In SSA form.  */
  uint64_t limit;         /* The most that a pass knows it to hold, or zero.  */
};

enum wf_ir_special
{
  WF_IR_TID_X,
  WF_IR_TID_Y,
  WF_IR_NTID_X,
  WF_IR_NTID_Y,
  WF_IR_CTAID_X,
  WF_IR_NCTAID_X,
  WF_IR_LANEID,
  WF_IR_OTHER_SPECIAL /* The first of the rest.  */
};

struct wf_ir_special_register
{
  const char *name;
  uint8_t bytes;
  bool divergent; /* It differs between the lanes of a warp.  */
  bool changes;   /* It may differ from one reading to the next.  */
};

/* It is indexed by enum wf_ir_special, and a null name ends it.  */

extern const struct wf_ir_special_register wf_ir_specials[]
    __attribute__ ((visibility ("hidden")));

enum wf_ir_operand_kind
{
  WF_IR_NONE,
  WF_IR_REGISTER,
  WF_IR_INTEGER, /* These three are BITS, as the text spells them.  */
  WF_IR_F32_BITS,
  WF_IR_F64_BITS,
  WF_IR_SYMBOL,
  WF_IR_SPECIAL,
  WF_IR_LABEL,
  WF_IR_UNDEFINED /* Any value; "_" as a result.  */
};

/* The items of a list, such as "{a,b}" or "a|b", are operands like others.  */

struct wf_ir_operand
{
  uint8_t kind;
  wf_ir_type type;    /* Of a call's argument or result, in SSA form.  */
  uint8_t component;  /* 1 for ".x" and so on, or 0 for the whole.  */
  char opens, closes; /* The punctuation of a list, before and after it.  */
  bool address;       /* It is in brackets.  */
  bool negated;
  union
  {
    struct wf_ir_reg *reg;
    struct wf_ir_symbol *symbol;
    struct wf_ir_block *block;
    size_t special;
  };
  uint64_t bits; /* A constant, or an offset.  */
};

struct wf_ir_location
{
  uint32_t file, line, column; /* LINE is zero if there is none.  */
};

/* The first RESULTS of its COUNT operands are written.  Its guard comes after
   them all, and has the kind WF_IR_NONE if there is none.  */

struct wf_ir_insn
{
  struct wf_ir_insn *previous, *next;
  struct wf_ir_block *block;
  const struct wf_ir_opcode *opcode;
  struct wf_ir_operand *operands;
  uint32_t count;
  uint8_t results;
  uint8_t flags; /* For the pass that is running.  Copies keep them.  */
  bool mark;     /* Scratch, for any one function.  */
  uint32_t tag;  /* Like FLAGS.  */
  struct wf_ir_location location;
};

/* A basic block.  Its last instruction is "ret", "exit" or "trap" with no
   guard, or "bra".  With a guard, "bra" has a second label, for when it is not
   taken.  The printer leaves out a branch to the block that follows.  */

struct wf_ir_block
{
  struct wf_ir_block *previous, *next; /* As they are printed.  */
  struct wf_ir_insn *first, *last;
  uint32_t id;

  /* See analysis/cfg.h.  */
  struct wf_ir_block **predecessors;
  uint32_t predecessor_count;
  uint32_t rank;
  struct wf_ir_block *dominator;
  uint32_t entered, left;
  struct wf_ir_block *loop, *outer_loop;
  uint32_t depth;
  bool divergent;
};

struct wf_ir_body
{
  struct wf_ir *ir;
  struct wf_arena *arena;
  struct wf_ir_symbol *function;
  struct wf_ir_block *first, *last; /* Nothing branches to the first.  */
  uint32_t block_ids, reg_ids;      /* Every id is below these.  */
  bool lowered;                     /* It has been in SSA form.  */
  bool ssa;

  /* Its results, then its parameters, then its own variables.  */
  struct wf_ir_symbol **symbols;
  size_t symbol_count, symbol_room;
  uint32_t result_count, parameter_count;
  struct wf_ir_symbol *added_parameter; /* One of those that a pass added.  */

  /* See analysis/cfg.h.  */
  struct wf_ir_block **order;
  uint32_t order_count;
  bool irreducible;
};

#define WF_EACH_BLOCK(block, body)                                             \
  for (struct wf_ir_block * (block) = (body)->first; (block);                  \
       (block) = (block)->next)

/* The body of this loop may remove INSN, or add instructions next to it; those
   are not visited.  */

#define WF_EACH_INSN(insn, block)                                              \
  for (struct wf_ir_insn * (insn) = (block)->first, *insn##_next;              \
       (insn) && (insn##_next = (insn)->next, true); (insn) = insn##_next)

/* Every operand that is read, with the guard.  */

#define WF_EACH_INPUT(operand, insn)                                           \
  for (struct wf_ir_operand * (operand) = (insn)->operands + (insn)->results;  \
       (operand) <= (insn)->operands + (insn)->count; (operand)++)

#define WF_EACH_RESULT(operand, insn)                                          \
  for (struct wf_ir_operand * (operand) = (insn)->operands;                    \
       (operand) < (insn)->operands + (insn)->results; (operand)++)

static inline bool
wf_ir_is_kernel (const struct wf_ir_symbol *symbol)
{
  return symbol->kind == WF_IR_FUNCTION && symbol->defined
         && symbol->function.is_kernel;
}

static inline enum wf_ir_op
wf_ir_op (const struct wf_ir_insn *insn)
{
  return insn->opcode->op;
}

static inline struct wf_ir_operand *
wf_ir_guard (const struct wf_ir_insn *insn)
{
  return &insn->operands[insn->count];
}

static inline bool
wf_ir_is_guarded (const struct wf_ir_insn *insn)
{
  return wf_ir_guard (insn)->kind != WF_IR_NONE;
}

static inline bool
wf_is_cas (const struct wf_ir_insn *insn)
{
  return wf_ir_op (insn) == WF_IR_ATOM && insn->opcode->modifiers & WF_IR_CAS;
}

static inline bool
wf_ir_is_constant (const struct wf_ir_operand *operand)
{
  return operand->kind >= WF_IR_INTEGER && operand->kind <= WF_IR_F64_BITS;
}

static inline unsigned
wf_ir_successor_count (const struct wf_ir_block *block)
{
  return wf_ir_op (block->last) == WF_IR_BRA ? block->last->count : 0;
}

static inline struct wf_ir_block *
wf_ir_successor (const struct wf_ir_block *block, unsigned index)
{
  return block->last->operands[index].block;
}

/* Return the address that INSN reads or writes, or null.  */

static inline struct wf_ir_operand *
wf_ir_address (const struct wf_ir_insn *insn)
{
  struct wf_ir_operand *first = &insn->operands[insn->results];

  return insn->count > insn->results && first->address ? first : NULL;
}

/* Return the function that INSN calls by name, or null.  */

static inline struct wf_ir_symbol *
wf_ir_callee (const struct wf_ir_insn *insn)
{
  const struct wf_ir_operand *first = &insn->operands[insn->results];

  return wf_ir_op (insn) == WF_IR_CALL && first->kind == WF_IR_SYMBOL
             ? first->symbol
             : NULL;
}

static inline bool
wf_ir_calls (const struct wf_ir_insn *insn, const char *name)
{
  const struct wf_ir_symbol *callee = wf_ir_callee (insn);

  return callee && strcmp (callee->name, name) == 0;
}

/* image.c  */

/* Index the COUNT OBJECTS, whose texts must outlive the result.  Any text is
   safe.  Return null if memory runs out.  */

struct wf_ir *wf_ir_open (const struct wf_ptx_object *objects, size_t count);

void wf_ir_close (struct wf_ir *ir);

/* Call ACTION with DATA.  Return false if memory ran out and cut it short.
   Every other function that takes an image, or a part of one, must be called
   under this.  Calls may nest.  */

bool wf_ir_try (struct wf_ir *ir, void (*action) (void *), void *data);

/* Undo all that passes have done, and free every copy of a body.  */

void wf_ir_revert (struct wf_ir *ir);

/* Return what OBJECT means by NAME, or null.  */

struct wf_ir_symbol *wf_ir_lookup (const struct wf_ir_object *object,
                                   struct wf_ptx_span name);

/* Return the definition of NAME that every object can see, or null.  */

struct wf_ir_symbol *wf_ir_exported (const struct wf_ir *ir, const char *name);

/* Return the kernel NAME, which need not be visible, or null.  */

struct wf_ir_symbol *wf_ir_kernel (const struct wf_ir *ir, const char *name);

/* Return the symbol that a link takes for SYMBOL, or null if the image has
   none. That may be an alias.  */

struct wf_ir_symbol *wf_ir_resolve (struct wf_ir_symbol *symbol);

/* Return the function or variable that SYMBOL stands for in the end, or null.
 */

struct wf_ir_symbol *wf_ir_definition (struct wf_ir_symbol *symbol);

/* Add to OBJECT a symbol that is like MODEL, but has NAME and no text.  */

struct wf_ir_symbol *wf_ir_add_symbol (struct wf_ir_object *object,
                                       const struct wf_ir_symbol *model,
                                       const char *name);

/* Return the line that LOCATION, in FUNCTION, stands for.  */

struct wf_source_line wf_ir_source (const struct wf_ir_symbol *function,
                                    struct wf_ir_location location);

/* Return IR's one opcode that is spelt TEXT.  */

const struct wf_ir_opcode *wf_ir_opcode (struct wf_ir *ir,
                                         struct wf_ptx_span text);

/* body.c  */

/* Return the body of FUNCTION as it was written, or null if it has none or its
   member ERROR says why not.  */

struct wf_ir_body *wf_ir_body (struct wf_ir_symbol *function);

/* verify.c  */

/* Return the type that INSN takes its operand INDEX for, or 0 if that is not
   known or it is an address.  */

wf_ir_type wf_ir_operand_type (const struct wf_ir_insn *insn, size_t index);

/* Return why BODY is not valid, or null.  Store the instruction to blame in
 *CULPRIT.  */

const char *wf_ir_verify (const struct wf_ir_body *body,
                          const struct wf_ir_insn **culprit);

/* print.c  */

/* Return the texts of the objects that have not been dropped, as passes have
   left them, and store their number in *COUNT.  An object that has not changed
   shares its text.  The rest, and the array, last until wf_ir_revert.  */

struct wf_ptx_object *wf_ir_print (struct wf_ir *ir, size_t *count);

#endif
