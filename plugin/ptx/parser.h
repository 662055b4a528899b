/* The PTX parser, which serves the readers and the simulator.

   The caller pulls one statement at a time.  Nothing is allocated or copied: a
   statement points into the text.  Operands, initialisers and parameters are
   parsed only on request, so a caller that passes over them pays little.  */

#ifndef WF_PTX_PARSER_H
#define WF_PTX_PARSER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A piece of the text, with no NUL after it.  It is absent if LENGTH is 0.  */

struct wf_ptx_span
{
  const char *text;
  size_t length;
};

static inline bool
wf_ptx_span_is (struct wf_ptx_span span, const char *word)
{
  return span.length == strlen (word)
         && (span.length == 0 || memcmp (span.text, word, span.length) == 0);
}

/* Return whether OPCODE is MNEMONIC, with or without modifiers.  */

static inline bool
wf_ptx_opcode_is (struct wf_ptx_span opcode, const char *mnemonic)
{
  size_t length = strlen (mnemonic);

  return opcode.length >= length && memcmp (opcode.text, mnemonic, length) == 0
         && (opcode.length == length || opcode.text[length] == '.');
}

enum wf_ptx_space
{
  WF_PTX_GENERIC,
  WF_PTX_REG,
  WF_PTX_PARAM,
  WF_PTX_LOCAL,
  WF_PTX_SHARED,
  WF_PTX_GLOBAL,
  WF_PTX_CONST
};

enum wf_ptx_linkage
{
  WF_PTX_PRIVATE,
  WF_PTX_VISIBLE,
  WF_PTX_WEAK, /* Also .common.  */
  WF_PTX_EXTERN
};

/* A register, parameter or variable.  ".reg .u32 a, b;" gives two.  */

struct wf_ptx_variable
{
  struct wf_ptx_span name;
  enum wf_ptx_space space;
  enum wf_ptx_linkage linkage;
  struct wf_ptx_span type;        /* "u32" or "pred", without the dot.  */
  uint32_t type_bytes;            /* Of one scalar; 1 for a predicate.  */
  uint32_t vector;                /* 1, or the N of .vN.  */
  uint64_t align;                 /* As declared, or else the natural one.  */
  uint64_t bytes;                 /* Of the whole; 0 if it is unsized.  */
  bool unsized;                   /* Has "[]" and no initialiser.  */
  uint32_t range;                 /* The 3 of "%r<3>", or 0.  */
  struct wf_ptx_span initializer; /* For wf_ptx_next_value.  */
  bool has_names;                 /* The initialiser names some symbol.  */
};

struct wf_ptx_function
{
  struct wf_ptx_span name;
  enum wf_ptx_linkage linkage;
  bool is_kernel;
  bool has_body; /* If so, its statements follow, up to WF_PTX_END_FUNCTION.  */

  /* What the parentheses hold, for wf_ptx_next_parameter.  */
  struct wf_ptx_span results, parameters;

  /* Zero where the directive is absent; 1 for a dimension that it omits.  */
  uint32_t max_threads[3], required_threads[3], required_cluster[3];
  uint32_t max_registers, min_blocks, max_cluster_blocks;
  bool explicit_cluster;    /* A launch must give the size of a cluster.  */
  bool blocks_are_clusters; /* A launch's grid counts clusters.  */
};

struct wf_ptx_instruction
{
  struct wf_ptx_span guard; /* The predicate after "@".  */
  bool guard_negated;
  struct wf_ptx_span opcode;   /* With its modifiers: "ld.shared.f32".  */
  struct wf_ptx_span operands; /* For wf_ptx_next_operand.  */
  bool has_names;              /* Some name in them does not start with %.  */
};

enum wf_ptx_kind
{
  WF_PTX_END,
  WF_PTX_ERROR, /* See ERROR.  The next call goes on after the statement.  */
  WF_PTX_VERSION,
  WF_PTX_TARGET,
  WF_PTX_FILE,
  WF_PTX_LOCATION,
  WF_PTX_VARIABLE,
  WF_PTX_FUNCTION,
  WF_PTX_END_FUNCTION,
  WF_PTX_OPEN_SCOPE, /* A brace inside a function.  */
  WF_PTX_CLOSE_SCOPE,
  WF_PTX_LABEL,
  WF_PTX_INSTRUCTION,
  WF_PTX_ALIAS,
  WF_PTX_OTHER /* .address_size, .pragma, .callprototype, .section, ...  */
};

struct wf_ptx_statement
{
  enum wf_ptx_kind kind;
  const char *start; /* Its first character.  */
  union
  {
    const char *error; /* A static phrase, such as "expected ';'".  */
    uint32_t version;  /* 60 for ".version 6.0".  */
    struct
    {
      struct wf_ptx_span name; /* "sm_90a".  */
      uint32_t number;         /* 90.  */
    } target;
    struct
    {
      uint32_t number;
      struct wf_ptx_span name; /* Without its quotes; escapes are left in.  */
      struct wf_ptx_span directory; /* Only Clang gives one.  */
    } file;
    struct
    {
      uint32_t file, line, column;
      bool inlined; /* The line is in a function that was inlined here.  */
    } location;
    struct wf_ptx_variable variable;
    struct wf_ptx_function function;
    struct wf_ptx_span label;
    struct wf_ptx_instruction instruction;
    struct
    {
      struct wf_ptx_span name, target;
    } alias;
    struct
    {
      struct wf_ptx_span directive; /* "pragma", without the dot.  */
      struct wf_ptx_span arguments;
      bool unknown; /* It is misspelt, or newer than this parser.  */
    } other;
  };
};

/* Its members are the parser's own.  */

struct wf_ptx_parser
{
  const char *next, *end;
  uint32_t depth; /* Of braces.  */
  bool in_list;   /* More names follow that of LIST.  */
  struct wf_ptx_variable list;
};

/* Start on the SIZE bytes at TEXT, which a NUL must follow.  */

void wf_ptx_start (struct wf_ptx_parser *parser, const char *text, size_t size);

/* Start again on a function's body that has been parsed without error.  Its
   SIZE bytes at TEXT follow the opening brace, and include the closing one.  */

void wf_ptx_start_body (struct wf_ptx_parser *parser, const char *text,
                        size_t size);

/* Store the next statement and return its kind.  Text that ends inside a
   function gives WF_PTX_ERROR, and then WF_PTX_END.  Operands and initialisers
   are only checked for their punctuation.  A function's body may hold
   declarations of other functions, but not their bodies.  */

enum wf_ptx_kind wf_ptx_next (struct wf_ptx_parser *parser,
                              struct wf_ptx_statement *statement);

/* Pass over the body of the function that was the last statement, looking only
   at its braces.  Return false if the text ends first.  */

bool wf_ptx_skip_body (struct wf_ptx_parser *parser);

/* Return the end of the last statement.  */

static inline const char *
wf_ptx_place (const struct wf_ptx_parser *parser)
{
  return parser->next;
}

/* Return the directive, without its dot, that TEXT starts with if any.  */

struct wf_ptx_span wf_ptx_first_directive (const char *text, size_t size);

/* Return the number, from 1, of the line of TEXT that PLACE is on.  */

size_t wf_ptx_line (const char *text, const char *place);

/* An operand, or one element of an initialiser.  */

enum wf_ptx_operand_kind
{
  WF_PTX_NAME,    /* NAME, plus BITS: "%r1", "%tid.x", "table+8", "_".  */
  WF_PTX_INTEGER, /* BITS, in two's complement.  */
  WF_PTX_F32,     /* BITS of "0f3F800000".  */
  WF_PTX_F64,     /* BITS of "0d3FF0000000000000" or "1.0".  */
  WF_PTX_ADDRESS, /* "[NAME+BITS]", where either may be absent.  */
  WF_PTX_LIST,    /* "{a,b}", "(a,b)", "[a,b]" or "a|b": NAME has the items. */
  WF_PTX_ELEMENT  /* "NAME[INDEX]".  */
};

/* Constant expressions are evaluated, so "(5)" is an integer and no list.  */

struct wf_ptx_operand
{
  enum wf_ptx_operand_kind kind;
  struct wf_ptx_span name;
  uint64_t bits;
  bool negated; /* "!%p".  */
  bool generic; /* "generic(NAME)", in an initialiser.  */
  char opener;  /* Of a list: '{', '(', '[' or '|'.  */

  /* The 0xff00 of "0xff00(NAME)", which picks one byte of an address in an
     initialiser; otherwise 0.  */
  uint64_t mask;
  struct wf_ptx_span index; /* Of an element, for wf_ptx_next_operand.  */
};

/* Each of these takes the first item off *REST.  It returns 1 if there was
   one, 0 at the end, and -1 if the item is malformed.  *REST must have come
   from the parser, or have a NUL after it.  */

int wf_ptx_next_operand (struct wf_ptx_span *rest, struct wf_ptx_operand *);

/* This one passes over braces, so that it gives an array's elements.  It adds
   no zeros to a row that is shorter than its array.  */

int wf_ptx_next_value (struct wf_ptx_span *rest, struct wf_ptx_operand *);

int wf_ptx_next_parameter (struct wf_ptx_span *rest, struct wf_ptx_variable *);

/* Take the next name off the operands or values in *REST, and pass over all
   else.  This is quicker than parsing them.  */

bool wf_ptx_next_name (struct wf_ptx_span *rest, struct wf_ptx_span *name);

#endif
