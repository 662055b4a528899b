/* Adding up the reports of several ranks and devices.  Only one file is in
   memory at a time, so the sum keeps its own copy of each string.  */

#include "warpfit/saved-reports/merge.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/arena.h"
#include "support/map.h"
#include "warpfit/command.h"
#include "warpfit/json-file.h"
#include "warpfit/saved-reports/load.h"

/* The memory of every sum, which outlasts the marks around its files.  */

static struct wf_arena sums;

struct report_merger
{
  struct wf_report sum;

  /* Every string that the sum holds.  */
  struct wf_map strings;

  /* From what identifies an entry of one of the sum's lists, to its index.  */
  struct wf_map indices;

  const char *file;       /* The one that is being added.  */
  const char *first_file; /* The first with a kernel, which set the unit.  */
  enum wf_cost_unit unit;
  bool warned_of_rank, warned_of_program;

  /* The process whose kernels cost most.  */
  const char *dearest_file;
  double dearest_cost;
  size_t report_count;

  /* The reports with no kernel, whose notes are not true of the others.  */
  const char *first_idle_file;
  struct wf_report_notes idle_notes;
  uint64_t idle_processes;
};

/* Return MAP's own copy of the LENGTH bytes at KEY.  If it had none, add one
   with VALUE.  */

static const struct wf_slot *
intern (struct wf_map *map, const char *key, size_t length, size_t value)
{
  const struct wf_slot *slot = wf_map_find (map, key, length);
  if (slot)
    return slot;

  char *copy = wf_arena_text (&sums, key, length);
  if (!copy || !wf_map_set (map, copy, length, (uint32_t) value))
    wf_fatal ("out of memory");
  return wf_map_find (map, key, length);
}

/* Return the sum's copy of TEXT, which may be null.  Equal strings have one
   copy, so their addresses can be compared.  */

static const char *
keep (struct report_merger *merger, const char *text)
{
  return text ? intern (&merger->strings, text, strlen (text), 0)->key : NULL;
}

static struct wf_report_place
keep_place (struct report_merger *merger, struct wf_report_place place)
{
  return (struct wf_report_place){ keep (merger, place.file), place.line };
}

enum merged_list
{
  LIST_RANKS,
  LIST_DEVICES,
  LIST_KERNELS,
  LIST_SIZES,
  LIST_ADVICE,
  LIST_PASSES,
  LIST_TRANSFER_FINDINGS
};

/* What identifies an entry: its list, and up to five numbers or addresses of
   kept strings.  */

struct entry_key
{
  uintptr_t list, parts[5];
};

#define KEY(list, ...) ((struct entry_key){ list, { __VA_ARGS__ } })

/* Return the index of KEY in its list, which has COUNT entries.  That is COUNT
   for a new one, which the caller must append.  */

static size_t
index_of (struct report_merger *merger, struct entry_key key, size_t count)
{
  return intern (&merger->indices, (const char *) &key, sizeof key, count)
      ->value;
}

/* ARRAY is the address of a pointer to *COUNT elements of SIZE bytes.  Add a
   copy of ELEMENT.  The room doubles whenever the count is a power of two.  */

static void
append (void *array, size_t *count, const void *element, size_t size)
{
  size_t room = *count;
  char *elements;

  if (!(room & (room - 1))
      && !wf_arena_reserve (&sums, array, &room, room + 1, size))
    wf_fatal ("out of memory");
  memcpy (&elements, array, sizeof elements);
  memcpy (elements + size * (*count)++, element, size);
}

static void
add_count (uint64_t *sum, uint64_t count)
{
  /* JSON's readers take no more than this.  */
  if (__builtin_add_overflow (*sum, count, sum) || *sum > INT64_MAX)
    *sum = INT64_MAX;
}

static void
add_seconds (double *sum, double seconds)
{
  if (!isnan (seconds))
    *sum = fmax (*sum, 0) + seconds;
}

static void
add_copies (struct wf_report_copies *sum, const struct wf_report_copies *copies)
{
  add_count (&sum->count, copies->count);
  add_count (&sum->bytes, copies->bytes);
  add_seconds (&sum->seconds, copies->seconds);
}

static void
add_transfers (struct wf_report_transfers *sum,
               const struct wf_report_transfers *transfers)
{
  add_copies (&sum->to_device, &transfers->to_device);
  add_copies (&sum->from_device, &transfers->from_device);
}

static void
add_counts (struct wf_counts *sum, const struct wf_counts *counts)
{
  add_count (&sum->bytes_read, counts->bytes_read);
  add_count (&sum->bytes_written, counts->bytes_written);
  add_count (&sum->memory_sectors, counts->memory_sectors);
  add_count (&sum->flops, counts->flops);
  add_count (&sum->warp_instructions, counts->warp_instructions);
  add_count (&sum->longest_path_steps, counts->longest_path_steps);
  add_count (&sum->atomics, counts->atomics);
  add_count (&sum->lane_instructions, counts->lane_instructions);
}

/* Add to SUM those of NOTES that it lacks, while it has room.  */

static void
add_notes (struct report_merger *merger, struct wf_report_notes *sum,
           const struct wf_report_notes *notes)
{
  for (size_t i = 0; i < WF_REPORT_NOTES && notes->lines[i]; i++)
    for (size_t j = 0; j < WF_REPORT_NOTES; j++)
      {
        if (!sum->lines[j])
          sum->lines[j] = keep (merger, notes->lines[i]);
        if (strcmp (sum->lines[j], notes->lines[i]) == 0)
          break;
      }
}

/* Return the index of DEVICE in the sum.  */

static size_t
add_device (struct report_merger *merger, struct wf_report_device device)
{
  struct wf_report *sum = &merger->sum;

  device.name = keep (merger, device.name);
  device.registers_from = keep (merger, device.registers_from);

  size_t index = index_of (merger,
                           KEY (LIST_DEVICES, (uintptr_t) device.name,
                                device.ordinal, device.simulated),
                           sum->device_count);
  if (index == sum->device_count)
    append (&sum->devices, &sum->device_count, &device, sizeof device);
  return index;
}

static void
add_sizes (struct report_merger *merger, size_t kernel_index,
           const struct wf_report_sizes *sizes)
{
  struct wf_report_kernel *kernel = &merger->sum.kernels[kernel_index];
  size_t index = index_of (merger,
                           KEY (LIST_SIZES, kernel_index, sizes->gangs,
                                sizes->workers, sizes->vector_length),
                           kernel->size_count);

  if (index < kernel->size_count)
    {
      add_count (&kernel->sizes[index].launches, sizes->launches);
      return;
    }
  append (&kernel->sizes, &kernel->size_count, sizes, sizeof *sizes);
  kernel->sizes[index].notes = (struct wf_report_notes){ 0 };
  add_notes (merger, &kernel->sizes[index].notes, &sizes->notes);
}

/* Ranks may word one finding with different figures; the first is kept.  */

static void
add_advice (struct report_merger *merger, size_t kernel_index,
            struct wf_report_advice advice)
{
  struct wf_report_kernel *kernel = &merger->sum.kernels[kernel_index];

  advice.kind = keep (merger, advice.kind);
  if (index_of (merger,
                KEY (LIST_ADVICE, kernel_index, (uintptr_t) advice.kind,
                     advice.source.line),
                kernel->advice_count)
      < kernel->advice_count)
    return;
  advice.text = keep (merger, advice.text);
  advice.source = keep_place (merger, advice.source);
  append (&kernel->advice, &kernel->advice_count, &advice, sizeof advice);
}

/* A pass is listed once for each outcome that it had in some process.  */

static void
add_pass (struct report_merger *merger, size_t kernel_index,
          struct wf_report_pass pass)
{
  struct wf_report_kernel *kernel = &merger->sum.kernels[kernel_index];

  pass.name = keep (merger, pass.name);
  pass.reason = keep (merger, pass.reason);
  if (index_of (merger,
                KEY (LIST_PASSES, kernel_index, (uintptr_t) pass.name,
                     (uintptr_t) pass.reason),
                kernel->pass_count)
      < kernel->pass_count)
    return;
  pass.text = keep (merger, pass.text);
  pass.source = keep_place (merger, pass.source);
  append (&kernel->passes, &kernel->pass_count, &pass, sizeof pass);
}

/* KERNEL ran on the sum's DEVICE.  Two libraries may have kernels of one name,
   so its place is part of what identifies it.  */

static void
add_kernel (struct report_merger *merger, const struct wf_report_kernel *kernel,
            size_t device)
{
  struct wf_report *report = &merger->sum;
  const struct wf_report_kernel empty = {
    .name = keep (merger, kernel->name),
    .function = keep (merger, kernel->function),
    .source = keep_place (merger, kernel->source),
    .openmp = kernel->openmp,
    .device = device,
    .registers = kernel->registers,
    .static_shared = kernel->static_shared,
    .seconds = NAN,
  };
  size_t index
      = index_of (merger,
                  KEY (LIST_KERNELS, (uintptr_t) empty.name,
                       (uintptr_t) empty.source.file, empty.source.line),
                  report->kernel_count);

  if (index == report->kernel_count)
    append (&report->kernels, &report->kernel_count, &empty, sizeof empty);

  struct wf_report_kernel *sum = &report->kernels[index];
  sum->several_devices |= kernel->several_devices || sum->device != device;
  sum->has_counts |= kernel->has_counts;
  add_seconds (&sum->seconds, kernel->seconds);
  add_counts (&sum->counts, &kernel->counts);
  add_notes (merger, &sum->notes, &kernel->notes);
  for (size_t i = 0; i < kernel->size_count; i++)
    add_sizes (merger, index, &kernel->sizes[i]);
  for (size_t i = 0; i < kernel->advice_count; i++)
    add_advice (merger, index, kernel->advice[i]);
  for (size_t i = 0; i < kernel->pass_count; i++)
    add_pass (merger, index, kernel->passes[i]);
}

static void
add_transfer_finding (struct report_merger *merger,
                      struct wf_transfer_finding finding)
{
  struct wf_report *report = &merger->sum;

  finding.kernel = keep (merger, finding.kernel);
  finding.function = keep (merger, finding.function);
  finding.variables = keep (merger, finding.variables);
  finding.source = keep_place (merger, finding.source);
  finding.directive = keep_place (merger, finding.directive);

  size_t index = index_of (merger,
                           KEY (LIST_TRANSFER_FINDINGS, finding.kind,
                                (uintptr_t) finding.kernel, finding.source.line,
                                (uintptr_t) finding.variables),
                           report->transfer_finding_count);
  if (index == report->transfer_finding_count)
    {
      append (&report->transfer_findings, &report->transfer_finding_count,
              &finding, sizeof finding);
      return;
    }

  struct wf_transfer_finding *sum = &report->transfer_findings[index];
  add_transfers (&sum->copies, &finding.copies);
  add_count (&sum->blocks, finding.blocks);
  add_count (&sum->block_bytes, finding.block_bytes);
}

static void
check_unit (struct report_merger *merger, const struct wf_report *report)
{
  enum wf_cost_unit unit = wf_report_unit (report);

  if (!report->kernel_count)
    return;
  if (!merger->first_file)
    {
      merger->first_file = merger->file;
      merger->unit = unit;
    }
  if (unit != merger->unit)
    wf_fatal ("%s measures cost in %s, and %s in %s; they cannot be added",
              merger->first_file, wf_cost_unit_name (merger->unit),
              merger->file, wf_cost_unit_name (unit));
}

/* Warn of the signs that REPORT is from another run than the others.  That is
   allowed, but more often a wildcard took in too much.  */

static void
check_run (struct report_merger *merger, const struct wf_report *report)
{
  const char *program = merger->sum.program;

  if (report->has_rank && !merger->warned_of_rank
      && index_of (merger, KEY (LIST_RANKS, report->rank), merger->report_count)
             < merger->report_count)
    {
      merger->warned_of_rank = true;
      wf_message ("warning: %s is the second of rank %" PRIu32 ", and is added "
                  "to the first; to compare two runs, give each file of the "
                  "earlier its own --baseline",
                  merger->file, report->rank);
    }
  if (program && report->program && !merger->warned_of_program
      && strcmp (basename (program), basename (report->program)) != 0)
    {
      merger->warned_of_program = true;
      wf_message ("warning: %s is of the program %s, and is added to those of "
                  "%s; to compare two runs, use --baseline",
                  merger->file, report->program, program);
    }
}

static void
add_report (struct report_merger *merger, const struct wf_report *report)
{
  struct wf_report *sum = &merger->sum;
  size_t *devices = wf_alloc (report->device_count, sizeof *devices);

  check_unit (merger, report);
  check_run (merger, report);
  if (!sum->program)
    sum->program = keep (merger, report->program);
  merger->report_count++;
  sum->has_rank = report->has_rank && merger->report_count == 1;
  sum->rank = report->rank;
  add_count (&sum->processes, report->processes);
  add_seconds (&sum->link_seconds, report->link_seconds);
  add_seconds (&sum->startup_seconds, report->startup_seconds);
  add_transfers (&sum->transfers, &report->transfers);
  if (report->kernel_count)
    add_notes (merger, &sum->notes, &report->notes);
  else
    {
      if (!merger->first_idle_file)
        merger->first_idle_file = merger->file;
      add_count (&merger->idle_processes, report->processes);
      add_notes (merger, &merger->idle_notes, &report->notes);
    }

  for (size_t i = 0; i < report->device_count; i++)
    devices[i] = add_device (merger, report->devices[i]);
  for (size_t i = 0; i < report->kernel_count; i++)
    add_kernel (merger, &report->kernels[i],
                devices[report->kernels[i].device]);
  for (size_t i = 0; i < report->transfer_finding_count; i++)
    add_transfer_finding (merger, report->transfer_findings[i]);

  double cost = wf_kernels_cost (report, merger->unit);
  if (cost > merger->dearest_cost)
    {
      merger->dearest_cost = cost;
      merger->dearest_file = merger->file;
    }
}

/* Add the notes of the processes that launched nothing.  If others did launch,
   say whose notes they are.  */

static void
note_idle (struct report_merger *merger)
{
  struct wf_report *sum = &merger->sum;
  struct wf_report_notes notes = merger->idle_notes;

  for (size_t i = 0; sum->kernel_count && i < WF_REPORT_NOTES && notes.lines[i];
       i++)
    notes.lines[i] = wf_format ("in %" PRIu64 " of %" PRIu64
                                " processes, such as that of %s, %s",
                                merger->idle_processes, sum->processes,
                                merger->first_idle_file, notes.lines[i]);
  add_notes (merger, &sum->notes, &notes);
}

/* A sum hides that one rank does more than its share while the others wait.  */

static void
note_imbalance (struct report_merger *merger)
{
  const double least_ratio = 1.1;
  struct wf_report *sum = &merger->sum;
  double mean = wf_kernels_cost (sum, merger->unit) / (double) sum->processes;

  if (!merger->dearest_file || sum->processes != merger->report_count
      || merger->dearest_cost < least_ratio * mean)
    return;

  const char *note = wf_format (
      "the processes are unevenly loaded: the kernels of %s take %s, %.3g "
      "times the mean",
      merger->dearest_file,
      wf_cost_phrase (merger->dearest_cost, merger->unit).text,
      merger->dearest_cost / mean);
  add_notes (merger, &sum->notes, &(struct wf_report_notes){ { note } });
}

struct wf_report
wf_reports_merge (const char *role, char *const *paths, size_t count)
{
  struct report_merger merger = {
    .sum = { .transfers = { { .seconds = NAN }, { .seconds = NAN } },
             .link_seconds = NAN,
             .startup_seconds = NAN },
  };

  for (size_t i = 0; i < count; i++)
    {
      struct wf_json_file file = wf_json_file_open (role, paths[i]);

      merger.file = file.name;
      for (json_t *value; (value = wf_json_file_next (&file));)
        {
          const void *mark = wf_mark ();
          struct wf_report report = wf_report_from_json (value, file.name);

          add_report (&merger, &report);
          wf_release (mark);
          json_decref (value);
        }
    }
  note_idle (&merger);
  note_imbalance (&merger);
  wf_map_clear (&merger.strings);
  wf_map_clear (&merger.indices);
  wf_report_rank (&merger.sum);
  return merger.sum;
}
