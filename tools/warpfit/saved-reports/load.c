/* Reading the files that 'warpfit run --report-file' writes.  Keys that a later
   release adds are passed over, and most keys may be missing or null, as in a
   file that was trimmed with jq.  A value of the wrong type is damage.  */

#include "warpfit/saved-reports/load.h"

#include <math.h>
#include <string.h>

#include "warpfit/command.h"

/* An object, and the way to it from the top of its file.  */

struct json_node
{
  const json_t *value; /* Null if it is missing.  */
  const struct json_node *parent;
  const char *key; /* In the parent; at the top, the file's name.  */
  size_t index;    /* In the list that KEY holds, or NOT_LISTED.  */
};

#define NOT_LISTED SIZE_MAX

/* Bounds that no run reaches, and that keep sums of many files finite.  */

#define MOST_COUNT ((double) INT64_MAX)
#define MOST_SECONDS 1e15

/* End the command, saying that KEY of NODE should have been EXPECTED.  */

static _Noreturn void
damaged (const struct json_node *node, const char *key, const char *expected)
{
  const char *path = key;

  for (; node->parent; node = node->parent)
    path = node->index == NOT_LISTED
               ? wf_format ("%s.%s", node->key, path)
               : wf_format ("%s[%zu].%s", node->key, node->index, path);
  wf_fatal ("%s is damaged: %s is not %s", node->key, path, expected);
}

/* Return the value of KEY, or a null pointer if it is missing or null.  */

static const json_t *
member (const struct json_node *node, const char *key)
{
  const json_t *value = json_object_get (node->value, key);

  return json_is_null (value) ? NULL : value;
}

static struct json_node
object_of (const struct json_node *node, const char *key)
{
  const json_t *value = member (node, key);

  if (value && !json_is_object (value))
    damaged (node, key, "an object");
  return (struct json_node){ value, node, key, NOT_LISTED };
}

static size_t
list_length (const struct json_node *node, const char *key)
{
  const json_t *value = member (node, key);

  if (value && !json_is_array (value))
    damaged (node, key, "a list");
  return json_array_size (value);
}

static struct json_node
list_entry (const struct json_node *node, const char *key, size_t index)
{
  const json_t *value = json_array_get (member (node, key), index);

  if (!json_is_object (value))
    damaged (node, wf_format ("%s[%zu]", key, index), "an object");
  return (struct json_node){ value, node, key, index };
}

static const char *
text_of (const struct json_node *node, const char *key)
{
  const json_t *value = member (node, key);

  if (value && !json_is_string (value))
    damaged (node, key, "a string");
  return json_string_value (value);
}

static const char *
required_text (const struct json_node *node, const char *key)
{
  const char *text = text_of (node, key);

  if (!text)
    damaged (node, key, "given");
  return text;
}

static bool
text_is (const struct json_node *node, const char *key, const char *word)
{
  const char *text = text_of (node, key);

  return text && strcmp (text, word) == 0;
}

static bool
flag_of (const struct json_node *node, const char *key)
{
  const json_t *value = member (node, key);

  if (value && !json_is_boolean (value))
    damaged (node, key, "true or false");
  return json_is_true (value);
}

/* Return a number from 0 to MOST, or NAN if there is none.  */

static double
real_of (const struct json_node *node, const char *key, double most)
{
  const json_t *value = member (node, key);
  double real = json_number_value (value);

  if (value && (!json_is_number (value) || real < 0 || real > most))
    damaged (node, key, wf_format ("a number from 0 to %.10g", most));
  return value ? real : NAN;
}

/* Likewise for a whole number, but zero if there is none.  jq writes a large
   one as a real, such as 1e+17.  */

static uint64_t
count_up_to (const struct json_node *node, const char *key, double most)
{
  const json_t *value = member (node, key);
  double real = real_of (node, key, most);

  if (value && real != floor (real))
    damaged (node, key, "a whole number");
  if (json_is_real (value))
    return (uint64_t) real;
  return (uint64_t) json_integer_value (value);
}

static uint64_t
count_of (const struct json_node *node, const char *key)
{
  return count_up_to (node, key, MOST_COUNT);
}

static uint64_t
required_count (const struct json_node *node, const char *key)
{
  if (!member (node, key))
    damaged (node, key, "given");
  return count_of (node, key);
}

static uint32_t
size_of (const struct json_node *node, const char *key)
{
  return (uint32_t) count_up_to (node, key, UINT32_MAX);
}

static struct wf_report_place
read_place (const struct json_node *node)
{
  return (struct wf_report_place){ text_of (node, "source_file"),
                                   size_of (node, "source_line") };
}

static struct wf_report_notes
read_notes (const struct json_node *node)
{
  struct wf_report_notes notes = { 0 };
  size_t count = list_length (node, "notes");

  for (size_t i = 0; i < count && i < WF_REPORT_NOTES; i++)
    {
      notes.lines[i]
          = json_string_value (json_array_get (member (node, "notes"), i));
      if (!notes.lines[i])
        damaged (node, "notes", "a list of strings");
    }
  return notes;
}

static struct wf_report_device
read_device (struct json_node node)
{
  const char *name = text_of (&node, "name"), *arch = text_of (&node, "arch");
  uint64_t number = 0;

  if (arch
      && (strncmp (arch, "sm_", 3) != 0
          || !wf_parse_u64 (arch + 3, UINT32_MAX, &number)))
    damaged (&node, "arch", "such as sm_90");
  return (struct wf_report_device){
    .name = name ? name : "an unknown GPU",
    .ordinal = size_of (&node, "gpu"),
    .arch = (uint32_t) number,
    .sm_count = size_of (&node, "sms"),
    .peak_bandwidth = count_of (&node, "peak_bandwidth"),
    .simulated = flag_of (&node, "simulated"),
    .registers_from = text_of (&node, "registers_from"),
  };
}

/* NODE is an entry of a kernel's "sizes", or the kernel itself.  */

static struct wf_report_sizes
read_sizes (struct json_node node)
{
  struct json_node gcc = object_of (&node, "gcc");

  return (struct wf_report_sizes){
    .launches = required_count (&node, "launches"),
    .gangs = size_of (&node, "gangs"),
    .workers = size_of (&node, "workers"),
    .vector_length = size_of (&node, "vector_length"),
    .gangs_per_block = size_of (&node, "gangs_per_block"),
    .occupancy = real_of (&node, "occupancy", 1),
    .gpu_share = real_of (&node, "gpu_share", 1),
    .from_driver = text_is (&node, "source", "driver"),
    .gcc_gangs = size_of (&gcc, "gangs"),
    .gcc_workers = size_of (&gcc, "workers"),
    .gcc_aborts = flag_of (&gcc, "aborts"),
    .notes = read_notes (&node),
  };
}

/* If the launches in "sizes" do not add up to the kernel's, as in a trimmed
   file, ignore that list.  */

static void
read_all_sizes (const struct json_node *node, struct wf_report_kernel *kernel)
{
  struct wf_report_sizes whole = read_sizes (*node);

  kernel->size_count = list_length (node, "sizes");
  kernel->sizes = wf_alloc (kernel->size_count, sizeof *kernel->sizes);
  for (size_t i = 0; i < kernel->size_count; i++)
    kernel->sizes[i] = read_sizes (list_entry (node, "sizes", i));
  if (!kernel->size_count || wf_report_launches (kernel) != whole.launches)
    {
      whole.notes = (struct wf_report_notes){ 0 };
      kernel->sizes[0] = whole;
      kernel->size_count = 1;
    }
}

static struct wf_counts
read_counts (const struct json_node *node)
{
  uint64_t instructions = count_of (node, "warp_instructions");
  double lanes = fmax (real_of (node, "lane_use", 1), 0) * WF_WARP_SIZE
                 * (double) instructions;

  return (struct wf_counts){
    .bytes_read = count_of (node, "bytes_read"),
    .bytes_written = count_of (node, "bytes_written"),
    .memory_sectors = count_of (node, "memory_sectors"),
    .flops = count_of (node, "flops"),
    .warp_instructions = instructions,
    .longest_path_steps = count_of (node, "longest_path_steps"),
    .atomics = count_of (node, "atomics"),
    .lane_instructions = (uint64_t) round (fmin (lanes, MOST_COUNT)),
  };
}

static struct wf_report_pass
read_pass (struct json_node node)
{
  return (struct wf_report_pass){
    .name = required_text (&node, "name"),
    .reason
    = flag_of (&node, "applied") ? NULL : required_text (&node, "reason"),
    .text = required_text (&node, "text"),
    .source = read_place (&node),
  };
}

static struct wf_report_kernel
read_kernel (struct json_node node, size_t device_count)
{
  struct json_node counts = object_of (&node, "counts");
  struct wf_report_kernel kernel = {
    .name = required_text (&node, "name"),
    .function = text_of (&node, "function"),
    .source = read_place (&node),
    .openmp = text_is (&node, "model", "OpenMP"),
    .device = count_up_to (&node, "device_index", (double) device_count - 1),
    .several_devices = flag_of (&node, "several_devices"),
    .registers = size_of (&node, "registers"),
    .static_shared = size_of (&node, "static_shared"),
    .seconds = real_of (&node, "seconds", MOST_SECONDS),
    .has_counts = counts.value != NULL,
    .counts = read_counts (&counts),
    .advice_count = list_length (&node, "advice"),
    .pass_count = list_length (&node, "passes"),
    .notes = read_notes (&node),
  };

  read_all_sizes (&node, &kernel);
  kernel.passes = wf_alloc (kernel.pass_count, sizeof *kernel.passes);
  for (size_t i = 0; i < kernel.pass_count; i++)
    kernel.passes[i] = read_pass (list_entry (&node, "passes", i));
  kernel.advice = wf_alloc (kernel.advice_count, sizeof *kernel.advice);
  for (size_t i = 0; i < kernel.advice_count; i++)
    {
      struct json_node advice = list_entry (&node, "advice", i);

      kernel.advice[i] = (struct wf_report_advice){
        .kind = required_text (&advice, "kind"),
        .text = required_text (&advice, "text"),
        .source = read_place (&advice),
        .saving = fmax (real_of (&advice, "saving", 1), 0),
      };
    }
  return kernel;
}

static struct wf_report_copies
read_copies (const struct json_node *node, const char *key)
{
  struct json_node copies = object_of (node, key);

  if (!copies.value)
    damaged (node, key, "given");
  return (struct wf_report_copies){
    .count = required_count (&copies, "count"),
    .bytes = required_count (&copies, "bytes"),
    .seconds = real_of (&copies, "seconds", MOST_SECONDS),
  };
}

static struct wf_report_transfers
read_both_ways (const struct json_node *node)
{
  return (struct wf_report_transfers){ read_copies (node, "to_device"),
                                       read_copies (node, "from_device") };
}

/* Add the finding in NODE to REPORT, which has room for it.  */

static void
read_transfer_finding (struct json_node node, struct wf_report *report,
                       const char *file)
{
  const char *name = required_text (&node, "kind");
  enum wf_transfer_kind kind = 0;

  while (kind < WF_TRANSFER_KINDS
         && strcmp (name, wf_transfer_kind_name (kind)) != 0)
    kind++;
  if (kind == WF_TRANSFER_KINDS)
    {
      wf_message ("warning: %s has a finding about copies of the unknown kind "
                  "'%s', which is left out",
                  file, name);
      return;
    }

  struct json_node directive = object_of (&node, "directive");
  report->transfer_findings[report->transfer_finding_count++]
      = (struct wf_transfer_finding){
          .kind = kind,
          .copies = read_both_ways (&node),
          .blocks = count_of (&node, "blocks"),
          .block_bytes = count_of (&node, "block_bytes"),
          .variables = text_of (&node, "variables"),
          .directive = read_place (&directive),
          .kernel = text_of (&node, "kernel"),
          .function = text_of (&node, "function"),
          .source = read_place (&node),
          .openmp = text_is (&node, "model", "OpenMP"),
        };
}

static void
read_transfers (struct json_node node, struct wf_report *report,
                const char *file)
{
  size_t count = list_length (&node, "advice");

  report->transfers = read_both_ways (&node);
  report->transfer_findings
      = wf_alloc (count, sizeof *report->transfer_findings);
  for (size_t i = 0; i < count; i++)
    read_transfer_finding (list_entry (&node, "advice", i), report, file);
}

/* Without a list of devices, "device" is the only one.  */

static void
read_devices (const struct json_node *top, struct wf_report *report)
{
  struct json_node first = object_of (top, "device");

  report->device_count = list_length (top, "devices");
  report->devices = wf_alloc (report->device_count, sizeof *report->devices);
  for (size_t i = 0; i < report->device_count; i++)
    report->devices[i] = read_device (list_entry (top, "devices", i));
  if (!report->device_count && (first.value || report->kernel_count))
    report->devices[report->device_count++] = read_device (first);
}

static void
check_version (const struct json_node *top)
{
  uint64_t version = count_of (top, "version");

  if (version > WF_REPORT_VERSION)
    wf_fatal ("%s is from a newer warpfit: its version is %ju, and this one "
              "reads up to %d",
              top->key, (uintmax_t) version, WF_REPORT_VERSION);
  if (!version || !member (top, "kernels") || !member (top, "transfers"))
    wf_fatal ("%s has no '%s', so it is not what 'warpfit run --report-file' "
              "writes",
              top->key,
              !version                  ? "version"
              : member (top, "kernels") ? "transfers"
                                        : "kernels");
}

struct wf_report
wf_report_from_json (const json_t *value, const char *file)
{
  const struct json_node top = { .value = value, .key = file };

  check_version (&top);

  struct wf_report report = {
    .program = text_of (&top, "program"),
    .processes = member (&top, "processes") ? count_of (&top, "processes") : 1,
    .has_rank = member (&top, "rank") != NULL,
    .rank = size_of (&top, "rank"),
    .kernel_count = list_length (&top, "kernels"),
    .link_seconds = real_of (&top, "link_seconds", MOST_SECONDS),
    .startup_seconds = real_of (&top, "startup_seconds", MOST_SECONDS),
    .notes = read_notes (&top),
  };
  read_devices (&top, &report);
  report.kernels = wf_alloc (report.kernel_count, sizeof *report.kernels);
  for (size_t i = 0; i < report.kernel_count; i++)
    report.kernels[i]
        = read_kernel (list_entry (&top, "kernels", i), report.device_count);
  read_transfers (object_of (&top, "transfers"), &report, file);
  return report;
}
