/* Finding the kernels of one run in another.  An edit moves lines, so kernels
   are paired by name.  GCC numbers a function's regions in order, though, so an
   edit that adds or removes one gives the names after it to other code.  Where
   a function's names differ between the runs, only kernels that plainly stayed
   the same are paired, and the rest of the function is compared as a whole.  */

#include "warpfit/saved-reports/pairing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "warpfit/command.h"

/* Order kernels by their function's symbol, which is what precedes "$".  */

static int
compare_functions (const struct wf_report_kernel *a,
                   const struct wf_report_kernel *b)
{
  size_t a_length = strcspn (a->name, "$"), b_length = strcspn (b->name, "$");

  if (a_length != b_length)
    return a_length < b_length ? -1 : 1;
  return memcmp (a->name, b->name, a_length);
}

static int
compare_kernels (const void *left, const void *right)
{
  const struct wf_report_kernel *a = *(const struct wf_report_kernel **) left;
  const struct wf_report_kernel *b = *(const struct wf_report_kernel **) right;
  int order = compare_functions (a, b);

  if (!order)
    order = strcmp (a->name, b->name);
  if (!order && a->source.file && b->source.file)
    order = strcmp (a->source.file, b->source.file);
  return order ? order
               : (a->source.line > b->source.line)
                     - (a->source.line < b->source.line);
}

static struct wf_kernel_group
new_group (size_t room)
{
  return (struct wf_kernel_group){ .kernels
                                   = wf_alloc (room, sizeof (void *)) };
}

static struct wf_kernel_group
sorted_kernels (const struct wf_report *report)
{
  struct wf_kernel_group all = new_group (report->kernel_count);

  for (; all.count < report->kernel_count; all.count++)
    all.kernels[all.count] = &report->kernels[all.count];
  qsort (all.kernels, all.count, sizeof (void *), compare_kernels);
  return all;
}

/* Remove the first COUNT kernels from GROUP, and return them.  */

static struct wf_kernel_group
take (struct wf_kernel_group *group, size_t count)
{
  struct wf_kernel_group first = { .kernels = group->kernels, .count = count };

  group->kernels += count;
  group->count -= count;
  return first;
}

/* Likewise, for those at its start that are of the same function as KERNEL.  */

static struct wf_kernel_group
take_function (struct wf_kernel_group *group,
               const struct wf_report_kernel *kernel)
{
  size_t count = 0;

  while (count < group->count
         && compare_functions (group->kernels[count], kernel) == 0)
    count++;
  return take (group, count);
}

static struct wf_kernel_group
with_totals (struct wf_kernel_group group, enum wf_cost_unit unit)
{
  for (size_t i = 0; i < group.count; i++)
    {
      group.launches += wf_report_launches (group.kernels[i]);
      group.cost += wf_kernel_cost (group.kernels[i], unit);
    }
  return group;
}

static void
add_pair (struct wf_pairing *pairing, struct wf_kernel_group before,
          struct wf_kernel_group after)
{
  pairing->pairs[pairing->count++]
      = (struct wf_kernel_pair){ with_totals (before, pairing->unit),
                                 with_totals (after, pairing->unit) };
}

static bool
have_same_names (struct wf_kernel_group a, struct wf_kernel_group b)
{
  bool same = a.count == b.count;

  for (size_t i = 0; same && i < a.count; i++)
    same = strcmp (a.kernels[i]->name, b.kernels[i]->name) == 0;
  return same;
}

/* Return whether two kernels of one name are plainly the same code: they are on
   the same line, or the simulator counted the same instructions.  */

static bool
is_unchanged (const struct wf_report_kernel *a,
              const struct wf_report_kernel *b)
{
  return (a->source.line && a->source.line == b->source.line)
         || (a->counts.warp_instructions
             && a->counts.warp_instructions == b->counts.warp_instructions);
}

/* Pair the kernels that one function has BEFORE and AFTER.  */

static void
pair_function (struct wf_pairing *pairing, struct wf_kernel_group before,
               struct wf_kernel_group after)
{
  struct wf_kernel_group old = new_group (before.count);
  struct wf_kernel_group new = new_group (after.count);
  bool same_names = have_same_names (before, after);

  while (before.count || after.count)
    {
      int order = !after.count    ? -1
                  : !before.count ? 1
                                  : strcmp (before.kernels[0]->name,
                                            after.kernels[0]->name);

      if (!order
          && (same_names || is_unchanged (before.kernels[0], after.kernels[0])))
        add_pair (pairing, take (&before, 1), take (&after, 1));
      else if (order <= 0)
        old.kernels[old.count++] = take (&before, 1).kernels[0];
      else
        new.kernels[new.count++] = take (&after, 1).kernels[0];
    }

  /* With nothing left on one side, each of the others is gone or is new.  */
  if (old.count && new.count)
    add_pair (pairing, take (&old, old.count), take (&new, new.count));
  while (old.count)
    add_pair (pairing, take (&old, 1), new);
  while (new.count)
    add_pair (pairing, old, take (&new, 1));
}

const struct wf_report_kernel *
wf_pair_kernel (const struct wf_kernel_pair *pair)
{
  return (pair->after.count ? pair->after : pair->before).kernels[0];
}

static int
compare_changes (const void *left, const void *right)
{
  const struct wf_kernel_pair *a = left, *b = right;
  double a_change = fabs (a->after.cost - a->before.cost);
  double b_change = fabs (b->after.cost - b->before.cost);

  if (a_change != b_change)
    return a_change > b_change ? -1 : 1;
  return strverscmp (wf_pair_kernel (a)->name, wf_pair_kernel (b)->name);
}

/* A run with no kernels has no unit of its own.  */

static enum wf_cost_unit
common_unit (const struct wf_report *a, const struct wf_report *b)
{
  enum wf_cost_unit unit = wf_report_unit (a->kernel_count ? a : b);

  return !b->kernel_count || wf_report_unit (b) == unit ? unit
                                                        : WF_COST_LAUNCHES;
}

struct wf_pairing
wf_pair_reports (const struct wf_report *before, const struct wf_report *after)
{
  struct wf_kernel_group old = sorted_kernels (before);
  struct wf_kernel_group new = sorted_kernels (after);
  struct wf_pairing pairing = {
    .before = before,
    .after = after,
    .unit = common_unit (before, after),
    .pairs = wf_alloc (old.count + new.count, sizeof *pairing.pairs),
  };

  while (old.count || new.count)
    {
      bool old_first
          = !new.count
            || (old.count
                && compare_functions (old.kernels[0], new.kernels[0]) < 0);
      const struct wf_report_kernel *first = (old_first ? old : new).kernels[0];

      pair_function (&pairing, take_function (&old, first),
                     take_function (&new, first));
    }
  qsort (pairing.pairs, pairing.count, sizeof *pairing.pairs, compare_changes);
  return pairing;
}

static bool
is_among (const char *kind, const char *const *kinds, size_t count)
{
  while (count--)
    if (strcmp (kind, kinds[count]) == 0)
      return true;
  return false;
}

static size_t
kinds_in (const struct wf_kernel_group *group, const char *kinds[WF_MOST_KINDS])
{
  size_t count = 0;

  for (size_t i = 0; i < group->count; i++)
    for (size_t a = 0; a < group->kernels[i]->advice_count; a++)
      {
        const char *kind = group->kernels[i]->advice[a].kind;

        if (count < WF_MOST_KINDS && !is_among (kind, kinds, count))
          kinds[count++] = kind;
      }
  return count;
}

size_t
wf_kinds_only_in (const struct wf_kernel_group *group,
                  const struct wf_kernel_group *other,
                  const char *kinds[WF_MOST_KINDS])
{
  const char *others[WF_MOST_KINDS];
  size_t other_count = kinds_in (other, others);
  size_t all = kinds_in (group, kinds), count = 0;

  for (size_t i = 0; i < all; i++)
    if (!is_among (kinds[i], others, other_count))
      kinds[count++] = kinds[i];
  return count;
}
