/* The algebra of value numbering.  Integer sums are kept in one form, a sorted
   list of terms with constant factors, so that (a + 1) * 8 - a * 8 is 8.  Each
   term also has an upper bound, which decides some comparisons.  A predicate is
   a number of one bit, so adding 1 negates it.  */

#include "transform/terms.h"

#include <stddef.h>

struct wf_value
wf_term_intern (struct wf_terms *terms, struct wf_value_term *model,
                wf_ir_type type)
{
  size_t start = offsetof (struct wf_value_term, key);
  size_t end = offsetof (struct wf_value_term, parts)
               + model->count * sizeof *model->parts;

  model->bytes = (uint16_t) wf_ir_bytes (type);
  if (model->limit > wf_ir_mask (type))
    model->limit = wf_ir_mask (type);
  if (!model->limit)
    return constant (0, type);

  const struct wf_slot *slot
      = wf_map_find (&terms->map, (char *) model + start, end - start);
  if (slot)
    return (struct wf_value){ terms->terms[slot->value], 0 };

  struct wf_value_term *term
      = memcpy (wf_arena_allocate (terms->arena, sizeof *term), model, end);
  term->id = terms->count;
  terms->map.arena = terms->arena;
  wf_arena_reserve (terms->arena, &terms->terms, &terms->room, terms->count + 1,
                    sizeof (void *));
  wf_map_set (&terms->map, (char *) term + start, end - start,
              (uint32_t) term->id);
  return (struct wf_value){ terms->terms[terms->count++] = term, 0 };
}

struct wf_value
wf_value_leaf (struct wf_terms *terms, const void *key, uint64_t index,
               wf_ir_type type, uint64_t limit)
{
  return wf_term_intern (
      terms,
      &(struct wf_value_term){ .limit = limit, .key = key, .index = index },
      type);
}

/* Store in *SUM the terms of VALUE, each with its factor times FACTOR.  */

static void
expand (struct wf_value value, uint64_t factor, struct wf_value_term *sum)
{
  if (value.term && value.term->kind == TERM_SUM)
    for (sum->count = 0; sum->count < value.term->count; sum->count++)
      sum->parts[sum->count]
          = (struct wf_value){ value.term->parts[sum->count].term,
                               value.term->parts[sum->count].offset * factor };
  else
    {
      sum->parts[0] = (struct wf_value){ value.term, factor };
      sum->count = value.term != NULL;
    }
}

bool
wf_value_add_scaled (struct wf_terms *terms, wf_ir_type type, struct wf_value a,
                     uint64_t factor, struct wf_value b,
                     struct wf_value *result)
{
  uint64_t mask = wf_ir_mask (type);
  uint64_t offset = (a.offset + factor * b.offset) & mask;
  struct wf_value_term left, right, sum = { .kind = TERM_SUM };

  if (!b.term)
    {
      *result = (struct wf_value){ a.term, offset };
      return true;
    }
  expand (a, 1, &left);
  expand (b, factor, &right);
  for (size_t i = 0, k = 0; i < left.count || k < right.count;)
    {
      struct wf_value part
          = k == right.count
                    || (i < left.count
                        && left.parts[i].term->id <= right.parts[k].term->id)
                ? left.parts[i++]
                : right.parts[k++];
      uint64_t most;

      if (k < right.count && right.parts[k].term == part.term)
        part.offset += right.parts[k++].offset;
      if (!(part.offset &= mask))
        continue;
      if (sum.count == MAX_PARTS)
        return false;
      sum.parts[sum.count++] = part;
      if (__builtin_mul_overflow (part.offset, part.term->limit, &most)
          || __builtin_add_overflow (sum.limit, most, &sum.limit))
        sum.limit = UINT64_MAX;
    }
  result->term = sum.count == 1 && sum.parts[0].offset == 1
                     ? sum.parts[0].term
                     : wf_term_intern (terms, &sum, type).term;
  result->offset = offset;
  return true;
}

bool
wf_value_multiply_add (struct wf_terms *terms, wf_ir_type type,
                       struct wf_value a, struct wf_value b, struct wf_value c,
                       struct wf_value *result)
{
  if (a.term && b.term)
    {
      bool ordered = a.term->id <= b.term->id;
      struct wf_value_term product = { .kind = TERM_PRODUCT, .count = 2 };

      product.parts[!ordered].term = a.term;
      product.parts[ordered].term = b.term;
      if (__builtin_mul_overflow (a.term->limit, b.term->limit, &product.limit))
        product.limit = UINT64_MAX;
      if (!wf_value_add_scaled (terms, type, c, 1,
                                wf_term_intern (terms, &product, type), &c))
        return false;
    }
  return wf_value_add_scaled (terms, type, c, a.offset, b, &c)
         && wf_value_add_scaled (terms, type, c, b.offset,
                                 (struct wf_value){ a.term, 0 }, result);
}

/* Return whether VALUE is x - y % x, for unsigned x and y.  No program divides
   by zero, so that is not zero.  */

static bool
is_rest_of_row (struct wf_terms *terms, struct wf_value value, wf_ir_type type)
{
  struct wf_value_term sum;
  struct wf_value whole;

  expand (value, 1, &sum);
  for (size_t i = 0; i < sum.count; i++)
    {
      const struct wf_value_term *rem = made_by (sum.parts[i].term, WF_IR_REM);

      if (rem && wf_ir_kind ((wf_ir_type) rem->from) == WF_IR_UNSIGNED
          && wf_value_add_scaled (terms, type, value, 1,
                                  (struct wf_value){ rem, 0 }, &whole)
          && wf_values_equal (whole, rem->parts[1]))
        return true;
    }
  return false;
}

struct wf_range
wf_value_range (struct wf_terms *terms, struct wf_value value, wf_ir_type type)
{
  uint64_t mask = wf_ir_mask (type);
  struct wf_range range = { value.offset, value.offset };
  struct wf_value_term sum;
  uint64_t most;

  if (!value.term
      || (value.term->limit < mask && value.term->limit <= mask - value.offset))
    return (struct wf_range){
      value.offset, value.offset + (value.term ? value.term->limit : 0)
    };
  expand (value, 1, &sum);
  for (size_t i = 0; i < sum.count; i++)
    {
      uint64_t factor = sum.parts[i].offset;
      bool negative = factor > mask / 2;

      if (__builtin_mul_overflow (negative ? -factor & mask : factor,
                                  sum.parts[i].term->limit, &most)
          || most > (negative ? range.low : mask - range.high))
        return (struct wf_range){ is_rest_of_row (terms, value, type), mask };
      if (negative)
        range.low -= most;
      else
        range.high += most;
    }
  return range;
}

bool
wf_value_ordered_range (struct wf_terms *terms, struct wf_value value,
                        wf_ir_type type, struct wf_range *range)
{
  *range = wf_value_range (terms, value, type);
  return wf_ir_kind (type) != WF_IR_SIGNED
         || range->high <= wf_ir_mask (type) / 2;
}

unsigned
wf_value_outcomes (struct wf_terms *terms, wf_ir_type type, struct wf_value a,
                   struct wf_value b)
{
  unsigned possible = WF_IR_LESS | WF_IR_GREATER;
  struct wf_range x, y;

  if (wf_values_equal (a, b))
    return WF_IR_EQUAL;
  if (a.term != b.term)
    possible |= WF_IR_EQUAL;

  bool x_holds = wf_value_ordered_range (terms, a, type, &x);
  bool y_holds = wf_value_ordered_range (terms, b, type, &y);
  if (x.high < y.low || y.high < x.low)
    possible &= ~(unsigned) WF_IR_EQUAL;
  if (!x_holds || !y_holds)
    return x_holds && !b.term   ? WF_IR_GREATER
           : y_holds && !a.term ? WF_IR_LESS
                                : possible;

  /* If neither wraps round, their offsets decide.  */
  if (a.term && a.term == b.term && x.low == a.offset && y.low == b.offset
      && x.high - x.low == a.term->limit && y.high - y.low == a.term->limit)
    return a.offset < b.offset ? WF_IR_LESS : WF_IR_GREATER;
  if (x.high <= y.low)
    possible &= ~(unsigned) WF_IR_GREATER;
  if (y.high <= x.low)
    possible &= ~(unsigned) WF_IR_LESS;
  return possible;
}
