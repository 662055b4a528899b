/* 'warpfit devices': the GPUs that are present, and those in the tables.  */

#include "internal.h"
#include "warpfit/assess/target.h"
#include "warpfit/command.h"
#include "warpfit/options.h"
#include "warpfit/render/json.h"
#include "warpfit/render/text.h"

struct device_list_arguments
{
  const char *name;
  bool architectures, json;
};

struct device_list
{
  const struct warpfit_device **each;
  size_t count;
};

static error_t
parse_option (int key, char *arg, struct argp_state *state)
{
  struct device_list_arguments *arguments = state->input;

  if (key == ARGP_KEY_INIT)
    state->child_inputs[0] = &arguments->json;
  else if (key == WF_FIRST_LONG_KEY)
    arguments->architectures = true;
  else if (key == ARGP_KEY_ARG)
    arguments->name = wf_join (arguments->name, " ", arg);
  else
    return ARGP_ERR_UNKNOWN;
  return 0;
}

static const struct argp_option options[]
    = { { "architectures", WF_FIRST_LONG_KEY, NULL, 0,
          "List the limits of each architecture", 0 },
        { 0 } };

static const struct argp_child children[]
    = { { .argp = &wf_json_argp }, { 0 } };

static const struct argp argp = {
  .options = options,
  .parser = parse_option,
  .args_doc = "[NAME]",
  .doc = "List the GPUs that are present and the models that warpfit knows, "
         "or give the limits of the model or architecture NAME.\v"
         "A name may be short: h100, 'RTX 4090', gtx470, 8.6 or sm_86.",
  .children = children,
};

static struct device_list
new_devices (size_t room)
{
  return (struct device_list){ wf_alloc (room, sizeof (void *)), 0 };
}

static void
add_named (struct device_list *devices, const char *name)
{
  devices->each[devices->count++] = wf_named_open (name);
}

/* If there is none, store the cause in *WHY.  */

static struct device_list
present_devices (const char **why)
{
  int count = wf_present_count (why);
  struct device_list devices = new_devices ((size_t) count);

  for (int i = 0; i < count; i++)
    {
      devices.each[devices.count] = wf_present_open (i, why);
      if (devices.each[devices.count])
        devices.count++;
      else
        wf_message ("%s", *why);
    }
  return devices;
}

static struct device_list
known_models (void)
{
  struct device_list devices = new_devices (wf_model_count);

  for (size_t i = 0; i < wf_model_count; i++)
    devices.each[devices.count++] = wf_model_open (&wf_models[i]);
  return devices;
}

static struct device_list
known_architectures (void)
{
  struct device_list devices = new_devices (wf_arch_count);

  for (size_t i = 0; i < wf_arch_count; i++)
    add_named (&devices, wf_format ("sm_%u", wf_arch_number (&wf_archs[i])));
  return devices;
}

static json_t *
devices_json (struct device_list devices)
{
  json_t *list = json_array ();

  for (size_t i = 0; i < devices.count; i++)
    {
      const struct warpfit_device *device = devices.each[i];
      const struct wf_arch *arch = &device->arch;
      json_t *object = wf_append (list, wf_device_json (device));

      wf_set_text (object, "family",
                   device->arch_in_table ? arch->family : NULL);
      wf_set_positive (object, "memory_bytes", device->memory_bytes);
      wf_set_positive (object, "peak_bandwidth", device->bytes_per_second);
      wf_set_real (object, "peak_fp32", wf_peak_flops (device, WF_FLOAT_32));
      wf_set_real (object, "peak_fp64", wf_peak_flops (device, WF_FLOAT_64));
      wf_set_figure (object, "warps_per_sm", arch->warps_per_sm);
      wf_set_figure (object, "blocks_per_sm", arch->blocks_per_sm);
      wf_set_figure (object, "registers_per_sm", arch->regs_per_sm);
      wf_set_figure (object, "shared_per_sm", arch->smem_per_sm);
      wf_set_figure (object, "max_block_threads", arch->threads_per_block);
      wf_set_figure (object, "max_block_registers", arch->regs_per_block);
      wf_set_figure (object, "max_block_shared", arch->smem_per_block);
      wf_set_figure (object, "max_block_shared_opt_in",
                     arch->smem_per_block_optin);
      wf_set_figure (object, "max_thread_registers", arch->regs_per_thread);
      wf_set_figure (object, "reserved_shared", arch->smem_reserved_per_block);
    }
  return list;
}

/* Return AMOUNT by FORMAT, or null if it is unknown.  */

#define KNOWN(format, amount) ((amount) > 0 ? wf_format (format, amount) : NULL)

static void
print_models (const char *heading, struct device_list devices)
{
  struct wf_table table = { .alignment = "llrrrrrl" };

  WF_ROW (&table, heading, "Arch", "SMs", "GiB", "GB/s", "FP32", "FP64", "");
  for (size_t i = 0; i < devices.count; i++)
    {
      const struct warpfit_device *device = devices.each[i];

      WF_ROW (&table, device->name,
              wf_format ("sm_%u", wf_arch_number (&device->arch)),
              KNOWN ("%u", device->sm_count),
              KNOWN ("%.3g", (double) device->memory_bytes / (1 << 30)),
              KNOWN ("%.0f", (double) device->bytes_per_second / 1e9),
              KNOWN ("%.2f", wf_peak_flops (device, WF_FLOAT_32) / 1e12),
              KNOWN ("%.2f", wf_peak_flops (device, WF_FLOAT_64) / 1e12),
              wf_simulator_of (device) ? "simulated" : "");
    }
  wf_table_print (&table);
}

static void
print_architectures (struct device_list devices)
{
  struct wf_table table = { .alignment = "llrrrrr" };

  WF_ROW (&table, "Arch", "Family", "Warps/SM", "Blocks/SM", "Registers/SM",
          "Shared/SM", "Shared/block");
  for (size_t i = 0; i < devices.count; i++)
    {
      const struct wf_arch *arch = &devices.each[i]->arch;

      WF_ROW (&table, devices.each[i]->name, arch->family,
              wf_format ("%u", arch->warps_per_sm),
              wf_format ("%u", arch->blocks_per_sm),
              wf_format ("%u", arch->regs_per_sm),
              wf_format ("%u KiB", arch->smem_per_sm / 1024),
              wf_format ("%u KiB", arch->smem_per_block_optin / 1024));
    }
  wf_table_print (&table);
}

static void
print_rate (const char *label, double rate, const char *unit)
{
  if (rate > 0)
    wf_field (0, label, WF_PLAIN, "%s", wf_scaled (rate, unit));
}

static void
print_limits (const struct warpfit_device *device)
{
  const struct wf_arch *arch = &device->arch;

  wf_field (0, "device", WF_STRONG, "%s", wf_device_title (device));
  if (device->memory_bytes)
    wf_field (0, "memory", WF_PLAIN, "%.3g GiB",
              (double) device->memory_bytes / (1 << 30));
  if (wf_model_of (device->name) && !device->sm_count)
    wf_field (0, "SMs", WF_PLAIN, "unknown; other commands take --sms");
  print_rate ("bandwidth", (double) device->bytes_per_second, "B/s");
  print_rate ("FP32", wf_peak_flops (device, WF_FLOAT_32), "FLOP/s");
  print_rate ("FP64", wf_peak_flops (device, WF_FLOAT_64), "FLOP/s");
  wf_field (0, "an SM", WF_PLAIN, "%u warps, %u blocks, %u registers",
            arch->warps_per_sm, arch->blocks_per_sm, arch->regs_per_sm);
  wf_field (0, "", WF_PLAIN, "%u bytes of shared memory", arch->smem_per_sm);
  wf_field (0, "a block", WF_PLAIN, "%u threads, %u registers, %u barriers",
            arch->threads_per_block, arch->regs_per_block,
            arch->barriers_per_block);
  wf_field (
      0, "", WF_PLAIN, "%u bytes of shared memory%s", arch->smem_per_block,
      arch->smem_per_block_optin > arch->smem_per_block
          ? wf_format (", or %u if it opts in", arch->smem_per_block_optin)
          : "");
  wf_field (0, "a thread", WF_PLAIN, "%u registers", arch->regs_per_thread);
  if (arch->cluster_blocks)
    wf_field (0, "a cluster", WF_PLAIN, "%u blocks%s", arch->cluster_blocks,
              arch->cluster_blocks_optin ? wf_format (
                  ", or %u if it opts in", arch->cluster_blocks_optin)
                                         : "");
}

static void
list_text (void)
{
  const char *why = NULL;
  struct device_list present = present_devices (&why);

  print_models ("Model", known_models ());
  puts ("\nFP32 and FP64 are peak TFLOP/s.  A dash is unknown.\n");
  if (present.count)
    print_models ("Present", present);
  else
    wf_field (0, "present", WF_PLAIN, "none (%s)", why);
}

static void
list_json (void)
{
  const char *why;
  json_t *result = wf_json_result ();

  wf_set (result, "devices", devices_json (known_models ()));
  wf_set (result, "architectures", devices_json (known_architectures ()));
  wf_set (result, "present", devices_json (present_devices (&why)));
  wf_json_print (result);
}

static void
show_device (const char *name, bool json)
{
  struct device_list named = new_devices (1);

  add_named (&named, name);
  if (json)
    {
      json_t *result = wf_json_result ();

      wf_set (result, "devices", devices_json (named));
      wf_json_print (result);
    }
  else
    print_limits (named.each[0]);
}

int
wf_devices_main (int argc, char **argv)
{
  struct device_list_arguments arguments = { 0 };

  wf_parse_arguments (&argp, argc, argv, 0, &arguments);
  if (arguments.name)
    show_device (arguments.name, arguments.json);
  else if (arguments.json)
    list_json ();
  else if (arguments.architectures)
    print_architectures (known_architectures ());
  else
    list_text ();
  return WF_EXIT_FINE;
}
