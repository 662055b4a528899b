/* The simulated JIT compiler.  A kernel's register count is the one given in
   the environment, or else what ptxas and nvlink find, or else a default.  */

#include "simulator/code.h"

#include "internal.h"
#include "simulator/driver/objects.h"
#include "simulator/hardware.h"
#include "simulator/images.h"
#include "simulator/output.h"
#include "simulator/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum
{
  ASSUMED_REGISTERS = 32,
  OLDEST_GCC_TARGET = 30
};

/* The tools take seconds, and every GPU loads the same code.  */

static struct real_link
{
  struct real_link *next;
  struct wf_sim_binary *binary; /* A copy.  */
  enum wf_toolchain_status status;
  struct wf_linked linked;
  char message[512];
} * real_links;

struct wf_sim_binary *
wf_sim_pack (const char *const *texts, const char *const *origins, size_t count,
             uint32_t max_registers)
{
  size_t size = sizeof (struct wf_sim_binary);

  for (size_t i = 0; i < count; i++)
    size += strlen (texts[i]) + 1;

  struct wf_sim_binary *binary = calloc (1, size);
  if (!binary)
    return NULL;
  memcpy (binary->magic, WF_SIM_MAGIC, sizeof binary->magic);
  binary->size = size;
  binary->image = wf_sim_image_of_texts (origins, count);
  binary->max_registers = max_registers;
  binary->text_count = count;

  char *end = binary->texts;
  for (size_t i = 0; i < count; i++)
    end = stpcpy (end, texts[i]) + 1;
  return binary;
}

void
wf_sim_free_code (struct wf_sim_code *code)
{
  wf_free_linked_code (&code->program);
  free (code->binary);
  *code = (struct wf_sim_code){ 0 };
}

uint32_t
wf_sim_declared_threads (const struct wf_definition *kernel)
{
  const struct wf_ptx_function *head = &kernel->routine->head;
  const uint32_t *sizes
      = head->required_threads[0] ? head->required_threads : head->max_threads;

  return wf_min (UINT32_MAX, wf_min (UINT32_MAX, (uint64_t) sizes[0] * sizes[1])
                                 * (uint64_t) sizes[2]);
}

static uint32_t
given (const struct wf_sim_rules *rules, const struct wf_definition *kernel)
{
  const char *value = wf_sim_rule_for (rules, kernel->name);

  return value ? (uint32_t) strtoul (value, NULL, 10) : 0;
}

/* Return the most registers that any function of CODE may have.  */

static uint32_t
link_cap (const struct wf_sim_code *code)
{
  uint32_t most = wf_sim_settings.gpu.arch.regs_per_thread;
  uint32_t asked = code->binary->max_registers;

  return asked ? wf_min (most, asked) : most;
}

/* Return the most that KERNEL may have, given its directives too.  */

static uint32_t
kernel_cap (const struct wf_sim_code *code, const struct wf_definition *kernel)
{
  uint32_t cap = link_cap (code);
  uint32_t threads = wf_min (wf_sim_declared_threads (kernel),
                             wf_sim_settings.gpu.arch.threads_per_block);

  /* This overrides the cap on the link, upwards too.  */
  if (kernel->routine->head.max_registers)
    cap = wf_min (wf_sim_settings.gpu.arch.regs_per_thread,
                  kernel->routine->head.max_registers);
  while (cap > 1 && wf_sim_threads_for (cap) < threads)
    cap--;
  return cap;
}

static uint32_t
callee_registers (const struct wf_sim_code *code,
                  const struct wf_definition *kernel)
{
  return wf_min (given (&wf_sim_settings.callee_registers, kernel),
                 link_cap (code));
}

struct wf_sim_resources
wf_sim_resources (const struct wf_sim_code *code,
                  const struct wf_definition *kernel)
{
  static bool told;
  const struct wf_linked_kernel *real
      = code->linked ? wf_linked_find (code->linked, kernel->name) : NULL;
  uint32_t own = given (&wf_sim_settings.registers, kernel);
  uint32_t callee = callee_registers (code, kernel);
  struct wf_sim_resources resources = { .origin = WF_REGISTERS_GIVEN };

  if (!own && real)
    {
      own = real->registers;
      if (own >= callee)
        resources.origin = WF_REGISTERS_LINKED;
    }
  else if (!own)
    {
      own = ASSUMED_REGISTERS;
      if (own > callee)
        resources.origin = WF_REGISTERS_ASSUMED;
      if (own > callee && !told)
        wf_sim_remark ("assuming %u registers a thread; set"
                       " WARPFIT_SIM_REGISTERS, or have ptxas and nvlink on"
                       " PATH for true counts",
                       own);
      told |= own > callee;
    }
  resources.registers
      = wf_max (wf_min (own, kernel_cap (code, kernel)), callee);

  resources.max_threads = wf_sim_threads_for (resources.registers);
  if (wf_sim_declared_threads (kernel))
    resources.max_threads
        = wf_min (resources.max_threads, wf_sim_declared_threads (kernel));

  const struct wf_uses *reaches = &kernel->routine->reaches;
  resources.static_shared
      = real ? real->static_shared : (uint32_t) reaches->shared_bytes;
  resources.barriers = real ? real->barriers : reaches->barriers;
  return resources;
}

/* Return what the tools make of BINARY, or null if there is no memory.  */

static const struct real_link *
link_for_real (const struct wf_sim_binary *binary)
{
  struct real_link *link = real_links;

  while (link
         && (link->binary->size != binary->size
             || link->binary->max_registers != binary->max_registers
             || memcmp (link->binary->texts, binary->texts,
                        binary->size - sizeof *binary)
                    != 0))
    link = link->next;
  if (link)
    return link;

  const char **texts = calloc (binary->text_count + 1, sizeof *texts);
  link = texts ? calloc (1, sizeof *link + binary->size) : NULL;
  if (link)
    {
      struct wf_toolchain_job job
          = { texts, binary->text_count, wf_sim_settings.gpu.arch.major,
              wf_sim_settings.gpu.arch.minor, binary->max_registers };

      for (size_t i = 0; i < binary->text_count; i++)
        texts[i] = i ? strchr (texts[i - 1], '\0') + 1 : binary->texts;
      pthread_mutex_unlock (&wf_sim_lock);
      link->status = wf_toolchain_link (&job, &link->linked, link->message,
                                        sizeof link->message);
      pthread_mutex_lock (&wf_sim_lock);
      if (link->status != WF_TOOLCHAIN_OK)
        wf_sim_remark ("no true register counts: %s", link->message);
      link->binary = memcpy (link + 1, binary, binary->size);
      link->next = real_links;
      real_links = link;
    }
  free (texts);
  return link;
}

/* A GPU that is too old for any of GCC's targets takes them all, so that the
   oldest rules of occupancy can be tried on real programs.  */

static CUresult
link_program (struct wf_sim_code *code, char *log, size_t size)
{
  static bool told;
  const struct wf_arch *arch = &wf_sim_settings.gpu.arch;
  uint32_t target = arch->major * 10 + arch->minor;
  struct wf_link_job job
      = { .texts = code->binary->texts,
          .text_count = code->binary->text_count,
          .newest_target = target < OLDEST_GCC_TARGET ? UINT32_MAX : target,
          .max_shared_bytes = arch->smem_per_block };

  enum wf_link_status status = wf_link_ptx (&job, &code->program);
  if (status == WF_LINK_NO_MEMORY)
    return CUDA_ERROR_OUT_OF_MEMORY;
  if (status == WF_LINK_REFUSED)
    {
      snprintf (log, size, "%s", job.message);
      return CUDA_ERROR_INVALID_PTX;
    }
  if (!told && code->program.modules.items[0].target > target)
    {
      wf_sim_remark ("a real sm_%u would refuse this code, which is for sm_%u",
                     target, code->program.modules.items[0].target);
      told = true;
    }
  if (!code->binary->image)
    code->binary->image = wf_sim_image_of_program (&code->program);
  return CUDA_SUCCESS;
}

CUresult
wf_sim_compile (struct wf_sim_code *code, char *log, size_t size)
{
  CUresult result = link_program (code, log, size);
  bool all_given = true;

  if (result != CUDA_SUCCESS)
    return result;

  /* A kernel's directives do not reach its callees, and nvlink refuses to
     link one that needs more registers than they allow.  */
  for (size_t i = 0; i < code->program.symbols.count; i++)
    {
      const struct wf_definition *kernel = &code->program.symbols.items[i];

      if (!wf_is_kernel (kernel))
        continue;
      all_given = all_given && given (&wf_sim_settings.registers, kernel);
      if (callee_registers (code, kernel) > kernel_cap (code, kernel))
        {
          snprintf (log, size,
                    "'%s' is held to %u registers but calls a function of %u",
                    kernel->name, kernel_cap (code, kernel),
                    callee_registers (code, kernel));
          return CUDA_ERROR_INVALID_PTX;
        }
    }
  if (all_given || !wf_toolchain_present ())
    return CUDA_SUCCESS;

  /* Any other refusal may be the toolkit's age, and no fault of the code.  */
  const struct real_link *link = link_for_real (code->binary);
  if (link && link->status == WF_TOOLCHAIN_OK)
    code->linked = &link->linked;
  else if (link && strstr (link->message, "max regcount"))
    {
      snprintf (log, size, "%s", link->message);
      return CUDA_ERROR_INVALID_PTX;
    }
  return CUDA_SUCCESS;
}
