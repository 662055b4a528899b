/* Reading the WARPFIT_SIM_* variables.  */

#include "simulator/settings.h"

#include "ptx/parser.h"
#include "simulator/output.h"
#include "simulator/times.h"
#include "system/sizes.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum
{
  DEFAULT_HOLD = 256,

  /* For an architecture of which the table has no model.  */
  MADE_UP_SM_COUNT = 16,
  MADE_UP_MEMORY_MIB = 8192
};

static const char default_gpu[] = "NVIDIA H100 80GB HBM3";

struct wf_sim_settings wf_sim_settings;

/* The lists are cut up in these copies, and point into them.  */
static char *copies[4];
static size_t copy_count;

static const char *
setting (const char *name)
{
  const char *value = secure_getenv (name);

  return value && *value ? value : NULL;
}

static void
reject (const char *name, const char *reason)
{
  wf_sim_complain ("ignoring %s=%s: %s", name, setting (name), reason);
}

static uint32_t
read_number (const char *name, uint32_t max, uint32_t otherwise)
{
  uint64_t value = otherwise;
  char reason[64];

  if (setting (name) && !wf_parse_u64 (setting (name), max, &value))
    {
      snprintf (reason, sizeof reason, "expected a number from 0 to %u", max);
      reject (name, reason);
    }
  return (uint32_t) value;
}

static uint64_t
read_bytes (const char *name, uint64_t most)
{
  uint64_t value;

  if (!setting (name))
    return most;
  if (wf_parse_bytes (setting (name), most, &value) == WF_SIZE_OK)
    return value;
  reject (name, "expected bytes, perhaps with K, M or G, that the GPU has");
  return most;
}

/* Return whether NAME is set to OTHER, and not to USUAL or nothing.  */

static bool
read_choice (const char *name, const char *usual, const char *other)
{
  const char *value = setting (name);
  char reason[64];

  if (!value || strcmp (value, usual) == 0)
    return false;
  if (strcmp (value, other) == 0)
    return true;
  snprintf (reason, sizeof reason, "expected %s or %s", usual, other);
  reject (name, reason);
  return false;
}

static int
open_output (const char *name)
{
  if (!setting (name))
    return -1;

  int file
      = open (setting (name), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file < 0)
    reject (name, strerror (errno));
  return file;
}

static void
pass_on_message (void *data, enum warpfit_log_level level, const char *message)
{
  if (level == WARPFIT_LOG_ERROR)
    reject (data, message);
  else
    wf_sim_remark ("%s", message);
}

static void
describe_gpu (struct wf_sim_gpu *gpu, const struct wf_model *model)
{
  snprintf (gpu->name, sizeof gpu->name, "%s", model->name);
  gpu->arch = *wf_arch_find (model->major, model->minor);
  gpu->sm_count = model->sm_count;
  gpu->memory_bytes = (uint64_t) model->memory_mib << 20;
  gpu->bytes_per_second = (uint64_t) model->bandwidth_mb_s * 1000000;
}

/* Describe DEVICE.  An architecture stands for its commonest model, which also
   supplies the figures that the table lacks for a named one.  */

static void
describe_device (struct wf_sim_gpu *gpu, const struct warpfit_device *device)
{
  struct wf_model best = { .name = device->name,
                           .major = device->arch.major,
                           .minor = device->arch.minor,
                           .sm_count = MADE_UP_SM_COUNT,
                           .memory_mib = MADE_UP_MEMORY_MIB };

  for (const struct wf_model *model = wf_models;
       model < wf_models + wf_model_count; model++)
    if (model->major == best.major && model->minor == best.minor
        && model->commonness > best.commonness)
      best = *model;
  if (wf_model_of (device->name))
    best.name = device->name;
  describe_gpu (gpu, &best);

  if (device->sm_count)
    gpu->sm_count = device->sm_count;
  if (device->memory_bytes)
    gpu->memory_bytes = device->memory_bytes;
  if (device->bytes_per_second)
    gpu->bytes_per_second = device->bytes_per_second;
}

static void
read_gpu (char *name, struct wf_sim_gpu *gpu)
{
  struct warpfit_context *context;
  struct warpfit_device *device;

  for (size_t i = 0; i < wf_model_count; i++)
    if (strcmp (wf_models[i].name, default_gpu) == 0)
      describe_gpu (gpu, &wf_models[i]);
  if (!setting (name)
      || warpfit_context_new (pass_on_message, name, &context) != WARPFIT_OK)
    return;
  if (warpfit_device_from_name (context, setting (name), &device) == WARPFIT_OK)
    {
      describe_device (gpu, device);
      warpfit_device_free (device);
    }
  warpfit_context_free (context);
}

/* Put a lasting copy of the list NAME in *TEXT, and return room for as many
   items of SIZE bytes as it can have.  Return null if it is not set.  */

static void *
start_list (const char *name, size_t size, char **text)
{
  size_t count = 1;

  if (!setting (name))
    return NULL;
  for (const char *p = setting (name); *p; p++)
    count += *p == ';';
  *text = copies[copy_count++] = strdup (setting (name));

  void *items = *text ? calloc (count, size) : NULL;
  if (!items)
    reject (name, strerror (ENOMEM));
  return items;
}

/* Read the list NAME.  FAULT_IN says what is wrong with a value, if anything.
 */

static void
read_rules (const char *name, const char *(*fault_in) (const char *),
            struct wf_sim_rules *rules)
{
  char *rest = NULL;

  rules->list = start_list (name, sizeof *rules->list, &rest);
  for (char *item; rules->list && (item = strsep (&rest, ";"));)
    {
      char *sign = strchr (item, '=');
      const char *value = sign ? sign + 1 : item;

      if (!*item)
        continue;
      if (fault_in (value))
        {
          reject (name, fault_in (value));
          rules->count = 0;
          return;
        }
      if (sign)
        *sign = '\0';
      rules->list[rules->count++]
          = (struct wf_sim_rule){ sign ? item : NULL, value };
    }
}

static const char *
fault_in_registers (const char *text)
{
  uint64_t count;

  return wf_parse_u64 (text, WF_MAX_REGISTERS, &count) && count
             ? NULL
             : "expected N or PATTERN=N[;...], with N from 1 to 255";
}

/* Return our own copy of the name of the entry point CALL, or null.  */

static const char *
known_call (const char *call)
{
  static const char *const names[][2] = {
#define WF_SIM_CALL(name, suffix, need, parameters, arguments)                 \
  { #name, #name #suffix },
#include "simulator/driver/calls.def"
#undef WF_SIM_CALL
  };

  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (strcmp (call, names[i][0]) == 0 || strcmp (call, names[i][1]) == 0)
      return names[i][0];
  return NULL;
}

static const char *
parse_failure (char *item, struct wf_sim_failure *failure)
{
  const char *call = strsep (&item, ":");
  const char *nth = strsep (&item, ":");
  uint64_t code = 0;

  failure->call = known_call (call);
  if (!failure->call && strcmp (call, "*") != 0)
    return "the simulator has no such call";
  if ((nth && !wf_parse_u64 (nth, UINT64_MAX, &failure->nth))
      || (item && !(wf_parse_u64 (item, CUDA_ERROR_UNKNOWN, &code) && code)))
    return "expected CALL[:NTH[:CODE]], with CODE from 1 to 999";
  failure->code = (CUresult) code;
  return NULL;
}

static void
read_failures (const char *name, struct wf_sim_settings *settings)
{
  char *rest = NULL;

  settings->failures = start_list (name, sizeof *settings->failures, &rest);
  for (char *item; settings->failures && (item = strsep (&rest, ";"));)
    {
      if (!*item)
        continue;

      const char *fault = parse_failure (
          item, &settings->failures[settings->failure_count++]);
      if (fault)
        {
          reject (name, fault);
          settings->failure_count = 0;
          return;
        }
    }
}

static void
read_checks (const char *name, struct wf_sim_settings *settings)
{
  bool races = false, data = false;
  size_t length;

  for (const char *rest = setting (name); rest && *rest;
       rest += length + (rest[length] != '\0'))
    {
      struct wf_ptx_span word = { rest, length = strcspn (rest, ",") };
      bool all = wf_ptx_span_is (word, "all");

      if (all || wf_ptx_span_is (word, "races"))
        races = true;
      if (all || wf_ptx_span_is (word, "data"))
        data = true;
      else if (!wf_ptx_span_is (word, "races")
               && !wf_ptx_span_is (word, "memory"))
        {
          reject (name,
                  "expected memory, races, data or all, or a list of them");
          return;
        }
    }
  if (settings->on_host && (races || data))
    reject (name, "only device code is checked");
  settings->check_races = races && !settings->on_host;
  settings->check_data = data && !settings->on_host;
}

/* Add the suppression on LINE of its file, if it has one.  Return what is
   wrong, or null.  */

static const char *
add_suppression (char *line, struct wf_sim_settings *settings)
{
  static const char blanks[] = " \t\r\n", byte_order_mark[] = "\xef\xbb\xbf";
  static size_t room;
  struct wf_sim_suppression rule = { 0 };

  line += wf_starts_with (line, byte_order_mark) ? strlen (byte_order_mark) : 0;
  line += strspn (line, blanks);

  /* A comma may come with a place that is copied from a message.  */
  size_t length = strcspn (line, "#");
  while (length && strchr (" \t\r\n,", line[length - 1]))
    length--;
  line[length] = '\0';
  if (!length)
    return NULL;

  char *colon = strrchr (line, ':');
  if (colon
      && wf_parse_u64 (colon + 1 + strspn (colon + 1, blanks), UINT32_MAX,
                       &rule.line))
    *colon = '\0';
  if (!(rule.pattern = strdup (line))
      || !wf_array_reserve (&settings->suppressions, &room,
                            settings->suppression_count + 1, sizeof rule))
    {
      free (rule.pattern);
      return strerror (ENOMEM);
    }
  settings->suppressions[settings->suppression_count++] = rule;
  return NULL;
}

static void
read_suppressions (const char *name, struct wf_sim_settings *settings)
{
  if (!setting (name))
    return;

  FILE *in = fopen (setting (name), "re");
  const char *fault = in ? NULL : strerror (errno);
  char *line = NULL;
  size_t room = 0;
  for (ssize_t length; !fault && (length = getline (&line, &room, in)) > 0;)
    fault = strlen (line) != (size_t) length ? "expected text in UTF-8"
                                             : add_suppression (line, settings);
  if (!fault && ferror (in))
    fault = strerror (errno);
  if (fault)
    reject (name, fault);
  if (in)
    fclose (in);
  free (line);
}

static void
read_all (void)
{
  struct wf_sim_settings *settings = &wf_sim_settings;

  settings->quiet = read_number ("WARPFIT_SIM_QUIET", 1, 0);
  read_gpu ("WARPFIT_SIM_DEVICE", &settings->gpu);
  settings->gpu_count = read_number ("WARPFIT_SIM_COUNT", WF_SIM_MAX_GPUS, 1);
  settings->free_bytes
      = read_bytes ("WARPFIT_SIM_MEMORY", settings->gpu.memory_bytes);
  settings->hold = read_number ("WARPFIT_SIM_HOLD", 1000000, DEFAULT_HOLD);
  settings->on_host = read_choice ("WARPFIT_SIM_EXECUTE", "device", "host");
  read_checks ("WARPFIT_SIM_CHECK", settings);
  read_suppressions ("WARPFIT_SIM_SUPPRESS", settings);
  settings->all_cores
      = read_choice ("WARPFIT_SIM_THREADS", "repeatable", "all");
  settings->rejoins_late = read_choice ("WARPFIT_SIM_REJOIN", "early", "late");
  settings->trace = open_output ("WARPFIT_SIM_TRACE");
  settings->stats = open_output ("WARPFIT_SIM_STATS");
  read_failures ("WARPFIT_SIM_FAIL", settings);
  read_rules ("WARPFIT_SIM_REGISTERS", fault_in_registers,
              &settings->registers);
  read_rules ("WARPFIT_SIM_CALLEE_REGISTERS", fault_in_registers,
              &settings->callee_registers);
  read_rules ("WARPFIT_SIM_TIMES", wf_sim_fault_in_script, &settings->times);

  /* A resolver must not print, so its variable is checked here.  */
  read_number ("WARPFIT_SIM_OCCUPANCY_API", 1, 1);
}

void
wf_sim_read_settings (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, read_all);
}

bool
wf_sim_has_occupancy_api (void)
{
  const char *value = setting ("WARPFIT_SIM_OCCUPANCY_API");

  return !value || value[0] != '0' || value[1] != '\0';
}

const char *
wf_sim_rule_for (const struct wf_sim_rules *rules, const char *name)
{
  const char *otherwise = NULL;

  for (size_t i = 0; i < rules->count; i++)
    if (!rules->list[i].pattern)
      otherwise = rules->list[i].value;
    else if (wf_pattern_matches (rules->list[i].pattern, name))
      return rules->list[i].value;
  return otherwise;
}
