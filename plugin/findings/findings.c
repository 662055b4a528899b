/* Deciding which findings a kernel has.  Each rule asks for proof in the code,
   so that what is not understood gets none.  */

#include "findings/findings.h"

#include "findings/measures.h"
#include "occupancy/calculator.h"
#include "support/arithmetic.h"

enum
{
  /* The registers that the device's OpenMP runtime needs by itself.  */
  RUNTIME_REGISTERS = 72
};

struct examination
{
  const struct wf_finding_subject *subject;
  struct wf_shape shape;
  struct wf_ir_symbol *region; /* Null unless the shape is known.  */
  enum wf_thread_mapping mapping;
  uint64_t iterations; /* Of the gang loop, or zero.  */

  struct wf_finding *findings;
  size_t count;
};

/* Return whether the kernel is known to have a loop.  */

static bool
has_loop (const struct examination *exam)
{
  return exam->shape.traits & WF_TRAIT_LOOP;
}

static bool
uses (const struct examination *exam, enum warpfit_level level)
{
  return exam->shape.levels & level;
}

/* Each rule below returns whether the kernel has its kind of finding, and if so
   gives *FINDING its cause and figures.  */

static bool
is_serial (const struct examination *exam, struct wf_finding *finding)
{
  struct wf_compiled_sizes sizes = exam->subject->sizes;

  if (!has_loop (exam))
    return false;
  if (exam->shape.openmp)
    {
      finding->cause = WF_CAUSE_BARE_TARGET;
      return !uses (exam, WARPFIT_LEVEL_GANG | WARPFIT_LEVEL_WORKER);
    }
  finding->cause = exam->shape.levels ? WF_CAUSE_ONE_GANG : WF_CAUSE_ONE_THREAD;
  return !exam->shape.levels || (sizes.gangs == 1 && sizes.workers == 1);
}

static bool
has_few_gangs (const struct examination *exam, struct wf_finding *finding)
{
  uint32_t fixed = exam->subject->sizes.gangs ? exam->subject->sizes.gangs
                                              : exam->shape.num_teams.value;

  finding->sm_count = exam->subject->device->sm_count;
  if (exam->region && !has_loop (exam))
    return false;
  if (exam->region && !uses (exam, WARPFIT_LEVEL_GANG))
    {
      finding->cause
          = exam->shape.openmp ? WF_CAUSE_NO_TEAMS : WF_CAUSE_NO_GANG_LOOP;
      return finding->sm_count != 1;
    }
  finding->cause = WF_CAUSE_FIXED_GRID;
  finding->gangs = fixed;
  return fixed && fixed < finding->sm_count;
}

static bool
lacks_parallel (const struct examination *exam, struct wf_finding *finding)
{
  finding->cause = WF_CAUSE_NO_PARALLEL;
  return exam->shape.openmp && has_loop (exam)
         && !uses (exam, WARPFIT_LEVEL_WORKER);
}

static bool
lacks_vector (const struct examination *exam, struct wf_finding *finding)
{
  finding->cause = WF_CAUSE_NO_VECTOR_LOOP;
  finding->lanes = wf_max (exam->subject->sizes.vector_length, WF_WARP_SIZE);
  return !exam->shape.openmp && has_loop (exam)
         && !uses (exam, WARPFIT_LEVEL_VECTOR);
}

static bool
lacks_simd (const struct examination *exam, struct wf_finding *finding)
{
  finding->cause = exam->shape.traits & WF_TRAIT_UNOPTIMIZED
                       ? WF_CAUSE_UNOPTIMIZED
                   : exam->shape.traits & WF_TRAIT_COLLAPSE ? WF_CAUSE_COLLAPSE
                                                            : WF_CAUSE_NO_SIMD;
  finding->locks = exam->shape.traits & WF_TRAIT_LOCK;
  return exam->shape.openmp && has_loop (exam)
         && !uses (exam, WARPFIT_LEVEL_VECTOR);
}

static bool
is_strided (const struct examination *exam, struct wf_finding *finding)
{
  struct wf_strided_access access;

  if (!exam->region)
    return false;

  struct wf_code *code = exam->subject->code;
  struct wf_reach functions = wf_region_functions (exam->region);
  for (size_t i = 0; i < functions.count; i++)
    if (wf_summarize (code, functions.found[i], NULL)->levels
            & WARPFIT_LEVEL_VECTOR
        && wf_find_strided (code, functions.found[i], &access))
      {
        finding->cause
            = access.inner ? WF_CAUSE_INNER_LOOP_UNSHARED : WF_CAUSE_LOOP_ORDER;
        finding->stride_bytes = access.bytes;
        finding->access_line = access.line;
        return true;
      }
  return false;
}

static bool
spills (const struct examination *exam, struct wf_finding *finding)
{
  const struct wf_finding_subject *subject = exam->subject;

  finding->cause
      = subject->kernel->registers < subject->device->arch.regs_per_thread
            ? WF_CAUSE_REGISTER_LIMIT
            : WF_CAUSE_LIVE_VALUES;
  finding->spilled_bytes = subject->spilled_bytes;
  return subject->spilled_bytes != 0;
}

static bool
reduces_serially (const struct examination *exam, struct wf_finding *finding)
{
  const struct wf_pass_kernel *passes = exam->subject->passes;
  enum wf_epilogue epilogue = wf_epilogue_of (&exam->shape, passes);
  enum wf_pass_reason reason
      = passes ? passes->remarks[WF_PASS_SUMS].reason : WF_REASON_TURNED_OFF;

  /* Only OpenMP's threads finish one by one within a block.  A re-mapped kernel
     combines its lanes' results first.  */
  if (epilogue < WF_EPILOGUE_CAS_LOOP
      || !(uses (exam, WARPFIT_LEVEL_GANG)
           || (exam->shape.openmp && uses (exam, WARPFIT_LEVEL_WORKER))))
    return false;
  if (exam->mapping != WF_MAPPING_GCC)
    finding->cause = WF_CAUSE_NO_NATIVE_ATOMIC;
  else if (exam->shape.traits & WF_TRAIT_LOCK)
    finding->cause = WF_CAUSE_LOCK;
  else if (reason == WF_REASON_TURNED_OFF || reason == WF_REASON_NOT_LINKED)
    finding->cause = WF_CAUSE_NOT_REWRITTEN;
  else
    finding->cause = epilogue == WF_EPILOGUE_LOCK ? WF_CAUSE_LOCK
                                                  : WF_CAUSE_NO_NATIVE_ATOMIC;
  return reason != WF_REASON_CHECKS_RACES;
}

/* Return the best occupancy that SUBJECT would have with REGISTERS.  */

static double
best_occupancy (const struct wf_finding_subject *subject, uint32_t registers)
{
  struct warpfit_kernel kernel = *subject->kernel;
  uint32_t blocks;

  kernel.registers = registers;
  kernel.max_threads = 0;

  uint32_t threads = wf_calculate_best (subject->device, &kernel, 0, &blocks);
  return (double) (wf_warps (threads) * blocks)
         / subject->device->arch.warps_per_sm;
}

/* Return about how many registers ptxas gives a region with LIVE values.  It
   loads early and unrolls, which takes about 9 for every 4 in CloverLeaf's
   functions (docs/measurements.md).  */

static uint32_t
expected_registers (uint32_t live)
{
  return wf_max (RUNTIME_REGISTERS, (uint32_t) wf_round_up (live * 9 / 4, 8));
}

static bool
shares_registers (const struct examination *exam, struct wf_finding *finding)
{
  const struct wf_finding_subject *subject = exam->subject;
  uint32_t registers = subject->kernel->registers;

  if (!exam->shape.openmp || !has_loop (exam) || registers <= RUNTIME_REGISTERS)
    return false;

  const struct wf_heavy_regions *heavy = wf_find_heavy_regions (subject->code);
  if (!heavy->kernel || wf_region_of (heavy->kernel) == exam->region)
    return false;

  /* If no region accounts for the count, it is a library function's.  */
  if (expected_registers (heavy->live) < registers * 2 / 3
      || expected_registers (heavy->live) == RUNTIME_REGISTERS)
    return false;

  uint32_t own
      = expected_registers (wf_live_registers (subject->code, exam->region));
  struct wf_reach functions
      = wf_region_functions (wf_region_of (heavy->kernel));
  finding->source = wf_summarize_region (subject->code, &functions).source;
  finding->cause = WF_CAUSE_HEAVY_REGION;
  finding->region = heavy->kernel->name;
  finding->registers = registers;
  finding->occupancy = best_occupancy (subject, registers);
  finding->cured_registers
      = wf_min (registers, expected_registers (heavy->next_live));
  finding->cured_occupancy = best_occupancy (subject, finding->cured_registers);
  finding->capped_registers = own;
  finding->capped_occupancy = best_occupancy (subject, own);
  return 4 * own <= 3 * registers
         && finding->capped_occupancy >= 1.5 * finding->occupancy;
}

/* Return whether more warps in a block would have iterations to run.  */

static bool
has_work_for_workers (const struct examination *exam, uint32_t blocks_per_sm)
{
  uint64_t lanes
      = exam->shape.gang_loop_levels & WARPFIT_LEVEL_VECTOR ? WF_WARP_SIZE : 1;
  uint64_t wave = (uint64_t) exam->subject->device->sm_count * blocks_per_sm;

  return !exam->iterations || exam->iterations > wave * lanes;
}

static bool
has_one_warp (const struct examination *exam, struct wf_finding *finding)
{
  const struct wf_finding_subject *subject = exam->subject;
  const struct warpfit_kernel *kernel = subject->kernel;
  struct warpfit_occupancy at;

  if (!subject->threads || subject->threads > WF_WARP_SIZE
      || (subject->passes
          && subject->passes->remarks[WF_PASS_PACK].reason
                 == WF_REASON_CHECKS_RACES))
    return false;
  wf_calculate (subject->device, kernel, subject->threads, &at);
  finding->blocks_per_sm = at.blocks_per_sm;
  finding->occupancy = at.occupancy;
  if (at.limited_by != WARPFIT_LIMIT_BLOCKS || at.occupancy >= 1)
    return false;

  /* Giving lanes to a loop that has none comes first.  */
  if (subject->sizes.workers == 1 && !subject->openmp)
    {
      finding->cause = exam->shape.gang_loop_levels == WARPFIT_LEVEL_GANG
                           ? WF_CAUSE_NO_OUTER_WORKER
                           : WF_CAUSE_NO_WORKER;
      finding->private_array = exam->shape.traits & WF_TRAIT_GANG_PRIVATE;
      return subject->sizes.gangs != 1
             && (!exam->region || uses (exam, WARPFIT_LEVEL_VECTOR))
             && has_work_for_workers (exam, at.blocks_per_sm);
    }
  finding->cause = WF_CAUSE_LAUNCH_BOUND;
  return (kernel->max_threads && kernel->max_threads <= WF_WARP_SIZE)
         || (kernel->required_threads
             && kernel->required_threads <= WF_WARP_SIZE);
}

/* A kind is looked for under each mapping in the set MAPPINGS.  Re-mapping
   gives every lane work and each kernel its own registers, and a flat kernel
   has no levels left to add.  */

enum
{
  GCC_ONLY = 1 << WF_MAPPING_GCC,
  NOT_FLAT = GCC_ONLY | 1 << WF_MAPPING_TEAM,
  ANY_MAPPING = NOT_FLAT | 1 << WF_MAPPING_FLAT
};

static const struct
{
  const char *name;
  bool (*holds) (const struct examination *, struct wf_finding *);
  unsigned mappings;
} kinds[WF_FINDING_KINDS] = {
  [WF_FINDING_SERIAL] = { "serial", is_serial, NOT_FLAT },
  [WF_FINDING_FEW_GANGS] = { "few_gangs", has_few_gangs, NOT_FLAT },
  [WF_FINDING_NO_PARALLEL] = { "no_parallel", lacks_parallel, GCC_ONLY },
  [WF_FINDING_NO_VECTOR] = { "no_vector", lacks_vector, GCC_ONLY },
  [WF_FINDING_NO_SIMD] = { "no_simd", lacks_simd, GCC_ONLY },
  [WF_FINDING_STRIDED] = { "strided", is_strided, NOT_FLAT },
  [WF_FINDING_SPILLS] = { "spills", spills, ANY_MAPPING },
  [WF_FINDING_SERIAL_REDUCTION]
  = { "serial_reduction", reduces_serially, ANY_MAPPING },
  [WF_FINDING_SHARED_REGISTERS]
  = { "shared_registers", shares_registers, GCC_ONLY },
  [WF_FINDING_ONE_WARP] = { "one_warp", has_one_warp, GCC_ONLY },
  [WF_FINDING_NEARER_ARCH] = { .name = "nearer_arch" },
  [WF_FINDING_UNLINKED] = { .name = "unlinked" },
  [WF_FINDING_UNSTATED_SIZES] = { .name = "unstated_sizes" },
};

const char *
wf_finding_kind_name (enum wf_finding_kind kind)
{
  return kinds[kind].name;
}

static void
examine (void *data)
{
  struct examination *exam = data;
  const struct wf_finding_subject *subject = exam->subject;

  if (exam->shape.known)
    exam->region = wf_region_of (
        wf_ir_kernel (subject->code->ir, subject->kernel->name));
  for (enum wf_finding_kind kind = 0; kinds[kind].holds; kind++)
    {
      struct wf_finding *finding = &exam->findings[exam->count];

      /* The cure for a serial kernel gives it every level.  */
      if (!(kinds[kind].mappings >> exam->mapping & 1)
          || (exam->count && exam->findings[0].kind == WF_FINDING_SERIAL
              && kind != WF_FINDING_SPILLS))
        continue;
      *finding = (struct wf_finding){
        .kind = kind,
        .source = exam->shape.source,
        .openmp = subject->openmp,
        .cuda = subject->cuda,
        .private_array = exam->shape.traits & WF_TRAIT_PRIVATE_ARRAY,
      };
      if (kinds[kind].holds (exam, finding))
        exam->count++;
    }
}

size_t
wf_find (const struct wf_finding_subject *subject,
         struct wf_finding findings[WF_FINDING_KINDS])
{
  struct examination exam = {
    .subject = subject,
    .mapping = subject->passes ? subject->passes->mapping : WF_MAPPING_GCC,
    .iterations = subject->iterations,
    .findings = findings,
  };

  wf_code_shape (subject->code, subject->kernel->name, subject->sizes,
                 &exam.shape);
  if (!exam.iterations)
    exam.iterations
        = wf_shape_at_launch (&exam.shape, NULL, NULL).gang_iterations;
  if (exam.shape.known)
    wf_code_try (subject->code, examine, &exam);
  else
    examine (&exam);
  return exam.count;
}
