/* A kernel's figures: the options that give them, and asking about them.  */

#include "warpfit/assess/figures.h"

#include <string.h>

#include "warpfit/command.h"
#include "warpfit/options.h"
#include "warpfit/render/record.h"
#include "warpfit/render/text.h"

enum
{
  KEY_DYNAMIC_SHARED = WF_FIRST_LONG_KEY,
  KEY_OPT_IN,
  KEY_BARRIERS,
  KEY_LAUNCH_BOUND,
  KEY_CARVEOUT,
  KEY_CACHE,
  KEY_L1_GLOBALS,
  KEY_CLUSTER,
  KEY_CLUSTER_OPT_IN
};

static const struct argp_option options[] = {
  { .doc = "The kernel:", .group = 1 },
  { "threads", 't', "N", 0, "Threads in a block; also such as 16x16", 0 },
  { "registers", 'r', "N", 0, "Registers for each thread", 0 },
  { "shared", 's', "BYTES", 0, "Static shared memory for each block", 0 },
  { "dynamic-shared", KEY_DYNAMIC_SHARED, "BYTES", 0,
    "Dynamic shared memory for each block", 0 },
  { "opt-in", KEY_OPT_IN, NULL, 0,
    "It opts in to more than 48 KiB of shared memory", 0 },
  { "barriers", KEY_BARRIERS, "N", 0, "Barriers for each block", 0 },
  { "launch-bound", KEY_LAUNCH_BOUND, "N", 0,
    "The most threads that it was compiled for", 0 },
  { "carveout", KEY_CARVEOUT, "PERCENT", 0,
    "The share of an SM's pool that it prefers as shared memory (from sm_70)",
    0 },
  { "cache", KEY_CACHE, "WHICH", 0,
    "Its cache preference: 'none', 'shared', 'l1' or 'equal'", 0 },
  { "l1-globals", KEY_L1_GLOBALS, NULL, 0, "It caches global loads in L1", 0 },
  { "cluster", KEY_CLUSTER, "N", 0,
    "Blocks in a cluster; also such as 2x2 (from sm_90)", 0 },
  { "cluster-opt-in", KEY_CLUSTER_OPT_IN, NULL, 0,
    "It opts in to clusters of more than 8 blocks", 0 },
  { 0 }
};

struct wf_extent
wf_extent_of (const uint32_t sides[3])
{
  uint64_t total = wf_min (UINT32_MAX, (uint64_t) sides[0] * sides[1]);

  total *= sides[2];
  if (!total || total > INT32_MAX)
    return (struct wf_extent){ 0 };
  return (struct wf_extent){ (uint32_t) total, sides[1], sides[2] };
}

struct wf_extent
wf_option_extent (const char *name, const char *text)
{
  static const char times[] = "\u00d7";
  char *rest = wf_format ("%s", text);
  uint32_t sides[3] = { 1, 1, 1 };

  for (char *sign; (sign = strstr (rest, times));)
    memcpy (sign, "x ", sizeof times - 1);
  if (strchr (text, ','))
    wf_fatal ("%s needs a count such as 1024, or sides such as 16x16, not '%s'",
              name, text);

  /* No side is zero, so "0x100" can only be a number.  */
  if (wf_is_hexadecimal (text) || !strpbrk (rest, "xX*"))
    return (struct wf_extent){ .total = wf_option_count (name, text, 1) };

  for (size_t i = 0; rest; i++)
    {
      char *side = strsep (&rest, "xX*"), *word = strtok (side, " ");

      if (i == WF_COUNT (sides) || !word || strtok (NULL, " "))
        wf_fatal ("%s needs up to three sides, such as 16x16, not '%s'", name,
                  text);
      sides[i] = wf_option_count (name, word, 1);
    }

  struct wf_extent extent = wf_extent_of (sides);
  if (!extent.total)
    wf_fatal ("%s %s is too large: the most is %d", name, text, INT32_MAX);
  return extent;
}

const char *
wf_extent_text (struct wf_extent extent)
{
  if (extent.y <= 1 && extent.z <= 1)
    return wf_format ("%u", extent.total);
  return wf_format ("%ux%ux%u", extent.total / extent.y / extent.z, extent.y,
                    extent.z);
}

static void
read_cluster (const char *arg, struct warpfit_kernel *kernel)
{
  struct wf_extent cluster = wf_option_extent ("--cluster", arg);

  kernel->cluster_y = wf_max (cluster.y, 1);
  kernel->cluster_z = wf_max (cluster.z, 1);
  kernel->cluster_x = cluster.total / kernel->cluster_y / kernel->cluster_z;
}

static uint32_t
read_carveout (const char *arg)
{
  char *number = wf_format ("%s", arg), *sign = strchr (number, '%');

  if (sign && !sign[1])
    *sign = '\0';
  return (uint32_t) wf_option_number ("--carveout", number, 0, 100);
}

static error_t
parse_option (int key, char *arg, struct argp_state *state)
{
  struct wf_figures *figures = state->input;
  struct warpfit_kernel *kernel = &figures->kernel;

  switch (key)
    {
    case ARGP_KEY_INIT:
      kernel->size = sizeof *kernel;
      return 0;
    case 't':
      figures->block = wf_option_extent ("--threads", arg);
      return 0;
    case 'r':
      kernel->registers = wf_option_count ("--registers", arg, 0);
      figures->has_registers = true;
      return 0;
    case 's':
      kernel->static_shared
          = (uint32_t) wf_option_bytes ("--shared", arg, 0, INT32_MAX);
      figures->has_shared = true;
      return 0;
    case KEY_DYNAMIC_SHARED:
      kernel->dynamic_shared
          = (uint32_t) wf_option_bytes ("--dynamic-shared", arg, 0, INT32_MAX);
      figures->has_dynamic_shared = true;
      return 0;
    case KEY_OPT_IN:
      figures->opt_in = true;
      return 0;
    case KEY_BARRIERS:
      kernel->barriers = wf_option_count ("--barriers", arg, 0);
      return 0;
    case KEY_LAUNCH_BOUND:
      kernel->max_threads = wf_option_count ("--launch-bound", arg, 1);
      return 0;
    case KEY_CARVEOUT:
      kernel->carveout = read_carveout (arg);
      kernel->flags |= WARPFIT_KERNEL_CARVEOUT;
      return 0;
    case KEY_CACHE:
      kernel->cache_preference
          = wf_option_choice ("--cache", arg, wf_cache_names);
      figures->has_cache = true;
      return 0;
    case KEY_L1_GLOBALS:
      kernel->flags |= WARPFIT_KERNEL_CACHES_GLOBALS;
      return 0;
    case KEY_CLUSTER:
      read_cluster (arg, kernel);
      return 0;
    case KEY_CLUSTER_OPT_IN:
      kernel->flags |= WARPFIT_KERNEL_LARGE_CLUSTERS;
      return 0;
    case ARGP_KEY_END:
      if (figures->opt_in)
        kernel->max_dynamic_shared = kernel->dynamic_shared;
      return 0;
    default:
      return ARGP_ERR_UNKNOWN;
    }
}

const struct argp wf_figures_argp
    = { .options = options, .parser = parse_option };

bool
wf_needs_opt_in (const struct warpfit_device *device,
                 const struct warpfit_kernel *kernel)
{
  const struct wf_arch *arch = &device->arch;

  /* Only dynamic memory can take a block past the default.  */
  return arch->smem_per_block_optin > arch->smem_per_block
         && kernel->static_shared <= arch->smem_per_block
         && kernel->dynamic_shared
                > arch->smem_per_block - kernel->static_shared;
}

static const char *
shared_text (const struct warpfit_kernel *kernel, bool unknown_dynamic)
{
  const char *fixed = wf_counted (kernel->static_shared, "byte");

  if (unknown_dynamic && kernel->static_shared)
    return wf_format ("%s of static shared memory, and dynamic shared memory "
                      "of unknown size",
                      fixed);
  if (unknown_dynamic)
    return "dynamic shared memory of unknown size";
  if (kernel->dynamic_shared)
    return wf_format ("%u + %u bytes of shared memory", kernel->static_shared,
                      kernel->dynamic_shared);
  return kernel->static_shared ? wf_format ("%s of shared memory", fixed)
                               : "no shared memory";
}

const char *
wf_usage_text (const struct warpfit_kernel *kernel, const char *remark,
               bool unknown_dynamic)
{
  const char *text = wf_format (
      "%s, %s",
      remark ? wf_join (wf_counted (kernel->registers, "register"), "", remark)
             : "unknown registers",
      shared_text (kernel, unknown_dynamic));

  if (!kernel->cluster_x)
    return text;
  return wf_format ("%s, clusters of %s", text,
                    wf_counted (wf_cluster_blocks (kernel), "block"));
}

struct warpfit_occupancy
wf_occupancy (const struct warpfit_device *device,
              const struct warpfit_kernel *kernel, uint32_t threads)
{
  struct warpfit_occupancy result = { .size = sizeof result };
  enum warpfit_status status
      = warpfit_occupancy_at (device, kernel, threads, &result);

  if (status != WARPFIT_OK)
    wf_fatal ("cannot work out occupancy: %s", warpfit_status_text (status));
  return result;
}

const char *
wf_explanation (const struct warpfit_device *device,
                const struct warpfit_kernel *kernel,
                const struct warpfit_request *request,
                const struct warpfit_plan *plan)
{
  size_t size
      = warpfit_plan_explain (device, kernel, request, plan, NULL, 0) + 1;
  char *text = wf_alloc (size, 1);

  warpfit_plan_explain (device, kernel, request, plan, text, size);
  return text;
}
