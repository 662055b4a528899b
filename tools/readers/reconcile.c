/* Reconciling what one file says about the same kernel.  A linker's figures
   replace the compiler's, and two accounts of one image become one.  An entry
   is dropped by clearing its name.  */

#include "readers/reader.h"

#include <stdlib.h>
#include <string.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int
by_order (const void *left, const void *right)
{
  const struct wf_entry *a = left, *b = right;

  return COMPARE (a->order, b->order);
}

static int
compare_names (const struct wf_record *a, const struct wf_record *b)
{
  return COMPARE ((uintptr_t) a->name, (uintptr_t) b->name);
}

static int
by_name (const void *left, const void *right)
{
  const struct wf_entry *a = left, *b = right;
  int sign = compare_names (&a->record, &b->record);

  return sign ? sign : by_order (a, b);
}

static int
compare_images (const struct wf_record *a, const struct wf_record *b)
{
  int sign = compare_names (a, b);

  sign = sign ? sign : COMPARE (a->kind, b->kind);
  sign = sign ? sign : COMPARE (a->arch, b->arch);
  return sign ? sign : COMPARE (a->arch_suffix, b->arch_suffix);
}

/* Within an image, entries that state less come later.  */

static int
by_image (const void *left, const void *right)
{
  const struct wf_entry *a = left, *b = right;
  int sign = compare_images (&a->record, &b->record);

  sign = sign ? sign : COMPARE (a->record.registers, b->record.registers);
  sign = sign ? sign
              : COMPARE (a->record.static_shared, b->record.static_shared);
  return sign ? sign : by_order (a, b);
}

static bool
by_linker (const struct wf_record *record)
{
  return record->stated_by == WF_BY_NVLINK || record->stated_by == WF_BY_DRIVER;
}

/* Return whether the tool behind RECORD counts the system's reserve as the
   kernel's shared memory, where there is one.  */

static bool
counts_reserve (const struct wf_record *record)
{
  if (by_linker (record))
    return wf_nvlink_counts_reserve (record->arch)
           || record->arch == WF_UNSTATED;
  return record->stated_by == WF_BY_CUOBJDUMP && !record->unlinked;
}

/* A linker with one target does not name it, but ptxas has just compiled the
   kernel for it.  The COUNT ENTRIES are one kernel's, in the log's order.  */

static void
find_link_targets (struct wf_entry *entries, size_t count)
{
  const struct wf_record *compiled = NULL;
  bool several = false, linked = false;

  for (size_t i = 0; i < count; i++)
    {
      struct wf_record *record = &entries[i].record;

      if (record->stated_by == WF_BY_PTXAS)
        {
          several = compiled && !linked
                    && (several || compare_images (compiled, record) != 0);
          compiled = record;
          linked = false;
        }
      else if (by_linker (record))
        {
          linked = true;
          if (record->arch == WF_UNSTATED && compiled && !several)
            {
              record->arch = compiled->arch;
              record->arch_suffix = compiled->arch_suffix;
            }
        }
      if (counts_reserve (record))
        wf_drop_reserved_shared (record);
    }

  /* What ptxas said is not final if the kernel was linked afterwards.  */
  linked = false;
  for (size_t i = count; i-- > 0;)
    if (by_linker (&entries[i].record))
      linked = true;
    else if (entries[i].record.stated_by == WF_BY_PTXAS)
      entries[i].record.unlinked = linked;
}

/* Give KEPT the figures that only OTHER states, and drop OTHER.  */

static void
absorb (struct wf_entry *kept, struct wf_entry *other)
{
  for (size_t i = 0; i < WF_FIGURES; i++)
    if (*wf_figure (&kept->record, i) == WF_UNSTATED)
      *wf_figure (&kept->record, i) = *wf_figure (&other->record, i);
  kept->record.stack_unbounded |= other->record.stack_unbounded;
  if (other->order < kept->order)
    kept->order = other->order;
  other->record.name = NULL;
}

static bool
adds_nothing (const struct wf_record *kept, struct wf_record *other)
{
  struct wf_record known = *kept;

  /* A profile is of one launch, so it is never merged.  */
  if (kept->stated_by == WF_BY_NSIGHT || other->stated_by == WF_BY_NSIGHT)
    return false;

  /* Tools differ in what they count as stack and as local memory.  */
  if (known.stated_by != other->stated_by)
    known.stack = known.local = WF_UNSTATED;
  for (size_t i = 0; i < WF_FIGURES; i++)
    {
      uint32_t a = *wf_figure (&known, i), b = *wf_figure (other, i);

      if (a != b && a != WF_UNSTATED && b != WF_UNSTATED)
        return false;
    }
  return true;
}

/* The COUNT ENTRIES are one kernel's for one architecture.  */

static void
merge_image (struct wf_entry *entries, size_t count)
{
  struct wf_entry *final = NULL, *previous = NULL;

  if (entries->record.kind == WF_IMAGE_PTX)
    return;
  for (size_t i = 0; i < count && !final; i++)
    if (!entries[i].record.unlinked)
      final = &entries[i];

  for (struct wf_entry *entry = entries; entry < entries + count; entry++)
    if (final && entry->record.unlinked)
      {
        /* Linking changes everything but the spills.  */
        struct wf_record spills
            = wf_blank_record (entry->record.kind, entry->record.stated_by);

        spills.spill_stores = entry->record.spill_stores;
        spills.spill_loads = entry->record.spill_loads;
        spills.callee_spill_stores = entry->record.callee_spill_stores;
        spills.callee_spill_loads = entry->record.callee_spill_loads;
        entry->record = spills;
        absorb (final, entry);
      }
    else if (previous && entry->record.kind == WF_IMAGE_LOG
             && adds_nothing (&previous->record, &entry->record))
      absorb (previous, entry);
    else
      previous = entry;
}

static void
sort_entries (struct wf_reader *reader,
              int (*sort) (const void *, const void *))
{
  struct wf_entry *entries = reader->entries;

  for (size_t i = 1; i < reader->entry_count; i++)
    if (sort (&entries[i - 1], &entries[i]) > 0)
      {
        qsort (entries, reader->entry_count, sizeof *entries, sort);
        return;
      }
}

/* Sort the entries with SORT, and call VISIT on each run that COMPARE finds
   equal.  */

static void
for_each_run (struct wf_reader *reader,
              int (*sort) (const void *, const void *),
              int (*compare) (const struct wf_record *,
                              const struct wf_record *),
              void (*visit) (struct wf_entry *, size_t))
{
  struct wf_entry *entries = reader->entries;

  /* If no two entries share a name, every run is of one entry anyway.  */
  if (reader->distinct.count > 0)
    sort_entries (reader, sort);
  for (size_t start = 0, end = 0; start < reader->entry_count; start = end)
    {
      while (end < reader->entry_count
             && compare (&entries[start].record, &entries[end].record) == 0)
        end++;
      visit (entries + start, end - start);
    }
}

/* The stack that a tool prints for a kernel that it could not bound is only the
   part that it could count.  */

static void
unstate_stack (struct wf_reader *reader, struct wf_record *record)
{
  if (record->stack != WF_UNSTATED)
    record->min_stack = record->stack;
  record->stack = WF_UNSTATED;
  wf_add_warning (
      reader,
      "the stack of '%.200s' is unknown: it calls a function that is "
      "recursive or allocates on the stack, so the linker could not "
      "bound it",
      record->name);
}

void
wf_publish_records (struct wf_reader *reader)
{
  struct wf_reading *reading = reader->reading;

  for_each_run (reader, by_name, compare_names, find_link_targets);
  for_each_run (reader, by_image, compare_images, merge_image);
  sort_entries (reader, by_order);

  /* Pack the records into the array of entries, in place.  */
  const struct wf_entry *entries = reader->entries;
  reading->records = &reader->entries->record;
  reader->entries = NULL;
  for (size_t i = 0; i < reader->entry_count; i++)
    {
      struct wf_record record = entries[i].record;

      if (!record.name)
        continue;
      if (record.stack_unbounded)
        unstate_stack (reader, &record);
      memcpy (&reading->records[reading->count++], &record, sizeof record);
      if (counts_reserve (&record) && record.arch == WF_UNSTATED
          && record.static_shared != WF_UNSTATED
          && record.static_shared >= WF_RESERVED_SHARED)
        wf_add_warning (
            reader,
            "the report names no architecture; from sm_90 on, its shared "
            "sizes may include %d bytes that the system reserves",
            WF_RESERVED_SHARED);
    }
}
