/* What the parts of the linker share.  link.c reads modules and resolves their
   symbols, body.c keeps a function's names, decode.c translates instructions,
   types.c checks their operands, order.c ranks them, reach.c sums up what
   kernels use, and targets.c knows which architecture an instruction needs.

   An error leaves by longjmp, so all that is allocated is in the program's
   arena, or in a map.  */

#ifndef WF_SIM_LINKER_H
#define WF_SIM_LINKER_H

#include "simulator/linker/program.h"
#include "support/text.h"

#include <setjmp.h>

enum wf_name_kind
{
  WF_NAME_REGISTER,  /* INDEX is its first slot.  */
  WF_NAME_PARAMETER, /* Likewise.  */
  WF_NAME_LOCAL,     /* INDEX is its offset in the frame.  */
  WF_NAME_SYMBOL,
  WF_NAME_LABEL, /* INDEX is the instruction after it.  */
  WF_NAME_SPECIAL
};

struct wf_type
{
  char kind; /* One of "busfp", or zero for a type that the executor lacks.  */
  uint8_t bytes;
};

/* Return the type that the LENGTH bytes of WORD name, such as "u32".  */

struct wf_type wf_type_named (const char *word, size_t length);

/* A name that is declared in a function.  */

struct wf_name
{
  struct wf_ptx_span spelling;
  enum wf_name_kind kind;
  uint32_t index;
  uint32_t slots;      /* Of one register or parameter.  */
  uint32_t range;      /* The 3 of "%r<3>".  */
  uint32_t hidden;     /* What the map held for the spelling before.  */
  struct wf_type type; /* Of a register, or of a parameter's elements.  */
  bool is_input;       /* It is a parameter of the function in hand.  */
};

struct wf_forward_branch
{
  struct wf_ptx_span label;
  uint32_t instruction;
};

struct wf_scope
{
  size_t names, branches; /* How many there were when it opened.  */
};

enum
{
  WF_RECENT_CONSTANTS = 64
};

struct wf_linker
{
  struct wf_link_job *job;
  struct wf_linked_code *program;
  jmp_buf escape;
  struct wf_map visible, forms;
  WF_ARRAY (uint32_t) scratch;

  /* The module that is being read.  */
  uint32_t module, version;
  const char *place; /* The statement, or null after the last.  */
  struct wf_map declared;

  /* The function that is being read.  The maps give one more than an index
     into NAMES, or zero.  */
  uint32_t symbol;
  struct wf_routine *routine;
  struct wf_source source;
  struct wf_map spellings, ranges;
  WF_ARRAY (struct wf_name) names;
  WF_ARRAY (struct wf_scope) scopes;
  WF_ARRAY (struct wf_forward_branch) branches;
  uint32_t constants[WF_RECENT_CONSTANTS], specials[WF_SPECIALS];
};

/* For "%.*s".  A damaged file can make a span of any length.  */
#define WF_SHOW_SPAN(span)                                                     \
  (int) ((span).length < 100 ? (span).length : 100), (span).text

/* link.c.  Refuse the link, naming the line of the statement in hand.  */

__attribute__ ((format (printf, 2, 3))) _Noreturn void
wf_refuse (struct wf_linker *linker, const char *format, ...);

/* Add an item to the WF_ARRAY ARRAY, and give it as an lvalue.  */
#define WF_APPEND(linker, array)                                               \
  (*(wf_arena_reserve (&(linker)->program->arena, &(array).items,              \
                       &(array).room, (array).count + 1,                       \
                       sizeof *(array).items),                                 \
     &(array).items[(array).count++]))

void wf_remember (struct wf_linker *linker, struct wf_map *map,
                  struct wf_ptx_span key, uint32_t value);

/* Return the symbol of a variable that the function in hand declares.  */

uint32_t wf_define_private (struct wf_linker *linker,
                            const struct wf_ptx_variable *variable);

uint32_t wf_declare_function (struct wf_linker *linker,
                              const struct wf_ptx_function *head);

/* Refuse STATEMENT, of kind WF_PTX_OTHER, if ptxas would.  */

void wf_check_directive (struct wf_linker *linker,
                         const struct wf_ptx_statement *statement);

/* body.c.  Read the rest of the function in hand from PARSER.  */

void wf_read_body (struct wf_linker *linker, struct wf_ptx_parser *parser);

/* Return what SPELLING means, narrowed to one register of a range or one
   element of a vector.  Special registers that the executor lacks have a
   SLOTS of zero.  */

struct wf_name wf_look_up (struct wf_linker *linker,
                           struct wf_ptx_span spelling);

uint32_t wf_new_slot (struct wf_linker *linker, uint64_t value);
uint32_t wf_constant_slot (struct wf_linker *linker, uint64_t value);

/* Return a slot that holds OFFSET more than the address of NAME, a variable or
   a function: the generic address if GENERIC, or else that in its own space. */

uint32_t wf_address_slot (struct wf_linker *linker, const struct wf_name *name,
                          uint64_t offset, bool generic);

/* decode.c.  Add INSTRUCTION to the function in hand.  */

void wf_decode (struct wf_linker *linker,
                const struct wf_ptx_instruction *instruction);

/* idioms.c.  Mark GCC's idioms in the function in hand.  */

void wf_mark_idioms (struct wf_linker *linker);

/* order.c.  Set the rank of each instruction of the function in hand.  */

void wf_rank_instructions (struct wf_linker *linker);

/* Return where the instruction AT of CODE goes on by WAY, which is 0 or 1, or
   WF_NO_INSTRUCTION.  */

uint32_t wf_successor (const struct wf_instruction *code, uint32_t at,
                       uint32_t way);

/* reach.c.  Find what each kernel reaches, and refuse what is too much.  */

void wf_check_kernels (struct wf_linker *linker);

/* targets.c.  Refuse a .target with its .version, or an instruction, that
   ptxas would.  */

void wf_check_target (struct wf_linker *linker, uint32_t target);
void wf_check_instruction (struct wf_linker *linker, const char *opcode);

/* variables.c.  Check the initialiser of SYMBOL, and note its references.  */

void wf_read_initializer (struct wf_linker *linker, uint32_t symbol);

/* Give each shared variable its offset.  */

void wf_place_shared (struct wf_linker *linker);

/* Return whether AT is arithmetic whose name starts with PREFIX.  */

static inline bool
wf_computes (const struct wf_instruction *at, const char *prefix)
{
  return at->opcode == WF_OP_COMPUTE
         && wf_starts_with (at->operation->name, prefix);
}

static inline bool
wf_is_literal (const struct wf_ptx_operand *operand)
{
  return operand->kind == WF_PTX_INTEGER || operand->kind == WF_PTX_F32
         || operand->kind == WF_PTX_F64;
}

/* Return the bits of the number OPERAND as a value of TYPE, such as "f32".  */

uint64_t wf_literal_bits (const struct wf_ptx_operand *operand,
                          struct wf_ptx_span type);

#endif
