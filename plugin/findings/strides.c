/* Finding vector loops whose lanes are far apart in memory.

   Each register gets two slopes: how it changes from one lane to the next, and
   from one iteration of some other loop to the next.  An address is at fault if
   the first is large and the second is the size of an element, for then the
   other loop should have had the lanes.  A large first slope alone proves
   nothing: it may be the stride in a Fortran descriptor, which is usually 1. */

#include "findings/measures.h"

#include <stdlib.h>

enum
{
  FAR_BYTES = 128, /* A whole cache line for each lane.  */
  MAX_SLOPE = 1 << 30,
  MAX_UNROLLING = 8,
  MAX_SEARCH = 1000, /* Instructions, from a use back to its value.  */
  MAX_DEPTH = 8      /* Loops that are deeper count as this deep.  */
};

enum lane_slope
{
  SLOPE_CONSTANT, /* Zero if all lanes agree.  */
  SLOPE_VARIABLE, /* A multiple of something that all lanes agree on.  */
  SLOPE_UNKNOWN
};

struct slopes
{
  enum lane_slope kind;
  int64_t lane;
  uint64_t step;  /* The least magnitude for another loop, or zero.  */
  uint32_t depth; /* Of that loop.  */
  bool constant;  /* The register itself is a constant: VALUE.  */
  int64_t value;

  /* The arguments that the value comes from, and those that a variable slope
     does, each as a bit for its place in the argument block.  */
  uint64_t arguments, factors;
};

/* What one iteration of the deepest loop that adds to a register adds.  */

struct increment
{
  int64_t amount;
  uint32_t depth; /* Zero if no loop does.  */
};

struct stride_finder
{
  struct wf_view view;
  struct slopes *slopes; /* These two are by the id of a register.  */
  struct increment *increments;
  uint32_t near[MAX_DEPTH + 1], far[MAX_DEPTH + 1]; /* Accesses.  */
  bool stores[MAX_DEPTH + 1];
  bool unbounded[MAX_DEPTH + 1]; /* A far slope is not one of BOUNDS.  */
  uint64_t bounds;               /* The arguments that have been compared.  */
  const struct wf_ir_insn *example;
  struct slopes example_slopes;
  uint32_t example_depth;
};

static bool
is_small (int64_t value)
{
  return value > -MAX_SLOPE && value < MAX_SLOPE;
}

static bool
is_uniform (struct slopes slopes)
{
  return slopes.kind == SLOPE_CONSTANT && !slopes.lane;
}

/* Return the slopes of the input INDEX of INSN.  One that it lacks is zero.  */

static struct slopes
slopes_of (const struct stride_finder *finder, const struct wf_ir_insn *insn,
           size_t index)
{
  if (insn->results + index >= insn->count)
    return (struct slopes){ .constant = true };

  const struct wf_ir_operand *input = &insn->operands[insn->results + index];
  if (input->kind == WF_IR_REGISTER)
    return finder->slopes[input->reg->id];
  return (struct slopes){
    .lane
    = wf_is_special (input, WF_IR_TID_X) || wf_is_special (input, WF_IR_LANEID),
    .step = wf_is_special (input, WF_IR_TID_Y),
    .constant = wf_ir_is_constant (input) && is_small ((int64_t) input->bits),
    .value = (int64_t) input->bits,
  };
}

static struct slopes
sum (struct slopes a, struct slopes b)
{
  struct slopes result = a.step && (!b.step || a.step <= b.step) ? a : b;

  result.kind = a.kind > b.kind ? a.kind : b.kind;
  result.lane = a.lane + b.lane;
  result.constant = false;
  return is_small (result.lane) ? result
                                : (struct slopes){ .kind = SLOPE_UNKNOWN };
}

static struct slopes
scale (struct slopes a, int64_t factor)
{
  a.lane *= factor;
  a.step *= (uint64_t) llabs (factor);
  a.step = a.step < MAX_SLOPE ? a.step : 0;
  a.constant = false;
  return is_small (a.lane) ? a : (struct slopes){ .kind = SLOPE_UNKNOWN };
}

static struct slopes
product (struct slopes a, struct slopes b)
{
  if (a.constant || b.constant)
    return a.constant ? scale (b, a.value) : scale (a, b.value);
  if (is_uniform (a) && is_uniform (b))
    return (struct slopes){ .kind = SLOPE_CONSTANT };
  if ((is_uniform (a) && b.kind != SLOPE_UNKNOWN)
      || (is_uniform (b) && a.kind != SLOPE_UNKNOWN))
    return (struct slopes){ .kind = SLOPE_VARIABLE };
  return (struct slopes){ .kind = SLOPE_UNKNOWN };
}

/* The quotient of a collapsed index is the index of an outer loop, and the
   remainder that of the inner one.  */

static struct slopes
quotient (struct slopes a)
{
  if (a.kind != SLOPE_CONSTANT)
    return (struct slopes){ .kind = SLOPE_UNKNOWN };
  return (struct slopes){ .step = a.lane || (a.step && !a.depth) };
}

static struct slopes
slopes_after (const struct stride_finder *finder, const struct wf_ir_insn *insn)
{
  struct slopes a = slopes_of (finder, insn, 0);
  struct slopes b = slopes_of (finder, insn, 1);
  struct slopes c = slopes_of (finder, insn, 2);

  if (insn->opcode->modifiers & WF_IR_HIGH)
    return quotient (a);
  switch (wf_ir_op (insn))
    {
      /* clang-format off */
    case WF_IR_MOV:
    case WF_IR_CVTA:
    case WF_IR_CVT: return a;
    case WF_IR_NEG:
    case WF_IR_NOT: return scale (a, -1);
    case WF_IR_ADD: return sum (a, b);
    case WF_IR_SUB: return sum (a, scale (b, -1));
    case WF_IR_VADD: return sum (sum (a, b), c);
    case WF_IR_VSUB: return sum (sum (a, scale (b, -1)), c);
    case WF_IR_MUL: return product (a, b);
    case WF_IR_MAD: return sum (product (a, b), c);
    case WF_IR_DIV:
    case WF_IR_SHR: return quotient (a);
      /* clang-format on */
    case WF_IR_SHL:
      if (b.constant && b.value >= 0 && b.value < 30)
        return scale (a, INT64_C (1) << b.value);
      break;
    case WF_IR_REM:
    case WF_IR_AND:
      if (a.kind == SLOPE_CONSTANT && is_uniform (b))
        return (struct slopes){ .lane = a.lane };
      break;
    default:
      break;
    }
  return (struct slopes){ .kind
                          = is_uniform (a) && is_uniform (b) && is_uniform (c)
                                ? SLOPE_CONSTANT
                                : SLOPE_UNKNOWN };
}

static uint32_t
depth_of (const struct stride_finder *finder, const struct wf_ir_insn *insn)
{
  uint32_t depth = wf_view_depth (&finder->view, insn);

  return depth < MAX_DEPTH ? depth : MAX_DEPTH;
}

/* Give *SLOPES, of the result of INSN, the arguments that it comes from.  */

static void
note_arguments (struct stride_finder *finder, const struct wf_ir_insn *insn,
                struct slopes *slopes)
{
  struct slopes a = slopes_of (finder, insn, 0);
  struct slopes b = slopes_of (finder, insn, 1);
  struct slopes c = slopes_of (finder, insn, 2);

  slopes->arguments = a.arguments | b.arguments | c.arguments;
  slopes->factors = a.factors | b.factors | c.factors;
  if (wf_ir_op (insn) == WF_IR_LD && insn->opcode->space != WF_PTX_PARAM
      && !a.arguments)
    slopes->arguments = UINT64_C (1) << insn->operands[1].bits / 4 % 64;
  else if ((wf_ir_op (insn) == WF_IR_MUL || wf_ir_op (insn) == WF_IR_MAD)
           && is_uniform (a) != is_uniform (b))
    slopes->factors |= is_uniform (a) ? a.arguments : b.arguments;
  else if (wf_ir_op (insn) == WF_IR_SETP && is_uniform (a) && is_uniform (b))
    finder->bounds |= slopes->arguments;
}

/* Give the register RESULT, which INSN sets, its slopes.  If a loop adds to it,
   that loop is the vector loop if it steps over all the lanes.  */

static void
define (struct stride_finder *finder, const struct wf_ir_insn *insn,
        uint32_t result)
{
  struct slopes slopes = slopes_after (finder, insn);
  struct increment increment = finder->increments[result];

  slopes.constant &= finder->view.writes[result] == 1;
  if (increment.depth
      && (slopes.kind != SLOPE_CONSTANT || !slopes.lane
          || increment.amount % (32 * slopes.lane)))
    {
      slopes.step = (uint64_t) llabs (increment.amount);
      slopes.depth = increment.depth;
    }
  note_arguments (finder, insn, &slopes);
  finder->slopes[result] = slopes;
}

static void
note_access (struct stride_finder *finder, const struct wf_ir_insn *insn)
{
  struct slopes slopes = slopes_of (finder, insn, 0);
  uint32_t depth = depth_of (finder, insn);
  uint64_t size = wf_ir_bytes (insn->opcode->type);

  if (!depth || insn->opcode->space == WF_PTX_SHARED || insn->flags
      || is_uniform (slopes))
    return;
  finder->stores[depth] |= wf_ir_op (insn) == WF_IR_ST;
  if (slopes.kind == SLOPE_UNKNOWN
      || (slopes.kind == SLOPE_CONSTANT && llabs (slopes.lane) < FAR_BYTES)
      || !slopes.step || slopes.step > MAX_UNROLLING * size)
    {
      finder->near[depth]++;
      return;
    }
  finder->far[depth]++;
  finder->unbounded[depth]
      |= slopes.kind == SLOPE_VARIABLE && !(slopes.factors & finder->bounds);
  if (depth > finder->example_depth)
    {
      finder->example = insn;
      finder->example_slopes = slopes;
      finder->example_depth = depth;
    }
}

/* Return the instruction that gives REG its value at USER, if that is plain: it
   is the only one to write REG, or comes a little before.  */

static const struct wf_ir_insn *
writer_of (const struct wf_view *view, const struct wf_ir_reg *reg,
           const struct wf_ir_insn *user)
{
  if (view->writes[reg->id] <= 1)
    return view->writes[reg->id] ? reg->def : NULL;
  for (int i = 0; user && i < MAX_SEARCH; i++)
    {
      const struct wf_ir_block *block = user->block;

      user = user->previous                  ? user->previous
             : block->predecessor_count == 1 ? block->predecessors[0]->last
                                             : NULL;
      if (user && wf_result (user) == reg)
        return user;
    }
  return NULL;
}

/* If INSN ends a chain of additions that began with its own result, note their
   total.  An unrolled loop has such a chain.  */

static void
note_increment (struct stride_finder *finder, const struct wf_ir_insn *insn)
{
  const struct wf_ir_reg *result = wf_result (insn);
  struct increment total = { .depth = depth_of (finder, insn) };

  if (!result || total.depth <= finder->increments[result->id].depth)
    return;
  for (unsigned i = 0; i < MAX_UNROLLING && insn; i++)
    {
      const struct wf_ir_operand *in = &insn->operands[1];

      if (!(wf_is_move (insn)
            || (wf_ir_op (insn) == WF_IR_ADD && wf_ir_is_constant (&in[1])))
          || in[0].kind != WF_IR_REGISTER || !is_small ((int64_t) in[1].bits))
        return;
      total.amount += (int64_t) in[1].bits;
      if (in[0].reg == result)
        {
          if (total.amount && is_small (total.amount))
            finder->increments[result->id] = total;
          return;
        }
      insn = writer_of (&finder->view, in[0].reg, insn);
    }
}

static void
follow_function (struct stride_finder *finder)
{
  struct wf_ir_body *body = finder->view.body;

  finder->slopes = WF_NEW (body->arena, struct slopes, body->reg_ids);
  finder->increments = WF_NEW (body->arena, struct increment, body->reg_ids);
  WF_EACH_BLOCK (block, body)
    WF_EACH_INSN (insn, block)
      note_increment (finder, insn);
  WF_EACH_IN_ORDER (block, body)
    WF_EACH_INSN (insn, block)
      {
        if ((wf_ir_op (insn) == WF_IR_LD && insn->opcode->vector == 1)
            || wf_ir_op (insn) == WF_IR_ST)
          note_access (finder, insn);
        if (wf_result (insn))
          define (finder, insn, wf_result (insn)->id);
      }
}

/* Return whether FINDER's example is in an inner loop that is likely to be long
   enough for the lanes.  One that copies a halo has an iteration or two.  A
   loop goes along a whole row if the row's length is its bound, and is taken to
   if it only reads.  */

static bool
spans_row (const struct stride_finder *finder)
{
  return !finder->unbounded[finder->example_depth]
         || !finder->stores[finder->example_depth];
}

bool
wf_find_strided (struct wf_code *code, struct wf_ir_symbol *function,
                 struct wf_strided_access *access)
{
  struct stride_finder finder = { 0 };
  uint64_t near = 0;

  if (wf_view_open (code, function, &finder.view))
    follow_function (&finder);
  for (uint32_t depth = finder.example_depth; depth <= MAX_DEPTH; depth++)
    near += finder.near[depth];

  /* A transposition has as many of each, whichever loop has the lanes.  A step
     of several elements is that of an unrolled loop if all are accessed.  */
  uint64_t far = finder.far[finder.example_depth];
  bool found = finder.example && far > 2 * near
               && far * wf_ir_bytes (finder.example->opcode->type)
                      >= finder.example_slopes.step;
  if (found)
    {
      const struct slopes *slopes = &finder.example_slopes;

      *access = (struct wf_strided_access){
        .source = wf_ir_source (function, finder.example->location),
        .bytes
        = slopes->kind == SLOPE_CONSTANT ? (uint32_t) llabs (slopes->lane) : 0,
        .inner = slopes->depth == finder.example_depth,
      };
      found = !access->inner || spans_row (&finder);
    }
  return found;
}
