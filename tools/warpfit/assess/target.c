/* The GPU that a question is about.  */

#include "warpfit/assess/target.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "warpfit/command.h"
#include "warpfit/options.h"
#include "warpfit/render/json.h"
#include "warpfit/render/text.h"

enum
{
  KEY_GPU = WF_FIRST_LONG_KEY,
  KEY_FIRST_LIMIT
};

/* The key of an option that sets a limit holds that member's offset.  */

#define LIMIT(member)                                                          \
  (KEY_FIRST_LIMIT + offsetof (struct warpfit_limits, member))

static const struct argp_option options[] = {
  { .doc = "The GPU (by default, the one that is present):", .group = 10 },
  { "device", 'd', "NAME", 0, "A model, such as h100 or 'RTX 4090'", 0 },
  { "arch", 'a', "sm_NN", 0, "An architecture, such as sm_86 or 8.6", 0 },
  { "gpu", KEY_GPU, "N", 0, "The GPU that the driver numbers N", 0 },
  { .doc = "Its limits, if they differ from the table's.  A GPU newer than "
           "the table needs --arch and the four that end in -per-sm:",
    .group = 11 },
  { "sms", LIMIT (sm_count), "N", 0, "Multiprocessors", 0 },
  { "warps-per-sm", LIMIT (warps_per_sm), "N", 0, "Resident warps", 0 },
  { "blocks-per-sm", LIMIT (blocks_per_sm), "N", 0, "Resident blocks", 0 },
  { "registers-per-sm", LIMIT (regs_per_sm), "N", 0, "32-bit registers", 0 },
  { "shared-per-sm", LIMIT (smem_per_sm), "BYTES", 0, "Shared memory", 0 },
  { "max-block-threads", LIMIT (threads_per_block), "N", 0,
    "Threads in a block", 0 },
  { "max-block-registers", LIMIT (regs_per_block), "N", 0,
    "Registers in a block", 0 },
  { "max-block-shared", LIMIT (smem_per_block), "BYTES", 0,
    "Shared memory in a block, with no opt-in", 0 },
  { "reserved-shared", LIMIT (smem_reserved_per_block), "BYTES", 0,
    "Shared memory that the system takes for each block", 0 },
  { 0 }
};

static error_t
parse_limit (int key, const char *arg, struct warpfit_limits *limits)
{
  for (const struct argp_option *option = options; option->doc; option++)
    if (key >= KEY_FIRST_LIMIT && key == option->key)
      {
        const char *name = wf_format ("--%s", option->name);
        uint32_t least = key == LIMIT (threads_per_block) ? WF_WARP_SIZE : 1;
        uint32_t value
            = strcmp (option->arg, "BYTES") == 0
                  ? (uint32_t) wf_option_bytes (name, arg, least, INT32_MAX)
                  : wf_option_count (name, arg, least);

        memcpy ((char *) limits + (key - KEY_FIRST_LIMIT), &value,
                sizeof value);
        limits->size = sizeof *limits;
        return 0;
      }
  return ARGP_ERR_UNKNOWN;
}

static error_t
parse_option (int key, char *arg, struct argp_state *state)
{
  struct wf_target *target = state->input;

  if (key == ARGP_KEY_INIT)
    target->gpus = wf_alloc ((size_t) state->argc, sizeof *target->gpus);
  if (key != 'd' && key != 'a' && key != KEY_GPU)
    return parse_limit (key, arg, &target->limits);
  if (target->count && !target->takes_several)
    wf_fatal ("give only one of --device, --arch and --gpu, and only once; "
              "'warpfit check' takes several");

  struct wf_gpu_option *gpu = &target->gpus[target->count++];
  *(key == KEY_GPU ? &gpu->ordinal : &gpu->name) = arg;
  return 0;
}

const struct argp wf_target_argp
    = { .options = options, .parser = parse_option };

/* Why the library's last call failed.  Only its caller knows whether that is
   an error for the user.  */

static const char *failure = "the cause is unknown";

static void
receive_log (void *data, enum warpfit_log_level level, const char *message)
{
  (void) data;
  if (level == WARPFIT_LOG_NOTE)
    wf_message ("note: %s", message);
  else
    failure = wf_format ("%s", message);
}

static struct warpfit_context *
context (void)
{
  static struct warpfit_context *made;

  if (!made && warpfit_context_new (receive_log, NULL, &made) != WARPFIT_OK)
    wf_fatal ("out of memory");
  return made;
}

int
wf_present_count (const char **why)
{
  int count;

  if (warpfit_device_count (context (), &count) == WARPFIT_OK)
    return count;
  *why = failure;
  return 0;
}

const struct warpfit_device *
wf_present_open (int ordinal, const char **why)
{
  struct warpfit_device *device;

  if (warpfit_device_open (context (), ordinal, &device) == WARPFIT_OK)
    return wf_retain (device);
  *why = failure;
  return NULL;
}

static const struct warpfit_device *
open_present (const char *ordinal)
{
  const char *why = NULL;
  const struct warpfit_device *device = wf_present_open (
      ordinal ? (int) wf_option_count ("--gpu", ordinal, 0) : 0, &why);

  if (!device)
    wf_fatal ("no GPU to ask (%s); name one with --device or --arch", why);
  return device;
}

/* Return whether NAME is such as "sm_130" or "13.0", and if so store that
   capability in *LIMITS.  */

static bool
read_capability (const char *name, struct warpfit_limits *limits)
{
  char major[3], minor[2], number[4], rest;

  if (sscanf (name, "%2[0-9].%1[0-9]%c", major, minor, &rest) == 2)
    snprintf (number, sizeof number, "%s%s", major, minor);
  else if (sscanf (name, "sm_%3[0-9]%c", number, &rest) != 1)
    return false;

  uint32_t value = (uint32_t) strtoul (number, NULL, 10);
  limits->major = value / 10;
  limits->minor = value % 10;
  return limits->major > 0;
}

static const struct warpfit_device *
open_limits (const char *name, const struct warpfit_limits *limits)
{
  struct warpfit_device *device;

  if (wf_device_new (context (), name, limits, &device) != WARPFIT_OK)
    wf_fatal ("%s", failure);
  return wf_retain (device);
}

const struct warpfit_device *
wf_model_open (const struct wf_model *model)
{
  struct warpfit_device *device;

  if (wf_device_from_model (context (), model, &device) != WARPFIT_OK)
    wf_fatal ("%s", failure);
  return wf_retain (device);
}

/* Return BASE with the limits that flags give.  */

static const struct warpfit_device *
with_limits (const struct warpfit_device *base, struct warpfit_limits limits)
{
  if (!limits.size)
    return base;
  limits.major = base->arch.major;
  limits.minor = base->arch.minor;
  limits.memory_bytes = base->memory_bytes;
  limits.bytes_per_second = base->bytes_per_second;
  if (!limits.sm_count)
    limits.sm_count = base->sm_count;
  return open_limits (base->name, &limits);
}

static const struct warpfit_device *
open_gpu (struct wf_gpu_option gpu, struct warpfit_limits limits)
{
  struct warpfit_device *device;

  if (!gpu.name)
    return with_limits (open_present (gpu.ordinal), limits);
  if (warpfit_device_from_name (context (), gpu.name, &device) == WARPFIT_OK)
    return with_limits (wf_retain (device), limits);

  if (!read_capability (gpu.name, &limits))
    wf_fatal ("%s.  'warpfit devices' lists the models; for any other, give "
              "its compute capability, such as --arch 8.6 ('nvidia-smi "
              "--query-gpu=compute_cap --format=csv' prints it)",
              failure);
  if (!limits.warps_per_sm || !limits.blocks_per_sm || !limits.regs_per_sm
      || !limits.smem_per_sm)
    wf_fatal ("%s.  For a GPU newer than the table, give --warps-per-sm, "
              "--blocks-per-sm, --registers-per-sm and --shared-per-sm",
              failure);
  return open_limits (NULL, &limits);
}

const struct warpfit_device *
wf_target_open (const struct wf_target *target)
{
  return open_gpu (target->gpus[0], target->limits);
}

const struct warpfit_device *
wf_named_open (const char *name)
{
  return open_gpu ((struct wf_gpu_option){ .name = name },
                   (struct warpfit_limits){ 0 });
}

/* Add DEVICE to the *COUNT in DEVICES, unless one of them has its name.  */

static void
add_device (const struct warpfit_device **devices, size_t *count,
            const struct warpfit_device *device)
{
  for (size_t i = 0; i < *count; i++)
    if (strcmp (devices[i]->name, device->name) == 0)
      return;
  devices[(*count)++] = device;
}

const struct warpfit_device **
wf_target_open_all (const struct wf_target *target, size_t *count)
{
  size_t given = target->count ? target->count : 1, room = given;

  for (size_t i = 0; i < given; i++)
    room += target->gpus[i].name ? strlen (target->gpus[i].name) : 0;

  const struct warpfit_device **devices = wf_alloc (room, sizeof (void *));
  *count = 0;
  for (size_t i = 0; i < given; i++)
    {
      struct wf_gpu_option gpu = target->gpus[i];
      struct warpfit_device *whole;

      /* Commas separate names, unless the whole is one GPU's name.  */
      if (!gpu.name || !strchr (gpu.name, ','))
        add_device (devices, count, open_gpu (gpu, target->limits));
      else if (warpfit_device_from_name (context (), gpu.name, &whole)
               == WARPFIT_OK)
        add_device (devices, count,
                    with_limits (wf_retain (whole), target->limits));
      else
        for (char *rest = wf_format ("%s", gpu.name); rest;)
          {
            gpu.name = strsep (&rest, ",");
            add_device (devices, count, open_gpu (gpu, target->limits));
          }
    }
  return devices;
}

wf_register_origin_fn *
wf_simulator_of (const struct warpfit_device *device)
{
  if (!device->driver)
    return NULL;
  return (wf_register_origin_fn *) dlsym (device->driver->library,
                                          "warpfit_simulator_register_origin");
}

double
wf_peak_flops (const struct warpfit_device *device, enum wf_float_type type)
{
  const struct wf_arch *arch = &device->arch;
  const struct wf_model *model = wf_model_of (device->name);
  double per_sm = NAN;

  /* A MIG slice, or a device whose limits were changed, has only some of its
     model's SMs.  */
  if (device->clock_khz && arch->fp32_lanes_per_sm && !wf_simulator_of (device))
    per_sm = 2e3 * device->clock_khz * arch->fp32_lanes_per_sm;
  else if (model && model->fp32_gflops && !model->sm_count)
    per_sm = 1e9 * model->fp32_gflops / wf_max (device->sm_count, 1);
  else if (model && model->fp32_gflops && device->sm_count)
    per_sm = 1e9 * model->fp32_gflops / model->sm_count;

  double fp32 = per_sm * wf_max (device->sm_count, 1);
  if (type == WF_FLOAT_32)
    return fp32;
  return arch->fp32_per_fp64 ? fp32 / arch->fp32_per_fp64 : NAN;
}

const char *
wf_device_title (const struct warpfit_device *device)
{
  const char *facts = wf_format ("sm_%u", wf_arch_number (&device->arch));

  if (strcmp (facts, device->name) == 0)
    facts = device->arch_in_table ? device->arch.family : "limits as given";
  if (device->sm_count)
    facts = wf_join (facts, ", ", wf_counted (device->sm_count, "SM"));
  if (wf_simulator_of (device))
    facts = wf_join (facts, ", ", "simulated");
  return wf_format ("%s (%s)", device->name, facts);
}

json_t *
wf_device_json (const struct warpfit_device *device)
{
  json_t *object = json_object ();

  wf_set_text (object, "name", device->name);
  wf_set_text (object, "arch",
               wf_format ("sm_%u", wf_arch_number (&device->arch)));
  wf_set_positive (object, "sms", device->sm_count);
  wf_set (object, "simulated", json_boolean (wf_simulator_of (device)));
  return object;
}
