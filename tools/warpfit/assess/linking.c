/* What kernels that exist only as PTX use once they are compiled.  */

#include "warpfit/assess/linking.h"

#include <stdlib.h>
#include <string.h>

#include "support/map.h"
#include "toolchain/toolchain.h"
#include "warpfit/assess/target.h"
#include "warpfit/command.h"
#include "warpfit/render/progress.h"

struct link_pass
{
  const struct wf_arch *arch;
  uint32_t max_registers;
  const struct warpfit_device *gpu; /* Null if there is none to ask.  */
  bool toolchain;                   /* It may still be worth trying.  */
  struct wf_progress_line progress;
  const char *last_complaint;
};

/* The kernels that come from one set of PTX are compiled together.  */

struct kernel_list
{
  struct wf_verdict *verdict;
  struct kernel_list *next;
};

static void
record_usage (struct wf_verdict *verdict, enum wf_register_source source,
              uint32_t registers, uint32_t static_shared)
{
  verdict->registers_from = source;
  verdict->record.registers = registers;

  /* Only GCC's images and whole programs are compiled here just as they will be
     when they are loaded.  Other PTX keeps the size that was read from it.  */
  if (static_shared != WF_UNSTATED
      && (verdict->record.model != WF_OFFLOAD_NONE || source == WF_FROM_PTXAS))
    verdict->record.static_shared = static_shared;
}

static bool
is_about_size (const struct wf_build_error *error)
{
  switch (error->kind)
    {
    case WF_BUILD_SHARED_MEMORY:
    case WF_BUILD_LOCAL_MEMORY:
    case WF_BUILD_CONSTANT_MEMORY:
    case WF_BUILD_PARAMETERS:
    case WF_BUILD_CALLEE_REGISTERS:
    case WF_BUILD_REGISTER_CAP:
      return true;
    default:
      return false;
    }
}

/* Return whether REPORT rejects the PTX of KERNELS for its size.  If so, none
   of them can be loaded, so give each an error: its own if it has one.  Any
   other fault in the code leaves them in doubt, but for an undefined symbol,
   which another file may define.  */

static bool
note_rejection (const struct wf_reading *report,
                const struct kernel_list *kernels)
{
  for (size_t i = 0; i < report->build_error_count; i++)
    {
      const struct wf_build_error *error = &report->build_errors[i];

      if (error->kind == WF_BUILD_OTHER
          || error->kind == WF_BUILD_DUPLICATE_SYMBOL)
        for (const struct kernel_list *k = kernels; k; k = k->next)
          k->verdict->ptx_refused = true;
      if (!is_about_size (error))
        continue;

      struct wf_build_error *copy = wf_alloc (1, sizeof *copy);
      *copy = *error;
      copy->text = wf_format ("%s", error->text);
      copy->kernel = error->kernel ? wf_format ("%s", error->kernel) : NULL;
      copy->symbol = error->symbol ? wf_format ("%s", error->symbol) : NULL;
      for (const struct kernel_list *k = kernels; k; k = k->next)
        if (!k->verdict->build_error
            || (copy->kernel
                && !strcmp (copy->kernel, k->verdict->record.name)))
          k->verdict->build_error = copy;
    }
  return kernels->verdict->build_error;
}

/* Warn that linking failed.  A library's many modules tend to fail in the same
   way, so a repeat of the last warning is dropped.  */

static void
warn_not_linked (struct link_pass *linker, const struct wf_verdict *verdict,
                 const char *cause)
{
  const char *complaint
      = wf_format ("%s: cannot compile its PTX for sm_%u: %s",
                   verdict->choice.file, wf_arch_number (linker->arch), cause);

  if (linker->last_complaint && !strcmp (complaint, linker->last_complaint))
    return;
  wf_progress_line_clear (&linker->progress);
  wf_message ("warning: %s", complaint);
  linker->last_complaint = complaint;
}

/* Load SET into *MODULE, with the linker's errors in the SIZE bytes of LOG.  */

static CUresult
load_module (const struct link_pass *linker, const struct wf_ptx_set *set,
             CUmodule *module, char *log, size_t size)
{
  const struct wf_driver *driver = linker->gpu->driver;
  uint32_t cap = linker->max_registers;
  CUjit_option options[]
      = { CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
          CU_JIT_MAX_REGISTERS };
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): so the driver takes numbers.  */
  void *values[] = { log, (void *) size, (void *) (uintptr_t) cap };
  CUlinkState state;
  void *image;
  size_t image_size;

  /* Where this fails, linking is tried for the sake of its log.  */
  if (set->whole_program && !cap
      && driver->cuModuleLoadData (module, set->texts[0]) == CUDA_SUCCESS)
    return CUDA_SUCCESS;

  CUresult result = driver->cuLinkCreate (cap ? 3 : 2, options, values, &state);
  if (result != CUDA_SUCCESS)
    return result;
  for (size_t i = 0; i < set->count && result == CUDA_SUCCESS; i++)
    result = driver->cuLinkAddData (state, CU_JIT_INPUT_PTX,
                                    (void *) set->texts[i], set->sizes[i] + 1,
                                    NULL, 0, NULL, NULL);
  if (result == CUDA_SUCCESS)
    result = driver->cuLinkComplete (state, &image, &image_size);
  if (result == CUDA_SUCCESS)
    result = driver->cuModuleLoadData (module, image);
  driver->cuLinkDestroy (state);
  return result;
}

static void
ask_module (const struct warpfit_device *gpu, CUmodule module,
            struct wf_verdict *verdict)
{
  struct warpfit_kernel kernel = { .size = sizeof kernel };
  wf_register_origin_fn *simulator = wf_simulator_of (gpu);
  CUfunction function;

  if (gpu->driver->cuModuleGetFunction (&function, module, verdict->record.name)
          != CUDA_SUCCESS
      || warpfit_kernel_query (gpu, function, NULL, &kernel) != WARPFIT_OK)
    return;

  /* Without ptxas the simulator only assumes a count, so ignore that.  */
  if (simulator && simulator (function) == WF_REGISTERS_ASSUMED)
    return;
  record_usage (verdict, simulator ? WF_FROM_SIMULATOR : WF_FROM_DRIVER,
                kernel.registers, kernel.static_shared);
  if (!simulator)
    verdict->record.min_stack = wf_min (INT32_MAX, kernel.local_bytes);
}

static void
compile_with_driver (struct link_pass *linker,
                     const struct kernel_list *kernels)
{
  const struct wf_driver *driver = linker->gpu->driver;
  char log[8192] = "";
  CUmodule module;
  CUresult result = load_module (linker, kernels->verdict->record.ptx, &module,
                                 log, sizeof log - 2);

  if (result == CUDA_SUCCESS)
    {
      for (const struct kernel_list *k = kernels; k; k = k->next)
        ask_module (linker->gpu, module, k->verdict);
      driver->cuModuleUnload (module);
      return;
    }

  /* The log's last line has no end, without which it would count as cut.  */
  struct wf_reading report;
  size_t length = strlen (log);
  log[length++] = '\n';
  wf_read_memory ("the driver's log", log, length, &report);
  if (!note_rejection (&report, kernels))
    warn_not_linked (
        linker, kernels->verdict,
        wf_format ("the driver says: %s", wf_driver_strerror (driver, result)));
  wf_reading_free (&report);
}

static void
take_compiled (struct wf_verdict *verdict, enum wf_register_source source,
               const struct wf_record *compiled)
{
  struct wf_record *record = &verdict->record;

  record_usage (verdict, source, compiled->registers, compiled->static_shared);
  record->spill_stores = compiled->spill_stores;
  record->spill_loads = compiled->spill_loads;
  record->callee_spill_stores = compiled->callee_spill_stores;
  record->callee_spill_loads = compiled->callee_spill_loads;
  record->stack = compiled->stack;
  record->local = compiled->local;
  record->stack_unbounded = compiled->stack_unbounded;
  if (compiled->min_stack != WF_UNSTATED)
    record->min_stack = compiled->min_stack;
}

/* Give each of KERNELS the figures that REPORT has for it.  */

static void
take_report (struct wf_reading *report, enum wf_register_source source,
             const struct kernel_list *kernels)
{
  struct wf_map by_name = { 0 };

  if (!wf_add_callee_spills (kernels->verdict->record.ptx, report))
    wf_fatal ("out of memory");
  for (size_t i = 0; i < report->count; i++)
    if (report->records[i].registers != WF_UNSTATED
        && !wf_map_set (&by_name, report->records[i].name,
                        strlen (report->records[i].name), (uint32_t) i))
      wf_fatal ("out of memory");

  for (const struct kernel_list *k = kernels; k; k = k->next)
    {
      const char *name = k->verdict->record.name;
      const struct wf_slot *slot = wf_map_find (&by_name, name, strlen (name));

      if (slot)
        take_compiled (k->verdict, source, &report->records[slot->value]);
    }
  wf_map_clear (&by_name);
}

static void
compile_with_toolchain (struct link_pass *linker,
                        const struct kernel_list *kernels)
{
  const struct wf_ptx_set *set = kernels->verdict->record.ptx;
  bool whole_program = set->whole_program;
  struct wf_toolchain_job job = { .modules = set->texts,
                                  .module_count = set->count,
                                  .major = linker->arch->major,
                                  .minor = linker->arch->minor,
                                  .max_registers = linker->max_registers };
  char cause[512];
  struct wf_capture printed;
  enum wf_toolchain_status status = wf_toolchain_report (
      &job, whole_program, wf_capture_begin (&printed), cause, sizeof cause);
  const char *text = wf_capture_end (&printed);
  struct wf_reading report;

  wf_read_memory ("the compiler's report", text, printed.size, &report);
  if (status == WF_TOOLCHAIN_OK)
    take_report (&report, whole_program ? WF_FROM_PTXAS : WF_FROM_NVLINK,
                 kernels);
  else if (status != WF_TOOLCHAIN_ABSENT && !note_rejection (&report, kernels))
    warn_not_linked (linker, kernels->verdict, cause);
  linker->toolchain = status != WF_TOOLCHAIN_UNKNOWN_ARCH;
  wf_reading_free (&report);
}

/* Return a GPU of ARCH whose driver can link, with a new *CONTEXT on it; or
   null.  Another architecture would give other counts.  */

static const struct warpfit_device *
open_linking_gpu (const struct wf_arch *arch, CUcontext *context)
{
  const char *why;

  for (int i = 0, count = wf_present_count (&why); i < count; i++)
    {
      const struct warpfit_device *gpu = wf_present_open (i, &why);
      if (!gpu || wf_arch_number (&gpu->arch) != wf_arch_number (arch))
        continue;

      const struct wf_driver *driver = gpu->driver;
      if (driver->cuLinkCreate && driver->cuLinkAddData
          && driver->cuLinkComplete && driver->cuLinkDestroy
          && driver->cuCtxCreate (context, 0, gpu->handle) == CUDA_SUCCESS)
        return gpu;
    }
  return NULL;
}

static bool
needs_compiling (const struct wf_verdict *verdict)
{
  return verdict->record.ptx && !verdict->registers_from
         && !verdict->build_error;
}

/* Store in LISTS, for each set of PTX, those of the COUNT VERDICTS that need it
   compiled.  Return how many sets there are.  */

static size_t
group_by_set (struct wf_verdict *verdicts, size_t count,
              struct kernel_list **lists)
{
  struct wf_map by_set = { 0 };
  size_t sets = 0;

  for (struct wf_verdict *v = verdicts; v < verdicts + count; v++)
    if (needs_compiling (v))
      {
        const char *key = (const char *) &v->record.ptx;
        const struct wf_slot *slot
            = wf_map_find (&by_set, key, sizeof (void *));
        size_t place = slot ? slot->value : sets++;
        struct kernel_list *link = wf_alloc (1, sizeof *link);

        *link = (struct kernel_list){ v, lists[place] };
        lists[place] = link;
        if (!wf_map_set (&by_set, key, sizeof (void *), (uint32_t) place))
          wf_fatal ("out of memory");
      }
  wf_map_clear (&by_set);
  return sets;
}

void
wf_link_kernels (struct wf_verdict *verdicts, size_t count,
                 const struct warpfit_device *device, uint32_t max_registers,
                 bool needs_spills)
{
  struct kernel_list **lists = wf_alloc (count, sizeof (void *));
  size_t sets = group_by_set (verdicts, count, lists);

  /* Starting the driver takes a while, so skip it if there is no PTX.  */
  if (!sets)
    return;

  CUcontext context = NULL;
  struct link_pass linker
      = { .arch = &device->arch,
          .max_registers = max_registers,
          .gpu = needs_spills && wf_toolchain_present ()
                     ? NULL
                     : open_linking_gpu (&device->arch, &context),
          .toolchain = wf_toolchain_has_ptxas (),
          .progress = wf_progress_line_start ("compiling PTX", true) };

  for (size_t i = 0; i < sets && (linker.gpu || linker.toolchain); i++)
    {
      wf_progress_line_show (&linker.progress, i, sets);
      if (linker.gpu)
        compile_with_driver (&linker, lists[i]);
      if (linker.toolchain && needs_compiling (lists[i]->verdict))
        compile_with_toolchain (&linker, lists[i]);
    }
  wf_progress_line_clear (&linker.progress);
  if (linker.gpu)
    linker.gpu->driver->cuCtxDestroy (context);
}
