/* The terms that values are made of.  */

#ifndef WF_TERMS_H
#define WF_TERMS_H

#include "transform/values.h"

enum
{
  MAX_PARTS = 8
};

enum term_kind
{
  TERM_LEAF,     /* KEY and INDEX identify it.  */
  TERM_SUM,      /* Each part is a term, with its factor for an offset.  */
  TERM_PRODUCT,  /* Of two terms.  */
  TERM_COMPARE,  /* Of two values of FROM; INDEX is the comparison.  */
  TERM_OPERATION /* KEY is the opcode, and INDEX picks a result.  */
};

struct wf_value_term
{
  uint64_t limit; /* As an unsigned number, it is no greater.  */
  uint64_t id;

  /* From here to the last of its parts, it is a key.  */
  const void *key;
  uint64_t index;
  uint16_t kind, count;
  uint16_t bytes, from;
  struct wf_value parts[MAX_PARTS];
};

static inline struct wf_value
constant (uint64_t bits, wf_ir_type type)
{
  return (struct wf_value){ NULL, bits & wf_ir_mask (type) };
}

/* Return TERM if it is the result of an OP, and otherwise null.  */

static inline const struct wf_value_term *
made_by (const struct wf_value_term *term, enum wf_ir_op op)
{
  return term && term->kind == TERM_OPERATION
                 && ((const struct wf_ir_opcode *) term->key)->op == op
             ? term
             : NULL;
}

/* The least and the greatest that a value can be, as unsigned numbers.  */

struct wf_range
{
  uint64_t low, high;
};

struct wf_value wf_term_intern (struct wf_terms *terms,
                                struct wf_value_term *model, wf_ir_type type);

/* Store A + FACTOR * B in *RESULT.  Return false if it has too many terms.  */

bool wf_value_add_scaled (struct wf_terms *terms, wf_ir_type type,
                          struct wf_value a, uint64_t factor, struct wf_value b,
                          struct wf_value *result);

/* Store A * B + C in *RESULT, as wf_value_add_scaled does.  */

bool wf_value_multiply_add (struct wf_terms *terms, wf_ir_type type,
                            struct wf_value a, struct wf_value b,
                            struct wf_value c, struct wf_value *result);

struct wf_range wf_value_range (struct wf_terms *terms, struct wf_value value,
                                wf_ir_type type);

/* As wf_value_range, but return whether that also holds if TYPE is signed.  */

bool wf_value_ordered_range (struct wf_terms *terms, struct wf_value value,
                             wf_ir_type type, struct wf_range *range);

/* Return the outcomes that comparing the integers A and B can have.  */

unsigned wf_value_outcomes (struct wf_terms *terms, wf_ir_type type,
                            struct wf_value a, struct wf_value b);

#endif
