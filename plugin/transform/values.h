/* Value numbering: a name for the value of each register, which two registers
   share if they are sure to be equal.  */

#ifndef WF_VALUES_H
#define WF_VALUES_H

#include "ptx/ir.h"

/* TERM plus OFFSET, modulo the size of the register.  It is a constant if TERM
   is null.  */

struct wf_value
{
  const struct wf_value_term *term;
  uint64_t offset;
};

static inline bool
wf_values_equal (struct wf_value a, struct wf_value b)
{
  return a.term == b.term && a.offset == b.offset;
}

/* The terms that have been made.  Zeros and an arena are an empty set.  */

struct wf_terms
{
  struct wf_arena *arena;
  struct wf_map map;
  struct wf_value_term **terms;
  size_t count, room;
};

/* Return a value that is equal to no other, and is the same whenever KEY and
   INDEX are.  As an unsigned number of TYPE it is at most LIMIT.  */

struct wf_value wf_value_leaf (struct wf_terms *terms, const void *key,
                               uint64_t index, wf_ir_type type, uint64_t limit);

/* Return the result INDEX of the pure instruction INSN, whose COUNT inputs, at
   most four, are IN.  */

struct wf_value wf_value_apply (struct wf_terms *terms,
                                const struct wf_ir_insn *insn, size_t index,
                                const struct wf_value *in, size_t count);

/* Return the negation of the predicate VALUE.  */

static inline struct wf_value
wf_value_not (struct wf_value value)
{
  return (struct wf_value){ value.term, value.offset ^ 1 };
}

#endif
