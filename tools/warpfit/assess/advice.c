/* What no choice of sizes can cure: the findings that a run's report has too,
   and those that are about a file.  Each function for the latter returns its
   advice, or null where the file does not show the fault.  */

#include "warpfit/assess/advice.h"

#include <string.h>

#include "warpfit/assess/target.h"
#include "warpfit/render/diagnostic.h"
#include "warpfit/render/json.h"
#include "warpfit/render/text.h"

static const char *
nearer_arch (const struct wf_verdict *verdict,
             const struct warpfit_device *device)
{
  const struct wf_record *image = verdict->choice.image;
  const struct wf_arch *arch = &device->arch;

  /* GCC emits only PTX, which the driver compiles for the GPU at hand.  */
  if (!image || image->model != WF_OFFLOAD_NONE
      || wf_image_compatibility (image, arch) < WF_COMPAT_PTX)
    return NULL;
  if (image->kind == WF_IMAGE_PTX && verdict->choice.image_count > 1)
    return wf_format ("%s: no machine code fits, so the driver must first "
                      "compile the PTX",
                      wf_build_advice (image, arch));
  if (wf_built_for (image) >= wf_arch_number (arch))
    return NULL;
  return wf_format ("%s: the %s image cannot use what this GPU adds",
                    wf_build_advice (image, arch), wf_image_name (image));
}

static const char *
unlinked (const struct wf_verdict *verdict, const struct warpfit_device *device)
{
  (void) device;
  if (!wf_is_unlinked (verdict))
    return NULL;
  return "it is not linked yet, and linking may raise these figures; read the "
         "linked program, or a log of 'nvlink -v'";
}

static const char *
unstated_sizes (const struct wf_verdict *verdict,
                const struct warpfit_device *device)
{
  const struct wf_record *record = &verdict->record;

  (void) device;
  if (!verdict->choice.image || record->vector_length != WF_UNSTATED)
    return NULL;
  if (record->model == WF_OFFLOAD_OPENACC)
    return "this file does not show the sizes that GCC compiled in, so they "
           "are taken as open; read the executable";

  /* GCC names its regions thus, whichever their model.  */
  if (record->model == WF_OFFLOAD_NONE && strstr (record->name, "$_omp_fn$"))
    return "this file does not show the model or the sizes that GCC compiled "
           "in, so it is planned as CUDA; read the executable, or give --model";
  return NULL;
}

static const struct
{
  enum wf_finding_kind kind;
  const char *(*find) (const struct wf_verdict *,
                       const struct warpfit_device *);
} file_faults[] = { { WF_FINDING_NEARER_ARCH, nearer_arch },
                    { WF_FINDING_UNLINKED, unlinked },
                    { WF_FINDING_UNSTATED_SIZES, unstated_sizes } };

/* ptxas counts as spills the registers that a function saves for its caller,
   and every OpenMP region of GCC's is such a function.  Return whether that
   explains what VERDICT's callees spill.  GCC's code has no limit of its own,
   and a saved register is stored once and loaded once.  */

static bool
callees_only_save (const struct wf_verdict *verdict,
                   const struct warpfit_device *device)
{
  /* A region's entry and its body may each save every register.  */
  const uint32_t bytes_per_register = 2 * sizeof (uint32_t);
  const struct wf_record *record = &verdict->record;
  uint32_t registers = verdict->kernel.registers;

  return record->model != WF_OFFLOAD_NONE
         && ((!verdict->cap && registers < device->arch.regs_per_thread)
             || (record->callee_spill_stores == record->callee_spill_loads
                 && record->callee_spill_stores
                        <= bytes_per_register * registers));
}

static size_t
find_in_code (const struct wf_verdict *verdict,
              const struct warpfit_device *device,
              struct wf_finding findings[WF_FINDING_KINDS])
{
  const struct wf_record *record = &verdict->record;
  const struct warpfit_shape *shape = verdict->request.shape;
  uint32_t spilled = callees_only_save (verdict, device)
                         ? record->spill_stores
                         : wf_spilled_bytes (record);
  struct warpfit_kernel kernel = verdict->kernel;
  struct wf_finding_subject subject
      = { .device = device,
          .kernel = &kernel,
          .code = verdict->code,
          .passes = verdict->passes,
          .openmp = record->model == WF_OFFLOAD_OPENMP,
          .cuda = record->model == WF_OFFLOAD_NONE,
          .sizes = wf_compiled_sizes_of (record),
          .threads = verdict->threads,
          .iterations
          = shape ? shape->gang_iterations : verdict->request.iterations,
          .spilled_bytes = spilled == WF_UNSTATED ? 0 : spilled };

  /* The run will know the trip count, and pack the gangs if that helps.  */
  if (shape && shape->flags & WARPFIT_SHAPE_PACKABLE
      && verdict->run.needed & 1u << WF_RUN_TRIP_COUNT)
    subject.threads = 0;
  kernel.name = record->name;
  if (!subject.sizes.gangs)
    subject.sizes.gangs = verdict->request.gangs;
  return wf_find (&subject, findings);
}

size_t
wf_advise (const struct wf_verdict *verdict,
           const struct warpfit_device *device,
           struct wf_advice advice[WF_FINDING_KINDS])
{
  struct wf_source_line own
      = { verdict->record.source_file, verdict->record.source_line };
  struct wf_finding findings[WF_FINDING_KINDS];

  if (verdict->choice.image_count && !verdict->choice.image)
    return 0;

  size_t count = find_in_code (verdict, device, findings);
  for (size_t i = 0; i < count; i++)
    {
      char text[WF_FINDING_TEXT_SIZE];

      wf_finding_text (&findings[i], text);
      advice[i] = (struct wf_advice){
        findings[i].kind, findings[i].source.file ? findings[i].source : own,
        wf_format ("%s", text)
      };
    }
  for (size_t i = 0; i < WF_COUNT (file_faults); i++)
    {
      const char *text = file_faults[i].find (verdict, device);

      if (text)
        advice[count++] = (struct wf_advice){ file_faults[i].kind, own, text };
    }
  return count;
}

/* Registers are spilled to local memory, so a kernel that has none, with all
   its callees, spills nothing.  */

static const char *
why_spills_unknown (const struct wf_verdict *verdict)
{
  const struct wf_record *record = &verdict->record;
  uint32_t stack = verdict->registers_from == WF_FROM_DRIVER ? record->min_stack
                                                             : record->stack;

  if (verdict->choice.input->reading.has_unclaimed_spills)
    return "the log does not say which kernels call the functions that spill";
  if (record->spill_stores != WF_UNSTATED
      || (stack == 0 && !verdict->kernel.local_bytes
          && !wf_is_unlinked (verdict)))
    return NULL;
  if (record->kind == WF_IMAGE_PTX)
    return "only ptxas can tell; put it and nvlink on PATH, without --no-link";
  return "this file does not state spills; give the log of 'nvcc -Xptxas -v'";
}

const char *
wf_why_undecided (enum wf_finding_kind kind, const struct wf_verdict *verdict,
                  const struct warpfit_device *device)
{
  const struct wf_shape *shape = verdict->shape;
  bool by_gcc = verdict->record.model != WF_OFFLOAD_NONE;
  uint32_t gangs = verdict->request.gangs;

  if (verdict->outcome == WF_CANNOT_LAUNCH)
    return NULL;
  if (kind == WF_FINDING_NEARER_ARCH && !by_gcc
      && verdict->record.arch == WF_UNSTATED)
    return "this file names no architecture";
  if (kind >= WF_FINDING_NEARER_ARCH)
    return NULL;
  if (wf_finding_is_counted (kind))
    return "only the simulator's counts show it; use 'report --fail-on'";
  if (kind == WF_FINDING_SPILLS)
    return why_spills_unknown (verdict);

  /* All other findings are about GCC's code, or the sizes of a launch.  */
  if (unstated_sizes (verdict, device) || (by_gcc && !shape))
    return "this file does not have GCC's code and its sizes; give the "
           "executable";
  if (shape && !shape->known)
    return "its code is of a form that warpfit does not know";
  if (kind == WF_FINDING_STRIDED && wf_is_remapped (verdict))
    return "it is re-mapped, so only the simulator's counts show what its "
           "lanes "
           "read; use 'report --fail-on'";
  if (kind == WF_FINDING_ONE_WARP && verdict->record.kind == WF_IMAGE_LOG
      && !verdict->kernel.max_threads
      && (!verdict->request.workers || verdict->threads <= WF_WARP_SIZE))
    return "a log does not state launch bounds; give the binary, or "
           "--launch-bound";
  if (kind == WF_FINDING_FEW_GANGS && !device->sm_count && gangs
      && (!shape || shape->levels & WARPFIT_LEVEL_GANG))
    return "the count of SMs is unknown; give --device or --sms";
  return NULL;
}

void
wf_print_advice (int indent, const struct wf_verdict *verdict,
                 const struct warpfit_device *device)
{
  struct wf_advice advice[WF_FINDING_KINDS];
  size_t count = wf_advise (verdict, device, advice);

  for (const struct wf_advice *each = advice; each < advice + count; each++)
    wf_field (
        indent, "advice", WF_CAUTION, "%s",
        wf_join (wf_place_text (each->source.file,
                                each->source.file ? each->source.line : 0),
                 ": ", each->text));
}

json_t *
wf_advice_json (const struct wf_verdict *verdict,
                const struct warpfit_device *device)
{
  struct wf_advice advice[WF_FINDING_KINDS];
  size_t count = wf_advise (verdict, device, advice);
  json_t *list = json_array ();

  for (const struct wf_advice *each = advice; each < advice + count; each++)
    {
      json_t *object = wf_append (list, json_object ());

      wf_set_text (object, "kind", wf_finding_kind_name (each->kind));
      wf_set_text (object, "text", each->text);
      wf_set_text (object, "source_file", each->source.file);
      wf_set_positive (object, "source_line", each->source.line);
    }
  return list;
}
