/* Judging the copies of a run: which of them a directive would save, and the
   kernel that they surround.  */

#include <math.h>
#include <stdlib.h>

#include "support/function-name.h"
#include "libgomp/reporting/copy-log.h"
#include "support/array.h"
#include "support/symbols.h"
#include "support/text.h"

enum
{
  /* An array is copied at every step if that happens in this many.  */
  LEAST_STEPS = 3,

  /* A smaller upload may be only a launch's table of arguments.  */
  LEAST_DATA_UPLOAD = 2048,

  /* Updates of less than one part in this many of the device's data, such as
     those of halos, are taken to be needed.  */
  UPDATED_PARTS = 4,

  /* A flood has this many copies.  Either they are scattered, or there are
     more for each launch than a few reductions would need.  */
  LEAST_FLOOD = 100,
  LEAST_FLOOD_PER_LAUNCH = 8,

  MOST_NAMES = 8
};

static struct wf_report_copies *
copies_in (struct wf_report_transfers *transfers, enum wf_direction direction)
{
  return direction == WF_TO_DEVICE ? &transfers->to_device
                                   : &transfers->from_device;
}

/* Add COUNT of the copies in SUM, which moved BYTES, to *COPIES.  They take
   their share of its time.  */

static void
add_part (struct wf_report_copies *copies, const struct wf_copy_sum *sum,
          uint64_t count, uint64_t bytes)
{
  copies->count += count;
  copies->bytes += bytes;
  if (sum->timed)
    copies->seconds = fmax (copies->seconds, 0)
                      + 1e-9 * (double) sum->nanoseconds * (double) count
                            / (double) sum->count;
}

static void
add_whole (struct wf_report_copies *copies, const struct wf_copy_sum *sum)
{
  add_part (copies, sum, sum->count, sum->bytes);
}

static const struct wf_report_transfers no_transfers
    = { .to_device.seconds = NAN, .from_device.seconds = NAN };

static void
start_findings (struct wf_copy_site *site)
{
  const struct wf_launch_log *log = site->log;

  for (enum wf_transfer_kind kind = 0; kind < WF_TRANSFER_KINDS; kind++)
    {
      struct wf_transfer_finding *finding = &site->findings[kind];

      finding->kind = kind;
      finding->copies = no_transfers;
      if (!log)
        continue;
      finding->kernel = log->name;
      finding->function = log->function;
      finding->source = log->source;
      finding->openmp = log->openmp;
    }
}

/* Uploads serve the kernel that comes next, and downloads the one before.  */

static void
add_tiny (struct wf_copy_site *site, enum wf_direction direction)
{
  const struct wf_tiny_copies *tiny = &site->tiny[direction];
  struct wf_copy_site *owner
      = site->successor && (direction == WF_TO_DEVICE || !site->log)
            ? site->successor
            : site;

  owner->scattered += tiny->scattered;
  add_part (copies_in (&owner->findings[WF_TRANSFER_TINY].copies, direction),
            &tiny->all, tiny->all.count - tiny->argument_count,
            tiny->all.bytes - tiny->argument_bytes);
}

/* Return the finding that ARRAY belongs to, and store its site in *OWNER; or
   return null.  */

static struct wf_transfer_finding *
finding_for (const struct wf_copied_array *array, struct wf_copy_site **owner)
{
  for (int direction = WF_FROM_DEVICE; direction >= WF_TO_DEVICE; direction--)
    {
      const struct wf_array_copies *copies = &array->copies[direction];
      uint64_t launches = copies->site ? copies->site->log->launches : 0;

      *owner = copies->site;
      if (launches < LEAST_STEPS)
        continue;
      if (copies->mappings + 1 >= LEAST_STEPS)
        return &copies->site->findings[WF_TRANSFER_REPEATED];
      if (copies->updates >= LEAST_STEPS && 2 * copies->updates >= launches)
        return &copies->site->findings[WF_TRANSFER_UPDATED];
    }
  return NULL;
}

/* Put BEFORE and AFTER around FINDING's list of names.  */

static void
extend_names (struct wf_transfer_finding *finding, const char *before,
              const char *after)
{
  char *old = (char *) finding->variables;
  char *list = wf_print_to_string (
      "%s%s%s%s", before, old && *before ? ", " : "", old ? old : "", after);

  if (!list)
    return;
  free (old);
  finding->variables = list;
}

/* Add ARRAY to FINDING, which is one of SITE's.  */

static void
add_array (struct wf_copied_array *array, struct wf_copy_site *site,
           struct wf_transfer_finding *finding, struct wf_symbols *symbols)
{
  bool remapped = finding->kind == WF_TRANSFER_REPEATED;
  const struct wf_copied_array **largest = &site->largest[finding->kind];

  array->reported = true;
  if (!*largest || (*largest)->key.size < array->key.size)
    *largest = array;
  for (enum wf_direction way = 0; way < WF_DIRECTIONS; way++)
    add_whole (copies_in (&finding->copies, way), &array->copies[way].sum);
  if (remapped)
    site->has_data |= array->copies[WF_FROM_DEVICE].sum.count
                      || array->key.size >= LEAST_DATA_UPLOAD;
  if (!array->packed_in || !remapped)
    {
      finding->blocks++;
      finding->block_bytes += array->key.size;
    }

  const void *host = array->key.host ? array->key.host : array->source;
  char *name = site->name_count[finding->kind]++ < MOST_NAMES
                   ? wf_symbols_name (symbols, host, wf_function_name)
                   : NULL;
  if (name)
    {
      extend_names (finding, name, "");
      site->named_bytes[finding->kind] += array->key.size;
    }
  free (name);
}

/* A buffer goes with the arrays that it holds, so those come first.  */

static void
add_arrays (const struct wf_copy_log *log)
{
  struct wf_symbols symbols = { .opened = false };
  struct wf_transfer_finding *finding;
  struct wf_copy_site *site;

  for (struct wf_copied_array *array = log->arrays; array; array = array->next)
    if (array->packed_in && !array->reported
        && (finding = finding_for (array, &site)))
      {
        add_array (array, site, finding, &symbols);
        if (finding->kind == WF_TRANSFER_REPEATED
            && !array->packed_in->reported)
          add_array (array->packed_in, site, finding, &symbols);
      }
  for (struct wf_copied_array *array = log->arrays; array; array = array->next)
    if (!array->reported && (finding = finding_for (array, &site)))
      add_array (array, site, finding, &symbols);
  wf_symbols_close (&symbols);
}

/* Find the directive that copies ARRAY, for FINDING.  That of an upload is
   preferred, since a data region downloads at its end.  */

static void
find_directive (struct wf_transfer_finding *finding,
                const struct wf_copied_array *array)
{
  const struct wf_array_copies *copies = &array->copies[WF_TO_DEVICE];

  if (!copies->frames)
    copies = &array->copies[WF_FROM_DEVICE];
  finding->directive.file
      = wf_symbols_line (copies->frames, copies->frame_count,
                         finding->source.file, &finding->directive.line);
}

static bool
holds (const struct wf_copy_log *log, const struct wf_copy_site *site,
       const struct wf_transfer_finding *finding)
{
  uint64_t count
      = finding->copies.to_device.count + finding->copies.from_device.count;
  uint64_t launches = site->log ? site->log->launches : 0;

  if (finding->kind == WF_TRANSFER_REPEATED)
    return site->has_data;
  if (finding->kind == WF_TRANSFER_UPDATED)
    return count && UPDATED_PARTS * finding->block_bytes >= log->peak_bytes;
  return count >= LEAST_FLOOD
         && (site->scattered >= LEAST_FLOOD
             || count >= LEAST_FLOOD_PER_LAUNCH * launches);
}

void
wf_copy_log_report (struct wf_copy_log *log, struct wf_report *report)
{
  struct wf_transfer_finding *findings = NULL;
  size_t count = 0, room = 0;

  report->transfers = no_transfers;
  for (enum wf_direction way = 0; way < WF_DIRECTIONS; way++)
    add_whole (copies_in (&report->transfers, way), &log->totals[way]);

  for (struct wf_copy_site *site = log->sites; site; site = site->next)
    start_findings (site);
  for (struct wf_copy_site *site = log->sites; site; site = site->next)
    for (enum wf_direction way = 0; way < WF_DIRECTIONS; way++)
      add_tiny (site, way);
  add_arrays (log);

  for (struct wf_copy_site *site = log->sites; site; site = site->next)
    for (enum wf_transfer_kind kind = 0; kind < WF_TRANSFER_KINDS; kind++)
      {
        struct wf_transfer_finding *finding = &site->findings[kind];

        if (finding->variables
            && site->named_bytes[kind] + WF_TINY_COPY < finding->block_bytes)
          extend_names (finding, "", " and others");
        if (!holds (log, site, finding))
          continue;
        if (site->largest[kind])
          find_directive (finding, site->largest[kind]);
        if (wf_array_reserve (&findings, &room, count + 1, sizeof *findings))
          findings[count++] = *finding;
      }
  report->transfer_findings = findings;
  report->transfer_finding_count = count;
}
